//! How a message quotes an author's text, for anything that writes [`Finding`](crate::Finding)s beside the checker's.

use budgets::{REPORT_MAX_NAMES_LISTED, REPORT_MAX_QUOTED_CHARS};
use std::borrow::Cow;

/// The start of `text`, with `…` if there is more than a message should hold.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(REPORT_MAX_QUOTED_CHARS.size()) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// An [`excerpt`] in backticks.
pub fn quote(text: &str) -> String {
    format!("`{}`", excerpt(text))
}

/// Quoted names with commas between them, cut short if there are very many.
pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(REPORT_MAX_NAMES_LISTED.size()).map(quote).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}

/// "Did you mean `x`? " for the candidate nearest to `typed`, or nothing if none is near.
///
/// ```
/// use butler_ast::wording::did_you_mean;
///
/// assert_eq!(did_you_mean("subjcet", ["from", "subject"]), "Did you mean `subject`? ");
/// assert_eq!(did_you_mean("colour", ["from", "subject"]), "");
/// ```
pub fn did_you_mean<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    if typed.len() > REPORT_MAX_QUOTED_CHARS.size() {
        return String::new();
    }
    let typed = typed.to_lowercase();
    let tolerance = (typed.len() / 3).max(1);
    candidates
        .into_iter()
        .filter(|name| name.len().abs_diff(typed.len()) <= tolerance)
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name))
        .filter(|&(distance, _)| distance <= tolerance && distance < typed.len())
        .min()
        .map_or_else(String::new, |(_, name)| format!("Did you mean {}? ", quote(name)))
}

/// For a noun whose plural ends in `s`, or in `lies` for `ly`.
#[doc(hidden)]
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {}s", noun.strip_suffix("ly").map_or(noun.into(), |stem| format!("{stem}lie"))),
    }
}

/// As in "a, b or c".
#[doc(hidden)]
pub fn joined(parts: &[String], last_word: &str) -> String {
    match parts {
        [earlier @ .., last] if !earlier.is_empty() => format!("{} {last_word} {last}", earlier.join(", ")),
        _ => parts.concat(),
    }
}
