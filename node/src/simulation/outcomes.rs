//! Compares and counts what came of runs.

use contract::{
    RunState,
    response::{Outcome, Tally, parts},
};
use std::collections::BTreeMap;

/// Whether a customer or a colleague could tell two outcomes apart. The path and a `stop`'s words do not count.
pub(crate) fn act_alike(a: Option<&Outcome>, b: Option<&Outcome>) -> bool {
    fn seen(outcome: &Outcome) -> impl PartialEq {
        let went_wrong = matches!(outcome.state, RunState::Refused | RunState::Failed).then_some(&outcome.reason);
        (went_wrong, outcome.case_state, &outcome.assignee, &outcome.replies)
    }
    a.map(seen) == b.map(seen)
}

/// An outcome in a few words, the same for all messages that fared alike.
pub(crate) fn in_words(outcome: Option<&Outcome>) -> String {
    let Some(outcome) = outcome else { return "no run: a duplicate".into() };
    let ended =
        outcome.reason.as_ref().map_or(outcome.state.to_string(), |reason| format!("{}: {reason}", outcome.state));
    let case =
        outcome.assignee.as_ref().map_or(format!("case {}", outcome.case_state), |holder| format!("with {holder}"));
    let replies = match outcome.replies.len() {
        0 => "no reply".into(),
        1 => "1 reply".into(),
        count => format!("{count} replies"),
    };
    format!("{ended}; {case}; {replies}")
}

/// Counts outcomes by their words.
#[derive(Default)]
pub(crate) struct Summary(BTreeMap<String, u64>);

impl Summary {
    pub(crate) fn add(&mut self, outcome: Option<&Outcome>) {
        *self.0.entry(in_words(outcome)).or_default() += 1;
    }

    /// The commonest first.
    pub(crate) fn into_tallies(self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> =
            self.0.into_iter().map(|(outcome, messages)| parts::Tally { outcome, messages }.into()).collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.messages));
        tallies
    }
}
