//! The Sorter document.

use crate::{
    kind::{Checked, Kind, Source},
    services::{Services, Valid},
};
use contract::{
    DocumentKind,
    response::{Missing, User, parts},
};
use mailda_base::error::{Error, Result};
use mailda_sorting::training;
use mailda_store::Tx;
use mailda_versions::{frozen, frozen::sorters::Sorter};
use std::marker::PhantomData;

pub(crate) struct Sorters;

struct ValidSorter(Valid<Sorter>);

impl Kind for Sorters {
    fn word(&self) -> DocumentKind {
        DocumentKind::Sorter
    }

    fn schema(&self) -> serde_json::Value {
        Services::<Sorter>(PhantomData).schema()
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        Ok(Box::new(ValidSorter(Valid::read(source)?)))
    }

    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        frozen::retire(tx, actor, self.word(), name)?;
        training::note_retired(tx, name)
    }
}

impl Checked for ValidSorter {
    fn name(&self) -> String {
        self.0.name()
    }

    fn mailboxes(&self) -> &[String] {
        self.0.mailboxes()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        let Valid(sorter) = &self.0;
        self.0.publish(tx, actor, source)?;
        for (place, name) in sorter.templates.iter().enumerate() {
            source.at(&["templates", &place.to_string()], sorter.require_template(tx, name))?;
        }
        source.at(&["embeddings"], sorter.require_model(tx))?;
        training::note_published(tx, sorter)
    }

    fn missing(&self, tx: &Tx) -> Result<Vec<Missing>> {
        missing(tx, &self.0.0)
    }
}

/// The Templates and the Model that it names and cannot use.
pub(crate) fn missing(tx: &Tx, sorter: &Sorter) -> Result<Vec<Missing>> {
    let mut missing = Vec::new();
    let templates = sorter.templates.iter().map(|name| sorter.require_template(tx, name));
    for outcome in templates.chain([sorter.require_model(tx)]) {
        match outcome {
            Err(Error::Refused(it)) => missing.push(parts::Missing { what: it.what, fix: it.fix }.into()),
            outcome => outcome?,
        }
    }
    Ok(missing)
}

/// A Model's new version may give other embeddings.
pub(crate) fn retrain_those_using(tx: &Tx, model: &str) -> Result {
    let all: Vec<Sorter> = frozen::all_live(tx, DocumentKind::Sorter)?;
    let mut using = all.iter().filter(|sorter| sorter.embeddings.as_deref() == Some(model));
    using.try_for_each(|sorter| training::schedule_now(tx, &sorter.metadata.name))
}
