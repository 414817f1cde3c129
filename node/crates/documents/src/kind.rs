//! What each kind of document must say for itself.

use crate::frozen;
use budgets::DOCUMENT_MAX_NAME_CHARS;
use butler_ast::{Finding, Format, Severity, SourceMap, wording::quote};
use contract::{
    DocumentKind,
    response::{DocumentVersion, Missing, User},
};
use mailda_base::error::{Error, Result};
use mailda_directory::secrets;
use mailda_language::template::Remarks;
use mailda_store::Tx;
pub use mailda_versions::frozen::Source;
use mailda_versions::needs::Unmet;
pub(crate) use mailda_versions::{frozen::written::Metadata, written};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub(crate) const API_VERSION: &str = "mailda/v2";

/// A document as the Node has it now.
pub(crate) struct CurrentDocument {
    /// `None` if commands have made it what it is, and the Node has written its text.
    pub version: Option<u32>,
    pub(crate) source: Source,
}

impl CurrentDocument {
    pub(crate) fn written_by_the_node(document: &impl Serialize) -> Result<Self> {
        let text = serde_yaml::to_string(document).map_err(|error| Error::failed("writing YAML", error))?;
        Ok(Self { version: None, source: Source { text, format: Format::Yaml } })
    }
}

/// What is provided suits a kind whose versions are in [`frozen`], and which commands do not change.
pub(crate) trait Kind {
    fn word(&self) -> DocumentKind;

    fn schema(&self) -> Value;

    /// Refuses, with findings, what can be seen to be wrong without a Node.
    fn read(&self, source: &Source) -> Result<Box<dyn Checked>>;

    /// The name under which a document is kept.
    fn spelling(&self, name: &str) -> String {
        name.into()
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        frozen::names(tx, self.word())
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<CurrentDocument>> {
        Ok(frozen::live(tx, self.word(), name)?
            .map(|(version, source)| CurrentDocument { version: Some(version), source }))
    }

    /// The text that [`Self::standing`] would give if commands had made it what it is now.
    fn as_the_node_writes_it(&self, _: &Tx, _name: &str) -> Result<String> {
        Ok(String::new())
    }

    fn version(&self, tx: &Tx, name: &str, number: u32) -> Result<Option<Source>> {
        frozen::version(tx, self.word(), name, number)
    }

    fn history(&self, tx: &Tx, name: &str) -> Result<Vec<DocumentVersion>> {
        frozen::history(tx, self.word(), name)
    }

    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        frozen::retire(tx, actor, self.word(), name)
    }
}

/// A document that is sound by itself.
pub(crate) trait Checked {
    fn name(&self) -> String;

    fn warnings(&self) -> Vec<Finding> {
        Vec::new()
    }

    fn differs(&self, own: &Source, standing: &Source) -> bool {
        own.text != standing.normalized().text
    }

    /// Lets go of what it had and no longer claims, before any other document is published that may want it.
    fn withdraw(&self, _: &Tx, _actor: &User, _before: &Source) -> Result {
        Ok(())
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result;

    /// Finds what it gets wrong about the other documents, in a scratch Node that has nothing but them. Those that
    /// others refer to are published there.
    fn cross_check(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        self.publish(tx, actor, source)
    }

    /// Refuses if it is about one of these Butlers, which are being retired.
    fn require_none_of(&self, _butlers: &[&str], _: &Source) -> Result {
        Ok(())
    }

    /// The mailboxes that it is for.
    fn mailboxes(&self) -> &[String] {
        &[]
    }

    /// Says whether it lacked any of what it declares.
    fn grant(&self, _: &Tx, _actor: &User) -> Result<bool> {
        Ok(false)
    }

    fn missing(&self, _: &Tx) -> Result<Vec<Missing>> {
        Ok(Vec::new())
    }
}

pub(crate) fn refuse_at_their_lines<'a>(
    source: &'a Source,
    map_of: fn(&'a str, Format) -> Option<SourceMap<'a>>,
    mistakes: Vec<Unmet>,
) -> Result {
    let Some(first) = mistakes.first() else { return Ok(()) };
    let Some(mut map) = map_of(&source.text, source.format) else {
        return Err(first.refusal.clone().into());
    };
    let locate = |Unmet { refusal, spot, .. }: &Unmet| {
        Finding::new(&refusal.code, &refusal.what, &refusal.why, &refusal.fix).at(spot.span(&mut map))
    };
    let mut findings = Vec::from_iter(mistakes.iter().map(locate));
    map.place(&mut findings);
    Err(findings.into())
}

/// As a document's `kind` spells it.
pub(crate) fn title(kind: DocumentKind) -> String {
    kind.as_str()[..1].to_uppercase() + &kind.as_str()[1..]
}

pub(crate) fn schema_of<T: JsonSchema>(kind: DocumentKind) -> Value {
    let mut schema = schemars::schema_for!(T).to_value();
    schema["title"] = format!("Mailda {}", title(kind)).into();
    schema["properties"]["apiVersion"]["const"] = API_VERSION.into();
    schema["properties"]["kind"]["const"] = title(kind).into();
    schema
}

/// Under these keys an author writes data of their own, in which null is a value.
const FREE_FORM: [&str; 2] = ["values", "fixed"];

/// The path to the first key or item that has no value, and would be read as if it had been left out.
fn first_empty(value: &Value, key: &str) -> Option<Vec<String>> {
    let members: Vec<(String, &Value)> = match value {
        Value::Null => return Some(Vec::new()),
        _ if FREE_FORM.contains(&key) => return None,
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(place, item)| (place.to_string(), item)).collect(),
        _ => return None,
    };
    members.into_iter().find_map(|(key, member)| Some([vec![key.clone()], first_empty(member, &key)?].concat()))
}

/// Reads it as a kind that only `mailda/v2` has. A mailbox's name is checked as the address that it is.
pub(crate) fn read_as<T: serde::de::DeserializeOwned>(source: &Source, kind: DocumentKind) -> Result<T> {
    let document = source.document();
    let title = title(kind);
    let value: Value = document.read()?;
    if let Some((key, wanted)) =
        [("apiVersion", API_VERSION), ("kind", &*title)].into_iter().find(|(key, wanted)| value[key] != *wanted)
    {
        return Err(document.fault(&[key], format!("`{key}` must be `{wanted}`")));
    }
    if let Some(path) = first_empty(&value, "") {
        let key = quote(path.last().map_or("", String::as_str));
        return Err(document.fault(&path, format!("{key} has no value; leave it out, or write `[]` for an empty list")));
    }
    let read = document.read()?;
    let name = value["metadata"]["name"].as_str().unwrap_or_default();
    let (is_fit, marks) = match kind {
        DocumentKind::Mailbox => (true, ""),
        DocumentKind::Template | DocumentKind::Promise => (frozen::is_title(name), "spaces and `-_.,'&()`"),
        _ => (secrets::is_plain_name(name), "`-`, `_` and `.`"),
    };
    if is_fit {
        return Ok(read);
    }
    let what = format!("the name {} is not letters, digits, {marks}, within {DOCUMENT_MAX_NAME_CHARS}", quote(name));
    Err(document.fault(&["metadata", "name"], what))
}

/// Gives what lint said of the expressions under `keys` its places, and refuses the document if any of it is an error.
pub(crate) fn warnings_among(remarks: Remarks, keys: &[&str], source: &Source) -> Result<Vec<Finding>> {
    let Some(mut map) = SourceMap::new(&source.text, source.format) else { return Ok(Vec::new()) };
    let mut findings = remarks.locate(keys, &mut map);
    map.place(&mut findings);
    if findings.iter().any(|finding| finding.severity == Severity::Error) { Err(findings.into()) } else { Ok(findings) }
}
