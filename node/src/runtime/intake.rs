//! Stores a listener's mail. With one writer, whatever arrives during a commit shares the next, and so shares its
//! sync. Where the database has many, each message has a commit of its own.

use super::{
    delivery::{file, lock, mailbox_of},
    host::Host,
};
use crate::{
    engine::{drive::Effort, trigger::Started},
    error::{Error, Result},
    mail::{provenance::Provenance, reading::Mail},
    store::Tx,
};
use budgets::{POSTGRES_INTAKE_WRITERS, SERVE_LINGER_MILLISECONDS, SERVE_MAX_GROUP_MESSAGES, STORE_BUSY_SECONDS};
use parking_lot::Mutex;
use runtime_ids::MessageId;
use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    time::Instant,
};

/// A message that a listener has read, and each recipient that it was accepted for.
pub(crate) struct Arrival {
    mail: Mail,
    recipients: Vec<String>,
    read_at: Instant,
}

impl Arrival {
    pub(crate) fn read(sender: &str, recipients: Vec<String>, raw: Vec<u8>) -> Result<Self> {
        Ok(Self { mail: Mail::read_even_if_empty(Some(sender), raw)?, recipients, read_at: Instant::now() })
    }
}

/// The message stored for each recipient, unless that address has just been removed.
pub(crate) type Stored = Vec<Option<MessageId>>;

/// An arrival, and whom to tell once it is durable. If that is dropped untold, the mail must be deferred.
pub(crate) type Queued = (Arrival, Tell);
type Tell = Box<dyn FnOnce(Stored) + Send>;
type Filed = (Stored, Vec<Started>);

/// The writers end when the last sender is dropped.
pub(crate) fn start(host: &Host) -> Result<Sender<Queued>> {
    let (queue, arrivals) = mpsc::channel();
    if host.store.db.has_many_writers() {
        let arrivals = Arc::new(Mutex::new(arrivals));
        for _ in 0..POSTGRES_INTAKE_WRITERS.size() {
            let (host, arrivals) = (host.try_clone()?, arrivals.clone());
            std::thread::spawn(move || write_singly(&host, &arrivals));
        }
    } else {
        let host = host.try_clone()?;
        std::thread::spawn(move || write_in_groups(&host, &arrivals));
    }
    Ok(queue)
}

fn write_singly(host: &Host, arrivals: &Mutex<Receiver<Queued>>) {
    for (arrival, tell) in std::iter::from_fn(|| arrivals.lock().recv().ok()) {
        // What queued behind a locked database has waited as long, and must not now wait its own turn too.
        if arrival.read_at.elapsed() >= STORE_BUSY_SECONDS.duration() {
            log_deferred(&Error::failed("storing mail", "the database is too busy"));
            continue;
        }
        _ = catch_unwind(AssertUnwindSafe(|| {
            if let Some(filed) = store(host, &arrival) {
                drop(arrival);
                tell_all([(filed, tell)]).iter().for_each(|started| host.start_in_one_commit(started));
            }
        }));
    }
}

/// A message's runs happen after its commit, while its sender is busy with the next message.
fn write_in_groups(host: &Host, arrivals: &Receiver<Queued>) {
    let mut started = Vec::new();
    loop {
        let mut group = Vec::new();
        if started.is_empty() {
            let Ok(first) = arrivals.recv() else { return };
            group.push(first);
        }
        started = catch_unwind(AssertUnwindSafe(|| commit(host, &started, group, arrivals))).unwrap_or_default();
    }
}

/// One synced commit, of the runs of the commit before and of all the mail that waits. Gives the runs that it started.
fn commit(host: &Host, earlier: &[Started], mut group: Vec<Queued>, arrivals: &Receiver<Queued>) -> Vec<Started> {
    let committed = host.store.together(|| {
        earlier.iter().for_each(|started| host.start_or_leave(started, Effort::Slice));
        if group.is_empty() {
            // The next message would write most of the same pages again.
            group.extend(arrivals.recv_timeout(SERVE_LINGER_MILLISECONDS.duration()));
        }
        group.extend(arrivals.try_iter().take(SERVE_MAX_GROUP_MESSAGES.size() - group.len()));
        Vec::from_iter(group.iter().map(|(arrival, _)| store(host, arrival)))
    });
    let Ok(filed) = committed.inspect_err(log_deferred) else {
        // What queued behind a locked database has waited as long.
        arrivals.try_iter().for_each(drop);
        return Vec::new();
    };
    tell_all(filed.into_iter().zip(group).filter_map(|(filed, (_, tell))| Some((filed?, tell))))
}

fn store(host: &Host, arrival: &Arrival) -> Option<Filed> {
    host.store.write_shared(|tx| file_for_all(tx, arrival)).inspect_err(log_deferred).ok()
}

/// For mail that is durable. Gives the runs that it started.
fn tell_all(filed: impl IntoIterator<Item = (Filed, Tell)>) -> Vec<Started> {
    let (mut messages, mut all_started) = (Vec::new(), Vec::new());
    for ((stored, started), tell) in filed {
        messages.extend(stored.iter().flatten().copied());
        all_started.extend(started);
        tell(stored);
    }
    if !messages.is_empty() {
        tracing::info!(?messages, "mail stored");
    }
    all_started
}

fn log_deferred(error: &Error) {
    tracing::error!(%error, "mail deferred");
}

/// Once for each mailbox, however many of its addresses were named.
fn file_for_all(tx: &Tx, arrival: &Arrival) -> Result<Filed> {
    let named: Vec<_> = arrival.recipients.iter().map(|recipient| mailbox_of(tx, recipient)).collect::<Result<_>>()?;
    let mailboxes: BTreeMap<_, _> = named
        .iter()
        .zip(&arrival.recipients)
        .rev()
        .filter_map(|(mailbox, to)| Some((mailbox.as_ref()?.id, (mailbox.as_ref()?, to))))
        .collect();
    lock(tx, mailboxes.keys().copied(), &arrival.mail)?;
    let (mut messages, mut all_started) = (BTreeMap::new(), Vec::new());
    for (id, (mailbox, recipient)) in mailboxes {
        let (filed, started) = file(tx, mailbox, Some(recipient), &arrival.mail, Provenance::DELIVERED)?;
        messages.insert(id, filed.message_id);
        all_started.extend(started);
    }
    Ok((named.iter().map(|mailbox| Some(messages[&mailbox.as_ref()?.id])).collect(), all_started))
}
