//! What workers have seen of the clock. A Node cannot tell a clock that has jumped from a long time without a worker,
//! so it doubts both, until the clock comes back or the new time has lasted.

use crate::{
    Columns, Tx,
    jobs::{self, Kind},
    stored,
};
use budgets::{CLOCK_JUMP_SECONDS, CLOCK_SETTLE_SECONDS, CLOCK_TOLERANCE_SECONDS};
use mailda_base::{clock::Time, error::Result};
use std::time::Duration;

stored! {
    #[derive(Clone, Copy)]
    pub struct Reading {
        seen_at: Time,
        /// The milliseconds by which the clock is ahead of the time that is believed. It is negative if it is behind.
        doubted: i64,
        /// What the clock said when the doubt began.
        jumped_at: Time,
        /// The latest time that has ever been believed.
        believed_up_to: Time,
        /// When stored times were last corrected.
        recovered_at: Option<Time>,
    }
}

const COLUMNS: Columns = Reading::COLUMNS;

impl Reading {
    /// The one that a worker stored last, if any has.
    pub fn stored(tx: &Tx) -> Result<Option<Self>> {
        tx.row(&format!("SELECT {COLUMNS} FROM clock"), &[])
    }

    /// The one at the transaction's own time. It does not matter whether a worker has seen that time yet.
    pub fn current(tx: &Tx) -> Result<Self> {
        let last = match Self::stored(tx)? {
            Some(last) => last,
            None => Self::first(jobs::first_due(tx, Kind::Retention)?.map_or(tx.now, |due| due.min(tx.now))),
        };
        Ok(last.followed_by(tx.now))
    }

    fn first(time: Time) -> Self {
        Self { seen_at: time, doubted: 0, jumped_at: time, believed_up_to: time, recovered_at: None }
    }

    fn followed_by(self, now: Time) -> Self {
        let is_a_jump = |milliseconds: i64| length(milliseconds) > CLOCK_JUMP_SECONDS.duration();
        let step = now.0.saturating_sub(self.seen_at.0);
        let is_coming_back = is_a_jump(step) && step.signum() == -self.doubted.signum();
        let has_lasted = !is_coming_back && now.since(self.jumped_at) >= CLOCK_SETTLE_SECONDS.duration();
        let mut next = Self { seen_at: now, doubted: if has_lasted { 0 } else { self.doubted }, ..self };
        if is_a_jump(step) {
            // A worker that runs only every other day must not renew the doubt for ever.
            if next.doubted <= 0 || step < 0 {
                next.jumped_at = now;
            }
            next.doubted = Some(next.doubted.saturating_add(step)).filter(|sum| is_a_jump(*sum)).unwrap_or(0);
        }
        Self { believed_up_to: self.believed_up_to.max(next.believed()), ..next }
    }

    /// The time to go by for what cannot be undone. It is never later than the clock.
    pub fn believed(&self) -> Time {
        self.seen_at.minus(length(self.doubted.max(0)))
    }

    pub fn is_ahead(&self) -> bool {
        self.doubted > 0
    }

    pub fn is_behind(&self) -> bool {
        self.doubted < 0
    }

    pub fn doubt(&self) -> Duration {
        length(self.doubted)
    }

    /// When the clock will be believed, if it goes on as it is.
    pub fn settles_at(&self) -> Time {
        self.jumped_at.plus(CLOCK_SETTLE_SECONDS.duration())
    }

    /// Whether the clock has gone back since `last`, or since a job was scheduled, and is to be believed.
    pub fn needs_recovery(&self, tx: &Tx, last: Option<Self>) -> Result<bool> {
        let limit = self.seen_at.plus(CLOCK_TOLERANCE_SECONDS.duration());
        let has_gone_back = last.is_some_and(|last| last.seen_at > limit || last.is_behind());
        Ok(!self.is_behind() && (has_gone_back || jobs::any_scheduled_after(tx, limit)?))
    }

    pub fn save(&self, tx: &Tx) -> Result {
        tx.execute(
            "INSERT INTO clock (id, seen_at, doubted, jumped_at, believed_up_to, recovered_at)
             VALUES (1, $1, $2, $3, $4, $5) ON CONFLICT (id)
             DO UPDATE SET seen_at = $1, doubted = $2, jumped_at = $3, believed_up_to = $4, recovered_at = $5",
            &[&self.seen_at, &self.doubted, &self.jumped_at, &self.believed_up_to, &self.recovered_at],
        )
    }
}

/// If a jump that is still doubted has carried the clock past `time`, when the clock will be believed.
pub fn jumped_past(tx: &Tx, time: Time) -> Result<Option<Time>> {
    let reading = Reading::stored(tx)?.map(|last| last.followed_by(tx.now)).filter(Reading::is_ahead);
    let spans_it = |it: &Reading| it.jumped_at.minus(it.doubt()) < time && time <= it.jumped_at;
    Ok(reading.filter(spans_it).map(|reading| reading.settles_at()))
}

fn length(milliseconds: i64) -> Duration {
    Duration::from_millis(milliseconds.unsigned_abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The day that is believed after the clock has been read on each of these days.
    fn believed_after(days: &[i64]) -> i64 {
        let time = |day: i64| Time::from_seconds(day * 86_400);
        let last = days.iter().fold(Reading::first(time(1000)), |last, day| last.followed_by(time(*day)));
        last.believed().seconds() / 86_400
    }

    #[test]
    fn a_jump_is_believed_only_once_it_has_lasted() {
        assert_eq!(believed_after(&[1001, 1002]), 1002);
        assert_eq!(believed_after(&[1365, 1366, 1367]), 1002);
        assert_eq!(believed_after(&[1365, 1366, 1367, 1368]), 1368);
        assert_eq!(believed_after(&[1365, 1366, 1001]), 1001);
        assert_eq!(believed_after(&[0, 1, 1001]), 1001);
    }

    #[test]
    fn a_worker_that_seldom_runs_stays_only_a_little_behind() {
        assert_eq!(believed_after(&[1007, 1014, 1021]), 1014);
        assert_eq!(believed_after(&[1002, 1004, 1006, 1008]), 1004);
    }
}
