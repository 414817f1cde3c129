//! `case.assign` and `case.close`.

use super::acting::{Acting, Outcome};
use crate::{
    cases::{
        Case,
        holding::{Assignment, Choice},
    },
    directory::notices::{Audience, Notice},
    engine::values::holder,
    error::{Result, no_such},
    language::records::Readable,
    mail::reading::{AUTO_REPLY, BOUNCE, SELF},
    store::Tx,
};
use contract::{CaseState, Relation};

pub(super) fn assign(tx: &Tx, acting: &Acting, id: &str, candidates: &[String]) -> Result<Outcome> {
    let (case, may_override) = workable(tx, acting, id)?;
    let chosen = match case.assign(tx, acting.by(), candidates, Choice::LeastBusy, may_override)? {
        Assignment::To(chosen) => chosen,
        Assignment::Kept => return Ok(Outcome::done(format!("left with {}", case.assignee.unwrap_or_default()))),
        Assignment::AllAreAway => return Ok(Outcome::done("left as it was, since all of them are away".into())),
    };
    // The answer to a notice, by a robot or by its reader, must not cause another.
    let could_answer_a_notice =
        matches!(acting.event_text("automated_reason").as_deref(), Some(BOUNCE | AUTO_REPLY | SELF))
            || acting.event_text("from").is_some_and(|from| from == chosen.name);
    if !could_answer_a_notice {
        Notice::Assigned.give(tx, Audience::User(&chosen.id), case.id.as_str(), tx.now)?;
    }
    Ok(Outcome::done(format!("assigned to {}", chosen.name)))
}

pub(super) fn close(tx: &Tx, acting: &Acting, id: &str) -> Result<Outcome> {
    let (case, may_override) = workable(tx, acting, id)?;
    case.close(tx, acting.by(), may_override)?;
    Ok(Outcome::done(if case.state == CaseState::Closed { "already closed" } else { "closed" }.into()))
}

/// The case, and whether this run has seen who holds it now.
fn workable(tx: &Tx, acting: &Acting, id: &str) -> Result<(Case, bool)> {
    let case = Case::find(tx, id)?.ok_or_else(|| no_such("case", id))?;
    acting.authority.require(tx, case.mailbox_id.as_str(), Relation::SendPropose)?;
    let has_seen_holder = acting.holders_seen.get(id) == Some(&holder(&case).into_value());
    Ok((case, has_seen_holder))
}
