//! How long the language server takes over a Butler of 1,000 steps.

use super::{node::binary, report, seconds};
use crate::Result;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Read, Write},
    process::Stdio,
};

const STEPS: usize = 1000;
const ROUNDS: usize = 21;
const HEAD: &str = "apiVersion: mailda/v2\nkind: Butler\nmetadata: {name: bench, owner: bench}
capabilities: [{action: mailbox.content.read, resource: 'mailbox:a@example.com'}]
trigger: {event: mail.received, mailbox: a@example.com}\nsteps:\n";

pub(super) fn run() -> Result {
    let step = |number| {
        format!(
            "  - transform: {{as: v{number}, value: '${{lower(event.subject)}} ${{steps.v{} ?? 1}}'}}\n",
            number / 2
        )
    };
    let text = format!(
        "{HEAD}{}  - transform: {{as: last, value: '${{steps.vv1}}'}}",
        String::from_iter((0..STEPS).map(step))
    );
    let mut server = binary().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut input = server.stdin.take().ok_or("no input")?;
    let mut output = BufReader::new(server.stdout.take().ok_or("no output")?);
    let mut exchange = |message: &Value, wanted: &str| -> Result {
        let message = message.to_string();
        let mut head = String::new();
        input.write_all(format!("Content-Length: {}\r\n\r\n{message}", message.len()).as_bytes())?;
        output.read_line(&mut head)?;
        let mut body = vec![0; head.trim().rsplit(' ').next().unwrap_or_default().parse::<usize>()? + "\r\n".len()];
        output.read_exact(&mut body)?;
        if String::from_utf8(body)?.contains(wanted) {
            Ok(())
        } else {
            Err(format!("the answer lacks {wanted}").into())
        }
    };
    let file = json!({"uri": "file:///bench.yaml", "version": 1});
    let at = |method: &str, character: usize| {
        let params = json!({"textDocument": file, "position": {"line": STEPS + 6, "character": character}});
        json!({"id": 1, "method": format!("textDocument/{method}"), "params": params})
    };
    let params = json!({"textDocument": file, "contentChanges": [{"text": text}]});
    let change = json!({"method": "textDocument/didChange", "params": params});
    for (name, message, wanted) in
        [("findings", change, "vv1"), ("completion", at("completion", 42), "v999"), ("hover", at("hover", 38), "steps")]
    {
        report(
            &format!("{name}, {STEPS} steps"),
            (0..ROUNDS).map(|_| seconds(|| exchange(&message, wanted))).collect::<Result<_>>()?,
        );
    }
    drop(input);
    Ok(server.wait().map(drop)?)
}
