//! `customer import`, and `import` of Zendesk's export. Both read their files as they go, under a progress bar.

use crate::{
    arguments::Import,
    files::unreadable,
    import::bar,
    invocation::{Exit, Invocation},
    terminal::{bold, counted, next_step, safe, yellow},
};
use contract::response::CustomersImported;
use indicatif::ProgressBar;
use mailda_base::error::{Result, invalid};
use mailda_base::input::Input;
use mailda_imports::zendesk;
use mailda_runtime::history::when_overdue_mail_goes;
use std::{
    fs::File,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

fn progress_bar() -> ProgressBar {
    bar("{msg} {wide_bar} {bytes}/{total_bytes}")
}

fn open(path: &Path, progress: &ProgressBar) -> Result<Box<dyn Input>> {
    let metadata = path.metadata().map_err(|error| unreadable(path, error))?;
    if !metadata.is_file() {
        return Err(unreadable(
            path,
            "it is a folder, a pipe or a device, and an import reads its file more than once",
        ));
    }
    progress.reset();
    progress.set_length(metadata.len());
    progress.set_message(safe(&path.file_name().unwrap_or_default().to_string_lossy()));
    Ok(Box::new(progress.wrap_read(File::open(path).map_err(|error| unreadable(path, error))?)))
}

fn left_out(notes: &[String]) -> String {
    notes.iter().map(|note| format!("{} {}\n", yellow("left out:"), safe(note))).collect()
}

pub(crate) fn import_customers(invocation: &Invocation, paths: &[&PathBuf], yes: bool) -> Result<Exit> {
    let [path] = paths else {
        return Err(invalid(
            "E_BAD_REQUEST",
            "several files are given",
            "Each has its own plan.",
            "Import them one by one.",
        ));
    };
    let progress = progress_bar();
    let mut file = open(path, &progress)?;
    let name = path.display().to_string();
    let outcome = invocation.act(&invocation.node()?, |acting| acting.import_customers(&name, &mut *file, yes));
    progress.finish_and_clear();
    let outcome = outcome?;
    invocation.answer(&outcome, || plan_in_words(&outcome))
}

fn plan_in_words(outcome: &CustomersImported) -> String {
    let CustomersImported { done, encoding, columns, ignored_columns, added, changed, unchanged, skipped, .. } =
        outcome;
    let columns = columns.iter().map(|(meaning, heading)| format!("the {meaning} from “{heading}”"));
    let columns = Vec::from_iter(columns);
    let mut words = safe(&format!("Read as {encoding}, with {}.", columns.join(", "))) + "\n";
    if !ignored_columns.is_empty() {
        words += &format!("Columns that are not used: {}.\n", safe(&ignored_columns.join(", ")));
    }
    let [adds, changes] = if *done { ["Added", "changed"] } else { ["This would add", "change"] };
    let summary = bold(&format!("{adds} {}, and {changes} {changed}.", counted(*added as usize, "customer")));
    words += &format!("{}{summary} Unchanged: {unchanged}. Skipped: {skipped}.\n", left_out(&outcome.notes));
    if *done || added + changed == 0 { words } else { words + &next_step("add --yes to import them.") }
}

/// The files of a Zendesk export, if that is what the paths are. A folder of mail may have some JSON in it too.
pub(crate) fn zendesk_files(paths: &[PathBuf]) -> Result<Option<Vec<String>>> {
    let is_json = |path: &Path| {
        ["json", "ndjson", "jsonl"].iter().any(|it| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    };
    let mut exports = Vec::new();
    for path in paths {
        let entries = WalkDir::new(path).follow_links(true).into_iter().filter_map(Result::ok);
        let files = entries.filter(|it| !it.file_type().is_dir() && !it.file_name().to_string_lossy().starts_with('.'));
        let names: Option<Vec<String>> =
            files.map(|it| is_json(it.path()).then(|| it.path().display().to_string())).collect();
        exports.extend(names.filter(|names| !names.is_empty()));
    }
    if !exports.is_empty() && exports.len() < paths.len() {
        let why = "Zendesk's export and mail are imported differently. Nothing was imported.";
        return Err(invalid(
            "E_BAD_REQUEST",
            "some of the paths are JSON, and some are not",
            why,
            "Check their names, and import each sort by itself.",
        ));
    }
    let mut files = exports.concat();
    files.sort();
    Ok(Some(files).filter(|files| !files.is_empty()))
}

pub(crate) fn import_from_zendesk(invocation: &Invocation, arguments: &Import, files: &[String]) -> Result<Exit> {
    if arguments.open || arguments.all_labels || !arguments.leave_out.is_empty() {
        let what = "`--open`, `--leave-out` and `--all-labels` are for mail";
        return Err(invalid("E_BAD_REQUEST", what, "A ticket keeps its own state and tags.", "Leave the option out."));
    }
    let progress = progress_bar();
    let outcome = invocation.node()?.import_from_zendesk(&zendesk::Request {
        mailbox: &arguments.mailbox,
        files,
        open: &|name| open(Path::new(name), &progress),
        user: invocation.user.as_deref(),
        agreed_to_erase: arguments.erase.map(|count| count.try_into().unwrap_or(u32::MAX)),
    });
    progress.finish_and_clear();
    let outcome = outcome?;
    invocation.answer(&outcome, || in_words(&outcome))
}

fn in_words(outcome: &zendesk::Outcome) -> String {
    let zendesk::Outcome { tickets, duplicates, messages, private_notes, customers, companies, overdue, .. } = *outcome;
    let [tickets, messages, notes] = [(tickets, "ticket"), (messages, "message"), (private_notes, "private note")]
        .map(|(count, noun)| counted(count as usize, noun));
    let mut words = left_out(&outcome.notes);
    words += &format!("Imported {tickets}, with {messages} and {notes}. Already there: {duplicates}.\n");
    words += &format!("New customers: {customers}. New companies: {companies}.\n");
    words.extend(outcome.left_out.iter().map(|(sort, count)| format!("Left out, of {sort}: {count}.\n")));
    if overdue > 0 {
        words +=
            &format!("Tickets that are past `retention`: {overdue}. They are erased {}.\n", when_overdue_mail_goes());
    }
    words
}
