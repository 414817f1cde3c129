//! When `serve` files mail. A batch costs much the same for many messages as for one, so while mail keeps coming it
//! pays to let more arrive.

use crate::host::Host;
use budgets::{FILING_ENOUGH_MESSAGES, FILING_LINGER_MILLISECONDS, POSTGRES_LINGER_MILLISECONDS};
use mailda_base::error::Result;
use mailda_cases::mail::arrivals::{self, Queue};
use runtime_ids::MailboxId;
use std::{
    thread,
    time::{Duration, Instant},
};

pub(crate) struct Filer {
    linger: Duration,
    /// The first arrival of each queue, when it last looked.
    seen: Vec<i64>,
    /// Since when it has found no mail.
    quiet_since: Option<Instant>,
}

impl Filer {
    pub(crate) fn new(host: &Host) -> Self {
        let linger =
            if host.store.db.is_postgres() { POSTGRES_LINGER_MILLISECONDS } else { FILING_LINGER_MILLISECONDS };
        Self { linger: linger.duration(), seen: Vec::new(), quiet_since: None }
    }

    /// Says whether to go on at once.
    pub(crate) fn file_or_linger(&mut self, host: &Host) -> Result<bool> {
        let queues = host.store.read(arrivals::queues)?;
        let ready = self.choose(&queues, Instant::now());
        if ready.is_empty() && !queues.is_empty() {
            thread::sleep(self.linger);
            return Ok(true);
        }
        Ok(host.file_a_round(&ready))
    }

    /// Mail that ends a quiet spell is filed at once. Otherwise a queue is filed when it is long enough, or if no
    /// server has taken from it since the last look.
    fn choose(&mut self, queues: &[Queue], now: Instant) -> Vec<MailboxId> {
        let was_quiet = self.quiet_since.is_some_and(|since| now - since >= self.linger);
        let is_ready = |queue: &&Queue| {
            was_quiet || queue.length >= FILING_ENOUGH_MESSAGES.value() || self.seen.contains(&queue.first)
        };
        let ready = Vec::from_iter(queues.iter().filter(is_ready).map(|queue| queue.mailbox_id));
        self.seen = Vec::from_iter(queues.iter().map(|queue| queue.first));
        self.quiet_since = queues.is_empty().then(|| self.quiet_since.unwrap_or(now));
        ready
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mail_waits_for_more_only_while_it_keeps_coming_and_for_one_look() {
        let (mailbox_id, began) = (MailboxId::mint(), Instant::now());
        let mut filer = Filer { linger: Duration::from_secs(2), seen: Vec::new(), quiet_since: None };
        let mut files = |second, queue: Option<(i64, u64)>| {
            let queue = queue.map(|(first, length)| Queue { mailbox_id, length, first });
            !filer.choose(queue.as_slice(), began + Duration::from_secs(second)).is_empty()
        };
        assert!(!files(0, None) && !files(1, None) && files(2, Some((1, 1))), "after a quiet spell");
        assert!(!files(2, None) && !files(3, Some((2, 1))) && files(5, Some((2, 3))), "after one look");
        assert!(!files(5, Some((5, 1))) && !files(7, Some((8, 1))), "another server has been at it");
        assert!(files(7, Some((9, FILING_ENOUGH_MESSAGES.value()))), "there is enough");
    }
}
