//! The queue of mail that has been accepted and is not yet filed.
//!
//! Accepting a message stores its ciphertext and one row here. Filing it links the ciphertext to the message and
//! deletes the row, so a large message is written once. Erasing a person takes their rows too.

use super::messages;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_store::{Json, Tx, jobs, stored};
use runtime_ids::{MailboxId, MessageId};

stored! {
    pub struct Arrival {
        /// The id that it gets, unless it turns out to be a copy.
        message_id: MessageId,
        mailbox_id: MailboxId,
        content_seq: i64,
        bytes: u64,
        sender: String,
        recipient: String,
        accepted_at: Time,
        failures: u32,
        /// Why filing it last failed.
        fault: Option<String>,
    }
}

/// A message for one mailbox, with its envelope.
pub struct Envelope<'a> {
    pub message_id: MessageId,
    pub mailbox_id: MailboxId,
    pub sender: &'a str,
    pub recipient: &'a str,
}

/// It asks the database nothing, so on PostgreSQL it travels with the commit.
pub fn add(tx: &Tx, envelope: &Envelope, raw: &[u8]) -> Result {
    let Envelope { message_id, mailbox_id, sender, recipient } = envelope;
    messages::store_content(tx, *message_id, raw)?;
    tx.execute(
        "INSERT INTO arrivals (message_id, mailbox_id, content_seq, bytes, sender, recipient, accepted_at)
         VALUES ($1, $2, last_insert_rowid(), $3, $4, $5, $6)",
        &[message_id, mailbox_id, &(raw.len() as u64), sender, recipient, &tx.now],
    )
}

fn select(tx: &Tx, clauses: &str, arguments: mailda_store::Arguments) -> Result<Vec<Arrival>> {
    tx.rows(&format!("SELECT {} FROM arrivals {clauses}", Arrival::COLUMNS), arguments)
}

impl Arrival {
    pub fn find(tx: &Tx, id: MessageId) -> Result<Option<Self>> {
        Ok(select(tx, "WHERE message_id = $1", &[&id])?.pop())
    }

    pub fn raw(&self, tx: &Tx) -> Result<Vec<u8>> {
        let ciphertext = tx.look_up(messages::ciphertext(self.content_seq))?.pop();
        let ciphertext = ciphertext.ok_or_else(|| Error::damaged(self.message_id, "its content is missing"))?;
        tx.vault.decrypt(self.message_id.as_str(), &ciphertext)
    }

    /// For an arrival that is now a message, which keeps the content.
    pub fn remove(&self, tx: &Tx) -> Result {
        tx.execute("DELETE FROM arrivals WHERE message_id = $1", &[&self.message_id])
    }

    /// For an arrival that will be no message.
    pub fn remove_with_content(&self, tx: &Tx) -> Result {
        self.remove(tx)?;
        messages::delete_content(tx, self.content_seq)
    }

    /// Lets the mail behind it go first, until it is tried again.
    pub fn set_aside(&self, tx: &Tx, fault: &str) -> Result {
        let retry_at = tx.now.plus(jobs::back_off(self.failures + 1));
        let sql = "UPDATE arrivals SET failures = failures + 1, fault = $2, retry_at = $3 WHERE message_id = $1";
        tx.execute(sql, &[&self.message_id, &fault, &retry_at])
    }
}

stored! {
    /// A mailbox's arrivals that can be filed now.
    pub struct Queue {
        mailbox_id: MailboxId,
        length: u64 = "count(*)",
        /// The content of the one that has waited longest.
        first: i64 = "min(content_seq)",
    }
}

/// The queue that has waited longest comes first.
pub fn queues(tx: &Tx) -> Result<Vec<Queue>> {
    let clauses = "WHERE retry_at <= $1 GROUP BY mailbox_id ORDER BY min(content_seq)";
    tx.rows(&format!("SELECT {} FROM arrivals {clauses}", Queue::COLUMNS), &[&tx.now])
}

/// A mailbox's arrivals that can be filed now, in the order that they were accepted.
pub fn due(tx: &Tx, mailbox: MailboxId, most: u64) -> Result<Vec<Arrival>> {
    select(tx, "WHERE mailbox_id = $1 AND retry_at <= $2 ORDER BY content_seq LIMIT $3", &[&mailbox, &tx.now, &most])
}

/// Reads in one round trip what [`Arrival::raw`] will want.
pub fn read_ahead(tx: &Tx, arrivals: &[Arrival]) -> Result {
    tx.read_ahead(arrivals.iter().map(|arrival| messages::ciphertext(arrival.content_seq)))
}

/// Those of these messages that nobody has filed or erased.
pub fn still_waiting(tx: &Tx, ids: &[MessageId]) -> Result<Vec<MessageId>> {
    tx.rows("SELECT message_id FROM arrivals WHERE message_id IN (SELECT value FROM json_each($1))", &[&Json(ids)])
}

pub fn count_due(tx: &Tx, mailbox: MailboxId) -> Result<u64> {
    tx.one("SELECT count(*) FROM arrivals WHERE mailbox_id = $1 AND retry_at <= $2", &[&mailbox, &tx.now])
}

/// Makes due all that has been set aside.
pub fn retry_all(tx: &Tx) -> Result {
    tx.execute("UPDATE arrivals SET retry_at = 0 WHERE retry_at > 0", &[])
}

/// Oldest first.
pub fn all(tx: &Tx) -> Result<Vec<Arrival>> {
    select(tx, "ORDER BY content_seq", &[])
}

stored! {
    pub struct Backlog {
        all: u64 = "count(*)",
        /// Those that have not been set aside.
        moving: u64 = "count(*) FILTER (WHERE failures = 0)",
    }
}

pub fn backlog(tx: &Tx) -> Result<Backlog> {
    tx.one(&format!("SELECT {} FROM arrivals", Backlog::COLUMNS), &[])
}
