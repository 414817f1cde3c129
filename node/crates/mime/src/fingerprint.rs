//! What a second delivery of a message shares with the first, whatever the way has added to its headers.
//!
//! Fingerprints are stored, so they are made of headers as the first release decoded them, garbled or not.

use crate::{headers, structure, structure::MimePart};
use budgets::{EMAIL_MAX_HEADER_BYTES, EMAIL_MAX_HEADER_CONTINUATIONS};
use mail_parser::{HeaderName, Message};
use sha2::{Digest, Sha256};

const DIGEST_BYTES: usize = 16;

#[derive(Default)]
pub struct Fingerprint {
    pub digest: Vec<u8>,
    /// The first release took headers past its limits for the body, and then stored this instead.
    pub when_cut_short: Option<Vec<u8>>,
}

impl Fingerprint {
    pub fn of(raw: &[u8], message: &MimePart) -> Self {
        let start = read_by_the_first_release(raw);
        let when_cut_short = (start.len() < raw.len() - message.body.len()).then(|| {
            let (head, body_start) = structure::read_headers(start);
            digest(&head, raw.get(body_start..).unwrap_or_default())
        });
        Self { digest: digest(&message.head, message.body), when_cut_short }
    }

    /// With no Message-ID, only the last server's trace tells a copy from a second message that says the same.
    pub(crate) fn of_one_delivery(message: &MimePart) -> Self {
        let trace = headers::first(&message.head, HeaderName::Received).iter().filter(|byte| byte.is_ascii_graphic());
        let both = Vec::from_iter(digest(&message.head, message.body).into_iter().chain(trace.copied()));
        Self { digest: Sha256::digest(both)[..DIGEST_BYTES].to_vec(), when_cut_short: None }
    }
}

/// Line ends are left out, since a pipe and a socket deliver different ones.
fn digest(head: &Message, body: &[u8]) -> Vec<u8> {
    let value = |name| headers::joined_words(headers::first(head, name), headers::word);
    let from = headers::sender(value(HeaderName::From)).1.unwrap_or_default();
    let [date, subject] = [HeaderName::Date, HeaderName::Subject].map(|name| headers::unstructured(&value(name)));
    let mut digest = Sha256::new();
    for field in [from, date, subject] {
        digest.update(field);
        digest.update([0]);
    }
    let body = body.trim_ascii_end();
    let mut start = 0;
    for carriage_return in memchr::memchr_iter(b'\r', body).chain([body.len()]) {
        digest.update(&body[start..carriage_return]);
        start = carriage_return + 1;
    }
    digest.finalize()[..DIGEST_BYTES].to_vec()
}

fn read_by_the_first_release(bytes: &[u8]) -> &[u8] {
    let start = &bytes[..bytes.len().min(EMAIL_MAX_HEADER_BYTES.size())];
    let mut length = 0;
    let mut continuations = 0;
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
