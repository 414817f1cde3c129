//! Butlers: the live version, its picture and its bill, and its history.

use super::{
    layout::{Page, page},
    visit::{Visit, link},
    widgets::{self, badge, butler_page, button, plain, sentence, time},
};
use crate::error::Result;
use butler_ast::Bill;
use contract::{
    VersionState,
    request::{ButlerDiff, ButlerHistory, ButlerList, ButlerShow},
    response::{ButlerDetail, Version},
};
use maud::{Markup, html};

pub(super) fn list(visit: &Visit) -> Result<Page> {
    let mut request = ButlerList::new();
    request.after = visit.asked("after");
    let butlers = visit.call(request)?;
    let rows = butlers.items.iter().map(|butler| {
        let state = html! {
            @if butler.paused { (badge("paused")) " " } @else if butler.live_version.is_some() { (badge("live")) " " }
            @if butler.has_draft { (badge("draft")) }
        };
        let version = butler.live_version.map(|number| number.to_string()).unwrap_or_default();
        vec![
            html! { a href=(butler_page(&butler.name, None)) { (butler.name) } },
            state,
            plain(version),
            plain(butler.mailbox.as_deref().unwrap_or_default()),
        ]
    });
    let content = html! {
        @if visit.user.admin { div.toolbar { a.button href="/butlers/edit" { "New Butler" } } }
        @if butlers.items.is_empty() {
            (widgets::empty("No Butlers yet", &sentence("A Butler handles mail as it arrives. An administrator writes one here, or with `mailda new NAME`.")))
        } @else {
            (widgets::table(&["Name", "State", "Live version", "Listens to"], rows))
        }
        (widgets::pager(visit, butlers.next.as_deref()))
    };
    Ok(page(visit, "Butlers", &content))
}

fn number_or_draft(version: &Version) -> String {
    version.version.map_or("draft".into(), |number| number.to_string())
}

pub(super) fn show(visit: &Visit) -> Result<Page> {
    let name = visit.asked("name").unwrap_or_default();
    let (mut request, mut history) = (ButlerShow::new(&name), ButlerHistory::new(&name));
    (request.version, history.after) = (visit.asked("version"), visit.asked("after"));
    let (detail, history) = (visit.call(request)?, visit.call(history)?);
    let content = html! {
        div.toolbar {
            p {
                (badge(detail.shown.state)) " " @if detail.butler.paused { (badge("paused")) " " }
                @if let Some(number) = detail.shown.version { "Version " (number) " " }
                @if let Some(mailbox) = &detail.butler.mailbox { span.quiet { "on " (mailbox) " · " } }
                a href=(link("/runs", [("butler", &*name)])) { "runs" }
            }
            @if visit.user.admin { div.actions { (controls(visit, &detail)) } }
        }
        @for need in &detail.missing { p.warning { "Missing: " (sentence(&need.what)) br; code { (need.fix) } } }
        @for finding in detail.findings.iter().take(budgets::REPORT_MAX_FINDINGS_SHOWN.size()) { p.warning { (sentence(&finding.to_string())) } }
        div.split {
            div { h2 { "Source" } pre.source tabindex="0" { (detail.source) } @if let Some(cost) = &detail.cost { (bill(cost)) } }
            @if let Ok(butler) = butler_ast::host::check_either(&detail.source, detail.shown.source_format) { div { h2 { "Graph" } (widgets::picture(&butler, &[])) } }
        }
        h2 { "History" }
        (widgets::table(&["Version", "State", "Published by", "When", "Program", ""], history.items.iter().map(|version| history_row(visit, &name, version))))
        (widgets::pager(visit, history.next.as_deref()))
    };
    Ok(page(visit, &name, &content))
}

fn controls(visit: &Visit, detail: &ButlerDetail) -> Markup {
    let name = [("name", &*detail.butler.name)];
    let editing = if detail.butler.has_draft && visit.asked("version").is_none() {
        "draft".into()
    } else {
        number_or_draft(&detail.shown)
    };
    html! {
        a.button href=(link("/butlers/edit", [name[0], ("version", &editing)])) { "Edit" }
        @if detail.shown.state == VersionState::Draft {
            (draft_controls(detail))
        }
        @if detail.butler.paused { (button(visit, "Resume", "primary", "butler.resume", &name)) }
        @else if detail.butler.live_version.is_some() { (button(visit, "Pause", "", "butler.pause", &name)) }
    }
}

/// Each form names the draft on the page, so that it cannot act on one that has replaced it.
fn draft_controls(detail: &ButlerDetail) -> Markup {
    let (name, own_page) = (&detail.butler.name, butler_page(&detail.butler.name, None));
    let this_draft = html! {
        input type="hidden" name="name" value=(name);
        input type="hidden" name="digest" value=(detail.shown.source_sha256);
    };
    let after_discarding = if detail.butler.live_version.is_some() { &own_page } else { "/butlers" };
    html! {
        form method="post" action=(link("/do/butler.discard", [("then", after_discarding)])) {
            (this_draft)
            button { "Discard" }
        }
        form.inline method="post" action=(link("/do/butler.publish", [("then", &*own_page)])) {
            (this_draft)
            label.tick { input type="checkbox" name="grant" value="true"; "Grant its capabilities" }
            button.primary { "Publish" }
        }
    }
}

fn bill(bill: &Bill) -> Markup {
    let priced = bill.nodes.iter().filter(|cost| cost.price > 0);
    html! {
        h2 { "Bill" }
        p { "A run spends at most " strong { (bill.total) } " of " (bill.pot) " subrequests." }
        @if bill.total > 0 {
            (widgets::table(&["Node", "Type", "Price", "Times", "Total"], priced.map(|it| vec![plain(&it.node), plain(&it.kind), plain(it.price), plain(it.times), plain(it.total)])))
        }
    }
}

fn history_row(visit: &Visit, name: &str, version: &Version) -> Vec<Markup> {
    let number = number_or_draft(version);
    let more = html! {
        div.actions {
            @if version.version != Some(1) { a href=(link("/butlers/diff", [("name", name), ("to", &number)])) { "What changed" } }
            @if visit.user.admin && version.state == VersionState::Superseded { (button(visit, "Roll back to this", "", "butler.rollback", &[("name", name), ("version", &number)])) }
        }
    };
    let (by, when) = (
        version.published_by.as_deref().unwrap_or_default(),
        version.published_at.as_deref().map(|at| time(visit, at)).unwrap_or_default(),
    );
    let digest = html! { code title=(version.ast_sha256) { (version.ast_sha256.get(..12).unwrap_or_default()) } };
    vec![
        html! { a href=(butler_page(name, Some(&number))) { (number) } },
        badge(version.state),
        plain(by),
        when,
        digest,
        more,
    ]
}

pub(super) fn diff(visit: &Visit) -> Result<Page> {
    let name = visit.asked("name").unwrap_or_default();
    let mut request = ButlerDiff::new(&name);
    (request.from, request.to) = (visit.asked("from"), visit.asked("to"));
    let diff = visit.call(request)?;
    let content = html! {
        p {
            @if diff.program_changed { "The program changed." } @else if diff.text_changed { "Only the text changed: the program is the same." } @else { "Nothing changed." }
            " " a href=(butler_page(&name, None)) { "Back to " (name) }
        }
        @if !diff.diff.is_empty() {
            pre.source tabindex="0" {
                @for line in diff.diff.lines().skip(2) {
                    @if line.starts_with('+') { ins { (line) } } @else if line.starts_with('-') { del { (line) } } @else { (line) }
                    "\n"
                }
            }
        }
    };
    Ok(page(visit, &format!("{name}: from {} to {}", number_or_draft(&diff.from), number_or_draft(&diff.to)), &content))
}
