//! Finds where a message's headers end, and picks what to read of them if they are too many or too long.

use budgets::{EMAIL_MAX_HEADER_BYTES, EMAIL_MAX_HEADER_CONTINUATIONS, EMAIL_MAX_LONG_HEADER_BYTES};
use std::borrow::Cow;

/// These tell a message from another and say how to read its body, so the first of each is read wherever it stands.
const ESSENTIAL: [&str; 8] =
    ["message-id", "from", "date", "subject", "in-reply-to", "references", "content-type", "content-transfer-encoding"];

pub(crate) struct HeaderBlock<'a> {
    pub(crate) readable: Cow<'a, [u8]>,
    /// With the blank line that ends it.
    pub(crate) length: usize,
}

impl<'a> HeaderBlock<'a> {
    pub(crate) fn of(bytes: &'a [u8]) -> Self {
        let block = &bytes[..length(bytes)];
        let is_small = block.len() <= EMAIL_MAX_HEADER_BYTES.size();
        let is_whole = is_small && fields(block).all(|field| within_continuations(field).len() == field.len());
        Self { readable: if is_whole { block.into() } else { shortened(block).into() }, length: block.len() }
    }

    pub(crate) fn is_shortened(&self) -> bool {
        matches!(self.readable, Cow::Owned(_))
    }
}

fn length(bytes: &[u8]) -> usize {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', bytes) {
        if matches!(&bytes[start..end], b"" | b"\r") {
            return end + 1;
        }
        start = end + 1;
    }
    bytes.len()
}

/// Each header, with its folded lines.
pub(crate) fn fields(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let last_line_end =
            memchr::memchr_iter(b'\n', rest).find(|end| !matches!(rest.get(end + 1), Some(b' ' | b'\t')));
        let field;
        (field, rest) = rest.split_at(last_line_end.map_or(rest.len(), |end| end + 1));
        (!field.is_empty()).then_some(field)
    })
}

/// The value of a field that has this name.
pub(crate) fn value<'a>(field: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let (found, value) = field.split_at(memchr::memchr(b':', field)?);
    // `mail-parser` reads a name without its spaces, so these limits must too.
    let letters = found.iter().filter(|byte| !byte.is_ascii_whitespace()).map(u8::to_ascii_lowercase);
    letters.eq(name.bytes()).then_some(&value[1..])
}

fn within_continuations(field: &[u8]) -> &[u8] {
    let named = &field[field.iter().take_while(|byte| **byte == b':' || byte.is_ascii_whitespace()).count()..];
    memchr::memchr_iter(b'*', field)
        .nth(EMAIL_MAX_HEADER_CONTINUATIONS.size())
        .filter(|_| ["content-type", "content-disposition"].iter().any(|name| value(named, name).is_some()))
        .map_or(field, |end| &field[..end])
}

fn shortened(block: &[u8]) -> Vec<u8> {
    let mut kept = Vec::new();
    let mut missing = ESSENTIAL.to_vec();
    for field in fields(block) {
        let essential = missing.iter().position(|name| value(field, name).is_some()).map(|at| missing.swap_remove(at));
        if essential.is_none() && kept.len() >= EMAIL_MAX_HEADER_BYTES.size() {
            continue;
        }
        let start = &field[..field.len().min(EMAIL_MAX_LONG_HEADER_BYTES.size())];
        // A list that is cut ends with a whole entry.
        let end = memchr::memrchr(b',', start).filter(|_| start.len() < field.len()).unwrap_or(start.len());
        kept.extend(within_continuations(&start[..end]).trim_ascii_end());
        kept.push(b'\n');
    }
    kept
}
