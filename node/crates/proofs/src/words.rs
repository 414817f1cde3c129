//! An example in words that a team lead can read.

use crate::{
    replay::{Replayed, Run, Send},
    subject::Subject,
};
use butler_ast::wording::{excerpt, quote};
use contract::{
    Folder,
    response::{Outcome, RunStep},
};
use mailda_prover::{
    Story,
    desk::Standing,
    story::{CaseState, Letter, Moment, Scripted},
};
use serde_json::Value;

/// As in "a, b and c".
pub(crate) fn and(parts: &[String]) -> String {
    butler_ast::wording::joined(parts, "and")
}

pub(crate) fn story(subject: &Subject, story: &Story) -> Vec<String> {
    let local = story.time.in_zone(&subject.desk.time_zone);
    let mut holidays =
        subject.desk.mailboxes.iter().flat_map(|it| &it.profile.hours).flat_map(|hours| hours.holidays());
    let is_dated = holidays.any(|day| day == local.date()) || !is_in_the_usual_fortnight(local.date());
    let zone = subject.desk.time_zone.iana_name().unwrap_or("UTC");
    let when = local.strftime(if is_dated { "on %A %-d %B %Y at %H:%M" } else { "on a %A at %H:%M" });
    let mut lines = Vec::new();
    for (place, moment) in story.timeline.iter().enumerate() {
        let when = (place == story.event).then(|| format!("{when} {zone}"));
        tell(moment, when, &mut lines);
    }
    if let [only] = &subject.desk.mailboxes[..] {
        lines.retain(|line| *line != format!("To: {}", only.address));
    }
    // Two waits may each restate the case.
    lines.dedup();
    lines.extend(story.answers.iter().map(answer));
    lines
}

/// Any other day was chosen because the date matters.
fn is_in_the_usual_fortnight(day: jiff::civil::Date) -> bool {
    day.since(mailda_prover::USUAL_DAY).is_ok_and(|span| span.get_days().abs() <= 14)
}

/// `when` is given for the event itself.
fn tell(moment: &Moment, when: Option<String>, lines: &mut Vec<String>) {
    lines.extend((!moment.away.is_empty()).then(|| format!("Away: {}.", and(&moment.away))));
    lines.extend((!moment.busy.is_empty()).then(|| format!("Busy, or not next in turn: {}.", and(&moment.busy))));
    lines.extend(moment.after.iter().map(|span| format!("{span} go by.")));
    let record = Vec::from_iter(moment.customer.iter().map(|(field, value)| format!("`{field}` {}", plain(value))));
    lines.extend((!record.is_empty()).then(|| format!("The customer has {}.", and(&record))));
    lines.extend(moment.sent.iter().map(|_| "A member writes to the customer first.".to_string()));
    if let Some(letter) = &moment.mail {
        tell_letter(letter, when.as_deref(), lines);
    }
    let actor = moment.by.as_deref().unwrap_or("A member");
    let by = |member: &Option<String>, deed: &str| member.as_ref().map(|member| format!("{member} {deed}"));
    let deeds = [
        moment.assigned_to.as_ref().map(|to| {
            moment.by.as_ref().map_or(format!("{to} takes the case"), |by| format!("{by} gives the case to {to}"))
        }),
        (!moment.labeled.is_empty()).then(|| {
            format!("{actor} adds the label {}", and(&Vec::from_iter(moment.labeled.iter().map(|it| quote(it)))))
        }),
        moment.run.as_ref().map(|butler| format!("{actor} runs {}", quote(butler))),
        by(&moment.approved_by, "approves"),
        by(&moment.denied_by, "denies the request"),
        by(&moment.answered_by, "answers"),
        moment.bounces.then(|| "The answer bounces".into()),
        by(&moment.closed_by, "closes the case"),
        by(&moment.reopened_by, "reopens the case"),
        moment.routed_to.as_ref().map(|to| format!("{actor} routes the case to {to}")),
        moment.rated.get("score").map(|score| {
            let comment = moment.rated.get("comment").map(|it| format!(", writing {},", quote(&plain(it))));
            format!("The customer rates the case {score} of 5{}", comment.unwrap_or_default())
        }),
    ];
    let when = when.filter(|_| moment.mail.is_none());
    let mut deeds = Vec::from_iter(deeds.into_iter().flatten());
    if deeds.is_empty() && when.is_some() {
        deeds.push("Nobody has written since, and it is now".into());
    }
    let when = when.map(|when| format!(" {when}")).unwrap_or_default();
    lines.extend(deeds.into_iter().map(|deed| format!("{deed}{when}.").replace("it is now on", "it is now")));
    lines.extend(moment.becomes.iter().map(|state| format!("The case is {}.", case_state(state))));
}

fn tell_letter(letter: &Letter, when: Option<&str>, lines: &mut Vec<String>) {
    let from = letter.sender().unwrap_or("nobody");
    let joins = if letter.reply { ", in the same thread" } else { "" };
    lines.push(format!("From: {from}{}{joins}", when.map(|when| format!(", {when}")).unwrap_or_default()));
    let envelope = letter.envelope_from.iter().map(|sender| ("Return-Path", format!("<{sender}>")));
    let headers = letter.headers.iter().map(|(name, value)| (&**name, value.clone()));
    let files = letter
        .attachments
        .iter()
        .map(|file| format!("{} ({})", plain(&file["filename"]), plain(&file["content_type"])));
    let files = (!letter.attachments.is_empty()).then(|| ("Files", Vec::from_iter(files).join(", ")));
    let texts = [("Subject", letter.subject.clone()), ("Text", letter.body.replace('\n', " ⏎ "))];
    let all = letter.envelope_to.iter().filter(|_| !letter.headers.contains_key("To")).map(|to| ("To", to.clone()));
    lines.extend(
        all.chain(envelope)
            .chain(headers)
            .chain(texts)
            .chain(files)
            .map(|(name, it)| format!("{name}: {}", excerpt(&it))),
    );
}

fn case_state(state: &CaseState) -> String {
    let held = state.assignee.as_ref().map_or("open, with nobody".into(), |holder| format!("with {holder}"));
    let parts = [
        Some(if state.closed { "closed".into() } else { held }),
        state.folder.as_ref().map(|folder| format!("in {folder}")),
        (!state.labels.is_empty()).then(|| format!("labelled {}", and(&state.labels))),
        state.changed_by_agent.then(|| "changed by an agent".into()),
    ];
    let fields = state.fields.iter().map(|(name, value)| format!("with {name} set to {}", plain(value)));
    Vec::from_iter(parts.into_iter().flatten().chain(fields)).join(", ")
}

fn answer(Scripted { to, with, status }: &Scripted) -> String {
    match status {
        Some(404) => format!("{} finds nothing.", quote(to)),
        Some(500) => format!("{} gives no clear answer.", quote(to)),
        Some(_) => format!("{} fails.", quote(to)),
        None => format!("{} answers {}.", quote(to), excerpt(&with.to_string())),
    }
}

pub(crate) fn plain(value: &Value) -> String {
    excerpt(&value.as_str().map_or_else(|| value.to_string(), String::from)).into_owned()
}

/// What each run did, who was paused, and the case as it was at a rest or else in the end.
pub(crate) fn outcome(subject: &Subject, replayed: &Replayed, rest: usize) -> String {
    let Some(case) = replayed.rests.get(rest).or(replayed.rests.last()).map(|rest| &rest.outcome) else {
        return String::new();
    };
    let mut sentences = Vec::from_iter(replayed.runs.iter().filter_map(|run| deeds_of(subject, run)));
    if sentences.is_empty() {
        sentences.push(if replayed.runs.is_empty() { "No Butler starts." } else { "No Butler does anything." }.into());
    }
    let paused = subject.desk.butlers.iter().filter(|butler| butler.standing == Standing::Paused);
    let missed = paused.filter(|butler| case.passed_over.iter().any(|it| it.butler == butler.name()));
    sentences.extend(missed.map(|butler| format!("{} is paused.", quote(butler.name()))));
    sentences.push(format!("The case is then {}.", case_in_words(case, &replayed.story.mailbox)));
    sentences.join(" ")
}

fn case_in_words(case: &Outcome, first_mailbox: &str) -> String {
    let state = CaseState {
        closed: case.case_state == contract::CaseState::Closed,
        assignee: case.assignee.clone(),
        folder: case.folder.filter(|folder| *folder != Folder::Inbox).map(|folder| folder.to_string()),
        labels: case.labels.clone(),
        fields: case.fields.clone().into_iter().collect(),
        changed_by_agent: false,
    };
    let moved = if case.mailbox == first_mailbox { String::new() } else { format!("in {}, ", case.mailbox) };
    moved + &case_state(&state)
}

/// `None` for a run that does nothing.
fn deeds_of(subject: &Subject, run: &Run) -> Option<String> {
    let butler = &subject.desk.butlers.iter().find(|butler| butler.name() == run.detail.run.butler)?.program.butler;
    let has_gone_wrong = run.detail.run.state.went_wrong();
    let done = &run.detail.steps[..run.detail.steps.len().saturating_sub(has_gone_wrong.into())];
    let (mut sends, mut calls) = (run.sends.iter(), run.calls.iter());
    let mut deed = |step: &RunStep| {
        let said = step.outcome.as_deref().unwrap_or_default();
        let written = butler.nodes().iter().find(|node| node.id == step.node).map(|node| &node.step);
        Some(match &*step.kind {
            "mail.send.propose" | "mail.forward" => send_in_words(sends.next()?),
            "connector.call" => {
                let call = calls.next()?;
                let with =
                    Vec::from_iter(call.with.iter().map(|(name, value)| format!("{name} {}", quote(&plain(value)))));
                let with = if with.is_empty() { String::new() } else { format!(" with {}", and(&with)) };
                format!("calls {}{with}{}", quote(&call.to), if call.is_approved { "" } else { " with no approval" })
            }
            kind if kind.starts_with("llm.") => format!("asks {}", quote(&calls.next()?.to)),
            "case.assign" => said
                .strip_prefix("assigned to ")
                .map_or(format!("finds the case {said}"), |to| format!("gives the case to {to}")),
            "case.unassign" => "frees the case".into(),
            "case.close" => "closes the case".into(),
            "label" => "changes its labels".into(),
            "case.note" => "writes a note".into(),
            "case.task" => "adds a task".into(),
            "case.upsert" => "sets a field".into(),
            "archive" => "archives the case".into(),
            "quarantine" => "puts the case in quarantine".into(),
            "route" => said.replacen("routed", "routes the case", 1),
            "approval.request" => "asks for approval".into(),
            "wait" => "waits".into(),
            "stop" if matches!(written, Some(butler_ast::Step::Stop { handled: true, .. })) => {
                "has handled the event".into()
            }
            _ => return None,
        })
    };
    let mut deeds = Vec::from_iter(done.iter().filter_map(&mut deed));
    deeds.dedup();
    if let Some(error) = run.detail.error.as_ref().filter(|_| has_gone_wrong) {
        deeds.push(format!(
            "{}: {}",
            if run.detail.run.state == contract::RunState::Failed { "fails" } else { "is refused" },
            error.what
        ));
    }
    (!deeds.is_empty())
        .then(|| format!("{} (priority {}) {}.", quote(butler.name()), butler.trigger().priority, and(&deeds)))
}

fn send_in_words(send: &Send) -> String {
    let deed = send.forwarded_to.as_ref().map_or("replies".into(), |to| format!("forwards it to {to}"));
    let words = if send.has_model_text { " in a model's words" } else { "" };
    let when = match send.caution {
        _ if send.is_unattended => "unattended".into(),
        Some(caution) => format!("once a person lets it go, because of {}", quote(caution)),
        None => "once a person lets it go".into(),
    };
    format!("{deed}{words} {when}")
}
