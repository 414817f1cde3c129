//! Invitations, passwords, sessions and the checks on an OpenID provider's answer.

use crate::support::*;
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use mailda::contract::request::*;
use parking_lot::Mutex;
use rcgen::{KeyPair, SigningKey};
use serde_json::{Value, json};
use std::{collections::BTreeMap, sync::Arc};

pub(super) const PASSWORD: &str = "crème brûlée for two";

pub(super) fn post(server: &Server, path: &str, fields: &[(&str, &str)]) -> Answer {
    http("POST", &format!("{}{path}", server.http), &[], &encoded(fields.iter().copied()))
}

fn path_of(url: &str) -> &str {
    url[url.find("/welcome/").unwrap()..].split_whitespace().next().unwrap()
}

pub(super) fn with_password<'a>(office: &Office, server: &'a Server, email: &str) -> Session<'a> {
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
    assert_eq!((first.get("/").status, accept(&link, "another long one").status), (200, 404));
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
    let page = session.open("/cases/1").form("reply").typing("body", "A long answer");
    office.database().run("UPDATE sessions SET expires_at = 1");
    let ended = page.press("send").says("Your sign-in has ended");
    assert_eq!((ended.status, ended.value("body"), ended.value("do")), (401, "A long answer", "send"));
}

#[test]
fn an_invitation_is_mailed_through_a_relay_with_tls_and_a_password() {
    let office = Office::new();
    let relay = TestRelay::start(Tls::Upgraded, &[]);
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
fn a_mailed_link_stops_working_when_it_comes_back_to_a_mailbox() {
    let office = Office::new();
    office.config("notify_from", HELP);
    let printed = office.node.call(UserInvite::new(ANA)).unwrap().url;
    office.after(HOUR);
    let mailed = String::from_utf8(office.post.offered.lock().remove(0).message).unwrap().replace("=\r\n", "");
    let works = |link| office.node.invited_user(&path_of(link)["/welcome/".len()..]).is_ok();
    assert!(works(&mailed));
    office.receive("mailer-daemon", "", &format!("No such user. Your message follows.\n\n{mailed}"));
    assert_eq!((works(&mailed), works(&printed)), (false, true));
}

#[test]
fn a_restored_node_has_no_session_and_no_invitation_of_the_backup() {
    let office = Office::new();
    let secret =
        |email| path_of(&office.node.call(UserInvite::new(email)).unwrap().url)["/welcome/".len()..].to_owned();
    let session = office.node.accept_invitation(&secret(ANA), PASSWORD).unwrap();
    let invitation = secret(BEN);
    let copy = office.restored();
    let opens = |it: &Office| [it.node.session(&session).unwrap().is_some(), it.node.invited_user(&invitation).is_ok()];
    assert_eq!([opens(&office), opens(&copy)], [[true; 2], [false; 2]]);
}

#[test]
fn a_tokens_session_still_ends_with_the_token_after_a_new_password() {
    let office = Office::new();
    with_password(&office, &office.serve(""), ANA);
    let token = office.node.call(TokenCreate::new(ANA)).unwrap();
    let session = office.node.sign_in_by_token(&token.token).unwrap();
    let session = office.node.change_password(&session, PASSWORD, "another long one").unwrap();
    assert!(office.node.session(&session).unwrap().is_some());
    office.node.call(TokenRevoke::new(token.id)).unwrap();
    assert!(office.node.session(&session).unwrap().is_none());
}

#[test]
fn a_password_still_works_while_the_provider_hangs() {
    let office = Office::new();
    let provider = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    office.config("oidc_issuer", format!("http://{}/", provider.local_addr().unwrap()));
    office.config("oidc_client_id", "us");
    let server = office.serve("");
    let url = format!("{}/sign-in/provider", server.http);
    let waiting = std::thread::spawn(move || http("GET", &url, &[], ""));
    let unanswered = provider.accept().unwrap();
    assert_eq!(with_password(&office, &server, ANA).get("/").status, 200);
    assert!(!waiting.is_finished());
    drop((unanswered, provider));
    waiting.join().unwrap();
}

/// A Node, and an OpenID provider that gives whichever ID token and user information a test has set.
pub(crate) struct SingleSignOn {
    pub(crate) server: Server,
    site: TestSite,
    key: KeyPair,
    answers: Arc<Mutex<Value>>,
    pub(crate) office: Office,
}

fn new_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ED25519).unwrap()
}

fn id_token(algorithm: &str, claims: &Value, sign: impl Fn(&[u8]) -> Vec<u8>) -> String {
    let signed = [&json!({"alg": algorithm}), claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(sign(signed.as_bytes())))
}

impl SingleSignOn {
    fn start() -> Self {
        Self::of(Office::new())
    }

    pub(crate) fn of(office: Office) -> Self {
        let key = new_key();
        let public = json!({"kty": "OKP", "crv": "Ed25519", "x": URL_SAFE_NO_PAD.encode(key.public_key_raw())});
        let answers = Arc::new(Mutex::new(json!({"/keys": {"keys": [public]}})));
        let given = answers.clone();
        let site = TestSite::start(move |asked| {
            let own = format!("http://{}", asked.headers["host"]);
            let discovery = json!({
                "issuer": own,
                "authorization_endpoint": own,
                "token_endpoint": format!("{own}/token"),
                "userinfo_endpoint": format!("{own}/user"),
                "jwks_uri": format!("{own}/keys"),
            });
            (200, given.lock().get(&asked.target).unwrap_or(&discovery).to_string())
        });
        office.config("oidc_issuer", format!("{}/", site.url));
        office.config("oidc_client_id", "us");
        Self { server: office.serve(""), site, key, answers, office }
    }

    /// `sign` makes an ID token from the right claims.
    fn attempt(&self, state: Option<&str>, sign: impl Fn(Value) -> String) -> Answer {
        let left = http("GET", &format!("{}/sign-in/provider", self.server.http), &[], "");
        let asked = BTreeMap::from_iter(url::Url::parse(left.header("location")).unwrap().query_pairs().into_owned());
        let claims = json!({
            "iss": self.site.url, "aud": "us", "sub": "ana", "iat": 1, "exp": 9e9, "nonce": asked["nonce"],
            "email": ANA, "email_verified": true,
        });
        self.answers.lock()["/token"]["id_token"] = sign(claims).into();
        let back = format!("{}/sign-in/return?code=c&state={}", self.server.http, state.unwrap_or(&asked["state"]));
        http("GET", &back, &[("Cookie", &left.cookie())], "")
    }

    fn signed(&self, claims: &Value) -> String {
        id_token("EdDSA", claims, |text| self.key.sign(text).unwrap())
    }

    pub(crate) fn with_claims(&self, changes: &Value) -> Answer {
        self.attempt(None, |claims| self.signed(&with(claims, changes.clone())))
    }
}

#[test]
fn an_id_token_with_any_wrong_claim_signs_nobody_in() {
    let sign_on = SingleSignOn::start();
    let status = |state| sign_on.attempt(state, |claims| sign_on.signed(&claims)).status;
    assert_eq!([status(None), status(Some("another"))], [303, 401]);
    for (wrong, words) in [
        (json!({"iss": "https://other.example"}), "iss"),
        (json!({"aud": "them"}), "aud"),
        (json!({"aud": ["us", "them"]}), "azp"),
        (json!({"aud": ["us", "them"], "azp": "them"}), "azp"),
        (json!({"exp": 1}), "exp"),
        (json!({"nonce": "x"}), "nonce"),
        (json!({"email_verified": false}), "has not verified"),
        (json!({"email_verified": null, "xms_edov": "0"}), "has not verified"),
    ] {
        let answer = sign_on.with_claims(&wrong);
        assert!(answer.status == 401 && answer.body.contains(words), "{wrong}: {}", answer.body);
    }
}

#[test]
fn another_account_with_the_same_address_does_not_sign_in_until_the_user_is_unlinked() {
    let sign_on = SingleSignOn::start();
    let by = |subject: &str| sign_on.with_claims(&json!({"sub": subject}));
    let first = Session { server: &sign_on.server, cookie: by("first").cookie() };
    let refused = by("second");
    assert!(refused.status == 401 && refused.body.contains("another account"), "{}", refused.body);
    assert_eq!([by("first").status, first.get("/").status], [303, 200]);
    assert_eq!(code(sign_on.office.node.call_as(ANA, UserUnlink::new(ANA))), "E_NOT_AN_ADMINISTRATOR");
    sign_on.office.node.call(UserUnlink::new(ANA)).unwrap();
    assert_eq!([first.get("/").status, by("second").status, by("first").status], [303, 303, 401]);

    // Microsoft gives each application its own subjects.
    sign_on.office.config("oidc_client_id", "new");
    assert_eq!(sign_on.with_claims(&json!({"sub": "third", "aud": "new"})).status, 303);
}

#[test]
fn an_issuer_for_every_organization_is_refused_with_what_to_set() {
    let sign_on = SingleSignOn::start();
    let discovery = json!({"issuer": "https://login.microsoftonline.com/{tenantid}/v2.0"});
    sign_on.answers.lock()["/common/v2.0/.well-known/openid-configuration"] = discovery;
    for (path, words) in [("common/v2.0", "microsoftonline.com/TENANT-ID/v2.0"), ("example.com", "calls itself")] {
        sign_on.office.config("oidc_issuer", format!("{}/{path}", sign_on.site.url));
        let answer = http("GET", &format!("{}/sign-in/provider", sign_on.server.http), &[], "");
        assert!(answer.status == 401 && answer.body.contains(words), "{}", answer.body);
    }
}

#[test]
fn an_id_token_needs_the_signature_of_the_provider() {
    let sign_on = SingleSignOn::start();
    let by_secret = |secret: &[u8]| {
        let sign = |text: &[u8]| Hmac::<sha2::Sha256>::new_from_slice(secret).unwrap().chain_update(text).finalize();
        sign_on.attempt(None, |claims| id_token("HS256", &claims, |text| sign(text).into_bytes().to_vec()))
    };
    let unsigned = sign_on.attempt(None, |claims| id_token("none", &claims, |_| Vec::new()));
    let by_stranger = sign_on.attempt(None, |claims| id_token("EdDSA", &claims, |text| new_key().sign(text).unwrap()));
    let by_no_secret = by_secret(b"");
    sign_on.office.node.call(SecretSet::new("oidc", "hush")).unwrap();
    for answer in [unsigned, by_stranger, by_no_secret, by_secret(sign_on.key.public_key_raw())] {
        assert!(answer.status == 401 && answer.body.contains("signature is not valid"), "{}", answer.body);
    }
    sign_on.answers.lock()["/keys"] = json!({});
    assert_eq!(by_secret(b"hush").status, 303);
}

#[test]
fn the_ways_in_which_providers_state_an_address_are_understood() {
    let sign_on = SingleSignOn::start();
    for claims in [
        json!({"email_verified": "true", "updated_at": "2026-01-02T03:04:05.678Z"}),
        json!({"email_verified": null, "xms_edov": true}),
        json!({"email_verified": null, "xms_edov": "1"}),
        json!({"aud": ["us", "them"], "azp": "us"}),
    ] {
        assert_eq!(sign_on.with_claims(&claims).status, 303, "{claims}");
    }
    for (subject, access_token, status) in [("ana", "a", 303), ("ben", "a", 401), ("ana", "a\nb", 401)] {
        sign_on.answers.lock()["/token"]["access_token"] = access_token.into();
        sign_on.answers.lock()["/user"] = json!({"sub": subject, "email": ANA, "email_verified": true, "address": 1});
        assert_eq!(sign_on.with_claims(&json!({"email": null})).status, status, "{subject} {access_token}");
    }
}
