//! The sorting that a run waits for. It is journaled as a call is. It changes nothing outside and never fails, so it
//! needs neither attempts nor a mark that it is in flight.

use crate::{Programs, calls::Pending, journal::Entry};
use budgets::EMBEDDING_SORT_TIMEOUT_SECONDS;
use contract::Refusal;
use mailda_base::error::{Error, Result};
use mailda_cases::events;
use mailda_language::records::{Readable, v2};
use mailda_services::Ask;
use mailda_sorting::{
    Question,
    choices::{self, Choice},
    sorting::Loaded,
};
use mailda_store::{
    Store, Tx, jobs,
    jobs::{Job, Kind},
};
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use runtime_ids::RunId;

/// What a Sorter says of a message.
#[derive(Default)]
pub struct Said {
    pub guess: Option<String>,
    pub choice: Option<String>,
    pub is_spot_check: bool,
    /// Why it is not sure, where that is not for want of confidence.
    pub remark: Option<String>,
}

/// Does a [`Kind::Sort`] job.
pub fn sort(store: &Store, programs: &Programs, job: &Job) -> Result {
    answer(store, programs, job, |ask, sorter| {
        let Ask::Sorter { question, .. } = ask else { return Ok(Said::default()) };
        let loaded = store.read(|tx| Loaded::new(tx, &programs.sorters, sorter))?;
        let timeout = Some(EMBEDDING_SORT_TIMEOUT_SECONDS.duration());
        let mut batch = loaded.sort(store, &[Question::from_stored(question)], timeout)?;
        let sorted = batch.items.pop().unwrap_or_default();
        let said = Said {
            guess: sorted.guess(),
            choice: sorted.choice(),
            is_spot_check: choices::draw_spot_check(),
            remark: batch.fault.map(|refusal| refusal.what),
        };
        let remark = store.read(|tx| reason_for_a_person(tx, run_of(job)?, ask, &said))?;
        Ok(if let Some(remark) = remark { said.unsure(remark) } else { said })
    })
}

impl Said {
    fn unsure(self, remark: &str) -> Self {
        Self { choice: None, remark: Some(remark.into()), ..self }
    }

    fn into_entry(self) -> Entry {
        let said = match (&self.choice, &self.guess) {
            (Some(choice), _) => format!("it is sure of `{choice}`"),
            (None, Some(guess)) => format!("it guesses `{guess}`, and is not sure"),
            (None, None) => "it has no guess".into(),
        };
        let said = self.remark.map_or(said.clone(), |remark| format!("{said}: {remark}"));
        Entry::Done { value: v2::Sorted { guess: self.guess, choice: self.choice }.into_value(), bytes_read: 0, said }
    }
}

fn run_of(job: &Job) -> Result<RunId> {
    job.subject.parse().map_err(|_| Error::damaged(&job.subject, "it is not a run's id"))
}

/// Its bound was measured on first messages, and whoever writes again has not been helped.
fn reason_for_a_person(tx: &Tx, run: RunId, ask: &Ask, said: &Said) -> Result<Option<&'static str>> {
    let run = crate::runs::Run::get(tx, run)?;
    let Some((answer, message)) = said.choice.as_deref().zip(run.message_id) else { return Ok(None) };
    let choice = Choice { sorter: &ask.to(), message, answer };
    Ok(if !events::is_only_question(tx, run.case_id, message)? {
        Some("the case has more than this message")
    } else if choice.is_a_repeat(tx, run.reply_address.as_deref().unwrap_or_default())? {
        Some("its sender has lately had that answer")
    } else {
        None
    })
}

/// Gives the run what `say` says, which is called outside any transaction. A refusal from it ends the run.
pub fn answer(store: &Store, programs: &Programs, job: &Job, say: impl FnOnce(&Ask, Sorter) -> Result<Said>) -> Result {
    let id = run_of(job)?;
    let found = store.read(|tx| {
        let Some(pending) = Pending::lock(tx, id)?.filter(|pending| !pending.run.paused) else { return Ok(None) };
        let mailbox = pending.require_reader(tx, programs);
        let sorter = refusable(mailbox.and_then(|mailbox| Sorter::usable(tx, &pending.call.ask.to(), &mailbox)))?;
        Ok(Some((pending, sorter)))
    })?;
    let answered = match found {
        Some((pending, Ok(sorter))) => Some((pending.step(), refusable(say(&pending.call.ask, sorter))?)),
        Some((pending, Err(refusal))) => Some((pending.step(), Err(refusal))),
        None => None,
    };
    store.write_lazily(|tx| match (Pending::lock(tx, id)?, answered) {
        (None, _) => jobs::remove(tx, Kind::Sort, &job.subject),
        (Some(pending), _) if pending.run.paused => {
            jobs::pause(tx, Kind::Sort, &job.subject, &pending.run.butler.id)?;
            jobs::resume(tx, &job.subject)
        }
        (Some(pending), Some((step, said))) if step == pending.step() => finish(tx, &pending, said),
        (Some(_), _) => job.give_back(tx, tx.now),
    })
}

fn refusable<T>(outcome: Result<T>) -> Result<Result<T, Refusal>> {
    match outcome {
        Err(Error::Refused(refusal)) => Ok(Err(*refusal)),
        outcome => outcome.map(Ok),
    }
}

fn finish(tx: &Tx, pending: &Pending, said: Result<Said, Refusal>) -> Result {
    let said = match (said, pending.run.fate(tx)?, &pending.call.ask) {
        (_, Some(reason), _) => return pending.end(tx, &Entry::Stopped { reason }),
        (Err(refusal), ..) => return pending.end(tx, &Entry::Refused(refusal)),
        (Ok(said), _, Ask::Sorter { is_first: true, .. }) => said,
        (Ok(said), ..) => said.unsure("it is sure only of a person's first message on a case"),
    };
    if let Some((answer, message)) = said.choice.as_deref().zip(pending.run.message_id) {
        Choice { sorter: &pending.call.ask.to(), message, answer }.record(tx, said.is_spot_check)?;
    }
    pending.end(tx, &said.into_entry())
}
