//! Connecting a mailbox: passwords, OAuth 2, and what is refused.

use crate::support::*;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use mailda::contract::request::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Gives out `token1`, `token2` and so on, each good for an hour and each the only one that `provider` then takes.
fn token_server(provider: &Provider) -> TestSite {
    let store = provider.imap.store.clone();
    let issued = AtomicUsize::new(0);
    let polls = AtomicUsize::new(0);
    TestSite::start(move |asked| {
        let form = asked.form();
        let error = |name| (400, json!({"error": name}).to_string());
        if asked.target == "/device" {
            let begun = json!({"device_code": "d", "user_code": "WXYZ", "verification_uri": "https://example.com/go"});
            return (200, begun.to_string());
        }
        if form.contains_key("device_code") && polls.fetch_add(1, Ordering::Relaxed) == 0 {
            return error("authorization_pending");
        }
        if form.get("refresh_token").is_some_and(|given| *given != format!("refresh{}", issued.load(Ordering::Relaxed)))
        {
            return error("invalid_grant");
        }
        let number = issued.fetch_add(1, Ordering::Relaxed) + 1;
        store.lock().secret = format!("token{number}");
        let tokens = json!({
            "access_token": format!("token{number}"), "refresh_token": format!("refresh{number}"), "expires_in": 3600,
        });
        (200, tokens.to_string())
    })
}

fn by_oauth(provider: &Provider, site: &TestSite, flow: &str) -> Value {
    let urls = json!({"authorizeUrl": format!("{}/{flow}", site.url), "tokenUrl": format!("{}/token", site.url)});
    with(with(provider.request(), urls), json!({"password": null, "oauth": flow, "clientId": "app", "scope": "mail"}))
}

#[test]
fn a_device_code_signs_in_and_the_tokens_renew_themselves() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    let site = token_server(&provider);
    let request = by_oauth(&provider, &site, "device");
    let begun = office.call::<MailboxConnect>(request.clone()).sign_in.unwrap();
    assert_eq!((begun.user_code.as_deref(), office.account()), (Some("WXYZ"), json!(null)));
    let going_on = with(request, json!({"ticket": begun.ticket}));
    let elsewhere = with(going_on.clone(), json!({"address": "other@example.com"}));
    assert_eq!(code(office.attempt::<MailboxConnect>(ADMIN, elsewhere)), "E_BAD_REQUEST");
    assert!(office.call::<MailboxConnect>(going_on.clone()).sign_in.is_some());
    assert!(office.call::<MailboxConnect>(going_on).mailbox.is_some());

    for (key, time) in [("a", MINUTE), ("b", HOUR), ("c", HOUR)] {
        provider.receive(key, Quirk::None);
        office.after(time);
    }
    assert_eq!((office.filed().join(" "), provider.store().secret.as_str()), ("a b c".into(), "token3"));
    assert!(provider.smtp.commands.lock().iter().any(|command| command.starts_with("tls AUTH XOAUTH2")));

    provider.store().secret = "revoked early".into();
    provider.receive("d", Quirk::None);
    office.after(MINUTE);
    assert_eq!(office.filed().len(), 4);
}

#[test]
fn each_poll_asks_once_and_a_careless_provider_is_understood() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    let site = TestSite::answering(&[
        (200, r#"{"device_code": "d", "user_code": "W", "verification_url": "example.com/go", "interval": "7"}"#),
        (200, r#"{"error": "authorization_pending"}"#),
        (400, r#"{"error": "slow_down", "error_description": null}"#),
        (502, "Bad gateway"),
        (401, r#"{"error": "access_denied", "error_description": "not with hush-hush"}"#),
        (
            0,
            "HTTP/1.1 200 X\r\nContent-Type: text/plain\r\n\r\n\
             {\"access_token\": \"a\", \"refresh_token\": \"r\", \"expires_in\": \"86400\", \"scope\": [\"mail\"]}",
        ),
    ]);
    provider.store().secret = "a".into();
    let request = with(by_oauth(&provider, &site, "device"), json!({"clientSecret": "hush-hush"}));
    let begun = office.call::<MailboxConnect>(request.clone()).sign_in.unwrap();
    assert_eq!((&*begun.url, begun.interval_seconds), ("https://example.com/go", 7));
    let poll = || office.attempt::<MailboxConnect>(ADMIN, with(request.clone(), json!({"ticket": begun.ticket})));
    assert_eq!([poll(), poll()].map(|answer| answer.unwrap().sign_in.unwrap().interval_seconds), [7, 12]);
    assert_eq!(code(poll()), "E_SERVER_UNUSABLE");
    let refusal = poll().unwrap_err().into_refusal();
    assert!(refusal.code == "E_SIGN_IN_REFUSED" && refusal.what.contains("access_denied: not with …"), "{refusal:?}");
    assert!(poll().unwrap().mailbox.is_some());
    office.after(HOUR);
    assert_eq!(site.count(), 6);
}

#[test]
fn a_pasted_code_is_bound_to_its_sign_in() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    let site = token_server(&provider);
    let request = by_oauth(&provider, &site, "code");
    let begun = office.call::<MailboxConnect>(request.clone()).sign_in.unwrap();
    let link = url::Url::parse(&begun.url).unwrap();
    let given = |key: &str| link.query_pairs().find(|(name, _)| name == key).unwrap().1.to_string();
    let paste = |state: &str| {
        let pasted = json!({"ticket": begun.ticket, "code": format!(" http://localhost/?code=4%2Fabc&state={state} ")});
        office.attempt::<MailboxConnect>(ADMIN, with(request.clone(), pasted))
    };
    assert_eq!(code(paste("another")), "E_SIGN_IN_REFUSED");
    paste(&given("state")).unwrap().mailbox.unwrap();
    let form = site.asked.lock()[0].form();
    assert_eq!(
        (&*form["code"], URL_SAFE_NO_PAD.encode(Sha256::digest(&form["code_verifier"]))),
        ("4/abc", given("code_challenge"))
    );
    assert_eq!([&form["redirect_uri"], &given("redirect_uri")], ["http://localhost"; 2]);
}

#[test]
fn no_secret_is_stored_or_shown_in_the_clear() {
    let (office, provider) = Office::new().connected();
    let site = token_server(&provider);
    let connected =
        office.call::<MailboxConnect>(with(by_oauth(&provider, &site, "client"), json!({"clientSecret": "hush-hush"})));
    office.after(DAY);
    assert_eq!(
        (site.asked.lock()[1].form()["client_secret"].as_str(), &office.account()["state"]),
        ("hush-hush", &json!("working"))
    );

    let copy = tempfile::tempdir().unwrap();
    office.node.backup(copy.path()).unwrap();
    let mut seen = json!([connected, office.node.call(AuditList::new()).unwrap()]).to_string();
    for file in std::fs::read_dir(office.folder.path()).unwrap().chain(std::fs::read_dir(copy.path()).unwrap()) {
        seen += &String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap());
    }
    assert!(seen.contains(&provider.imap.address));
    assert_eq!(["horse", "hush-hush", "token1", "token2"].into_iter().find(|secret| seen.contains(secret)), None);
}

#[test]
fn a_connection_that_fails_says_where_and_stores_nothing() {
    let office = Office::new();
    let provider = Provider::start();
    let refusing = TestRelay::start(Tls::Implicit, &[("AUTH", "535 5.7.8 no")]);
    let both = provider.request()["caPem"].as_str().unwrap().to_string()
        + &std::fs::read_to_string(&refusing.certificate).unwrap();
    let faults = [
        (json!({"password": "wrong"}), "E_SIGN_IN_REFUSED", "IMAP"),
        (json!({"smtp": format!("smtps://{}", refusing.address), "caPem": both}), "E_SIGN_IN_REFUSED", "SMTP"),
        (json!({"caPem": null}), "E_SERVER_UNUSABLE", "certificate"),
        (json!({"imap": "imap://127.0.0.1:1?tls=off"}), "E_BAD_SERVER_URL", "tls=required"),
        (json!({"imap": "imaps://me:hunter2@127.0.0.1:1"}), "E_BAD_SERVER_URL", "password"),
        (json!({"user": "me\r\nx LOGOUT"}), "E_BAD_REQUEST", "control character"),
        (json!({"since": "last week"}), "E_BAD_TIME", "no day"),
        (json!({"password": null}), "E_NO_CREDENTIALS", "neither"),
        (
            json!({"password": null, "oauth": "device", "clientId": "app", "authorizeUrl": "ftp://127.0.0.1:1"}),
            "E_BAD_REQUEST",
            "HTTPS",
        ),
    ];
    for (change, expected, words) in faults {
        let refusal =
            office.attempt::<MailboxConnect>(ADMIN, with(provider.request(), change)).unwrap_err().into_refusal();
        assert!(
            refusal.code == expected && refusal.what.contains(words) && !refusal.what.contains("hunter2"),
            "{refusal:?}"
        );
        assert_eq!(office.account(), json!(null));
    }
    assert_eq!(code(office.attempt::<MailboxConnect>(ANA, provider.request())), "E_NOT_AN_ADMINISTRATOR");
}

#[test]
fn one_account_serves_one_mailbox() {
    let (office, provider) = Office::new().connected();
    let again = with(provider.request(), json!({"address": "hlep@example.com", "user": HELP}));
    assert_eq!(code(office.attempt::<MailboxConnect>(ADMIN, again)), "E_ACCOUNT_IN_USE");
}

#[test]
fn a_stored_password_goes_to_no_other_server() {
    let (office, _first) = Office::new().connected();
    let other = Provider::start();
    assert_eq!(
        code(office.attempt::<MailboxConnect>(ADMIN, with(other.request(), json!({"password": null})))),
        "E_NO_CREDENTIALS"
    );
    assert!(other.store().commands.is_empty());
}

#[test]
fn one_command_and_a_password_connect_a_new_node() {
    let folder = Folder::new();
    let provider = Provider::start();
    mailda(folder.path(), &format!("init --admin {ADMIN}"), "");
    let imap = &provider.imap;
    let smtp = &provider.smtp;
    let command = format!(
        "mailbox connect {HELP} --imap imaps://{}?ca={} --smtp smtps://{}?ca={} --password-stdin",
        imap.address,
        imap.certificate.path().display(),
        smtp.address,
        smtp.certificate.path().display()
    );
    let ran = mailda(folder.path(), &command, format!("\u{feff}{PASSWORD}\r\n"));
    assert!(ran.exit == 0 && ran.out.contains("left alone"), "{}", ran.err);
    provider.receive("mira", Quirk::None);
    assert_eq!(mailda(folder.path(), "work --json", "").json()["fetched"], 1);
}
