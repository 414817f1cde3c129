//! The user's drafts, and the page of one that has no form to open in.

use crate::{
    files,
    visit::{Done, Page, Visit, id, link},
    widgets,
    widgets::button,
    words,
};
use axum::response::Response;
use contract::{DraftKind, Relation, SendState, request::*, response::Draft};
use mailda_base::error::Result;
use mailda_mime::markdown;
use maud::{Markup, html};
use runtime_ids::DraftId;

pub(crate) fn file_link(draft: DraftId, name: &str) -> String {
    link(&format!("/drafts/{draft}/download"), [("name", name)])
}

pub(crate) fn file(visit: &Visit, draft: DraftId) -> Result<Response> {
    visit.call(DraftExport::new(draft, visit.query.text("name"))).map(files::file)
}

pub(crate) fn plain_text(draft: &Draft) -> String {
    if draft.markdown && markdown::require_shallow(&draft.body).is_ok() {
        markdown::to_text(&draft.body)
    } else {
        draft.body.clone()
    }
}

fn kind_in_words(draft: &Draft) -> &'static str {
    match draft.kind {
        DraftKind::Note => "Note",
        DraftKind::Forward => "Forward",
        DraftKind::Rewording => "Rewording",
        _ if draft.case_id.is_some() => "Reply",
        _ => "New message",
    }
}

/// For the drafts on a case that none of its forms shows.
pub(crate) fn pointers(drafts: &[Draft]) -> Markup {
    html! {
        @for draft in drafts {
            p.notice.plain.pointer {
                "You have a draft here (" (kind_in_words(draft).to_lowercase()) "): "
                a href={"/drafts/" (draft.id)} { (widgets::first_words(&plain_text(draft))) " Open it" }
            }
        }
    }
}

pub(crate) fn list(visit: &Visit) -> Result<Page> {
    let page = visit.call(request!(DraftList::new(), after: visit.query.owned("after")))?;
    let row = |draft: &Draft| {
        html! {
            li {
                a href={"/drafts/" (draft.id)} {
                    span.who { bdi { (draft.to.join(", ")) } }
                    span.what {
                        @if let Some(subject) = &draft.subject {
                            span.subject dir="auto" { (widgets::subject(subject)) }
                        }
                        (widgets::first_words(&plain_text(draft)))
                    }
                    span.marks { (widgets::badge((words::PLAIN, kind_in_words(draft)))) }
                    span.holder {}
                    span.age { (widgets::time(visit, &draft.saved_at)) }
                }
            }
        }
    };
    let scheduled = whole_list!(visit, SendList::new(), state: Some(SendState::Scheduled))?;
    let scheduled_rows = scheduled.iter().map(|send| {
        vec![
            html! { a href={"/sends/" (send.id)} { (widgets::subject(&send.subject)) } },
            html! { bdi { (send.to.join(", ")) } },
            widgets::person(visit, &send.author),
            send.leaves_at.as_ref().map(|at| widgets::time(visit, at)).unwrap_or_default(),
        ]
    });
    let content = html! {
        (widgets::heading("Drafts", ""))
        @if page.items.is_empty() {
            (widgets::empty_page(visit, "You have no drafts", "What you write is kept here until you send it."))
        } @else {
            ul.rows.hits { @for draft in &page.items { (row(draft)) } }
            (widgets::pager(visit, page.next.as_deref()))
        }
        @if !scheduled.is_empty() {
            h2 { "Scheduled" }
            (widgets::table(&["Subject", "To", "By", "Leaves"], scheduled_rows))
        }
    };
    Ok(Page { title: "Drafts".into(), content })
}

/// Where the user can go on with it, if anywhere.
pub(crate) fn form_of(visit: &Visit, id: DraftId) -> Option<String> {
    let draft = visit.call(DraftShow::new(id)).ok()?;
    let Some(case) = draft.case_id else {
        return (draft.kind == DraftKind::Message).then(|| format!("/compose?draft={id}"));
    };
    let may_work = visit.call(GetCaseContext::new(case)).ok()?.mailbox.relations.contains(&Relation::SendPropose);
    let still_waits = |send| visit.call(SendShow::new(send)).is_ok_and(|it| it.send.state == SendState::Awaiting);
    let place = draft.replaces.map_or("composer".into(), |send| send.to_string());
    (may_work && draft.replaces.is_none_or(still_waits)).then(|| format!("/cases/{case}?draft={id}#{place}"))
}

pub(crate) fn show(visit: &Visit, id: DraftId) -> Result<Page> {
    let draft = visit.call(DraftShow::new(id))?;
    let content = html! {
        (widgets::heading("A draft", ""))
        form.card.stack.narrow method="post" {
            p.notice.warn {
                @if draft.kind == DraftKind::Rewording {
                    "The reply that it rewords waits no longer, so your wording was not sent."
                } @else {
                    "You cannot write on its case now, since the case was moved or your rights have changed."
                }
                " You can copy its text."
            }
            label { "What you wrote" textarea rows="10" readonly { "\n" (plain_text(&draft)) } }
            ul.files {
                @for name in draft.attachments.iter().filter_map(|file| file.filename.as_ref()) {
                    li { a href=(file_link(id, name)) { bdi { (name) } } }
                }
            }
            div { (button("danger", "discard", "Discard this draft")) }
        }
    };
    Ok(Page { title: "A draft".into(), content })
}

pub(crate) fn discard(visit: &Visit, draft: &str) -> Result<Done> {
    visit.call(DraftDiscard::new(id::<DraftId>("draft", draft)?)).map(|_| Done::Redirect("/drafts".into()))
}
