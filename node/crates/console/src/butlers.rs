//! Butlers: whether each can run, its text and picture, its draft's difference and backtest, and its history.

use crate::{
    guard, proofs,
    visit::{Done, MAX_LIMIT, Page, Visit, link, no_such_page, warning_notice},
    widgets,
    widgets::{badge, butler_page, button, plain, sentence},
    words,
    words::{BAD, GOOD, PLAIN, WARN},
};
use contract::{
    DocumentKind, VersionState,
    request::*,
    response::{Backtest, ButlerDetail, ButlerSummary, Missing, Outcome, Published, Version},
};
use mailda_base::error::Result;
use maud::{Markup, html};

/// A live version that lacks something is not called live.
fn status_badge(visit: &Visit, butler: &ButlerSummary) -> Result<Markup> {
    let live = butler.live_version.map(|_| visit.call(ButlerShow::new(&butler.name))).transpose()?;
    Ok(html! {
        @match &live {
            Some(_) if butler.paused => (badge((WARN, "Paused"))),
            Some(live) if live.missing.is_empty() && live.cost.is_some() => (badge((GOOD, "Live"))),
            Some(_) => (badge((BAD, "Cannot run"))),
            None if butler.retired => (badge((PLAIN, "Retired"))),
            None => {},
        }
        @if butler.has_draft { " " (badge((PLAIN, "Draft"))) }
    })
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let butlers = visit.call(request!(ButlerList::new(), after: visit.query.owned("after")))?;
    let row = |it: &ButlerSummary| {
        let name = html! { a href=(butler_page(&it.name, None)) { bdi { (it.name) } } };
        Ok(vec![
            name,
            status_badge(visit, it)?,
            plain(it.mailboxes.join(", ")),
            it.live_version.map(plain).unwrap_or_default(),
        ])
    };
    let new = html! {
        @if visit.user.admin {
            a.button.primary href=(widgets::editor_page(DocumentKind::Butler, None)) { "New Butler" }
        }
    };
    let content = html! {
        (widgets::heading("Butlers", new))
        @if visit.user.admin { (proofs::broken(visit)?) }
        @if butlers.items.is_empty() {
            (widgets::empty_page(
                visit,
                "No Butlers yet",
                "A Butler is a rule that sorts, assigns, chases or answers mail.",
            ))
        } @else {
            (widgets::table(
                &["Name", "State", "Mailbox", "Version"],
                butlers.items.iter().map(row).collect::<Result<Vec<_>>>()?,
            ))
            (widgets::pager(visit, butlers.next.as_deref()))
        }
    };
    Ok(Page { title: "Butlers".into(), content })
}

fn number_or_draft(version: &Version) -> String {
    version.version.map_or("draft".into(), |number| number.to_string())
}

pub(crate) fn missing(needs: &[Missing]) -> Markup {
    html! {
        @if !needs.is_empty() {
            div.notice.warn {
                "To run, it still needs these mended:"
                ul { @for need in needs { li { (sentence(&words::for_browser(&need.what))) } } }
            }
        }
    }
}

pub(crate) fn show(visit: &Visit) -> Result<Page> {
    let name = visit.query.text("name");
    let asked = visit.query.owned("version");
    // A draft that has been published or discarded is no reason to show nothing.
    let detail =
        visit.call(request!(ButlerShow::new(name), version: asked)).or_else(|_| visit.call(ButlerShow::new(name)))?;
    let history = visit.call(request!(ButlerHistory::new(name), limit: MAX_LIMIT))?;
    let shown = number_or_draft(&detail.shown);
    let checked = butler_ast::host::check_either(&detail.source, detail.shown.source_format).ok();
    let is_draft = detail.shown.state == VersionState::Draft;
    let diff = visit.call(request!(ButlerDiff::new(name), to: Some(shown.clone())))?;
    let edit = link("/admin/edit", [("kind", "butler"), ("name", name)]);
    let content = html! {
        form method="post" {
            (widgets::hidden("live", detail.butler.live_version.unwrap_or(0)))
            (widgets::hidden("digest", &detail.shown.source_sha256))
            (widgets::heading(
                html! { bdi { (name) } },
                html! {
                    a.button href=(link("/runs", [("butler", name)])) { "Runs" }
                    @if visit.user.admin {
                        a.button href=(edit) { @if detail.butler.has_draft { "Edit the draft" } @else { "Edit" } }
                        (controls(&detail))
                    }
                },
            ))
            p {
                (status_badge(visit, &detail.butler)?) " "
                @if is_draft {
                    "This is the draft. It does nothing until it is published."
                } @else {
                    "This is version " (shown) "."
                }
                @if detail.butler.has_draft && !is_draft {
                    " " a href=(butler_page(name, Some("draft"))) { "See the draft" }
                }
                @if let Some(bill) = &detail.cost {
                    " A run spends at most " (bill.total) " of " (bill.pot) " subrequests."
                }
            }
            @if !is_draft { (missing(&detail.missing)) }
            @for finding in detail.findings.iter().take(budgets::REPORT_MAX_FINDINGS_SHOWN.size()) {
                p.notice.warn { (sentence(&finding.what)) }
            }
            @if let Some(butler) = checked.as_ref().filter(|_| is_draft && visit.user.admin) {
                (proofs::of_draft(visit, name))
                (publishing(butler))
            }
            @if diff.text_changed {
                details open[is_draft] {
                    summary {
                        "What differs from version " (number_or_draft(&diff.from))
                        @if !diff.program_changed { ": only its text" }
                    }
                    (widgets::diff(&diff.diff))
                }
            }
            div.sides {
                pre.source tabindex="0" { (detail.source) }
                @if let Some(butler) = &checked { (widgets::picture(butler, &[])) }
            }
            h2 { "History" }
            (widgets::table(
                &["Version", "Published by", "When", ""],
                history.items.iter().map(|version| history_row(visit, name, version)),
            ))
        }
    };
    Ok(Page { title: name.into(), content })
}

fn controls(detail: &ButlerDetail) -> Markup {
    html! {
        @if detail.shown.state == VersionState::Published && !detail.missing.is_empty() {
            (button("", "adopt", "Give it its rights, and answer for it"))
        }
        @if detail.butler.paused {
            (button("primary", "resume", "Resume"))
        } @else if detail.butler.live_version.is_some() {
            (button("", "pause", "Pause"))
        }
    }
}

fn publishing(butler: &butler_ast::Butler) -> Markup {
    html! {
        div.card.stack {
            @if !butler.capabilities().is_empty() {
                div {
                    "Publishing gives it these rights:"
                    ul {
                        @for it in butler.capabilities() {
                            li {
                                (words::RELATIONS.iter()
                                    .find(|known| known.0 == it.action.into())
                                    .map_or("", |known| known.1))
                                " in " (it.mailbox)
                            }
                        }
                    }
                }
            }
            div.actions {
                (button("primary", "publish", "Publish"))
                (button("", "backtest", "Try it on stored mail"))
                (button("", "discard", "Discard the draft"))
            }
        }
    }
}

fn history_row(visit: &Visit, name: &str, version: &Version) -> Vec<Markup> {
    let number = number_or_draft(version);
    vec![
        html! {
            a href=(butler_page(name, Some(&number))) { (words::capitalized(&number)) }
            @if version.state == VersionState::Published { " (current)" }
        },
        plain(version.published_by.as_deref().unwrap_or_default()),
        version.published_at.as_deref().map(|at| widgets::time(visit, at)).unwrap_or_default(),
        html! {
            @if visit.user.admin && version.state == VersionState::Superseded {
                (button("", format!("rollback:{number}"), "Go back to this"))
            }
        },
    ]
}

pub(crate) fn act(visit: &mut Visit) -> Result<Done> {
    let (verb, object) = visit.pressed();
    let name = visit.query.text("name");
    let digest = visit.form.owned("digest");
    if verb == "backtest" {
        return Ok(Done::Notice(backtest(&visit.call(ButlerBacktest::new(name))?)));
    }
    if verb == "pause" || verb == "resume" {
        return set_paused(visit, verb == "pause");
    }
    let published = visit.acting.change_the_desk(|| {
        let live = visit.call(ButlerShow::new(name))?.butler.live_version.unwrap_or(0);
        if live.to_string() != visit.form.text("live") {
            return Err(guard::changed(format!("version {live} has been published")));
        }
        match &*verb {
            "publish" => visit.call(request!(ButlerPublish::new(name), grant: true, digest: digest.clone())).map(Some),
            "rollback" => {
                visit.call(ButlerRollback::new(name, object.parse::<u32>().map_err(|_| no_such_page())?)).map(Some)
            }
            "adopt" => adopt(visit, name),
            "discard" => visit.call(request!(ButlerDiscard::new(name), digest: digest.clone())).map(|_| None),
            _ => Err(no_such_page()),
        }
    })?;
    Ok(match published {
        None if verb == "discard" => Done::Redirect("/butlers".into()),
        None => visit.finished("It has been given its rights."),
        Some(Published { runnable: false, .. }) => warning_notice("It is published, and cannot run yet."),
        Some(Published { paused: true, .. }) => warning_notice("It is published, and still paused."),
        Some(published) => visit.finished(format!("Version {} is live.", number_or_draft(&published.live))),
    })
}

fn set_paused(visit: &mut Visit, is_paused: bool) -> Result<Done> {
    let name = visit.query.text("name");
    let butler = if is_paused { visit.call(ButlerPause::new(name))? } else { visit.call(ButlerResume::new(name))? };
    let done = if is_paused { "Paused." } else { "Resumed." };
    Ok(match &butler.broken_promises[..] {
        [] => visit.finished(done),
        broken => warning_notice(html! { (done) " " (proofs::no_longer_held(broken)) }),
    })
}

/// It leaves any draft alone.
fn adopt(visit: &Visit, name: &str) -> Result<Option<Published>> {
    let live = visit.call(ButlerShow::new(name))?;
    let checked = butler_ast::host::check_either(&live.source, live.shown.source_format)?;
    for capability in checked.capabilities() {
        visit.call(request!(
            GrantAdd::new(name, contract::Relation::from(capability.action)),
            mailbox: Some(capability.mailbox.clone()),
        ))?;
    }
    let has_other_publisher = live.shown.published_by.as_ref() != Some(&visit.user.email);
    has_other_publisher.then(|| visit.call(ButlerAdopt::new(name))).transpose()
}

fn outcome(outcome: Option<&Outcome>) -> Markup {
    let Some(it) = outcome.filter(|it| !it.runs.is_empty() || !it.path.is_empty()) else {
        return plain("Does nothing");
    };
    html! {
        ul.plain {
            @if it.state.went_wrong() {
                li { (badge((BAD, it.state.as_str()))) " " (it.reason.as_deref().unwrap_or_default()) }
            }
            li {
                @if let Some(holder) = &it.assignee {
                    "Held by " (holder)
                } @else {
                    (words::capitalized(it.case_state.as_str()))
                }
                " in " (it.mailbox)
                @if let Some(folder) = it.folder.filter(|folder| *folder != contract::Folder::Inbox) { ", " (folder) }
            }
            @if !it.labels.is_empty() { li { @for label in &it.labels { (widgets::label(label)) } } }
            @for (name, value) in &it.fields { li { (name) ": " bdi { (value) } } }
            @for (sort, text) in it.notes.iter()
                .map(|text| ("Note", text))
                .chain(it.tasks.iter().map(|text| ("Task", text))) {
                li { (sort) ": " bdi { (text) } }
            }
            @for call in &it.calls { li { "Calls " (call.to) } }
            @for asked in &it.approvals { li { "Asks: " bdi { (asked.title) } } }
            @for reply in it.replies.iter().chain(&it.forwards) {
                li { details { summary { "Writes to " (reply.to.join(", ")) } (widgets::text(&reply.body)) } }
            }
        }
    }
}

fn backtest(backtest: &Backtest) -> Markup {
    let differences = backtest
        .differences
        .iter()
        .map(|it| vec![widgets::subject(&it.subject), outcome(it.live.as_ref()), outcome(it.draft.as_ref())]);
    html! {
        section.card.stack role="status" {
            h2 {
                "The draft, tried on " (words::counted(backtest.messages, "stored message"))
                ". Nothing was sent or changed."
            }
            (widgets::table(
                &["Messages", "What it would do"],
                backtest.summary.iter().map(|it| vec![plain(it.messages), html! { bdi { (it.outcome) } }]),
            ))
            @if !backtest.unreached.is_empty() {
                p.notice.warn { "No stored message started it, so this says nothing about the change." }
            }
            @if !backtest.differences.is_empty() {
                h2 { "Where the live version differs" }
                (widgets::table(&["Message", "Live", "Draft"], differences))
            }
        }
    }
}
