//! The call that a run waits for. An attempt is recorded before it leaves, so one that a crash cuts short is known to
//! have been in flight.

use crate::{
    Programs, doubts, journal,
    journal::{Call, Entry},
    runs,
    runs::Run,
};
use budgets::{CALL_MAX_ATTEMPTS, CALL_RETRY_FIRST_SECONDS, CALL_RETRY_MAX_SECONDS, JOB_LEASE_SECONDS, MODEL_MAX_ASKS};
use butler_ast::v2::Event;
use contract::{Refusal, RefusalKind, Relation, RunState};
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, events::By};
use mailda_directory::{mailboxes::Mailbox, settings::Settings};
use mailda_language::value::Value;
use mailda_rules::case::Change;
use mailda_services::{
    Ask,
    approvals::{self, Question},
    exchange::{Exchange, Made},
    fate::Fate,
    once,
};
use mailda_store::{
    Json, Store, Tx, jobs,
    jobs::{Job, Kind},
    stored,
    wakes::{Answer, Parking},
};
use mailda_versions::{StoredAst, authority::Authority};
use runtime_ids::{ButlerId, RunId};

/// The reason of a run that waits for one.
pub(crate) const CALLING: &str = "calling";

const ONCE_MAY_BE_FORGOTTEN: &str = "It is to be done only once, and this Node was restored from a backup, which does \
    not know what was done later. Ask the service before you let it go. An administrator ends these questions with \
    `mailda config unset confirm_once`.";

stored! {
    struct Progress {
        step: u64,
        attempts: u64,
        misfits: u64,
        is_in_flight: bool,
        was_safe_to_repeat: Option<bool>,
        /// Whether a person has let it go.
        is_approved: bool,
    }
}

/// An attempt that may leave now.
pub struct CallAttempt {
    run: RunId,
    attempt: u64,
    pub ask: Ask,
    pub exchange: Exchange,
}

pub(crate) fn start(tx: &Tx, run: &Run, step: u64, ask: &Ask) -> Result {
    runs::stop_running(tx, run.id, RunState::Waiting, Some(CALLING))?;
    tx.execute("INSERT INTO calls (run_id, step) VALUES ($1, $2)", &[&run.id, &step])?;
    Job { detail: Some(ask.service()), ..Job::new(job_kind(ask), run.id.as_str(), Some(run.mailbox_id), tx.now) }
        .schedule(tx)
}

/// How the journal's words begin for an optional call that has failed.
fn said_of_failure(code: &str) -> String {
    format!("bound null, since it failed ({code}): ")
}

/// Whether an entry ends a call that its `once` kept from being made.
pub(crate) fn is_already_done(entry: &Entry) -> bool {
    match entry {
        Entry::Refused(refusal) => refusal.code == once::ALREADY_DONE,
        Entry::Done { said, .. } => said.starts_with(&said_of_failure(once::ALREADY_DONE)),
        _ => false,
    }
}

fn job_kind(ask: &Ask) -> Kind {
    if matches!(ask, Ask::Sorter { .. }) { Kind::Sort } else { Kind::Call }
}

/// For a copy of a Node, whose original may have gone on to make them.
pub fn mark_all_in_flight(tx: &Tx) -> Result {
    tx.execute("UPDATE calls SET is_in_flight = 1", &[])
}

pub(crate) struct Pending {
    pub(crate) run: Run,
    progress: Progress,
    pub(crate) call: Call,
}

impl Pending {
    pub(crate) fn lock(tx: &Tx, id: RunId) -> Result<Option<Self>> {
        runs::lock(tx, id)?;
        let progress: Option<Progress> =
            tx.row(&format!("SELECT {} FROM calls WHERE run_id = $1", Progress::COLUMNS), &[&id])?;
        let Some(progress) = progress else { return Ok(None) };
        let Entry::Called(call) = journal::entry(tx, id, progress.step)? else {
            return Err(Error::damaged(id, "its journal lacks its call"));
        };
        Ok(Some(Self { run: Run::get(tx, id)?, progress, call }))
    }

    pub(crate) fn step(&self) -> u64 {
        self.progress.step
    }

    fn save(&self, tx: &Tx) -> Result {
        let Progress { attempts, misfits, is_in_flight, was_safe_to_repeat, is_approved, .. } = &self.progress;
        let sql = "UPDATE calls SET attempts = $2, misfits = $3, is_in_flight = $4, was_safe_to_repeat = $5,
            is_approved = $6 WHERE run_id = $1";
        tx.execute(sql, &[&self.run.id, attempts, misfits, is_in_flight, was_safe_to_repeat, is_approved])
    }

    fn job(&self, tx: &Tx, after: std::time::Duration) -> Job {
        Job {
            detail: Some(self.call.ask.service()),
            ..Job::new(Kind::Call, self.run.id.as_str(), Some(self.run.mailbox_id), tx.now.plus(after))
        }
    }

    /// Gives the run's mailbox, if the run may still read it.
    pub(crate) fn require_reader(&self, tx: &Tx, programs: &Programs) -> Result<Mailbox> {
        let run = &self.run;
        let program = programs.verified(&*StoredAst::read(tx, run.version_id)?);
        let ceiling = program.as_ref().map_or(&[][..], |program| program.butler.capabilities());
        Authority { ceiling, butler: &run.butler, publisher: &run.publisher }.require(
            tx,
            run.mailbox_id.as_str(),
            Relation::ContentRead,
        )
    }

    fn prepare(&self, tx: &Tx, programs: &Programs) -> Result<Exchange> {
        let mailbox = self.require_reader(tx, programs)?;
        self.call.ask.prepare(tx, Some(&mailbox), &self.call.key, self.progress.misfits)
    }

    fn start_attempt(mut self, tx: &Tx, programs: &Programs) -> Result<Option<CallAttempt>> {
        let prepared = match self.prepare(tx, programs) {
            Err(Error::Refused(refusal)) => Err(*refusal),
            prepared => Ok(prepared?),
        };
        if let (true, Ok(exchange)) = (self.progress.is_in_flight, &prepared) {
            journal::follow(tx, self.run.id, 0, &Entry::Attempted(exchange.lost()))?;
        }
        let is_safe = self
            .progress
            .was_safe_to_repeat
            .unwrap_or_else(|| prepared.as_ref().is_ok_and(Exchange::is_safe_to_repeat));
        let exchange = match (prepared, self.run.fate(tx)?) {
            _ if self.progress.is_in_flight && !is_safe => {
                return self.settle(tx, Fate::unknown("the Node stopped while it was under way")).map(|()| None);
            }
            (_, Some(reason)) => return self.end(tx, &Entry::Stopped { reason }).map(|()| None),
            (Err(refusal), None) => return self.fail(tx, refusal).map(|()| None),
            (Ok(exchange), None) => exchange,
        };
        if self.call.ask.changes_anything(tx)? {
            match self.require_no_quarantine(tx) {
                Err(Error::Refused(refusal)) => return self.end(tx, &Entry::Refused(*refusal)).map(|()| None),
                checked => checked?,
            }
            // A call that has been attempted was in no doubt then, and may have been made.
            let is_new = self.progress.attempts == 0 && !self.progress.is_approved;
            if let Some(why) = self.doubt(tx)?.filter(|_| is_new) {
                return self.ask_a_person(tx, why).map(|()| None);
            }
        }
        if self.progress.attempts >= CALL_MAX_ATTEMPTS.value() {
            let refusal = RefusalKind::Conflict.refusal(
                "service_unavailable",
                "the Node stopped during its last attempt",
                "It has had attempts enough.",
                "Retry the run.",
            );
            return self.fail(tx, refusal).map(|()| None);
        }
        let claim = || self.call.once_by.as_ref().map_or(Ok(()), |owner| once::claim(tx, &self.call.key, owner));
        match exchange.reservation().map_or_else(claim, |reservation| reservation.take(tx)) {
            Err(Error::Refused(refusal)) => return self.fail(tx, *refusal).map(|()| None),
            taken => taken?,
        }
        (self.progress.attempts, self.progress.is_in_flight) = (self.progress.attempts + 1, true);
        self.progress.was_safe_to_repeat = Some(exchange.is_safe_to_repeat());
        self.save(tx)?;
        // By then this attempt has landed, or its process has died.
        self.job(tx, exchange.longest() + JOB_LEASE_SECONDS.duration()).schedule(tx)?;
        Ok(Some(CallAttempt { run: self.run.id, attempt: self.progress.attempts, ask: self.call.ask, exchange }))
    }

    /// A run may go on if the quarantine is its own doing, or if a member started it on a case that was there already.
    fn require_no_quarantine(&self, tx: &Tx) -> Result {
        let run = &self.run;
        let case = Case::get(tx, run.case_id)?;
        let is_news = |at| run.trigger() != Event::Manual.as_str() || at > run.created_at;
        match case.quarantined_by_another(tx, run.id)? {
            Some(at) if is_news(at) => case.check(By::run(&run.butler, &run.id), &Change::Call),
            _ => Ok(()),
        }
    }

    /// Why a call that changes something must wait for a person, in words.
    fn doubt(&self, tx: &Tx) -> Result<Option<String>> {
        if let Some(doubt) = doubts::of_run(tx, &self.run)? {
            return Ok(Some(doubt.in_words_naming(self.run.earlier_butler.as_deref())));
        }
        let Some(owner) = &self.call.once_by else { return Ok(None) };
        // A value that another run is known to have claimed needs no person, since its call is refused.
        let may_be_forgotten = tx.off_the_meter(|| -> Result<bool> {
            Ok(Settings::load(tx)?.confirms_once() && once::holder(tx, &self.call.key)?.is_none_or(|it| it == *owner))
        })?;
        Ok(may_be_forgotten.then(|| ONCE_MAY_BE_FORGOTTEN.into()))
    }

    /// Sets the call aside until [`take_decision`].
    fn ask_a_person(mut self, tx: &Tx, why: String) -> Result {
        self.progress.is_in_flight = false;
        self.save(tx)?;
        let Self { run, progress, call } = &self;
        let question = Question { title: format!("May it call `{}`? {why}", call.ask.to()), values: call.ask.values() };
        let parking = Parking { run: run.id, mailbox: run.mailbox_id, step: progress.step };
        let by = By::run(&run.butler, &run.id);
        let approval = approvals::ask_about_call(tx, by, run.case_id, parking, &question, call.is_optional)?;
        journal::follow(tx, run.id, 0, &Entry::Doubted { approval, why })?;
        jobs::remove(tx, Kind::Call, run.id.as_str())?;
        // Later Butlers do not wait for a person.
        jobs::resume(tx, run.id.as_str())?;
        runs::wait_for(tx, run.id, runs::APPROVAL_AWAITING)
    }

    fn settle(mut self, tx: &Tx, fate: Fate) -> Result {
        let has_attempts_left = self.progress.attempts < CALL_MAX_ATTEMPTS.value();
        let pause = match fate {
            Fate::Answered { value, .. } => {
                return self
                    .end(tx, &Entry::Done { said: format!("bound: {}", value.preview()), value, bytes_read: 0 });
            }
            Fate::Unknown(refusal) => return self.end(tx, &Entry::Refused(refusal)),
            Fate::TryAgain { after, .. } if has_attempts_left => after
                .unwrap_or(jobs::doubled(CALL_RETRY_FIRST_SECONDS.duration(), self.progress.attempts as u32))
                .min(CALL_RETRY_MAX_SECONDS.duration()),
            Fate::Misfit { .. } if has_attempts_left && self.progress.misfits + 1 < MODEL_MAX_ASKS.value() => {
                self.progress.misfits += 1;
                std::time::Duration::ZERO
            }
            Fate::TryAgain { refusal, .. } | Fate::Misfit { refusal, .. } | Fate::Failed { refusal, .. } => {
                return self.fail(tx, refusal);
            }
        };
        self.progress.is_in_flight = false;
        self.save(tx)?;
        self.job(tx, pause).schedule(tx)
    }

    fn fail(&self, tx: &Tx, mut refusal: Refusal) -> Result {
        refusal.what = format!("`{}`: {}", self.call.ask.to(), refusal.what);
        let said = said_of_failure(&refusal.code) + &refusal.what;
        self.end(
            tx,
            &if self.call.is_optional {
                Entry::Done { value: Value::Null, bytes_read: 0, said }
            } else {
                Entry::Refused(refusal)
            },
        )
    }

    pub(crate) fn end(&self, tx: &Tx, entry: &Entry) -> Result {
        let Run { id, mailbox_id, .. } = self.run;
        journal::follow(tx, id, 1, entry)?;
        tx.execute("DELETE FROM calls WHERE run_id = $1", &[&id])?;
        jobs::remove(tx, job_kind(&self.call.ask), id.as_str())?;
        // Later Butlers have waited for it.
        jobs::resume(tx, id.as_str())?;
        runs::set_running(tx, id)?;
        match entry {
            Entry::Refused(refusal) => runs::stop_running(tx, id, RunState::Refused, Some(&refusal.code)),
            _ => Job::new(Kind::Run, id.as_str(), Some(mailbox_id), tx.now).schedule(tx),
        }
    }
}

/// Acts on what a person has decided about the run's call. Says whether the run had a call that waited for that.
pub(crate) fn take_decision(tx: &Tx, run: RunId, answer: &Answer) -> Result<bool> {
    let Some(mut pending) = Pending::lock(tx, run)? else { return Ok(false) };
    match (answer, pending.run.fate(tx)?) {
        (Answer::Stopped { reason }, _) => pending.end(tx, &Entry::Stopped { reason: reason.clone() })?,
        (_, Some(reason)) => pending.end(tx, &Entry::Stopped { reason })?,
        (Answer::Declined { reason }, None) => pending
            .end(tx, &Entry::Done { value: Value::Null, bytes_read: 0, said: format!("bound null: {reason}") })?,
        (Answer::Approved { .. }, None) => {
            pending.progress.is_approved = true;
            pending.save(tx)?;
            runs::wait_for(tx, run, CALLING)?;
            pending.job(tx, std::time::Duration::ZERO).schedule(tx)?;
        }
        (Answer::TimeCame | Answer::LetThrough { .. }, None) => {
            return Err(Error::damaged(run, "its call was given an answer that is meant for another step"));
        }
    }
    Ok(true)
}

/// Begins a [`Kind::Call`] job, with a write that waits for the disk. `None` if there is nothing to send.
pub fn begin(store: &Store, programs: &Programs, job: &Job) -> Result<Option<CallAttempt>> {
    let id = job.subject.parse().map_err(|_| Error::damaged(&job.subject, "it is not a run's id"))?;
    store.write_shared(|tx| match Pending::lock(tx, id)? {
        None => jobs::remove(tx, Kind::Call, &job.subject).map(|()| None),
        // Another process may have begun it since it was found.
        Some(_) if jobs::take_one(tx, Kind::Call, &job.subject)?.is_none() => Ok(None),
        Some(Pending { run, .. }) if run.paused => {
            jobs::pause(tx, Kind::Call, &job.subject, &run.butler.id)?;
            jobs::resume(tx, &job.subject).map(|()| None)
        }
        Some(pending) => pending.start_attempt(tx, programs),
    })
}

pub fn finish_attempt(store: &Store, call_attempt: &CallAttempt, Made { fate, attempt }: Made) -> Result {
    store.write_shared(|tx| {
        let pending = Pending::lock(tx, call_attempt.run)?;
        call_attempt.exchange.reservation().map_or(Ok(()), |reservation| reservation.settle(tx, fate.tokens()))?;
        mailda_services::health::note(tx, &call_attempt.ask.service(), &fate)?;
        // If it is too late, another process has taken it for lost.
        let Some(pending) = pending
            .filter(|pending| pending.progress.attempts == call_attempt.attempt && pending.progress.is_in_flight)
        else {
            return Ok(());
        };
        journal::follow(tx, call_attempt.run, 1, &Entry::Attempted(attempt))?;
        if pending.call.once_by.is_some() && fate.is_surely_undone() {
            once::release(tx, &pending.call.key)?;
        }
        pending.settle(tx, fate)
    })
}

/// Later Butlers do not wait for the calls of a Butler that has been paused.
pub(crate) fn stop_waiting_for(tx: &Tx, butler: ButlerId) -> Result {
    let sql = "SELECT run_id FROM calls c WHERE (SELECT butler_id FROM runs WHERE id = c.run_id) = $1";
    jobs::resume_all(tx, &tx.rows(sql, &[&butler])?)
}

pub fn erase(tx: &Tx, runs: &[RunId]) -> Result {
    tx.execute("DELETE FROM calls WHERE run_id IN (SELECT value FROM json_each($1))", &[&Json(runs)])
}
