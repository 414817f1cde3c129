//! One Butler in a Node of its own, with a clock that is moved by hand. That Node has no folder and no transport, so
//! nothing done here can send mail or change a stored Node.

use super::{Node, work::Pass};
use crate::{
    cases::{self, Case},
    clock::{Clock, ManualClock, Time},
    directory::{
        Principal, address, grants,
        mailboxes::{self, Mailbox},
        org, settings, users,
    },
    engine::runs::{self, Run},
    error::Result,
    mail::{reading::Mail, threads},
    outbound::{actions, sends},
    store::Tx,
    versions::{
        DRAFT,
        checking::{Candidate, Checked},
        publishing,
    },
};
use budgets::APPROVAL_SEND_EXPIRY_SECONDS;
use butler_ast::Format;
use contract::{
    Relation, RunState,
    request::RunShow,
    response::{Delivery, Outcome, RunDetail, Tally, User, parts},
};
use runtime_ids::{CaseId, RunId};
use serde_json::Value;
use std::{collections::BTreeMap, sync::Arc, time::SystemTime};

const PUBLISHER: &str = "publisher@simulation.invalid";

/// The world that a Butler is tried in.
#[derive(Clone, Default)]
pub(crate) struct World {
    /// Members of every mailbox.
    pub(crate) members: Vec<String>,
    /// `org` values by dotted key, in the order to set them.
    pub(crate) org: Vec<(String, Value)>,
    pub(crate) time_zone: Option<String>,
    /// Mailboxes to copy as they are: each one's addresses and its members.
    pub(crate) mailboxes: Vec<(Vec<String>, Vec<String>)>,
}

pub(crate) struct Sandbox {
    pub(super) node: Node,
    clock: Arc<ManualClock>,
    publisher: User,
    pub(super) mailbox: String,
}

impl Sandbox {
    pub(crate) fn new(source: &str, format: Format, world: &World) -> Result<Self> {
        let source = Checked::new(source, format)?;
        let checked = &source.butler;
        let clock = Arc::new(ManualClock::new(SystemTime::now()));
        let node = Node::in_memory(PUBLISHER)?.with_clock(clock.clone());
        let publisher = node.store.write(|tx| {
            let publisher = users::first_admin(tx)?;
            for (addresses, members) in &world.mailboxes {
                add_mailbox(tx, addresses, members)?;
            }
            for address in checked.capabilities().iter().map(|line| &*line.mailbox).chain([checked.trigger_mailbox()]) {
                add_mailbox(tx, &[address.into()], &world.members)?;
            }
            for (key, value) in &world.org {
                org::change(tx, PUBLISHER, key, Some(value.clone()))?;
            }
            settings::change(tx, PUBLISHER, settings::TIME_ZONE, world.time_zone.clone().map(Value::from))?;
            publishing::draft(tx, &publisher, &source)?;
            publishing::publish(tx, &publisher, &Candidate::read(tx, checked.name(), DRAFT)?, true, None)?;
            Ok(publisher)
        })?;
        Ok(Self { node, clock, publisher, mailbox: checked.trigger_mailbox().into() })
    }

    pub(super) fn now(&self) -> Time {
        self.clock.now().into()
    }

    pub(super) fn set_time(&self, time: Time) {
        self.clock.set(time);
    }

    /// Delivers a message at `time`, and takes its run through every wait and gate. `None` for a duplicate.
    pub(crate) fn play(&self, mail: &Mail, time: Time) -> Result<Option<RunId>> {
        self.set_time(time);
        let run = self.deliver(mail, false)?.runs.first().map(|run| run.id);
        // A run that waits for the end of the calendar is left waiting: a send sealed there would expire at once.
        self.wake_until(Time::from_seconds(i64::MAX).minus(APPROVAL_SEND_EXPIRY_SECONDS.duration() * 2))?;
        Ok(run)
    }

    /// Makes mail that cites `thread` join `case`, or else a new case that no mail began.
    pub(super) fn name_thread(&self, thread: &str, case: Option<CaseId>) -> Result {
        self.node.store.write(|tx| {
            let mailbox = Mailbox::named(tx, &self.mailbox)?;
            let case = case.map_or_else(|| cases::open(tx, &mailbox, None, "").map(|case| case.id), Ok)?;
            threads::index_send(tx, mailbox.id, case, thread, std::iter::empty())
        })
    }

    pub(super) fn deliver(&self, mail: &Mail, is_sent_copy: bool) -> Result<Delivery> {
        self.node.deliver_mail(&self.mailbox, mail, is_sent_copy)
    }

    /// Releases every reply, and moves the clock to each timer in turn for as long as they are due by `end`.
    pub(super) fn wake_until(&self, end: Time) -> Result {
        loop {
            let released = self.node.store.write(|tx| {
                let waiting = sends::longest_due(tx, contract::SendState::Awaiting, Time(i64::MAX))?;
                waiting.map(|mut send| actions::release(tx, &self.publisher, &mut send)).transpose()
            })?;
            if released.is_none() {
                let Some(&(_, due)) = self.node.store.read(|tx| runs::due(tx, end))?.first() else { return Ok(()) };
                self.set_time(due.max(self.now()));
            }
            runs::open_gates(&self.node.store)?;
            self.node.drive_due(&mut Pass::new(&|| false))?;
        }
    }

    pub(crate) fn explain(&self, run: RunId) -> Result<RunDetail> {
        self.node.call(RunShow::new(run))
    }

    pub(crate) fn outcome(&self, id: RunId) -> Result<Outcome> {
        let path = self.explain(id)?.steps.into_iter().map(|step| step.node).collect();
        self.node.store.read(|tx| {
            let run = Run::get(tx, id)?;
            let (case, mut replies) = (Case::get(tx, run.case_id)?, Vec::new());
            for send in sends::of_run(tx, run.case_id, id)? {
                replies.push(
                    parts::Reply {
                        body: send.draft.body(tx)?,
                        to: send.draft.recipients.0.to,
                        subject: send.draft.subject,
                    }
                    .into(),
                );
            }
            Ok(parts::Outcome {
                state: run.state,
                reason: run.reason,
                path,
                case_state: case.state,
                assignee: case.assignee,
                replies,
            }
            .into())
        })
    }
}

fn add_mailbox(tx: &Tx, addresses: &[String], members: &[String]) -> Result {
    let Some((first, aliases)) = addresses.split_first() else { return Ok(()) };
    if Mailbox::find(tx, first)?.is_none() {
        let mailbox = mailboxes::add(tx, PUBLISHER, first)?;
        aliases.iter().try_for_each(|alias| mailboxes::alias(tx, PUBLISHER, &mailbox, alias))?;
        mailboxes::set_sender(tx, PUBLISHER, &mailbox, first)?;
    }
    let mailbox = Mailbox::named(tx, first)?;
    for member in members.iter().map(String::as_str).chain([PUBLISHER]) {
        let member = address::require(member)?;
        let member = Principal::from(&users::enabled(tx, member).or_else(|_| users::add(tx, None, member, false))?);
        [Relation::ContentRead, Relation::SendPropose]
            .into_iter()
            .try_for_each(|relation| grants::set(tx, PUBLISHER, &member, relation, &mailbox, true).map(drop))?;
    }
    Ok(())
}

/// Whether a customer or a colleague could tell two outcomes apart. The path and a `stop`'s words do not count.
pub(crate) fn act_alike(a: Option<&Outcome>, b: Option<&Outcome>) -> bool {
    fn seen(outcome: &Outcome) -> impl PartialEq {
        let went_wrong = matches!(outcome.state, RunState::Refused | RunState::Failed).then_some(&outcome.reason);
        (went_wrong, outcome.case_state, &outcome.assignee, &outcome.replies)
    }
    a.map(seen) == b.map(seen)
}

/// An outcome in a few words, the same for all messages that fared alike.
pub(crate) fn in_words(outcome: Option<&Outcome>) -> String {
    let Some(outcome) = outcome else { return "no run: a duplicate".into() };
    let ended =
        outcome.reason.as_ref().map_or(outcome.state.to_string(), |reason| format!("{}: {reason}", outcome.state));
    let case =
        outcome.assignee.as_ref().map_or(format!("case {}", outcome.case_state), |holder| format!("with {holder}"));
    let replies = match outcome.replies.len() {
        0 => "no reply".into(),
        1 => "1 reply".into(),
        count => format!("{count} replies"),
    };
    format!("{ended}; {case}; {replies}")
}

/// Counts outcomes by their words.
#[derive(Default)]
pub(crate) struct Summary(BTreeMap<String, u64>);

impl Summary {
    pub(crate) fn add(&mut self, outcome: Option<&Outcome>) {
        *self.0.entry(in_words(outcome)).or_default() += 1;
    }

    /// The commonest first.
    pub(crate) fn into_tallies(self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> =
            self.0.into_iter().map(|(outcome, messages)| parts::Tally { outcome, messages }.into()).collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.messages));
        tallies
    }
}
