//! The copy of a send that belongs in its account's Sent folder.

use crate::sends::Sealed;
use mailda_accounts::record::Account;
use mailda_base::{clock::Time, error::Result};
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};

pub struct SentCopy {
    pub header_id: String,
    pub sent_at: Time,
    pub message: Vec<u8>,
}

pub(crate) fn schedule(tx: &Tx, send: &Sealed) -> Result {
    let mailbox = send.draft.mailbox_id;
    if !Account::find(tx, mailbox)?.is_some_and(|account| account.setup.0.keeps_sent_copies) {
        return Ok(());
    }
    Job::new(Kind::SentCopy, &format!("{mailbox}/{}", send.id), Some(mailbox), tx.now).schedule_if_absent(tx)
}

/// What a [`Kind::SentCopy`] job is about.
pub fn of_job(tx: &Tx, job: &Job) -> Result<Option<SentCopy>> {
    let Some(send) = Sealed::find(tx, job.subject.rsplit('/').next().unwrap_or_default())? else { return Ok(None) };
    let header_id = send.header_id();
    Ok(Some(SentCopy { header_id, sent_at: send.first_attempt_at.unwrap_or(tx.now), message: send.bytes(tx)? }))
}
