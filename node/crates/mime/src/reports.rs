//! The failures in a delivery report (RFC 3464).

use crate::{charsets, header_block, headers};
use budgets::EMAIL_MAX_ADDRESSES_READ;

pub struct Failure {
    /// The address that the message was sent to, if the report says.
    pub original_recipient: Option<String>,
    /// The address that failed, which differs behind an alias or a forwarder.
    pub final_recipient: String,
    pub reason: String,
}

pub(crate) fn failures(status: &[u8]) -> Vec<Failure> {
    let status = charsets::decode(status, None).replace("\r\n", "\n");
    status.split("\n\n").take(EMAIL_MAX_ADDRESSES_READ.size()).filter_map(failure).collect()
}

fn failure(block: &str) -> Option<Failure> {
    let field = |name| {
        let value = header_block::fields(block.as_bytes()).find_map(|field| header_block::value(field, name))?;
        Some(headers::one_line(&String::from_utf8_lossy(value).split_whitespace().collect::<Vec<_>>().join(" ")))
    };
    // Such a value follows its type, as in `rfc822; a@example.org`.
    let typed =
        |name| field(name).map(|value| value.split_once(';').map_or(&*value, |(_, rest)| rest).trim().to_string());
    let address = |name| typed(name).map(|address| address.trim_matches(['<', '>']).to_lowercase());
    field("action").filter(|action| action.to_lowercase().starts_with("failed"))?;
    let original_recipient = address("original-recipient");
    Some(Failure {
        final_recipient: address("final-recipient").or(original_recipient.clone())?,
        original_recipient,
        reason: typed("diagnostic-code").or_else(|| field("status")).unwrap_or_default(),
    })
}
