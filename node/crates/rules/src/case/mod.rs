//! Each change to a case, with its preconditions.

mod refusals;
#[cfg(test)]
mod tests;

use crate::labels;
use budgets::CASE_MAX_LABELS;
use contract::{CaseState, Folder};
use mailda_base::{clock::Time, error::Result};
use runtime_ids::CaseId;
use std::collections::BTreeSet;

/// What the rules need to know of a case.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    /// The first address of its mailbox.
    pub mailbox: String,
    pub is_closed: bool,
    /// A closed case has none.
    pub holder: Option<String>,
    pub folder: Folder,
    pub snoozed_until: Option<Time>,
    pub labels: BTreeSet<String>,
    /// The case in another mailbox where its conversation goes on.
    pub routed_to: Option<CaseId>,
}

/// Who makes a change.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// The Node itself, as when mail arrives or a snooze ends. No holder stops it.
    Node,
    /// With `takes`, they mean to act even if someone else holds the case.
    Person { name: &'a str, takes: bool },
    /// A run may act on a case that someone else holds only if it has seen who that is.
    Butler { name: &'a str, has_seen_holder: bool },
}

/// Someone who could be given a case.
pub struct Candidate {
    pub name: String,
    /// Whether they hold `send.propose` on the case's mailbox.
    pub may_work_it: bool,
    pub is_away: bool,
}

pub enum Change<'a> {
    /// Gives it to the first candidate who may work it and is not away, unless one of them holds it already.
    /// `asked_for` is how they were named, including any who do not exist.
    Assign {
        candidates: &'a [Candidate],
        asked_for: &'a [String],
    },
    Unassign,
    Close,
    Reopen,
    Archive,
    Quarantine {
        reason: Option<&'a str>,
    },
    /// Brings it back to the inbox, from any folder or from a snooze.
    Restore,
    Snooze {
        until: Time,
    },
    /// A label that is named on both sides is added.
    Label {
        add: &'a [String],
        remove: &'a [String],
    },
    /// Closes it, since its conversation goes on as `successor` in another mailbox.
    Route {
        mailbox: &'a str,
        successor: CaseId,
    },
    /// Closes it, since it becomes part of another case of the same mailbox.
    MergeInto(&'a Case),
    /// Adds something that the rules do not look at: a note, a field, a task, a requester or a request for approval.
    Annotate,
    /// Proposes a reply or a forward.
    Send,
    /// Makes a call that changes something outside the Node.
    Call,
}

/// Gives the case as the change leaves it, or refuses. A change that is already so is no mistake.
pub fn apply(case: &Case, actor: Actor, change: &Change) -> Result<Case> {
    case.require_not_routed(change)?;
    let mut new = case.clone();
    match *change {
        Change::Assign { candidates, asked_for } => new.holder = case.next_holder(actor, candidates, asked_for)?,
        Change::Unassign => {
            case.require_free(actor)?;
            new.holder = None;
        }
        Change::Close => {
            case.require_free(actor)?;
            new.close();
        }
        Change::Reopen => new.is_closed = false,
        Change::Archive => {
            case.require_no_quarantine(actor)?;
            case.require_free(actor)?;
            new.put_in(Folder::Archive);
        }
        Change::Quarantine { .. } => {
            case.require_free(actor)?;
            new.put_in(Folder::Quarantine);
        }
        Change::Restore => new.put_in(Folder::Inbox),
        Change::Snooze { until } => {
            case.require_free(actor)?;
            if case.is_closed || case.folder == Folder::Quarantine {
                return Err(refusals::cannot_snooze());
            }
            new.folder = Folder::Inbox;
            new.snoozed_until = Some(until);
        }
        Change::Label { add, remove } => new.labels = case.labels_after(add, remove)?,
        Change::Route { mailbox, successor } => {
            case.require_no_quarantine(actor)?;
            case.require_free(actor)?;
            if mailbox == case.mailbox {
                return Err(refusals::same_mailbox(mailbox));
            }
            new.close();
            new.routed_to = Some(successor);
        }
        Change::MergeInto(other) => {
            // Its holder loses nothing if they hold the other case too.
            if case.holder != other.holder {
                case.require_free(actor)?;
            }
            if other.mailbox != case.mailbox {
                return Err(refusals::different_mailboxes());
            }
            new.close();
            new.labels.clear();
        }
        Change::Annotate => {}
        Change::Send | Change::Call => case.require_no_quarantine(actor)?,
    }
    Ok(new)
}

/// What people have done on a case that a run does not know of.
pub struct Unseen {
    /// A person has reopened, restored or snoozed it since the run began, and the run has not looked since it waited.
    pub is_kept: bool,
    /// A person's send on it has not left yet.
    pub has_pending_send: bool,
    /// The run is late, and somebody has written since the message that led to it.
    pub has_later_mail: bool,
}

/// Refuses a Butler's change that would undo what people have done.
pub fn require_no_overruling(change: &Change, unseen: &Unseen) -> Result {
    match change {
        Change::Quarantine { .. } if unseen.has_pending_send => Err(refusals::being_answered()),
        Change::Close | Change::Archive | Change::Quarantine { .. } | Change::Route { .. } | Change::Snooze { .. }
            if unseen.is_kept =>
        {
            Err(refusals::kept())
        }
        // In its turn the change would have come first, and the later mail would have brought the case back.
        Change::Close | Change::Archive | Change::Quarantine { .. } | Change::Route { .. } | Change::Snooze { .. }
            if unseen.has_later_mail =>
        {
            Err(refusals::written_to_since())
        }
        _ => Ok(()),
    }
}

impl Case {
    pub fn state(&self) -> CaseState {
        match (self.is_closed, &self.holder) {
            (true, _) => CaseState::Closed,
            (false, Some(_)) => CaseState::Claimed,
            (false, None) => CaseState::Open,
        }
    }

    /// Whether it is work that staff should see now.
    pub fn is_active(&self) -> bool {
        !self.is_closed && self.folder == Folder::Inbox && self.snoozed_until.is_none()
    }

    fn close(&mut self) {
        self.is_closed = true;
        self.holder = None;
        self.snoozed_until = None;
    }

    fn put_in(&mut self, folder: Folder) {
        self.folder = folder;
        self.snoozed_until = None;
    }

    /// A routed case is closed already, so closing it again is harmless.
    fn require_not_routed(&self, change: &Change) -> Result {
        match self.routed_to {
            Some(successor) if !matches!(change, Change::Close) => Err(refusals::routed(successor)),
            _ => Ok(()),
        }
    }

    /// Only a person takes a case out of quarantine, or acts on what its mail asks.
    fn require_no_quarantine(&self, actor: Actor) -> Result {
        match (actor, self.folder) {
            (Actor::Butler { .. }, Folder::Quarantine) => Err(refusals::quarantined()),
            _ => Ok(()),
        }
    }

    fn require_free(&self, actor: Actor) -> Result {
        let Some(holder) = &self.holder else { return Ok(()) };
        match actor {
            Actor::Person { name, takes: false } if name != holder => Err(refusals::held(holder, actor)),
            Actor::Butler { name, has_seen_holder: false } if name != holder => Err(refusals::held(holder, actor)),
            Actor::Node | Actor::Person { .. } | Actor::Butler { .. } => Ok(()),
        }
    }

    fn next_holder(&self, actor: Actor, candidates: &[Candidate], asked_for: &[String]) -> Result<Option<String>> {
        if self.is_closed {
            return Err(refusals::closed());
        }
        if candidates.iter().any(|candidate| Some(&candidate.name) == self.holder.as_ref()) {
            return Ok(self.holder.clone());
        }
        self.require_free(actor)?;
        let mut members = candidates.iter().filter(|candidate| candidate.may_work_it).peekable();
        if members.peek().is_none() {
            return Err(refusals::nobody_may_work_it(asked_for, &self.mailbox));
        }
        // A person who names someone means them, even if they are away.
        let chosen = members.find(|member| !member.is_away || matches!(actor, Actor::Person { .. }));
        Ok(chosen.map(|member| member.name.clone()).or_else(|| self.holder.clone()))
    }

    fn labels_after(&self, add: &[String], remove: &[String]) -> Result<BTreeSet<String>> {
        let mut after = self.labels.clone();
        for name in remove {
            after.remove(&labels::fold(name));
        }
        for name in add {
            after.insert(labels::require(name)?);
            // A merge can leave a case with more than the limit.
            if after.len() > CASE_MAX_LABELS.size().max(self.labels.len()) {
                return Err(refusals::too_many_labels());
            }
        }
        Ok(after)
    }
}
