//! Tells a Butler from a policy and a test file, and checks each by its own rules.

use super::{files::Document, testing::is_test_file};
use crate::{
    error::Error,
    language::{self, Report},
    outbound::policies,
    simulation::test_files,
};
use butler_ast::Finding;
use std::path::Path;

pub(super) struct Examined {
    pub(super) report: Report,
    /// What the file is, if it is no Butler.
    pub(super) other_kind: Option<&'static str>,
}

/// The verdict of `butler_ast::check`, to which any other kind of file is a malformed Butler.
pub(super) fn examine_ast(document: &Document) -> Examined {
    Examined { report: Report::without_lint(&document.text, document.format), other_kind: None }
}

pub(super) fn examine(document: &Document) -> Examined {
    let (text, format) = (&*document.text, document.format);
    let report = language::check(text, format);
    // A sound Butler, which may be large, is parsed only once.
    if report.butler().is_some() {
        return Examined { report, other_kind: None };
    }
    let value = butler_ast::read_value(text, format).unwrap_or_default();
    let (kind, checked) = match value["kind"].as_str() {
        Some("Policy") => {
            ("a policy, whose actor and mailbox `mailda policy publish` looks up", policies::check(text, format))
        }
        None if value.get("tests").is_some() || is_test_file(Path::new(&document.name)) => {
            ("a test file, which `mailda test` runs", test_files::check(text, format))
        }
        _ => return Examined { report, other_kind: None },
    };
    let findings = checked.err().map(findings_of).unwrap_or_default();
    Examined { report: Report::without_butler(findings), other_kind: Some(kind) }
}

pub(super) fn findings_of(error: Error) -> Vec<Finding> {
    let refusal = error.into_refusal();
    if refusal.findings.is_empty() {
        return vec![Finding::new(&refusal.code, refusal.what, refusal.why, refusal.fix)];
    }
    refusal.findings
}
