//! Finds where each item of a JSON text stands. Only a finding needs that, so it is not done while parsing.

use std::ops::Range;

/// The span of each item of a text already known to be JSON.
pub(super) fn spans(source: &str) -> Vec<Range<usize>> {
    let bytes = source.as_bytes();
    let between_items = |byte: u8| byte.is_ascii_whitespace() || b",:]}".contains(&byte);
    let mut spans = Vec::new();
    let mut at = 0;
    while let Some(&first) = bytes.get(at) {
        let start = at;
        at += 1;
        match first {
            _ if between_items(first) => continue,
            b'{' | b'[' => {}
            b'"' => {
                while let Some(&byte) = bytes.get(at).filter(|&&byte| byte != b'"') {
                    at += if byte == b'\\' { 2 } else { 1 };
                }
                at += 1;
            }
            _ => at += bytes[at..].iter().take_while(|&&byte| !between_items(byte)).count(),
        }
        spans.push(start..at);
    }
    spans
}
