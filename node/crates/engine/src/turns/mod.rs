//! Starts an occasion's Butlers one after another, so that each sees what those before it did.
//!
//! A turn ends as a run or as a row that says why there is none, so whoever takes up the job knows where it stands.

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
    drive::{Driven, Effort, drive_from},
    journal::Entry,
    runs,
    runs::{Causes, NewRun, Run},
};
use budgets::SERVE_INLINE_TURNS;
use butler_ast::v2::Event as Trigger;
use contract::RunState;
use judging::{Judge, Verdict};
use mailda_base::error::{Error, Result};
use mailda_cases::Case;
use mailda_language::value::Value;
use mailda_rules::{doubts::EarlierTurn, gates::Caution, turns as rules};
use mailda_store::{
    Lock, Store, Tx, clock, jobs,
    jobs::{Job, Kind},
};
use mailda_versions::Listener;
use order::Ahead;
use queue::{Queue, Round};
use runtime_ids::{MailboxId, RunId};
use std::sync::Arc;

/// One Butler's turn, which has been judged.
struct Turn {
    round: Round,
    listener: Arc<Listener>,
    /// As it was when the turn was judged.
    case: mailda_rules::case::Case,
    verdict: Verdict,
    /// Of the run that it starts.
    doubt: Option<Caution>,
    earlier_butler: Option<String>,
}

enum Next {
    /// An earlier Butler is still at work.
    Drive(RunId),
    /// It waits for a service.
    Await(RunId),
    /// An earlier occasion of the case has turns left.
    Yield(Job),
    Take(Box<Turn>),
    /// The turn is too much for a slice.
    Leave,
    Finish,
}

/// Does a [`Kind::Turns`] or a [`Kind::Idle`] job, and says how many runs it made. With [`Effort::Whole`], mail is read
/// without the write lock. What outgrows a slice is left to a worker.
pub fn take_all(store: &Store, programs: &Programs, job: &Job, effort: Effort) -> Result<u64> {
    let mailbox = job.mailbox_id.ok_or_else(|| Error::damaged(&job.subject, "its job has no mailbox"))?;
    let mut judge = Judge::new(programs, effort);
    let mut made = 0;
    let most_turns = if effort == Effort::Slice { SERVE_INLINE_TURNS.value() } else { u64::MAX };
    for _ in 0..=most_turns {
        let run = match store.read(|tx| next(tx, programs, job, &mut judge))? {
            Next::Drive(run) => Some((run, None)),
            Next::Await(run) if locked(store, mailbox, |tx| pause_behind_call(tx, job, run))? => return Ok(made),
            Next::Await(_) => None,
            Next::Take(judged) => locked(store, mailbox, |tx| {
                if still_stands(tx, programs, job, &judged)? { take(tx, mailbox, *judged) } else { Ok(None) }
            })?
            .map(|(run, event)| (run, Some(event)))
            .inspect(|_| made += 1),
            Next::Yield(earlier) if effort == Effort::Whole => {
                made += take_all(store, programs, &earlier, effort)?;
                None
            }
            Next::Yield(_) | Next::Leave => break,
            Next::Finish if locked(store, mailbox, |tx| finish(tx, programs, job))? => return Ok(made),
            Next::Finish => None,
        };
        let Some((run, event)) = run else { continue };
        let driven = drive_from(store, programs, run, event.as_ref(), effort);
        if matches!(driven, Ok(Driven::Unfinished) | Err(_)) {
            store.write_lazily(|tx| Job::new(Kind::Run, run.as_str(), Some(mailbox), tx.now).schedule(tx))?;
        }
        if driven? != Driven::AtRest {
            break;
        }
    }
    store.write_lazily(|tx| job.give_back(tx, tx.now)).map(|()| made)
}

fn locked<T>(store: &Store, mailbox: MailboxId, work: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
    store.write_lazily(|tx| tx.lock(Lock::Mailbox(mailbox)).and_then(|()| work(tx)))
}

fn next(tx: &Tx, programs: &Programs, job: &Job, judge: &mut Judge) -> Result<Next> {
    let Some(round) = Queue::of(tx, programs, job)?.round else { return Ok(Next::Finish) };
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
    let butlers = Vec::from_iter(round.waiting.iter().map(|listener| rules::Butler {
        name: &listener.butler.name,
        priority: listener.priority,
        is_paused: listener.paused,
        led_to_the_event: causes.butlers.contains(&listener.butler.id),
    }));
    let facts = case.facts();
    let situation = rules::Situation {
        case: &facts,
        // A message goes with its case into a merge.
        is_about_a_merged_case: case.id != occasion.case && occasion.message.is_none(),
        is_manual: occasion.trigger == Trigger::Manual.as_str(),
        runs_caused: causes.count,
        earlier_runs: &Vec::from_iter(earlier.iter().map(for_the_rules)),
    };
    let (place, verdict) = match rules::next(&butlers, &situation) {
        rules::Next::Finish => return Ok(Next::Finish),
        rules::Next::Drive(run) => return Ok(Next::Drive(earlier[run].id)),
        rules::Next::Await(run) => return Ok(Next::Await(earlier[run].id)),
        rules::Next::PassOver(place, rules::Obstacle::Paused) => {
            (place, judge.verdict(tx, &round.waiting[place], occasion, case, causes)?.map(Verdict::but_paused))
        }
        rules::Next::PassOver(place, obstacle) => (place, Some(obstacle.into())),
        rules::Next::Start(place) => (place, judge.verdict(tx, &round.waiting[place], occasion, case, causes)?),
    };
    let listener = round.waiting[place].clone();
    let Some(verdict) = verdict else { return Ok(Next::Leave) };
    let (doubt, earlier_butler) = match &verdict {
        Verdict::Starts { causes, is_text_cut, .. } => {
            let (names, turns): (Vec<_>, Vec<_>) = earlier_turns(tx, &round, &listener, &earlier)?.into_iter().unzip();
            let doubt = mailda_rules::doubts::doubt(&mailda_rules::doubts::Run {
                recorded: causes.doubt,
                earlier_turns: &turns,
                is_text_cut: *is_text_cut,
                is_restored: doubts::restored_at(tx, &job.subject)?
                    .is_some_and(|at| round.due_at.is_none_or(|due| due <= at)),
                is_due_by_a_jump: round.due_at.map_or(Ok(None), |due| clock::jumped_past(tx, due))?.is_some(),
                ..Default::default()
            });
            let fell_short = names.into_iter().zip(turns).find_map(|(name, turn)| turn.fell_short().then_some(name));
            (doubt, causes.earlier_butler.clone().or(fell_short))
        }
        Verdict::PassedOver { .. } => (None, None),
    };
    Ok(Next::Take(Box::new(Turn { round, listener, case: facts, verdict, doubt, earlier_butler })))
}

/// Each after its Butler's name.
fn earlier_turns(tx: &Tx, round: &Round, listener: &Listener, runs: &[Run]) -> Result<Vec<(String, EarlierTurn)>> {
    let comes_first =
        |other: &&Arc<Listener>| (other.priority, &other.butler.name) < (listener.priority, &listener.butler.name);
    let missed = match round.paused.iter().find(comes_first) {
        Some(paused) => Some(paused.butler.name.clone()),
        None => passed_over::first_missed(tx, &round.id)?,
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

/// Under the lock: nobody has taken the turn meanwhile, its case has not changed, and its silence has not ended.
fn still_stands(tx: &Tx, programs: &Programs, job: &Job, turn: &Turn) -> Result<bool> {
    let round = Queue::of(tx, programs, job)?.round.filter(|round| round.id == turn.round.id);
    let is_waiting = round.is_some_and(|round| round.waiting.iter().any(|it| it.butler == turn.listener.butler));
    let case = Case::find(tx, turn.round.occasion.case.as_str())?;
    Ok(is_waiting && case.is_some_and(|case| case.facts() == turn.case))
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

fn take(tx: &Tx, mailbox: MailboxId, turn: Turn) -> Result<Option<(RunId, Value)>> {
    let Turn { round, listener, verdict, doubt, earlier_butler, .. } = turn;
    let earlier_butler = earlier_butler.as_deref();
    match verdict {
        Verdict::PassedOver { obstacle, is_a_miss } => {
            passed_over::record(tx, &round, &listener.butler.id, &obstacle, is_a_miss).map(|()| None)
        }
        Verdict::Starts { case, message, causes, event, .. } => {
            let started = &Entry::Started { event: event.clone() };
            let run = NewRun {
                occasion: &round.id,
                trigger: &round.occasion.trigger,
                mailbox,
                case,
                message,
                causes: &causes,
                doubt,
                earlier_butler,
                started,
            }
            .start(tx, &listener)?;
            Job::new(Kind::Run, run.as_str(), Some(mailbox), tx.now).leased().schedule(tx).map(|()| Some((run, event)))
        }
    }
}

/// Lets the silences of a [`Kind::Idle`] job that have fallen due pass with no run. It is for a sandbox.
pub fn skip_silences(tx: &Tx, programs: &Programs, job: &Job) -> Result {
    while let Some(round) = Queue::of(tx, programs, job)?.round {
        let obstacle = rules::Obstacle::HandledBy("a quiet entry of the test".into());
        round.waiting.iter().try_for_each(|it| passed_over::record(tx, &round, &it.butler.id, &obstacle, false))?;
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
