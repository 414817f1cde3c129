//! Puts text into a formatted body so that it stays text.

/// These have a meaning anywhere in a line, or in the destination of a link.
const ALWAYS_ESCAPED: &str = "\\*_[]<>&()!#";

/// A value for a hole. It stays inside whatever it is put in, such as a quotation, even if it has several lines.
pub fn escape(value: &str) -> String {
    let mut escaped = String::with_capacity(value.len());
    // A hole may begin a line, where more has a meaning: `- `, `1. ` or an indent.
    let mut may_be_a_marker = true;
    for (place, character) in value.char_indices() {
        let is_at_an_end = place == 0 || place + character.len_utf8() == value.len();
        match character {
            '\r' => continue,
            '\n' => escaped += "&#10;",
            '`' => escaped += "&#96;",
            ' ' | '\t' if is_at_an_end => escaped += "&#32;",
            _ if ALWAYS_ESCAPED.contains(character) || (may_be_a_marker && character.is_ascii_punctuation()) => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
        may_be_a_marker &= character.is_ascii_digit();
    }
    escaped
}

/// A whole plain text as a formatted body that says the same.
pub fn from_text(text: &str) -> String {
    Vec::from_iter(text.lines().map(|line| escape(line.trim_end()))).join("\n")
}
