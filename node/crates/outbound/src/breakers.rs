//! The volume and bounce breakers. They open by themselves, close as their windows slide on, and nothing overrides
//! them.

use crate::reasons::Reason;
use budgets::{
    BREAKER_BOUNCE_MAX_PERCENT, BREAKER_BOUNCE_MIN_RECIPIENTS, BREAKER_BOUNCE_WINDOW_SECONDS,
    BREAKER_VOLUME_MAX_RECIPIENTS, BREAKER_VOLUME_WINDOW_SECONDS,
};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::settings::Settings;
use mailda_store::{Lock, Tx};
use std::time::Duration;

pub struct Breakers {
    sent: u64,
    most: u64,
    bounces_too_much: bool,
}

impl Breakers {
    pub fn read(tx: &Tx) -> Result<Self> {
        let settings = Settings::load(tx)?;
        let since = |window| tx.now.minus(Duration::from_secs(settings.limit(window))).start_of_minute();
        let (sent, sample, bounced): (u64, u64, u64) = tx.one(
            "SELECT (SELECT CAST(coalesce(sum(sent), 0) AS BIGINT) FROM traffic
             WHERE minute >= $1), CAST(coalesce(sum(sent), 0) AS BIGINT), CAST(coalesce(sum(bounced), 0) AS BIGINT)
             FROM traffic WHERE minute >= $2",
            &[&since(BREAKER_VOLUME_WINDOW_SECONDS), &since(BREAKER_BOUNCE_WINDOW_SECONDS)],
        )?;
        let bounces_too_much = sample >= settings.limit(BREAKER_BOUNCE_MIN_RECIPIENTS)
            && bounced * 100 >= sample * settings.limit(BREAKER_BOUNCE_MAX_PERCENT);
        Ok(Self { sent, most: settings.limit(BREAKER_VOLUME_MAX_RECIPIENTS), bounces_too_much })
    }

    /// The breaker that holds a send to so many recipients. One larger than the whole limit goes in an empty window.
    pub fn holding(&self, recipients: usize) -> Option<Reason> {
        let is_too_many = self.sent > 0 && self.sent + recipients as u64 > self.most;
        is_too_many.then_some(Reason::VolumeBreaker).or(self.bounces_too_much.then_some(Reason::BounceBreaker))
    }

    /// As they will be once so many more have gone.
    pub fn expect(&mut self, recipients: usize) {
        self.sent += recipients as u64;
    }
}

pub(crate) fn sent_today(tx: &Tx) -> Result<u64> {
    tx.one(
        "SELECT CAST(coalesce(sum(sent), 0) AS BIGINT) FROM traffic WHERE minute >= $1",
        &[&tx.now.start_of_utc_day()],
    )
}

pub(crate) fn count(tx: &Tx, at: Time, sent: i64, bounced: i64) -> Result {
    tx.lock(Lock::Traffic)?;
    tx.execute(
        "INSERT INTO traffic (minute, sent, bounced) VALUES ($1, $2, $3)
         ON CONFLICT (minute) DO UPDATE SET sent = traffic.sent + $2, bounced = traffic.bounced + $3",
        &[&at.start_of_minute(), &sent, &bounced],
    )
}
