//! The page of a case of ten 20 MB HTML messages, and what such views cost the rest of HTTP.

use super::{
    console::{http, sign_in},
    load::MAILBOX,
    node::{Node, Server},
    peak_mebibytes, report, seconds,
};
use crate::Result;
use std::{thread, time::Duration};

const MESSAGES: usize = 10;
const BODY_BYTES: usize = 20_000_000;
const VIEWERS: usize = 4;
const ROUNDS: usize = 5;
const ROW: &str =
    "<tr><td><p>An <b>oak</b> desk</p></td><td><a href=\"https://example.org/desk\">Order</a></td></tr>\n";

pub(super) fn run() -> Result {
    let node = Node::new()?;
    let page = format!("GET /cases/{}", large_case(&node)?);
    let server = node.serve()?;
    let cookie = sign_in(&node, &server)?;
    let time = |request: &str| seconds(|| http(&server, request, &cookie, ""));

    if http(&server, &page, &cookie, "")?.matches("There is more than is shown").count() != MESSAGES {
        return Err("the page does not show the start of each message".into());
    }
    report("the page, alone", (0..ROUNDS).map(|_| time(&page)).collect::<Result<_>>()?);
    for probe in ["GET /healthz", "GET /tasks"] {
        let mut views = Vec::new();
        let mut probes = Vec::new();
        for _ in 0..ROUNDS {
            views.extend(view_together(&server, &page, &cookie, || time(probe).map(|taken| probes.push(taken)))?);
        }
        report(&format!("the page, {VIEWERS} at once"), views);
        report(&format!("{probe} meanwhile"), probes);
    }
    println!("peak memory of the server: {:.0} MiB", peak_mebibytes(server.process.id())?);
    Ok(())
}

/// Files the messages as one thread, and gives its case's id.
fn large_case(node: &Node) -> Result<String> {
    let body = ROW.repeat(BODY_BYTES / ROW.len());
    let mut case = String::new();
    for number in 0..MESSAGES {
        let headers =
            format!("Message-ID: <{number}@example.org>\nReferences: <0@example.org>\nContent-Type: text/html");
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, format!("From: a@example.org\nSubject: Desks\n{headers}\n\n<table>{body}"))?;
        let filed = node.call(&format!("deliver --from a@example.org --to {MAILBOX} {}", file.path().display()))?;
        case = filed["case_id"].as_str().unwrap_or_default().into();
    }
    Ok(case)
}

/// The seconds that each viewer waited. `probe` is repeated until all have their page.
fn view_together(server: &Server, page: &str, cookie: &str, mut probe: impl FnMut() -> Result) -> Result<Vec<f64>> {
    thread::scope(|scope| {
        let view = || seconds(|| http(server, page, cookie, "")).map_err(|error| error.to_string());
        let viewers: Vec<_> = (0..VIEWERS).map(|_| scope.spawn(view)).collect();
        while !viewers.iter().all(|viewer| viewer.is_finished()) {
            thread::sleep(Duration::from_millis(20));
            probe()?;
        }
        viewers.into_iter().map(|viewer| Ok(viewer.join().map_err(|_| "a viewer panicked")??)).collect()
    })
}
