//! Whether a send may go. The seal, every act of a person and the dispatcher all ask this one function.

use crate::{breakers::Breakers, policies, policies::Policy, reasons::Reason, sends, sends::Sealed};
use contract::{PolicyOutcome, Relation, SendState};
use mailda_base::error::Result;
use mailda_cases::events::By;
use mailda_directory::grants;
use mailda_store::{Json, Tx, audit::Audited};

pub(crate) struct Decision {
    pub(crate) state: SendState,
    pub(crate) reason: Option<Reason>,
}

pub(crate) fn any(policies: &[Policy], outcome: PolicyOutcome) -> bool {
    policies.iter().any(|policy| policy.outcome == outcome)
}

pub(crate) fn approvals_needed(policies: &[Policy]) -> usize {
    policies.iter().map(|policy| policy.approvals as usize).max().unwrap_or(0)
}

/// Who could still approve: holders who are neither its author nor among those who have.
pub(crate) fn possible_approvers(tx: &Tx, send: &Sealed, approvers: &[String]) -> Result<Vec<String>> {
    let holders =
        grants::holders(tx, send.draft.mailbox_id, Relation::ApprovalDecide)?.into_iter().map(|holder| holder.name);
    Ok(holders.filter(|holder| *holder != send.author.name && !approvers.contains(holder)).collect())
}

/// Strictest first. Gates add up, except that an approval also satisfies a hold and a Butler's release.
pub(crate) fn decide(tx: &Tx, send: &Sealed, policies: &[Policy], approvers: &[String]) -> Result<Decision> {
    let because = |state, reason| Ok(Decision { state, reason: Some(reason) });
    let needed = approvals_needed(policies);
    let a_person_let_it_go = !send.is_held_anew && (send.released_by.is_some() || !approvers.is_empty());
    let may_go_unattended =
        (send.author.is_user() && !send.is_by_agent) || (send.unattended && any(policies, PolicyOutcome::Unattended));
    if any(policies, PolicyOutcome::Deny) {
        because(SendState::Withheld, Reason::PolicyDenied)
    } else if approvers.len() < needed {
        let is_possible = approvers.len() + possible_approvers(tx, send, approvers)?.len() >= needed;
        if is_possible {
            because(SendState::Awaiting, Reason::Approval)
        } else {
            because(SendState::Withheld, Reason::TooFewApprovers)
        }
    } else if any(policies, PolicyOutcome::Hold) && !a_person_let_it_go {
        because(SendState::Awaiting, Reason::Hold)
    } else if !may_go_unattended && !a_person_let_it_go {
        because(SendState::Awaiting, if send.is_by_agent { Reason::AgentRelease } else { Reason::ButlerRelease })
    } else {
        let breaker = Breakers::read(tx)?.holding(send.draft.recipients.0.envelope().len());
        Ok(Decision { state: if breaker.is_some() { SendState::Awaiting } else { SendState::Queued }, reason: breaker })
    }
}

/// Why a stored send is decided again.
#[derive(PartialEq)]
pub(crate) enum Occasion {
    /// A person is releasing or approving it, under the policies of this moment.
    LetThrough,
    /// Time has passed, and policies may have changed.
    Later,
}

/// Decides a stored send under today's policies, and moves it there.
pub(crate) fn redecide(tx: &Tx, send: &mut Sealed, occasion: Occasion) -> Result<Decision> {
    let policies = policies::matching(tx, &send.draft, &send.mailbox, &send.author)?;
    // A release or an approval answers the holds that were there, and not one published since.
    let is_new_hold = |policy: &Policy| policy.outcome == PolicyOutcome::Hold && !send.policies.0.contains(&policy.id);
    if occasion == Occasion::LetThrough {
        send.is_held_anew = false;
    } else if policies.iter().any(is_new_hold) {
        (send.is_held_anew, send.released_by) = (true, None);
    }
    let decision = decide(tx, send, &policies, &send.approvers(tx)?)?;
    send.policies = Json(policies.iter().map(|policy| policy.id).collect());
    send.move_to(tx, decision.state, decision.reason)?;
    Ok(decision)
}

/// After a policy has ended, a send that waited for approvals nobody asks for any more waits for a release instead.
/// It does not simply leave, since nobody has looked at it.
pub fn drop_needless_approvals(tx: &Tx) -> Result {
    for mut send in sends::awaiting(tx, Reason::Approval, u64::MAX)? {
        let needed = approvals_needed(&policies::matching(tx, &send.draft, &send.mailbox, &send.author)?);
        if needed <= send.approvers(tx)?.len() {
            send.move_to(tx, SendState::Awaiting, Some(Reason::Hold))?;
            send.record(tx, By::NODE, Audited::SendRedecided, None)?;
        }
    }
    Ok(())
}
