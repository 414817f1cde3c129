//! Starts the Butlers of the mailbox that a message was filed in.

use crate::{
    journal::Entry,
    runs::{Beginning, Causes},
    values::moment,
};
use butler_ast::v2::Event as Trigger;
use mailda_base::error::Result;
use mailda_cases::{
    mail::{filing, filing::Filed},
    occasions,
    occasions::Occasion,
};
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_language::{
    records::{Event, Readable},
    value::Value,
};
use mailda_mime::reading::Mail;
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};
use runtime_ids::{MailboxId, RunId};

/// A message's new runs, in the order that they must go, and the job for them, which is leased to the caller.
/// Where the Butlers take turns, that job makes the runs.
pub struct Started {
    pub job: Job,
    pub runs: Vec<RunId>,
    /// What they began with, if none has taken a step yet.
    pub event: Option<Value>,
}

pub fn start_runs(tx: &Tx, mailbox: &Mailbox, mail: &Mail, filed: &Filed) -> Result<Option<Started>> {
    let mut listeners = mailda_versions::listeners(tx, mailbox.id)?;
    if listeners.iter().any(|listener| listener.starts_on(Trigger::CaseIdle.as_str())) {
        occasions::watch_silence(tx, filed.case_id)?;
    }
    listeners.retain(|listener| listener.starts_on(Trigger::MailReceived.as_str()));
    // A Butler of `mailda/v1` heeds no other, so where all are such, their runs can be made with the message.
    if listeners.iter().any(|listener| listener.trigger.is_some()) {
        let occasion = Occasion {
            message: Some(filed.message_id),
            is_new_case: filed.is_new_case,
            ..Occasion::new(Trigger::MailReceived, filed.case_id)
        };
        return leased_turns(tx, filed.message_id.as_str(), mailbox.id, &occasion)
            .map(|job| Some(Started { job, runs: Vec::new(), event: None }));
    }
    let (paused, live): (Vec<_>, Vec<_>) = listeners.into_iter().partition(|listener| listener.paused);
    if !paused.is_empty() {
        filing::note_paused_butlers(
            tx,
            filed.message_id,
            &paused.into_iter().map(|listener| listener.butler.name).collect::<Vec<_>>(),
        )?;
    }
    if live.is_empty() {
        return Ok(None);
    }
    let event = event(tx, mailbox, mail, filed)?.into_value();
    let beginning = Beginning {
        occasion: filed.message_id.as_str(),
        mailbox: mailbox.id,
        case: filed.case_id,
        message: Some(filed.message_id),
        causes: &Causes::default(),
        started: &Entry::Started { event: event.clone() },
    };
    let runs = live.iter().map(|listener| beginning.start(tx, listener)).collect::<Result<_>>()?;
    let job = Job::new(Kind::Start, filed.message_id.as_str(), Some(mailbox.id), tx.now).leased();
    job.schedule(tx).map(|()| Some(Started { job, runs, event: Some(event) }))
}

/// For a caller that will then take the turns itself.
pub fn leased_turns(tx: &Tx, id: &str, mailbox: MailboxId, occasion: &Occasion) -> Result<Job> {
    let job = Job {
        detail: Some(serde_json::to_string(occasion)?),
        ..Job::new(Kind::Turns, id, Some(mailbox), tx.now).leased()
    };
    job.schedule(tx).map(|()| job)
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
