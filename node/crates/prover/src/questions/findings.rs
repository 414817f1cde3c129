//! The questions that need no asking: what never happens on a desk, and what can go wrong.

use super::{Prover, Search};
use crate::{play::record::Play, story::Story};
use butler_ast::{Edge, v2::Event};
use mailda_logic::{Answer, Bit, Model};
use std::collections::BTreeMap;

/// Numbers are places among the desk's Butlers, and among a Butler's nodes.
#[derive(Clone)]
pub enum Mistake {
    /// If nothing stands in its way, its `when` never holds.
    NeverStarts {
        /// Each Butler that keeps it from starting, with the words for how.
        shadows: Vec<(usize, &'static str)>,
        /// Where none of those does, the case is in quarantine or the event is the Butler's own doing.
        is_otherwise_barred: bool,
    },
    DeadBranch {
        node: usize,
        edge: Edge,
    },
    /// With no node, it is `trigger.when` that fails.
    CanFail {
        node: Option<usize>,
    },
    TwoReplies {
        node: usize,
    },
}

pub struct Finding<E> {
    pub butler: usize,
    pub mistake: Mistake,
    pub example: Option<E>,
}

pub struct Findings<E> {
    pub found: Vec<Finding<E>>,
    /// Why there may be more, if a limit of work was met.
    pub unknown: Option<String>,
}

/// Says what can happen. Values that show one thing usually show many more, so they are kept.
struct Explorer<'p> {
    prover: &'p Prover<'p>,
    /// By Butler, when it starts, and when it may start on mail that is not followed.
    starts: Vec<[Bit; 2]>,
    last: Option<Model<'p>>,
    unknown: Option<String>,
}

impl Explorer<'_> {
    fn is_impossible(&mut self, goal: Bit) -> bool {
        let world = &self.prover.world;
        if self.last.as_ref().is_some_and(|model| model.holds(goal)) {
            return false;
        }
        world.begin_question();
        match world.solve(world.and(goal, self.prover.nobody_is_away)) {
            Answer::Impossible => return true,
            Answer::Candidate(model) => self.last = Some(model),
            Answer::TooHard(literals) => _ = self.unknown.get_or_insert_with(|| self.prover.too_hard(&literals)),
        }
        false
    }

    /// In any play.
    fn ever(&self, happens: impl Fn(&Play) -> Bit) -> Bit {
        let world = &self.prover.world;
        world.any(self.prover.plays.iter().map(|play| world.and(play.given, happens(play))))
    }

    fn never_starts(&mut self, butler: usize) -> Option<Mistake> {
        let world = &self.prover.world;
        if !self.is_impossible(world.any(self.starts[butler])) {
            return None;
        }
        // It is wanted, and none of these Butlers has stood in its way.
        let gets_past = |explorer: &Self, shadows: &[(usize, &'static str)]| {
            explorer.ever(|play| {
                world.any(play.turns.iter().filter(|turn| turn.butler == butler).map(|turn| {
                    let obstacles =
                        play.obstacles[..turn.obstacles].iter().filter(|it| shadows.contains(&(it.butler, it.words)));
                    world.all([turn.is_wanted, !turn.is_barred, !world.any(obstacles.map(|obstacle| obstacle.when))])
                }))
            })
        };
        let mut shadows = Vec::new();
        while !self.is_impossible(gets_past(self, &shadows)) {
            let model = self.last.as_ref()?;
            let plays = self.prover.plays.iter().filter(|play| model.holds(play.given));
            let in_the_way = plays.flat_map(|play| {
                let turns = play.turns.iter().filter(|turn| turn.butler == butler && model.holds(turn.is_wanted));
                turns.flat_map(|turn| &play.obstacles[..turn.obstacles]).filter(|obstacle| model.holds(obstacle.when))
            });
            match in_the_way.map(|it| (it.butler, it.words)).find(|shadow| !shadows.contains(shadow)) {
                Some(shadow) => shadows.push(shadow),
                None => return Some(Mistake::NeverStarts { shadows, is_otherwise_barred: true }),
            }
        }
        // One that was met first may turn out to add nothing to the others.
        for place in (0..shadows.len()).rev() {
            let others = [&shadows[..place], &shadows[place + 1..]].concat();
            if !others.is_empty() && self.is_impossible(gets_past(self, &others)) {
                shadows = others;
            }
        }
        let is_wanted =
            self.ever(|play| world.any(play.turns.iter().filter(|it| it.butler == butler).map(|it| it.is_wanted)));
        Some(Mistake::NeverStarts {
            is_otherwise_barred: shadows.is_empty() && !self.is_impossible(is_wanted),
            shadows,
        })
    }

    fn dead_branches(&mut self, butler: usize) -> Vec<Mistake> {
        let world = &self.prover.world;
        let graph = &self.prover.desk.butlers[butler].program.butler;
        let has_gaps = |play: &Play| play.runs.iter().any(|run| run.butler == butler) && !play.gaps.is_empty();
        let is_lost =
            self.ever(|play| world.and(has_gaps(play).into(), world.any(play.gaps.iter().map(|gap| gap.when))));
        let is_lost = world.or(is_lost, self.starts[butler][1]);
        let mut is_dead = BTreeMap::new();
        let mut is_dead = |node: usize| {
            let is_entered = self.ever(|play| play.visits.get(&(butler, node)).copied().unwrap_or(Bit::FALSE));
            *is_dead.entry(node).or_insert_with(|| self.is_impossible(world.or(is_entered, is_lost)))
        };
        let mut mistakes = Vec::new();
        for &node in graph.order() {
            let edges = graph.edges(node);
            let is_a_choice = |edge: &&Edge| edge.field != "next";
            for edge in edges.iter().filter(is_a_choice) {
                if is_dead(edge.to) && !is_dead(node) {
                    mistakes.push(Mistake::DeadBranch { node, edge: *edge });
                }
            }
        }
        mistakes
    }
}

impl Prover<'_> {
    /// `replay` gives an example if a story really shows the mistake in that Butler.
    pub fn findings<E>(&self, mut replay: impl FnMut(Story, usize, &Mistake) -> Option<E>) -> Findings<E> {
        let mut explorer = Explorer { prover: self, starts: self.starts(), last: None, unknown: None };
        let mut found = Vec::new();
        for butler in 0..self.desk.butlers.len() {
            let never = explorer.never_starts(butler).map_or_else(|| explorer.dead_branches(butler), |it| vec![it]);
            found.extend(never.into_iter().map(|mistake| Finding { butler, mistake, example: None }));
        }
        let mut suspicions = BTreeMap::<_, Vec<_>>::new();
        for play in &self.plays {
            let faults = play.faults.iter().map(|((butler, node), when)| ((*butler, *node, false), *when));
            let replies =
                play.second_replies.iter().map(|((butler, node), when)| ((*butler, Some(*node), true), *when));
            for (key, when) in faults.chain(replies).filter(|(_, when)| *when != Bit::FALSE) {
                suspicions.entry(key).or_default().push((play, when));
            }
        }
        for ((butler, node, is_a_reply), plays) in suspicions {
            let mistake =
                node.filter(|_| is_a_reply).map_or(Mistake::CanFail { node }, |node| Mistake::TwoReplies { node });
            let example = plays.into_iter().find_map(|(play, when)| {
                let goal = self.world.all([play.given, play.is_ordinary, self.nobody_is_away, when]);
                let search =
                    self.search(goal, |model| replay(self.story(&[(self.desk, play)], model), butler, &mistake));
                if let Search::Found(example) = search { Some(example) } else { None }
            });
            found.extend(example.map(|example| Finding { butler, mistake, example: Some(example) }));
        }
        found.sort_by_key(|finding| finding.butler);
        Findings { found, unknown: explorer.unknown }
    }

    fn starts(&self) -> Vec<[Bit; 2]> {
        let world = &self.world;
        let mut starts = vec![[Bit::FALSE; 2]; self.desk.butlers.len()];
        for play in &self.plays {
            let is_lost = |gaps: usize| world.and(play.given, world.any(play.gaps[..gaps].iter().map(|gap| gap.when)));
            for turn in &play.turns {
                let [does, may] = &mut starts[turn.butler];
                *does = world.or(*does, world.and(play.given, turn.starts));
                *may = world.or(*may, is_lost(turn.gaps));
            }
            // Mail that is not followed may raise any event that a Butler can.
            for (butler, [_, may]) in self.desk.butlers.iter().zip(&mut starts) {
                let raised = [Event::CaseAssigned, Event::CaseClosed, Event::CaseLabeled, Event::CaseRouted];
                if butler.program.butler.trigger().events.iter().any(|event| raised.contains(event)) {
                    *may = world.or(*may, is_lost(play.gaps.len()));
                }
            }
        }
        starts
    }
}
