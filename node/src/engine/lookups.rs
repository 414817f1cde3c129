//! What a `lookup` reads.

use super::{
    effects::{Effects, draft_value, holder},
    journal::Entry,
    trigger::moment,
};
use crate::{
    cases::Case,
    directory::settings::Settings,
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
    outbound::{drafts::Draft, sends},
    store::Tx,
};
use butler_ast::Entity;
use contract::Relation;
use std::collections::BTreeMap;

impl Effects<'_> {
    pub(super) fn lookup(&self, tx: &Tx, entity: Entity, id: &str) -> Result<Option<Entry>> {
        let found = |case: Option<Case>| {
            let case = case.ok_or_else(|| no_such(entity.as_str(), id))?;
            self.authority.require(tx, case.mailbox_id.as_str(), Relation::MetadataRead).map(|_| case)
        };
        let mut bytes_read = 0;
        let value = match entity {
            Entity::Draft => draft_value(Draft::of_run(tx, id, self.run.id)?),
            Entity::Case => case_value(tx, found(Case::find(tx, id)?)?)?,
            Entity::Conversation => {
                let case = found(Case::of_conversation(tx, id)?)?;
                records::Conversation {
                    id: id.into(),
                    created_at: case.created_at.to_string(),
                    message_count: case.message_count,
                }
                .into_value()
            }
            Entity::Mailbox => {
                let mailbox = self.authority.require(tx, id, Relation::MetadataRead)?;
                records::Mailbox { id: mailbox.id.to_string(), address: mailbox.address }.into_value()
            }
            _ => {
                let message = Message::find(tx, id)?.ok_or_else(|| no_such("message", id))?;
                self.authority.require(tx, message.mailbox_id.as_str(), Relation::ContentRead)?;
                if self.most_bytes.is_some_and(|most| message.bytes > most) {
                    return Ok(None);
                }
                bytes_read = message.bytes;
                message_value(&message.raw(tx)?, message)
            }
        };
        Ok(Some(Entry::Done {
            said: format!("read {}", value.get("id").and_then(Value::text).unwrap_or_default()),
            value,
            bytes_read,
        }))
    }
}

fn case_value(tx: &Tx, case: Case) -> Result<Value> {
    // One query for both, which keeps the node within its price.
    let (replies, settings): (sends::Replies, Settings) =
        tx.one(&format!("SELECT *, ({}) FROM ({})", Settings::SELECT, sends::Replies::SELECT), &[&case.id])?;
    let case = records::Case {
        id: case.id.to_string(),
        conversation_id: case.conversation_id.to_string(),
        mailbox_id: case.mailbox_id.to_string(),
        state: case.state.to_string(),
        assignee: holder(&case),
        created_at: case.created_at.to_string(),
        last_message_id: case.last_message_id.map(|id| id.to_string()),
        answered: replies.last_by_a_person.is_some(),
        seconds_since_answer: replies.last_by_a_person.map(|at| tx.now.seconds() - at.seconds()),
        seconds_unanswered: replies.unanswered_since.map(|at| tx.now.seconds() - at.seconds()),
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
