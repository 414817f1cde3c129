//! Loads what the gates need to know of a send, and moves it to where they say.

use crate::{breakers::Breakers, policies, policies::Policy, reasons::Reason, sends, sends::Sealed, stages};
use contract::{PolicyOutcome, Relation, SendState};
use mailda_base::error::Result;
use mailda_cases::events::By;
use mailda_directory::grants;
use mailda_rules::gates::{self as rules, Author, Gate};
use mailda_store::{Json, Tx, audit::Audited};

pub(crate) struct Decision {
    pub(crate) state: SendState,
    pub(crate) reason: Option<Reason>,
}

pub(crate) fn for_the_rules(policies: &[Policy]) -> Vec<rules::Policy> {
    policies.iter().map(|policy| rules::Policy { outcome: policy.outcome, approvals: policy.approvals }).collect()
}

pub(crate) fn approvals_needed(policies: &[Policy]) -> usize {
    rules::approvals_needed(&for_the_rules(policies))
}

pub(crate) fn approvals_lacking(tx: &Tx, send: &Sealed, policies: &[Policy], approvers: &[String]) -> Result<usize> {
    let without_stages = approvals_needed(policies).saturating_sub(approvers.len());
    Ok(stages::course(tx, send, policies)?.map_or(without_stages, |course| course.lacking(approvers)))
}

/// Who could still approve: holders who are neither its author nor among those who have.
pub(crate) fn possible_approvers(tx: &Tx, send: &Sealed, approvers: &[String]) -> Result<Vec<String>> {
    let holders =
        grants::holders(tx, send.draft.mailbox_id, Relation::ApprovalDecide)?.into_iter().map(|holder| holder.name);
    Ok(holders.filter(|holder| *holder != send.author.name && !approvers.contains(holder)).collect())
}

pub(crate) fn decide(tx: &Tx, send: &Sealed, policies: &[Policy], approvers: &[String]) -> Result<Decision> {
    let lacks_approvals = approvers.len() < approvals_needed(policies);
    let facts = rules::Send {
        author: match send.author.is_user() {
            true if send.is_by_agent => Author::Agent,
            true => Author::Person,
            false => Author::Butler { is_cleared: send.unattended },
        },
        was_let_through: !send.is_held_anew && (send.released_by.is_some() || !approvers.is_empty()),
        approvals: approvers.len(),
        possible_approvals: if lacks_approvals { possible_approvers(tx, send, approvers)?.len() } else { 0 },
    };
    let gate = match stages::course(tx, send, policies)? {
        Some(course) => course.gate(&facts, &for_the_rules(policies), approvers),
        None => rules::gate(&facts, &for_the_rules(policies)),
    };
    let (state, reason) = match gate {
        Gate::Denied => (SendState::Withheld, Some(Reason::PolicyDenied)),
        Gate::TooFewApprovers => (SendState::Withheld, Some(Reason::TooFewApprovers)),
        Gate::Approval => (SendState::Awaiting, Some(Reason::Approval)),
        Gate::Hold => (SendState::Awaiting, Some(Reason::Hold)),
        Gate::AgentRelease => (SendState::Awaiting, Some(Reason::AgentRelease)),
        Gate::ButlerRelease => (SendState::Awaiting, Some(Reason::ButlerRelease)),
        Gate::Open if send.scheduled_for.is_some_and(|time| time > tx.now) => (SendState::Scheduled, None),
        Gate::Open => match Breakers::read(tx, &send.stream())?.holding(send.draft.recipients.0.envelope().len()) {
            Some(breaker) => (SendState::Awaiting, Some(breaker)),
            None => (SendState::Queued, None),
        },
    };
    Ok(Decision { state, reason })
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
    let policies = policies::matching(tx, &send.draft, &send.mailbox, &send.author, send.case_id)?;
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
        let policies = policies::matching(tx, &send.draft, &send.mailbox, &send.author, send.case_id)?;
        if approvals_lacking(tx, &send, &policies, &send.approvers(tx)?)? == 0 {
            send.move_to(tx, SendState::Awaiting, Some(Reason::Hold))?;
            send.record(tx, By::NODE, Audited::SendRedecided, None)?;
        }
    }
    Ok(())
}
