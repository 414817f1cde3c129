//! The Promise document. Publishing one only stores it: the commands that change a desk prove it.

use crate::{
    frozen, kind,
    kind::{Checked, Kind, Source, read_as},
};
use butler_ast::{
    Finding,
    v2::Event,
    wording::{did_you_mean, list},
};
use contract::{DocumentKind, response::User};
use mailda_base::error::Result;
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::frozen::promises::Promise;

struct Valid {
    promise: Promise,
    warnings: Vec<Finding>,
}

pub(crate) struct Promises;

impl Kind for Promises {
    fn word(&self) -> DocumentKind {
        DocumentKind::Promise
    }

    fn schema(&self) -> serde_json::Value {
        let mut schema = kind::schema_of::<Promise>(self.word());
        schema["properties"]["event"]["enum"] = Event::ALL.iter().map(|event| event.as_str()).collect();
        schema
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let promise: Promise = read_as(source, self.word())?;
        promise
            .mailboxes()
            .iter()
            .try_for_each(|mailbox| source.at(&["mailbox"], address::require(mailbox)).map(drop))?;
        let fault = |key, what: String| source.document().fault(&[key], what);
        if promise.mailboxes().is_empty() {
            return Err(fault("mailbox", "it names no mailbox, so it promises nothing".into()));
        }
        if promise.trigger().is_none() {
            let events = || Event::ALL.iter().map(|event| event.as_str());
            let hint = did_you_mean(promise.event.as_deref().unwrap_or_default(), events());
            return Err(fault("event", format!("{hint}`event` must be one of {}", list(events()))));
        }
        let compiled =
            promise.compile().ok_or_else(|| fault("kind", "a Promise takes either `never` or `always`".into()));
        Ok(Box::new(Valid { warnings: kind::warnings_among(compiled?.1, &[], source)?, promise }))
    }
}

impl Checked for Valid {
    fn name(&self) -> String {
        self.promise.metadata.name.clone()
    }

    fn warnings(&self) -> Vec<Finding> {
        self.warnings.clone()
    }

    fn mailboxes(&self) -> &[String] {
        self.promise.mailboxes()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        for name in self.promise.mailboxes() {
            let found =
                Mailbox::find(tx, name)?.ok_or_else(|| mailboxes::not_added(name, "The promise is about its mail."));
            source.at(&["mailbox"], found)?;
        }
        frozen::publish(tx, actor, DocumentKind::Promise, &self.name(), source)
    }
}
