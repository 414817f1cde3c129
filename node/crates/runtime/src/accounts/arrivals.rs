//! Files what was fetched, each message in the transaction that moves its folder's position past it.

use super::{
    hold::{Lease, Stop},
    queue::{Entry, Folder},
};
use crate::{delivery, history};
use budgets::ACCOUNT_TRANSIT_SECONDS;
use mailda_accounts::{
    misses,
    misses::{Miss, Reason},
    positions::{Age, Position, surely_before},
    record::Account,
    roles::Role,
};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::mail::{
    provenance::{Channel, Provenance, Sort},
    threads,
};
use mailda_directory::mailboxes::Mailbox;
use mailda_mime::reading::Mail;
use mailda_store::{Tx, jobs::Job};
use std::panic::catch_unwind;

/// Which of a folder's counters a group moves.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FetchPurpose {
    NewMail,
    History,
    /// None: it is a message that was missed this many times.
    Retry(u32),
}

/// An entry whose message has been read.
struct Arrival {
    entry: Entry,
    /// `None` if it is only to be passed.
    mail: Option<Result<(Mail, Provenance), Reason>>,
}

impl Arrival {
    fn read(mut entry: Entry, folder: &Folder, account: &Account) -> Self {
        let mail = entry.age.zip(entry.content.take()).and_then(|(age, content)| {
            let read = |raw| catch_unwind(|| Mail::read_even_if_empty(None, raw).ok()).ok().flatten();
            let mail = content.and_then(|raw| read(raw).ok_or(Reason::Unreadable));
            mail.map(|mail| provenance(&mail, &entry, age, folder, account).map(|provenance| (mail, provenance)))
                .transpose()
        });
        Self { entry, mail }
    }

    /// Its message, if something may act on it.
    fn live(&self) -> Option<&Mail> {
        let (mail, provenance) = self.mail.as_ref()?.as_ref().ok()?;
        (!provenance.is_history()).then_some(mail)
    }
}

/// `None` for mail that is left where it is.
fn provenance(mail: &Mail, entry: &Entry, age: Age, folder: &Folder, account: &Account) -> Option<Provenance> {
    let arrived_at = entry.listed.arrived_at;
    let connected_at = account.connected_at;
    let at = mail.date.or(arrived_at).unwrap_or(connected_at);
    let written_before = |time: Time| mail.date.is_some_and(|date| date < time);
    let age = match age {
        Age::Unsure if folder.position.old.marks.contains(&mail.identity()) => Age::Old,
        // A move to another server can give every message the date of the move.
        Age::Unsure if written_before(connected_at.minus(ACCOUNT_TRANSIT_SECONDS.duration())) => Age::Old,
        Age::Unsure if written_before(surely_before(connected_at)) => Age::Moved,
        known => known,
    };
    let channel = match age {
        Age::New | Age::Unsure => Channel::Fetched,
        Age::Moved => Channel::History { at, leaves_case_open: folder.role != Role::Sent },
        Age::Old => {
            let dated = if entry.age == Some(Age::Old) { arrived_at.unwrap_or(at) } else { at };
            let history = account.setup.0.history.filter(|history| dated >= history.since)?;
            Channel::History { at, leaves_case_open: history.leaves_open(folder.role) }
        }
    };
    let sort = match folder.role {
        Role::Inbox | Role::Archive | Role::AllMail => Sort::Inbound,
        Role::Sent => Sort::SentCopy,
        Role::Junk => Sort::Junk,
    };
    Some(Provenance { sort, channel })
}

/// History shares a transaction. New mail has one each, and its runs go before the next is filed.
pub(super) fn file(hold: &Lease, folders: &mut [Folder], group: Vec<Entry>, purpose: FetchPurpose) -> Result<(), Stop> {
    let read = |entry: Entry| {
        let folder = &folders[entry.folder];
        Arrival::read(entry, folder, &hold.account)
    };
    let arrivals = Vec::from_iter(group.into_iter().map(read));
    for together in arrivals.chunk_by(|one, next| one.live().is_none() && next.live().is_none()) {
        match commit(hold, folders, together, purpose, None) {
            // What the store will never take must not stay at the head of the queue.
            Err(Stop::Host(error)) if !error.may_pass() => {
                together.chunks(1).try_for_each(|alone| match commit(hold, folders, alone, purpose, None) {
                    Err(Stop::Host(error)) if !error.may_pass() => {
                        commit(hold, folders, alone, purpose, Some(Reason::Unreadable))
                    }
                    committed => committed,
                })?;
            }
            committed => committed?,
        }
    }
    Ok(())
}

/// With `given_up`, the messages are noted as missed and not filed.
fn commit(
    hold: &Lease,
    folders: &mut [Folder],
    arrivals: &[Arrival],
    purpose: FetchPurpose,
    given_up: Option<Reason>,
) -> Result<(), Stop> {
    let id = hold.account.mailbox_id;
    let mut positions = Vec::from_iter(folders.iter().map(|folder| folder.position.clone()));
    arrivals.iter().for_each(|Arrival { entry, .. }| pass(&mut positions[entry.folder], entry, purpose));
    let work = |tx: &Tx| {
        let mailbox = Mailbox::named(tx, id.as_str())?;
        let mut outcomes = Vec::new();
        for Arrival { entry, mail } in arrivals {
            let role = folders[entry.folder].role;
            if matches!(purpose, FetchPurpose::Retry(_)) {
                misses::forget(tx, id, role, Some(entry.listed.uid))?;
            }
            match (mail, given_up) {
                (None, _) => {}
                (&Some(Err(reason)), _) | (_, Some(reason)) => note_miss(tx, &mailbox, role, entry, reason, purpose)?,
                _ if would_expire_unasked(&hold.account, &mailbox, role, entry, tx.now) => {}
                (Some(Ok((mail, provenance))), None) => {
                    outcomes.extend(file_one(tx, &mailbox, role, entry, mail, *provenance)?)
                }
            }
        }
        for (folder, position) in
            folders.iter().zip(&positions).filter(|(folder, position)| folder.position != **position)
        {
            position.save(tx, id, folder.role)?;
        }
        Ok(outcomes)
    };
    let all_mail = Vec::from_iter(arrivals.iter().filter_map(|arrival| arrival.mail.as_ref()?.as_ref().ok()));
    let lock = |tx: &Tx| delivery::lock_all(tx, id, all_mail.iter().map(|(mail, provenance)| (mail, provenance.sort)));
    let filed = hold.write_after(lock, work)?;
    folders.iter_mut().zip(positions).for_each(|(folder, position)| folder.position = position);
    hold.fetched.update(|count| count + filed.len() as u64);
    filed.iter().flatten().for_each(|turns| hold.host.take_light_turns_alone(turns));
    Ok(())
}

/// A `retention` that was set after the connection has not counted the history that is still to come.
fn would_expire_unasked(account: &Account, mailbox: &Mailbox, role: Role, entry: &Entry, now: Time) -> bool {
    let history = account.setup.0.history.filter(|history| !history.takes_overdue_mail && entry.age == Some(Age::Old));
    let limit = history.and_then(|history| history.overdue_by(mailbox.profile.0.retention.as_ref(), role, now));
    limit.zip(entry.listed.arrived_at).is_some_and(|(limit, arrived_at)| arrived_at <= limit)
}

fn pass(position: &mut Position, entry: &Entry, purpose: FetchPurpose) {
    match purpose {
        FetchPurpose::NewMail => position.passed = Some(entry.listed),
        FetchPurpose::History => position.history.passed = entry.listed.uid,
        FetchPurpose::Retry(_) => {}
    }
}

/// `None` if it adds no message, and otherwise the runs that it started.
fn file_one(
    tx: &Tx,
    mailbox: &Mailbox,
    role: Role,
    entry: &Entry,
    mail: &Mail,
    mut provenance: Provenance,
) -> Result<Option<Option<Job>>> {
    if role.is_only_history() && history::was_sent_by_staff(mailbox, mail) {
        // In All Mail it may be a draft. If it was sent, the Sent folder has it too.
        if role == Role::AllMail {
            return Ok(None);
        }
        provenance.sort = Sort::SentCopy;
    }
    // A digest, or a send on another mailbox's case, is known only by its header.
    let has_our_mark = mail.original_id.is_some() && !provenance.is_history();
    if provenance.sort == Sort::SentCopy && (threads::is_own_send(tx, mailbox.id, mail)? || has_our_mark) {
        return Ok(None);
    }
    if role == Role::Sent && history::is_to_itself(mailbox, mail) {
        return Ok(None);
    }
    if threads::was_erased(tx, mailbox.id, mail)? {
        return Ok(None);
    }
    let (filed, started) = delivery::file(tx, mailbox, None, mail, provenance)?;
    let arrived_at = entry.listed.arrived_at.unwrap_or(tx.now);
    if provenance.is_history() && !filed.is_duplicate {
        mailda_cases::erasure::keep_from(tx, filed.case_id, arrived_at)?;
    }
    if let Some(turns) = &started {
        mailda_engine::doubts::note_fetch(tx, mailbox.id, turns, arrived_at)?;
    }
    Ok((!filed.is_duplicate).then_some(started))
}

fn note_miss(tx: &Tx, mailbox: &Mailbox, role: Role, entry: &Entry, reason: Reason, purpose: FetchPurpose) -> Result {
    let attempts = if let FetchPurpose::Retry(before) = purpose { before + 1 } else { 1 };
    let age = entry.age.unwrap_or(Age::Unsure);
    let arrived_at = entry.listed.arrived_at.unwrap_or(tx.now);
    Miss { role, uid: entry.listed.uid, age, arrived_at, reason, attempts }.save(tx, mailbox.id)
}
