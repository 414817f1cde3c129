//! A Node of 1,000,000 messages and as many waiting replies, beside an empty one and one of 100,000.

use super::{
    console::{http, sign_in},
    load::{LOADS, MAILBOX},
    node::{Node, Server},
    peak_mebibytes, seconds, side_by_side,
};
use crate::Result;
use std::time::Duration;

const IDLE: Duration = Duration::from_secs(10);
const PAGES: [&str; 15] = [
    "/",
    "/?view=mine",
    "/?view=closed",
    "/waiting",
    "/undelivered",
    "/cases/5000",
    "/search?q=order",
    "/runs",
    "/runs?state=failed",
    "/butlers",
    "/reports?period=365d",
    "/?order=due",
    "/customers",
    "/admin/audit",
    "/admin/health",
];

const TARGETS: &str = "apiVersion: mailda/v2
kind: Mailbox
metadata: {name: enquiries@example.com}
targets: {default: {first_answer: 16h, close: 40h}}
";

fn with_targets() -> Result<Node> {
    let (node, folder) = (Node::new()?, tempfile::tempdir()?);
    let document = folder.path().join("mailbox.yaml");
    std::fs::write(&document, TARGETS)?;
    node.call(&format!("apply {}", document.display())).map(|_| node)
}

/// The requester of one of its first cases.
fn a_customer(node: &Node) -> Result<String> {
    Ok(node.call("case show 5000")?["requester"].as_str().ok_or("the case has no requester")?.into())
}

fn filled(messages: usize) -> Result<(Node, Server)> {
    let node = with_targets()?;
    let server = node.serve()?;
    node.rate(&server, messages, 16)?;
    while node.call("search order")?["behind"] == true {
        std::thread::sleep(Duration::from_secs(1));
    }
    // It returns once the sheets of the reports are filled too.
    node.call("work")?;
    println!("{messages} messages: {:.0} bytes each on disk", node.bytes()? as f64 / messages as f64);
    Ok((node, server))
}

/// The processor time of all of a process's threads.
fn busy(server: &Server) -> Result<Duration> {
    let of_thread = |thread: std::fs::DirEntry| {
        Ok(std::fs::read_to_string(thread.path().join("schedstat"))?
            .split(' ')
            .next()
            .unwrap_or_default()
            .parse::<u64>()?)
    };
    Ok(Duration::from_nanos(
        std::fs::read_dir(format!("/proc/{}/task", server.process.id()))?
            .map(|thread| of_thread(thread?))
            .sum::<Result<u64>>()?,
    ))
}

pub(super) fn run() -> Result {
    let sizes = [filled(1_000_000)?, filled(100_000)?];
    let (large, server) = &sizes[0];
    let before = busy(server)?;
    std::thread::sleep(IDLE);
    println!("idle: {:.2}% of a core", 100.0 * busy(server)?.saturating_sub(before).div_duration_f64(IDLE));

    let compare = |name: &str, measure: &dyn Fn(usize) -> Result<f64>| -> Result {
        let (slow, fast) = side_by_side(11, || measure(0), || measure(1))?;
        println!("{name}: {:.1} ms, and {:.1} ms on the smaller Node", slow * 1e3, fast * 1e3);
        Ok(())
    };
    let filtered = [
        "case list --state closed",
        "case list --assignee admin@example.com",
        "case list --order due",
        "report --since 365d",
        "report --since 365d --by tier --by day",
        "run list --state failed --butler acknowledge",
        &format!("send list --state awaiting --mailbox {MAILBOX}"),
    ];
    for command in
        ["status", "message list", "case list", "run list", "send list", "audit list"].into_iter().chain(filtered)
    {
        compare(command, &|size| seconds(|| sizes[size].0.call(command)))?;
    }
    let cookies = [sign_in(large, server)?, sign_in(&sizes[1].0, &sizes[1].1)?];
    for page in PAGES {
        compare(&format!("page {page}"), &|size| {
            seconds(|| http(&sizes[size].1, &format!("GET {page}"), &cookies[size], ""))
        })?;
    }
    let customers = [a_customer(large)?, a_customer(&sizes[1].0)?];
    compare("customer show", &|size| seconds(|| sizes[size].0.call(&format!("customer show {}", customers[size]))))?;
    compare("page /customer", &|size| {
        seconds(|| http(&sizes[size].1, &format!("GET /customer?address={}", customers[size]), &cookies[size], ""))
    })?;
    compare("start-up", &|size| seconds(|| sizes[size].0.serve()))?;

    for (messages, connections) in LOADS {
        let empty = || with_targets().and_then(|node| node.rate(&node.serve()?, messages, connections));
        let (full, empty) = side_by_side(5, || large.rate(server, messages, connections), empty)?;
        println!(
            "delivery to the large Node, {connections} at once: {full:.0} a second, {:.2}x an empty one",
            full / empty
        );
    }
    println!("peak memory of its server: {:.0} MiB", peak_mebibytes(server.process.id())?);
    Ok(())
}
