//! The faults in source text that both notations share.

use crate::Finding;
use budgets::{D1_MAX_ROW_BYTES, SOURCE_MAX_DEPTH};

/// The fix for a syntax error at `offset` that came of pasting from a web page or a chat.
pub(super) fn fix_for_pasting(source: &str, offset: usize) -> Option<&'static str> {
    let (before, rest) = source.split_at(offset);
    // YAML reads a no-break space as text, and may stumble only on the next line.
    let mut near = before.rsplit('\n').take(2).chain(rest.lines().take(1));
    if rest.starts_with("```") {
        Some("Remove the Markdown fence: the first and last lines, which start with three backticks.")
    } else if near.any(|line| line.trim_start_matches(' ').starts_with('\u{a0}') || line.contains(":\u{a0}")) {
        Some("This line or the one before has a no-break space (U+00A0). Type an ordinary space in its place.")
    } else {
        None
    }
}

pub(super) fn too_large(ask: String) -> Box<Finding> {
    Box::new(Finding::over_budget(D1_MAX_ROW_BYTES, ask, "Split it into smaller documents."))
}

pub(super) fn too_deep(offset: usize) -> Box<Finding> {
    let ask = format!("the source nests at least {} deep", SOURCE_MAX_DEPTH.value() + 1);
    Box::new(
        Finding::over_budget(SOURCE_MAX_DEPTH, ask, "Flatten it, or close the open brackets.").at(offset..offset + 1),
    )
}
