//! A message or one of its parts: its headers, its body and its children. `mail-parser` reads the headers and the
//! transfer encodings. The tree is split here, since the library has no bound on it and copies an encoded message once
//! for each level of nesting.

use crate::header_block::HeaderBlock;
use mail_parser::{
    Message, MessageParser, MessagePart, MimeHeaders,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
    parsers::MessageStream,
};
use std::borrow::Cow;

/// A message or a part, with its headers read.
pub struct MimePart<'a> {
    pub head: Message<'a>,
    pub body: &'a [u8],
    /// Whether a limit left some of its headers unread.
    pub(crate) has_unread_headers: bool,
    pub media_type: String,
}

/// The message with LF for CR, if CR alone ends its lines. The way here may have added a last LF.
pub fn with_line_feeds(raw: &[u8]) -> Cow<'_, [u8]> {
    let lines = raw.trim_ascii_end();
    if memchr::memchr(b'\n', lines).is_some() || memchr::memchr(b'\r', lines).is_none() {
        return raw.into();
    }
    raw.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

/// The headers that start `bytes`, and where the body starts.
pub(crate) fn read_headers(bytes: &[u8]) -> (Message<'_>, usize) {
    let mut stream = MessageStream::new(bytes);
    let mut headers = Vec::new();
    stream.parse_headers(&MessageParser::new(), &mut headers);
    // The library takes a last line that has no end for a header's name.
    headers.retain(|header| bytes[header.offset_field as usize..].contains(&b':'));
    // Text with no header at all, and no blank line before it, is all body.
    let is_all_body = headers.is_empty() && bytes.first().is_some_and(|byte| !byte.is_ascii_whitespace());
    let parts = vec![MessagePart { headers, ..Default::default() }];
    (Message { parts, raw_message: bytes.into(), ..Default::default() }, if is_all_body { 0 } else { stream.offset() })
}

impl<'a> MimePart<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let block = HeaderBlock::of(bytes);
        let (head, body_start) = match &block.readable {
            Cow::Borrowed(whole) => read_headers(whole),
            Cow::Owned(shortened) => {
                let (head, body_start) = read_headers(shortened);
                (head.into_owned(), if body_start == 0 { 0 } else { block.length })
            }
        };
        let media_type = match head.content_type() {
            Some(kind) => format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or("plain")).to_lowercase(),
            None => "text/plain".into(),
        };
        let body = bytes.get(body_start..).unwrap_or_default();
        Self { head, body, has_unread_headers: block.is_shortened(), media_type }
    }

    /// A parameter of its `Content-Type`.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        self.head.content_type()?.attribute(name)
    }

    pub(crate) fn has_parameter(&self, name: &str, value: &str) -> bool {
        self.parameter(name).is_some_and(|found| found.eq_ignore_ascii_case(value))
    }

    /// In lower case, and without the comment or the semicolon that may follow it.
    pub(crate) fn transfer_encoding(&self) -> String {
        let stated = self.head.content_transfer_encoding().unwrap_or_default();
        stated.split(['(', ';']).next().unwrap_or_default().trim().trim_matches('"').to_ascii_lowercase()
    }

    pub(crate) fn encoded(&self) -> Encoded<'a> {
        let transfer = match &*self.transfer_encoding() {
            "base64" => Transfer::Base64,
            "quoted-printable" => Transfer::QuotedPrintable,
            _ => Transfer::Identity,
        };
        Encoded { bytes: self.body.into(), transfer }
    }

    pub(crate) fn children(&self) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let boundary =
            self.head.content_type().filter(|_| self.media_type.starts_with("multipart/"))?.attribute("boundary")?;
        let body = self.body;
        let marker = format!("--{boundary}");
        let marker_length = marker.len();
        let finder = memchr::memmem::Finder::new(&marker).into_owned();
        // The line of the next delimiter from `from`: where it starts, where it ends and whether it is the last.
        let delimiter = move |from: usize| {
            finder.find_iter(&body[from..]).map(|at| from + at).filter(|&at| at == 0 || body[at - 1] == b'\n').find_map(
                |at| {
                    let after = at + marker_length;
                    let end = memchr::memchr(b'\n', &body[after..]).map_or(body.len(), |length| after + length + 1);
                    let tail = body[after..end].trim_ascii();
                    (tail.is_empty() || tail == b"--").then_some((at, end, !tail.is_empty()))
                },
            )
        };
        let mut start = delimiter(0).filter(|first| !first.2).map(|first| first.1);
        start?;
        Some(std::iter::from_fn(move || {
            let from = start.take()?;
            let (end, next, is_last) = delimiter(from).unwrap_or((body.len(), 0, true));
            start = (!is_last).then_some(next);
            let part = body[from..end].strip_suffix(b"\n").unwrap_or(&body[from..end]);
            Some(part.strip_suffix(b"\r").unwrap_or(part))
        }))
    }
}

#[derive(Clone, Copy)]
enum Transfer {
    Identity,
    Base64,
    QuotedPrintable,
}

/// A leaf's bytes, which are decoded only when wanted.
pub(crate) struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    transfer: Transfer,
}

impl From<Vec<u8>> for Encoded<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes: bytes.into(), transfer: Transfer::Identity }
    }
}

impl Encoded<'_> {
    pub(crate) fn into_owned(self) -> Encoded<'static> {
        Encoded { bytes: self.bytes.into_owned().into(), transfer: self.transfer }
    }

    pub(crate) fn length(&self) -> usize {
        self.bytes.len()
    }

    pub(crate) fn is_blank(&self, sample_length: usize) -> bool {
        self.bytes.trim_ascii().is_empty()
            || (self.length() <= sample_length && self.start(sample_length).trim_ascii().is_empty())
    }

    /// As its author had them, whatever their character set.
    pub(crate) fn decoded(&self) -> Cow<'_, [u8]> {
        let decoded = match self.transfer {
            Transfer::Base64 => base64_decode(&self.bytes),
            Transfer::QuotedPrintable => quoted_printable_decode(&self.bytes),
            Transfer::Identity => None,
        };
        decoded.map_or(Cow::Borrowed(&self.bytes), Cow::Owned)
    }

    /// What the first `length` bytes decode to, forgiving what mail programs get wrong in a text.
    pub(crate) fn start(&self, length: usize) -> Cow<'_, [u8]> {
        let start = &self.bytes[..self.length().min(length)];
        let decoded = match self.transfer {
            Transfer::Base64 => base64_above_a_footer(start),
            Transfer::QuotedPrintable => unless_failed(MessageStream::new(start).decode_quoted_printable_mime(b"")),
            Transfer::Identity => None,
        };
        decoded.unwrap_or(start.into())
    }
}

fn unless_failed((end, decoded): (usize, Cow<'_, [u8]>)) -> Option<Cow<'_, [u8]>> {
    (end != usize::MAX).then_some(decoded)
}

/// Gateways and lists append plain text to an encoded body.
fn base64_above_a_footer(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let decode = |encoded| unless_failed(MessageStream::new(encoded).decode_base64_mime(b""));
    let is_encoded = |line: &[u8]| line.trim_ascii().iter().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(it));
    let lines = || bytes.trim_ascii_start().split_inclusive(|byte| *byte == b'\n');
    if lines().all(is_encoded) {
        return decode(bytes);
    }
    // A footer's first word could pass for base64, so the data ends at a blank line or after its padding.
    let mut is_padded = false;
    let is_data = |line: &&[u8]| {
        let letters = line.trim_ascii();
        let follows_the_end = std::mem::replace(&mut is_padded, letters.ends_with(b"="));
        !follows_the_end && !letters.is_empty() && letters.len().is_multiple_of(4) && is_encoded(letters)
    };
    let (encoded, footer) = bytes.trim_ascii_start().split_at(lines().take_while(is_data).map(<[u8]>::len).sum());
    if encoded.is_empty() { decode(bytes) } else { Some([&decode(encoded)?, &b"\n"[..], footer].concat().into()) }
}
