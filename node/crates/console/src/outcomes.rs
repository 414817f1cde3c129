//! What a notice says has become of a send, and the Undo that goes with it or with a change to cases.

use crate::{
    guard,
    visit::{Done, Visit, id, link, no_such_page, success_notice},
    widgets,
    widgets::{button, hidden},
    words,
};
use contract::{CaseState, SendState, request::*, response::SendSummary};
use mailda_base::{clock::Time, error::Result};
use maud::{Markup, html};
use runtime_ids::{CaseId, SendId};

/// What has really become of a send that was meant to leave. `more` follows that.
pub(crate) fn of_send(visit: &Visit, send: &SendSummary, more: Markup) -> Markup {
    let (tone, status) = words::of_send(send);
    let to = html! { bdi { (send.to.join(", ")) } };
    let (is_well, words) = match (send.state, &send.leaves_at) {
        _ if send.lacks_a_relay => {
            (false, html! { "It cannot leave until an administrator connects the mailbox or sets up a relay." })
        }
        (SendState::Scheduled, Some(at)) => (true, html! { "It will go to " (to) " " (widgets::time(visit, at)) "." }),
        (SendState::Queued | SendState::Sending, _) if tone == words::PLAIN => (true, html! { "Sending to " (to) "." }),
        (SendState::Sent, _) if tone == words::GOOD => (true, html! { "Sent to " (to) "." }),
        (SendState::Sent | SendState::Unknown, _) => (false, html! { a href={"/sends/" (send.id)} { (status) } "." }),
        _ => (false, html! { "It has not been sent: " a href={"/sends/" (send.id)} { (status.to_lowercase()) } "." }),
    };
    html! {
        div.notice.good[is_well].warn[!is_well] role=(if is_well { "status" } else { "alert" }) { (words) (more) }
    }
}

/// Whether the user can still take it back.
pub(crate) fn can_be_undone(visit: &Visit, send: &SendSummary) -> bool {
    let is_held = matches!(send.state, SendState::Awaiting | SendState::Scheduled) || send.lacks_a_relay;
    send.author == visit.user.email && (is_held || send.leaves_at.is_some())
}

/// `holder` is given if its case was closed with it.
pub(crate) fn undo_send(visit: &Visit, send: &SendSummary, words: &str, holder: Option<&str>) -> Markup {
    let leaves_at = send.leaves_at.as_deref().and_then(Time::parse).filter(|_| send.state == SendState::Queued);
    let seconds_left = leaves_at.filter(|_| !send.lacks_a_relay).map(|time| time.since(visit.now).as_secs());
    html! {
        @if can_be_undone(visit, send) {
            form.inline method="post" data-seconds=[seconds_left] {
                @if let Some(holder) = holder { (hidden("closed", "on")) (hidden("holder", holder)) }
                (button("", format!("undo-send:{}", send.id), words))
            }
        }
    }
}

/// A page's address, with what makes it tell of a send whose case has been closed.
pub(crate) fn with_sent_and_closed(page: &str, send: SendId, holder: Option<&str>) -> String {
    let query = link("", [("sent", send.as_str()), ("closed", "on"), ("holder", holder.unwrap_or_default())]);
    if page.contains('?') { format!("{page}&{}", &query[1..]) } else { format!("{page}{query}") }
}

/// The notice for a page that a send has led to. It says how the send stands now, so a reload repeats nothing false.
pub(crate) fn after_redirect(visit: &Visit) -> Markup {
    let named = visit.query.text("sent").parse::<SendId>().ok();
    let Some(detail) = named.and_then(|id| visit.call(SendShow::new(id)).ok()) else { return html! {} };
    let case = visit.query.get("closed").and_then(|_| visit.call(CaseShow::new(detail.case_id)).ok());
    let closed = case.map(|it| it.case).filter(|case| case.state == CaseState::Closed);
    let more = html! {
        @if let Some(case) = &closed { " " a href={"/cases/" (case.id)} { "#" (case.number) } " is closed." }
        @if visit.query.get("unclosed").is_some() { " The case stays open." }
        @if visit.query.get("again").is_some() { " You had sent it already, so it goes only once." }
        " " (undo_send(visit, &detail.send, "Undo", closed.is_some().then(|| visit.query.text("holder"))))
    };
    of_send(visit, &detail.send, more)
}

/// Takes a send back, and leads to its draft.
pub(crate) fn take_back(visit: &Visit, send: &str) -> Result<Done> {
    let draft = visit.call(SendUndo::new(id::<SendId>("send", send)?))?;
    let case = draft.case_id.ok_or_else(no_such_page)?;
    if visit.form.get("closed").is_some() {
        // The draft is what matters, and its case's page says if it is still closed.
        _ = put_back(visit, "close", case, visit.form.text("holder"));
    }
    Ok(Done::Redirect(format!("/cases/{case}?draft={}#composer", draft.id)))
}

/// What an Undo needs to know of a case that has just been changed. `holder` held it before.
pub(crate) fn undo_item(visit: &Visit, case: CaseId, holder: Option<&str>) -> Result<String> {
    Ok(format!("{case}:{}:{}", guard::seen(visit, case)?, holder.unwrap_or_default()))
}

pub(crate) fn undo_change(verb: &str, items: &[String]) -> Markup {
    html! {
        @if ["close", "take", "archive", "snooze"].contains(&verb) && !items.is_empty() {
            form.inline method="post" {
                @for item in items { (hidden("undo", item)) }
                (button("", format!("undo-change:{verb}"), "Undo"))
            }
        }
    }
}

pub(crate) fn revert(visit: &Visit, verb: &str) -> Result<Done> {
    for item in visit.form.all("undo").take(budgets::LIST_MAX_ITEMS.size()) {
        let [case, seen, holder] = item.splitn(3, ':').collect::<Vec<_>>()[..] else { return Err(no_such_page()) };
        let case = id("case", case)?;
        guard::with_case_as_seen(visit, case, seen, || put_back(visit, verb, case, holder))?;
    }
    Ok(success_notice("Undone."))
}

fn put_back(visit: &Visit, verb: &str, case: CaseId, holder: &str) -> Result {
    match verb {
        "archive" | "snooze" => visit.call(CaseRestore::new(case)),
        // Only a person can be given a case.
        _ if holder.contains('@') => {
            visit.call(request!(CaseAssign::new(case), assignee: Some(holder.into()), take: true))
        }
        "close" => visit.call(CaseReopen::new(case)),
        _ => visit.call(CaseUnassign::new(case)),
    }
    .map(drop)
}
