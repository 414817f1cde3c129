//! Fits a message to a relay that lacks SMTPUTF8, so that an address which needs it does not fail the other recipients.

use mail_builder::headers::{Header, address::Address, raw::Raw};
use mail_parser::{HeaderName, MessageParser};
use std::borrow::Cow;

/// The message without the addresses in To and Cc that are not ASCII. It is not delivered to them either.
pub(super) fn headers(message: &[u8]) -> Cow<'_, [u8]> {
    let Some(parsed) = MessageParser::new().parse_headers(message).filter(|_| !message.is_ascii()) else {
        return message.into();
    };
    let mut fitted = Vec::new();
    let mut copied = 0;
    for header in parsed.headers().iter().filter(|header| matches!(header.name, HeaderName::To | HeaderName::Cc)) {
        let start = header.offset_start as usize;
        let end = header.offset_end as usize;
        if message[start..end].is_ascii() {
            continue;
        }
        let listed = header.value.as_address().into_iter().flat_map(|list| list.iter());
        let kept: Vec<_> = listed.filter_map(|to| to.address()).filter(|to| to.is_ascii()).map(Address::from).collect();
        fitted.extend(&message[copied..start]);
        fitted.push(b' ');
        let column = header.name.as_str().len() + ": ".len();
        if kept.is_empty() {
            Raw::new("undisclosed-recipients:;").write_header(&mut fitted, column);
        } else {
            Address::new_list(kept).write_header(&mut fitted, column);
        }
        copied = end;
    }
    fitted.extend(&message[copied..]);
    fitted.into()
}
