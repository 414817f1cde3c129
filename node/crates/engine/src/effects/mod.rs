//! A Butler's effects, a file for each family. A handler checks its authority and then calls what a person calls.

mod cases;
mod casework;
mod context;
mod forwards;
mod lookups;
mod marks;
mod replies;
mod services;
mod sorters;
mod times;

use butler_ast::host::{Effect, Entity};
pub(crate) use context::{Outcome, StepContext};
use contract::Relation;
use mailda_base::error::{Error, Result};
use mailda_cases::MERGED;
use mailda_services::models::Task;
use mailda_store::Tx;
use times::When;

/// A handler that fails with a refusal leaves nothing behind.
pub(crate) fn perform(tx: &Tx, context: &StepContext, effect: &Effect) -> Result<Outcome> {
    let handle = || match effect {
        Effect::Lookup { entity, entity_id } => lookups::lookup(tx, context, *entity, entity_id),
        Effect::CaseAssign { case_id, assignee, by } => cases::assign(tx, context, case_id, assignee, *by),
        Effect::CaseClose { case_id } => cases::close(tx, context, case_id),
        Effect::Draft { mailbox_id, subject, body, format, in_reply_to, cc, answers } => {
            let parent = in_reply_to.as_deref();
            let is_markdown = *format == butler_ast::v2::TextFormat::Markdown;
            let letter = replies::Letter { subject, body, parent, cc, is_answer: *answers, is_markdown, picked: None };
            replies::draft(tx, context, mailbox_id, letter)
        }
        Effect::Forward { contact, note, wait } => forwards::forward(tx, context, contact, note.as_deref(), *wait),
        Effect::ConnectorCall { connector, operation, target, input, once, optional } => {
            services::call(tx, context, connector, operation, [target, input], once.as_deref(), *optional)
        }
        Effect::ApprovalRequest { title, values, team, optional } => {
            services::request_approval(tx, context, title, values, team.as_deref(), *optional)
        }
        Effect::Sort { sorter } => sorters::sort(tx, context, sorter),
        Effect::SorterDraft { sorter, template } => sorters::draft(tx, context, sorter, template),
        Effect::Classify { model, input, labels, labels_from, instructions, optional } => {
            let labels = labels_from.as_ref().map_or_else(|| Ok(labels.clone()), services::labels_in)?;
            services::prompt(tx, context, model, Task::classify(&labels, instructions.as_deref()), input, *optional)
        }
        Effect::Extract { model, input, schema, instructions, optional } => {
            services::prompt(tx, context, model, Task::extract(schema, instructions.as_deref()), input, *optional)
        }
        Effect::Summarize { model, input, instructions, optional } => {
            services::prompt(tx, context, model, Task::summarize(instructions.as_deref()), input, *optional)
        }
        Effect::Compose { model, input, instructions, optional } => {
            services::prompt(tx, context, model, Task::draft(instructions), input, *optional)
        }
        Effect::Judge { model, input, criteria, optional } => {
            services::prompt(tx, context, model, Task::evaluate(criteria), input, *optional)
        }
        Effect::SendPropose { draft, wait } => replies::propose(tx, context, draft, *wait),
        Effect::CaseUnassign {} => cases::unassign(tx, context),
        Effect::Label { add, remove } => casework::label(tx, context, add, remove),
        Effect::CaseNote { text, notify } => casework::note(tx, context, text, notify),
        Effect::CaseTask { title, assignee, due } => casework::task(tx, context, title, assignee.as_deref(), *due),
        Effect::CaseUpsert { fields } => casework::set_fields(tx, context, fields),
        Effect::Archive {} => casework::archive(tx, context),
        Effect::Snooze { span, until, at_most, working } => {
            times::snooze(tx, context, &When { span, until, at_most: *at_most, working: *working })
        }
        Effect::WaitUntil { span, until, at_most, working } => {
            times::wait(tx, context, &When { span, until, at_most: *at_most, working: *working })
        }
        Effect::StayClosed {} => casework::stay_closed(tx, context),
        Effect::Quarantine { reason } => casework::quarantine(tx, context, reason),
        Effect::Route { to } => casework::route(tx, context, to),
        Effect::TemplateRender { template, with } => replies::render(tx, context, template, with),
    };
    let outcome = match effect {
        _ if needs_no_lock(effect) => handle(),
        _ if tx.off_the_meter(|| mailda_cases::fate(tx, context.run.case_id))?.as_deref() == Some(MERGED) => {
            Ok(Outcome::Stopped(MERGED.into()))
        }
        Effect::Lookup { .. } => tx.savepoint(handle),
        _ => require_reader(tx, context).and_then(|()| tx.savepoint(handle)),
    };
    match outcome {
        Err(Error::Refused(refusal)) => Ok(Outcome::Refused(*refusal)),
        outcome => outcome,
    }
}

/// A run of `mailda/v2` holds its mail, and any effect could put that where its publisher can still read it.
fn require_reader(tx: &Tx, context: &StepContext) -> Result {
    if context.is_v1() {
        return Ok(());
    }
    tx.off_the_meter(|| context.authority.require(tx, context.run.mailbox_id.as_str(), Relation::ContentRead)).map(drop)
}

/// These change nothing and can be slow, so they are done before the write lock is taken.
pub(crate) fn needs_no_lock(effect: &Effect) -> bool {
    matches!(effect, Effect::Lookup { entity: Entity::Message, .. } | Effect::TemplateRender { .. })
}

/// What an effect changes that need not be in the run's mailbox.
pub(crate) enum Other<'a> {
    Case(&'a str),
    Mailbox(&'a str),
}

pub(crate) fn reaches(effect: &Effect) -> Option<Other<'_>> {
    match effect {
        Effect::CaseAssign { case_id, .. } | Effect::CaseClose { case_id } => Some(Other::Case(case_id)),
        Effect::Route { to } => Some(Other::Mailbox(to)),
        Effect::Lookup { .. }
        | Effect::Draft { .. }
        | Effect::SendPropose { .. }
        | Effect::Forward { .. }
        | Effect::ConnectorCall { .. }
        | Effect::ApprovalRequest { .. }
        | Effect::Sort { .. }
        | Effect::SorterDraft { .. }
        | Effect::Classify { .. }
        | Effect::Extract { .. }
        | Effect::Summarize { .. }
        | Effect::Compose { .. }
        | Effect::Judge { .. }
        | Effect::CaseUnassign {}
        | Effect::Label { .. }
        | Effect::CaseNote { .. }
        | Effect::CaseTask { .. }
        | Effect::CaseUpsert { .. }
        | Effect::Archive {}
        | Effect::Snooze { .. }
        | Effect::WaitUntil { .. }
        | Effect::StayClosed {}
        | Effect::Quarantine { .. }
        | Effect::TemplateRender { .. } => None,
    }
}
