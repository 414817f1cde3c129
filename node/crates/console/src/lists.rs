//! Search, mentions, tasks, and sends that went wrong.

use crate::{
    cards,
    cards::Placement,
    case, views,
    visit::{Done, MAX_LIMIT, Page, Visit, id},
    widgets,
    widgets::{plain, time},
    words,
};
use contract::{
    RunState,
    request::*,
    response::{Found, Hit, Mention},
};
use mailda_base::error::Result;
use maud::{Markup, Render, html};
use runtime_ids::{SendId, TaskId};

/// Where a search for `#12` leads, if there is such a case.
pub(crate) fn case_by_number(visit: &Visit) -> Option<String> {
    let typed = visit.query.get("q")?.trim();
    let found = case::named(visit, typed.strip_prefix('#')?).ok()?;
    Some(format!("/cases/{found}"))
}

pub(crate) fn search(visit: &Visit) -> Result<Page> {
    let typed = visit.query.text("q").trim();
    let found = (!typed.is_empty())
        .then(|| visit.call(request!(Search::new(typed), after: visit.query.owned("after"))))
        .transpose()?;
    let numbered =
        case::named(visit, typed).and_then(|id| visit.call(request!(CaseShow::new(id), limit: Some(1)))).ok();
    let advice = widgets::sentence(
        "Search takes words and \"whole phrases\", with `from:`, `to:`, `label:`, `is:closed`, \
         `has:attachment`, `after:2026-01-31` and `before:`.",
    );
    let content = html! {
        (widgets::heading("Search", if found.is_some() { views::save_form(visit)? } else { html! {} }))
        @if let Some(it) = &numbered { p.notice.plain { "That is also the number of " (widgets::case_link(&it.case)) } }
        @if let Some(found) = &found { (hits(visit, found, &advice)) } @else { p { (advice) } }
    };
    Ok(Page { title: format!("Search {typed}"), content })
}

pub(crate) fn hits(visit: &Visit, found: &Found, advice: impl Render) -> Markup {
    html! {
        @if found.behind { p.notice.warn { "The newest mail may not be found yet." } }
        @if found.items.is_empty() && found.next.is_none() {
            (widgets::empty_page(visit, "Nothing was found", advice))
        } @else {
            ul.rows.hits { @for it in &found.items { (hit(visit, it)) } }
            (widgets::pager(visit, found.next.as_deref()))
        }
    }
}

fn hit(visit: &Visit, hit: &Hit) -> Markup {
    let place = hit
        .message_id
        .map(|id| id.to_string())
        .or(hit.send_id.map(|id| id.to_string()))
        .or(hit.note_id.map(|id| id.to_string()));
    let who = hit.from_name.as_ref().or(hit.from.as_ref()).map_or("Unknown sender", String::as_str);
    html! {
        li {
            a href={"/cases/" (hit.case_id) @if let Some(place) = &place { "?at=" (place) "#" (place) }} {
                span.who title=[&hit.from] { bdi { (who) } }
                span.what {
                    span.subject dir="auto" { (widgets::subject(&hit.subject)) } span.start dir="auto" { (hit.snippet) }
                }
                span.marks {
                    @if hit.note_id.is_some() { (widgets::badge((words::WARN, "Note"))) }
                    @if hit.is_rejection {
                        (widgets::badge((words::WARN, "Rejection")))
                    } @else if hit.send_id.is_some() {
                        (widgets::badge((words::GOOD, "Sent")))
                    }
                }
                span.holder { "#" (hit.case_number) }
                span.age { (time(visit, &hit.at)) }
            }
        }
    }
}

pub(crate) fn mentions(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(MentionList::new(), all: true, after: visit.query.owned("after")))?;
    let row = |Mention { note, case_id, case_number, subject, read, .. }: &Mention| {
        html! {
            li.unanswered[!read] {
                a href={"/cases/" (case_id) "?at=" (note.id) "#" (note.id)} {
                    span.who { (widgets::person(visit, &note.author)) }
                    span.what {
                        span.subject dir="auto" { (widgets::subject(subject)) } (widgets::first_words(&note.text))
                    }
                    span.marks { @if !read { (widgets::badge((words::WARN, "Unread"))) } }
                    span.holder { "#" (case_number) }
                    span.age { (time(visit, &note.at)) }
                }
            }
        }
    };
    let mark = html! {
        @if page.items.iter().any(|it| !it.read) {
            form method="post" { (widgets::button("", "read", "Mark all as read")) }
        }
    };
    let content = html! {
        (widgets::heading("Mentions", mark))
        @if page.items.is_empty() {
            (widgets::empty_page(visit, "No note names you", "A colleague does that with an @ before your name."))
        } @else {
            ul.rows.hits { @for mention in &page.items { (row(mention)) } }
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Mentions".into(), content })
}

pub(crate) fn read_mentions(visit: &mut Visit) -> Result<Done> {
    visit.call(MentionRead::new()).map(|_| visit.finished("Marked as read."))
}

pub(crate) fn tasks(visit: &Visit) -> Result<Page> {
    let is_mine = visit.query.get("mine").is_some();
    let page = visit.call(request!(
        TaskList::new(),
        by_due: true,
        assignee: is_mine.then(|| visit.user.email.clone()),
        after: visit.query.owned("after"),
    ))?;
    let rows = page.items.iter().map(|task| {
        vec![
            html! { bdi { (task.title.as_deref().unwrap_or("A task")) } },
            html! { a href={"/cases/" (task.case_id)} { "#" (task.case_number) } },
            task.assignee.as_ref().map_or(plain("Anyone"), |who| widgets::person(visit, who)),
            widgets::due(visit, task),
            widgets::button("", format!("finish:{}", task.id), "Done"),
        ]
    });
    let content = html! {
        (widgets::heading(
            "Tasks",
            html! {
                a.button href=(visit.here_with("mine", (!is_mine).then_some("on"))) {
                    @if is_mine { "Show everyone's" } @else { "Show only mine" }
                }
            },
        ))
        @if page.items.is_empty() {
            (widgets::empty_page(visit, "Nothing is to be done", "Add a task beside any case."))
        } @else {
            form method="post" { (widgets::table(&["Task", "Case", "By", "Due", ""], rows)) }
            (widgets::pager(visit, page.next.as_deref()))
        }
    };
    Ok(Page { title: "Tasks".into(), content })
}

pub(crate) fn finish_task(visit: &mut Visit) -> Result<Done> {
    let task = visit.call(TaskDone::new(id::<TaskId>("task", &visit.pressed().1)?))?;
    Ok(visit.finished(
        html! { "Done: " a href={"/cases/" (task.case_id)} { bdi { (task.title.as_deref().unwrap_or("the task")) } } },
    ))
}

pub(crate) fn undelivered(visit: &Visit) -> Result<Page> {
    let sends = visit.call(request!(SendUndelivered::new(), limit: MAX_LIMIT))?.items;
    let rows = sends.iter().map(|send| {
        let subject = html! { a href={"/sends/" (send.id)} { (widgets::subject(&send.subject)) } };
        vec![
            subject,
            html! { bdi { (send.to.join(", ")) } },
            widgets::badge(words::of_send(send)),
            widgets::person(visit, &send.author),
            time(visit, &send.created_at),
        ]
    });
    let refused = visit.call(request!(RunList::new(), state: Some(RunState::Refused), limit: MAX_LIMIT))?.items;
    let in_doubt = Vec::from_iter(refused.iter().filter(|run| words::may_have_happened(run)));
    let content = html! {
        (widgets::heading("Not delivered", ""))
        @for run in &in_doubt {
            p.notice.bad {
                "What " bdi { (run.butler) } " asked of another service " (time(visit, &run.created_at))
                " may have been done. " a href={"/runs/" (run.id)} { "See what it asked" }
            }
        }
        @if sends.is_empty() {
            (widgets::empty(
                "No reply is in trouble",
                "A reply that misses someone, is delayed or may not have left appears here.",
            ))
        } @else {
            (widgets::table(&["Subject", "To", "State", "By", "Written"], rows))
        }
    };
    Ok(Page { title: "Not delivered".into(), content })
}

/// `None` if the user may see the send, and not its thread.
pub(crate) fn link_in_thread(visit: &Visit, send: SendId) -> Option<String> {
    let case = visit.call(SendShow::new(send)).ok()?.case_id;
    let detail = visit.call(request!(CaseShow::new(case), limit: Some(1))).ok()?;
    detail.case.subject.is_some().then(|| format!("/cases/{case}#{send}"))
}

pub(crate) fn send(visit: &Visit, id: SendId) -> Result<Page> {
    let detail = visit.send(id)?;
    let actions = html! { @if cards::gate(visit, &detail).is_some() { a.button href="/waiting" { "Decide on it" } } };
    Ok(Page {
        title: "A reply".into(),
        content: html! {
            (widgets::heading("A reply", ""))
            div.narrow { (cards::send_card(visit, &detail, Placement::ALONE, &actions)) }
        },
    })
}
