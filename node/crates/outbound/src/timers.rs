//! What time alone does to sends: expiry, the end of an attempt's lease, and a breaker closing.

use crate::{actions, breakers::Breakers, gates, gates::Occasion, reasons::Reason, sends, sends::Sealed};
use budgets::{BREAKER_RECHECK_SECONDS, WORK_BATCH_ITEMS};
use contract::{RecipientState, SendState};
use mailda_base::error::Result;
use mailda_cases::events::By;
use mailda_store::{
    Store, Tx,
    audit::Audited,
    jobs,
    jobs::{Job, Kind},
};

/// Does a [`Kind::Expiry`] job, and says whether the send expired.
pub fn expire(store: &Store, job: &Job) -> Result<bool> {
    if_still_due(store, job, |tx, send| actions::cancel_for(tx, By::NODE, send, Reason::Expired))
}

/// Does a [`Kind::Watchdog`] job, and says whether the send is now `unknown`.
pub fn give_up_on_attempt(store: &Store, job: &Job) -> Result<bool> {
    if_still_due(store, job, |tx, send| mark_as_unknown(tx, send, Reason::LeaseExpired))
}

/// A send has each of these jobs only while it is in the state that the job ends.
fn if_still_due(store: &Store, job: &Job, act: impl FnOnce(&Tx, &mut Sealed) -> Result) -> Result<bool> {
    store.write_shared(|tx| {
        crate::sends::lock(tx, &[&job.subject])?;
        let is_due = Job::find(tx, job.kind, &job.subject)?.is_some_and(|job| job.due_at <= tx.now);
        match Sealed::find(tx, &job.subject)?.filter(|_| is_due) {
            Some(mut send) => act(tx, &mut send).map(|()| true),
            None => job.dismiss(tx).map(|()| false),
        }
    })
}

/// Does the [`Kind::Breakers`] job: queues the oldest sends behind a breaker, as many as there is now room for.
pub fn free_from_breakers(store: &Store) -> Result<u64> {
    let mut breakers = store.read(Breakers::read)?;
    let mut freed = 0;
    loop {
        match store.write(|tx| free_a_batch(tx, &mut breakers))? {
            0 => return Ok(freed),
            count => freed += count,
        }
    }
}

fn free_a_batch(tx: &Tx, breakers: &mut Breakers) -> Result<u64> {
    let mut held = behind_a_breaker(tx, WORK_BATCH_ITEMS.value())?;
    if held.is_empty() {
        return jobs::remove(tx, Kind::Breakers, "").map(|()| 0);
    }
    Job::new(Kind::Breakers, "", None, tx.now.plus(BREAKER_RECHECK_SECONDS.duration())).schedule(tx)?;
    let mut freed = 0;
    for send in &mut held {
        let recipients = send.draft.recipients.0.envelope().len();
        if breakers.holding(recipients).is_some() {
            break;
        }
        breakers.expect(recipients);
        gates::redecide(tx, send, Occasion::Later)?;
        if send.is_behind_a_breaker() {
            break;
        }
        send.record(tx, By::NODE, Audited::SendRedecided, None)?;
        freed += 1;
    }
    Ok(freed)
}

/// Oldest first.
fn behind_a_breaker(tx: &Tx, most: u64) -> Result<Vec<Sealed>> {
    let mut held = sends::awaiting(tx, Reason::VolumeBreaker, most)?;
    held.extend(sends::awaiting(tx, Reason::BounceBreaker, most)?);
    held.sort_by_key(|send| send.created_at);
    held.truncate(usize::try_from(most).unwrap_or(usize::MAX));
    Ok(held)
}

/// After a limit has changed, sends need not wait for the next look.
pub fn look_at_breakers_now(tx: &Tx) -> Result {
    Job::find(tx, Kind::Breakers, "")?.map_or(Ok(()), |_| Job::new(Kind::Breakers, "", None, tx.now).schedule(tx))
}

fn mark_as_unknown(tx: &Tx, send: &mut Sealed, reason: Reason) -> Result {
    for address in send.pending_recipients(tx)? {
        send.set_outcome(tx, &address, RecipientState::Unknown, None)?;
    }
    send.move_to(tx, SendState::Unknown, Some(reason))?;
    send.record(tx, By::NODE, Audited::SendRedecided, None)
}

/// In a restored copy, whatever needed no person to leave may have left after the copy was made.
pub fn mark_unknown_what_could_have_left(tx: &Tx) -> Result<u64> {
    let leaving = "s.id IN (SELECT subject FROM jobs WHERE kind IN ('dispatch', 'watchdog'))";
    let mut doubted = sends::select(tx, leaving, &[])?;
    doubted.extend(behind_a_breaker(tx, u64::MAX)?);
    doubted.iter_mut().try_for_each(|send| mark_as_unknown(tx, send, Reason::Restored))?;
    Ok(doubted.len() as u64)
}
