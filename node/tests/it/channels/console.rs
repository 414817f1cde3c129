//! The console over plain HTTP: text stays text, changes come from its own forms, and users see only their mailboxes.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

/// Each page that is about no one thing.
pub(crate) const LISTS: [&str; 41] = [
    "/",
    "/waiting",
    "/undelivered",
    "/tasks",
    "/drafts",
    "/mentions",
    "/admin/labels",
    "/compose",
    "/reports",
    "/customers",
    "/companies",
    "/runs",
    "/butlers",
    "/account",
    "/admin/people",
    "/admin/mailboxes",
    "/admin/mailbox?address=help@example.com",
    "/admin/mailbox?address=help@example.com&tab=hours",
    "/admin/mailbox?address=help@example.com&tab=targets",
    "/admin/mailbox?address=help@example.com&tab=fields",
    "/admin/mailbox?address=help@example.com&tab=addresses",
    "/admin/rule",
    "/admin/rule?from=Send+a+topic+to+one+person",
    "/admin/promises",
    "/admin/promises?claim=person",
    "/admin/replies",
    "/admin/replies?new=on",
    "/admin/teams",
    "/admin/teams?new=on",
    "/admin/sorters",
    "/admin/sorters?new=on",
    "/admin/contacts",
    "/admin/contacts?new=on",
    "/admin/manual?page=language",
    "/admin/person?email=ana@example.com",
    "/admin/documents",
    "/admin/edit?kind=butler",
    "/admin/privacy",
    "/admin/settings",
    "/admin/health",
    "/admin/audit",
];

pub(crate) const HOSTILE: &str = r#"<base href="SITE/"><link rel=stylesheet href="SITE/sheet">
<meta http-equiv=refresh content="0;url=SITE/moved">
<style>@import "SITE/import";</style><script>top.ran = 1</script><svg><script>top.ran = 1</script></svg>
<iframe src="SITE/frame"></iframe>
<img src="SITE/picture" onerror="top.ran = 1" srcset="SITE/set 2x">
<a href=" JaVaScRiPt:top.ran = 1">x</a><a href="/sign-out">y</a>
<noscript><p title="</noscript><img src=x onerror=top.ran=1>"></noscript>
<object data="SITE/object"></object><p style='"><script>'>
<div style="position: fixed; inset: -500px; background: url(SITE/background)"></div>
<form action="SITE/form">Sign in <input type=password name=p autofocus></form>"#;

/// One of each page, about the newest send.
fn pages(office: &Office, butler: &str) -> Vec<String> {
    let send = office.last_send();
    let name = encoded([("name", butler)]);
    let own = [
        format!("/cases/{}", send.case_id),
        format!("/sends/{}", send.send.id),
        format!("/runs/{}", send.run_id.unwrap()),
        format!("/butler?{name}"),
        format!("/admin/edit?kind=butler&{name}"),
        "/search?q=is:received".into(),
    ];
    LISTS.map(String::from).into_iter().chain(own).collect()
}

#[test]
fn markup_stays_text_on_every_page_and_an_attachment_only_downloads() {
    const MARKUP: &str = "</textarea><x-evil a='b'>";
    let office = Office::new();
    let server = office.serve("");
    let nodes = [
        json!({
            "id": "pick",
            "type": "switch",
            "on": "event.subject",
            "cases": [{"equals": MARKUP, "next": "write"}],
            "default": "halt",
        }),
        with(draft("${event.from_name ?? ''}"), json!({"id": "write", "next": "offer"})),
        with(propose(), json!({"id": "offer"})),
        json!({"id": "halt", "type": "stop", "reason": MARKUP}),
    ];
    office.publish(&with(butler(nodes), json!({"metadata": {"name": MARKUP, "owner": MARKUP}})));
    office.deliver("stopped");
    let message = format!(
        "From: \"{MARKUP}\" <a@example.org>\nSubject: {MARKUP}\nContent-Type: multipart/mixed; boundary=b\n\n\
         --b\n\n{MARKUP} https://a.example/\"{MARKUP}\n--b\n\
         Content-Type: text/html\nContent-Disposition: attachment; filename=\"{MARKUP}\"\n\n{MARKUP}\n--b--"
    );
    let filed = office.node.deliver("a@example.org", HELP, message).unwrap();
    office.call::<CaseLabel>(json!({"id": filed.case_id, "add": [MARKUP]}));
    office.call::<TaskAdd>(json!({"caseId": filed.case_id, "title": MARKUP}));
    let session = sign_in(&server, &office.token(ADMIN));
    for path in pages(&office, MARKUP) {
        let page = session.open(&path);
        assert!(page.status == 200 && !page.html.contains("<x-evil") && !page.html.contains(" style="), "{path}");
        assert!(path.starts_with("/admin/") || page.html.contains("&lt;x-evil"), "{path}");
        assert!(session.get(&path).header("content-security-policy").starts_with("default-src 'none'"));
        // It speaks of no command and no id.
        let mut words = page.text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c));
        let is_an_id = |word: &str| {
            word.split_once('_')
                .is_some_and(|(prefix, rest)| mailda::runtime_ids::PREFIXES.contains(&prefix) && rest.len() > 20)
        };
        assert!(
            path.starts_with("/admin/manual")
                || !words.any(|word| is_an_id(word) || word.starts_with("--") || word == "mailda")
                || path.contains("butler"),
            "{}",
            page.text
        );
    }
    let file = session.get(&format!("/messages/{}/download?attachment=1", filed.message_id));
    assert!(file.body == MARKUP && file.header("content-type") == "application/octet-stream");
    assert!(file.header("content-disposition").starts_with("attachment; filename*=UTF-8''%3C"));
}

#[test]
fn html_keeps_its_looks_and_its_own_pictures_and_nothing_that_acts() {
    let office = Office::new();
    let server = office.serve("");
    let message = format!(
        "Content-Type: multipart/related; boundary=b\n\n--b\n\
         Content-Type: multipart/alternative; boundary=c\n\n--c\n\nPlain\n--c\nContent-Type: text/html\n\n\
         <b style='color:red'>Red</b><img src='cid:logo%40x'><blockquote>Old</blockquote>{}\n--c--\n\
         --b\nContent-Type: image/gif\nContent-ID: <logo@x>\n\nGIF\n--b--",
        HOSTILE.replace("SITE", "https://far.example")
    );
    let id = office.node.deliver(MIRA, HELP, message).unwrap().message_id;
    let frame = sign_in(&server, &office.token(ANA)).get(&format!("/messages/{id}/formatted"));
    let body = frame.body.split_once("<body dir=auto>").unwrap().1.to_lowercase();
    assert!(
        body.starts_with(r#"<b style="color:red">red</b><img src="data:image/gif;base64,r0lg"><details>"#),
        "{body}"
    );
    for harm in [
        "<script",
        "<form",
        "<input",
        "<svg",
        "<link",
        "<meta",
        "<base",
        "<iframe",
        "href=",
        " onerror=\"",
        "src=\"http",
        "srcset",
        "@import",
    ] {
        assert!(!body.contains(harm), "{harm} in {body}");
    }
    let policy = frame.header("content-security-policy");
    assert!(policy.contains("img-src data:;") && policy.contains("; sandbox ") && !policy.contains("allow-scripts"));
}

#[test]
fn a_change_needs_a_session_and_the_same_origin() {
    let office = Office::replying();
    let server = office.serve("");
    let path = format!("/cases/{}", office.deliver("a").case_id);
    let session = sign_in(&server, &office.token(ANA));
    let form = format!("seen=99&do=release:{}", office.last_send().send.id);
    for foreign in [("Origin", "https://elsewhere.example"), ("Origin", "null"), ("Sec-Fetch-Site", "same-site")] {
        assert_eq!(session.post(&path, foreign, &form).status, 403);
    }
    session.get(&format!("{path}?{form}"));
    assert_eq!(http("POST", &format!("{}{path}", server.http), &[], &form).status, 401);
    assert_eq!(standing(&office.last_send().send), "awaiting: butler_release_required");
    let own = ("Origin", &*server.http);
    assert_eq!((session.post(&path, own, &form).status, &*standing(&office.last_send().send)), (200, "queued"));
    assert_eq!(session.post("/", own, &"a&".repeat(200_001)).status, 413);
    session.post("/sign-out", own, "");
    assert_eq!(session.get("/").status, 303);
}

#[test]
fn times_are_in_the_zone_of_the_browser_or_else_of_the_node() {
    let office = Office::new();
    office.config("time_zone", "Europe/Berlin");
    office.deliver("a");
    let server = office.serve("");
    let mut session = sign_in(&server, &office.token(ANA));
    session.open("/cases/1").says("11:00");
    session.cookie += "; mailda_zone=Asia/Tokyo";
    session.open("/cases/1").says("19:00");
}

#[test]
fn a_user_sees_only_their_mailboxes_and_nothing_once_they_are_disabled() {
    let office = Office::replying();
    let server = office.serve("");
    let secret = office.deliver("secret").message_id;
    office.node.call(UserAdd::new("outsider@example.com")).unwrap();
    office.call::<MailboxAdd>(json!({"address": "other@example.com", "members": ["outsider@example.com"]}));
    office.node.deliver("a@example.org", "other@example.com", "Subject: Their own\n\nHi").unwrap();
    let session = sign_in(&server, &office.token("outsider@example.com"));
    for path in pages(&office, "test").into_iter().chain(["/cases/1".into(), format!("/messages/{secret}/download")]) {
        let page = session.open(&path);
        assert!(!page.html.contains("secret") && !page.html.contains(HELP), "{path}");
        assert_eq!(page.status == 403, path.starts_with("/admin/"), "{path}");
    }
    session.open("/").says("Their own");
    office.grant("outsider@example.com", "mailbox.metadata.read", HELP);
    assert!(["/", "/cases/1", "/runs", "/waiting"].iter().all(|path| !session.open(path).html.contains("secret")));
    office.node.call(UserDisable::new("outsider@example.com")).unwrap();
    assert_eq!(session.get("/tasks").header("location"), "/sign-in?then=%2Ftasks");
}

#[test]
fn cookies_of_another_site_do_not_lock_a_user_out() {
    let office = Office::new();
    let server = office.serve("");
    let own = sign_in(&server, &office.token(ANA)).cookie;
    for foreign in ["city=München".as_bytes(), b"city=M\xfcnchen", b"nameless", b"my_mailda_session=x"] {
        let request = [b"GET / HTTP/1.1\r\nHost: x\r\nCookie: ", foreign, b"; ", own.as_bytes(), b"\r\n\r\n"];
        assert_eq!(server.begin_http(request.concat()).status(), 200, "{}", foreign.escape_ascii());
    }
}
