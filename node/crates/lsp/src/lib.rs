//! The Language Server Protocol, for every kind of document. It reads only what the editor sends.

mod advice;
mod cursor;
mod findings;
mod open_file;
mod shapes;

use budgets::HTTP_MAX_BODY_BYTES;
use mailda_base::error::{Error, Result};
use mailda_web::{
    rpc,
    rpc::{Fault, Message},
};
use open_file::OpenFile;
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    io::{self, BufRead, Read, Write},
};

#[derive(Default)]
struct Server {
    /// By URI.
    files: HashMap<String, OpenFile>,
    is_shut_down: bool,
}

/// Says whether the editor ended it properly.
pub fn serve() -> Result<bool> {
    Server::default()
        .talk(&mut io::stdin().lock(), &mut io::stdout().lock())
        .map_err(|error| Error::failed("talking to the editor", error))
}

/// `None` at the end. One that is too large is passed over, and given as empty.
fn read_frame(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let (mut length, mut line) = (None, String::new());
    while length.is_none() || !line.trim().is_empty() {
        line.clear();
        if input.take(HTTP_MAX_BODY_BYTES.value()).read_line(&mut line)? == 0 {
            return Ok(None);
        }
        length = line
            .to_lowercase()
            .strip_prefix("content-length:")
            .and_then(|digits| digits.trim().parse().ok())
            .or(length);
    }
    let (mut body, mut rest) = (Vec::new(), input.take(length.unwrap_or(0)));
    if rest.limit() <= HTTP_MAX_BODY_BYTES.value() {
        rest.read_to_end(&mut body).map(drop)
    } else {
        io::copy(&mut rest, &mut io::sink()).map(drop)
    }?;
    Ok(Some(body))
}

impl Server {
    fn talk(&mut self, input: &mut impl BufRead, output: &mut impl Write) -> io::Result<bool> {
        while let Some(frame) = read_frame(input)? {
            let outgoing = match Message::read(&frame) {
                Ok(Some(Message { method, .. })) if method == "exit" => break,
                Ok(Some(Message { id: Some(id), method, params })) => {
                    Some(rpc::response(&id, self.answer(&method, &params)))
                }
                Ok(Some(Message { id: None, method, params })) => self.heed(&method, &params),
                Ok(None) => None,
                Err(fault) => Some(rpc::response(&Value::Null, Err(fault))),
            };
            if let Some(text) = outgoing.map(|message| message.to_string()) {
                write!(output, "Content-Length: {}\r\n\r\n{text}", text.len())?;
                output.flush()?;
            }
        }
        Ok(self.is_shut_down)
    }

    fn answer(&mut self, method: &str, params: &Value) -> Result<Value, Fault> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let file = self.files.get_mut(uri);
        Ok(match method {
            "initialize" => json!({
                "capabilities": {
                    "positionEncoding": "utf-16",
                    // Each change brings the whole text.
                    "textDocumentSync": {"openClose": true, "change": 1},
                    "completionProvider": {"triggerCharacters": [".", "{"]},
                    "hoverProvider": true,
                    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                },
                "serverInfo": {"name": "mailda", "version": env!("CARGO_PKG_VERSION")},
            }),
            "shutdown" => {
                self.is_shut_down = true;
                Value::Null
            }
            "textDocument/completion" => json!(file.map(|file| advice::completions(file, &params["position"]))),
            "textDocument/hover" => json!(file.and_then(|file| advice::hover(file, &params["position"]))),
            "textDocument/codeAction" => json!(file.map(|file| findings::fixes(file, &params["range"]))),
            _ => return Err(Fault::NoSuchMethod),
        })
    }

    fn heed(&mut self, method: &str, params: &Value) -> Option<Value> {
        let (document, uri) = (&params["textDocument"], params["textDocument"]["uri"].as_str()?);
        let text = match method {
            "textDocument/didOpen" => Some(document["text"].as_str()?),
            "textDocument/didChange" => Some(params["contentChanges"].as_array()?.last()?["text"].as_str()?),
            "textDocument/didClose" => None,
            _ => return None,
        };
        let earlier = self.files.remove(uri);
        let file = text.map(|text| OpenFile::new(uri, text, earlier));
        let diagnostics = file.as_ref().map(findings::diagnostics).unwrap_or_default();
        self.files.extend(file.map(|file| (uri.into(), file)));
        Some(
            json!({"jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": {"uri": uri, "version": document["version"], "diagnostics": diagnostics}}),
        )
    }
}
