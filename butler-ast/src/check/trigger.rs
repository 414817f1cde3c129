//! A Butler's `trigger`.

use super::reader::Reader;
use crate::{
    dialect::Dialect,
    duration::{SPAN_RULE, positive_seconds_in},
    source::{Item, Value},
    trigger::{DEFAULT_PRIORITY, Event, Hook, Idle, Trigger, V1_EVENT},
};
use std::collections::HashSet;

/// The trigger, and its mailboxes.
pub(super) fn read<'t>(
    dialect: Dialect,
    reader: &mut Reader,
    value: Option<Value<'t>>,
) -> Option<(Trigger, Vec<Value<'t>>)> {
    let mut trigger = Trigger {
        event: Event::MailReceived,
        events: vec![Event::MailReceived],
        when: None,
        priority: DEFAULT_PRIORITY,
        idle: None,
        before: 0,
        hook: None,
    };
    if dialect == Dialect::V1 {
        let [event, mailbox] = reader.object(value, "`trigger`", ["event", "mailbox"]);
        reader.one_of(event, &[V1_EVENT]);
        return reader.text(mailbox).and(mailbox).map(|mailbox| (trigger, vec![mailbox]));
    }
    let keys = ["event", "mailbox", "when", "priority", "before", "connector", "hook", "for", "waitingOn", "working"];
    let [event, mailbox, when, priority, before, connector, hook, idle @ ..] =
        reader.object_with_required(2, value, "`trigger`", keys);
    let events = event.and_then(|event| read_events(reader, event));
    let mailboxes = mailbox.and_then(|mailbox| read_mailboxes(reader, mailbox));
    trigger.when = reader.text(when).map(String::from);
    let number =
        |value: Value| if let Item::Integer(number) = value.item() { u64::try_from(*number).ok() } else { None };
    trigger.priority = reader
        .require(priority, "a whole number from 0", |value| number(value).is_some())
        .and_then(number)
        .unwrap_or(DEFAULT_PRIORITY);
    trigger.events = events?;
    trigger.event = *trigger.events.first()?;
    if trigger.event == Event::CaseDue {
        let seconds = |value: Value| positive_seconds_in(value.text()?);
        trigger.before = reader.require(before, SPAN_RULE, |it| seconds(it).is_some()).and_then(seconds).unwrap_or(0);
    } else if let Some(stray) = before {
        reader.fault(stray.key(), "only `case.due` takes `before`".into(), "Remove it.".into());
    }
    if trigger.event == Event::Hook {
        trigger.hook = Some(read_hook(reader, value?, [connector, hook])?);
    } else if let Some(stray) = connector.or(hook) {
        let what = format!("only the event `hook` takes `{}`", stray.key().text()?);
        reader.fault(stray.key(), what, "Remove it, or write `event: hook`.".into());
    }
    if trigger.event == Event::CaseIdle {
        trigger.idle = Some(read_idle(reader, value?, idle)?);
    } else if let Some(stray) = idle.into_iter().flatten().next() {
        let what = format!("only `case.idle` takes `{}`", stray.key().text()?);
        reader.fault(stray.key(), what, "Remove it. To let time pass in a run, use a `wait` step.".into());
    }
    Some((trigger, mailboxes?))
}

fn read_events(reader: &mut Reader, given: Value) -> Option<Vec<Event>> {
    let listed = if matches!(given.item(), Item::List(1..)) { given.children().collect() } else { vec![given] };
    let names = Vec::from_iter(Event::ALL.iter().map(|event| event.as_str()));
    let mut events = Vec::new();
    for &value in &listed {
        let event = Event::ALL[reader.one_of(Some(value), &names)?];
        if events.contains(&event) {
            reader.fault(value, "this event is listed twice".into(), "Remove one.".into());
            return None;
        }
        if listed.len() > 1 && !event.can_be_listed() {
            let what = format!("`{}` cannot be one of several events", event.as_str());
            reader.fault(value, what, "Give it a Butler of its own.".into());
            return None;
        }
        events.push(event);
    }
    Some(events)
}

fn read_mailboxes<'t>(reader: &mut Reader, given: Value<'t>) -> Option<Vec<Value<'t>>> {
    let is_an_address = |value: Value| value.text().is_some_and(|text| !text.is_empty());
    let is_a_list = |value: Value| matches!(value.item(), Item::List(1..)) && value.children().all(is_an_address);
    reader.require(Some(given), "an address, or a list of them", |value| is_an_address(value) || is_a_list(value))?;
    let mailboxes = if given.is_list() { given.children().collect() } else { vec![given] };
    let mut seen = HashSet::new();
    for repeated in mailboxes.iter().filter(|value| !seen.insert(value.text().map(|it| it.trim().to_lowercase()))) {
        reader.fault(*repeated, "this mailbox is listed twice".into(), "Remove one.".into());
    }
    Some(mailboxes)
}

fn read_hook(reader: &mut Reader, trigger: Value, names: [Option<Value>; 2]) -> Option<Hook> {
    if names.iter().any(Option::is_none) {
        let fix = "Add them, as in `connector: shop` and `hook: shipped`.";
        reader.fault(trigger.key(), "the event `hook` needs `connector` and `hook`".into(), fix.into());
    }
    let [connector, name] = names.map(|name| reader.text(name));
    Some(Hook { connector: connector?.into(), name: name?.into() })
}

fn read_idle(reader: &mut Reader, trigger: Value, [span, side, working]: [Option<Value>; 3]) -> Option<Idle> {
    if span.is_none() || side.is_none() {
        let fix = "Add them, as in `for: 4h` and `waitingOn: us`.";
        reader.fault(trigger.key(), "`case.idle` needs `for` and `waitingOn`".into(), fix.into());
    }
    let seconds = |value: Value| positive_seconds_in(value.text()?);
    let span = reader.require(span, SPAN_RULE, |value| seconds(value).is_some());
    let side = reader.one_of(side, &["us", "them"]);
    let working = reader.require(working, "`true` or `false`", |value| matches!(value.item(), Item::Bool(_)));
    let working = working.is_some_and(|value| matches!(value.item(), Item::Bool(true)));
    Some(Idle { seconds: seconds(span?)?, waits_on_us: side? == 0, working })
}
