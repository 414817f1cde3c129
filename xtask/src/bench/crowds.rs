//! What a crowd costs: of due timers, of `deliver` processes, and of stalled uploads.

use super::{
    butler,
    load::MAILBOX,
    node::{Node, Server},
    peak_mebibytes, report, seconds,
};
use crate::Result;
use serde_json::json;
use std::{
    io::{Read, Write},
    net::TcpStream,
    thread,
    time::Duration,
};
use tempfile::NamedTempFile;

const TIMERS: usize = 20_000;
/// Long enough for all to be set before the first is due.
const TIMER: Duration = Duration::from_secs(60);
const PROCESSES: usize = 50;
const UPLOADS: usize = 100;
const UPLOAD_BYTES: usize = 8_000_000;

pub(super) fn run() -> Result {
    let mail = file(".eml", "From: a@example.org\nSubject: Desks\n\nHello\n")?;
    let command = format!("deliver --from a@example.org --to {MAILBOX} {}", mail.path().display());
    let deliver = |node: &Node| seconds(|| node.call(&command));
    for timers in [0, TIMERS] {
        let node = with_timers_due(timers)?;
        report(&format!("deliver, {timers} timers due"), (0..21).map(|_| deliver(&node)).collect::<Result<_>>()?);
    }

    let node = Node::new()?;
    let times: std::result::Result<_, String> = thread::scope(|scope| {
        let all = [(); PROCESSES].map(|()| scope.spawn(|| deliver(&node).map_err(|error| error.to_string())));
        all.into_iter().map(|process| process.join().map_err(|_| "a thread panicked")?).collect()
    });
    report(&format!("deliver, {PROCESSES} at once"), times?);

    let token = node.call("token create admin@example.com")?;
    let token = token["token"].as_str().unwrap_or_default();
    let array = format!(r#"{{"key":"k","value":[{}0]}}"#, "0,".repeat(UPLOAD_BYTES / 2));
    let server = node.serve()?;
    let mut answer = String::new();
    upload(&server, token, &array, array.len())?.read_to_string(&mut answer)?;
    let status = answer.lines().next().unwrap_or_default();
    println!("an 8 MB JSON array: {status}, peak memory {:.0} MiB", peak_mebibytes(server.process.id())?);
    let server = node.serve()?;
    let _stalled: Vec<_> =
        (0..UPLOADS).map(|_| upload(&server, token, &array, array.len() + 1)).collect::<Result<_>>()?;
    println!("{UPLOADS} stalled uploads of 8 MB: peak memory {:.0} MiB", peak_mebibytes(server.process.id())?);
    Ok(())
}

fn file(suffix: &str, content: &str) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(suffix)?;
    file.write_all(content.as_bytes())?;
    Ok(file)
}

fn with_timers_due(timers: usize) -> Result<Node> {
    let source =
        file(".json", &butler(vec![json!({"id": "n0", "type": "wait", "seconds": TIMER.as_secs()})]).to_string())?;
    let node = Node::running(&source.path().display().to_string())?;
    if timers > 0 {
        let (_, status) = node.deliver(&node.serve()?, timers, 16)?;
        if status["runs"]["waiting"] != timers {
            return Err(format!("some timers have fired already: {status}").into());
        }
        thread::sleep(TIMER);
    }
    Ok(node)
}

/// Sends `body`, having promised `length` bytes.
fn upload(server: &Server, token: &str, body: &str, length: usize) -> Result<TcpStream> {
    let mut stream = TcpStream::connect(server.http)?;
    let head =
        format!("POST /api/v1/org.set HTTP/1.0\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n");
    stream.write_all((head + body).as_bytes())?;
    Ok(stream)
}
