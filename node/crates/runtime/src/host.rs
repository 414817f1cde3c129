//! One thread's hold on a Node.

use crate::filer::NewMail;
use mailda_base::error::Result;
use mailda_directory::{settings, settings::Settings};
use mailda_engine::Programs;
use mailda_net::transport::Transport;
use mailda_store::{Metered, Store};
use std::sync::Arc;

pub struct Host {
    pub store: Store,
    pub programs: Arc<Programs>,
    pub transport: Option<Metered<dyn Transport>>,
    pub(crate) new_mail: Arc<NewMail>,
}

impl Host {
    pub fn new(store: Store) -> Self {
        Self { store, programs: Arc::default(), transport: None, new_mail: Arc::default() }
    }

    /// The same Node, on a connection of its own.
    pub fn try_clone(&self) -> Result<Self> {
        let store = self.store.another_connection()?;
        Ok(Self {
            store,
            programs: self.programs.clone(),
            transport: self.transport.clone(),
            new_mail: self.new_mail.clone(),
        })
    }

    /// Lets `status` and `doctor`, in another process, say why mail is not leaving.
    pub(crate) fn note_relay(&self) -> Result {
        let has_relay = self.transport.is_some();
        if self.store.read(Settings::load)?.has_relay() == has_relay {
            return Ok(());
        }
        self.store.write(|tx| settings::note_relay(tx, has_relay))
    }
}
