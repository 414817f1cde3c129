//! The Template document: a Butler's wording, and staff's saved reply.

use super::{
    frozen,
    kind::{self, Checked, Kind, Source, written},
};
use crate::{
    directory::{
        address,
        mailboxes::{self, Mailbox},
    },
    error::{Result, invalid, no_such},
    language::{parser::is_word_character, template::Template},
    store::Tx,
};
use butler_ast::{
    Finding, Severity, SourceMap,
    wording::{did_you_mean, list, quote},
};
use contract::{DocumentKind, response::User};
use std::collections::BTreeSet;

written! {
    /// A subject and a text, with `${…}` over `event` and `params`.
    Saved {
        /// The mailboxes whose members and Butlers may use it.
        pub(crate) mailboxes: Vec<String>,
        /// What whoever uses it must give.
        #[serde(default)]
        pub(crate) params: Vec<String>,
        /// By default, `Re: ${event.subject}`.
        subject: Option<String>,
        /// The text.
        body: String,
    }
}

struct Sound {
    saved: Saved,
    warnings: Vec<Finding>,
}

pub(super) struct Templates;

impl Kind for Templates {
    fn word(&self) -> DocumentKind {
        DocumentKind::Template
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<Saved>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let (saved, mut seen): (Saved, _) = (source.read_as(self.word())?, BTreeSet::new());
        for (place, mailbox) in saved.mailboxes.iter().enumerate() {
            source.at(&["mailboxes", &place.to_string()], address::require(mailbox))?;
        }
        let is_unfit =
            |name: &String| name.is_empty() || !name.chars().all(is_word_character) || !seen.insert(name.clone());
        let faults = [
            (saved.mailboxes.is_empty(), "mailboxes", "it names no mailbox, so nobody could use it"),
            (saved.params.iter().any(is_unfit), "params", "a parameter is repeated, or is not letters, digits and `_`"),
            (saved.body.trim().is_empty(), "body", "`body` is empty"),
        ];
        if let Some((_, key, what)) = faults.into_iter().find(|(holds, ..)| *holds) {
            return Err(source.document().fault(&[key], what));
        }
        let (_, remarks) = Template::compile(saved.subject(), &saved.body, &saved.params, false);
        let mut findings = Vec::new();
        if let Some(mut map) = SourceMap::new(&source.text, source.format) {
            findings = remarks.locate(&mut map);
            map.place(&mut findings);
        }
        if findings.iter().any(|finding| finding.severity == Severity::Error) {
            return Err(findings.into());
        }
        Ok(Box::new(Sound { saved, warnings: findings }))
    }
}

impl Checked for Sound {
    fn name(&self) -> String {
        self.saved.metadata.name.clone()
    }

    fn warnings(&self) -> Vec<Finding> {
        self.warnings.clone()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        for (place, name) in self.saved.mailboxes.iter().enumerate() {
            let found =
                Mailbox::find(tx, name)?.ok_or_else(|| mailboxes::not_added(name, "The template is for its members."));
            source.at(&["mailboxes", &place.to_string()], found)?;
        }
        frozen::publish(tx, actor, DocumentKind::Template, &self.name(), source)
    }
}

impl Saved {
    fn subject(&self) -> &str {
        self.subject.as_deref().unwrap_or("Re: ${event.subject}")
    }

    pub(crate) fn compile(&self) -> Template {
        Template::compile(self.subject(), &self.body, &self.params, true).0
    }

    pub(crate) fn is_for(&self, mailbox: &Mailbox) -> bool {
        self.mailboxes.iter().any(|name| mailbox.has_address(name))
    }

    pub(crate) fn require_params<'a>(&self, given: impl Iterator<Item = &'a str>) -> Result {
        let (given, declared) =
            (BTreeSet::from_iter(given), BTreeSet::from_iter(self.params.iter().map(String::as_str)));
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

pub(crate) fn all(tx: &Tx) -> Result<Vec<Saved>> {
    frozen::all_live(tx, DocumentKind::Template)
}

/// `NAME` is the live version and `NAME@4` another. Either way, it is the live one that says who may use it.
pub(crate) fn usable(tx: &Tx, reference: &str, mailbox: &Mailbox) -> Result<Saved> {
    let (name, number) = reference.split_once('@').map_or((reference, None), |(name, number)| (name, Some(number)));
    let live =
        frozen::live(tx, DocumentKind::Template, name)?.map(|(_, source)| source.parse::<Saved>()).transpose()?;
    let found = match (live.filter(|live| live.is_for(mailbox)), number.map(str::parse)) {
        (Some(_), Some(Ok(number))) => {
            frozen::version(tx, DocumentKind::Template, name, number)?.map(|source| source.parse()).transpose()?
        }
        (live, None) => live,
        _ => None,
    };
    found.ok_or_else(|| no_such("template", reference))
}
