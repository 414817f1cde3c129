//! A mailbox's `retention`, which erases closed and quarantined cases that nothing has happened to for long enough.

use crate::{erasure::Eraser, family::Family, holds};
use budgets::{ERASURE_BATCH_CASES, RETENTION_INTERVAL_SECONDS, RETENTION_SCRUB_DELAY_SECONDS};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::erasure::{Sort, Stale};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{
    Store, Tx,
    clock::Reading,
    jobs,
    jobs::{Job, Kind},
};
use runtime_ids::CaseId;
use std::{num::NonZeroU32, time::Duration};

/// Each sort of case that has expired in this mailbox by `now`.
fn rules(mailbox: &Mailbox, now: Time) -> Vec<Stale> {
    let Some(retention) = &mailbox.profile.0.retention else { return Vec::new() };
    let rule = |(sort, days): (Sort, Option<NonZeroU32>)| {
        Some(Stale { mailbox: mailbox.id, sort, since: now.minus(Duration::from_hours(24) * days?.get()) })
    };
    let sorts = [(Sort::Closed, retention.closed_days), (Sort::Quarantined, retention.quarantine_days)];
    sorts.into_iter().filter_map(rule).collect()
}

/// Does a [`Kind::Retention`] job, which is one batch. Says how many cases it erased.
pub fn expire(store: &Store, job: &Job) -> Result<u64> {
    let held: usize = job.detail.as_deref().and_then(|count| count.parse().ok()).unwrap_or(0);
    // A jump of the clock makes no case older.
    let due =
        store.read(|tx| due(tx, &job.subject, Reading::current(tx)?.believed(), held + ERASURE_BATCH_CASES.size()))?;
    let batch = due.get(held..).unwrap_or_default();
    let still_wants = |tx: &Tx, family: &Family| is_due(tx, &job.subject, family.head);
    let eraser =
        Eraser { actor: None, still_wants: &still_wants, scrub_after: RETENTION_SCRUB_DELAY_SECONDS.duration() };
    let erasure = eraser.erase(store, batch)?;
    store.write_lazily(|tx| {
        let next = |after| Job::new(Kind::Retention, &job.subject, job.mailbox_id, tx.now.plus(after));
        match Mailbox::named(tx, &job.subject)?.profile.0.retention {
            None => jobs::remove(tx, Kind::Retention, &job.subject),
            Some(_) if batch.is_empty() => next(RETENTION_INTERVAL_SECONDS.duration()).schedule(tx),
            Some(_) => {
                Job { detail: Some((held + batch.len() - erasure.cases as usize).to_string()), ..next(Duration::ZERO) }
                    .schedule(tx)
            }
        }
    })?;
    Ok(erasure.cases)
}

/// In the order of the index, so those that are held stay first.
pub fn due(tx: &Tx, mailbox: &str, now: Time, most: usize) -> Result<Vec<CaseId>> {
    let mailbox = Mailbox::named(tx, mailbox)?;
    let mut due = Vec::new();
    if !holds::keeps_mailbox(tx, mailbox.id)? {
        for stale in rules(&mailbox, now) {
            due.extend(stale.first(tx, (most - due.len()) as u64)?);
        }
    }
    Ok(due)
}

fn is_due(tx: &Tx, mailbox: &str, case: CaseId) -> Result<bool> {
    let mailbox = Mailbox::named(tx, mailbox)?;
    rules(&mailbox, Reading::current(tx)?.believed())
        .iter()
        .try_fold(false, |is_due, stale| Ok(is_due || stale.contains(tx, case)?))
}
