//! Reads source text in either notation.

use super::{
    faults::too_large,
    format::Format,
    json,
    tree::{Tree, Value},
    yaml,
};
use crate::{Finding, finding, wording::quote};
use budgets::D1_MAX_ROW_BYTES;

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
