//! The checker, from source to verdict and both digests, beside merely parsing the same text.

use butler_ast::{Format, check};
use serde_json::{Value, json};
use std::{
    hint::black_box,
    time::{Duration, Instant},
};

const ROUNDS: usize = 41;
const ROUND: Duration = Duration::from_millis(10);

fn chain(nodes: usize) -> Value {
    let close = |n: usize| {
        let next = (n + 1 < nodes).then(|| format!("n{}", n + 1));
        json!({"id": format!("n{n}"), "type": "case.close", "caseId": "${event.case_id}", "next": next})
    };
    json!({
        "apiVersion": "mailda/v1", "kind": "Butler", "metadata": {"name": "bench", "owner": "bench"},
        "capabilities": [{"action": "send.propose", "resource": "mailbox:help@example.com"}],
        "trigger": {"event": "mail.received", "mailbox": "help@example.com"},
        "entry": "n0", "nodes": (0..nodes).map(close).collect::<Vec<_>>(),
    })
}

/// Microseconds for one call.
fn time(work: &dyn Fn() -> bool) -> f64 {
    let started = Instant::now();
    let mut calls = 0.0;
    while started.elapsed() < ROUND {
        assert!(black_box(work()));
        calls += 1.0;
    }
    started.elapsed().as_secs_f64() * 1e6 / calls
}

/// The two take turns, so that a noisy moment slows both. The median round is reported.
fn compare(name: &str, checker: &dyn Fn() -> bool, parser: &dyn Fn() -> bool) {
    let mut rounds: Vec<_> = (0..ROUNDS).map(|_| (time(checker), time(parser))).collect();
    rounds.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (checking, parsing) = rounds[ROUNDS / 2];
    println!("{name}: {checking:.1} µs against {parsing:.1} µs, {:.2}x", checking / parsing);
}

fn main() -> Result<(), serde_yaml::Error> {
    for nodes in [3, 3333] {
        let json = chain(nodes).to_string();
        let yaml = serde_yaml::to_string(&chain(nodes))?;
        let checks = |source: &str, format| check(black_box(source), format).is_ok();
        compare(&format!("JSON, {nodes} nodes"), &|| checks(&json, Format::Json), &|| {
            serde_json::from_str::<Value>(black_box(&json)).is_ok()
        });
        compare(&format!("YAML, {nodes} nodes"), &|| checks(&yaml, Format::Yaml), &|| {
            serde_yaml::from_str::<serde_yaml::Value>(black_box(&yaml)).is_ok()
        });
    }
    Ok(())
}
