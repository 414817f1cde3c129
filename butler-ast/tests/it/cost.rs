//! The bill and the refusal.

use crate::{check, conformance::rows, document};
use serde_json::{Value, json};

fn refusal_of(name: &str) -> String {
    let finding = rows().into_iter().find(|row| row.name == name).unwrap().check().unwrap_err().remove(0);
    format!("node: {:?}\nwhat: {}\nwhy: {}\nfix: {}", finding.node, finding.what, finding.why, finding.fix)
}

#[test]
fn the_refusal_shows_its_arithmetic() {
    insta::assert_snapshot!(refusal_of("499 sends do not"));
}

#[test]
fn a_saturated_total_says_at_least() {
    assert!(refusal_of("product saturates").contains("can spend at least 9007199254740991"));
}

#[test]
fn every_bill_adds_up_both_ways() {
    for butler in rows().iter().filter_map(|row| row.check().ok()) {
        let bill = butler.bill();
        assert_eq!(bill.nodes.iter().map(|node| node.total).sum::<u64>(), bill.total);
        assert_eq!(bill.outside + bill.loops.iter().map(|part| part.total).sum::<u64>(), bill.total);
    }
}

#[test]
fn a_long_chain_blames_no_node_and_never_a_free_loop() {
    let close = |n| json!({"id": format!("n{n}"), "type": "case.close", "caseId": "x", "next": format!("n{}", n + 1)});
    let mut nodes: Vec<Value> = (0..3334).map(close).collect();
    nodes.push(json!({"id": "n3334", "type": "foreach", "over": "x", "as": "i", "maxItems": 1000000, "body": "idle"}));
    nodes.push(json!({"id": "idle", "type": "join"}));
    let finding = check(&document(nodes.into())).unwrap_err().remove(0);
    assert_eq!((finding.code.as_str(), finding.node), ("E_BUTLER_UNAFFORDABLE", None));
}

#[test]
fn the_bound_that_a_refusal_offers_is_the_largest_that_fits() {
    let nested = |outer: u64| {
        check(&document(json!([
            {"id": "n0", "type": "foreach", "over": "x", "as": "i", "maxItems": outer,
             "body": "inner", "next": "close"},
            {"id": "inner", "type": "foreach", "over": "x", "as": "j", "maxItems": 7, "body": "close"},
            {"id": "close", "type": "case.close", "caseId": "x"},
        ])))
    };
    assert!(nested(9999).unwrap_err()[0].fix.contains("to 476, or to 47 for Cloudflare's Free plan"));
    assert!(nested(476).is_ok() && nested(477).is_err());
}
