//! Reads what `simulate` and `test` try: one Butler with the documents beside it, or a folder of them.

use crate::{
    desk, diagnostics, files,
    files::{Document, read_document},
};
use butler_ast::{Finding, Format, v2::Dialect};
use contract::SourceFile;
use mailda_authoring::examination::among;
use mailda_base::error::{Error, Result};
use mailda_simulation::cast::Cast;
use std::{fs, path::Path};

pub(crate) struct Staged {
    pub(crate) name: String,
    /// `None` for a folder.
    pub(crate) butler: Option<Document>,
    files: Vec<SourceFile>,
}

impl Staged {
    pub(crate) fn read(path: &Path, format: Option<Format>) -> Result<Self> {
        let name = path.display().to_string();
        if path.is_dir() {
            return Ok(Self { name, butler: None, files: desk::read_all(&[path.into()])? });
        }
        let butler = read_document(path, format)?;
        let is_v2 = mailda_language::check(&butler.text, butler.format)
            .butler()
            .is_some_and(|checked| checked.dialect() != Dialect::V1);
        Ok(Self {
            name,
            butler: Some(butler),
            files: if is_v2 && path != "-" { sibling_documents(path) } else { Vec::new() },
        })
    }

    pub(crate) fn cast(&self) -> Result<Cast> {
        match &self.butler {
            Some(butler) => Cast::of_butler(&butler.text, butler.format, &self.files),
            None => Cast::of_desk(&self.files),
        }
    }

    /// An error's findings as a person reads them, if they are about these files.
    pub(crate) fn findings(&self, error: &Error) -> Option<String> {
        let Error::Refused(refusal) = error else { return None };
        if let Some(Finding { file: Some(_), .. }) = refusal.findings.first() {
            return Some(desk::findings(&self.files, &refusal.findings));
        }
        let butler = self.butler.as_ref()?;
        let report = among(mailda_language::check(&butler.text, butler.format), || self.files.clone());
        (!report.is_ok()).then(|| diagnostics::findings(butler, report.findings()))
    }
}

/// The folder of a file, as a path that can be opened.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A Butler may be kept among files that are no concern of its own, so what cannot be read is left out.
pub(crate) fn sibling_documents(butler: &Path) -> Vec<SourceFile> {
    let mut paths =
        Vec::from_iter(fs::read_dir(folder_of(butler)).into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.retain(|path| path.is_file() && desk::is_a_document(path));
    paths.sort();
    let read =
        paths.iter().filter_map(|path| Some(SourceFile::new(path.display().to_string(), files::read_text(path).ok()?)));
    read.take(budgets::DOCUMENT_MAX_FILES.size()).collect()
}
