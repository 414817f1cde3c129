//! Approvals that are given in stages, each by the members of a team. A person counts only once.

use super::{Gate, Policy, Send};
use contract::PolicyOutcome;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// Some approvals by the members of a Team.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object such as `{team: leads, count: 1}`")]
pub struct Stage {
    /// The Team's name.
    pub team: String,
    /// How many of its members must approve. By default, one.
    #[serde(default = "one")]
    pub count: u32,
}

fn one() -> u32 {
    1
}

/// All the stages of one send, each with those who may decide it.
pub struct ApprovalChain(pub Vec<ChainStage>);

pub struct ChainStage {
    /// `None` for any approver.
    pub team: Option<String>,
    pub count: usize,
    people: BTreeSet<String>,
}

impl ApprovalChain {
    /// `policies` are the stages of each policy that matches, and `least` is the most approvals that any asks for.
    /// `approvers` are those who may approve the send at all.
    pub fn new<'a>(
        policies: impl IntoIterator<Item = &'a [Stage]>,
        least: usize,
        approvers: &[String],
        members_of: impl Fn(&str) -> Vec<String>,
    ) -> Self {
        let mut distinct = Vec::new();
        policies.into_iter().for_each(|stages| distinct.extend((!distinct.contains(&stages)).then_some(stages)));
        let leg = |Stage { team, count }: &Stage| {
            let people = members_of(team).into_iter().filter(|member| approvers.contains(member)).collect();
            ChainStage { team: Some(team.clone()), count: *count as usize, people }
        };
        let mut course = Self(distinct.into_iter().flatten().map(leg).collect());
        let count = least.saturating_sub(course.needed());
        course.0.extend((count > 0).then(|| ChainStage {
            team: None,
            count,
            people: approvers.iter().cloned().collect(),
        }));
        course
    }

    pub fn needed(&self) -> usize {
        self.0.iter().map(|leg| leg.count).sum()
    }

    /// As [`super::gate`], with the send's approvals counted by stage.
    pub fn gate(&self, send: &Send, policies: &[Policy], approved: &[String]) -> Gate {
        let whole =
            Policy { outcome: PolicyOutcome::RequireApproval, approvals: self.needed().try_into().unwrap_or(u32::MAX) };
        let possible_approvals = if self.can_be_finished(approved) { self.needed() } else { 0 };
        let approvals = self.needed() - self.lacking(approved);
        super::gate(&Send { approvals, possible_approvals, ..*send }, &[policies, &[whole]].concat())
    }

    pub fn lacking(&self, approved: &[String]) -> usize {
        self.needed() - self.given(approved).concat().len()
    }

    /// For each stage, those of `approved` who count for it. Earlier stages are filled first.
    pub fn given<'a>(&self, approved: &'a [String]) -> Vec<Vec<&'a String>> {
        self.seat(&Vec::from_iter(approved), |stage| self.0[stage].count)
    }

    /// The first stage that lacks an approval.
    pub fn current(&self, approved: &[String]) -> Option<usize> {
        self.given(approved).iter().zip(&self.0).position(|(given, leg)| given.len() < leg.count)
    }

    /// Whether those who have not approved yet are enough for all that is lacking.
    pub fn can_be_finished(&self, approved: &[String]) -> bool {
        let given = self.given(approved);
        let lacking = |stage: usize| self.0[stage].count - given[stage].len();
        let others = BTreeSet::from_iter(self.0.iter().flat_map(|leg| &leg.people).filter(|it| !approved.contains(it)));
        let seated = self.seat(&Vec::from_iter(others), lacking);
        seated.iter().enumerate().all(|(stage, seated)| seated.len() == lacking(stage))
    }

    /// Who may decide the current stage. One without whom a later stage could not be finished must wait for that.
    pub fn deciders(&self, approved: &[String]) -> Vec<String> {
        let people = self.current(approved).into_iter().flat_map(|stage| &self.0[stage].people);
        let leaves_enough = |person: &&String| self.can_be_finished(&[approved, &[(*person).clone()]].concat());
        people.filter(|person| !approved.contains(person)).filter(leaves_enough).cloned().collect()
    }

    /// Gives as many stages as it can their people, by augmenting paths.
    fn seat<'a>(&self, people: &[&'a String], wanted: impl Fn(usize) -> usize) -> Vec<Vec<&'a String>> {
        let mut stage_of = vec![None; people.len()];
        for stage in 0..self.0.len() {
            _ = (0..wanted(stage)).all(|_| self.find_one(stage, people, &mut stage_of, &mut vec![false; people.len()]));
        }
        let seated_in = |stage| people.iter().zip(&stage_of).filter(move |(_, it)| **it == Some(stage)).map(|it| *it.0);
        (0..self.0.len()).map(|stage| seated_in(stage).collect()).collect()
    }

    fn find_one(&self, stage: usize, people: &[&String], stage_of: &mut [Option<usize>], tried: &mut [bool]) -> bool {
        for (place, person) in people.iter().enumerate() {
            let could_move = stage_of[place] != Some(stage) && self.0[stage].people.contains(*person);
            if could_move
                && !std::mem::replace(&mut tried[place], true)
                && stage_of[place].is_none_or(|other| self.find_one(other, people, stage_of, tried))
            {
                stage_of[place] = Some(stage);
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(letters: &str) -> Vec<String> {
        letters.chars().map(String::from).collect()
    }

    /// Each team is called by its members' letters.
    fn course(stages: &[(&str, u32)], least: usize) -> ApprovalChain {
        let stages = Vec::from_iter(stages.iter().map(|(team, count)| Stage { team: (*team).into(), count: *count }));
        ApprovalChain::new([&stages[..], &stages[..]], least, &names("abcd"), names)
    }

    #[test]
    fn stages_are_decided_in_order_and_then_anyone_makes_up_the_number() {
        let course = course(&[("ab", 1), ("cz", 1)], 3);
        let deciders = ["", "a", "ac", "acd"].map(|approved| course.deciders(&names(approved)).concat());
        assert_eq!((course.needed(), deciders), (3, ["ab", "c", "bd", ""].map(String::from)));
    }

    #[test]
    fn one_who_is_needed_later_cannot_be_used_up_early() {
        let course = course(&[("ab", 1), ("ac", 2)], 0);
        assert_eq!((course.deciders(&[]), course.deciders(&names("b"))), (names("b"), names("ac")));
        assert_eq!(course.current(&names("abc")), None);
    }

    #[test]
    fn a_person_counts_once() {
        assert!(!course(&[("a", 1), ("a", 1)], 0).can_be_finished(&[]));
        assert!(!course(&[("ab", u32::MAX)], 0).can_be_finished(&[]));
    }
}
