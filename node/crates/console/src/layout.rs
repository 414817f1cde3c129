//! What every page has around it.

use crate::visit::{Page, Visit, link};
use axum::{
    http::header,
    response::{Html, IntoResponse, Response},
};
use budgets::{CONSOLE_POLL_SECONDS, SEND_MAX_ATTACHMENT_BYTES};
use mailda_base::error::Result;
use mailda_commands::inbox::{Count, Counts, View};
use maud::{DOCTYPE, Markup, html};
use sha2::{Digest, Sha256};
use std::sync::LazyLock;

const STYLE: &str = concat!(include_str!("assets/base.css"), include_str!("assets/pages.css"));
const SCRIPT: &str = include_str!("assets/console.js");

/// In each asset's address, so that a browser may keep it until the next release.
static EDITION: LazyLock<String> = LazyLock::new(|| hex::encode(&Sha256::digest([STYLE, SCRIPT].concat())[..4]));

pub(crate) const VIEWS: [(View, &str, &str); 8] = [
    (View::NeedsAnAnswer, "", "Needs an answer"),
    (View::Mine, "mine", "Mine"),
    (View::Unassigned, "unassigned", "Unassigned"),
    (View::Open, "open", "All open"),
    (View::Snoozed, "snoozed", "Snoozed"),
    (View::Closed, "closed", "Closed"),
    (View::Archive, "archive", "Archive"),
    (View::Quarantine, "quarantine", "Quarantine"),
];

const ADMINISTRATION: [(&str, &str); 8] = [
    ("/admin/people", "People"),
    ("/admin/mailboxes", "Mailboxes"),
    ("/butlers", "Butlers"),
    ("/admin/documents", "Documents"),
    ("/admin/privacy", "Erasure and holds"),
    ("/admin/settings", "Settings"),
    ("/admin/health", "Health"),
    ("/admin/audit", "Audit trail"),
];

const KEYS: [(&str, &str); 10] = [
    ("/", "Search"),
    ("j k", "Next and previous row"),
    ("x", "Select the row"),
    ("u", "Back to the list"),
    ("c", "New message"),
    ("r", "Reply"),
    ("n", "Note"),
    ("a", "Take the case"),
    ("e", "Close the case"),
    ("Ctrl+Enter", "Send, or add the note"),
];

pub(crate) fn asset(path: &str) -> Option<Response> {
    let (media_type, text) = match path {
        "/console.css" => ("text/css; charset=utf-8", STYLE),
        "/console.js" => ("text/javascript; charset=utf-8", SCRIPT),
        "/icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return None,
    };
    Some(([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "max-age=31536000")], text).into_response())
}

fn document(title: &str, body: &Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Mailda" }
                link rel="stylesheet" href={"/console.css?" (*EDITION)};
                link rel="icon" href={"/icon.svg?" (*EDITION)};
                script type="module" src={"/console.js?" (*EDITION)} {}
            }
            (body)
        }
    };
    Html(page.into_string())
}

fn logo() -> Markup {
    html! { img src={"/icon.svg?" (*EDITION)} alt="" width="24" height="24"; }
}

/// For someone who is not signed in.
pub(crate) fn bare(title: &str, content: &Markup) -> Html<String> {
    document(title, &html! { body.door { main.card { p.brand { (logo()) "Mailda" } h1 { (title) } (content) } } })
}

pub(crate) fn around(visit: &Visit, Page { title, content }: &Page, notice: &Markup) -> Result<Html<String>> {
    let body = html! {
        body.desk data-user=(visit.user.id) data-poll=(CONSOLE_POLL_SECONDS.value()) data-max-bytes=(SEND_MAX_ATTACHMENT_BYTES.value()) {
            header.top {
                a.skip href="#content" { "Skip to the content" }
                button.opener type="button" popovertarget="menu" { "Menu" }
                a.brand href="/" { (logo()) span { "Mailda" } }
                form role="search" action="/search" {
                    input #search type="search" name="q" aria-label="Search" placeholder="Search, or #12 for a case"
                        value=[visit.query.get("q").filter(|_| visit.path() == "/search")];
                }
                a.button #new-message href="/compose" aria-label="New message" { "New" span.roomy { " message" } }
            }
            nav #menu popover aria-label="Views and pages" { (menu(visit)?) }
            // After a form, the page ignores the pointer for a moment, so that a double click presses nothing new.
            main #content .settling[visit.head.method == "POST"] tabindex="-1" { div #notices { (notice) } (content) }
        }
    };
    Ok(document(title, &body))
}

fn shown(count: Count) -> String {
    match (count.at_least, count.may_be_more) {
        (0, _) => String::new(),
        (number, may_be_more) => format!("{number}{}", if may_be_more { "+" } else { "" }),
    }
}

pub(crate) fn view_link(view: &View, mailbox: Option<&str>) -> String {
    let own = match view {
        View::Label(name) => Some(("label", name.as_str())),
        _ => VIEWS.iter().find(|known| known.0 == *view && !known.1.is_empty()).map(|known| ("view", known.1)),
    };
    link("/", own.into_iter().chain(mailbox.map(|mailbox| ("mailbox", mailbox))))
}

pub(crate) fn asked_view(visit: &Visit) -> View {
    let named = || {
        VIEWS.into_iter().find(|known| known.1 == visit.query.text("view")).map_or(View::NeedsAnAnswer, |known| known.0)
    };
    visit.query.owned("label").map_or_else(named, View::Label)
}

/// The mailbox that the lists are narrowed to.
fn narrowed<'a>(visit: &'a Visit) -> Option<&'a str> {
    visit.query.get("mailbox").filter(|_| matches!(visit.path(), "/" | "/menu"))
}

/// A link, and its count as it is shown.
type Counted = (String, String);

fn counted(visit: &Visit) -> Result<(Vec<Counted>, Vec<View>)> {
    let Counts { views, waiting, in_trouble, tasks } =
        visit.acting.counts(narrowed(visit)).or_else(|_| visit.acting.counts(None))?;
    let others = [("/waiting", waiting), ("/undelivered", in_trouble), ("/tasks", tasks)]
        .map(|(path, count)| (path.into(), shown(count)));
    let all =
        views.iter().map(|(view, count)| (view_link(view, narrowed(visit)), shown(*count))).chain(others).collect();
    Ok((all, views.into_iter().map(|(view, _)| view).collect()))
}

/// For the script.
pub(crate) fn counts(visit: &Visit) -> Result<Response> {
    Ok(([(header::CONTENT_TYPE, "application/json")], serde_json::to_string(&counted(visit)?.0)?).into_response())
}

fn menu(visit: &Visit) -> Result<Markup> {
    let (counts, views) = counted(visit)?;
    let here = if visit.path() == "/" { view_link(&asked_view(visit), narrowed(visit)) } else { visit.path().into() };
    let item = |path: &str, name: &str| {
        let count = counts.iter().find(|(counted, _)| counted == path).map(|(_, count)| count);
        html! { a href=(path) aria-current=[(path == here).then_some("page")] { bdi { (name) } @if let Some(count) = count { span.count { (count) } } } }
    };
    let view = |(view, _, name): &(View, &str, &str)| item(&view_link(view, narrowed(visit)), name);
    let labels = Vec::from_iter(
        views.iter().filter_map(|view| if let View::Label(name) = view { Some((view, name)) } else { None }),
    );
    let own = html! {
        div.group {
            details.keys { summary { "Keyboard" } dl { @for (keys, what) in KEYS { dt { kbd { (keys) } } dd { (what) } } } }
            (item("/account", &visit.user.email))
            form method="post" action="/sign-out" data-plain { button.link #sign-out { "Sign out" } }
        }
    };
    if visit.user.admin && visit.path().starts_with("/admin/") {
        return Ok(html! {
            div.group { (item("/", "← Inbox")) }
            div.group { p { "Administration" } @for (path, name) in ADMINISTRATION { (item(path, name)) } }
            (own)
        });
    }
    Ok(html! {
        div.group {
            @for known in &VIEWS[..3] { (view(known)) }
            (item("/waiting", "Waiting for release"))
            (item("/undelivered", "Not delivered"))
            (item("/tasks", "Tasks"))
        }
        div.group { @for known in &VIEWS[3..] { (view(known)) } }
        @if !labels.is_empty() {
            div.group { p { "Labels" } @for (label, name) in labels { (item(&view_link(label, narrowed(visit)), name)) } }
        }
        div.group {
            (item("/reports", "Reports")) (item("/butlers", "Butlers")) (item("/runs", "Runs"))
            @if visit.user.admin { (item(ADMINISTRATION[0].0, "Administration")) }
        }
        (own)
    })
}
