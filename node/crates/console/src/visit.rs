//! What every page is given, and what it gives back.

use crate::{
    fields,
    fields::{Fields, Form},
};
use axum::{http::request::Parts, response::Response};
use budgets::LIST_MAX_ITEMS;
use contract::{
    RefusalKind, Request, Upload,
    request::{MailboxList, SendShow, WhoAmI},
    response::{Mailbox, SendDetail, User},
};
use jiff::tz::TimeZone;
use mailda_base::{
    clock::Time,
    error::{Error, Result, no_such},
};
use mailda_commands::{Call, Node};
use maud::{Markup, html};
use runtime_ids::SendId;
use std::str::FromStr;

/// A signed-in user's request.
pub(crate) struct Visit<'a> {
    pub(crate) node: &'a Node,
    pub(crate) acting: Call<'a>,
    pub(crate) user: &'a User,
    pub(crate) head: &'a Parts,
    pub(crate) now: Time,
    /// The browser's, if the script has told it, or else the Node's.
    pub(crate) zone: TimeZone,
    pub(crate) query: Fields,
    /// What was posted and is not yet used up. A page puts it back where it was typed.
    pub(crate) form: Fields,
    pub(crate) files: Vec<Upload>,
    /// What checking a posted document found.
    pub(crate) findings: Vec<butler_ast::Finding>,
}

pub(crate) struct Page {
    pub(crate) title: String,
    pub(crate) content: Markup,
}

/// What came of a form.
pub(crate) enum Done {
    /// The same page again, under this notice, with whatever is still in the form.
    Notice(Markup),
    /// The same, when it was not done.
    Conflict(Markup),
    Redirect(String),
    Response(Response),
}

pub(crate) fn success_notice(words: impl maud::Render) -> Done {
    Done::Notice(html! { div.notice.good role="status" { (words) } })
}

pub(crate) fn warning_notice(words: impl maud::Render) -> Done {
    Done::Notice(html! { div.notice.warn role="alert" { (words) } })
}

impl<'a> Visit<'a> {
    pub(crate) fn new(node: &'a Node, user: &'a User, head: &'a Parts, body: &[u8]) -> Result<Self> {
        let acting = node.acting_as(Some(&user.email));
        let Form { fields: form, files } = Form::read(head, body)?;
        let identity = acting.call(WhoAmI::new())?;
        let now = Time::parse(&identity.now)
            .ok_or_else(|| Error::failed("reading the Node's clock", identity.now.as_str()))?;
        let zone = TimeZone::get(&fields::cookie(&head.headers, "mailda_zone"))
            .or_else(|_| TimeZone::get(&identity.time_zone))
            .unwrap_or(TimeZone::UTC);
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

    pub(crate) fn call<R: Request>(&self, request: R) -> Result<R::Response> {
        self.acting.call(request)
    }

    /// With the times of its explanation in the user's zone.
    pub(crate) fn send(&self, id: SendId) -> Result<SendDetail> {
        self.call(request!(SendShow::new(id), time_zone: self.zone.iana_name().map(String::from)))
    }

    pub(crate) fn path(&self) -> &'a str {
        self.head.uri.path()
    }

    /// The button that was pressed: its verb, and what it is about.
    pub(crate) fn pressed(&self) -> (String, String) {
        let pressed = self.form.text("do");
        let (verb, object) = pressed.split_once(':').unwrap_or((pressed, ""));
        (verb.into(), object.into())
    }

    /// All that was typed has been used.
    pub(crate) fn finished(&mut self, words: impl maud::Render) -> Done {
        self.form = Fields::default();
        success_notice(words)
    }

    /// This page, with one parameter of its query changed, and from its start.
    pub(crate) fn here_with(&self, name: &str, value: Option<&str>) -> String {
        let kept = self
            .query
            .0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .filter(|(key, _)| ![name, "after", "sent", "seen"].contains(key));
        link(self.path(), kept.chain(value.map(|value| (name, value))))
    }

    /// The console as this browser reaches it.
    pub(crate) fn origin(&self) -> String {
        let header = |name: &str| self.head.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if fields::is_https(&self.head.headers) { "https" } else { "http" };
        header("origin").map_or_else(|| format!("{scheme}://{}", header("host").unwrap_or_default()), String::from)
    }

    pub(crate) fn mailboxes(&self) -> Result<Vec<Mailbox>> {
        let mut all = self.call(request!(MailboxList::new(), limit: MAX_LIMIT))?.items;
        all.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(all)
    }
}

/// The `limit` of a list that is wanted whole.
pub(crate) const MAX_LIMIT: Option<u32> = Some(LIST_MAX_ITEMS.value() as u32);

pub(crate) fn id<T: FromStr>(noun: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| no_such(noun, text))
}

pub(crate) fn no_such_page() -> Error {
    RefusalKind::NotFound
        .refusal(
            "E_NO_SUCH_PAGE",
            "there is no such page or action",
            "The link is wrong or old.",
            "Choose a page from the menu.",
        )
        .into()
}

pub(crate) fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}
