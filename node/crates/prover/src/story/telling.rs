//! Sets a case up as a solver found it, and makes the event happen.

use super::{CaseState, Letter, Moment, Scripted, Story, span};
use crate::{
    desk::Desk,
    inputs::{case::Case, clock::times_to_try, customer::NO_MESSAGE, setting::Setting},
    play::record::Play,
    values::Symbolic,
    world::World,
};
use butler_ast::v2::Event;
use mailda_base::clock::Time;
use mailda_language::records::{Readable, RecordField, Type, v2};
use mailda_logic::Model;
use serde_json::{Map, Value};
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

pub(crate) struct Teller<'a> {
    pub(crate) world: &'a World,
    pub(crate) model: &'a Model<'a>,
    pub(crate) settings: &'a BTreeMap<String, Setting>,
    /// Of one event. The first is of the desk that is asked about.
    pub(crate) plays: &'a [(&'a Desk, &'a Play)],
    /// How many examples have been found before.
    pub(crate) number: usize,
}

impl<'a> Teller<'a> {
    pub(super) fn desk(&self) -> &'a Desk {
        self.plays[0].0
    }

    pub(super) fn play(&self) -> &'a Play {
        self.plays[0].1
    }

    pub(super) fn text(&self, value: Symbolic) -> Option<String> {
        self.world.concrete_text(value, self.model)
    }

    /// Someone to do what it does not matter who does.
    pub(super) fn member_of(&self, mailbox: &str) -> Option<String> {
        self.settings.get(mailbox)?.members.first().cloned()
    }

    pub(crate) fn story(&self) -> Story {
        let root = &self.play().root;
        let (start, time) = self.times();
        let mut event = self.event();
        let mut timeline = self.history(event.mail.as_ref());
        timeline.first_mut().filter(|_| event.mail.is_none()).unwrap_or(&mut event).customer = self.customer();
        self.start_the_clock(&mut timeline);
        event.hook =
            root.hook.as_ref().map(|hook| self.hook_call(hook, timeline.first().and_then(|it| it.mail.as_ref())));
        let mut gap = time.since(start).as_secs();
        // A shorter silence or target must not start its own Butlers first.
        let spans =
            self.plays.iter().flat_map(|(desk, _)| &desk.butlers).filter_map(|it| it.program.butler.trigger().idle);
        let mut butlers = self.plays.iter().flat_map(|(desk, _)| &desk.butlers);
        let may_fall_due = butlers.any(|it| it.program.butler.trigger().event == Event::CaseDue);
        let may_fall_silent = spans
            .into_iter()
            .any(|idle| Some(idle) != root.idle && Some(idle.waits_on_us) != root.idle.map(|it| !it.waits_on_us));
        if gap > 1 && (may_fall_silent || may_fall_due) {
            let last_second = u64::from(root.idle.is_some() || root.trigger == Event::CaseDue);
            timeline.push(Moment { quiet: true, after: Some(span(gap - last_second)), ..Moment::default() });
            gap = last_second;
        }
        let place = timeline.len();
        timeline.push(Moment { after: (gap > 0).then(|| span(gap)), ..event });
        timeline[0].away = self.members_who(|member| self.model.holds(self.world.is_away(member)));
        let mut busy =
            self.plays.iter().flat_map(|(_, play)| &play.busy).filter(|(_, is_busy)| self.model.holds(*is_busy));
        let busy = BTreeSet::from_iter(busy.by_ref().map(|(member, _)| member));
        timeline[0].busy = self.members_who(|member| busy.contains(member));
        timeline.extend(self.waits(time));
        let (at, answers) = (start.to_string(), self.answers());
        Story { at, answers, timeline, event: place, trigger: root.trigger, time, mailbox: root.mailbox.clone() }
    }

    /// What sets the event's customer apart from one of whom nothing is known.
    pub(super) fn customer(&self) -> Map<String, Value> {
        let (root, start) = (&self.play().root, &self.play().start);
        let earlier = self.text(start.history.requester_message).map(|_| &start.earlier);
        let message = start.mail.as_ref().or(earlier).map_or(NO_MESSAGE, |message| &message.name);
        let Type::Record(record) = v2::Customer::TYPE else { return Map::new() };
        let unusual = |field: &RecordField| {
            let place = (self.desk().mailbox(&root.mailbox)?, &self.settings[&root.mailbox]);
            let value = self.world.of_customer(field.name, (message, 0), place)?;
            let value = self.world.concrete(value, self.model).filter(|value| !value.is_null() && *value != 1)?;
            Some((field.name.into(), value))
        };
        record.fields.iter().filter_map(unusual).collect()
    }

    fn members_who(&self, fits: impl Fn(&String) -> bool) -> Vec<String> {
        let members = BTreeSet::from_iter(self.desk().mailboxes.iter().flat_map(|mailbox| &mailbox.members));
        members.into_iter().filter(|member| fits(member)).cloned().collect()
    }

    pub(super) fn state(&self, case: &Case) -> CaseState {
        let (world, model) = (self.world, self.model);
        let field = |(name, field): (&String, &crate::inputs::case::FieldValue)| {
            world.concrete(field.value, model).filter(|value| !value.is_null()).map(|value| (name.clone(), value))
        };
        CaseState {
            closed: model.holds(case.is_closed),
            assignee: self.text(case.holder),
            folder: self.text(case.folder).filter(|folder| folder != "inbox"),
            labels: world.concrete_labels(&case.labels, model),
            fields: case.fields.iter().filter_map(field).collect(),
            changed_by_agent: model.holds(case.is_changed_by_agent),
        }
    }

    /// What has happened on the case before the event. `next` is the event's own message, if it has one.
    fn history(&self, next: Option<&Letter>) -> Vec<Moment> {
        let (model, root, start) = (self.model, &self.play().root, &self.play().start);
        if model.holds(start.is_new_case) {
            return Vec::new();
        }
        let mailbox =
            self.text(start.word).filter(|_| root.trigger == Event::CaseRouted).unwrap_or(root.mailbox.clone());
        let is_by_requester = model.holds(start.is_requester);
        let sender = next.and_then(Letter::sender);
        let mut letter = self.letter(
            &start.earlier,
            &mailbox,
            sender.filter(|_| is_by_requester).or(next.map(|_| "noah@example.org")),
        );
        if let Some(other) = sender.filter(|_| !is_by_requester) {
            letter.headers.insert("Cc".into(), other.into());
        }
        if root.trigger == Event::CaseRouted {
            letter.envelope_to = Some(mailbox.clone());
        }
        let is_answered = model.holds(start.history.is_answered) || model.holds(start.history.has_pending_send);
        // Only a Butler can leave a Butler's reply, so then the first message has its usual effect.
        let mut first = Moment { quiet: !model.holds(start.history.butler_replied), ..Moment::default() };
        let mut second = Moment { quiet: true, ..Moment::default() };
        if self.text(start.history.requester_message).is_some() {
            first.mail = Some(letter);
            second.answered_by = self.member_of(&mailbox).filter(|_| is_answered);
        } else if is_answered {
            let to = letter.sender().map(|to| ("To".into(), to.into()));
            let (from, body) = (Some(mailbox.clone()), "Hello, may we help?".into());
            let headers = to.into_iter().collect();
            first.sent = Some(Letter {
                from,
                body,
                headers,
                subject: letter.subject,
                envelope_to: Some(mailbox),
                ..Letter::default()
            });
        } else {
            letter.headers.insert("Auto-Submitted".into(), "auto-generated".into());
            first.mail = Some(letter);
        }
        let before = match root.trigger {
            Event::MailReceived | Event::CaseIdle | Event::CaseDue | Event::CaseRated | Event::Hook => {
                let state = self.state(&start.case);
                CaseState { closed: state.closed || model.holds(start.reopens), ..state }
            }
            trigger => CaseState { closed: trigger == Event::CaseReopened, ..CaseState::default() },
        };
        second.becomes = Some(before).filter(|state| *state != CaseState::default() || !first.quiet);
        if first.quiet {
            return vec![Moment { answered_by: second.answered_by, becomes: second.becomes, ..first }];
        }
        vec![first, second]
    }

    fn event(&self) -> Moment {
        let (root, start) = (&self.play().root, &self.play().start);
        if let Some(mail) = &start.mail {
            let reply = !self.model.holds(start.is_new_case);
            return Moment {
                mail: Some(Letter { reply, ..self.letter(mail, &root.mailbox, None) }),
                ..Moment::default()
            };
        }
        let actor = self.text(start.actor);
        let state = self.state(&start.case);
        let mut moment = Moment::default();
        let mut by_itself = CaseState::default();
        match root.trigger {
            Event::MailSent => moment.answered_by = actor,
            Event::MailBounced => moment.bounces = true,
            Event::CaseAssigned => {
                by_itself.assignee = state.assignee.clone();
                moment.by = actor.filter(|actor| Some(actor) != state.assignee.as_ref());
                moment.assigned_to = state.assignee.clone();
            }
            Event::CaseClosed => (moment.closed_by, by_itself.closed) = (actor, true),
            Event::CaseReopened => moment.reopened_by = actor,
            Event::CaseLabeled => {
                let second = self.text(start.sibling.1).filter(|_| self.model.holds(start.sibling.0));
                by_itself.labels = Vec::from_iter(self.text(start.word).into_iter().chain(second));
                (moment.by, moment.labeled) = (actor, by_itself.labels.clone());
            }
            Event::CaseRouted => (moment.by, moment.routed_to) = (actor, Some(root.mailbox.clone())),
            Event::Manual => (moment.by, moment.run) = (actor, root.only.clone()),
            Event::CaseRated => {
                let part =
                    |name: &str| Some((name.into(), self.world.concrete(self.world.of_rating(name)?, self.model)?));
                let rated =
                    ["score", "comment"].into_iter().filter_map(part).filter(|(_, it): &(_, Value)| !it.is_null());
                return Moment { rated: rated.collect(), ..moment };
            }
            _ => return moment,
        }
        Moment { becomes: Some(state).filter(|state| *state != by_itself), ..moment }
    }

    /// `first` is the requester's message.
    fn hook_call(&self, hook: &str, first: Option<&Letter>) -> Scripted {
        let start = &self.play().start;
        let mut with = self.world.concrete(start.payload, self.model).unwrap_or_default();
        let path = self.desk().hooks.get(hook).and_then(|hook| hook.correspondent.as_ref());
        let requester = first.and_then(|letter| letter.envelope_from.as_deref().or(letter.sender()));
        if let Some((path, requester)) = path.zip(requester).filter(|_| self.model.holds(start.is_about_requester)) {
            let place = path.split('.').fold(&mut with, |owner, key| {
                if !owner.is_object() {
                    *owner = serde_json::json!({});
                }
                &mut owner[key]
            });
            *place = requester.into();
        }
        Scripted { to: hook.into(), with, status: None }
    }

    /// When the timeline begins, and when the event happens.
    fn times(&self) -> (Time, Time) {
        let (world, model, zone) = (self.world, self.model, &self.desk().time_zone);
        let (root, start) = (&self.play().root, &self.play().start);
        let mailboxes = self.plays.iter().flat_map(|(desk, _)| &desk.mailboxes);
        let all_hours = Vec::from_iter(mailboxes.filter_map(|mailbox| mailbox.profile.hours.as_ref()));
        let [fits_event, fits_earlier] =
            [&start.clock, &start.earlier.clock].map(|it| world.time_fits(it, &all_hours, zone, model));
        let dates = [&start.clock, &start.earlier.clock].map(|clock| model.text(clock.date).parse().ok());
        let named =
            BTreeSet::from_iter(all_hours.iter().flat_map(|hours| hours.holidays()).chain(dates.into_iter().flatten()));
        let named = Vec::from_iter(named);
        let times = || times_to_try(&named, zone);

        let waited = [start.case.exchange.seconds_since_answer, start.case.exchange.seconds_unanswered];
        let waited = waited.into_iter().find_map(|seconds| world.concrete(seconds, model)?.as_u64());
        let gap = Duration::from_secs(waited.filter(|_| !model.holds(start.is_new_case)).unwrap_or(0));
        let profile = self.desk().mailbox(&root.mailbox).map(|mailbox| &mailbox.profile);
        let until_due = self.timed_tier().map(|(_, wait)| wait);
        let around = |time: Time| match (root.idle, until_due, profile) {
            (_, Some(wait), Some(profile)) => (time, profile.time_after(time, wait, !wait.is_zero())),
            (Some(idle), _, Some(profile)) => {
                (time, profile.time_after(time, Duration::from_secs(idle.seconds), idle.working))
            }
            _ => (time.minus(gap), time),
        };
        let together = times().map(around).find(|(earlier, event)| fits_event(*event) && fits_earlier(*earlier));
        together.unwrap_or_else(|| {
            let usual = times().next().unwrap_or(Time::from_seconds(0));
            let event = times().find(|time| fits_event(*time)).unwrap_or(usual);
            let weeks_before = times().map(|time| time.minus(Duration::from_secs(14 * 24 * 3600)));
            (times().chain(weeks_before).find(|time| *time <= event && fits_earlier(*time)).unwrap_or(event), event)
        })
    }

    fn answers(&self) -> Vec<Scripted> {
        let mut scripted = BTreeMap::new();
        for (to, answers) in self.plays.iter().flat_map(|(_, play)| &play.answers) {
            for (number, answer) in answers.iter().filter(|(_, answer)| self.model.holds(answer.is_asked_for)) {
                let statuses = [(answer.is_lost, 500), (answer.fails, 400), (answer.is_not_found, 404)];
                let status = statuses.into_iter().find(|(holds, _)| self.model.holds(*holds)).map(|(_, status)| status);
                let with =
                    self.world.concrete(answer.value, self.model).filter(|_| status.is_none()).unwrap_or_default();
                scripted.entry((to, number)).or_insert(Scripted { to: to.clone(), with, status });
            }
        }
        scripted.into_values().collect()
    }
}

impl Letter {
    /// The address in its From.
    pub fn sender(&self) -> Option<&str> {
        let from = self.from.as_deref()?;
        Some(from.rsplit_once('<').map_or(from, |(_, address)| address.trim_end_matches('>')))
            .filter(|it| !it.is_empty())
    }
}
