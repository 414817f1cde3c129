//! What erasure and expiry ask of the table, and what they leave of a case.

use mailda_base::{clock::Time, error::Result};
use mailda_store::{Json, Tx};
use runtime_ids::{CaseId, MailboxId};

/// Whether there is such a case, or was one before it was erased.
pub fn has_existed(tx: &Tx, id: CaseId) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM cases WHERE id = $1)", &[&id])
}

pub fn is_erased(tx: &Tx, id: CaseId) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM cases WHERE id = $1 AND folder = 'erased')", &[&id])
}

pub fn is_conversation_erased(tx: &Tx, id: &str) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM cases WHERE conversation_id = $1 AND folder = 'erased')", &[&id])
}

/// The case that it was merged into or routed to, if any. The outer `None` is for a case that is erased or unknown.
pub fn successor(tx: &Tx, id: CaseId) -> Result<Option<Option<CaseId>>> {
    tx.row("SELECT coalesce(merged_into_id, routed_to_id) FROM cases WHERE id = $1 AND folder <> 'erased'", &[&id])
}

/// The cases that were merged into it or routed to it.
pub fn predecessors(tx: &Tx, id: CaseId) -> Result<Vec<CaseId>> {
    let sql = "SELECT id FROM cases WHERE merged_into_id = $1
        UNION SELECT id FROM cases WHERE number = (SELECT number FROM cases WHERE id = $1) AND routed_to_id = $1";
    tx.rows(sql, &[&id])
}

/// The cases that any of these were split from.
pub fn origins(tx: &Tx, ids: &[CaseId]) -> Result<Vec<CaseId>> {
    let sql = "SELECT DISTINCT c.id FROM events e CROSS JOIN cases c
        WHERE c.number = CASE WHEN e.kind = 'split_from' THEN CAST(e.detail AS BIGINT) END
            AND e.case_id IN (SELECT value FROM json_each($1)) AND e.kind = 'split_from'";
    tx.rows(sql, &[&Json(ids)])
}

pub fn mailboxes(tx: &Tx, ids: &[CaseId]) -> Result<Vec<MailboxId>> {
    tx.rows("SELECT mailbox_id FROM cases WHERE id IN (SELECT value FROM json_each($1))", &[&Json(ids)])
}

/// The correspondent and the requester of each.
pub fn addresses(tx: &Tx, ids: &[CaseId]) -> Result<Vec<String>> {
    let sql = "SELECT correspondent, requester FROM cases WHERE id IN (SELECT value FROM json_each($1))";
    let rows: Vec<(Option<String>, Option<String>)> = tx.rows(sql, &[&Json(ids)])?;
    Ok(rows.into_iter().flat_map(|(correspondent, requester)| correspondent.into_iter().chain(requester)).collect())
}

/// The cases whose correspondent or requester is wanted. It reads every case.
pub fn with_address(tx: &Tx, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<CaseId>> {
    let mut found = Vec::new();
    let sql = "SELECT id, correspondent, requester FROM cases";
    tx.each(sql, &[], |(id, correspondent, requester): (CaseId, Option<String>, Option<String>)| {
        found.extend(correspondent.iter().chain(&requester).any(|address| is_wanted(address)).then_some(id));
        Ok(())
    })?;
    Ok(found)
}

/// The cases of one sort in a mailbox that nothing has happened to since a time. One that was routed or merged is
/// not among them, since it goes with its successor.
pub struct Stale {
    pub mailbox: MailboxId,
    pub sort: Sort,
    pub since: Time,
}

pub enum Sort {
    Closed,
    Quarantined,
}

impl Stale {
    /// Every column of the index `cases_active` has a condition, so that SQLite can use all of it.
    fn filter(&self) -> String {
        let sort = match self.sort {
            Sort::Closed => "c.folder IN ('inbox', 'archive', 'quarantine') AND c.state = 'closed'",
            Sort::Quarantined => "c.folder = 'quarantine' AND c.state IN ('open', 'claimed', 'closed')",
        };
        format!(
            "{sort} AND c.waiting_on IN ('us', 'them', 'nobody') AND c.active_at < $2 AND c.kept_from < $2
             AND c.routed_to_id IS NULL AND c.merged_into_id IS NULL
             AND NOT EXISTS (SELECT 1 FROM events WHERE case_id = c.id AND at >= $2)"
        )
    }

    /// They always come in the same order.
    pub fn first(&self, tx: &Tx, most: u64) -> Result<Vec<CaseId>> {
        let sql = format!(
            "SELECT c.id FROM cases c {} WHERE c.mailbox_id = $1 AND {}
             ORDER BY c.folder, c.state, c.waiting_on, c.active_at, c.id LIMIT $3",
            tx.index_hint("cases_active"),
            self.filter()
        );
        tx.rows(&sql, &[&self.mailbox, &self.since, &most])
    }

    pub fn contains(&self, tx: &Tx, case: CaseId) -> Result<bool> {
        // The `|| ''` keeps SQLite on the primary key.
        let sql = format!(
            "SELECT EXISTS (SELECT 1 FROM cases c WHERE c.id = $3 AND c.mailbox_id || '' = $1 AND {})",
            self.filter()
        );
        tx.one(&sql, &[&self.mailbox, &self.since, &case])
    }
}

/// Old mail is filed at the date that its sender wrote, which may be any. So its case's age counts from no earlier
/// than when the mail was received.
pub fn keep_from(tx: &Tx, case: CaseId, received_at: Time) -> Result {
    tx.execute("UPDATE cases SET kept_from = $2 WHERE id = $1 AND kept_from < $2", &[&case, &received_at.min(tx.now)])
}

/// Leaves each its number, and the times that reports count.
pub fn erase(tx: &Tx, ids: &[CaseId]) -> Result {
    tx.execute(
        "UPDATE cases SET folder = 'erased', state = 'closed', assignee_id = NULL, subject = '', correspondent = NULL,
            requester = NULL, last_message_id = NULL, snoozed_until = NULL, waiting_on = 'nobody', waiting_since = NULL,
            customer_address = NULL, due_at = NULL, due_for = NULL
         WHERE id IN (SELECT value FROM json_each($1))",
        &[&Json(ids)],
    )
}
