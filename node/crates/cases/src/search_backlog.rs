//! The messages, sends and notes that the search index has yet to take in.

use mailda_base::{clock::Time, error::Result};
use mailda_store::{Argument, Json, Tx, stored};
use runtime_ids::{CaseId, MailboxId};

stored! {
    pub struct Entry {
        at: Time,
        about_id: String,
        case_id: CaseId,
    }
}

/// Leaves a message, a send or a note for the search index. The case's own id stands for its fields.
pub fn add(tx: &Tx, case: CaseId, id: &str, at: Time) -> Result {
    let sql = "INSERT INTO search_backlog (at, about_id, case_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    tx.execute(sql, &[&at, &id, &case])
}

pub fn oldest(tx: &Tx, most: u64) -> Result<Vec<Entry>> {
    let sql = format!("SELECT {} FROM search_backlog ORDER BY at, about_id, case_id LIMIT $1", Entry::COLUMNS);
    tx.rows(&sql, &[&most])
}

/// Says of each whether it was still there.
pub fn remove_each<'a>(tx: &Tx, entries: impl Iterator<Item = &'a Entry>) -> Result<Vec<bool>> {
    let sql = "DELETE FROM search_backlog WHERE at = $1 AND about_id = $2 AND case_id = $3 RETURNING at";
    let keys = Vec::from_iter(entries.map(|it| [&it.at as &dyn Argument, &it.about_id, &it.case_id]));
    Ok(tx.row_for_each::<Time, 3>(sql, &keys)?.iter().map(Option::is_some).collect())
}

pub fn remove_all(tx: &Tx, case: CaseId, ids: &[&str]) -> Result {
    let sql = "DELETE FROM search_backlog WHERE case_id = $1 AND about_id IN (SELECT value FROM json_each($2))";
    tx.execute(sql, &[&case, &Json(ids)])
}

/// The cases that have this field, and whose fields have changed since they were indexed.
pub fn cases_with_new_fields(tx: &Tx, mailboxes: &[MailboxId], name: &str) -> Result<Vec<CaseId>> {
    let sql = "SELECT DISTINCT c.id FROM search_backlog b CROSS JOIN cases c CROSS JOIN case_fields f
        WHERE b.about_id = b.case_id AND c.id = b.case_id AND c.mailbox_id IN (SELECT value FROM json_each($1))
            AND f.case_id = c.id AND lower(f.name) = lower($2)";
    tx.rows(sql, &[&Json(mailboxes), &name])
}

/// Whether at least `count` entries are later than `time`.
pub fn has_so_many_after(tx: &Tx, count: u64, time: Time) -> Result<bool> {
    tx.one("SELECT count(*) = $1 FROM (SELECT 1 FROM search_backlog WHERE at > $2 LIMIT $1) recent", &[&count, &time])
}

pub fn has_any_in(tx: &Tx, mailboxes: &[MailboxId]) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM search_backlog b CROSS JOIN cases c
               WHERE c.id = b.case_id AND c.mailbox_id IN (SELECT value FROM json_each($1)))";
    tx.one(sql, &[&Json(mailboxes)])
}

/// For merging and splitting.
pub fn move_to_case(tx: &Tx, ids: &[&str], from: CaseId, to: CaseId) -> Result {
    let sql = "UPDATE search_backlog SET case_id = $3
        WHERE case_id = $2 AND about_id IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(ids), &from, &to])
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM search_backlog WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
