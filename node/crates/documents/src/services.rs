//! The Contact, Connector and Model documents.

use crate::{
    kind,
    kind::{Checked, Kind, Source, read_as},
};
use contract::{
    DocumentKind,
    response::{Missing, User},
};
use mailda_base::error::Result;
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::{frozen, frozen::services::Service, needs};
use std::marker::PhantomData;

pub(crate) struct Services<S>(pub(crate) PhantomData<S>);

pub(crate) struct Valid<S>(pub(crate) S);

impl<S: Service> Kind for Services<S> {
    fn word(&self) -> DocumentKind {
        S::KIND
    }

    fn schema(&self) -> serde_json::Value {
        kind::schema_of::<S>(S::KIND)
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        Ok(Box::new(Valid::<S>::read(source)?))
    }
}

impl<S: Service> Valid<S> {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let service: S = read_as(source, S::KIND)?;
        for (place, mailbox) in service.mailboxes().iter().enumerate() {
            source.at(&["mailboxes", &place.to_string()], address::require(mailbox))?;
        }
        let is_for_nobody = || {
            service
                .mailboxes()
                .is_empty()
                .then(|| (vec!["mailboxes".into()], "it names no mailbox, so nobody could use it".into()))
        };
        match service.fault().or_else(is_for_nobody) {
            Some((path, what)) => Err(source.document().fault(&Vec::from_iter(path.iter().map(String::as_str)), what)),
            None => Ok(Self(service)),
        }
    }
}

impl<S: Service> Checked for Valid<S> {
    fn name(&self) -> String {
        self.0.name().into()
    }

    fn mailboxes(&self) -> &[String] {
        self.0.mailboxes()
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        for (place, name) in self.0.mailboxes().iter().enumerate() {
            let found =
                Mailbox::find(tx, name)?.ok_or_else(|| mailboxes::not_added(name, "The document is for its Butlers."));
            source.at(&["mailboxes", &place.to_string()], found)?;
        }
        if S::KIND == DocumentKind::Model {
            crate::sorters::retrain_those_using(tx, self.0.name())?;
        }
        frozen::publish(tx, actor, S::KIND, self.0.name(), source)
    }

    fn missing(&self, tx: &Tx) -> Result<Vec<Missing>> {
        needs::unset_secrets(tx, &self.0)
    }
}
