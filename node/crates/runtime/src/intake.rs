//! The first step of the way in: stores a listener's mail in `arrivals`. What arrives together shares a commit.

use crate::{delivery::mailbox_of, host::Host};
use budgets::{
    INTAKE_BACKLOG_POLL_MILLISECONDS, INTAKE_MAX_BACKLOG, INTAKE_MAX_DELAY_MILLISECONDS, INTAKE_SLOWING_BACKLOG,
    SERVE_MAX_GROUP_MESSAGES,
};
use mailda_base::error::{Error, Result};
use mailda_cases::mail::arrivals::{self, Envelope};
use mailda_mime::{address, reading};
use mailda_store::{Tx, notifier::Lane};
use runtime_ids::{MailboxId, MessageId};
use std::{
    collections::{HashMap, hash_map::Entry},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Instant,
};

/// A message that a listener has received, and each recipient that it was offered for.
pub struct Offer {
    pub sender: String,
    pub recipients: Vec<String>,
    pub raw: Vec<u8>,
}

/// The id of the copy for each recipient, unless that address has just been removed.
pub type Accepted = Vec<Option<MessageId>>;

/// An offer, and whom to tell once it is durable. If that is dropped untold, the mail must be deferred.
pub type Queued = (Offer, Box<dyn FnOnce(Accepted) + Send>);

/// Starts the thread that accepts mail. It ends when the last sender is dropped.
pub fn start(host: &Host) -> Result<Sender<Queued>> {
    let (queue, offers) = mpsc::channel();
    let intake = Intake { host: host.try_clone()?, offers, room: 0 };
    thread::spawn(move || intake.run());
    Ok(queue)
}

struct Intake {
    host: Host,
    offers: Receiver<Queued>,
    /// How many more messages it may accept before it looks at the backlog again.
    room: u64,
}

impl Intake {
    fn run(mut self) {
        while let Ok(first) = self.offers.recv() {
            let outcome = catch_unwind(AssertUnwindSafe(|| self.accept_group(first)));
            if let Ok(Err(error)) = outcome {
                tracing::error!(%error, "mail deferred");
                // What queued behind a locked database has waited as long, and must not now wait its own turn too.
                self.offers.try_iter().for_each(drop);
            }
        }
    }

    fn accept_group(&mut self, first: Queued) -> Result {
        if self.room == 0 {
            self.room = self.wait_for_room()?;
        }
        let mut group = vec![first];
        group.extend(self.offers.try_iter().take(SERVE_MAX_GROUP_MESSAGES.size() - 1));
        self.room = self.room.saturating_sub(group.len() as u64);
        let mut mailboxes = Vec::new();
        let accept_all = |tx: &Tx| group.iter().map(|(offer, _)| accept(tx, offer, &mut mailboxes)).collect();
        let accepted: Vec<Accepted> = self.host.store.write_shared(accept_all)?;
        self.host.new_mail.lock().extend(mailboxes);
        self.host.store.notifier.notify(Lane::Filing);
        tracing::info!(messages = ?Vec::from_iter(accepted.iter().flatten().flatten()), "mail stored");
        for ((_, tell), ids) in group.into_iter().zip(accepted) {
            tell(ids);
        }
        Ok(())
    }

    /// Accepting is quicker than filing, so senders are slowed to the pace of filing. Mail that has been set aside
    /// slows nobody, but counts toward the limit.
    fn wait_for_room(&self) -> Result<u64> {
        let began = Instant::now();
        loop {
            let backlog = self.host.store.read(arrivals::backlog)?;
            if backlog.all >= INTAKE_MAX_BACKLOG.value() {
                let cause = format!("{} messages wait to be filed, which is {INTAKE_MAX_BACKLOG}", backlog.all);
                return Err(Error::failed("accepting mail", cause));
            }
            let room = INTAKE_SLOWING_BACKLOG.value().saturating_sub(backlog.moving);
            if room > 0 || began.elapsed() >= INTAKE_MAX_DELAY_MILLISECONDS.duration() {
                return Ok(room);
            }
            thread::sleep(INTAKE_BACKLOG_POLL_MILLISECONDS.duration());
        }
    }
}

/// Each mailbox gets one copy, however many of its addresses were named, and is added to `mailboxes`.
fn accept(tx: &Tx, Offer { sender, recipients, raw }: &Offer, mailboxes: &mut Vec<MailboxId>) -> Result<Accepted> {
    let raw = &raw[reading::preamble_length(raw)..];
    let mut copies = HashMap::new();
    let mut accepted = Vec::new();
    for recipient in recipients {
        let Some(mailbox) = mailbox_of(tx, recipient)? else {
            accepted.push(None);
            continue;
        };
        if let Entry::Vacant(copy) = copies.entry(mailbox.id) {
            let message_id = *copy.insert(MessageId::mint());
            let recipient = address::bare(recipient);
            arrivals::add(tx, &Envelope { message_id, mailbox_id: mailbox.id, sender, recipient }, raw)?;
            mailboxes.push(mailbox.id);
        }
        accepted.push(copies.get(&mailbox.id).copied());
    }
    Ok(accepted)
}
