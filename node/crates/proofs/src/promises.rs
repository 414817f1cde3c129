//! Judges a desk's promises. One is broken only once the real engine has broken it.

use crate::{findings::located, replay::Replayed, subject::Subject, words};
use butler_ast::{Finding, SourceMap, wording::quote};
use contract::{
    DocumentKind, PromiseVerdict,
    response::{DeskFinding, Example, JudgedPromise, parts},
};
use mailda_engine::turns::sightings::Sighting;
use mailda_prover::{Prover, Verdict, desk::Promise};

/// With a warning for each that promises nothing. There is no prover if the desk is too large.
pub(crate) fn judge(subject: &Subject, prover: Option<&Prover>) -> (Vec<JudgedPromise>, Vec<DeskFinding>) {
    let mut judged = Vec::new();
    let mut findings = Vec::new();
    for (place, promise) in subject.promises.iter().enumerate() {
        let replay = |story| breach(subject, promise, &subject.replay(&story)?);
        let verdict =
            prover.map_or_else(|| Verdict::Unknown(Prover::too_large()), |prover| prover.judge(place, replay));
        let (verdict, why, example) = match verdict {
            Verdict::Proved { is_vacuous } => {
                findings.extend(is_vacuous.then(|| vacuous(subject, promise)));
                (PromiseVerdict::Proved, None, None)
            }
            Verdict::Broken(example) => (PromiseVerdict::Broken, None, Some(example)),
            Verdict::Unknown(why) => (PromiseVerdict::Unknown, Some(why), None),
        };
        judged.push(parts::JudgedPromise { name: promise.name.clone(), verdict, why, example }.into());
    }
    (judged, findings)
}

/// How a promise fares on one event of a replay.
pub(crate) enum PromiseResult {
    NotAboutIt,
    Kept,
    /// With what went wrong, if one of its formulas could not be tested.
    Broken(Option<String>),
}

pub(crate) fn fate(
    subject: &Subject,
    promise: &Promise,
    replayed: &Replayed,
    (sighting, rest): &(Sighting, usize),
) -> PromiseResult {
    let mailbox = subject.desk.mailbox(&sighting.mailbox);
    let is_meant = promise.mailboxes.iter().any(|name| mailbox.is_some_and(|mailbox| mailbox.has_address(name)));
    if sighting.occasion.trigger != promise.trigger.as_str() || !is_meant {
        return PromiseResult::NotAboutIt;
    }
    let (event, org) = (&sighting.event, &subject.desk.org);
    let is_kept = promise.formulas.is_about(event, org).and_then(|is_about| {
        let outcome = replayed.outcome_of(subject, sighting, *rest).filter(|_| is_about);
        outcome
            .map(|it| promise.formulas.claim_holds(event, org, it).map(|holds| holds == promise.is_always))
            .transpose()
    });
    match is_kept {
        Ok(None) => PromiseResult::NotAboutIt,
        Ok(Some(true)) => PromiseResult::Kept,
        Ok(Some(false)) => PromiseResult::Broken(None),
        Err(fault) => PromiseResult::Broken(Some(fault.what)),
    }
}

fn breach(subject: &Subject, promise: &Promise, replayed: &Replayed) -> Option<Example> {
    replayed.sightings.iter().find_map(|seen| {
        let PromiseResult::Broken(fault) = fate(subject, promise, replayed, seen) else { return None };
        let outcome = match fault {
            Some(fault) => format!("The promise itself cannot be tested on this: {fault}."),
            None => words::outcome(subject, replayed, seen.1),
        };
        Some(replayed.example(subject, &format!("still breaks {}", promise.name), outcome))
    })
}

fn vacuous(subject: &Subject, promise: &Promise) -> DeskFinding {
    let finding = Finding::new(
        "W_PROMISE_NEVER_APPLIES",
        format!("{} promises nothing: no event meets its `when`", quote(&promise.name)),
        "It is proved whatever the desk does.",
        "Correct `when`, `event` or `mailbox`.",
    );
    let file = subject.file_of(DocumentKind::Promise, &promise.name);
    let finding = located(finding, file, SourceMap::new, |map| map.value(&["when"]));
    parts::DeskFinding { finding, butler: None, example: None }.into()
}
