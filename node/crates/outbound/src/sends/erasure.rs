//! What erasure asks of sends, and their deletion.

use crate::{drafts::Recipients, outcomes};
use mailda_base::error::Result;
use mailda_store::{Json, Tx};
use runtime_ids::{CaseId, DraftId, RunId, SendId};

pub fn ids_in_cases(tx: &Tx, cases: &[CaseId]) -> Result<Vec<SendId>> {
    tx.rows("SELECT id FROM sends WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}

/// The sends on each run's case that it wrote, or that answer its message.
pub fn ids_around_runs(tx: &Tx, runs: &[RunId]) -> Result<Vec<SendId>> {
    let sql = "SELECT s.id FROM runs r CROSS JOIN cases c CROSS JOIN sends s CROSS JOIN drafts d
        WHERE r.id IN (SELECT value FROM json_each($1)) AND c.id = r.case_id
            AND s.case_id = coalesce(c.merged_into_id, c.id) AND d.id = s.draft_id
            AND (s.run_id = r.id OR d.parent_id = r.message_id)";
    tx.rows(sql, &[&Json(runs)])
}

pub fn draft_ids(tx: &Tx, sends: &[SendId]) -> Result<Vec<DraftId>> {
    tx.rows("SELECT draft_id FROM sends WHERE id IN (SELECT value FROM json_each($1))", &[&Json(sends)])
}

/// Everyone to whom a send on these cases has been offered.
pub fn addresses_tried(tx: &Tx, cases: &[CaseId]) -> Result<Vec<String>> {
    let sql = "SELECT o.address FROM sends s JOIN send_outcomes o ON o.send_id = s.id
        WHERE s.case_id IN (SELECT value FROM json_each($1))";
    tx.rows(sql, &[&Json(cases)])
}

/// The cases with a send to a wanted address, blind copies included. It reads every send.
pub fn cases_with_recipient(tx: &Tx, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<CaseId>> {
    let mut found = Vec::new();
    let sql = "SELECT s.case_id, d.recipients FROM sends s JOIN drafts d ON d.id = s.draft_id";
    tx.each(sql, &[], |(id, Json(recipients)): (CaseId, Json<Recipients>)| {
        found.extend(recipients.envelope().into_iter().any(|address| is_wanted(address)).then_some(id));
        Ok(())
    })?;
    Ok(found)
}

pub fn erase(tx: &Tx, sends: &[SendId]) -> Result {
    outcomes::erase(tx, sends)?;
    tx.execute("DELETE FROM approvals WHERE send_id IN (SELECT value FROM json_each($1))", &[&Json(sends)])?;
    tx.execute("DELETE FROM sends WHERE id IN (SELECT value FROM json_each($1))", &[&Json(sends)])
}
