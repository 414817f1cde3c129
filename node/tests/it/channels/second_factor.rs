//! Signing in with an authenticator's code.

use super::signing_in::{PASSWORD, post, with_password};
use crate::support::*;
use mailda::contract::request::*;
use std::time::UNIX_EPOCH;
use totp_rs::{Builder, Secret};

/// What an authenticator shows so many seconds from now.
fn shown(key: &str, seconds: u64) -> String {
    let authenticator = Builder::new().with_secret(Secret::try_from_base32(key).unwrap()).build().unwrap();
    authenticator.generate(UNIX_EPOCH.elapsed().unwrap().as_secs() + seconds).to_string()
}

fn give(session: &Session, path: &str, fields: &[(&str, &str)]) -> Answer {
    session.post(path, ("Sec-Fetch-Site", "same-origin"), &encoded(fields.iter().copied()))
}

/// Gives the key, the code that was used and the recovery codes.
pub(crate) fn set_up(office: &Office, server: &Server, user: &str) -> (String, String, Vec<String>) {
    let session = with_password(office, server, user);
    let path = "/sign-in/second-factor";
    let key = session.open(path).value("key").to_string();
    assert!(give(&session, path, &[("key", &key), ("code", "12345")]).body.contains("The code is wrong"));
    let code = shown(&key, 0);
    let page = give(&session, path, &[("key", &key), ("code", &code)]).body;
    assert!(give(&session, path, &[("key", &key), ("code", &code)]).body.contains("did not see your recovery codes"));
    let codes = page.split_once("tabindex=\"0\">").unwrap().1.split_once('<').unwrap().0;
    (key, code, codes.lines().map(String::from).collect())
}

fn after_password<'a>(server: &'a Server, user: &str) -> Session<'a> {
    Session { server, cookie: post(server, "/sign-in", &[("email", user), ("password", PASSWORD)]).cookie() }
}

/// Does each thing with a second factor that is audited.
pub(crate) fn use_and_reset(office: &Office, server: &Server, user: &str) {
    let (.., recovery) = set_up(office, server, user);
    let session = after_password(server, user);
    give(&session, &session.open("/").path, &[("code", &recovery[0])]);
    office.node.call(FactorReset::new(user)).unwrap();
}

#[test]
fn a_password_alone_opens_nothing_and_each_code_works_once() {
    let office = Office::new();
    let server = office.serve("");
    office.deliver("secret");
    let (key, used, recovery) = set_up(&office, &server, ANA);
    assert!(!office.stored_text().contains(&key) && !office.stored_text().contains(&recovery[0]));
    let next = shown(&key, 30);
    for (code, is_let_in) in
        [(&used, false), (&next, true), (&next, false), (&recovery[0], true), (&recovery[0], false)]
    {
        let session = after_password(&server, ANA);
        let asked = session.open("/cases/1").says("Your second factor");
        assert!(!asked.html.contains("secret") && give(&session, "/cases/1", &[("do", "close")]).status != 200);
        give(&session, &asked.path, &[("code", code)]);
        assert_eq!(session.open("/cases/1").html.contains("secret"), is_let_in, "{code}");
    }
    assert_eq!(office.numbers(serde_json::json!({"state": "open"})), [1]);
}

#[test]
fn an_administrator_requires_one_and_resets_it() {
    let office = Office::new();
    let server = office.serve("");
    let earlier = with_password(&office, &server, BEN);
    set_up(&office, &server, ANA);
    office.config("require_second_factor", true);
    earlier.open("/").says("Set up a second factor");
    assert_eq!(code(office.node.call_as(BEN, FactorReset::new(ANA))), "E_NOT_AN_ADMINISTRATOR");
    assert!(!office.node.call(FactorReset::new(ANA)).unwrap().second_factor);
    after_password(&server, ANA).open("/").says("Set up a second factor");
}
