//! How each connector and model has answered, for `doctor` and the metrics.

use crate::fate::Fate;
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Tx, stored};

stored! {
    pub struct Health {
        /// Such as `connector:shop`.
        service: String,
        answered: u64,
        failed: u64,
        /// The code of its last attempt, if that failed. Its words could quote mail.
        fault: Option<String>,
        tried_at: Time,
    }
}

pub fn note(tx: &Tx, service: &str, fate: &Fate) -> Result {
    let fault = match fate {
        Fate::Answered { .. } => None,
        Fate::TryAgain { refusal, .. }
        | Fate::Misfit { refusal, .. }
        | Fate::Failed { refusal, .. }
        | Fate::Unknown(refusal) => Some(&refusal.code),
    };
    tx.execute(
        "INSERT INTO service_health (service, answered, failed, fault, tried_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (service) DO UPDATE
         SET answered = service_health.answered + $2, failed = service_health.failed + $3, fault = $4, tried_at = $5",
        &[&service, &fault.is_none(), &fault.is_some(), &fault, &tx.now],
    )
}

pub fn all(tx: &Tx) -> Result<Vec<Health>> {
    tx.rows(&format!("SELECT {} FROM service_health ORDER BY service", Health::COLUMNS), &[])
}
