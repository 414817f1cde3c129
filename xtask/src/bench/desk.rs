//! Search, lists and reports over a year of 100,000 messages, and intake while those are being indexed.

use super::{
    load::{LOADS, MAILBOX},
    median,
    node::Node,
    seconds, side_by_side,
};
use crate::Result;
use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

const CASES: usize = 50_000;
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const DESK: &str = "apiVersion: mailda/v2
kind: Mailbox
metadata: {name: enquiries@example.com}
hours:
  time_zone: Europe/Berlin
  weekly: {mon: [09:00-17:00], tue: [09:00-17:00], wed: [09:00-17:00], thu: [09:00-17:00]}
";

const COMMANDS: [&str; 21] = [
    "search order",
    "search w3",
    "search ref31337",
    "search absent",
    "search from:customer7@example.org",
    "search label:rare",
    "search is:closed",
    "search is:open",
    "case list",
    "case list --order activity",
    "case list --waiting-on us",
    "case list --unassigned",
    "case list --label rare",
    "case list --folder archive",
    "case list --snoozed",
    "case list --assignee admin@example.com",
    "label list",
    "task list",
    "message list",
    "report --since 2025-01-01 --until 2025-12-31",
    "report --by day",
];

/// 150 words of a vocabulary of 50,000, the low numbers much the commoner, as in a language.
fn words(seed: &mut u64) -> String {
    let mut word = || {
        *seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        format!("w{}", 50_000_f64.powf((*seed >> 11) as f64 / (1_u64 << 53) as f64) as u32)
    };
    Vec::from_iter((0..15).map(|_| Vec::from_iter((0..10).map(|_| word())).join(" "))).join("\n")
}

/// Each case is a question, and staff's answer an hour later.
fn write_a_year(path: &Path) -> Result {
    let mut mbox = BufWriter::new(File::create(path)?);
    let mut seed = 7;
    for case in 0..CASES {
        let day = case * 12 * 28 / CASES;
        let customer = format!("customer{case}@example.org");
        let date = |hours| {
            format!("{} {} 2025 {:02}:{:02}:00 +0000", day % 28 + 1, MONTHS[day / 28], case % 12 + hours, case % 60)
        };
        for (hours, from, to, thread) in
            [(6, &*customer, MAILBOX, "Message-ID"), (7, MAILBOX, &*customer, "In-Reply-To")]
        {
            let head = format!(
                "From: {from}\nTo: {to}\nDate: {}\nSubject: Order ref{case}\n{thread}: <{case}@example.org>",
                date(hours)
            );
            writeln!(mbox, "From x\n{head}\n\n{}\n", words(&mut seed))?;
        }
    }
    Ok(mbox.flush()?)
}

fn unindexed(folder: &Path) -> Result<Node> {
    let node = Node::new()?;
    node.call(&format!("apply {}", folder.join("desk.yaml").display()))?;
    node.call(&format!("import {MAILBOX} {} --open", folder.join("year.mbox").display()))?;
    Ok(node)
}

pub(super) fn run() -> Result {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("desk.yaml"), DESK)?;
    write_a_year(&folder.path().join("year.mbox"))?;
    let node = unindexed(folder.path())?;
    println!("indexing: {:.0} a second", 2.0 * CASES as f64 / seconds(|| node.call("work"))?);
    node.call("case label 7 --add rare")?;
    for command in COMMANDS {
        let times = (0..7).map(|_| seconds(|| node.call(command))).collect::<Result<_>>()?;
        println!("{command}: {:.1} ms", median(times) * 1e3);
    }

    let behind = unindexed(folder.path())?;
    for (messages, connections) in LOADS {
        let rate = |node: &Node| Ok(messages as f64 / node.deliver(&node.serve()?, messages, connections)?.0);
        let caught_up = || node.call("work").and_then(|_| rate(&node));
        let (catching_up, caught_up) = side_by_side(5, || rate(&behind), caught_up)?;
        println!(
            "delivery, {connections} at once, while 100,000 are indexed: {catching_up:.0} a second, {:.2}x",
            catching_up / caught_up
        );
    }
    if behind.call("search order")?["behind"] == true { Ok(()) } else { Err("the index caught up too soon".into()) }
}
