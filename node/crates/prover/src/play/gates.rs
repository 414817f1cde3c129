//! Where a send waits. It asks `mailda_rules::gates` itself, once for each way that the facts can come out.

use super::{Player, run::Path};
use crate::{desk::Policy, inputs::case::Marks, values::Symbolic};
use mailda_logic::{Bit, Rarity};
use mailda_mime::address;
use mailda_rules::gates::{self, Author, Gate, Send, stages::ApprovalChain};
use std::collections::BTreeSet;

/// A reply or a forward.
#[derive(Clone)]
pub(super) struct Letter {
    pub(super) mailbox: usize,
    pub(super) to: Symbolic,
    pub(super) copied: Vec<String>,
    pub(super) subject: Symbolic,
    pub(super) body: Symbolic,
    pub(super) marks: Marks,
    pub(super) is_answer: bool,
    pub(super) is_spot_check: Bit,
    /// For a forward.
    pub(super) contact: Option<String>,
}

pub(super) struct Fate {
    pub(super) is_unattended: Bit,
    pub(super) is_open: Bit,
    pub(super) is_withheld: Bit,
    /// In words, for comparing two desks.
    pub(super) gate: Symbolic,
}

/// One way that the facts which policies test can come out.
#[derive(Clone)]
struct Facts<'p> {
    when: Bit,
    /// The policies' lists of labels of which the case has any.
    labeled: Vec<&'p Vec<String>>,
    has_model_text: bool,
    is_external: bool,
    daily_volume: u64,
}

impl Player<'_> {
    pub(super) fn seal(&mut self, path: &Path, letter: &Letter) -> Fate {
        let (world, mailbox) = (self.world, &self.desk.mailboxes[letter.mailbox]);
        let author = self.program_of(path.run).butler.name();
        let could_match = |policy: &&Policy| {
            policy.actor.as_ref().is_none_or(|actors| actors.iter().any(|actor| actor == author))
                && policy.mailbox.as_ref().is_none_or(|named| named.contains(&mailbox.address))
                && policy.is_reply.is_none_or(|is_reply| is_reply == letter.contact.is_none())
        };
        let policies = Vec::from_iter(self.desk.policies.iter().filter(could_match));
        let has_caution = self.caution(path, letter);
        let mut fate =
            Fate { is_unattended: Bit::FALSE, is_open: Bit::FALSE, is_withheld: Bit::FALSE, gate: world.null() };
        let mut words = Vec::new();
        for facts in self.facts(letter, &policies) {
            let matching = policies.iter().filter(|policy| {
                policy.model_text.is_none_or(|wanted| wanted == facts.has_model_text)
                    && policy.recipient_external.is_none_or(|wanted| wanted == facts.is_external)
                    && policy.least_daily_volume.is_none_or(|least| facts.daily_volume >= least)
                    && policy.label.as_ref().is_none_or(|labels| facts.labeled.contains(&labels))
            });
            let stages = Vec::from_iter(matching.clone().map(|it| &it.stages[..]).filter(|it| !it.is_empty()));
            let matching =
                Vec::from_iter(matching.map(|it| gates::Policy { outcome: it.outcome, approvals: it.approvals }));
            let needed = gates::approvals_needed(&matching);
            let members_of = |team: &str| self.desk.teams.get(team).cloned().unwrap_or_default();
            let course = (!stages.is_empty())
                .then(|| ApprovalChain::new(stages.clone(), needed, &mailbox.approvers, members_of));
            let deciders = Vec::from_iter(stages.concat().into_iter().map(|it| (members_of(&it.team), it.count)));
            let may_go_alone = world.and(gates::allow_unattended(&matching).into(), !has_caution);
            for is_cleared in [true, false] {
                let when = world.and(facts.when, may_go_alone.is(is_cleared));
                let author = Author::Butler { is_cleared };
                let send =
                    Send { author, was_let_through: false, approvals: 0, possible_approvals: mailbox.approvers.len() };
                let gate = course.as_ref().map_or(gates::gate(&send, &matching), |it| it.gate(&send, &matching, &[]));
                let is_withheld = matches!(gate, Gate::Denied | Gate::TooFewApprovers);
                let parts = [
                    (&mut fate.is_unattended, is_cleared),
                    (&mut fate.is_open, gate == Gate::Open),
                    (&mut fate.is_withheld, is_withheld),
                ];
                parts.into_iter().filter(|(_, holds)| *holds).for_each(|(part, _)| *part = world.or(*part, when));
                words.push((when, world.word(&format!("{gate:?} {needed} {deciders:?}"))));
            }
        }
        Fate { gate: world.select(words), ..fate }
    }

    /// It is the twin of `gates::caution`.
    fn caution(&mut self, path: &Path, letter: &Letter) -> Bit {
        let (world, run) = (self.world, &self.play.runs[path.run]);
        let is_distrusted = self.message_is(run.message, |it| world.or(it.content.is_spam, it.content.fails_dmarc));
        let for_any_send = world.any([path.doubt, self.case.is_changed_by_agent, is_distrusted]);
        if letter.contact.is_some() {
            return for_any_send;
        }
        let is_misdirected = self.message_is(run.message, |message| message.is_misdirected);
        let is_another_s = |action: &&super::record::Action| {
            action.run != path.run && self.play.runs[action.run].occasion == run.occasion
        };
        let mut is_second = world.any(self.play.actions.iter().filter(is_another_s).map(|action| action.stands));
        let has_waited = self.play.occasions[run.occasion].epoch < self.epoch;
        if has_waited && self.listeners(run.occasion).len() > 1 {
            let name =
                self.fresh(format!("another reply stands before that of {}", self.program_of(path.run).butler.name()));
            let is_otherwise = world.unstageable(&name, "another Butler's reply is cancelled or comes late");
            is_second = !world.same(is_second, is_otherwise);
        }
        let is_second = world.and(is_second, (!self.program_of(path.run).is_v1()).into());
        world.any([for_any_send, letter.marks.aimed_answer, is_misdirected, is_second, letter.is_spot_check])
    }

    fn facts<'p>(&mut self, letter: &Letter, policies: &[&'p Policy]) -> Vec<Facts<'p>> {
        let world = self.world;
        let minds_recipients = policies.iter().any(|policy| policy.recipient_external.is_some());
        let is_external = if minds_recipients { self.is_external(letter) } else { Bit::TRUE };
        let volumes = BTreeSet::from_iter(policies.iter().filter_map(|policy| policy.least_daily_volume).chain([0]));
        let name = if volumes.len() > 1 { self.fresh("how much has been sent today".into()) } else { String::new() };
        world.note_obstacle(&name, || {
            "It turns on how much the Node has sent that day, which no test can stage.".into()
        });
        let volume = world.integer_variable(&name, Rarity::LastResort, 0, 0..=i64::MAX);
        let reaches = |least: &u64| world.at_least(&volume, &i64::try_from(*least).unwrap_or(i64::MAX).into());
        let mut all = Vec::new();
        for daily_volume in &volumes {
            let is_that_volume =
                world.and(reaches(daily_volume), !world.any(volumes.iter().find(|it| *it > daily_volume).map(reaches)));
            for (has_model_text, external) in [(false, true), (false, false), (true, true), (true, false)] {
                let when =
                    world.all([is_that_volume, letter.marks.model_text.is(has_model_text), is_external.is(external)]);
                all.push(Facts {
                    when,
                    labeled: Vec::new(),
                    has_model_text,
                    is_external: external,
                    daily_volume: *daily_volume,
                });
            }
        }
        all.retain(|facts| facts.when != Bit::FALSE);
        for labels in BTreeSet::from_iter(policies.iter().filter_map(|policy| policy.label.as_ref())) {
            let has_any = world.any(labels.iter().map(|label| world.has_label(&self.case.labels, label)));
            let both_ways = |facts: Facts<'p>| {
                let labeled = [&facts.labeled[..], &[labels]].concat();
                let with = Facts { when: world.and(facts.when, has_any), labeled, ..facts };
                [Facts { when: world.and(facts.when, !has_any), ..facts }, with]
            };
            all = all.into_iter().flat_map(both_ways).filter(|it| it.when != Bit::FALSE && world.spend(1)).collect();
        }
        all
    }

    /// Whether any recipient's domain is none of the Node's mailboxes'.
    fn is_external(&self, letter: &Letter) -> Bit {
        let world = self.world;
        let addresses = self.desk.mailboxes.iter().flat_map(|mailbox| &mailbox.addresses);
        let domains = Vec::from_iter(BTreeSet::from_iter(addresses.map(|it| format!("*@{}", address::domain(it)))));
        let recipients = letter.copied.iter().map(|address| world.word(address)).chain([letter.to]);
        world.any(recipients.map(|it| !world.is_text_that(it, |address| world.is_one_of(address, &domains, true))))
    }
}
