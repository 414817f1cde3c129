//! A delivery: filing, bounce matching and run creation in one transaction, and then the runs.

use crate::host::Host;
use butler_ast::v2::Event;
use contract::response::{Delivery, RunSummary, parts};
use mailda_base::error::{Error, Result};
use mailda_cases::{
    events::By,
    mail::{
        filing,
        filing::{Addressed, Filed},
        provenance::{Provenance, Sort},
    },
    occasions,
    occasions::Occasion,
};
use mailda_directory::{mailboxes, mailboxes::Mailbox, users};
use mailda_engine::{
    drive::{Driven, Effort, drive_from},
    runs, trigger,
    trigger::Started,
    turns,
};
use mailda_mime::{address, reading::Mail};
use mailda_outbound::{actions, bounces, reasons::Reason};
use mailda_store::{Lock, Tx, jobs};
use runtime_ids::MailboxId;
use std::collections::BTreeSet;

impl Host {
    /// If so, [`Self::accepts`] can block.
    pub fn reads_over_network(&self) -> bool {
        self.store.db.has_many_writers()
    }

    pub fn accepts(&self, recipient: &str) -> Result<bool> {
        self.store.read(|tx| Ok(mailbox_of(tx, recipient)?.is_some()))
    }

    /// `Ok` once the message is stored, whatever then becomes of its runs.
    pub fn deliver(&self, recipient: &str, mail: &Mail, sort: Sort) -> Result<Delivery> {
        let (filed, started, mut runs) = self.store.write_shared(|tx| {
            let mailbox = mailbox_of(tx, recipient)?
                .ok_or_else(|| mailboxes::not_added(recipient, "The envelope recipient picks the mailbox."))?;
            lock(tx, [mailbox.id], mail)?;
            let (filed, started) =
                file(tx, &mailbox, Some(Addressed::to(recipient)), mail, Provenance { sort, ..Provenance::DELIVERED })?;
            let runs = started.as_ref().map_or(Ok(Vec::new()), |_| summaries(tx, &filed))?;
            Ok((filed, started, runs))
        })?;
        if let Some(started) = started {
            self.start_or_leave(&started, Effort::Whole);
            runs = self.store.read(|tx| summaries(tx, &filed)).unwrap_or(runs);
        }
        let Filed { message_id, conversation_id, case_id, is_duplicate: duplicate, .. } = filed;
        Ok(parts::Delivery { message_id, conversation_id, case_id, duplicate, runs }.into())
    }

    /// Does a start job. It stops at the first run that does not come to rest, since later ones must not overtake it.
    pub fn start(&self, Started { job, runs, event }: &Started, effort: Effort) -> Result {
        if job.kind == jobs::Kind::Turns {
            return match effort {
                // Their many reads would hold the mailbox for as many round trips.
                Effort::Slice if self.reads_over_network() => self.store.write_lazily(|tx| job.give_back(tx, tx.now)),
                _ => turns::take_all(&self.store, &self.programs, job, effort).map(drop),
            };
        }
        for run in runs {
            match drive_from(&self.store, &self.programs, *run, event.as_ref(), effort)? {
                Driven::AtRest => {}
                Driven::Unfinished => return self.store.write_lazily(|tx| job.give_back(tx, tx.now)),
                Driven::Overtaken => return Ok(()),
            }
        }
        self.store.write_lazily(|tx| jobs::remove(tx, job.kind, &job.subject))
    }

    /// For a caller whose message is safe already, and who must not report it as lost.
    pub(crate) fn start_or_leave(&self, started: &Started, effort: Effort) {
        _ = self.start(started, effort).inspect_err(|error| self.leave(started, error));
    }

    /// Does as much of the runs as is light.
    pub(crate) fn start_in_one_commit(&self, started: &Started) {
        let run = || self.start_or_leave(started, Effort::Slice);
        if let Err(error) = self.store.together_lazily(started.job.mailbox_id, run) {
            self.leave(started, &error);
        }
    }

    fn leave(&self, started: &Started, error: &Error) {
        tracing::error!(message = started.job.subject, %error, "runs left for later");
        _ = self.store.write_lazily(|tx| started.job.give_back(tx, tx.now));
    }
}

fn summaries(tx: &Tx, filed: &Filed) -> Result<Vec<RunSummary>> {
    runs::summaries(tx, filed.message_id)
}

pub(crate) fn mailbox_of(tx: &Tx, recipient: &str) -> Result<Option<Mailbox>> {
    Mailbox::for_recipient(tx, address::bare(recipient))
}

/// Locks what filing `mail` in these mailboxes will change. A bounce can be about a case of another.
pub(crate) fn lock(tx: &Tx, mailboxes: impl IntoIterator<Item = MailboxId>, mail: &Mail) -> Result {
    let reported = bounces::reported(tx, mail)?.map(|send| send.case_mailbox_id);
    BTreeSet::from_iter(mailboxes.into_iter().chain(reported)).into_iter().try_for_each(|id| tx.lock(Lock::Mailbox(id)))
}

/// The caller has called [`lock`].
pub(crate) fn file(
    tx: &Tx,
    mailbox: &Mailbox,
    addressed: Option<Addressed>,
    mail: &Mail,
    provenance: Provenance,
) -> Result<(Filed, Option<Started>)> {
    let filed = filing::file(tx, mailbox, addressed, mail, provenance)?;
    if provenance.is_history() {
        return Ok((filed, None));
    }
    if filed.is_answer {
        actions::cancel_butler_replies(tx, filed.case_id, By::mail(&filed.message_id), Reason::Answered)?;
        let actor = mail.from.as_deref().map_or(Ok(None), |from| users::find(tx, from))?.map(|user| user.email);
        Occasion { actor, ..Occasion::new(Event::MailSent, filed.case_id) }.raise(tx)?;
        occasions::watch_silence(tx, filed.case_id)?;
    }
    if filed.is_duplicate || provenance.sort != Sort::Inbound {
        return Ok((filed, None));
    }
    bounces::record(tx, mailbox.id, mail, By::mail(&filed.message_id))?;
    if filed.is_quarantined {
        return Ok((filed, None));
    }
    let started = trigger::start_runs(tx, filed.routed_to.as_ref().unwrap_or(mailbox), mail, &filed)?;
    Ok((filed, started))
}
