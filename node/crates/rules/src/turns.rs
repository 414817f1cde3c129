//! Which Butler's turn comes next on an event, or why it is passed over.
//!
//! Butlers start one after another, so that each sees what those before it did.

use crate::case::Case;
use budgets::ENGINE_MAX_RUNS_PER_CAUSE;
use butler_ast::wording::quote;
use contract::Folder;
use std::fmt;

/// A Butler that listens for the event, and has not had its turn.
pub struct Butler {
    pub is_paused: bool,
    /// Whether a run of its own led to the event, directly or through other Butlers.
    pub led_to_the_event: bool,
}

/// A run that the event has started.
pub struct EarlierRun<'a> {
    pub butler: &'a str,
    pub progress: Progress,
    /// Whether it stopped with `handled`.
    pub has_handled: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Progress {
    Running,
    /// It waits for a connector or a model.
    Calling,
    /// It has ended, is paused, or waits for time or a person.
    AtRest,
}

/// An event, and what has come of it so far.
pub struct Situation<'a> {
    /// As it is now.
    pub case: &'a Case,
    /// Whether what happened was about a case that has since become part of this one.
    pub is_about_a_merged_case: bool,
    /// Whether a member asked for it by hand.
    pub is_manual: bool,
    /// How many runs have followed from the first run that led to the event.
    pub runs_caused: u64,
    pub earlier_runs: &'a [EarlierRun<'a>],
}

/// Each number is a place in the list of earlier runs.
#[derive(Debug, PartialEq)]
pub enum Next {
    /// This earlier run must come to rest first.
    Drive(usize),
    /// This earlier run's call must end first.
    Await(usize),
    /// The Butler starts, if it may read the mailbox and its `when` holds.
    Start,
    PassOver(Obstacle),
}

/// Why a Butler makes no run. It displays as the end of "it started no run, because".
#[derive(Debug, PartialEq)]
pub enum Obstacle {
    HandledBy(String),
    Merged,
    Routed,
    Quarantined,
    Paused,
    OwnDoing,
    TooManyRuns(u64),
    /// It may not read the mailbox. The text says which grant is missing.
    NotAllowed(String),
    /// The text is its `when`.
    WhenIsFalse(String),
}

/// The lowest priority goes first, and among equals the first name.
pub fn place_in_line(priority: i64, name: &str) -> impl Ord {
    (priority, name)
}

/// For the Butler that is first in line.
pub fn next(butler: &Butler, situation: &Situation) -> Next {
    let earlier = |progress| situation.earlier_runs.iter().position(|run| run.progress == progress);
    if let Some(run) = earlier(Progress::Running) {
        return Next::Drive(run);
    }
    if let Some(run) = earlier(Progress::Calling) {
        return Next::Await(run);
    }
    obstacle(butler, situation).map_or(Next::Start, Next::PassOver)
}

fn obstacle(butler: &Butler, situation: &Situation) -> Option<Obstacle> {
    let Situation { case, runs_caused, .. } = *situation;
    if let Some(run) = situation.earlier_runs.iter().find(|run| run.has_handled) {
        Some(Obstacle::HandledBy(run.butler.into()))
    } else if situation.is_about_a_merged_case {
        Some(Obstacle::Merged)
    } else if case.routed_to.is_some() {
        Some(Obstacle::Routed)
    } else if case.folder == Folder::Quarantine && !situation.is_manual {
        Some(Obstacle::Quarantined)
    } else if butler.led_to_the_event {
        Some(Obstacle::OwnDoing)
    } else if butler.is_paused {
        Some(Obstacle::Paused)
    } else if runs_caused >= ENGINE_MAX_RUNS_PER_CAUSE.value() {
        Some(Obstacle::TooManyRuns(runs_caused))
    } else {
        None
    }
}

impl Obstacle {
    /// Whether the Butler is kept from an event that may be its business. A paused Butler's `when` can still show
    /// that the event is not.
    pub fn is_a_miss(&self) -> bool {
        match self {
            Self::Paused | Self::TooManyRuns(_) | Self::NotAllowed(_) => true,
            Self::HandledBy(_)
            | Self::Merged
            | Self::Routed
            | Self::Quarantined
            | Self::OwnDoing
            | Self::WhenIsFalse(_) => false,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::HandledBy(butler) => write!(f, "{butler} had handled it"),
            Self::Merged => f.write_str("the case had been merged into another"),
            Self::Routed => f.write_str("the case had been routed"),
            Self::Quarantined => f.write_str("the case was in quarantine"),
            Self::Paused => f.write_str("it was paused"),
            Self::OwnDoing => f.write_str("its own run had led to this"),
            Self::TooManyRuns(count) => {
                write!(f, "one run had led to {count} others, which is {ENGINE_MAX_RUNS_PER_CAUSE}")
            }
            Self::NotAllowed(what) => f.write_str(what),
            Self::WhenIsFalse(when) => write!(f, "its `when` was false: {}", quote(when)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next_in(folder: Folder, is_manual: bool, earlier_runs: &[EarlierRun]) -> Next {
        let case = Case {
            mailbox: "help@example.com".into(),
            is_closed: false,
            holder: None,
            folder,
            snoozed_until: None,
            labels: [].into(),
            routed_to: None,
        };
        next(
            &Butler { is_paused: false, led_to_the_event: false },
            &Situation { case: &case, is_about_a_merged_case: false, is_manual, runs_caused: 0, earlier_runs },
        )
    }

    #[test]
    fn butlers_go_by_priority_and_then_by_name() {
        assert!(place_in_line(10, "c") < place_in_line(20, "a"));
        assert!(place_in_line(10, "b") < place_in_line(10, "c"));
    }

    #[test]
    fn a_butler_waits_for_an_earlier_run_and_is_passed_over_if_that_handled_the_event() {
        let after =
            |progress, has_handled| next_in(Folder::Inbox, false, &[EarlierRun { butler: "a", progress, has_handled }]);
        assert_eq!(after(Progress::Running, false), Next::Drive(0));
        assert_eq!(after(Progress::Calling, false), Next::Await(0));
        assert_eq!(after(Progress::AtRest, false), Next::Start);
        assert_eq!(after(Progress::AtRest, true), Next::PassOver(Obstacle::HandledBy("a".into())));
    }

    #[test]
    fn only_a_member_starts_a_butler_on_a_case_in_quarantine() {
        assert_eq!(next_in(Folder::Quarantine, false, &[]), Next::PassOver(Obstacle::Quarantined));
        assert_eq!(next_in(Folder::Quarantine, true, &[]), Next::Start);
    }
}
