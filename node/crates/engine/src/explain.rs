//! Explains a run by replaying its journal with a trace. Nothing about the path is stored, so nothing can disagree.

use crate::{
    calls::is_already_done,
    journal,
    journal::Entry,
    programs::Programs,
    replay::{Reached, Replay},
    runs::Run,
};
use contract::{
    RefusalKind, Relation, RunState,
    response::{Call, RunDetail, RunStep, parts},
};
use mailda_base::error::Result;
use mailda_directory::{grants::Relations, mailboxes::Mailbox};
use mailda_language::{
    machine::{Machine, Yield},
    program::Program,
    trace::{Entered, Trace},
    value::Value,
};
use mailda_services::Ask;
use mailda_store::{
    Tx,
    jobs::{Job, Kind},
};
use mailda_versions::StoredAst;
use runtime_ids::RunId;

/// The id and the kind of the step at which `trigger.when` is tested.
pub const TRIGGER: &str = "trigger";

pub fn explain(tx: &Tx, programs: &Programs, run: Run, reader: &str) -> Result<RunDetail> {
    let program = programs.verified(&*StoredAst::read(tx, run.version_id)?);
    let loaded = match Replay::load(tx, programs, &run) {
        Err(error) if error.is_damage() => None,
        loaded => Some(loaded?),
    };
    let due_at = Job::find(tx, Kind::Run, run.id.as_str())?
        .or(Job::find(tx, Kind::Call, run.id.as_str())?)
        .map(|job| job.due_at);
    let mut detail = parts::RunDetail {
        case_id: run.case_id,
        wakes_at: due_at.filter(|due| run.state == RunState::Waiting && *due > tx.now).map(|due| due.to_string()),
        cost_spent: 0,
        cost_predicted: 0,
        values_shown: Relations::of(tx, reader, run.mailbox_id)?.allows(Relation::ContentRead),
        steps: Vec::new(),
        steps_omitted: 0,
        calls: Vec::new(),
        error: None,
        run: run.into_summary(),
    };
    if loaded.is_none() && detail.run.reason.as_deref() == Some(crate::runs::ERASED) {
        let what = "its steps cannot be shown";
        let why = "They held mail that has been erased.";
        detail.error = Some(RefusalKind::NotFound.refusal(crate::runs::ERASED, what, why, "Nothing needs doing."));
        return Ok(detail.into());
    }
    let (Some(program), Some((mut replay, inputs))) = (program, loaded) else {
        let what = "its stored version or journal is not what was written";
        let why = "It was changed behind the Node's back.";
        detail.error = Some(RefusalKind::Conflict.refusal(
            detail.run.reason.as_deref().unwrap_or("replay_diverged"),
            what,
            why,
            "Run `mailda doctor`.",
        ));
        return Ok(detail.into());
    };
    for capability in program.butler.capabilities() {
        // An address that names no mailbox now may have been an alias of one when the run read from it.
        let held =
            Mailbox::find(tx, &capability.mailbox)?.map(|mailbox| Relations::of(tx, reader, mailbox.id)).transpose()?;
        detail.values_shown &= held.is_some_and(|held| held.allows(Relation::ContentRead));
    }

    if detail.values_shown && !program.is_v1() {
        detail.calls = calls(tx, detail.run.id)?;
    }
    let mut machine = Machine::new(&program, inputs);
    machine.trace = Some(Trace::default());
    let error = match replay.advance(&mut machine) {
        Reached::Refused(refusal) => Some(refusal),
        Reached::Machine(Yield::Failed(fault) | Yield::Refused(fault)) => {
            let is_in_trigger =
                machine.trace.as_ref().and_then(|trace| trace.steps.last()).is_some_and(|last| last.node.is_none());
            let what = format!(
                "in {}: {}",
                butler_ast::wording::quote(if is_in_trigger { TRIGGER } else { &machine.node().id }),
                fault.what
            );
            Some(RefusalKind::Conflict.refusal(fault.code, what, fault.why, fault.fix))
        }
        _ => None,
    };
    let trace = machine.trace.take().unwrap_or_default();
    detail.steps = trace.steps.into_iter().map(|entered| step(&program, entered, detail.values_shown)).collect();
    (detail.steps_omitted, detail.error) = (trace.omitted, error.filter(|_| detail.values_shown));
    (detail.cost_spent, detail.cost_predicted) = (replay.spent, program.butler.cost());
    Ok(detail.into())
}

/// Each call that a run has asked for, and whether a person had approved a request before it or had to approve it.
pub fn asks(tx: &Tx, run: RunId) -> Result<Vec<(Ask, bool)>> {
    let mut asks = Vec::new();
    let mut has_approval = false;
    let mut has_asked = false;
    for row in journal::load(tx, run)? {
        let follows_a_request = std::mem::replace(&mut has_asked, matches!(row.entry, Entry::Asked { .. }));
        match (row.entry, asks.last_mut()) {
            (Entry::Called(call), _) => asks.push((call.ask, has_approval)),
            (Entry::Doubted { .. }, Some((_, is_approved))) => *is_approved = true,
            (Entry::Done { value, .. }, _) => has_approval |= follows_a_request && value != Value::Null,
            _ => {}
        }
    }
    Ok(asks)
}

/// Each call that was answered, with what the run was given.
pub fn answers(tx: &Tx, run: RunId) -> Result<Vec<(Ask, Value)>> {
    let mut answers = Vec::new();
    let mut open = None;
    for row in journal::load(tx, run)? {
        match row.entry {
            Entry::Called(call) => open = Some(call.ask),
            Entry::Done { value, .. } => answers.extend(open.take().map(|ask| (ask, value))),
            Entry::Attempted(_) | Entry::Doubted { .. } => {}
            _ => open = None,
        }
    }
    Ok(answers)
}

/// With those that a retry has since made again.
fn calls(tx: &Tx, run: RunId) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    for row in journal::load(tx, run)? {
        match (row.entry, calls.last_mut()) {
            (Entry::Called(call), _) => calls.push(parts::Call {
                node: row.node,
                to: call.ask.to(),
                key: call.key,
                values: call.ask.values(),
                attempts: Vec::new(),
                already_done: false,
            }),
            (Entry::Attempted(attempt), Some(call)) => call.attempts.push(attempt),
            (entry, Some(call)) if is_already_done(&entry) => call.already_done = true,
            _ => {}
        }
    }
    Ok(calls.into_iter().map(Into::into).collect())
}

fn step(program: &Program, entered: Entered, values_shown: bool) -> RunStep {
    let node = entered.node.map(|node| &program.butler.nodes()[node]);
    let comparisons = entered.comparisons.into_iter().map(|compared| {
        parts::Comparison {
            expression: compared.expression,
            values: Some(compared.values).filter(|_| values_shown),
            holds: compared.holds,
        }
        .into()
    });
    let outcome = entered.outcome.map(|note| match (note.plain, note.values.filter(|_| values_shown)) {
        (plain, None) if plain.is_empty() => "done".into(),
        (plain, Some(values)) if plain.is_empty() => values,
        (plain, Some(values)) => format!("{plain}: {values}"),
        (plain, None) => plain,
    });
    parts::RunStep {
        node: butler_ast::wording::excerpt(node.map_or(TRIGGER, |node| &node.id)).into_owned(),
        kind: node.map_or(TRIGGER, |node| node.kind.name).into(),
        comparisons: comparisons.collect(),
        outcome,
    }
    .into()
}
