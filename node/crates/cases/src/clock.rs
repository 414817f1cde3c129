//! Corrects the times in this crate's tables after the clock has been wrong. It runs in an exclusive write.

use budgets::JOB_RETRY_MAX_SECONDS;
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Tx, jobs::Kind};

/// Ends waits that are too long. The jobs have been corrected already.
pub fn recover(tx: &Tx) -> Result {
    let longest_back_off = tx.now.plus(JOB_RETRY_MAX_SECONDS.duration());
    tx.execute("UPDATE arrivals SET retry_at = $2 WHERE retry_at > $1", &[&longest_back_off, &tx.now])?;
    tx.execute(
        "UPDATE cases SET snoozed_until = j.due_at FROM jobs j
         WHERE j.kind = $1 AND j.subject = cases.id AND cases.snoozed_until > j.due_at",
        &[&Kind::Snooze],
    )
}

/// What is recorded as having happened after `limit` has happened by now.
pub fn correct_times_after(tx: &Tx, limit: Time) -> Result {
    let columns = [
        ("arrivals", "accepted_at"),
        ("case_clocks", "started_at"),
        ("cases", "active_at"),
        ("cases", "created_at"),
        ("cases", "kept_from"),
        ("cases", "waiting_since"),
        ("events", "at"),
        ("messages", "received_at"),
    ];
    let mistimed = tx.rows("SELECT DISTINCT case_id FROM case_clocks WHERE running_since > $1", &[&limit])?;
    for (table, column) in columns {
        tx.execute(&format!("UPDATE {table} SET {column} = $2 WHERE {column} > $1"), &[&limit, &tx.now])?;
    }
    crate::report_sheets::empty_with_times_after(tx, limit)?;
    mistimed.into_iter().try_for_each(|case| crate::targets::keep_time(tx, case))
}

/// The clock read these times when it was behind, so the cases that they are on are not as old as they look.
pub fn keep_those_active_between(tx: &Tx, first: Time, last: Time) -> Result {
    tx.execute(
        "UPDATE cases SET kept_from = $3 WHERE id IN (SELECT case_id FROM events WHERE at >= $1 AND at <= $2)",
        &[&first, &last, &tx.now],
    )
}
