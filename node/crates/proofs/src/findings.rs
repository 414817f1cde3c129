//! The prover's findings, in words and at their lines.

use crate::{
    description::is_document,
    replay::{Replayed, Run},
    subject::Subject,
    words,
};
use butler_ast::{
    Edge, Finding, Format, SourceMap, Step,
    wording::{excerpt, quote},
};
use contract::{
    DocumentKind, PromiseVerdict, SourceFile,
    response::{DeskFinding, Example, Proof, parts},
};
use mailda_engine::explain::TRIGGER;
use mailda_prover::{Mistake, Prover, desk::Butler};
use mailda_simulation::{cast::format_of, outcomes::NOT_SIMULATED};
use std::ops::Range;

/// The reasons for which a reply that was proposed never leaves.
const STOPPED: [&str; 4] = ["routed", "quarantined", "policy_denied", "too_few_approvers"];

const AVOID_A_CLOSED_CASE: &str = "Test `event.case.state != 'closed'` first. Automated mail, which includes mail from \
    the mailbox itself, does not reopen a case.";

/// What a replay showed: its example, and the engine's own words for what went wrong and what to do.
type Shown = (Example, String, String);

/// Adds to `found`. Gives why there may be more.
pub(crate) fn find(subject: &Subject, prover: &Prover, found: &mut Vec<DeskFinding>) -> Option<String> {
    let is_accepted = |butler: usize, mistake: &Mistake| is_accepted(&subject.desk.butlers[butler], mistake);
    let findings = prover.findings(|story, butler, mistake| {
        if is_accepted(butler, mistake) {
            Some(None)
        } else {
            show(subject, &subject.replay(&story)?, butler, mistake).map(Some)
        }
    });
    for finding in findings.found.into_iter().filter(|finding| !is_accepted(finding.butler, &finding.mistake)) {
        let butler = &subject.desk.butlers[finding.butler];
        let shown = finding.example.flatten();
        let worded = in_words(subject, butler, &finding.mistake, shown.as_ref());
        let node = node_of(&finding.mistake);
        let worded = node.map_or(worded.clone(), |node| worded.in_node(&butler.program.butler.nodes()[node].id));
        let file = subject.file_of(DocumentKind::Butler, butler.name());
        let placed = located(worded, file, SourceMap::of_butler, |map| place(butler, &finding.mistake, map));
        let (butler, example) = (Some(butler.name().into()), shown.map(|(example, ..)| example));
        found.push(parts::DeskFinding { finding: placed, butler, example }.into());
    }
    findings.unknown
}

fn code(mistake: &Mistake) -> &'static str {
    match mistake {
        Mistake::NeverStarts { .. } => "W_DESK_NEVER_STARTS",
        Mistake::DeadBranch { .. } => "W_DESK_DEAD_BRANCH",
        Mistake::CanFail { .. } => "W_DESK_CAN_FAIL",
        Mistake::TwoReplies { .. } => "W_DESK_TWO_REPLIES",
    }
}

fn node_of(mistake: &Mistake) -> Option<usize> {
    match *mistake {
        Mistake::NeverStarts { .. } => None,
        Mistake::DeadBranch { node, .. } | Mistake::TwoReplies { node } => Some(node),
        Mistake::CanFail { node } => node,
    }
}

/// As `metadata.accept` names exactly this finding.
fn acceptance(butler: &Butler, mistake: &Mistake) -> String {
    match node_of(mistake) {
        Some(node) => format!("{} at {}", code(mistake), butler.program.butler.nodes()[node].id),
        None => code(mistake).into(),
    }
}

fn is_accepted(butler: &Butler, mistake: &Mistake) -> bool {
    butler.program.butler.accepted().iter().any(|given| given == code(mistake) || *given == acceptance(butler, mistake))
}

/// `None` unless the replay really shows the mistake.
fn show(subject: &Subject, replayed: &Replayed, butler: usize, mistake: &Mistake) -> Option<Shown> {
    let butler = &subject.desk.butlers[butler];
    let is_its_own = |run: &&Run| run.detail.run.butler == butler.name();
    let (what, fix) = match mistake {
        Mistake::CanFail { node } => {
            let id = excerpt(node.map_or(TRIGGER, |node| &butler.program.butler.nodes()[node].id));
            let ends_there = |run: &&Run| run.detail.steps.iter().rev().any(|step| step.node == id);
            let run = replayed
                .runs
                .iter()
                .filter(is_its_own)
                .filter(|run| run.detail.run.state.went_wrong())
                .find(ends_there)?;
            // A story has answers only for the calls that the prover expected.
            let error = run.detail.error.as_ref().filter(|error| error.code != NOT_SIMULATED)?;
            (
                error.what.strip_prefix(&format!("in {}: ", quote(&id))).unwrap_or(&error.what).to_string(),
                // The engine's advice is for a case that exists, and a desk's author has none.
                if error.code == "case_closed" { AVOID_A_CLOSED_CASE.into() } else { error.fix.clone() },
            )
        }
        _ => {
            let runs = replayed.rests.first()?.runs.iter();
            let stands = |reason: &Option<String>| reason.as_deref().is_none_or(|reason| !STOPPED.contains(&reason));
            let replies = runs.flat_map(|run| {
                run.sends.iter().filter(|it| it.forwarded_to.is_none() && stands(&it.reason)).map(move |_| run)
            });
            let replies = Vec::from_iter(replies);
            replies.iter().skip(1).copied().find(is_its_own)?;
            (replies[0].detail.run.butler.clone(), String::new())
        }
    };
    let example = replayed.example(
        subject,
        &format!("{} in {}", code(mistake), butler.name()),
        words::outcome(subject, replayed, usize::MAX),
    );
    Some((example, what, fix))
}

fn in_words(subject: &Subject, butler: &Butler, mistake: &Mistake, shown: Option<&Shown>) -> Finding {
    let name = quote(butler.name());
    let (said, advised) = shown.map_or(("", ""), |(_, what, fix)| (what, fix));
    let (what, why, fix) = match mistake {
        Mistake::NeverStarts { shadows, is_otherwise_barred } => {
            let others =
                shadows.iter().map(|(other, words)| format!("{} {words}", quote(subject.desk.butlers[*other].name())));
            let barred = is_otherwise_barred.then(|| "the case is in quarantine or the event is its own doing".into());
            let obstacles = Vec::from_iter(others.chain(barred)).join(", or ");
            let (because, fix) = match (obstacles.is_empty(), &butler.program.when) {
                (true, _) => ("no event meets its `when`".into(), "Correct its `when`, or remove it."),
                (false, when) => (
                    format!(
                        "{}, {obstacles}",
                        if when.is_some() { "whenever its `when` holds" } else { "on every event" }
                    ),
                    "Give it a lower `priority` than theirs, or narrow their `when`.",
                ),
            };
            (format!("{name} never starts: {because}"), "What it is meant to do is not being done.", fix.into())
        }
        Mistake::DeadBranch { node, edge } => (
            format!("no run of {name} {}", branch(butler, *node, edge)),
            "Whatever mail gets this far goes another way, so those steps are never done.",
            "Correct the test, or remove the branch.".into(),
        ),
        Mistake::CanFail { .. } => (
            format!("{name} can fail here: {said}"),
            "Its later steps are then left undone, and later Butlers' replies wait for a person.",
            advised.to_string(),
        ),
        Mistake::TwoReplies { .. } => (
            format!(
                "one event can get two replies: {name} replies after {} has",
                if said == butler.name() { "it".into() } else { quote(said) }
            ),
            "The customer gets both, or a person has to cancel one.",
            "Test `not event.case.butler_replied`, or end the first with `stop: {handled: true}`.".into(),
        ),
    };
    let accept = match butler.program.is_v1() {
        true => String::new(),
        false => format!(" If it is meant, add `{}` to `metadata.accept`.", acceptance(butler, mistake)),
    };
    Finding::new(code(mistake), what, why, fix + &accept)
}

fn branch(butler: &Butler, node: usize, edge: &Edge) -> String {
    match (&butler.program.butler.nodes()[node].step, edge.case) {
        (Step::Switch { cases, .. }, Some(case)) => format!("takes the case {}", quote(&cases[case].equals)),
        (Step::Switch { .. }, None) => "misses every case".into(),
        (Step::Guard { .. }, _) => format!("finds this {}", edge.field == "then"),
        _ => "has an item to loop over".into(),
    }
}

fn place(butler: &Butler, mistake: &Mistake, map: &mut SourceMap) -> Range<usize> {
    let Some(node) = node_of(mistake) else {
        return if butler.program.when.is_some() { map.value(&["trigger", "when"]) } else { map.key(&["trigger"]) };
    };
    let first_field = butler.program.operations[node].fields().first().map(|field| field.key);
    let key = first_field.filter(|key| ["when", "on", "over", "value"].contains(key)).unwrap_or("id");
    map.value(&["nodes", &node.to_string(), key])
}

/// Gives a finding its file and its lines, if the file is known.
pub(crate) fn located<'f>(
    finding: Finding,
    file: Option<&'f SourceFile>,
    map_of: fn(&'f str, Format) -> Option<SourceMap<'f>>,
    place: impl FnOnce(&mut SourceMap<'f>) -> Range<usize>,
) -> Finding {
    let Some((file, mut map)) = file.and_then(|file| Some((file, map_of(&file.text, format_of(file))?))) else {
        return finding;
    };
    let mut placed = [finding.at(place(&mut map))];
    map.place(&mut placed);
    let [mut finding] = placed;
    finding.file = Some(file.name.clone());
    finding
}

/// For an editor or a code scanner: each promise that is not proved as an error, and each finding with its example.
pub fn as_findings(proof: &Proof, documents: &[SourceFile]) -> Vec<Finding> {
    let told = |example: &Example| format!("{}\n{}", example.story.join("\n"), example.outcome);
    let unproved = proof.promises.iter().filter(|promise| promise.verdict != PromiseVerdict::Proved).map(|promise| {
        let name = quote(&promise.name);
        let finding = match &promise.example {
            Some(example) => Finding::new(
                "E_PROMISE_BROKEN",
                format!("the promise {name} is broken"),
                told(example),
                "Mend the desk, or the promise.",
            ),
            None => {
                let (what, why) =
                    (format!("the promise {name} cannot be proved"), promise.why.clone().unwrap_or_default());
                Finding::new("E_PROMISE_BROKEN", what, why, "Write what is named there more plainly.")
            }
        };
        let file = documents.iter().find(|file| is_document(file, DocumentKind::Promise, &promise.name));
        located(finding, file, SourceMap::new, |map| map.value(&["metadata", "name"]))
    });
    let found = proof.findings.iter().map(|DeskFinding { finding, example, .. }| {
        let mut finding = finding.clone();
        finding.why.extend(example.iter().map(|example| format!(" For example:\n{}\n", told(example))));
        finding
    });
    unproved.chain(found).collect()
}
