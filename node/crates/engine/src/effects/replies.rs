//! `template.render`, `draft` and `mail.send.propose`.

use super::{
    context::{Outcome, StepContext},
    sorters::Picked,
};
use crate::templates;
use butler_ast::wording::quote;
use contract::{RefusalKind, Relation, SendState, WaitingOn};
use mailda_base::error::{Result, conflict, no_such};
use mailda_cases::{Case, mail::messages::Message, replies};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{records, records::Readable, template::Rendered, value::Value};
use mailda_outbound::{
    drafts::{Draft, Recipients, collapse_reply_prefixes},
    seal::{Origin, Proposal, seal},
};
use mailda_rules::case::Change;
use mailda_store::{Json, Tx};
use mailda_versions::frozen::services::Contact;
use runtime_ids::{DraftId, MessageId};

pub(super) fn render(
    tx: &Tx,
    context: &StepContext,
    name: &str,
    with: &[(String, serde_json::Value)],
) -> Result<Outcome> {
    let given =
        with.iter().map(|(name, value)| Ok((name.clone(), Value::try_from(value.clone())?))).collect::<Result<_>>()?;
    let mailbox = Mailbox::named(tx, context.run.mailbox_id.as_str())?;
    let Rendered { subject, body, markdown, work } =
        templates::render(tx, name, &mailbox, context.event.clone(), given)?;
    let said = format!("filled in {}", quote(name));
    Ok(Outcome::Done { value: records::v2::Rendered { subject, body, markdown }.into_value(), bytes_read: work, said })
}

/// What a step says of its reply.
pub(super) struct Letter<'a> {
    pub(super) subject: &'a str,
    pub(super) body: &'a str,
    /// The id of the message to thread under, if it is not the run's own.
    pub(super) parent: Option<&'a str>,
    /// The names of Contacts.
    pub(super) cc: &'a [String],
    pub(super) is_answer: bool,
    pub(super) is_markdown: bool,
    pub(super) picked: Option<Picked<'a>>,
}

/// The one place where a Butler's reply gets its recipient, and no parameter reaches it.
pub(super) fn draft(tx: &Tx, context: &StepContext, mailbox: &str, letter: Letter) -> Result<Outcome> {
    let Letter { subject, body, parent: named_parent, cc: contacts, is_answer, is_markdown, picked } = letter;
    let mailbox = context.authority.require(tx, mailbox, Relation::SendPropose)?;
    require_written_by_a_person(context.event)?;
    let message = own_message(context)?;
    let recipient = context.run.reply_address.clone().unwrap_or_default();
    let copied = match contacts {
        [] => Vec::new(),
        names => Contact::addresses(tx, names, &mailbox)?,
    };
    let mut options = super::marks::draft_options(tx, context, &mailbox, None)?;
    options.is_answer = is_answer;
    options.is_markdown = is_markdown;
    picked.map_or(Ok(()), |picked| super::marks::add_picked(tx, context, &mut options, &picked))?;
    let draft = Draft {
        id: DraftId::mint(),
        mailbox_id: mailbox.id,
        run_id: Some(context.run.id),
        parent_id: Some(parent(tx, context, message, named_parent)?),
        from: sender(tx, &mailbox, message)?,
        recipients: Json(Recipients::new(&[recipient], &copied, &[])?),
        subject: collapse_reply_prefixes(subject),
        options: Json(options),
    };
    let draft = draft.store(tx, body)?;
    let said = format!("drafted {} to {}", quote(&draft.subject), draft.recipients.0.to.join(", "));
    Ok(Outcome::Done { value: draft_value(draft), bytes_read: 0, said })
}

/// The alias that was written to. A step's price does not depend on whether its mailbox has any.
fn sender(tx: &Tx, mailbox: &Mailbox, message: MessageId) -> Result<String> {
    let has_aliases = mailbox.addresses.0.len() > 1;
    let message = if has_aliases { tx.off_the_meter(|| Message::find(tx, message.as_str()))? } else { None };
    mailbox.sender_for(message.and_then(|message| message.alias).as_deref())
}

pub(super) fn own_message(context: &StepContext) -> Result<MessageId> {
    context.run.message_id.ok_or_else(|| {
        let why = "A Butler answers or forwards the requester's newest message.";
        let fix = "Guard on `event.message_id and not event.is_automated`.";
        conflict("no_message", "no person has written on this case as its requester", why, fix)
    })
}

/// Only an event that says so outright passes.
fn require_written_by_a_person(event: &Value) -> Result {
    let reason = match event.get("automated_reason") {
        Some(Value::Null) => return Ok(()),
        reason => reason.and_then(Value::text).unwrap_or("for all that is known".into()),
    };
    Err(conflict(
        "automated_sender",
        format!("the message is automated ({reason})"),
        "Two programs that answer each other never stop.",
        "Guard on `not event.is_automated` to end such runs quietly.",
    ))
}

fn parent(tx: &Tx, context: &StepContext, own: MessageId, named: Option<&str>) -> Result<MessageId> {
    let Some(id) = named.filter(|id| *id != own.as_str()) else { return Ok(own) };
    match Message::find(tx, id)? {
        Some(parent) if context.authority.is_granted(tx, parent.mailbox_id.as_str(), Relation::ContentRead)? => {
            Ok(parent.id)
        }
        _ => Err(no_such("parent", id)),
    }
}

pub(super) fn propose(tx: &Tx, context: &StepContext, draft: &str, waits: bool) -> Result<Outcome> {
    let draft = Draft::of_run(tx, draft, context.run.id)?;
    let mailbox = context.authority.require(tx, draft.mailbox_id.as_str(), Relation::SendPropose)?.address;
    send(tx, context, draft, mailbox, &Case::get(tx, context.run.case_id)?, waits)
}

pub(super) fn send(
    tx: &Tx,
    context: &StepContext,
    draft: Draft,
    mailbox: String,
    case: &Case,
    waits: bool,
) -> Result<Outcome> {
    let StepContext { run, step, .. } = *context;
    let origin = Origin::Butler { sponsor: &run.publisher, step: waits.then_some(step) };
    case.check(context.by_on(case), &Change::Send)?;
    // Had the run been quicker, that answer would have cancelled this one.
    let is_late = context.is_first_response && !draft.is_a_forward() && case.waiting_on == WaitingOn::Them;
    if is_late && tx.off_the_meter(|| replies::is_answered_by_a_person(tx, case.id, own_message(context)?))? {
        return Ok(Outcome::done("left unsent, since a person has answered already".into()));
    }
    let send = seal(tx, Proposal { draft, mailbox, case, author: &run.butler, origin })?;
    let reason = send.reason.map(|reason| reason.to_string()).unwrap_or_default();
    Ok(match send.state {
        SendState::Queued => Outcome::done(format!("{} was queued unattended", send.id)),
        state if !waits => Outcome::done(format!("{} is {state}: {reason}", send.id)),
        SendState::Awaiting => Outcome::Parked { send: send.id, reason },
        _ => Outcome::Refused(RefusalKind::Conflict.refusal(
            &reason,
            format!("{} was withheld", send.id),
            "A policy does not let it go.",
            format!("`mailda send show {}` says by what.", send.id),
        )),
    })
}

pub(super) fn draft_value(draft: Draft) -> Value {
    let id = draft.id.to_string();
    let mailbox_id = draft.mailbox_id.to_string();
    records::Draft { draft_id: id.clone(), id, mailbox_id, subject: draft.subject, to: draft.recipients.0.to }
        .into_value()
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn an_event_that_does_not_say_that_a_person_wrote_it_gets_no_reply() {
        let passes = |event| require_written_by_a_person(&Value::try_from(event).unwrap()).is_ok();
        assert!(passes(json!({"automated_reason": null})));
        assert!(!passes(json!({})) && !passes(json!({"automated_reason": "list"})));
        assert!(!passes(json!({"automated_reason": []})));
    }
}
