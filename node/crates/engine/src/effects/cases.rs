//! `case.assign`, `case.unassign` and `case.close`.

use super::context::{Outcome, StepContext};
use butler_ast::v2::Rota;
use contract::{CaseState, Relation};
use mailda_base::error::{Result, no_such};
use mailda_cases::{
    Case,
    assignment::{Assignment, Choice},
};
use mailda_directory::notices::{Audience, Notice};
use mailda_language::value::Value;
use mailda_rules::case::Change;
use mailda_store::Tx;

pub(super) fn assign(tx: &Tx, context: &StepContext, id: &str, candidates: &[String], rota: Rota) -> Result<Outcome> {
    let mut case = workable(tx, context, id)?;
    let choice = if rota == Rota::Turn { Choice::InTurn } else { Choice::LeastBusy };
    let chosen = match case.assign(tx, context.by_on(&case), candidates, choice)? {
        Assignment::To(chosen) => chosen,
        Assignment::Kept => return Ok(Outcome::done(format!("left with {}", case.assignee.unwrap_or_default()))),
        Assignment::AllAreAway => return Ok(Outcome::done("left as it was, since all of them are away".into())),
    };
    if !context.could_answer_a_notice_to(&chosen.name) {
        Notice::Assigned.give(tx, Audience::User(&chosen.id), case.id.as_str(), tx.now)?;
    }
    // In `mailda/v2` a run has seen the holder that it chose.
    let holder = if chosen.is_user() { &chosen.name } else { &chosen.id };
    let value =
        if context.is_v1() { Value::Null } else { Value::object([("assignee".into(), holder.as_str().into())].into()) };
    Ok(Outcome::Done { value, bytes_read: 0, said: format!("assigned to {}", chosen.name) })
}

pub(super) fn unassign(tx: &Tx, context: &StepContext) -> Result<Outcome> {
    let mut case = workable(tx, context, context.run.case_id.as_str())?;
    let said = case.assignee.as_ref().map_or("nobody held it".into(), |holder| format!("taken from {holder}"));
    case.apply(tx, context.by_on(&case), &Change::Unassign)?;
    Ok(Outcome::done(said))
}

pub(super) fn close(tx: &Tx, context: &StepContext, id: &str) -> Result<Outcome> {
    let mut case = workable(tx, context, id)?;
    if case.state != CaseState::Closed {
        super::casework::require_no_overruling(tx, context, &case, &Change::Close)?;
    }
    let said = if case.state == CaseState::Closed { "already closed" } else { "closed" };
    case.apply(tx, context.by_on(&case), &Change::Close)?;
    Ok(Outcome::done(said.into()))
}

fn workable(tx: &Tx, context: &StepContext, id: &str) -> Result<Case> {
    let case = Case::find(tx, id)?.ok_or_else(|| no_such("case", id))?;
    context.authority.require(tx, case.mailbox_id.as_str(), Relation::SendPropose)?;
    Ok(case)
}
