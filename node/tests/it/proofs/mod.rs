//! Proofs of a whole desk. The search for a false proof is in `mailda-proofs`.

mod changes;
mod channels;
mod findings;
mod keeping;
mod limits;
mod promises;
mod shops;

use crate::support::*;
use mailda::{
    ProveOptions,
    contract::{SourceFile, response::Proof},
};
use serde_json::{Value, json};

const NEW: &str = "event.is_new_case and not event.is_automated";
const LEGAL: &str = "event.text matches '(?i)lawyer|lawsuit'";
const UNATTENDED: &str = "any(outcome.replies, it.unattended)";

fn promise(when: &str, never: &str) -> Value {
    document("Promise", "promised", json!({"mailbox": HELP, "when": when, "never": never}))
}

fn unattended(butler: &str) -> Value {
    let policy = json!({"apiVersion": "mailda/v1", "when": {"actor": butler}, "outcome": "unattended"});
    document("Policy", butler, policy)
}

fn thanks(priority: u32) -> Value {
    rule("thanks", json!({"when": NEW, "priority": priority}), json!([{"reply": "Thank you."}]))
}

/// Answers all new mail unattended, but for what `legal` takes first.
fn screened_by(formula: &str) -> Vec<Value> {
    let screen = rule("legal", json!({"when": formula, "priority": 10}), json!([{"stop": {"handled": true}}]));
    vec![screen, thanks(100), unattended("thanks")]
}

/// With the mailboxes and services that they may use.
fn whole(documents: &[Value]) -> Vec<Value> {
    let fields = json!({"order": {"type": "text"}});
    let targets = json!({"gold": {"first_answer": "1h", "next_answer": "2h", "close": "9h"}});
    let setting = [
        document("Mailbox", HELP, json!({"members": [ADMIN, ANA, BEN], "fields": fields, "targets": targets})),
        document("Mailbox", BILLING, json!({"members": [ADMIN]})),
        shop("https://shop.example.com"),
        small_model("https://model.example.com"),
    ];
    [&setting, documents].concat()
}

fn files(documents: &[Value]) -> Vec<SourceFile> {
    serde_json::from_value(as_files(&whole(documents))).unwrap()
}

fn prove(documents: &[Value]) -> Proof {
    mailda::prove(&files(documents), &ProveOptions::default()).unwrap()
}

fn saved(documents: &[Value]) -> Folder {
    let folder = Folder::on_sqlite();
    files(documents).iter().for_each(|file| std::fs::write(folder.path().join(&file.name), &file.text).unwrap());
    folder
}
