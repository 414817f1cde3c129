//! A Butler's effects, a file for each family. A handler checks its authority and then calls what a person calls.

mod acting;
mod cases;
mod casework;
mod forwards;
mod lookups;
mod replies;
mod services;

pub(crate) use acting::{Acting, Outcome};
use butler_ast::host::{Effect, Entity};
use mailda_base::error::{Error, Result};
use mailda_services::models::Task;
use mailda_store::Tx;

/// A handler that fails with a refusal leaves nothing behind.
pub(crate) fn perform(tx: &Tx, acting: &Acting, effect: &Effect) -> Result<Outcome> {
    let handle = || match effect {
        Effect::Lookup { entity, entity_id } => lookups::lookup(tx, acting, *entity, entity_id),
        Effect::CaseAssign { case_id, assignee, by } => cases::assign(tx, acting, case_id, assignee, *by),
        Effect::CaseClose { case_id } => cases::close(tx, acting, case_id),
        Effect::Draft { mailbox_id, subject, body, in_reply_to, cc } => {
            replies::draft(tx, acting, mailbox_id, subject, body, in_reply_to.as_deref(), cc)
        }
        Effect::Forward { contact, note, wait } => forwards::forward(tx, acting, contact, note.as_deref(), *wait),
        Effect::ConnectorCall { connector, operation, target, input, optional } => {
            services::call(tx, acting, connector, operation, [target, input], *optional)
        }
        Effect::ApprovalRequest { title, values, optional } => {
            services::request_approval(tx, acting, title, values, *optional)
        }
        Effect::Classify { model, input, labels, instructions, optional } => {
            services::prompt(tx, acting, model, Task::classify(labels, instructions.as_deref()), input, *optional)
        }
        Effect::Extract { model, input, schema, instructions, optional } => {
            services::prompt(tx, acting, model, Task::extract(schema, instructions.as_deref()), input, *optional)
        }
        Effect::Summarize { model, input, instructions, optional } => {
            services::prompt(tx, acting, model, Task::summarize(instructions.as_deref()), input, *optional)
        }
        Effect::Compose { model, input, instructions, optional } => {
            services::prompt(tx, acting, model, Task::draft(instructions), input, *optional)
        }
        Effect::Judge { model, input, criteria, optional } => {
            services::prompt(tx, acting, model, Task::evaluate(criteria), input, *optional)
        }
        Effect::SendPropose { draft, wait } => replies::propose(tx, acting, draft, *wait),
        Effect::CaseUnassign {} => cases::unassign(tx, acting),
        Effect::Label { add, remove } => casework::label(tx, acting, add, remove),
        Effect::CaseNote { text, notify } => casework::note(tx, acting, text, notify),
        Effect::CaseTask { title, assignee, due } => casework::task(tx, acting, title, assignee.as_deref(), *due),
        Effect::CaseUpsert { fields } => casework::set_fields(tx, acting, fields),
        Effect::Archive {} => casework::archive(tx, acting),
        Effect::Quarantine { reason } => casework::quarantine(tx, acting, reason),
        Effect::Route { to } => casework::route(tx, acting, to),
        Effect::TemplateRender { template, with } => replies::render(tx, acting, template, with),
    };
    match if needs_no_lock(effect) { handle() } else { tx.savepoint(handle) } {
        Err(Error::Refused(refusal)) => Ok(Outcome::Refused(*refusal)),
        outcome => outcome,
    }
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
        | Effect::Quarantine { .. }
        | Effect::TemplateRender { .. } => None,
    }
}
