//! The effects that work a case. It is the twin of `mailda_rules::case`.

use super::{
    Player,
    effects::Step,
    record::{ActionKind, Occasion},
    run::Path,
};
use crate::{
    inputs::case::{Case, Exchange, FieldValue},
    values::{Shape, Symbolic},
};
use butler_ast::v2::{Event, Rota};
use mailda_logic::{Bit, Rarity, Stage, Text};
use mailda_rules::{
    labels,
    profile::{Field, Holds},
};
use std::collections::BTreeMap;

impl Player<'_> {
    /// For an effect that names a case. Any other than the run's own is not followed.
    fn require_own_case(&mut self, path: &mut Path, step: &Step) {
        let mailbox = self.mailbox_of(path.run);
        let is_own = self.world.equals(step.operand("caseId"), self.id_of("case", mailbox));
        self.give_up(path, step, !is_own, "may act on another case. Leave `caseId` out.");
        self.refuse_as_a_fault(path, step.node, (!self.is_declared(path, step, mailbox)).into());
    }

    /// Someone holds the case whom the run has not seen there.
    fn is_held_by_another(&self, path: &Path) -> Bit {
        let (world, holder) = (self.world, self.case.holder);
        let is_its_own = world.equals(holder, world.butler_id(self.program_of(path.run).butler.name()));
        !world.any([world.is_null(holder), is_its_own, world.equals(holder, path.holder_seen)])
    }

    /// A step that would undo what people have done is refused by design, and is no fault.
    pub(super) fn respect_people(&mut self, path: &mut Path) {
        self.refuse(path, self.world.and(path.is_out_of_date, self.case.is_kept));
        self.refuse(path, self.is_held_by_another(path));
    }

    /// It is a fault only if the run has put the case there itself.
    pub(super) fn require_no_quarantine(&mut self, path: &mut Path, step: &Step) {
        let is_quarantined = self.world.is_in(&self.case, "quarantine");
        let is_manual = self.play.occasions[self.play.runs[path.run].occasion].trigger == Event::Manual;
        let is_own_doing = self.world.all([is_quarantined, path.expects_quarantine, (!is_manual).into()]);
        self.refuse_as_a_fault(path, step.node, is_own_doing);
        self.refuse(path, is_quarantined);
    }

    /// Whether a text names a member, by their address or by their id.
    fn names(&self, text: Text, member: &str) -> Bit {
        let world = self.world;
        let by_address =
            world.texts_equal(world.derive(Stage::Lower, world.derive(Stage::Trim, text)), world.literal(member));
        if world.ids.borrow().contains(&text) {
            return Bit::FALSE;
        }
        let by_id = world.unstageable(&format!("{text:?} is the id of {member}"), "whose id a step gives");
        world.or(by_address, world.and(world.matches(text, "^usr_"), by_id))
    }

    /// The people whom some names stand for, each with when. A team's members stand beside its name.
    fn with_teams(&self, names: Vec<(Bit, Symbolic)>) -> Vec<(Bit, Symbolic)> {
        let world = self.world;
        let mut people = Vec::new();
        for (is_there, name) in names {
            people.push((is_there, name));
            for (team, members) in &self.desk.teams {
                let is_named = world.and(is_there, world.is_spelt(name, &format!("team:{team}")));
                people.extend(members.iter().map(|member| (is_named, world.word(member))));
            }
        }
        people.retain(|(is_there, _)| *is_there != Bit::FALSE);
        people
    }

    /// Each that may work the case, in the order given, with when they are named and their name.
    fn candidates(&self, path: &Path, step: &Step) -> Vec<(Bit, String, Symbolic)> {
        let (world, name) = (self.world, self.program_of(path.run).butler.name());
        let mut candidates = Vec::new();
        for (is_there, person) in self.with_teams(world.items_of(step.operand("assignee"))) {
            let is_itself = world.equals(person, world.butler_id(name));
            candidates.push((world.and(is_there, is_itself), name.to_string(), world.butler_id(name)));
            for member in &self.mailbox_of(path.run).members {
                let is_named = world.is_text_that(person, |text| self.names(text, member));
                candidates.push((world.and(is_there, is_named), member.clone(), world.word(member)));
            }
        }
        candidates.retain(|(is_named, ..)| *is_named != Bit::FALSE);
        candidates
    }

    pub(super) fn assign(&mut self, path: &mut Path, step: &Step, rota: Rota) {
        let world = self.world;
        self.require_own_case(path, step);
        self.refuse_as_a_fault(path, step.node, self.case.is_closed);
        let candidates = self.candidates(path, step);
        let holds_it =
            |(is_named, _, who): &(Bit, String, Symbolic)| world.and(*is_named, world.equals(*who, self.case.holder));
        let is_kept = world.any(candidates.iter().map(holds_it));
        self.refuse(path, world.and(!is_kept, self.is_held_by_another(path)));
        self.refuse_as_a_fault(path, step.node, !world.any(candidates.iter().map(|(is_named, ..)| *is_named)));
        let among = Vec::from_iter(candidates.iter().map(|(_, name, _)| name));
        self.note_change(path, step, &format!("{rota:?} {among:?}"));

        let has_a_choice = self.with_teams(world.items_of(step.operand("assignee"))).len() > 1;
        let picks = if has_a_choice { self.tally("picks", path.guard) } else { Vec::new() };
        let (mut first, mut first_not_busy) = (world.null(), world.null());
        for (is_named, name, who) in candidates.into_iter().rev() {
            let is_away = world.and(self.stage.absences.into(), world.is_away(&name));
            let is_busy_at = |(when, pick): &(Bit, usize)| {
                world.and(*when, world.flag(&format!("{name} is busy at pick {pick} by {rota:?}"), Rarity::Uncommon))
            };
            let is_busy = world.any(picks.iter().map(is_busy_at));
            self.play.busy.push((name, world.and(path.guard, is_busy)));
            let is_free = world.and(is_named, !is_away);
            first = world.pick(is_free, who, first);
            first_not_busy = world.pick(world.and(is_free, !is_busy), who, first_not_busy);
        }
        let chosen = world.pick(world.is_null(first_not_busy), first, first_not_busy);
        let changes = world.and(!is_kept, !world.is_null(chosen));
        let chosen = world.without_null(chosen);
        self.case.holder = world.pick(world.and(path.guard, changes), chosen, self.case.holder);
        if !self.program_of(path.run).is_v1() {
            path.holder_seen = world.pick(changes, chosen, path.holder_seen);
        }
        self.raise(self.caused(Event::CaseAssigned, path, changes));
    }

    pub(super) fn unassign(&mut self, path: &mut Path, step: &Step) {
        self.refuse(path, self.is_held_by_another(path));
        self.note_change(path, step, "");
        self.case.holder = self.world.or_null(!path.guard, self.case.holder);
    }

    pub(super) fn close(&mut self, path: &mut Path, step: &Step) {
        let world = self.world;
        self.require_own_case(path, step);
        let was_closed = self.case.is_closed;
        let mut closing = path.narrowed(world, !was_closed);
        self.respect_people(&mut closing);
        path.guard = world.or(world.and(path.guard, was_closed), closing.guard);
        self.note_change(path, step, "");
        self.case.is_closed = world.or(was_closed, closing.guard);
        self.case.holder = world.or_null(!closing.guard, self.case.holder);
        self.raise(self.caused(Event::CaseClosed, &closing, Bit::TRUE));
    }

    pub(super) fn stay_closed(&mut self, path: &mut Path, step: &Step) {
        let (world, start) = (self.world, &self.play.start);
        let (reopens, history, is_new_case) = (start.reopens, start.history, start.is_new_case);
        let Some(mail) = start.mail.clone().filter(|_| self.play.runs[path.run].occasion == 0) else { return };
        if self.epoch > 0 {
            return self.give_up(path, step, Bit::TRUE, "comes after a wait. Put it first.");
        }
        self.let_an_answer_leave(false);
        let now = self.case.exchange;
        let is_newest = world.and(world.equals(now.last_message, mail.id), !now.is_answered);
        let applies = world.all([!is_new_case, is_newest, world.or(reopens, history.is_answered)]);
        self.refuse(path, world.all([applies, reopens, self.is_held_by_another(path)]));
        let applying = path.narrowed(world, applies);
        self.act(ActionKind::Dismissal, &applying, world.null(), Vec::new());

        let closes = world.and(applying.guard, reopens);
        self.case.is_closed = world.or(self.case.is_closed, closes);
        self.case.holder = world.or_null(!closes, self.case.holder);
        for reopening in self.play.occasions.iter_mut().filter(|it| it.trigger == Event::CaseReopened) {
            reopening.is_current = world.and(reopening.is_current, !closes);
        }
        let seconds = world.seconds("how long the case had waited before the message", Rarity::LastResort);
        let as_it_was = Exchange {
            seconds_since_answer: world.or_null(history.is_answered, seconds),
            seconds_unanswered: world.or_null(!world.is_null(history.seconds_unanswered), seconds),
            butler_replied: world.or(history.butler_replied, now.butler_replied),
            has_pending_send: now.has_pending_send,
            ..history
        };
        self.case.exchange = world.pick_exchange(applying.guard, as_it_was, now);
    }

    pub(super) fn archive(&mut self, path: &mut Path, step: &Step) {
        self.require_no_quarantine(path, step);
        self.respect_people(path);
        self.note_change(path, step, "");
        self.case.folder = self.world.pick(path.guard, self.world.word("archive"), self.case.folder);
    }

    pub(super) fn quarantine(&mut self, path: &mut Path, step: &Step) {
        let world = self.world;
        self.respect_people(path);
        self.refuse(path, self.case.exchange.has_pending_send);
        self.note_change(path, step, "");
        path.expects_quarantine = world.or(path.expects_quarantine, !world.is_in(&self.case, "quarantine"));
        self.case.folder = world.pick(path.guard, world.word("quarantine"), self.case.folder);
        self.cancel_replies(path);
        self.note_obstacle(path, "has put the case in quarantine");
    }

    pub(super) fn route(&mut self, path: &mut Path, step: &Step, to: &str) {
        let (world, from) = (self.world, self.mailbox_of(path.run));
        let place = self.stage.place_of(to);
        let target = &self.desk.mailboxes[place];
        let is_possible =
            target.has_address(to) && target.address != from.address && self.is_declared(path, step, target);
        self.refuse_as_a_fault(path, step.node, (!is_possible).into());
        self.require_no_quarantine(path, step);
        self.respect_people(path);
        self.note_change(path, step, &target.address);
        self.note_obstacle(path, "has routed the case");
        self.cancel_replies(path);

        let inherited = |(name, field): (&String, &Field)| {
            let old = *self.case.fields.get(&name.to_lowercase())?;
            let value = world.read_again(field, old.value);
            let is_unmarked =
                world.unstageable(&format!("{name} loses its mark in routing"), "a field's old mark is routed with it");
            let marks =
                world.pick_marks(world.or(is_unmarked, world.is_null(value)), world.unset_field().marks, old.marks);
            Some((name.to_lowercase(), FieldValue { value, marks }))
        };
        let successor = Case {
            labels: self.case.labels.clone(),
            fields: target.profile.fields.iter().filter_map(inherited).collect(),
            exchange: self.case.exchange,
            is_changed_by_agent: self.case.is_changed_by_agent,
            ..world.new_case(&target.address)
        };
        self.case = world.pick_case(path.guard, &successor, &self.case);
        for occasion in self.play.occasions.iter_mut().filter(|occasion| occasion.epoch == self.epoch) {
            occasion.is_current = world.and(occasion.is_current, !path.guard);
        }
        self.stop_those_that_wait(path.guard);
        let routed = self.caused(Event::CaseRouted, path, Bit::TRUE);
        self.raise(Occasion { mailbox: place, word: world.word(&from.address), ..routed });
    }

    /// By each label that the lists under a key can name, when they do.
    fn labels_named(&mut self, path: &mut Path, step: &Step, key: &str) -> BTreeMap<String, Bit> {
        let world = self.world;
        let mut named = BTreeMap::<String, Bit>::new();
        for (is_there, label) in step.named(key).into_iter().flat_map(|(_, list)| world.items_of(list)) {
            for (when, shape) in world.alternatives(label).iter() {
                let when = world.and(is_there, *when);
                let Shape::Text(text) = shape else { continue };
                let Some(name) = world.as_literal(*text) else {
                    self.give_up(path, step, when, "names a label that could be any text. Pick it with `one_of`.");
                    continue;
                };
                self.refuse_as_a_fault(
                    path,
                    step.node,
                    world.and(when, (key == "add" && labels::require(&name).is_err()).into()),
                );
                named.entry(labels::fold(&name)).and_modify(|it| *it = world.or(*it, when)).or_insert(when);
            }
        }
        named
    }

    pub(super) fn label(&mut self, path: &mut Path, step: &Step) {
        let world = self.world;
        let [added, removed] = ["add", "remove"].map(|key| self.labels_named(path, step, key));
        self.note_change(path, step, "");
        let before = self.case.labels.clone();
        for (name, when) in removed {
            let stays = world.and(world.has_label(&before, &name), !world.and(path.guard, when));
            self.case.labels.set(&name, stays);
        }
        for (name, when) in added {
            let has_it = world.or(world.has_label(&self.case.labels, &name), world.and(path.guard, when));
            self.case.labels.set(&name, has_it);
            let labeled = self.caused(Event::CaseLabeled, path, world.and(when, !world.has_label(&before, &name)));
            self.raise(Occasion { word: world.word(&name), ..labeled });
        }
    }

    pub(super) fn note(&mut self, path: &mut Path, step: &Step) {
        let world = self.world;
        let named = step.named("notify").into_iter().flat_map(|(_, list)| world.items_of(list));
        let told = world.list(self.with_teams(named.collect()));
        self.act(ActionKind::Note, path, world.null(), vec![step.operand("text"), told]);
    }

    pub(super) fn add_task(&mut self, path: &mut Path, step: &Step, due: Option<u64>) {
        let (world, assignee) = (self.world, step.operand("assignee"));
        let members = &self.mailbox_of(path.run).members;
        let is_a_member = world.is_text_that(assignee, |text| {
            let folded = world.derive(Stage::Lower, world.derive(Stage::Trim, text));
            world.any(members.iter().map(|member| world.texts_equal(folded, world.literal(member))))
        });
        self.refuse_as_a_fault(path, step.node, world.and(!world.is_null(assignee), !is_a_member));
        self.act(
            ActionKind::Task,
            path,
            world.null(),
            vec![step.operand("title"), assignee, world.word(&format!("{due:?}"))],
        );
    }

    pub(super) fn set_fields(&mut self, path: &mut Path, step: &Step) {
        let (world, mailbox) = (self.world, self.mailbox_of(path.run));
        let mut changes = Vec::new();
        for (name, given) in step.named("fields") {
            let is_given = !world.is_null(given);
            let Ok((declared, field)) = mailbox.profile.field(name) else {
                self.refuse_as_a_fault(path, step.node, is_given);
                continue;
            };
            let given = world.without_null(given);
            let clears = world.is_text_that(given, |text| world.matches(text, r"^\s*$"));
            let (suits, value) = world.read_into(field, given);
            let is_unfit = world.all([is_given, !clears, !suits]);
            match field.holds {
                Holds::Text => self.refuse(path, is_unfit),
                Holds::Integer | Holds::Date | Holds::Choice => self.refuse_as_a_fault(path, step.node, is_unfit),
            }
            changes.push((
                declared.to_lowercase(),
                is_given,
                world.or_null(!clears, value),
                self.marks(path, step, Some(name)),
            ));
        }
        self.note_change(path, step, "");
        for (name, is_given, value, marks) in changes {
            let old = self.case.fields.get(&name).copied().unwrap_or(world.unset_field());
            // A mark that was replaced still counts for a run that began no later.
            let flag = self.fresh(format!("{name} loses its mark"));
            let is_forgotten = world.unstageable(&flag, "a run begins after a field's marked value was replaced");
            let marks = world.pick_marks(is_forgotten, marks, world.either_marks(marks, old.marks));
            let is_set = world.and(path.guard, is_given);
            let new = FieldValue {
                value: world.pick(is_set, value, old.value),
                marks: world.pick_marks(is_set, marks, old.marks),
            };
            self.case.fields.insert(name, new);
        }
    }
}
