//! YAML into the tree, in one pass over the parser's events, so that depth and aliases are bounded as they arrive.

use super::{
    faults::{fix_for_pasting, too_deep, too_large},
    format::Format,
    tree::{Item, Tree},
};
use crate::{Finding, wording::quote};
use budgets::{D1_MAX_ROW_BYTES, SOURCE_MAX_DEPTH};
use foldhash::HashMap;
use libyaml_safer::{Encoding, EventData, Mark, Parser, ScalarStyle};
use std::{io::Read, ops::Range};

type Result<T> = std::result::Result<T, Box<Finding>>;

pub(super) fn parse(source: &str) -> Result<Tree<'_>> {
    // The parser knows only the older number. What differs between the two, the meaning of plain scalars, is ours.
    let is_comment = |line: &&str| line.trim().is_empty() || line.starts_with('#');
    let (comments, rest) = source.split_at(source.split_inclusive('\n').take_while(is_comment).map(str::len).sum());
    let renumbered = rest.strip_prefix("%YAML 1.2").map(|rest| format!("{comments}%YAML 1.1{rest}"));
    let input = renumbered.as_deref().unwrap_or(source);
    if may_trip_the_parser(input) {
        // `@` is plain text wherever `!` and `%` are, and an error wherever they would start a tag or a directive.
        build_with_separators_as_text(source, &input.replace('!', "@").replace("%TAG", "@TAG"))?;
    }
    build_with_separators_as_text(source, input)
}

/// Text in YAML 1.2, which the parser takes for line ends. Each has two stand-ins of its own length in UTF-8.
const SEPARATORS: [(char, [&str; 2]); 3] =
    [('\u{85}', ["à", "á"]), ('\u{2028}', ["あ", "い"]), ('\u{2029}', ["う", "え"])];

/// Reads the input under each set of stand-ins. Where the readings differ it held a separator, whatever else it holds.
fn build_with_separators_as_text<'s>(source: &'s str, input: &str) -> Result<Tree<'s>> {
    if !SEPARATORS.iter().any(|(separator, _)| input.contains(*separator)) {
        return build(source, input);
    }
    let disguised = |set: usize| {
        SEPARATORS
            .iter()
            .fold(input.to_owned(), |text, (separator, stand_ins)| text.replace(*separator, stand_ins[set]))
    };
    let original = |(first, second): (char, char)| {
        let stood_for = SEPARATORS.iter().find(|(_, stand_ins)| first != second && stand_ins[0].starts_with(first));
        stood_for.map_or(first, |(separator, _)| *separator)
    };
    let mut tree = build(source, &disguised(0))?;
    let other = build(source, &disguised(1))?;
    for pair in tree.items.iter_mut().zip(&other.items) {
        if let (Item::Text(first), Item::Text(second)) = pair {
            *first = first.chars().zip(second.chars()).map(original).collect();
        }
    }
    Ok(tree)
}

/// The parser panics on a tag before a comma, and is quadratic in `%TAG` lines.
fn may_trip_the_parser(source: &str) -> bool {
    let comma_follows = |after: &str| after.chars().take_while(|c| !c.is_ascii_whitespace()).any(|c| c == ',');
    source.contains("%TAG") || source.split('!').skip(1).any(comma_follows)
}

fn build<'s>(source: &'s str, input: &str) -> Result<Tree<'s>> {
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    // A file means the same whether or not its editor ended the last line. The parser can panic if it did not.
    let line_end: &[u8] = if input.ends_with('\n') { b"" } else { b"\n" };
    parser.set_input(input.as_bytes().chain(line_end));
    let offset = |mark: Mark| source.len().min(mark.index as usize);
    let mut builder = Builder { expanded_bytes: source.len(), ..Builder::default() };
    for event in parser {
        let event = event.map_err(|error| explain(source, &error))?;
        builder.take(event.data, offset(event.start_mark)..offset(event.end_mark))?;
    }
    if builder.items.is_empty() {
        builder.items.push(Item::Null);
    }
    Ok(Tree { source, items: builder.items, spans: builder.spans.into() })
}

/// A value, open or complete, with what it would cost to repeat it.
#[derive(Clone)]
struct Extent {
    items: Range<usize>,
    /// Its text and one more for each item: about its size if written out.
    bytes: usize,
    height: usize,
    children: usize,
    anchor: Option<String>,
}

#[derive(Default)]
struct Builder {
    items: Vec<Item<'static>>,
    spans: Vec<Range<usize>>,
    open: Vec<Extent>,
    anchors: HashMap<String, Extent>,
    expanded_bytes: usize,
}

impl Builder {
    fn take(&mut self, event: EventData, span: Range<usize>) -> Result<()> {
        match event {
            // A closing `---` with nothing after it is common, and means nothing.
            EventData::Scalar { value, style: ScalarStyle::Plain, .. } if self.is_complete() && value.is_empty() => {}
            EventData::StreamStart { .. } | EventData::StreamEnd => {}
            EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
            _ if self.is_complete() => {
                return Err(refuse("a second document starts here", "Give each document a file of its own.", span));
            }
            EventData::Scalar { tag: Some(_), .. }
            | EventData::SequenceStart { tag: Some(_), .. }
            | EventData::MappingStart { tag: Some(_), .. } => return Err(tag(span)),
            EventData::Scalar { anchor, value, style, .. } => {
                let bytes = value.len() + 1;
                let typed = (style == ScalarStyle::Plain && !self.wants_key()).then(|| resolve(&value)).flatten();
                let items = self.push(typed.unwrap_or(Item::Text(value.into())), span);
                self.complete(Extent { items, bytes, height: 0, children: 0, anchor });
            }
            EventData::Alias { anchor } => self.repeat(&anchor, span)?,
            EventData::SequenceStart { anchor, .. } => self.begin(Item::List(0), anchor, span.start)?,
            EventData::MappingStart { anchor, .. } => self.begin(Item::Map(0), anchor, span.start)?,
            EventData::SequenceEnd | EventData::MappingEnd => {
                if let Some(mut extent) = self.open.pop() {
                    extent.items.end = self.items.len();
                    if let Item::List(contents) | Item::Map(contents) = &mut self.items[extent.items.start] {
                        *contents = extent.items.len() - 1;
                    }
                    self.complete(extent);
                }
            }
        }
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.open.is_empty() && !self.items.is_empty()
    }

    fn wants_key(&self) -> bool {
        self.open
            .last()
            .is_some_and(|open| open.children % 2 == 0 && matches!(self.items[open.items.start], Item::Map(_)))
    }

    fn push(&mut self, item: Item<'static>, span: Range<usize>) -> Range<usize> {
        self.items.push(item);
        self.spans.push(span);
        self.items.len() - 1..self.items.len()
    }

    fn begin(&mut self, item: Item<'static>, anchor: Option<String>, start: usize) -> Result<()> {
        if self.wants_key() {
            return Err(key_is_not_text(start..start + 1));
        }
        if self.open.len() == SOURCE_MAX_DEPTH.size() {
            return Err(too_deep(start));
        }
        if let Some(name) = &anchor {
            self.anchors.remove(name);
        }
        let items = self.push(item, start..start + 1);
        self.open.push(Extent { items, bytes: 1, height: 1, children: 0, anchor });
        Ok(())
    }

    fn complete(&mut self, mut extent: Extent) {
        if let Some(parent) = self.open.last_mut() {
            parent.children += 1;
            parent.bytes += extent.bytes;
            parent.height = parent.height.max(extent.height + 1);
        }
        if let Some(name) = extent.anchor.take() {
            self.anchors.insert(name, extent);
        }
    }

    fn repeat(&mut self, anchor: &str, span: Range<usize>) -> Result<()> {
        let Some(extent) = self.anchors.get(anchor).cloned() else {
            let what = format!("the alias {} has no finished anchor before it", quote(anchor));
            return Err(refuse(what, "Define the anchor first or, if the `*` is text, put it in quotes.", span));
        };
        self.expanded_bytes += extent.bytes;
        if self.expanded_bytes > D1_MAX_ROW_BYTES.size() {
            let ask = format!("with its aliases expanded the source is at least {} bytes", self.expanded_bytes);
            return Err(Box::new(too_large(ask).at(span)));
        }
        if self.open.len() + extent.height > SOURCE_MAX_DEPTH.size() {
            return Err(too_deep(span.start));
        }
        if self.wants_key() && !matches!(self.items[extent.items.start], Item::Text(_)) {
            return Err(key_is_not_text(span));
        }
        self.items.extend_from_within(extent.items.clone());
        self.spans.extend_from_within(extent.items.clone());
        self.complete(extent);
        Ok(())
    }
}

/// What YAML 1.2's core schema makes of an unquoted scalar, unless it is text.
fn resolve(plain: &str) -> Option<Item<'static>> {
    let in_radix = |digits: &str, radix: u32| {
        let value = digits.chars().try_fold(0.0, |sum, c| Some(sum * f64::from(radix) + f64::from(c.to_digit(radix)?)));
        value.filter(|_| !digits.is_empty())
    };
    let unsigned = plain.strip_prefix(['+', '-']).unwrap_or(plain);
    let number = match plain {
        "" | "~" | "null" | "Null" | "NULL" => return Some(Item::Null),
        "true" | "True" | "TRUE" => return Some(Item::Bool(true)),
        "false" | "False" | "FALSE" => return Some(Item::Bool(false)),
        _ if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
        ".nan" | ".NaN" | ".NAN" => f64::NAN,
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => f64::INFINITY,
        _ if plain.starts_with("0x") => in_radix(&plain[2..], 16)?,
        _ if plain.starts_with("0o") => in_radix(&plain[2..], 8)?,
        _ => plain.parse().ok()?,
    };
    Some(Item::number(number))
}

fn refuse(what: impl Into<String>, fix: &str, span: Range<usize>) -> Box<Finding> {
    Box::new(Format::Yaml.unreadable(what, fix).at(span))
}

fn tag(span: Range<usize>) -> Box<Finding> {
    refuse(
        "YAML tags are not allowed",
        "Remove the tag. If the `!` is text, quote the value; a formula says `not`.",
        span,
    )
}

fn key_is_not_text(span: Range<usize>) -> Box<Finding> {
    refuse("a key must be text", "Put the value in quotes if it starts with `{` or `[`.", span)
}

/// Whether YAML allows it in a file.
fn is_printable(character: char) -> bool {
    matches!(character, '\t' | '\n' | '\r' | ' '..='~' | '\u{85}' | '\u{a0}'..='\u{fffd}' | '\u{10000}'..)
}

fn explain(source: &str, error: &libyaml_safer::Error) -> Box<Finding> {
    // The parser does not say where it met such a character.
    if error.problem_mark().is_none()
        && let Some((offset, character)) = source.char_indices().find(|(_, character)| !is_printable(*character))
    {
        let number = u32::from(character);
        let what = format!("this is not YAML: the control character U+{number:04X} is not allowed");
        let fix = format!("Delete it or, between double quotes, write it as `\\u{number:04X}`.");
        return refuse(what, &fix, offset..offset + character.len_utf8());
    }
    let offset = error.problem_mark().map_or(0, |mark| source.floor_char_boundary(mark.index as usize));
    let (before, rest) = source.split_at(offset);
    if rest.starts_with('!') || rest.starts_with("%TAG") {
        return tag(offset..offset + 1);
    }
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let problem = error.problem();
    let fix = if let Some(fix) = fix_for_pasting(source, offset) {
        fix
    } else if rest.starts_with('\t') || problem.contains("tab") {
        "Indent with spaces: YAML does not allow a tab here."
    } else if problem.contains("mapping values") && line.contains(": ") {
        "Put the whole value in quotes, as in \"Re: ${event.subject}\": an unquoted `: ` starts a key."
    } else if problem.contains("escape") {
        "Between double quotes a backslash is an escape. Double it, or use single quotes."
    } else if problem.contains("end of stream") {
        "Close the open quote."
    } else if line.ends_with('$') {
        "Inside `{…}` or `[…]`, a value that holds `${` needs quotes."
    } else if line.contains(": \"") || line.contains(": '") || line.contains(": [") {
        "A value that starts with a quote or `[` must end with it. Put the whole value in the other kind of quotes."
    } else {
        "Look at the indentation and the quotes, here and on the line before."
    };
    refuse(format!("this is not YAML: {problem}"), fix, offset..offset + 1)
}
