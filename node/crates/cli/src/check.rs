//! `check`, `cost`, `canonical` and `graph`: what can be said of a document from its text alone.

use crate::{
    arguments::{ButlerFile, Check, Picture, ReportFormat},
    butler_views, desk, diagnostics,
    files::{Document, read_document},
    invocation::{Exit, Invocation},
    reports,
    reports::Checked,
    staging, terminal,
    terminal::{counted, green, safe},
    testing::is_test_file,
};
use butler_ast::{Bill, Butler, Finding, Format, v2::Service};
use mailda_authoring::{
    examination::{Examined, among, examine, examine_ast},
    graph,
};
use mailda_base::error::{Error, Result};
use mailda_language::Report;
use std::{collections::BTreeMap, fs, path::Path};

pub(crate) fn check(invocation: &Invocation, arguments: &Check) -> Result<Exit> {
    let mut exit = Exit::Success;
    let mut sarif = Vec::new();
    let format = arguments.format;
    let paths = &desk::documents_among(&arguments.files)?;
    let names_others = !paths.iter().all(|path| is_test_file(path));
    if arguments.fix {
        paths.iter().try_for_each(|path| fix(path, arguments.notation.source_format))?;
    }
    let is_a_desk = arguments.files.iter().any(|path| path.is_dir());
    let between = if arguments.ast_only { Vec::new() } else { desk::cross_check(&arguments.files)? };
    for path in paths {
        // `mailda check *.yaml` names each Butler's tests too.
        if names_others && is_test_file(path) {
            terminal::complain(&format!("skipped {}: `mailda test` runs it\n", safe(&path.display().to_string())));
            continue;
        }
        let (document, Examined { report, other_kind }) = match read_document(path, arguments.notation.source_format) {
            Ok(document) if between.iter().any(|finding| finding.file.as_ref() == Some(&document.name)) => {
                with_findings_of_the_desk(document, &between)
            }
            Ok(document) => {
                let mut examined = if arguments.ast_only { examine_ast(&document) } else { examine(&document) };
                examined.report = if is_a_desk { examined.report.in_a_desk() } else { beside(examined.report, path) };
                (document, examined)
            }
            Err(error) => {
                exit = Exit::Usage;
                let document = Document { name: path.display().to_string(), text: String::new(), format: Format::Yaml };
                (document, Examined { report: Report::without_butler(error.into_findings()), other_kind: None })
            }
        };
        exit = exit.max(Exit::from_ok(report.is_ok()));
        let name = &document.name;
        let findings = report.findings().iter();
        match format {
            Some(ReportFormat::Sarif) => sarif.extend(findings.map(|finding| reports::sarif_result(name, finding))),
            Some(ReportFormat::Github) => {
                terminal::print(&findings.map(|finding| reports::github(name, finding)).collect::<String>())
            }
            None if invocation.json => terminal::print(&(serde_json::to_string(&Checked::new(name, &report))? + "\n")),
            None => terminal::print(&match other_kind.filter(|_| report.is_ok()) {
                Some(kind) => format!(
                    "{}{} {}: {kind}\n",
                    diagnostics::findings(&document, report.findings()),
                    green("ok"),
                    safe(name)
                ),
                None => verdict(&document, &report),
            }),
        }
    }
    if format == Some(ReportFormat::Sarif) {
        terminal::print(&format!("{}\n", reports::sarif(&sarif)));
    }
    Ok(exit)
}

/// For one Butler's file, whose Connectors may be in the same folder.
pub(crate) fn beside(report: Report, path: &Path) -> Report {
    among(report, || if path == "-" { Vec::new() } else { staging::sibling_documents(path) })
}

/// A file that cannot be read as UTF-8, or cannot be mended, is left for the check to report.
fn fix(path: &Path, format: Option<Format>) -> Result {
    let format = format.or(Format::of_path(path)).unwrap_or(Format::Yaml);
    let text = fs::read_to_string(path).ok().filter(|_| path != "-");
    let Some(fixed) = text.and_then(|text| butler_ast::host::with_capabilities(&text, format)) else { return Ok(()) };
    fs::write(path, fixed).map_err(|error| Error::failed(format!("writing {}", path.display()), error))?;
    terminal::complain(&format!("wrote the capabilities of {}\n", safe(&path.display().to_string())));
    Ok(())
}

/// A document that is sound by itself is given what the desk found in it.
fn with_findings_of_the_desk(document: Document, of_the_desk: &[Finding]) -> (Document, Examined) {
    // The desk's findings count bytes of the text as `apply` reads it.
    let document = Document { text: document.text.replace("\r\n", "\n"), ..document };
    let mut examined = examine(&document);
    examined.report = examined.report.in_a_desk();
    if examined.report.is_ok() {
        let own = of_the_desk.iter().filter(|finding| finding.file.as_ref() == Some(&document.name));
        examined.report = Report::without_butler(own.chain(examined.report.findings()).cloned().collect());
    }
    (document, examined)
}

pub(crate) fn verdict(document: &Document, report: &Report) -> String {
    let passed = report.butler().filter(|_| report.is_ok()).map(|butler| {
        let nodes = counted(butler.nodes().len(), "node");
        let limit = budgets::WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE.value();
        format!(
            "{} {}: {nodes}, costing at most {} of the {limit} units that a run may spend\n",
            green("ok"),
            safe(&document.name),
            butler.cost()
        )
    });
    diagnostics::findings(document, report.findings()) + &passed.unwrap_or_default()
}

/// Gives `then` a Butler that passes the checker, or else reports why it does not.
fn with_butler(invocation: &Invocation, file: &ButlerFile, then: impl FnOnce(&Butler) -> Result<Exit>) -> Result<Exit> {
    let document = file.read()?;
    match butler_ast::host::check_either(&document.text, document.format) {
        Ok(butler) => then(&butler),
        Err(findings) => refuse_document(invocation, &document, findings),
    }
}

pub(crate) fn refuse_document(invocation: &Invocation, document: &Document, findings: Vec<Finding>) -> Result<Exit> {
    if invocation.json {
        return Err(findings.into());
    }
    terminal::complain(&diagnostics::findings(document, &findings));
    Ok(Exit::Refused)
}

#[derive(serde::Serialize)]
struct Cost<'a> {
    #[serde(flatten)]
    bill: &'a Bill,
    /// With those that are asked again because they did not fit.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    model_calls: BTreeMap<&'a str, u64>,
}

pub(crate) fn cost(invocation: &Invocation, file: &ButlerFile) -> Result<Exit> {
    with_butler(invocation, file, |butler| {
        let bill = butler.bill();
        let mut model_calls = BTreeMap::<_, u64>::new();
        for (node, cost) in butler.nodes().iter().zip(&bill.nodes) {
            for (_, _, name) in node.services().into_iter().filter(|(_, service, _)| *service == Service::Model) {
                let calls = model_calls.entry(name).or_default();
                *calls = calls.saturating_add(cost.times.saturating_mul(budgets::MODEL_MAX_ASKS.value()));
            }
        }
        let lines = String::from_iter(
            model_calls
                .iter()
                .map(|(name, calls)| format!("It gets at most {calls} answers from the model {}.\n", safe(name))),
        );
        invocation.answer(&Cost { bill: &bill, model_calls }, || butler_views::bill(&bill) + &lines)
    })
}

pub(crate) fn canonical(invocation: &Invocation, file: &ButlerFile) -> Result<Exit> {
    with_butler(invocation, file, |butler| terminal::export(butler.canonical().as_bytes()).map(|()| Exit::Success))
}

pub(crate) fn graph(invocation: &Invocation, file: &ButlerFile, format: Picture) -> Result<Exit> {
    with_butler(invocation, file, |butler| {
        let picture = match format {
            Picture::Svg => graph::svg(butler, &[])?.into_string() + "\n",
            Picture::Dot => graph::dot(butler),
            Picture::Mermaid => graph::mermaid(butler),
        };
        invocation.answer(&serde_json::json!({"format": format, "graph": picture}), || picture.clone())
    })
}
