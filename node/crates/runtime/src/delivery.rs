//! Files one message, however it came: its case, the bounce that it may report, and the occasion for Butlers.

use crate::{host::Host, late_parents};
use butler_ast::v2::Event;
use contract::response::{Delivery, parts};
use mailda_base::error::{Error, Result};
use mailda_cases::{
    events::By,
    mail::{
        arrivals::{self, Arrival, Envelope},
        filing::{self, Filed},
        provenance::{Provenance, Sort},
        threads,
    },
    occasions::{self, Occasion},
};
use mailda_directory::{
    invitations,
    mailboxes::{self, Mailbox},
    users,
};
use mailda_engine::{
    drive::Effort,
    runs, turns,
    values::{Arrived, Content},
};
use mailda_mime::{address, reading::Mail, writing};
use mailda_outbound::{actions, bounces, reasons::Reason, scheduling};
use mailda_store::{Lock, Tx, jobs::Job};
use runtime_ids::{MailboxId, MessageId};

impl Host {
    /// If so, [`Self::accepts`] can block.
    pub fn reads_over_network(&self) -> bool {
        self.store.db.is_postgres()
    }

    pub fn accepts(&self, recipient: &str) -> Result<bool> {
        self.store.read(|tx| Ok(mailbox_of(tx, recipient)?.is_some()))
    }

    /// Accepts a message and files it in one transaction, and then gives its Butlers their turns. It is `Ok` once
    /// the message is stored, whatever becomes of those.
    pub fn deliver(&self, recipient: &str, mail: &Mail, sort: Sort) -> Result<Delivery> {
        let (filed, turns) = self.accept_and_file(recipient, mail, sort)?;
        let mut runs = Vec::new();
        if let Some(turns) = turns {
            self.take_turns(&turns, Effort::Whole, Some(Arrived { mail, content: &Content::read(mail) }));
            runs = self.store.read(|tx| runs::summaries(tx, filed.message_id)).unwrap_or_default();
        }
        let Filed { message_id, conversation_id, case_id, is_duplicate: duplicate, .. } = filed;
        Ok(parts::Delivery { message_id, conversation_id, case_id, duplicate, runs }.into())
    }

    /// If Butlers have turns to take, the job for that is leased to the caller.
    pub fn accept_and_file(&self, recipient: &str, mail: &Mail, sort: Sort) -> Result<(Filed, Option<Job>)> {
        let find_mailbox = |tx: &Tx| {
            let why = "The envelope recipient picks the mailbox.";
            mailbox_of(tx, recipient)?.map(|mailbox| mailbox.id).ok_or_else(|| mailboxes::not_added(recipient, why))
        };
        // Mail that a listener accepted earlier may be what this answers.
        let mailbox_id = self.store.read(find_mailbox)?;
        self.file_arrivals_of(mailbox_id)?;
        self.store.write_shared(|tx| {
            lock(tx, mailbox_id, mail, sort)?;
            let message_id = MessageId::mint();
            let envelope =
                Envelope { message_id, mailbox_id, sender: &mail.return_path, recipient: address::bare(recipient) };
            arrivals::add(tx, &envelope, &mail.raw)?;
            let arrival = Arrival::find(tx, message_id)?.ok_or_else(|| Error::damaged(message_id, "it is gone"))?;
            file_arrival(tx, &arrival, mail, sort)
        })
    }

    /// Compiling is too slow for a batch. A version that fails here is met again by its run, which reports it.
    pub(crate) fn prepare_butlers(&self, tx: &Tx, mailbox: MailboxId) {
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.programs.prepare(tx, mailbox)));
    }

    /// In a batch: takes as many of a job's turns as are light, and leaves the rest to a worker.
    pub(crate) fn take_light_turns(&self, job: &Job, arrived: Option<Arrived>) {
        self.take_turns(job, Effort::Slice, arrived);
    }

    /// The same, in a batch of its own.
    pub(crate) fn take_light_turns_alone(&self, job: &Job) {
        let batch = |tx: &Tx| {
            job.mailbox_id.map_or(Ok(()), |mailbox| tx.lock(Lock::Mailbox(mailbox)))?;
            self.take_light_turns(job, None);
            Ok(())
        };
        _ = self.store.batch(batch).inspect_err(|error| self.leave_to_a_worker(job, error));
    }

    /// The job's message is safe already, so a failure here must not be reported as its loss.
    fn take_turns(&self, job: &Job, effort: Effort, arrived: Option<Arrived>) {
        if let Err(error) = turns::take_all_on(&self.store, &self.programs, job, effort, arrived) {
            self.leave_to_a_worker(job, &error);
        }
    }

    fn leave_to_a_worker(&self, job: &Job, error: &Error) {
        tracing::warn!(id = job.subject, %error, "runs left for later");
        _ = self.store.write_lazily(|tx| job.give_back(tx, tx.now));
    }
}

pub(crate) fn mailbox_of(tx: &Tx, recipient: &str) -> Result<Option<Mailbox>> {
    Mailbox::for_recipient(tx, address::bare(recipient))
}

/// Locks what filing `mail` will change. Its thread may have been routed, and a bounce can be about any case.
pub(crate) fn lock(tx: &Tx, mailbox: MailboxId, mail: &Mail, sort: Sort) -> Result {
    lock_all(tx, mailbox, [(mail, sort)].into_iter())
}

/// The same for several messages.
pub(crate) fn lock_all<'a>(
    tx: &Tx,
    mailbox: MailboxId,
    all_mail: impl Iterator<Item = (&'a Mail, Sort)> + Clone,
) -> Result {
    tx.lock_mailboxes(|| {
        let mut cases = Vec::new();
        for (mail, sort) in all_mail.clone() {
            cases.extend(threads::possible_cases(tx, mailbox, mail, sort == Sort::SentCopy)?);
            cases.extend(bounces::reported(tx, mail)?.map(|send| send.case_id));
        }
        let mut reached = mailda_cases::mailboxes_reached(tx, &Vec::from_iter(cases.iter().map(|id| id.as_str())))?;
        reached.push(mailbox);
        Ok(reached)
    })
}

/// As [`file`], and takes the arrival off the queue.
pub(crate) fn file_arrival(tx: &Tx, arrival: &Arrival, mail: &Mail, sort: Sort) -> Result<(Filed, Option<Job>)> {
    let mailbox = Mailbox::named(tx, arrival.mailbox_id.as_str())?;
    let (filed, turns) = file(tx, &mailbox, Some(arrival), mail, Provenance { sort, ..Provenance::DELIVERED })?;
    if filed.is_duplicate { arrival.remove_with_content(tx) } else { arrival.remove(tx) }?;
    Ok((filed, turns))
}

/// The caller has called [`lock`]. If Butlers have turns to take, the job for that is leased to the caller.
pub(crate) fn file(
    tx: &Tx,
    mailbox: &Mailbox,
    arrival: Option<&Arrival>,
    mail: &Mail,
    provenance: Provenance,
) -> Result<(Filed, Option<Job>)> {
    let received_at = arrival.map_or(tx.now, |arrival| arrival.accepted_at);
    let mut filed = filing::file(&tx.at(received_at), mailbox, arrival, mail, provenance)?;
    invitations::withdraw_mailed(tx, &writing::notice_tokens(&mail.raw))?;
    late_parents::join(tx, mailbox, mail, provenance, &mut filed)?;
    if provenance.is_history() {
        return Ok((filed, None));
    }
    if filed.is_answer {
        actions::cancel_butler_replies(tx, filed.case_id, By::mail(&filed.message_id), Reason::Answered)?;
        let actor = mail.from.as_deref().map_or(Ok(None), |from| users::find(tx, from))?.map(|user| user.email);
        Occasion { actor, ..Occasion::new(Event::MailSent, filed.case_id) }.raise(tx)?;
        occasions::watch_silence(tx, filed.case_id)?;
    }
    if filed.is_duplicate || filed.is_sent_copy || provenance.sort == Sort::Junk {
        return Ok((filed, None));
    }
    bounces::record(tx, mailbox.id, mail, By::mail(&filed.message_id))?;
    if filed.is_quarantined {
        return Ok((filed, None));
    }
    if !filed.is_new_case {
        scheduling::hold_if_overtaken(tx, filed.case_id)?;
    }
    occasions::watch_silence(tx, filed.case_id)?;
    let turns = raise_occasion(tx, filed.routed_to.as_ref().unwrap_or(mailbox).id, &filed)?;
    Ok((filed, turns))
}

fn raise_occasion(tx: &Tx, mailbox: MailboxId, filed: &Filed) -> Result<Option<Job>> {
    let listeners = mailda_versions::listeners(tx, mailbox)?;
    if !listeners.iter().any(|listener| listener.starts_on(Event::MailReceived.as_str())) {
        return Ok(None);
    }
    let occasion = Occasion {
        message: Some(filed.message_id),
        is_new_case: filed.is_new_case,
        ..Occasion::new(Event::MailReceived, filed.case_id)
    };
    let job = occasion.raise_and_lease(tx, filed.message_id.as_str(), mailbox)?;
    turns::remember_none_taken(tx, &job);
    Ok(Some(job))
}
