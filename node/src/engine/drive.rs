//! Takes one run as far as it can go: to its end, a wait or a gate.

use super::{
    Programs,
    effects::Effects,
    journal::{self, Entry},
    programs::StoredAst,
    replay::{Reached, Replay},
    runs::{self, Run},
};
use crate::{
    error::{Error, Result},
    language::machine::{Machine, Request, Yield},
    store::{Store, Tx},
    versions::authority::Authority,
};
use budgets::{SERVE_INLINE_EFFECTS, SERVE_INLINE_WORK, WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE as POT};
use butler_ast::Entity;
use contract::{Refusal, RunState};
use runtime_ids::RunId;
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::Duration,
};

const REPLAY_DIVERGED: &str = "replay_diverged";

/// How much of a run the caller can afford to wait for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effort {
    Whole,
    /// Little enough to do while mail waits for the same commit.
    Slice,
}

#[derive(PartialEq)]
pub(crate) enum Driven {
    /// It has nothing more to do for now.
    AtRest,
    /// It outgrew its slice and is still due.
    Unfinished,
    /// Another process wrote the step that this one was about to.
    Overtaken,
}

pub(crate) fn drive(store: &Store, programs: &Programs, id: RunId, effort: Effort) -> Result<Driven> {
    loop {
        match catch_unwind(AssertUnwindSafe(|| attempt(store, programs, id, effort))) {
            Ok(Ok(Driven::Overtaken)) => {}
            Ok(Err(error)) if error.is_damage() => return end(store, id, RunState::Failed, Some(REPLAY_DIVERGED)),
            Ok(driven) => return driven,
            Err(_) => return end(store, id, RunState::Failed, Some("panicked")),
        }
    }
}

fn end(store: &Store, id: RunId, state: RunState, reason: Option<&str>) -> Result<Driven> {
    store.write(|tx| {
        // Damage can be met while waking, which leaves the run waiting and due.
        [RunState::Running, RunState::Waiting]
            .into_iter()
            .try_for_each(|from| runs::change(tx, id, from, state, reason, None))
    })?;
    if matches!(state, RunState::Failed | RunState::Refused) {
        tracing::warn!(run = %id, %state, reason, "run ended");
    }
    Ok(Driven::AtRest)
}

fn attempt(store: &Store, programs: &Programs, id: RunId, effort: Effort) -> Result<Driven> {
    let woken = store.write(|tx| {
        let mut run = Run::get(tx, id)?;
        if run.paused || run.due_at.is_none_or(|due| run.state == RunState::Waiting && due > tx.now) {
            return Ok(None);
        }
        if run.state == RunState::Waiting {
            runs::change(tx, id, run.state, RunState::Running, None, run.due_at)?;
            run.state = RunState::Running;
        }
        Ok(Some((StoredAst::read(tx, run.version_id)?, Replay::load(tx, programs, &run)?, run)))
    })?;
    let Some((ast, (mut replay, inputs), run)) = woken else { return Ok(Driven::AtRest) };
    if effort == Effort::Slice && ast.json.len() > SERVE_INLINE_WORK.size() {
        return Ok(Driven::Unfinished);
    }
    let Some(program) = programs.verified(&ast) else {
        return end(store, id, RunState::Refused, Some("ast_does_not_check"));
    };

    let authority =
        Authority { ceiling: program.butler.capabilities(), butler: &run.butler, publisher: &run.publisher };
    let most_bytes = (effort == Effort::Slice).then_some(SERVE_INLINE_WORK.value());
    let effects = Effects { run: &run, event: &inputs.event, authority, most_bytes };
    let mut machine = Machine::new(&program, &inputs);
    if effort == Effort::Slice {
        machine.limit_work(SERVE_INLINE_WORK.value());
    }
    loop {
        let reached = replay.advance(&mut machine);
        let (state, reason) = match reached {
            _ if machine.is_cut_short() => return Ok(Driven::Unfinished),
            Reached::Machine(Yield::Request(_))
                if effort == Effort::Slice && replay.step > SERVE_INLINE_EFFECTS.value() =>
            {
                return Ok(Driven::Unfinished);
            }
            Reached::Machine(Yield::Request(request)) => {
                match take_step(store, &effects, &mut replay, &mut machine, &request)? {
                    Some(driven) => return Ok(driven),
                    None => continue,
                }
            }
            Reached::Machine(Yield::Finished) => (RunState::Finished, None),
            Reached::Machine(Yield::Stopped(reason)) | Reached::Stopped(reason) => (RunState::Stopped, Some(reason)),
            Reached::Machine(Yield::Refused(fault)) => (RunState::Refused, Some(fault.reason)),
            Reached::Machine(Yield::Failed(fault)) => (RunState::Failed, Some(fault.reason)),
            Reached::Waiting | Reached::Refused(_) | Reached::Diverged => {
                (RunState::Failed, Some(REPLAY_DIVERGED.into()))
            }
        };
        return end(store, id, state, reason.as_deref());
    }
}

/// One effect's reads, writes and journal row, in one transaction. `None` if the run goes on.
fn take_step(
    store: &Store,
    effects: &Effects,
    replay: &mut Replay,
    machine: &mut Machine,
    request: &Request,
) -> Result<Option<Driven>> {
    let (id, node) = (effects.run.id, machine.node());
    let decide = |tx: &Tx| {
        let before = tx.spent();
        let entry = match request {
            Request::Sleep { seconds } => {
                return Ok(Some((Entry::Slept { until: tx.now.plus(Duration::from_secs(*seconds)) }, 0)));
            }
            // The checker has proved that this cannot happen, as long as every node keeps within its price.
            _ if replay.spent + node.price() > POT.value() => Some(Entry::Refused(Refusal::over_budget(
                POT,
                format!("the run would spend {}", replay.spent + node.price()),
                "Report it, with the Butler.",
            ))),
            _ => match effects.perform(tx, request, &replay.holders_seen) {
                Err(Error::Refused(refusal)) => Some(Entry::Refused(*refusal)),
                performed => performed?,
            },
        };
        Ok(entry.map(|entry| (entry, tx.spent_with_a_write() - before)))
    };
    let record = |tx: &Tx, decided: Option<(Entry, u64)>| {
        if let Some((entry, spent)) = &decided {
            journal::append(tx, id, replay.step, &node.id, *spent, entry)?;
            suspend(tx, id, entry)?;
        }
        Ok(decided)
    };
    let taken = match request {
        // A message never changes and can be slow to read, so it is read before the write lock is taken.
        Request::Lookup { entity: Entity::Message, .. } => {
            store.read(decide).and_then(|decided| store.write(|tx| record(tx, decided)))
        }
        _ => store.write(|tx| record(tx, decide(tx)?)),
    };
    match taken {
        Ok(Some((Entry::Done { value, bytes_read, .. }, spent))) => {
            (replay.step, replay.spent) = (replay.step + 1, replay.spent + spent);
            replay.answer(machine, request, value, bytes_read);
            Ok(None)
        }
        Ok(Some(_)) => Ok(Some(Driven::AtRest)),
        Ok(None) => Ok(Some(Driven::Unfinished)),
        Err(_) if store.read(|tx| journal::has_step(tx, id, replay.step))? => Ok(Some(Driven::Overtaken)),
        Err(error) => Err(error),
    }
}

fn suspend(tx: &Tx, id: RunId, entry: &Entry) -> Result {
    let (state, reason, due_at) = match entry {
        Entry::Slept { until } => (RunState::Waiting, "sleeping", Some(*until)),
        Entry::Held { .. } => (RunState::Waiting, "send_awaiting", None),
        Entry::Refused(refusal) => (RunState::Refused, &*refusal.code, None),
        _ => return Ok(()),
    };
    runs::change(tx, id, RunState::Running, state, Some(reason), due_at)
}
