//! One worker's way out. It keeps a link open between messages, and remembers a relay that could not be reached.

use super::transport::{Handover, Link, Outgoing, Transport};
use crate::{
    clock::Time,
    directory::settings::{self, Settings},
    error::Result,
    store::{Metered, Store},
};

pub(crate) struct Courier<'a> {
    store: &'a Store,
    transport: &'a Metered<dyn Transport>,
    link: Option<Box<dyn Link + 'a>>,
    /// When connecting last failed, and why.
    outage: Option<(Time, String)>,
}

impl<'a> Courier<'a> {
    pub(crate) fn new(store: &'a Store, transport: &'a Metered<dyn Transport>) -> Self {
        Self { store, transport, link: None, outage: None }
    }

    /// Gets ready for mail that fell due at `due`, or gives the reason why not. One failure to connect answers for all
    /// that was due by then, so that a silent relay costs one wait and not one for each send.
    pub(super) fn connect(&mut self, sender: &str, due: Time) -> Result<Option<String>> {
        if self.link.as_ref().is_some_and(|link| link.is_open()) {
            return Ok(None);
        }
        if let Some((_, fault)) = self.outage.as_ref().filter(|(failed_at, _)| due <= *failed_at) {
            return Ok(Some(fault.clone()));
        }
        let connected = self.transport.call(&self.store.db, |transport| transport.connect(sender));
        let fault = connected.as_ref().err().cloned();
        self.link = connected.ok();
        let (now, settings) = self.store.read(|tx| Ok((tx.now, Settings::load(tx)?)))?;
        self.outage = fault.clone().map(|fault| (now, fault));
        if settings.relay_fault() != fault.as_deref() {
            self.store.write_shared(|tx| settings::note_relay_fault(tx, fault.as_deref()))?;
        }
        Ok(fault)
    }

    pub(super) fn send(&mut self, mail: &Outgoing) -> Vec<Handover> {
        self.transport.call(&self.store.db, |transport| match &mut self.link {
            Some(link) => link.send(mail),
            None => transport.send(mail),
        })
    }
}
