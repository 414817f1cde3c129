//! A file as the editor has it, and its positions, which are lines and UTF-16 units.

use budgets::LSP_MAX_DIAGNOSTICS;
use butler_ast::{Finding, Format};
use lsp_types::Position;
use mailda_authoring::{
    advice::Adviser,
    examination::{Document, examine},
};
use mailda_documents::applying::is_test_file;
use std::{ops::Range, path::Path};

pub(crate) struct OpenFile {
    pub(crate) document: Document,
    pub(crate) findings: Vec<Finding>,
    /// What the prover found when it was saved. It goes when the text changes.
    pub(crate) of_its_desk: Vec<Finding>,
    /// Where each line starts.
    lines: Vec<usize>,
    pub(crate) adviser: Adviser,
}

impl OpenFile {
    pub(crate) fn new(uri: &str, text: &str, earlier: Option<Self>) -> Self {
        let document = Document {
            name: uri.into(),
            text: text.into(),
            format: Format::of_path(Path::new(uri)).unwrap_or(Format::Yaml),
        };
        // An editor may send every YAML file that it opens.
        let is_ours = text.contains("mailda/v") || (is_test_file(Path::new(uri)) && text.contains("timeline"));
        let findings = if is_ours {
            let neighbours = || Some(crate::desk::documents(crate::desk::path_of(uri)?.parent()?, &[]));
            let report =
                mailda_authoring::examination::among(examine(&document).report, || neighbours().unwrap_or_default());
            report.findings().iter().take(LSP_MAX_DIAGNOSTICS.size()).cloned().collect()
        } else {
            Vec::new()
        };
        let ends = text
            .match_indices(['\n', '\r'])
            .map(|(at, _)| at + 1)
            .filter(|after| !text[after - 1..].starts_with("\r\n"));
        Self {
            lines: [0].into_iter().chain(ends).collect(),
            document,
            findings,
            of_its_desk: Vec::new(),
            adviser: earlier.map(|earlier| earlier.adviser).unwrap_or_default(),
        }
    }

    pub(crate) fn text(&self) -> &str {
        &self.document.text
    }

    /// Without its line end.
    pub(crate) fn line_around(&self, offset: usize) -> Range<usize> {
        let start = self.lines[self.lines.partition_point(|start| *start <= offset) - 1];
        start..self.text()[start..].find(['\n', '\r']).map_or(self.text().len(), |length| start + length)
    }

    /// A position past the end of its line or of the file is at that end.
    pub(crate) fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.get(position.line as usize).map(|start| self.line_around(*start)) else {
            return self.text().len();
        };
        let mut units = 0;
        let reached = self.text()[line.clone()].char_indices().find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        reached.map_or(line.end, |(at, _)| line.start + at)
    }

    pub(crate) fn range(&self, bytes: &Range<usize>) -> lsp_types::Range {
        let position = |offset: usize| {
            let line = self.lines.partition_point(|start| *start <= offset) - 1;
            let character = self.text()[self.lines[line]..offset].encode_utf16().count();
            Position::new(line as u32, character as u32)
        };
        lsp_types::Range::new(position(bytes.start), position(bytes.end))
    }

    /// A finding's own span does not count a byte order mark.
    pub(crate) fn span_of(&self, finding: &Finding) -> Range<usize> {
        let mark = self.text().len() - self.text().trim_start_matches('\u{feff}').len();
        let span = finding.span.clone().unwrap_or_default();
        self.text().floor_char_boundary(span.start + mark)..self.text().floor_char_boundary(span.end + mark)
    }
}
