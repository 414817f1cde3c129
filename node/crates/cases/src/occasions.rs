//! What happens to a case that Butlers may start on. It is left as a job, and only where one of them listens.

use butler_ast::v2::Event as Trigger;
use mailda_base::error::Result;
use mailda_store::{Tx, jobs};
use runtime_ids::{CaseId, MessageId, OccasionId};
use serde::{Deserialize, Serialize};

/// The detail of a [`jobs::Kind::Turns`] job. None of it is content.
#[derive(Clone, Serialize, Deserialize)]
pub struct Occasion {
    pub trigger: String,
    pub case: CaseId,
    /// The message that arrived.
    pub message: Option<MessageId>,
    pub is_new_case: bool,
    pub actor: Option<String>,
    /// The label, the other mailbox or the reason.
    pub word: Option<String>,
    /// The run that led to it.
    pub cause: Option<String>,
    /// The one Butler that a member asked for.
    pub only: Option<String>,
}

impl Occasion {
    pub fn new(trigger: Trigger, case: CaseId) -> Self {
        Self {
            trigger: trigger.as_str().into(),
            case,
            message: None,
            is_new_case: false,
            actor: None,
            word: None,
            cause: None,
            only: None,
        }
    }

    pub fn raise(&self, tx: &Tx) -> Result {
        // A worker that is doing a Butler's step finds what that leads to by itself.
        if self.actor.as_ref().is_some_and(|actor| actor.contains('@')) {
            jobs::call_a_worker(tx, jobs::Kind::Turns);
        }
        let (id, detail) = (OccasionId::mint(), serde_json::to_string(self)?);
        jobs::schedule_if_heeded(tx, jobs::Kind::Turns, id.as_str(), Some(&detail), self.case.as_str(), &self.trigger)
    }
}

/// For a case whose silence may have begun, ended or come to count.
pub fn watch_silence(tx: &Tx, case: CaseId) -> Result {
    jobs::schedule_if_heeded(tx, jobs::Kind::Idle, case.as_str(), None, case.as_str(), Trigger::CaseIdle.as_str())
}
