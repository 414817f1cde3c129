//! Counting in days of the calendar.

use jiff::{Span, civil::Date};

/// The day that a text begins with, if nothing or a time of day follows it.
fn date_in(text: &str) -> Option<Date> {
    let (date, rest) = text.split_at_checked("YYYY-MM-DD".len())?;
    let day = date.parse::<Date>().ok().filter(|day| day.to_string() == date)?;
    (rest.is_empty() || rest.starts_with(['T', ' '])).then_some(day)
}

pub fn between(from: &str, to: &str) -> Option<i64> {
    Some(date_in(from)?.until(date_in(to)?).ok()?.get_days().into())
}

pub fn add(date: &str, days: i64) -> Option<String> {
    let later = date_in(date)?.checked_add(Span::new().try_days(days).ok()?).ok()?;
    (later.year() >= 0).then(|| later.to_string())
}
