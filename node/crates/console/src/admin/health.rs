//! What is wrong with the Node, and its audit trail.

use crate::{
    visit::{Done, Page, Visit},
    widgets,
    widgets::{plain, sentence},
    words,
};
use butler_ast::Severity;
use contract::{
    request::*,
    response::{AuditEntry, Problem},
};
use mailda_base::error::Result;
use maud::html;
use runtime_ids::{CaseId, RunId, SendId};

/// The page for a word that is an id.
fn page_of(word: &str) -> Option<(String, &'static str)> {
    let kinds = [
        (word.parse::<RunId>().is_ok(), "run"),
        (word.parse::<SendId>().is_ok(), "send"),
        (word.parse::<CaseId>().is_ok(), "case"),
    ];
    kinds.into_iter().find(|(is_one, _)| *is_one).map(|(_, noun)| (format!("/{noun}s/{word}"), noun))
}

fn page_for_problem(problem: &Problem) -> Option<String> {
    let pages = [
        ("E_BUTLER_", "/butlers"),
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

pub(super) fn show(visit: &Visit) -> Result<Page> {
    let diagnosis = visit.call(request!(Doctor::new(), quick: true))?;
    let status = visit.call(GetStatus::new())?;
    let content = html! {
        (widgets::heading("Health", ""))
        @if diagnosis.findings.is_empty() { p.notice.good { "Nothing is wrong." } }
        @for problem in &diagnosis.findings {
            p.notice.(if problem.severity == Severity::Error { words::BAD } else { words::WARN }) {
                strong { (widgets::told(visit, &words::capitalized(&words::for_browser(&problem.what)))) ". " }
                (sentence(&words::for_browser(&problem.fix)))
                @if let Some(place) = page_for_problem(problem) { " " a href=(place) { "Look into it" } }
            }
        }
        dl.tiles {
            div.card { dt { "Messages" } dd { (status.messages) } }
            @for (state, count) in &status.sends { div.card { dt { "Replies " (state) } dd { (count) } } }
            @for (state, count) in &status.runs { div.card { dt { "Runs " (state) } dd { (count) } } }
        }
    };
    Ok(Page { title: "Health".into(), content })
}

pub(super) fn audit(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(AuditList::new(), after: visit.query.owned("after")))?;
    let row = |it: &AuditEntry| {
        let subject = page_of(&it.subject)
            .map_or_else(|| html! { bdi { (it.subject) } }, |(page, noun)| html! { a href=(page) { "A " (noun) } });
        let has_detail = it.detail.as_object().is_some_and(|detail| !detail.is_empty());
        let what = words::capitalized(&it.action.replace(['.', '_'], " "));
        vec![
            widgets::time(visit, &it.at),
            plain(it.actor.as_deref().unwrap_or("Mailda")),
            html! { @if has_detail { details { summary { (what) } code { (it.detail) } } } @else { (what) } },
            subject,
        ]
    };
    let content = html! {
        (widgets::heading(
            "Audit trail",
            html! { form method="post" { (widgets::button("", "verify", "Verify the whole chain")) } },
        ))
        (widgets::table(&["When", "Who", "What", "To"], page.items.iter().map(row)))
        (widgets::pager(visit, page.next.as_deref()))
    };
    Ok(Page { title: "Audit trail".into(), content })
}

pub(super) fn verify(visit: &mut Visit) -> Result<Done> {
    let proof = visit.call(AuditVerify::new())?;
    Ok(visit.finished(html! {
        "All " (proof.entries) " entries are as they were written. The last one's digest is " code { (proof.head) } "."
    }))
}
