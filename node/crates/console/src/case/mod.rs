//! A case's page. Each action has a form of its own, which carries the newest event that the page showed.

mod actions;
mod aside;
mod presence;
mod thread;

use crate::{
    composer,
    composer::Drafts,
    drafts,
    fields::Fields,
    layout::Listing,
    visit::{MAX_LIMIT, Page, Visit},
    widgets,
    widgets::{action, button},
    words,
    words::{GOOD, PLAIN, WARN},
};
pub(crate) use actions::{act, require_not_reworded, unsent_wording};
use contract::{
    CaseState, Folder, Relation, WaitingOn,
    request::{CaseShow, GetCaseContext, InboxList},
    response::{CaseContext, CaseSummary, InboxRow},
};
use mailda_base::error::Result;
use maud::{Markup, html};
pub(crate) use presence::announce;
use runtime_ids::CaseId;
use thread::Thread;
pub(crate) use thread::note;

/// The case that an id or a number names, among those that the user may see.
pub(crate) fn named(visit: &Visit, text: &str) -> Result<CaseId> {
    visit.case_for::<CaseShow>(text)
}

/// The page to go on to from a case: the next in the list whose query is given that no colleague has, or else the list.
pub(crate) fn next_in_list(visit: &Visit, case: CaseId, query: &str) -> Result<String> {
    let query = Fields::of_text(query);
    let listing = Listing::asked_by(&query);
    let request = request!(listing.request(&query), limit: MAX_LIMIT);
    let rows = visit.call::<InboxList>(request).map(|page| page.items).unwrap_or_default();
    let (above, below) = rows.split_at(rows.iter().position(|row| row.case.id == case).unwrap_or(0));
    let is_free = |row: &&InboxRow| {
        let is_a_colleague = |holder: &String| holder.contains('@') && *holder != visit.user.email;
        row.case.id != case && row.viewers.is_empty() && !row.case.assignee.as_ref().is_some_and(is_a_colleague)
    };
    let next = below.iter().chain(above).find(is_free);
    Ok(next.map_or_else(|| listing.link(query.get("mailbox")), |row| format!("/cases/{}", row.case.id)))
}

pub(crate) fn show(visit: &Visit, id: CaseId) -> Result<Page> {
    visit.acting.with_snapshot(|| {
        let detail = visit.call(request!(CaseShow::new(id), limit: Some(1)))?;
        let case = &detail.case;
        let context = visit.call(GetCaseContext::new(id))?;
        // An earlier page does not show what an action would land on.
        let after = thread::page_to_show(visit, id)?;
        let is_current = after.is_none() && case.routed_to.is_none();
        let may_work = is_current && context.mailbox.relations.contains(&Relation::SendPropose);
        let mut drafts = Drafts::of_case(visit, case.id)?;
        let thread = Thread::read(visit, case, &context, after, is_current, &mut drafts)?;
        let seen = thread.seen;
        let write = || composer::tabs(visit, case, &context, seen, thread.usual_parent, &mut drafts);
        let composer = may_work.then(write).transpose()?;
        let content = html! {
            div.case id=(case.id) data-seen=[is_current.then_some(seen)] data-news=[&thread.news] {
                (heading(visit, case, &context, may_work.then_some(seen)))
                div.thread #thread {
                    (alerts(visit, case, &context))
                    (thread.markup)
                    (drafts::pointers(drafts.rest()))
                    (composer.unwrap_or_default())
                }
                (aside::of(visit, &detail, &context, may_work, seen)?)
            }
        };
        Ok(Page { title: format!("#{} {}", case.number, case.subject.as_deref().unwrap_or_default()), content })
    })
}

/// `seen` is given if the user may act on the case.
fn heading(visit: &Visit, case: &CaseSummary, context: &CaseContext, seen: Option<u64>) -> Markup {
    let is_long = |subject: &String| subject.chars().nth(budgets::CONSOLE_PREVIEW_CHARS.size()).is_some();
    html! {
        div.heading {
            div {
                h1.long[case.subject.as_ref().is_some_and(is_long)] {
                    @if let Some(subject) = &case.subject { (widgets::subject(subject)) } @else {
                        "Case " (case.number)
                    }
                }
                p.quiet {
                    "#" (case.number) " in " (case.mailbox) " " (status_badge(visit, case)) " "
                    span.viewers role="status" data-viewers { (words::of_viewers(&context.viewers)) }
                }
            }
            @if let Some(seen) = seen { (main_actions(visit, case, seen)) }
        }
    }
}

fn alerts(visit: &Visit, case: &CaseSummary, context: &CaseContext) -> Markup {
    html! {
        @if let Some(next) = case.routed_to {
            p.notice.warn {
                "This conversation " a href={"/cases/" (next)} { "goes on in another mailbox" } ". "
                "Whatever you were writing has gone with it, and is under " a href="/drafts" { "Drafts" } "."
            }
        }
        @for run in context.runs.iter().filter(|run| words::may_have_happened(run)) {
            p.notice.bad {
                strong {
                    "What " bdi { (run.butler) } " asked of another service " (widgets::time(visit, &run.created_at))
                    " may have been done. "
                }
                "Its answer was lost. Ask that service before anyone does it again. "
                a href={"/runs/" (run.id)} { "See what it asked" }
            }
        }
    }
}

pub(crate) fn status_badge(visit: &Visit, case: &CaseSummary) -> Markup {
    let waited = case.waiting_since.as_ref().map(|since| widgets::age(visit, since)).unwrap_or_default();
    let (tone, words) = match (case.folder, &case.snoozed_until, case.waiting_on) {
        (Folder::Quarantine, ..) => (WARN, "In quarantine".into()),
        (Folder::Archive, ..) => (PLAIN, "Archived".into()),
        _ if case.state == CaseState::Closed => (GOOD, "Closed".into()),
        (_, Some(until), _) => (PLAIN, format!("Snoozed until {}", widgets::when(visit, until))),
        (_, _, WaitingOn::Us) => (WARN, format!("Unanswered for {waited}")),
        (_, _, WaitingOn::Them) => (PLAIN, "Answered".into()),
        _ => (PLAIN, "Open".to_string()),
    };
    widgets::badge((tone, &words))
}

fn main_actions(visit: &Visit, case: &CaseSummary, seen: u64) -> Markup {
    let is_closed = case.state == CaseState::Closed;
    html! {
        div.actions #main-actions {
            @if case.folder != Folder::Inbox || case.snoozed_until.is_some() {
                (action(seen, "", "restore", "Back to the inbox"))
            }
            @if !is_closed && case.assignee.as_ref() != Some(&visit.user.email) {
                (action(seen, "", "take", "Take it"))
            }
            @if !is_closed && case.folder != Folder::Quarantine {
                details.menu #snooze {
                    summary.button { "Snooze" }
                    div {
                        (action(seen, "link", "snooze:tomorrow", "Until tomorrow morning"))
                        (action(seen, "link", "snooze:3", "For three days"))
                        (action(seen, "link", "snooze:7", "For a week"))
                        form.pair method="post" {
                            (widgets::hidden("seen", seen))
                            input type="datetime-local" name="until" aria-label="Until" required
                                value=(visit.form.text("until"));
                            (button("", "snooze", "Snooze"))
                        }
                    }
                }
            }
            @if is_closed { (action(seen, "", "reopen", "Reopen")) } @else { (action(seen, "", "close", "Close")) }
        }
    }
}
