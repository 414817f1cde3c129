//! Hands a conversation to another mailbox. The mail stays where it was filed, and the new case's events lead to it.

use contract::{CaseState, Relation, SendState};
use mailda_base::error::{Result, conflict};
use mailda_cases::{
    Case, events,
    events::{By, Event, Kind},
    replies, timeline,
};
use mailda_directory::{
    mailboxes::Mailbox,
    notices::{Audience, Notice},
};
use mailda_outbound::{actions, reasons::Reason, sends};
use mailda_store::{Json, Tx, audit::Audited};
use runtime_ids::CaseId;
use serde_json::json;

/// Gives the new case.
pub fn route(tx: &Tx, by: By, old: &Case, to: &Mailbox) -> Result<Case> {
    old.require_not_routed()?;
    if to.id == old.mailbox_id {
        let what = format!("the case is in {} already", to.address);
        return Err(conflict("E_SAME_MAILBOX", what, "Routing hands it to another team.", "Name another mailbox."));
    }
    actions::cancel_butler_replies(tx, old.id, by, Reason::Routed)?;
    let new = Case::new(tx, to, old.correspondent.as_deref(), &old.subject);
    let new = Case { number: old.number, requester: old.requester.clone(), message_count: old.message_count, ..new }
        .insert(tx)?;
    carry_conversation(tx, old, &new)?;
    mailda_cases::agents::pass_on(tx, old.id, new.id)?;
    new.inherit_labels(tx, old)?;
    new.inherit_fields(tx, &to.profile.0, old)?;
    new.inherit_tasks(tx, old)?;
    replies::note_turn(tx, new.id)?;
    Event::detailed(Kind::RoutedHere, by, &old.mailbox).record(tx, new.id)?;

    old.change(tx, CaseState::Closed, Event::detailed(Kind::RoutedAway, by, &to.address))?;
    tx.execute("UPDATE cases SET routed_to_id = $2 WHERE id = $1", &[&old.id, &new.id])?;
    Notice::Unassigned.give(tx, Audience::Holders(to.id, Relation::SendPropose), new.id.as_str(), tx.now)?;
    // It lets another mailbox's members read this one's mail.
    tx.audit(
        by.name(),
        Audited::CaseRouted,
        old.id.as_str(),
        json!({"from": old.mailbox, "to": to.address, "case": new.id}),
    )?;
    Ok(new)
}

fn carry_conversation(tx: &Tx, old: &Case, new: &Case) -> Result {
    let sends = sends::all_of_case(tx, old.id)?;
    // A Butler's send from a third mailbox is not this one's to show.
    let is_foreign =
        |id: &str| sends.iter().any(|send| send.id.as_str() == id && send.draft.mailbox_id != old.mailbox_id);
    let mut entries = timeline::all(tx, old.id)?;
    entries.retain(|entry| entry.is_conversation() && !entry.about_id.as_deref().is_some_and(is_foreign));
    for (seq, entry) in (1..).zip(&entries) {
        entry.carry_to(tx, new.id, seq)?;
        if let (Some(id), Kind::Received | Kind::CopyFiled | Kind::Noted) = (&entry.about_id, entry.kind) {
            events::make_searchable(tx, new.id, id, entry.at)?;
        }
    }
    let carried = Vec::from_iter(entries.iter().filter_map(|entry| entry.about_id.as_deref()));
    let sql = "SELECT id, created_at FROM sends WHERE id IN (SELECT value FROM json_each($1)) AND state = $2";
    for (id, at) in tx.rows::<(String, _)>(sql, &[&Json(carried), &SendState::Sent])? {
        events::make_searchable(tx, new.id, &id, at)?;
    }
    share_thread(tx, old, new)
}

/// Lets a reply find the case by either mailbox's address.
fn share_thread(tx: &Tx, old: &Case, new: &Case) -> Result {
    tx.execute(
        "INSERT INTO message_ids (mailbox_id, header_id, fingerprint, case_id, message_id)
         SELECT $3, header_id, fingerprint, $4, message_id FROM message_ids WHERE mailbox_id = $1 AND case_id = $2
         ON CONFLICT DO NOTHING",
        &[&old.mailbox_id, &old.id, &new.mailbox_id, &new.id],
    )?;
    share_participants(tx, old.id, new.id)
}

pub(crate) fn share_participants(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    let sql = "INSERT INTO participants (case_id, address) SELECT $2, address FROM participants WHERE case_id = $1 ON CONFLICT DO NOTHING";
    tx.execute(sql, &[&from, &to])
}
