//! A message from a listener: how it is filed, and how it is filed again if its commit is lost.

use crate::delivery::{file, lock, mailbox_of};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::mail::{filing::Addressed, provenance::Provenance};
use mailda_directory::mailboxes::Mailbox;
use mailda_engine::trigger::Started;
use mailda_mime::reading::Mail;
use mailda_store::Tx;
use runtime_ids::{MailboxId, MessageId};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, time::Instant};

/// A message that a listener has read, and each recipient that it was accepted for.
pub struct Arrival {
    sender: String,
    recipients: Vec<String>,
    mail: Mail,
    pub(crate) read_at: Instant,
}

/// The message stored for each recipient, unless that address has just been removed.
pub type Stored = Vec<Option<MessageId>>;

pub struct Filed {
    pub stored: Stored,
    pub(crate) started: Vec<Started>,
    envelope: Envelope,
}

/// In a record of the intake log, this is a line of JSON and the message follows it.
#[derive(Serialize, Deserialize)]
struct Envelope {
    sender: String,
    at: Time,
    /// For each mailbox: the recipient that named it, and the id of its copy.
    copies: Vec<(MailboxId, String, MessageId)>,
}

impl Arrival {
    pub fn read(sender: String, recipients: Vec<String>, raw: Vec<u8>) -> Result<Self> {
        Ok(Self { mail: Mail::read_even_if_empty(Some(&sender), raw)?, sender, recipients, read_at: Instant::now() })
    }

    pub fn bytes(&self) -> usize {
        self.mail.raw.len()
    }

    /// Once for each mailbox, however many of its addresses were named.
    pub fn file(&self, tx: &Tx) -> Result<Filed> {
        let named: Vec<_> = self.recipients.iter().map(|recipient| mailbox_of(tx, recipient)).collect::<Result<_>>()?;
        let mailboxes: BTreeMap<_, _> = named
            .iter()
            .zip(&self.recipients)
            .rev()
            .filter_map(|(mailbox, to)| Some((mailbox.as_ref()?.id, (mailbox.as_ref()?, to))))
            .collect();
        lock(tx, mailboxes.keys().copied(), &self.mail)?;
        let (mut messages, mut all_started, mut copies) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (mailbox, recipient) in mailboxes.into_values() {
            let addressed = Addressed::to(recipient);
            let (filed, started) = file(tx, mailbox, Some(addressed), &self.mail, Provenance::DELIVERED)?;
            messages.insert(mailbox.id, filed.message_id);
            all_started.extend(started);
            copies.push((mailbox.id, recipient.clone(), addressed.id));
        }
        Ok(Filed {
            stored: named.iter().map(|mailbox| Some(messages[&mailbox.as_ref()?.id])).collect(),
            started: all_started,
            envelope: Envelope { sender: self.sender.clone(), at: tx.now, copies },
        })
    }

    /// What [`refile`] needs.
    pub fn record(&self, filed: &Filed) -> Result<Vec<u8>> {
        Ok([&serde_json::to_vec(&filed.envelope)?[..], b"\n", &self.mail.raw].concat())
    }
}

/// It keeps its ids and its time, and its runs go to a worker.
pub fn refile(tx: &Tx, record: &[u8]) -> Result {
    let end =
        memchr::memchr(b'\n', record).ok_or_else(|| Error::damaged("the intake log", "an envelope has no end"))?;
    let Envelope { sender, at, copies } = serde_json::from_slice(&record[..end])?;
    let mail = Mail::read_again(Some(&sender), record[end + 1..].to_vec())?;
    for (mailbox, recipient, id) in copies {
        let (mailbox, addressed) =
            (Mailbox::named(tx, mailbox.as_str())?, Addressed { id, ..Addressed::to(&recipient) });
        if let (_, Some(started)) = file(&tx.at(at), &mailbox, Some(addressed), &mail, Provenance::DELIVERED)? {
            started.job.give_back(tx, tx.now)?;
        }
    }
    Ok(())
}
