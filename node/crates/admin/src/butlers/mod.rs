//! Butlers, which the console calls rules: their list, and each one's page with what it does and its history.

mod actions;
mod backtests;
pub(crate) mod description;
mod list;
pub(crate) mod unattended;

use crate::{
    proofs,
    setup::rules,
    visit::{MAX_LIMIT, Page, Visit, link},
    widgets,
    widgets::{badge, butler_page, button, plain},
    words,
    words::{BAD, GOOD, PLAIN, Tone, WARN},
};
pub use actions::act;
use butler_ast::{Butler, Format, Step, v2::Event};
use contract::{
    DocumentKind, Relation, VersionState,
    request::*,
    response::{ButlerDetail, Missing, Version},
};
pub use list::list;
use mailda_base::error::{Error, Result};
use maud::{Markup, html};
use unattended::UnattendedPolicies;

fn checked(detail: &ButlerDetail) -> Option<Butler> {
    butler_ast::host::check_either(&detail.source, detail.shown.source_format).ok()
}

/// Whether adopting it or giving it its grants would supply this.
fn is_about_rights(need: &Missing) -> bool {
    need.what.starts_with("the Butler lacks") || need.what.starts_with("its publisher")
}

/// How the version that is shown stands. One that may read the mail starts, whatever else it lacks.
fn state(detail: &ButlerDetail) -> (Tone, &'static str) {
    let keeps_it_from_starting = |need: &Missing| {
        let lacks_reading = need.what.contains(&format!("`{}`", Relation::ContentRead));
        is_about_rights(need) && (lacks_reading || need.what.ends_with("is disabled"))
    };
    match detail.shown.state {
        VersionState::Draft => (PLAIN, "Draft"),
        _ if detail.butler.retired => (PLAIN, "Retired"),
        VersionState::Superseded => (PLAIN, "Old version"),
        _ if detail.butler.paused => (WARN, "Paused"),
        _ if detail.cost.is_none() || detail.missing.iter().any(keeps_it_from_starting) => (BAD, "Cannot run"),
        _ if !detail.missing.is_empty() => (BAD, "May stop half-way"),
        _ => (GOOD, "Live"),
    }
}

fn number_or_draft(version: &Version) -> String {
    version.version.map_or("draft".into(), |number| number.to_string())
}

pub(crate) fn missing(needs: &[Missing]) -> Markup {
    html! {
        @if !needs.is_empty() {
            div.notice.warn {
                "A run stops at the step that needs one of these, so mend them:"
                ul {
                    @for need in needs {
                        li { (proofs::told(&words::capitalized(&need.what))) ". " (proofs::told(&need.fix)) }
                    }
                }
            }
        }
    }
}

fn sends_mail(butler: &Butler) -> bool {
    butler.nodes().iter().any(|node| matches!(node.step, Step::SendPropose { .. } | Step::Forward { .. }))
}

/// A draft that has been published or discarded is no reason to show nothing.
fn shown_version(visit: &Visit, name: &str) -> Result<ButlerDetail> {
    let asked = request!(ButlerShow::new(name), version: visit.query.owned("version"));
    visit.call(asked).or_else(|_| visit.call(ButlerShow::new(name)))
}

pub fn show(visit: &Visit) -> Result<Page> {
    let name = visit.query.text("name");
    let detail = shown_version(visit, name)?;
    let history = visit.call(request!(ButlerHistory::new(name), limit: MAX_LIMIT))?;
    let butler = checked(&detail);
    let is_draft = detail.shown.state == VersionState::Draft;
    let is_live = detail.shown.state == VersionState::Published;
    let managed = butler.as_ref().filter(|_| visit.user.admin);
    let content = html! {
        form.wide method="post" {
            (widgets::hidden("live", detail.butler.live_version.unwrap_or(0)))
            (widgets::hidden("digest", &detail.shown.source_sha256))
            (widgets::heading(html! { bdi { (name) } }, controls(visit, &detail)))
            p { (badge(state(&detail))) " " (standing(&detail)) }
            @if is_live && detail.butler.paused { (pause(visit, name, managed)?) }
            @if is_live { (missing(&detail.missing)) }
            @for finding in detail.findings.iter().take(budgets::REPORT_MAX_FINDINGS_SHOWN.size()) {
                p.notice.warn { (widgets::sentence(&finding.what)) }
            }
            @if let Some(butler) = &butler {
                section.card {
                    (description::whole(butler))
                    @if visit.user.admin && sends_mail(butler) && (is_draft || is_live) {
                        (sending(visit, name, is_draft)?)
                    }
                }
            }
            @if let Some(butler) = managed.filter(|_| is_draft) { (review(visit, &detail, butler)?) }
            (for_authors(visit, &detail, butler.as_ref())?)
            @if history.items.iter().any(|version| version.version.is_some()) {
                h2 { "History" }
                (widgets::table(
                    &["Version", "Published by", "When", ""],
                    history.items.iter().map(|version| history_row(visit, name, version)),
                ))
            }
        }
    };
    Ok(Page { title: name.into(), content })
}

fn standing(ButlerDetail { butler, shown, .. }: &ButlerDetail) -> Markup {
    let is_draft = shown.state == VersionState::Draft;
    html! {
        @if is_draft {
            "It does nothing until it is published."
        } @else {
            "This is version " (number_or_draft(shown)) "."
        }
        @if butler.retired && !is_draft { " It starts on nothing. To bring it back, use its history below." }
        @if let Some(live) = butler.live_version.filter(|live| shown.version != Some(*live)) {
            " " a href=(butler_page(&butler.name, None)) { "Version " (live) " is the one at work" } "."
        }
        @if butler.has_draft && !is_draft {
            " There is also " a href=(butler_page(&butler.name, Some("draft"))) { "a draft" } "."
        }
    }
}

fn controls(visit: &Visit, detail: &ButlerDetail) -> Markup {
    let name = &*detail.butler.name;
    let runs = html! { a.button href=(link("/runs", [("butler", name)])) { "Runs" } };
    if !visit.user.admin {
        return runs;
    }
    // An edit starts from the draft, whichever version is shown.
    let edited = crate::editor::text_to_edit(visit, DocumentKind::Butler, name).ok().flatten();
    let format = edited.and_then(|(source, format)| rules::of_source(&source, format).map(|_| format));
    let as_text = widgets::editor_page(DocumentKind::Butler, Some(name));
    let in_form =
        link("/admin/rule", [("name", name)].into_iter().chain(visit.query.get("alone").map(|it| ("alone", it))));
    let is_live = detail.shown.state == VersionState::Published;
    html! {
        (runs)
        @if format == Some(Format::Json) {
            a.button href=(in_form) { @if detail.butler.has_draft { "Edit the draft" } @else { "Edit" } }
        } @else {
            a.button href=(as_text) { "Edit as text" }
        }
        @if is_live && detail.missing.iter().any(is_about_rights) { (button("", "adopt", "Give it its rights")) }
        @if is_live && !detail.butler.paused {
            details.menu {
                summary.button { "Pause" }
                div {
                    p {
                        "It skips the mail that arrives meanwhile, and later rules’ replies to that mail wait for a "
                        "person. When you resume it, you can have it catch up. If you no longer want it, retire it."
                    }
                    (button("", "pause", "Pause it"))
                }
            }
        }
        @if format.is_some() || is_live {
            details.menu {
                summary.button { "More" }
                div {
                    @if format == Some(Format::Json) { a href=(as_text) { "Edit as text" } }
                    @if format.is_some() { a href=(rules::page("copy", name)) { "Copy it, under another name" } }
                    @if is_live {
                        details {
                            summary { "Retire" }
                            p { "It stops for good, unless you bring it back from its history." }
                            (button("danger", "retire", "Yes, retire it"))
                        }
                    }
                }
            }
        }
    }
}

/// `managed` is given for an administrator.
fn pause(visit: &Visit, name: &str, managed: Option<&Butler>) -> Result<Markup> {
    let is_on_mail = managed.is_some_and(|butler| butler.trigger().events.contains(&Event::MailReceived));
    let is_timed = managed.is_some_and(|butler| matches!(butler.trigger().event, Event::CaseIdle | Event::CaseDue));
    let missed = is_on_mail.then(|| visit.call(ButlerMissed::new(name))).transpose()?;
    let missed = missed.filter(|count| count.at_least > 0 || count.may_be_more);
    Ok(html! {
        div.notice.warn.stack {
            p {
                @if is_timed {
                    "While it is paused it does nothing. Once resumed, it catches up on the cases that still wait."
                } @else {
                    "While it is paused it skips all that it would start on, and later rules’ replies to that mail "
                    "wait for a person."
                }
                @if let Some(count) = &missed {
                    " So far it has missed " @if count.may_be_more { "at least " }
                    (words::counted(count.at_least, "message"))
                    " that no colleague has dealt with. If it catches up on them, its replies wait for a person."
                }
            }
            @if visit.user.admin {
                div.actions {
                    @if missed.is_some() {
                        (button("primary", "catch-up", "Resume and catch up"))
                        (button("", "resume", "Resume and skip them"))
                    } @else {
                        (button("primary", "resume", "Resume"))
                    }
                }
            }
        }
    })
}

/// Whether its replies leave by themselves. For a draft that is only what publishing it will make so.
fn sending(visit: &Visit, name: &str, is_draft: bool) -> Result<Markup> {
    let leave = UnattendedPolicies::of(visit, name)?;
    let is_given = unattended::asked(visit).filter(|_| is_draft).unwrap_or(leave.is_given());
    let (other, words) = if is_given {
        ("off", "Have them wait for a person")
    } else {
        ("on", "Let this rule’s replies leave by themselves")
    };
    Ok(html! {
        div.sending.actions {
            @if leave.is_set_elsewhere() {
                span { (leave.in_words()) }
            } @else {
                span {
                    @if is_draft { "If you publish it now, its replies " } @else { "Its replies " }
                    @if is_given { "leave by themselves." } @else { "wait for a person to release them." }
                }
                @if is_draft {
                    a.button href=(visit.here_with("alone", Some(other))) { (words) }
                } @else {
                    (button("", format!("alone:{other}"), words))
                }
            }
        }
    })
}

/// A warning if a mailbox of its has no way to send.
fn way_out(visit: &Visit, butler: &Butler) -> Result<Markup> {
    let problems = visit.call(request!(Doctor::new(), quick: true))?.findings;
    let lacks_a_relay = problems.iter().any(|problem| problem.code.ends_with("_NO_RELAY"));
    let mut mailboxes = visit.mailboxes()?;
    mailboxes.retain(|it| lacks_a_relay && it.account.is_none() && butler.trigger_mailboxes().contains(&it.address));
    Ok(html! {
        @for it in &mailboxes {
            p.notice.warn {
                "No reply can leave " (it.address) " yet. "
                a href=(crate::setup::profile::page(&it.address, None)) { "Connect it to your mail provider" } "."
            }
        }
    })
}

/// What publishing the draft would do, as found by publishing it and undoing that.
fn review(visit: &Visit, detail: &ButlerDetail, butler: &Butler) -> Result<Markup> {
    let name = butler.name();
    let live = detail.butler.live_version.map(|_| visit.call(ButlerShow::new(name))).transpose()?;
    let rehearsal = match visit.acting.rehearse_a_change(|| actions::publish(visit, name, None)) {
        Ok((published, proof)) => html! {
            (missing(&published.missing))
            @if let Some(proof) = &proof { (proofs::of_draft(proof, butler)) }
        },
        Err(Error::Refused(refusal)) => widgets::refusal(&refusal),
        Err(failure) => return Err(failure),
    };
    let right = |relation: Relation| words::RELATIONS.iter().find(|it| it.0 == relation).map_or("", |it| it.1);
    let rights = butler.capabilities().iter().map(|it| format!("“{}” in {}", right(it.action.into()), it.mailbox));
    Ok(html! {
        @if let Some(live) = live.as_ref().and_then(checked) {
            details.card { summary { "What the version at work does" } (description::whole(&live)) }
        }
        section.card.stack {
            h2 { "Before you publish" }
            @if sends_mail(butler) { (way_out(visit, butler)?) }
            (rehearsal)
            @if !butler.capabilities().is_empty() {
                p.quiet.small { "Publishing gives it these rights: " (Vec::from_iter(rights).join(", ")) "." }
            }
        }
        div.actions.bulk {
            (button("primary", "publish", "Publish"))
            (button("", "backtest", "Try it on stored mail"))
            details.menu.upward {
                summary.button { "Discard the draft" }
                div { p { "It cannot be brought back." } (button("danger", "discard", "Yes, discard it")) }
            }
        }
    })
}

fn for_authors(visit: &Visit, detail: &ButlerDetail, butler: Option<&Butler>) -> Result<Markup> {
    let is_an_authors_draft = (detail.shown.state, detail.shown.source_format) == (VersionState::Draft, Format::Yaml);
    let to = Some(number_or_draft(&detail.shown));
    let diff = visit.call(request!(ButlerDiff::new(&detail.butler.name), to: to))?;
    Ok(html! {
        details.authors open[butler.is_none() || is_an_authors_draft] {
            summary { "Its text and its picture" }
            @if let Some(bill) = &detail.cost {
                p.quiet { "A run spends at most " (bill.total) " of " (bill.pot) " cost units." }
            }
            @if diff.text_changed {
                details open[detail.shown.state == VersionState::Draft] {
                    summary {
                        "What differs from version " (number_or_draft(&diff.from))
                        @if !diff.program_changed { ": only its text" }
                    }
                    (widgets::diff(&diff.diff))
                }
            }
            div.sides {
                pre.source tabindex="0" { (detail.source) }
                @if let Some(butler) = butler { (description::picture(butler, &[])) }
            }
        }
    })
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
