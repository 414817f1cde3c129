//! A person's mail as one mbox, in the form that `import` reads.

use base64::{Engine, engine::general_purpose::STANDARD};
use contract::{
    SendState,
    request::{MessageExport, SendExport},
    response::{Export, PersonRecord},
};
use jiff::tz::TimeZone;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use std::io::Write;

pub enum Letter {
    Received(MessageExport),
    Sent(SendExport),
}

pub fn bytes_of(export: Export) -> Vec<u8> {
    STANDARD.decode(export.content_base64).unwrap_or_default()
}

/// Oldest first. What never left is only in the record. Says how many messages that was.
pub fn write_mbox(
    record: &PersonRecord,
    out: &mut impl Write,
    open: impl Fn(Letter) -> Result<Export>,
) -> Result<usize> {
    let messages = record.cases.iter().flat_map(|case| &case.messages).chain(&record.other_messages);
    let sends = record.cases.iter().flat_map(|case| &case.sends).chain(&record.other_sends).map(|it| &it.send);
    let sends = sends.filter(|send| matches!(send.state, SendState::Sent | SendState::Unknown));
    let mut letters = Vec::from_iter(messages.map(|it| (&it.received_at, Letter::Received(MessageExport::new(it.id)))));
    letters.extend(sends.map(|it| (&it.created_at, Letter::Sent(SendExport::new(it.id)))));
    letters.sort_by_key(|(at, _)| *at);
    let count = letters.len();
    for (at, letter) in letters {
        let at = Time::parse(at).unwrap_or(Time(0));
        write_entry(out, at, &bytes_of(open(letter)?)).map_err(|error| Error::failed("writing the mbox", error))?;
    }
    Ok(count)
}

fn write_entry(out: &mut impl Write, at: Time, message: &[u8]) -> std::io::Result<()> {
    writeln!(out, "From MAILER-DAEMON {}", at.in_zone(&TimeZone::UTC).strftime("%a %b %e %H:%M:%S %Y"))?;
    for line in message.split_inclusive(|byte| *byte == b'\n') {
        if line[line.iter().take_while(|byte| **byte == b'>').count()..].starts_with(b"From ") {
            out.write_all(b">")?;
        }
        out.write_all(line)?;
    }
    out.write_all(if message.ends_with(b"\n") { b"\n" } else { b"\n\n" })
}
