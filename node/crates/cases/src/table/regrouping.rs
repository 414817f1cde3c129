//! What merging and splitting do to a case's row. Routing only closes one case and opens another.

use super::{Case, note_turn, of_customers};
use mailda_base::error::Result;
use mailda_store::Tx;

/// For a case that has lost all its mail. Only its number is left, which no erasure need reach.
pub fn blank(tx: &Tx, case: &Case) -> Result {
    let sql =
        "UPDATE cases SET subject = '', correspondent = NULL, requester = NULL, customer_address = NULL WHERE id = $1";
    tx.execute(sql, &[&case.id])
}

pub fn mark_as_merged(tx: &Tx, case: &Case, into: &Case) -> Result {
    blank(tx, case)?;
    tx.execute("UPDATE cases SET merged_into_id = $2 WHERE id = $1 OR merged_into_id = $1", &[&case.id, &into.id])?;
    let sql = "UPDATE cases SET kept_from = (SELECT max(kept_from) FROM cases WHERE id IN ($1, $2)) WHERE id = $2";
    tx.execute(sql, &[&case.id, &into.id])?;
    tx.execute("UPDATE cases SET created_at = $2 WHERE id = $1", &[&into.id, &into.created_at.min(case.created_at)])
}

/// Gives a case the subject and the requester of `model`, after its own requester's mail has been split off.
pub fn hand_over(tx: &Tx, case: &Case, model: &Case) -> Result {
    tx.execute(
        "UPDATE cases SET subject = $2, correspondent = $3, requester = $4, customer_address = $5 WHERE id = $1",
        &[
            &case.id,
            &model.subject,
            &model.correspondent,
            &model.requester,
            &of_customers::key(model.requester.as_ref()),
        ],
    )
}

/// For a case that has gained or lost mail.
pub fn recount(tx: &Tx, case: &Case) -> Result {
    let count = "SELECT count(*) FROM events WHERE case_id = $1 AND kind IN ('received', 'copy_filed')";
    tx.execute(&format!("UPDATE cases SET message_count = ({count}) WHERE id = $1"), &[&case.id])?;
    case.touch(tx)?;
    note_turn(tx, case.id)
}
