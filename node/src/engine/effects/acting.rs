//! What a handler is given, and what it answers.

use crate::{
    cases::events::By,
    directory::address,
    engine::{journal::Call, runs::Run},
    language::value::Value,
    mail::reading::{AUTO_REPLY, BOUNCE, SELF},
    versions::authority::Authority,
};
use butler_ast::v2::Event;
use contract::Refusal;
use foldhash::HashMap;
use runtime_ids::{ApprovalId, SendId};
use std::borrow::Cow;

/// A run, at one step.
pub(in crate::engine) struct Acting<'a> {
    pub(in crate::engine) run: &'a Run,
    pub(in crate::engine) step: u64,
    /// How many effects the run has done.
    pub(in crate::engine) effects: u64,
    /// Whether a model's words can be among this node's values.
    pub(in crate::engine) has_model_text: bool,
    pub(in crate::engine) event: &'a Value,
    /// A message started the run, which has not waited since.
    pub(in crate::engine) is_first_response: bool,
    pub(in crate::engine) authority: Authority<'a>,
    /// Who held each case when the run last looked it up.
    pub(in crate::engine) holders_seen: &'a HashMap<String, Value>,
    /// The largest message that the host has time to read.
    pub(in crate::engine) most_bytes: Option<u64>,
}

impl Acting<'_> {
    pub(super) fn by(&self) -> By<'_> {
        By::run(&self.run.butler, &self.run.id)
    }

    pub(super) fn is_v1(&self) -> bool {
        self.run.trigger.is_none()
    }

    /// The answer to a notice, by a robot or by its reader, must not cause another.
    pub(super) fn could_answer_a_notice_to(&self, reader: &str) -> bool {
        let is_a_robot_s = matches!(self.event_text("automated_reason").as_deref(), Some(BOUNCE | AUTO_REPLY | SELF));
        self.run.trigger() == Event::MailReceived.as_str()
            && (is_a_robot_s || self.event_text("from").is_some_and(|from| address::is_same(&from, reader)))
    }

    fn event_text(&self, field: &str) -> Option<Cow<'_, str>> {
        self.event.get(field)?.text()
    }
}

pub(in crate::engine) enum Outcome {
    /// `said` is for the run's explanation, and `bytes_read` counts as its work.
    Done { value: Value, bytes_read: u64, said: String },
    /// The run ends. What the handler wrote stays, as a send that a policy withheld must.
    Refused(Refusal),
    /// The run waits until `store::wakes::resolve` answers this step.
    Parked { send: SendId, reason: String },
    /// The run waits for a job to make this call.
    Called(Call),
    /// The run waits for a person.
    Asked(ApprovalId),
    /// It is too slow for where it was asked, and has done nothing.
    Postponed,
}

impl Outcome {
    pub(super) fn done(said: String) -> Self {
        Self::Done { value: Value::Null, bytes_read: 0, said }
    }
}
