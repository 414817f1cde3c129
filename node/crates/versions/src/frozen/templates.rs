//! Templates as they are stored: a Butler's wording, and staff's saved reply.

use crate::{assumptions::misread_everywhere, needs::Unmet, written};
use butler_ast::wording::{did_you_mean, list, quote};
use contract::DocumentKind;
use mailda_base::error::{Result, invalid, no_such};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{lint::reads::FieldRead, template::Template, value::Value};
use mailda_store::Tx;
use std::collections::{BTreeMap, BTreeSet};

written! {
    /// A subject and a text, with `${…}` over `event` and `params`.
    Saved {
        /// The mailboxes whose members and Butlers may use it.
        pub mailboxes: Vec<String>,
        /// What whoever uses it must give.
        #[serde(default)]
        pub params: Vec<String>,
        /// By default, `Re: ${event.subject}`.
        subject: Option<String>,
        /// The text.
        pub body: String,
        /// With `markdown`, the text is sent formatted. What a `${…}` gives stays text.
        #[serde(default, skip_serializing_if = "TextFormat::is_text")]
        pub format: TextFormat,
        /// The same in other languages, such as `de`. The customer's language picks one, or else the message's.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        pub translations: BTreeMap<String, Translation>,
    }
}

#[derive(Clone, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a `body`")]
pub struct Translation {
    /// By default, the Template's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<String>,
    /// The text.
    pub body: String,
}

/// The language that whoever an event is about should be written to in, without any region.
fn language_of(event: &Value) -> Option<String> {
    let of_the_customer = event.get("customer").and_then(|customer| customer.get("language")?.text());
    let language = of_the_customer.or_else(|| event.get("language")?.text())?;
    language.split(['-', '_']).next().map(str::to_ascii_lowercase)
}

#[derive(Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TextFormat {
    #[default]
    Text,
    Markdown,
}

impl TextFormat {
    fn is_text(&self) -> bool {
        *self == Self::Text
    }
}

impl Saved {
    pub fn subject(&self) -> &str {
        self.subject.as_deref().unwrap_or("Re: ${event.subject}")
    }

    pub fn has_own_subject(&self) -> bool {
        self.subject.is_some()
    }

    pub fn compile(&self) -> Template {
        Template::compile(self.subject(), &self.body, &self.params, true).0.with_markdown(!self.format.is_text())
    }

    /// The subject and the text of one of its translations.
    pub fn texts_of<'a>(&'a self, translation: &'a Translation) -> (&'a str, &'a str) {
        (translation.subject.as_deref().unwrap_or(self.subject()), &translation.body)
    }

    /// Each after its language.
    pub fn compile_translations(&self) -> impl Iterator<Item = (&str, Template)> {
        self.translations.iter().map(|(language, translation)| {
            let (subject, body) = self.texts_of(translation);
            (
                language.as_str(),
                Template::compile(subject, body, &self.params, true).0.with_markdown(!self.format.is_text()),
            )
        })
    }

    /// With the words of the translation that suits an event, if it has one.
    #[must_use]
    pub fn translated_for(mut self, event: &Value) -> Self {
        if let Some(translation) = language_of(event).and_then(|language| self.translations.remove(&language)) {
            (self.subject, self.body) = (translation.subject.or(self.subject), translation.body);
        }
        self
    }

    pub fn is_for(&self, mailbox: &Mailbox) -> bool {
        self.mailboxes.iter().any(|name| mailbox.has_address(name))
    }

    /// The reads of a case's fields that suit none of its mailboxes.
    pub fn misread_fields(&self, tx: &Tx) -> Result<Vec<Unmet>> {
        let mut mailboxes = Vec::new();
        for name in &self.mailboxes {
            mailboxes.extend(Mailbox::find(tx, name)?);
        }
        let mut reads = self.compile().case_fields();
        for (language, translation) in self.compile_translations() {
            let placed = |read: FieldRead| FieldRead { spot: read.spot.under(&["translations", language]), ..read };
            reads.extend(translation.case_fields().into_iter().map(placed));
        }
        Ok(misread_everywhere(&reads, &mailboxes))
    }

    pub fn require_params<'a>(&self, given: impl Iterator<Item = &'a str>) -> Result {
        let given = BTreeSet::from_iter(given);
        let declared = BTreeSet::from_iter(self.params.iter().map(String::as_str));
        let (fault, hint) = match (given.difference(&declared).next(), declared.difference(&given).next()) {
            (Some(stray), _) => {
                (format!("has no parameter {}", quote(stray)), did_you_mean(stray, declared.iter().copied()))
            }
            (_, Some(lacking)) => (format!("needs {}", quote(lacking)), String::new()),
            _ => return Ok(()),
        };
        let takes = if declared.is_empty() { "none".into() } else { list(declared) };
        let what = format!("the template `{}` {fault}", self.metadata.name);
        Err(invalid(
            "E_TEMPLATE_PARAMS",
            what,
            "A reply must not leave with a hole in it.",
            format!("{hint}It takes {takes}."),
        ))
    }
}

pub fn all(tx: &Tx) -> Result<Vec<Saved>> {
    super::all_live(tx, DocumentKind::Template)
}

/// `NAME` is the live version and `NAME@4` another. Either way, it is the live one that says who may use it.
pub fn usable(tx: &Tx, reference: &str, mailbox: &Mailbox) -> Result<Saved> {
    let (name, number) = reference.split_once('@').map_or((reference, None), |(name, number)| (name, Some(number)));
    let live = super::live(tx, DocumentKind::Template, name)?.map(|(_, source)| source.parse::<Saved>()).transpose()?;
    let found = match (live.filter(|live| live.is_for(mailbox)), number.map(str::parse)) {
        (Some(_), Some(Ok(number))) => {
            super::version(tx, DocumentKind::Template, name, number)?.map(|source| source.parse()).transpose()?
        }
        (live, None) => live,
        _ => None,
    };
    found.ok_or_else(|| no_such("template", reference))
}

/// Makes the live text stand for an older version too. It is for a sandbox, which has no history.
pub fn stand_in(tx: &Tx, reference: &str) -> Result {
    let Some((name, Ok(number))) = reference.split_once('@').map(|(name, number)| (name, number.parse::<u32>())) else {
        return Ok(());
    };
    tx.execute(
        "INSERT INTO documents (kind, name, version, is_live, published_by, published_at, source_format, source_text)
         SELECT kind, name, $3, 0, published_by, published_at, source_format, source_text FROM documents
         WHERE kind = $1 AND name = $2 AND is_live = 1 ON CONFLICT DO NOTHING",
        &[&DocumentKind::Template, &name, &number],
    )
}
