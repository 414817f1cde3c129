//! What is done to a case together with its mail and its sends. The caller has checked authority, and holds the locks.

pub mod regrouping;
pub mod reports;
pub mod routing;

use mailda_base::error::Result;
use mailda_cases::{
    Case,
    events::{By, Turn},
    mail::threads,
    notes, replies,
};
use mailda_outbound::{actions, reasons::Reason, sends};
use mailda_store::Tx;

pub fn quarantine(tx: &Tx, by: By, case: &mut Case, reason: Option<&str>) -> Result {
    reason.map_or(Ok(()), notes::require_short)?;
    case.put_in_quarantine(tx, by, reason)?;
    actions::cancel_all(tx, case.id, by, Reason::Quarantined)
}

/// What staff have sent from the Node is judged again, as an answer or as mail to a third party.
pub fn set_requester(tx: &Tx, by: By, case: &mut Case, address: &str) -> Result {
    case.set_requester(tx, by, address)?;
    threads::add_participants(tx, case.id, case.requester.iter())?;
    for send in sends::all_of_case(tx, case.id)?
        .iter()
        .filter(|send| send.author.is_user() && !(send.is_by_agent && send.waits_for_a_person()))
    {
        let answers = replies::reaches_requester(tx, case, send.draft.recipients.0.envelope().into_iter())?;
        tx.execute(
            "UPDATE events SET turn = $3 WHERE case_id = $1 AND about_id = $2 AND kind = 'send_sealed'",
            &[&case.id, &send.id, &answers.then_some(Turn::Answers)],
        )?;
    }
    replies::note_turn(tx, case.id)
}
