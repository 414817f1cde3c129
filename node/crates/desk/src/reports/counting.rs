//! Adds sheets up, for the whole and for each group.

use super::{
    Grouping, Question,
    sheet::{Bundle, Fact, ReplyOutcome, Sheet},
};
use contract::response::{ButlerReplies, Durations, Figures, Group, parts};
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use jiff::tz::TimeZone;
use mailda_base::clock::Time;
use mailda_cases::ratings::LEAST_GOOD_SCORE;
use std::{collections::BTreeMap, ops::Range};

#[derive(Default)]
struct Tally {
    received: u64,
    opened: u64,
    backlog: u64,
    seconds_to_answer: Vec<u64>,
    seconds_to_close: Vec<u64>,
    met: u64,
    missed: u64,
    scores: Vec<u8>,
}

/// A place in the counter's names, or `None` for the cases that have no key.
type Key = Option<usize>;

pub(super) struct Counter<'a> {
    question: &'a Question,
    now: Time,
    zone: TimeZone,
    names: IndexSet<String, RandomState>,
    /// By when each day ends: when it begins, and its key.
    days: BTreeMap<Time, (Time, Key)>,
    whole: Tally,
    groups: IndexMap<(Key, Key), Tally, RandomState>,
    replies: BTreeMap<String, parts::ButlerReplies>,
}

impl<'a> Counter<'a> {
    pub(super) fn new(question: &'a Question, now: Time, zone: TimeZone) -> Self {
        let (names, days, whole, groups, replies) = Default::default();
        Self { question, now, zone, names, days, whole, groups, replies }
    }

    pub(super) fn add(&mut self, sheet: &Sheet) {
        let may_read = self.question.readable.contains(&sheet.mailbox);
        sheet.bundles.iter().for_each(|bundle| self.add_bundle(bundle, may_read));
        for (butler, fates) in &sheet.replies {
            let mut fates = fates.iter().filter(|(at, _)| self.question.period.contains(at)).peekable();
            if fates.peek().is_none() {
                continue;
            }
            let (proposed, unattended, released, edited, cancelled) = Default::default();
            let none =
                parts::ButlerReplies { butler: (*butler).into(), proposed, unattended, released, edited, cancelled };
            let replies = self.replies.entry((*butler).into()).or_insert(none);
            for (_, fate) in fates {
                replies.proposed += 1;
                match fate {
                    ReplyOutcome::Undecided => {}
                    ReplyOutcome::Unattended => replies.unattended += 1,
                    ReplyOutcome::Released => replies.released += 1,
                    ReplyOutcome::Edited => replies.edited += 1,
                    ReplyOutcome::Cancelled => replies.cancelled += 1,
                }
            }
        }
    }

    fn add_bundle(&mut self, bundle: &Bundle, may_read: bool) {
        let Question { period, groupings, .. } = self.question;
        let is_by_day = groupings.contains(&Grouping::Day);
        // The facts are in order of time, so their groups stay the same for a day or for good.
        let (mut groups, mut hold_until) = (Vec::new(), Time(i64::MIN));
        for (at, fact) in bundle.facts.iter() {
            let is_in_period = period.contains(&at);
            let counts = match fact {
                Fact::Backlog => true,
                Fact::Closed { closed_again_at, .. } => {
                    is_in_period && closed_again_at.is_none_or(|it| it >= period.end)
                }
                Fact::Missed => is_in_period && at < self.now,
                Fact::Rated { .. } => is_in_period && may_read,
                Fact::Received | Fact::Opened { .. } | Fact::Met => is_in_period,
            };
            if !counts {
                continue;
            }
            self.whole.add(fact);
            // A day outside the period has no row.
            if groupings.is_empty() || (is_by_day && !is_in_period) {
                continue;
            }
            if at >= hold_until {
                let (day, end) = if is_by_day { self.day_of(at) } else { (None, Time(i64::MAX)) };
                (groups, hold_until) = (self.groups_of(bundle, day), end);
            }
            groups.iter().for_each(|group| self.groups[*group].add(fact));
        }
    }

    fn key(&mut self, name: &str) -> Key {
        Some(self.names.get_index_of(name).unwrap_or_else(|| self.names.insert_full(name.into()).0))
    }

    /// With when it ends.
    fn day_of(&mut self, at: Time) -> (Key, Time) {
        let later_days = Range { start: Time(at.0 + 1), end: Time(i64::MAX) };
        if let Some((end, (_, key))) = self.days.range(later_days).next().filter(|(_, (start, _))| *start <= at) {
            return (*key, *end);
        }
        let date = at.in_zone(&self.zone).date();
        let start_of = |day: jiff::civil::Date| Time::on_the_clock(day.at(0, 0, 0, 0), &self.zone);
        let start = start_of(date).unwrap_or(at);
        let end = date.tomorrow().ok().and_then(start_of).unwrap_or(Time(i64::MAX));
        let key = self.key(&date.to_string());
        self.days.insert(end, (start, key));
        (key, end)
    }

    /// The places of the groups that a bundle's facts of one day count in.
    fn groups_of(&mut self, bundle: &Bundle, day: Key) -> Vec<usize> {
        let question = self.question;
        let [firsts, seconds] = [0, 1].map(|place| match question.groupings.get(place).map(Grouping::dimension) {
            None => vec![None],
            Some(None) => vec![day],
            Some(Some(wanted)) => {
                let keys =
                    Vec::from_iter(bundle.keys.iter().filter(|(by, _)| *by == wanted).map(|(_, it)| self.key(it)));
                if keys.is_empty() { vec![None] } else { keys }
            }
        });
        let place_of = |pair| {
            let entry = self.groups.entry(pair);
            let place = entry.index();
            entry.or_default();
            place
        };
        firsts.iter().flat_map(|first| seconds.iter().map(|second| (*first, *second))).map(place_of).collect()
    }

    pub(super) fn finish(self) -> (Figures, Vec<Group>, Vec<ButlerReplies>) {
        let name = |key: Key| key.map(|place| self.names[place].clone());
        let group = |((first, second), tally): (_, Tally)| {
            parts::Group { key: name(first), then_key: name(second), figures: tally.into_figures() }.into()
        };
        let mut groups: Vec<Group> = self.groups.into_iter().map(group).collect();
        groups.sort_by(|one, other| (&one.key, &one.then_key).cmp(&(&other.key, &other.then_key)));
        (self.whole.into_figures(), groups, self.replies.into_values().map(Into::into).collect())
    }
}

impl Tally {
    fn add(&mut self, fact: Fact) {
        match fact {
            Fact::Received => self.received += 1,
            Fact::Opened { answered_in } => {
                self.opened += 1;
                self.seconds_to_answer.extend(answered_in);
            }
            Fact::Closed { took, .. } => self.seconds_to_close.push(took),
            Fact::Backlog => self.backlog += 1,
            Fact::Met => self.met += 1,
            Fact::Missed => self.missed += 1,
            Fact::Rated { score } => self.scores.push(score),
        }
    }

    fn into_figures(self) -> Figures {
        let Self { received, opened, backlog, seconds_to_answer, seconds_to_close, met, missed, scores } = self;
        let closed = seconds_to_close.len() as u64;
        let first_response = durations(seconds_to_answer);
        let time_to_close = durations(seconds_to_close);
        let targets = parts::TargetFigures { met, missed, percent: percent(met, met + missed) }.into();
        let count = scores.len() as u64;
        let good = scores.iter().filter(|score| **score >= LEAST_GOOD_SCORE).count() as u64;
        let sum: f64 = scores.into_iter().map(f64::from).sum();
        let average = (count > 0).then(|| (sum / count as f64 * 100.0).round() / 100.0);
        let ratings = parts::RatingFigures { count, average, percent_good: percent(good, count) }.into();
        parts::Figures { received, opened, closed, backlog, first_response, time_to_close, targets, ratings }.into()
    }
}

/// Rounded down, so that 100 means all.
fn percent(part: u64, whole: u64) -> Option<f64> {
    (part * 1000).checked_div(whole).map(|tenths| tenths as f64 / 10.0)
}

/// By nearest rank, so that each figure is a time that some case took.
fn durations(mut seconds: Vec<u64>) -> Durations {
    let cases = seconds.len();
    let mut percentile = |percent: usize| {
        (cases * percent).div_ceil(100).checked_sub(1).map(|rank| *seconds.select_nth_unstable(rank).1)
    };
    parts::Durations { cases: cases as u64, median_seconds: percentile(50), p90_seconds: percentile(90) }.into()
}
