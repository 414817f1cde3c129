//! A Connector: a system that Butlers may call, and which side of the proof of trust each parameter is on.

use super::{
    hooks::{Hook, is_a_path},
    services::{Auth, Endpoint, Fault, Place, Service, fault, is_a_header_of_ones_own, service},
};
use crate::written;
use budgets::CALL_TIMEOUT_SECONDS;
use butler_ast::wording::{did_you_mean, list, quote};
use contract::RefusalKind;
use mailda_base::error::{Result, invalid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};

written! {
    /// A system that Butlers may call over HTTP.
    Connector {
        /// The mailboxes whose Butlers may use it.
        mailboxes: Vec<String>,
        /// What each path is added to. One that has only hooks needs none.
        url: Option<Place>,
        /// How the Node proves who it is.
        auth: Option<Auth>,
        /// Allow plain HTTP to another machine.
        #[serde(default)]
        insecure: bool,
        /// How long one call may take.
        timeout_seconds: Option<u64>,
        /// How a request's body is written. By default, `json`.
        pub encoding: Option<Encoding>,
        /// Headers that each request has. A secret belongs under `auth`.
        #[serde(default)]
        pub headers: BTreeMap<String, String>,
        /// How each `input` is kept from being read as markup. By default `slack` on Slack's hosts, and else `none`.
        pub escape: Option<Escape>,
        /// What may be done there, by name.
        #[serde(default)]
        pub operations: BTreeMap<String, Operation>,
        /// What its service may tell the Node, by name.
        #[serde(default)]
        pub hooks: BTreeMap<String, Hook>,
    }
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    #[default]
    Json,
    Form,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Escape {
    Slack,
    None,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    #[serde(alias = "get")]
    Get,
    #[serde(alias = "post")]
    Post,
    #[serde(alias = "put")]
    Put,
    #[serde(alias = "patch")]
    Patch,
    #[serde(alias = "delete")]
    Delete,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a `method`")]
pub struct Operation {
    pub method: Method,
    /// With `{name}` for each parameter that goes into it.
    #[serde(default)]
    pub path: String,
    /// The parameters that pick a record or an account. They take only trusted values.
    #[serde(default)]
    target: Vec<String>,
    /// The parameters that take any value.
    #[serde(default)]
    input: Vec<String>,
    /// The parameter that the Node fills with the address that a reply would go to.
    pub correspondent: Option<String>,
    /// Parameters that are always the same.
    #[serde(default)]
    pub fixed: BTreeMap<String, Value>,
    /// The parameters that go into the query, whatever the method.
    #[serde(default)]
    pub query: Vec<String>,
    /// In place of the Connector's.
    pub encoding: Option<Encoding>,
    /// Beside the Connector's.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// The fields of its answer that no stranger can write or choose, and which may be a `target`.
    #[serde(default)]
    trusted: Vec<String>,
    /// Whether doing it twice is the same as doing it once.
    #[serde(default)]
    idempotent: bool,
    /// Whether anyone may be told its answer, whichever record they name.
    #[serde(default)]
    public: bool,
}

impl Service for Connector {
    service!(Connector);

    fn fault(&self) -> Option<Fault> {
        let of_operation = |(name, operation): (&String, &Operation)| {
            operation.fault().and_then(|(key, what)| fault(&["operations", name, key], what))
        };
        let of_hook = |(name, hook): (&String, &Hook)| {
            hook.fault(name).and_then(|(key, what)| fault(&["hooks", name, key], what))
        };
        match self.endpoint() {
            _ if self.operations.is_empty() && self.hooks.is_empty() => {
                fault(&["operations"], "it has no `operations` and no `hooks`")
            }
            None if !self.operations.is_empty() => fault(&["operations"], "`operations` needs a `url` beside it"),
            endpoint => endpoint.and_then(|endpoint| endpoint.fault()),
        }
        .or_else(|| header_fault(&self.headers).and_then(|what| fault(&["headers"], what)))
        .or_else(|| self.operations.iter().find_map(of_operation))
        .or_else(|| self.hooks.iter().find_map(of_hook))
    }

    fn endpoint(&self) -> Option<Endpoint<'_>> {
        let timeout_seconds = self.timeout_seconds.unwrap_or(CALL_TIMEOUT_SECONDS.value());
        Some(Endpoint { url: self.url.as_ref()?, auth: self.auth.as_ref(), insecure: self.insecure, timeout_seconds })
    }

    fn secrets(&self) -> Vec<&str> {
        let of_hooks = self.hooks.values().map(|hook| hook.secret.as_str());
        self.endpoint().into_iter().flat_map(|endpoint| endpoint.secrets()).chain(of_hooks).collect()
    }
}

fn header_fault(headers: &BTreeMap<String, String>) -> Option<String> {
    let is_the_nodes = |name: &str| ["authorization", "idempotency-key"].iter().any(|it| it.eq_ignore_ascii_case(name));
    headers.iter().find_map(|(name, value)| match () {
        () if is_the_nodes(name) || !(is_a_header_of_ones_own(name) || name.eq_ignore_ascii_case("content-type")) => {
            Some(format!("{} cannot name a header of your own; a token belongs under `auth`", quote(name)))
        }
        () if !value.chars().all(|mark| mark == ' ' || mark.is_ascii_graphic()) => {
            Some(format!("the value of {} is not one line of ASCII", quote(name)))
        }
        () => None,
    })
}

impl Connector {
    pub fn hook(&self, name: &str) -> Result<&Hook> {
        self.hooks.get(name).ok_or_else(|| {
            let what = format!("`{}` has no hook {}", self.name(), quote(name));
            let fix = did_you_mean(name, self.hooks.keys().map(String::as_str)) + "Declare it under `hooks`.";
            RefusalKind::NotFound.refusal("E_NO_SUCH_HOOK", what, "Nothing could call it.", fix).into()
        })
    }

    pub fn operation(&self, name: &str) -> Result<&Operation> {
        self.operations.get(name).ok_or_else(|| {
            let names = || self.operations.keys().map(String::as_str);
            let what = format!("`{}` has no operation {}", self.name(), quote(name));
            let fix = format!("{}It has {}.", did_you_mean(name, names()), list(names()));
            invalid("E_CALL_PARAMETERS", what, "Only what an administrator declared can be called.", fix)
        })
    }
}

impl Operation {
    pub fn is_safe_to_repeat(&self) -> bool {
        self.idempotent || matches!(self.method, Method::Get | Method::Put | Method::Delete)
    }

    pub fn changes_anything(&self) -> bool {
        self.method != Method::Get
    }

    /// Whether whoever fills its `input` could be answered about someone else. The answer to a change is about its
    /// target, but a change with no target may be a search.
    pub fn can_be_aimed(&self) -> bool {
        !self.public && self.correspondent.is_none() && (!self.changes_anything() || self.target.is_empty())
    }

    /// Whether the part of its answer at this dotted path is, or is inside, one that is listed as `trusted`.
    pub fn vouches_for(&self, path: &str) -> bool {
        self.trusted.iter().any(|it| path.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    /// A GET changes nothing, so there is nothing to do only once.
    pub fn require_fit_for_once(&self) -> Result {
        if self.changes_anything() {
            return Ok(());
        }
        let why = "A second run would be refused what it only wanted to read.";
        Err(invalid("E_CALL_PARAMETERS", "a GET takes no `once`", why, "Put it on the call that changes something."))
    }

    pub fn is_a_target(&self, name: &str) -> bool {
        self.target.iter().any(|target| target == name)
    }

    /// Those that a caller gives, and the correspondent.
    fn parameters(&self) -> impl Iterator<Item = &str> {
        self.target.iter().chain(&self.input).chain(&self.correspondent).map(String::as_str)
    }

    /// Each piece of the path's own text, with the parameter that follows it.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let piece = |piece| match str::strip_suffix(piece, '}').and_then(|piece| piece.split_once('{')) {
            Some((text, name)) => (text, Some(name)),
            None => (piece, None),
        };
        self.path.split_inclusive('}').map(piece)
    }

    /// Each must be given exactly, and on its own side.
    pub fn require_sides<'a>(
        &self,
        target: impl Iterator<Item = &'a String>,
        input: impl Iterator<Item = &'a String>,
    ) -> Result {
        let target = BTreeSet::from_iter(target);
        let input = BTreeSet::from_iter(input);
        if (&target, &input) == (&self.target.iter().collect(), &self.input.iter().collect()) {
            return Ok(());
        }
        let words = |target: Vec<&String>, input: Vec<&String>| {
            let [target, input] = [target, input].map(|names| {
                if names.is_empty() { "nothing".into() } else { list(names.into_iter().map(String::as_str)) }
            });
            format!("{target} as `target` and {input} as `input`")
        };
        let what = format!("the call gives {}", words(target.into_iter().collect(), input.into_iter().collect()));
        let fix = format!("The operation takes {}.", words(self.target.iter().collect(), self.input.iter().collect()));
        Err(invalid("E_CALL_PARAMETERS", what, "Which side a parameter is on decides whose text it may hold.", fix))
    }

    fn fault(&self) -> Option<(&'static str, String)> {
        let names = Vec::from_iter(self.parameters().chain(self.fixed.keys().map(String::as_str)));
        let mut seen = BTreeSet::new();
        let all = BTreeSet::from_iter(names.iter().copied());
        let is_nested_in_another = |name: &str| name.match_indices('.').any(|(dot, _)| all.contains(&name[..dot]));
        let is_too_deep = |name: &str| name.split('.').count() > budgets::SOURCE_MAX_DEPTH.size();
        let is_unfit =
            |name: &str| name.split('.').any(str::is_empty) || is_too_deep(name) || is_nested_in_another(name);
        if let Some(name) = names.iter().find(|name| is_unfit(name) || !seen.insert(**name)) {
            return Some((
                "method",
                format!("the parameter {} is named twice, lies inside another, or has an empty part", quote(name)),
            ));
        }
        if let Some(what) = header_fault(&self.headers) {
            return Some(("headers", what));
        }
        if let Some(name) = self.query.iter().find(|name| !all.contains(name.as_str())) {
            return Some(("query", format!("{} is in `query`, and is no parameter", quote(name))));
        }
        if !self.trusted.iter().all(|path| is_a_path(path)) {
            return Some(("trusted", "each of `trusted` is a field, or a path such as `customer.id`".into()));
        }
        if !self.trusted.is_empty() && self.correspondent.is_none() && !self.input.is_empty() {
            let what = "a stranger can aim its `input` at anyone's record, so `trusted` needs a `correspondent`";
            return Some(("trusted", what.into()));
        }
        let has_stray_marks = self.pieces().any(|(text, _)| text.contains(['{', '}', '?', '#', '\\']));
        if has_stray_marks || !(self.path.is_empty() || self.path.starts_with('/')) {
            return Some((
                "path",
                "a path starts with `/`, has whole `{name}`s, and leaves the query to `input` and `fixed`".into(),
            ));
        }
        let is_scoped = self.method == Method::Get && self.correspondent.is_some();
        self.pieces().filter_map(|(_, name)| name).find_map(|name| match () {
            () if !all.contains(name) => Some(("path", format!("{} is in the path, and is no parameter", quote(name)))),
            () if self.input.iter().any(|input| input == name) && !is_scoped => Some((
                "path",
                format!(
                    "{} picks a record, so it must be a `target`, unless this is a GET with a `correspondent`",
                    quote(name)
                ),
            )),
            () => None,
        })
    }
}
