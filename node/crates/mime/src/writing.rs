//! The bytes of an outgoing message.

use crate::{address, outgoing_file::File, reading::ORIGINAL_ID};
use base64::{Engine, engine::general_purpose::STANDARD};
use budgets::SEND_MAX_REFERENCES_BYTES;
use mail_builder::{
    MessageBuilder,
    headers::{address::Address, raw::Raw},
    mime::MimePart,
};
use mailda_base::clock::Time;

pub struct Letter<'a> {
    pub id: &'a str,
    pub from: &'a str,
    pub from_name: Option<&'a str>,
    pub to: &'a [String],
    pub cc: &'a [String],
    pub subject: &'a str,
    pub body: &'a str,
    /// The same text with its formatting.
    pub html: Option<Html>,
    pub files: &'a [File],
    pub date: Time,
    pub thread: &'a Thread,
    pub auto_submitted: Option<&'static str>,
}

pub struct Html {
    pub text: String,
    /// The pictures that it shows, each after its Content-ID.
    pub pictures: Vec<(String, File)>,
}

/// The Message-IDs that a letter cites.
#[derive(Default)]
pub struct Thread {
    pub in_reply_to: Option<String>,
    /// Oldest first.
    pub references: Vec<String>,
}

impl Thread {
    pub fn new(ancestors: Vec<String>, parent: Option<String>) -> Self {
        let is_repeatable = |id: &String| id.bytes().all(|byte| byte.is_ascii_graphic());
        let in_reply_to = parent.filter(is_repeatable);
        let mut references = Vec::from_iter(ancestors.into_iter().filter(is_repeatable).chain(in_reply_to.clone()));
        // The oldest go, but for the first, by which mail programs know the thread.
        let bytes = |id: &String| id.len() + " <>\r\n".len();
        let mut excess = references.iter().map(bytes).sum::<usize>().saturating_sub(SEND_MAX_REFERENCES_BYTES.size());
        while excess > 0 && references.len() > 2 {
            excess = excess.saturating_sub(bytes(&references.remove(1)));
        }
        Self { references, in_reply_to }
    }
}

/// What comes before the `@` in a notice's Message-ID.
pub fn notice_name(token: &str) -> String {
    format!("{NOTICE_MARK}{token}")
}

pub fn is_of_a_notice(header_id: &str) -> bool {
    header_id.starts_with(NOTICE_MARK)
}

/// The tokens of the notices whose Message-IDs a message holds. Many bounces quote one only in their text.
pub fn notice_tokens(raw: &[u8]) -> Vec<&str> {
    let token_at = |start: usize| raw[start + NOTICE_MARK.len()..].get(..2 * NOTICE_TOKEN_BYTES);
    let candidates = memchr::memmem::find_iter(raw, NOTICE_MARK).filter_map(token_at);
    candidates.filter(|token| token.iter().all(u8::is_ascii_hexdigit)).flat_map(str::from_utf8).collect()
}

pub const NOTICE_TOKEN_BYTES: usize = 16;
const NOTICE_MARK: &str = "notice.";

/// What comes before the `@` in a send's Message-ID. One send's id can be counted from another's, so a token follows.
pub fn header_name(send: &str, token: Option<&str>) -> String {
    token.map_or_else(|| send.into(), |token| format!("{send}.{token}"))
}

/// The send that a Message-ID claims to be of, and its token.
pub fn send_and_token(header_id: &str) -> (&str, Option<&str>) {
    let name = address::local_part(header_id);
    name.split_once('.').map_or((name, None), |(send, token)| (send, Some(token)))
}

pub fn header_id(id: &str, from: &str) -> String {
    address::with_ascii_domain(&format!("{id}@{}", address::domain(from)))
}

/// RFC 2045's longest.
const BASE64_LINE: usize = 76;

impl Letter<'_> {
    fn sender(&self) -> String {
        let address = address::with_ascii_domain(self.from);
        let is_plain = |name: &str| name.chars().all(|c| c.is_ascii() && !c.is_control() && !"\"\\=".contains(c));
        match self.from_name {
            Some(name) if is_plain(name) => format!("\"{name}\" <{address}>"),
            Some(name) => format!("{} <{address}>", encoded(name)),
            None => format!("<{address}>"),
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let list = |addresses: &[String]| {
            Address::new_list(addresses.iter().map(|to| address::with_ascii_domain(to).into()).collect())
        };
        let mut message = MessageBuilder::new()
            .header("From", Raw::new(self.sender()))
            .date(self.date.seconds())
            .message_id(header_id(self.id, self.from))
            .header(ORIGINAL_ID, Raw::new(format!("<{}>", header_id(self.id, self.from))));
        message = if self.to.is_empty() {
            message.header("To", Raw::new("undisclosed-recipients:;"))
        } else {
            message.to(list(self.to))
        };
        if !self.cc.is_empty() {
            message = message.cc(list(self.cc));
        }
        // The builder leaves ASCII as it is, and a reader would decode any that looks like an encoded word.
        message = if self.subject.contains("=?") {
            message.header("Subject", Raw::new(encoded(self.subject)))
        } else {
            message.subject(self.subject)
        };
        if let Some(id) = &self.thread.in_reply_to {
            message = message.in_reply_to(id.as_str());
        }
        // A first letter cites itself. Some relays replace the Message-ID, and an answer then still repeats this.
        message = match &self.thread.references[..] {
            [] => message.references(header_id(self.id, self.from)),
            references => message.references(references.to_vec()),
        };
        if let Some(kind) = self.auto_submitted {
            message = message.header("Auto-Submitted", Raw::new(kind));
        }
        let mut bytes = Vec::new();
        message.body(self.content()).serialize(&mut bytes);
        bytes
    }

    fn content(&self) -> MimePart<'_> {
        let mut text = MimePart::new("text/plain", with_crlf(self.body));
        if let Some(Html { text: html, pictures }) = &self.html {
            let pictures = pictures.iter().map(|(id, file)| file_part(file).inline().cid(id.as_str()));
            let html = followed_by("multipart/related", MimePart::new("text/html", with_crlf(html)), pictures);
            text = MimePart::new("multipart/alternative", vec![text, html]);
        }
        let files = self.files.iter().map(|file| file_part(file).attachment(file.name.as_str()));
        followed_by("multipart/mixed", text, files)
    }
}

fn with_crlf(text: &str) -> String {
    text.replace("\r\n", "\n").replace(['\r', '\0'], "\n").replace('\n', "\r\n")
}

/// The builder would change the line ends of what it takes for text, so the file is encoded here.
fn file_part(file: &File) -> MimePart<'_> {
    let lines = STANDARD.encode(&file.content).as_bytes().chunks(BASE64_LINE).collect::<Vec<_>>().join(&b"\r\n"[..]);
    MimePart::new(file.media_type.as_str(), lines).transfer_encoding("base64")
}

/// `first` alone, if nothing follows it.
fn followed_by<'a>(
    kind: &'a str,
    first: MimePart<'a>,
    rest: impl ExactSizeIterator<Item = MimePart<'a>>,
) -> MimePart<'a> {
    if rest.len() == 0 { first } else { MimePart::new(kind, Vec::from_iter([first].into_iter().chain(rest))) }
}

fn encoded(mut text: &str) -> String {
    // With its wrapping and the header's name, a word of this many bytes fits RFC 2047's line.
    const BYTES_PER_WORD: usize = 39;
    let mut words = Vec::new();
    while !text.is_empty() {
        let (word, rest) = text.split_at(text.floor_char_boundary(BYTES_PER_WORD));
        words.push(format!("=?utf-8?B?{}?=", STANDARD.encode(word)));
        text = rest;
    }
    words.join(" ")
}
