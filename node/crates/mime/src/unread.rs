//! What a message has that its readers will not see, so that a rule could miss it.

use crate::{header_block, headers, parts::Parts, structure::MimePart};
use budgets::{EMAIL_MAX_ADDRESSES_READ, EMAIL_MAX_SUBJECT_CHARS};
use mail_parser::HeaderName;

/// Only one of each is read, and mail programs differ on which.
const SINGLE: [HeaderName; 4] =
    [HeaderName::From, HeaderName::Subject, HeaderName::ContentType, HeaderName::ContentTransferEncoding];

/// Of the message's own headers.
pub(crate) fn in_headers(message: &MimePart, parts: &Parts) -> Option<String> {
    let head = &message.head;
    let subject = headers::first(head, HeaderName::Subject);
    if headers::text_beside(subject, parts.label_for(subject)).chars().count() >= EMAIL_MAX_SUBJECT_CHARS.size() {
        return Some(format!("the subject reaches {EMAIL_MAX_SUBJECT_CHARS}, and any more of it was not read"));
    }
    let count = |name| headers::addresses(head, name).len();
    if count(HeaderName::To).max(count(HeaderName::Cc)) >= EMAIL_MAX_ADDRESSES_READ.size() {
        return Some(format!("its recipients reach {EMAIL_MAX_ADDRESSES_READ}, and any more were not read"));
    }
    if let Some(name) = SINGLE.iter().find(|name| has_several_values(message, name)) {
        return Some(format!("it has several {} headers, and only one was read", name.as_str()));
    }
    let authors = headers::addresses(head, HeaderName::From);
    if authors.iter().any(|author| *author != authors[0]) {
        return Some("it has several authors, and only the first was read".into());
    }
    let mut fields = header_block::fields(&head.raw_message).take_while(|field| !field.trim_ascii().is_empty());
    let has_stray_text = fields.any(|field| !field.contains(&b':'));
    has_stray_text.then(|| "a line among its headers is no header, and was not read".into())
}

fn has_several_values(message: &MimePart, name: &HeaderName) -> bool {
    let named = message.head.headers().iter().filter(|header| header.name == *name);
    let mut values = named.map(|header| headers::raw(&message.head, header).trim_ascii());
    values.next().is_some_and(|first| values.any(|other| !other.eq_ignore_ascii_case(first)))
}
