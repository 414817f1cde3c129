//! How a commit tells workers that they have something to do.

use parking_lot::{Condvar, Mutex};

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
    /// It has no jobs either. Its work is the table `arrivals`.
    Filing,
    Sorting,
    Training,
}

impl Lane {
    pub const ALL: [Self; 11] = [
        Self::Runs,
        Self::Timers,
        Self::Dispatch,
        Self::Notices,
        Self::Accounts,
        Self::Index,
        Self::Calls,
        Self::Relay,
        Self::Filing,
        Self::Sorting,
        Self::Training,
    ];
}

#[derive(Default)]
pub struct Notifier([Signal; Lane::ALL.len()]);

#[derive(Default)]
struct Signal {
    /// Kept until a worker comes, so that a notification just before it waits is not lost.
    is_pending: Mutex<bool>,
    waiting: Condvar,
}

impl Notifier {
    /// Wakes one worker, who notifies the next if it finds work.
    pub fn notify(&self, lane: Lane) {
        let signal = &self.0[lane as usize];
        *signal.is_pending.lock() = true;
        signal.waiting.notify_one();
    }

    pub fn wait(&self, lane: Lane) {
        let signal = &self.0[lane as usize];
        let mut is_pending = signal.is_pending.lock();
        signal.waiting.wait_while(&mut is_pending, |is_pending| !*is_pending);
        *is_pending = false;
    }
}
