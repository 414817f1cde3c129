//! Mails each user their notices, one digest at a time. A digest holds ids and links, and nothing of any message.

use super::{
    courier::Courier,
    sends::Sealed,
    transport::{Handover, Outgoing},
    wire::{Letter, Thread},
};
use crate::{
    accounts::{health, record::Account},
    cases::Case,
    clock::Time,
    directory::{
        Principal,
        grants::Relations,
        mailboxes::Mailbox,
        notices::{self, Notice},
        settings::{CONSOLE_URL, NOTIFY_FROM, Settings},
    },
    error::Result,
    mail::headers::one_line,
    store::{
        Lock, Store, Tx,
        jobs::{self, Job, Kind},
    },
};
use budgets::{LIST_MAX_ITEMS, NOTICE_MIN_INTERVAL_SECONDS, SEND_GIVE_UP_SECONDS, SEND_RETRY_MAX_SECONDS};
use contract::SendState;

struct Digest {
    user: Principal,
    notices: Vec<Job>,
    mail: Outgoing,
}

/// Does a [`Kind::Notice`] job, with all of its user's that are due. Says whether a digest left.
pub(crate) fn tell(store: &Store, courier: &mut Courier, job: &Job) -> Result<bool> {
    let Some(digest) = store.write_shared(|tx| gather(tx, job))? else { return Ok(false) };
    let account = store.read(|tx| account_of(tx, &digest.mail.sender))?;
    let handover = match courier.connect(account.as_ref(), &digest.mail.sender, job.due_at)? {
        Some(fault) => Some(Handover::Deferred(fault)),
        None => courier.send(&digest.mail).pop(),
    };
    let refusal = match handover {
        // Its notices are ready again when the user's next digest may go.
        Some(Handover::Deferred(_)) => return Ok(false),
        Some(Handover::Rejected(why)) => Some(one_line(&why)),
        _ => None,
    };
    store.write_shared(|tx| record(tx, &digest, refusal.as_deref()))?;
    Ok(refusal.is_none())
}

fn account_of(tx: &Tx, sender: &str) -> Result<Option<Account>> {
    Mailbox::for_recipient(tx, sender)?.map_or(Ok(None), |mailbox| Account::find(tx, mailbox.id))
}

/// Whether digests come from a connected mailbox, and so need no relay.
pub(crate) fn have_an_account(tx: &Tx) -> Result<bool> {
    Settings::load(tx)?.text(NOTIFY_FROM).map_or(Ok(false), |sender| Ok(account_of(tx, sender)?.is_some()))
}

/// A digest that was refused is offered again, for as long as a send would be.
fn record(tx: &Tx, Digest { user, notices, .. }: &Digest, refusal: Option<&str>) -> Result {
    tx.lock(Lock::User(&user.id))?;
    tx.execute("UPDATE users SET digest_fault = ?2 WHERE id = ?1", &[&user.id, &refusal])?;
    notices.iter().try_for_each(|notice| match refusal {
        Some(_) if notice.due_at.plus(SEND_GIVE_UP_SECONDS.duration()) > tx.now => {
            notice.give_back(tx, tx.now.plus(SEND_RETRY_MAX_SECONDS.duration()))
        }
        _ => notice.dismiss(tx),
    })
}

/// Each enabled user whose last digest the relay refused, with its words.
pub(crate) fn refused(tx: &Tx) -> Result<Vec<(String, String)>> {
    tx.rows("SELECT email, digest_fault FROM users WHERE digest_fault IS NOT NULL AND is_disabled = 0 ORDER BY 1", &[])
}

/// `None` if it is too soon for another digest, or if every notice has gone stale.
fn gather(tx: &Tx, job: &Job) -> Result<Option<Digest>> {
    let (user, ..) = notices::parts(&job.subject);
    tx.lock(Lock::User(user))?;
    let (user, notified_at): (Principal, Time) =
        tx.one("SELECT id, email, notified_at FROM users WHERE id = ?1", &[&user])?;
    let next_digest = notified_at.plus(NOTICE_MIN_INTERVAL_SECONDS.duration());
    if next_digest > tx.now {
        return job.give_back(tx, next_digest).map(|()| None);
    }
    let until = tx.now.plus(NOTICE_MIN_INTERVAL_SECONDS.duration());
    let notices = jobs::take_all_under(tx, Kind::Notice, &user.id, until, LIST_MAX_ITEMS.value())?;
    let settings = Settings::load(tx)?;
    let lines = lines(tx, &user, &notices, &settings)?;
    // A digest to one of the Node's own mailboxes could start a run that makes another notice.
    let is_a_mailbox = Mailbox::for_recipient(tx, &user.name)?.is_some();
    let Some(from) = settings.text(NOTIFY_FROM).filter(|_| !lines.is_empty() && !is_a_mailbox) else {
        return notices.iter().try_for_each(|notice| notice.dismiss(tx)).map(|()| None);
    };
    // This also keeps a second worker from sending the same digest.
    tx.execute("UPDATE users SET notified_at = ?2 WHERE id = ?1", &[&user.id, &tx.now])?;
    Ok(Some(Digest { mail: letter(tx, from, &user, &lines), user, notices }))
}

fn lines(tx: &Tx, user: &Principal, due: &[Job], settings: &Settings) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    for job in due {
        let (_, Some(notice), id) = notices::parts(&job.subject) else { continue };
        if notice == Notice::AccountBroken {
            lines.extend(broken_account(tx, id)?);
            continue;
        }
        let Some((noun, words)) = still_true(tx, user, notice, id)? else { continue };
        let link = settings
            .text(CONSOLE_URL)
            .map_or_else(|| format!("mailda {noun} show {id}"), |url| format!("{url}/{noun}s/{id}"));
        lines.push(format!("{words}:\n  {link}\n"));
    }
    Ok(lines)
}

fn broken_account(tx: &Tx, id: &str) -> Result<Option<String>> {
    let Some(mailbox) = Mailbox::find(tx, id)? else { return Ok(None) };
    let outage = health::outages(tx, mailbox.id)?.into_iter().next();
    Ok(outage.map(|outage| format!("{} is not working, since {}:\n  mailda doctor\n", mailbox.address, outage.words)))
}

fn letter(tx: &Tx, from: &str, user: &Principal, lines: &[String]) -> Outgoing {
    let recipients = vec![user.name.clone()];
    let letter = Letter {
        id: &format!("notice.{}", hex::encode(rand::random::<[u8; 16]>())),
        from,
        to: &recipients,
        cc: &[],
        subject: &if lines.len() == 1 {
            "Mailda: 1 thing needs you".into()
        } else {
            format!("Mailda: {} things need you", lines.len())
        },
        body: &lines.join("\n"),
        date: tx.now,
        thread: &Thread::default(),
        auto_submitted: Some("auto-generated"),
    };
    Outgoing { sender: from.into(), message: letter.bytes(), recipients }
}

fn still_true(tx: &Tx, user: &Principal, notice: Notice, id: &str) -> Result<Option<(&'static str, String)>> {
    if notice == Notice::Assigned {
        let case = Case::find(tx, id)?.filter(|case| case.assignee_id.as_ref() == Some(&user.id));
        return Ok(case.map(|case| ("case", format!("A case in {} was assigned to you", case.mailbox))));
    }
    let Some(send) = Sealed::find(tx, id)? else { return Ok(None) };
    let may_act = Relations::of(tx, &user.id, send.draft.mailbox_id)?.allows(send.gatekeeper());
    let waits = send.waits_for_a_person()
        && !(send.waits_for_approval() && (send.author == *user || send.approvers(tx)?.contains(&user.name)));
    let words = match (notice, send.state) {
        (Notice::WentWrong, SendState::Failed) => "failed",
        (Notice::WentWrong, SendState::Unknown) => "may or may not have left",
        (Notice::Expiring, _) if waits => "is about to expire",
        (Notice::NeedsAPerson, _) if waits && send.waits_for_approval() => "waits for your approval",
        (Notice::NeedsAPerson, _) if waits => "waits to be released",
        _ => return Ok(None),
    };
    Ok(may_act.then(|| ("send", format!("A send from {} {words}", send.mailbox))))
}
