//! Compares two desks. A difference counts only once the real engine has shown it on both.

use crate::{
    replay::{Checkpoint, Replayed},
    subject::Subject,
    words::{self, and},
};
use butler_ast::wording::quote;
use contract::{
    CaseState, ComparisonVerdict,
    response::{DeskComparison, DeskDifference, Reply, parts},
};
use mailda_base::clock::Time;
use mailda_prover::{ActionKind, Aspect, Prover};
use mailda_simulation::outcomes::without_ids;
use serde_json::{Value, json};
use std::collections::{BTreeSet, HashSet};

/// One desk, and its replay of a story.
type Side<'a> = (&'a Subject, &'a Replayed);

pub(crate) fn compare(new: &Subject, old: &Subject, prover: &Prover) -> DeskComparison {
    let mut changed_runs = HashSet::new();
    let comparison = prover.compare(|story, expected| {
        let (after, before) = (new.replay(&story)?, old.replay(&story)?);
        let real = |aspect: Aspect| Some((in_words(&aspect, (new, &after), (old, &before))?, aspect));
        let (mut phrases, aspects): (Vec<_>, Vec<_>) = expected.into_iter().filter_map(real).unzip();
        phrases.dedup();
        // Once a Butler is shown to start where it did not, each label that it can give is no news.
        let [now, then] =
            [&after, &before].map(|it| BTreeSet::from_iter(it.runs.iter().map(|run| &run.detail.run.butler)));
        let changed = [&now - &then, &then - &now].map(|names| Vec::from_iter(names.into_iter().cloned()));
        let is_a_repeat = !aspects.is_empty() && now != then && !changed_runs.insert(changed);
        if is_a_repeat && aspects.iter().all(|aspect| matches!(aspect, Aspect::Label(_))) {
            return Some((None, aspects));
        }
        let what = phrases.join("; ");
        let example = after.example(new, &what, words::outcome(new, &after, usize::MAX));
        let before = words::outcome(old, &before, usize::MAX);
        Some((Some(DeskDifference::from(parts::DeskDifference { what, before, example })), aspects))
    });
    let mut differences = Vec::from_iter(comparison.differences.into_iter().flatten());
    // Some differences arise only with unusual letters, and the plain ones matter more.
    differences.sort_by_key(|it| !it.example.story.iter().all(|line| line.replace('⏎', "").is_ascii()));
    let mut said = HashSet::new();
    differences.retain(|difference| said.insert(difference.what.clone()));
    let verdict = match (&differences[..], &comparison.unknown) {
        ([], None) => ComparisonVerdict::Same,
        ([], Some(_)) => ComparisonVerdict::Unknown,
        _ => ComparisonVerdict::Differs,
    };
    parts::DeskComparison { verdict, differences, why: comparison.unknown }.into()
}

/// `None` if the two replays are alike in that way.
fn in_words(aspect: &Aspect, new: Side, old: Side) -> Option<String> {
    let (now, before) = (&new.1.rests.first()?.outcome, &old.1.rests.first()?.outcome);
    let instead = |phrase: &str, [now, before]: [String; 2]| {
        (now != before).then(|| format!("{phrase} {now} instead of {before}"))
    };
    match aspect {
        Aspect::Mailbox => instead("the case ends in", [now, before].map(|it| it.mailbox.clone())),
        Aspect::Folder => {
            instead("the case ends in", [now, before].map(|it| it.folder.map(|it| it.to_string()).unwrap_or_default()))
        }
        Aspect::Closed => instead(
            "the case is",
            [now, before].map(|it| if it.case_state == CaseState::Closed { "closed" } else { "left open" }.into()),
        ),
        Aspect::Assignee => {
            instead("the case goes to", [now, before].map(|it| it.assignee.clone().unwrap_or("nobody".into())))
        }
        Aspect::Label(name) => match [now, before].map(|it| it.labels.contains(name)) {
            [true, false] => Some(format!("the case now has the label {}", quote(name))),
            [false, true] => Some(format!("the case no longer has the label {}", quote(name))),
            _ => None,
        },
        Aspect::Field(name) => instead(
            &format!("the field {} is", quote(name)),
            [now, before].map(|it| {
                it.fields
                    .iter()
                    .find(|(key, _)| key.to_lowercase() == *name)
                    .map_or("unset".into(), |it| words::plain(it.1))
            }),
        ),
        Aspect::Actions(kind, butler) => of_actions(*kind, butler.as_deref(), new, old),
    }
}

/// One action, as the names of its parts with their values.
type Seen = Vec<(&'static str, String)>;

/// What there was of one kind each time that it changed. With a Butler's name, only what is known to be its doing.
fn history(kind: ActionKind, butler: Option<&str>, (subject, replayed): Side) -> Vec<(Time, Vec<Seen>)> {
    let mut history = Vec::from_iter(replayed.rests.iter().map(|rest| (rest.time, seen(kind, butler, subject, rest))));
    history.dedup_by(|later, earlier| later.1 == earlier.1);
    history
}

fn of_later_changes(butler: Option<&str>, new: Side, old: Side) -> Option<String> {
    let [now, before] = [new, old].map(|side| history(ActionKind::LaterChange, None, side));
    let who = butler.map_or("a Butler".into(), quote);
    let after = |time: &Time| mailda_prover::story::span(time.since(new.1.story.time).as_secs());
    Some(match (now.get(1..)?, before.get(1..)?) {
        (now, before) if now == before => return None,
        ([(now, _), ..], [(before, _), ..]) if now != before => {
            format!("{who} changes the case after {} instead of {}", after(now), after(before))
        }
        ([], [(before, _), ..]) if *before > new.1.story.time => {
            format!("{who} no longer changes the case after {}", after(before))
        }
        ([(now, _), ..], []) if *now > new.1.story.time => format!("{who} now changes the case after {}", after(now)),
        _ => format!("{who} does something else to the case once it has waited for time or a person"),
    })
}

fn of_actions(kind: ActionKind, butler: Option<&str>, new: Side, old: Side) -> Option<String> {
    if history(kind, None, new) == history(kind, None, old) {
        return None;
    }
    let (now, before) = (history(kind, butler, new), history(kind, butler, old));
    let noun = match kind {
        ActionKind::Reply => "reply",
        ActionKind::Forward => "forward",
        ActionKind::Call => "call",
        ActionKind::Approval => "request for approval",
        ActionKind::Note => "note",
        ActionKind::Task => "task",
        ActionKind::Snooze => "snooze",
        ActionKind::Dismissal => "`case.stay_closed`",
        ActionKind::LaterChange => return of_later_changes(butler, new, old),
    };
    let (last, last_before) = (&now.last()?.1, &before.last()?.1);
    let whose = butler.map_or(format!("a {noun}"), |name| format!("the {noun} of {}", quote(name)));
    // A release takes a reply's gate away, so the first rest may show what the last does not.
    let alike =
        [(last, last_before), (&now.first()?.1, &before.first()?.1)].into_iter().filter(|(a, b)| a.len() == b.len());
    let changed = alike.flat_map(|(now, before)| now.iter().zip(before)).find(|(now, before)| now != before).map(
        |(now, before)| {
            let parts = now.iter().zip(before).filter(|(now, before)| now != before);
            and(&Vec::from_iter(parts.map(|((part, now), (_, before))| part_in_words(part, now, before))))
        },
    );
    Some(match (last.len().cmp(&last_before.len()), changed) {
        _ if now == before => return None,
        (std::cmp::Ordering::Greater, _) => {
            format!("there is one {noun} more{}", butler.map(|it| format!(", by {}", quote(it))).unwrap_or_default())
        }
        (std::cmp::Ordering::Less, _) => format!("{whose} is no longer made"),
        (_, Some(changed)) => format!("{whose} {changed}"),
        (_, None) => format!("{whose} comes at another time"),
    })
}

fn part_in_words(part: &str, now: &str, before: &str) -> String {
    match part {
        GATE | APPROVAL => format!("{now}, where it {before}")
            .replacen("where it leaves", "where it left", 1)
            .replacen("where it waits", "where it waited", 1)
            .replacen("where it is", "where it was", 1),
        _ => {
            // What they share at the start may be longer than an excerpt.
            let shared = now
                .char_indices()
                .zip(before.chars())
                .take_while(|((_, a), b)| a == b)
                .filter(|((_, it), _)| it.is_whitespace());
            let start = shared.last().map_or(0, |((place, space), _)| place + space.len_utf8());
            let from_there = |text: &str| quote(&format!("{}{}", if start > 0 { "…" } else { "" }, &text[start..]));
            format!("has the {part} {} instead of {}", from_there(now), from_there(before))
        }
    }
}

const GATE: &str = "gate";
const APPROVAL: &str = "approval";

fn seen(kind: ActionKind, butler: Option<&str>, subject: &Subject, rest: &Checkpoint) -> Vec<Seen> {
    let outcome = &rest.outcome;
    let is_its_own = |author: &str| butler.is_none_or(|butler| butler == author);
    let letters =
        |all: &[Reply]| Vec::from_iter(all.iter().filter(|it| is_its_own(&it.butler)).map(|it| letter(subject, it)));
    let calls = rest.runs.iter().filter(|run| is_its_own(&run.detail.run.butler)).flat_map(|run| &run.calls);
    let text = |value: &Value| without_ids(&value.to_string());
    match kind {
        ActionKind::Reply => letters(&outcome.replies),
        ActionKind::Forward => letters(&outcome.forwards),
        ActionKind::Call => Vec::from_iter(calls.map(|call| {
            let definition = subject.desk.operations.get(&call.to).map(|it| it.definition.clone()).unwrap_or_default();
            let manner = json!([call.whole["model"]["task"], call.whole["connector"]["parameters"]["correspondent"]]);
            let approval = if call.is_approved { "is approved first" } else { "is made with no approval" };
            let parts =
                [("target", call.to.clone()), ("parameters", text(&json!(call.with))), ("instructions", text(&manner))];
            parts
                .into_iter()
                .chain([("`once`", text(&json!(call.once))), ("definition", definition), (APPROVAL, approval.into())])
                .collect()
        })),
        ActionKind::Approval => Vec::from_iter(outcome.approvals.iter().map(|it| {
            vec![
                ("title", text(&json!(it.title))),
                ("values", text(&json!(it.values))),
                ("team", text(&json!(it.team))),
            ]
        })),
        ActionKind::Note => {
            let steps = rest.runs.iter().flat_map(|run| &run.detail.steps).filter(|step| step.kind == "case.note");
            let told = steps
                .filter_map(|step| step.outcome.as_deref()?.strip_prefix("noted "))
                .map(|said| said.rsplit_once(", and told ").map_or("", |it| it.1));
            Vec::from_iter(
                outcome
                    .notes
                    .iter()
                    .zip(told)
                    .map(|(note, told)| vec![("text", without_ids(note)), ("readers", told.into())]),
            )
        }
        ActionKind::Task => Vec::from_iter(rest.tasks.iter().map(|task| {
            ["title", "assignee", "due time"].into_iter().zip([0, 1, 2].map(|it| text(&task[it]))).collect()
        })),
        ActionKind::Snooze => Vec::from_iter(outcome.snoozed_until.iter().map(|until| vec![("end", until.clone())])),
        ActionKind::Dismissal => {
            let steps = rest.runs.iter().flat_map(|run| &run.detail.steps).filter(|it| it.kind == "case.stay_closed");
            Vec::from_iter(steps.map(|step| vec![("effect", step.outcome.clone().unwrap_or_default())]))
        }
        ActionKind::LaterChange => {
            let case = json!([
                outcome.case_state,
                outcome.assignee,
                outcome.folder,
                outcome.mailbox,
                outcome.labels,
                outcome.fields
            ]);
            vec![vec![("case", text(&case))]]
        }
    }
}

fn letter(subject: &Subject, reply: &Reply) -> Seen {
    let mailbox = subject.desk.mailbox(&reply.mailbox);
    let profile = mailbox.map(|mailbox| &mailbox.profile);
    let gate = match reply.stopped_by.as_deref() {
        _ if reply.unattended => "leaves unattended".into(),
        None | Some("butler_release_required") => "waits for a release".into(),
        Some(reason) => format!("is held as `{reason}`"),
    };
    vec![
        ("text", without_ids(&reply.body)),
        ("formatting", reply.markdown.as_deref().map(without_ids).unwrap_or_default()),
        ("subject", without_ids(&reply.subject)),
        ("recipients", [&reply.to[..], &reply.cc].concat().join(", ")),
        ("signature", profile.and_then(|profile| profile.signature.clone()).unwrap_or_default()),
        ("sender's name", profile.and_then(|profile| profile.display_name.clone()).unwrap_or_default()),
        ("sender", mailbox.and_then(|mailbox| mailbox.sender.clone()).unwrap_or_default()),
        ("`answers`", reply.answers.to_string()),
        (GATE, gate),
    ]
}
