//! A mailbox's working hours. They are wall-clock times, so a night when the clocks change is an hour shorter or
//! longer.

use jiff::{civil::Date, tz::TimeZone};
use mailda_base::clock::Time;
use mailda_language::records::WEEKDAYS;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    time::Duration,
};

const MINUTES_A_DAY: u16 = 24 * 60;

/// When the team works.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `time_zone` and `weekly`")]
pub struct Hours {
    /// An IANA name, such as `Europe/Berlin`.
    pub time_zone: String,
    /// Each day's hours, such as `mon: ["09:00-17:00"]`. A day that is left out is off.
    pub weekly: BTreeMap<Weekday, Vec<Shift>>,
    /// Days off, such as 2026-12-25.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    holidays: BTreeSet<Holiday>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[schemars(!try_from)]
pub enum Weekday {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

impl Weekday {
    const ALL: [Self; 7] = [Self::Mon, Self::Tue, Self::Wed, Self::Thu, Self::Fri, Self::Sat, Self::Sun];
}

/// By way of a string, which gives a mistake under it its place.
impl TryFrom<String> for Weekday {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let place = WEEKDAYS.iter().position(|name| *name == text);
        place
            .map(|place| Self::ALL[place])
            .ok_or_else(|| format!("unknown day `{text}`, expected one of `{}`", WEEKDAYS.join("`, `")))
    }
}

/// From a time to a time. One that ends earlier than it starts ends on the next day.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Shift(Range<u16>);

impl TryFrom<String> for Shift {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let minutes = |clock: &str| {
            let (hours, minutes) = clock.trim().split_once(':')?;
            let (hours, minutes) =
                (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok().filter(|minutes| *minutes < 60)?);
            Some(u16::from(hours) * 60 + u16::from(minutes)).filter(|minutes| *minutes <= MINUTES_A_DAY)
        };
        match text.split_once(['-', '–']).and_then(|(start, end)| minutes(start).zip(minutes(end))) {
            Some((start, end)) if start != end && start < MINUTES_A_DAY => Ok(Self(start..end)),
            _ => Err(format!("`{text}` is no stretch of time, expected one like `09:00-17:00` or `00:00-24:00`")),
        }
    }
}

impl From<Shift> for String {
    fn from(Shift(Range { start, end }): Shift) -> Self {
        format!("{:02}:{:02}-{:02}:{:02}", start / 60, start % 60, end / 60, end % 60)
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
struct Holiday(#[schemars(with = "String")] Date);

impl TryFrom<String> for Holiday {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.trim().parse().map(Self).map_err(|_| format!("`{text}` is no day, expected one like `2026-12-25`"))
    }
}

impl From<Holiday> for String {
    fn from(Holiday(day): Holiday) -> Self {
        day.to_string()
    }
}

impl Hours {
    /// As for the Node's own zone: mail must not stop because this machine has lost it.
    pub fn zone(&self) -> TimeZone {
        TimeZone::get(&self.time_zone).unwrap_or(TimeZone::UTC)
    }

    pub fn holidays(&self) -> impl Iterator<Item = Date> {
        self.holidays.iter().map(|Holiday(day)| *day)
    }

    /// The stretches of work from `from` on, in order, with none overlapping.
    pub fn stretches(&self, from: Time) -> impl Iterator<Item = Range<Time>> {
        let zone = self.zone();
        let has_work = self.weekly.values().any(|shifts| !shifts.is_empty());
        let first = from.in_zone(&zone).date().yesterday().ok().filter(|_| has_work);
        let days = std::iter::successors(first, |day| day.tomorrow().ok());
        let mut reached = from;
        days.flat_map(move |day| self.shifts_on(day, &zone)).filter_map(move |shift| {
            let stretch = shift.start.max(reached)..shift.end;
            reached = reached.max(shift.end);
            (!stretch.is_empty()).then_some(stretch)
        })
    }

    fn shifts_on(&self, day: Date, zone: &TimeZone) -> Vec<Range<Time>> {
        let weekday = Weekday::ALL[usize::from(day.weekday().to_monday_zero_offset().unsigned_abs())];
        let at = |minutes: u16| {
            let day = if minutes < MINUTES_A_DAY { day } else { day.tomorrow().ok()? };
            let minutes = minutes % MINUTES_A_DAY;
            Time::on_the_clock(day.at((minutes / 60) as i8, (minutes % 60) as i8, 0, 0), zone)
        };
        let stretch = |Shift(Range { start, end }): &Shift| {
            Some(at(*start)?..at(if end < start { end + MINUTES_A_DAY } else { *end })?)
        };
        let shifts = self.weekly.get(&weekday).filter(|_| !self.holidays.contains(&Holiday(day)));
        let mut stretches = Vec::from_iter(shifts.into_iter().flatten().filter_map(stretch));
        stretches.sort_by_key(|stretch| stretch.start);
        stretches
    }

    /// `time` itself, if work is going on then.
    pub fn next_open(&self, time: Time) -> Time {
        self.stretches(time).next().map_or(time, |stretch| stretch.start)
    }

    pub fn between(&self, from: Time, to: Time) -> Duration {
        self.stretches(from).take_while(|it| it.start < to).map(|it| it.end.min(to).since(it.start)).sum()
    }

    /// When so much working time has passed.
    pub fn after(&self, from: Time, mut work: Duration) -> Time {
        for stretch in self.stretches(from) {
            match work.checked_sub(stretch.end.since(stretch.start)).filter(|left| !left.is_zero()) {
                Some(left) => work = left,
                None => return stretch.start.plus(work),
            }
        }
        from.plus(Duration::MAX)
    }
}

/// Measures many spans of working time, each by two searches.
pub struct Timesheet<'a> {
    hours: &'a Hours,
    covered: Range<Time>,
    /// Each with the work before it.
    stretches: Vec<(Range<Time>, Duration)>,
}

impl<'a> Timesheet<'a> {
    pub fn until(hours: &'a Hours, end: Time) -> Self {
        Self { hours, covered: end..end, stretches: Vec::new() }
    }

    pub fn between(&mut self, from: Time, to: Time) -> Duration {
        if from < self.covered.start {
            // Twice as far back as is needed, so that this is seldom done.
            self.covered.start = from.minus(self.covered.end.since(from));
            let stretches =
                self.hours.stretches(self.covered.start).take_while(|stretch| stretch.start < self.covered.end);
            let with_sum = |sum: &mut Duration, stretch: Range<Time>| {
                let before = std::mem::replace(sum, *sum + stretch.end.since(stretch.start));
                Some((stretch, before))
            };
            self.stretches = stretches.scan(Duration::ZERO, with_sum).collect();
        }
        self.worked_by(to).saturating_sub(self.worked_by(from))
    }

    fn worked_by(&self, time: Time) -> Duration {
        let begun = &self.stretches[..self.stretches.partition_point(|(stretch, _)| stretch.start <= time)];
        begun.last().map_or(Duration::ZERO, |(stretch, before)| *before + time.min(stretch.end).since(stretch.start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    const HOUR: Duration = Duration::from_secs(3600);

    fn berlin(weekly: serde_json::Value) -> Hours {
        serde_json::from_value(json!({"time_zone": "Europe/Berlin", "weekly": weekly, "holidays": ["2026-04-06"]}))
            .unwrap()
    }

    fn at(text: &str) -> Time {
        Time::parse(text).unwrap()
    }

    #[test]
    fn a_weekend_a_holiday_and_a_change_of_the_clocks_are_passed_over() {
        let hours = berlin(json!({"mon": ["13:00-17:00", "09:00-12:00"], "fri": ["09:00-15:00", "10:00-11:00"]}));
        // The clocks go forward on Sunday 29 March, and Monday 6 April is the holiday.
        assert_eq!(hours.after(at("2026-03-27T13:00:00Z"), 5 * HOUR), at("2026-03-30T12:00:00Z"));
        assert_eq!(hours.next_open(at("2026-04-03T13:00:00Z")), at("2026-04-10T07:00:00Z"));
        assert_eq!(hours.next_open(at("2026-03-30T07:00:00Z")), at("2026-03-30T07:00:00Z"));
    }

    #[test]
    fn a_night_shift_is_as_long_as_the_night() {
        let hours = berlin(json!({"sat": ["22:00-06:00"]}));
        let mut sheet = Timesheet::until(&hours, at("2027-01-01T00:00:00Z"));
        let worked = ["2026-10-24", "2026-06-06", "2026-03-28"].map(|day| at(&format!("{day}T00:00:00Z")));
        assert_eq!(worked.map(|from| sheet.between(from, from.plus(48 * HOUR))), [9 * HOUR, 8 * HOUR, 7 * HOUR]);
    }

    #[test]
    fn measuring_undoes_waiting() {
        let hours =
            berlin(json!({"sun": ["01:30-02:30", "02:45-24:00"], "mon": ["00:00-03:00"], "thu": ["20:00-04:00"]}));
        let mut sheet = Timesheet::until(&hours, at("2028-01-01T00:00:00Z"));
        for step in 1..400 {
            let from = at("2026-03-01T00:00:00Z").plus(step * HOUR * 17);
            let work = step * HOUR / 7;
            let work = Duration::from_secs(work.as_secs());
            assert_eq!(sheet.between(from, hours.after(from, work)), work);
        }
    }
}
