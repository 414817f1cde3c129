//! What a handler is given, and what it answers.

use crate::{journal::Call, runs::Run, values::holder};
use butler_ast::v2::Event;
use contract::Refusal;
use foldhash::HashMap;
use mailda_base::clock::Time;
use mailda_cases::{Case, events::By};
use mailda_language::{records::Readable, value::Value};
use mailda_mime::{
    address,
    reading::{AUTO_REPLY, BOUNCE, REPLIES_SUPPRESSED, SELF},
};
use mailda_versions::authority::Authority;
use runtime_ids::{ApprovalId, SendId};
use std::borrow::Cow;

/// A run, at one step.
pub(crate) struct StepContext<'a> {
    pub(crate) run: &'a Run,
    pub(crate) step: u64,
    /// How many effects the run has done.
    pub(crate) effects: u64,
    /// What can be in this node's values.
    pub(crate) ingredients: &'a [mailda_language::trust::Use],
    /// The parts of connectors' answers that its program takes for trusted.
    pub(crate) reliances: &'a [mailda_language::trust::Reliance],
    /// The run has waited since it last read its own case.
    pub(crate) is_out_of_date: bool,
    pub(crate) event: &'a Value,
    /// A message started the run, which has not waited since.
    pub(crate) is_first_response: bool,
    pub(crate) authority: Authority<'a>,
    /// Who held each case when the run last looked it up.
    pub(crate) holders_seen: &'a HashMap<String, Value>,
    /// The largest message that the host has time to read.
    pub(crate) most_bytes: Option<u64>,
}

impl StepContext<'_> {
    pub(super) fn by(&self) -> By<'_> {
        By::run(&self.run.butler, &self.run.id)
    }

    /// The same, for a change that a case's holder could object to.
    pub(super) fn by_on(&self, case: &Case) -> By<'_> {
        let has_seen_holder = self.holders_seen.get(case.id.as_str()) == Some(&holder(case).into_value());
        self.by().overriding_holder(has_seen_holder)
    }

    pub(super) fn is_v1(&self) -> bool {
        self.run.trigger.is_none()
    }

    /// The answer to a notice, by a robot or by its reader, must not cause another.
    pub(super) fn could_answer_a_notice_to(&self, reader: &str) -> bool {
        let is_from_a_robot = matches!(
            self.event_text("automated_reason").as_deref(),
            Some(BOUNCE | AUTO_REPLY | SELF | REPLIES_SUPPRESSED)
        );
        self.run.trigger() == Event::MailReceived.as_str()
            && (is_from_a_robot || self.event_text("from").is_some_and(|from| address::is_same(&from, reader)))
    }

    pub(super) fn event_text(&self, field: &str) -> Option<Cow<'_, str>> {
        self.event.get(field)?.text()
    }
}

pub(crate) enum Outcome {
    /// `said` is for the run's explanation, and `bytes_read` counts as its work.
    Done { value: Value, bytes_read: u64, said: String },
    /// The run ends. What the handler wrote stays, as a send that a policy withheld must.
    Refused(Refusal),
    /// The run waits until `store::wakes::resolve` answers this step.
    Parked { send: SendId, reason: String },
    /// The run waits for a job to make this call.
    Called(Call),
    /// The run waits for this time.
    Sleeps(Time),
    /// The run waits for a person.
    Asked(ApprovalId),
    /// The run ends for this reason, with nothing done.
    Stopped(String),
    /// It is too slow for where it was asked, and has done nothing.
    Postponed,
}

impl Outcome {
    pub(super) fn done(said: String) -> Self {
        Self::Done { value: Value::Null, bytes_read: 0, said }
    }
}
