//! Makes calls, each on a thread that touches no store, so that a service which hangs holds up only its own.

use crate::host::Host;
use budgets::{CALL_MAX_AT_ONCE_PER_SERVICE, JOB_RETRY_MAX_SECONDS};
use mailda_base::error::Result;
use mailda_engine::{calls, calls::CallAttempt};
use mailda_services::exchange::Made;
use mailda_store::{jobs, jobs::Kind, notifier::Lane};
use std::{
    collections::HashMap,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

type FinishedAttempt = (CallAttempt, thread::Result<Made>);

pub(crate) struct Caller<'a> {
    host: &'a Host,
    /// How many are in flight to each service.
    in_flight: HashMap<String, u64>,
    finished: (Sender<FinishedAttempt>, Receiver<FinishedAttempt>),
}

impl<'a> Caller<'a> {
    pub(crate) fn new(host: &'a Host) -> Self {
        Self { host, in_flight: HashMap::new(), finished: mpsc::channel() }
    }

    /// Records those that have come back, and starts all that are due. Says whether there was any of either.
    pub(crate) fn pump(&mut self) -> Result<bool> {
        let Host { store, programs, .. } = self.host;
        let mut has_worked = false;
        loop {
            while let Ok(finished) = self.finished.1.try_recv() {
                self.finish_attempt(finished)?;
                has_worked = true;
            }
            let busy = Vec::from_iter(
                self.in_flight
                    .iter()
                    .filter(|(_, count)| **count >= CALL_MAX_AT_ONCE_PER_SERVICE.value())
                    .map(|(service, _)| service),
            );
            let Some(job) = store.read(|tx| jobs::ready_except(tx, Kind::Call, &busy))? else { return Ok(has_worked) };
            has_worked = true;
            match calls::begin(store, programs, &job) {
                Ok(attempt) => attempt.into_iter().for_each(|attempt| self.spawn(attempt)),
                Err(error) => {
                    tracing::error!(run = job.subject, %error, "its call will be tried again");
                    store.write_lazily(|tx| jobs::put_off(tx, &job, tx.now.plus(JOB_RETRY_MAX_SECONDS.duration())))?;
                }
            }
        }
    }

    fn spawn(&mut self, attempt: CallAttempt) {
        *self.in_flight.entry(attempt.ask.service()).or_default() += 1;
        let finished = self.finished.0.clone();
        let notifier = self.host.store.notifier.clone();
        thread::spawn(move || {
            let made = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| attempt.exchange.make()));
            _ = finished.send((attempt, made));
            notifier.notify(Lane::Calls);
        });
    }

    /// One that cannot be recorded stays in flight, as after a crash.
    fn finish_attempt(&mut self, (attempt, made): FinishedAttempt) -> Result {
        self.in_flight.entry(attempt.ask.service()).and_modify(|count| *count -= 1);
        self.in_flight.retain(|_, count| *count > 0);
        made.map_or(Ok(()), |made| calls::finish_attempt(&self.host.store, &attempt, made))
    }

    /// Waits for one that is in flight, and says whether there was any.
    pub(crate) fn await_one(&mut self) -> Result<bool> {
        let finished = if self.in_flight.is_empty() { None } else { self.finished.1.recv().ok() };
        finished.map_or(Ok(false), |finished| self.finish_attempt(finished).map(|()| true))
    }
}
