//! Finds text that its author meant as part of a value, and that YAML reads as a comment.
//!
//! This is apart from parsing, because a source that has been published must go on meaning what it did.

use super::{
    format::Format,
    read::{parse, without_bom},
    tree::{Item, Value},
};
use crate::{Finding, finding, wording::quote};
use std::ops::Range;

/// The code of the findings of [`values_cut_short`].
pub const CUT_SHORT: &str = "E_VALUE_CUT_SHORT";

/// An error for each unquoted value that a `#` cuts short. A source that does not parse has none.
pub fn values_cut_short(source: &str, format: Format) -> Vec<Finding> {
    let source = without_bom(source);
    if format != Format::Yaml || !source.contains('#') {
        return Vec::new();
    }
    let Ok(tree) = parse(source, format) else { return Vec::new() };
    // An alias repeats the places of its anchor.
    let mut values = Vec::from_iter(tree.root().descendants().filter(|value| could_go_on(*value)).map(Value::span));
    values.sort_by_key(|span| span.start);
    values.dedup();
    let mut findings = Vec::from_iter(values.into_iter().filter_map(|span| lost_after(source, span)).map(|lost| {
        Finding::new(
            CUT_SHORT,
            format!("YAML takes {} for a comment, so the value ends before it", quote(&source[lost.clone()])),
            "Outside quotes, a `#` after a space starts a comment.",
            "Put the whole value in quotes. If it is a comment, put two spaces before the `#` and one after it.",
        )
        .at(lost)
    }));
    finding::place(source, &mut findings);
    findings
}

/// A published source without the text that was cut off. It means the same, and can be checked as a new one is.
pub fn as_published(source: &str, format: Format) -> String {
    let mut text = without_bom(source).to_owned();
    for lost in values_cut_short(source, format).into_iter().rev().filter_map(|finding| finding.span) {
        text.replace_range(lost, "#");
    }
    text
}

/// A number, `true` or `false` is whole, whatever follows it.
fn could_go_on(value: Value) -> bool {
    matches!(value.item(), Item::Text(_) | Item::Null)
}

/// The comment after the scalar at `span`, if the scalar is unquoted and the comment looks like more of it.
fn lost_after(source: &str, span: Range<usize>) -> Option<Range<usize>> {
    let mut written = source.get(span.clone())?;
    if written.starts_with('&') {
        written = written.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    }
    let after = source.get(span.end..)?;
    let rest = after.trim_start();
    if written.starts_with(['"', '\'', '|', '>']) || !rest.starts_with('#') {
        return None;
    }
    let space = &after[..after.len() - rest.len()];
    let comment = rest.split(['\n', '\r']).next()?.trim_end();
    let is_text = if space.contains(['\n', '\r']) {
        // A line that is commented out often has no space after its `#`.
        comment.starts_with("#${")
    } else {
        let touches_a_word = comment.trim_start_matches('#').starts_with(|c: char| !c.is_whitespace());
        let is_a_number_sign = comment[1..].trim_start().starts_with(|c: char| c.is_ascii_digit());
        touches_a_word || (space == " " && (is_a_number_sign || comment.contains("${")))
    };
    let start = span.end + space.len();
    is_text.then_some(start..start + comment.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lost(source: &str) -> Vec<&str> {
        Vec::from_iter(values_cut_short(source, Format::Yaml).into_iter().map(|it| &source[it.span.unwrap()]))
    }

    #[test]
    fn text_that_a_hash_cuts_off_is_found() {
        assert_eq!(lost("reply: Your case is #${n}, and so on\r\n"), ["#${n}, and so on"]);
        assert_eq!(lost("- We are #1\n- é #é"), ["#1", "#é"]);
        assert_eq!(lost("reply: Order # ${n}"), ["# ${n}"]);
        assert_eq!(lost("reply: Your order # 123 is here\nwait: 4h  # 4 hours"), ["# 123 is here"]);
        assert_eq!(lost("reply: #${n} is yours\nnext: a"), ["#${n} is yours"]);
        assert_eq!(lost("reply: Your case is\n  #${n}\n"), ["#${n}"]);
        assert_eq!(lost("when: subject contains 'a #b'"), ["#b'"]);
        assert_eq!(lost("a: &x post in #help\nb: *x"), ["#help"]);
    }

    #[test]
    fn comments_and_quoted_hashes_are_left_alone() {
        let sources = [
            "#!top\na: text # a comment\nb: text ## another\nc: text #\n#d: gone",
            "a: text  # uses ${n}",
            "a: 'We are #1' #note\nb: &x \"#2\" #note\nc: C#\nd: 30 #days",
            "a: |\n  We are #1\n#note\nb: #note\n  - c",
        ];
        assert_eq!(sources.map(lost), [[""; 0]; 4]);
    }
}
