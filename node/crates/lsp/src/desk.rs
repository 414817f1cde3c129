//! What is proved of the desk that a saved file belongs to, which is the documents in its folder.

use crate::open_file::OpenFile;
use budgets::{DOCUMENT_MAX_FILES, DOCUMENT_MAX_TOTAL_BYTES};
use butler_ast::{Finding, Format};
use contract::SourceFile;
use mailda_documents::applying::is_test_file;
use mailda_proofs::ProveOptions;
use percent_encoding::percent_decode_str;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// `None` unless the URI is of a file on this machine.
pub(crate) fn path_of(uri: &str) -> Option<PathBuf> {
    Some(percent_decode_str(uri.strip_prefix("file://")?).decode_utf8().ok()?.as_ref().into())
}

/// Each is named by its path.
pub(crate) fn documents(folder: &Path, open: &[&OpenFile]) -> Vec<SourceFile> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.retain(|path| Format::of_path(path).is_some() && !is_test_file(path));
    paths.retain(|path| path.metadata().is_ok_and(|it| it.is_file() && it.len() <= DOCUMENT_MAX_TOTAL_BYTES.value()));
    paths.sort();
    let read = |path: &PathBuf| {
        // A finding's place must be right in the text that the editor has.
        let open = open.iter().find(|file| path_of(&file.document.name).as_ref() == Some(path));
        let text = open.map_or_else(|| fs::read_to_string(path).ok(), |file| Some(file.text().into()))?;
        text.contains("mailda/v").then(|| SourceFile::new(path.display().to_string(), text))
    };
    paths.iter().filter_map(read).take(DOCUMENT_MAX_FILES.size() + 1).collect()
}

/// Each has its file's path. There are none if a document has a mistake, which is shown in that document.
pub(crate) fn findings(folder: &Path, open: &[&OpenFile]) -> Vec<Finding> {
    let documents = documents(folder, open);
    let proof = mailda_proofs::prove(&documents, &ProveOptions::default());
    proof.map(|proof| mailda_proofs::as_findings(&proof, &documents)).unwrap_or_default()
}
