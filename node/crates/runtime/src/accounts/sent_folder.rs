//! Puts the Node's own mail into the Sent folder, once.

use super::hold::{Lease, Stop};
use budgets::{ACCOUNT_TRANSIT_SECONDS, JOB_RETRY_MAX_SECONDS, SEND_GIVE_UP_SECONDS, WORK_BATCH_ITEMS};
use mailda_mime::reading::ORIGINAL_ID;
use mailda_net::{fault::Fault, imap::session::Session};
use mailda_outbound::{sent_copies, sent_copies::SentCopy};
use mailda_store::{
    jobs,
    jobs::{Job, Kind},
};

pub(super) fn fill(hold: &Lease, session: &mut Session, folder: Option<&str>) -> Result<(), Stop> {
    let store = &hold.host.store;
    let mailbox = hold.account.mailbox_id;
    let mut folder = folder.map(String::from);
    hold.has_copies_due.set(false);
    loop {
        let due = store.read(|tx| jobs::ready_under(tx, Kind::SentCopy, mailbox.as_str(), WORK_BATCH_ITEMS.value()))?;
        if due.is_empty() {
            return Ok(());
        }
        if folder.is_none() {
            folder = session.create_sent_folder()?;
        }
        due.iter().try_for_each(|job| put(hold, session, folder.as_deref(), job))?;
    }
}

/// The next try is set first, so that a copy that ends the connection does not come first again.
fn put(hold: &Lease, session: &mut Session, folder: Option<&str>, job: &Job) -> Result<(), Stop> {
    let (copy, is_last_try) = hold.write(|tx| {
        Job {
            leased_until: Some(tx.now.plus(JOB_RETRY_MAX_SECONDS.duration())),
            attempts: job.attempts + 1,
            ..job.clone()
        }
        .schedule(tx)?;
        let copy =
            sent_copies::of_job(tx, job).or_else(|error| if error.is_damage() { Ok(None) } else { Err(error) })?;
        Ok((copy, job.due_at.plus(SEND_GIVE_UP_SECONDS.duration()) <= tx.now))
    })?;
    let outcome = match (copy, folder) {
        (Some(copy), Some(folder)) => append_unless_there(session, folder, &copy)?,
        (Some(_), None) => Err("the account has no Sent folder, and none could be made".into()),
        (None, _) => Ok(()),
    };
    hold.write(|tx| match outcome {
        Err(words) if !is_last_try => jobs::set_detail(tx, job.kind, &job.subject, &Fault::failure(words).words),
        _ => jobs::remove(tx, job.kind, &job.subject),
    })
}

/// It is there if the provider filed it, or if this was killed just after doing so.
fn append_unless_there(session: &mut Session, folder: &str, copy: &SentCopy) -> Result<Result<(), String>, Fault> {
    let since = copy.sent_at.minus(ACCOUNT_TRANSIT_SECONDS.duration());
    // The part before the `@` is ours, and plain ASCII.
    let id = copy.header_id.split('@').next().unwrap_or_default();
    match session.examine(folder)? {
        Ok(_) if session.has_message(["Message-ID", ORIGINAL_ID], id, since)? => Ok(Ok(())),
        Ok(_) => session.append(folder, &copy.message),
        Err(words) => Ok(Err(words)),
    }
}
