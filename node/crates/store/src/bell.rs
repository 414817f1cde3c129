//! How a commit tells workers that they have something to do.

use parking_lot::{Condvar, Mutex};
use std::time::Duration;

/// Jobs of one lane share a pool of workers, and never wait for those of another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lane {
    Runs,
    Timers,
    Dispatch,
    Notices,
    Accounts,
    Index,
    Calls,
    /// It has no jobs of its own. It joins [`Self::Dispatch`] once that is busy, and takes only the relay's mail.
    Relay,
}

impl Lane {
    pub const ALL: [Self; 8] = [
        Self::Runs,
        Self::Timers,
        Self::Dispatch,
        Self::Notices,
        Self::Accounts,
        Self::Index,
        Self::Calls,
        Self::Relay,
    ];
}

#[derive(Default)]
pub struct Bell([Chime; Lane::ALL.len()]);

#[derive(Default)]
struct Chime {
    /// Kept until a worker comes, so that a ring just before it waits is not lost.
    has_rung: Mutex<bool>,
    waiting: Condvar,
}

impl Bell {
    /// Wakes one worker, who rings again if it finds work.
    pub fn ring(&self, lane: Lane) {
        let chime = &self.0[lane as usize];
        *chime.has_rung.lock() = true;
        chime.waiting.notify_one();
    }

    pub fn wait(&self, lane: Lane, at_most: Duration) {
        let chime = &self.0[lane as usize];
        let mut has_rung = chime.has_rung.lock();
        chime.waiting.wait_while_for(&mut has_rung, |has_rung| !*has_rung, at_most);
        *has_rung = false;
    }
}
