//! Evaluates an effect's fields, and hands it to its twin of the engine's handler.

use super::{
    Player,
    record::{Action, ActionKind},
    run::{Path, Position},
};
use crate::{
    desk::{Mailbox, Standing},
    values::{Shape, Symbolic},
    world::{Gap, World},
};
use butler_ast::{
    host::{Gives, WrittenEffect},
    v2::Event,
};
use mailda_language::program::CompiledEffect;
use mailda_logic::Bit;

/// An effect at its node, with its fields evaluated.
pub(super) struct Step<'s> {
    pub(super) position: &'s Position,
    pub(super) node: usize,
    /// Each after its key, and its name where that key holds several.
    operands: Vec<(&'static str, Option<&'s str>, Symbolic)>,
    null: Symbolic,
}

impl<'s> Step<'s> {
    /// Null if it was left out.
    pub(super) fn operand(&self, key: &str) -> Symbolic {
        self.named(key).first().map_or(self.null, |(_, value)| *value)
    }

    /// The same step, as if it had been given only these.
    pub(super) fn with_operands(&self, operands: impl IntoIterator<Item = (&'static str, Symbolic)>) -> Self {
        Self { operands: operands.into_iter().map(|(key, value)| (key, None, value)).collect(), ..*self }
    }

    pub(super) fn named(&self, wanted: &str) -> Vec<(&'s str, Symbolic)> {
        let under_key = self.operands.iter().filter(|(key, ..)| *key == wanted);
        under_key.map(|(_, name, value)| (name.unwrap_or_default(), *value)).collect()
    }
}

impl World {
    fn operand(&self, value: Symbolic, gives: Gives) -> Symbolic {
        match gives {
            Gives::Text => self.as_text(value),
            Gives::People => self.texts_in(value, false),
            Gives::Names => self.texts_in(value, true),
            Gives::Draft => self.as_text(self.or_if_absent(self.field_of(value, "draft_id"), value)),
            Gives::TextOrNull => {
                let is_null = self.is_null(value);
                self.or_null(!is_null, self.under(!is_null, || self.as_text(self.without_null(value))))
            }
            Gives::Anything => value,
        }
    }

    /// One list of the texts that a value is or holds.
    fn texts_in(&self, value: Symbolic, skips_null: bool) -> Symbolic {
        let mut texts = Vec::new();
        for (when, shape) in self.alternatives(value).iter() {
            let items = match shape {
                Shape::List(_) | Shape::Labels(_) => {
                    let list = self.as_list(shape);
                    if list.source.is_some() {
                        let has_any = self.under(*when, || self.any_item(shape, |_| Bit::TRUE));
                        self.give_up_if(
                            self.and(*when, has_any),
                            "is a list that could be any length. Give one value.",
                        );
                    }
                    list.items.clone()
                }
                _ => vec![(Bit::TRUE, self.just(shape.clone()))],
            };
            for (is_there, item) in items {
                let is_skipped = self.and(skips_null.into(), self.is_null(item));
                let counts = self.all([*when, is_there, !is_skipped]);
                let item = if skips_null { self.without_null(item) } else { item };
                texts.push((counts, self.under(counts, || self.as_text(item))));
            }
        }
        self.list(texts)
    }

    /// The items of a list that an operand has made.
    pub(super) fn items_of(&self, list: Symbolic) -> Vec<(Bit, Symbolic)> {
        self.alternatives(list).iter().flat_map(|(_, shape)| self.as_list(shape).items.clone()).collect()
    }
}

impl Player<'_> {
    /// Gives what the effect binds, and leaves in `path` the mail for which the run goes straight on.
    pub(super) fn perform(&mut self, position: &Position, path: &mut Path, effect: &CompiledEffect) -> Symbolic {
        let world = self.world;
        let (node, _) = self.node_at(path.run, position);
        let mut step = Step { position, node, operands: Vec::new(), null: world.null() };
        for (field, gives, _) in &effect.fields {
            let value = self.compute(path, node, |scope| world.operand(world.evaluate(field, scope), *gives));
            step.operands.push((field.key, field.member.as_deref(), value));
        }
        let butler = self.play.runs[path.run].butler;
        if self.desk.butlers[butler].standing == Standing::LacksGrants {
            let lacks_a_grant = self.lacks_a_grant(butler);
            self.refuse(path, lacks_a_grant);
        }
        if path.guard == Bit::FALSE {
            return world.null();
        }
        let step = &step;
        match &effect.written {
            WrittenEffect::Lookup { entity, .. } => return self.look_up(path, step, (*entity).into()),
            WrittenEffect::TemplateRender { template, .. } => return self.render(path, step, template),
            WrittenEffect::Draft { cc, answers, format, .. } => return self.draft(path, step, cc, *answers, *format),
            WrittenEffect::SendPropose { wait, .. } => self.propose(path, step, *wait),
            WrittenEffect::Forward { contact, wait, .. } => self.forward(path, step, contact, *wait),
            WrittenEffect::CaseAssign { by, .. } => self.assign(path, step, *by),
            WrittenEffect::CaseUnassign {} => self.unassign(path, step),
            WrittenEffect::CaseClose { .. } => self.close(path, step),
            WrittenEffect::Label { .. } => self.label(path, step),
            WrittenEffect::CaseNote { .. } => self.note(path, step),
            WrittenEffect::CaseTask { due, .. } => self.add_task(path, step, *due),
            WrittenEffect::CaseUpsert { .. } => self.set_fields(path, step),
            WrittenEffect::Archive {} => self.archive(path, step),
            WrittenEffect::Snooze { at_most, working, .. } => self.snooze(path, step, *at_most, *working),
            WrittenEffect::WaitUntil { at_most, working, .. } => self.wait_until(path, step, *at_most, *working),
            WrittenEffect::StayClosed {} => self.stay_closed(path, step),
            WrittenEffect::Quarantine { .. } => self.quarantine(path, step),
            WrittenEffect::Route { to } => self.route(path, step, to),
            WrittenEffect::ApprovalRequest { optional, .. } => self.request_approval(path, step, *optional),
            WrittenEffect::ConnectorCall { connector, operation, optional, .. } => {
                return self.call_connector(path, step, &format!("{connector}.{operation}"), *optional);
            }
            WrittenEffect::Sort { sorter } => return self.sort(path, step, sorter),
            WrittenEffect::SorterDraft { sorter, .. } => return self.draft_for_sorter(path, step, sorter),
            WrittenEffect::Classify { model, labels, labels_from, optional, .. } => {
                let labels = if labels_from.is_some() { &self.labels_from(path, step) } else { labels };
                return self.ask_model(path, step, model, super::calls::Task::Classify(labels), *optional);
            }
            WrittenEffect::Extract { model, schema, optional, .. } => {
                return self.ask_model(path, step, model, super::calls::Task::Extract(schema), *optional);
            }
            WrittenEffect::Summarize { model, optional, .. } => {
                return self.ask_model(path, step, model, super::calls::Task::Summarize, *optional);
            }
            WrittenEffect::Compose { model, optional, .. } => {
                return self.ask_model(path, step, model, super::calls::Task::Draft, *optional);
            }
            WrittenEffect::Judge { model, optional, .. } => {
                return self.ask_model(path, step, model, super::calls::Task::Evaluate, *optional);
            }
        }
        world.null()
    }

    /// Whether the Butler's ceiling lets this step act on a mailbox.
    pub(super) fn is_declared(&self, path: &Path, step: &Step, mailbox: &Mailbox) -> bool {
        let butler = &self.program_of(path.run).butler;
        let needs = butler.nodes()[step.node].needs();
        let allows = |line: &butler_ast::Capability| needs.contains(&line.action) && mailbox.has_address(&line.mailbox);
        needs.is_empty() || butler.capabilities().iter().any(allows)
    }

    /// A member who runs a Butler by hand on a case whose mail does not suit is told so, and that is no fault in it.
    pub(super) fn refuse_for_the_message(&mut self, path: &mut Path, step: &Step, condition: Bit) {
        match self.play.occasions[self.play.runs[path.run].occasion].trigger {
            Event::Manual => self.refuse(path, condition),
            _ => self.refuse_as_a_fault(path, step.node, condition),
        }
    }

    /// Stops following the mail for which `condition` holds at this step.
    pub(super) fn give_up(&mut self, path: &mut Path, step: &Step, condition: Bit, why: &str) {
        let butler = &self.program_of(path.run).butler;
        let when = self.world.and(path.guard, condition);
        if when != Bit::FALSE {
            let why = format!("In `{}`, the step `{}` {why}", butler.name(), butler.nodes()[step.node].id);
            self.play.gaps.push(Gap { when, why });
        }
        path.guard = self.world.and(path.guard, !condition);
    }

    pub(super) fn act(&mut self, kind: ActionKind, path: &Path, shown: Symbolic, mut details: Vec<Symbolic>) {
        details.push(path.delay);
        self.play.actions.push(Action { kind, run: path.run, when: path.guard, stands: Bit::FALSE, shown, details });
    }

    /// What a case is like at rest says nothing of what is done to it after a wait, so that is compared by itself.
    pub(super) fn note_change(&mut self, path: &Path, step: &Step, literal: &str) {
        if self.epoch > 0 {
            let world = self.world;
            let kind = self.program_of(path.run).butler.nodes()[step.node].kind.name;
            let names = Vec::from_iter(step.operands.iter().map(|(key, name, _)| format!("{key} {name:?}")));
            let values = world.object(names.iter().zip(&step.operands).map(|(name, operand)| (&**name, operand.2)));
            self.act(
                ActionKind::LaterChange,
                path,
                world.null(),
                vec![world.word(&format!("{kind} {literal}")), values],
            );
        }
    }
}
