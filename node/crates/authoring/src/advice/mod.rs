//! Completion and hover, of a document's keys and of the paths in its expressions.

mod cursor;
mod shapes;

use crate::examination::Document;
use butler_ast::Format;
use contract::DocumentKind;
use cursor::Cursor;
use mailda_language::{
    outline::{Member, Outline},
    records::Type,
};
use serde_json::Value;
use shapes::Shapes;
use std::ops::Range;

/// Advises on one file as it is typed.
#[derive(Default)]
pub struct Adviser {
    /// From the last text that had one, since a file is seldom whole while it is typed.
    outline: Option<Outline>,
}

pub struct Completion {
    pub label: String,
    /// What takes the place of the word.
    pub text: String,
    pub kind: CompletionKind,
    /// Its type or its usage.
    pub detail: String,
    pub about: String,
}

#[derive(Clone, Copy)]
pub enum CompletionKind {
    Key,
    Word,
    Member,
    Function,
}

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

fn shapes<'t>(text: &str, cursor: &Cursor<'t>) -> Shapes<'t> {
    Shapes::at(kind_of(text), text.contains("mailda/v1"), &cursor.path(), cursor.node_type)
}

/// Read without parsing, which would often fail.
pub fn kind_of(text: &str) -> Option<DocumentKind> {
    let named = |rest: &str| {
        rest.trim_start_matches(['"', '\'', ' '])
            .strip_prefix(':')?
            .split(|c: char| !c.is_alphabetic())
            .find(|word| !word.is_empty())
            .map(str::to_lowercase)
    };
    text.split("kind").skip(1).find_map(|rest| DocumentKind::named(&named(rest)?))
}

impl Adviser {
    /// If the text has no sound shape, it is tried with the line at `offset` left out.
    fn outline(&mut self, Document { text, format, .. }: &Document, offset: usize) -> &Outline {
        let kind = kind_of(text);
        let of = |text: &str| match kind {
            Some(DocumentKind::Template) => butler_ast::read_value(text, *format).ok().map(|it| {
                Outline::of_template(it["params"].as_array().into_iter().flatten().filter_map(Value::as_str))
            }),
            _ => Outline::of_butler(text, *format),
        };
        let is_in_the_line = |character| !matches!(character, '\n' | '\r');
        let other_lines =
            [text[..offset].trim_end_matches(is_in_the_line), text[offset..].trim_start_matches(is_in_the_line)];
        let found = of(text).or_else(|| of(&other_lines.concat())).or(self.outline.take());
        self.outline.insert(found.unwrap_or_else(|| Outline::bare(text.contains("mailda/v1"))))
    }

    /// The bytes of the word at `offset`, and all that could stand in its place.
    pub fn completions(&mut self, document: &Document, offset: usize) -> (Range<usize>, Vec<Completion>) {
        let text = &*document.text;
        let cursor = Cursor::after(&text[..offset]);
        let word = word_at(text, offset, if cursor.is_in_an_expression() { "" } else { "./" });
        let item = |label: &str, kind, detail: &str, about: &str| Completion {
            label: label.into(),
            text: label.into(),
            kind,
            detail: detail.into(),
            about: about.into(),
        };
        if cursor.is_in_a_comment {
            return (word, Vec::new());
        }
        if !cursor.is_in_an_expression() {
            let shapes = shapes(text, &cursor);
            let needs_a_colon = document.format == Format::Yaml && !text[word.end..].starts_with(':');
            let key = |(key, about): (&str, &str)| Completion {
                text: if needs_a_colon { format!("{key}: ") } else { key.into() },
                ..item(key, CompletionKind::Key, "", about)
            };
            let keys = if cursor.is_at_a_value { Default::default() } else { shapes.keys() };
            let words = shapes.words().into_iter().filter(|(word, _)| !keys.contains_key(word));
            let words = words.map(|(word, about)| item(word, CompletionKind::Word, "", about));
            return (word, keys.clone().into_iter().map(key).chain(words).collect());
        }
        let owners = owners(text, offset);
        let outline = self.outline(document, offset);
        let member = |it: Member| {
            let about = format!("{} {}", it.about, trust_of(outline, &it));
            item(&it.name, CompletionKind::Member, &type_of(&it), about.trim_end())
        };
        let functions = outline.functions().filter(|_| owners.is_empty());
        let functions = functions.map(|(name, usage, about)| item(name, CompletionKind::Function, &usage, about));
        (word, members(outline, &owners).into_iter().map(member).chain(functions).collect())
    }

    /// The bytes of the word at `offset`, and what it means, in Markdown.
    pub fn hover(&mut self, document: &Document, offset: usize) -> Option<(Range<usize>, String)> {
        let text = &*document.text;
        let is_in_an_expression = Cursor::after(&text[..offset]).is_in_an_expression();
        let word = word_at(text, offset, if is_in_an_expression { "" } else { "." });
        let name = &text[word.clone()];
        let words = if is_in_an_expression {
            let owners = owners(text, offset);
            let outline = self.outline(document, offset);
            let member = members(outline, &owners).into_iter().find(|it| it.name == name);
            let function = || {
                let found = outline.functions().find(|it| owners.is_empty() && it.0 == name);
                found.map(|(_, usage, about)| format!("`{usage}`\n\n{about}"))
            };
            member
                .map(|it| format!("`{name}`: {}\n\n{} {}", type_of(&it), it.about, trust_of(outline, &it)))
                .or_else(function)?
        } else {
            let cursor = Cursor::after(&text[..word.start]);
            let about = shapes(text, &cursor).keys().get(name).copied();
            about.filter(|about| !about.is_empty() && !cursor.is_at_a_value && !cursor.is_in_a_comment)?.to_string()
        };
        Some((word, words.trim_end().into()))
    }
}
