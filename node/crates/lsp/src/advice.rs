//! Completion and hover, as the protocol carries them.

use crate::open_file::OpenFile;
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent, MarkupKind, Position,
    TextEdit,
};
use mailda_authoring::advice::{Completion, CompletionKind};

pub(crate) fn completions(file: &mut OpenFile, position: Position) -> Vec<CompletionItem> {
    let offset = file.offset(position);
    let (word, completions) = file.adviser.completions(&file.document, offset);
    let range = file.range(&word);
    let item = |Completion { label, text, kind, detail, about }| CompletionItem {
        label,
        kind: Some(match kind {
            CompletionKind::Key => CompletionItemKind::PROPERTY,
            CompletionKind::Word => CompletionItemKind::VALUE,
            CompletionKind::Member => CompletionItemKind::FIELD,
            CompletionKind::Function => CompletionItemKind::FUNCTION,
        }),
        detail: Some(detail),
        documentation: Some(Documentation::String(about)),
        text_edit: Some(TextEdit::new(range, text).into()),
        ..Default::default()
    };
    completions.into_iter().map(item).collect()
}

pub(crate) fn hover(file: &mut OpenFile, position: Position) -> Option<Hover> {
    let offset = file.offset(position);
    let (word, value) = file.adviser.hover(&file.document, offset)?;
    let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
    Some(Hover { contents, range: Some(file.range(&word)) })
}
