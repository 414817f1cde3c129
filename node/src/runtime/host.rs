//! One thread's hold on a Node.

use crate::{
    directory::settings::{self, Settings},
    engine::Programs,
    error::Result,
    outbound::transport::Transport,
    store::{Metered, Store, bell::Lane},
};
use budgets::{POSTGRES_POLL_MILLISECONDS, SERVE_POLL_MILLISECONDS};
use std::sync::Arc;

pub(crate) struct Host {
    pub(crate) store: Store,
    pub(crate) programs: Arc<Programs>,
    pub(crate) transport: Option<Metered<dyn Transport>>,
}

impl Host {
    pub(crate) fn new(store: Store) -> Self {
        Self { store, programs: Arc::default(), transport: None }
    }

    /// The same Node, on a connection of its own.
    pub(crate) fn try_clone(&self) -> Result<Self> {
        let store = self.store.another_connection()?;
        Ok(Self { store, programs: self.programs.clone(), transport: self.transport.clone() })
    }

    /// For a thread that can do without the last moment's mail, and so need not interrupt a burst.
    pub(crate) fn clone_for_the_background(&self) -> Result<Self> {
        let mut host = self.try_clone()?;
        host.store.catches_up = false;
        Ok(host)
    }

    /// Returns when all the mail that has been accepted is committed.
    pub(crate) fn catch_up(&self) -> Result {
        self.store.catch_up()
    }

    /// Returns when a lane may have work.
    pub(super) fn await_work(&self, lane: Lane) {
        let poll = if self.store.db.has_many_writers() { POSTGRES_POLL_MILLISECONDS } else { SERVE_POLL_MILLISECONDS };
        self.store.bell.wait(lane, poll.duration());
    }

    /// Lets `status` and `doctor`, in another process, say why mail is not leaving.
    pub(super) fn note_relay(&self) -> Result {
        let has_relay = self.transport.is_some();
        if self.store.read(Settings::load)?.has_relay() == has_relay {
            return Ok(());
        }
        self.store.write_shared(|tx| settings::note_relay(tx, has_relay))
    }
}
