//! The one writer of incoming mail. Whatever arrives during a commit shares the next, and so shares its sync.

use crate::{
    channels::serve::Bell,
    commands::{Node, delivery::Arrival},
    error::Result,
};
use budgets::{SERVE_MAX_GROUP_MESSAGES, SMTP_MAX_BUFFERED_BYTES};
use parking_lot::Mutex;
use runtime_ids::MessageId;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc,
};
use tokio::sync::{Semaphore, oneshot};

/// The message stored for each recipient. `None` if nothing could be stored.
type Stored = Option<Vec<Option<MessageId>>>;
type Job = (Arrival, oneshot::Sender<Stored>);

pub(in crate::channels) struct Intake {
    reader: Mutex<Node>,
    queue: mpsc::Sender<Job>,
    /// Bytes of large messages that may be in memory at once.
    pub(super) memory: Semaphore,
}

impl Intake {
    pub(in crate::channels) fn start(node: &Node, bell: Bell) -> Result<Self> {
        let (writer, (queue, jobs)) = (node.try_clone()?, mpsc::channel::<Job>());
        std::thread::spawn(move || {
            while let Ok(first) = jobs.recv() {
                let (arrivals, replies): (Vec<_>, Vec<_>) =
                    [first].into_iter().chain(jobs.try_iter()).take(SERVE_MAX_GROUP_MESSAGES.size()).unzip();
                // After a panic the replies are dropped, which defers the mail.
                _ = catch_unwind(AssertUnwindSafe(|| commit(&writer, &bell, arrivals, replies)));
            }
        });
        Ok(Self {
            reader: Mutex::new(node.try_clone()?),
            queue,
            memory: Semaphore::new(SMTP_MAX_BUFFERED_BYTES.size()),
        })
    }

    /// A read of the write-ahead log waits for no writer, so it is done in place.
    pub(super) fn accepts(&self, recipient: &str) -> Result<bool> {
        self.reader.lock().accepts(recipient)
    }

    /// Ends only after the commit.
    pub(super) async fn store(&self, arrival: Arrival) -> Stored {
        let (reply, stored) = oneshot::channel();
        self.queue.send((arrival, reply)).ok()?;
        stored.await.ok()?
    }
}

fn commit(node: &Node, bell: &Bell, arrivals: Vec<Arrival>, replies: Vec<oneshot::Sender<Stored>>) {
    let deferred = |error: &_| tracing::error!(%error, "mail deferred");
    let Ok(accepted) = node.accept(arrivals).inspect_err(deferred) else { return };
    let stored: Vec<Stored> =
        accepted.messages.into_iter().map(|messages| messages.inspect_err(deferred).ok()).collect();
    let ids: Vec<_> = stored.iter().flatten().flatten().flatten().copied().collect();
    for (reply, stored) in replies.into_iter().zip(stored) {
        _ = reply.send(stored);
    }
    if accepted.has_unfinished_runs {
        bell.runner.unpark();
    }
    if node.can_send() {
        bell.dispatcher.unpark();
    }
    tracing::info!(messages = ?ids, "mail stored");
}
