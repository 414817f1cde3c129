//! A reply waits if it may hold an answer that the mail aimed, or a model's words, however they got there.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

/// Gives the warning on the last reply, or `None` if that left unattended.
fn warning(office: &Office) -> Option<String> {
    office.work();
    let send = office.last_send();
    (standing(&send.send) != "sent").then(|| send.warning.unwrap())
}

fn desk(documents: &[Value]) -> Office {
    let fields = json!({"fields": {"gist": {"type": "text"}, "tier": {"type": "text"}}});
    let office = Office::new().with_profile(fields);
    office.apply(documents);
    office.policy("test", json!({"actor": "test"}), "unattended", None);
    office
}

fn shop_with(site: &TestSite, keys: Value) -> Value {
    let order = with(json!({"method": "GET", "path": "/orders", "input": ["number"]}), keys);
    document("Connector", "shop", json!({"mailboxes": [HELP], "url": site.url, "operations": {"order": order}}))
}

fn ask(number: &str) -> Value {
    json!({"connector.call": {"connector": "shop", "operation": "order", "input": {"number": number}, "as": "order"}})
}

#[test]
fn an_answer_that_the_mail_aimed_waits_unless_it_is_public_or_about_the_correspondent() {
    let site = TestSite::answering(&[(200, r#"{"address": "9 Harbour Road"}"#)]);
    let tells = "${steps.order.address ?? 'nowhere'}";
    for (keys, number, body, waits) in [
        (json!({}), "${event.subject}", tells, true),
        (json!({"method": "POST"}), "${event.subject}", tells, true),
        (json!({"public": true}), "${event.subject}", tells, false),
        (json!({"correspondent": "email"}), "${event.subject}", tells, false),
        (json!({}), "7", tells, false),
        (json!({}), "${event.subject}", "Thanks", false),
    ] {
        let office =
            desk(&[shop_with(&site, keys.clone()), rule("test", json!({}), json!([ask(number), {"reply": body}]))]);
        office.deliver("mira");
        assert_eq!(warning(&office).map(|it| it.contains("`public: true`")), waits.then_some(true), "{keys} {body}");
    }
}

#[test]
fn a_mark_follows_a_value_through_a_field_and_no_other_field() {
    let said =
        json!({"address": "x", "choices": [{"message": {"content": r#"{"text": "x"}"#}, "finish_reason": "stop"}]});
    let site = TestSite::answering(&[(200, &said.to_string())]);
    let summarize = json!({"llm.summarize": {"model": "small", "input": "${event.text}", "as": "said"}});
    let writers = [
        (summarize, "${steps.said.text}", "a model's words"),
        (ask("${event.subject}"), "${steps.order.address ?? ''}", "a service's answer"),
    ];
    for (step, value, why) in writers {
        for (field, by_template) in [("gist", false), ("gist", true), ("tier", false), ("tier", true)] {
            let body = format!("It is ${{event.case.fields.{field} ?? ''}}");
            let reply = if by_template { json!({"template": "echo"}) } else { json!(body) };
            let store = json!([step, {"case.upsert": {"fields": {"gist": value, "tier": "gold"}}}]);
            let office = desk(&[
                shop_with(&site, json!({})),
                small_model(&site.url),
                document("Template", "echo", json!({"mailboxes": [HELP], "body": body})),
                rule("store", json!({"priority": 1, "when": "event.is_new_case"}), store),
                rule("test", json!({}), json!([{"reply": reply}])),
            ]);
            let filed = office.deliver("mira");
            assert_eq!(warning(&office).map(|it| it.contains(why)), (field == "gist").then_some(true), "{reply}");

            office.call::<CaseSet>(json!({"id": filed.case_id, "field": "gist", "value": "A person's words"}));
            office.after(HOUR);
            office.follow_up("mira");
            assert_eq!(warning(&office), None);
        }
    }
}

#[test]
fn a_mark_goes_with_its_field_into_a_merge() {
    let site = TestSite::answering(&[(200, r#"{"address": "x"}"#)]);
    let store = json!([ask("${event.subject}"), {"case.upsert": {"fields": {"gist": "${steps.order.address ?? ''}"}}}]);
    let office = desk(&[
        shop_with(&site, json!({})),
        rule("store", json!({"when": "event.from == 'a@example.org'"}), store),
        rule("test", json!({"when": "not event.is_new_case"}), json!([{"reply": "${event.case.fields.gist ?? ''}"}])),
    ]);
    let [marked, into] = ["a", "b"].map(|key| office.deliver(key));
    office.work();
    office.node.call(CaseMerge::new(marked.case_id, into.case_id)).unwrap();
    office.follow_up("b");
    assert!(warning(&office).unwrap().contains("a service's answer"));
}
