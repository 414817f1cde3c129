//! The one writer of incoming mail. Whatever arrives during a commit shares the next, and so shares its sync.

use crate::{
    channels::{bell::Bell, uploads::Uploads},
    commands::{Node, delivery::Arrival},
    error::Result,
};
use budgets::{SERVE_LINGER_MILLISECONDS, SERVE_MAX_GROUP_MESSAGES, SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES};
use parking_lot::Mutex;
use runtime_ids::{MessageId, RunId};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc,
};
use tokio::sync::oneshot;

/// The message stored for each recipient. `None` if nothing could be stored.
type Stored = Option<Vec<Option<MessageId>>>;
type Job = (Arrival, oneshot::Sender<Stored>);

pub(in crate::channels) struct Intake {
    reader: Mutex<Node>,
    queue: mpsc::Sender<Job>,
    pub(super) uploads: Uploads,
}

impl Intake {
    pub(in crate::channels) fn start(node: &Node, bell: Bell) -> Result<Self> {
        let (writer, (queue, jobs)) = (node.try_clone()?, mpsc::channel::<Job>());
        std::thread::spawn(move || write(&writer, &bell, &jobs));
        Ok(Self {
            reader: Mutex::new(node.try_clone()?),
            queue,
            uploads: Uploads::new(SMTP_MAX_BUFFERED_BYTES, SMTP_UNMETERED_BYTES),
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

fn write(node: &Node, bell: &Bell, jobs: &mpsc::Receiver<Job>) {
    let mut started = Vec::new();
    loop {
        let first = match started.is_empty().then(|| jobs.recv()) {
            Some(Err(mpsc::RecvError)) => return,
            first => first.and_then(Result::ok),
        };
        // A reply that is dropped, as after a panic, defers its mail.
        started = catch_unwind(AssertUnwindSafe(|| commit(node, bell, &started, first, jobs))).unwrap_or_default();
    }
}

/// Gives the runs that it started.
fn commit(
    node: &Node,
    bell: &Bell,
    earlier: &[Vec<RunId>],
    first: Option<Job>,
    jobs: &mpsc::Receiver<Job>,
) -> Vec<Vec<RunId>> {
    let mut replies = Vec::new();
    let group = || {
        let first = first.or_else(|| jobs.recv_timeout(SERVE_LINGER_MILLISECONDS.duration()).ok());
        let arrivals;
        (arrivals, replies) = first.into_iter().chain(jobs.try_iter()).take(SERVE_MAX_GROUP_MESSAGES.size()).unzip();
        arrivals
    };
    let deferred = |error: &_| tracing::error!(%error, "mail deferred");
    let Ok(accepted) = node.accept(earlier, group).inspect_err(deferred) else {
        // What queued behind a locked database has waited as long.
        jobs.try_iter().for_each(drop);
        return Vec::new();
    };
    let mut stored = Vec::new();
    for (reply, messages) in replies.into_iter().zip(accepted.messages) {
        stored.extend(messages.iter().flatten().flatten().copied());
        _ = reply.send(messages.inspect_err(deferred).ok());
    }
    if accepted.has_unfinished_runs {
        bell.runner.unpark();
    }
    if node.can_send() && !earlier.is_empty() {
        bell.dispatcher.unpark();
    }
    if !stored.is_empty() {
        tracing::info!(messages = ?stored, "mail stored");
    }
    accepted.started
}
