//! Takes jobs and does them. A job that fails backs off, and delays no other.

use super::host::Host;
use crate::{
    engine::{
        drive::{Effort, drive},
        runs,
        trigger::Started,
        waking,
    },
    error::{Error, Result},
    outbound::{courier::Courier, digests, dispatch, timers},
    store::jobs::{self, Job, Kind},
};
use contract::{
    RunState,
    response::{Worked, parts},
};

pub(crate) struct Worker<'a> {
    host: &'a Host,
    courier: Option<Courier<'a>>,
    done: parts::Worked,
    first_failure: Option<Error>,
}

impl Host {
    /// Does everything that is due. If a job failed, that is the result, once the others have been done.
    pub(crate) fn work(&self) -> Result<Worked> {
        self.note_relay()?;
        self.work_on(&Kind::ALL)
    }

    pub(crate) fn work_on(&self, kinds: &[Kind]) -> Result<Worked> {
        let mut worker = Worker::new(self);
        // One kind can make work for another, as a send that is freed does for its run.
        let mut has_worked = true;
        while std::mem::take(&mut has_worked) {
            for kind in kinds {
                while worker.do_next(*kind, || ())? {
                    has_worked = true;
                }
            }
        }
        worker.first_failure.map_or(Ok(worker.done.into()), Err)
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(host: &'a Host) -> Self {
        let courier = host.transport.as_ref().map(|transport| Courier::new(&host.store, transport));
        let done = parts::Worked { runs: 0, sends_attempted: 0, sends_swept: 0, digests: 0 };
        Self { host, courier, done, first_failure: None }
    }

    /// Says whether there was a job. It fails only if the table of jobs cannot be used.
    pub(super) fn do_next(&mut self, kind: Kind, on_taking: impl FnOnce()) -> Result<bool> {
        let store = &self.host.store;
        if self.courier.is_none() && matches!(kind, Kind::Dispatch | Kind::Notice) {
            return Ok(false);
        }
        let Some(job) = jobs::take(store, kind)? else { return Ok(false) };
        on_taking();
        if let Err(error) = self.perform(&job) {
            tracing::error!(job = kind.as_str(), subject = job.subject, %error, "it will be tried again");
            self.first_failure.get_or_insert(error);
            store.write_lazily(|tx| job.give_back(tx, tx.now.plus(job.back_off())))?;
        }
        Ok(true)
    }

    fn perform(&mut self, job: &Job) -> Result {
        let Host { store, programs, .. } = self.host;
        match (job.kind, &mut self.courier) {
            (Kind::Start, _) => {
                let runs = store.read(|tx| runs::of_message(tx, &job.subject))?;
                let runs = Vec::from_iter(runs.iter().filter(|run| run.state == RunState::Running).map(|run| run.id));
                self.done.runs += runs.len() as u64;
                self.host.start(&Started { job: job.clone(), runs }, Effort::Whole)?;
            }
            (Kind::Run, _) => {
                if let Some(run) = store.write_lazily(|tx| waking::wake(tx, job))? {
                    drive(store, programs, run, Effort::Whole)?;
                    self.done.runs += 1;
                }
            }
            (Kind::Expiry, _) => self.done.sends_swept += u64::from(timers::expire(store, job)?),
            (Kind::Watchdog, _) => self.done.sends_swept += u64::from(timers::give_up_on_attempt(store, job)?),
            (Kind::Breakers, _) => self.done.sends_swept += timers::free_from_breakers(store)?,
            (Kind::Dispatch, Some(courier)) => {
                self.done.sends_attempted += u64::from(dispatch::dispatch(store, courier, job)?);
            }
            (Kind::Notice, Some(courier)) => self.done.digests += u64::from(digests::tell(store, courier, job)?),
            (Kind::Dispatch | Kind::Notice, None) => {}
        }
        Ok(())
    }
}
