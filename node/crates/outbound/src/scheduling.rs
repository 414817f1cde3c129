//! Sends that wait for a time of their author's choosing. Such a send answers its case only once it is on its way.

use crate::{actions, gates, gates::Occasion, reasons::Reason, sends, sends::Sealed, timers};
use contract::SendState;
use mailda_base::error::Result;
use mailda_cases::{Case, events, events::By, occasions, replies};
use mailda_store::{Store, Tx, audit::Audited, jobs::Job};
use runtime_ids::CaseId;

/// Does a [`Kind::Scheduled`](mailda_store::jobs::Kind::Scheduled) job, and says whether the send has moved on.
pub fn send_when_due(store: &Store, job: &Job) -> Result<bool> {
    timers::if_still_due(store, job, |tx, send| {
        if is_overtaken(tx, send)? {
            return hold(tx, send);
        }
        send.end_schedule(tx);
        gates::redecide(tx, send, Occasion::Later)?;
        send.record(tx, By::NODE, Audited::SendRedecided, None)
    })
}

/// After mail has come on a case, or the case has been routed.
pub fn hold_if_overtaken(tx: &Tx, case: CaseId) -> Result {
    for mut send in sends::select(tx, "s.case_id = $1 AND s.state = 'scheduled'", &[&case])? {
        if is_overtaken(tx, &send)? {
            hold(tx, &mut send)?;
        }
    }
    Ok(())
}

fn is_overtaken(tx: &Tx, send: &Sealed) -> Result<bool> {
    let is_routed = Case::get(tx, send.case_id)?.routed_to.is_some();
    Ok(is_routed || events::since(tx, send.case_id, send.id.as_str())?.was_asked_again)
}

fn hold(tx: &Tx, send: &mut Sealed) -> Result {
    send.end_schedule(tx);
    send.move_to(tx, SendState::Awaiting, Some(Reason::Overtaken))?;
    send.record(tx, By::NODE, Audited::SendRedecided, None)
}

impl Sealed {
    /// From now on, only its gates keep it.
    pub(crate) fn end_schedule(&mut self, tx: &Tx) {
        self.scheduled_for = self.scheduled_for.map(|time| time.min(tx.now));
    }

    /// Whether it is a scheduled send that comes to answer its case by moving to this state.
    pub(crate) fn is_first_on_its_way(&self, tx: &Tx, to: SendState) -> Result<bool> {
        if self.scheduled_for.is_none() || self.attempts > 0 {
            return Ok(false);
        }
        Ok(match (self.state, to) {
            (SendState::Awaiting | SendState::Scheduled, SendState::Queued) => true,
            // A restore found it scheduled, or else queued and so already an answer.
            (SendState::Unknown, SendState::Queued | SendState::Sent) => {
                !events::is_an_answer(tx, self.case_id, self.id.as_str())?
            }
            _ => false,
        })
    }

    /// For a scheduled send that is now on its way.
    pub(crate) fn answer_its_case_now(&self, tx: &Tx) -> Result {
        let case = Case::get(tx, self.case_id)?;
        let recipients = self.draft.recipients.0.envelope().into_iter();
        if !self.may_answer_the_case() || !replies::reaches_requester(tx, &case, recipients)? {
            return Ok(());
        }
        for case in case.and_successors(tx)? {
            events::count_as_answer_from_now(tx, case.id, self.id)?;
            replies::note_turn(tx, case.id)?;
        }
        if !events::since(tx, self.case_id, self.id.as_str())?.was_asked_again {
            actions::cancel_butler_replies(tx, self.case_id, By::person(&self.author), Reason::Answered)?;
        }
        occasions::watch_silence(tx, mailda_cases::current(tx, self.case_id)?.id)
    }
}
