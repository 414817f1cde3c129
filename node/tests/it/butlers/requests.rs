//! How a Connector's request is written: forms, headers, queries, escaping and OAuth.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

/// A Butler posts the subject as each of the operation's inputs.
fn posting(site: &TestSite, keys: Value, operation: Value) -> Office {
    let names = operation["input"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let input = Value::from_iter(names.map(|name| (name, "${event.subject}")));
    let operations = json!({"post": with(json!({"method": "POST"}), operation.clone())});
    let chat = with(json!({"mailboxes": [HELP], "url": site.url, "operations": operations}), keys);
    let step = json!({"connector.call": {"connector": "chat", "operation": "post", "input": input}});
    let office = Office::new();
    office.call::<SecretSet>(json!({"name": "client", "value": "s3cret&more"}));
    office.apply(&[document("Connector", "chat", chat), rule("test", json!({}), json!([step]))]);
    office
}

fn sent(keys: Value, operation: Value, subject: &str) -> Asked {
    let site = TestSite::answering(&[(200, "{}")]);
    posting(&site, keys, operation).settle(subject, "x");
    site.asked.lock().remove(0)
}

#[test]
fn a_form_nests_its_names_and_its_values_stay_text() {
    let operation = json!({"input": ["metadata.why", "to"], "query": ["to"], "headers": {"x-b": "3"},
        "fixed": {"amount": 500, "items.0.price": "p", "items.1.price": "q", "expand": ["charge"]}});
    let keys = json!({"encoding": "form", "headers": {"X-A": "1", "X-B": "2"}});
    let Asked { target, body, headers } = sent(keys, operation, "a&amount=9 ü");
    let text = "a%26amount%3D9%20%C3%BC";
    assert_eq!(body, format!("amount=500&expand[0]=charge&items[0][price]=p&items[1][price]=q&metadata[why]={text}"));
    assert_eq!(
        [&target, &headers["content-type"], &headers["x-a"], &headers["x-b"]],
        [&format!("/?to={text}"), "application/x-www-form-urlencoded", "1", "3"]
    );
}

#[test]
fn numbers_that_count_from_0_make_a_list_in_json_too() {
    let asked = sent(json!({}), json!({"input": ["blocks.0.text", "years.2026"]}), "x");
    assert_eq!(asked.json(), json!({"blocks": [{"text": "x"}], "years": {"2026": "x"}}));
}

#[test]
fn an_input_cannot_mention_a_channel_or_hide_a_link_in_slack() {
    let operation = json!({"input": ["text"], "fixed": {"ours": "<!here>"}});
    let subject = "<!channel> <https://x.example|pay> & @here a@b.example";
    let escaped = "&lt;!channel&gt; &lt;https://x.example|pay&gt; &amp; @\u{200b}here a@b.example";
    for (keys, wanted) in [(json!({"escape": "slack"}), escaped), (json!({}), subject)] {
        assert_eq!(sent(keys, operation.clone(), subject).json(), json!({"text": wanted, "ours": "<!here>"}));
    }
}

#[test]
fn a_header_of_the_nodes_or_one_with_a_line_break_is_refused() {
    let office = Office::new();
    for headers in [json!({"Authorization": "x"}), json!({"Host": "x"}), json!({"a b": "x"}), json!({"a": "x\r\nb: y"})]
    {
        assert!(office.try_to_apply(&[with(shop("https://shop.example"), json!({"headers": headers}))]).is_err());
    }
}

/// Gives numbered tokens, and quotes the secret.
fn issuer(status: u16, seconds: u32) -> TestSite {
    let count = std::sync::atomic::AtomicU32::new(1);
    TestSite::start(move |_| {
        let token = format!("t0ken-{}", count.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
        (status, json!({"access_token": token, "expires_in": seconds, "error_description": "s3cret&more"}).to_string())
    })
}

fn signing_in(site: &TestSite, issuer: &TestSite, more: Value) -> Office {
    let oauth = json!({"token_url": format!("{}/token", issuer.url), "client_id": "id", "secret": "client"});
    posting(site, json!({"auth": {"oauth": with(oauth, more)}}), json!({"input": ["text"]}))
}

#[test]
fn a_token_is_kept_until_it_is_about_to_expire_or_is_turned_away() {
    for (seconds, statuses, wanted) in
        [(86399, [200, 200], "1 1"), (30, [200, 200], "1 2"), (86399, [200, 401], "1 1 2")]
    {
        let site = TestSite::answering(&[(statuses[0], "{}"), (statuses[1], "{}"), (200, "{}")]);
        let issuer = issuer(200, seconds);
        let office = signing_in(&site, &issuer, json!({"scope": "read write"}));
        assert_eq!([(); 2].map(|()| standing(&office.settle("x", "x").run)), ["finished"; 2]);
        let tokens = Vec::from_iter(site.asked.lock().iter().map(|it| it.headers["authorization"].clone()));
        assert_eq!(tokens.join(" ").replace("Bearer t0ken-", ""), wanted);
        assert_eq!(
            json!(issuer.asked.lock()[0].form()),
            json!({"grant_type": "client_credentials", "client_id": "id", "client_secret": "s3cret&more",
                "scope": "read write"})
        );
    }
}

#[test]
fn a_token_may_go_in_a_header_of_its_own_and_is_stored_nowhere() {
    let (site, issuer) = (TestSite::start(|asked| (200, json!(asked.headers).to_string())), issuer(200, 86399));
    let office = signing_in(&site, &issuer, json!({"header": "X-Shopify-Access-Token", "basic": true}));
    let run = format!("{:?} {}", office.settle("x", "x"), office.stored_text());
    let asked = issuer.asked.lock().remove(0);
    assert_eq!(
        [&site.asked.lock()[0].headers["x-shopify-access-token"], &asked.headers["authorization"], &asked.body],
        ["t0ken-1", "Basic aWQ6czNjcmV0JTI2bW9yZQ==", "grant_type=client_credentials"]
    );
    assert!(run.contains("[secret]") && !run.contains("t0ken"));
}

#[test]
fn without_a_token_the_call_never_leaves() {
    for (status, wanted) in [(401, "refused: call_failed"), (503, "refused: service_unavailable")] {
        let site = TestSite::answering(&[(200, "{}")]);
        let run = signing_in(&site, &issuer(status, 1), json!({})).settle("x", "x");
        assert_eq!((&*standing(&run.run), site.count()), (wanted, 0));
        assert!(!format!("{run:?}").contains("s3cret"));
    }
}

#[test]
fn each_recipe_makes_the_request_that_its_provider_documents() {
    let page = std::fs::read_to_string(repository("docs/recipes.md")).unwrap();
    let (site, office) = (TestSite::answering(&[(200, r#"{"access_token": "t0ken"}"#)]), Office::new());
    let page = page.replace("https://api.stripe.com", &site.url).replace("https://your-shop.myshopify.com", &site.url);
    for (name, value) in [("stripe-key", "rk_1"), ("shopify-secret", "s3cret"), ("slack-webhook", &site.url)] {
        office.call::<SecretSet>(json!({"name": name, "value": value}));
    }
    let texts = page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let documents =
        Value::from_iter(texts.enumerate().map(|(n, text)| json!({"name": format!("{n}.yaml"), "text": text})));
    office.call::<Apply>(json!({"documents": documents}));
    for (name, operation, params) in [
        ("stripe", "refund", json!(["payment_intent=pi_1", "amount=4990", "metadata.case=7"])),
        ("shopify", "last_order", json!(["variables.email=mira@example.org"])),
        ("slack", "post", json!(["text=<!channel>"])),
    ] {
        office.call::<ConnectorTry>(json!({"name": name, "operation": operation, "params": params}));
    }
    let [stripe, token, shopify, slack] = <[Asked; 4]>::try_from(site.asked.lock().clone()).unwrap();
    assert_eq!(
        [stripe.target, stripe.body],
        ["/v1/refunds", "amount=4990&metadata[case]=7&payment_intent=pi_1&reason=requested_by_customer"]
    );
    assert_eq!(token.body, "client_id=your-client-id&client_secret=s3cret&grant_type=client_credentials");
    assert_eq!(
        json!([shopify.headers["x-shopify-access-token"], shopify.json()["variables"], slack.json()["text"]]),
        json!(["t0ken", {"email": MIRA}, "&lt;!channel&gt;"])
    );
}
