//! Butlers in a Node of their own, with a clock that is moved by hand. That Node has no folder and no transport, so
//! nothing done here can send mail or change a stored Node.

use crate::{
    cast::{Cast, PUBLISHER, World},
    outcomes,
    script::Script,
};
use budgets::APPROVAL_SEND_EXPIRY_SECONDS;
use butler_ast::{v2::Event, wording::quote};
use contract::{
    ApprovalState,
    response::{Outcome, RunDetail},
};
use mailda_base::{
    clock::{Clock, ManualClock, Time},
    error::{Result, invalid},
};
use mailda_cases::{
    mail::{filing::Filed, provenance::Sort, threads},
    occasions::Occasion,
};
use mailda_directory::{Principal, mailboxes::Mailbox, settings::Settings};
use mailda_engine::{calls, drive::Effort, explain::explain, runs::Run, sortings, turns, turns::sightings};
use mailda_mime::reading::Mail;
use mailda_outbound::{actions, butler_answers, reasons::Reason, sends};
use mailda_runtime::Host;
use mailda_services::{approvals, tokens};
use mailda_store::{
    Db, Store, Tx, jobs,
    jobs::{Job, Kind},
};
use runtime_ids::{CaseId, MessageId};
use std::{sync::Arc, time::SystemTime};

pub struct Sandbox {
    pub host: Host,
    clock: Arc<ManualClock>,
    pub publisher: Principal,
    /// Where mail goes, unless it says otherwise.
    pub mailbox: String,
    is_a_desk: bool,
    manual_butler: Option<String>,
    pub(crate) script: Script,
}

/// A message that a sandbox has been given.
#[derive(Clone, Copy)]
pub struct Played {
    pub message: MessageId,
    pub case: CaseId,
    /// The journal's last row before it. What has started since, up to the next message, comes of this one.
    pub mark: u64,
}

/// What a sandbox's people do about whatever waits for them.
#[derive(Clone, Copy, PartialEq)]
enum People {
    Wait,
    Release,
    ReleaseAndApprove,
}

/// With no envelope sender given, the one in its headers is taken to be true.
pub fn as_delivered(sender: Option<&str>, raw: Vec<u8>) -> Result<Mail> {
    Ok(Mail { lacks_envelope: false, ..Mail::read(sender, raw)? })
}

impl Sandbox {
    pub fn new(cast: &Cast, world: &World) -> Result<Self> {
        // Its Butlers are older than any mail.
        let clock = Arc::new(ManualClock::new(SystemTime::UNIX_EPOCH));
        let mut host = Host::new(Store::new(Db::private()?, None));
        host.store.clock = Some(clock.clone());
        host.store.write(|tx| mailda_directory::initialize(tx, PUBLISHER))?;
        let mailbox = cast.home()?.into();
        let publisher = host.store.write(|tx| cast.stage(tx, world))?;
        Ok(Self {
            host,
            clock,
            publisher,
            mailbox,
            script: Script::new(world.live.is_some()),
            is_a_desk: cast.is_a_desk,
            manual_butler: cast.manual_butler().map(String::from),
        })
    }

    pub(crate) fn at_home_in(self, mailbox: &str) -> Self {
        Self { mailbox: mailbox.into(), ..self }
    }

    pub fn now(&self) -> Time {
        self.clock.now().into()
    }

    /// RFC 3339 or, with no offset, a time in the sandbox's zone.
    pub fn parse_time(&self, text: &str) -> Result<Time> {
        let zone = self.host.store.read(Settings::load)?.time_zone();
        let time = text.parse::<jiff::Timestamp>().or_else(|_| zone.to_timestamp(text.parse()?));
        let fix = "Write it like `2026-03-02T09:30`, in the time zone given, or with `Z` or an offset.";
        time.map(|time| Time::from_seconds(time.as_second())).map_err(|_| {
            invalid("E_BAD_VALUE", format!("{} is not a time", quote(text)), "It says when mail arrives.", fix)
        })
    }

    pub(crate) fn set_time(&self, time: Time) {
        self.clock.set(time);
    }

    /// Delivers a message at `time`, and takes its runs through every wait and gate. `None` for a duplicate.
    pub(crate) fn play(&self, mail: &Mail, to: Option<&str>, time: Time) -> Result<Option<Played>> {
        self.set_time(time);
        let played = self.receive(mail, to)?;
        if let Some((played, name)) = played.zip(self.manual_butler.as_deref()) {
            self.ask_for(name, played.case, &self.publisher)?;
        }
        // A run that waits for the end of the calendar is left waiting: a send sealed there would expire at once.
        self.go_on(
            Time::from_seconds(i64::MAX).minus(APPROVAL_SEND_EXPIRY_SECONDS.duration() * 2),
            People::ReleaseAndApprove,
        )?;
        Ok(played)
    }

    /// Makes mail that cites `thread` join `case`, or else a new case that no mail began.
    pub(crate) fn name_thread(&self, thread: &str, case: Option<CaseId>) -> Result {
        self.host.store.write(|tx| {
            let mailbox = Mailbox::named(tx, &self.mailbox)?;
            let case = case
                .map_or_else(|| mailda_cases::Case::new(tx, &mailbox, None, "").insert(tx).map(|case| case.id), Ok)?;
            threads::index_send(tx, mailbox.id, case, thread, std::iter::empty())
        })
    }

    /// On a desk, the first of its mailboxes that a message is addressed to.
    pub(crate) fn addressee<'m>(&self, mail: &'m Mail) -> Result<Option<&'m str>> {
        for address in mail.delivered_to.iter().chain(&mail.to).chain(&mail.cc).filter(|_| self.is_a_desk) {
            if self.host.store.read(|tx| Mailbox::for_recipient(tx, address))?.is_some() {
                return Ok(Some(address));
            }
        }
        Ok(None)
    }

    /// `None` for a duplicate.
    pub fn receive(&self, mail: &Mail, to: Option<&str>) -> Result<Option<Played>> {
        let Some((played, turns)) = self.file(mail, to, Sort::Inbound)? else { return Ok(None) };
        if let Some(turns) = turns {
            turns::take_all(&self.host.store, &self.host.programs, &turns, Effort::Whole)?;
        }
        Ok(Some(played))
    }

    /// The same without giving Butlers their turns, for which it gives the job.
    pub(crate) fn file(&self, mail: &Mail, to: Option<&str>, sort: Sort) -> Result<Option<(Played, Option<Job>)>> {
        let Host { store, programs, .. } = &self.host;
        let mark = store.read(mailda_engine::journal::mark)?;
        let (filed, turns) = self.host.accept_and_file(to.unwrap_or(&self.mailbox), mail, sort)?;
        let Filed { message_id: message, case_id: case, is_new_case, .. } = filed;
        if filed.is_duplicate {
            return Ok(None);
        }
        if sort == Sort::Inbound {
            // It is an event even where it starts nothing, as on a case in quarantine.
            let occasion = Occasion { message: Some(message), is_new_case, ..Occasion::new(Event::MailReceived, case) };
            store.read(|tx| sightings::note(tx, programs, message.as_str(), &occasion))?;
        }
        Ok(Some((Played { message, case, mark }, turns)))
    }

    /// Lets every event that is waiting, and every silence that is due, pass with no run.
    pub(crate) fn skip_turns(&self) -> Result {
        self.host.store.write(|tx| {
            jobs::all(tx, Kind::Turns)?.iter().try_for_each(|job| jobs::remove(tx, job.kind, &job.subject))?;
            jobs::all(tx, Kind::Idle)?.iter().try_for_each(|job| turns::skip_silences(tx, &self.host.programs, job))
        })
    }

    /// Does `work`, and then puts the Node back as it was.
    pub fn rehearse<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.host.store.write(|tx| tx.rehearse(work))
    }

    pub(crate) fn file_sent_copy(&self, mail: &Mail) -> Result {
        self.host.deliver(&self.mailbox, mail, Sort::SentCopy).map(drop)
    }

    pub fn ask_for(&self, butler: &str, case: CaseId, member: &Principal) -> Result {
        self.host.store.write(|tx| {
            let only = Some(mailda_versions::butler(tx, butler)?.id.to_string());
            Occasion { actor: Some(member.name.clone()), only, ..Occasion::new(Event::Manual, case) }.raise(tx)
        })
    }

    /// Releases every reply, and moves the clock to each timer in turn for as long as they are due by `end`.
    pub(crate) fn wake_until(&self, end: Time) -> Result {
        self.go_on(end, People::Release)
    }

    /// Does all that is due now, with nobody releasing anything.
    pub(crate) fn come_to_rest(&self) -> Result {
        self.go_on(self.now(), People::Wait)
    }

    pub(crate) fn decide_all(&self, tx: &Tx, user: &Principal, approves: bool) -> Result<usize> {
        let mut pending = approvals::all(tx, None, Some(ApprovalState::Pending))?;
        pending
            .iter_mut()
            .try_for_each(|request| {
                request.decide(tx, user, approves && mailda_cases::fate(tx, request.case_id)?.is_none(), None)
            })
            .map(|()| pending.len())
    }

    /// Plays one message to its end. `None` for a duplicate.
    pub fn try_on(&self, mail: &Mail, time: Time) -> Result<Option<(Outcome, Vec<RunDetail>)>> {
        let Some(played) = self.play(mail, self.addressee(mail)?, time)? else { return Ok(None) };
        let runs = self.runs(played, None)?;
        Ok(Some((self.outcome(played, &runs)?, runs)))
    }

    pub fn tokens_spent(&self) -> Result<u64> {
        self.host.store.read(tokens::spent)
    }

    fn make_calls(&self) -> Result {
        let Host { store, programs, .. } = &self.host;
        while let Some(job) = jobs::take(store, Kind::Sort)? {
            sortings::answer(store, programs, &job, |ask, sorter| self.script.sort(ask, &sorter))?;
        }
        while let Some(job) = store.read(|tx| jobs::ready_except(tx, Kind::Call, &[]))? {
            if let Some(attempt) = calls::begin(store, programs, &job)? {
                calls::finish_attempt(store, &attempt, self.script.answer(&attempt.ask, &attempt.exchange))?;
            }
        }
        Ok(())
    }

    fn go_on(&self, end: Time, people: People) -> Result {
        const KINDS: [Kind; 5] = [Kind::Snooze, Kind::Turns, Kind::Run, Kind::Idle, Kind::Lapse];
        // A message that is played to the end of time would otherwise never be seen snoozed.
        let kinds = if people == People::ReleaseAndApprove { &KINDS[1..] } else { &KINDS };
        loop {
            self.host.store.write(|tx| {
                if people == People::Wait {
                    return Ok(());
                }
                if people == People::ReleaseAndApprove {
                    self.decide_all(tx, &self.publisher, true)?;
                }
                let mut waiting = sends::awaiting(tx, Reason::ButlerRelease, u64::MAX)?;
                waiting.iter_mut().try_for_each(|send| actions::release(tx, &self.publisher, send))?;
                butler_answers::let_all_leave(tx)
            })?;
            let firsts: Vec<_> = self.host.store.read(|tx| {
                kinds.iter().chain(&[Kind::Call, Kind::Sort]).map(|kind| jobs::ready(tx, *kind, end, 1)).collect()
            })?;
            let Some(next) = firsts.concat().iter().map(|job| job.leased_until.unwrap_or(job.due_at)).min() else {
                return Ok(());
            };
            self.set_time(next.max(self.now()));
            self.host.work_on(kinds)?;
            self.make_calls()?;
        }
    }

    /// The runs that came of a message, up to the `next`, in the order that they started.
    pub fn runs(&self, played: Played, next: Option<Played>) -> Result<Vec<RunDetail>> {
        self.runs_between(played.mark, next.map_or(u64::MAX, |next| next.mark))
    }

    pub(crate) fn runs_between(&self, mark: u64, later_mark: u64) -> Result<Vec<RunDetail>> {
        self.host.store.read(|tx| {
            let ids = mailda_engine::journal::runs_begun_between(tx, mark, later_mark)?;
            ids.into_iter().map(|id| explain(tx, &self.host.programs, Run::get(tx, id)?, &self.publisher.id)).collect()
        })
    }

    pub fn outcome(&self, played: Played, runs: &[RunDetail]) -> Result<Outcome> {
        self.host.store.read(|tx| outcomes::gather(tx, played.message, played.case, runs))
    }
}
