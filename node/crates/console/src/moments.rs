//! A time that the user picks, in their own zone.

use crate::visit::Visit;
use jiff::{
    Span,
    civil::{Date, DateTime, Weekday},
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};

/// The hour that a choice of a day stands for.
const MORNING: i8 = 8;

/// What a field for a day and a time holds, as a command takes it.
pub(crate) fn typed(visit: &Visit, text: &str) -> String {
    let time = text.parse::<DateTime>().ok().and_then(|time| Time::on_the_clock(time, &visit.zone));
    time.map_or(text.into(), |time| time.to_string())
}

fn day_of(today: Date, choice: &str) -> Option<Date> {
    match choice {
        "monday" => today.nth_weekday(1, Weekday::Monday).ok(),
        "tomorrow" => today.tomorrow().ok(),
        days => today.checked_add(Span::new().try_days(days.parse::<i64>().ok()?).ok()?).ok(),
    }
}

/// The morning that a button stands for, or else what is in the field.
pub(crate) fn chosen(visit: &Visit, choice: &str, field: &str) -> Result<String> {
    let day = day_of(visit.now.in_zone(&visit.zone).date(), choice);
    let morning = day.and_then(|day| Time::on_the_clock(day.at(MORNING, 0, 0, 0), &visit.zone));
    let time = morning.map(|time| time.to_string()).or_else(|| visit.form.get(field).map(|text| typed(visit, text)));
    time.ok_or_else(|| {
        invalid("E_BAD_TIME", "the time is not complete", "A guess could be wrong.", "Give a day and an hour.")
    })
}
