//! Header values, read where `mail-parser` alone would get them wrong.

use crate::charsets;
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::{EMAIL_MAX_ADDRESS_BYTES, EMAIL_MAX_ADDRESSES_READ, EMAIL_MAX_MESSAGE_ID_BYTES, EMAIL_MAX_SUBJECT_CHARS};
use mail_parser::{Address, Header, HeaderName, HeaderValue, Message, parsers::MessageStream};

/// Text fit for a header or a table: each run of control characters becomes one space, and the ends are trimmed.
pub fn one_line(text: &str) -> String {
    let pieces =
        text.split(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')).filter(|piece| !piece.is_empty());
    pieces.collect::<Vec<_>>().join(" ").trim().chars().take(EMAIL_MAX_SUBJECT_CHARS.size()).collect()
}

pub fn raw<'a>(message: &'a Message, header: &Header) -> &'a [u8] {
    message.raw_message.get(header.offset_start as usize..header.offset_end as usize).unwrap_or_default()
}

pub(crate) fn first<'a>(message: &'a Message, name: HeaderName) -> &'a [u8] {
    message.headers().iter().find(|header| header.name == name).map_or(&[], |header| raw(message, header))
}

pub(crate) fn last<'a>(message: &'a Message, name: HeaderName) -> &'a [u8] {
    message.headers().iter().rfind(|header| header.name == name).map_or(&[], |header| raw(message, header))
}

/// The values of one header as text, topmost first. A proof relies on these being what a Butler reads.
pub(crate) fn values<'a>(message: &'a Message, name: &'a str) -> impl Iterator<Item = String> {
    let is_named = |header: &&Header| key_letters(header.name()).eq(key_letters(name));
    message.headers().iter().filter(is_named).map(|header| text(raw(message, header)))
}

/// A header's name as a Butler reads it.
pub fn key_letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase).map(|letter| if letter == '-' { '_' } else { letter })
}

/// A header's value as decoded, unfolded text.
pub(crate) fn text(raw: &[u8]) -> String {
    text_beside(raw, None)
}

/// The same, where raw bytes may be in the character set of the message's body.
pub fn text_beside(raw: &[u8], body_label: Option<&str>) -> String {
    unstructured(&in_utf8(raw, body_label))
}

pub(crate) fn unstructured(value: &[u8]) -> String {
    one_line(MessageStream::new(value).parse_unstructured().as_text().unwrap_or_default())
}

/// The value with all of its text in UTF-8, which `mail-parser` is sure to read.
pub(crate) fn in_utf8(raw: &[u8], body_label: Option<&str>) -> Vec<u8> {
    with_words_in_utf8(&charsets::decode_header(raw, body_label))
}

pub(crate) fn with_words_in_utf8(value: &str) -> Vec<u8> {
    joined_words(value.as_bytes(), |charset, bytes| {
        // A label may be followed by `*` and a language.
        let label = str::from_utf8(charset).ok().and_then(|label| label.split('*').next());
        word(b"utf-8", charsets::decode(bytes, label).as_bytes())
    })
}

pub(crate) fn word(charset: &[u8], bytes: &[u8]) -> Vec<u8> {
    [b"=?", charset, b"?B?", STANDARD.encode(bytes).as_bytes(), b"?="].concat()
}

/// The name and the address in a From header.
pub(crate) fn sender(mut value: Vec<u8>) -> (Option<String>, Option<String>) {
    let position = |bracket| value.iter().rposition(|byte| *byte == bracket);
    if position(b'<') > position(b'>') {
        value.insert(value.trim_ascii_end().len(), b'>');
    }
    let parsed = MessageStream::new(&value).parse_address();
    // An unquoted comma in a name reads as an entry with no address.
    let first =
        parsed.as_address().and_then(|list| list.iter().find(|entry| entry.address().is_some()).or(list.first()));
    let name = first.and_then(|first| first.name()).map(one_line).filter(|name| !name.is_empty());
    match (first.and_then(|first| first.address()), name) {
        // The parser takes a quoted local part for a name.
        (Some(domain), Some(local)) if domain.starts_with('@') => {
            (None, address(&unquoted(&format!("\"{local}\"{domain}"))))
        }
        (found, name) => (name, found.and_then(address)),
    }
}

/// `"a"@example.org` as `a@example.org`, which is the same address. Quotes that are needed stay.
pub(crate) fn unquoted(address: &str) -> String {
    let bare = address.strip_prefix('"').map(|rest| rest.replacen("\"@", "@", 1));
    bare.filter(|bare| crate::address::require(bare).is_ok()).unwrap_or_else(|| address.into())
}

pub(crate) fn addresses(message: &Message, name: HeaderName) -> Vec<String> {
    let lists =
        message.headers().iter().filter(|header| header.name == name).filter_map(|header| header.value.as_address());
    lists
        .flat_map(Address::iter)
        .filter_map(|entry| address(entry.address()?))
        .take(EMAIL_MAX_ADDRESSES_READ.size())
        .collect()
}

fn address(text: &str) -> Option<String> {
    Some(one_line(text).to_lowercase()).filter(|text| !text.is_empty() && text.len() <= EMAIL_MAX_ADDRESS_BYTES.size())
}

/// The ids in a header, less any that could not be repeated in a reply's.
pub(crate) fn ids(value: &HeaderValue) -> Vec<String> {
    let is_usable = |id: &&str| {
        (1..=EMAIL_MAX_MESSAGE_ID_BYTES.size()).contains(&id.len())
            && !id.contains(|c: char| c.is_control() || "<>".contains(c))
    };
    value.as_text_list().into_iter().flatten().map(|id| id.trim()).filter(is_usable).map(String::from).collect()
}

/// Joins neighbouring encoded words of one character set, so that a character split between two is decoded whole.
pub(crate) fn joined_words(raw: &[u8], write_word: fn(&[u8], &[u8]) -> Vec<u8>) -> Vec<u8> {
    let mut joined = Vec::with_capacity(raw.len() + 1);
    let mut rest = raw;
    while let Some(start) = memchr::memmem::find(rest, b"=?") {
        let Some((charset, mut bytes, mut after)) = encoded_word(&rest[start..]) else {
            joined.extend(&rest[..start + 2]);
            rest = &rest[start + 2..];
            continue;
        };
        // ISO 2022 words each end in an escape, and two escapes in a row are an error.
        let may_join = !charset.to_ascii_lowercase().starts_with(b"iso-2022");
        while let Some((_, more, later)) =
            encoded_word(after.trim_ascii_start()).filter(|next| may_join && next.0.eq_ignore_ascii_case(charset))
        {
            bytes.extend(more);
            after = later;
        }
        joined.extend(&rest[..start]);
        joined.extend(write_word(charset, &bytes));
        rest = after;
    }
    joined.extend(rest.trim_ascii_end());
    joined.push(b'\n');
    joined
}

/// The character set and bytes of the encoded word that starts `text`, and what follows it.
fn encoded_word(text: &[u8]) -> Option<(&[u8], Vec<u8>, &[u8])> {
    let mut pieces = text.strip_prefix(b"=?")?.splitn(4, |byte| *byte == b'?');
    let charset = pieces.next()?;
    let encoding = pieces.next()?;
    let data = pieces.next()?;
    let after = pieces.next()?.strip_prefix(b"=")?;
    let data = [data, b"?="].concat();
    let bytes = match encoding {
        b"B" | b"b" => MessageStream::new(&data).decode_base64_word()?,
        b"Q" | b"q" => MessageStream::new(&data).decode_quoted_printable_word()?,
        _ => return None,
    };
    Some((charset, bytes, after))
}
