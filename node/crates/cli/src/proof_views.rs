//! What has been proved of a desk, for a person.

use crate::{
    diagnostics,
    files::Document,
    terminal::{block, bold, counted, green, red, safe, yellow},
};
use butler_ast::Format;
use contract::{
    ComparisonVerdict, PromiseVerdict, SourceFile,
    response::{DeskComparison, DeskFinding, Example, JudgedPromise, Page, PromiseStanding, Proof},
};

const MARGIN: &str = "  ";

/// A finding is shown with its line if its file is among `files`.
pub(crate) fn proof(proof: &Proof, files: &[SourceFile]) -> String {
    let promises = String::from_iter(proof.promises.iter().map(promise));
    let findings = proof.findings.iter().map(|found| finding(found, files));
    let incomplete = proof
        .incomplete
        .as_ref()
        .map(|why| format!("{} There may be more findings. {}\n", yellow("warning:"), safe(why)));
    let proved = proof.promises.iter().filter(|promise| promise.verdict == PromiseVerdict::Proved).count();
    let kept = match proof.promises.len() {
        0 => "There is no promise to prove".into(),
        count => format!("{proved} of {} proved", counted(count, "promise")),
    };
    let total = format!(
        "{kept}, and {}.\n",
        if proof.findings.is_empty() { "no findings".into() } else { counted(proof.findings.len(), "finding") }
    );
    let parts = [promises].into_iter().chain(findings).chain(incomplete).chain(proof.against.as_ref().map(comparison));
    Vec::from_iter(parts.filter(|part| !part.is_empty()).chain([total])).join("\n")
}

fn example(example: &Example) -> String {
    block(&format!("{}\n{}", example.story.join("\n"), example.outcome), MARGIN)
}

fn promise(promise: &JudgedPromise) -> String {
    let mark = match promise.verdict {
        PromiseVerdict::Proved => green("proved "),
        PromiseVerdict::Broken => red("BROKEN "),
        _ => yellow("unknown"),
    };
    let why = promise.why.as_ref().map(|why| block(why, MARGIN)).or(promise.example.as_ref().map(example));
    format!("{mark} {}\n{}", safe(&promise.name), why.unwrap_or_default())
}

fn finding(found: &DeskFinding, files: &[SourceFile]) -> String {
    let mut finding = found.finding.clone();
    let file = files.iter().find(|file| Some(&file.name) == finding.file.as_ref());
    if file.is_none() {
        finding.span = None;
    }
    let text = file.map(|file| file.text.clone()).unwrap_or_default();
    let document = Document { name: finding.file.clone().unwrap_or_default(), text, format: Format::Yaml };
    diagnostics::finding(&document, &finding) + &found.example.as_ref().map(example).unwrap_or_default()
}

fn comparison(comparison: &DeskComparison) -> String {
    let differences = comparison.differences.iter().map(|difference| {
        let story = block(&difference.example.story.join("\n"), MARGIN);
        let outcomes = block(&format!("Before: {}\nNow:    {}", difference.before, difference.example.outcome), MARGIN);
        format!("{} {}\n{story}{outcomes}", yellow("differs"), bold(&difference.what))
    });
    let ending = match (comparison.verdict, &comparison.why) {
        (ComparisonVerdict::Same, _) => Some(format!("{} The two do the same for all mail.\n", green("same   "))),
        (ComparisonVerdict::Differs, why) => {
            why.as_ref().map(|why| format!("There may be other differences. {}\n", safe(why)))
        }
        (_, why) => why.as_ref().map(|why| {
            format!("{} No difference was found, and none is ruled out. {}\n", yellow("unknown"), safe(why))
        }),
    };
    Vec::from_iter(differences.chain(ending)).join("\n")
}

pub(crate) fn standings(page: &Page<PromiseStanding>) -> String {
    let line = |promise: &PromiseStanding| match &promise.why {
        None => format!("{} {}\n", green("holds "), safe(&promise.name)),
        Some(why) => format!("{} {}\n{}", red("BROKEN"), safe(&promise.name), block(why, MARGIN)),
    };
    if page.items.is_empty() { "There is no promise.\n".into() } else { page.items.iter().map(line).collect() }
}

/// For an answer that names the promises that no longer hold.
pub(crate) fn broken_promises(json: &str) -> String {
    let answer: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let names = answer["broken_promises"].as_array().into_iter().flatten().filter_map(|name| name.as_str());
    let consequence =
        "Until it holds again, its mailboxes' Butlers do nothing unattended. `mailda promise list` says why.";
    names
        .map(|name| format!("{} the promise {} does not hold. {consequence}\n", yellow("warning:"), safe(name)))
        .collect()
}
