//! A delivery: filing, bounce matching and run creation in one transaction, and then the runs.

use super::Node;
use crate::{
    directory::mailboxes::{self, Mailbox},
    engine::{
        drive::{Driven, Effort, drive},
        runs, trigger,
    },
    error::{Error, Result},
    mail::{
        filing::{self, Filed},
        reading::Mail,
    },
    outbound::{actions, bounces},
    store::Tx,
};
use contract::response::{Delivery, parts};
use runtime_ids::{MessageId, RunId};

/// A message that a listener has read, and each recipient that it was accepted for.
pub(crate) struct Arrival {
    mail: Mail,
    recipients: Vec<String>,
}

impl Arrival {
    pub(crate) fn read(sender: &str, recipients: Vec<String>, raw: Vec<u8>) -> Result<Self> {
        Ok(Self { mail: Mail::read_even_if_empty(Some(sender), raw)?, recipients })
    }
}

/// What one commit of many arrivals did.
pub(crate) struct Accepted {
    /// For each arrival, the message stored for each recipient, unless that address has just been removed.
    pub(crate) messages: Vec<Result<Vec<Option<MessageId>>>>,
    /// Each message's new runs, in order. They are due, so any worker would take them.
    pub(crate) started: Vec<Vec<RunId>>,
    pub(crate) has_unfinished_runs: bool,
}

impl Node {
    /// Files a message, then runs its Butlers until each waits or ends. `sender` is the envelope's, and empty if null.
    ///
    /// `Ok` means that the message is stored durably. A run that could not be taken further is left for [`Node::work`].
    pub fn deliver(&self, sender: &str, recipient: &str, message: impl Into<Vec<u8>>) -> Result<Delivery, Error> {
        self.deliver_mail(recipient, &Mail::read(Some(sender), message.into())?, false)
    }

    /// Files the copy of a message that a person sent from their own mail client, as their answer. It starts no run.
    /// The mailbox is the sender if that is one, and otherwise the recipient.
    pub fn deliver_sent(&self, sender: &str, recipient: &str, message: impl Into<Vec<u8>>) -> Result<Delivery, Error> {
        let mail = Mail::read(Some(sender), message.into())?;
        let mailbox = if self.accepts(&mail.return_path)? { &mail.return_path } else { recipient };
        self.deliver_mail(mailbox, &mail, true)
    }

    pub(crate) fn accepts(&self, recipient: &str) -> Result<bool> {
        self.store.read(|tx| Ok(mailbox_of(tx, recipient)?.is_some()))
    }

    pub(super) fn deliver_mail(&self, recipient: &str, mail: &Mail, is_sent_copy: bool) -> Result<Delivery> {
        let (filed, started, as_started) = self.store.write(|tx| {
            let mailbox = mailbox_of(tx, recipient)?
                .ok_or_else(|| mailboxes::not_added(recipient, "The envelope recipient picks the mailbox."))?;
            let (filed, started) = file(tx, &mailbox, mail, is_sent_copy)?;
            let as_started = if started.is_empty() { Vec::new() } else { runs::of_message(tx, filed.message_id)? };
            Ok((filed, started, as_started))
        })?;
        self.run_in_order(&started, Effort::Whole);
        let as_they_stand =
            (!started.is_empty()).then(|| self.store.read(|tx| runs::of_message(tx, filed.message_id)).ok()).flatten();
        let Filed { message_id, conversation_id, case_id, is_duplicate: duplicate, .. } = filed;
        Ok(parts::Delivery {
            message_id,
            conversation_id,
            case_id,
            duplicate,
            runs: as_they_stand.unwrap_or(as_started),
        }
        .into())
    }

    /// One synced commit: takes the runs of the commit before to rest if they are light, then stores whatever has
    /// arrived meanwhile. So those runs happen while their senders are busy with their next messages.
    pub(crate) fn accept(&self, earlier: &[Vec<RunId>], arrivals: impl FnOnce() -> Vec<Arrival>) -> Result<Accepted> {
        self.store.db.write(|| {
            let unfinished = earlier.iter().filter(|runs| !self.run_in_order(runs, Effort::Slice)).count();
            let mut accepted =
                Accepted { messages: Vec::new(), started: Vec::new(), has_unfinished_runs: unfinished > 0 };
            for arrival in arrivals() {
                let filed = self.store.write(|tx| file_for_all(tx, &arrival));
                accepted.messages.push(filed.map(|(messages, started)| {
                    accepted.started.extend((!started.is_empty()).then_some(started));
                    messages
                }));
            }
            Ok(accepted)
        })
    }

    /// Whether all came to rest. It stops at the first that did not, since later ones must not overtake it.
    fn run_in_order(&self, runs: &[RunId], effort: Effort) -> bool {
        runs.iter().all(|&run| match drive(&self.store, &self.programs, run, effort) {
            Ok(driven) => driven == Driven::AtRest,
            Err(error) => {
                tracing::error!(%run, %error, "run left for later");
                false
            }
        })
    }
}

fn mailbox_of(tx: &Tx, recipient: &str) -> Result<Option<Mailbox>> {
    Mailbox::for_recipient(tx, recipient.trim().trim_start_matches('<').trim_end_matches('>'))
}

fn file(tx: &Tx, mailbox: &Mailbox, mail: &Mail, is_sent_copy: bool) -> Result<(Filed, Vec<RunId>)> {
    let filed = filing::file(tx, mailbox, mail, is_sent_copy)?;
    if filed.is_answer {
        actions::cancel_butler_replies(tx, filed.case_id, None)?;
    }
    if filed.is_duplicate || is_sent_copy {
        return Ok((filed, Vec::new()));
    }
    bounces::record(tx, mailbox.id, mail)?;
    let started = trigger::start_runs(tx, mailbox, mail, &filed)?;
    Ok((filed, started))
}

/// Once for each mailbox, however many of its addresses were named.
fn file_for_all(tx: &Tx, arrival: &Arrival) -> Result<(Vec<Option<MessageId>>, Vec<RunId>)> {
    let (mut messages, mut started, mut done) = (Vec::new(), Vec::new(), std::collections::BTreeMap::new());
    for recipient in &arrival.recipients {
        let mailbox = mailbox_of(tx, recipient)?;
        if let Some(mailbox) = mailbox.as_ref().filter(|mailbox| !done.contains_key(&mailbox.id)) {
            let (filed, runs) = file(tx, mailbox, &arrival.mail, false)?;
            done.insert(mailbox.id, filed.message_id);
            started.extend(runs);
        }
        messages.push(mailbox.map(|mailbox| done[&mailbox.id]));
    }
    Ok((messages, started))
}
