//! The checker, tested through its public interface.
#![allow(clippy::unwrap_used, clippy::panic)]

mod canonical;
mod compile_fail;
mod conformance;
mod cost;
mod source;
mod surface;
mod v2;

use butler_ast::{Butler, Finding, Format};
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// A Butler that starts at `n0` and declares `send.propose` if it needs to.
fn document(nodes: Value) -> Value {
    let proposes = nodes.as_array().unwrap().iter().any(|node| node["type"].as_str().unwrap().contains('.'));
    let capabilities =
        if proposes { json!([{"action": "send.propose", "resource": "mailbox:a@example.com"}]) } else { json!([]) };
    json!({
        "apiVersion": "mailda/v1", "kind": "Butler", "metadata": {"name": "test", "owner": "x"},
        "capabilities": capabilities, "trigger": {"event": "mail.received", "mailbox": "a@example.com"},
        "entry": "n0", "nodes": nodes,
    })
}

fn check(document: &Value) -> Result<Butler, Vec<Finding>> {
    butler_ast::check(&document.to_string(), Format::Json)
}
