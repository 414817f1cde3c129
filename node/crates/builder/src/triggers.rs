//! What can start a rule, in the words of its form.

use butler_ast::v2::{Event, Trigger};

/// One choice under "When".
#[derive(Debug, PartialEq)]
pub struct When {
    pub key: &'static str,
    pub event: Event,
    /// For a silence, whether it is the team that has not answered.
    pub waits_on_us: Option<bool>,
    /// It follows the word "when".
    pub words: &'static str,
}

const fn when(event: Event, words: &'static str) -> When {
    When { key: event.as_str(), event, waits_on_us: None, words }
}

const fn silence(key: &'static str, waits_on_us: bool, words: &'static str) -> When {
    When { key, event: Event::CaseIdle, waits_on_us: Some(waits_on_us), words }
}

pub const ALL: &[When] = &[
    when(Event::MailReceived, "a message arrives"),
    silence("unanswered", true, "a customer has waited for our answer"),
    silence("silent", false, "a customer has been silent since our answer"),
    when(Event::CaseDue, "a target is due"),
    when(Event::CaseRated, "a customer rates a case"),
    when(Event::CaseLabeled, "a case gets a label"),
    when(Event::CaseAssigned, "a case is given to someone"),
    when(Event::CaseClosed, "a case is closed"),
    when(Event::CaseReopened, "a case is reopened"),
    when(Event::CaseRouted, "a case is moved here from another mailbox"),
    when(Event::MailSent, "a colleague’s answer has left"),
    when(Event::MailBounced, "a reply could not be delivered"),
    when(Event::Manual, "a colleague presses its button on a case"),
];

impl When {
    /// A key that is unknown is taken for the first.
    pub fn named(key: &str) -> &'static Self {
        ALL.iter().find(|when| when.key == key).unwrap_or(&ALL[0])
    }

    /// `None` for a hook, which no form offers.
    pub fn of(trigger: &Trigger) -> Option<&'static Self> {
        let waits_on_us = trigger.idle.map(|idle| idle.waits_on_us);
        ALL.iter().find(|when| (when.event, when.waits_on_us) == (trigger.event, waits_on_us))
    }
}

/// An event of any kind, after the word "when".
pub fn event_in_words(event: Event) -> &'static str {
    match event {
        Event::CaseIdle => "a case has gone quiet",
        _ => ALL.iter().find(|when| when.event == event).map_or("another service calls", |when| when.words),
    }
}
