//! The desk that the benchmarks run.

use super::load::MAILBOX;
use crate::Result;
use serde_json::{Value, json};
use std::{fs, path::Path};

pub(super) const USUAL_COUNT: usize = 10;

/// Writes so many rules of `mailda/v2`. The last assigns and acknowledges, and each other looks for a word that no
/// message has.
pub(super) fn write(folder: &Path, count: usize) -> Result {
    let acknowledge = json!([{"case.assign": {"assignee": "${org.rota.on_call}"}}, {"reply": "Thank you."}]);
    let last = rule("acknowledge", 200, "event.is_new_case and not event.is_automated", acknowledge);
    let others = (1..count).map(|number| {
        let when = format!("event.subject icontains 'word {number}.'");
        rule(&format!("word-{number}"), 100, &when, json!([{"label": {"add": ["found"]}}]))
    });
    for (number, rule) in others.chain([last]).enumerate() {
        fs::write(folder.join(format!("{number}.json")), rule.to_string())?;
    }
    Ok(())
}

fn rule(name: &str, priority: u32, when: &str, steps: Value) -> Value {
    let capability = |action| json!({"action": action, "resource": format!("mailbox:{MAILBOX}")});
    json!({
        "apiVersion": "mailda/v2", "kind": "Butler", "metadata": {"name": name, "owner": "bench"},
        "capabilities": [capability("mailbox.content.read"), capability("send.propose")],
        "trigger": {"event": "mail.received", "mailbox": MAILBOX, "priority": priority, "when": when},
        "steps": steps,
    })
}
