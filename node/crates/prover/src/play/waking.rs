//! Runs that wait for time or for a person, and all that can happen to their case meanwhile.
//!
//! A run usually wakes to the case as it was left. Each part of the case may instead be anything, which also covers
//! whatever other runs have done in whichever order.

use super::{
    Player,
    record::{Awaited, Wake},
    run::{Path, Paths, Position},
};
use crate::{
    inputs::case::Case,
    values::{Shape, labels::Labels},
};
use mailda_logic::{Bit, Rarity};

pub(super) struct Waiting {
    pub(super) path: Path,
    awaited: Awaited,
    /// About how many seconds after the event it wakes.
    due: u64,
    /// When it began to wait since runs last came to rest, and so surely before what is happening now.
    is_recent: Bit,
    /// When its case has been routed, unless it woke before that.
    is_routed: Bit,
}

impl Player<'_> {
    pub(super) fn suspend(&mut self, position: &Position, mut path: Path, awaited: Awaited) {
        let world = self.world;
        if path.guard == Bit::FALSE {
            return;
        }
        let (seconds, words) = match awaited {
            Awaited::Time { seconds, working } => (seconds, format!("{seconds} seconds, working: {working}; ")),
            Awaited::Release => (0, "a release; ".into()),
            Awaited::Approval { .. } | Awaited::Call { .. } => (0, "an approval; ".into()),
        };
        path.delay = world.concatenate(path.delay, world.word(&words));
        path.is_out_of_date = Bit::TRUE;
        let due = self.elapsed.saturating_add(seconds);
        let mut waiting = Waiting { is_recent: path.guard, path, awaited, due, is_routed: Bit::FALSE };
        let key = (waiting.path.run, position.clone());
        if let Some(other) = self.waiting.remove(&key) {
            waiting.path = other.path.merged(&waiting.path, world);
            waiting.is_recent = world.or(waiting.is_recent, other.is_recent);
            waiting.is_routed = world.and(other.is_routed, other.path.guard);
        }
        self.waiting.insert(key, waiting);
    }

    /// A waiting run stops if its case is routed.
    pub(super) fn stop_those_that_wait(&mut self, is_routed: Bit) {
        let world = self.world;
        for waiting in self.waiting.values_mut() {
            waiting.path.guard = world.and(waiting.path.guard, !world.and(is_routed, waiting.is_recent));
            waiting.is_routed = world.or(waiting.is_routed, is_routed);
        }
    }

    /// Wakes the run that is due first, at the first place where it waits. Says whether there was one.
    pub(super) fn wake_one(&mut self) -> bool {
        let mut firsts = Vec::from_iter(self.waiting.iter().map(|(key, waiting)| (key, waiting.due)));
        firsts.dedup_by_key(|((run, _), _)| *run);
        let Some(key) = firsts.into_iter().min_by_key(|(_, due)| *due).map(|(key, _)| key.clone()) else {
            return false;
        };
        let Some(waiting) = self.waiting.remove(&key) else { return false };
        self.waiting.values_mut().for_each(|other| other.is_recent = Bit::FALSE);
        self.epoch += 1;
        let awaited = waiting.awaited;
        let (path, is_declined) = self.let_time_pass(waiting);
        self.resume(&key.1, path, awaited, is_declined);
        true
    }

    /// Gives the path on which the run wakes, and when a person declines what it waited for.
    fn let_time_pass(&mut self, Waiting { mut path, awaited, due, is_routed, .. }: Waiting) -> (Path, Bit) {
        let (world, mailbox) = (self.world, self.mailbox_of(path.run));
        let setting = &self.stage.settings[&mailbox.address];
        let noun = if matches!(awaited, Awaited::Time { .. }) { "wait" } else { "request" };
        let name = self.fresh(format!("the {noun} of {}", self.program_of(path.run).butler.name()));
        let changes = |part: &str| world.flag(&format!("{part} changes in {name}"), Rarity::Uncommon);
        self.is_reordered = world.unstageable(&format!("runs are reordered in {name}"), "runs wake in another order");
        let is_merged = world
            .unstageable(&format!("the case is merged in {name}"), "the case is merged or routed while a run waits");
        let is_declined = match awaited {
            Awaited::Time { .. } => Bit::FALSE,
            Awaited::Release => {
                world.unstageable(&format!("{name} is cancelled"), "a person cancels a send that a run waits for")
            }
            Awaited::Approval { .. } | Awaited::Call { .. } => {
                world.flag(&format!("{name} is denied"), Rarity::Uncommon)
            }
        };
        let waits = world.and(path.guard, world.or(!is_routed, self.is_reordered));
        path.guard = world.and(waits, !is_merged);

        self.let_an_answer_leave(true);
        let passed = (due.saturating_sub(self.elapsed) as i64).into();
        self.elapsed = self.elapsed.max(due);
        self.clock = world.clock(&name);
        let exchange = &mut self.case.exchange;
        for seconds in [&mut exchange.seconds_since_answer, &mut exchange.seconds_unanswered] {
            *seconds = world.pick(path.guard, world.add(*seconds, &passed), *seconds);
        }

        let message =
            world.stored_message(&format!("the message in {name}"), mailbox, world.clock(&format!("mail in {name}")));
        self.messages.push(message.clone());
        self.play.given = world.and(self.play.given, message.is_plausible);
        let writes = world.flag(&format!("the requester writes in {name}"), Rarity::Uncommon);
        let newest = world.pick(writes, message.id, self.case.exchange.requester_message);
        let has_none =
            world.unstageable(&format!("the requester changes in {name}"), "the case gets another requester");
        let exchange = world.any_exchange(&name, world.or_null(!has_none, newest), self.play.start.other.id, false);
        let (any, old) = (world.any_case(&name, setting, mailbox, exchange), &self.case);
        let [status, folder, labels, fields] = ["the holder", "the folder", "a label", "a field"].map(changes);
        let is_written_on = changes("the conversation");
        let case = Case {
            mailbox: any.mailbox,
            is_closed: world.choose(status, any.is_closed, old.is_closed),
            holder: world.pick(status, any.holder, old.holder),
            folder: world.pick(folder, any.folder, old.folder),
            labels: world.pick_labels(labels, &Labels::found(&name), &old.labels),
            fields: world.pick_fields(fields, &any.fields, &old.fields),
            exchange: world.pick_exchange(is_written_on, any.exchange, old.exchange),
            is_changed_by_agent: world.choose(
                changes("an agent's mark"),
                any.is_changed_by_agent,
                old.is_changed_by_agent,
            ),
            is_kept: world.unstageable(
                &format!("the case is kept in {name}"),
                "a person reopens, restores or snoozes the case while a run waits",
            ),
        };
        self.case = world.pick_case(path.guard, &case, old);
        path.doubt = world.or(
            path.doubt,
            world.unstageable(&format!("doubt arises in {name}"), "a run falls into doubt while it waits"),
        );
        let is_still_expected = world.or(!folder, self.is_reordered);
        path.expects_quarantine = world.and(path.expects_quarantine, is_still_expected);

        let is_changed = world.any([status, folder, labels, fields, case.is_changed_by_agent]);
        let message = (writes, message);
        self.play.wakes.push(Wake {
            name,
            run: path.run,
            awaited,
            when: waits,
            is_declined,
            is_changed,
            is_written_on,
            case,
            message,
        });
        (path, is_declined)
    }

    fn resume(&mut self, position: &Position, mut path: Path, awaited: Awaited, is_declined: Bit) {
        let world = self.world;
        let mut result = world.null();
        match awaited {
            Awaited::Time { .. } => {}
            Awaited::Release => path.guard = world.and(path.guard, !is_declined),
            Awaited::Approval { is_optional } | Awaited::Call { is_optional } => {
                path.guard = world.and(path.guard, world.or(!is_declined, is_optional.into()));
                if matches!(awaited, Awaited::Call { .. }) {
                    let fails =
                        world.or(world.is(path.pending, |shape| *shape == Shape::Absent), self.bars_calls(&path));
                    self.refuse(&mut path, world.and(!is_declined, fails));
                } else {
                    path.has_approval = world.or(path.has_approval, !is_declined);
                }
                result = world.or_null(!is_declined, world.only(path.pending, |shape| *shape != Shape::Absent));
            }
        }
        let (node, within) = self.node_at(path.run, position);
        let operation = &self.program_of(path.run).operations[node];
        path.bind(operation.binds, result);
        path.pending = world.null();
        let mut paths = Paths::default();
        self.go(&mut paths, within, operation.next, path);
        self.follow(paths);
    }
}
