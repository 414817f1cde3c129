//! Tells a Butler from the other documents and from a test file, and checks each by its own rules.

use butler_ast::{Finding, Format};
use contract::{DocumentKind, SourceFile};
use mailda_base::error::{Error, Result};
use mailda_documents::{Source, applying::Desk};
pub use mailda_documents::{applying::is_test_file, schema};
use mailda_language::Report;
use mailda_simulation::{cast, test_files};
use mailda_versions::frozen::connectors::Connector;
use std::{cell::LazyCell, path::Path};

pub struct Document {
    pub name: String,
    pub text: String,
    pub format: Format,
}

pub struct Examined {
    pub report: Report,
    /// What the file is, if it is no Butler.
    pub other_kind: Option<&'static str>,
}

/// The verdict of `butler_ast::check`, to which any other kind of file is a malformed Butler.
pub fn examine_ast(document: &Document) -> Examined {
    Examined { report: Report::without_lint(&document.text, document.format), other_kind: None }
}

/// Checks a document of any kind by itself, and gives its kind, its name and its warnings.
pub fn identify(text: &str, format: Format) -> Result<(DocumentKind, String, Vec<Finding>)> {
    mailda_documents::identify(&Source { format, text: text.into() })
}

/// The errors of a whole desk, each with its file. The documents are compared once each is sound by itself.
pub fn cross_check(files: &[SourceFile]) -> Result<Vec<Finding>> {
    if files.iter().all(|file| is_test_file(Path::new(&file.name))) {
        return Ok(Vec::new());
    }
    match Desk::read(files).and_then(|desk| desk.cross_check()) {
        Err(Error::Refused(refusal)) if !refusal.findings.is_empty() => Ok(refusal.findings),
        outcome => outcome.map(|()| Vec::new()),
    }
}

/// Drops the findings that a Connector among a Butler's neighbours answers. They are read only if there are any such.
pub fn among(report: Report, neighbours: impl FnOnce() -> Vec<SourceFile>) -> Report {
    let connector = |file: &SourceFile| {
        let (_, document) = cast::identify(file).filter(|(kind, _)| *kind == DocumentKind::Connector)?;
        serde_json::from_value::<Connector>(document).ok()
    };
    let connectors = LazyCell::new(|| Vec::from_iter(neighbours().iter().filter_map(connector)));
    report.trusting(|reliance| {
        let named = connectors.iter().filter(|connector| connector.metadata.name == reliance.connector);
        named.filter_map(|it| it.operations.get(&reliance.operation)).any(|it| it.vouches_for(&reliance.path))
    })
}

pub fn examine(document: &Document) -> Examined {
    let text = &*document.text;
    let format = document.format;
    let report = mailda_language::check(text, format);
    // A sound Butler, which may be large, is parsed only once.
    if report.butler().is_some() {
        return Examined { report, other_kind: None };
    }
    let source = || Source { format, text: text.into() };
    let value = butler_ast::read_value(text, format).unwrap_or_default();
    let (kind, checked) = match mailda_documents::kind_of(&value) {
        Some(DocumentKind::Policy) => {
            ("a policy, whose names `mailda apply` checks against the Node", mailda_documents::check(&source()))
        }
        None if value["kind"].is_null()
            && (value.get("tests").is_some() || is_test_file(Path::new(&document.name))) =>
        {
            ("a test file, which `mailda test` runs", test_files::check(text, format).map(|()| Vec::new()))
        }
        Some(DocumentKind::Butler) => return Examined { report, other_kind: None },
        None if value["apiVersion"] != "mailda/v2" => return Examined { report, other_kind: None },
        _ => ("a document, which `mailda apply` checks against the Node", mailda_documents::check(&source())),
    };
    Examined { report: Report::without_butler(checked.unwrap_or_else(Error::into_findings)), other_kind: Some(kind) }
}
