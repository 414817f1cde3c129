//! Whether an agent has worked on a case since a person last let mail leave on it.
//!
//! A label, a field or a holder can decide what any Butler does later, so until then its sends there, and its calls
//! that change anything, wait for a person.

use mailda_base::error::Result;
use mailda_store::Tx;
use runtime_ids::CaseId;

pub fn note_work(tx: &Tx, case: CaseId) -> Result {
    tx.execute("UPDATE cases SET changed_by_agent = 1 WHERE id = $1", &[&case])
}

pub fn note_person(tx: &Tx, case: CaseId) -> Result {
    tx.execute("UPDATE cases SET changed_by_agent = 0 WHERE id = $1 AND changed_by_agent = 1", &[&case])
}

/// For a case that takes on another's mail.
pub fn pass_on(tx: &Tx, from: CaseId, to: CaseId) -> Result {
    let sql = "UPDATE cases SET changed_by_agent = 1 WHERE id = $2
        AND (SELECT changed_by_agent FROM cases WHERE id = $1) = 1";
    tx.execute(sql, &[&from, &to])
}

pub fn has_changed(tx: &Tx, case: CaseId) -> Result<bool> {
    tx.one("SELECT changed_by_agent FROM cases WHERE id = $1", &[&case])
}
