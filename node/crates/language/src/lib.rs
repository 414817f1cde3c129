//! Expressions, lint, the trust analysis and the machine that runs a Butler. It does no I/O.

pub mod amounts;
pub mod days;
mod evaluate;
pub mod expression;
mod fault;
pub mod functions;
pub mod labels;
pub mod lint;
pub mod machine;
pub mod markdown;
pub mod outline;
pub mod parser;
pub mod pattern;
pub mod program;
pub mod promise;
pub mod records;
#[cfg(test)]
mod reference;
mod remark;
pub mod schema;
mod slots;
pub mod template;
pub mod trace;
pub mod trust;
pub mod value;
mod vocabulary;

use budgets::D1_MAX_ROW_BYTES;
use butler_ast::{Butler, Finding, Format, Severity, SourceMap};
use program::Program;
use std::collections::HashSet;
use trust::Reliance;

/// What checking and linting a Butler found.
#[derive(Clone, Debug)]
pub struct Report {
    butler: Option<Butler>,
    findings: Vec<Finding>,
    /// Those of the findings that a Connector's document can answer.
    reliances: Vec<(Reliance, Finding)>,
}

impl Report {
    /// Whether the Butler can be published: no finding is an error.
    pub fn is_ok(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Error)
    }

    /// Every error and warning, in source order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The Butler with its cost and digests, if it passed the checker. Lint may still have found errors in it.
    pub fn butler(&self) -> Option<&Butler> {
        self.butler.as_ref()
    }

    #[doc(hidden)]
    pub fn without_butler(findings: Vec<Finding>) -> Self {
        Self { butler: None, findings, reliances: Vec::new() }
    }

    /// The checker's verdict alone.
    #[doc(hidden)]
    pub fn without_lint(source: &str, format: Format) -> Self {
        match butler_ast::check(source, format) {
            Ok(butler) => Self { butler: Some(butler), findings: Vec::new(), reliances: Vec::new() },
            Err(findings) => Self::without_butler(findings),
        }
    }

    /// The verdict on a version that has been published. It keeps running even if a `#` cut one of its values short.
    #[doc(hidden)]
    #[must_use]
    pub fn of_published(mut self) -> Self {
        self.findings.retain(|finding| finding.code != butler_ast::host::CUT_SHORT);
        self
    }

    /// The verdict where some parts of connectors' answers are known to be trusted. By itself, a Butler has none.
    #[doc(hidden)]
    #[must_use]
    pub fn trusting(mut self, is_trusted: impl Fn(&Reliance) -> bool) -> Self {
        let met = Vec::from_iter(self.reliances.extract_if(.., |(reliance, _)| is_trusted(reliance)));
        let met = HashSet::<_>::from_iter(met.iter().map(|(_, finding)| &finding.what));
        self.findings.retain(|finding| !met.contains(&finding.what));
        self
    }

    /// The verdict for a caller that goes on to compare the Butler with its Connectors.
    #[doc(hidden)]
    #[must_use]
    pub fn in_a_desk(self) -> Self {
        self.trusting(|_| true)
    }

    /// The Butler and its warnings, or else every finding.
    #[doc(hidden)]
    pub fn into_result(self) -> Result<(Butler, Vec<Finding>), Vec<Finding>> {
        match (self.is_ok(), self.butler) {
            (true, Some(butler)) => Ok((butler, self.findings)),
            _ => Err(self.findings),
        }
    }
}

/// Checks a Butler of either dialect, lints its expressions and proves its trust, as drafting and publishing do.
///
/// ```
/// # mod mailda { pub use {butler_ast::Format, mailda_language::check}; }
/// let source = r#"
/// apiVersion: mailda/v1
/// kind: Butler
/// metadata: {name: triage, owner: support}
/// capabilities: []
/// trigger: {event: mail.received, mailbox: help@example.com}
/// entry: urgent
/// nodes:
///   - {id: urgent, type: guard, when: event.subjcet icontains "urgent"}
/// "#;
/// let report = mailda::check(source, mailda::Format::Yaml);
/// assert!(!report.is_ok());
/// assert!(report.findings()[0].fix.starts_with("Did you mean `subject`?"));
/// ```
pub fn check(source: &str, format: Format) -> Report {
    let butler = match butler_ast::host::check_either(source, format) {
        Ok(butler) => butler,
        Err(findings) => {
            // A value that is cut short may be why the rest is at fault.
            return Report::without_butler([butler_ast::host::values_cut_short(source, format), findings].concat());
        }
    };
    let (program, mut remarks) = Program::compile(butler);
    lint::lint(&program, &mut remarks);
    let breaches = trust::breaches(&program);
    let mut findings = butler_ast::host::values_cut_short(source, format);
    let row_bytes = source.len() + program.butler.canonical().len();
    if row_bytes > D1_MAX_ROW_BYTES.size() {
        let ask = format!("the source and its canonical form are {row_bytes} bytes together");
        findings.push(Finding::over_budget(D1_MAX_ROW_BYTES, ask, "Split it into smaller Butlers."));
    }
    let reliances = Vec::from_iter(trust::reliances(&program).into_iter().map(|it| (it.clone(), it.unmet())));
    if !(remarks.is_empty() && breaches.is_empty() && reliances.is_empty())
        && let Some(mut map) = SourceMap::of_butler(source, format)
    {
        findings.extend(remarks.into_iter().map(|remark| remark.locate(&program.butler, &mut map)));
        findings.extend(breaches.into_iter().map(|breach| breach.locate(&program, &mut map)));
        findings.extend(reliances.iter().map(|(reliance, unmet)| unmet.clone().at(reliance.spot.span(&mut map))));
        map.place(&mut findings);
    }
    Report { butler: Some(program.butler), findings, reliances }
}
