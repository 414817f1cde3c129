//! How long a run takes to meet the engine's limits, for each way of spending work that is slow for its price.

use super::{node::Node, peak_mebibytes};
use crate::Result;
use serde_json::{Value, json};

/// Each with the node that its loops repeat, how many loops of a thousand there are, and how the run must end.
fn cases() -> Vec<(&'static str, Value, usize, &'static str)> {
    let bind = |value: &str| json!({"type": "transform", "as": "x", "value": value});
    let guard = |when: &str| json!({"type": "guard", "when": when});
    let validate = |schema: Value| json!({"type": "validate", "value": "${org.items}", "schema": schema});
    vec![
        ("a million iterations", bind("item ${steps.item} of ${event.subject}"), 2, "finished"),
        ("a billion empty iterations", json!({"type": "join"}), 3, "failed"),
        ("a text that doubles", bind("${steps.x ?? 'x'}${steps.x ?? 'x'}"), 1, "failed"),
        ("small texts", bind("${steps.item}${steps.item}"), 3, "failed"),
        ("small lists", bind("${[[], [], [], []]}"), 3, "failed"),
        ("small searches", guard("event.subject icontains 'xyz'"), 3, "failed"),
        ("folding Greek", guard("org.greek icontains 'x'"), 3, "failed"),
        ("a pattern that no automaton fits", guard("org.noise matches 'a[ab]{20}\\d'"), 3, "failed"),
        ("a pattern with word boundaries", guard("org.greek matches '\\b\\w+\\b\\d'"), 3, "failed"),
        ("a schema", validate(json!({"items": {"anyOf": [{"type": "null"}, {"minimum": 0}]}})), 3, "failed"),
        ("a schema of unique items", validate(json!({"uniqueItems": true})), 3, "failed"),
    ]
}

fn butler(mut body: Value, loops: usize) -> Value {
    body["id"] = json!(format!("n{loops}"));
    let repeat = |n: usize| {
        json!({
            "id": format!("n{n}"), "type": "foreach", "over": "${org.items}", "as": "item", "maxItems": 1000,
            "body": format!("n{}", n + 1),
        })
    };
    super::butler((0..loops).map(repeat).chain([body]).collect())
}

/// Letters with no period, which keep a search from reusing its states.
fn noise() -> String {
    let states =
        std::iter::successors(Some(1_u64), |state| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1)));
    states.take(100_000).map(|state| if state >> 63 == 0 { 'a' } else { 'b' }).collect()
}

pub(super) fn run() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("butler.json");
    for (name, body, loops, ending) in cases() {
        std::fs::write(&file, butler(body, loops).to_string())?;
        let node = Node::running(&file.display().to_string())?;
        node.call(&format!("org set items {}", json!(Vec::from_iter(0..1000))))?;
        node.call(&format!("org set greek {}", "Όσο-".repeat(10_000)))?;
        node.call(&format!("org set noise {}", noise()))?;
        let server = node.serve()?;
        let (seconds, status) = node.deliver(&server, 1, 1)?;
        if status["runs"][ending] != 1 {
            return Err(format!("{name} should have {ending}: {status}").into());
        }
        println!("{name}: {ending} after {seconds:.2} s, in {:.0} MiB", peak_mebibytes(server.process.id())?);
    }
    Ok(())
}
