//! Whether a send may go. The seal, every act of a person and the dispatcher all ask this one function.

use super::{
    actions,
    breakers::Breakers,
    policies::{self, Policy},
    sends::{self, BEHIND_A_BREAKER, Sealed, reason},
};
use crate::{
    clock::Time,
    directory::{grants, notices},
    error::Result,
    store::{Json, Tx, audit::Audited},
};
use budgets::{APPROVAL_SEND_EXPIRY_SECONDS, NOTICE_EXPIRY_WARNING_SECONDS};
use contract::{PolicyOutcome, Relation, SendState};

pub(super) struct Decision {
    pub(super) state: SendState,
    pub(super) reason: Option<&'static str>,
}

pub(super) fn any(policies: &[Policy], outcome: PolicyOutcome) -> bool {
    policies.iter().any(|policy| policy.outcome == outcome)
}

pub(super) fn approvals_needed(policies: &[Policy]) -> usize {
    policies.iter().map(|policy| policy.approvals as usize).max().unwrap_or(0)
}

/// Who could still approve: holders who are neither its author nor among those who have.
pub(super) fn possible_approvers(tx: &Tx, send: &Sealed, approvers: &[String]) -> Result<Vec<String>> {
    let holders =
        grants::holders(tx, send.draft.mailbox_id, Relation::ApprovalDecide)?.into_iter().map(|holder| holder.name);
    Ok(holders.filter(|holder| *holder != send.author.name && !approvers.contains(holder)).collect())
}

/// Strictest first. Gates add up, except that an approval also satisfies a hold and a Butler's release.
pub(super) fn decide(tx: &Tx, send: &Sealed, policies: &[Policy], approvers: &[String]) -> Result<Decision> {
    let because = |state, reason| Ok(Decision { state, reason: Some(reason) });
    let needed = approvals_needed(policies);
    let a_person_let_it_go = send.released_by.is_some() || !approvers.is_empty();
    let may_go_unattended = send.author.is_user() || (send.unattended && any(policies, PolicyOutcome::Unattended));
    if any(policies, PolicyOutcome::Deny) {
        because(SendState::Withheld, reason::POLICY_DENIED)
    } else if approvers.len() < needed {
        let is_possible = approvers.len() + possible_approvers(tx, send, approvers)?.len() >= needed;
        if is_possible {
            because(SendState::Awaiting, reason::APPROVAL)
        } else {
            because(SendState::Withheld, reason::TOO_FEW_APPROVERS)
        }
    } else if any(policies, PolicyOutcome::Hold) && !a_person_let_it_go {
        because(SendState::Awaiting, reason::HOLD)
    } else if !may_go_unattended && !a_person_let_it_go {
        because(SendState::Awaiting, reason::BUTLER_RELEASE)
    } else {
        let breaker = Breakers::read(tx)?.holding(send.draft.recipients.0.envelope().len());
        Ok(Decision { state: if breaker.is_some() { SendState::Awaiting } else { SendState::Queued }, reason: breaker })
    }
}

impl Decision {
    /// When the send next needs looking at. One that already waited for a person keeps its expiry.
    pub(super) fn due_at(&self, tx: &Tx, send: &Sealed) -> Option<Time> {
        match (self.state, self.reason) {
            (SendState::Queued, _) => Some(tx.now),
            (SendState::Awaiting, Some(reason::VOLUME_BREAKER | reason::BOUNCE_BREAKER)) => Some(BEHIND_A_BREAKER),
            (SendState::Awaiting, _) if send.waits_for_a_person() => send.due_at,
            (SendState::Awaiting, _) => Some(tx.now.plus(APPROVAL_SEND_EXPIRY_SECONDS.duration())),
            _ => None,
        }
    }
}

/// Decides a stored send under today's policies, and moves it there. `is_being_released` if a person is doing so now.
pub(super) fn redecide(tx: &Tx, send: &mut Sealed, is_being_released: bool) -> Result {
    let policies = policies::matching(tx, &send.draft, &send.mailbox, &send.author)?;
    // A release answers the holds that were there, and not one published since.
    let is_new_hold = |policy: &Policy| policy.outcome == PolicyOutcome::Hold && !send.policies.0.contains(&policy.id);
    if !is_being_released && policies.iter().any(is_new_hold) && send.released_by.take().is_some() {
        tx.execute("UPDATE sends SET released_by = NULL WHERE id = ?1", &[&send.id])?;
    }
    let decision = decide(tx, send, &policies, &send.approvers(tx)?)?;
    let (due_at, is_new_gate) = (decision.due_at(tx, send), send.reason.as_deref() != decision.reason);
    send.policies = Json(policies.iter().map(|policy| policy.id).collect());
    send.move_to(tx, decision.state, decision.reason, due_at)?;
    if is_new_gate { tell_gatekeepers(tx, send) } else { Ok(()) }
}

/// After a policy has ended, a send that waited for approvals nobody asks for any more waits for a release instead.
/// It does not simply leave, since nobody has looked at it.
pub(crate) fn drop_needless_approvals(tx: &Tx) -> Result {
    let waiting = "s.state = 'awaiting' AND s.due_at IS NOT NULL AND s.reason = ?1";
    for mut send in sends::select(tx, waiting, &[&reason::APPROVAL])? {
        if approvals_needed(&policies::matching(tx, &send.draft, &send.mailbox, &send.author)?)
            <= send.approvers(tx)?.len()
        {
            send.move_to(tx, SendState::Awaiting, Some(reason::HOLD), send.due_at)?;
            actions::record(tx, None, Audited::SendRedecided, &send)?;
            tell_gatekeepers(tx, &send)?;
        }
    }
    Ok(())
}

pub(super) fn tell_gatekeepers(tx: &Tx, send: &Sealed) -> Result {
    let Some(expiry) = send.due_at.filter(|_| send.waits_for_a_person()) else { return Ok(()) };
    let tell = |kind, due| notices::of_send(tx, kind, send.id, send.draft.mailbox_id, send.gatekeeper(), due);
    tell(notices::NEEDS_A_PERSON, tx.now)?;
    tell(notices::EXPIRING, expiry.minus(NOTICE_EXPIRY_WARNING_SECONDS.duration()))
}
