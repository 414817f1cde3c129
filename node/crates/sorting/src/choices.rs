//! The table `sorter_choices`: each message that a Sorter was sure of, and whether a person then agreed.

use budgets::{SORTER_CHECKS_KEPT, SORTER_REPEAT_SECONDS, SORTER_SPOT_CHECK_PERCENT};
use mailda_base::{clock::Time, error::Result};
use mailda_mime::address;
use mailda_store::{Json, Tx};
use runtime_ids::MessageId;

pub struct Choice<'a> {
    pub sorter: &'a str,
    pub message: MessageId,
    pub answer: &'a str,
}

/// Nobody who writes to the desk can tell which it will be.
pub fn draw_spot_check() -> bool {
    rand::random_range(0..100) < SORTER_SPOT_CHECK_PERCENT.value()
}

impl Choice<'_> {
    pub fn record(&self, tx: &Tx, is_spot_check: bool) -> Result {
        tx.execute(
            "INSERT INTO sorter_choices (message_id, sorter, answer, at, is_spot_check) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (message_id, sorter) DO UPDATE SET answer = $3",
            &[&self.message, &self.sorter, &self.answer, &tx.now, &is_spot_check],
        )
    }

    /// Notes that its reply has been drafted. Says whether that may leave with no person, which it may not if it was
    /// picked for a spot check, or if the Sorter never made this choice.
    pub fn note_reply(&self, tx: &Tx, recipient: &str) -> Result<bool> {
        let sql = "UPDATE sorter_choices SET replied_to = $4 WHERE message_id = $1 AND sorter = $2 AND answer = $3
            RETURNING is_spot_check";
        Ok(tx.row(sql, &[&self.message, &self.sorter, &self.answer, &address::fold(recipient)])? == Some(false))
    }

    /// Whether the Sorter has lately given the same person this answer to another message.
    pub fn is_a_repeat(&self, tx: &Tx, recipient: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM sorter_choices
            WHERE replied_to = $4 AND at > $5 AND sorter = $2 AND answer = $3 AND message_id <> $1)";
        let since = tx.now.minus(SORTER_REPEAT_SECONDS.duration());
        tx.one(sql, &[&self.message, &self.sorter, &self.answer, &address::fold(recipient), &since])
    }
}

/// Compares any choice for a message with what a person found to be right. `None` takes an earlier check back.
/// Says whether the choice was wrong.
pub(crate) fn check(tx: &Tx, sorter: &str, message: MessageId, right: Option<Option<&str>>) -> Result<bool> {
    let sql = "SELECT answer FROM sorter_choices WHERE message_id = $1 AND sorter = $2";
    let Some(chosen) = tx.row::<String>(sql, &[&message, &sorter])? else { return Ok(false) };
    let is_wrong = right.map(|right| right != Some(&chosen));
    let sql = "UPDATE sorter_choices SET is_wrong = $3 WHERE message_id = $1 AND sorter = $2";
    tx.execute(sql, &[&message, &sorter, &is_wrong])?;
    Ok(is_wrong == Some(true))
}

/// Whether each checked choice was wrong, newest first. They go by when they were made, since staff may well look at
/// the doubtful ones together.
pub(crate) fn checks(tx: &Tx, sorter: &str, after: Option<Time>) -> Result<Vec<bool>> {
    let sql = "SELECT is_wrong FROM sorter_choices WHERE sorter = $1 AND is_wrong IS NOT NULL AND at > $2
        ORDER BY at DESC, message_id DESC LIMIT $3";
    tx.rows(sql, &[&sorter, &after.unwrap_or(Time(i64::MIN)), &SORTER_CHECKS_KEPT.value()])
}

pub(crate) fn rename_answer(tx: &Tx, sorter: &str, old: &str, new: &str) -> Result {
    tx.execute("UPDATE sorter_choices SET answer = $3 WHERE sorter = $1 AND answer = $2", &[&sorter, &old, &new])
}

pub(crate) fn remove_all(tx: &Tx, sorter: &str) -> Result {
    tx.execute("DELETE FROM sorter_choices WHERE sorter = $1", &[&sorter])
}

pub(crate) fn erase(tx: &Tx, messages: &[MessageId]) -> Result {
    tx.execute("DELETE FROM sorter_choices WHERE message_id IN (SELECT value FROM json_each($1))", &[&Json(messages)])
}
