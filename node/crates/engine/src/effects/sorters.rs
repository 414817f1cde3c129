//! `sort`, which parks the run, and `sorter.draft`.

use super::{Outcome, StepContext, replies, services};
use crate::templates;
use butler_ast::v2::Event;
use contract::Relation;
use mailda_base::error::{Result, no_such};
use mailda_language::{template::Rendered, value::Value};
use mailda_services::Ask;
use mailda_sorting::{Question, choices::Choice};
use mailda_store::Tx;
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::collections::BTreeMap;

/// Where a draft's text comes from, if it is a Sorter's reply.
pub(super) struct Picked<'a> {
    pub(super) sorter: &'a str,
    pub(super) template: &'a str,
    pub(super) is_spot_check: bool,
}

pub(super) fn sort(tx: &Tx, context: &StepContext, name: &str) -> Result<Outcome> {
    let holds = |field| context.event.get(field) == Some(&Value::Bool(true));
    let [subject, text] = ["subject", "new_text"].map(|field| context.event_text(field).unwrap_or_default());
    let is_a_later_message = context.run.trigger() == Event::MailReceived.as_str() && !holds("is_new_case");
    let ask = Ask::Sorter {
        name: name.into(),
        question: Question::new(&subject, &text).as_str().into(),
        is_first: context.run.message_id.is_some() && !holds("is_automated") && !is_a_later_message,
    };
    services::park(tx, context, ask, false)
}

pub(super) fn draft(tx: &Tx, context: &StepContext, sorter: &str, template: &str) -> Result<Outcome> {
    let mailbox = context.authority.require(tx, context.run.mailbox_id.as_str(), Relation::SendPropose)?;
    if !Sorter::usable(tx, sorter, &mailbox)?.templates.iter().any(|listed| listed == template) {
        return Err(no_such("template", template));
    }
    let Rendered { subject, body, markdown, work } =
        templates::render(tx, template, &mailbox, context.event.clone(), BTreeMap::new())?;
    let choice = Choice { sorter, message: replies::own_message(context)?, answer: template };
    let recipient = context.run.reply_address.as_deref().unwrap_or_default();
    // Two messages can both be sorted before either has its reply.
    let may_leave_alone = choice.note_reply(tx, recipient)? && !choice.is_a_repeat(tx, recipient)?;
    let picked = Some(Picked { sorter, template, is_spot_check: !may_leave_alone });
    let (is_markdown, body) = (markdown.is_some(), markdown.unwrap_or(body));
    let letter =
        replies::Letter { subject: &subject, body: &body, parent: None, cc: &[], is_answer: true, is_markdown, picked };
    Ok(match replies::draft(tx, context, mailbox.id.as_str(), letter)? {
        Outcome::Done { value, said, .. } => Outcome::Done { value, bytes_read: work, said },
        other => other,
    })
}
