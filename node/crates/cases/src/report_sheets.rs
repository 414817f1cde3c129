//! The table `report_sheets`. A sheet holds what reports count of one mailbox's cases whose numbers are in one block.
//!
//! Triggers empty a sheet when one of its cases changes. What they cannot see is a change of a customer or of hours.

use mailda_base::{clock::Time, error::Result};
use mailda_store::{Json, Tx, stored};
use runtime_ids::MailboxId;
use std::ops::Range;

/// It is part of the stored format, since the triggers divide by it.
const NUMBERS_IN_A_BLOCK: u64 = 512;

stored! {
    #[derive(Clone, Copy)]
    pub struct Place {
        block: u64,
        mailbox_id: MailboxId,
    }
}

impl Place {
    pub fn numbers(self) -> Range<u64> {
        self.block * NUMBERS_IN_A_BLOCK..(self.block + 1) * NUMBERS_IN_A_BLOCK
    }

    fn binding(self) -> String {
        format!("sheet/{}/{}", self.mailbox_id, self.block)
    }

    /// `times` are the first and the last of all that it counts. The caller holds the mailbox's lock.
    pub fn fill(self, tx: &Tx, content: &[u8], times: (Time, Time), has_backlog: bool) -> Result {
        tx.execute(
            "UPDATE report_sheets SET first_at = $3, last_at = $4, has_backlog = $5, ciphertext = $6
             WHERE block = $1 AND mailbox_id = $2",
            &[
                &self.block,
                &self.mailbox_id,
                &times.0,
                &times.1,
                &has_backlog,
                &tx.vault.encrypt(&self.binding(), content)?,
            ],
        )
    }
}

/// The oldest that is empty. The newest block changes with every message, so it is left empty.
pub fn next_to_fill(tx: &Tx) -> Result<Option<Place>> {
    let sql = "SELECT block, mailbox_id FROM report_sheets
        WHERE ciphertext IS NULL AND block < (SELECT max(block) FROM report_sheets) ORDER BY block, mailbox_id LIMIT 1";
    tx.row(sql, &[])
}

/// Visits the content of each sheet that bears on a period. Gives those that are empty, or that do not open.
pub fn read_all(
    tx: &Tx,
    mailboxes: &[MailboxId],
    period: &Range<Time>,
    mut visit: impl FnMut(&[u8]) -> Result,
) -> Result<Vec<Place>> {
    let sql = "SELECT block, mailbox_id, ciphertext FROM report_sheets
        WHERE mailbox_id || '' IN (SELECT value FROM json_each($1))
        AND (ciphertext IS NULL OR has_backlog = 1 OR (last_at >= $2 AND first_at < $3))";
    let mut unread = Vec::new();
    tx.each(sql, &[&Json(mailboxes), &period.start, &period.end], |(place, ciphertext): (Place, Option<Vec<u8>>)| {
        match ciphertext.and_then(|it| tx.vault.decrypt(&place.binding(), &it).ok()) {
            Some(content) => visit(&content)?,
            None => unread.push(place),
        }
        Ok(())
    })?;
    Ok(unread)
}

pub fn empty_of_mailbox(tx: &Tx, mailbox: MailboxId) -> Result {
    tx.execute("UPDATE report_sheets SET ciphertext = NULL WHERE mailbox_id = $1", &[&mailbox])
}

/// Empties the sheet that the case with this number is on.
pub fn empty_at(tx: &Tx, mailbox: MailboxId, number: u64) -> Result {
    let sql = "UPDATE report_sheets SET ciphertext = NULL WHERE block = $1 AND mailbox_id = $2";
    tx.execute(sql, &[&(number / NUMBERS_IN_A_BLOCK), &mailbox])
}

pub(crate) fn empty_with_times_after(tx: &Tx, time: Time) -> Result {
    tx.execute("UPDATE report_sheets SET ciphertext = NULL WHERE last_at > $1", &[&time])
}

pub(crate) fn empty_of_customers(tx: &Tx, addresses: &[String]) -> Result {
    let sql = "UPDATE report_sheets SET ciphertext = NULL WHERE (block, mailbox_id) IN (
        SELECT number / $2, mailbox_id FROM cases WHERE customer_address IN (SELECT value FROM json_each($1)))";
    tx.execute(sql, &[&Json(addresses), &NUMBERS_IN_A_BLOCK])
}
