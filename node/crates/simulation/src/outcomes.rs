//! Gathers, compares and counts what came of runs.

use contract::{
    CaseState, Folder, RunState, SendState, WaitingOn,
    response::{Outcome, RunDetail, Tally, parts},
};
use mailda_base::error::{Result, no_such};
use mailda_cases::{Case, notes, tasks};
use mailda_engine::{explain::TRIGGER, turns::passed_over};
use mailda_outbound::sends;
use mailda_services::approvals;
use mailda_store::Tx;
use runtime_ids::{CaseId, MessageId};
use std::collections::{BTreeMap, BTreeSet};

/// The code of a call that nothing in a sandbox answers.
pub const NOT_SIMULATED: &str = "not_simulated";

/// The run that an outcome describes.
pub fn telling(runs: &[RunDetail]) -> Option<&RunDetail> {
    runs.iter().find(|detail| detail.run.state.went_wrong()).or(runs.last())
}

/// Where a case's conversation goes on now.
pub fn current(tx: &Tx, case: CaseId) -> Result<Case> {
    Case::get(tx, case)?.and_successors(tx)?.pop().ok_or_else(|| no_such("case", case))
}

pub(crate) fn gather(tx: &Tx, message: MessageId, first: CaseId, runs: &[RunDetail]) -> Result<Outcome> {
    let case = current(tx, first)?;
    let told = telling(runs);
    let mut replies = Vec::new();
    let mut forwards = Vec::new();
    let mut asked = Vec::new();
    for detail in runs {
        for request in approvals::all(tx, Some(detail.run.id), None)? {
            asked.push(request.shown(tx)?);
        }
        for send in sends::of_run(tx, detail.case_id, detail.run.id)? {
            let stopped_by = send.reason.filter(|_| send.state != SendState::Queued).map(|reason| reason.to_string());
            let written = send.draft.body(tx)?;
            let markdown = send.draft.options.0.is_markdown.then(|| written.clone());
            let body = markdown.as_deref().map_or(written, mailda_mime::markdown::to_text);
            let unattended = send.unattended;
            let list = if send.draft.is_a_forward() { &mut forwards } else { &mut replies };
            list.push(
                parts::Reply {
                    body,
                    markdown,
                    cc: send.draft.recipients.0.cc,
                    to: send.draft.recipients.0.to,
                    subject: send.draft.subject,
                    butler: send.author.name,
                    mailbox: send.mailbox,
                    answers: send.draft.options.0.is_answer,
                    unattended,
                    stopped_by,
                }
                .into(),
            );
        }
    }
    let steps = told.iter().flat_map(|told| &told.steps).filter(|step| step.kind != TRIGGER);
    let titles =
        tasks::of_case(tx, case.id)?.into_iter().map(|task| Ok(task.shown(tx, true)?.title.unwrap_or_default()));
    let outcome = parts::Outcome {
        state: told.map_or(RunState::Finished, |told| told.run.state),
        reason: told.and_then(|told| told.run.reason.clone()),
        path: steps.map(|step| step.node.clone()).collect(),
        replies,
        forwards,
        approvals: asked,
        calls: runs.iter().flat_map(|detail| &detail.calls).filter(|call| !call.already_done).cloned().collect(),
        runs: runs.iter().map(|detail| detail.run.butler.clone()).collect(),
        passed_over: [passed_over::on_occasion(tx, message.as_str())?, passed_over::on_events_of_case(tx, first)?]
            .concat(),
        butler: told.map(|told| told.run.butler.clone()),
        notes: notes::newest(tx, case.id)?.into_iter().map(|note| note.text).collect(),
        tasks: titles.collect::<Result<_>>()?,
        fields: case.fields(tx)?,
        labels: BTreeSet::from_iter(case.labels.0).into_iter().collect(),
        case_state: case.state,
        waiting_on: Some(if case.state == CaseState::Closed { WaitingOn::Nobody } else { case.waiting_on }),
        assignee: case.assignee,
        mailbox: case.mailbox,
        folder: Some(case.folder),
        snoozed_until: case.snoozed_until.map(|time| time.to_string()),
    };
    Ok(outcome.into())
}

/// Whether a customer or a colleague could tell two outcomes apart. The path and a `stop`'s words do not count.
pub fn act_alike(a: Option<&Outcome>, b: Option<&Outcome>) -> bool {
    fn seen(outcome: &Outcome) -> String {
        let Outcome { case_state, assignee, replies, mailbox, folder, labels, notes, tasks, fields, .. } = outcome;
        let replies = replies.iter().chain(&outcome.forwards);
        let replies = Vec::from_iter(replies.map(|it| {
            (&it.to, &it.cc, &it.subject, &it.body, &it.markdown, it.answers, it.unattended, &it.stopped_by)
        }));
        let calls = Vec::from_iter(outcome.calls.iter().map(|call| (&call.to, &call.values)));
        let approvals = Vec::from_iter(
            outcome.approvals.iter().map(|approval| (&approval.title, &approval.values, &approval.team)),
        );
        let fault = outcome.state.went_wrong().then_some(&outcome.reason);
        let case_state = (case_state, &outcome.snoozed_until, outcome.waiting_on);
        let seen =
            (calls, approvals, fault, case_state, assignee, replies, mailbox, folder, labels, notes, tasks, fields);
        without_ids(&serde_json::json!(seen).to_string())
    }
    a.map(seen) == b.map(seen)
}

/// An outcome in a few words, the same for all messages that fared alike.
pub fn in_words(outcome: Option<&Outcome>) -> String {
    let Some(outcome) = outcome else { return "no run: a duplicate".into() };
    let state =
        outcome.reason.as_ref().map_or(outcome.state.to_string(), |reason| format!("{}: {reason}", outcome.state));
    let ended = match &outcome.runs[..] {
        [] => "no run".into(),
        [_] if outcome.passed_over.is_empty() => state,
        runs if outcome.state.went_wrong() => {
            format!("{} ({} {state})", runs.join(", "), outcome.butler.as_deref().unwrap_or_default())
        }
        runs => runs.join(", "),
    };
    let case =
        outcome.assignee.as_ref().map_or(format!("case {}", outcome.case_state), |holder| format!("with {holder}"));
    let replies = match outcome.replies.len() {
        0 => "no reply".into(),
        1 => "1 reply".into(),
        count => format!("{count} replies"),
    };
    let folder = outcome
        .folder
        .filter(|folder| *folder != Folder::Inbox)
        .map(|folder| format!(", in {folder}"))
        .unwrap_or_default();
    let folder = if outcome.snoozed_until.is_some() { ", snoozed".into() } else { folder };
    let labels =
        if outcome.labels.is_empty() { String::new() } else { format!("; labelled {}", outcome.labels.join(", ")) };
    let unattended = match outcome.replies.iter().filter(|reply| reply.unattended).count() {
        0 => String::new(),
        count => format!(", {count} unattended"),
    };
    let forwards =
        String::from_iter(outcome.forwards.iter().map(|forward| format!("; forwarded to {}", forward.to.join(", "))));
    format!("{ended}; {case}{folder}{labels}; {replies}{unattended}{forwards}")
}

/// Counts outcomes by their words.
#[derive(Default)]
pub struct Summary(BTreeMap<String, u64>);

impl Summary {
    pub fn add(&mut self, outcome: Option<&Outcome>) {
        *self.0.entry(in_words(outcome)).or_default() += 1;
    }

    /// The commonest first.
    pub fn into_tallies(self) -> Vec<Tally> {
        let mut tallies: Vec<Tally> =
            self.0.into_iter().map(|(outcome, messages)| parts::Tally { outcome, messages }.into()).collect();
        tallies.sort_by_key(|tally| std::cmp::Reverse(tally.messages));
        tallies
    }
}

/// Each sandbox makes up its own ids, and those are no difference.
pub fn without_ids(text: &str) -> String {
    let is_an_id = |word: &str| word.len() == runtime_ids::CaseId::mint().as_str().len() && word.get(3..4) == Some("_");
    let words = text.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    String::from_iter(words.map(|word| {
        let end = word.trim_end_matches(|letter: char| !letter.is_ascii_alphanumeric()).len();
        if is_an_id(&word[..end]) { format!("{}…{}", &word[..4], &word[end..]) } else { word.into() }
    }))
}
