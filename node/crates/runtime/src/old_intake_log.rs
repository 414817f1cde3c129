//! Part of the migration from stored format 2, which kept a burst's mail in a file until its commit.
//!
//! A record of that file is its number, its length and its ciphertext. Each transaction wrote from the start of the
//! file, over older records, and the database counts the records that it has.

use crate::host::Host;
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict},
};
use mailda_cases::mail::{
    arrivals::{self, Arrival, Envelope},
    messages::Message,
};
use mailda_mime::address;
use mailda_store::{Tx, tallies};
use runtime_ids::{MailboxId, MessageId};
use serde::Deserialize;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

const HEADER_LEN: usize = 2 * size_of::<u64>();

/// The first line of a record, which the message follows.
#[derive(Deserialize)]
struct RecordedEnvelope {
    sender: String,
    at: Time,
    /// For each mailbox: the recipient that named it, and the id of its copy.
    copies: Vec<(MailboxId, String, MessageId)>,
}

pub fn old_intake_log_beside(database: &Path) -> PathBuf {
    database.with_extension("db-intake")
}

impl Host {
    /// Moves what an old log holds into `arrivals`, and removes the file. It can be interrupted and done again.
    /// Says whether there was a log.
    pub fn take_over_old_intake_log(&self, path: &Path) -> Result<bool> {
        let failure = |error| Error::failed(format!("using {}", path.display()), error);
        if !path.try_exists().map_err(failure)? {
            return Ok(false);
        }
        let damaged = self.store.write(|tx| match fs::read(path) {
            // Another process has just done this.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            log => recover(tx, &log.map_err(failure)?),
        })?;
        if !damaged.is_empty() {
            return Err(damage(path, damaged.len()));
        }
        match fs::remove_file(path) {
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(failure(error)),
            _ => {}
        }
        let folder = std::path::absolute(path).map_err(failure)?.with_file_name(".");
        File::open(folder).and_then(|folder| folder.sync_all()).map_err(failure)?;
        Ok(true)
    }
}

/// Queues every record that opens and that the database lacks. Gives the numbers of those that do not open.
fn recover(tx: &Tx, log: &[u8]) -> Result<Vec<u64>> {
    let first = tallies::total(tx, "logged", "")? + 1;
    // A damaged length hides where the next record begins, so every place is tried.
    let mut found = BTreeMap::new();
    for place in 0..log.len() {
        let is_new = |number: &u64| (first..first + log.len() as u64).contains(number);
        if let Some(number) = integer_at(log, place).filter(is_new)
            && let Some(record) = open(tx, log, place, number)
        {
            found.insert(number, record);
        }
    }
    found.values().try_for_each(|record| queue(tx, &record.content))?;

    let (next, end) = found.last_key_value().map_or((first, 0), |(number, record)| (number + 1, record.end));
    let mut damaged = Vec::from_iter((first..next).filter(|number| !found.contains_key(number)));
    // Older bytes follow the last record, and neither have the next number nor open under it.
    if integer_at(log, end) == Some(next) || open(tx, log, end, next).is_some() {
        damaged.push(next);
    }
    Ok(damaged)
}

struct Record {
    content: Vec<u8>,
    end: usize,
}

fn integer_at(log: &[u8], place: usize) -> Option<u64> {
    log.get(place..)?.first_chunk().copied().map(u64::from_be_bytes)
}

fn open(tx: &Tx, log: &[u8], place: usize, number: u64) -> Option<Record> {
    let length = usize::try_from(integer_at(log, place + size_of::<u64>())?).ok()?;
    let end = (place + HEADER_LEN).checked_add(length)?;
    let content = tx.vault.decrypt(&format!("intake/{number}"), log.get(place + HEADER_LEN..end)?).ok()?;
    Some(Record { content, end })
}

fn queue(tx: &Tx, record: &[u8]) -> Result {
    let mut halves = record.splitn(2, |byte| *byte == b'\n');
    let RecordedEnvelope { sender, at, copies } = serde_json::from_slice(halves.next().unwrap_or_default())?;
    let raw = halves.next().unwrap_or_default();
    for (mailbox_id, recipient, message_id) in copies {
        if Arrival::find(tx, message_id)?.is_none() && Message::find(tx, message_id.as_str())?.is_none() {
            let envelope = Envelope { message_id, mailbox_id, sender: &sender, recipient: address::bare(&recipient) };
            arrivals::add(&tx.at(at), &envelope, raw)?;
        }
    }
    Ok(())
}

fn damage(path: &Path, records: usize) -> Error {
    conflict(
        "E_INTAKE_LOG_DAMAGED",
        format!("{} has damaged records of mail: {records}", path.display()),
        "An earlier release kept accepted mail there, and stopped before its commit. Every other record has been \
         recovered. A damaged one is a lost message, unless a power cut ended it before its sender was told.",
        "Find the last messages that your mail server delivered before that stop in its log. Then move this file away, \
         and have those that the Node lacks sent again.",
    )
}
