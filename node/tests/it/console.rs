//! The console over plain HTTP: text stays text, changes come from its own forms, and users see only their mailboxes.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

pub(crate) struct Session<'a> {
    server: &'a Server,
    cookie: String,
}

pub(crate) fn sign_in<'a>(server: &'a Server, token: &str) -> Session<'a> {
    let answer =
        http("POST", &format!("{}/sign-in?then=//elsewhere.example", server.http), &[], &format!("token={token}"));
    let cookie = answer.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly; SameSite=") && !cookie.contains(token) && answer.headers["location"] == "/");
    Session { server, cookie: cookie.split(';').next().unwrap().into() }
}

impl Session<'_> {
    pub(crate) fn get(&self, path: &str) -> Answer {
        http("GET", &format!("{}{path}", self.server.http), &[("Cookie", &self.cookie)], "")
    }

    pub(crate) fn post(&self, path: &str, header: (&str, &str), form: &str) -> Answer {
        http("POST", &format!("{}{path}", self.server.http), &[("Cookie", &self.cookie), header], form)
    }
}

/// One of each page, about the newest send.
pub(crate) fn pages(office: &Office, butler: &str) -> Vec<String> {
    let send = office.last_send();
    let butler: String = url::form_urlencoded::byte_serialize(butler.as_bytes()).collect();
    let lists =
        ["/", "/cases", "/sends", "/runs", "/butlers", "/doctor", "/audit", "/commands", "/commands/send.compose"]
            .map(String::from);
    let details = [
        format!("/cases/{}", send.case_id),
        format!("/sends/{}", send.send.id),
        format!("/runs/{}", send.run_id.unwrap()),
    ];
    lists
        .into_iter()
        .chain(details)
        .chain(["show", "edit", "diff"].map(|page| format!("/butlers/{page}?name={butler}")))
        .collect()
}

#[test]
fn markup_stays_text_on_every_page_and_an_attachment_only_downloads() {
    const MARKUP: &str = "</textarea><x-evil a='b'>";
    let office = Office::new();
    let server = office.serve("");
    let nodes = [
        json!({"id": "pick", "type": "switch", "on": "event.subject", "cases": [{"equals": MARKUP, "next": "write"}], "default": "halt"}),
        with(draft("${event.from_name ?? ''}"), json!({"id": "write", "next": "offer"})),
        with(propose(), json!({"id": "offer"})),
        json!({"id": "halt", "type": "stop", "reason": MARKUP}),
    ];
    office.publish(&butler([wait(1)]));
    office.node.call(ButlerPause::new("test")).unwrap();
    office.publish(&with(butler(nodes), json!({"metadata": {"name": MARKUP, "owner": MARKUP}})));
    office.deliver("stopped");
    let message = format!(
        "From: \"{MARKUP}\" <a@example.org>\nSubject: {MARKUP}\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\n{MARKUP}\n--b\n\
         Content-Type: text/html\nContent-Disposition: attachment; filename=\"{MARKUP}\"\n\n{MARKUP}\n--b--"
    );
    let id = office.node.deliver("a@example.org", HELP, message).unwrap().message_id;
    let session = sign_in(&server, &office.token(ADMIN));
    for path in pages(&office, MARKUP) {
        let page = session.get(&path);
        assert!(page.status == 200 && !page.body.contains("<x-evil") && !page.body.contains(" style="), "{path}");
        assert!(path.starts_with("/commands") || path == "/doctor" || page.body.contains("&lt;x-evil"), "{path}");
        assert!(page.headers["content-security-policy"].to_str().unwrap().starts_with("default-src 'none'"));
    }
    let file = session.get(&format!("/messages/{id}/download?attachment=1"));
    assert!(file.body == MARKUP && file.headers["content-type"] == "application/octet-stream");
    assert!(file.headers["content-disposition"].to_str().unwrap().starts_with("attachment; filename*=UTF-8''%3C"));
}

#[test]
fn a_change_needs_a_session_and_the_console_s_own_origin() {
    let office = Office::replying();
    let server = office.serve("");
    office.deliver("a");
    let (session, form) = (sign_in(&server, &office.token(ANA)), format!("ids={}", office.last_send().send.id));
    for foreign in [("Origin", "https://elsewhere.example"), ("Origin", "null"), ("Sec-Fetch-Site", "same-site")] {
        assert_eq!(session.post("/do/send.release", foreign, &form).status, 403);
    }
    assert_eq!(session.get(&format!("/do/send.release?{form}")).status, 404);
    assert_eq!(http("POST", &format!("{}/do/send.release", server.http), &[], &form).headers["location"], "/sign-in");
    assert_eq!(standing(&office.last_send().send), "awaiting: butler_release_required");

    let own = ("Origin", &*server.http);
    assert_eq!(
        (session.post("/do/send.release", own, &form).status, &*standing(&office.last_send().send)),
        (303, "queued")
    );
    let refused = session.post("/do/send.compose", own, "mailboxId=help%40example.com&to=nonsense&body=A+long+answer");
    assert!(refused.status == 422 && refused.body.contains("A long answer"));
    session.post("/sign-out", own, "");
    assert_eq!(session.get("/").status, 303);
}

#[test]
fn times_are_shown_in_the_node_s_zone() {
    let office = Office::replying();
    office.config("time_zone", "Europe/Berlin");
    office.deliver("a");
    let server = office.serve("");
    let page = sign_in(&server, &office.token(ANA)).get("/cases").body;
    assert!(page.contains(r#"datetime="2026-03-02T10:00:00Z">2026-03-02 11:00 CET<"#), "{page}");
}

#[test]
fn a_user_sees_only_their_mailboxes_and_nothing_once_their_token_is_revoked() {
    let office = Office::replying();
    let server = office.serve("");
    office.deliver("secret");
    office.node.call(UserAdd::new("outsider@example.com")).unwrap();
    office.call::<MailboxAdd>(json!({"address": "other@example.com", "members": ["outsider@example.com"]}));
    office.node.deliver("a@example.org", "other@example.com", "Subject: Their own\n\nHi").unwrap();
    let session = sign_in(&server, &office.token("outsider@example.com"));
    for path in pages(&office, "test") {
        let page = session.get(&path).body;
        assert!(!page.contains("secret") && !page.contains(HELP), "{path}");
    }
    assert!(session.get("/cases").body.contains("Their own"));
    office.node.call(UserDisable::new("outsider@example.com")).unwrap();
    assert_eq!(session.get("/cases").headers["location"], "/sign-in?then=%2Fcases");
}

#[test]
fn another_site_s_cookies_do_not_lock_a_user_out() {
    let office = Office::new();
    let server = office.serve("");
    let own = sign_in(&server, &office.token(ANA)).cookie;
    for foreign in ["city=München".as_bytes(), b"city=M\xfcnchen", b"nameless", b"my_mailda_session=x"] {
        let request = [b"GET /cases HTTP/1.1\r\nHost: x\r\nCookie: ", foreign, b"; ", own.as_bytes(), b"\r\n\r\n"];
        assert_eq!(server.begin_http(request.concat()).status(), 200, "{}", foreign.escape_ascii());
    }
}

#[test]
fn a_form_with_too_many_items_is_refused_before_they_are_parsed() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    for (command, form) in [
        ("status", "a&".repeat(200_001)),
        ("send.release", format!("ids={}", "a,".repeat(200_001))),
        ("org.set", format!("key=a&value=[{}0]", "0,".repeat(200_001))),
    ] {
        let answer = session.post(&format!("/commands/{command}"), ("Sec-Fetch-Site", "same-origin"), &form);
        assert!(answer.status == 413 && answer.body.contains("http.max_items"), "{command}");
    }
}
