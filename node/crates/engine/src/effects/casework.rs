//! The nodes of `mailda/v2` that work the run's own case.
//!
//! Text is cut to fit where a person would be told to write less, since a stranger decides how long it is.

use super::{Outcome, StepContext, marks};
use crate::turns::late;
use budgets::{NOTE_MAX_BYTES, TASK_MAX_TITLE_CHARS};
use butler_ast::wording::{list, quote};
use contract::Relation;
use mailda_base::error::Result;
use mailda_cases::{Case, fields};
use mailda_desk::routing;
use mailda_directory::mailboxes::Mailbox;
use mailda_outbound::{actions, reasons::Reason, sends};
use mailda_rules::case::{self as rules, Change, Unseen};
use mailda_store::Tx;
use mailda_versions::frozen::teams;
use std::time::Duration;

pub(super) fn own_case(tx: &Tx, context: &StepContext) -> Result<(Case, Mailbox)> {
    let case = Case::get(tx, context.run.case_id)?;
    let mailbox = context.authority.require(tx, case.mailbox_id.as_str(), Relation::SendPropose)?;
    case.check(context.by_on(&case), &Change::Annotate)?;
    Ok((case, mailbox))
}

/// For a change that puts the run's own case out of its members' sight.
pub(super) fn require_no_overruling(tx: &Tx, context: &StepContext, case: &Case, change: &Change) -> Result {
    let unseen: Result<Unseen> = tx.off_the_meter(|| {
        Ok(Unseen {
            is_kept: context.is_out_of_date && case.was_kept_after(tx, context.run.created_at)?,
            has_pending_send: matches!(change, Change::Quarantine { .. })
                && sends::pending_on(tx, case.id)?.iter().any(|send| send.author.is_user()),
            has_later_mail: late::is_behind_newer_mail(tx, context.run, case)?,
        })
    });
    rules::require_no_overruling(change, &unseen?)
}

/// A hole that turns out empty is no reason to drop the rest of a run.
fn as_a_note(text: &str) -> &str {
    let text = text.trim();
    if text.is_empty() { "(empty)" } else { &text[..text.floor_char_boundary(NOTE_MAX_BYTES.size())] }
}

pub(super) fn label(tx: &Tx, context: &StepContext, add: &[String], remove: &[String]) -> Result<Outcome> {
    let (mut case, _) = own_case(tx, context)?;
    case.apply(tx, context.by_on(&case), &Change::Label { add, remove })?;
    Ok(Outcome::done(match &case.labels.0[..] {
        [] => "it has no label".into(),
        labels => format!("its labels are {}", list(labels.iter().map(String::as_str))),
    }))
}

pub(super) fn note(tx: &Tx, context: &StepContext, text: &str, notify: &[String]) -> Result<Outcome> {
    let mut to_tell = teams::expand(tx, notify)?;
    to_tell.retain(|reader| !context.could_answer_a_notice_to(reader));
    let noted = own_case(tx, context)?.0.note(tx, context.by(), as_a_note(text), &to_tell)?;
    let told = match (&noted.mentioned[..], notify) {
        ([], []) => String::new(),
        ([], _) => ", and told nobody".into(),
        (readers, _) => format!(", and told {}", list(readers.iter().map(String::as_str))),
    };
    Ok(Outcome::done(format!("noted {}{told}", quote(&noted.note.text))))
}

pub(super) fn task(
    tx: &Tx,
    context: &StepContext,
    title: &str,
    assignee: Option<&str>,
    due: Option<u64>,
) -> Result<Outcome> {
    let title = String::from_iter(as_a_note(title).chars().take(TASK_MAX_TITLE_CHARS.size()));
    let due = due.map(|seconds| tx.now.plus(Duration::from_secs(seconds)));
    own_case(tx, context)?.0.add_task(tx, context.by(), &title, assignee, due)?;
    Ok(Outcome::done(format!("added the task {}", quote(&title))))
}

pub(super) fn set_fields(tx: &Tx, context: &StepContext, fields: &[(String, Option<String>)]) -> Result<Outcome> {
    let ((case, mailbox), mut set) = (own_case(tx, context)?, Vec::new());
    for (name, given) in fields.iter().filter_map(|(name, given)| Some((name, given.as_ref()?))) {
        mailbox.profile.0.field(name)?;
        let marks = marks::of_value(tx, context, Some(name))?;
        let (declared, _) = case.set_field(tx, context.by(), &mailbox.profile.0, name, given)?;
        tx.off_the_meter(|| marks.iter().try_for_each(|mark| fields::mark(tx, case.id, &declared, *mark)))?;
        set.push(declared);
    }
    Ok(Outcome::done(if set.is_empty() {
        "set nothing".into()
    } else {
        format!("set {}", list(set.iter().map(String::as_str)))
    }))
}

pub(super) fn archive(tx: &Tx, context: &StepContext) -> Result<Outcome> {
    let (mut case, _) = own_case(tx, context)?;
    require_no_overruling(tx, context, &case, &Change::Archive)?;
    case.apply(tx, context.by_on(&case), &Change::Archive)?;
    Ok(Outcome::done("archived".into()))
}

pub(super) fn stay_closed(tx: &Tx, context: &StepContext) -> Result<Outcome> {
    let (mut case, _) = own_case(tx, context)?;
    let arrived = context.run.message_id.filter(|_| context.is_first_response);
    let by = context.by_on(&case);
    Ok(Outcome::done(match arrived.map_or(Ok(false), |message| case.stay_closed(tx, by, message))? {
        true => "the message needs no answer".into(),
        false => "left as it is: it was neither closed nor answered, or more has happened since".into(),
    }))
}

/// A send was paid for when it was proposed, its end included, so neither this nor [`route`] grows with their number.
pub(super) fn quarantine(tx: &Tx, context: &StepContext, reason: &str) -> Result<Outcome> {
    let (mut case, _) = own_case(tx, context)?;
    let change = Change::Quarantine { reason: None };
    case.check(context.by_on(&case), &change)?;
    require_no_overruling(tx, context, &case, &change)?;
    tx.off_the_meter(|| actions::cancel_all(tx, case.id, context.by(), Reason::Quarantined))?;
    mailda_desk::quarantine(tx, context.by_on(&case), &mut case, Some(as_a_note(reason)))
        .map(|()| Outcome::done("put in quarantine".into()))
}

pub(super) fn route(tx: &Tx, context: &StepContext, to: &str) -> Result<Outcome> {
    let (mut case, _) = own_case(tx, context)?;
    let to = context.authority.require(tx, to, Relation::SendPropose)?;
    // Routing closes the case here.
    require_no_overruling(tx, context, &case, &Change::Close)?;
    tx.off_the_meter(|| actions::cancel_butler_replies(tx, case.id, context.by(), Reason::Routed))?;
    routing::route(tx, context.by_on(&case), &mut case, &to).map(|_| Outcome::done(format!("routed to {}", to.address)))
}
