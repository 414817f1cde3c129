//! Completion and hover, of a document's keys and of the paths in its expressions.

use crate::{cursor::Cursor, open_file::OpenFile, shapes::Shapes};
use butler_ast::Format;
use lsp_types::{
    CompletionItem, CompletionItemKind, Documentation, Hover, HoverContents, MarkupContent, MarkupKind, Position,
    TextEdit,
};
use mailda_language::{
    outline::{Member, Outline},
    records::Type,
};
use std::ops::Range;

/// The dotted word around `offset`.
fn word_at(text: &str, offset: usize, also: &str) -> Range<usize> {
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_' || also.contains(c);
    text[..offset].trim_end_matches(is_in_a_word).len()
        ..text.len() - text[offset..].trim_start_matches(is_in_a_word).len()
}

/// The names of a path that come before its part at `offset`.
fn owners(text: &str, offset: usize) -> Vec<String> {
    let mut names = Vec::from_iter(text[word_at(text, offset, ".").start..offset].split('.').map(String::from));
    names.pop();
    names
}

fn members(outline: &Outline, owners: &[String]) -> Vec<Member> {
    outline.members(&Vec::from_iter(owners.iter().map(String::as_str)))
}

fn type_of(member: &Member) -> String {
    let name = match member.holds {
        Type::Word(words) => format!("one of {}", words.join(", ")),
        Type::List(item) if *item != Type::Any => format!("a list, each {}", item.name()),
        other => other.name().into(),
    };
    name + if member.nullable { ", or null" } else { "" }
}

fn trust_of(outline: &Outline, member: &Member) -> &'static str {
    match (member.is_trusted, member.holds) {
        _ if outline.is_v1() => "",
        (true, Type::Record(_)) => "Each of its fields has its own trust.",
        (true, _) => "Trusted: it may pick a person, a record or a label.",
        (false, _) => "A stranger can write it: it may fill content, but not pick a person, a record or a label.",
    }
}

fn shapes<'t>(file: &OpenFile, cursor: &Cursor<'t>) -> Shapes<'t> {
    Shapes::at(file.kind(), file.text().contains("mailda/v1"), &cursor.path(), cursor.node_type)
}

pub(crate) fn completions(file: &mut OpenFile, position: Position) -> Vec<CompletionItem> {
    let offset = file.offset(position);
    let cursor = Cursor::after(&file.text()[..offset]);
    if cursor.is_in_a_comment {
        return Vec::new();
    }
    let word = word_at(file.text(), offset, if cursor.is_in_an_expression() { "" } else { "./" });
    let range = file.range(&word);
    let item = |label: &str, text: &str, kind, detail: &str, about: &str| CompletionItem {
        label: label.into(),
        kind: Some(kind),
        detail: Some(detail.into()),
        documentation: Some(Documentation::String(about.into())),
        text_edit: Some(TextEdit::new(range, text.into()).into()),
        ..Default::default()
    };
    if !cursor.is_in_an_expression() {
        let shapes = shapes(file, &cursor);
        let needs_a_colon = file.document.format == Format::Yaml && !file.text()[word.end..].starts_with(':');
        let key = |(key, about): (&str, &str)| {
            item(
                key,
                &if needs_a_colon { format!("{key}: ") } else { key.into() },
                CompletionItemKind::PROPERTY,
                "",
                about,
            )
        };
        let keys = if cursor.is_at_a_value { Default::default() } else { shapes.keys() };
        let words = shapes
            .words()
            .into_iter()
            .filter(|(word, _)| !keys.contains_key(word))
            .map(|(word, about)| item(word, word, CompletionItemKind::VALUE, "", about));
        return keys.clone().into_iter().map(key).chain(words).collect();
    }
    let owners = owners(file.text(), offset);
    let outline = file.outline(offset);
    let member = |it: Member| {
        let about = format!("{} {}", it.about, trust_of(outline, &it));
        item(&it.name, &it.name, CompletionItemKind::FIELD, &type_of(&it), about.trim_end())
    };
    let functions = outline
        .functions()
        .filter(|_| owners.is_empty())
        .map(|(name, usage, about)| item(name, name, CompletionItemKind::FUNCTION, &usage, about));
    members(outline, &owners).into_iter().map(member).chain(functions).collect()
}

pub(crate) fn hover(file: &mut OpenFile, position: Position) -> Option<Hover> {
    let offset = file.offset(position);
    let is_in_an_expression = Cursor::after(&file.text()[..offset]).is_in_an_expression();
    let word = word_at(file.text(), offset, if is_in_an_expression { "" } else { "." });
    let name = file.text()[word.clone()].to_string();
    let range = file.range(&word);
    let words = if is_in_an_expression {
        let owners = owners(file.text(), offset);
        let outline = file.outline(offset);
        let member = members(outline, &owners).into_iter().find(|it| it.name == name);
        let function = || {
            outline
                .functions()
                .find(|it| owners.is_empty() && it.0 == name)
                .map(|(_, usage, about)| format!("`{usage}`\n\n{about}"))
        };
        member
            .map(|it| format!("`{name}`: {}\n\n{} {}", type_of(&it), it.about, trust_of(outline, &it)))
            .or_else(function)?
    } else {
        let cursor = Cursor::after(&file.text()[..word.start]);
        shapes(file, &cursor)
            .keys()
            .get(&*name)
            .filter(|about| !about.is_empty() && !cursor.is_at_a_value && !cursor.is_in_a_comment)?
            .to_string()
    };
    let contents = MarkupContent { kind: MarkupKind::Markdown, value: words.trim_end().into() };
    Some(Hover { contents: HoverContents::Markup(contents), range: Some(range) })
}
