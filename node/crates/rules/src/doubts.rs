//! Why a run's sends, and its calls that change anything, must wait for a person.

use crate::gates::Caution;
use contract::RunState;

/// What is known of a run. Whatever is not known yet, or has been recorded already, is left at its default.
#[derive(Default)]
pub struct Run<'a> {
    /// What [`doubt`] has said of this run before, or of the run that led to it. A recorded doubt is never lifted.
    pub recorded: Option<Caution>,
    /// The turns of the Butlers that come before it on its event.
    pub earlier_turns: &'a [EarlierTurn],
    /// Whether the rules were given only a part of its message.
    pub is_text_cut: bool,
    /// Whether its message names several of the mailbox's addresses, and some rule asks which one it came to.
    pub is_judged_by_one_address: bool,
    /// Whether it or its event comes from a backup, whose original Node may have gone on with it.
    pub is_restored: bool,
    /// Whether it fell due within a jump of the clock, or a long time without a worker.
    pub is_due_by_a_jump: bool,
    /// Whether an agent has changed the case since a person last let mail leave on it. This is never recorded.
    pub is_changed_by_agent: bool,
    /// Whether a promise about its mailbox does not hold now. This is not recorded either.
    pub is_promise_broken: bool,
}

#[derive(Clone, Copy)]
pub enum EarlierTurn {
    /// It made a run. `is_interrupted` says that a pause, a merge or a split cut that run short.
    Ran { state: RunState, is_interrupted: bool },
    /// It made no run, although its `when` held or could not be tested.
    Missed,
}

impl EarlierTurn {
    /// Whether the Butler may have been about to keep later ones from acting.
    pub fn fell_short(self) -> bool {
        match self {
            Self::Ran { state, is_interrupted } => is_interrupted || state.went_wrong(),
            Self::Missed => true,
        }
    }
}

/// Of several reasons, it gives the one that a person is least likely to see for themselves.
pub fn doubt(run: &Run) -> Option<Caution> {
    let found = [
        run.is_restored.then_some(Caution::Restored),
        run.recorded,
        run.earlier_turns.iter().any(|turn| turn.fell_short()).then_some(Caution::EarlierButler),
        run.is_text_cut.then_some(Caution::CutText),
        run.is_judged_by_one_address.then_some(Caution::SeveralAddresses),
        run.is_due_by_a_jump.then_some(Caution::ClockJump),
        run.is_promise_broken.then_some(Caution::BrokenPromise),
        run.is_changed_by_agent.then_some(Caution::Agent),
    ];
    found.into_iter().flatten().next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_earlier_butler_that_fell_short_casts_doubt() {
        let after = |turn| doubt(&Run { earlier_turns: &[turn], ..Run::default() }).is_some();
        let ran = |state| after(EarlierTurn::Ran { state, is_interrupted: false });
        assert_eq!([RunState::Finished, RunState::Stopped, RunState::Waiting].map(ran), [false; 3]);
        assert_eq!([RunState::Refused, RunState::Failed].map(ran), [true; 2]);
        assert!(after(EarlierTurn::Missed));
        assert!(after(EarlierTurn::Ran { state: RunState::Waiting, is_interrupted: true }));
    }

    #[test]
    fn a_restore_is_named_before_any_other_reason() {
        let run = Run { recorded: Some(Caution::CutText), is_changed_by_agent: true, ..Run::default() };
        assert_eq!(doubt(&run), Some(Caution::CutText));
        assert_eq!(doubt(&Run { is_restored: true, ..run }), Some(Caution::Restored));
    }
}
