//! Dates and spans in texts. Whether a text is one is followed closely, and which one it is only if it is a literal.

use crate::{values::Symbolic, world::World};
use butler_ast::{MAX_INTEGER, host::seconds_in};
use mailda_language::days;
use mailda_logic::{Bit, Sum, Text};

/// A day that every month has.
const SURE_DAY: &str = "^[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])";
/// A thousand years from the present, there are still dates of four digits.
const MAX_SAFE_DAYS: u128 = 365_000;
const WHY: &str = "counts in days of the calendar, which are not followed.";

impl World {
    /// For a text that the Node reads off its clock.
    pub(crate) fn note_present(&self, date: Text) {
        self.dates.borrow_mut().insert(date, 0);
    }

    /// Whether it is so for certain, or else may be and usually is.
    fn is_so_or_may_be(&self, text: Text, [surely, perhaps]: [&str; 2], what: &str) -> Bit {
        let is_not = self.opaque_flag(&format!("{text:?} is no {what}"), &format!("may be no real {what}."));
        self.or(self.matches(text, surely), self.and(self.matches(text, perhaps), !is_not))
    }

    fn begins_with_a_date(&self, text: Text) -> Bit {
        match self.as_literal(text) {
            Some(literal) => days::add(&literal, 0).is_some().into(),
            None if self.dates.borrow().contains_key(&text) => Bit::TRUE,
            None => {
                let patterns = [&format!("{SURE_DAY}(?:$|[T ])"), "^[0-9]{4}-[0-9]{2}-[0-9]{2}(?:$|[T ])"];
                self.is_so_or_may_be(text, patterns, "date")
            }
        }
    }

    /// Whether a step takes it as its `until`.
    pub(crate) fn is_a_time(&self, text: Text) -> Bit {
        if self.dates.borrow().contains_key(&text) {
            return Bit::TRUE;
        }
        self.is_so_or_may_be(
            text,
            [&format!("{SURE_DAY}(?:[ T](?:[01][0-9]|2[0-3]):[0-5][0-9])?$"), "[0-9]{4}"],
            "time",
        )
    }

    /// Whether a step takes it as its `for`.
    pub(crate) fn is_a_span(&self, text: Text) -> Bit {
        match self.as_literal(text) {
            Some(literal) => seconds_in(&literal).is_some().into(),
            None => self.is_so_or_may_be(text, ["^[0-9]{1,6}[smhdw]$", r"[0-9]\s*[smhdwSMHDW]\s*$"], "span"),
        }
    }

    pub(super) fn days_between(&self, from: Text, to: Text) -> Symbolic {
        if let [Some(from), Some(to)] = [from, to].map(|text| self.as_literal(text)) {
            return days::between(&from, &to).map_or(self.null(), |days| self.integer(days.into()));
        }
        let days = self.opaque_integer(&format!("the days from {from:?} to {to:?}"), -MAX_INTEGER, WHY);
        self.or_null(self.and(self.begins_with_a_date(from), self.begins_with_a_date(to)), self.integer(days))
    }

    pub(super) fn add_days(&self, date: Text, days: &Sum) -> Symbolic {
        if let Some((date, days)) = self.as_literal(date).zip(days.as_constant()) {
            let later = i64::try_from(days).ok().and_then(|days| days::add(&date, days));
            return later.map_or(self.null(), |later| self.word(&later));
        }
        let name = format!("{days:?} days after {date:?}");
        let later = self.opaque_text(&name, WHY);
        let distance =
            self.dates.borrow().get(&date).zip(days.as_constant()).map(|(it, days)| it + days.unsigned_abs());
        let Some(distance) = distance.filter(|distance| *distance <= MAX_SAFE_DAYS) else {
            let is_past_the_calendar = self.opaque_flag(&name, WHY);
            return self.or_null(self.and(self.begins_with_a_date(date), !is_past_the_calendar), later);
        };
        self.with_text(later, |later| {
            self.dates.borrow_mut().insert(later, distance);
            self.text(later)
        })
    }
}
