//! Which Butlers are due on an occasion, or on a case's silence or target, and in what order.

use super::passed_over;
use crate::{Programs, runs};
use budgets::CLOCK_TOLERANCE_SECONDS;
use butler_ast::v2::Event as Trigger;
use contract::WaitingOn;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::{Case, events, occasions::Occasion};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{
    Tx,
    clock::Reading,
    jobs::{Job, Kind},
};
use mailda_versions::{Listener, StoredAst};
use runtime_ids::MailboxId;
use std::{collections::HashSet, sync::Arc, time::Duration};

/// An occasion on which some Butlers have yet to take their turns.
pub(super) struct Round {
    /// The occasion's.
    pub(super) id: String,
    pub(super) occasion: Occasion,
    pub(super) waiting: Vec<Arc<Listener>>,
    /// The Butlers that are due on a silence, and take their turns once they are resumed.
    pub(super) paused: Vec<Arc<Listener>>,
    /// When a silence had lasted long enough, or a target came near. `None` for any other occasion.
    pub(super) due_at: Option<Time>,
}

#[derive(Default)]
pub(super) struct Queue {
    pub(super) round: Option<Round>,
    /// When one more Butler will be due, if the silence lasts.
    pub(super) later: Option<Time>,
}

impl Queue {
    pub(super) fn of(tx: &Tx, programs: &Programs, job: &Job) -> Result<Self> {
        match job.kind {
            Kind::Idle => {
                let queues = [on_silence(tx, programs, &job.subject)?, super::due::queue(tx, programs, &job.subject)?];
                let later = queues.iter().filter_map(|queue| queue.later).min();
                Ok(Self { round: queues.into_iter().filter_map(|it| it.round).min_by_key(|it| it.due_at), later })
            }
            _ => Ok(Self { round: on_occasion(tx, programs, job)?, later: None }),
        }
    }
}

/// The Butlers that have had a turn on an occasion whose id starts with `prefix`.
pub(super) fn taken(tx: &Tx, prefix: &str) -> Result<HashSet<String>> {
    Ok(runs::butlers_of_occasions(tx, prefix)?.into_iter().chain(passed_over::butlers(tx, prefix)?).collect())
}

/// Those that were first published by `time`.
pub(super) fn listeners(tx: &Tx, mailbox: MailboxId, trigger: &str, time: Time) -> Result<Vec<Arc<Listener>>> {
    let mut listeners = mailda_versions::listeners(tx, mailbox)?;
    // A published version is frozen, with its time. If that was wrong, it counts from when the clock came back.
    let is_ahead = |listener: &Listener| listener.first_published_at > tx.now.plus(CLOCK_TOLERANCE_SECONDS.duration());
    let reading = if listeners.iter().any(|it| is_ahead(it)) { Reading::stored(tx)? } else { None };
    let clock_was_right = reading.and_then(|reading| reading.recovered_at).is_none_or(|at| at <= time);
    listeners.retain(|it| {
        it.starts_on(trigger) && if is_ahead(it) { clock_was_right } else { it.first_published_at <= time }
    });
    Ok(listeners)
}

fn on_occasion(tx: &Tx, programs: &Programs, job: &Job) -> Result<Option<Round>> {
    let (Some(detail), Some(mailbox)) = (&job.detail, job.mailbox_id) else {
        return Err(Error::damaged(&job.subject, "its job does not say what happened"));
    };
    let occasion: Occasion = serde_json::from_str(detail)?;
    let taken = taken(tx, &job.subject)?;
    let mut waiting = listeners(tx, mailbox, &occasion.trigger, job.due_at)?;
    waiting.retain(|listener| occasion.only.as_ref().is_none_or(|only| *only == listener.butler.id));
    waiting.retain(|listener| !taken.contains(&listener.butler.id));
    if occasion.hook_call.is_some() {
        waiting = on_hook(tx, programs, waiting, occasion.word.as_deref())?;
    }
    Ok((!waiting.is_empty()).then(|| Round {
        id: job.subject.clone(),
        occasion,
        waiting,
        paused: Vec::new(),
        due_at: None,
    }))
}

/// A version that does not verify may be for this hook. It gets a run, which is refused where someone will see it.
fn on_hook(tx: &Tx, programs: &Programs, all: Vec<Arc<Listener>>, hook: Option<&str>) -> Result<Vec<Arc<Listener>>> {
    let mut listeners = Vec::new();
    for listener in all {
        let program = programs.verified(&*StoredAst::read(tx, listener.version_id)?);
        let own = program.and_then(|program| program.butler.trigger().hook.as_ref().map(ToString::to_string));
        listeners.extend(own.is_none_or(|own| Some(&*own) == hook).then_some(listener));
    }
    Ok(listeners)
}

/// Idle triggers store no timer of their own. Each case has one job, which works out from the case's last message which
/// Butlers are due, and when the next will be.
fn on_silence(tx: &Tx, programs: &Programs, case: &str) -> Result<Queue> {
    let case = Case::find(tx, case)?.filter(|case| case.facts().is_active());
    let Some((since, case)) = case.and_then(|case| Some((case.waiting_since?, case))) else {
        return Ok(Queue::default());
    };
    let waits_on_us = case.waiting_on == WaitingOn::Us;
    let turn = if waits_on_us { events::Turn::Asks } else { events::Turn::Answers };
    let Some((mail, false)) = events::mail_of_turn(tx, case.id, turn, since)? else { return Ok(Queue::default()) };
    // A silence is named by the mail that began it, and so stays the same through routing, merging and splitting.
    let silence = format!("idle/{mail}/");
    let taken = taken(tx, &silence)?;
    let mailbox = Mailbox::named(tx, case.mailbox_id.as_str())?;
    let mut due = Vec::new();
    let mut paused = Vec::new();
    let mut later = None;
    for listener in listeners(tx, mailbox.id, Trigger::CaseIdle.as_str(), since)? {
        let program = programs.verified(&*StoredAst::read(tx, listener.version_id)?);
        let idle = program.and_then(|program| program.butler.trigger().idle);
        let Some(idle) = idle.filter(|idle| idle.waits_on_us == waits_on_us) else { continue };
        // Only Butlers that wait equally long in one mailbox start on the same event.
        let id = format!("{silence}{}/{}/{}", mailbox.id, idle.seconds, idle.working);
        if listener.paused && !taken.contains(&listener.butler.id) {
            paused.push((id.clone(), listener.clone()));
        }
        let time = match listener.paused {
            // Resuming it brings the job forward.
            true => tx.now.plus(Duration::MAX),
            false => mailbox.profile.0.time_after(since, Duration::from_secs(idle.seconds), idle.working),
        };
        if time > tx.now {
            later = Some(later.map_or(time, |later| time.min(later)));
        } else if !taken.contains(&listener.butler.id) {
            due.push((time, id, listener));
        }
    }
    let round = due.iter().min_by_key(|(time, ..)| *time).map(|(time, first, _)| Round {
        due_at: Some(*time),
        paused: paused.into_iter().filter(|(id, _)| id == first).map(|(_, listener)| listener).collect(),
        id: first.clone(),
        occasion: Occasion::new(Trigger::CaseIdle, case.id),
        waiting: due.iter().filter(|(_, id, _)| id == first).map(|(.., listener)| listener.clone()).collect(),
    });
    Ok(Queue { round, later })
}
