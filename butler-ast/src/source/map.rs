//! Finds where in the source a value stands, down to a character inside a string.

use super::{
    format::Format,
    read::{parse, without_bom},
    tree::Tree,
};
use crate::{Finding, finding};
use foldhash::HashMap;
use std::ops::Range;

/// A character's offset in a string's value, and its bytes in the source.
type Written = (usize, Range<usize>);

/// Gives spans to findings made outside the checker.
///
/// ```
/// use butler_ast::{Format, SourceMap};
///
/// let source = r#"{"nodes": [{"when": "\"a\" == b"}]}"#;
/// let mut map = SourceMap::new(source, Format::Json).unwrap();
/// assert_eq!(&source[map.within(&["nodes", "0", "when"], 4..6)], "==");
/// ```
pub struct SourceMap<'s> {
    tree: Tree<'s>,
    /// Built for a container when first asked, so that many findings in one stay linear.
    members: HashMap<usize, HashMap<String, usize>>,
    /// The string last looked into, and where each of its visible characters stands.
    aligned: Option<(usize, Vec<Written>)>,
}

impl<'s> SourceMap<'s> {
    /// A map of `source`, unless it does not parse.
    pub fn new(source: &'s str, format: Format) -> Option<Self> {
        parse(without_bom(source), format).ok().map(Self::of_tree)
    }

    pub(crate) fn of_tree(tree: Tree<'s>) -> Self {
        Self { tree, members: HashMap::default(), aligned: None }
    }

    /// The value at `path`, a list of keys and decimal indexes. If there is none, the nearest value around it.
    pub fn value(&mut self, path: &[impl AsRef<str>]) -> Range<usize> {
        let (index, _) = self.find(path);
        self.tree.at(index).span()
    }

    /// The key that `path` ends with.
    pub fn key(&mut self, path: &[impl AsRef<str>]) -> Range<usize> {
        let (index, has_key) = self.find(path);
        self.tree.at(index - usize::from(has_key)).span()
    }

    /// Where `bytes` of the string at `path` were written, through its quotes, escapes and folded lines.
    pub fn within(&mut self, path: &[impl AsRef<str>], bytes: Range<usize>) -> Range<usize> {
        let (index, _) = self.find(path);
        let value = self.tree.at(index);
        self.aligned.take_if(|aligned| aligned.0 != index);
        let (_, characters) = self.aligned.get_or_insert_with(|| {
            let visible = value.text().unwrap_or_default().char_indices().filter(|(_, c)| !c.is_whitespace());
            (index, visible.map(|(offset, _)| offset).zip(written(self.tree.source, value.span())).collect())
        });
        let position = |offset| characters.partition_point(|character| character.0 < offset);
        let first = position(bytes.start).min(characters.len().saturating_sub(1));
        let last = position(bytes.end).saturating_sub(1).max(first);
        match (characters.get(first), characters.get(last)) {
            (Some(first), Some(last)) => first.1.start..last.1.end,
            _ => value.span(),
        }
    }

    /// Sorts findings by their spans, and fills in their lines and columns.
    pub fn place(&self, findings: &mut [Finding]) {
        finding::place(self.tree.source, findings);
    }

    fn find(&mut self, path: &[impl AsRef<str>]) -> (usize, bool) {
        let mut found = (0, false);
        for segment in path {
            let parent = self.tree.at(found.0);
            let members = self.members.entry(parent.index).or_insert_with(|| match parent.is_map() {
                true => parent.entries().map(|(key, value)| (key.into(), value.index)).collect(),
                false => parent.children().enumerate().map(|(n, value)| (n.to_string(), value.index)).collect(),
            });
            let Some(&index) = members.get(segment.as_ref()) else { break };
            found = (index, parent.is_map());
        }
        found
    }
}

/// The span of each visible character of a scalar. White space is all that folding and indentation change.
fn written(source: &str, span: Range<usize>) -> Vec<Range<usize>> {
    let mut rest = source.get(span.clone()).unwrap_or_default();
    if rest.starts_with('&') {
        rest = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    }
    let style = rest.chars().next();
    rest = match style {
        Some('"' | '\'') => &rest[1..],
        Some('|' | '>') => rest.trim_start_matches(|c| c != '\n' && c != '\r'),
        _ => rest,
    };
    let mut characters = Vec::new();
    while let Some(next) = rest.chars().next() {
        let (length, visible) = match (style, next) {
            (Some('"'), '\\') => escape(rest),
            (Some('\''), '\'') => (2, true),
            _ => (next.len_utf8(), !next.is_whitespace()),
        };
        let start = span.end - rest.len();
        if visible {
            characters.push(start..start + length);
        }
        rest = rest.get(length..).unwrap_or_default();
    }
    characters
}

/// The length of the escape that starts `text`, and whether it stands for something visible.
fn escape(text: &str) -> (usize, bool) {
    let letter = text.chars().nth(1).unwrap_or(' ');
    let digits = match letter {
        'x' => 2,
        'u' => 4,
        'U' => 8,
        _ => return (1 + letter.len_utf8(), !letter.is_whitespace() && !"tnvfrN_LP".contains(letter)),
    };
    match text.get(2..2 + digits).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?)) {
        Some(character) => (2 + digits, !character.is_whitespace()),
        // Half a surrogate pair: the other half follows.
        None => (2 * (2 + digits), true),
    }
}
