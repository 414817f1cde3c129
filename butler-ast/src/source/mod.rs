//! Source text to a tree. Both formats give the same tree, so nothing above this module knows which was read.

mod builder;
mod json;
mod map;
mod tree;
mod yaml;

use crate::{Finding, finding, wording::quote};
use budgets::{D1_MAX_ROW_BYTES, SOURCE_MAX_DEPTH};
pub(crate) use builder::Builder;
pub use map::SourceMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;
pub(crate) use tree::{Item, Tree, Value};

/// The notation that a document is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// JSON.
    Json,
    /// YAML 1.2, without tags.
    Yaml,
}

impl Format {
    /// The format called `json`, `yaml` or `yml`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// `json` or `yaml`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }

    fn unreadable(self, what: impl Into<String>, fix: impl Into<String>) -> Box<Finding> {
        let code = match self {
            Self::Json => "E_BUTLER_SOURCE_NOT_JSON",
            Self::Yaml => "E_BUTLER_SOURCE_NOT_YAML",
        };
        Box::new(Finding::new(code, what, "Nothing can be checked until the text has exactly one meaning.", fix))
    }
}

/// Reads any document under the rules and limits of a Butler's source. Policies and test files are read this way.
///
/// ```
/// use butler_ast::{Format, read_value};
///
/// assert_eq!(read_value("on: 1e2", Format::Yaml).unwrap(), serde_json::json!({"on": 100}));
/// assert!(read_value("a: 1\na: 2", Format::Yaml).is_err());
/// ```
pub fn read_value(source: &str, format: Format) -> Result<serde_json::Value, Vec<Finding>> {
    Ok(parse(without_bom(source), format)?.root().to_json())
}

pub(crate) fn without_bom(source: &str) -> &str {
    source.strip_prefix('\u{feff}').unwrap_or(source)
}

pub(crate) fn parse(source: &str, format: Format) -> Result<Tree<'_>, Vec<Finding>> {
    let parsed = match format {
        _ if source.len() > D1_MAX_ROW_BYTES.size() => Err(too_large(format!("the source is {} bytes", source.len()))),
        Format::Json => json::parse(source),
        Format::Yaml => yaml::parse(source),
    };
    let mut findings: Vec<_> = match parsed {
        Ok(tree) => {
            let repeated = tree.repeated_keys();
            if repeated.is_empty() {
                return Ok(tree);
            }
            let twice = |key: Value| {
                let what = format!("the key {} is given twice", quote(key.text().unwrap_or_default()));
                format.unreadable(what, "Keep one: readers disagree on which of the two counts.").at(key.span())
            };
            repeated.into_iter().map(twice).collect()
        }
        Err(finding) => vec![*finding],
    };
    finding::place(source, &mut findings);
    Err(findings)
}

/// The fix for a syntax error at `offset` that came of pasting from a web page or a chat.
fn fix_for_pasting(source: &str, offset: usize) -> Option<&'static str> {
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

fn too_large(ask: String) -> Box<Finding> {
    Box::new(Finding::over_budget(D1_MAX_ROW_BYTES, ask, "Split it into smaller documents."))
}

fn too_deep(offset: usize) -> Box<Finding> {
    let ask = format!("the source nests at least {} deep", SOURCE_MAX_DEPTH.value() + 1);
    Box::new(
        Finding::over_budget(SOURCE_MAX_DEPTH, ask, "Flatten it, or close the open brackets.").at(offset..offset + 1),
    )
}
