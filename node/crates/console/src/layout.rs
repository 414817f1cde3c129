//! What every page has around it.

use crate::{
    assets,
    fields::Fields,
    views,
    visit::{Page, Visit, link},
};
use axum::{
    http::header,
    response::{Html, IntoResponse, Response},
};
use budgets::*;
use contract::{
    InboxView,
    request::{InboxCount, InboxList},
    response::{Count, InboxCounts},
};
use mailda_base::error::Result;
use maud::{DOCTYPE, Markup, html};

pub(crate) const VIEWS: [(InboxView, &str, &str); 8] = [
    (InboxView::NeedsAnswer, "", "Needs an answer"),
    (InboxView::Mine, "mine", "Mine"),
    (InboxView::Unassigned, "unassigned", "Unassigned"),
    (InboxView::Open, "open", "All open"),
    (InboxView::Snoozed, "snoozed", "Snoozed"),
    (InboxView::Closed, "closed", "Closed"),
    (InboxView::Archive, "archive", "Archive"),
    (InboxView::Quarantine, "quarantine", "Quarantine"),
];

/// A page's path, its title, and the paths of the pages that stand under it.
type Entry = (&'static str, &'static str, &'static [&'static str]);

const ADMINISTRATION: [(&str, &[Entry]); 3] = [
    (
        "Your desk",
        &[
            ("/admin/people", "People", &["/admin/person"]),
            ("/admin/teams", "Teams", &[]),
            ("/admin/mailboxes", "Mailboxes and hours", &["/admin/mailbox"]),
            ("/admin/replies", "Saved replies", &[]),
            ("/admin/labels", "Labels", &[]),
        ],
    ),
    (
        "Automation",
        &[
            ("/butlers", "Rules", &["/butler", "/admin/rule"]),
            ("/admin/promises", "Promises", &[]),
            ("/admin/sorters", "Sorters", &["/admin/sorter"]),
            ("/admin/contacts", "Contacts", &[]),
            ("/admin/documents", "All documents", &["/admin/edit", "/admin/manual"]),
        ],
    ),
    (
        "This Node",
        &[
            ("/admin/privacy", "Erasure and holds", &[]),
            ("/admin/settings", "Settings", &[]),
            ("/admin/health", "Health", &[]),
            ("/admin/audit", "Audit trail", &[]),
        ],
    ),
];

const KEYS: [(&str, &str); 14] = [
    ("/", "Search"),
    ("j k", "Next and previous row"),
    ("x", "Select the row"),
    ("*", "Select all rows"),
    ("y", "Go to the buttons for the selected rows"),
    ("d", "Go to the reason for rejecting them"),
    ("u", "Back to the list"),
    ("c", "New message"),
    ("r", "Reply"),
    ("n", "Note"),
    ("a", "Take the case"),
    ("e", "Close the case"),
    ("z", "Undo"),
    ("Ctrl+Enter", "Send, or add the note"),
];

fn document(title: &str, body: &Markup) -> Html<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Mailda" }
                link rel="stylesheet" href=(assets::path("console.css"));
                link rel="icon" href=(assets::path("icon.svg"));
                script type="module" src=(assets::path("main.js")) {}
            }
            (body)
        }
    };
    Html(page.into_string())
}

fn logo() -> Markup {
    html! { img src=(assets::path("icon.svg")) alt="" width="24" height="24"; }
}

/// For someone who is not signed in.
pub(crate) fn signed_out(title: &str, content: &Markup) -> Html<String> {
    document(title, &html! { body.signed-out { main.card { p.brand { (logo()) "Mailda" } h1 { (title) } (content) } } })
}

pub(crate) fn signed_in(visit: &Visit, Page { title, content }: &Page, notice: &Markup) -> Result<Html<String>> {
    let body = html! {
        body.desk data-user=(visit.user.id) data-poll=(CONSOLE_POLL_SECONDS.value())
            data-max-bytes=(SEND_MAX_ATTACHMENT_BYTES.value()) data-presence=(CONSOLE_PRESENCE_POLL_SECONDS.value())
            data-autosave=(CONSOLE_AUTOSAVE_MILLISECONDS.value())
            data-key-pause=(CONSOLE_KEY_PAUSE_MILLISECONDS.value())
            data-word=(CONSOLE_WORD_MILLISECONDS.value())
        {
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

fn count_text(count: &Count) -> String {
    match (count.at_least, count.may_be_more) {
        (0, _) => String::new(),
        (number, may_be_more) => format!("{number}{}", if may_be_more { "+" } else { "" }),
    }
}

/// One of the inbox's lists. A label's list is the view `open`, narrowed to that label.
#[derive(Clone, Copy)]
pub(crate) struct Listing<'a> {
    pub(crate) view: InboxView,
    pub(crate) label: Option<&'a str>,
}

impl<'a> Listing<'a> {
    fn of_view(view: InboxView) -> Self {
        Self { view, label: None }
    }

    fn of_label(name: &'a str) -> Self {
        Self { view: InboxView::Open, label: Some(name) }
    }

    /// The list that a page's query asks for.
    pub(crate) fn asked_by(query: &'a Fields) -> Self {
        let named = VIEWS.iter().find(|(_, word, _)| *word == query.text("view"));
        let view = named.map_or(InboxView::NeedsAnswer, |(view, ..)| *view);
        query.get("label").map_or(Self::of_view(view), Self::of_label)
    }

    pub(crate) fn request(self, query: &Fields) -> InboxList {
        let label = self.label.map(String::from);
        request!(InboxList::new(), view: Some(self.view), label: label, mailbox: query.owned("mailbox"))
    }

    pub(crate) fn title(self) -> &'a str {
        let known = VIEWS.iter().find(|(view, ..)| *view == self.view);
        self.label.or(known.map(|(.., title)| *title)).unwrap_or_default()
    }

    pub(crate) fn link(self, mailbox: Option<&str>) -> String {
        let known = VIEWS.iter().find(|(view, word, _)| *view == self.view && !word.is_empty());
        let own = self.label.map(|name| ("label", name)).or(known.map(|(_, word, _)| ("view", *word)));
        link("/", own.into_iter().chain(mailbox.map(|mailbox| ("mailbox", mailbox))))
    }
}

/// The mailbox that the lists are narrowed to.
fn narrowed<'a>(visit: &'a Visit) -> Option<&'a str> {
    visit.query.get("mailbox").filter(|_| matches!(visit.path(), "/" | "/menu"))
}

fn read_counts(visit: &Visit) -> Result<InboxCounts> {
    let count = |mailbox: Option<&str>| visit.call(request!(InboxCount::new(), mailbox: mailbox.map(String::from)));
    // A page that refuses an unknown mailbox still has a menu.
    count(narrowed(visit)).or_else(|_| count(None))
}

/// Each link of the menu that has a count, with the count as it is shown.
fn counts_by_link(visit: &Visit, counts: &InboxCounts) -> Vec<(String, String)> {
    let views = counts.views.iter().map(|(view, count)| (Listing::of_view(*view), count));
    let labels = counts.labels.iter().map(|(name, count)| (Listing::of_label(name), count));
    let lists = views.chain(labels).map(|(listing, count)| (listing.link(narrowed(visit)), count));
    let pages = [
        ("/waiting", &counts.waiting),
        ("/undelivered", &counts.undelivered),
        ("/tasks", &counts.tasks),
        ("/mentions", &counts.mentions),
        ("/drafts", &counts.drafts),
    ];
    let pages = pages.map(|(path, count)| (path.into(), count));
    lists.chain(pages).map(|(link, count)| (link, count_text(count))).collect()
}

/// For the script. Only this counts the views, whose searches would slow every page.
pub(crate) fn counts(visit: &Visit) -> Result<Response> {
    let mut counts = counts_by_link(visit, &read_counts(visit)?);
    let of_views = views::all(visit, true)?;
    counts.extend(of_views.iter().map(|it| (views::path(it), it.cases.as_ref().map(count_text).unwrap_or_default())));
    Ok(([(header::CONTENT_TYPE, "application/json")], serde_json::to_string(&counts)?).into_response())
}

fn menu(visit: &Visit) -> Result<Markup> {
    let inbox = read_counts(visit)?;
    let counts = counts_by_link(visit, &inbox);
    let mut entries = ADMINISTRATION.iter().flat_map(|(_, entries)| *entries);
    let section = entries.find(|(path, _, under)| *path == visit.path() || under.contains(&visit.path()));
    let here = match section {
        Some((path, ..)) => path.to_string(),
        None if visit.path() == "/" => Listing::asked_by(&visit.query).link(narrowed(visit)),
        None => visit.path().into(),
    };
    let item = |path: &str, name: &str| {
        let count = counts.iter().find(|(counted, _)| counted == path).map(|(_, count)| count);
        html! {
            a href=(path) aria-current=[(path == here).then_some("page")] {
                bdi { (name) } @if let Some(count) = count { span.count { (count) } }
            }
        }
    };
    let list = |listing: Listing| item(&listing.link(narrowed(visit)), listing.title());
    let view = |(view, ..): &(InboxView, &str, &str)| list(Listing::of_view(*view));
    let own = html! {
        div.group {
            details.keys {
                summary { "Keyboard" } dl { @for (keys, what) in KEYS { dt { kbd { (keys) } } dd { (what) } } }
            }
            (item("/account", &visit.user.email))
            (crate::sign_in::sign_out_button())
        }
    };
    if visit.user.admin && section.is_some() {
        return Ok(html! {
            div.group { (item("/", "← Inbox")) }
            @for (title, entries) in ADMINISTRATION {
                div.group { p { (title) } @for (path, name, _) in entries { (item(path, name)) } }
            }
            (own)
        });
    }
    let saved_views = views::all(visit, false)?;
    Ok(html! {
        div.group {
            @for known in &VIEWS[..3] { (view(known)) }
            (item("/waiting", "Waiting for release"))
            (item("/undelivered", "Not delivered"))
            (item("/tasks", "Tasks"))
            (item("/mentions", "Mentions"))
            (item("/drafts", "Drafts"))
        }
        @if !saved_views.is_empty() {
            div.group #views {
                p { "Views" }
                @for it in &saved_views {
                    @let path = views::path(it);
                    a href=(path) aria-current=[(path == here).then_some("page")] {
                        bdi { (it.name) } span.count data-counted {}
                    }
                }
            }
        }
        div.group { @for known in &VIEWS[3..] { (view(known)) } }
        @if !inbox.labels.is_empty() {
            div.group { p { "Labels" } @for name in inbox.labels.keys() { (list(Listing::of_label(name))) } }
        }
        div.group {
            (item("/customers", "Customers"))
            (item("/reports", "Reports")) (item("/butlers", "Rules")) (item("/runs", "Runs"))
            @if visit.user.admin { (item("/admin/people", "Administration")) }
        }
        (own)
    })
}
