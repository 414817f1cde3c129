//! The table `imported_items`, which says what an earlier import has brought.

use mailda_base::{clock::Time, error::Result};
use mailda_store::{Tx, stored};
use runtime_ids::CaseId;

stored! {
    pub(super) struct Ticket {
        case_id: CaseId,
        /// The case's newest event after the last import. `None` once it has been worked on here.
        last_seq: Option<u64>,
        updated_at: Time,
    }
}

pub(super) fn ticket(tx: &Tx, key: &str) -> Result<Option<Ticket>> {
    tx.row(&format!("SELECT {} FROM imported_items WHERE key = $1", Ticket::COLUMNS), &[&key])
}

pub(super) fn save_ticket(tx: &Tx, key: &str, ticket: &Ticket) -> Result {
    tx.execute(
        "INSERT INTO imported_items (key, case_id, last_seq, updated_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (key) DO UPDATE SET last_seq = $3, updated_at = $4",
        &[&key, &ticket.case_id, &ticket.last_seq, &ticket.updated_at],
    )
}

/// Enters anything but a ticket. Says whether it is new.
pub(super) fn enter(tx: &Tx, key: &str) -> Result<bool> {
    let sql = "INSERT INTO imported_items (key) VALUES ($1) ON CONFLICT DO NOTHING RETURNING key";
    Ok(tx.row::<String>(sql, &[&key])?.is_some())
}
