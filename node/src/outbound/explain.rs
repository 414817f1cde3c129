//! A send in words: where it stands, what it waits for and who can act.

use super::{
    gates, policies,
    sends::{Sealed, reason},
};
use crate::{
    directory::{address, grants, settings::Settings},
    error::Result,
    mail::messages::Message,
    store::Tx,
};
use contract::{
    Relation, SendState,
    response::{SendDetail, parts},
};
use jiff::tz::TimeZone;

pub(crate) fn detail(tx: &Tx, send: Sealed, butler_version: Option<u32>) -> Result<SendDetail> {
    let (policies, approved_by) = (policies::by_ids(tx, &send.policies.0)?, send.approvers(tx)?);
    let can_act = match send.waits_for_a_person() {
        true if send.waits_for_approval() => gates::possible_approvers(tx, &send, &approved_by)?,
        true => grants::holders(tx, send.draft.mailbox_id, Relation::SendPropose)?
            .into_iter()
            .map(|holder| holder.name)
            .collect(),
        false => Vec::new(),
    };
    let parent = send.draft.parent_id.filter(|_| !send.author.is_user()).map(|id| Message::get(tx, id)).transpose()?;
    let used = |policy: &policies::Policy| {
        parts::PolicyUse { name: policy.name.clone(), version: policy.version, outcome: policy.outcome }.into()
    };
    let approvals_missing = gates::approvals_needed(&policies).saturating_sub(approved_by.len());
    let detail = parts::SendDetail {
        send: send.summary(),
        explanation: explanation(&send, approvals_missing, &Settings::load(tx)?.time_zone()),
        can_act,
        warning: parent.and_then(|parent| warning(&send, &parent)),
        case_id: send.case_id,
        parent_id: send.draft.parent_id,
        run_id: send.draft.run_id,
        butler_version,
        policies: policies.iter().map(used).collect(),
        approved_by,
        recipients: send.recipients(tx)?,
        body: send.draft.body(tx)?,
        released_by: send.released_by,
        from: send.draft.from,
        cc: send.draft.recipients.0.cc,
        bcc: send.draft.recipients.0.bcc,
    };
    Ok(detail.into())
}

/// Behind a web form or a forwarder, the envelope sender is not the author.
fn warning(send: &Sealed, parent: &Message) -> Option<String> {
    let recipient = send.draft.recipients.0.to.first()?;
    let others: Vec<_> = [("From", &parent.from), ("Reply-To", &parent.reply_to)]
        .into_iter()
        .filter_map(|(header, value)| {
            Some(format!("{header} is {}", value.as_ref().filter(|value| !address::is_same(value, recipient))?))
        })
        .collect();
    (!others.is_empty())
        .then(|| format!("It goes to the envelope sender, {recipient}, but the message's {}.", others.join(" and ")))
}

fn explanation(send: &Sealed, approvals_missing: usize, zone: &TimeZone) -> String {
    let due = send.due_at.map(|due| due.in_words(zone)).unwrap_or_default();
    let fixed = match (send.state, send.reason.as_deref().unwrap_or_default()) {
        (_, reason::BUTLER_RELEASE) => {
            return format!("A Butler wrote it, so it waits for a person to release it. It expires at {due}.");
        }
        (_, reason::HOLD) => return format!("A policy holds it until a person releases it. It expires at {due}."),
        (_, reason::APPROVAL) => {
            return format!(
                "A policy asks for approval, and {approvals_missing} more must approve. It expires at {due}."
            );
        }
        (_, reason::DEFERRED) => return format!("The relay could not take it yet. The next attempt is at {due}."),
        (_, reason::VOLUME_BREAKER) => {
            "The Node has sent too much lately. It goes by itself once the window slides on."
        }
        (_, reason::BOUNCE_BREAKER) => {
            "Too much of the Node's mail has bounced lately. It goes by itself once the window slides on."
        }
        (_, reason::POLICY_DENIED) => "A policy denies it. It will never be sent.",
        (_, reason::TOO_FEW_APPROVERS) => {
            "A policy asks for more approvals than there are people to give them. It will never be sent."
        }
        (_, reason::APPROVAL_DENIED) => "An approver denied it. It will never be sent.",
        (_, reason::AUTHORITY_LOST) => {
            "Its author, or that Butler's publisher, lost `send.propose` before it left. It will never be sent."
        }
        (_, reason::ANSWERED) => "A person answered the case first, so it was cancelled.",
        (_, reason::EXPIRED) => "Nobody let it through in time, so it was cancelled.",
        (SendState::Cancelled, _) => "A person cancelled it.",
        (SendState::Queued, _) => {
            "It has been let through, and waits for `mailda serve` or `mailda work` to hand it to a relay."
        }
        (SendState::Sending, _) => "It is being handed to the relay.",
        (SendState::Sent, "") => "The relay took it.",
        (SendState::Sent, _) => "It did not reach every recipient. A person can resend it to the others.",
        (SendState::Failed, _) => "It reached nobody. A person can resend it.",
        (SendState::Unknown, _) => {
            "It may have left, so it is never tried again by itself. Look in the relay's log before you resend it."
        }
        _ => "What is stored of it does not open. It will never be sent.",
    };
    fixed.into()
}
