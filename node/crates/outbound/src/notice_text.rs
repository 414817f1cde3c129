//! A notice in words, if it is still true and its user may still see what it is about. It holds nothing of any mail.

use crate::sends::Sealed;
use contract::{ApprovalState, CaseState, Folder, Relation, SendState, WaitingOn};
use mailda_accounts::health;
use mailda_base::error::Result;
use mailda_cases::{Case, tasks::Task};
use mailda_directory::{
    Principal,
    grants::Relations,
    mailboxes::Mailbox,
    notices,
    notices::Notice,
    settings::{CONSOLE_URL, Settings},
};
use mailda_services::approvals;
use mailda_store::{Tx, jobs::Job};
use runtime_ids::CaseId;

/// What happened, and the noun and the id of where to look.
type News = Option<(String, &'static str, String)>;

/// The case that a notice is about, if it is about one.
pub(crate) fn case_of(tx: &Tx, job: &Job) -> Result<Option<CaseId>> {
    let (_, Some(notice), id) = notices::parts(&job.subject) else { return Ok(None) };
    Ok(match notice {
        Notice::Assigned | Notice::Replied | Notice::Woke | Notice::Mentioned | Notice::Unassigned => {
            Case::find(tx, id)?.map(|case| case.id)
        }
        Notice::TaskDue => Task::find(tx, id)?.map(|task| task.case_id),
        Notice::NeedsAPerson | Notice::Expiring | Notice::WentWrong => Sealed::find(tx, id)?.map(|send| send.case_id),
        Notice::Approval => approvals::Request::find(tx, id)?.map(|request| request.case_id),
        Notice::RunFailed => tx.row("SELECT case_id FROM runs WHERE id = $1", &[&id])?,
        Notice::Invited | Notice::AccountBroken | Notice::Figures => None,
    })
}

/// `token` is that of the digest that the line goes into.
pub(crate) fn line(tx: &Tx, user: &Principal, job: &Job, settings: &Settings, token: &str) -> Result<Option<String>> {
    let (_, Some(notice), id) = notices::parts(&job.subject) else { return Ok(None) };
    let news = match notice {
        Notice::Assigned | Notice::Replied | Notice::Woke | Notice::Mentioned | Notice::Unassigned => {
            of_case(tx, user, notice, id)?
        }
        Notice::TaskDue => of_task(tx, user, id)?,
        Notice::NeedsAPerson | Notice::Expiring | Notice::WentWrong => of_send(tx, user, notice, id)?,
        Notice::Approval => of_approval(tx, user, id)?,
        Notice::Invited => {
            let link = mailda_directory::invitations::link_to_mail(tx, &user.id, token)?;
            return Ok(link.map(|link| format!("You are invited to Mailda. Choose your password here:\n  {link}\n")));
        }
        Notice::Figures => return Ok(job.detail.clone()),
        Notice::RunFailed => of_run(tx, user, id)?,
        Notice::AccountBroken => return of_account(tx, id),
    };
    Ok(news.map(|(words, noun, id)| match settings.text(CONSOLE_URL) {
        Some(url) => format!("{words}:\n  {url}/{noun}s/{id}\n"),
        None => format!("{words}:\n  mailda {noun} show {id}\n"),
    }))
}

fn of_case(tx: &Tx, user: &Principal, notice: Notice, id: &str) -> Result<News> {
    let Some(case) = Case::find(tx, id)? else { return Ok(None) };
    let is_theirs = case.assignee_id.as_ref() == Some(&user.id);
    let needs_an_answer = case.waiting_on == WaitingOn::Us && case.folder == Folder::Inbox;
    let words = match notice {
        Notice::Assigned if is_theirs => "was assigned to you",
        Notice::Replied if is_theirs && needs_an_answer => "has a new message for you",
        Notice::Woke if is_theirs => "is back from its snooze",
        Notice::Mentioned => "has a note that names you",
        Notice::Unassigned if case.state == CaseState::Open && needs_an_answer => "has new mail, and nobody holds it",
        _ => return Ok(None),
    };
    let may_see = !Relations::of(tx, &user.id, case.mailbox_id)?.is_empty();
    Ok(may_see.then(|| {
        (format!("Case {} in {} {words}", case.number.unwrap_or_default(), case.mailbox), "case", case.id.to_string())
    }))
}

/// A task is its assignee's, or else the holder's of its case, or else everyone's.
fn of_task(tx: &Tx, user: &Principal, id: &str) -> Result<News> {
    let Some(task) = Task::find(tx, id)?.filter(|task| !task.is_done) else { return Ok(None) };
    let case = Case::get(tx, task.case_id)?;
    let is_theirs = task.owner(tx)?.is_none_or(|owner| owner == user.name)
        && Relations::of(tx, &user.id, case.mailbox_id)?.allows(Relation::SendPropose);
    Ok(is_theirs.then(|| {
        (format!("A task of case {} in {} is due", task.case_number, case.mailbox), "case", case.id.to_string())
    }))
}

fn is_their_turn(tx: &Tx, user: &Principal, send: &Sealed) -> Result<bool> {
    let is_of_the_stage = send.stage_deciders(tx)?.is_none_or(|deciders| deciders.contains(&user.name));
    Ok(is_of_the_stage && send.author != *user && !send.approvers(tx)?.contains(&user.name))
}

fn of_send(tx: &Tx, user: &Principal, notice: Notice, id: &str) -> Result<News> {
    let Some(send) = Sealed::find(tx, id)? else { return Ok(None) };
    let may_act = Relations::of(tx, &user.id, send.draft.mailbox_id)?.allows(send.gatekeeper());
    let waits = send.waits_for_a_person() && (!send.waits_for_approval() || is_their_turn(tx, user, &send)?);
    let words = match (notice, send.state) {
        (Notice::WentWrong, SendState::Failed) => "failed",
        (Notice::WentWrong, SendState::Unknown) => "may or may not have left",
        (Notice::WentWrong, SendState::Withheld) => "was not sent, since its author may no longer send it",
        (Notice::Expiring, _) if waits => "is about to expire",
        (Notice::NeedsAPerson, _) if waits && send.waits_for_approval() => "waits for your approval",
        (Notice::NeedsAPerson, _) if waits => "waits to be released",
        _ => return Ok(None),
    };
    Ok(may_act.then(|| (format!("A send from {} {words}", send.mailbox), "send", id.into())))
}

fn of_run(tx: &Tx, user: &Principal, id: &str) -> Result<News> {
    let found: Option<(String, String)> = tx.row(
        "SELECT b.name, r.state FROM runs r JOIN butlers b ON b.id = r.butler_id WHERE r.id = $1
         AND r.state IN ('failed', 'refused') AND EXISTS (SELECT 1 FROM grants WHERE mailbox_id = r.mailbox_id
         AND principal_id = $2)",
        &[&id, &user.id],
    )?;
    Ok(found.map(|(butler, state)| {
        (format!("A run of {} ended {state}", butler_ast::wording::quote(&butler)), "run", id.into())
    }))
}

fn of_approval(tx: &Tx, user: &Principal, id: &str) -> Result<News> {
    let Some(request) = approvals::Request::find(tx, id)?.filter(|request| request.state == ApprovalState::Pending)
    else {
        return Ok(None);
    };
    let may_decide = request.may_be_decided_with(&Relations::of(tx, &user.id, request.mailbox_id)?);
    Ok(may_decide.then(|| {
        (format!("{} waits for your approval", butler_ast::wording::quote(&request.butler)), "approval", id.into())
    }))
}

fn of_account(tx: &Tx, id: &str) -> Result<Option<String>> {
    let Some(mailbox) = Mailbox::find(tx, id)? else { return Ok(None) };
    let outage = health::outages(tx, mailbox.id)?.into_iter().next();
    Ok(outage.map(|outage| format!("{} is not working, since {}:\n  mailda doctor\n", mailbox.address, outage.words)))
}
