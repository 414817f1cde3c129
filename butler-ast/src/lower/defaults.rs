//! What `mailda/v2` lets an author leave out or shorten. All of it is in the digest, so none of it may change.

use crate::{source::Item, v2::USUAL_PRIORITY};

/// The template that a node has for a field that is left out.
pub fn default_of(kind: &str, key: &str, entity: Option<&str>) -> Option<&'static str> {
    Some(match (kind, key, entity) {
        (_, "caseId", _) | ("lookup", "entityId", Some("case")) => "${event.case_id}",
        (_, "mailboxId", _) | ("lookup", "entityId", Some("mailbox")) => "${event.mailbox_id}",
        ("lookup", "entityId", Some("conversation")) => "${event.conversation_id}",
        ("lookup", "entityId", Some("message")) => "${event.message_id}",
        ("draft", "subject", _) => "Re: ${event.subject}",
        ("connector.call", "as", _) => "answer",
        ("approval.request", "as", _) => "approved",
        ("stop", "reason", _) => "stop",
        _ => return None,
    })
}

/// Whether writing this is the same as leaving it out.
pub(super) fn goes_without_saying(kind: &str, key: &str, value: &Item) -> bool {
    match (key, value) {
        ("working" | "handled" | "optional", Item::Bool(false)) => true,
        ("wait", Item::Bool(waits)) => *waits != (kind == "mail.forward"),
        ("priority", Item::Integer(priority)) => u64::try_from(*priority) == Ok(USUAL_PRIORITY),
        ("by", Item::Text(rota)) => rota == "load",
        _ => false,
    }
}

/// The field that a step's value is for, when that is no object.
pub(crate) fn short_field(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "wait" => "for",
        "stop" | "quarantine" => "reason",
        "case.assign" => "assignee",
        "label" => "add",
        "case.note" => "text",
        "case.task" => "title",
        "route" => "to",
        "mail.forward" => "contact",
        "approval.request" => "title",
        "reply" => "body",
        _ => return None,
    })
}
