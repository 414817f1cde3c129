//! Each model's tokens of a UTC day. A call reserves its worst case first, so that calls at once cannot overshoot.

use crate::fate::refusal;
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Lock, Tx};

#[derive(Clone)]
pub struct Reservation {
    pub model: String,
    pub(crate) day: Time,
    pub tokens: u64,
    pub(crate) daily_limit: u64,
}

impl Reservation {
    pub fn take(&self, tx: &Tx) -> Result {
        let Self { model, day, tokens, daily_limit } = self;
        tx.lock(Lock::Allowance(model.into()))?;
        let so_far: u64 =
            tx.row("SELECT tokens FROM model_tokens WHERE day = $1 AND model = $2", &[day, model])?.unwrap_or(0);
        if so_far.saturating_add(*tokens) > *daily_limit {
            let what = format!(
                "`{model}` has spent {so_far} of its {daily_limit} `daily_tokens`, and this call could take {tokens}"
            );
            return Err(refusal(
                "model_tokens_spent",
                what,
                "Raise `daily_tokens`, or retry the run after midnight UTC.",
            )
            .into());
        }
        let sql = "INSERT INTO model_tokens (day, model, tokens) VALUES ($1, $2, $3)
            ON CONFLICT (day, model) DO UPDATE SET tokens = model_tokens.tokens + $3";
        tx.execute(sql, &[day, model, tokens])
    }

    /// With no figure from the server, all of it counts as spent.
    pub fn settle(&self, tx: &Tx, spent: Option<u64>) -> Result {
        let spent = spent.unwrap_or(self.tokens).min(self.daily_limit);
        tx.lock(Lock::Allowance(self.model.clone()))?;
        tx.execute(
            "UPDATE model_tokens SET tokens = tokens - $3 + $4 WHERE day = $1 AND model = $2",
            &[&self.day, &self.model, &self.tokens, &spent],
        )
    }
}

/// Of every model, on every day.
pub fn spent(tx: &Tx) -> Result<u64> {
    tx.one("SELECT CAST(coalesce(sum(tokens), 0) AS BIGINT) FROM model_tokens", &[])
}

pub fn of_today(tx: &Tx) -> Result<Vec<(String, u64)>> {
    tx.rows("SELECT model, tokens FROM model_tokens WHERE day = $1 ORDER BY model", &[&tx.now.start_of_utc_day()])
}
