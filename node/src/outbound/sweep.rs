//! What time alone does to sends: expiry, the end of a lease, and a breaker closing.

use super::{
    actions,
    breakers::Breakers,
    gates,
    sends::{self, BEHIND_A_BREAKER, Sealed, reason},
};
use crate::{
    error::Result,
    store::{Store, Tx, audit::Audited},
};
use budgets::WORK_BATCH_ITEMS;
use contract::{RecipientState, SendState};

const BETWEEN: &str = "s.state = ?1 AND s.due_at > ?2 AND s.due_at <= ?3 ORDER BY s.due_at LIMIT ?4";

/// Moves a batch of sends whose time has come, and says how many.
pub(crate) fn overdue(store: &Store) -> Result<u64> {
    let find = |tx: &Tx| {
        let past_due =
            |state| sends::select(tx, BETWEEN, &[&state, &BEHIND_A_BREAKER, &tx.now, &WORK_BATCH_ITEMS.value()]);
        Ok(past_due(SendState::Awaiting)?.into_iter().chain(past_due(SendState::Sending)?).collect())
    };
    each(store, find, |tx, send| match send.state {
        SendState::Sending => lose_track(tx, send, reason::LEASE_EXPIRED),
        _ => actions::cancel_for(tx, None, send, reason::EXPIRED),
    })
}

/// Queues the oldest sends behind a breaker, as many as there is now room for.
pub(crate) fn free_from_breakers(store: &Store) -> Result<u64> {
    let find = |tx: &Tx| {
        let mut breakers = Breakers::read(tx)?;
        if breakers.holding(1).is_some() {
            return Ok(Vec::new());
        }
        let held = sends::select(
            tx,
            "s.state = 'awaiting' AND s.due_at = ?1 ORDER BY s.id LIMIT ?2",
            &[&BEHIND_A_BREAKER, &WORK_BATCH_ITEMS.value()],
        )?;
        let fits = |send: &Sealed| {
            let recipients = send.draft.recipients.0.envelope().len();
            let fits = breakers.holding(recipients).is_none();
            breakers.expect(recipients);
            fits
        };
        Ok(held.into_iter().take_while(fits).collect())
    };
    each(store, find, |tx, send| {
        gates::redecide(tx, send, false)?;
        actions::record(tx, None, Audited::SendRedecided, send)
    })
}

/// Takes the write lock only if a read finds something, so that an idle Node takes none.
fn each(
    store: &Store,
    find: impl Fn(&Tx) -> Result<Vec<Sealed>>,
    act: impl Fn(&Tx, &mut Sealed) -> Result,
) -> Result<u64> {
    if store.read(&find)?.is_empty() {
        return Ok(0);
    }
    store.write(|tx| find(tx)?.into_iter().try_fold(0, |count, mut send| act(tx, &mut send).map(|()| count + 1)))
}

fn lose_track(tx: &Tx, send: &mut Sealed, reason: &str) -> Result {
    for recipient in send.recipients(tx)?.iter().filter(|recipient| recipient.state == RecipientState::Pending) {
        send.set_outcome(tx, &recipient.address, RecipientState::Unknown, None)?;
    }
    send.move_to(tx, SendState::Unknown, Some(reason), None)?;
    actions::record(tx, None, Audited::SendRedecided, send)
}

/// In a restored copy, whatever needed no person to leave may have left after the copy was made.
pub(crate) fn doubt_what_could_have_left(tx: &Tx) -> Result<u64> {
    let filter = "s.due_at IS NOT NULL AND (s.state IN ('queued', 'sending') OR s.due_at = ?1)";
    let mut doubted = sends::select(tx, filter, &[&BEHIND_A_BREAKER])?;
    doubted.iter_mut().try_for_each(|send| lose_track(tx, send, reason::RESTORED))?;
    Ok(doubted.len() as u64)
}
