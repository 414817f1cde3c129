//! Hands a conversation to another mailbox. The mail stays where it was filed, and the new case's events lead to it.

use contract::Relation;
use mailda_base::error::Result;
use mailda_cases::{
    Case,
    events::{self, By, Event, Kind, is_searched},
    mail::threads,
    replies, report_sheets, timeline,
};
use mailda_directory::{
    mailboxes::{self, Mailbox},
    notices::{Audience, Notice},
};
use mailda_outbound::{actions, reasons::Reason, saved_drafts, scheduling, sends};
use mailda_rules::case::Change;
use mailda_store::{Tx, audit::Audited};
use serde_json::json;

/// Gives the new case.
pub fn route(tx: &Tx, by: By, old: &mut Case, to: &Mailbox) -> Result<Case> {
    let new = Case::new(tx, to, old.correspondent.as_deref(), &old.subject);
    let new = go_on_as(tx, by, old, new, to, &[])?;
    // The case may once have been in a mailbox that was removed in favour of `to`. Reports withhold its labels and
    // fields only until it reaches `to`, so its sheet there must be made again.
    let lineage = tx.off_the_meter(|| mailboxes::with_predecessors(tx, vec![to.id]))?;
    for removed in lineage.into_iter().filter(|id| *id != to.id) {
        tx.off_the_meter(|| report_sheets::empty_at(tx, removed, new.number.unwrap_or_default()))?;
    }
    Notice::Unassigned.give(tx, Audience::Holders(to.id, Relation::SendPropose), new.id.as_str(), tx.now)?;
    Ok(new)
}

/// The events that say how a case has come to stand as it does.
const STANDING: &[Kind] = &[
    Kind::Assigned,
    Kind::Unassigned,
    Kind::Closed,
    Kind::Reopened,
    Kind::Archived,
    Kind::Quarantined,
    Kind::Restored,
    Kind::Snoozed,
    Kind::Woke,
];

/// For a case whose mailbox is being removed. It stands as it stood, and neither staff nor Butlers are told.
pub fn relocate(tx: &Tx, by: By, old: &mut Case, to: &Mailbox) -> Result {
    let before = old.facts();
    let new = Case {
        created_at: old.created_at,
        active_at: old.active_at,
        ..Case::new(tx, to, old.correspondent.as_deref(), &old.subject)
    };
    let clocks = mailda_cases::targets::clocks(tx, old.id)?;
    let mut new = go_on_as(tx, by.as_history(true).overriding_holder(true), old, new, to, STANDING)?;
    events::count_closings_in(tx, new.id, old.id)?;
    new.inherit_state(tx, &before)?;
    mailda_cases::targets::put_back(tx, new.id, &clocks)
}

/// The new case gets the conversation, and any events of the kinds in `also`.
fn go_on_as(tx: &Tx, by: By, old: &mut Case, new: Case, to: &Mailbox, also: &[Kind]) -> Result<Case> {
    let change = Change::Route { mailbox: &to.address, successor: new.id };
    old.check(by, &change)?;
    actions::cancel_butler_replies(tx, old.id, by, Reason::Routed)?;
    let new = Case { number: old.number, requester: old.requester.clone(), message_count: old.message_count, ..new };
    let new = new.insert(tx)?;
    carry_conversation(tx, old, &new, also)?;
    mailda_cases::targets::route(tx, old.id, new.id)?;
    mailda_cases::agents::pass_on(tx, old.id, new.id)?;
    new.inherit_labels(tx, old)?;
    new.inherit_fields(tx, &to.profile.0, old)?;
    new.inherit_tasks(tx, old)?;
    mailda_cases::mentions::move_to_case(tx, old.id, new.id)?;
    saved_drafts::move_to_case(tx, old.id, new.id)?;
    replies::note_turn(tx, new.id)?;
    Event::detailed(Kind::RoutedHere, by, &old.mailbox).record(tx, new.id)?;

    old.apply(tx, by, &change)?;
    scheduling::hold_if_overtaken(tx, old.id)?;
    // It lets another mailbox's members read this one's mail.
    tx.audit(
        by.name(),
        Audited::CaseRouted,
        old.id.as_str(),
        json!({"from": old.mailbox, "to": to.address, "case": new.id}),
    )?;
    Ok(new)
}

fn carry_conversation(tx: &Tx, old: &Case, new: &Case, also: &[Kind]) -> Result {
    let mut foreign = Vec::new();
    for send in sends::all_of_case(tx, old.id)? {
        if !send.is_shown_on(tx, old)? {
            foreign.push(send.id);
        }
    }
    let is_foreign = |id: &str| foreign.iter().any(|send| send.as_str() == id);
    let mut entries = timeline::all(tx, old.id)?;
    entries.retain(|entry| entry.is_conversation() || also.contains(&entry.kind));
    entries.retain(|entry| !entry.about_id.as_deref().is_some_and(is_foreign));
    for (seq, entry) in (1..).zip(&entries) {
        entry.carry_to(tx, new.id, seq)?;
        if let Some(id) = entry.about_id.as_ref().filter(|_| is_searched(entry.kind, entry.note_ciphertext.is_some())) {
            mailda_cases::search_backlog::add(tx, new.id, id, entry.at)?;
        }
    }
    let carried = Vec::from_iter(entries.iter().filter_map(|entry| entry.about_id.as_deref()));
    for (id, at) in sends::sent_among(tx, &carried)? {
        mailda_cases::search_backlog::add(tx, new.id, id.as_str(), at)?;
    }
    threads::route(tx, old, new)
}
