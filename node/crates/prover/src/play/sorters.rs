//! `sort` and `sorter.draft`. Whatever the mail says, a Sorter may guess any of its answers, and be sure or not.

use super::{
    Player,
    effects::Step,
    record::{ActionKind, Answer},
    run::Path,
};
use crate::{desk::Sorter, inputs::case::Marks, values::Symbolic};
use butler_ast::v2::Event;
use mailda_logic::{Bit, Rarity};

impl<'a> Player<'a> {
    /// `None` unless it is for the run's mailbox.
    fn sorter(&self, path: &Path, name: &str) -> Option<&'a Sorter> {
        self.desk.sorters.get(name).filter(|sorter| self.mailbox_of(path.run).is_among(&sorter.mailboxes))
    }

    pub(super) fn sort(&mut self, path: &mut Path, step: &Step, name: &str) -> Symbolic {
        let world = self.world;
        let sorter = self.sorter(path, name);
        let with = world.object([]);
        let approved = world.bool(path.has_approval);
        let shown =
            world.object([("to", world.word(name)), ("with", with), ("once", world.null()), ("approved", approved)]);
        let definition = world.word(&format!("{name} {}", sorter.map_or("", |it| &it.definition)));
        self.act(ActionKind::Call, path, shown, vec![definition, with, world.null(), world.null(), approved]);
        path.is_out_of_date = Bit::TRUE;
        let Some(sorter) = sorter else {
            self.refuse_as_a_fault(path, step.node, Bit::TRUE);
            return world.null();
        };

        let is_first = self.is_first_message(path);
        let mut options = Vec::new();
        for (is_that, number) in self.tally(name, path.guard) {
            let (guess, is_sure) = self.any_sorting(&format!("answer {} of {name}", number + 1), sorter);
            let record = |is_sure| world.object([("guess", guess), ("choice", world.or_null(is_sure, guess))]);
            let answer = Answer {
                is_asked_for: world.and(path.guard, is_that),
                value: record(is_sure),
                is_not_found: Bit::FALSE,
                fails: Bit::FALSE,
                is_lost: Bit::FALSE,
            };
            self.play.answers.entry(name.into()).or_default().push((number, answer));
            options.push((is_that, record(world.and(is_sure, is_first))));
        }
        world.select(options)
    }

    /// The twin of `is_first` in the engine's `sort`. Its other reasons to leave mail to a person only make it unsure.
    fn is_first_message(&self, path: &Path) -> Bit {
        let (world, run) = (self.world, &self.play.runs[path.run]);
        let is_by_a_person = self.message_is(run.message, |message| !message.is_automated);
        match self.play.occasions[run.occasion].trigger {
            Event::MailReceived => {
                world.and(is_by_a_person, world.equals(world.field_of(run.event, "is_new_case"), world.bool(Bit::TRUE)))
            }
            _ => is_by_a_person,
        }
    }

    /// Each answer has its own flag, so that two desks whose answers differ can be given the same one.
    fn any_sorting(&self, name: &str, sorter: &Sorter) -> (Symbolic, Bit) {
        let world = self.world;
        let mut answers = sorter.answers.clone();
        answers.sort();
        let guess = answers.iter().fold(world.null(), |other, answer| {
            world.pick(world.flag(&format!("{name} is {answer:?}"), Rarity::Common), world.word(answer), other)
        });
        (guess, world.flag(&format!("{name} is sure"), Rarity::Common))
    }

    pub(super) fn draft_for_sorter(&mut self, path: &mut Path, step: &Step, name: &str) -> Symbolic {
        let world = self.world;
        let templates = self.sorter(path, name).filter(|sorter| sorter.has_templates).map_or(&[][..], |it| &it.answers);
        let named = |template: &'a String| (world.equals(step.operand("template"), world.word(template)), template);
        let named = Vec::from_iter(templates.iter().map(named).filter(|(when, _)| *when != Bit::FALSE));
        self.refuse_as_a_fault(path, step.node, !world.any(named.iter().map(|(when, _)| *when)));

        let mut goes_on = Bit::FALSE;
        let mut texts = Vec::new();
        let mut marks = self.marks(path, step, None);
        for (when, template) in named {
            let mut rendering = path.narrowed(world, when);
            let text = self.render(&mut rendering, step, template);
            texts.extend((rendering.guard != Bit::FALSE).then_some((when, text)));
            let Marks { model_text, aimed_answer } = self.marks_of_template(template);
            let shown = Marks { model_text: world.and(when, model_text), aimed_answer: world.and(when, aimed_answer) };
            marks = world.either_marks(marks, shown);
            goes_on = world.or(goes_on, rendering.guard);
        }
        path.guard = goes_on;
        if path.guard == Bit::FALSE {
            return world.null();
        }
        let text_of = |key| world.select(texts.iter().map(|(when, text)| (*when, world.field_of(*text, key))));
        let operands = [
            ("mailboxId", self.id_of("mailbox", self.mailbox_of(path.run))),
            ("subject", text_of("subject")),
            ("body", text_of("body")),
        ];
        let flag = self.fresh(format!("a reply of {name} is a spot check"));
        let is_spot_check = world.unstageable(&flag, "a Sorter's reply is picked for a spot check");
        let first = self.drafts.len();
        let record = self.draft(path, &step.with_operands(operands), &[], true, butler_ast::v2::TextFormat::Text);
        for draft in &mut self.drafts[first..] {
            draft.letter.marks = marks;
            draft.letter.is_spot_check = is_spot_check;
        }
        record
    }
}
