//! Merging and splitting, which move mail between the cases of one mailbox.

use contract::{CaseState, Folder};
use mailda_base::error::{Result, conflict};
use mailda_cases::{
    Case,
    assignment::Choice,
    events::{self, By, Event, Kind},
    mail::{messages, messages::Message, threads},
    regrouping::{blank, hand_over, mark_as_merged, recount},
    targets, timeline,
    timeline::Entry,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_outbound::{saved_drafts, sends};
use mailda_rules::case::Change;
use mailda_store::Tx;
use runtime_ids::CaseId;

pub fn merge(tx: &Tx, by: By, mut case: Case, mut into: Case) -> Result {
    if case.id == into.id {
        let why = "A case is merged into another.";
        return Err(conflict("E_CANNOT_MERGE", "those are one case", why, "Name two cases of one mailbox."));
    }
    let target = into.facts();
    let change = Change::MergeInto(&target);
    case.check(by, &change)?;
    let own = timeline::all(tx, into.id)?;
    let mut moved = timeline::all(tx, case.id)?;
    // Past every number that either has used, so that nothing that a run or a page has seen is taken for a later event.
    let first_free = own.iter().chain(&moved).map(|entry| entry.seq).max().unwrap_or(0) + 1;
    moved.retain(Entry::is_conversation);
    (first_free..).zip(interleaved(&own, &moved)).try_for_each(|(seq, entry)| entry.move_to(tx, into.id, seq))?;
    move_mail(tx, &case, into.id, &moved)?;
    threads::merge(tx, &case, into.id)?;
    targets::merge(tx, case.id, into.id)?;
    into.inherit_labels(tx, &case)?;
    into.inherit_fields(tx, &Mailbox::named(tx, &into.mailbox)?.profile.0, &case)?;
    note_lost_fields(tx, by, &case, &into)?;
    into.inherit_tasks(tx, &case)?;
    mailda_cases::mentions::move_to_case(tx, case.id, into.id)?;
    saved_drafts::move_to_case(tx, case.id, into.id)?;

    // What was still to be done must not vanish into a closed case.
    if case.state != CaseState::Closed && case.folder == Folder::Inbox {
        into.apply(tx, by, &Change::Reopen)?;
        into.apply(tx, by, &Change::Restore)?;
    }
    let is_unheld = into.state == CaseState::Open && into.routed_to.is_none();
    if let Some(holder) = case.person_holding().filter(|_| is_unheld) {
        into.assign(tx, by, &[holder.into()], Choice::LeastBusy)?;
    }
    case.apply(tx, by, &change)?;
    Event::detailed(Kind::Merged, by, &number(&case)).record(tx, into.id)?;
    mark_as_merged(tx, &case, &into)?;
    recount(tx, &into)
}

/// A field holds one value, and a merge cannot be undone.
fn note_lost_fields(tx: &Tx, by: By, case: &Case, into: &Case) -> Result {
    let kept = into.fields(tx)?;
    for (name, value) in case.fields(tx)?.into_iter().filter(|(name, value)| kept.get(name) != Some(value)) {
        let text = format!("Before the merge, case {} had {value} as its `{name}`.", number(case));
        into.note(tx, by.as_history(true), &text, &[])?;
    }
    Ok(())
}

/// By time, with each side's own order kept.
fn interleaved<'a>(one: &'a [Entry], other: &'a [Entry]) -> impl Iterator<Item = &'a Entry> {
    let mut one = one.iter().peekable();
    let mut other = other.iter().peekable();
    std::iter::from_fn(move || match (one.peek(), other.peek()) {
        (Some(ours), Some(theirs)) if theirs.at < ours.at => other.next(),
        _ => one.next().or_else(|| other.next()),
    })
}

/// Gives the new case. `earlier` are the cases through which routing brought the message to `old`, if it did.
pub fn split(tx: &Tx, by: By, earlier: &[Case], old: &Case, message: &Message) -> Result<Case> {
    if old.message_count < 2 {
        return Err(conflict(
            "E_CANNOT_SPLIT",
            "it is its case's only message",
            "Nothing would be left.",
            "Nothing needs doing.",
        ));
    }
    let cases = Vec::from_iter(earlier.iter().chain([old]).map(|case| case.id));
    let mut answers = Vec::new();
    for case in &cases {
        answers.extend(sends::all_of_case(tx, *case)?);
    }
    answers.retain(|send| send.draft.answers_or_forwards(message.id));
    let is_moved = |id: &str| id == message.id.as_str() || answers.iter().any(|send| send.id.as_str() == id);
    let mut moved = timeline::all(tx, old.id)?;
    moved.retain(|entry| entry.about_id.as_deref().is_some_and(is_moved));

    let mut new = opened_by(tx, old, message)?;
    new.created_at = message.received_at;
    let new = new.insert(tx)?;
    // Recorded first, so that the old case never uses a moved event's number again.
    Event::detailed(Kind::SplitOff, by, &number(&new)).record(tx, old.id)?;
    (1..).zip(&moved).try_for_each(|(seq, entry)| entry.move_to(tx, new.id, seq))?;
    move_mail(tx, old, new.id, &moved)?;
    saved_drafts::move_with_message(tx, message.id, old.id, new.id)?;
    targets::split(tx, old.id, new.id, message.id)?;
    let ids = Vec::from_iter(answers.iter().map(|send| send.id.as_str()).chain([message.id.as_str()]));
    if !earlier.is_empty() {
        take_from_earlier_cases(tx, earlier, &new, message, &ids)?;
    }
    threads::split(tx, &cases, new.id, &ids, &Vec::from_iter(answers.iter().map(sends::Sealed::header_id)))?;
    let mut participants = addresses_on(tx, message)?;
    participants.extend(answers.iter().flat_map(openly_written_to));
    threads::add_participants(tx, new.id, participants.iter())?;
    Event::detailed(Kind::SplitFrom, by, &number(old)).record(tx, new.id)?;
    for case in earlier.iter().chain([old]) {
        let was_the_requesters = case.is_requester(&message.reply_address, new.correspondent.as_deref());
        if was_the_requesters && case.newest_of_requester(tx)?.is_none() {
            leave_to_who_remains(tx, case)?;
        }
    }
    // The earlier cases have nothing that `old` lacks.
    let leavers = not_on_the_rest(tx, old, participants)?;
    cases.iter().try_for_each(|case| threads::remove_participants(tx, *case, &leavers))?;
    recount(tx, old)?;
    recount(tx, &new).map(|()| new)
}

/// Routing left the mail in the cases that it came through. It must now be kept and erased with its new case alone.
fn take_from_earlier_cases(tx: &Tx, earlier: &[Case], new: &Case, message: &Message, ids: &[&str]) -> Result {
    messages::move_to_mailbox(tx, message, new)?;
    events::withdraw(tx, &Vec::from_iter(earlier.iter().map(|case| case.id)), ids, new.id)?;
    for case in earlier {
        sends::move_to_case(tx, ids, case.id, new.id)?;
        mailda_search::indexing::remove(tx, case.id, ids)?;
        recount(tx, case)?;
    }
    Ok(())
}

/// The case that `message` would have opened beside `other`.
fn opened_by(tx: &Tx, other: &Case, message: &Message) -> Result<Case> {
    let (author, others) = message.read(tx, |mail, _, _| (mail.author(), [mail.to, mail.cc].concat()))?;
    let writer = if message.is_forwarded() { &message.reply_address } else { &author };
    let correspondent = if message.is_sent_copy { others.first() } else { Some(writer) };
    let mailbox = Mailbox::named(tx, &other.mailbox)?;
    let mut case = Case::new(tx, &mailbox, correspondent.map(String::as_str), message.subject_to_answer());
    if !message.is_sent_copy && !message.reply_address.is_empty() {
        case.requester = Some(message.reply_address.clone());
    }
    Ok(case)
}

fn addresses_on(tx: &Tx, message: &Message) -> Result<Vec<String>> {
    message.read(tx, |mail, _, _| [vec![mail.author(), message.reply_address.clone()], mail.to, mail.cc].concat())
}

fn openly_written_to(send: &sends::Sealed) -> Vec<String> {
    [&send.draft.recipients.0.to[..], &send.draft.recipients.0.cc].concat()
}

/// All that the requester wrote has been split off, so an answer here must not go to them, and nothing of theirs may
/// stay where their erasure would not reach it.
fn leave_to_who_remains(tx: &Tx, case: &Case) -> Result {
    let Some(first) = messages::first_of_case(tx, case.id)? else { return blank(tx, case) };
    hand_over(tx, case, &opened_by(tx, case, &Message::get(tx, first)?)?)
}

/// Those of the addresses that are on none of the case's messages and sends.
fn not_on_the_rest(tx: &Tx, case: &Case, mut addresses: Vec<String>) -> Result<Vec<String>> {
    for id in timeline::all(tx, case.id)?.into_iter().filter_map(|entry| entry.about_id) {
        let on_it = match Message::find(tx, &id)?.map(|message| addresses_on(tx, &message)) {
            // Any of them may be on it.
            Some(Err(error)) if error.is_damage() => return Ok(Vec::new()),
            Some(on_it) => on_it?,
            None => sends::Sealed::find(tx, &id)?.iter().flat_map(openly_written_to).collect(),
        };
        addresses.retain(|address| !on_it.iter().any(|other| other.to_lowercase() == address.to_lowercase()));
    }
    Ok(addresses)
}

fn number(case: &Case) -> String {
    case.number.unwrap_or_default().to_string()
}

/// Whatever these events are about follows them. What was routed here stays the case's that it came from.
fn move_mail(tx: &Tx, from: &Case, to: CaseId, moved: &[Entry]) -> Result {
    mailda_cases::agents::pass_on(tx, from.id, to)?;
    let ids = Vec::from_iter(moved.iter().filter_map(|entry| entry.about_id.as_deref()));
    messages::move_to_case(tx, &ids, from.id, to)?;
    sends::move_to_case(tx, &ids, from.id, to)?;
    mailda_search::indexing::move_to_case(tx, &ids, from.id, to)
}
