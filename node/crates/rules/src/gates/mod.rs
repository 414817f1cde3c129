//! Which gate a send waits at. The seal, every act of a person and the dispatcher all ask this.

mod cautions;
pub mod stages;

pub use cautions::{Caution, EarlierReply, Origin, caution};
use contract::PolicyOutcome;

/// A live policy that matches the send.
#[derive(Clone, Copy)]
pub struct Policy {
    pub outcome: PolicyOutcome,
    pub approvals: u32,
}

#[derive(Clone, Copy)]
pub enum Author {
    Person,
    /// A token with a scope.
    Agent,
    /// `is_cleared` says that at its seal no caution and no daily cap kept it from going unattended.
    Butler {
        is_cleared: bool,
    },
}

/// What the gates need to know of a send.
pub struct Send {
    pub author: Author,
    /// Whether a person has released or approved it, since the newest hold that it matches was published.
    pub was_let_through: bool,
    pub approvals: usize,
    /// How many more people could approve it.
    pub possible_approvals: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    /// It will never leave.
    Denied,
    /// Nor will this, which needs more approvals than there are people to give them.
    TooFewApprovers,
    Approval,
    Hold,
    AgentRelease,
    ButlerRelease,
    /// Only a breaker can keep it now.
    Open,
}

pub fn approvals_needed(policies: &[Policy]) -> usize {
    policies.iter().map(|policy| policy.approvals as usize).max().unwrap_or(0)
}

/// Whether the policies would let a Butler's send go with no person.
pub fn allow_unattended(policies: &[Policy]) -> bool {
    !policies.is_empty() && policies.iter().all(|policy| policy.outcome == PolicyOutcome::Unattended)
}

/// The strictest gate comes first. Gates add up, except that an approval also satisfies a hold and a release.
pub fn gate(send: &Send, policies: &[Policy]) -> Gate {
    let any = |outcome| policies.iter().any(|policy| policy.outcome == outcome);
    let needed = approvals_needed(policies);
    if any(PolicyOutcome::Deny) {
        Gate::Denied
    } else if send.approvals + send.possible_approvals < needed {
        Gate::TooFewApprovers
    } else if send.approvals < needed {
        Gate::Approval
    } else if send.was_let_through {
        Gate::Open
    } else if any(PolicyOutcome::Hold) {
        Gate::Hold
    } else {
        match send.author {
            Author::Person => Gate::Open,
            Author::Agent => Gate::AgentRelease,
            Author::Butler { is_cleared: true } if any(PolicyOutcome::Unattended) => Gate::Open,
            Author::Butler { .. } => Gate::ButlerRelease,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use PolicyOutcome::{Deny, Hold, RequireApproval, Unattended};

    const CLEARED: Author = Author::Butler { is_cleared: true };

    fn policy(outcome: PolicyOutcome) -> Policy {
        Policy { outcome, approvals: if outcome == RequireApproval { 2 } else { 0 } }
    }

    fn fresh(author: Author) -> Send {
        Send { author, was_let_through: false, approvals: 0, possible_approvals: 2 }
    }

    #[test]
    fn the_strictest_policy_decides() {
        let all = [Deny, RequireApproval, Hold, Unattended].map(policy);
        let gates = [0, 1, 2, 3, 4].map(|dropped| gate(&fresh(CLEARED), &all[dropped..]));
        assert_eq!(gates, [Gate::Denied, Gate::Approval, Gate::Hold, Gate::Open, Gate::ButlerRelease]);
    }

    #[test]
    fn a_policy_lets_only_a_cleared_butler_go_unattended() {
        let authors = [Author::Person, Author::Agent, Author::Butler { is_cleared: false }];
        let gates = authors.map(|author| gate(&fresh(author), &[policy(Unattended)]));
        assert_eq!(gates, [Gate::Open, Gate::AgentRelease, Gate::ButlerRelease]);
    }

    #[test]
    fn approvals_satisfy_a_hold_and_a_release_does_not_stand_in_for_them() {
        let policies = [policy(RequireApproval), policy(Hold)];
        let after = |approvals, possible_approvals| {
            gate(&Send { was_let_through: true, approvals, possible_approvals, ..fresh(CLEARED) }, &policies)
        };
        assert_eq!([after(0, 2), after(1, 0), after(2, 0)], [Gate::Approval, Gate::TooFewApprovers, Gate::Open]);
    }
}
