//! Finds the work that no commit announces, such as a job whose time has come. One thread polls for all of a process's
//! workers, so an idle server asks the database little.

use crate::{clock, host::Host, pools, worker};
use budgets::{POSTGRES_POLL_MILLISECONDS, SERVE_POLL_MILLISECONDS};
use mailda_base::error::Result;
use mailda_cases::mail::arrivals;
use mailda_store::{Tx, jobs, notifier::Lane};
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) fn keep_watch(host: &Host, is_stopping: &AtomicBool) {
    let poll = if host.store.db.is_postgres() { POSTGRES_POLL_MILLISECONDS } else { SERVE_POLL_MILLISECONDS };
    while !is_stopping.load(Ordering::Relaxed) {
        let lanes = host.store.read(lanes_with_work).unwrap_or_else(|error| {
            tracing::warn!(%error, "each kind of worker will look for its own work");
            Lane::ALL.into()
        });
        lanes.into_iter().for_each(|lane| host.store.notifier.notify(lane));
        pools::rest(poll.duration(), is_stopping);
    }
}

fn lanes_with_work(tx: &Tx) -> Result<Vec<Lane>> {
    let mut lanes = Vec::from_iter(jobs::ready_kinds(tx)?.into_iter().map(|kind| kind.lane()));
    if lanes.contains(&Lane::Dispatch) {
        lanes.push(Lane::Relay);
    }
    for kind in worker::MADE_ON_DEMAND {
        if worker::lacks_its_job(tx, kind)? {
            lanes.push(kind.lane());
        }
    }
    if !arrivals::queues(tx)?.is_empty() {
        lanes.push(Lane::Filing);
    }
    if !clock::is_reading_fresh(tx)? {
        lanes.push(Lane::Timers);
    }
    Ok(lanes)
}
