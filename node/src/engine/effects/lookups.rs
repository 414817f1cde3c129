//! What a `lookup` reads.

use super::{
    acting::{Acting, Outcome},
    cases::holder,
    replies::draft_value,
};
use crate::{
    cases::{Case, replies::Replies},
    clock::Time,
    directory::settings::Settings,
    engine::trigger::moment,
    error::{Result, no_such},
    language::{
        records::{self, Readable},
        value::Value,
    },
    mail::{
        headers,
        messages::{self, Message},
        mime::{self, MimePart},
        parts::Parts,
    },
    outbound::drafts::Draft,
    store::Tx,
};
use butler_ast::host::Entity;
use contract::Relation;
use std::collections::BTreeMap;

pub(super) fn lookup(tx: &Tx, acting: &Acting, entity: Entity, id: &str) -> Result<Outcome> {
    let readable = |noun, case: Option<Case>| {
        let case = case.ok_or_else(|| no_such(noun, id))?;
        acting.authority.require(tx, case.mailbox_id.as_str(), Relation::MetadataRead).map(|_| case)
    };
    let mut bytes_read = 0;
    let value = match entity {
        Entity::Draft => draft_value(Draft::of_run(tx, id, acting.run.id)?),
        Entity::Case => case_value(tx, readable("case", Case::find(tx, id)?)?)?,
        Entity::Conversation => {
            let Case { created_at, message_count, .. } = readable("conversation", Case::of_conversation(tx, id)?)?;
            records::Conversation { id: id.into(), created_at: created_at.to_string(), message_count }.into_value()
        }
        Entity::Mailbox => {
            let mailbox = acting.authority.require(tx, id, Relation::MetadataRead)?;
            records::Mailbox { id: mailbox.id.to_string(), address: mailbox.address }.into_value()
        }
        Entity::Message => {
            let message = Message::find(tx, id)?.ok_or_else(|| no_such("message", id))?;
            acting.authority.require(tx, message.mailbox_id.as_str(), Relation::ContentRead)?;
            if acting.most_bytes.is_some_and(|most| message.bytes > most) {
                return Ok(Outcome::Postponed);
            }
            bytes_read = message.bytes;
            message_value(&message.raw(tx)?, message)
        }
    };
    let said = format!("read {}", value.get("id").and_then(Value::text).unwrap_or_default());
    Ok(Outcome::Done { value, bytes_read, said })
}

fn case_value(tx: &Tx, case: Case) -> Result<Value> {
    // One query for both, which keeps the node within its price.
    let (replies, settings): (Replies, Settings) =
        tx.one(&format!("SELECT replies.*, ({}) FROM ({}) replies", Settings::SELECT, Replies::SELECT), &[&case.id])?;
    // A transaction that began after this one may have had the mailbox first.
    let seconds_since = |at: Time| (tx.now.seconds() - at.seconds()).max(0);
    let case = records::Case {
        id: case.id.to_string(),
        conversation_id: case.conversation_id.to_string(),
        mailbox_id: case.mailbox_id.to_string(),
        state: case.state.to_string(),
        assignee: holder(&case),
        created_at: case.created_at.to_string(),
        last_message_id: case.last_message_id.map(|id| id.to_string()),
        answered: replies.last_by_a_person.is_some(),
        seconds_since_answer: replies.last_by_a_person.map(seconds_since),
        seconds_unanswered: replies.unanswered_since.map(seconds_since),
        butler_replied: replies.by_a_butler,
        now: moment(tx.now, &settings.time_zone()),
    };
    Ok(case.into_value())
}

fn message_value(raw: &[u8], message: Message) -> Value {
    let lines = mime::with_line_feeds(raw);
    let mime = MimePart::new(&lines);
    let parts = Parts::of(&mime);
    let ((mut text, _), attachments) = (messages::text(&parts, None), messages::attachments(&parts));
    text.truncate(text.floor_char_boundary(budgets::EMAIL_MAX_LOOKUP_TEXT_BYTES.size()));
    let mut headers = BTreeMap::new();
    for header in mime.head.headers() {
        let name = header.name().to_lowercase().replace('-', "_");
        let raw = headers::raw(&mime.head, header);
        headers.entry(name).or_insert_with(|| headers::text_beside(raw, parts.label_for(raw)).into_value());
    }
    let attachment = |file: contract::response::Attachment| records::Attachment {
        filename: file.filename.unwrap_or_default(),
        content_type: file.content_type,
        bytes: file.bytes as i64,
    };
    let message = records::Message {
        id: message.id.to_string(),
        conversation_id: message.conversation_id.to_string(),
        subject: message.subject,
        from: message.from,
        received_at: message.received_at.to_string(),
        text,
        headers,
        attachments: attachments.into_iter().map(attachment).collect(),
    };
    message.into_value()
}
