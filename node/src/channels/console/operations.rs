//! The Node's health, and its audit trail.

use super::{
    layout::{Page, page},
    visit::Visit,
    widgets::{self, badge, plain, sentence, time},
};
use crate::{channels::shown::Shown, error::Result};
use butler_ast::Severity;
use contract::request::{AuditList, Doctor, GetStatus};
use maud::html;
use serde::Deserialize;

pub(super) fn doctor(visit: &Visit) -> Result<Page> {
    let mut request = Doctor::new();
    request.quick = true;
    let (diagnosis, status) = (visit.call(request)?, visit.call(GetStatus::new())?);
    let content = html! {
        @if diagnosis.ok { p.done { "The Node is healthy." } }
        p.quiet { "This looks at the schema, the key, the live Butlers, recent runs and sends, and the newest part of the " a href="/audit" { "audit chain" } "." }
        @for problem in &diagnosis.findings {
            div.refusal[problem.severity == Severity::Error].warning[problem.severity != Severity::Error] {
                p { strong { (sentence(&problem.what)) } " " code.quiet { (problem.code) } }
                p { @if problem.fix.starts_with("mailda ") { code { (problem.fix) } } @else { (sentence(&problem.fix)) } }
            }
        }
        h2 { "What it holds" }
        div.card.entry {
            p { "Messages: " (status.messages) }
            p { "Runs: " @for (state, count) in &status.runs { a href={"/runs?state=" (state)} { (count) " " (badge(state)) } " " } @if status.runs.is_empty() { "none" } }
            p { "Sends: " @for (state, count) in &status.sends { a href={"/sends?state=" (state)} { (count) " " (badge(state)) } " " } @if status.sends.is_empty() { "none" } }
        }
    };
    Ok(page(visit, "Doctor", &content))
}

pub(super) fn audit(visit: &Visit) -> Result<Page> {
    let mut request = AuditList::new();
    request.after = visit.asked("after");
    let entries = visit.call(request)?;
    let rows = entries.items.iter().map(|entry| {
        let detail = Shown::deserialize(&entry.detail).map(|detail| detail.text()).unwrap_or_default();
        let actor = plain(entry.actor.as_deref().unwrap_or("the Node"));
        vec![
            plain(&entry.action),
            plain(&entry.subject),
            actor,
            time(visit, &entry.at),
            html! { span.quiet { (detail) } },
        ]
    });
    let content = html! {
        form.toolbar method="post" action="/commands/audit.verify" {
            p.quiet { "Every change to authority, versions, policies and sends, in a hash chain." }
            div.actions { button { "Verify the chain" } }
        }
        (widgets::table(&["Action", "Subject", "By", "When", "Detail"], rows))
        (widgets::pager(visit, entries.next.as_deref()))
    };
    Ok(page(visit, "Audit trail", &content))
}
