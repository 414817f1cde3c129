//! `case.snooze` and `wait.until`. Their times are compared as they are written, and not placed on the calendar.

use super::{
    Player,
    effects::Step,
    record::{ActionKind, Awaited},
    run::Path,
};
use crate::values::{Shape, Symbolic};
use butler_ast::host::seconds_in;
use mailda_logic::Bit;

/// What an example waits, where nothing says how long the wait is.
const USUAL_SECONDS: u64 = 24 * 60 * 60;

impl Player<'_> {
    /// Refuses what is no time. Gives all that the step says of its time, and its span if that is a known one.
    fn time_of(
        &mut self,
        path: &mut Path,
        step: &Step,
        at_most: Option<u64>,
        working: bool,
    ) -> (Symbolic, Option<u64>) {
        let (world, span, until) = (self.world, step.operand("for"), step.operand("until"));
        let is_a_time = world.or(
            world.is_text_that(span, |text| world.is_a_span(text)),
            world.is_text_that(until, |text| world.is_a_time(text)),
        );
        // Nothing declares what a service or a stranger may give.
        match is_a_time {
            Bit::FALSE => self.refuse_as_a_fault(path, step.node, Bit::TRUE),
            _ => self.refuse(path, !is_a_time),
        }
        let seconds = match &world.alternatives(span)[..] {
            [(_, Shape::Text(text))] => world.as_literal(*text).and_then(|text| seconds_in(&text)),
            _ => None,
        };
        let given = world.pick(world.is_null(span), until, span);
        (world.concatenate(given, world.word(&format!(" {at_most:?} {working}; "))), seconds)
    }

    pub(super) fn wait_until(&mut self, path: &mut Path, step: &Step, at_most: Option<u64>, working: bool) {
        let (time, known) = self.time_of(path, step, at_most, working);
        path.delay = self.world.concatenate(path.delay, time);
        let seconds = known.into_iter().chain(at_most).min().unwrap_or(USUAL_SECONDS).max(1);
        self.suspend(step.position, path.clone(), Awaited::Time { seconds, working: working && known.is_some() });
        path.guard = Bit::FALSE;
    }

    pub(super) fn snooze(&mut self, path: &mut Path, step: &Step, at_most: Option<u64>, working: bool) {
        let world = self.world;
        let (time, known) = self.time_of(path, step, at_most, working);
        self.respect_people(path);
        self.refuse_as_a_fault(path, step.node, self.case.is_closed);
        self.require_no_quarantine(path, step);
        self.act(ActionKind::Snooze, path, world.null(), vec![time]);
        let name = self.fresh("the end of a snooze has passed".into());
        let has_passed = match known {
            Some(seconds) if seconds > 0 => Bit::FALSE,
            _ => world.unstageable(&name, "the time that a case is snoozed until has passed"),
        };
        let is_snoozed = world.and(path.guard, !has_passed);
        self.case.folder = world.pick(is_snoozed, world.word("inbox"), self.case.folder);
        self.has_snoozed = world.or(self.has_snoozed, is_snoozed);
    }
}
