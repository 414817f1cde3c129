//! Which clocks a case has, and when each is due.
//!
//! Answers are read anew from the case's events each time, since a send can still be cancelled or fail. A clock itself
//! keeps only what routing and merging would lose: where it started, and when its case was put away.

use crate::profile::Profile;
use contract::Target;
use mailda_base::clock::Time;
use runtime_ids::{MailboxId, MessageId};
use std::time::Duration;

/// From a time until another, or until now.
type Stop = (Time, Option<Time>);

#[derive(Clone, Debug, PartialEq)]
pub struct Clock {
    pub target: Target,
    /// The message that started it.
    pub message: MessageId,
    /// Whose targets and hours it goes by, wherever its case is routed.
    pub mailbox: MailboxId,
    pub started_at: Time,
    /// While its case was closed or archived.
    pub stops: Vec<Stop>,
    /// Its message was put away unanswered, and the customer has since written anew.
    pub is_dropped: bool,
    /// `None` while it stands still, and once it has ended.
    pub running_since: Option<Time>,
    /// `None` if it stands still with time left.
    pub due_at: Option<Time>,
    /// When the answer was given, or the case was closed.
    pub ended_at: Option<Time>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Happening {
    /// Nothing was promised about a message that is history.
    Asked {
        message: MessageId,
        is_history: bool,
    },
    Answered,
    PutAway,
    BroughtBack,
}

#[derive(Clone, Copy)]
pub struct Moment {
    pub at: Time,
    pub what: Happening,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CaseStatus {
    /// A snoozed case is this too, since the customer is still waiting.
    Open,
    Closed,
    Archived,
    Quarantined,
}

pub struct Situation<'a> {
    /// In the order of the case's events.
    pub moments: &'a [Moment],
    pub standing: CaseStatus,
    pub tier: Option<&'a str>,
    pub mailbox: MailboxId,
    /// The case's mailbox first, and then any other that its clocks go by.
    pub profiles: &'a [(MailboxId, Profile)],
    pub now: Time,
}

/// Gives the clocks that the case now has. One that has ended keeps its outcome, whatever becomes of tiers and targets.
pub fn update(mut clocks: Vec<Clock>, situation: &Situation) -> Vec<Clock> {
    clocks.sort_by_key(|clock| (clock.started_at, clock.message));
    let mut updated: Vec<Clock> = Vec::new();
    for clock in clocks.into_iter().filter_map(|clock| situation.advance(clock)) {
        // A merge brings two clocks for one target together, and the earlier one stays.
        let is_a_rival = |other: &Clock| other.is_current() && other.target == clock.target;
        if !(clock.is_current() && updated.iter().any(is_a_rival)) {
            updated.push(clock);
        }
    }
    if situation.standing == CaseStatus::Open {
        let new = [situation.new_answer_clock(&updated), situation.new_close_clock(&updated)];
        updated.extend(new.into_iter().flatten().filter_map(|clock| situation.advance(clock)));
    }
    updated
}

impl Clock {
    /// A case has one clock for closing, which goes on if it is reopened.
    fn is_current(&self) -> bool {
        self.target == Target::Close || (self.ended_at.is_none() && !self.is_dropped)
    }

    fn stopped_since(&self) -> Option<Time> {
        self.stops.last().filter(|(_, until)| until.is_none()).map(|(from, _)| *from)
    }

    fn set_stopped(&mut self, is_stopped: bool, at: Time) {
        match self.stops.last_mut() {
            Some((_, until @ None)) => *until = (!is_stopped).then_some(at),
            _ => self.stops.extend(is_stopped.then_some((at, None))),
        }
    }

    /// When only `left` of its time is left. `None` unless it runs.
    pub fn time_with(&self, left: Duration, profile: &Profile) -> Option<Time> {
        let (since, due_at) = self.running_since.zip(self.due_at)?;
        Some(match profile.working_time(since, due_at).checked_sub(left).filter(|work| !work.is_zero()) {
            _ if left.is_zero() => due_at,
            Some(work) => profile.time_after(since, work, true),
            None => since.min(due_at),
        })
    }

    /// Works out when `allowance` is used up, with none of it used during `stops`.
    fn set_due(&mut self, mut stops: Vec<Stop>, allowance: Duration, profile: &Profile) {
        stops.sort();
        let (mut since, mut left) = (self.started_at, allowance);
        self.due_at = None;
        for (from, until) in stops {
            match left.checked_sub(profile.working_time(since, from.max(since))) {
                Some(rest) => left = rest,
                None => self.due_at = self.due_at.or_else(|| Some(profile.time_after(since, left, true))),
            }
            let Some(until) = until else {
                self.running_since = None;
                return;
            };
            since = since.max(until);
        }
        self.due_at = self.due_at.or_else(|| Some(profile.time_after(since, left, true)));
        self.running_since = self.ended_at.is_none().then_some(since);
    }
}

impl Situation<'_> {
    fn place_of(&self, wanted: MessageId) -> Option<usize> {
        self.moments.iter().position(|it| matches!(it.what, Happening::Asked { message, .. } if message == wanted))
    }

    /// The first place that the clock has not covered. A dropped one covers all that was put away with its message.
    fn place_after(&self, clock: &Clock) -> Option<usize> {
        let put_away_at = clock.stopped_since().filter(|_| clock.is_dropped);
        let last_put_away = put_away_at.and_then(|stop| self.moments.iter().rposition(|it| it.at < stop));
        self.place_of(clock.message).max(last_put_away).map(|place| place + 1)
    }

    /// The place of the last message that came to the case while it was put away.
    fn last_fresh_start(&self) -> Option<usize> {
        let is_one =
            |pair: &[Moment]| pair[0].what == Happening::PutAway && matches!(pair[1].what, Happening::Asked { .. });
        self.moments.windows(2).rposition(is_one).map(|place| place + 1)
    }

    /// `None` if the case should no longer have it.
    fn advance(&self, mut clock: Clock) -> Option<Clock> {
        let place = self.place_of(clock.message)?;
        let since = &self.moments[place..];
        let ended_at = match clock.target {
            _ if clock.is_dropped => return Some(clock),
            Target::Close => (self.standing == CaseStatus::Closed).then(|| clock.ended_at.unwrap_or(self.now)),
            _ => since.iter().find(|it| it.what == Happening::Answered).map(|it| it.at),
        };
        if ended_at.is_some() && ended_at == clock.ended_at {
            return Some(clock);
        }
        // Spam is owed nothing. If it is restored, its clocks start again from its message.
        if self.standing == CaseStatus::Quarantined {
            return None;
        }
        let fresh_start = self.last_fresh_start().filter(|fresh| *fresh > place).map(|fresh| self.moments[fresh].at);
        let is_overtaken = clock.stopped_since().zip(fresh_start).is_some_and(|(stop, fresh)| fresh >= stop);
        if is_overtaken && clock.target != Target::Close && ended_at.is_none() {
            return Some(Clock { is_dropped: true, ..clock });
        }
        clock.ended_at = ended_at;
        clock.set_stopped(self.standing != CaseStatus::Open, self.now);
        let (_, profile) = self.profiles.iter().find(|(id, _)| *id == clock.mailbox).or(self.profiles.first())?;
        let waits = if clock.target == Target::Close { waits_for_the_customer(since) } else { Vec::new() };
        clock.set_due([clock.stops.clone(), waits].concat(), profile.allowance(self.tier, clock.target)?, profile);
        Some(clock)
    }

    /// For the oldest message that waits for an answer, unless a clock times that wait already.
    fn new_answer_clock(&self, clocks: &[Clock]) -> Option<Clock> {
        let for_answers = || clocks.iter().filter(|clock| clock.target != Target::Close);
        if for_answers().any(Clock::is_current) {
            return None;
        }
        let last_answer = self.moments.iter().rposition(|it| it.what == Happening::Answered);
        let after_the_others = for_answers().filter_map(|clock| self.place_after(clock)).max();
        let target = if last_answer.is_some() { Target::NextAnswer } else { Target::FirstAnswer };
        self.started_from(last_answer.max(after_the_others).max(self.last_fresh_start()).unwrap_or(0), target)
    }

    fn new_close_clock(&self, clocks: &[Clock]) -> Option<Clock> {
        let has_one = clocks.iter().any(|clock| clock.target == Target::Close);
        self.started_from(self.last_fresh_start().unwrap_or(0), Target::Close).filter(|_| !has_one)
    }

    /// By the first message from that place on.
    fn started_from(&self, place: usize, target: Target) -> Option<Clock> {
        let mut moments = self.moments[place..].iter();
        let (message, started_at) = moments.find_map(|it| match it.what {
            Happening::Asked { message, is_history: false } => Some((message, it.at)),
            _ => None,
        })?;
        let (mailbox, stops, (running_since, due_at, ended_at)) = (self.mailbox, Vec::new(), Default::default());
        let mut clock =
            Clock { target, message, mailbox, started_at, stops, is_dropped: false, running_since, due_at, ended_at };
        for moment in moments.filter(|it| matches!(it.what, Happening::PutAway | Happening::BroughtBack)) {
            clock.set_stopped(moment.what == Happening::PutAway, moment.at);
        }
        Some(clock)
    }
}

/// From each answer to the next message.
fn waits_for_the_customer(moments: &[Moment]) -> Vec<Stop> {
    let mut waits: Vec<Stop> = Vec::new();
    for Moment { at, what } in moments {
        match (what, waits.last_mut()) {
            (Happening::Asked { .. }, Some((_, until @ None))) => *until = Some(*at),
            (Happening::Answered, None | Some((_, Some(_)))) => waits.push((*at, None)),
            _ => {}
        }
    }
    waits
}
