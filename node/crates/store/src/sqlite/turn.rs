//! Whose turn it is to write. SQLite's own wait is a slow poll, which a busy writer would always win.

use budgets::{STORE_BUSY_SECONDS, STORE_LOCK_POLL_MICROSECONDS, STORE_TURNSTILE_POLL_MILLISECONDS};
use mailda_base::error::{Error, Result};
use parking_lot::FairMutex;
use std::{
    cell::Cell,
    fs::{File, TryLockError},
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

thread_local! {
    /// SQLite's busy handler takes no argument of ours.
    static GIVE_UP_AT: Cell<Instant> = Cell::new(Instant::now());
}

/// Starts the one allowance of time that all of a transaction's waiting shares.
pub(super) fn start_waiting() {
    wait_at_most(STORE_BUSY_SECONDS.duration());
}

pub(super) fn wait_at_most(time: Duration) {
    GIVE_UP_AT.set(Instant::now() + time);
}

fn wait(pause: Duration) -> bool {
    let has_time = Instant::now() < GIVE_UP_AT.get();
    if has_time {
        sleep(pause);
    }
    has_time
}

pub(super) fn while_busy(_tries: i32) -> bool {
    wait(Duration::from_micros(STORE_LOCK_POLL_MICROSECONDS.value()))
}

/// Writers of one process queue here. Between processes, the next writer holds a lock on the folder until it has
/// the database, so the one that has just written cannot come straight back in.
pub(super) struct WriterQueue {
    queue: FairMutex<()>,
    turnstile: Option<File>,
}

impl WriterQueue {
    pub(super) fn new(folder: Option<&Path>) -> Self {
        let turnstile = folder.and_then(|folder| File::open(folder).ok());
        Self { queue: FairMutex::default(), turnstile }
    }

    /// Calls `begin` when it is this writer's turn. The turn lasts until the result is dropped.
    pub(super) fn take(&self, begin: impl FnOnce() -> Result) -> Result<impl Sized> {
        let busy = || Error::failed("writing", "the database is busy");
        let turn = self.queue.try_lock_until(GIVE_UP_AT.get()).ok_or_else(busy)?;
        // The turnstile only adds fairness, so a file system that has no locks does without.
        while let Some(Err(TryLockError::WouldBlock)) = self.turnstile.as_ref().map(File::try_lock) {
            if !wait(STORE_TURNSTILE_POLL_MILLISECONDS.duration()) {
                return Err(busy());
            }
        }
        let begun = begin();
        _ = self.turnstile.as_ref().map(File::unlock);
        begun.map(|()| turn)
    }
}
