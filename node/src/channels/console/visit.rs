//! What every page is given, and the links between pages.

use crate::{commands::Node, error::Result};
use contract::response::User;
use jiff::tz::TimeZone;

/// A signed-in user's request.
pub(super) struct Visit<'a> {
    pub(super) node: &'a Node,
    pub(super) user: User,
    pub(super) zone: TimeZone,
    pub(super) path: &'a str,
    pub(super) query: Vec<(String, String)>,
    pub(super) form: Vec<(String, String)>,
}

pub(super) fn field<'a>(fields: &'a [(String, String)], name: &str) -> Option<&'a str> {
    fields.iter().find(|(key, value)| key == name && !value.is_empty()).map(|(_, value)| value.as_str())
}

impl Visit<'_> {
    pub(super) fn call<R: contract::Request>(&self, request: R) -> Result<R::Response> {
        self.node.call_as(&self.user.email, request)
    }

    pub(super) fn asked(&self, name: &str) -> Option<String> {
        field(&self.query, name).map(String::from)
    }

    /// This page, with one parameter of its query changed.
    pub(super) fn here_with(&self, name: &str, value: Option<&str>) -> String {
        let kept = self
            .query
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .filter(|(key, _)| *key != name && *key != "done");
        link(self.path, kept.chain(value.map(|value| (name, value))))
    }

    /// Where a form posts to run a command and come back here.
    pub(super) fn action(&self, command: &str) -> String {
        link(&format!("/do/{command}"), [("then", &*self.here_with("done", None))])
    }
}

pub(super) fn link<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(query).finish();
    if query.is_empty() { path.into() } else { format!("{path}?{query}") }
}

/// A place that a request named, if it is a page of this console. Otherwise the home page.
pub(super) fn local(place: Option<&str>) -> &str {
    let is_ours = |place: &&str| {
        place.starts_with('/')
            && !place.starts_with("//")
            && place.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    place.filter(is_ours).unwrap_or("/")
}
