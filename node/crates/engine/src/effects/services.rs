//! `connector.call`, `llm.*` and `approval.request`. Each parks the run.

use super::{Outcome, StepContext, casework::own_case};
use crate::journal::Call;
use budgets::CALL_MAX_REQUEST_BYTES;
use contract::Relation;
use mailda_base::error::{Result, invalid};
use mailda_language::labels;
use mailda_services::{
    Ask, Parameters, approvals,
    approvals::{Deciders, Question},
    models::Task,
    once,
};
use mailda_store::{Tx, wakes::Parking};
use mailda_versions::{frozen::teams, needs};
use serde_json::Value;

type Given = [(String, Value)];

pub(super) fn call(
    tx: &Tx,
    context: &StepContext,
    name: &str,
    operation: &str,
    sides: [&Given; 2],
    once: Option<&str>,
    is_optional: bool,
) -> Result<Outcome> {
    // They held when this version was published, but it may since have been superseded and its Connector changed.
    if !sides[0].is_empty() || once.is_some() {
        tx.off_the_meter(|| context.reliances.iter().try_for_each(|it| needs::require_vouched_for(tx, it)))?;
    }
    let [target, input] = sides.map(|side| side.iter().cloned().collect());
    let parameters =
        Parameters { target, input, correspondent: context.run.reply_address.clone(), once: once.map(String::from) };
    park(tx, context, Ask::Connector { name: name.into(), operation: operation.into(), parameters }, is_optional)
}

pub(super) fn labels_in(given: &Value) -> Result<Vec<(String, String)>> {
    labels::described_in(given).ok_or_else(|| {
        let fix = "Give an object of names with their descriptions, or a list of names.";
        invalid("labels_unfit", "`labels` does not give two or more names", "A model picks one of them.", fix)
    })
}

pub(super) fn prompt(
    tx: &Tx,
    context: &StepContext,
    name: &str,
    task: Task,
    input: &str,
    is_optional: bool,
) -> Result<Outcome> {
    // What is past the limit fails the call all the same, and need not be kept.
    let input = input[..input.ceil_char_boundary(CALL_MAX_REQUEST_BYTES.size() + 1)].into();
    park(tx, context, Ask::Model { name: name.into(), task, input }, is_optional)
}

/// The document is read at each attempt, which is when it must hold.
pub(super) fn park(tx: &Tx, context: &StepContext, ask: Ask, is_optional: bool) -> Result<Outcome> {
    context.authority.require(tx, context.run.mailbox_id.as_str(), Relation::ContentRead)?;
    let own_key = format!("{}-{}", context.run.id, context.effects + 1);
    let (key, once_by) = match (&ask, ask.once()) {
        (Ask::Connector { name, operation, .. }, Some(value)) => (once::key(name, operation, value), Some(own_key)),
        _ => (own_key, None),
    };
    Ok(Outcome::Called(Call { ask, key, once_by, is_optional }))
}

pub(super) fn request_approval(
    tx: &Tx,
    context: &StepContext,
    title: &str,
    values: &Given,
    team: Option<&str>,
    is_optional: bool,
) -> Result<Outcome> {
    let (case, _) = own_case(tx, context)?;
    let question = Question { title: title.into(), values: values.iter().cloned().collect() };
    let parking = Parking { run: context.run.id, mailbox: context.run.mailbox_id, step: context.step };
    let team = team.map(teams::bare_name);
    let deciders = team.as_deref().map_or(Deciders::Approvers, Deciders::Team);
    approvals::ask(tx, context.by(), case.id, parking, &question, is_optional, deciders).map(Outcome::Asked)
}
