//! What has been proved of the desk: its promises, its findings, and what a change would do.

use crate::{
    visit::{Done, Visit},
    widgets::badge,
    words,
    words::{BAD, GOOD, WARN},
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use butler_ast::Butler;
use contract::{
    ComparisonVerdict, PromiseVerdict,
    request::*,
    response::{DeskComparison, DeskFinding, Example, JudgedPromise, Proof},
};
use mailda_base::error::{Error, LINE_BREAK, Result};
use mailda_builder::sentences;
use maud::{Markup, html};

const CONSEQUENCE: &str = "Until it holds again, no reply of its mailboxes’ rules leaves by itself.";

/// A sentence of the prover's or the checker's for a team lead: with no codes or priorities, and its names in quotes.
pub(crate) fn told(text: &str) -> Markup {
    let plain = sentences::without_codes(&words::without_jargon(text));
    let mut pieces = plain.split(" (priority ");
    let first = pieces.next().unwrap_or_default();
    let plain =
        first.to_string() + &String::from_iter(pieces.map(|piece| piece.split_once(')').map_or(piece, |it| it.1)));
    html! {
        @for (position, part) in plain.split('`').enumerate() {
            @if position % 2 == 1 { "“" bdi { (part) } "”" } @else { (part) }
        }
    }
}

/// Another Butler's findings belong on its own page, unless this one is their cause.
pub(crate) fn of_draft(proof: &Proof, butler: &Butler) -> Markup {
    let name = butler.name();
    let concerns_it =
        |it: &&DeskFinding| it.butler.as_deref() == Some(name) || it.finding.what.contains(&format!("`{name}`"));
    of_findings(proof, &Vec::from_iter(proof.findings.iter().filter(concerns_it)), Some(butler))
}

pub(crate) fn proof(proof: &Proof) -> Markup {
    of_findings(proof, &Vec::from_iter(&proof.findings), None)
}

pub(crate) fn keeps_its_promises(proof: &Proof) -> bool {
    proof.promises.iter().all(|it| it.verdict == PromiseVerdict::Proved)
}

fn of_findings(proof: &Proof, findings: &[&DeskFinding], butler: Option<&Butler>) -> Markup {
    let is_well = findings.is_empty() && keeps_its_promises(proof);
    html! {
        @if is_well && proof.incomplete.is_none() { p { (badge((GOOD, "Checked"))) " No mistake was found in it." } }
        @for it in &proof.promises { (promise(it)) }
        @for found in findings.iter().take(REPORT_MAX_FINDINGS_SHOWN.size()) { (finding(found, butler)) }
        @if let Some(why) = &proof.incomplete { p.quiet { "There may be more to find. " (told(why)) } }
        @if let Some(against) = &proof.against { (comparison(against)) }
    }
}

/// `butler` is the one whose page this is, whose steps can be named.
fn finding(DeskFinding { finding, butler: name, example: shown, .. }: &DeskFinding, butler: Option<&Butler>) -> Markup {
    let step = butler.filter(|butler| name.as_deref() == Some(butler.name())).and_then(|butler| {
        let place = butler.nodes().iter().position(|node| finding.node.as_ref() == Some(&node.id))?;
        Some(sentences::node(butler, place))
    });
    let advice = match &*finding.code {
        "W_DESK_NEVER_STARTS" => "Check its conditions, or have it take its turn earlier.",
        "W_DESK_DEAD_BRANCH" => "So the steps for that case are never done.",
        "W_DESK_CAN_FAIL" => "Its later steps are then left undone. Add a condition that rules this out.",
        "W_DESK_TWO_REPLIES" if finding.what.ends_with("after it has") => "Remove one of its replies.",
        "W_DESK_TWO_REPLIES" => {
            "Give the later rule the condition that the case has had no reply from a rule yet, or end the earlier one \
             with “Stop”."
        }
        _ => "Check its conditions.",
    };
    html! {
        div.notice.warn data-code=(finding.code) {
            p { strong { (told(&words::capitalized(&finding.what))) "." } " " (advice) }
            @if let Some(step) = step { p { "The step: " bdi { (step) } } }
            @if let Some(it) = shown { details { summary { "An example" } (example(it, None)) } }
        }
    }
}

fn promise(promise: &JudgedPromise) -> Markup {
    let (verdict, words) = match promise.verdict {
        PromiseVerdict::Proved => ((GOOD, "Kept"), "holds, for all mail."),
        PromiseVerdict::Broken => ((BAD, "Broken"), "would not hold. Here is how:"),
        _ => ((WARN, "Unknown"), "could not be proved."),
    };
    html! {
        div {
            (badge(verdict)) " The promise “" bdi { (promise.name) } "” " (words)
            @if let Some(why) = &promise.why { p { (told(why)) } }
            @if let Some(it) = &promise.example { (example(it, None)) }
        }
    }
}

fn comparison(comparison: &DeskComparison) -> Markup {
    html! {
        @if comparison.verdict == ComparisonVerdict::Same { p { "The desk would do the same as now, for all mail." } }
        @if !comparison.differences.is_empty() { h3 { "What would change, for some mail" } }
        @for (place, difference) in comparison.differences.iter().enumerate() {
            details.difference open[place == 0] {
                summary { (told(&words::capitalized(&difference.what))) "." }
                (example(&difference.example, Some(&difference.before)))
            }
        }
        @if let Some(why) = &comparison.why { p.quiet { "Other differences are not ruled out. " (told(why)) } }
    }
}

/// What happens, a line at a time. The lines of a message are its headers and its text.
fn story<'a>(lines: impl IntoIterator<Item = &'a str>) -> Markup {
    let header = |line: &'a str| line.split_once(": ").filter(|(name, _)| !name.contains(' '));
    html! {
        div.story {
            @for line in lines {
                @match header(line) {
                    Some((name, value)) => p.header { span.quiet { (name) } bdi { (value) } },
                    None => p { (told(line)) },
                }
            }
        }
    }
}

pub(crate) fn example(example: &Example, before: Option<&str>) -> Markup {
    html! {
        div.example {
            (story(example.story.iter().map(String::as_str)))
            @if let Some(before) = before { p { strong { "Now: " } (told(before)) } }
            p {
                strong { @if before.is_some() { "After the change: " } @else { "What happens: " } }
                (told(&example.outcome))
            }
        }
    }
}

/// Each live promise that does not hold, with why.
pub(crate) fn broken(visit: &Visit) -> Result<Markup> {
    let standings = whole_list!(visit, PromiseList::new())?;
    Ok(html! {
        @for standing in standings.iter().filter(|standing| !standing.holds) {
            div.notice.bad data-code="E_PROMISE_BROKEN" {
                (no_longer_held(std::slice::from_ref(&standing.name)))
                @if let Some(why) = &standing.why { details { summary { "Why" } div.example { (story(why.lines())) } } }
            }
        }
    })
}

pub(crate) fn no_longer_held(names: &[String]) -> Markup {
    html! { @for name in names { "The promise " strong { bdi { (name) } } " does not hold. " (CONSEQUENCE) " " } }
}

/// A refusal to break a promise or a rule is told as the forms tell such things. Any other stays as it is.
pub(crate) fn in_plain_words(error: Error) -> Result<Done> {
    let Error::Refused(refusal) = &error else { return Err(error) };
    let advice = match &*refusal.code {
        "E_PROMISE_BROKEN" => html! { div.example { (story(refusal.why.split(LINE_BREAK))) } },
        "E_BUTLER_NEEDS_IT" => html! { p { "Change or retire that " a href="/butlers" { "rule" } " first." } },
        _ => return Err(error),
    };
    Ok(Done::Conflict(html! {
        section.card.stack.wide role="alert" data-code=(refusal.code) {
            p.notice.bad { "Nothing was changed, since " (told(&refusal.what)) "." } (advice)
        }
    }))
}
