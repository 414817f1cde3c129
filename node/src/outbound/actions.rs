//! What a person can do to a send. The caller has checked their grant.

use super::{
    gates,
    sends::{self, Sealed, reason},
};
use crate::{
    error::{Error, Result, conflict, forbidden, invalid},
    store::{Tx, audit::Audited},
};
use contract::{RecipientState, SendState, response::User};
use runtime_ids::CaseId;
use serde_json::json;

pub(super) fn record(tx: &Tx, actor: Option<&str>, action: Audited, send: &Sealed) -> Result {
    tx.audit(
        actor,
        action,
        send.id.as_str(),
        json!({"state": send.state, "reason": send.reason, "policies": send.policies.0}),
    )
}

fn wrong_state(send: &Sealed, why: &str) -> Error {
    let because = send.reason.as_ref().map(|reason| format!(" ({reason})")).unwrap_or_default();
    conflict(
        "E_SEND_STATE",
        format!("{} is {}{because}", send.id, send.state),
        why,
        format!("`mailda send show {}` says what it waits for.", send.id),
    )
}

fn require_at_a_gate(tx: &Tx, send: &Sealed, is_approval: bool) -> Result {
    if !send.waits_for_a_person() {
        Err(wrong_state(
            send,
            "Only a send that waits for a person can be let through, and nothing overrides a breaker.",
        ))
    } else if send.waits_for_approval() != is_approval {
        Err(wrong_state(
            send,
            if is_approval {
                "It needs releasing, and no approval."
            } else {
                "A release does not stand in for an approval."
            },
        ))
    } else if send.due_at.is_some_and(|expiry| expiry <= tx.now) {
        Err(conflict(
            "E_SEND_EXPIRED",
            format!("{} has expired", send.id),
            "It waited so long that it is probably stale.",
            "Write a new reply.",
        ))
    } else {
        Ok(())
    }
}

fn let_go(tx: &Tx, user: &User, send: &mut Sealed) -> Result {
    send.released_by = Some(user.email.clone());
    tx.execute("UPDATE sends SET released_by = ?2 WHERE id = ?1", &[&send.id, &user.id])?;
    gates::redecide(tx, send, true)
}

pub(crate) fn release(tx: &Tx, user: &User, send: &mut Sealed) -> Result {
    require_at_a_gate(tx, send, false)?;
    let_go(tx, user, send)?;
    record(tx, Some(&user.email), Audited::SendReleased, send)
}

fn require_undecided(tx: &Tx, user: &User, send: &Sealed) -> Result {
    require_at_a_gate(tx, send, true)?;
    if send.author.name == user.email {
        let what = format!("{} wrote {}", user.email, send.id);
        return Err(forbidden(
            "E_OWN_SEND",
            what,
            "An approval is a second pair of eyes.",
            "Ask another approver, or cancel it.",
        ));
    }
    Ok(())
}

pub(crate) fn approve(tx: &Tx, user: &User, send: &mut Sealed) -> Result {
    require_undecided(tx, user, send)?;
    if send.approvers(tx)?.contains(&user.email) {
        let what = format!("{} has already approved {}", user.email, send.id);
        return Err(conflict(
            "E_ALREADY_APPROVED",
            what,
            "Each approval must come from a different person.",
            "Ask another approver.",
        ));
    }
    tx.execute("INSERT INTO approvals VALUES (?1, ?2)", &[&send.id, &user.id])?;
    gates::redecide(tx, send, false)?;
    record(tx, Some(&user.email), Audited::SendApproved, send)
}

pub(crate) fn deny(tx: &Tx, user: &User, send: &mut Sealed) -> Result {
    require_undecided(tx, user, send)?;
    send.move_to(tx, SendState::Withheld, Some(reason::APPROVAL_DENIED), None)?;
    record(tx, Some(&user.email), Audited::SendDenied, send)
}

pub(crate) fn cancel(tx: &Tx, user: &User, send: &mut Sealed) -> Result {
    // Cancelling an `unknown` send records that a person has looked, and that it is not to be sent again.
    if !matches!(send.state, SendState::Awaiting | SendState::Queued | SendState::Unknown) {
        return Err(wrong_state(send, "Only a send that is awaiting, queued or unknown can be cancelled."));
    }
    cancel_for(tx, Some(&user.email), send, reason::CANCELLED)
}

pub(super) fn cancel_for(tx: &Tx, actor: Option<&str>, send: &mut Sealed, reason: &str) -> Result {
    send.move_to(tx, SendState::Cancelled, Some(reason), None)?;
    record(tx, actor, Audited::SendCancelled, send)
}

/// A person has answered, so a Butler's reply that still waits would only follow theirs and confuse.
pub(crate) fn cancel_butler_replies(tx: &Tx, case: CaseId, actor: Option<&str>) -> Result {
    let waiting = sends::select(tx, "s.case_id = ?1 AND +s.state = 'awaiting' AND s.run_id IS NOT NULL", &[&case])?;
    waiting.into_iter().try_for_each(|mut send| cancel_for(tx, actor, &mut send, reason::ANSWERED))
}

/// It keeps its Message-ID, so that a recipient who did get it can tell.
pub(crate) fn resend(tx: &Tx, user: &User, send: &mut Sealed, why: &str) -> Result {
    let mut unreached = send.recipients(tx)?;
    unreached.retain(|recipient| recipient.state != RecipientState::Accepted);
    if !matches!(send.state, SendState::Unknown | SendState::Failed | SendState::Sent) || unreached.is_empty() {
        return Err(wrong_state(send, "Only a send that failed, or may have, for some recipient can be sent again."));
    }
    if why.trim().is_empty() {
        return Err(invalid(
            "E_BAD_REQUEST",
            "a resend needs a reason",
            "The recipient may get it twice, so the decision is recorded.",
            "Give one with `--reason`.",
        ));
    }
    for recipient in unreached {
        send.set_outcome(tx, &recipient.address, RecipientState::Pending, None)?;
    }
    send.first_attempt_at = None;
    let_go(tx, user, send)?;
    // Refusing undoes this, where `withheld` would hide what did become of the send.
    if send.state == SendState::Withheld || !send.has_authority(tx)? {
        let what =
            format!("{} would now be withheld, by a policy or because its author has lost `send.propose`", send.id);
        return Err(conflict(
            "E_SEND_STATE",
            what,
            "A resend passes the same gates as the first attempt.",
            "Write a message of your own on its case.",
        ));
    }
    tx.audit(
        Some(&user.email),
        Audited::SendResent,
        send.id.as_str(),
        json!({"state": send.state, "why": crate::mail::headers::one_line(why)}),
    )
}
