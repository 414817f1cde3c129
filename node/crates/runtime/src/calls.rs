//! Makes calls, each on a thread that touches no store, so that a service which hangs holds up only its own.

use crate::host::Host;
use budgets::{CALL_MAX_AT_ONCE_PER_SERVICE, JOB_RETRY_MAX_SECONDS};
use mailda_base::error::Result;
use mailda_engine::{calls, calls::Flight};
use mailda_services::exchange::Made;
use mailda_store::{jobs, jobs::Kind, notifier::Lane};
use std::{
    collections::HashMap,
    sync::mpsc::{self, Receiver, Sender},
    thread,
};

type Landing = (Flight, thread::Result<Made>);

pub(crate) struct Caller<'a> {
    host: &'a Host,
    /// How many are in flight to each service.
    flying: HashMap<String, u64>,
    landings: (Sender<Landing>, Receiver<Landing>),
}

impl<'a> Caller<'a> {
    pub(crate) fn new(host: &'a Host) -> Self {
        Self { host, flying: HashMap::new(), landings: mpsc::channel() }
    }

    /// Records those that have come back, and starts all that are due. Says whether there was any of either.
    pub(crate) fn pump(&mut self) -> Result<bool> {
        let Host { store, programs, .. } = self.host;
        let mut has_worked = false;
        loop {
            while let Ok(landing) = self.landings.1.try_recv() {
                self.land(landing)?;
                has_worked = true;
            }
            let busy = Vec::from_iter(
                self.flying
                    .iter()
                    .filter(|(_, count)| **count >= CALL_MAX_AT_ONCE_PER_SERVICE.value())
                    .map(|(service, _)| service),
            );
            let Some(job) = store.read(|tx| jobs::ready_except(tx, Kind::Call, &busy))? else { return Ok(has_worked) };
            has_worked = true;
            match calls::begin(store, programs, &job) {
                Ok(flight) => flight.into_iter().for_each(|flight| self.launch(flight)),
                Err(error) => {
                    tracing::error!(run = job.subject, %error, "its call will be tried again");
                    store.write_lazily(|tx| jobs::put_off(tx, &job, tx.now.plus(JOB_RETRY_MAX_SECONDS.duration())))?;
                }
            }
        }
    }

    fn launch(&mut self, flight: Flight) {
        *self.flying.entry(flight.ask.service()).or_default() += 1;
        let (landings, notifier) = (self.landings.0.clone(), self.host.store.notifier.clone());
        thread::spawn(move || {
            let made = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| flight.exchange.make()));
            _ = landings.send((flight, made));
            notifier.notify(Lane::Calls);
        });
    }

    /// One that cannot be recorded stays in flight, as after a crash.
    fn land(&mut self, (flight, made): Landing) -> Result {
        self.flying.entry(flight.ask.service()).and_modify(|count| *count -= 1);
        self.flying.retain(|_, count| *count > 0);
        made.map_or(Ok(()), |made| calls::land(&self.host.store, &flight, made))
    }

    /// Waits for one that is in flight, and says whether there was any.
    pub(crate) fn await_one(&mut self) -> Result<bool> {
        let landing = if self.flying.is_empty() { None } else { self.landings.1.recv().ok() };
        landing.map_or(Ok(false), |landing| self.land(landing).map(|()| true))
    }
}
