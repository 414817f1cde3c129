//! Takes jobs and does them. A job that fails backs off, and delays no other.

use crate::{accounts, calls::Caller, host::Host, subscriptions};
use contract::response::{Worked, parts};
use mailda_accounts::record::Account;
use mailda_base::error::{Error, Result};
use mailda_cases::{customers, folders, report_sheets, tasks};
use mailda_desk::reports;
use mailda_engine::{drive::Effort, sortings, turns, waking};
use mailda_outbound::{courier::Courier, digests, dispatch, scheduling, timers};
use mailda_retention::{expiry, scrub};
use mailda_search::indexing;
use mailda_services::approvals;
use mailda_sorting::{lessons, training};
use mailda_store::{
    Tx, jobs,
    jobs::{Job, Kind},
};

/// Each has one job for all its work, which a worker makes. Writers that each scheduled it would queue for its row.
pub(crate) const MADE_ON_DEMAND: [Kind; 2] = [Kind::Index, Kind::Sheets];

pub(crate) fn lacks_its_job(tx: &Tx, kind: Kind) -> Result<bool> {
    let has_work = match kind {
        Kind::Index => indexing::oldest_waiting(tx)?.is_some(),
        Kind::Sheets => report_sheets::next_to_fill(tx)?.is_some(),
        _ => false,
    };
    Ok(has_work && Job::find(tx, kind, "")?.is_none())
}

pub(crate) struct Worker<'a> {
    host: &'a Host,
    courier: Courier<'a>,
    done: parts::Worked,
    first_failure: Option<Error>,
}

impl Host {
    /// Does everything that is due. If a job failed, that is the result, once the others have been done.
    pub fn work(&self) -> Result<Worked> {
        self.note_relay()?;
        self.check_clock()?;
        self.file_arrivals()?;
        let mut round = accounts::Round::default();
        round.visit_all(self)?;
        let worked = self.work_with(Kind::SHORT, Some(Caller::new(self)));
        round.file_sent_copies(self)?;
        round.add_to(self, worked?)
    }

    pub fn work_on(&self, kinds: &[Kind]) -> Result<Worked> {
        self.work_with(kinds, None)
    }

    fn work_with(&self, kinds: &[Kind], mut caller: Option<Caller>) -> Result<Worked> {
        let mut worker = Worker::new(self);
        // One kind can make work for another, as a send that is freed does for its run.
        let mut has_worked = true;
        while std::mem::take(&mut has_worked) {
            for kind in kinds {
                while worker.do_next(*kind, || ())? {
                    has_worked = true;
                }
            }
            if let Some(caller) = &mut caller {
                has_worked = caller.pump()? || has_worked || caller.await_one()?;
            }
        }
        worker.first_failure.map_or(Ok(worker.done.into()), Err)
    }
}

impl<'a> Worker<'a> {
    pub(crate) fn new(host: &'a Host) -> Self {
        let courier = Courier::new(&host.store, host.transport.as_ref());
        let done = parts::Worked {
            runs: 0,
            sends_attempted: 0,
            sends_swept: 0,
            digests: 0,
            fetched: 0,
            indexed: 0,
            expired: 0,
            account_faults: Vec::new(),
        };
        Self { host, courier, done, first_failure: None }
    }

    /// Says whether there was a job. It fails only if the table of jobs cannot be used.
    pub(crate) fn do_next(&mut self, kind: Kind, on_taking: impl FnOnce()) -> Result<bool> {
        self.attempt(self.take(kind)?, on_taking)
    }

    /// Likewise. A provider allows one account few connections, so this leaves those sends alone.
    pub(crate) fn send_next_by_relay(&mut self, on_taking: impl FnOnce()) -> Result<bool> {
        let take = |_| dispatch::take_job(&self.host.store, &format!("NOT {}", dispatch::HAS_AN_ACCOUNT));
        self.attempt(self.host.transport.as_ref().map_or(Ok(None), take)?, on_taking)
    }

    fn attempt(&mut self, job: Option<Job>, on_taking: impl FnOnce()) -> Result<bool> {
        let (store, Some(job)) = (&self.host.store, job) else { return Ok(false) };
        on_taking();
        if let Err(error) = self.perform(&job) {
            tracing::error!(job = job.kind.as_str(), subject = job.subject, %error, "it will be tried again");
            self.first_failure.get_or_insert(error);
            store.write_lazily(|tx| job.give_back(tx, tx.now.plus(job.back_off())))?;
        }
        Ok(true)
    }

    /// With no relay it leaves alone whatever needs one, since another process may have it.
    fn take(&self, kind: Kind) -> Result<Option<Job>> {
        let store = &self.host.store;
        if MADE_ON_DEMAND.contains(&kind) && store.read(|tx| lacks_its_job(tx, kind))? {
            store.write_lazily(|tx| Job::new(kind, "", None, tx.now).schedule_if_absent(tx))?;
        }
        match kind {
            Kind::Dispatch if self.host.transport.is_some() => dispatch::take_job(store, "TRUE"),
            _ if self.host.transport.is_some() => jobs::take(store, kind),
            Kind::Dispatch if store.read(Account::any_can_send)? => dispatch::take_job(store, dispatch::HAS_AN_ACCOUNT),
            Kind::Dispatch => Ok(None),
            Kind::Notice if !store.read(digests::have_an_account)? => Ok(None),
            _ => jobs::take(store, kind),
        }
    }

    fn perform(&mut self, job: &Job) -> Result {
        let Host { store, programs, .. } = self.host;
        let courier = &mut self.courier;
        match job.kind {
            Kind::Turns | Kind::Idle => self.done.runs += turns::take_all(store, programs, job, Effort::Whole)?,
            Kind::Run => self.done.runs += u64::from(waking::wake_and_drive(store, programs, job)?),
            Kind::Expiry | Kind::Lapse | Kind::Scheduled if self.host.put_off_after_a_jump(job)? => {}
            Kind::Expiry => self.done.sends_swept += u64::from(timers::expire(store, job)?),
            Kind::Scheduled => self.done.sends_swept += u64::from(scheduling::send_when_due(store, job)?),
            Kind::Watchdog => self.done.sends_swept += u64::from(timers::give_up_on_attempt(store, job)?),
            Kind::Breakers => self.done.sends_swept += timers::free_from_breakers(store)?,
            Kind::Dispatch => {
                self.done.sends_attempted += u64::from(dispatch::dispatch(store, courier, job)?);
            }
            Kind::Notice => self.done.digests += u64::from(digests::tell(store, courier, job)?),
            Kind::Sort => sortings::sort(store, programs, job)?,
            Kind::Lesson => lessons::learn(store, job)?,
            Kind::Train => training::work(store, job)?,
            Kind::Subscription => subscriptions::mail_figures(store, job)?,
            Kind::Lapse => approvals::lapse(store, job)?,
            Kind::Snooze => folders::wake(store, job)?,
            Kind::Task => tasks::remind(store, job)?,
            Kind::Retention => self.done.expired += expiry::expire(store, job)?,
            Kind::Scrub => scrub::scrub(store, job)?,
            Kind::Sheets => reports::fill_a_sheet(store, job)?,
            Kind::Customers => customers::upgrade::finish_a_batch(store, job)?,
            Kind::Index => self.done.indexed += indexing::index(store, job)?,
            // An account's holder does two of these, and a `Caller` the other.
            Kind::Account | Kind::SentCopy | Kind::Call => {}
        }
        Ok(())
    }
}
