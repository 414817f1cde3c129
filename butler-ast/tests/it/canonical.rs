//! The digest moves with the program, and only with it.

use crate::check;
use butler_ast::{Format, v2::KINDS};
use serde_json::{Value, json};

pub(crate) const EVERY_KIND: &str = include_str!("../every-kind.yaml");

fn leaves(value: &Value, pointer: String, found: &mut Vec<String>) {
    match value {
        Value::Object(map) => map.iter().for_each(|(key, member)| leaves(member, format!("{pointer}/{key}"), found)),
        Value::Array(list) => {
            list.iter().enumerate().for_each(|(n, member)| leaves(member, format!("{pointer}/{n}"), found))
        }
        _ => found.push(pointer),
    }
}

#[test]
fn changing_any_leaf_moves_the_digest_or_is_refused() {
    let document = butler_ast::read_value(EVERY_KIND, Format::Yaml).unwrap();
    let original = check(&document).unwrap();
    assert!(
        KINDS
            .iter()
            .filter(|kind| kind.is_in_v1)
            .all(|kind| original.nodes().iter().any(|node| node.kind.name == kind.name))
    );
    let mut pointers = Vec::new();
    leaves(&document, String::new(), &mut pointers);
    for pointer in pointers {
        let changes = match document.pointer(&pointer).unwrap() {
            Value::String(text) => vec![json!(format!("{text}x")), json!("spare"), json!("mailbox")],
            number => vec![json!(number.as_i64().unwrap() + 1)],
        };
        let accepted = changes.into_iter().find_map(|change| {
            let mut changed = document.clone();
            *changed.pointer_mut(&pointer).unwrap() = change;
            check(&changed).ok()
        });
        match accepted {
            Some(changed) => assert_ne!(changed.ast_sha256(), original.ast_sha256(), "{pointer}"),
            None => {
                let is_fixed = ["/apiVersion", "/kind", "/event", "/action", "/type", "/id"]
                    .iter()
                    .any(|key| pointer.ends_with(key));
                assert!(is_fixed, "no change to {pointer} was accepted");
            }
        }
    }
    // What cannot change alone is in the digest because the canonical form is the whole document.
    assert_eq!(serde_json::from_str::<Value>(original.canonical()).unwrap(), document);
}

#[test]
fn key_order_in_a_schema_does_not_move_it() {
    let swapped = EVERY_KIND.replace("{type: string, minLength: 1}", "{minLength: 1, type: string}");
    let [a, b] = [EVERY_KIND, &swapped].map(|source| butler_ast::check(source, Format::Yaml).unwrap());
    assert_eq!(a.ast_sha256(), b.ast_sha256());
    assert_ne!(a.source_sha256(), b.source_sha256());
}
