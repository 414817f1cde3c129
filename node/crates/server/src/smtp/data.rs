//! Reads a message after DATA. Only CRLF.CRLF ends it: `smtp-proto`'s own reader ends at more, and has no size limit.

use crate::listener::{Connection, EvictionRank};
use budgets::{EMAIL_INBOUND_MAX_BYTES, SMTP_MAX_COMMAND_BYTES, SMTP_MAX_LINE_BYTES, SMTP_UNMETERED_BYTES};
use mailda_web::uploads::{NoMemory, Share, Uploads};
use std::io;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

pub(super) enum Data {
    /// With the shared memory that it holds, if it is large.
    Whole(Vec<u8>, Option<Share>),
    TooLarge,
    NoMemory,
    /// Too large, and in a line that does not end. The rest was not read, so the connection cannot go on.
    EndlessLine,
}

pub(super) async fn read(
    reader: &mut (impl AsyncBufRead + Unpin),
    uploads: &Uploads,
    connection: &Connection,
) -> io::Result<Data> {
    let mut upload = Ok(uploads.begin());
    let mut piece = Vec::new();
    let mut at_line_start = true;
    let mut after_return = false;
    let mut excess_in_line = 0;
    let mut total = 0;
    loop {
        piece.clear();
        if (&mut *reader).take(SMTP_MAX_COMMAND_BYTES.value()).read_until(b'\n', &mut piece).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if at_line_start && piece == b".\r\n" {
            return Ok(match upload.and_then(|upload| upload.finish()) {
                _ if total > EMAIL_INBOUND_MAX_BYTES.size() => Data::TooLarge,
                Ok((message, share)) => Data::Whole(message, share),
                Err(NoMemory) => Data::NoMemory,
            });
        }
        let content = piece.strip_prefix(b".").filter(|_| at_line_start).unwrap_or(&piece);
        at_line_start = piece.ends_with(b"\r\n") || (after_return && piece == b"\n");
        after_return = piece.ends_with(b"\r");
        total += content.len();
        if total > EMAIL_INBOUND_MAX_BYTES.size() {
            upload = Err(NoMemory);
            excess_in_line = if piece.ends_with(b"\n") { 0 } else { excess_in_line + piece.len() };
            if excess_in_line > SMTP_MAX_LINE_BYTES.size() {
                return Ok(Data::EndlessLine);
            }
        }
        upload = upload.and_then(|mut upload| upload.push(content).map(|()| upload));
        // Progress counts by the piece, so that a trickle does not keep a connection from being closed.
        if total % SMTP_UNMETERED_BYTES.size() < content.len() {
            connection.mark(EvictionRank::Active);
        }
    }
}
