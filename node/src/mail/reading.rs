//! What a Node needs to know of a message, read once and before any lock is taken. Reading never fails.

pub(crate) use super::automated::{AUTO_REPLY, BOUNCE, SELF};
use super::{
    automated, headers,
    mime::{MimePart, Parts},
};
use crate::{clock::Time, error::Result};
use budgets::{EMAIL_INBOUND_MAX_BYTES, EMAIL_MAX_ADDRESS_BYTES, EMAIL_MAX_REFERENCES};
use contract::Refusal;
use mail_parser::HeaderName;
use sha2::{Digest, Sha256};

pub(crate) struct Mail {
    pub(crate) raw: Vec<u8>,
    /// Empty for the null sender.
    pub(crate) return_path: String,
    pub(crate) subject: String,
    pub(crate) from: Option<String>,
    pub(crate) from_name: Option<String>,
    pub(crate) to: Vec<String>,
    pub(crate) cc: Vec<String>,
    pub(crate) reply_to: Vec<String>,
    pub(crate) date: Option<Time>,
    pub(crate) header_id: Option<String>,
    /// The ids that it answers, oldest first.
    pub(crate) ancestors: Vec<String>,
    /// What a second delivery would share with it, whatever the way had added to its headers.
    pub(crate) fingerprint: Vec<u8>,
    pub(crate) attachment_count: usize,
    pub(crate) automated_reason: Option<&'static str>,
    pub(crate) parse_error: Option<String>,
    /// If it is a delivery report: each recipient that it says failed, with the reason.
    pub(crate) failed_recipients: Vec<(String, String)>,
}

impl Mail {
    /// With no envelope sender, as for a file, it is taken from `Return-Path` and else from `From`.
    pub(crate) fn read(envelope_sender: Option<&str>, mut raw: Vec<u8>) -> Result<Self> {
        raw.drain(..preamble_length(&raw));
        if raw.len() > EMAIL_INBOUND_MAX_BYTES.size() {
            return Err(Refusal::over_budget(
                EMAIL_INBOUND_MAX_BYTES,
                format!("the message is at least {} bytes", raw.len()),
                "Send a smaller one.",
            )
            .into());
        }
        let mail = Self::describe(envelope_sender, &MimePart::new(&raw));
        Ok(Self { raw, ..mail })
    }

    fn describe(envelope_sender: Option<&str>, message: &MimePart) -> Self {
        let (head, parts) = (&message.head, Parts::of(message));
        let (from_name, from) = headers::sender(headers::first(head, HeaderName::From));
        let stated =
            Some(headers::text(headers::first(head, HeaderName::ReturnPath))).filter(|stated| !stated.is_empty());
        let return_path = return_path(envelope_sender.or(stated.as_deref()).or(from.as_deref()).unwrap_or_default());
        let mut mail = Self {
            raw: Vec::new(),
            subject: headers::text(headers::first(head, HeaderName::Subject)),
            to: headers::addresses(head, HeaderName::To),
            cc: headers::addresses(head, HeaderName::Cc),
            reply_to: headers::addresses(head, HeaderName::ReplyTo),
            date: head.date().filter(|date| date.is_valid()).map(|date| Time::from_seconds(date.to_timestamp())),
            header_id: header_id(message),
            ancestors: ancestors(message),
            fingerprint: Vec::new(),
            attachment_count: parts.attachments.len(),
            automated_reason: automated::reason(message, &return_path, from.as_deref()),
            failed_recipients: Vec::new(),
            parse_error: parts.fault.clone(),
            return_path,
            from,
            from_name,
        };
        mail.fingerprint = mail.fingerprint_with(message);
        if message.media_type == "multipart/report" {
            parts.attachments.iter().for_each(|part| mail.read_report(&MimePart::new(part)));
        }
        mail
    }

    /// Line ends are left out, since a pipe and a socket deliver different ones.
    fn fingerprint_with(&self, message: &MimePart) -> Vec<u8> {
        let mut digest = Sha256::new();
        for field in [
            self.from.as_deref().unwrap_or_default(),
            &headers::text(headers::first(&message.head, HeaderName::Date)),
            &self.subject,
        ] {
            digest.update(field);
            digest.update([0]);
        }
        let (body, mut start) = (message.body.trim_ascii_end(), 0);
        for carriage_return in memchr::memchr_iter(b'\r', body).chain([body.len()]) {
            digest.update(&body[start..carriage_return]);
            start = carriage_return + 1;
        }
        digest.finalize()[..16].to_vec()
    }

    fn read_report(&mut self, part: &MimePart) {
        let content = part.content();
        if !part.media_type.ends_with("delivery-status") {
            // The returned message, or its headers, names what the report is about.
            self.ancestors.truncate(EMAIL_MAX_REFERENCES.size());
            self.ancestors.extend(header_id(&MimePart::new(&content)));
            return;
        }
        let status = String::from_utf8_lossy(&content).replace("\r\n", "\n");
        for block in status.split("\n\n").take(budgets::EMAIL_MAX_ADDRESSES_READ.size()) {
            let field = |name: &str| {
                let value = block
                    .lines()
                    .find_map(|line| line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case(name)))?
                    .1;
                Some(headers::one_line(value.split_once(';').map_or(value, |(_, typed)| typed)))
            };
            if field("Action").is_some_and(|action| action.to_lowercase().starts_with("failed"))
                && let Some(recipient) = field("Original-Recipient").or_else(|| field("Final-Recipient"))
            {
                let reason = field("Diagnostic-Code").or_else(|| field("Status")).unwrap_or_default();
                self.failed_recipients.push((recipient.trim_matches(['<', '>']).to_lowercase(), reason));
            }
        }
    }

    /// Who wrote it, as far as threading is concerned.
    pub(crate) fn author(&self) -> String {
        self.from.clone().unwrap_or_else(|| self.return_path.to_lowercase())
    }
}

/// A BOM from an editor and the `From ` line of an mbox are no part of the message.
fn preamble_length(raw: &[u8]) -> usize {
    let rest = raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw);
    let is_mbox = rest.strip_prefix(b"From ").is_some_and(|line| !line.trim_ascii_start().starts_with(b":"));
    let rest = if is_mbox { memchr::memchr(b'\n', rest).map_or(rest, |end| &rest[end + 1..]) } else { rest };
    raw.len() - rest.len()
}

fn return_path(sender: &str) -> String {
    let sender = headers::unquoted(&headers::one_line(sender.trim().trim_start_matches('<').trim_end_matches('>')));
    // One byte over the limit, so that what is kept of an overlong address is never taken for a real one.
    if sender.eq_ignore_ascii_case("MAILER-DAEMON") {
        String::new()
    } else {
        sender[..sender.ceil_char_boundary(EMAIL_MAX_ADDRESS_BYTES.size() + 1)].into()
    }
}

fn header_id(message: &MimePart) -> Option<String> {
    headers::ids(message.head.header(HeaderName::MessageId)?).into_iter().next()
}

fn ancestors(message: &MimePart) -> Vec<String> {
    let mut ids = headers::ids(message.head.references());
    for parent in headers::ids(message.head.in_reply_to()).into_iter().take(EMAIL_MAX_REFERENCES.size()) {
        ids.retain(|id| *id != parent);
        ids.push(parent);
    }
    if let Some(excess) = ids.len().checked_sub(EMAIL_MAX_REFERENCES.size()) {
        ids.drain(1..=excess);
    }
    ids
}
