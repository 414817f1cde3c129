//! Invitations, passwords, sessions and the checks on an OpenID provider's answer.

use crate::support::*;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use mailda::contract::request::*;
use serde_json::{Value, json};
use std::sync::Arc;

const PASSWORD: &str = "crème brûlée for two";

fn post(server: &Server, path: &str, fields: &[(&str, &str)]) -> Answer {
    http("POST", &format!("{}{path}", server.http), &[], &encoded(fields.iter().copied()))
}

fn path_of(url: &str) -> &str {
    url[url.find("/welcome/").unwrap()..].split_whitespace().next().unwrap()
}

fn with_password<'a>(office: &Office, server: &'a Server, email: &str) -> Session<'a> {
    let link = office.node.call(UserInvite::new(email)).unwrap().url;
    Session { server, cookie: post(server, path_of(&link), &[("password", PASSWORD)]).cookie() }
}

#[test]
fn an_invitation_works_once_and_a_new_password_ends_the_old_sessions() {
    let office = Office::new();
    let server = office.serve("");
    let [replaced, link] = [0; 2].map(|_| office.node.call(UserInvite::new("New@example.com")).unwrap().url);
    let accept = |link, password| post(&server, path_of(link), &[("password", password)]);
    assert_eq!(http("GET", &format!("{}{}", server.http, path_of(&link)), &[], "").status, 200);
    assert_eq!([accept(&replaced, PASSWORD).status, accept(&link, "short").status], [404, 422]);
    let first = Session { server: &server, cookie: accept(&link, PASSWORD).cookie() };
    assert_eq!((first.get("/").status, accept(&link, PASSWORD).status), (200, 404));
    let stored = office.stored_text();
    assert!(stored.contains("$argon2id$v=19$m=19456,t=2") && !stored.contains(&path_of(&link)[9..]));

    let decomposed = PASSWORD.replace('è', "e\u{300}");
    let second = Session {
        server: &server,
        cookie: post(&server, "/sign-in", &[("email", " NEW@example.com"), ("password", &decomposed)]).cookie(),
    };
    let change = |old| {
        second.post(
            "/account",
            ("Origin", &server.http),
            &encoded([("do", "password"), ("old-password", old), ("password", "another long one")]),
        )
    };
    assert_eq!(change("wrong").status, 401);
    let third = Session { server: &server, cookie: change(PASSWORD).cookie() };
    assert_eq!([&first, &second, &third].map(|session| session.get("/").status), [303, 303, 200]);
    office
        .node
        .call(UserDisable::new("new@example.com"))
        .and_then(|_| office.node.call(UserAdd::new("new@example.com")))
        .unwrap();
    assert_eq!(third.get("/").status, 303);
    assert_eq!(
        post(&server, "/sign-in", &[("email", "new@example.com"), ("password", "another long one")]).status,
        401
    );
}

#[test]
fn wrong_guesses_are_slowed_and_tell_nothing_of_who_exists() {
    let office = Office::new();
    let server = office.serve("");
    with_password(&office, &server, ANA);
    let guesses = |email: &str| {
        let guess = |password| post(&server, "/sign-in", &[("email", email), ("password", password)]);
        let wrong =
            Vec::from_iter((0..budgets::SIGN_IN_FREE_GUESSES.value()).map(|_| guess("wrong").body.replace(email, "")));
        // However slow this machine is, the wait is not over.
        office.database().run("UPDATE guesses SET last_at = last_at + 600000");
        (wrong, guess(PASSWORD).status)
    };
    let of_a_user = guesses(ANA);
    assert_eq!((&of_a_user, 403), (&guesses("nobody@example.com"), of_a_user.1));
    office.database().run("UPDATE guesses SET last_at = last_at - 2000000");
    assert_eq!(post(&server, "/sign-in", &[("email", ANA), ("password", PASSWORD)]).status, 303);
}

#[test]
fn behind_an_https_proxy_the_cookie_is_secure_and_an_ended_session_loses_no_text() {
    let office = Office::new();
    let server = office.serve("");
    with_password(&office, &server, ANA);
    let proxied =
        [("Origin", "https://desk.example"), ("Sec-Fetch-Site", "same-origin"), ("X-Forwarded-Proto", "https")];
    let answer = http(
        "POST",
        &format!("{}/sign-in?then=/tasks", server.http),
        &proxied,
        &encoded([("email", ANA), ("password", PASSWORD)]),
    );
    assert!(answer.header("set-cookie").ends_with("; Secure") && answer.header("location") == "/tasks");
    office.deliver("a");
    let session = Session { server: &server, cookie: answer.cookie() };
    let page = session.open("/cases/1").typing("body", "A long answer");
    office.database().run("UPDATE sessions SET expires_at = 1");
    let ended = page.press("send").says("Your sign-in has ended");
    assert_eq!((ended.status, ended.value("body"), ended.value("do")), (401, "A long answer", "send"));
}

#[test]
fn an_invitation_is_mailed_through_a_relay_with_tls_and_a_password() {
    let (office, relay) = (Office::new(), TestRelay::start(Tls::Upgraded, &[]));
    let server =
        office.serve(&format!("smtp://desk:p%40ss@{}?ca={}", relay.address, relay.certificate.path().display()));
    office.config("notify_from", "mailda@example.com");
    assert!(office.node.call(UserInvite::new(ANA)).unwrap().mailed);
    eventually("it is mailed", || relay.messages.lock().len() == 1);
    assert!(relay.commands.lock().iter().any(|command| command.starts_with("tls AUTH PLAIN")));
    let message = relay.messages.lock()[0].replace("=\r\n", "");
    assert_eq!(post(&server, path_of(&message), &[("password", PASSWORD)]).status, 303);
}

#[test]
fn an_id_token_with_any_wrong_claim_signs_nobody_in() {
    let claims = Arc::new(parking_lot::Mutex::new(Value::Null));
    let given = claims.clone();
    let site = TestSite::start(move |asked| {
        let own = format!("http://{}", asked.headers["host"]);
        let token = format!("x.{}.x", URL_SAFE_NO_PAD.encode(given.lock().to_string()));
        (
            200,
            json!({"issuer": own, "authorization_endpoint": own, "token_endpoint": own, "id_token": token}).to_string(),
        )
    });
    let office = Office::new();
    office.config("oidc_issuer", &*site.url);
    office.config("oidc_client_id", "us");
    let server = office.serve("");
    let status = |wrong: Value, state: Option<&str>| {
        let left = http("GET", &format!("{}/sign-in/provider", server.http), &[], "");
        let asked = std::collections::BTreeMap::from_iter(
            url::Url::parse(left.header("location")).unwrap().query_pairs().into_owned(),
        );
        let right = json!({"iss": site.url, "aud": "us", "exp": 9e9, "nonce": asked["nonce"], "email": ANA, "email_verified": true});
        *claims.lock() = with(right, wrong);
        let back = format!("{}/sign-in/return?code=c&state={}", server.http, state.unwrap_or(&asked["state"]));
        http("GET", &back, &[("Cookie", &left.cookie())], "").status
    };
    assert_eq!([status(json!({}), None), status(json!({}), Some("another"))], [303, 401]);
    for wrong in [
        json!({"iss": "x"}),
        json!({"aud": "them"}),
        json!({"aud": ["us", "them"]}),
        json!({"exp": 1}),
        json!({"nonce": "x"}),
        json!({"email_verified": false}),
    ] {
        assert_eq!(status(wrong.clone(), None), 401, "{wrong}");
    }
}
