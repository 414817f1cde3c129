//! Asks for the files to be scrubbed.

use mailda_base::{clock::Time, error::Result};
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};

/// A scrub that is under way may already have passed what has just been deleted, so it is scheduled anew.
pub fn scrub_by(tx: &Tx, time: Time) -> Result {
    let waiting = Job::find(tx, Kind::Scrub, "")?.filter(|job| job.leased_until.is_none());
    Job::new(Kind::Scrub, "", None, waiting.map_or(time, |job| job.due_at.min(time))).schedule(tx)
}
