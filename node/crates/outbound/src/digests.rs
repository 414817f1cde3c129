//! Mails each user their notices, one digest at a time. A digest holds ids and links, and nothing of any message.

use crate::{courier::Courier, notice_text};
use budgets::{LIST_MAX_ITEMS, NOTICE_MIN_INTERVAL_SECONDS, SEND_GIVE_UP_SECONDS, SEND_RETRY_MAX_SECONDS};
use mailda_accounts::record::Account;
use mailda_base::error::Result;
use mailda_cases::mail::threads;
use mailda_directory::{
    Principal,
    mailboxes::Mailbox,
    notices,
    notices::Notice,
    settings::{NOTIFY_FROM, Settings},
    users,
};
use mailda_mime::{
    headers::one_line,
    writing::{self, Letter, Thread},
};
use mailda_net::transport::{Handover, Outgoing};
use mailda_store::{
    Lock, Store, Tx, jobs,
    jobs::{Job, Kind},
};
use std::collections::HashSet;

struct Digest {
    user: Principal,
    notices: Vec<Job>,
    mail: Outgoing,
}

/// Does a [`Kind::Notice`] job, with all of its user's that are due. Says whether a digest left.
pub fn tell(store: &Store, courier: &mut Courier, job: &Job) -> Result<bool> {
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
    Mailbox::for_recipient(tx, sender)?.map_or(Ok(None), |mailbox| Account::for_sending(tx, mailbox.id))
}

/// Whether digests come from a connected mailbox, and so need no relay.
pub fn have_an_account(tx: &Tx) -> Result<bool> {
    Settings::load(tx)?.text(NOTIFY_FROM).map_or(Ok(false), |sender| Ok(account_of(tx, sender)?.is_some()))
}

/// A digest that was refused is offered again, for as long as a send would be.
fn record(tx: &Tx, Digest { user, notices, .. }: &Digest, refusal: Option<&str>) -> Result {
    tx.lock(Lock::User(user.id.clone()))?;
    users::set_digest_fault(tx, &user.id, refusal)?;
    notices.iter().try_for_each(|notice| match refusal {
        Some(_) if notice.due_at.plus(SEND_GIVE_UP_SECONDS.duration()) > tx.now => {
            notice.give_back(tx, tx.now.plus(SEND_RETRY_MAX_SECONDS.duration()))
        }
        _ => notice.dismiss(tx),
    })
}

/// `None` if it is too soon for another digest, or if every notice has gone stale.
fn gather(tx: &Tx, job: &Job) -> Result<Option<Digest>> {
    let (user, ..) = notices::parts(&job.subject);
    tx.lock(Lock::User(user.into()))?;
    let (user, notified_at) = users::last_notified(tx, user)?;
    let next_digest = notified_at.plus(NOTICE_MIN_INTERVAL_SECONDS.duration());
    if next_digest > tx.now {
        return job.give_back(tx, next_digest).map(|()| None);
    }
    let until = tx.now.plus(NOTICE_MIN_INTERVAL_SECONDS.duration());
    let notices = jobs::take_all_under(tx, Kind::Notice, &user.id, until, LIST_MAX_ITEMS.value())?;
    let settings = Settings::load(tx)?;
    let token = hex::encode(rand::random::<[u8; writing::NOTICE_TOKEN_BYTES]>());
    let mut lines = Vec::new();
    let mut cases = HashSet::new();
    for notice in &notices {
        if let Some(line) = notice_text::line(tx, &user, notice, &settings, &token)? {
            lines.push(line);
            cases.insert(notice_text::case_of(tx, notice)?);
        }
    }
    // A digest to one of the Node's own mailboxes could start a run that makes another notice.
    let is_a_mailbox = Mailbox::for_recipient(tx, &user.name)?.is_some();
    let Some(from) = settings.text(NOTIFY_FROM).filter(|_| !lines.is_empty() && !is_a_mailbox) else {
        return notices.iter().try_for_each(|notice| notice.dismiss(tx)).map(|()| None);
    };
    // This also keeps a second worker from sending the same digest.
    users::mark_as_notified(tx, &user.id)?;
    let id = writing::notice_name(&token);
    // A reply to a digest about several cases does not say which of them it means.
    if let ([Some(case)], Some(mailbox)) = (&Vec::from_iter(cases)[..], Mailbox::for_recipient(tx, from)?) {
        threads::index_notice(tx, mailbox.id, *case, &id)?;
    }
    let subject = match lines.len() {
        _ if notices.iter().all(|it| notices::parts(&it.subject).1 == Some(Notice::Figures)) => "your figures".into(),
        1 => "1 thing needs you".into(),
        count => format!("{count} things need you"),
    };
    Ok(Some(Digest { mail: letter(tx, &id, from, &user, &subject, &lines), user, notices }))
}

fn letter(tx: &Tx, id: &str, from: &str, user: &Principal, subject: &str, lines: &[String]) -> Outgoing {
    let recipients = vec![user.name.clone()];
    let letter = Letter {
        id,
        from,
        from_name: None,
        files: &[],
        to: &recipients,
        cc: &[],
        subject: &format!("Mailda: {subject}"),
        body: &lines.join("\n"),
        html: None,
        date: tx.now,
        thread: &Thread::default(),
        auto_submitted: Some("auto-generated"),
    };
    let message = letter.bytes();
    Outgoing::new(from.into(), recipients, message)
}
