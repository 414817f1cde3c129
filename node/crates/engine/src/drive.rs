//! Takes a running run as far as it can go: to its end, a wait or a gate. Each step is one transaction.

use crate::{
    calls, effects,
    effects::{Other, Outcome, StepContext},
    journal,
    journal::Entry,
    programs::{Compiled, Programs},
    replay::{Reached, Replay},
    runs,
    runs::Run,
    waking,
};
use budgets::{
    ENGINE_MAX_WAITS_PER_RUN, SERVE_INLINE_EFFECTS, SERVE_INLINE_WORK,
    WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE as POT,
};
use butler_ast::{host::Effect, v2::Event};
use contract::{Refusal, RunState};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::mailboxes::Mailbox;
use mailda_language::{
    machine::{Machine, Request, Yield},
    value::Value,
};
use mailda_store::{
    Lock, Store, Tx, wakes,
    wakes::{Answer, Parking},
};
use mailda_versions::{StoredAst, authority::Authority};
use runtime_ids::RunId;
use std::{
    collections::BTreeSet,
    ops::ControlFlow::{self, Break, Continue},
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

const REPLAY_DIVERGED: &str = "replay_diverged";

/// How much of a run the caller can afford to wait for.
#[derive(Clone, Copy, PartialEq)]
pub enum Effort {
    Whole,
    /// Little enough to do in a batch, while other writers wait for its commit.
    Slice,
}

#[derive(PartialEq)]
pub enum Driven {
    /// It has nothing more to do for now.
    AtRest,
    /// It outgrew its slice.
    Unfinished,
    /// Another worker has it, and wrote the step that this one was about to.
    Overtaken,
}

pub fn drive(store: &Store, programs: &Programs, id: RunId, effort: Effort) -> Result<Driven> {
    drive_from(store, programs, id, None, effort)
}

/// A run that the caller has just started, and so need not be read back.
pub(crate) struct Started {
    pub(crate) run: Run,
    pub(crate) event: Value,
}

pub(crate) fn drive_from(
    store: &Store,
    programs: &Programs,
    id: RunId,
    started: Option<Started>,
    effort: Effort,
) -> Result<Driven> {
    match catch_unwind(AssertUnwindSafe(|| resume(store, programs, id, started, effort))) {
        Ok(Err(error)) if error.is_damage() => abandon(store, id, RunState::Failed, REPLAY_DIVERGED),
        Ok(driven) => driven,
        Err(_) => abandon(store, id, RunState::Failed, "panicked"),
    }
}

/// Ends a run that cannot be replayed.
fn abandon(store: &Store, id: RunId, state: RunState, reason: &str) -> Result<Driven> {
    store.write_shared(|tx| {
        runs::lock(tx, id)?;
        runs::stop_running(tx, id, state, Some(reason))?;
        Ok(Driven::AtRest)
    })
}

fn resume(store: &Store, programs: &Programs, id: RunId, started: Option<Started>, effort: Effort) -> Result<Driven> {
    let (run, event) = started.map(|Started { run, event }| (run, event)).unzip();
    let (run, stored) = store.read(|tx| {
        let run = run.map_or_else(|| Run::get(tx, id), Ok)?;
        let replay = || match event {
            Some(event) => Replay::from_start(tx, programs, &run, event),
            None => Replay::load(tx, programs, &run),
        };
        let stored = match run.state == RunState::Running && !run.paused {
            true => Some((StoredAst::read(tx, run.version_id)?, replay()?)),
            false => None,
        };
        Ok((run, stored))
    })?;
    let Some((ast, (replay, inputs))) = stored else {
        if run.state == RunState::Running {
            store.write_in(run.mailbox_id, |tx| waking::set_aside(tx, &Run::get(tx, id)?))?;
        }
        return Ok(Driven::AtRest);
    };
    let program = match effort {
        Effort::Whole => programs.verified(&ast),
        Effort::Slice => programs.light(&ast),
    };
    let program = match (program, effort) {
        (Some(program), _) => program,
        (None, Effort::Slice) => return Ok(Driven::Unfinished),
        (None, Effort::Whole) => return abandon(store, id, RunState::Refused, "ast_does_not_check"),
    };
    let event = inputs.event.clone();
    let mut machine = Machine::new(&program, inputs);
    if effort == Effort::Slice {
        machine.limit_work(SERVE_INLINE_WORK.value());
    }
    Driver { store, run: &run, program: &program, event, effort, machine, replay }.go_on()
}

struct Driver<'a> {
    store: &'a Store,
    run: &'a Run,
    program: &'a Compiled,
    event: Value,
    effort: Effort,
    machine: Machine<'a>,
    replay: Replay,
}

/// A row for the journal, and the subrequests that it stands for.
struct Step {
    entry: Entry,
    spent: u64,
}

impl Driver<'_> {
    fn go_on(mut self) -> Result<Driven> {
        loop {
            match self.take_step() {
                Ok(Continue(())) => {}
                Ok(Break(driven)) => return Ok(driven),
                // Only one row of a step can be written, and the other worker's was.
                Err(_) if self.store.read(|tx| self.is_overtaken(tx))? => return Ok(Driven::Overtaken),
                Err(error) => return Err(error),
            }
        }
    }

    fn take_step(&mut self) -> Result<ControlFlow<Driven>> {
        let reached = self.replay.advance(&mut self.machine);
        let has_had_its_slice = self.effort == Effort::Slice && self.replay.step > SERVE_INLINE_EFFECTS.value();
        let has_handled = matches!(reached, Reached::Machine(Yield::Stopped { handled: true, .. }));
        let (state, reason) = match reached {
            _ if self.machine.is_cut_short() => return Ok(Break(Driven::Unfinished)),
            Reached::Machine(Yield::Request(_)) if has_had_its_slice => return Ok(Break(Driven::Unfinished)),
            Reached::Machine(Yield::Request(Request::Wait { seconds, working })) => {
                return self.sleep(seconds, working).map(Break);
            }
            Reached::Machine(Yield::Request(Request::Effect(effect))) => return self.act(&effect),
            Reached::Machine(Yield::Finished) => (RunState::Finished, None),
            Reached::Machine(Yield::Stopped { reason, .. }) | Reached::Stopped(reason) => {
                (RunState::Stopped, Some(reason))
            }
            Reached::Machine(Yield::Refused(fault)) => (RunState::Refused, Some(fault.reason)),
            Reached::Machine(Yield::Failed(fault)) => (RunState::Failed, Some(fault.reason)),
            Reached::Waiting | Reached::Refused(_) | Reached::Diverged => {
                (RunState::Failed, Some(REPLAY_DIVERGED.into()))
            }
        };
        self.end(state, reason.as_deref(), has_handled).map(Break)
    }

    fn end(&self, state: RunState, reason: Option<&str>, has_handled: bool) -> Result<Driven> {
        self.write(|tx| {
            if self.is_overtaken(tx)? {
                return Ok(Driven::Overtaken);
            }
            if has_handled {
                runs::set_handled(tx, self.run.id)?;
            }
            runs::stop_running(tx, self.run.id, state, reason).map(|()| Driven::AtRest)
        })
    }

    fn sleep(&self, seconds: u64, working: bool) -> Result<Driven> {
        self.write(|tx| {
            let profile = Mailbox::named(tx, self.run.mailbox_id.as_str())?.profile.0;
            let entry = self.sleep_until(profile.time_after(tx.now, Duration::from_secs(seconds), working));
            self.record(tx, &Step { entry, spent: 0 }).map(|()| Driven::AtRest)
        })
    }

    fn sleep_until(&self, until: Time) -> Entry {
        if self.replay.waits < ENGINE_MAX_WAITS_PER_RUN.value() {
            return Entry::Slept { until };
        }
        let what = format!("the run has waited {} times", self.replay.waits);
        Entry::Refused(Refusal::over_budget(ENGINE_MAX_WAITS_PER_RUN, what, "Wait less often, and for longer."))
    }

    /// One effect's reads, writes and journal row.
    fn act(&mut self, effect: &Effect) -> Result<ControlFlow<Driven>> {
        let record = |tx: &Tx, step: Option<Step>| step.map(|step| self.record(tx, &step).map(|()| step)).transpose();
        let other = effects::reaches(effect)
            .filter(|other| !matches!(other, Other::Case(case) if *case == self.run.case_id.as_str()));
        let step = if effects::needs_no_lock(effect) {
            let step = self.store.read(|tx| self.perform(tx, effect))?;
            self.write(|tx| record(tx, step))?
        } else {
            self.write_also_to(other, |tx| record(tx, self.perform(tx, effect)?))?
        };
        Ok(match step {
            Some(Step { entry: Entry::Done { value, bytes_read, .. }, spent }) => {
                self.replay.step += 1;
                self.replay.spent += spent;
                self.replay.answer(&mut self.machine, effect, value, bytes_read);
                Continue(())
            }
            Some(_) => Break(Driven::AtRest),
            None => Break(Driven::Unfinished),
        })
    }

    /// `None` if the effect was postponed.
    fn perform(&self, tx: &Tx, effect: &Effect) -> Result<Option<Step>> {
        let before = tx.spent();
        let would_spend = self.replay.spent + self.machine.node().price();
        // The checker has proved that this cannot happen, as long as every node keeps within its price.
        let outcome = if would_spend > POT.value() {
            let what = format!("the run would spend {would_spend}");
            Outcome::Refused(Refusal::over_budget(POT, what, "Report it, with the Butler."))
        } else {
            effects::perform(tx, &self.context(), effect)?
        };
        let entry = match outcome {
            Outcome::Done { value, bytes_read, said } => Entry::Done { value, bytes_read, said },
            Outcome::Refused(refusal) => Entry::Refused(refusal),
            Outcome::Parked { send, reason } => Entry::Parked { send, reason },
            Outcome::Sleeps(until) => self.sleep_until(until),
            Outcome::Called(call) => Entry::Called(call),
            Outcome::Asked(approval) => Entry::Asked { approval },
            Outcome::Stopped(reason) => Entry::Stopped { reason },
            Outcome::Postponed => return Ok(None),
        };
        Ok(Some(Step { entry, spent: tx.spent_with_a_write() - before }))
    }

    fn context(&self) -> StepContext<'_> {
        StepContext {
            run: self.run,
            step: self.replay.step,
            effects: self.replay.effects,
            ingredients: self.program.ingredients.get(&self.machine.place()).map_or(&[], Vec::as_slice),
            reliances: &self.program.reliances,
            is_out_of_date: self.replay.is_out_of_date,
            event: &self.event,
            is_first_response: !self.replay.has_rested && self.run.trigger() == Event::MailReceived.as_str(),
            authority: Authority {
                ceiling: self.program.butler.capabilities(),
                butler: &self.run.butler,
                publisher: &self.run.publisher,
            },
            holders_seen: &self.replay.holders_seen,
            most_bytes: (self.effort == Effort::Slice).then_some(SERVE_INLINE_WORK.value()),
        }
    }

    /// Journals a step, and brings the run to rest if that is what the step means.
    fn record(&self, tx: &Tx, Step { entry, spent }: &Step) -> Result {
        let run = self.run.id;
        let step = self.replay.step;
        journal::append(tx, run, step, &self.machine.node().id, *spent, entry)?;
        match entry {
            Entry::Slept { until } => {
                runs::stop_running(tx, run, RunState::Waiting, Some("sleeping"))?;
                wakes::resolve(tx, Parking { run, mailbox: self.run.mailbox_id, step }, Answer::TimeCame, *until)
            }
            Entry::Parked { .. } => runs::stop_running(tx, run, RunState::Waiting, Some("send_awaiting")),
            Entry::Called(call) => calls::start(tx, self.run, step, &call.ask),
            Entry::Asked { .. } => runs::stop_running(tx, run, RunState::Waiting, Some(runs::APPROVAL_AWAITING)),
            Entry::Refused(refusal) => runs::stop_running(tx, run, RunState::Refused, Some(&refusal.code)),
            Entry::Stopped { reason } => runs::stop_running(tx, run, RunState::Stopped, Some(reason)),
            Entry::Attempted(_)
            | Entry::Started { .. }
            | Entry::Done { .. }
            | Entry::Doubted { .. }
            | Entry::Retried { .. } => Ok(()),
        }
    }

    fn is_overtaken(&self, tx: &Tx) -> Result<bool> {
        journal::has_step(tx, self.run.id, self.replay.step)
    }

    fn write<T>(&self, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.write_also_to(None, work)
    }

    fn write_also_to<T>(&self, other: Option<Other>, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.store.write_lazily(|tx| {
            match other {
                Some(Other::Case(other)) => mailda_cases::lock(tx, &[self.run.case_id.as_str(), other])?,
                Some(Other::Mailbox(other)) => {
                    let both = Mailbox::find(tx, other)?.map(|other| other.id).into_iter().chain([self.run.mailbox_id]);
                    BTreeSet::from_iter(both).into_iter().try_for_each(|id| tx.lock(Lock::Mailbox(id)))?
                }
                None => tx.lock(Lock::Mailbox(self.run.mailbox_id))?,
            }
            work(tx)
        })
    }
}
