//! A span of time as a number and a unit.

use butler_ast::{host::seconds_in, wording::counted};

/// Each unit's letter, its name and its seconds, from the largest.
const UNITS: [(&str, &str, u64); 4] =
    [("d", "day", 24 * 60 * 60), ("h", "hour", 60 * 60), ("m", "minute", 60), ("s", "second", 1)];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    /// As it was typed. It is empty if there is no span.
    pub amount: String,
    /// The unit's letter.
    pub unit: String,
}

/// A day of working time would be 24 working hours, which nobody means by it. So working time is never given in days.
fn units(is_working_time: bool) -> &'static [(&'static str, &'static str, u64)] {
    &UNITS[usize::from(is_working_time)..]
}

fn largest_unit(seconds: u64, is_working_time: bool) -> (&'static str, &'static str, u64) {
    units(is_working_time).iter().copied().find(|(.., size)| seconds.is_multiple_of(*size)).unwrap_or(UNITS[3])
}

impl Span {
    pub fn new(amount: &str, unit: &str) -> Self {
        Self { amount: amount.into(), unit: unit.into() }
    }

    pub(crate) fn of_seconds(seconds: u64, is_working_time: bool) -> Self {
        let (unit, _, size) = largest_unit(seconds, is_working_time);
        Self::new(&(seconds / size).to_string(), unit)
    }

    /// From the way that a document writes it, as in `4h`.
    pub fn of_text(text: &str, is_working_time: bool) -> Self {
        seconds_in(text).map_or(Self::new("", "h"), |seconds| Self::of_seconds(seconds, is_working_time))
    }

    /// The units to offer, each with its words. Seconds are offered only where they are in use.
    pub fn units(&self, is_working_time: bool) -> Vec<(&'static str, String)> {
        let offered = units(is_working_time).iter().rev().filter(|(unit, ..)| *unit != "s" || self.unit == "s");
        offered.map(|(unit, name, _)| (*unit, format!("{name}s"))).collect()
    }

    /// As a document writes it. `None` if it was left empty.
    pub fn written(&self) -> Result<Option<String>, String> {
        let amount = self.amount.trim();
        let written = format!("{amount}{}", self.unit);
        match seconds_in(&written) {
            _ if amount.is_empty() => Ok(None),
            Some(1..) if amount.bytes().all(|digit| digit.is_ascii_digit()) => Ok(Some(written)),
            _ => Err("Give the time as a whole number, from 1. For an hour and a half, give 90 minutes.".into()),
        }
    }
}

/// As in "4 working hours".
pub fn in_words(seconds: u64, is_working_time: bool) -> String {
    let (_, name, size) = largest_unit(seconds, is_working_time);
    counted(seconds / size, &if is_working_time { format!("working {name}") } else { name.into() })
}
