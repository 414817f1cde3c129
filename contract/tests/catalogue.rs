//! The catalogue's own consistency.
#![allow(clippy::unwrap_used)]

use contract::{API_PREFIX, CATALOGUE, Command, openapi, request::SendCompose};
use runtime_ids::{CaseId, MailboxId};
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn request_schema(document: &Value, name: &str) -> Value {
    document["paths"][format!("{API_PREFIX}{name}")]["post"]["requestBody"]["content"]["application/json"]["schema"]
        .clone()
}

#[test]
fn a_minted_case_id_passes_the_contract_and_another_type_does_not() {
    let schema = jsonschema::validator_for(&request_schema(&openapi(), "send.compose")).unwrap();
    for (case, passes) in [(json!(CaseId::mint()), true), (json!(MailboxId::mint()), false)] {
        let request = json!({"mailboxId": MailboxId::mint(), "caseId": case, "senderIdentityId": "any shape at all"});
        assert_eq!(schema.is_valid(&request), passes);
        assert_eq!(serde_json::from_value::<SendCompose>(request).is_ok(), passes);
    }
}

#[test]
fn the_parameters_are_the_keys_of_the_request() {
    let document = openapi();
    assert_eq!(document["paths"].as_object().unwrap().len(), CATALOGUE.len());
    for command in CATALOGUE {
        let schema = request_schema(&document, command.name);
        let keys: BTreeSet<_> =
            schema["properties"].as_object().into_iter().flatten().map(|(key, _)| key.clone()).collect();
        assert_eq!(keys, command.parameters.iter().map(|parameter| parameter.key()).collect(), "{}", command.name);
    }
}

#[test]
fn text_becomes_a_request_by_the_input_of_each_parameter() {
    let read = |name, fields: &[(&str, &str)]| {
        Command::named(name)
            .unwrap()
            .request_from_text(fields.iter().map(|(key, text)| (key.to_string(), text.to_string())))
    };
    assert_eq!(read("org.set", &[("key", "1"), ("value", "[1]")]).unwrap(), json!({"key": "1", "value": [1]}));
    assert_eq!(read("send.compose", &[("to", "a"), ("to", "b")]).unwrap(), json!({"to": ["a", "b"]}));
    assert!(read("run.list", &[("stat", "x")]).unwrap_err().what.contains("Did you mean `state`?"));
    assert!(read("run.list", &[("limit", "1"), ("limit", "2")]).unwrap_err().what.contains("twice"));
}
