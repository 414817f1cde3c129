//! What every page is given, and what it gives back.

use crate::{
    fields,
    fields::{Fields, Form},
};
use axum::{
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};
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
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use runtime_ids::{CaseId, SendId};
use std::str::FromStr;

/// A signed-in user's request.
pub struct Visit<'a> {
    pub node: &'a Node,
    pub acting: Call<'a>,
    pub user: &'a User,
    pub head: &'a Parts,
    pub now: Time,
    /// The browser's, if the script has told it, or else the Node's.
    pub zone: TimeZone,
    pub query: Fields,
    /// What was posted and is not yet used up. A page puts it back where it was typed.
    pub form: Fields,
    pub files: Vec<Upload>,
    /// What checking a posted document found.
    pub findings: Vec<butler_ast::Finding>,
}

pub struct Page {
    pub title: String,
    pub content: Markup,
}

/// What came of a form.
pub enum Done {
    /// The same page again, under this notice, with whatever is still in the form.
    Notice(Markup),
    /// The same, when it was not done.
    Conflict(Markup),
    Redirect(String),
    Response(Response),
}

pub fn success_notice(words: impl maud::Render) -> Done {
    Done::Notice(html! { div.notice.good role="status" { (words) } })
}

pub fn warning_notice(words: impl maud::Render) -> Done {
    Done::Notice(html! { div.notice.warn role="alert" { (words) } })
}

impl<'a> Visit<'a> {
    pub fn new(node: &'a Node, user: &'a User, head: &'a Parts, body: &[u8]) -> Result<Self> {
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

    pub fn call<R: Request>(&self, request: R) -> Result<R::Response> {
        self.acting.call(request)
    }

    /// With the times of its explanation in the user's zone.
    pub fn send(&self, id: SendId) -> Result<SendDetail> {
        self.call(request!(SendShow::new(id), time_zone: self.zone.iana_name().map(String::from)))
    }

    /// The case that an id or a number names, among those that the command `R` can reach.
    pub fn case_for<R: Request>(&self, text: &str) -> Result<CaseId> {
        match text.trim().trim_start_matches('#').parse() {
            Ok(number) => self.acting.case_id_for::<R>(number),
            Err(_) => id("case", text),
        }
    }

    pub fn path(&self) -> &'a str {
        self.head.uri.path()
    }

    /// The button that was pressed: its verb, and what it is about.
    pub fn pressed(&self) -> (String, String) {
        let pressed = self.form.text("do");
        let (verb, object) = pressed.split_once(':').unwrap_or((pressed, ""));
        (verb.into(), object.into())
    }

    /// All that was typed has been used.
    pub fn finished(&mut self, words: impl maud::Render) -> Done {
        self.form = Fields::default();
        success_notice(words)
    }

    /// This page, with one parameter of its query changed, and from its start.
    pub fn here_with(&self, name: &str, value: Option<&str>) -> String {
        let kept = self
            .query
            .0
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .filter(|(key, _)| ![name, "after", "sent", "seen"].contains(key));
        link(self.path(), kept.chain(value.map(|value| (name, value))))
    }

    /// The console as this browser reaches it.
    pub fn origin(&self) -> String {
        let header = |name: &str| self.head.headers.get(name).and_then(|value| value.to_str().ok());
        let scheme = if fields::is_https(&self.head.headers) { "https" } else { "http" };
        header("origin").map_or_else(|| format!("{scheme}://{}", header("host").unwrap_or_default()), String::from)
    }

    pub fn mailboxes(&self) -> Result<Vec<Mailbox>> {
        let mut all = whole_list!(self, MailboxList::new())?;
        all.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(all)
    }
}

/// The `limit` of a list that is wanted whole.
pub const MAX_LIMIT: Option<u32> = Some(LIST_MAX_ITEMS.value() as u32);

pub fn id<T: FromStr>(noun: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| no_such(noun, text))
}

pub fn no_such_page() -> Error {
    RefusalKind::NotFound
        .refusal(
            "E_NO_SUCH_PAGE",
            "there is no such page or action",
            "The link is wrong or old.",
            "Choose a page from the menu.",
        )
        .into()
}

pub fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}

pub fn download(name: &str, content: Vec<u8>) -> Response {
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC));
    ([(header::CONTENT_TYPE, "application/octet-stream".into()), (header::CONTENT_DISPOSITION, disposition)], content)
        .into_response()
}
