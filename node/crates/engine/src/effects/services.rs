//! `connector.call`, `llm.*` and `approval.request`. Each parks the run.

use super::{Outcome, StepContext, casework::own_case};
use crate::journal::Call;
use budgets::CALL_MAX_REQUEST_BYTES;
use contract::Relation;
use mailda_base::error::Result;
use mailda_services::{Ask, Parameters, approvals, approvals::Question, models::Task};
use mailda_store::{Tx, wakes::Parking};
use serde_json::Value;

type Given = [(String, Value)];

pub(super) fn call(
    tx: &Tx,
    context: &StepContext,
    name: &str,
    operation: &str,
    sides: [&Given; 2],
    is_optional: bool,
) -> Result<Outcome> {
    let [target, input] = sides.map(|side| side.iter().cloned().collect());
    let parameters = Parameters { target, input, correspondent: context.run.reply_address.clone() };
    park(tx, context, Ask::Connector { name: name.into(), operation: operation.into(), parameters }, is_optional)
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
    Ok(Outcome::Called(Call { ask, key: format!("{}-{}", context.run.id, context.effects + 1), is_optional }))
}

pub(super) fn request_approval(
    tx: &Tx,
    context: &StepContext,
    title: &str,
    values: &Given,
    is_optional: bool,
) -> Result<Outcome> {
    let (case, _) = own_case(tx, context)?;
    let question = Question { title: title.into(), values: values.iter().cloned().collect() };
    let parking = Parking { run: context.run.id, mailbox: context.run.mailbox_id, step: context.step };
    approvals::ask(tx, context.by(), case.id, parking, &question, is_optional).map(Outcome::Asked)
}
