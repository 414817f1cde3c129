//! Starts an occasion's Butlers one after another, so that each sees what those before it did.
//!
//! A turn ends as a run or as a reason why there is none, so whoever takes up the job knows where it stands.

mod due;
mod judging;
pub mod late;
pub(crate) mod order;
pub mod passed_over;
mod queue;
pub mod sightings;

use crate::{
    Programs,
    calls::CALLING,
    doubts,
    drive::{Driven, Effort, Started, drive_from},
    journal::Entry,
    runs,
    runs::{Causes, NewRun, Run},
    values::{Arrived, Gaps},
};
use budgets::SERVE_INLINE_TURNS;
use butler_ast::v2::Event as Trigger;
use contract::RunState;
use foldhash::HashSet;
use judging::{Judge, Scene, Verdict};
use mailda_base::error::{Error, Result};
use mailda_cases::{Case, mail::messages::Message};
use mailda_language::value::Value;
use mailda_rules::{doubts::EarlierTurn, gates::Caution, turns as rules};
use mailda_store::{
    Lock, Store, Tx, clock, jobs,
    jobs::{Job, Kind},
};
use mailda_versions::{Listener, StoredAst};
use order::Ahead;
use passed_over::Passed;
use queue::{Queue, Round};
use runtime_ids::{CaseId, MailboxId, RunId};
use std::sync::Arc;

/// Turns that have been judged together: those of the Butlers that are passed over, up to the first that starts.
struct Turns {
    round: Round,
    case_id: CaseId,
    /// As it was when they were judged.
    case: mailda_rules::case::Case,
    passed: Vec<Passed>,
    start: Option<Start>,
}

struct Start {
    listener: Arc<Listener>,
    message: Option<Message>,
    event: Value,
    causes: Causes,
    doubt: Option<Caution>,
    earlier_butler: Option<String>,
}

impl Turns {
    fn count(&self) -> usize {
        self.passed.len() + usize::from(self.start.is_some())
    }
}

enum Next {
    /// An earlier Butler is still at work.
    Drive(RunId),
    /// It waits for a service.
    Await(RunId),
    /// An earlier occasion of the case has turns left.
    Yield(Job),
    Take(Box<Turns>),
    /// The turn is too much for a slice.
    Leave,
    Finish,
}

/// Does a [`Kind::Turns`] or a [`Kind::Idle`] job, and says how many runs it made. With [`Effort::Whole`], mail is read
/// without the write lock. What outgrows a slice is left to a worker.
pub fn take_all(store: &Store, programs: &Programs, job: &Job, effort: Effort) -> Result<u64> {
    take_all_on(store, programs, job, effort, None)
}

/// The same, for a caller that may have the message.
pub fn take_all_on(
    store: &Store,
    programs: &Programs,
    job: &Job,
    effort: Effort,
    arrived: Option<Arrived>,
) -> Result<u64> {
    let mailbox = job.mailbox_id.ok_or_else(|| Error::damaged(&job.subject, "its job has no mailbox"))?;
    let mut judge = Judge::new(programs, effort, arrived);
    let mut made = 0;
    let most_runs = if effort == Effort::Slice { SERVE_INLINE_TURNS.value() } else { u64::MAX };
    for _ in 0..=most_runs {
        let mut is_finished = false;
        let run = match store.read(|tx| next(tx, programs, job, &mut judge))? {
            Next::Drive(run) => Some((run, None)),
            Next::Await(run) if locked(store, mailbox, |tx| pause_behind_call(tx, job, run))? => return Ok(made),
            Next::Await(_) => None,
            Next::Take(turns) => {
                let taken =
                    locked(store, mailbox, |tx| take_if_they_stand(tx, programs, job, mailbox, *turns, effort))?;
                is_finished = taken.is_finished;
                made += u64::from(taken.started.is_some());
                taken.started.map(|started| (started.run.id, Some(started)))
            }
            Next::Yield(earlier) if effort == Effort::Whole => {
                made += take_all(store, programs, &earlier, effort)?;
                None
            }
            Next::Yield(_) | Next::Leave => break,
            Next::Finish => {
                is_finished = locked(store, mailbox, |tx| finish(tx, programs, job))?;
                None
            }
        };
        let mut is_at_rest = true;
        if let Some((run, started)) = run {
            let driven = drive_from(store, programs, run, started, effort);
            if matches!(driven, Ok(Driven::Unfinished) | Err(_)) {
                store.write_lazily(|tx| Job::new(Kind::Run, run.as_str(), Some(mailbox), tx.now).schedule(tx))?;
            }
            is_at_rest = driven? == Driven::AtRest;
        }
        if is_finished {
            return Ok(made);
        }
        if !is_at_rest {
            break;
        }
    }
    store.write_lazily(|tx| job.give_back(tx, tx.now)).map(|()| made)
}

/// For an occasion that has just arisen, so that the database need not be asked what has come of it.
pub fn remember_none_taken(tx: &Tx, job: &Job) {
    runs::remember_none(tx, &job.subject);
    passed_over::remember_none(tx, &job.subject);
    doubts::remember_no_restore(tx, &job.subject);
}

fn locked<T>(store: &Store, mailbox: MailboxId, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    store.write_lazily(|tx| tx.lock(Lock::Mailbox(mailbox)).and_then(|()| work(tx)))
}

fn next(tx: &Tx, programs: &Programs, job: &Job, judge: &mut Judge) -> Result<Next> {
    let Some(mut round) = Queue::of(tx, programs, job)?.round else { return Ok(Next::Finish) };
    round.waiting.sort_by(|one, other| place_in_line(one).cmp(&place_in_line(other)));
    let occasion = &round.occasion;
    let earlier = runs::of_occasion(tx, &round.id)?;
    let case = Case::get(tx, occasion.case)?;
    if earlier.is_empty() {
        // Mail and a member's request begin a chain of events, and wait for no other.
        let is_first = occasion.message.is_some() || occasion.only.is_some();
        match if is_first { None } else { order::ahead_of(tx, programs, case.id, job)? } {
            Some(Ahead::Running(run)) => return Ok(Next::Drive(run)),
            Some(Ahead::Calling(run)) => return Ok(Next::Await(run)),
            Some(Ahead::Turns(earlier)) => return Ok(Next::Yield(earlier)),
            None => sightings::note(tx, programs, &round.id, occasion)?,
        }
    }
    let causes = Causes::of(tx, occasion.cause.as_deref())?;
    let facts = case.facts();
    let situation = rules::Situation {
        case: &facts,
        // A message goes with its case into a merge.
        is_about_a_merged_case: case.id != occasion.case && occasion.message.is_none(),
        is_manual: occasion.trigger == Trigger::Manual.as_str(),
        runs_caused: causes.count,
        earlier_runs: &Vec::from_iter(earlier.iter().map(for_the_rules)),
    };
    let mut scene = Scene::new(tx, programs, occasion, &case)?;
    let mut passed = Vec::new();
    let mut start = None;
    for listener in round.waiting.iter().cloned() {
        let butler = rules::Butler {
            is_paused: listener.paused,
            led_to_the_event: causes.butlers.contains(&listener.butler.id),
        };
        let verdict = match rules::next(&butler, &situation) {
            rules::Next::Drive(run) => return Ok(Next::Drive(earlier[run].id)),
            rules::Next::Await(run) => return Ok(Next::Await(earlier[run].id)),
            rules::Next::PassOver(rules::Obstacle::Paused) => {
                judge.verdict(tx, &listener, &mut scene)?.map(Verdict::but_paused)
            }
            rules::Next::PassOver(obstacle) => Some(obstacle.into()),
            rules::Next::Start => judge.verdict(tx, &listener, &mut scene)?,
        };
        match verdict {
            None if passed.is_empty() => return Ok(Next::Leave),
            None => break,
            Some(Verdict::PassedOver { obstacle, is_a_miss }) => passed.push(Passed { listener, obstacle, is_a_miss }),
            Some(Verdict::Starts { event, gaps }) => {
                let before = earlier_turns(tx, &round, &listener, &earlier, &passed)?;
                let doubt = doubt_of_new_run(tx, programs, job, &round, &causes, &before, gaps)?;
                let fell_short = before.into_iter().find_map(|(name, turn)| turn.fell_short().then_some(name));
                let earlier_butler = causes.earlier_butler.clone().or(fell_short);
                start = Some(Start { listener, message: scene.message, event, causes, doubt, earlier_butler });
                break;
            }
        }
    }
    Ok(Next::Take(Box::new(Turns { round, case_id: case.id, case: facts, passed, start })))
}

fn place_in_line(listener: &Listener) -> impl Ord {
    rules::place_in_line(listener.priority, &listener.butler.name)
}

fn doubt_of_new_run(
    tx: &Tx,
    programs: &Programs,
    job: &Job,
    round: &Round,
    causes: &Causes,
    earlier_turns: &[(String, EarlierTurn)],
    gaps: Gaps,
) -> Result<Option<Caution>> {
    let restored_at = doubts::restored_at(tx, &job.subject)?;
    Ok(mailda_rules::doubts::doubt(&mailda_rules::doubts::Run {
        recorded: causes.doubt,
        earlier_turns: &Vec::from_iter(earlier_turns.iter().map(|(_, turn)| *turn)),
        is_text_cut: gaps.is_text_cut,
        is_judged_by_one_address: gaps.has_several_addresses && is_address_read(tx, programs, job, round)?,
        is_restored: restored_at.is_some_and(|at| round.due_at.is_none_or(|due| due <= at)),
        is_due_by_a_jump: round.due_at.map_or(Ok(None), |due| clock::jumped_past(tx, due))?.is_some(),
        ..Default::default()
    }))
}

/// Whether mail has arrived, and any Butler that listens for it reads `delivered_to`.
fn is_address_read(tx: &Tx, programs: &Programs, job: &Job, round: &Round) -> Result<bool> {
    let trigger = Trigger::MailReceived.as_str();
    let Some(mailbox) = job.mailbox_id.filter(|_| round.occasion.trigger == trigger) else { return Ok(false) };
    for listener in mailda_versions::listeners(tx, mailbox)?.iter().filter(|listener| listener.starts_on(trigger)) {
        let stored = StoredAst::read(tx, listener.version_id)?;
        if programs.verified(&stored).is_some_and(|program| program.reads("delivered_to")) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Each after its Butler's name. `passed` have not been stored yet.
fn earlier_turns(
    tx: &Tx,
    round: &Round,
    listener: &Listener,
    runs: &[Run],
    passed: &[Passed],
) -> Result<Vec<(String, EarlierTurn)>> {
    let missed = match round.paused.iter().find(|other| place_in_line(other) < place_in_line(listener)) {
        Some(paused) => Some(paused.butler.name.clone()),
        None => {
            let just_missed = passed.iter().filter(|it| it.is_a_miss).map(|it| it.listener.butler.name.clone());
            passed_over::missed(tx, &round.id)?.into_iter().chain(just_missed).min()
        }
    };
    let ran = runs.iter().map(|run| (run.butler.name.clone(), doubts::as_earlier_turn(run)));
    Ok(ran.chain(missed.map(|name| (name, EarlierTurn::Missed))).collect())
}

fn for_the_rules(run: &Run) -> rules::EarlierRun<'_> {
    let progress = if run.state == RunState::Running && !run.paused {
        rules::Progress::Running
    } else if is_calling(run) {
        rules::Progress::Calling
    } else {
        rules::Progress::AtRest
    };
    rules::EarlierRun { butler: &run.butler.name, progress, has_handled: run.has_handled }
}

fn is_calling(run: &Run) -> bool {
    run.state == RunState::Waiting && run.reason.as_deref() == Some(CALLING) && !run.paused
}

/// Says whether the call is still under way. Its end takes the job up again.
pub(crate) fn pause_behind_call(tx: &Tx, job: &Job, run: RunId) -> Result<bool> {
    let is_under_way = is_calling(&Run::get(tx, run)?);
    if is_under_way {
        jobs::pause(tx, job.kind, &job.subject, run.as_str())?;
    }
    Ok(is_under_way)
}

#[derive(Default)]
struct Taken {
    started: Option<Started>,
    /// Whether the job is done, and has been removed.
    is_finished: bool,
}

/// Under the lock. It does nothing if somebody has taken a turn meanwhile, a Butler or the case has changed, or the
/// case's silence has ended.
fn take_if_they_stand(
    tx: &Tx,
    programs: &Programs,
    job: &Job,
    mailbox: MailboxId,
    turns: Turns,
    effort: Effort,
) -> Result<Taken> {
    let round = Queue::of(tx, programs, job)?.round.filter(|round| round.id == turns.round.id);
    let waiting = round.map(|round| round.waiting).unwrap_or_default();
    let as_judged = |listener: &Arc<Listener>| (listener.version_id, listener.paused);
    let as_they_are = HashSet::from_iter(waiting.iter().map(as_judged));
    let are_waiting = turns.round.waiting[..turns.count()].iter().all(|it| as_they_are.contains(&as_judged(it)));
    let case = Case::find(tx, turns.round.occasion.case.as_str())?;
    if !are_waiting || case.is_none_or(|case| case.facts() != turns.case) {
        return Ok(Taken::default());
    }
    // A silence's job also waits for later silences.
    let is_finished = job.kind == Kind::Turns && waiting.len() == turns.count();
    if is_finished {
        jobs::remove(tx, job.kind, &job.subject)?;
    }
    passed_over::record(tx, &turns.round, &turns.passed)?;
    let Some(Start { listener, message, event, causes, doubt, earlier_butler }) = turns.start else {
        return Ok(Taken { started: None, is_finished });
    };
    let new_run = NewRun {
        occasion: &turns.round.id,
        trigger: &turns.round.occasion.trigger,
        mailbox,
        case: turns.case_id,
        message: message.as_ref(),
        causes: &causes,
        doubt,
        earlier_butler: earlier_butler.as_deref(),
        started: &Entry::Started { event: event.clone() },
    };
    let run = new_run.start(tx, &listener)?;
    // A slice is part of a batch, which commits only once the run is at rest or has been given a job.
    if effort == Effort::Whole {
        Job::new(Kind::Run, run.id.as_str(), Some(mailbox), tx.now).leased().schedule(tx)?;
    }
    Ok(Taken { started: Some(Started { run, event }), is_finished })
}

/// Lets the silences of a [`Kind::Idle`] job that have fallen due pass with no run. It is for a sandbox.
pub fn skip_silences(tx: &Tx, programs: &Programs, job: &Job) -> Result {
    while let Some(round) = Queue::of(tx, programs, job)?.round {
        let obstacle = || rules::Obstacle::HandledBy("a quiet entry of the test".into());
        let pass = |listener| Passed { listener, obstacle: obstacle(), is_a_miss: false };
        passed_over::record(tx, &round, &Vec::from_iter(round.waiting.iter().cloned().map(pass)))?;
    }
    finish(tx, programs, job).map(drop)
}

/// Says whether nothing has come due meanwhile.
fn finish(tx: &Tx, programs: &Programs, job: &Job) -> Result<bool> {
    match Queue::of(tx, programs, job)? {
        Queue { round: Some(_), .. } => return Ok(false),
        Queue { later: Some(time), .. } => Job::new(job.kind, &job.subject, job.mailbox_id, time).schedule(tx)?,
        Queue { later: None, .. } => jobs::remove(tx, job.kind, &job.subject)?,
    }
    Ok(true)
}
