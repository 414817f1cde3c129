//! When a case is due, and which cases' clocks a change bears on.

use contract::Target;
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Json, Tx};
use runtime_ids::{CaseId, MailboxId};

const IS_OPEN: &str = "folder = 'inbox' AND state IN ('open', 'claimed')";

pub(crate) fn set(tx: &Tx, case: CaseId, due: Option<(Time, Target)>) -> Result {
    let (at, target) = due.unzip();
    tx.execute("UPDATE cases SET due_at = $2, due_for = $3 WHERE id = $1", &[&case, &at, &target])
}

/// The open cases in a mailbox, and those elsewhere that have brought a clock from it.
pub(crate) fn timed_by(tx: &Tx, mailbox: MailboxId) -> Result<Vec<CaseId>> {
    let sql = format!(
        "SELECT id FROM cases WHERE mailbox_id = $1 AND {IS_OPEN}
         UNION SELECT case_id FROM case_clocks WHERE mailbox_id = $1 AND ended_at IS NULL AND is_dropped = 0"
    );
    tx.rows(&sql, &[&mailbox])
}

pub(crate) fn open_cases_of(tx: &Tx, addresses: &[String]) -> Result<Vec<CaseId>> {
    let sql = format!("SELECT id FROM cases WHERE customer_address IN (SELECT value FROM json_each($1)) AND {IS_OPEN}");
    tx.rows(&sql, &[&Json(addresses)])
}
