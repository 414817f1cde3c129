//! Stores a listener's mail. With one writer, whatever arrives together shares a sync, and a burst shares a commit.
//! Where the database has many, each message has a commit of its own.

use crate::{
    arrival::{Arrival, Filed, Stored},
    host::Host,
};
use budgets::{
    POSTGRES_INTAKE_WRITERS, SERVE_BURST_MILLISECONDS, SERVE_LINGER_MILLISECONDS, SERVE_MAX_GROUP_MESSAGES,
    STORE_BUSY_SECONDS,
};
use mailda_base::error::{Error, Result};
use mailda_engine::{drive::Effort, trigger::Started};
use mailda_store::{Tx, intake_log::IntakeLog};
use parking_lot::Mutex;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    time::Instant,
};

/// An arrival, and whom to tell once it is durable. If that is dropped untold, the mail must be deferred.
pub type Queued = (Arrival, Tell);
type Tell = Box<dyn FnOnce(Stored) + Send>;

/// The writers end when the last sender is dropped.
pub fn start(host: &Host) -> Result<Sender<Queued>> {
    let (queue, arrivals) = mpsc::channel();
    if host.store.db.has_many_writers() {
        let arrivals = Arc::new(Mutex::new(arrivals));
        for _ in 0..POSTGRES_INTAKE_WRITERS.size() {
            let (host, arrivals) = (host.try_clone()?, arrivals.clone());
            std::thread::spawn(move || write_singly(&host, &arrivals));
        }
    } else {
        let mut host = host.clone_for_the_background()?;
        host.store.db.devote_to_intake()?;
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

/// A message's runs happen after its sender has been told, and is busy with the next message.
fn write_in_groups(host: &Host, arrivals: &Receiver<Queued>) {
    // What fails here is met again by a run, which reports it.
    _ = catch_unwind(AssertUnwindSafe(|| host.store.read(|tx| host.programs.prepare_light(tx))));
    let (mut started, mut last_stored) = (Vec::new(), None);
    loop {
        let mut commit = Commit { host, arrivals, group: Vec::new(), last_stored, has_stored: false };
        if started.is_empty() {
            let Ok(first) = arrivals.recv() else { return };
            commit.group.push(first);
        }
        (started, last_stored) = catch_unwind(AssertUnwindSafe(|| commit.make(&started))).unwrap_or_default();
    }
}

/// One synced commit, of the runs of the commit before and of the mail that comes meanwhile.
struct Commit<'a> {
    host: &'a Host,
    arrivals: &'a Receiver<Queued>,
    /// Mail whose senders have not been told.
    group: Vec<Queued>,
    /// When the commit before ended, if it stored mail.
    last_stored: Option<Instant>,
    has_stored: bool,
}

impl Commit<'_> {
    /// Gives the runs that are left to do and, if it stored mail, when.
    fn make(mut self, earlier: &[Started]) -> (Vec<Started>, Option<Instant>) {
        let committed = self.host.store.together(|tx| self.fill(tx, earlier));
        let Ok(filed) = committed.inspect_err(log_deferred) else {
            // What queued behind a locked database has waited as long.
            self.arrivals.try_iter().for_each(drop);
            return Default::default();
        };
        let has_stored = self.has_stored || filed.iter().any(Option::is_some);
        (self.tell(filed), has_stored.then(Instant::now))
    }

    /// Files groups for as long as the intake log can answer for them. The last group waits for the commit.
    fn fill(&mut self, tx: &Tx, earlier: &[Started]) -> Result<Vec<Option<Filed>>> {
        let (began, has_recovered) = (Instant::now(), tx.file_what_was_lost()?);
        self.run(earlier);
        let mut filed = self.file_a_group();
        let log = if self.is_in_a_burst() && !has_recovered { IntakeLog::begin(tx, tx.vault) } else { Ok(None) };
        let Ok(Some(mut log)) = log.inspect_err(log_unlogged) else { return Ok(filed) };
        while !filed.is_empty()
            && began.elapsed() < SERVE_BURST_MILLISECONDS.duration()
            && !tx.should_end()
            && self.append(&mut log, &filed).inspect_err(log_unlogged).unwrap_or(false)
        {
            self.has_stored = true;
            let started = self.tell(filed);
            self.run(&started);
            filed = self.file_a_group();
        }
        Ok(filed)
    }

    /// Mail that follows a commit so closely is seldom the last, and the store has just been seen to work.
    fn is_in_a_burst(&self) -> bool {
        !self.group.is_empty() && self.last_stored.is_some_and(|at| at.elapsed() < SERVE_BURST_MILLISECONDS.duration())
    }

    fn file_a_group(&mut self) -> Vec<Option<Filed>> {
        if self.group.is_empty() {
            // The next message would write most of the same pages again.
            self.group.extend(self.arrivals.recv_timeout(SERVE_LINGER_MILLISECONDS.duration()));
        }
        self.group.extend(self.arrivals.try_iter().take(SERVE_MAX_GROUP_MESSAGES.size() - self.group.len()));
        self.group.iter().map(|(arrival, _)| store(self.host, arrival)).collect()
    }

    /// Says whether the group is durable.
    fn append(&self, log: &mut IntakeLog, filed: &[Option<Filed>]) -> Result<bool> {
        let arrivals = self.group.iter().map(|(arrival, _)| arrival);
        if filed.iter().any(Option::is_none) || !log.has_room_for(arrivals.clone().map(Arrival::bytes).sum()) {
            return Ok(false);
        }
        let records = arrivals.zip(filed.iter().flatten()).map(|(arrival, filed)| arrival.record(filed));
        log.append(&records.collect::<Result<Vec<_>>>()?)
    }

    fn tell(&mut self, filed: Vec<Option<Filed>>) -> Vec<Started> {
        tell_all(filed.into_iter().zip(self.group.drain(..)).filter_map(|(filed, (_, tell))| Some((filed?, tell))))
    }

    fn run(&self, started: &[Started]) {
        started.iter().for_each(|started| self.host.start_or_leave(started, Effort::Slice));
    }
}

fn store(host: &Host, arrival: &Arrival) -> Option<Filed> {
    host.store.write_shared(|tx| arrival.file(tx)).inspect_err(log_deferred).ok()
}

/// For mail that is durable. Gives the runs that it started.
fn tell_all(filed: impl IntoIterator<Item = (Filed, Tell)>) -> Vec<Started> {
    let (mut messages, mut all_started) = (Vec::new(), Vec::new());
    for (Filed { stored, started, .. }, tell) in filed {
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

fn log_unlogged(error: &Error) {
    tracing::warn!(%error, "mail waits for its commit");
}
