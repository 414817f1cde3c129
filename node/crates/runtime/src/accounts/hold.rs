//! One process's hold on an account: a lease that it renews while it works or waits, and that each write checks.

use crate::host::Host;
use budgets::ACCOUNT_RENEW_SECONDS;
use mailda_accounts::record::Account;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_net::fault::Fault;
use mailda_store::{
    Lock, Tx, jobs,
    jobs::{Job, Kind},
};
use std::{
    cell::{Cell, RefCell},
    sync::atomic::{AtomicBool, Ordering},
};

/// Why work on an account ended early.
pub(super) enum Stop {
    Server(Fault),
    Host(Error),
    /// Another process holds it now, or it has been disconnected or connected anew.
    LeaseLost,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Server(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Host(error)
    }
}

pub(super) struct Lease<'a> {
    pub(super) host: &'a Host,
    pub(super) account: Account,
    /// `None` once it is lost.
    lease: RefCell<Option<Job>>,
    renewed_at: Cell<Time>,
    is_stopping: &'a AtomicBool,
    /// As of the last renewal.
    pub(super) has_copies_due: Cell<bool>,
    pub(super) fetched: Cell<u64>,
}

impl<'a> Lease<'a> {
    pub(super) fn new(host: &'a Host, account: Account, lease: Job, is_stopping: &'a AtomicBool) -> Self {
        let lease = Some(lease).into();
        let renewed_at = host.store.local_time().into();
        Self { host, account, lease, renewed_at, is_stopping, has_copies_due: false.into(), fetched: 0.into() }
    }

    pub(super) fn is_over(&self) -> bool {
        self.lease.borrow().is_none() || self.is_stopping.load(Ordering::Relaxed)
    }

    /// The time, unless the hold is over. A store that is away does not end it, since nothing is filed without the
    /// lease.
    pub(super) fn heartbeat(&self) -> Option<Time> {
        let now = self.host.store.local_time();
        if now >= self.renewed_at.get().plus(ACCOUNT_RENEW_SECONDS.duration()) || now < self.renewed_at.get() {
            self.renewed_at.set(now);
            _ = self.renew().inspect_err(|error| tracing::error!(%error, "an account's lease was not renewed"));
        }
        (!self.is_over()).then_some(now)
    }

    fn renew(&self) -> Result {
        let Some(lease) = self.lease.borrow().clone() else { return Ok(()) };
        let (renewed, copies) = self
            .host
            .store
            .write_lazily(|tx| Ok((lease.renewed(tx)?, jobs::ready_under(tx, Kind::SentCopy, &lease.subject, 1)?)))?;
        self.lease.replace(renewed);
        self.has_copies_due.set(!copies.is_empty());
        Ok(())
    }

    /// A write to the account's mailbox. A power cut may undo it, and then undoes the position with the mail.
    pub(super) fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T, Stop> {
        self.write_after(|tx| tx.lock(Lock::Mailbox(self.account.mailbox_id)), work)
    }

    /// Likewise, for work whose `lock` takes that mailbox among others.
    pub(super) fn write_after<T>(
        &self,
        lock: impl FnOnce(&Tx) -> Result,
        work: impl FnOnce(&Tx) -> Result<T>,
    ) -> Result<T, Stop> {
        self.heartbeat().ok_or(Stop::LeaseLost)?;
        let until = self.lease.borrow().as_ref().and_then(|lease| lease.leased_until);
        let written = self.host.store.write_lazily(|tx| {
            lock(tx)?;
            let job = Job::find(tx, Kind::Account, self.account.mailbox_id.as_str())?;
            let is_ours = job.is_some_and(|job| job.leased_until == until) && self.account.is_current(tx)?;
            is_ours.then(|| work(tx)).transpose()
        });
        written?.ok_or_else(|| {
            self.lease.take();
            Stop::LeaseLost
        })
    }

    /// Lets the next holder have it from `time`, or else at once.
    pub(super) fn release(&self, time: Option<Time>) -> Result {
        let Some(lease) = self.lease.take() else { return Ok(()) };
        self.host.store.write_shared(|tx| lease.give_back(tx, time.unwrap_or(tx.now)))
    }
}
