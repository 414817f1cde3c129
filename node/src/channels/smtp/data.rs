//! Reads a message after DATA. Only CRLF.CRLF ends it: `smtp-proto`'s own reader ends at more, and has no size limit.

use crate::channels::listener::{Connection, Standing};
use budgets::{EMAIL_INBOUND_MAX_BYTES, SMTP_MAX_COMMAND_BYTES, SMTP_MAX_LINE_BYTES, SMTP_UNMETERED_BYTES};
use std::io;
use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt},
    sync::{Semaphore, SemaphorePermit},
};

pub(super) enum Data<'a> {
    /// With the shared memory that it holds.
    Whole(Vec<u8>, Vec<SemaphorePermit<'a>>),
    TooLarge,
    NoMemory,
    /// The rest of the message was not read, so the connection cannot go on.
    EndlessLine,
}

pub(super) async fn read<'a>(
    reader: &mut (impl AsyncBufRead + Unpin),
    memory: &'a Semaphore,
    connection: &Connection,
) -> io::Result<Data<'a>> {
    let mut data = Data::Whole(Vec::new(), Vec::new());
    let (mut piece, mut at_line_start, mut after_return, mut line_bytes, mut total) = (Vec::new(), true, false, 0, 0);
    loop {
        piece.clear();
        if (&mut *reader).take(SMTP_MAX_COMMAND_BYTES.value()).read_until(b'\n', &mut piece).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if at_line_start && piece == b".\r\n" {
            return Ok(data);
        }
        let content = piece.strip_prefix(b".").filter(|_| at_line_start).unwrap_or(&piece);
        at_line_start = piece.ends_with(b"\r\n") || (after_return && piece == b"\n");
        after_return = piece.ends_with(b"\r");
        line_bytes = if piece.ends_with(b"\n") { 0 } else { line_bytes + piece.len() };
        total += content.len();
        if line_bytes > SMTP_MAX_LINE_BYTES.size() {
            return Ok(Data::EndlessLine);
        }
        if total > EMAIL_INBOUND_MAX_BYTES.size() {
            data = Data::TooLarge;
        }
        let Data::Whole(message, permits) = &mut data else { continue };
        message.extend(content);
        if total > (permits.len() + 1) * SMTP_UNMETERED_BYTES.size() {
            connection.mark(Standing::Active);
            match memory.try_acquire_many(SMTP_UNMETERED_BYTES.value() as u32) {
                Ok(permit) => permits.push(permit),
                Err(_) => data = Data::NoMemory,
            }
        }
    }
}
