//! One Butler in a Node of its own, with a clock that is moved by hand. That Node has no folder and no transport, so
//! nothing done here can send mail or change a stored Node.

use crate::{
    cases::{self, Case},
    clock::{Clock, ManualClock, Time},
    directory::{
        self, Principal, address, grants,
        mailboxes::{self, Mailbox},
        org,
        settings::{self, Settings},
        users,
    },
    engine::{explain::explain, runs::Run},
    error::{Result, invalid},
    mail::{provenance::Sort, reading::Mail, threads},
    outbound::{actions, reasons::Reason, sends},
    runtime::Host,
    store::{
        Db, Store, Tx,
        jobs::{self, Kind},
    },
    versions::{
        DRAFT,
        checking::{Candidate, Checked},
        publishing,
    },
};
use budgets::APPROVAL_SEND_EXPIRY_SECONDS;
use butler_ast::{Format, wording::quote};
use contract::{
    Relation,
    response::{Delivery, Outcome, RunDetail, parts},
};
use runtime_ids::{CaseId, RunId};
use serde_json::Value;
use std::{sync::Arc, time::SystemTime};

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
    pub(super) host: Host,
    clock: Arc<ManualClock>,
    publisher: Principal,
    pub(super) mailbox: String,
}

impl Sandbox {
    pub(crate) fn new(source: &str, format: Format, world: &World) -> Result<Self> {
        let source = Checked::new(source, format)?;
        let checked = &source.butler;
        let clock = Arc::new(ManualClock::new(SystemTime::now()));
        let mut host = Host::new(Store::new(Db::private()?, None));
        host.store.clock = Some(clock.clone());
        host.store.write(|tx| directory::found(tx, PUBLISHER))?;
        let publisher = host.store.write(|tx| {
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
            Ok(Principal::from(&publisher))
        })?;
        Ok(Self { host, clock, publisher, mailbox: checked.trigger_mailbox().into() })
    }

    pub(super) fn now(&self) -> Time {
        self.clock.now().into()
    }

    /// RFC 3339 or, with no offset, a time in the sandbox's zone.
    pub(crate) fn parse_time(&self, text: &str) -> Result<Time> {
        let zone = self.host.store.read(Settings::load)?.time_zone();
        let time = text.parse::<jiff::Timestamp>().or_else(|_| zone.to_timestamp(text.parse()?));
        let fix = "Write it like `2026-03-02T09:30`, in the time zone given, or with `Z` or an offset.";
        time.map(|time| Time::from_seconds(time.as_second())).map_err(|_| {
            invalid("E_BAD_VALUE", format!("{} is not a time", quote(text)), "It says when mail arrives.", fix)
        })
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
        self.host.store.write(|tx| {
            let mailbox = Mailbox::named(tx, &self.mailbox)?;
            let case =
                case.map_or_else(|| cases::Case::new(tx, &mailbox, None, "").insert(tx).map(|case| case.id), Ok)?;
            threads::index_send(tx, mailbox.id, case, thread, std::iter::empty())
        })
    }

    pub(super) fn deliver(&self, mail: &Mail, is_sent_copy: bool) -> Result<Delivery> {
        self.host.deliver(&self.mailbox, mail, if is_sent_copy { Sort::SentCopy } else { Sort::Inbound })
    }

    /// Releases every reply, and moves the clock to each timer in turn for as long as they are due by `end`.
    pub(super) fn wake_until(&self, end: Time) -> Result {
        loop {
            self.host.store.write(|tx| {
                let mut waiting = sends::awaiting(tx, Reason::ButlerRelease, u64::MAX)?;
                waiting.iter_mut().try_for_each(|send| actions::release(tx, &self.publisher, send))
            })?;
            let Some(next) = self.host.store.read(|tx| jobs::ready(tx, Kind::Run, end, 1))?.pop() else {
                return Ok(());
            };
            self.set_time(next.leased_until.unwrap_or(next.due_at).max(self.now()));
            self.host.work_on(&[Kind::Run])?;
        }
    }

    pub(crate) fn explain(&self, run: RunId) -> Result<RunDetail> {
        self.host.store.read(|tx| explain(tx, &self.host.programs, Run::get(tx, run)?, &self.publisher.id))
    }

    pub(crate) fn outcome(&self, id: RunId) -> Result<Outcome> {
        let path = self.explain(id)?.steps.into_iter().map(|step| step.node).collect();
        self.host.store.read(|tx| {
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
