//! What a `lookup` reads.

use super::{Outcome, StepContext, replies::draft_value};
use crate::values;
use butler_ast::host::Entity;
use contract::Relation;
use mailda_base::error::{Result, no_such};
use mailda_cases::{Case, mail::messages::Message};
use mailda_language::{records, records::Readable, value::Value};
use mailda_outbound::drafts::Draft;
use mailda_store::Tx;

pub(super) fn lookup(tx: &Tx, context: &StepContext, entity: Entity, id: &str) -> Result<Outcome> {
    let readable = |noun, case: Option<Case>| {
        let case = case.ok_or_else(|| no_such(noun, id))?;
        context.authority.require(tx, case.mailbox_id.as_str(), Relation::MetadataRead).map(|_| case)
    };
    let mut bytes_read = 0;
    let value = match entity {
        Entity::Draft => draft_value(Draft::of_run(tx, id, context.run.id)?),
        Entity::Case if context.is_v1() => values::case(tx, &readable("case", Case::find(tx, id)?)?)?.0.into_value(),
        Entity::Case => {
            let case = Case::find(tx, id)?.ok_or_else(|| no_such("case", id))?;
            values::case_of_v2(tx, &case, context.authority.require_sight(tx, case.mailbox_id.as_str())?)?
                .0
                .into_value()
        }
        Entity::Conversation => {
            let Case { created_at, message_count, .. } = readable("conversation", Case::of_conversation(tx, id)?)?;
            records::Conversation { id: id.into(), created_at: created_at.to_string(), message_count }.into_value()
        }
        Entity::Mailbox => {
            let mailbox = context.authority.require(tx, id, Relation::MetadataRead)?;
            records::Mailbox { id: mailbox.id.to_string(), address: mailbox.address }.into_value()
        }
        Entity::Message => {
            let message = Message::find(tx, id)?.ok_or_else(|| no_such("message", id))?;
            // The run's own message may have been routed here from a mailbox that it cannot read.
            let mailbox = if context.run.message_id == Some(message.id) && !context.is_v1() {
                context.run.mailbox_id
            } else {
                message.mailbox_id
            };
            context.authority.require(tx, mailbox.as_str(), Relation::ContentRead)?;
            if context.most_bytes.is_some_and(|most| message.bytes > most) {
                return Ok(Outcome::Postponed);
            }
            bytes_read = message.bytes;
            values::message(tx, &message)?.into_value()
        }
    };
    let said = format!("read {}", value.get("id").and_then(Value::text).unwrap_or_default());
    Ok(Outcome::Done { value, bytes_read, said })
}
