//! `test`: finds each test file and its Butler, and reports what differed.

use crate::{
    butler_views, diagnostics, files,
    files::read_document,
    invocation::{Exit, Invocation},
    staging::{Staged, folder_of},
    terminal,
    terminal::{block, bold, counted, green, red, safe},
};
use mailda_base::error::{Error, Result, invalid};
use mailda_simulation::{
    cast::Cast,
    test_files,
    test_files::{
        Failure, Verdict,
        coverage::{Coverage, Unreached},
    },
};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MARGIN: &str = "           ";

pub(crate) use mailda_authoring::examination::is_test_file;

/// The file that is `stem` and a document's extension.
fn document_with_stem(stem: &Path) -> Option<PathBuf> {
    ["yaml", "yml", "json", "YAML", "YML", "JSON"]
        .iter()
        .map(|extension| stem.with_added_extension(extension))
        .find(|path| path.is_file())
}

fn missing_counterpart(what: String) -> Error {
    let why = "The tests of NAME.yaml are in NAME.test.yaml, in the same folder. Those of the whole folder are in \
               desk.test.yaml.";
    invalid(files::UNREADABLE, what, why, "Name the two alike. `mailda new NAME` writes both.")
}

pub(crate) fn test(invocation: &Invocation, paths: &[PathBuf]) -> Result<Exit> {
    let mut passed = 0;
    let mut failed = 0;
    let mut exit = Exit::Success;
    let mut coverage = Coverage::default();
    for given in paths {
        let found = match given.is_file() && !is_test_file(given) {
            true => Vec::from_iter(document_with_stem(&given.with_extension("test"))),
            false => crate::files::walk(given, is_test_file)?,
        };
        if found.is_empty() {
            return Err(missing_counterpart(format!("no test file was found for {}", given.display())));
        }
        // A Butler may have no test file at all.
        if let Some(Ok(cast)) = given.is_dir().then(|| Staged::read(given, None)?.cast()) {
            coverage.add(&cast, &[]);
        }
        for path in found {
            let verdicts = run_file(invocation, &path, &mut coverage).unwrap_or_else(|error| {
                terminal::complain(&format!("{}\n", bold(&path.display().to_string())));
                exit = exit.max(invocation.refuse(error));
                None
            });
            let ok = verdicts.iter().flatten().filter(|verdict| verdict.ok).count();
            (passed, failed) = (passed + ok, failed + verdicts.map_or(1, |verdicts| verdicts.len()) - ok);
        }
    }
    if !invocation.json {
        terminal::print(&unreached_in_words(&coverage.unreached()));
        terminal::print(&format!("\n{} passed, {failed} failed.\n", counted(passed, "test")));
    }
    Ok(exit.max(Exit::from_ok(failed == 0)))
}

/// `None` if the Butler or the test file has findings, which have then been shown.
fn run_file(invocation: &Invocation, path: &Path, coverage: &mut Coverage) -> Result<Option<Vec<Verdict>>> {
    let tests = read_document(path, None)?;
    let stem = path.with_extension("").with_extension("");
    let is_for_the_desk = stem.file_name().is_some_and(|name| name.eq_ignore_ascii_case("desk"));
    let subject = document_with_stem(&stem).or(is_for_the_desk.then(|| folder_of(path).into()));
    let staged = Staged::read(
        &subject.ok_or_else(|| missing_counterpart(format!("no Butler is beside {}", path.display())))?,
        None,
    )?;
    let mut own = Coverage::default();
    let run = |cast: Cast| {
        let verdicts = test_files::run(&cast, &tests.text, tests.format, Some(folder_of(path)))?;
        [&mut own, coverage].into_iter().for_each(|coverage| coverage.add(&cast, &verdicts));
        Ok(verdicts)
    };
    let verdicts = match staged.cast().and_then(run) {
        Err(Error::Refused(refusal)) if !refusal.findings.is_empty() && !invocation.json => {
            let in_the_tests = diagnostics::findings(&tests, &refusal.findings);
            terminal::complain(&staged.findings(&Error::Refused(refusal)).unwrap_or(in_the_tests));
            return Ok(None);
        }
        verdicts => verdicts?,
    };
    let ok = verdicts.iter().all(|verdict| verdict.ok);
    let line = json!({"file": tests.name, "ok": ok, "tests": verdicts, "unreached": own.unreached()});
    invocation
        .answer(&line, || format!("{}\n{}", bold(&tests.name), verdicts.iter().map(describe).collect::<String>()))?;
    Ok(Some(verdicts))
}

fn unreached_in_words(unreached: &[Unreached]) -> String {
    let of_one = |all: &[Unreached]| {
        let lines = Vec::from_iter(all.iter().filter_map(|it| Some(it.line?.to_string())));
        let what = match &lines[..] {
            [] => "all of it".into(),
            [line] => format!("the branch at line {line}"),
            lines => format!("the branches at lines {}", lines.join(", ")),
        };
        format!("  {}: {what}\n", safe(&all[0].butler))
    };
    let butlers = String::from_iter(unreached.chunk_by(|a, b| a.butler == b.butler).map(of_one));
    if butlers.is_empty() { butlers } else { format!("\nNo test reached:\n{butlers}") }
}

fn describe(verdict: &Verdict) -> String {
    let mark = if verdict.ok { green("ok    ") } else { red("FAILED") };
    let entries = verdict.failures.chunk_by(|a, b| a.entry == b.entry);
    let entries =
        entries.map(|failures| failures.iter().map(difference).collect::<String>() + &describe_failure(&failures[0]));
    format!("  {mark} {}\n{}", safe(&verdict.name), entries.collect::<String>())
}

/// How the run came to differ.
fn describe_failure(Failure { butler, passed_over, path, last_outcome, .. }: &Failure) -> String {
    let no_runs = passed_over
        .iter()
        .map(|it| format!("         {}\n", terminal::dim(&format!("{} did not start: {}", it.butler, it.why))));
    let whose = butler.as_deref().map(|name| format!(" of {}", safe(name))).unwrap_or_default();
    let ending = last_outcome.as_deref().map(|outcome| format!(": {outcome}")).unwrap_or_default();
    let went = (!path.is_empty())
        .then(|| format!("{}{ending}", path.join(" → ")))
        .map(|steps| format!("         the run{whose} went:\n{}", block(&steps, MARGIN)));
    went.into_iter().chain(no_runs).collect()
}

fn difference(Failure { entry, key, expected, found, .. }: &Failure) -> String {
    let heading = format!("         at entry {entry} of the timeline, {}:\n", safe(key));
    match (expected, found) {
        (Value::String(expected), Value::String(found)) if expected.contains('\n') || found.contains('\n') => {
            let expected = format!("{expected}\n");
            let found = format!("{found}\n");
            heading
                + &butler_views::unified(
                    &similar::TextDiff::configure()
                        .timeout(budgets::REPORT_MAX_DIFF_MILLISECONDS.duration())
                        .diff_lines(&expected, &found)
                        .unified_diff()
                        .header("expected", "found")
                        .to_string(),
                    MARGIN,
                )
        }
        _ => heading + &block(&format!("expected {expected}\n   found {found}"), MARGIN),
    }
}
