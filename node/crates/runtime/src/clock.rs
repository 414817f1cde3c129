//! Watches the clock, and corrects what was stored while it was wrong.

use crate::host::Host;
use budgets::CLOCK_TOLERANCE_SECONDS;
use mailda_base::error::Result;
use mailda_store::{
    Tx,
    clock::{Reading, jumped_past},
    jobs,
    jobs::Job,
};

impl Host {
    /// It does nothing more while the stored reading is fresh.
    pub(crate) fn watch_clock(&self) -> Result {
        if self.store.read(is_reading_fresh)? { Ok(()) } else { self.check_clock() }
    }

    /// For a job that ends something for good. Says whether it now waits for the clock to be believed.
    pub(crate) fn put_off_after_a_jump(&self, job: &Job) -> Result<bool> {
        let Some(until) = self.store.read(|tx| jumped_past(tx, job.due_at))? else { return Ok(false) };
        self.store.write_lazily(|tx| job.give_back(tx, until)).map(|()| true)
    }

    pub(crate) fn check_clock(&self) -> Result {
        if self.store.read(needs_recovery)? {
            return self.store.write(recover);
        }
        if self.store.read(is_reading_fresh)? {
            return Ok(());
        }
        // If the clock has gone back just now, the next check must still see that.
        self.store.write_lazily(|tx| if needs_recovery(tx)? { Ok(()) } else { Reading::current(tx)?.save(tx) })
    }
}

pub(crate) fn is_reading_fresh(tx: &Tx) -> Result<bool> {
    let age = |last: Reading| tx.now.since(last.seen_at).max(last.seen_at.since(tx.now));
    Ok(Reading::stored(tx)?.is_some_and(|last| age(last) < CLOCK_TOLERANCE_SECONDS.duration()))
}

fn needs_recovery(tx: &Tx) -> Result<bool> {
    Reading::current(tx)?.needs_recovery(tx, Reading::stored(tx)?)
}

fn recover(tx: &Tx) -> Result {
    // Another worker may have been first.
    if !needs_recovery(tx)? {
        return Ok(());
    }
    let tolerance = CLOCK_TOLERANCE_SECONDS.duration();
    let reading = Reading::current(tx)?;
    tracing::warn!(now = %tx.now, "the clock was wrong, and stored times are being corrected");
    if let Some(behind) = Reading::stored(tx)?.filter(|last| last.is_behind() && tx.now >= last.believed_up_to) {
        mailda_cases::clock::keep_those_active_between(
            tx,
            behind.jumped_at.minus(tolerance),
            behind.seen_at.plus(tolerance),
        )?;
    }
    jobs::recover_from_clock(tx)?;
    // A time that was once believed stays in the record, since it may be the present clock that is wrong.
    mailda_cases::clock::correct_times_after(tx, reading.believed_up_to.max(tx.now).plus(tolerance))?;
    mailda_cases::clock::recover(tx)?;
    mailda_engine::runs::recover_from_clock(tx)?;
    mailda_accounts::clock::recover(tx)?;
    mailda_directory::clock::recover(tx)?;
    mailda_services::clock::recover(tx)?;
    Reading { recovered_at: Some(tx.now), ..reading }.save(tx)
}
