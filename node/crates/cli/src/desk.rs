//! `apply` and `export`: a desk as a folder of files.

use crate::{
    butler_views, diagnostics, files,
    files::Document,
    invocation::{Exit, Invocation},
    terminal,
    terminal::{bold, counted, dim, next_step, safe, yellow},
};
use budgets::{DOCUMENT_MAX_FILES, DOCUMENT_MAX_NAME_CHARS, DOCUMENT_MAX_TOTAL_BYTES};
use butler_ast::{Finding, Format};
use contract::{
    Change, DocumentKind, SourceFile,
    names::shell_word,
    request::{Apply, DocumentExport},
    response::{Applied, AppliedDocument, DocumentDetail},
};
use mailda_authoring::examination::is_test_file;
use mailda_base::error::{Error, Result};
use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

/// Each path that is no folder, and the documents in each that is. What is hidden, a test or a schema is none.
pub(crate) fn documents_among(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let found = paths.iter().map(|path| crate::files::walk(path, is_a_document));
    Ok(found.collect::<Result<Vec<_>>>()?.concat())
}

pub(crate) fn is_a_document(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    Format::of_path(path).is_some() && !is_test_file(path) && !name.ends_with(".schema.json") && !name.starts_with('.')
}

/// It stops once it has more than a Node would take.
pub(crate) fn read_all(paths: &[PathBuf]) -> Result<Vec<SourceFile>> {
    let mut read = Vec::new();
    let mut seen = HashSet::new();
    let mut bytes = 0;
    for path in documents_among(paths)?.iter().filter(|path| seen.insert(path.canonicalize().unwrap_or(path.into()))) {
        let text = files::read_text(path)?;
        bytes += text.len();
        let mut file = SourceFile::new(path.display().to_string(), text);
        let below = paths.iter().filter_map(|folder| path.parent()?.strip_prefix(folder).ok());
        file.depth = below.map(|below| below.components().count() as u32).max();
        read.push(file);
        if read.len() > DOCUMENT_MAX_FILES.size() || bytes > DOCUMENT_MAX_TOTAL_BYTES.size() {
            break;
        }
    }
    Ok(read)
}

/// What the documents get wrong about each other. Only a folder is taken for a whole desk.
pub(crate) fn cross_check(paths: &[PathBuf]) -> Result<Vec<Finding>> {
    if !paths.iter().any(|path| path.is_dir()) {
        return Ok(Vec::new());
    }
    // A file that cannot be read is reported when it is checked by itself, and standard input can be read only once.
    let paths = Vec::from_iter(paths.iter().filter(|path| *path != Path::new("-")).cloned());
    let Ok(files) = read_all(&paths) else { return Ok(Vec::new()) };
    mailda_authoring::examination::cross_check(&files)
}

pub(crate) fn findings(files: &[SourceFile], findings: &[Finding]) -> String {
    let of_file = |file: &SourceFile| {
        let own = Vec::from_iter(findings.iter().filter(|finding| finding.file.as_ref() == Some(&file.name)).cloned());
        diagnostics::findings(
            &Document { name: file.name.clone(), text: file.text.replace("\r\n", "\n"), format: Format::Yaml },
            &own,
        )
    };
    let is_of_no_file = |finding: &&Finding| files.iter().all(|file| finding.file.as_ref() != Some(&file.name));
    let others = findings.iter().filter(is_of_no_file).map(diagnostics::finding_of_no_file);
    files.iter().map(of_file).chain(others).collect()
}

pub(crate) fn apply(invocation: &Invocation, request: Apply) -> Result<Exit> {
    let applied = match invocation.call(&invocation.node()?, request.clone()) {
        Err(Error::Refused(refusal)) if !invocation.json && !refusal.findings.is_empty() => {
            terminal::complain(&(findings(&request.documents, &refusal.findings) + "Nothing was applied.\n"));
            return Ok(Exit::Refused);
        }
        applied => applied?,
    };
    invocation.answer(&applied, || findings(&request.documents, &applied.findings) + &in_words(&applied))?;
    let is_in_order = |item: &AppliedDocument| item.change == Change::Unchanged && item.missing.is_empty();
    Ok(Exit::from_ok(!request.check || (applied.items.iter().all(is_in_order) && applied.deleted.is_empty())))
}

pub(crate) fn in_words(Applied { items, deleted, pruned, erases, proof, dry_run, .. }: &Applied) -> String {
    let item = |AppliedDocument { kind, name, change, changed_on_node, diff, missing, .. }: &AppliedDocument| {
        let heading = format!("{change:9} {kind} {name}");
        let warning =
            if *changed_on_node { yellow("  changed on the Node since the last apply") } else { String::new() };
        let diff = if *change == Change::Changed { butler_views::unified(diff, "    ") } else { String::new() };
        format!(
            "{}{warning}\n{diff}{}",
            if *change == Change::Unchanged { dim(&heading) } else { bold(&heading) },
            butler_views::missing(missing)
        )
    };
    let (retired, left_live) = if *pruned { (deleted.len(), 0) } else { (0, deleted.len()) };
    let deleted = deleted.iter().map(|it| match pruned {
        true => bold(&format!("{:9} {} {}", "retired", it.kind, it.name)) + "\n",
        false => {
            let line = format!("{:9} {} {}: it is still live, and `--prune` retires it", "deleted", it.kind, it.name);
            yellow(&line) + "\n"
        }
    });
    let erases = erases.iter().map(|it| {
        let cases = counted(it.cases as usize, "case");
        let messages = counted(it.messages as usize, "message");
        yellow(&format!("{:9} {cases} with {messages} in {}, at once and for good", "erases", it.mailbox)) + "\n"
    });
    let proof = proof.as_ref().map(|proof| format!("\n{}\n", crate::proof_views::proof(proof, &[])));
    let changes = counted(items.iter().filter(|item| item.change != Change::Unchanged).count() + retired, "change");
    let left = counted(left_live, "deleted document");
    let ending = match (dry_run, left_live) {
        (true, 0) => format!("It would make {changes}. Nothing was kept.\n"),
        (true, _) => format!("It would leave {left} live, and make {changes} to the rest. Nothing was kept.\n"),
        (false, 0) => format!("Made {changes}.\n"),
        (false, _) => format!("Made {changes}, and left {left} live.\n"),
    };
    let stuck = items.iter().filter(|item| item.kind == DocumentKind::Butler && !item.missing.is_empty()).count();
    let advice = "`--grant` gives capabilities, and only on mailboxes that have you among their `members`.";
    let stuck = (stuck > 0).then(|| {
        format!("{} {} cannot run, for what is missing above. {advice}\n", yellow("warning:"), counted(stuck, "Butler"))
    });
    items.iter().map(item).chain(deleted).chain(erases).chain(proof).chain([ending]).chain(stuck).collect()
}

pub(crate) fn export(invocation: &Invocation, folder: &Path) -> Result<Exit> {
    files::require_empty(folder)?;
    let node = invocation.node()?;
    let mut request = DocumentExport::new();
    let mut documents = Vec::new();
    loop {
        let page = invocation.call(&node, request.clone())?;
        documents.extend(page.items);
        let Some(next) = page.next else { break };
        request.after = Some(next);
    }
    let mut taken = HashSet::new();
    let names = Vec::from_iter(
        documents.iter().filter_map(|detail| file_names(detail).find(|name| taken.insert(name.to_lowercase()))),
    );
    let write = || {
        fs::create_dir_all(folder)?;
        names.iter().zip(&documents).try_for_each(|(name, detail)| fs::write(folder.join(name), &detail.source))
    };
    write().map_err(|error| Error::failed(format!("writing in {}", folder.display()), error))?;
    let shown = shell_word(&folder.display().to_string());
    invocation.answer(&serde_json::json!({"files": names}), || {
        format!(
            "Wrote {} to {}.\n{}",
            counted(names.len(), "document"),
            safe(&shown),
            next_step(&format!("edit them, and mailda apply {shown}"))
        )
    })
}

/// The usual one first. A Butler may be called anything, and none of that may pick a folder or pass for a test.
fn file_names(DocumentDetail { document, source_format, .. }: &DocumentDetail) -> impl Iterator<Item = String> {
    let is_mailbox = document.kind == DocumentKind::Mailbox;
    let harmless =
        |c: char| if c.is_alphanumeric() || "-_".contains(c) || (is_mailbox && "@.+".contains(c)) { c } else { '_' };
    let name = String::from_iter(document.name.chars().map(harmless));
    let name = name[..name.floor_char_boundary(DOCUMENT_MAX_NAME_CHARS.size())].trim_start_matches('.').to_string();
    let kind = if document.kind == DocumentKind::Butler { String::new() } else { format!(".{}", document.kind) };
    let format = source_format.as_str();
    (1..).map(
        move |number| {
            if number == 1 { format!("{name}{kind}.{format}") } else { format!("{name}-{number}{kind}.{format}") }
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finding_is_shown_even_if_it_is_in_none_of_the_files() {
        let mut of_another = Finding::new("E_ELSEWHERE", "it is in another file", "Why.", "Fix.");
        of_another.file = Some("other.yaml".into());
        let of_none = Finding::new("E_NOWHERE", "it is in no file", "Why.", "Fix.");
        let shown = findings(&[SourceFile::new("a.yaml", "")], &[of_another, of_none]);
        assert!(shown.contains("it is in another file") && shown.contains("it is in no file"), "{shown}");
    }
}
