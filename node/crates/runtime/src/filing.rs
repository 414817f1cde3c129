//! The second step of the way in: takes a batch of arrivals in order, files each, and gives Butlers their turns.

use crate::{delivery, host::Host};
use budgets::{
    FILING_BATCH_BYTES, FILING_BATCH_MESSAGES, FILING_COMMIT_MILLISECONDS, POSTGRES_COMMIT_MILLISECONDS,
    SERVE_INLINE_WORK,
};
use mailda_base::error::{Error, Result};
use mailda_cases::mail::{
    arrivals::{self, Arrival},
    filing,
    provenance::Sort,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_engine::values::{Arrived, Content};
use mailda_mime::reading::Mail;
use mailda_store::{Lock, Tx};
use runtime_ids::MailboxId;
use std::{
    cell::Cell,
    panic::{AssertUnwindSafe, catch_unwind},
    time::Instant,
};

/// An arrival whose message has been opened and parsed, which is too slow to do under the write lock.
struct Parsed {
    arrival: Arrival,
    mail: Mail,
    /// What Butlers read of it, if it is small enough for their turns to be taken in a batch.
    content: Option<Content>,
}

/// What to do while another server is filing the same mailbox.
#[derive(Clone, Copy)]
enum IfBusy {
    Skip,
    Wait,
}

impl Host {
    /// Returns when the mail that is waiting now has been filed or set aside, by this thread or by another.
    pub fn file_arrivals(&self) -> Result {
        self.store.read(arrivals::queues)?.iter().try_for_each(|queue| self.file_arrivals_of(queue.mailbox_id))
    }

    /// The same, after making due all that has been set aside.
    pub fn file_even_failed_arrivals(&self) -> Result {
        let backlog = self.store.read(arrivals::backlog)?;
        if backlog.all > backlog.moving {
            self.store.write(arrivals::retry_all)?;
        }
        self.file_arrivals()
    }

    pub(crate) fn file_arrivals_of(&self, mailbox: MailboxId) -> Result {
        // Counting keeps this from chasing mail that goes on arriving.
        let mut left = self.store.read(|tx| arrivals::count_due(tx, mailbox))?;
        while left > 0
            && let done @ 1.. = self.file_a_batch(mailbox, IfBusy::Wait)?
        {
            left = left.saturating_sub(done);
        }
        Ok(())
    }

    /// Files one batch, unless another server is filing the mailbox. Says whether it did.
    pub(crate) fn file_unless_busy(&self, mailbox: MailboxId) -> bool {
        // A mailbox that is locked for long must not keep the others' mail waiting for ever.
        let filed = self.file_a_batch(mailbox, IfBusy::Skip);
        filed.inspect_err(|error| tracing::error!(%mailbox, %error, "its mail will be filed later")).unwrap_or(0) > 0
    }

    /// Says how many arrivals it filed or set aside.
    fn file_a_batch(&self, mailbox: MailboxId, if_busy: IfBusy) -> Result<u64> {
        let mut batch = Vec::new();
        let mut done = 0;
        for (arrival, mail) in self.store.read(|tx| self.read_batch(tx, mailbox, if_busy))? {
            match mail {
                Ok(mail) => {
                    let is_small = arrival.bytes <= SERVE_INLINE_WORK.value();
                    let content = is_small.then(|| unless_it_panics(|| Ok(Content::read(&mail))).ok()).flatten();
                    batch.push(Parsed { arrival, mail, content });
                }
                Err(error) => {
                    self.set_aside(&arrival, &error)?;
                    done += 1;
                }
            }
        }
        let mut rest = &batch[..];
        while !rest.is_empty() {
            let count = match unless_it_panics(|| self.store.batch(|tx| self.file_together(tx, mailbox, rest, if_busy)))
            {
                Ok(0) => break,
                Ok(count) => count,
                // It is not known which of them failed, or whether a Butler's turn did.
                Err(error) => {
                    tracing::warn!(%error, "a batch of mail failed, and is filed one message at a time");
                    rest.iter().try_for_each(|parsed| self.file_alone(parsed))?;
                    rest.len()
                }
            };
            rest = &rest[count..];
            done += count as u64;
        }
        Ok(done)
    }

    fn read_batch(&self, tx: &Tx, mailbox: MailboxId, if_busy: IfBusy) -> Result<Vec<(Arrival, Result<Mail>)>> {
        if matches!(if_busy, IfBusy::Skip) && tx.is_locked_by_another(&Lock::Filing(mailbox))? {
            return Ok(Vec::new());
        }
        let mut due = arrivals::due(tx, mailbox, FILING_BATCH_MESSAGES.value())?;
        let mut bytes = 0;
        due.retain(|arrival| {
            let has_room = bytes < FILING_BATCH_BYTES.value();
            bytes += arrival.bytes;
            has_room
        });
        arrivals::read_ahead(tx, &due)?;
        let mut batch = Vec::new();
        for arrival in due {
            let mail = match arrival.raw(tx) {
                Err(error) if error.may_pass() => return Err(error),
                raw => raw.and_then(|raw| unless_it_panics(|| Mail::read_again(Some(&arrival.sender), raw))),
            };
            batch.push((arrival, mail));
        }
        if !batch.is_empty() {
            self.prepare_butlers(tx, mailbox);
        }
        Ok(batch)
    }

    /// Takes the first of them, and more until other writers have waited long enough. Says how many it took, which is
    /// none if it skipped a busy mailbox.
    fn file_together(&self, tx: &Tx, mailbox: MailboxId, batch: &[Parsed], if_busy: IfBusy) -> Result<usize> {
        match if_busy {
            IfBusy::Wait => tx.lock(Lock::Filing(mailbox))?,
            IfBusy::Skip if tx.try_lock(Lock::Filing(mailbox))? => {}
            IfBusy::Skip => return Ok(0),
        }
        let Some(first) = batch.first() else { return Ok(0) };
        // Only the first takes its locks in order. A later one that cannot have them starts the next transaction.
        delivery::lock(tx, mailbox, &first.mail, Sort::Inbound)?;
        let began = Instant::now();
        let longest = if tx.is_postgres() { POSTGRES_COMMIT_MILLISECONDS } else { FILING_COMMIT_MILLISECONDS };
        // Another worker may have filed some since they were read.
        let waiting = arrivals::still_waiting(tx, &Vec::from_iter(batch.iter().map(|it| it.arrival.message_id)))?;
        let all_mail = Vec::from_iter(batch.iter().map(|parsed| &parsed.mail));
        filing::read_ahead(tx, &Mailbox::named(tx, mailbox.as_str())?, &all_mail)?;
        for (count, Parsed { arrival, mail, content }) in batch.iter().enumerate() {
            let is_late = began.elapsed() >= longest.duration();
            if count > 0 && (is_late || delivery::lock(tx, mailbox, mail, Sort::Inbound).is_err()) {
                return Ok(count);
            }
            if waiting.contains(&arrival.message_id)
                && let (_, Some(turns)) = delivery::file_arrival(tx, arrival, mail, Sort::Inbound)?
            {
                self.take_light_turns(&turns, content.as_ref().map(|content| Arrived { mail, content }));
            }
        }
        Ok(batch.len())
    }

    /// Leaves the Butlers' turns to a worker, so that nothing but the message itself can keep it from being filed.
    fn file_alone(&self, parsed: &Parsed) -> Result {
        let Parsed { arrival, mail, .. } = parsed;
        let had_its_locks = Cell::new(false);
        let file_it = |tx: &Tx| {
            delivery::lock(tx, arrival.mailbox_id, mail, Sort::Inbound)?;
            had_its_locks.set(true);
            let Some(arrival) = Arrival::find(tx, arrival.message_id)? else { return Ok(()) };
            let (_, turns) = delivery::file_arrival(tx, &arrival, mail, Sort::Inbound)?;
            turns.map_or(Ok(()), |turns| turns.give_back(tx, tx.now))
        };
        // Setting a message aside lets its replies overtake it. So that is not done for a busy database, and a lost
        // connection gets a second attempt.
        let attempt = || unless_it_panics(|| self.store.write_lazily(file_it));
        match attempt() {
            Err(error) if error.may_pass() && !had_its_locks.get() => Err(error),
            Err(_) => attempt().or_else(|error| self.set_aside(arrival, &error)),
            Ok(()) => Ok(()),
        }
    }

    fn set_aside(&self, arrival: &Arrival, error: &Error) -> Result {
        tracing::error!(id = %arrival.message_id, %error, "a message cannot be filed, and will be tried again");
        self.store.write_lazily(|tx| arrival.set_aside(tx, &error.to_string()))
    }
}

fn unless_it_panics<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::damaged("the message", "filing it ended unexpectedly")))
}
