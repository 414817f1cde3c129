//! `mailda/v2`: lowering, defaults and what is pinned.

use butler_ast::{Butler, Finding, Format, Shape, v2};
use serde_json::{Value, json};

fn document(body: Value) -> Value {
    let capabilities = ["mailbox.content.read", "send.propose"]
        .map(|action| json!({"action": action, "resource": "mailbox:a@example.com"}));
    let mut document = json!({
        "apiVersion": "mailda/v2", "kind": "Butler", "metadata": {"name": "test", "owner": "x"},
        "capabilities": capabilities,
        "trigger": {"event": "mail.received", "mailbox": "a@example.com"},
    });
    body.as_object().unwrap().iter().for_each(|(key, value)| document[key] = value.clone());
    document
}

fn check(body: Value) -> Result<Butler, Vec<Finding>> {
    v2::check(&document(body).to_string(), Format::Json)
}

#[test]
fn ids_come_from_places_and_the_canonical_form_checks_to_itself() {
    let butler = check(json!({"steps": [
        {"if": "a", "then": [{"reply": {"template": "t"}}], "else": ["archive"]},
        {"choose": [{"when": "a", "then": ["archive"]}, {"when": "b", "then": ["archive"]}]},
        {"switch": "a", "cases": {"x": ["archive"]}},
        {"foreach": "${a}", "as": "x", "maxItems": 2, "do": [{"id": "named", "wait": "4h"}]},
    ]}))
    .unwrap();
    let ids = Vec::from_iter(butler.nodes().iter().map(|node| &*node.id)).join(" ");
    assert_eq!(
        ids,
        "s1 s1_then_1_text s1_then_1_draft s1_then_1 s1_else_1 s2 s2_when1_1 s2_when2 s2_when2_1 s3 s3_case1_1 s4 named"
    );
    assert_eq!(butler.ast_sha256(), "9714efc924c1b89d97cff208934d2689bd011d8acb5e5ede655288e84195c4a0");
    assert_eq!(v2::check(butler.canonical(), Format::Json).unwrap().canonical(), butler.canonical());
}

#[test]
fn a_short_form_and_a_default_do_not_move_the_digest() {
    let digest = |body| check(body).unwrap().ast_sha256().to_string();
    let short = json!({"steps": [{"label": "x"}, {"wait": "2m"}, "case.close"]});
    let long = json!({"entry": "s1", "nodes": [
        {"id": "s1", "type": "label", "add": ["x"], "next": "s2"},
        {"id": "s2", "type": "wait", "seconds": 120, "working": false, "next": "s3"},
        {"id": "s3", "type": "case.close", "caseId": "${event.case_id}"},
    ]});
    assert_eq!(digest(short), digest(long));
}

#[test]
fn what_is_malformed_is_refused_by_its_code() {
    let trigger = |trigger: Value| json!({"steps": ["archive"], "trigger": trigger});
    let rows = [
        (json!({"steps": ["archive"], "entry": "s1"}), "E_BUTLER_MALFORMED"),
        (json!({"steps": []}), "E_BUTLER_MALFORMED"),
        (trigger(json!({"event": "case.idle", "mailbox": "a@example.com", "for": "1d"})), "E_BUTLER_MALFORMED"),
        (trigger(json!({"event": "manual", "mailbox": "a@example.com", "for": "1d"})), "E_BUTLER_MALFORMED"),
        (trigger(json!({"event": "manual", "mailbox": "a@example.com", "optional": false})), "E_BUTLER_MALFORMED"),
        (json!({"steps": [{"route": "${event.from}"}]}), "E_BUTLER_NODE_MALFORMED"),
        (json!({"steps": [{"reply": {"template": "${event.subject}"}}]}), "E_BUTLER_NODE_MALFORMED"),
        (json!({"steps": [{"reply": {"body": "x", "to": "a@example.org"}}]}), "E_BUTLER_MALFORMED"),
        (json!({"steps": [{"route": "b@example.com"}]}), "E_BUTLER_CAPABILITY_NOT_DECLARED"),
        (json!({"steps": [{"wait": "1d"}], "capabilities": []}), "E_BUTLER_CAPABILITY_NOT_DECLARED"),
    ];
    for (body, code) in rows {
        assert_eq!(check(body.clone()).unwrap_err()[0].code, code, "{body}");
    }
    assert!(butler_ast::check(&document(json!({"steps": ["archive"]})).to_string(), Format::Json).is_err());
}

#[test]
fn the_parameters_that_v2_adds_are_these_and_no_others() {
    let fields = v2::KINDS.iter().flat_map(|kind| kind.fields.iter().map(move |field| (kind, field)));
    let added = Vec::from_iter(
        fields
            .filter(|(kind, field)| field.name != "next" && !(kind.is_in_v1 && field.is_in_v1))
            .map(|(kind, field)| format!("{}/{}", kind.name, field.name)),
    );
    assert_eq!(
        added.join(" "),
        "wait/working stop/handled case.assign/by draft/format draft/cc draft/answers \
         mail.send.propose/wait label/add \
         label/remove \
         case.note/text case.note/notify case.task/title case.task/assignee case.task/due case.upsert/fields \
         case.snooze/for case.snooze/until case.snooze/atMost case.snooze/working \
         wait.until/for wait.until/until wait.until/atMost wait.until/working \
         quarantine/reason route/to template.render/template template.render/with template.render/as \
         mail.forward/contact mail.forward/note mail.forward/wait connector.call/connector connector.call/operation \
         connector.call/target connector.call/input connector.call/once connector.call/optional connector.call/as \
         approval.request/title approval.request/values approval.request/team \
         approval.request/optional approval.request/as sort/sorter sort/as sorter.draft/sorter \
         sorter.draft/template sorter.draft/as llm.classify/model llm.classify/input \
         llm.classify/labels llm.classify/labelsFrom \
         llm.classify/instructions llm.classify/optional llm.classify/as llm.extract/model \
         llm.extract/input llm.extract/schema llm.extract/instructions llm.extract/optional llm.extract/as \
         llm.summarize/model llm.summarize/input llm.summarize/instructions llm.summarize/optional llm.summarize/as \
         llm.draft/model llm.draft/input llm.draft/instructions llm.draft/optional llm.draft/as llm.evaluate/model \
         llm.evaluate/input llm.evaluate/criteria llm.evaluate/optional llm.evaluate/as",
        "Could a stranger's text pick anything through the new parameter? Then it must be `Choice` or `AsWritten`."
    );
}

/// The rows come from the declaration, so a new kind is covered without being listed here.
#[test]
fn every_field_that_names_a_service_needs_its_capability() {
    let mut checked = 0;
    for kind in v2::KINDS {
        let mut node = json!({"id": "n", "type": kind.name});
        let mut named: Vec<v2::Service> = Vec::new();
        for field in kind.fields {
            node[field.name] = match field.shape {
                Shape::Template | Shape::Name | Shape::Reference | Shape::References => json!("x"),
                Shape::Descriptions => json!({"a": "A.", "b": "B."}),
                Shape::Schema => json!({"type": "object"}),
                _ => continue,
            };
            let service = if field.name == "cc" { "contact" } else { field.name };
            named.extend(v2::Service::ALL.iter().filter(|known| known.as_str() == service));
        }
        if named.is_empty() {
            continue;
        }
        let findings = check(json!({"entry": "n", "nodes": [node]})).expect_err(kind.name);
        for service in named {
            let line = format!("{{action: {}, resource: \"{}:x\"}}", service.action(), service.as_str());
            assert!(findings.iter().any(|finding| finding.fix.contains(&line)), "{}: {findings:?}", kind.name);
            checked += 1;
        }
    }
    assert!(checked >= 8, "{checked}");
}

/// The file is only ever added to.
#[test]
fn a_released_document_keeps_its_digest_and_its_cost() {
    let pinned: Vec<Value> = serde_json::from_str(include_str!("../v2-pinned.json")).unwrap();
    assert!(pinned.len() >= 17);
    for pin in pinned {
        let butler = v2::check(pin["source"].as_str().unwrap(), Format::Yaml).unwrap();
        assert_eq!(json!([butler.cost(), butler.ast_sha256()]), json!([pin["cost"], pin["ast_sha256"]]), "{pin}");
    }
}
