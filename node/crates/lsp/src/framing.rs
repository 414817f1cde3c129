//! Messages on standard input and output.
//!
//! `lsp_server` would allocate whatever a `Content-Length` names, and give up at the first bad message. So frames are
//! read here, within limits, and the library gets only their JSON.

use budgets::HTTP_MAX_BODY_BYTES;
use lsp_server::{ErrorCode, Message, ResponseError};
use mailda_web::web::{json_items, require_few};
use serde_json::{Value, json};
use std::io::{self, BufRead, Read, Write};

/// `None` at the end of the input.
pub(crate) fn read(input: &mut impl BufRead) -> io::Result<Option<Result<Message, ResponseError>>> {
    let Some(length) = read_headers(input)? else { return Ok(None) };
    let mut frame = input.take(length);
    if length > HTTP_MAX_BODY_BYTES.value() {
        io::copy(&mut frame, &mut io::sink())?;
        return Ok(Some(Err(error(ErrorCode::ParseError, format!("it is over {HTTP_MAX_BODY_BYTES}")))));
    }
    let mut body = Vec::new();
    frame.read_to_end(&mut body)?;
    Ok(Some(parse(&body)))
}

/// Gives the length of the body.
fn read_headers(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let mut length = None;
    let mut line = Vec::new();
    while length.is_none() || !line.trim_ascii().is_empty() {
        line.clear();
        if input.take(HTTP_MAX_BODY_BYTES.value()).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let header = String::from_utf8_lossy(&line).to_ascii_lowercase();
        length = header.strip_prefix("content-length:").and_then(|digits| digits.trim().parse().ok()).or(length);
    }
    Ok(length)
}

fn parse(body: &[u8]) -> Result<Message, ResponseError> {
    require_few(json_items(body)).map_err(|why| error(ErrorCode::ParseError, why))?;
    let json: Value = serde_json::from_slice(body).map_err(|why| error(ErrorCode::ParseError, why))?;
    let message = Some(json).filter(Value::is_object).and_then(|json| serde_json::from_value(json).ok());
    message.ok_or_else(|| error(ErrorCode::InvalidRequest, "it is not one request"))
}

pub(crate) fn error(code: ErrorCode, why: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: why.to_string(), data: None }
}

/// Answers a message that could not be read. The answer's id is null, which the library's `Response` cannot hold.
pub(crate) fn write_error(output: &mut impl Write, error: &ResponseError) -> io::Result<()> {
    let text = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
    write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
    output.flush()
}
