//! Findings as diagnostics, and their nearest names as fixes.

use crate::open_file::OpenFile;
use butler_ast::{Finding, Severity};
use serde_json::{Value, json};

fn diagnostic(file: &OpenFile, finding: &Finding) -> Value {
    json!({
        "range": file.range(&file.span_of(finding)),
        "severity": if finding.severity == Severity::Error { 1 } else { 2 },
        "code": finding.code,
        "source": "mailda",
        "message": format!("{}\n{} {}", finding.what, finding.why, finding.fix),
    })
}

pub(crate) fn diagnostics(file: &OpenFile) -> Vec<Value> {
    file.findings.iter().map(|finding| diagnostic(file, finding)).collect()
}

/// For each finding on these lines that is about one misspelt word.
pub(crate) fn fixes(file: &OpenFile, range: &Value) -> Vec<Value> {
    let (start, end) =
        (file.line_around(file.offset(&range["start"])).start, file.line_around(file.offset(&range["end"])).end);
    let fix = |finding: &Finding| {
        let name = [&finding.fix, &finding.what]
            .iter()
            .find_map(|words| words.split_once("Did you mean `")?.1.split_once('`'))?
            .0;
        let span = Some(file.span_of(finding)).filter(|span| span.start <= end && span.end >= start)?;
        let written = &file.text()[span.clone()];
        let word = written.trim_matches(['"', '\'']);
        if word.is_empty() || word.contains(|c: char| c.is_whitespace() || "{}[]".contains(c)) {
            return None;
        }
        let edit = json!({"range": file.range(&span), "newText": written.replacen(word, name, 1)});
        let changes = json!({&file.document.name: [edit]});
        Some(
            json!({"title": format!("Change to {name}"), "kind": "quickfix", "isPreferred": true, "diagnostics": [diagnostic(file, finding)], "edit": {"changes": changes}}),
        )
    };
    file.findings.iter().filter_map(fix).collect()
}
