//! One thread's hold on a Node.

use budgets::{POSTGRES_POLL_MILLISECONDS, SERVE_POLL_MILLISECONDS};
use mailda_base::error::Result;
use mailda_directory::{settings, settings::Settings};
use mailda_engine::Programs;
use mailda_net::transport::Transport;
use mailda_store::{Metered, Store, bell::Lane};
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

    /// For a thread that can do without the last moment's mail, and so need not interrupt a burst.
    pub fn clone_for_the_background(&self) -> Result<Self> {
        let mut host = self.try_clone()?;
        host.store.catches_up = false;
        Ok(host)
    }

    /// Returns when all the mail that has been accepted is committed.
    pub fn catch_up(&self) -> Result {
        self.store.catch_up()
    }

    /// Returns when a lane may have work.
    pub(crate) fn await_work(&self, lane: Lane) {
        let poll = if self.store.db.has_many_writers() { POSTGRES_POLL_MILLISECONDS } else { SERVE_POLL_MILLISECONDS };
        self.store.bell.wait(lane, poll.duration());
    }

    /// Lets `status` and `doctor`, in another process, say why mail is not leaving.
    pub(crate) fn note_relay(&self) -> Result {
        let has_relay = self.transport.is_some();
        if self.store.read(Settings::load)?.has_relay() == has_relay {
            return Ok(());
        }
        self.store.write_shared(|tx| settings::note_relay(tx, has_relay))
    }
}
