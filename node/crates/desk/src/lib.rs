//! What is done to a case together with its mail and its sends, and the reports on that work.
//!
//! The caller has checked authority, and holds the locks.

pub mod new_text;
pub mod regrouping;
pub mod reports;
pub mod routing;

use mailda_base::error::Result;
use mailda_cases::{Case, events::By, mail::threads, notes, replies};
use mailda_outbound::{actions, reasons::Reason, sends};
use mailda_rules::case::Change;
use mailda_store::Tx;

pub fn quarantine(tx: &Tx, by: By, case: &mut Case, reason: Option<&str>) -> Result {
    reason.map_or(Ok(()), notes::require_short)?;
    case.apply(tx, by, &Change::Quarantine { reason })?;
    actions::cancel_all(tx, case.id, by, Reason::Quarantined)
}

/// What staff have sent from the Node is judged again, as an answer or as mail to a third party.
pub fn set_requester(tx: &Tx, by: By, case: &mut Case, address: &str) -> Result {
    case.set_requester(tx, by, address)?;
    threads::add_participants(tx, case.id, case.requester.iter())?;
    for send in sends::all_of_case(tx, case.id)?.iter().filter(|send| send.may_answer_the_case()) {
        let answers = replies::reaches_requester(tx, case, send.draft.recipients.0.envelope().into_iter())?;
        mailda_cases::events::set_is_answer(tx, case.id, send.id, answers)?;
    }
    replies::note_turn(tx, case.id)
}
