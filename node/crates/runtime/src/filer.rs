//! When `serve` files mail, and whose. A batch costs much the same for many messages as for one, so while mail keeps
//! coming it pays to let more arrive. Each server files the mailboxes that it has accepted mail for, so that servers
//! with different mailboxes do not read the same batch.

use crate::host::Host;
use budgets::{
    FILING_BATCH_MESSAGES, FILING_LINGER_MILLISECONDS, FILING_LULL_MILLISECONDS, FILING_TAKEOVER_SECONDS,
    POSTGRES_LINGER_MILLISECONDS, POSTGRES_LULL_MILLISECONDS,
};
use mailda_base::error::Result;
use mailda_cases::mail::arrivals::{self, Queue};
use parking_lot::Mutex;
use runtime_ids::MailboxId;
use std::{
    collections::{HashMap, HashSet},
    thread,
    time::{Duration, Instant},
};

/// The mailbox of each message that this process has accepted since its filer last looked.
pub(crate) type NewMail = Mutex<Vec<MailboxId>>;

pub(crate) struct Filer {
    linger: Duration,
    /// A gap this long means that mail has stopped coming.
    lull: Duration,
    /// Until when it may wait for a fuller batch. Mail that ends a quiet spell finds this in the past.
    may_wait_until: Instant,
    /// The mailboxes in which mail that this process accepted may still be waiting.
    own: HashSet<MailboxId>,
    /// When it first saw each queue. The key is the queue's first arrival, which changes when anyone takes from it.
    seen_at: HashMap<i64, Instant>,
}

impl Filer {
    pub(crate) fn new(is_postgres: bool) -> Self {
        let (linger, lull) = match is_postgres {
            true => (POSTGRES_LINGER_MILLISECONDS, POSTGRES_LULL_MILLISECONDS),
            false => (FILING_LINGER_MILLISECONDS, FILING_LULL_MILLISECONDS),
        };
        let (own, seen_at) = Default::default();
        Self { linger: linger.duration(), lull: lull.duration(), may_wait_until: Instant::now(), own, seen_at }
    }

    /// Files a batch from each queue that is this server's to file. Says whether there was any.
    pub(crate) fn file_a_round(&mut self, host: &Host) -> Result<bool> {
        self.let_more_arrive(&host.new_mail);
        self.own.extend(host.new_mail.lock().drain(..));
        let queues = host.store.read(arrivals::queues)?;
        let mut has_filed = false;
        for mailbox in self.choose(&queues, Instant::now()) {
            has_filed |= host.file_unless_busy(mailbox);
        }
        if has_filed {
            let wait = if queues.iter().any(is_behind) { Duration::ZERO } else { self.linger };
            self.may_wait_until = Instant::now() + wait;
        }
        Ok(has_filed)
    }

    fn let_more_arrive(&self, new_mail: &NewMail) {
        let mut count_before = None;
        while Instant::now() < self.may_wait_until {
            let count = new_mail.lock().len();
            if count >= FILING_BATCH_MESSAGES.size() || count_before.replace(count) == Some(count) {
                return;
            }
            thread::sleep(self.lull);
        }
    }

    /// It takes from another server's queue if it has none of its own, or if that one is not keeping up.
    fn choose(&mut self, queues: &[Queue], now: Instant) -> Vec<MailboxId> {
        self.own = queues.iter().map(|queue| queue.mailbox_id).filter(|id| self.own.contains(id)).collect();
        let seen_at = |queue: &Queue| self.seen_at.get(&queue.first).copied().unwrap_or(now);
        self.seen_at = queues.iter().map(|queue| (queue.first, seen_at(queue))).collect();
        let is_stuck = |queue: &Queue| now - self.seen_at[&queue.first] >= FILING_TAKEOVER_SECONDS.duration();
        let is_to_file = |queue: &&Queue| {
            self.own.is_empty() || self.own.contains(&queue.mailbox_id) || is_behind(queue) || is_stuck(queue)
        };
        queues.iter().filter(is_to_file).map(|queue| queue.mailbox_id).collect()
    }
}

fn is_behind(queue: &Queue) -> bool {
    queue.length > FILING_BATCH_MESSAGES.value()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_server_takes_anothers_queue_only_if_that_is_long_or_stands_still() {
        let [own, other] = [(); 2].map(|()| MailboxId::mint());
        let mut filer = Filer { own: [own].into(), ..Filer::new(true) };
        let began = Instant::now();
        let mut takes_it = |waits: u32, first, length| {
            let queues = [Queue { mailbox_id: own, length: 1, first: 0 }, Queue { mailbox_id: other, length, first }];
            let chosen = filer.choose(&queues, began + FILING_TAKEOVER_SECONDS.duration() * waits);
            assert_eq!(chosen[0], own);
            chosen.contains(&other)
        };
        assert!(!takes_it(0, 1, 1) && !takes_it(1, 2, 1), "its server is taking from it");
        assert!(takes_it(2, 2, 1), "it stands still");
        assert!(takes_it(2, 3, FILING_BATCH_MESSAGES.value() + 1), "it is long");
        assert_eq!(filer.choose(&[Queue { mailbox_id: other, length: 1, first: 4 }], began), [other], "it is idle");
    }
}
