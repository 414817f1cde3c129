//! Plays a story on the real engine, and keeps what came of it.

use crate::subject::Subject;
use contract::response::{Outcome, RunDetail};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_cases::tasks;
use mailda_engine::{explain, journal, runs, turns::sightings::Sighting};
use mailda_mime::reading::Mail;
use mailda_outbound::{sends, unattended};
use mailda_prover::{Story, story::Moment};
use mailda_simulation::{
    outcomes,
    sandbox::{Played, Sandbox},
    test_files::performance::Performance,
};
use mailda_store::Tx;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};

pub(crate) struct Replayed {
    /// Less any decision that nothing was waiting for.
    pub(crate) story: Story,
    /// From the event on, each with the place in `rests` of the next rest.
    pub(crate) sightings: Vec<(Sighting, usize)>,
    /// What had come of the event each time that all had come to rest.
    pub(crate) rests: Vec<Checkpoint>,
    /// In the end.
    pub(crate) runs: Vec<Run>,
    /// The event's message, with its number among the story's, from 1.
    pub(crate) mail: (usize, Vec<u8>, String),
    /// What a test finds that expects something of that message.
    pub(crate) tested: Outcome,
}

pub(crate) struct Checkpoint {
    pub(crate) time: Time,
    pub(crate) outcome: Outcome,
    pub(crate) runs: Vec<Run>,
    /// Each one's title, assignee and due time.
    pub(crate) tasks: Vec<Value>,
}

#[derive(Clone)]
pub(crate) struct Run {
    pub(crate) detail: RunDetail,
    pub(crate) occasion: String,
    pub(crate) sends: Vec<Send>,
    pub(crate) calls: Vec<Call>,
}

#[derive(Clone)]
pub(crate) struct Send {
    /// The address that it goes to, if it is a forward.
    pub(crate) forwarded_to: Option<String>,
    pub(crate) is_unattended: bool,
    pub(crate) has_model_text: bool,
    pub(crate) reason: Option<String>,
    /// What keeps it from going unattended, whatever the policies say.
    pub(crate) caution: Option<&'static str>,
}

#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) to: String,
    pub(crate) with: BTreeMap<String, Value>,
    /// With a model's task and a connector's correspondent.
    pub(crate) whole: Value,
    pub(crate) once: Option<String>,
    pub(crate) is_approved: bool,
}

impl Subject {
    /// `None` if the story cannot be played.
    pub(crate) fn replay(&self, story: &Story) -> Option<Replayed> {
        let sandbox = self.sandbox()?;
        sandbox.rehearse(|| play(sandbox, story.clone())).ok()
    }
}

fn play(sandbox: &Sandbox, mut story: Story) -> Result<Replayed> {
    let (store, programs) = (&sandbox.host.store, &sandbox.host.programs);
    let mut performance = Performance::new(sandbox, sandbox.parse_time(&story.at)?, json!(story.answers))?;
    for moment in &story.timeline[..story.event] {
        performance.come_to_rest(json!(moment))?;
        performance.release()?;
    }
    programs.watch();
    let mark = store.read(journal::mark)?;
    let (mut rests, mut sightings, mut first) = (Vec::<Checkpoint>::new(), Vec::new(), None);
    for moment in &mut story.timeline[story.event..] {
        match performance.come_to_rest(json!(moment)) {
            Err(Error::Refused(_)) if moment.approved_by.is_some() || moment.denied_by.is_some() => {
                *moment = Moment::default();
                continue;
            }
            played => played?,
        }
        let (_, played) = *first.get_or_insert(newest(performance.delivered())?);
        if rests.is_empty() {
            store.read(|tx| require_one_case(tx, performance.delivered()))?;
        }
        let mut take_stock = || -> Result {
            let seen = programs.sightings().into_iter().skip(sightings.len());
            sightings.extend(seen.map(|sighting| (sighting, rests.len())).collect::<Vec<_>>());
            rests.push(rest(sandbox, Played { mark, ..played })?);
            Ok(())
        };
        take_stock()?;
        if store.read(|tx| sends::awaiting(tx, mailda_outbound::reasons::Reason::ButlerRelease, 1))?.is_empty() {
            continue;
        }
        performance.release()?;
        take_stock()?;
    }
    let (number, played) = first.ok_or_else(|| Error::failed("replaying", "the story is empty"))?;
    let later = performance.delivered()[number..].iter().find_map(|(_, played)| *played);
    let tested = sandbox.outcome(played, &sandbox.runs(played, later)?)?;
    let Mail { raw, return_path, .. } = &performance.delivered()[number - 1].0;
    story.timeline.retain(|moment| *moment != Moment::default());
    let runs = rests.last().map(|rest| rest.runs.clone()).unwrap_or_default();
    Ok(Replayed { story, sightings, rests, runs, mail: (number, raw.clone(), return_path.clone()), tested })
}

/// A message that was meant to join the case may have begun another, whose outcome is not the event's.
fn require_one_case(tx: &Tx, delivered: &[(Mail, Option<Played>)]) -> Result {
    let cases = delivered.iter().filter_map(|(_, played)| *played).map(|it| Ok(outcomes::current(tx, it.case)?.id));
    match cases.collect::<Result<HashSet<_>>>()?.len() {
        0 | 1 => Ok(()),
        _ => Err(Error::failed("replaying", "the story has several cases")),
    }
}

/// With its number, from 1.
fn newest(delivered: &[(Mail, Option<Played>)]) -> Result<(usize, Played)> {
    let played = delivered.last().and_then(|(_, played)| *played);
    played.map(|played| (delivered.len(), played)).ok_or_else(|| Error::failed("replaying", "no message has arrived"))
}

fn rest(sandbox: &Sandbox, played: Played) -> Result<Checkpoint> {
    let details = sandbox.runs(played, None)?;
    let outcome = sandbox.outcome(played, &details)?;
    sandbox.host.store.read(|tx| {
        let task = |task: tasks::Task| task.shown(tx, true).map(|task| json!([task.title, task.assignee, task.due_at]));
        let tasks =
            tasks::of_case(tx, outcomes::current(tx, played.case)?.id)?.into_iter().map(task).collect::<Result<_>>()?;
        let runs = details.into_iter().map(|detail| run(tx, detail)).collect::<Result<_>>()?;
        Ok(Checkpoint { time: tx.now, outcome, runs, tasks })
    })
}

fn run(tx: &Tx, detail: RunDetail) -> Result<Run> {
    let send = |send: sends::Sealed| {
        Ok(Send {
            caution: unattended::caution(tx, &send.draft)?.map(|caution| caution.as_str()),
            forwarded_to: send.draft.is_a_forward().then(|| send.draft.recipients.0.to.concat()),
            is_unattended: send.unattended,
            has_model_text: send.draft.options.0.has_model_text,
            reason: send.reason.map(|reason| reason.to_string()),
        })
    };
    let asks = explain::asks(tx, detail.run.id)?.into_iter();
    Ok(Run {
        occasion: runs::occasion_of(tx, detail.run.id)?,
        sends: sends::of_run(tx, detail.case_id, detail.run.id)?.into_iter().map(send).collect::<Result<_>>()?,
        calls: asks
            .map(|(ask, is_approved)| Call {
                to: ask.to(),
                with: ask.values(),
                whole: json!(ask),
                once: ask.once().map(String::from),
                is_approved,
            })
            .collect(),
        detail,
    })
}
