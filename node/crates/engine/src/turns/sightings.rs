//! What each event looked like before any Butler had its turn. Only a sandbox keeps this, to test a promise on it.

use crate::{Programs, values};
use butler_ast::v2::Event as Trigger;
use mailda_base::error::Result;
use mailda_cases::{Case, mail::messages::Message, occasions::Occasion};
use mailda_language::{
    records::{Readable, v2},
    value::Value,
};
use mailda_store::Tx;

#[derive(Clone)]
pub struct Sighting {
    /// The occasion's.
    pub id: String,
    pub occasion: Occasion,
    /// The address of its case's mailbox.
    pub mailbox: String,
    pub event: Value,
}

/// Does nothing unless the programs are being watched, or if the occasion has been seen or its case routed.
pub fn note(tx: &Tx, programs: &Programs, id: &str, occasion: &Occasion) -> Result {
    if programs.sightings.lock().as_ref().is_none_or(|seen| seen.iter().any(|sighting| sighting.id == id)) {
        return Ok(());
    }
    let case = Case::get(tx, occasion.case)?;
    if case.routed_to.is_some() {
        return Ok(());
    }
    let message = occasion.message.map_or_else(|| case.newest_of_requester(tx), |id| Ok(Some(id)))?;
    let message = message.map(|id| Message::get(tx, id)).transpose()?;
    let customer = crate::customers::of(tx, &case, message.as_ref())?;
    let (mut fields, _) = values::fields_of_event(tx, occasion, &case, values::Source::whole(message.as_ref()))?;
    fields.insert("customer".into(), customer.into_value());
    let trigger = Trigger::named(&occasion.trigger);
    fields.retain(|name, _| v2::triggers_with(name).is_none_or(|with| trigger.is_some_and(|it| with.contains(&it))));
    let sighting =
        Sighting { id: id.into(), occasion: occasion.clone(), mailbox: case.mailbox, event: Value::object(fields) };
    programs.sightings.lock().get_or_insert_default().push(sighting);
    Ok(())
}

impl Programs {
    /// Keeps each sighting from now on, and forgets earlier ones.
    pub fn watch(&self) {
        *self.sightings.lock() = Some(Vec::new());
    }

    /// Oldest first.
    pub fn sightings(&self) -> Vec<Sighting> {
        self.sightings.lock().clone().unwrap_or_default()
    }
}
