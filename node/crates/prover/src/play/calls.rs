//! Calls to connectors and models, and requests for approval. A service may answer anything, or fail.

use super::{
    Player,
    effects::Step,
    record::{ActionKind, Answer, Awaited},
    run::Path,
};
use crate::{
    desk::Operation,
    evaluate::schemas::Checked,
    values::{Shape, Symbolic, objects::Object},
};
use mailda_logic::{Bit, Rarity, Style};
use serde_json::Value as Json;

/// What a model is asked to do.
#[derive(Clone, Copy, Debug)]
pub(super) enum Task<'t> {
    Classify(&'t [(String, String)]),
    Extract(&'t Json),
    Summarize,
    Draft,
    Evaluate,
}

/// One call, before it is made.
struct Ask<'s> {
    to: &'s str,
    with: Symbolic,
    /// The value that it is done once for, or null. That it has been done already is one way for it to fail.
    once: Symbolic,
    /// What else someone could notice of it.
    manner: Symbolic,
    is_optional: bool,
    /// It cannot be made, as a call with an empty target cannot.
    is_unfit: Bit,
    task: Option<Task<'s>>,
}

impl<'a> Player<'a> {
    pub(super) fn request_approval(&mut self, path: &mut Path, step: &Step, is_optional: bool) {
        let world = self.world;
        path.pending = world.object(step.named("values"));
        let team = step.operand("team");
        let mut deciders = vec![(world.is_null(team), world.null())];
        for (name, members) in &self.desk.teams {
            let is_named = world.or(world.is_spelt(team, name), world.is_spelt(team, &format!("team:{name}")));
            deciders.push((is_named, world.word(&format!("{name} {members:?}"))));
        }
        self.refuse_as_a_fault(path, step.node, !world.any(deciders.iter().map(|(is_named, _)| *is_named)));
        self.act(
            ActionKind::Approval,
            path,
            world.null(),
            vec![step.operand("title"), path.pending, world.select(deciders)],
        );
        self.suspend(step.position, path.clone(), Awaited::Approval { is_optional });
        path.guard = Bit::FALSE;
    }

    /// `None` unless it is for the run's mailbox.
    fn operation(&self, path: &Path, to: &str) -> Option<&'a Operation> {
        self.desk.operations.get(to).filter(|operation| self.mailbox_of(path.run).is_among(&operation.mailboxes))
    }

    pub(super) fn call_connector(&mut self, path: &mut Path, step: &Step, to: &str, is_optional: bool) -> Symbolic {
        let world = self.world;
        let [targets, inputs] = ["target", "input"].map(|side| step.named(side));
        let (all, once) = ([targets.clone(), inputs].concat(), step.operand("once"));
        let is_unfit = self.operation(path, to).map_or(Bit::TRUE, |operation| {
            let is_empty = |value| world.or(world.is_null(value), world.equals(value, world.word("")));
            let lacks_correspondent =
                world.and(operation.needs_correspondent.into(), is_empty(self.reply_address(path)));
            let misfits = all.iter().map(|(name, value)| match operation.in_path.iter().any(|it| it == name) {
                true => self.is_no_segment(*value),
                false if operation.changes_anything && !operation.in_query.iter().any(|it| it == name) => Bit::FALSE,
                false => self.is_no_query(*value),
            });
            let is_once_unfit =
                if operation.changes_anything { world.equals(once, world.word("")) } else { !world.is_null(once) };
            let others = [lacks_correspondent, is_once_unfit];
            world.any(targets.iter().map(|(_, value)| is_empty(*value)).chain(misfits).chain(others))
        });
        let needs_correspondent = self.operation(path, to).is_some_and(|operation| operation.needs_correspondent);
        let manner = world.or_null(needs_correspondent.into(), self.reply_address(path));
        self.call(path, step, &Ask { to, with: world.object(all), once, manner, is_optional, is_unfit, task: None })
    }

    fn is_no_segment(&self, value: Symbolic) -> Bit {
        self.world.ask(value, |shape| match shape {
            Shape::Text(text) if self.world.ids.borrow().contains(text) => Bit::FALSE,
            Shape::Text(text) => self.world.matches(*text, r"^\.{0,2}$"),
            Shape::Integer(_) | Shape::Bool(_) => Bit::FALSE,
            Shape::Absent | Shape::Null | Shape::List(_) | Shape::Labels(_) | Shape::Object(_) => Bit::TRUE,
        })
    }

    fn is_no_query(&self, value: Symbolic) -> Bit {
        let world = self.world;
        let is_no_text = |shape: &Shape| !matches!(shape, Shape::Text(_) | Shape::Integer(_) | Shape::Bool(_));
        let misfits = |shape: &Shape| match shape {
            Shape::List(_) => world.any_item(shape, |item| world.is(item, is_no_text)),
            _ => matches!(shape, Shape::Object(_)).into(),
        };
        world.attempt(|| world.ask(value, misfits)).0
    }

    /// Only labels that are the same for all mail are followed.
    pub(super) fn labels_from(&mut self, path: &mut Path, step: &Step) -> Vec<(String, String)> {
        let given = self.world.fixed_texts(step.operand("labelsFrom"));
        self.give_up(path, step, given.is_none().into(), "has labels that are not known. Give one object of texts.");
        let labels = given.as_ref().and_then(mailda_language::labels::described_in);
        self.refuse_as_a_fault(path, step.node, labels.is_none().into());
        labels.unwrap_or_default()
    }

    pub(super) fn ask_model(
        &mut self,
        path: &mut Path,
        step: &Step,
        model: &str,
        task: Task,
        is_optional: bool,
    ) -> Symbolic {
        let world = self.world;
        let told = ["instructions", "criteria"].map(|key| (key, step.operand(key)));
        let manner = world.object(told.into_iter().chain([("task", world.word(&format!("{task:?}")))]));
        let with = world.object([("input", step.operand("input"))]);
        let is_unfit = self.operation(path, model).is_none().into();
        self.call(
            path,
            step,
            &Ask { to: model, with, once: world.null(), manner, is_optional, is_unfit, task: Some(task) },
        )
    }

    /// No call that changes anything is made for a case that someone else has put in quarantine.
    pub(super) fn bars_calls(&self, path: &Path) -> Bit {
        self.world.and(self.world.is_in(&self.case, "quarantine"), !path.expects_quarantine)
    }

    fn call(&mut self, path: &mut Path, step: &Step, ask: &Ask) -> Symbolic {
        let (world, operation) = (self.world, self.operation(path, ask.to));
        let changes_anything = world.and(!ask.is_unfit, operation.is_some_and(|it| it.changes_anything).into());
        let is_barred = world.and(changes_anything, self.bars_calls(path));
        let is_held = world.all([changes_anything, !is_barred, world.or(path.doubt, self.case.is_changed_by_agent)]);
        let approved = world.bool(world.or(path.has_approval, is_held));
        let shown =
            world.object([("to", world.word(ask.to)), ("with", ask.with), ("once", ask.once), ("approved", approved)]);
        let definition = world.word(&format!("{} {}", ask.to, operation.map_or("", |it| &it.definition)));
        self.act(ActionKind::Call, path, shown, vec![definition, ask.with, ask.once, ask.manner, approved]);

        path.is_out_of_date = Bit::TRUE;
        self.refuse(path, is_barred);
        self.refuse_for_the_message(path, step, world.and(ask.is_unfit, (!ask.is_optional).into()));
        let answer = self.answer(world.and(path.guard, !ask.is_unfit), ask, operation);
        let fails = world.or(answer.fails, ask.is_unfit);
        let is_refused =
            world.or(world.and(fails, (!ask.is_optional).into()), world.and(answer.is_lost, !ask.is_unfit));
        let value = world.or_null(!fails, answer.value);

        let mut held = path.narrowed(world, is_held);
        held.pending = world.pick(is_refused, world.absent(), value);
        self.suspend(step.position, held, Awaited::Call { is_optional: ask.is_optional });
        path.guard = world.and(path.guard, !is_held);
        self.refuse(path, is_refused);
        value
    }

    /// A service's answers are told apart by their order, as a test file's are.
    fn answer(&mut self, when: Bit, ask: &Ask, operation: Option<&Operation>) -> Answer {
        let world = self.world;
        let mut options = Vec::new();
        for (is_that, number) in self.tally(ask.to, when) {
            let name = format!("answer {} of {}", number + 1, ask.to);
            let is_asked_for = world.and(when, is_that);
            let fails = world.flag(&format!("{name} is a failure"), Rarity::Uncommon);
            let can_be_lost = operation.is_some_and(|it| !it.is_safe_to_repeat);
            let is_lost = world.and(can_be_lost.into(), world.flag(&format!("{name} is lost"), Rarity::Rare));
            let is_null = world.flag(&format!("{name} is null"), Rarity::Uncommon);
            let is_a_get = ask.task.is_none() && operation.is_some_and(|it| !it.changes_anything);
            let value = match ask.task {
                Some(task) => self.written_by_a_model(&name, task, world.and(is_asked_for, !fails)),
                None => world.or_null(!is_null, world.any_value(&name, true)),
            };
            if !is_a_get {
                self.play.is_ordinary = world.and(self.play.is_ordinary, !is_null);
            }
            let answer =
                Answer { is_asked_for, value, is_not_found: world.and(is_a_get.into(), is_null), fails, is_lost };
            self.play.answers.entry(ask.to.into()).or_default().push((number, answer));
            options.push((is_that, answer));
        }
        let any =
            |part: fn(&Answer) -> Bit| world.any(options.iter().map(|(is_that, it)| world.and(*is_that, part(it))));
        Answer {
            is_asked_for: when,
            value: world.select(options.iter().map(|(is_that, answer)| (*is_that, answer.value))),
            is_not_found: any(|it| it.is_not_found),
            fails: any(|it| it.fails),
            is_lost: any(|it| it.is_lost),
        }
    }

    fn written_by_a_model(&mut self, name: &str, task: Task, is_given: Bit) -> Symbolic {
        let world = self.world;
        let words = |part: &str, usual| {
            world.text(world.text_variable(&format!("the {part} in {name}"), Rarity::Common, || Style::usually(usual)))
        };
        match task {
            Task::Classify(labels) => {
                // Each label has its own flag, so that two desks whose labels differ can be given the same answer.
                let picks = |(label, _): &(String, String)| {
                    (world.flag(&format!("{name} is {label:?}"), Rarity::Common), world.word(label))
                };
                let first = labels.iter().map(|(label, _)| label).min().map_or(world.null(), |label| world.word(label));
                let mut sorted = labels.to_vec();
                sorted.sort();
                let label = sorted
                    .iter()
                    .skip(1)
                    .map(picks)
                    .fold(first, |other, (is_it, label)| world.pick(is_it, label, other));
                world.object([("label", label)])
            }
            Task::Extract(schema) => {
                let object = world.intern_object(Object::Answer(name.into()));
                let fits = world.attempt(|| world.fits_schema(object, schema, Checked::Answer)).0;
                self.play.given = world.and(self.play.given, world.implies(is_given, fits));
                object
            }
            Task::Summarize | Task::Draft => world.object([("text", words("text", "Here is what I can say."))]),
            Task::Evaluate => {
                let passed = world.bool(!world.flag(&format!("{name} says no"), Rarity::Common));
                world.object([("passed", passed), ("reason", words("reason", "It says so."))])
            }
        }
    }
}
