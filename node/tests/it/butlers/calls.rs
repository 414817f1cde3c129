//! Connectors: what is sent, what is made of each answer, and what a crash or a hang can do.

use crate::support::*;
use mailda::contract::{RunState, request::*};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::Arc;

const TOKEN: &str = "s3cret/token";

fn calling(site: &TestSite, steps: Value) -> Office {
    Office::ruled_by(&[shop(&site.url), rule("test", json!({}), steps)])
}

fn set_secret(office: &Office, name: &str, value: &str) {
    office.call::<SecretSet>(json!({"name": name, "value": value}));
}

#[test]
fn text_stays_text_in_the_path_the_query_and_the_body() {
    let site = TestSite::answering(&[(200, r#"{"total": 49.90, "n": 7, "big": 18446744073709551616}"#)]);
    let office = calling(
        &site,
        json!([look_up(), {"case.note": "${steps.answer.total} ${steps.answer.n + 1} ${steps.answer.big}"},
            refund("7")]),
    );
    let run = office.settle("a&email=x \"}", "../%2e?x#ü");
    let asked = site.asked.lock().clone();
    assert_eq!(
        asked[0].target,
        "/api/orders/..%2F%252e%3Fx%23%C3%BC?v=2&email=mira%40example.org&q=a%26email%3Dx%20%22%7D"
    );
    assert_eq!(
        (&*asked[1].target, asked[1].json()),
        ("/api/orders/7/refunds?v=2", json!({"why": {"by": "mailda", "text": "a&email=x \"}"}}))
    );
    assert_eq!((run.steps[1].outcome.as_deref(), asked.len()), (Some("noted `49.90 8 18446744073709551616`"), 2));
    assert_ne!(asked[0].headers["idempotency-key"], asked[1].headers["idempotency-key"]);
    for segment in ["..", ".", " "] {
        assert_eq!((standing(&office.settle("x", segment).run), site.count()), ("refused: parameter_unfit".into(), 2));
    }
}

#[test]
fn each_answer_is_tried_again_or_not_by_whether_that_is_safe() {
    let (huge, deep, most) =
        ("1".repeat(300_000), "[".repeat(5000) + &"]".repeat(5000), budgets::CALL_MAX_ATTEMPTS.size());
    let endless = format!("HTTP/1.1 200 OK\r\n\r\n{huge}");
    let (unknown, unreadable, unavailable) =
        (("outcome_unknown", 1), ("answer_unreadable", 1), ("service_unavailable", most));
    let rows = [
        ((200, "{}"), ("", 1), ("", 1)),
        ((204, ""), ("", 1), ("", 1)),
        ((0, "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\n\r\nok"), ("", 1), ("", 1)),
        ((404, "{}"), ("", 1), ("call_failed", 1)),
        ((401, "{}"), ("call_failed", 1), ("call_failed", 1)),
        (
            (0, "HTTP/1.1 307 X\r\nLocation: /elsewhere\r\nContent-Length: 0\r\n\r\n"),
            ("call_failed", 1),
            ("call_failed", 1),
        ),
        ((429, ""), unavailable, unavailable),
        ((503, ""), unavailable, unavailable),
        ((500, ""), unavailable, unknown),
        ((0, ""), unavailable, unknown),
        ((0, "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\ncut"), unavailable, unknown),
        ((200, "<html>"), unreadable, unknown),
        ((200, &huge), unreadable, unknown),
        ((0, &endless), unreadable, unknown),
        ((200, &deep), unreadable, unknown),
    ];
    let office = Office::new();
    for (answer, of_a_get, of_a_post) in rows {
        for (step, wanted) in [(look_up(), of_a_get), (refund("7"), of_a_post)] {
            let site = TestSite::answering(&[answer]);
            office.apply(&[shop(&site.url), rule("test", json!({}), json!([step]))]);
            let run = office.settle("x", "7");
            assert_eq!(
                (run.run.reason.as_deref().unwrap_or_default(), site.count()),
                wanted,
                "{} {:.60}",
                answer.0,
                answer.1
            );
            assert!(run.calls[0].attempts.len() == wanted.1 && run.cost_spent <= run.cost_predicted);
        }
    }
}

#[test]
fn a_call_that_never_left_is_tried_again_and_a_service_may_say_when() {
    let closed = format!("http://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let office = Office::ruled_by(&[shop(&closed), rule("test", json!({}), json!([refund("7")]))]);
    let filed = office.deliver("mira");
    office.work();
    let site =
        TestSite::answering(&[(0, "HTTP/1.1 429 X\r\nRetry-After: 600\r\nContent-Length: 0\r\n\r\n"), (200, "{}")]);
    office.apply(&[shop(&site.url)]);
    let counts = [MINUTE, MINUTE * 9, MINUTE].map(|time| {
        office.after(time);
        site.count()
    });
    assert_eq!((counts, office.run(&filed).run.state), ([1, 1, 2], RunState::Finished));
}

#[test]
fn an_optional_call_binds_null_unless_it_may_have_happened() {
    let note = json!({"case.note": "${steps.answer.id ?? 'none'}"});
    for (status, fate) in [(400, "finished"), (500, "refused: outcome_unknown")] {
        let office = calling(&TestSite::answering(&[(status, "{}")]), json!([optional(refund("7")), note]));
        assert_eq!(standing(&office.settle("x", "x").run), fate);
    }
    let careless = |steps| drawn(&rule("test", json!({}), json!([optional(refund("7")), steps])));
    let read = json!({"case.note": "${steps.answer.id}"});
    assert_eq!([careless(read.clone()), careless(json!({"if": "steps.answer", "then": [read]}))], ["W_MAYBE_NULL", ""]);
    let read = json!({"case.note": "${steps.answer.status}"});
    for test in
        ["steps.answer.status ?? false", "(steps.answer['n'] ?? 0) > 0", "true and (steps.answer.a ?? '') == 'x'"]
    {
        assert_eq!(careless(json!({"if": test, "then": [read]})), "", "{test}");
    }
    assert_eq!(careless(json!({"if": "event.from ?? steps.answer.status", "then": ["archive"]})), "W_MAYBE_NULL");
}

#[test]
fn a_retry_keeps_the_key_and_what_was_answered_is_not_asked_again() {
    let site = TestSite::answering(&[(200, "{}"), (500, ""), (200, "{}")]);
    let office = calling(&site, json!([look_up(), refund("7"), {"wait": "1d"}, "archive"]));
    let id = office.settle("x", "7").run.id;
    office.node.call(RunRetry::new(id)).unwrap();
    (0..2).for_each(|_| office.after(DAY));
    let keys = Vec::from_iter(site.asked.lock().iter().map(|asked| asked.headers["idempotency-key"].clone()));
    assert_eq!(
        (keys, office.node.call(RunShow::new(id)).unwrap().run.state),
        ([1, 2, 2].map(|n| format!("{id}-{n}")).into(), RunState::Finished)
    );
}

/// A store that cannot record the answer is left as a kill during the call, or just after it, would leave it.
#[test]
fn a_crash_repeats_only_what_is_safe_to_repeat() {
    for (step, wanted) in [(look_up(), ("finished", 2)), (refund("7"), ("refused: outcome_unknown", 1))] {
        let site = TestSite::answering(&[(200, "{}")]);
        let office = calling(&site, json!([step]));
        let filed = office.deliver("mira");
        office.refuse("UPDATE", "calls", "NEW.is_in_flight = 1");
        office.work();
        assert_eq!(site.count(), 0, "it left before it was recorded");
        office.relent("calls");
        office.refuse("INSERT", "journal", "NEW.step > 1");
        office.clock.advance(DAY);
        assert!(office.node.work().is_err());
        office.relent("journal");
        let office = office.reopen();
        office.after(HOUR);
        let run = office.run(&filed);
        assert_eq!(((&*standing(&run.run), site.count()), run.calls[0].attempts.len()), (wanted, wanted.1));
    }
}

#[test]
fn a_service_that_hangs_delays_neither_intake_nor_another_connector() {
    let gate = Arc::new(Mutex::new(()));
    let (shut, passage) = (gate.lock(), gate.clone());
    let (slow, quick) = (
        TestSite::start(move |_| {
            drop(passage.lock());
            (200, "{}".into())
        }),
        TestSite::answering(&[(200, "{}")]),
    );
    let chat = document(
        "Connector",
        "chat",
        json!({"mailboxes": [HELP], "url": quick.url, "operations": {"post": {"method": "POST"}}}),
    );
    let post = rule(
        "post",
        json!({"when": "event.from == 'last@example.org'", "priority": 1}),
        json!([{"connector.call": {"connector": "chat", "operation": "post"}}]),
    );
    let office = Office::ruled_by(&[
        with(shop(&slow.url), json!({"timeout_seconds": 600})),
        chat,
        post,
        rule("test", json!({}), json!([refund("7")])),
    ]);
    let server = office.serve("");
    let mut client = Client::greeting(&server.lmtp, "LHLO");
    assert!((0..20).all(|key| client.deliver(&key.to_string()) == 250) && client.deliver("last") == 250);
    let most = budgets::CALL_MAX_AT_ONCE_PER_SERVICE.size();
    eventually("the other connector is called", || quick.count() == 1 && slow.count() == most);
    drop(shut);
    eventually("each is called once", || office.call::<RunList>(json!({"state": "finished"})).items.len() == 22);
    assert_eq!(slow.count(), 21);
}

#[test]
fn later_butlers_wait_for_a_call() {
    let site = TestSite::answering(&[(503, ""), (200, r#"{"spam": true}"#)]);
    let first = rule(
        "first",
        json!({"priority": 1}),
        json!([look_up(), {"if": "steps.answer.spam", "then": [{"quarantine": "x"}]}]),
    );
    let office = Office::ruled_by(&[shop(&site.url), first, rule("second", json!({}), json!([{"reply": "x"}]))]);
    let filed = office.deliver("mira");
    (0..2).for_each(|_| office.after(MINUTE));
    let shown = office.node.call(MessageShow::new(filed.message_id)).unwrap();
    assert_eq!(
        (shown.runs.len(), shown.notes.concat()),
        (1, "second started no run, because the case was in quarantine.".into())
    );
}

#[test]
fn later_butlers_do_not_wait_for_one_that_is_paused() {
    let first = rule("first", json!({"priority": 1}), json!([look_up()]));
    let office = Office::ruled_by(&[
        shop(&TestSite::answering(&[(503, "")]).url),
        first,
        rule("second", json!({}), json!([{"label": "x"}])),
    ]);
    let filed = office.deliver("mira");
    let labels = || {
        office.work();
        office.case(&filed).case.labels.len()
    };
    let before = labels();
    office.node.call(ButlerPause::new("first")).unwrap();
    assert_eq!((before, labels()), (0, 1));
}

#[test]
fn a_secret_is_sent_and_is_nowhere_else() {
    let rows = [
        (json!({"bearer": "token"}), "authorization", format!("Bearer {TOKEN}")),
        (json!({"basic": "token"}), "authorization", "Basic czNjcmV0L3Rva2Vu".into()),
        (json!({"header": {"name": "X-Key", "secret": "token"}}), "x-key", TOKEN.into()),
    ];
    for (auth, header, sent) in rows {
        let site = TestSite::start(|asked| {
            (
                if asked.body.is_empty() { 200 } else { 401 },
                json!([asked.headers, asked.target.split('?').next()]).to_string().replace('/', "\\/"),
            )
        });
        let office = Office::new();
        set_secret(&office, "token", TOKEN);
        set_secret(&office, "place", &format!("{}/hooks/h1dden-part", site.url));
        let steps = json!([look_up(), {"case.note": format!("${{steps.answer[0]['{header}'] ?? ''}}")}, refund("7")]);
        office.apply(&[
            with(shop(""), json!({"auth": auth, "url": {"secret": "place"}})),
            rule("test", json!({}), steps),
        ]);
        let run = office.settle("x", "7");
        assert_eq!((&site.asked.lock()[0].headers[header], standing(&run.run)), (&sent, "refused: call_failed".into()));
        let tried = office.attempt::<ConnectorTry>(
            ADMIN,
            json!({"name": "shop", "operation": "refund", "params": ["number=1", "why.text=x"]}),
        );
        let all = format!("{run:?} {tried:?} {:?} {}", office.node.call(DocumentExport::new()), office.stored_text());
        assert!(
            all.contains("[secret]") && !["s3cret", "czNjcmV0", "h1dden"].iter().any(|part| all.contains(part)),
            "{run:?}"
        );
    }
}

#[test]
fn a_webhook_is_signed_as_the_standard_says() {
    use base64::{Engine, engine::general_purpose::STANDARD};
    use hmac::{Hmac, KeyInit, Mac};
    let (site, office) = (TestSite::answering(&[(200, "{}")]), Office::new());
    set_secret(&office, "key", &format!("whsec_{}", STANDARD.encode("a key")));
    office.apply(&[
        with(shop(&site.url), json!({"auth": {"sign": "key"}})),
        rule("test", json!({}), json!([refund("7")])),
    ]);
    office.settle("x", "x");
    let Asked { headers, body, .. } = site.asked.lock().remove(0);
    let signed = format!("{}.{}.{body}", headers["webhook-id"], headers["webhook-timestamp"]);
    let mac = Hmac::<sha2::Sha256>::new_from_slice(b"a key").unwrap().chain_update(signed).finalize().into_bytes();
    assert_eq!(headers["webhook-signature"], format!("v1,{}", STANDARD.encode(mac)));
}

#[test]
fn a_parameter_must_be_on_its_own_side() {
    let (office, good) = (Office::new(), shop("https://shop.example"));
    let words = |documents: &[Value]| format!("{:?}", office.try_to_apply(documents).unwrap_err());
    let smuggler = json!([{"connector.call": {"connector": "shop", "operation": "refund",
        "input": {"number": "${event.subject}", "why.text": "x"}}}]);
    assert!(words(&[good.clone(), rule("test", json!({}), smuggler)]).contains("takes `number` as `target`"));
    assert!(words(&[rule("test", json!({}), json!([refund("7")]))]).contains("service_not_listed"));
    let operation = |operation| with(good.clone(), json!({"operations": {"x": operation}}));
    for (mistake, fault) in [
        (
            operation(json!({"method": "POST", "path": "/{n}", "input": ["n"], "correspondent": "e"})),
            "must be a `target`",
        ),
        (operation(json!({"method": "GET", "path": "/{n}", "input": ["n"]})), "must be a `target`"),
        (operation(json!({"method": "GET", "path": "/{n}"})), "is no parameter"),
        (operation(json!({"method": "GET", "path": "/a?b"})), "leaves the query"),
        (operation(json!({"method": "POST", "input": ["a"], "target": ["a.b"]})), "lies inside another"),
        (operation(json!({"method": "GET", "input": ["e"], "correspondent": "e"})), "named twice"),
        (shop("http://shop.example"), "insecure: true"),
        (shop("https://me:pass@shop.example"), "belong in a secret"),
        (with(good.clone(), json!({"auth": {"header": {"name": "a\r\nb", "secret": "x"}}})), "cannot name a header"),
    ] {
        assert!(words(&[mistake]).contains(fault), "{fault}");
    }
}

#[test]
fn a_call_is_not_made_once_its_authority_is_gone_or_while_its_butler_is_paused() {
    let site = TestSite::answering(&[(200, "{}")]);
    let office = calling(&site, json!([refund("7")]));
    let filed = office.deliver("mira");
    office.node.call(ButlerPause::new("test")).unwrap();
    office.after(DAY);
    office.node.call(ButlerResume::new("test")).unwrap();
    office.revoke("test", "mailbox.content.read", HELP);
    office.work();
    assert_eq!((standing(&office.run(&filed).run), site.count()), ("refused: butler_not_granted".into(), 0));
}

#[test]
fn a_simulation_calls_only_when_told_to_and_then_only_gets() {
    let site = TestSite::answering(&[(200, "{}")]);
    let office = Office::new();
    office.deliver("mira");
    let documents = as_files(&[shop(&site.url), rule("test", json!({}), json!([optional(look_up()), refund("7")]))]);
    for (live, calls) in [(false, 0), (true, 1)] {
        let tried = office.call::<DeskBacktest>(json!({"documents": documents, "live": live}));
        assert!(tried.summary[0].outcome.starts_with("refused: not_simulated") && site.count() == calls, "{tried:?}");
    }
}
