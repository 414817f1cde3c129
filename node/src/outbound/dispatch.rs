//! Hands queued sends to the transport. The claim commits before the attempt, so that a crash can never send twice.

use super::{
    actions, breakers, gates,
    sends::{self, Sealed, reason},
    transport::{Handover, Outgoing, Transport},
    wire::Letter,
};
use crate::{
    clock::Time,
    error::Result,
    mail::messages::Message,
    store::{Metered, Store, Tx, audit::Audited},
};
use budgets::{SEND_GIVE_UP_SECONDS, SEND_LEASE_SECONDS, SEND_RETRY_FIRST_SECONDS, SEND_RETRY_MAX_SECONDS};
use contract::{RecipientState, SendState};

/// What became of the next due send.
#[derive(PartialEq)]
pub(crate) enum Dispatched {
    NothingDue,
    Stopped,
    Attempted,
}

struct Claim {
    send: Sealed,
    at: Time,
    mail: Outgoing,
}

pub(crate) fn next(store: &Store, transport: &Metered<dyn Transport>) -> Result<Dispatched> {
    let due = |tx: &Tx| sends::longest_due(tx, SendState::Queued, tx.now);
    if store.read(due)?.is_none() {
        return Ok(Dispatched::NothingDue);
    }
    let Some(claim) = store.write(|tx| due(tx)?.map_or(Ok(None), |send| claim(tx, send)))? else {
        return Ok(Dispatched::Stopped);
    };
    let handovers = transport.call(&store.db, |transport| transport.send(&claim.mail));
    let send = store.write(|tx| record(tx, &claim, handovers))?;
    tracing::info!(send = %send.id, state = %send.state, reason = send.reason, "send attempted");
    Ok(Dispatched::Attempted)
}

/// Asks authority, policy and the breakers again, since any may have changed while the send waited.
fn claim(tx: &Tx, mut send: Sealed) -> Result<Option<Claim>> {
    let has_authority = send.has_authority(tx)?;
    match outgoing(tx, &send) {
        Err(error) if !error.is_damage() => return Err(error),
        Err(_) => send.move_to(tx, SendState::Withheld, Some(reason::UNREADABLE), None)?,
        Ok(_) if !has_authority => send.move_to(tx, SendState::Withheld, Some(reason::AUTHORITY_LOST), None)?,
        Ok(mail) => {
            gates::redecide(tx, &mut send, false)?;
            if send.state == SendState::Queued {
                send.attempts += 1;
                send.first_attempt_at.get_or_insert(tx.now);
                send.move_to(tx, SendState::Sending, None, Some(tx.now.plus(SEND_LEASE_SECONDS.duration())))?;
                // Counted now, so that two dispatchers cannot both take the last of the hour's allowance.
                breakers::count(tx, tx.now, mail.recipients.len() as i64, 0)?;
                return Ok(Some(Claim { send, at: tx.now, mail }));
            }
        }
    }
    actions::record(tx, None, Audited::SendRedecided, &send).map(|()| None)
}

fn outgoing(tx: &Tx, send: &Sealed) -> Result<Outgoing> {
    let (draft, parent) = (&send.draft, send.draft.parent_id.map(|id| Message::get(tx, id)).transpose()?);
    let letter = Letter {
        id: send.id.as_str(),
        from: &draft.from,
        to: &draft.recipients.0.to,
        cc: &draft.recipients.0.cc,
        subject: &draft.subject,
        body: &draft.body(tx)?,
        date: send.first_attempt_at.unwrap_or(tx.now),
        parent: parent.as_ref(),
        auto_submitted: (!send.author.is_user()).then_some("auto-replied"),
    };
    let pending = send.recipients(tx)?.into_iter().filter(|recipient| recipient.state == RecipientState::Pending);
    Ok(Outgoing {
        sender: draft.from.clone(),
        recipients: pending.map(|recipient| recipient.address).collect(),
        message: letter.bytes(),
    })
}

fn record(tx: &Tx, claim: &Claim, handovers: Vec<Handover>) -> Result<Sealed> {
    let mut send = Sealed::get(tx, claim.send.id)?;
    // An answer that comes after the lease still beats `unknown`, unless a person has acted on that since.
    if send.attempts != claim.send.attempts || !matches!(send.state, SendState::Sending | SendState::Unknown) {
        return Ok(send);
    }
    let has_tried_enough =
        send.first_attempt_at.is_some_and(|first| first.plus(SEND_GIVE_UP_SECONDS.duration()) <= tx.now);
    let (mut handovers, mut deferred, mut rejected) = (handovers.into_iter(), 0, 0);
    let before = send.recipients(tx)?;
    for address in &claim.mail.recipients {
        let handover = handovers.next().unwrap_or(Handover::Unknown("the transport gave no answer".into()));
        // A delivery report can come back before the relay's own answer is recorded.
        if before.iter().any(|recipient| recipient.address == *address && recipient.state == RecipientState::Bounced) {
            continue;
        }
        deferred += i64::from(matches!(handover, Handover::Deferred(_)));
        rejected += i64::from(matches!(handover, Handover::Rejected(_)));
        let (state, detail) = match handover {
            Handover::Accepted => (RecipientState::Accepted, None),
            Handover::Deferred(detail) if !has_tried_enough => (RecipientState::Pending, Some(detail)),
            Handover::Deferred(detail) | Handover::Rejected(detail) => (RecipientState::Rejected, Some(detail)),
            Handover::Unknown(detail) => (RecipientState::Unknown, Some(detail)),
        };
        send.set_outcome(tx, address, state, detail.as_deref())?;
    }
    breakers::count(tx, claim.at, -deferred, rejected)?;

    let recipients = send.recipients(tx)?;
    let any = |state| recipients.iter().any(|recipient| recipient.state == state);
    if any(RecipientState::Unknown) {
        send.move_to(tx, SendState::Unknown, Some(reason::REPLY_LOST), None)?;
    } else if any(RecipientState::Pending) {
        let back_off = SEND_RETRY_FIRST_SECONDS.duration().saturating_mul(2_u32.saturating_pow(send.attempts - 1));
        send.move_to(
            tx,
            SendState::Queued,
            Some(reason::DEFERRED),
            Some(tx.now.plus(back_off.min(SEND_RETRY_MAX_SECONDS.duration()))),
        )?;
    } else if any(RecipientState::Accepted) {
        let missed = any(RecipientState::Rejected)
            .then_some(reason::REJECTED)
            .or(any(RecipientState::Bounced).then_some(reason::BOUNCED));
        send.move_to(tx, SendState::Sent, missed, None)?;
    } else {
        send.move_to(tx, SendState::Failed, Some(if deferred > 0 { reason::GAVE_UP } else { reason::REJECTED }), None)?;
    }
    actions::record(tx, None, Audited::SendAttempted, &send)?;
    Ok(send)
}
