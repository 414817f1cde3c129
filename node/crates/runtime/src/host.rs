//! One thread's hold on a Node.

use budgets::{POSTGRES_POLL_MILLISECONDS, SERVE_POLL_MILLISECONDS};
use mailda_base::error::Result;
use mailda_directory::{settings, settings::Settings};
use mailda_engine::Programs;
use mailda_net::transport::Transport;
use mailda_store::{Metered, Store, notifier::Lane};
use std::sync::Arc;

pub struct Host {
    pub store: Store,
    pub programs: Arc<Programs>,
    pub transport: Option<Metered<dyn Transport>>,
}

impl Host {
    pub fn new(store: Store) -> Self {
        Self { store, programs: Arc::default(), transport: None }
    }

    /// The same Node, on a connection of its own.
    pub fn try_clone(&self) -> Result<Self> {
        let store = self.store.another_connection()?;
        Ok(Self { store, programs: self.programs.clone(), transport: self.transport.clone() })
    }

    /// Returns when a lane may have work.
    pub(crate) fn await_work(&self, lane: Lane) {
        let poll = if self.store.db.is_postgres() { POSTGRES_POLL_MILLISECONDS } else { SERVE_POLL_MILLISECONDS };
        self.store.notifier.wait(lane, poll.duration());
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
