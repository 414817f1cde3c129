//! Whether two desks do the same, for all mail, and how they differ if they do not.

use super::{Prover, Search};
use crate::{
    desk::{Desk, Hook},
    play::{
        Stage,
        record::{Action, ActionKind, Play},
    },
    story::Story,
    values::Symbolic,
    world::World,
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::Step;
use mailda_logic::Bit;
use std::collections::{BTreeMap, BTreeSet};

/// One way in which two desks can differ.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Mailbox,
    Folder,
    Closed,
    Assignee,
    Label(String),
    /// Its name is in lower case.
    Field(String),
    /// What this Butler does of that kind. With none, only the order of several Butlers' doings.
    Actions(ActionKind, Option<String>),
}

pub struct Comparison<E> {
    pub differences: Vec<E>,
    /// Why there may be others.
    pub unknown: Option<String>,
}

/// The old desk's play of one of the new desk's, and when the two differ in each way.
pub(super) struct Pair {
    old: Play,
    differences: Differences,
}

/// An example of a reply that is lost says nothing of one that is gained, so each is shown by itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Gained,
    Lost,
    /// In the detail at this place.
    Changed(usize),
}

type Differences = BTreeMap<(Aspect, Way), Bit>;

const KINDS: [ActionKind; 9] = [
    ActionKind::Reply,
    ActionKind::Forward,
    ActionKind::Call,
    ActionKind::Approval,
    ActionKind::Note,
    ActionKind::Task,
    ActionKind::Snooze,
    ActionKind::Dismissal,
    ActionKind::LaterChange,
];

/// Both desks have the same mailboxes.
pub(super) fn pairs(new: &Stage, old: &Stage, plays: &[Play]) -> Vec<Pair> {
    let pair = |play: &Play| {
        let old_play = old.play(&play.root);
        let mut differences = of_the_case(new.world, play, &old_play);
        for kind in KINDS {
            differences.extend(of_actions(new.world, kind, [(new, play), (old, &old_play)]));
        }
        differences.retain(|_, when| *when != Bit::FALSE);
        Pair { old: old_play, differences }
    };
    plays.iter().map(pair).collect()
}

/// Splits a difference by its direction. `is_there` says for the new desk and the old whether there is such a thing.
fn by_way(world: &World, aspect: &Aspect, is_there: [Bit; 2], parts_differ: &[Bit]) -> Differences {
    let [now, before] = is_there;
    let differs = world.any(parts_differ.iter().copied());
    let changes = parts_differ.iter().enumerate();
    let changes = changes.map(|(part, differs)| (Way::Changed(part), world.and(*differs, world.same(now, before))));
    let ways = [(Way::Gained, world.all([differs, now, !before])), (Way::Lost, world.all([differs, !now, before]))];
    ways.into_iter().chain(changes).map(|(way, when)| ((aspect.clone(), way), when)).collect()
}

fn of_the_case(world: &World, new: &Play, old: &Play) -> Differences {
    let cases = [&new.rests[0], &old.rests[0]];
    let mut differences = Differences::new();
    let mut add = |aspect: Aspect, values: [Symbolic; 2], usual: Symbolic| {
        let is_there = values.map(|value| !world.equals(value, usual));
        differences.extend(by_way(world, &aspect, is_there, &[!world.equals(values[0], values[1])]));
    };
    add(Aspect::Mailbox, cases.map(|case| case.mailbox), world.word(&new.root.mailbox));
    add(Aspect::Folder, cases.map(|case| case.folder), world.word("inbox"));
    add(Aspect::Closed, cases.map(|case| world.bool(case.is_closed)), world.bool(Bit::FALSE));
    add(Aspect::Assignee, cases.map(|case| case.holder), world.null());
    for name in cases.iter().flat_map(|case| case.labels.changed()) {
        let has_it = cases.map(|case| world.bool(world.has_label(&case.labels, name)));
        add(Aspect::Label(name.into()), has_it, world.bool(Bit::FALSE));
    }
    for name in cases.iter().flat_map(|case| case.fields.keys()) {
        let values = cases.map(|case| case.fields.get(name).map_or(world.null(), |field| field.value));
        add(Aspect::Field(name.clone()), values, world.null());
    }
    differences
}

/// It makes no difference which Butler does something, so one is named only where the whole comes out otherwise.
fn of_actions(world: &World, kind: ActionKind, sides: [(&Stage, &Play); 2]) -> Differences {
    let [new, old] = sides.map(|(stage, play)| {
        let with_author = |action: &'_ Action| stage.desk.butlers[play.runs[action.run].butler].name().to_string();
        Vec::from_iter(play.actions_of(kind, 0).into_iter().map(|action| (with_author(action), action)))
    });
    let differences_of = |by: Option<&String>| {
        let sequences = [&new, &old].map(|actions| {
            Vec::from_iter(actions.iter().filter(|(author, _)| by.is_none_or(|by| by == author)).map(|(_, it)| *it))
        });
        let is_there = sequences.each_ref().map(|actions| world.any(actions.iter().map(|action| action.when)));
        let aspect = Aspect::Actions(kind, by.cloned());
        by_way(world, &aspect, is_there, &details_differ(world, &sequences[0], &sequences[1]))
    };
    let authors = BTreeSet::from_iter(new.iter().chain(&old).map(|(author, _)| author));
    let mut differences = Differences::from_iter(authors.iter().flat_map(|author| differences_of(Some(author))));
    let any_author_differs = world.any(differences.values().copied());
    // If each Butler's doings stand together, and in the same place, then only their own can differ.
    let [new_order, old_order] =
        [&new, &old].map(|it| Vec::from_iter(it.chunk_by(|a, b| a.0 == b.0).map(|run| &run[0].0)));
    let is_reordered = new_order != old_order || new_order.len() > authors.len();
    if any_author_differs == Bit::FALSE && !is_reordered {
        return Differences::new();
    }
    let whole = world.any(differences_of(None).into_values());
    differences
        .insert((Aspect::Actions(kind, None), Way::Changed(0)), world.and(is_reordered.into(), !any_author_differs));
    differences.values_mut().for_each(|when| *when = world.and(whole, *when));
    differences
}

/// For each of the details that such actions have, whether two sequences of them differ in it.
fn details_differ(world: &World, one: &[&Action], other: &[&Action]) -> Vec<Bit> {
    let is_identical = |(a, b): (&&Action, &&Action)| a.when == b.when && a.details == b.details;
    if one.len() == other.len() && one.iter().zip(other).all(is_identical) {
        return Vec::new();
    }
    let detail_count = one.iter().chain(other).map(|action| action.details.len()).max().unwrap_or(0);
    let most = one.len().max(other.len());
    let same_in = |detail: usize| {
        let [one, other] = [one, other].map(|actions| {
            let items = Vec::from_iter(actions.iter().map(|action| (action.when, action.details[detail])));
            world.by_place(items.iter(), most)
        });
        world.all((0..most).map(|place| {
            let [(is_in_one, a), (is_in_other, b)] =
                [&one, &other].map(|it| it.get(place).copied().unwrap_or((Bit::FALSE, world.null())));
            let are_equal = world.attempt(|| world.equals(a, b));
            let are_equal = world.and(are_equal.0, !world.any(are_equal.1.gaps.iter().map(|gap| gap.when)));
            world.choose(is_in_one, world.and(is_in_other, are_equal), !is_in_other)
        }))
    };
    (0..detail_count).map(|detail| !same_in(detail)).collect()
}

impl Prover<'_> {
    /// Working time is followed as a span and not by the calendar, so a change of hours under it has no example.
    fn recounted_time(&self) -> Option<String> {
        let hours = |desk: &Desk, mailbox: &str| serde_json::json!(desk.mailbox(mailbox).map(|it| &it.profile.hours));
        let old = self.questions.against?;
        let (name, mailbox) = self.desk.butlers.iter().map(|butler| &butler.program.butler).find_map(|butler| {
            let reads_the_hours = |step: &Step| {
                matches!(step, Step::Wait { working: true, .. } | Step::WaitUntil { .. } | Step::Snooze { .. })
            };
            let waits = butler.nodes().iter().any(|node| reads_the_hours(&node.step));
            let counts_working_time = waits || butler.trigger().idle.is_some_and(|idle| idle.working);
            let mut mailboxes = butler.trigger_mailboxes().iter().filter(|_| counts_working_time);
            Some((butler.name(), mailboxes.find(|mailbox| hours(self.desk, mailbox) != hours(old, mailbox))?))
        })?;
        Some(format!("The hours of {mailbox} have changed, so `{name}` may end its working time at other moments."))
    }

    /// A change that shows in which case an event comes to, or in what becomes of a send after the event.
    fn beyond_one_event(&self) -> Option<String> {
        let old = self.questions.against?;
        let finds_otherwise = |(name, hook): &(&String, &Hook)| old.hooks.get(*name).is_some_and(|old| old != *hook);
        let [now, before] =
            [self.desk, old].map(|it| Vec::from_iter(it.policies.iter().filter(|it| it.label.is_some())));
        match self.desk.hooks.iter().find(finds_otherwise) {
            Some((name, _)) => Some(format!("The hook `{name}` has changed, so its calls may be about other cases.")),
            None => (now != before).then(|| {
                "A policy on a label has changed, and a case can be given that label while its send waits.".into()
            }),
        }
    }

    /// `replay` is told how a story should come out differently. It gives an example, and how it really does.
    pub fn compare<E>(&self, mut replay: impl FnMut(Story, Vec<Aspect>) -> Option<(E, Vec<Aspect>)>) -> Comparison<E> {
        let world = &self.world;
        let mut comparison =
            Comparison { differences: Vec::new(), unknown: self.recounted_time().or_else(|| self.beyond_one_event()) };
        let mut shown = BTreeSet::new();
        for (new, Pair { old, differences }) in self.plays.iter().zip(&self.pairs) {
            let plays = [(self.desk, new), (self.questions.against.unwrap_or(self.desk), old)];
            let given = world.all([new.given, old.given, self.nobody_is_away]);
            loop {
                if comparison.differences.len() >= REPORT_MAX_FINDINGS_SHOWN.size() {
                    comparison.unknown = Some(format!("No more were looked for, past {REPORT_MAX_FINDINGS_SHOWN}."));
                    return comparison;
                }
                let open = Vec::from_iter(differences.iter().filter(|(way, _)| !shown.contains(way)));
                let goal = world.and(given, world.any(open.iter().map(|(_, when)| **when)));
                let search = self.search(goal, |model| {
                    let mut ways = Vec::from_iter(open.iter().filter(|(_, it)| model.holds(**it)).map(|(way, _)| *way));
                    let mut expected = Vec::from_iter(ways.iter().map(|(aspect, _)| aspect.clone()));
                    expected.dedup();
                    let (example, real) = replay(self.story(&plays, model), expected)?;
                    ways.retain(|(aspect, _)| real.contains(aspect));
                    (!ways.is_empty()).then_some((example, ways))
                });
                match search {
                    Search::Found((example, ways)) => {
                        comparison.differences.push(example);
                        shown.extend(ways);
                    }
                    Search::Unknown(why) => {
                        comparison.unknown.get_or_insert(why);
                        break;
                    }
                    Search::Impossible => break,
                }
            }
            let gap = || plays.iter().find_map(|(_, play)| self.gap(play, &play.gaps, given));
            comparison.unknown = comparison.unknown.or_else(gap);
        }
        comparison
    }
}
