//! What staff's work on a case says of its first message.

use contract::{EventKind, Folder, SendState};
use mailda_base::error::Result;
use mailda_cases::{
    Case,
    events::{self, Mention, Turn},
};
use mailda_outbound::{reasons::Reason, sends::Sealed};
use mailda_store::Tx;
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use runtime_ids::MessageId;
use std::collections::BTreeSet;

pub(crate) struct Verdict {
    /// `None` for "none of these".
    pub(crate) answer: Option<String>,
    /// Whether a person chose it, and did not merely leave it as it was.
    pub(crate) is_an_example: bool,
    /// Whether a person would have given it had the Sorter been right, so that it is a fair check of the Sorter.
    pub(crate) is_a_check: bool,
}

/// A case's events, with the sends that answered its first message.
pub(crate) struct History {
    pub(crate) case: Case,
    pub(crate) first_message: MessageId,
    events: Vec<Mention>,
    /// `None` stands for an answer from a person's own mail program.
    answers: Vec<Option<Sealed>>,
}

impl History {
    /// `None` for a case that no customer began, or that goes on in another mailbox.
    pub(crate) fn of(tx: &Tx, case: Case) -> Result<Option<Self>> {
        let events = events::all(tx, case.id)?;
        let mut turns = events.iter().filter(|event| event.turn.is_some());
        let first = turns.next().filter(|event| event.turn == Some(Turn::Asks) && case.routed_to.is_none());
        let Some(first_message) = first.and_then(|event| event.about.as_deref()?.parse().ok()) else { return Ok(None) };
        let mut answers = Vec::new();
        for event in turns {
            match (event.kind, event.about.as_deref()) {
                (EventKind::SendSealed, Some(id)) => {
                    let is_of_note = |send: &Sealed| send.author.is_user() || send.draft.options.0.sorter.is_some();
                    answers.extend(Sealed::find(tx, id)?.filter(is_of_note).map(Some));
                }
                // Whoever wrote an imported answer had no saved reply to choose.
                (EventKind::CopyFiled, _) if !event.is_imported => answers.push(None),
                // What is said after this is about the later message.
                _ if event.turn == Some(Turn::Asks) => break,
                _ => {}
            }
        }
        Ok(Some(Self { case, first_message, events, answers }))
    }

    /// `None` while no person has shown what is right.
    pub(crate) fn verdict(&self, sorter: &Sorter) -> Option<Verdict> {
        if sorter.templates.is_empty() { self.of_labels(sorter) } else { self.of_replies(sorter) }
    }

    fn of_replies(&self, sorter: &Sorter) -> Option<Verdict> {
        let its_own = || {
            let sends = self.answers.iter().flatten().filter(|send| !send.author.is_user());
            sends.filter(|send| send.draft.options.0.sorter.as_deref() == Some(sorter.name()))
        };
        let let_through = its_own().filter(|send| !is_stopped(send) && self.is_let_through(send));
        let sent = Vec::from_iter(self.by_people().chain(let_through.map(Some)));
        let is_rejected = its_own().any(|send| self.is_rejected(send));
        let used = sent.iter().flatten().filter_map(|send| send.draft.options.0.template.as_ref());
        (!sent.is_empty() || is_rejected || self.is_spam()).then(|| Verdict {
            answer: only(used).filter(|name| sorter.templates.contains(name)),
            is_an_example: true,
            // After a reply that left by itself, a person writes only if it was wrong.
            is_a_check: !its_own().any(|send| send.unattended && send.attempts > 0 && !self.is_let_through(send)),
        })
    }

    fn of_labels(&self, sorter: &Sorter) -> Option<Verdict> {
        let listed = sorter.answers();
        let present = Vec::from_iter(self.case.labels.0.iter().filter(|label| listed.contains(label)));
        let last = |kind, label: &String| {
            self.events.iter().rfind(|event| event.kind == kind && event.detail.as_ref() == Some(label))
        };
        let is_by_a_person = |kind, label: &String| last(kind, label).is_some_and(|event| event.is_by_a_person);
        let given = Vec::from_iter(present.iter().copied().filter(|label| is_by_a_person(EventKind::Labeled, label)));
        let is_answered = self.by_people().next().is_some();
        let verdict = |answer, is_an_example| Some(Verdict { answer, is_an_example, is_a_check: true });
        if !given.is_empty() {
            verdict(only(given.into_iter()), true)
        } else if self.is_spam() {
            verdict(None, true)
        } else if !present.is_empty() {
            verdict(only(present.into_iter()), false).filter(|_| is_answered && !self.has_an_agent_changed(&listed))
        } else {
            let is_removed = listed.iter().any(|label| is_by_a_person(EventKind::Unlabeled, label));
            let was_there = listed.iter().any(|label| last(EventKind::Unlabeled, label).is_some());
            // If an agent or a Butler took the label off, no person has said that it was wrong.
            verdict(None, true).filter(|_| is_removed || (is_answered && !was_there))
        }
    }

    fn has_an_agent_changed(&self, labels: &[String]) -> bool {
        let mut by_agents = self.events.iter().filter(|event| event.is_by_an_agent);
        by_agents.any(|event| {
            matches!(event.kind, EventKind::Labeled | EventKind::Unlabeled)
                && event.detail.as_ref().is_some_and(|label| labels.contains(label))
        })
    }

    fn by_people(&self) -> impl Iterator<Item = Option<&Sealed>> {
        let answers = self.answers.iter().map(Option::as_ref);
        answers.filter(|answer| answer.is_none_or(|send| send.author.is_user() && !is_stopped(send)))
    }

    fn is_let_through(&self, send: &Sealed) -> bool {
        let lets_through = |event: &&Mention| matches!(event.kind, EventKind::SendReleased | EventKind::SendApproved);
        self.events.iter().filter(lets_through).any(|event| event.about.as_deref() == Some(send.id.as_str()))
    }

    /// Whether a person turned down this very reply. Whoever drops a flood has not read it.
    fn is_rejected(&self, send: &Sealed) -> bool {
        let mut about_it = self.events.iter().filter(|event| event.about.as_deref() == Some(send.id.as_str()));
        is_stopped(send)
            && matches!(send.reason, Some(Reason::Cancelled | Reason::ApprovalDenied))
            && about_it.any(|event| events::is_a_rejection(event.kind) && event.is_by_a_person)
    }

    fn is_spam(&self) -> bool {
        let last = self.events.iter().rfind(|event| event.kind == EventKind::Quarantined);
        self.case.folder == Folder::Quarantine && last.is_some_and(|event| event.is_by_a_person)
    }
}

/// To cancel a send that may have left says only that it is not to be sent again.
fn is_stopped(send: &Sealed) -> bool {
    matches!(send.state, SendState::Cancelled | SendState::Withheld) && !send.may_have_left
}

/// A message that needed two answers fits neither.
fn only<'a>(names: impl Iterator<Item = &'a String>) -> Option<String> {
    let names = BTreeSet::from_iter(names);
    names.first().filter(|_| names.len() == 1).map(|name| (*name).clone())
}
