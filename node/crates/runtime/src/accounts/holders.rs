//! Who holds accounts, and for how long: `work` for one pass each, and `serve` until something breaks.

use super::{
    hold::{Lease, Stop},
    pass::Pass,
};
use crate::host::Host;
use budgets::{
    ACCOUNT_HEARTBEAT_MILLISECONDS, ACCOUNT_MAX_HELD, ACCOUNT_POLL_SECONDS, ACCOUNT_RETRY_FIRST_SECONDS,
    SERVE_RETRY_SECONDS,
};
use contract::response::Worked;
use mailda_accounts::{
    health,
    health::Service,
    record::Account,
    sign_in::{close, sign_in},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_net::{fault::Fault, imap::session::Session};
use mailda_store::{
    jobs,
    jobs::{Job, Kind, doubled},
    notifier::Lane,
};
use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

/// Signs in and does `work`. Says when to come back, if not at once.
fn attend(hold: &Lease, work: impl FnOnce(&mut Pass) -> Result<(), Stop>) -> Result<Option<Time>> {
    let (store, account, heartbeat) = (&hold.host.store, &hold.account, || hold.heartbeat());
    let setup = &account.setup.0;
    let blame = |fault| Fault::of_server("IMAP", &setup.imap, fault);
    let connect = |login_secret: &_| {
        let opened = Session::open(&setup.imap, setup.certificates.as_deref(), login_secret, &heartbeat);
        (!hold.is_over()).then(|| opened.map_err(blame))
    };
    let mut pass = match sign_in(store, account, Service::Imap, connect)? {
        Ok(session) => Pass::new(hold, session),
        Err(closed) => return Ok(Some(closed.until)),
    };
    match work(&mut pass) {
        Ok(()) => pass.end(),
        Err(Stop::Host(error)) => return Err(error),
        Err(Stop::Server(fault)) if !hold.is_over() => {
            return Ok(Some(close(store, account, Service::Imap, blame(fault))?.until));
        }
        Err(Stop::Server(_) | Stop::LeaseLost) => {}
    }
    Ok(None)
}

/// One pass of `work` over every account that nobody holds and that is not backing off.
#[derive(Default)]
pub(crate) struct Round {
    fetched: u64,
    first_failure: Option<Error>,
}

impl Round {
    pub(crate) fn visit_all(&mut self, host: &Host) -> Result {
        host.store.read(Account::all)?.into_iter().try_for_each(|account| self.visit(host, account))
    }

    pub(crate) fn file_sent_copies(&mut self, host: &Host) -> Result {
        for account in host.store.read(Account::all)? {
            if !host.store.read(|tx| jobs::ready_under(tx, Kind::SentCopy, account.mailbox_id.as_str(), 1))?.is_empty()
            {
                self.visit(host, account)?;
            }
        }
        Ok(())
    }

    fn visit(&mut self, host: &Host, account: Account) -> Result {
        let taken = host.store.write_lazily(|tx| jobs::take_one(tx, Kind::Account, account.mailbox_id.as_str()))?;
        let (Some(lease), never) = (taken, AtomicBool::new(false)) else { return Ok(()) };
        let hold = Lease::new(host, account, lease, &never);
        let come_back = attend(&hold, |pass| pass.catch_up()).unwrap_or_else(|error| {
            self.first_failure.get_or_insert(error);
            None
        });
        self.fetched += hold.fetched.get();
        hold.release(come_back)
    }

    pub(crate) fn add_to(self, host: &Host, mut worked: Worked) -> Result<Worked> {
        worked.fetched = self.fetched;
        for account in host.store.read(Account::all)? {
            let outages = host.store.read(|tx| health::outages(tx, account.mailbox_id))?;
            worked.account_faults.extend(outages.iter().map(|outage| format!("{}: {}", account.address, outage.words)));
        }
        self.first_failure.map_or(Ok(worked), Err)
    }
}

/// Gives each account that falls free a thread, until `serve` stops.
pub(crate) fn hold_all(host: &Host, is_stopping: &AtomicBool) {
    thread::scope(|scope| {
        let mut holders: Vec<thread::ScopedJoinHandle<()>> = Vec::new();
        while !is_stopping.load(Ordering::Relaxed) {
            holders.extract_if(.., |holder| holder.is_finished()).for_each(|holder| _ = holder.join());
            let taken =
                if holders.len() < ACCOUNT_MAX_HELD.size() { jobs::take(&host.store, Kind::Account) } else { Ok(None) };
            match taken.and_then(|lease| lease.map(|lease| Ok((lease, host.try_clone()?))).transpose()) {
                Ok(Some((lease, host))) => holders.push(scope.spawn(move || {
                    _ = keep(&host, lease, is_stopping).inspect_err(log_failure);
                })),
                Ok(None) => host.store.notifier.wait(Lane::Accounts),
                Err(error) => {
                    log_failure(&error);
                    thread::sleep(SERVE_RETRY_SECONDS.duration());
                }
            }
        }
    });
}

fn log_failure(error: &Error) {
    tracing::error!(%error, "an account will be tried again");
}

/// If the store fails, the lease is left to run out, which is the pause before the next try.
fn keep(host: &Host, lease: Job, is_stopping: &AtomicBool) -> Result {
    let found = host.store.read(|tx| lease.mailbox_id.map_or(Ok(None), |id| Account::find(tx, id)))?;
    let Some(account) = found else { return host.store.write_lazily(|tx| lease.dismiss(tx)) };
    let hold = Lease::new(host, account, lease, is_stopping);
    let poll = ACCOUNT_POLL_SECONDS.duration();
    let mut early_drops = 0;
    while let Some(began) = hold.heartbeat() {
        if let Some(come_back) = attend(&hold, |pass| pass.watch())? {
            return hold.release(Some(come_back));
        }
        // Providers drop idle connections as a matter of course. One that always does must not be signed in to without
        // end.
        early_drops = if host.store.local_time() < began.plus(poll) { early_drops + 1 } else { 0 };
        if early_drops > 1 {
            rest(&hold, doubled(ACCOUNT_RETRY_FIRST_SECONDS.duration(), early_drops - 1).min(poll));
        }
    }
    hold.release(None)
}

fn rest(hold: &Lease, time: Duration) {
    let until = hold.host.store.local_time().plus(time);
    while hold.heartbeat().is_some_and(|now| now < until) {
        thread::sleep(ACCOUNT_HEARTBEAT_MILLISECONDS.duration());
    }
}
