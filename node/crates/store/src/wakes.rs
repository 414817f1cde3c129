//! The one way to wake a parked run. It lives here, below everything that can answer one.

use crate::{
    jobs::{Job, Kind},
    transaction::Tx,
};
use mailda_base::{clock::Time, error::Result};
use runtime_ids::{MailboxId, RunId};
use serde::{Deserialize, Serialize};

/// Where a run is parked: the step of its journal that waits for an answer.
#[derive(Clone, Copy)]
pub struct Parking {
    pub run: RunId,
    pub mailbox: MailboxId,
    pub step: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    TimeCame,
    LetThrough {
        send: String,
    },
    Stopped {
        reason: String,
    },
    Approved {
        request: String,
    },
    /// An optional request was denied, or has lapsed.
    Declined {
        reason: String,
    },
}

/// The detail of a run's job. It is not encrypted, so it holds nothing of any mail.
#[derive(Serialize, Deserialize)]
pub struct Wake {
    pub step: u64,
    pub answer: Answer,
}

/// Gives a parked run its answer, from the time `at`.
pub fn resolve(tx: &Tx, Parking { run, mailbox, step }: Parking, answer: Answer, at: Time) -> Result {
    let detail = Some(serde_json::to_string(&Wake { step, answer })?);
    Job { detail, ..Job::new(Kind::Run, run.as_str(), Some(mailbox), at) }.schedule(tx)
}
