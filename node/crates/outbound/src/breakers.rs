//! The volume and bounce breakers. Each stream of mail has its own pair, so a flood in one stops no other. They open
//! by themselves, and close as their windows slide on.

use crate::reasons::Reason;
use budgets::{
    BREAKER_BOUNCE_MAX_PERCENT, BREAKER_BOUNCE_MIN_RECIPIENTS, BREAKER_BOUNCE_WINDOW_SECONDS,
    BREAKER_CLOCK_SKEW_SECONDS, BREAKER_VOLUME_MAX_RECIPIENTS, BREAKER_VOLUME_WINDOW_SECONDS, Budget,
};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::settings::Settings;
use mailda_store::{Lock, Tx};
use std::time::Duration;

/// The mail that one pair of breakers counts and holds. A Butler is named by its id.
#[derive(Clone, Debug, PartialEq)]
pub enum Stream {
    /// What people and their agents wrote.
    People,
    /// What a Butler wrote and a person let through.
    Released(String),
    /// What a Butler sends with nobody looking.
    Unattended(String),
}

const RELEASED: &str = "released:";

impl Stream {
    fn key(&self) -> String {
        match self {
            Self::People => String::new(),
            Self::Released(butler) => format!("{RELEASED}{butler}"),
            Self::Unattended(butler) => butler.clone(),
        }
    }

    fn from_key(key: String) -> Self {
        match key.strip_prefix(RELEASED) {
            Some(butler) => Self::Released(butler.into()),
            None if key.is_empty() => Self::People,
            None => Self::Unattended(key),
        }
    }
}

pub(crate) struct Breakers {
    sent: u64,
    most: u64,
    bounces_too_much: bool,
}

/// Rows after this time were counted by a clock that was ahead, and would hold mail until their time had come.
fn horizon(tx: &Tx) -> Time {
    tx.now.plus(BREAKER_CLOCK_SKEW_SECONDS.duration())
}

/// Where the volume window and the bounce window start.
fn window_starts(tx: &Tx, settings: &Settings) -> [Time; 2] {
    let start = |window: Budget| tx.now.minus(Duration::from_secs(settings.limit(window))).start_of_minute();
    [BREAKER_VOLUME_WINDOW_SECONDS, BREAKER_BOUNCE_WINDOW_SECONDS].map(start)
}

impl Breakers {
    pub(crate) fn read(tx: &Tx, stream: &Stream) -> Result<Self> {
        let settings = Settings::load(tx)?;
        let [volume_start, bounce_start] = window_starts(tx, &settings);
        let (sent, sample, bounced): (i64, i64, i64) = tx.one(
            "SELECT (SELECT CAST(coalesce(sum(sent), 0) AS BIGINT) FROM traffic
                     WHERE minute >= $1 AND minute <= $3 AND stream = $4),
                 CAST(coalesce(sum(sent), 0) AS BIGINT), CAST(coalesce(sum(bounced), 0) AS BIGINT)
             FROM traffic WHERE minute >= $2 AND minute <= $3 AND stream = $4",
            &[&volume_start, &bounce_start, &horizon(tx), &stream.key()],
        )?;
        let [sent, sample, bounced] = [sent, sample, bounced].map(at_least_zero);
        let bounces_too_much = sample >= settings.limit(BREAKER_BOUNCE_MIN_RECIPIENTS)
            && bounced * 100 >= sample * settings.limit(BREAKER_BOUNCE_MAX_PERCENT);
        Ok(Self { sent, most: settings.limit(BREAKER_VOLUME_MAX_RECIPIENTS), bounces_too_much })
    }

    /// The breaker that holds a send to so many recipients. One larger than the whole limit goes in an empty window.
    pub(crate) fn holding(&self, recipients: usize) -> Option<Reason> {
        let is_too_many = self.sent > 0 && self.sent + recipients as u64 > self.most;
        is_too_many.then_some(Reason::VolumeBreaker).or(self.bounces_too_much.then_some(Reason::BounceBreaker))
    }

    /// As they will be once so many more have gone.
    pub(crate) fn expect(&mut self, recipients: usize) {
        self.sent += recipients as u64;
    }
}

/// A deferred attempt is subtracted from its minute, whose row may have been dropped if the clock has moved since.
fn at_least_zero(sum: i64) -> u64 {
    sum.max(0).unsigned_abs()
}

/// Each stream that can send nothing now, with the breaker that stops it.
pub fn open(tx: &Tx) -> Result<Vec<(Stream, Reason)>> {
    let [volume_start, bounce_start] = window_starts(tx, &*Settings::load(tx)?);
    let sql = "SELECT DISTINCT stream FROM traffic WHERE minute >= $1 ORDER BY stream";
    let mut open = Vec::new();
    for stream in tx.rows(sql, &[&volume_start.min(bounce_start)])?.into_iter().map(Stream::from_key) {
        open.extend(Breakers::read(tx, &stream)?.holding(1).map(|breaker| (stream, breaker)));
    }
    Ok(open)
}

pub(crate) fn sent_today(tx: &Tx) -> Result<u64> {
    let sql = "SELECT CAST(coalesce(sum(sent), 0) AS BIGINT) FROM traffic WHERE minute >= $1 AND minute <= $2";
    tx.one(sql, &[&tx.now.start_of_utc_day(), &horizon(tx)]).map(at_least_zero)
}

pub(crate) fn count(tx: &Tx, stream: &Stream, at: Time, sent: i64, bounced: i64) -> Result {
    tx.lock(Lock::Traffic)?;
    tx.execute(
        "INSERT INTO traffic (minute, sent, bounced, stream) VALUES ($1, $2, $3, $4)
         ON CONFLICT (minute, stream) DO UPDATE SET sent = traffic.sent + $2, bounced = traffic.bounced + $3",
        &[&at.start_of_minute(), &sent, &bounced, &stream.key()],
    )?;
    tx.execute("DELETE FROM traffic WHERE minute > $1", &[&horizon(tx)])
}
