//! A message's parts. `mail-parser` reads each header block and decodes each leaf. The tree is walked here, since the
//! library has no bound on it and copies an encoded message once for each level of nesting.

use budgets::{EMAIL_MAX_HEADER_BYTES, EMAIL_MAX_HEADER_CONTINUATIONS, EMAIL_MAX_MIME_PARTS, SOURCE_MAX_DEPTH};
use mail_parser::{
    Message, MessageParser, MessagePart, MimeHeaders, PartType,
    decoders::{base64::base64_decode, quoted_printable::quoted_printable_decode},
    parsers::MessageStream,
};
use std::borrow::Cow;

/// A message or a part, with its headers read.
pub(crate) struct MimePart<'a> {
    bytes: &'a [u8],
    pub(crate) head: Message<'a>,
    pub(crate) body: &'a [u8],
    /// Whether the library, given the whole of it, would read just these headers and one leaf.
    is_plain_leaf: bool,
    /// Whether a limit ended its headers before a blank line did.
    is_cut_short: bool,
    pub(crate) media_type: String,
}

/// As much of the start of `bytes` as may be read as headers.
fn readable_start(bytes: &[u8]) -> &[u8] {
    let (start, mut length, mut continuations) = (&bytes[..bytes.len().min(EMAIL_MAX_HEADER_BYTES.size())], 0, 0);
    for line in start.split_inclusive(|byte| *byte == b'\n').take_while(|line| !matches!(*line, b"\n" | b"\r\n")) {
        let so_far = if line[0].is_ascii_whitespace() { continuations } else { 0 };
        continuations = so_far + memchr::memchr_iter(b'*', line).count();
        if continuations > EMAIL_MAX_HEADER_CONTINUATIONS.size() {
            return &start[..length];
        }
        length += line.len();
    }
    start
}

impl<'a> MimePart<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let start = readable_start(bytes);
        let (mut stream, mut headers) = (MessageStream::new(start), Vec::new());
        let headers_end = stream.parse_headers(&MessageParser::new(), &mut headers);
        // Text with no header at all, and no blank line before it, is all body.
        let body_start =
            if headers.is_empty() && !start.trim_ascii_start().is_empty() && !start[0].is_ascii_whitespace() {
                0
            } else {
                stream.offset()
            };
        let head = Message {
            parts: vec![MessagePart { headers, ..Default::default() }],
            raw_message: start.into(),
            ..Default::default()
        };
        let media_type = match head.content_type() {
            Some(kind) => format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or("plain")).to_lowercase(),
            None => "text/plain".into(),
        };
        let is_plain_leaf = headers_end && body_start > 0 && media_type.starts_with("text/");
        let is_cut_short = !headers_end && start.len() < bytes.len();
        Self { bytes, body: bytes.get(body_start..).unwrap_or_default(), head, is_plain_leaf, is_cut_short, media_type }
    }

    pub(crate) fn filename(&self) -> Option<String> {
        self.head.attachment_name().map(super::headers::one_line)
    }

    fn is_body_text(&self, is_a_part: bool) -> bool {
        let is_attached = self.head.content_disposition().is_some_and(|disposition| disposition.is_attachment())
            || (is_a_part && self.head.attachment_name().is_some());
        !is_attached
            && (matches!(&*self.media_type, "text/plain" | "text/html") || self.media_type.starts_with("multipart/"))
    }

    /// Its bytes as its author had them, whatever their character set.
    pub(crate) fn content(&self) -> Vec<u8> {
        let decoded = match self.head.content_transfer_encoding().map(str::to_ascii_lowercase).as_deref() {
            Some("base64") => base64_decode(self.body),
            Some("quoted-printable") => quoted_printable_decode(self.body),
            _ => None,
        };
        decoded.unwrap_or_else(|| self.body.to_vec())
    }

    fn text(&self) -> String {
        let leaf = self.is_plain_leaf.then(|| MessageParser::new().parse(self.bytes)).flatten();
        let text = match leaf.as_ref().and_then(|leaf| leaf.parts.first()).map(|part| &part.body) {
            Some(PartType::Text(text)) => Cow::Borrowed(&**text),
            Some(PartType::Html(html)) => super::html::text(html).into(),
            _ => String::from_utf8_lossy(self.body),
        };
        text.replace("\r\n", "\n")
    }

    fn children(&self) -> Option<impl Iterator<Item = &'a [u8]> + use<'a>> {
        let boundary =
            self.head.content_type().filter(|_| self.media_type.starts_with("multipart/"))?.attribute("boundary")?;
        let (body, marker) = (self.body, format!("--{boundary}"));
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

struct Text<'a> {
    bytes: &'a [u8],
    is_html: bool,
    is_blank: bool,
}

/// The leaves of a message, as slices to be read again when wanted.
#[derive(Default)]
pub(crate) struct Parts<'a> {
    texts: Vec<Text<'a>>,
    pub(crate) attachments: Vec<&'a [u8]>,
    visited: usize,
    pub(crate) fault: Option<String>,
}

impl<'a> Parts<'a> {
    pub(crate) fn of(message: &MimePart<'a>) -> Self {
        let mut parts = Self::default();
        if message.head.headers().is_empty() {
            parts.fault = Some("the message has no headers".into());
        }
        parts.walk(message, 0);
        parts
    }

    pub(crate) fn text(&self) -> String {
        self.texts.iter().map(|text| MimePart::new(text.bytes).text()).collect::<Vec<_>>().join("\n")
    }

    fn walk(&mut self, entity: &MimePart<'a>, depth: usize) {
        if entity.is_cut_short {
            self.fault = Some(format!(
                "headers past {EMAIL_MAX_HEADER_BYTES} or {EMAIL_MAX_HEADER_CONTINUATIONS} were not read"
            ));
        }
        let Some(children) = entity.children() else {
            if entity.media_type.starts_with("multipart/") {
                self.fault = Some("a multipart body has no parts under its boundary".into());
            }
            return match entity.is_body_text(depth > 0) {
                true => self.texts.push(Text {
                    bytes: entity.bytes,
                    is_html: entity.media_type == "text/html",
                    is_blank: entity.body.trim_ascii().is_empty(),
                }),
                false => self.attachments.push(entity.bytes),
            };
        };
        if depth == SOURCE_MAX_DEPTH.size() {
            self.fault = Some(format!("parts nested past {SOURCE_MAX_DEPTH} were not read"));
            return;
        }
        let first_text = self.texts.len();
        for child in children {
            self.visited += 1;
            if self.visited > EMAIL_MAX_MIME_PARTS.size() {
                self.fault = Some(format!("parts past {EMAIL_MAX_MIME_PARTS} were not read"));
                break;
            }
            self.walk(&MimePart::new(child), depth + 1);
        }
        if entity.media_type == "multipart/alternative" {
            let alternatives = self.texts.split_off(first_text);
            let has_plain = alternatives.iter().any(|text| !text.is_html && !text.is_blank);
            self.texts.extend(alternatives.into_iter().filter(|text| text.is_html != has_plain));
        }
    }
}
