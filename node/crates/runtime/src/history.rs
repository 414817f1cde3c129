//! Files old mail from files, a group to each transaction so that new mail gets its turn between them.

use crate::{delivery, host::Host};
use budgets::{HISTORY_GROUP_BYTES, HISTORY_GROUP_MESSAGES, RETENTION_INTERVAL_SECONDS};
use mailda_base::{
    clock::Time,
    error::{Result, require_agreement_to_erase},
};
use mailda_cases::mail::{
    provenance::{Channel, Provenance, Sort},
    threads,
};
use mailda_directory::{mailboxes, mailboxes::Mailbox};
use mailda_mime::reading::Mail;
use mailda_store::Tx;
use std::collections::HashSet;

/// The two times of an old message.
#[derive(Clone, Copy)]
pub struct Dates {
    /// It is filed at this time, which is its sender's word.
    pub written_at: Time,
    /// Retention counts from this time, which is the word of whatever stored it.
    pub received_at: Time,
}

/// When old mail that is past its mailbox's `retention` goes, to follow "erased".
pub fn when_overdue_mail_goes() -> String {
    format!("within {} minutes by `mailda serve` or `mailda work`", RETENTION_INTERVAL_SECONDS.value() / 60)
}

/// The count is an upper bound, since a later message keeps its whole case.
pub(crate) fn require_agreement(mailbox: &str, overdue: u64, agreed: Option<u32>) -> Result {
    let what = || {
        let when = when_overdue_mail_goes();
        format!("up to {overdue} of these messages are past the `retention` of {mailbox}, and would be erased {when}")
    };
    let why = "Erased mail cannot be imported or fetched again. Nothing was changed.";
    require_agreement_to_erase(overdue, agreed, what, why)
}

pub struct Import<'a> {
    host: &'a Host,
    mailbox: Mailbox,
    leaves_cases_open: bool,
    group: Vec<(Mail, Dates, Sort)>,
    group_bytes: usize,
    pub imported: u64,
    pub duplicates: u64,
}

impl<'a> Import<'a> {
    pub fn begin(host: &'a Host, mailbox: &str, leaves_cases_open: bool) -> Result<Self> {
        let why = "History is filed in a mailbox that exists.";
        let mailbox =
            host.store.read(|tx| Mailbox::find(tx, mailbox))?.ok_or_else(|| mailboxes::not_added(mailbox, why))?;
        Ok(Self { host, mailbox, leaves_cases_open, group: Vec::new(), group_bytes: 0, imported: 0, duplicates: 0 })
    }

    /// Refuses mail that the mailbox's `retention` would erase at once, since erased mail cannot be imported again.
    /// Each message comes with a way to read it. Gives the number that are overdue and new to the Node.
    pub fn require_agreement(
        &self,
        messages: impl Iterator<Item = (Dates, impl FnOnce() -> Result<Mail>)>,
        agreed: Option<usize>,
    ) -> Result<u64> {
        let store = &self.host.store;
        let now = store.read(|tx| Ok(tx.now))?;
        let retention = self.mailbox.profile.0.retention.as_ref();
        let Some(limit) = retention.and_then(|it| it.overdue_by(now, !self.leaves_cases_open, false)) else {
            return Ok(0);
        };
        let mut overdue = HashSet::new();
        // One that cannot be read is not imported either.
        for mail in messages.filter(|(dates, _)| dates.received_at <= limit).filter_map(|(_, read)| read().ok()) {
            if !store.read(|tx| threads::is_known(tx, self.mailbox.id, &mail))? {
                overdue.insert(mail.identity());
            }
        }
        let agreed = agreed.map(|count| count.try_into().unwrap_or(u32::MAX));
        require_agreement(&self.mailbox.address, overdue.len() as u64, agreed).map(|()| overdue.len() as u64)
    }

    /// Oldest first, so that a reply need not wait for what it answers.
    pub fn add(&mut self, mail: Mail, dates: Dates, is_marked_as_sent: bool) -> Result {
        let is_sent =
            was_sent_by_staff(&self.mailbox, &mail) || (is_marked_as_sent && !is_to_itself(&self.mailbox, &mail));
        let sort = if is_sent { Sort::SentCopy } else { Sort::Inbound };
        self.group_bytes += mail.raw.len();
        self.group.push((mail, dates, sort));
        let is_full =
            self.group.len() >= HISTORY_GROUP_MESSAGES.size() || self.group_bytes >= HISTORY_GROUP_BYTES.size();
        if is_full { self.commit() } else { Ok(()) }
    }

    pub fn commit(&mut self) -> Result {
        let group = std::mem::take(&mut self.group);
        let file_all =
            |tx: &Tx| group.iter().map(|(mail, dates, sort)| self.file(tx, mail, *dates, *sort).map(u64::from)).sum();
        let imported: u64 = self.host.store.write_shared(|tx| {
            delivery::lock_all(tx, self.mailbox.id, group.iter().map(|(mail, _, sort)| (mail, *sort)))?;
            file_all(tx)
        })?;
        self.imported += imported;
        self.duplicates += group.len() as u64 - imported;
        self.group_bytes = 0;
        Ok(())
    }

    /// Says whether it is new to the Node.
    fn file(&self, tx: &Tx, mail: &Mail, dates: Dates, sort: Sort) -> Result<bool> {
        if (sort == Sort::SentCopy && threads::is_own_send(tx, self.mailbox.id, mail)?)
            || threads::was_erased(tx, self.mailbox.id, mail)?
        {
            return Ok(false);
        }
        let channel = Channel::History { at: dates.written_at, leaves_case_open: self.leaves_cases_open };
        let (filed, _) = delivery::file(tx, &self.mailbox, None, mail, Provenance { sort, channel })?;
        if !filed.is_duplicate {
            mailda_cases::erasure::keep_from(tx, filed.case_id, dates.received_at)?;
        }
        Ok(!filed.is_duplicate)
    }
}

/// A web form writes from the mailbox to itself, and a forger's mail has another envelope.
pub(crate) fn was_sent_by_staff(mailbox: &Mailbox, mail: &Mail) -> bool {
    let is_ours = |address: &String| mailbox.has_address(address);
    mail.from.as_ref().is_some_and(is_ours)
        && is_ours(&mail.return_path)
        && !(mail.to.is_empty() && mail.cc.is_empty())
        && !is_to_itself(mailbox, mail)
}

/// A web form that sends through the account leaves such mail in Sent too, where it is nobody's answer.
pub(crate) fn is_to_itself(mailbox: &Mailbox, mail: &Mail) -> bool {
    let mut recipients = mail.to.iter().chain(&mail.cc).peekable();
    recipients.peek().is_some() && recipients.all(|it| mailbox.address_for(it).is_some())
}
