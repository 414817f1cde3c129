//! An author's mistake: what it is, why it matters, how to mend it and where it stands.

use crate::wording::excerpt;
use budgets::Budget;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range};

/// Whether a finding refuses the Butler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The Butler cannot be drafted or published.
    Error,
    /// The Butler can, but probably does not do what was meant.
    Warning,
}

/// One mistake in a document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// A stable name for the kind of mistake.
    pub code: String,
    /// Whether it refuses the Butler.
    pub severity: Severity,
    /// The id of the node at fault, if one is.
    pub node: Option<String>,
    /// The mistake.
    pub what: String,
    /// The reason for the rule.
    pub why: String,
    /// What to change.
    pub fix: String,
    /// The line where it starts, from 1.
    pub line: Option<usize>,
    /// The character in that line, from 1.
    pub column: Option<usize>,
    /// The line where it ends.
    pub end_line: Option<usize>,
    /// The character after its last.
    pub end_column: Option<usize>,
    /// Its bytes in the source, not counting a leading BOM.
    pub span: Option<Range<usize>>,
    /// The document that it is in, where several were given.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

impl Finding {
    pub(crate) fn malformed(what: String, fix: String) -> Self {
        let why = "A Butler has one exact shape, so that nothing an author wrote is silently ignored.";
        Self::new("E_BUTLER_MALFORMED", what, why, fix)
    }

    /// A finding with no node and no place. A code that starts with `W_` makes a warning.
    pub fn new(code: &str, what: impl Into<String>, why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            severity: if code.starts_with("W_") { Severity::Warning } else { Severity::Error },
            node: None,
            what: what.into(),
            why: why.into(),
            fix: fix.into(),
            line: None,
            column: None,
            end_line: None,
            end_column: None,
            span: None,
            file: None,
        }
    }

    /// `E_BUDGET_EXCEEDED`, naming the budget, its limit and its receipt after `ask`, which says how much was wanted.
    pub fn over_budget(budget: Budget, ask: impl fmt::Display, fix: impl Into<String>) -> Self {
        let why = format!("The limit keeps time and memory bounded; {} gives its reasons.", budget.receipt());
        Self::new("E_BUDGET_EXCEEDED", format!("{ask}, over {budget}"), why, fix)
    }

    /// The same finding, blaming the node `id`.
    #[must_use]
    pub fn in_node(mut self, id: &str) -> Self {
        self.node = Some(excerpt(id).into_owned());
        self
    }

    /// The same finding, at these bytes of the source. [`SourceMap::place`](crate::SourceMap::place) adds the line.
    #[must_use]
    pub fn at(mut self, span: Range<usize>) -> Self {
        self.span = Some(span);
        self
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(line), Some(column)) = (self.line, self.column) {
            write!(f, "{line}:{column}: ")?;
        }
        write!(f, "{}: {}", self.code, self.what)
    }
}

impl std::error::Error for Finding {}

/// Sorts findings by place and gives each its lines and columns, in one sweep of the source however many there are.
pub(crate) fn place(source: &str, findings: &mut [Finding]) {
    findings.sort_by_key(|finding| finding.span.as_ref().map(|span| span.start));
    let mut marks = Vec::with_capacity(findings.len() * 2);
    for finding in findings {
        if let Some(span) = &mut finding.span {
            *span = source.floor_char_boundary(span.start)..source.ceil_char_boundary(span.end.max(span.start));
            marks.push((span.start, &mut finding.line, &mut finding.column));
            marks.push((span.end, &mut finding.end_line, &mut finding.end_column));
        }
    }
    marks.sort_by_key(|mark| mark.0);
    let mut swept = 0;
    let mut line = 1;
    let mut column = 1;
    for (offset, at_line, at_column) in marks {
        for (at, character) in source[swept..offset].char_indices() {
            let ends_line = character == '\n' || (character == '\r' && !source[swept + at..].starts_with("\r\n"));
            (line, column) = if ends_line { (line + 1, 1) } else { (line, column + 1) };
        }
        (swept, *at_line, *at_column) = (offset, Some(line), Some(column));
    }
}
