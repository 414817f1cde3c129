//! What a person can do to a send. The caller has checked their grant.

use crate::{dispatch, gates, gates::Occasion, reasons::Reason, sends, sends::Sealed};
use contract::{RecipientState, SendState};
use mailda_base::error::{Error, Result, conflict, forbidden, invalid};
use mailda_cases::{Case, events::By, occasions, replies};
use mailda_directory::Principal;
use mailda_mime::headers::one_line;
use mailda_store::{Tx, audit::Audited};
use runtime_ids::{CaseId, MailboxId};

pub(crate) fn wrong_state(send: &Sealed, why: &str) -> Error {
    let because = send.shown_reason().map(|reason| format!(" ({reason})")).unwrap_or_default();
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
            "Only a send that waits for a person can be let through. One that waits for room goes by itself.",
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
    } else if send.expires_at.is_some_and(|expiry| expiry <= tx.now) {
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

pub fn release(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    require_at_a_gate(tx, send, false)?;
    let_through(tx, user, send)
}

/// Also ends its wait for a chosen time. A plain release must not, since that may be repeated by accident.
pub fn release_now(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    if send.state != SendState::Scheduled {
        require_at_a_gate(tx, send, false)?;
    }
    send.end_schedule(tx);
    let_through(tx, user, send)
}

fn let_through(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    send.released_by = Some(user.name.clone());
    gates::redecide(tx, send, Occasion::LetThrough)?;
    count_as_reviewed(tx, user, send)?;
    send.record(tx, By::person(user), Audited::SendReleased, None)
}

/// Once a person has let a send through, they have looked at its case, and an agent's reply counts as an answer.
fn count_as_reviewed(tx: &Tx, user: &Principal, send: &Sealed) -> Result {
    if send.clear_agent_mark(tx)?
        && send.is_by_agent
        && send.may_answer_the_case()
        && replies::reaches_requester(
            tx,
            &Case::get(tx, send.case_id)?,
            send.draft.recipients.0.envelope().into_iter(),
        )?
    {
        for case in send.cases(tx)? {
            mailda_cases::events::set_is_answer(tx, case.id, send.id, true)?;
            replies::note_turn(tx, case.id)?;
            occasions::watch_silence(tx, case.id)?;
        }
        cancel_butler_replies(tx, send.case_id, By::person(user), Reason::Answered)?;
    }
    Ok(())
}

fn require_undecided(tx: &Tx, user: &Principal, send: &Sealed) -> Result {
    require_at_a_gate(tx, send, true)?;
    if send.author.name == user.name {
        let what = format!("{} wrote {}", user.name, send.id);
        return Err(forbidden(
            "E_OWN_SEND",
            what,
            "An approval is a second pair of eyes.",
            "Ask another approver, or cancel it.",
        ));
    }
    Ok(())
}

pub fn approve(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    require_undecided(tx, user, send)?;
    if send.approvers(tx)?.contains(&user.name) {
        let what = format!("{} has already approved {}", user.name, send.id);
        return Err(conflict(
            "E_ALREADY_APPROVED",
            what,
            "Each approval must come from a different person.",
            "Ask another approver.",
        ));
    }
    send.require_decider(tx, &user.name)?;
    let deciders = send.stage_deciders(tx)?.unwrap_or_default();
    send.add_approval(tx, user)?;
    gates::redecide(tx, send, Occasion::LetThrough)?;
    if send.stage_deciders(tx)?.is_some_and(|next| next.iter().any(|decider| !deciders.contains(decider))) {
        send.tell_gatekeepers(tx)?;
    }
    count_as_reviewed(tx, user, send)?;
    send.record(tx, By::person(user), Audited::SendApproved, None)
}

pub fn deny(tx: &Tx, user: &Principal, send: &mut Sealed, why: Option<&str>) -> Result {
    require_undecided(tx, user, send)?;
    send.require_decider(tx, &user.name)?;
    send.move_to(tx, SendState::Withheld, Some(Reason::ApprovalDenied))?;
    send.record(tx, By::person(user), Audited::SendDenied, why)
}

pub fn cancel(tx: &Tx, by: By, send: &mut Sealed, why: Option<&str>) -> Result {
    // Cancelling an `unknown` send records that a person has looked, and that it is not to be sent again.
    if !send.can_be_stopped() && send.state != SendState::Unknown {
        return Err(wrong_state(send, "Only a send that is awaiting, scheduled, queued or unknown can be cancelled."));
    }
    send.move_to(tx, SendState::Cancelled, Some(Reason::Cancelled))?;
    send.record(tx, by, Audited::SendCancelled, why)
}

pub(crate) fn cancel_for(tx: &Tx, by: By, send: &mut Sealed, reason: Reason) -> Result {
    send.move_to(tx, SendState::Cancelled, Some(reason))?;
    send.record(tx, by, Audited::SendCancelled, None)
}

/// Cancels each Butler's reply that nobody has let through, as when it would only follow a person's and confuse.
pub fn cancel_butler_replies(tx: &Tx, case: CaseId, by: By, reason: Reason) -> Result {
    let not_yet_left = "s.case_id = $1 AND s.run_id IS NOT NULL AND s.state IN ('awaiting', 'queued')";
    for mut send in sends::select(tx, not_yet_left, &[&case])? {
        // A forward is no answer, so none makes it needless.
        if send.draft.is_a_forward() {
            continue;
        }
        if send.waits_for_a_person() || (send.released_by.is_none() && send.approvers(tx)?.is_empty()) {
            cancel_for(tx, by, &mut send, reason)?;
        }
    }
    Ok(())
}

/// Cancels all that has not left, whoever wrote it.
pub fn cancel_all(tx: &Tx, case: CaseId, by: By, reason: Reason) -> Result {
    sends::pending_on(tx, case)?.iter_mut().try_for_each(|send| cancel_for(tx, by, send, reason))
}

/// Makes a deferred send due now.
pub fn retry(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    if send.state != SendState::Queued || send.author_is_paused {
        return Err(wrong_state(
            send,
            "Only a queued send, whose Butler is not paused, has an attempt to bring forward.",
        ));
    }
    send.attempt_at(tx, tx.now)?;
    send.record(tx, By::person(user), Audited::SendRetried, None)
}

/// Makes due now what a mailbox has queued, once it has a new way out.
pub fn retry_all(tx: &Tx, mailbox: MailboxId) -> Result {
    let deferred = "s.mailbox_id = $1 AND s.state = 'queued'";
    sends::select(tx, deferred, &[&mailbox])?.iter_mut().try_for_each(|send| send.attempt_at(tx, tx.now))
}

/// It keeps its Message-ID, so that a recipient who did get it can tell.
pub fn resend(tx: &Tx, user: &Principal, send: &mut Sealed, why: &str) -> Result {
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
    (send.first_attempt_at, send.released_by) = (None, Some(user.name.clone()));
    let decision = gates::redecide(tx, send, Occasion::LetThrough)?;
    // Refusing undoes this, where `withheld` would hide what did become of the send.
    if decision.state == SendState::Withheld || !send.has_authority(tx)? {
        let what =
            format!("{} would now be withheld, by a policy or because its author has lost `send.propose`", send.id);
        return Err(conflict(
            "E_SEND_STATE",
            what,
            "A resend passes the same gates as the first attempt.",
            "Write a message of your own on its case.",
        ));
    }
    send.record(tx, By::person(user), Audited::SendResent, Some(&one_line(why)))
}

/// For an `unknown` send that a person has found to have left.
pub fn confirm(tx: &Tx, user: &Principal, send: &mut Sealed) -> Result {
    if send.state != SendState::Unknown {
        return Err(wrong_state(send, "Only a send that is unknown can be confirmed."));
    }
    let detail = format!("{} found that it left", user.name);
    for recipient in send.recipients(tx)?.iter().filter(|recipient| recipient.state == RecipientState::Unknown) {
        send.set_outcome(tx, &recipient.address, RecipientState::Accepted, Some(&detail))?;
    }
    dispatch::settle(tx, send, false)?;
    // After a restore, the attempt was another Node's.
    send.attempts = send.attempts.max(1);
    send.save(tx)?;
    send.record(tx, By::person(user), Audited::SendConfirmed, None)
}
