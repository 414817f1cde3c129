//! Butlers, their versions and their bills, for a person.

use crate::terminal::{block, bold, columns, green, next_step, red, safe, yellow};
use butler_ast::{Bill, wording::quote};
use contract::{names::shell_word, response::*};

pub(crate) fn bill(bill: &Bill) -> String {
    let header = ["NODE", "TYPE", "PRICE", "TIMES", "TOTAL"].map(String::from).to_vec();
    let rows = bill.nodes.iter().map(|cost| {
        vec![
            cost.node.clone(),
            cost.kind.clone(),
            cost.price.to_string(),
            cost.times.to_string(),
            cost.total.to_string(),
        ]
    });
    let mut out = columns(&[header].into_iter().chain(rows).collect::<Vec<_>>(), "", true) + "\n";
    if !bill.loops.is_empty() {
        out += &format!("Outside loops: {}\n", bill.outside);
        out.extend(bill.loops.iter().map(|part| {
            format!(
                "Loop {}: up to {} items at {} each: {}\n",
                quote(&part.node),
                part.max_items,
                part.per_item,
                part.total
            )
        }));
    }
    out + &format!("A run spends at most {} cost units. The limit is {}.\n", bold(&bill.total.to_string()), bill.pot)
}

pub(crate) fn drafted(draft: &Drafted) -> String {
    let replaced = if draft.replaced_draft { ", in place of the one before" } else { "" };
    format!("Drafted {}{replaced}. A run costs at most {} units.\n", bold(&draft.name), draft.cost)
        + &next_step(&format!("mailda butler publish {} --grant", shell_word(&draft.name)))
}

pub(crate) fn discarded(butler: &ButlerSummary) -> String {
    let rest = match butler.live_version {
        Some(number) => format!("Version {number} stays live."),
        None if butler.retired => "It stays retired.".into(),
        None => "It was never published.".into(),
    };
    format!("Discarded the draft of {}. {rest}\n", bold(&butler.name))
}

pub(crate) fn missing(missing: &[Missing]) -> String {
    missing
        .iter()
        .map(|need| format!("{} {}\n    {}\n", yellow("missing:"), safe(&need.what), safe(&need.fix)))
        .collect()
}

pub(crate) fn published(live: &Published) -> String {
    let standing = match (live.paused, live.runnable) {
        (true, _) => "It is paused.",
        (_, true) => "It has all that it needs.",
        (_, false) => "It will be refused or fail until it has these:",
    };
    format!(
        "{} is live as version {}. {standing}\n{}",
        bold(&live.name),
        live.live.version.unwrap_or(0),
        missing(&live.missing)
    )
}

pub(crate) fn butler(detail: &ButlerDetail) -> String {
    let Version { version, state, published_by, ast_sha256, .. } = &detail.shown;
    let number = version.map(|number| format!("version {number}, ")).unwrap_or_default();
    let by = published_by.as_ref().map(|user| format!(" by {}", safe(user))).unwrap_or_default();
    let notes = [
        (detail.butler.retired, " It is retired, and starts no runs."),
        (detail.butler.paused, " It is paused."),
        (detail.butler.has_draft && version.is_some(), " It also has a draft."),
    ];
    let notes: String = notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    let cost = detail.cost.as_ref().map(|bill| format!("Costs at most {}. ", bill.total)).unwrap_or_default();
    let findings: String = detail.findings.iter().map(|finding| safe(&finding.to_string()) + "\n").collect();
    let heading =
        format!("{}: {number}{state}{by}.{notes}\n{cost}ast_sha256 {ast_sha256}\n", bold(&detail.butler.name));
    format!("{heading}{}{findings}\n{}", missing(&detail.missing), block(&detail.source, ""))
}

pub(crate) fn unified(diff: &str, margin: &str) -> String {
    let paint = |line: &str| match line.as_bytes().first() {
        Some(b'+') => green(line),
        Some(b'-') => red(line),
        _ => safe(line),
    };
    diff.lines().map(|line| format!("{margin}{}\n", paint(line))).collect()
}

pub(crate) fn diff(diff: &Diff) -> String {
    let verdict = match (diff.program_changed, diff.text_changed) {
        (true, _) => "The program changed.",
        (_, true) => "Only the text changed: the program is the same.",
        _ => "Nothing changed.",
    };
    format!("{}\n{}", bold(verdict), unified(&diff.diff, ""))
}
