//! Findings for a machine: a line of JSON, SARIF 2.1.0, or GitHub's workflow commands.

use butler_ast::{Bill, Finding};
use mailda_language::Report;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Serialize)]
pub(crate) struct Checked<'a> {
    file: &'a str,
    ok: bool,
    findings: &'a [Finding],
    cost: Option<Bill>,
    ast_sha256: Option<&'a str>,
    source_sha256: Option<&'a str>,
}

impl<'a> Checked<'a> {
    pub(crate) fn new(file: &'a str, report: &'a Report) -> Self {
        let butler = report.butler();
        let findings = report.findings();
        let (ast_sha256, source_sha256) = butler.map(|butler| (butler.ast_sha256(), butler.source_sha256())).unzip();
        Self { file, ok: report.is_ok(), findings, cost: butler.map(|butler| butler.bill()), ast_sha256, source_sha256 }
    }
}

fn message(finding: &Finding) -> String {
    format!("{}\nwhy: {}\nfix: {}", finding.what, finding.why, finding.fix)
}

pub(crate) fn github(file: &str, finding: &Finding) -> String {
    let data = |text: &str| crate::terminal::safe(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let mut properties = format!("file={},title={}", data(file).replace(':', "%3A").replace(',', "%2C"), finding.code);
    // GitHub takes columns only for a span on one line.
    let columns = [("col", finding.column), ("endColumn", finding.end_column)]
        .into_iter()
        .filter(|_| finding.line == finding.end_line);
    for (name, value) in [("line", finding.line), ("endLine", finding.end_line)].into_iter().chain(columns) {
        properties.extend(value.map(|value| format!(",{name}={value}")));
    }
    format!("::{} {properties}::{}\n", json!(finding.severity).as_str().unwrap_or_default(), data(&message(finding)))
}

pub(crate) fn sarif_result(file: &str, finding: &Finding) -> Value {
    const OUTSIDE_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let mut place = json!({"artifactLocation": {"uri": utf8_percent_encode(file, OUTSIDE_A_PATH).to_string()}});
    if finding.line.is_some() {
        place["region"] = json!({
            "startLine": finding.line,
            "startColumn": finding.column,
            "endLine": finding.end_line,
            "endColumn": finding.end_column,
        });
    }
    // In a SARIF message, single braces are placeholders.
    let text = message(finding).replace('{', "{{").replace('}', "}}");
    json!({
        "ruleId": finding.code,
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": place}],
    })
}

pub(crate) fn sarif(results: &[Value]) -> Value {
    let codes: BTreeSet<_> = results.iter().filter_map(|result| result["ruleId"].as_str()).collect();
    let rules = Vec::from_iter(codes.iter().map(|id| json!({"id": id})));
    let driver = json!({"name": "mailda", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}],
    })
}
