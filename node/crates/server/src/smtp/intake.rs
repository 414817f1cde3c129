//! What the mail listeners share: the memory for messages on their way in, and the way to the writer.

use budgets::{POSTGRES_RECIPIENT_READERS, SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES};
use mailda_base::error::Result;
use mailda_commands::Node;
use mailda_runtime::{
    Host, intake,
    intake::{Accepted, Offer, Queued},
};
use mailda_web::{pool::Pool, uploads::Uploads};
use parking_lot::Mutex;
use std::sync::{Arc, mpsc};
use tokio::sync::oneshot;

pub(crate) struct Intake {
    reader: Reader,
    queue: mpsc::Sender<Queued>,
    pub(super) uploads: Uploads,
}

enum Reader {
    /// A read of SQLite's write-ahead log waits for nothing, so the thread that does the sockets can do it.
    InPlace(Box<Mutex<Host>>),
    Pooled(Arc<Pool>),
}

impl Intake {
    pub(crate) fn start(node: &Node) -> Result<Self> {
        let reader = match node.host.reads_over_network() {
            true => Reader::Pooled(Pool::new(node, POSTGRES_RECIPIENT_READERS.size())?),
            false => Reader::InPlace(Box::new(node.host.try_clone()?.into())),
        };
        Ok(Self {
            reader,
            queue: intake::start(&node.host)?,
            uploads: Uploads::new(SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES),
        })
    }

    pub(super) async fn accepts(&self, recipient: &str) -> Result<bool> {
        match &self.reader {
            Reader::InPlace(host) => host.lock().accepts(recipient),
            Reader::Pooled(pool) => {
                let recipient = recipient.to_string();
                pool.run(move |node| node.host.accepts(&recipient)).await
            }
        }
    }

    /// Ends only once the message is durable. `None` if nothing could be stored.
    pub(super) async fn store(&self, offer: Offer) -> Option<Accepted> {
        let (reply, stored) = oneshot::channel();
        self.queue.send((offer, Box::new(|messages| _ = reply.send(messages)))).ok()?;
        stored.await.ok()
    }
}
