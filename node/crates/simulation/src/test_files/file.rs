//! The shape of a test file.

use crate::script::Scripted;
use budgets::EMAIL_INBOUND_MAX_BYTES;
use butler_ast::Finding;
use contract::{CaseState, Folder, RunState, WaitingOn};
use mail_builder::{
    MessageBuilder,
    headers::{raw::Raw, text::Text},
};
use mailda_base::{clock::Time, error::Error};
use mailda_mime::reading::Mail;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

/// What an attachment holds, over and over.
const CONTENT: &[u8] = b"content";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub(super) members: Vec<String>,
    pub(super) org: Map<String, Value>,
    pub(super) time_zone: Option<String>,
    pub(super) answers: Vec<Scripted>,
    pub(super) tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Test {
    pub(super) name: String,
    #[serde(default)]
    pub(super) members: Vec<String>,
    #[serde(default)]
    pub(super) org: Map<String, Value>,
    #[serde(default)]
    pub(super) answers: Vec<Scripted>,
    pub(super) time_zone: Option<String>,
    pub(super) at: Option<String>,
    pub(super) timeline: Vec<Moment>,
}

/// Its parts happen in the order declared.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Moment {
    #[serde(default)]
    pub(super) answers: Vec<Scripted>,
    /// No Butler starts on anything that happens in this entry.
    #[serde(default)]
    pub(super) quiet: bool,
    pub(super) after: Option<String>,
    /// Who is away from now on.
    pub(super) away: Option<Vec<String>>,
    /// Who is passed over next when a Butler picks from a list.
    #[serde(default)]
    pub(super) busy: Vec<String>,
    /// The record of whoever writes this entry's `mail`, or else of the case's requester.
    pub(super) customer: Option<CustomerState>,
    /// What a member sends from their own mail program.
    pub(super) sent: Option<Letter>,
    pub(super) mail: Option<Letter>,
    /// Who does what names nobody.
    pub(super) by: Option<String>,
    pub(super) assigned_to: Option<String>,
    #[serde(default)]
    pub(super) labeled: Vec<String>,
    #[serde(default)]
    pub(super) fields: Map<String, Value>,
    /// A manual Butler's name.
    pub(super) run: Option<String>,
    /// They decide each request that waits.
    pub(super) approved_by: Option<String>,
    pub(super) denied_by: Option<String>,
    pub(super) answered_by: Option<String>,
    /// Whether the case's newest send comes back.
    #[serde(default)]
    pub(super) bounces: bool,
    pub(super) closed_by: Option<String>,
    pub(super) reopened_by: Option<String>,
    pub(super) routed_to: Option<String>,
    pub(super) rated: Option<Rated>,
    pub(super) becomes: Option<Arrangement>,
    pub(super) hook: Option<HookCall>,
    pub(super) expect: Option<Expected>,
}

/// What the customer gives on the rating page.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rated {
    pub(super) score: u8,
    #[serde(default)]
    pub(super) comment: String,
}

/// As `event.customer` is to have it. What is left out stays as it is.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CustomerState {
    pub(super) name: Option<String>,
    pub(super) company: Option<String>,
    pub(super) tier: Option<String>,
    pub(super) owner: Option<String>,
    pub(super) language: Option<String>,
    /// Each count is met by adding cases, and has the test's own case in it.
    pub(super) open_cases: Option<u64>,
    pub(super) cases_in_30_days: Option<u64>,
}

/// It is taken to be about the timeline's case.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HookCall {
    /// `CONNECTOR.HOOK`.
    pub(super) to: String,
    /// The payload.
    #[serde(default)]
    pub(super) with: Map<String, Value>,
}

/// A state for a case. What is left out is as on a new case.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Arrangement {
    pub(super) closed: bool,
    pub(super) assignee: Option<String>,
    pub(super) folder: Option<Folder>,
    pub(super) labels: Vec<String>,
    pub(super) fields: Map<String, Value>,
    pub(super) changed_by_agent: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Letter {
    pub(super) file: Option<String>,
    pub(super) envelope_from: Option<String>,
    pub(super) envelope_to: Option<String>,
    /// Whether it answers the mail before.
    pub(super) reply: bool,
    from: Option<String>,
    subject: Option<String>,
    body: String,
    headers: BTreeMap<String, Value>,
    attachments: Vec<Attachment>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attachment {
    filename: String,
    content_type: String,
    /// Its size.
    bytes: Option<u32>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expected {
    /// Whose runs are meant, from 1. By default, the last mail's.
    pub(super) mail: Option<usize>,
    pub(super) state: Option<RunState>,
    #[serde(deserialize_with = "even_if_null")]
    pub(super) reason: Option<Value>,
    pub(super) path: Option<Vec<String>>,
    pub(super) case: Option<CaseState>,
    pub(super) waiting_on: Option<WaitingOn>,
    pub(super) snoozed: Option<bool>,
    #[serde(deserialize_with = "even_if_null")]
    pub(super) assignee: Option<Value>,
    pub(super) replies: Option<Vec<ExpectedReply>>,
    pub(super) forwards: Option<Vec<ExpectedReply>>,
    pub(super) calls: Option<Vec<ExpectedCall>>,
    /// The values of each request.
    pub(super) approvals: Option<Vec<Map<String, Value>>>,
    pub(super) runs: Option<Vec<String>>,
    pub(super) mailbox: Option<String>,
    pub(super) folder: Option<Folder>,
    pub(super) labels: Option<Vec<String>>,
    /// A part of each.
    pub(super) notes: Option<Vec<String>>,
    /// Likewise.
    pub(super) tasks: Option<Vec<String>>,
    /// Those that are not named may be anything.
    pub(super) fields: Option<Map<String, Value>>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExpectedReply {
    pub(super) to: Option<String>,
    pub(super) subject: Option<String>,
    pub(super) body: Option<String>,
    pub(super) body_contains: Option<String>,
    pub(super) cc: Option<Vec<String>>,
    pub(super) butler: Option<String>,
    pub(super) unattended: Option<bool>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExpectedCall {
    pub(super) to: String,
    /// Those that are not named may be anything.
    #[serde(default)]
    pub(super) with: Map<String, Value>,
}

/// `assignee: null` expects nobody, where leaving the key out expects nothing.
fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Letter {
    pub(super) fn bytes(&self, mailbox: &str, number: usize, parent: Option<&Mail>, now: Time) -> Vec<u8> {
        let from = self.from.clone().or(parent.map(Mail::author)).unwrap_or("customer@example.org".into());
        let subject =
            self.subject.clone().or(parent.map(|parent| format!("Re: {}", parent.subject))).unwrap_or_default();
        let is_given = |wanted: &str| self.headers.keys().any(|name| name.eq_ignore_ascii_case(wanted));
        let mut message = MessageBuilder::new().header("From", Raw::new(from)).subject(subject);
        if !is_given("to") {
            message = message.to(mailbox);
        }
        if !is_given("date") {
            message = message.date(now.seconds());
        }
        if !is_given("message-id") {
            message = message.message_id(format!("{number}@test.invalid"));
        }
        if let Some(id) = parent.and_then(|parent| parent.header_id.as_deref()) {
            message = message.in_reply_to(id);
        }
        for (name, value) in &self.headers {
            message = message.header(name, Text::new(as_text(value)));
        }
        for file in &self.attachments {
            let size = file.bytes.map_or(CONTENT.len(), |bytes| (bytes as usize).min(EMAIL_INBOUND_MAX_BYTES.size()));
            let content = Vec::from_iter(CONTENT.iter().copied().cycle().take(size));
            message = message.attachment(&file.content_type, &file.filename, content);
        }
        let mut bytes = Vec::new();
        message.text_body(&self.body).serialize(&mut bytes);
        bytes
    }
}

pub(super) fn finding(what: String) -> Finding {
    let why = "A test file is read strictly, so that no expectation is silently ignored.";
    let fix = "`mailda new NAME` writes a test file that explains each key.";
    Finding::new("E_TEST_MALFORMED", what, why, fix)
}

pub(super) fn malformed(what: impl Into<String>) -> Error {
    vec![finding(what.into())].into()
}

/// `X-Priority: 1` is a number to YAML.
pub(super) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
