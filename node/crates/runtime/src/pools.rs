//! The workers of `serve`: a bounded pool for each lane, so that a slow kind of job starves no other.

use crate::{accounts, calls::Caller, filer::Filer, host::Host, lookout, worker::Worker};
use budgets::{
    INDEX_MAX_PAUSE_MILLISECONDS, INDEX_PAUSE_FACTOR, SERVE_DISPATCH_WORKERS, SERVE_NOTICE_WORKERS,
    SERVE_RELAY_WORKERS, SERVE_RETRY_SECONDS, SERVE_RUN_WORKERS, SERVE_SORTING_WORKERS, SERVE_TIMER_WORKERS,
};
use mailda_base::error::Result;
use mailda_search::indexing;
use mailda_store::{
    jobs::Kind,
    notifier::{Lane, Notifier},
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

pub struct Pools {
    threads: Vec<JoinHandle<()>>,
    is_stopping: Arc<AtomicBool>,
    notifier: Arc<Notifier>,
}

impl Pools {
    pub fn start(host: &Host) -> Result<Self> {
        // On a full disk this fails, and the Node should still come up to defer mail properly.
        _ = host.note_relay().inspect_err(|error| tracing::error!(%error, "the store cannot be written"));
        let mut pools =
            Self { threads: Vec::new(), is_stopping: Arc::default(), notifier: host.store.notifier.clone() };
        for lane in Lane::ALL {
            for _ in 0..size(lane) {
                pools.spawn(host, move |host, is_stopping| work(host, lane, is_stopping))?;
            }
        }
        pools.spawn(host, accounts::hold_all)?;
        pools.spawn(host, lookout::keep_watch)?;
        if host.store.db.is_postgres() {
            let host = host.try_clone()?;
            thread::spawn(move || listen(&host));
        }
        Ok(pools)
    }

    fn spawn(&mut self, host: &Host, task: impl FnOnce(&Host, &AtomicBool) + Send + 'static) -> Result {
        let host = host.try_clone()?;
        let is_stopping = self.is_stopping.clone();
        self.threads.push(thread::spawn(move || task(&host, &is_stopping)));
        Ok(())
    }

    /// Returns when each worker has finished the job in its hands.
    pub fn stop(self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        Lane::ALL.into_iter().for_each(|lane| self.notifier.notify(lane));
        self.threads.iter().for_each(|thread| thread.thread().unpark());
        self.threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

fn size(lane: Lane) -> usize {
    match lane {
        Lane::Runs => SERVE_RUN_WORKERS.size(),
        Lane::Timers => SERVE_TIMER_WORKERS.size(),
        // Each account has a thread of its own.
        Lane::Accounts => 0,
        // There is one job.
        Lane::Index => 1,
        // It gives each call a thread.
        Lane::Calls => 1,
        // A mailbox's mail is filed in order.
        Lane::Filing => 1,
        Lane::Sorting => SERVE_SORTING_WORKERS.size(),
        // More would take the processor from mail.
        Lane::Training => 1,
        Lane::Dispatch => SERVE_DISPATCH_WORKERS.size(),
        Lane::Relay => SERVE_RELAY_WORKERS.size(),
        Lane::Notices => SERVE_NOTICE_WORKERS.size(),
    }
}

/// Wakes the pools for what other processes commit, until this one ends. While that fails, the lookout does.
fn listen(host: &Host) {
    loop {
        _ = host.store.db.listen(&host.store.notifier);
        thread::sleep(SERVE_RETRY_SECONDS.duration());
    }
}

fn work(host: &Host, lane: Lane, is_stopping: &AtomicBool) {
    let mut caller = Caller::new(host);
    let mut filer = Filer::new(host.store.db.is_postgres());
    // The lookout wakes it for the work that is waiting already.
    host.store.notifier.wait(lane);
    while !is_stopping.load(Ordering::Relaxed) {
        let pass = || match lane {
            Lane::Calls => caller.pump().map(drop),
            Lane::Filing => file_arrivals(host, &mut filer, is_stopping),
            Lane::Timers => host.watch_clock().and(drain(host, lane, is_stopping)),
            Lane::Index => drain_between_mail(host, is_stopping),
            _ => drain(host, lane, is_stopping),
        };
        match catch_unwind(AssertUnwindSafe(pass)) {
            Ok(Ok(())) => host.store.notifier.wait(lane),
            failed => {
                let error = failed.ok().and_then(Result::err).map(|error| error.to_string());
                tracing::error!(error, "due work will be tried again");
                thread::sleep(SERVE_RETRY_SECONDS.duration());
            }
        }
    }
    while caller.await_one().unwrap_or(true) {}
    host.store.notifier.notify(lane);
}

fn file_arrivals(host: &Host, filer: &mut Filer, is_stopping: &AtomicBool) -> Result {
    while !is_stopping.load(Ordering::Relaxed) && filer.file_a_round(host)? {}
    Ok(())
}

/// Takes the lane's kinds in turn until none has a job. The link to the relay lasts as long.
fn drain(host: &Host, lane: Lane, is_stopping: &AtomicBool) -> Result {
    let mut worker = Worker::new(host);
    let mut has_worked = true;
    while std::mem::take(&mut has_worked) && !is_stopping.load(Ordering::Relaxed) {
        // Where there is one job there may be more, for the rest of the pool.
        let call_for_help = || {
            host.store.notifier.notify(lane);
            if lane == Lane::Dispatch {
                host.store.notifier.notify(Lane::Relay);
            }
        };
        for kind in kinds_of(lane) {
            has_worked |= worker.do_next(kind, call_for_help)?;
        }
        if lane == Lane::Relay {
            has_worked = worker.send_next_by_relay(call_for_help)?;
        }
    }
    Ok(())
}

/// In a rush of mail, this leaves the processor and the write lock to intake for most of the time. It pauses with
/// the next job in hand, so that other servers leave that job alone too.
fn drain_between_mail(host: &Host, is_stopping: &AtomicBool) -> Result {
    let mut worker = Worker::new(host);
    let mut pause = Duration::ZERO;
    let mut has_worked = true;
    while std::mem::take(&mut has_worked) && !is_stopping.load(Ordering::Relaxed) {
        for kind in kinds_of(Lane::Index) {
            let began = Instant::now();
            if worker.do_next(kind, || rest(pause, is_stopping))? {
                has_worked = true;
                let worked = began.elapsed().saturating_sub(pause);
                let factor = if host.store.read(indexing::is_in_a_rush)? { INDEX_PAUSE_FACTOR.value() } else { 0 };
                pause = (worked * factor as u32).min(INDEX_MAX_PAUSE_MILLISECONDS.duration());
            }
        }
    }
    Ok(())
}

/// Sleeps, unless the pools are stopped. A thread may also be unparked for a database's answer that it has had already.
pub(crate) fn rest(time: Duration, is_stopping: &AtomicBool) {
    let began = Instant::now();
    while began.elapsed() < time && !is_stopping.load(Ordering::Relaxed) {
        thread::park_timeout(time.saturating_sub(began.elapsed()));
    }
}

fn kinds_of(lane: Lane) -> impl Iterator<Item = Kind> {
    Kind::SHORT.iter().copied().filter(move |kind| kind.lane() == lane)
}
