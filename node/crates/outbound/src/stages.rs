//! Loads who may decide each stage of an approval.

use crate::{
    policies,
    policies::{Conditions, Policy},
    sends::Sealed,
};
use butler_ast::wording::list;
use contract::{
    Relation,
    response::{ApprovalStage, Missing, parts},
};
use mailda_base::error::{Result, forbidden, invalid};
use mailda_directory::{grants, mailboxes::Mailbox};
use mailda_rules::gates::stages::{ApprovalChain, Stage};
use mailda_store::Tx;
use mailda_versions::frozen::teams;
use runtime_ids::MailboxId;

fn approvers(tx: &Tx, mailbox: MailboxId) -> Result<Vec<String>> {
    Ok(grants::holders(tx, mailbox, Relation::ApprovalDecide)?.into_iter().map(|holder| holder.name).collect())
}

fn among(tx: &Tx, stages: Vec<&[Stage]>, least: usize, approvers: &[String]) -> Result<ApprovalChain> {
    let teams = teams::all(tx)?;
    Ok(ApprovalChain::new(stages, least, approvers, |team| teams.get(team).cloned().unwrap_or_default()))
}

/// `None` unless one of the policies has stages.
pub(crate) fn course(tx: &Tx, send: &Sealed, policies: &[Policy]) -> Result<Option<ApprovalChain>> {
    let stages = Vec::from_iter(policies.iter().map(|policy| &policy.stages.0[..]).filter(|it| !it.is_empty()));
    if stages.is_empty() {
        return Ok(None);
    }
    let mut approvers = approvers(tx, send.draft.mailbox_id)?;
    approvers.retain(|approver| *approver != send.author.name);
    among(tx, stages, crate::gates::approvals_needed(policies), &approvers).map(Some)
}

impl Sealed {
    /// Who may decide the stage that it waits at, by today's policies. `None` if it has no stage that anyone could.
    pub(crate) fn stage_deciders(&self, tx: &Tx) -> Result<Option<Vec<String>>> {
        let policies = policies::matching(tx, &self.draft, &self.mailbox, &self.author, self.case_id)?;
        let Some(course) = course(tx, self, &policies)? else { return Ok(None) };
        Ok(Some(course.deciders(&self.approvers(tx)?)).filter(|deciders| !deciders.is_empty()))
    }

    pub(crate) fn require_decider(&self, tx: &Tx, user: &str) -> Result {
        match self.stage_deciders(tx)? {
            Some(deciders) if !deciders.iter().any(|decider| decider == user) => Err(forbidden(
                "E_NOT_YOUR_STAGE",
                format!("{} waits at a stage that {user} cannot decide", self.id),
                "Stages are decided in order, each by its own team, and nobody decides two.",
                format!("Ask {}.", list(deciders.iter().map(String::as_str))),
            )),
            _ => Ok(()),
        }
    }
}

pub(crate) fn shown(course: &ApprovalChain, approved: &[String], is_waiting: bool) -> Vec<ApprovalStage> {
    let current = course.current(approved).filter(|_| is_waiting);
    let stages = course.0.iter().zip(course.given(approved)).enumerate().map(|(place, (leg, given))| {
        let (count, approved_by) = (leg.count.try_into().unwrap_or(u32::MAX), given.into_iter().cloned().collect());
        parts::ApprovalStage { team: leg.team.clone(), count, approved_by, is_current: current == Some(place) }.into()
    });
    stages.collect()
}

/// Refuses stages that could not be finished even if every member of their teams were an approver.
pub fn require_enough_people(tx: &Tx, stages: &[Stage], when: &Conditions) -> Result {
    let members = stages.iter().map(|stage| teams::members(tx, &stage.team));
    let mut people = members.collect::<Result<Vec<_>>>()?.concat();
    // Nobody approves their own send.
    people.retain(|person| when.actors() != std::slice::from_ref(person));
    if among(tx, vec![stages], 0, &people)?.can_be_finished(&[]) {
        return Ok(());
    }
    Err(invalid(
        "E_POLICY_UNSATISFIABLE",
        format!("{} have too few people for these stages", list(stages.iter().map(|stage| stage.team.as_str()))),
        "Each approval comes from a different person, who is not the author, so every such send would be withheld.",
        "Add people to the teams, or lower a `count`.",
    ))
}

/// One for each of the policy's mailboxes in which too few of those people may approve.
pub fn missing_approvers(tx: &Tx, stages: &[Stage], when: &Conditions) -> Result<Vec<Missing>> {
    let mailboxes = match &when.mailbox {
        _ if stages.is_empty() => Vec::new(),
        Some(named) => named.names().iter().map(|name| Mailbox::named(tx, name)).collect::<Result<_>>()?,
        None => mailda_directory::mailboxes::all(tx)?,
    };
    let mut missing = Vec::new();
    for mailbox in mailboxes {
        if !among(tx, vec![stages], 0, &approvers(tx, mailbox.id)?)?.can_be_finished(&[]) {
            let teams = Vec::from_iter(stages.iter().map(|stage| format!("{}{}", teams::PREFIX, stage.team)));
            let what = format!("too few of its teams' members may approve in {}", mailbox.address);
            let fix = format!("List {} under that mailbox's `approvers`.", list(teams.iter().map(String::as_str)));
            missing.push(parts::Missing { what, fix }.into());
        }
    }
    Ok(missing)
}
