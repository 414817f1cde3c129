//! How a run that is at rest starts running again: by its answer, or by a person's retry.

use crate::{
    Programs,
    drive::{Effort, drive},
    journal,
    journal::Entry,
    runs,
    runs::Run,
    turns,
    turns::order::Ahead,
};
use contract::{RunState, response::ButlerSummary};
use mailda_base::error::{Error, Result, conflict};
use mailda_language::value::Value;
use mailda_services::approvals;
use mailda_store::{
    Lock, Store, Tx,
    audit::Audited,
    jobs,
    jobs::{Job, Kind},
    wakes::{Answer, Wake},
};
use runtime_ids::RunId;
use serde_json::json;
use std::ops::ControlFlow::{self, Break, Continue};

/// Does a [`Kind::Run`] job, after any work on its case that comes first. Says whether the run went on.
pub fn wake_and_drive(store: &Store, programs: &Programs, job: &Job) -> Result<bool> {
    loop {
        match store.write_lazily(|tx| wake_in_turn(tx, programs, job))? {
            Continue(None) => return Ok(false),
            Continue(Some(run)) => return drive(store, programs, run, Effort::Whole).map(|_| true),
            Break(Ahead::Calling(_)) => return Ok(false),
            Break(Ahead::Running(run)) => _ = drive(store, programs, run, Effort::Whole)?,
            Break(Ahead::Turns(earlier)) => _ = turns::take_all(store, programs, &earlier, Effort::Whole)?,
        }
    }
}

/// If a call comes first, its end takes the job up again.
fn wake_in_turn(tx: &Tx, programs: &Programs, job: &Job) -> Result<ControlFlow<Ahead, Option<RunId>>> {
    job.mailbox_id.map_or(Ok(()), |mailbox| tx.lock(Lock::Mailbox(mailbox)))?;
    let run = Run::get(tx, job.subject.parse().map_err(|_| Error::damaged(&job.subject, "it is not a run's id"))?)?;
    let ahead =
        if run.state == RunState::Waiting { turns::order::ahead_of(tx, programs, run.case_id, job)? } else { None };
    match ahead {
        Some(Ahead::Calling(other)) if other == run.id || !turns::pause_behind_call(tx, job, other)? => {}
        Some(ahead) => return Ok(Break(ahead)),
        None => {}
    }
    wake(tx, job, &run).map(Continue)
}

/// Gives the run if it is now running.
fn wake(tx: &Tx, job: &Job, run: &Run) -> Result<Option<RunId>> {
    // The job may have been done, and the run parked again, since it was taken.
    let Some(job) = Job::find(tx, Kind::Run, &job.subject)?.filter(|job| job.due_at <= tx.now) else { return Ok(None) };
    match (run.state, &job.detail) {
        (RunState::Running | RunState::Waiting, _) if run.paused => set_aside(tx, run).map(|()| None),
        (RunState::Running, _) => Ok(Some(run.id)),
        (RunState::Waiting, Some(wake)) => {
            let wake: Wake = serde_json::from_str(wake)?;
            if crate::calls::take_decision(tx, run.id, &wake.answer)? {
                return Ok((Run::get(tx, run.id)?.state == RunState::Running).then_some(run.id));
            }
            if matches!(wake.answer, Answer::TimeCame) {
                crate::doubts::note_end_of_wait(tx, run, job.due_at)?;
            }
            journal_answer(tx, run, wake).map(|()| Some(run.id))
        }
        _ => jobs::remove(tx, Kind::Run, &job.subject).map(|()| None),
    }
}

fn journal_answer(tx: &Tx, run: &Run, Wake { step, answer }: Wake) -> Result {
    // If its case has been merged, routed or split, what it would do next was meant for a case that is no more.
    let entry = match (answer, run.fate(tx)?) {
        (Answer::Stopped { reason }, _) | (_, Some(reason)) => Some(Entry::Stopped { reason }),
        (Answer::TimeCame, None) => None,
        (Answer::Declined { reason }, None) => {
            Some(Entry::Done { value: Value::Null, bytes_read: 0, said: format!("bound null: {reason}") })
        }
        (Answer::Approved { request }, None) => {
            let request = approvals::Request::find(tx, &request)?
                .ok_or_else(|| Error::damaged(run.id, "its approval is gone"))?;
            let value = Value::try_from(serde_json::to_value(request.question(tx)?.values)?)?;
            let said = format!("{} approved {}", request.decided_by.unwrap_or_default(), value.preview());
            Some(Entry::Done { value, bytes_read: 0, said })
        }
        (Answer::LetThrough { send }, None) => {
            Some(Entry::Done { value: Value::Null, bytes_read: 0, said: format!("{send} was let through") })
        }
    };
    if let Some(entry) = entry {
        journal::append(tx, run.id, step + 1, &journal::last(tx, run.id)?.1, 0, &entry)?;
    }
    runs::set_running(tx, run.id)
}

/// Gives a run that has work a job of its own, which waits for its Butler if that is paused.
pub(crate) fn set_aside(tx: &Tx, run: &Run) -> Result {
    Job::new(Kind::Run, run.id.as_str(), Some(run.mailbox_id), tx.now).schedule_if_absent(tx)?;
    if run.paused { jobs::pause(tx, Kind::Run, run.id.as_str(), &run.butler.id) } else { Ok(()) }
}

/// What it has done stays done. The caller then drives it, or else a worker will.
pub fn retry(tx: &Tx, run: &Run, actor: &str) -> Result {
    if !run.state.went_wrong() {
        let why = "Only what went wrong can come out differently: a run keeps its version for life.";
        let what = format!("{} is {}", run.id, run.state);
        return Err(conflict("E_RUN_STATE", what, why, "Retry only a run that was refused or has failed."));
    }
    if let Some(fate) = run.fate(tx)? {
        let what = format!("{} can go no further: {fate}", run.id);
        let why = "What it would do next was meant for a case that has since been merged, routed or split.";
        return Err(conflict("E_RUN_STATE", what, why, "Do what is left by hand, on the case where its mail is now."));
    }
    let org_seq = mailda_directory::org::newest_seq(tx)?;
    let (step, node) = journal::last(tx, run.id)?;
    journal::append(tx, run.id, step + 1, &node, 0, &Entry::Retried { org_seq })?;
    runs::set_running(tx, run.id)?;
    Job::new(Kind::Run, run.id.as_str(), Some(run.mailbox_id), tx.now).leased().schedule(tx)?;
    tx.audit(Some(actor), Audited::RunRetried, run.id.as_str(), json!({"reason": run.reason}))
}

/// Pauses or resumes a Butler, with the work that waits for it.
pub fn set_paused(tx: &Tx, actor: Option<&str>, butler: &ButlerSummary, paused: bool) -> Result {
    mailda_versions::set_paused(tx, actor, butler, paused)?;
    if paused { crate::calls::stop_waiting_for(tx, butler.id) } else { Ok(()) }
}
