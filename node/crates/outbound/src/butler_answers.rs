//! A Butler's reply that says `answers: true`. It counts from when it leaves, where a person's counts from its seal.

use crate::{sends, sends::Sealed};
use contract::{SendState, WaitingOn};
use mailda_base::error::Result;
use mailda_cases::{Case, events::By, replies};
use mailda_store::{Tx, audit::Audited};

impl Sealed {
    pub(crate) fn is_a_butlers_answer(&self) -> bool {
        self.draft.run_id.is_some() && self.draft.options.0.is_answer
    }

    /// For one that has just left. A message that came meanwhile is still to be answered, and so is one that follows
    /// a Butler's answer: that did not settle the matter, so it is a person's turn.
    pub(crate) fn settles_its_case(&self, tx: &Tx) -> Result<bool> {
        if !self.is_a_butlers_answer() {
            return Ok(false);
        }
        let case = Case::get(tx, self.case_id)?;
        Ok(case.waiting_on == WaitingOn::Us
            && case.routed_to.is_none()
            && case.last_message_id == self.draft.parent_id
            && !replies::is_last_answer_a_butlers(tx, case.id)?)
    }
}

/// Takes those that are queued to have left. It is for a sandbox, which has no transport.
pub fn let_all_leave(tx: &Tx) -> Result {
    for mut send in sends::select(tx, "s.state = 'queued' AND s.run_id IS NOT NULL ORDER BY s.id", &[])? {
        if send.is_a_butlers_answer() {
            send.move_to(tx, SendState::Sent, None)?;
            send.record(tx, By::NODE, Audited::SendAttempted, None)?;
        }
    }
    Ok(())
}
