//! A day, a time or a span, as a person gives one to a command. They are in the Node's time zone.

use crate::settings::Settings;
use butler_ast::{host::seconds_in, wording::quote};
use jiff::{
    civil::{Date, DateTime},
    tz::TimeZone,
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_store::Tx;
use std::time::Duration;

/// What a day or a span stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// The day's start, or so long from now. It must be to come.
    Future,
    /// The day's start, or so long ago.
    Since,
    /// The day's end, or so long ago.
    Through,
}

pub fn read(tx: &Tx, text: &str, meaning: Meaning) -> Result<Time> {
    let refuse = |what: &str| {
        let fix = "Write a day as 2026-01-31, a time as 2026-01-31T09:00, or a span as 90m, 4h or 3d.";
        invalid("E_BAD_TIME", format!("{} {what}", quote(text)), "A guess could act on the wrong day.", fix)
    };
    match parse(tx, text.trim(), meaning)? {
        None => Err(refuse("is no day, time or span")),
        Some(time) if meaning == Meaning::Future && time <= tx.now => Err(refuse("has passed")),
        Some(time) => Ok(time),
    }
}

fn parse(tx: &Tx, text: &str, meaning: Meaning) -> Result<Option<Time>> {
    if let Some(span) = seconds_in(text).map(Duration::from_secs) {
        return Ok(Some(if meaning == Meaning::Future { tx.now.plus(span) } else { tx.now.minus(span) }));
    }
    Ok(on_the_calendar(text, meaning, &Settings::load(tx)?.time_zone()))
}

/// A day or a time, which is in `zone` unless it has an offset.
pub fn on_the_calendar(text: &str, meaning: Meaning, zone: &TimeZone) -> Option<Time> {
    let on_the_clock = match text.parse::<Date>().ok().filter(|_| !text.contains(['T', 't', ' '])) {
        Some(day) if meaning == Meaning::Through => day.tomorrow().ok().map(|day| day.at(0, 0, 0, 0)),
        Some(day) => Some(day.at(0, 0, 0, 0)),
        None => text.parse::<DateTime>().ok(),
    };
    Time::parse(text).or_else(|| Time::on_the_clock(on_the_clock?, zone))
}
