//! A service calls a hook about a case.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use mailda::contract::{request::*, response::Delivery};
use proptest::prelude::*;
use serde_json::{Value, json};

const KEY: &str = "the hook's key";
const SHIPPED: &str = r#"{"order": {"number": 4471, "email": "Mira@example.org"}, "carrier": "Quokka Post"}"#;

fn secret() -> String {
    format!("whsec_{}", STANDARD.encode(KEY))
}

fn on_hook(name: &str, hook: &str, steps: Value) -> Value {
    let mut butler = rule(name, json!({"event": "hook", "connector": "shop", "hook": hook}), steps);
    let line = json!({"action": "connector.use", "resource": "connector:shop"});
    butler["capabilities"].as_array_mut().unwrap().push(line);
    butler
}

/// A case's `order` is its first message's text.
fn office(more: Value, steps: Value) -> Office {
    let hook = with(json!({"secret": "hook", "find": {"field": "order", "by": "order.number"}}), more);
    let office = Office::new().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    office.call::<SecretSet>(json!({"name": "hook", "value": secret()}));
    office.apply(&[
        document("Connector", "shop", json!({"mailboxes": [HELP], "hooks": {"shipped": hook, "lost": hook}})),
        rule("file", json!({}), json!([{"case.upsert": {"fields": {"order": "${trim(event.text)}"}}}])),
        on_hook("test", "shipped", steps),
        on_hook("other", "lost", json!([{"case.note": "Lost."}])),
    ]);
    office.unattended()
}

fn noting() -> Office {
    office(json!({}), json!([{"case.note": "${event.hook} by ${event.payload.carrier ?? '?'}"}]))
}

fn order(office: &Office, key: &str, number: &str) -> Delivery {
    office.clock.advance(MINUTE);
    office.receive(key, "", number)
}

fn ship(office: &Office) -> bool {
    let taken = office.node.call(ConnectorHook::new("shop", "shipped", SHIPPED)).unwrap();
    office.work();
    taken.matched
}

fn post(server: &Server, headers: &[(&str, &str)], body: &str) -> Answer {
    http("POST", &format!("{}/hooks/shop/shipped", server.http), headers, body)
}

/// `body` is sent with the signature of `signed`, made so many seconds ago.
fn post_signed(server: &Server, id: &str, age: i64, signed: &str, body: &str) -> Answer {
    let time = (std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 - age).to_string();
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(KEY.as_bytes()).unwrap().chain_update(format!("{id}.{time}.{signed}"));
    let signature = format!("v1,b2xk v1,{}", STANDARD.encode(mac.finalize().into_bytes()));
    post(server, &[("webhook-id", id), ("webhook-timestamp", &time), ("webhook-signature", &signature)], body)
}

#[test]
fn a_call_starts_its_own_butlers_on_the_newest_case_with_just_that_value() {
    let office = noting();
    assert!(!ship(&office));
    let cases = ["4471", "4471", "44710", "4471 and 12"].map(|number| order(&office, "mira", number));
    assert!(ship(&office));
    assert_eq!(cases.map(|case| office.notes(&case).concat()), ["", "shop.shipped by Quokka Post", "", ""]);
}

#[test]
fn what_is_unsigned_stale_huge_deep_or_no_object_is_refused_and_changes_nothing() {
    let office = noting();
    order(&office, "mira", "4471");
    let server = office.serve("");
    let about_the_case = |more: &str| format!(r#"{{"order": {{"number": 4471}}, "more": {more}}}"#);
    let deep = about_the_case(&("[".repeat(50_000) + &"]".repeat(50_000)));
    let signed = |body: &str| post_signed(&server, "a", 0, body, body).status;
    let bearer = format!("Bearer {}", secret());
    let statuses = [
        post(&server, &[], SHIPPED).status,
        post(&server, &[("Authorization", "Bearer ")], SHIPPED).status,
        post(&server, &[("Authorization", &format!("Bearer {}", office.token(ADMIN)))], SHIPPED).status,
        post_signed(&server, "a", 0, "{}", SHIPPED).status,
        post_signed(&server, "a", 600, SHIPPED, SHIPPED).status,
        post_signed(&server, "a", -600, SHIPPED, SHIPPED).status,
        signed(&deep),
        signed("order=4471"),
        signed("[4471]"),
        http("POST", &format!("{}/hooks/shop/absent", server.http), &[("Authorization", &bearer)], SHIPPED).status,
    ];
    assert_eq!(statuses, [401, 401, 401, 401, 401, 401, 422, 422, 422, 404]);
    // These are refused before their bodies come.
    let unread = [("", 1000), (&bearer, budgets::HOOK_MAX_BODY_BYTES.size() + 1)].map(|(bearer, length)| {
        let headers = format!("Host: x\r\nAuthorization: {bearer}\r\nContent-Length: {length}");
        server.begin_http(format!("POST /hooks/shop/shipped HTTP/1.1\r\n{headers}\r\n\r\n")).status()
    });
    assert_eq!(unread, [401, 413]);
    assert_eq!(office.database().column("SELECT count(*) FROM hook_calls"), ["0"]);
}

#[test]
fn a_call_outlives_a_kill_and_a_repeat_is_taken_once() {
    let office = noting();
    let filed = order(&office, "mira", "4471");
    let bearer = format!("Bearer {}", secret());
    let repeats = [(); 2].map(|()| {
        let server = office.serve("");
        let signed = |id| post_signed(&server, id, 0, SHIPPED, SHIPPED);
        [signed("a"), signed("b"), post(&server, &[("Authorization", &bearer)], SHIPPED)].map(|answer| answer.body)
    });
    let answers = [false, true].map(|repeat| [(); 3].map(|()| json!({"matched": true, "repeat": repeat}).to_string()));
    assert_eq!(repeats, answers);
    office.after(HOUR);
    assert_eq!(office.notes(&filed).len(), 3);
}

#[test]
fn a_call_is_no_repeat_of_one_that_should_have_been_forgotten() {
    let office = noting();
    let filed = order(&office, "mira", "4471");
    let (server, bearer) = (office.serve(""), format!("Bearer {}", secret()));
    for count in 1..=2 {
        post(&server, &[("Authorization", &bearer)], SHIPPED);
        eventually("the Butler has run", || office.notes(&filed).len() == count);
        office.database().run("UPDATE hook_calls SET received_at = 0");
    }
}

#[test]
fn calls_that_a_kill_cuts_short_are_each_taken_once_when_the_service_repeats_them() {
    let office = noting();
    let filed = order(&office, "mira", "4471");
    let begin = |server: &Server, id: usize| {
        let headers =
            format!("Authorization: Bearer {}\r\nwebhook-id: {id}\r\nContent-Length: {}", secret(), SHIPPED.len());
        server.begin_http(format!("POST /hooks/shop/shipped HTTP/1.1\r\nHost: x\r\n{headers}\r\n\r\n{SHIPPED}"))
    };
    let mut unanswered = Vec::from_iter(0..20);
    for answers in [1, 3, 2, 5, 9] {
        let server = office.serve("");
        let mut calls = Vec::from_iter(unanswered.iter().take(answers + 4).map(|id| begin(&server, *id)));
        assert!(calls[..answers].iter_mut().all(|call| call.status() == 200));
        drop(server);
        unanswered.drain(..answers);
    }
    office.after(HOUR);
    assert_eq!(office.notes(&filed).len(), 20);
}

#[test]
fn a_damaged_payload_is_taken_or_refused() {
    let note = "${event.payload.carrier ?? ''} ${add_days(event.payload.day ?? '', 1) ?? ''}";
    let office = office(json!({"correspondent": "order.email"}), json!([{"case.note": note}]));
    order(&office, "mira", "4471");
    let more = json!({"day": "2026-03-04", "items": [{"cents": 1.5}, [[]]]});
    let whole = with(serde_json::from_str(SHIPPED).unwrap(), more);
    let of_values = altered(vec![whole.clone()]).prop_map(|payload| payload.to_string());
    proptest!(fuzzed(100), |(payload in prop_oneof![of_values, damaged(vec![whole.to_string()])])| {
        prop_assert!(is_answered(office.node.call(ConnectorHook::new("shop", "shipped", payload))));
        office.work();
    });
    assert!(office.call::<RunList>(json!({"state": "finished"})).items.len() > 10);
}

#[test]
fn a_reply_with_part_of_a_payload_goes_unattended_only_to_whom_it_is_about() {
    let (telling, plain) = ("With ${event.payload.carrier ?? 'us'}", "It has shipped.");
    let named = json!({"correspondent": "order.email"});
    for (more, writer, body, wanted) in [
        (&named, "mira", telling, 1),
        (&named, "noah", telling, 0),
        (&json!({}), "mira", telling, 0),
        (&named, "noah", plain, 1),
    ] {
        let office = office(more.clone(), json!([{"reply": body}]));
        order(&office, writer, "4471");
        ship(&office);
        assert_eq!(
            (office.offered().len(), office.last_send().warning.is_some()),
            (wanted, wanted == 0),
            "{writer} {more}"
        );
    }
}

#[test]
fn a_stranger_who_names_an_order_does_not_draw_its_calls_away() {
    let office = office(json!({"correspondent": "order.email"}), json!([{"case.note": "Shipped."}]));
    let cases = ["mira", "noah"].map(|writer| order(&office, writer, "4471"));
    ship(&office);
    assert_eq!(cases.map(|case| office.notes(&case).len()), [1, 0]);
}

#[test]
fn a_payload_is_encrypted_and_is_erased_with_its_case() {
    let office = office(json!({}), json!(["archive"]));
    let filed = order(&office, "mira", "4471");
    ship(&office);
    let kept = || office.database().column("SELECT count(*) FROM hook_calls").concat();
    assert!(kept() == "1" && !office.stored_text().contains("Quokka"));
    office.call::<CaseErase>(json!({"id": filed.case_id, "yes": true}));
    assert_eq!((kept(), ship(&office)), ("0".into(), false));
}

#[test]
fn a_butler_needs_the_connector_and_a_hook_that_exists_and_cannot_trust_a_payload() {
    let trigger = json!({"event": "hook", "connector": "shop", "hook": "shipped"});
    assert_eq!(drawn(&rule("test", trigger, json!(["archive"]))), "CAPABILITY_NOT_DECLARED");
    assert_eq!(drawn(&on_hook("test", "shipped", json!([{"label": "${event.payload.a ?? 'x'}"}]))), "UNTRUSTED_SINK");
    assert_eq!(drawn(&rule("test", json!({"event": "hook"}), json!(["archive"]))), "MALFORMED");
    let said = format!("{:?}", noting().try_to_apply(&[on_hook("test", "shiped", json!(["archive"]))]));
    assert!(said.contains("Did you mean `shipped`"), "{said}");
}
