//! Findings and refusals, for a person.

use crate::{
    files::Document,
    terminal::{block, bold, counted, is_unsafe, red, safe},
};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use budgets::{REPORT_MAX_FINDINGS_SHOWN, REPORT_MAX_QUOTED_CHARS};
use butler_ast::{Finding, Severity};
use contract::Refusal;
use mailda_base::error::LINE_BREAK;
use std::ops::Range;

pub(crate) fn refusal(refusal: &Refusal) -> String {
    let title = format!("error[{}]", refusal.code);
    if refusal.code == "E_PROMISE_BROKEN" && refusal.why.contains(LINE_BREAK) {
        let example = block(&refusal.why.replace(LINE_BREAK, "\n"), "    ");
        return without_source(&title, [&refusal.what, "The example below breaks it.", &refusal.fix]) + &example;
    }
    without_source(&title, [&refusal.what, &refusal.why, &refusal.fix])
}

pub(crate) fn finding_of_no_file(finding: &Finding) -> String {
    let level = if finding.severity == Severity::Error { "error" } else { "warning" };
    without_source(&format!("{level}[{}]", finding.code), [&finding.what, &finding.why, &finding.fix])
}

fn without_source(title: &str, [what, why, fix]: [&str; 3]) -> String {
    format!("{}: {}\n  = why: {}\n  = fix: {}\n", red(title), bold(what), safe(why), safe(fix))
}

/// The first screenfuls, errors before warnings, and a count.
pub(crate) fn findings(document: &Document, findings: &[Finding]) -> String {
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding.severity == Severity::Error);
    let shown = errors.iter().chain(&warnings).take(REPORT_MAX_FINDINGS_SHOWN.size());
    let mut out = String::from_iter(shown.map(|shown| {
        finding(document, shown)
            + "
"
    }));
    if !findings.is_empty() {
        let hidden = findings.len().saturating_sub(REPORT_MAX_FINDINGS_SHOWN.size());
        let rest =
            if hidden > 0 { format!(" {hidden} are not shown, and `--json` gives them all.") } else { String::new() };
        out += &format!(
            "{}: {} and {}.{rest}\n",
            safe(&document.name),
            counted(errors.len(), "error"),
            counted(warnings.len(), "warning")
        );
    }
    out
}

/// One finding, with no count after it.
pub(crate) fn finding(document: &Document, finding: &Finding) -> String {
    Renderer::styled().render(&[report(document, finding)]) + "\n"
}

fn report<'a>(document: &Document, finding: &'a Finding) -> Group<'a> {
    let level = if finding.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(safe(&finding.what)).id(&finding.code));
    let origin = Origin::path(safe(&document.name));
    group = match (&finding.span, finding.line, finding.column) {
        (Some(span), Some(line), Some(column)) => {
            let (text, span) = window(&document.text, span);
            let starts_its_line = text[..span.start].chars().count() + 1 == column;
            let snippet = Snippet::source(text).line_start(line).annotation(AnnotationKind::Primary.span(span));
            // The renderer counts the column from the text that it is given.
            match starts_its_line {
                true => group.element(snippet.path(safe(&document.name))),
                false => group.element(origin.line(line).char_column(column)).element(snippet),
            }
        }
        _ => group.element(origin),
    };
    group.elements(
        [("why", &finding.why), ("fix", &finding.fix)]
            .map(|(name, text)| Level::NOTE.with_name(name).message(safe(text))),
    )
}

/// The fault's first line, cut short on both sides, since a whole document may be on one.
fn window(source: &str, span: &Range<usize>) -> (String, Range<usize>) {
    let reach = REPORT_MAX_QUOTED_CHARS.size();
    let (before, after) = source.split_at(source.floor_char_boundary(span.start));
    let before = before[before.ceil_char_boundary(before.len().saturating_sub(reach))..]
        .rsplit(['\n', '\r'])
        .next()
        .unwrap_or_default();
    let after = after[..after.floor_char_boundary(2 * reach)].split(['\n', '\r']).next().unwrap_or_default();
    let (fault, after) = after.split_at(after.floor_char_boundary(span.len()));
    let [before, fault, after] =
        [before, fault, after].map(|part| part.replace(|c| c != '\t' && is_unsafe(c), "\u{fffd}"));
    (format!("{before}{fault}{after}"), before.len()..before.len() + fault.len())
}
