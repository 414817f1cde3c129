//! Who has each case open. It is in the database so that every server sees it, and a row counts for some seconds.

use budgets::CONSOLE_PRESENCE_SECONDS;
use contract::response::{Viewer, parts};
use mailda_base::error::Result;
use mailda_store::Tx;
use runtime_ids::{CaseId, UserId};

/// The caller holds the user's lock.
pub fn note(tx: &Tx, case: CaseId, user: UserId, is_writing: bool) -> Result {
    let stale = "DELETE FROM presence WHERE user_id = $1 AND (seen_at <= $2 OR seen_at > $3)";
    tx.execute(stale, &[&user, &tx.now.minus(CONSOLE_PRESENCE_SECONDS.duration()), &tx.now])?;
    tx.execute(
        "INSERT INTO presence (case_id, user_id, is_writing, seen_at) VALUES ($1, $2, $3, $4)
         ON CONFLICT (case_id, user_id) DO UPDATE SET is_writing = $3, seen_at = $4",
        &[&case, &user, &is_writing, &tx.now],
    )
}

pub fn end(tx: &Tx, case: CaseId, user: UserId) -> Result {
    tx.execute("DELETE FROM presence WHERE case_id = $1 AND user_id = $2", &[&case, &user])
}

/// Everyone but `reader`, those who write first.
pub fn others(tx: &Tx, case: CaseId, reader: UserId) -> Result<Vec<Viewer>> {
    let sql = "SELECT u.email, u.name, p.is_writing FROM presence p JOIN users u ON u.id = p.user_id
        WHERE p.case_id = $1 AND p.user_id <> $2 AND p.seen_at > $3 AND p.seen_at < $4
        ORDER BY p.is_writing DESC, u.email";
    // Another server's clock may be a little ahead.
    let window = CONSOLE_PRESENCE_SECONDS.duration();
    let rows = tx.rows(sql, &[&case, &reader, &tx.now.minus(window), &tx.now.plus(window)])?;
    Ok(rows.into_iter().map(|(email, name, is_writing)| parts::Viewer { email, name, is_writing }.into()).collect())
}
