//! What every page is given, and what it gives back.

use super::fields::{self, Fields, Form};
use crate::{
    Node,
    clock::Time,
    commands::Call,
    error::{Error, Result, no_such},
};
use axum::{http::request::Parts, response::Response};
use budgets::LIST_MAX_ITEMS;
use contract::{
    RefusalKind, Request, Upload,
    request::MailboxList,
    response::{Mailbox, User},
};
use jiff::tz::TimeZone;
use maud::{Markup, html};
use std::str::FromStr;

/// A signed-in user's request.
pub(super) struct Visit<'a> {
    pub(super) node: &'a Node,
    pub(super) acting: Call<'a>,
    pub(super) user: &'a User,
    pub(super) head: &'a Parts,
    pub(super) now: Time,
    /// The browser's, if the script has told it, or else the Node's.
    pub(super) zone: TimeZone,
    pub(super) query: Fields,
    /// What was posted and is not yet used up. A page puts it back where it was typed.
    pub(super) form: Fields,
    pub(super) files: Vec<Upload>,
    /// What checking a posted document found.
    pub(super) findings: Vec<butler_ast::Finding>,
}

pub(super) struct Page {
    pub(super) title: String,
    pub(super) content: Markup,
}

/// What came of a form.
pub(super) enum Done {
    /// The same page again, under this notice, with whatever is still in the form.
    Said(Markup),
    /// The same, when it was not done.
    Stopped(Markup),
    Go(String),
    Answer(Response),
}

pub(super) fn said(words: impl maud::Render) -> Done {
    Done::Said(html! { div.notice.good role="status" { (words) } })
}

pub(super) fn warned(words: impl maud::Render) -> Done {
    Done::Said(html! { div.notice.warn role="alert" { (words) } })
}

impl<'a> Visit<'a> {
    pub(super) fn new(node: &'a Node, user: &'a User, head: &'a Parts, body: &[u8]) -> Result<Self> {
        let (acting, Form { fields: form, files }) = (node.acting_as(Some(&user.email)), Form::read(head, body)?);
        let (now, zone) = acting.clock()?;
        let zone = TimeZone::get(&fields::cookie(&head.headers, "mailda_zone")).unwrap_or(zone);
        Ok(Self {
            node,
            acting,
            user,
            head,
            now,
            zone,
            query: Fields::of_query(head),
            form,
            files,
            findings: Vec::new(),
        })
    }

    pub(super) fn call<R: Request>(&self, request: R) -> Result<R::Response> {
        self.acting.call(request)
    }

    pub(super) fn path(&self) -> &'a str {
        self.head.uri.path()
    }

    /// The button that was pressed: its verb, and what it is about.
    pub(super) fn pressed(&self) -> (String, String) {
        let pressed = self.form.text("do");
        let (verb, object) = pressed.split_once(':').unwrap_or((pressed, ""));
        (verb.into(), object.into())
    }

    /// All that was typed has been used.
    pub(super) fn finished(&mut self, words: impl maud::Render) -> Done {
        self.form = Fields::default();
        said(words)
    }

    /// This page, with one parameter of its query changed, and from its start.
    pub(super) fn here_with(&self, name: &str, value: Option<&str>) -> String {
        let kept = self
            .query
            .0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .filter(|(key, _)| ![name, "after"].contains(key));
        link(self.path(), kept.chain(value.map(|value| (name, value))))
    }

    /// The console as this browser reaches it.
    pub(super) fn origin(&self) -> String {
        let header = |name: &str| self.head.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if fields::is_https(&self.head.headers) { "https" } else { "http" };
        header("origin").map_or_else(|| format!("{scheme}://{}", header("host").unwrap_or_default()), String::from)
    }

    pub(super) fn mailboxes(&self) -> Result<Vec<Mailbox>> {
        let mut all = self.call(request!(MailboxList::new(), limit: MOST))?.items;
        all.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(all)
    }
}

/// The `limit` of a list that is wanted whole.
pub(super) const MOST: Option<u32> = Some(LIST_MAX_ITEMS.value() as u32);

pub(super) fn id<T: FromStr>(noun: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| no_such(noun, text))
}

pub(super) fn no_such_page() -> Error {
    RefusalKind::NotFound
        .refusal(
            "E_NO_SUCH_PAGE",
            "there is no such page or action",
            "The link is wrong or old.",
            "Choose a page from the menu.",
        )
        .into()
}

pub(super) fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}
