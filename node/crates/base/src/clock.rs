//! Time is handed to a Node, so that a simulation or a test can move it.

use jiff::{Timestamp, civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    sync::atomic::{AtomicI64, Ordering},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

/// Where a Node gets the time.
pub trait Clock: Send + Sync {
    /// The time now.
    fn now(&self) -> SystemTime;
}

/// A clock that moves only when told to.
#[derive(Debug)]
pub struct ManualClock(AtomicI64);

impl ManualClock {
    /// A clock stopped at `time`.
    pub fn new(time: SystemTime) -> Self {
        Self(Time::from(time).0.into())
    }

    /// Moves it forward.
    pub fn advance(&self, by: Duration) {
        self.set(Time::from(self.now()).plus(by));
    }

    #[doc(hidden)]
    pub fn set(&self, time: Time) {
        self.0.store(time.0, Ordering::SeqCst);
    }
}

impl Clock for ManualClock {
    fn now(&self) -> SystemTime {
        Time(self.0.load(Ordering::SeqCst)).into()
    }
}

/// Milliseconds since 1970. Arithmetic saturates, so an overlong wait ends at the end of the calendar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Time(pub i64);

const MILLISECONDS_A_MINUTE: i64 = 60_000;
const MILLISECONDS_A_DAY: i64 = 24 * 60 * MILLISECONDS_A_MINUTE;

impl Time {
    fn clamped(milliseconds: i128) -> Self {
        Self(milliseconds.clamp(0, (Timestamp::MAX.as_second() * 1000).into()) as i64)
    }

    pub fn from_seconds(seconds: i64) -> Self {
        Self::clamped(i128::from(seconds) * 1000)
    }

    /// Reads what it displays as.
    pub fn parse(rfc3339: &str) -> Option<Self> {
        rfc3339.parse::<Timestamp>().ok().map(|time| Self::from_seconds(time.as_second()))
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self::clamped(i128::from(self.0) + duration.as_millis() as i128)
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self::clamped(i128::from(self.0) - duration.as_millis() as i128)
    }

    /// Zero if `earlier` is not.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    /// When the clocks of a zone show `time`. Of two such moments it is the first, and one that is skipped comes late.
    pub fn on_the_clock(time: DateTime, zone: &TimeZone) -> Option<Self> {
        time.to_zoned_datetime(zone.clone()).ok().map(|time| Self::from_seconds(time.timestamp().as_second()))
    }

    pub fn seconds(self) -> i64 {
        self.0 / 1000
    }

    pub fn start_of_minute(self) -> Self {
        Self(self.0 - self.0 % MILLISECONDS_A_MINUTE)
    }

    pub fn start_of_utc_day(self) -> Self {
        Self(self.0 - self.0 % MILLISECONDS_A_DAY)
    }

    pub fn in_zone(self, zone: &TimeZone) -> DateTime {
        zone.to_datetime(self.timestamp())
    }

    pub fn in_words(self, zone: &TimeZone) -> String {
        self.timestamp().to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M %Z").to_string()
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_second(self.seconds()).unwrap_or(Timestamp::MAX)
    }
}

impl From<SystemTime> for Time {
    fn from(time: SystemTime) -> Self {
        Self(0).plus(time.duration_since(UNIX_EPOCH).unwrap_or_default())
    }
}

impl From<Time> for SystemTime {
    fn from(time: Time) -> Self {
        UNIX_EPOCH + Duration::from_millis(time.0.max(0).unsigned_abs())
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(f)
    }
}
