//! Starts one run for each live Butler of the mailbox that a message was filed in.

use super::journal::{self, Entry};
use super::values::moment;
use crate::{
    directory::{mailboxes::Mailbox, settings::Settings},
    error::Result,
    language::records::{Event, Readable},
    mail::{
        filing::{self, Filed},
        reading::Mail,
    },
    store::{
        Tx,
        jobs::{Job, Kind},
    },
    versions,
};
use runtime_ids::RunId;

/// A message's new runs, in the order that they must go, and the job for them, which is leased to the caller.
pub(crate) struct Started {
    pub(crate) job: Job,
    pub(crate) runs: Vec<RunId>,
}

pub(crate) fn start_runs(tx: &Tx, mailbox: &Mailbox, mail: &Mail, filed: &Filed) -> Result<Option<Started>> {
    let (paused, live): (Vec<_>, Vec<_>) =
        versions::listeners(tx, mailbox.id)?.into_iter().partition(|listener| listener.paused);
    if !paused.is_empty() {
        filing::note_paused_butlers(
            tx,
            filed.message_id,
            &paused.into_iter().map(|listener| listener.name).collect::<Vec<_>>(),
        )?;
    }
    if live.is_empty() {
        return Ok(None);
    }
    let started = Entry::Started { event: event(tx, mailbox, mail, filed)?.into_value() };
    let start = |listener: versions::Listener| {
        let id = RunId::mint();
        tx.execute(
            "INSERT INTO runs (id, message_id, version_id, butler_id, mailbox_id, case_id, event_seq, org_seq, state, created_at)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT seq FROM events WHERE case_id = ?6 AND about_id = ?2 ORDER BY seq DESC LIMIT 1),
                 (SELECT max(seq) FROM org_snapshots), 'running', ?7)",
            &[&id, &filed.message_id, &listener.version_id, &listener.butler_id, &mailbox.id, &filed.case_id, &tx.now],
        )?;
        journal::append(tx, id, 0, "", 0, &started).map(|()| id)
    };
    let runs = live.into_iter().map(start).collect::<Result<_>>()?;
    let job = Job::new(Kind::Start, filed.message_id.as_str(), Some(mailbox.id), tx.now).leased();
    job.schedule(tx).map(|()| Some(Started { job, runs }))
}

fn event(tx: &Tx, mailbox: &Mailbox, mail: &Mail, filed: &Filed) -> Result<Event> {
    let received = moment(tx.now, &Settings::load(tx)?.time_zone());
    Ok(Event {
        message_id: filed.message_id.to_string(),
        conversation_id: filed.conversation_id.to_string(),
        case_id: filed.case_id.to_string(),
        mailbox_id: mailbox.id.to_string(),
        mailbox_address: mailbox.address.clone(),
        subject: mail.subject.clone(),
        from: mail.from.clone(),
        from_name: mail.from_name.clone(),
        return_path: mail.return_path.clone(),
        to: mail.to.clone(),
        cc: mail.cc.clone(),
        attachment_count: mail.attachment_count as i64,
        is_automated: filed.automated_reason.is_some(),
        automated_reason: filed.automated_reason.map(String::from),
        is_new_case: filed.is_new_case,
        parse_error: mail.parse_error.clone(),
        received_at: tx.now.to_string(),
        received_date: received.date,
        received_weekday: received.weekday,
        received_time: received.time,
    })
}
