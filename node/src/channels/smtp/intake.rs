//! What the mail listeners share: the memory for messages on their way in, and the way to the writer.

use crate::{
    channels::uploads::Uploads,
    commands::Node,
    error::Result,
    runtime::{
        Host,
        intake::{self, Arrival, Queued, Stored},
    },
};
use budgets::{SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES};
use parking_lot::Mutex;
use std::sync::mpsc;
use tokio::sync::oneshot;

pub(in crate::channels) struct Intake {
    reader: Mutex<Host>,
    queue: mpsc::Sender<Queued>,
    pub(super) uploads: Uploads,
}

impl Intake {
    pub(in crate::channels) fn start(node: &Node) -> Result<Self> {
        Ok(Self {
            reader: Mutex::new(node.host.try_clone()?),
            queue: intake::start(&node.host)?,
            uploads: Uploads::new(SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES),
        })
    }

    /// A read of the write-ahead log waits for no writer, so it is done in place.
    pub(super) fn accepts(&self, recipient: &str) -> Result<bool> {
        self.reader.lock().accepts(recipient)
    }

    /// Ends only after the commit. `None` if nothing could be stored.
    pub(super) async fn store(&self, arrival: Arrival) -> Option<Stored> {
        let (reply, stored) = oneshot::channel();
        self.queue.send((arrival, Box::new(|messages| _ = reply.send(messages)))).ok()?;
        stored.await.ok()
    }
}
