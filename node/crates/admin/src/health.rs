//! What is wrong with the Node.

use crate::{
    audit::page_of,
    proofs,
    visit::{Page, Visit},
    widgets, words,
};
use butler_ast::Severity;
use contract::{RunState, SendState, request::*, response::Problem};
use mailda_base::error::Result;
use mailda_builder::sentences;
use maud::html;

fn page_for_problem(problem: &Problem) -> Option<String> {
    let pages = [
        ("E_BUTLER_", "/butlers"),
        ("E_PROMISE_", "/admin/promises"),
        ("W_SORTER_CONTRADICTED", "/admin/sorters"),
        ("W_MAILBOX_UNREAD", "/admin/people"),
        ("E_SEND_", "/undelivered"),
        ("E_BREAKER_", "/admin/settings"),
        ("W_DIGEST_", "/admin/settings"),
        ("W_SERVICE_", "/admin/documents"),
        ("E_SIGN_IN_", "/admin/mailboxes"),
        ("E_SERVER_", "/admin/mailboxes"),
        ("_NO_RELAY", "/admin/mailboxes"),
    ];
    let named = problem.fix.split(' ').find_map(page_of).map(|(page, _)| page);
    named.or(pages.iter().find(|(code, _)| problem.code.contains(code)).map(|(_, page)| page.to_string()))
}

/// A problem that ends in a code has words for it, and its times are in the reader's zone.
fn in_words(visit: &Visit, what: &str) -> String {
    let what =
        what.rsplit_once(": ").map_or(what.into(), |(start, end)| format!("{start}: {}", sentences::reason(end)));
    let what = what.replace(" ended refused", " was refused").replace(" ended failed", " failed");
    words::capitalized(&widgets::with_local_times(visit, &words::for_browser(&what)))
}

fn of_sends(state: SendState) -> &'static str {
    match state {
        SendState::Awaiting => "Replies that wait for a person",
        SendState::Scheduled => "Replies scheduled for later",
        SendState::Queued => "Replies that have yet to leave",
        SendState::Sending => "Replies that are leaving",
        SendState::Sent => "Replies sent",
        SendState::Failed => "Replies not delivered",
        SendState::Unknown => "Replies that may not have left",
        SendState::Withheld => "Replies withheld",
        _ => "Replies cancelled",
    }
}

fn of_runs(state: RunState) -> String {
    match state {
        RunState::Running => "Runs at work".into(),
        RunState::Waiting => "Runs that wait".into(),
        RunState::Stopped => "Runs that ended at a stop".into(),
        other => format!("Runs {other}"),
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let diagnosis = visit.call(request!(Doctor::new(), quick: true))?;
    let status = visit.call(GetStatus::new())?;
    let content = html! {
        (widgets::heading("Health", ""))
        @if diagnosis.findings.is_empty() { p.notice.good { "Nothing is wrong." } }
        @for problem in &diagnosis.findings {
            p.notice.(if problem.severity == Severity::Error { words::BAD } else { words::WARN }) {
                strong { (proofs::told(&in_words(visit, &problem.what))) ". " }
                (proofs::told(&widgets::with_local_times(visit, &problem.fix)))
                @if problem.code.ends_with("_NO_RELAY") {
                    "Connect the mailbox to its provider, or ask whoever runs Mailda."
                }
                @if let Some(place) = page_for_problem(problem) { " " a href=(place) { "Look into it" } }
            }
        }
        dl.tiles {
            div.card { dt { "Messages" } dd { (status.messages) } }
            @for (state, count) in &status.sends { div.card { dt { (of_sends(*state)) } dd { (count) } } }
            @for (state, count) in &status.runs { div.card { dt { (of_runs(*state)) } dd { (count) } } }
        }
    };
    Ok(Page { title: "Health".into(), content })
}
