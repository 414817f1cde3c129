//! Every command exists in every channel, and refuses a caller who lacks its authority.

use crate::support::*;
use mailda::contract::{Access, Authority, CATALOGUE, Command, Input, request::*};
use serde_json::{Value, json};

const OUTSIDER: &str = "outsider@example.com";

/// An office with a request for approval, a reply and their runs, once mail arrives.
pub(crate) fn busy_office() -> Office {
    let office = Office::replying();
    office.apply(&[rule("asker", json!({}), json!([{"approval.request": "May we?"}]))]);
    office
}

/// A request that fits the command, and names things that exist.
pub(crate) fn request(office: &Office, command: &Command) -> Value {
    let run = office.node.call(RunList::new()).unwrap().items.remove(0);
    let send = office.last_send();
    let value = |parameter: &mailda::contract::Parameter| match (
        command.name.split('.').next().unwrap(),
        parameter.name,
        parameter.input,
    ) {
        ("message", "id", _) => json!(run.message_id),
        _ if parameter.names_a_case => json!(send.case_id),
        (_, "message_id", _) => json!(run.message_id),
        ("task", "id", _) => json!(office.node.call(TaskAdd::new(send.case_id, "Call")).unwrap().id),
        ("customer", "address" | "into" | "sender", _) => json!(send.send.to[0]),
        ("company", "name", _) => json!(office.node.call(CompanySet::new("test")).unwrap().name),
        ("document", "kind", _) => json!("butler"),
        (_, _, Input::Files) => json!([]),
        (_, _, Input::Documents) => as_files(&[accounts()]),
        ("sorter", "files", _) => json!([{"filename": "a.eml", "contentBase64": "CkhlbGxv"}]),
        ("run", "id", _) => json!(run.id),
        ("send", "id", _) => json!(send.send.id),
        ("approval", "id", _) => json!(office.call::<ApprovalList>(json!({"all": true})).items[0].id),
        ("token", "id", _) => json!(mailda::runtime_ids::TokenId::mint()),
        ("hold", "id", _) => json!(mailda::runtime_ids::HoldId::mint()),
        ("draft", "id", _) => {
            let file = json!({"filename": "test", "contentBase64": "QQ=="});
            json!(office.call::<DraftSave>(json!({"attach": [file]})).id)
        }
        ("view", "view", _) => json!(office.node.call(ViewAdd::new("test", "quote")).unwrap().id),
        (_, "ids", _) => json!([send.send.id]),
        ("view", "name", _) => json!("Mine"),
        (_, "name", _) => json!("test"),
        (_, _, Input::Choice(words)) => json!(words[0]),
        (_, _, Input::Integer) => json!(1),
        _ => json!(HELP),
    };
    command
        .parameters
        .iter()
        .filter(|parameter| parameter.required)
        .map(|parameter| (parameter.key(), value(parameter)))
        .collect()
}

#[test]
fn each_command_is_in_each_channel_and_guards_itself() {
    let office = busy_office();
    office.deliver("secret");
    office.config("notify_from", HELP);
    office.node.call(UserAdd::new(OUTSIDER)).unwrap();
    office.node.call(UserAdd::new("reader@example.com")).unwrap();
    office.grant("reader@example.com", "mailbox.content.read", HELP);
    let server = office.serve("");
    let outsider = office.token(OUTSIDER);
    let reader = office.token("reader@example.com");

    for command in CATALOGUE {
        let name = command.name;
        let body = request(&office, command).to_string();
        assert_eq!(office.mailda(&format!("{} --help", name.replace('.', " "))).exit, 0, "{name}");
        assert_eq!(server.api("POST", name, "wrong", &body).status, 401, "{name}");
        assert_eq!(
            server.api("GET", name, "wrong", "").status,
            if command.access == Access::Read { 401 } else { 405 },
            "{name}"
        );

        let answer = server.api("POST", name, &outsider, &body);
        match command.authority {
            Authority::Admin => {
                assert!(answer.status == 403 && answer.body.contains("E_NOT_AN_ADMINISTRATOR"), "{name}")
            }
            // These keep only what is the user's own, and need no grant.
            _ if matches!(
                name,
                "draft.save" | "mention.read" | "view.add" | "subscription.add" | "subscription.remove"
            ) =>
            {
                assert!(answer.status == 200 && !answer.body.contains("secret"), "{name}: {}", answer.body);
                continue;
            }
            _ if matches!(name, "user.set" | "user.away" | "user.back") => assert_eq!(answer.status, 403, "{name}"),
            _ if matches!(name, "user.notices" | "search" | "report") => {
                assert!(answer.status == 200 && !answer.body.contains('1'), "{name}: {}", answer.body);
                continue;
            }
            _ if name == "whoami" => {
                assert_eq!(serde_json::from_str::<Value>(&answer.body).unwrap()["email"], OUTSIDER)
            }
            _ if name == "inbox.count" => {
                assert!(answer.status == 200 && !answer.body.contains(['1', '2']), "{name}: {}", answer.body)
            }
            _ if name == "send.held" => assert_eq!(answer.body, r#"{"items":[]}"#),
            _ if matches!(name, "draft.list" | "view.list" | "subscription.list") => {
                assert!(answer.status == 200 && !answer.body.contains("test"), "{name}: {}", answer.body)
            }
            _ if name.ends_with(".list") || name == "send.undelivered" => {
                assert_eq!(answer.body, r#"{"items":[],"next":null}"#, "{name}")
            }
            _ => assert_eq!(answer.status, 404, "{name}: {}", answer.body),
        }
        if command.access == Access::Write {
            let status = match name {
                "case.presence" => 200,
                "draft.send" | "draft.discard" | "view.remove" => 404,
                _ => 403,
            };
            assert_eq!(server.api("POST", name, &reader, &body).status, status, "{name}");
        }
    }
}

#[test]
fn reads_answer_alike_by_get_and_post_and_fit_the_openapi_document() {
    let office = busy_office();
    office.deliver("a");
    office.node.call(ButlerDraft::new(butler([close()]).to_string())).unwrap();
    office.apply(&[document("Template", "test", json!({"mailboxes": [HELP], "body": "x"}))]);
    office.apply(&[document("Sorter", "test", json!({"mailboxes": [HELP], "templates": ["test"]}))]);
    office.work();
    let server = office.serve("");
    let token = office.token(ADMIN);
    let document: Value = serde_json::from_str(&server.api("GET", "openapi.json", "", "").body).unwrap();
    // A query cannot carry the files that `sorter.try` reads.
    for command in CATALOGUE.iter().filter(|command| command.access == Access::Read && command.name != "sorter.try") {
        let request = request(&office, command);
        let query: String = request
            .as_object()
            .unwrap()
            .iter()
            .map(|(key, value)| (key, value.as_str().map_or_else(|| value.to_string(), String::from)))
            .map(|(key, value)| {
                format!("{key}={}&", percent_encoding::utf8_percent_encode(&value, percent_encoding::NON_ALPHANUMERIC))
            })
            .collect();
        let [got, posted] = [("GET", format!("{}?{query}", command.name)), ("POST", command.name.into())]
            .map(|(method, path)| server.api(method, &path, &token, &request.to_string()));
        // The clock moves on between the two requests.
        let without_time = |body: &str| match command.name {
            "whoami" => with(serde_json::from_str(body).unwrap(), json!({"now": null})).to_string(),
            _ => body.to_string(),
        };
        assert_eq!((got.status, without_time(&got.body)), (200, without_time(&posted.body)), "{}", command.name);
        let operation = &document["paths"][format!("/api/v1/{}", command.name)]["get"];
        let schema = &operation["responses"]["200"]["content"]["application/json"]["schema"];
        jsonschema::validate(
            &with(schema.clone(), json!({"components": document["components"]})),
            &serde_json::from_str(&got.body).unwrap(),
        )
        .unwrap();
    }
}

fn head(command: &str, token: &str, length: usize) -> String {
    format!(
        "POST /api/v1/{command} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n\
         Content-Length: {length}\r\n\r\n"
    )
}

#[test]
fn a_bad_request_gets_its_status_and_a_revoked_token_nothing() {
    let office = Office::new();
    let server = office.serve("");
    let token = office.node.call(TokenCreate::new(ADMIN)).unwrap();
    for (path, body, status) in [
        ("user.add", "{", 422),
        ("user.add", &"[".repeat(100_000), 422),
        ("user.add", r#"["a@example.com"]"#, 422),
        ("user.add", r#"{"email": "a@example.com", "admn": true}"#, 422),
        ("user.add", r#"{"email": "ana@example.com"}"#, 409),
        ("user.list", r#"{"limit": 501}"#, 422),
        ("org.set", &json!({"key": "a", "value": vec![0; 200_000]}).to_string(), 413),
        ("org.set", &json!({"key": "a", "value": format!("\"{}", ",".repeat(200_000))}).to_string(), 200),
        ("deliver", "{}", 404),
        ("status", "", 200),
    ] {
        assert_eq!(server.api("POST", path, &token.token, body).status, status, "{path} {body:.40}");
    }
    assert_eq!(server.begin_http(head("status", &token.token, 999_999_999)).status(), 413);
    office.node.call(TokenRevoke::new(token.id)).unwrap();
    assert_eq!(
        (
            server.api("GET", "status", &token.token, "").status,
            http("GET", &format!("{}/healthz", server.http), &[], "").status
        ),
        (401, 200)
    );
}

#[test]
fn stalled_uploads_give_their_memory_to_one_that_is_sending() {
    let office = Office::new();
    let server = office.serve("");
    let token = office.token(ADMIN);
    let all_but_the_end = head("status", &token, 8_000_002) + &" ".repeat(8_000_000);
    let mut stalled = [(); 12].map(|()| server.begin_http(&all_but_the_end));
    assert_eq!(server.api("POST", "status", &token, &(" ".repeat(2_000_000) + "{}")).status, 200);
    stalled[0].say("{}", 0);
    assert_eq!(stalled[0].status(), 503);
}

#[test]
fn healthz_answers_while_every_worker_is_busy() {
    let office = Office::new();
    let server = office.serve("");
    let token = office.token(ADMIN);
    let held = office.folder.hold("node");
    let mut blocked: Vec<_> = (0..16)
        .map(|number| json!({"email": format!("{number}@example.com")}).to_string())
        .map(|body| server.begin_http(head("user.add", &token, body.len()) + &body))
        .collect();
    for _ in 0..50 {
        assert_eq!(http("GET", &format!("{}/healthz", server.http), &[], "").status, 200);
    }
    // Had `/healthz` waited for a worker, that worker's command would have given up on the lock.
    drop(held);
    assert!(blocked.iter_mut().all(|client| client.status() == 200));
}
