//! What the tests share.

mod browser;
mod damage;
mod desk;
mod folder;
mod gateway;
mod imap;
mod office;
mod pages;
mod production;
mod provider;
mod relay;
mod server;
mod web;

pub(crate) use browser::*;
pub(crate) use damage::*;
pub(crate) use desk::*;
pub(crate) use folder::*;
pub(crate) use gateway::*;
pub(crate) use imap::*;
pub(crate) use office::*;
pub(crate) use pages::*;
pub(crate) use production::*;
use proptest::test_runner::{Config, RngSeed};
pub(crate) use provider::*;
pub(crate) use relay::*;
use serde_json::{Value, json};
pub(crate) use server::*;
use std::{path::PathBuf, time::Duration};
pub(crate) use web::*;

pub(crate) const ADMIN: &str = "admin@example.com";
pub(crate) const ANA: &str = "ana@example.com";
pub(crate) const BEN: &str = "ben@example.com";
pub(crate) const HELP: &str = "help@example.com";
pub(crate) const MINUTE: Duration = Duration::from_secs(60);
pub(crate) const HOUR: Duration = Duration::from_secs(3600);
pub(crate) const DAY: Duration = Duration::from_secs(86400);

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

pub(crate) fn letter(key: &str) -> String {
    format!(
        "From: {key}@example.org\nTo: {HELP}\nSubject: Quote {key}\nMessage-ID: <{key}@example.org>\n\n\
         Hello from {key}\n"
    )
}

/// A Butler on the help mailbox that declares what its nodes need. Nodes with no id follow one another, from `n0`.
pub(crate) fn butler(nodes: impl IntoIterator<Item = Value>) -> Value {
    let mut nodes: Vec<_> = nodes.into_iter().collect();
    for position in 0..nodes.len() {
        let has_follower = nodes.get(position + 1).is_some_and(|next| next.get("id").is_none());
        let node = &mut nodes[position];
        if node.get("id").is_none() {
            node["id"] = json!(format!("n{position}"));
            if has_follower {
                let edge = if node["type"] == "guard" { "then" } else { "next" };
                node[edge] = json!(format!("n{}", position + 1));
            }
        }
    }
    let proposes = nodes.iter().any(|node| node["type"] == "draft" || node["type"].as_str().unwrap().contains('.'));
    let reads = nodes.iter().any(|node| node["type"] == "lookup" && node["entity"] != "draft");
    let needed = [("send.propose", proposes), ("mailbox.content.read", reads)].into_iter().filter(|need| need.1);
    json!({
        "apiVersion": "mailda/v1", "kind": "Butler", "metadata": {"name": "test", "owner": "tests"},
        "capabilities": needed.map(|(action,
            _)| json!({"action": action, "resource": format!("mailbox:{HELP}")})).collect::<Vec<_>>(),
        "trigger": {"event": "mail.received", "mailbox": HELP}, "entry": nodes[0]["id"], "nodes": nodes,
    })
}

/// `node`, with these fields added or changed.
pub(crate) fn with(mut node: Value, fields: Value) -> Value {
    node.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    node
}

pub(crate) fn assign(assignee: &str) -> Value {
    json!({"type": "case.assign", "caseId": "${event.case_id}", "assignee": assignee})
}

pub(crate) fn close() -> Value {
    json!({"type": "case.close", "caseId": "${event.case_id}"})
}

pub(crate) fn draft(body: &str) -> Value {
    json!({"type": "draft", "mailboxId": "${event.mailbox_id}", "subject": "Re: ${event.subject}", "body": body,
        "as": "reply"})
}

pub(crate) fn propose() -> Value {
    json!({"type": "mail.send.propose", "draft": "${steps.reply}"})
}

/// Binds what it reads under the entity's own name.
pub(crate) fn lookup(entity: &str) -> Value {
    let id = if entity == "draft" { "${steps.reply.id}".into() } else { format!("${{event.{entity}_id}}") };
    json!({"type": "lookup", "entity": entity, "entityId": id, "as": entity})
}

pub(crate) fn wait(seconds: u64) -> Value {
    json!({"type": "wait", "seconds": seconds})
}

pub(crate) fn bind(name: &str, value: &str) -> Value {
    json!({"type": "transform", "as": name, "value": value})
}

pub(crate) fn foreach(over: &str, max_items: u64, body: &str) -> Value {
    json!({"type": "foreach", "over": over, "as": "item", "maxItems": max_items, "body": body})
}
