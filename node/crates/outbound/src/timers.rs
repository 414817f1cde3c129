//! What time alone does to sends: expiry, the end of an attempt's lease, and a breaker closing.

use crate::{
    actions,
    breakers::{Breakers, Stream},
    gates,
    gates::Occasion,
    reasons::Reason,
    sends,
    sends::Sealed,
};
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
pub(crate) fn if_still_due(store: &Store, job: &Job, act: impl FnOnce(&Tx, &mut Sealed) -> Result) -> Result<bool> {
    store.write_shared(|tx| {
        crate::sends::lock(tx, &[&job.subject])?;
        let is_due = Job::find(tx, job.kind, &job.subject)?.is_some_and(|job| job.due_at <= tx.now);
        match Sealed::find(tx, &job.subject)?.filter(|_| is_due) {
            Some(mut send) => act(tx, &mut send).map(|()| true),
            None => job.dismiss(tx).map(|()| false),
        }
    })
}

/// SQL for whether a send waits for the [`Kind::Breakers`] job. One that waits for a person has an expiry instead.
const WAITS_FOR_ROOM: &str = "s.state = 'awaiting' AND s.reason IN ('volume_breaker_open', 'bounce_breaker_open')
    AND NOT EXISTS (SELECT 1 FROM jobs WHERE kind = 'expiry' AND subject = s.id)";

/// SQL for the id of the Butler that wrote a send, which is empty for a person's.
const BUTLER: &str = "CASE WHEN s.run_id IS NULL THEN '' ELSE s.author_id END";

/// Does the [`Kind::Breakers`] job: queues the oldest sends of each stream, as many as there is now room for.
pub fn free_from_breakers(store: &Store) -> Result<u64> {
    let mut freed = 0;
    for butler in store.write(authors_waiting_for_room)? {
        let stream = if butler.is_empty() { Stream::People } else { Stream::Released(butler.clone()) };
        let mut breakers = store.read(|tx| Breakers::read(tx, &stream))?;
        while let count @ 1.. = store.write(|tx| free_a_batch(tx, &butler, &mut breakers))? {
            freed += count;
        }
    }
    Ok(freed)
}

/// Also sets the next look, or ends the job if nothing waits.
fn authors_waiting_for_room(tx: &Tx) -> Result<Vec<String>> {
    let authors: Vec<String> =
        tx.rows(&format!("SELECT DISTINCT {BUTLER} FROM sends s WHERE {WAITS_FOR_ROOM}"), &[])?;
    if authors.is_empty() {
        jobs::remove(tx, Kind::Breakers, "")?;
    } else {
        Job::new(Kind::Breakers, "", None, tx.now.plus(BREAKER_RECHECK_SECONDS.duration())).schedule(tx)?;
    }
    Ok(authors)
}

fn free_a_batch(tx: &Tx, butler: &str, breakers: &mut Breakers) -> Result<u64> {
    let oldest = format!(
        "s.id IN (
             SELECT s.id FROM sends s WHERE {WAITS_FOR_ROOM} AND {BUTLER} = $1 ORDER BY s.created_at, s.id LIMIT $2
         ) ORDER BY s.created_at, s.id"
    );
    let mut freed = 0;
    for mut send in sends::select(tx, &oldest, &[&butler, &WORK_BATCH_ITEMS.value()])? {
        if send.is_attended() {
            let recipients = send.draft.recipients.0.envelope().len();
            if breakers.holding(recipients).is_some() {
                break;
            }
            breakers.expect(recipients);
            gates::redecide(tx, &mut send, Occasion::Later)?;
            if send.is_behind_a_breaker() {
                break;
            }
        } else {
            // Before format 3 unattended mail also waited for room. It now passes to a person.
            send.start_job(tx)?;
            send.tell_gatekeepers(tx)?;
        }
        send.record(tx, By::NODE, Audited::SendRedecided, None)?;
        freed += 1;
    }
    Ok(freed)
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

/// In a restored copy, whatever needed no person to leave may have left after the copy was made. So may what was
/// waiting for one, but that can go on waiting, with a warning.
pub fn mark_unknown_what_could_have_left(tx: &Tx) -> Result<u64> {
    for mut send in sends::select(tx, "s.state = 'awaiting' AND s.run_id IS NULL", &[])? {
        send.may_have_left = true;
        send.save(tx)?;
    }
    let leaving = "s.id IN (SELECT subject FROM jobs WHERE kind IN ('scheduled', 'dispatch', 'watchdog'))";
    let mut doubted = sends::select(tx, leaving, &[])?;
    doubted.extend(sends::select(tx, WAITS_FOR_ROOM, &[])?);
    doubted.iter_mut().try_for_each(|send| mark_as_unknown(tx, send, Reason::Restored))?;
    Ok(doubted.len() as u64)
}
