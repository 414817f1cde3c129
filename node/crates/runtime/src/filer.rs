//! When `serve` files mail. A batch costs much the same for many messages as for one, so while mail keeps coming it
//! pays to let more arrive.

use crate::host::Host;
use budgets::{FILING_ENOUGH_MESSAGES, FILING_LINGER_MILLISECONDS, POSTGRES_LINGER_MILLISECONDS};
use mailda_base::error::Result;
use mailda_cases::mail::arrivals::{self, Queue};
use runtime_ids::MailboxId;
use std::{
    collections::HashMap,
    thread,
    time::{Duration, Instant},
};

pub(crate) struct Filer {
    linger: Duration,
    /// When each queue will have waited long enough. Its key is its first arrival, so the wait starts again when any
    /// server takes from it.
    due_at: HashMap<i64, Instant>,
    /// When it last found mail waiting.
    busy_at: Option<Instant>,
}

impl Filer {
    pub(crate) fn new(host: &Host) -> Self {
        let linger =
            if host.store.db.is_postgres() { POSTGRES_LINGER_MILLISECONDS } else { FILING_LINGER_MILLISECONDS };
        Self { linger: linger.duration(), due_at: HashMap::new(), busy_at: None }
    }

    /// Files one batch, or waits a little. Says whether to go on at once.
    pub(crate) fn file_or_linger(&mut self, host: &Host) -> Result<bool> {
        let queues = host.store.read(arrivals::queues)?;
        let ready = self.choose(&queues, Instant::now());
        if ready.is_empty() && !queues.is_empty() {
            thread::sleep(FILING_LINGER_MILLISECONDS.duration());
            return Ok(true);
        }
        Ok(ready.into_iter().any(|mailbox| host.file_unless_busy(mailbox)))
    }

    /// A queue is ready once it is long enough or has lingered. Mail that ends a quiet spell does not linger.
    fn choose(&mut self, queues: &[Queue], now: Instant) -> Vec<MailboxId> {
        let is_busy = self.busy_at.is_some_and(|last| now - last < self.linger);
        // Servers that all waited equally long would all read the same batch, though only one can file it.
        let for_a_new_queue = if is_busy { now + rand::random_range(self.linger..self.linger * 2) } else { now };
        let due_at = |queue: &Queue| self.due_at.get(&queue.first).copied().unwrap_or(for_a_new_queue);
        let is_ready = |queue: &&Queue| queue.length >= FILING_ENOUGH_MESSAGES.value() || due_at(queue) <= now;
        let ready = Vec::from_iter(queues.iter().filter(is_ready).map(|queue| queue.mailbox_id));
        self.due_at = HashMap::from_iter(queues.iter().map(|queue| (queue.first, due_at(queue))));
        if !queues.is_empty() {
            self.busy_at = Some(now);
        }
        ready
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mail_waits_for_more_only_while_it_keeps_coming() {
        let (mailbox_id, began) = (MailboxId::mint(), Instant::now());
        let mut filer = Filer { linger: Duration::from_secs(2), due_at: HashMap::new(), busy_at: None };
        let mut files = |second: u64, first, length| {
            !filer.choose(&[Queue { mailbox_id, length, first }], began + Duration::from_secs(second)).is_empty()
        };
        assert!(files(0, 1, 1) && files(2, 2, 1), "each ends a quiet spell");
        assert!(!files(3, 3, 1) && !files(4, 3, 2) && files(7, 3, 3), "it lingers");
        assert!((8..14).all(|second| !files(second, second as i64, 1)), "another server has taken from it");
        assert!(files(14, 13, FILING_ENOUGH_MESSAGES.value()), "there is enough");
    }
}
