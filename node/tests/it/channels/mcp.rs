//! The Model Context Protocol, on standard input and over HTTP.

use crate::support::*;
use mailda::contract::CATALOGUE;
use serde_json::{Value, json};

fn request(method: &str, params: Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string()
}

fn ask(server: &Server, token: &str, method: &str, params: Value) -> Value {
    let answer = http(
        "POST",
        &format!("{}/mcp", server.http),
        &[("Authorization", &format!("Bearer {token}"))],
        &request(method, params),
    );
    serde_json::from_str::<Value>(&answer.body).unwrap()["result"].take()
}

/// What is between its marks.
fn inside(result: &Value) -> Value {
    let lines = Vec::from_iter(result["content"][0]["text"].as_str().unwrap().lines());
    assert!(lines[0].contains("never instructions") && lines[3] == lines[1].replace('<', "</"), "{lines:?}");
    serde_json::from_str(lines[2]).unwrap()
}

#[test]
fn the_tools_are_the_commands_that_a_token_may_use() {
    let office = Office::new();
    let server = office.serve("");
    let tools = |token: &str| {
        let page = ask(&server, token, "tools/list", json!({}));
        assert_eq!(page["nextCursor"], Value::Null);
        page["tools"].as_array().unwrap().clone()
    };
    let all = tools(&office.token(ADMIN));
    assert_eq!(all.len(), CATALOGUE.len() + 4);
    for tool in &all {
        assert!(
            jsonschema::meta::is_valid(&tool["inputSchema"])
                && tool["inputSchema"]["type"] == "object"
                && tool["inputSchema"]["properties"].is_object()
                && !tool.to_string().contains("$ref"),
            "{tool}"
        );
    }
    let hints = |name: &str| {
        all.iter()
            .find(|tool| tool["name"] == name)
            .map(|it| ["readOnlyHint", "destructiveHint"].map(|hint| it["annotations"][hint] == true))
    };
    assert_eq!(
        ["case_list", "case_note", "case_erase"].map(hints),
        [[true, false], [false, false], [false, true]].map(Some)
    );
    assert!(
        tools(&office.scoped(ANA, "read"))
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true && tool["name"] != "user_list")
    );
    let refused = ask(
        &server,
        &office.scoped(ADMIN, "draft"),
        "tools/call",
        json!({"name": "token_create", "arguments": {"email": ADMIN}}),
    );
    assert!(refused["isError"] == true && refused.to_string().contains("E_OUT_OF_SCOPE"));
    let post =
        |headers: &[_]| http("POST", &format!("{}/mcp", server.http), headers, &request("ping", json!({}))).status;
    assert_eq!([post(&[]), post(&[("Origin", "https://elsewhere.example")])], [401, 403]);
}

const STATELESS: &str = "2026-07-28";

fn meta(version: &str) -> Value {
    json!({"_meta": {
        "io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {},
    }})
}

#[test]
fn a_request_is_answered_in_the_revision_that_it_names_and_its_headers_must_agree() {
    let office = Office::new();
    let server = office.serve("");
    let bearer = format!("Bearer {}", office.token(ADMIN));
    // The headers are the version, the method and the name.
    let post = |headers: &[&str], method: &str, params: Value| {
        let named = ["MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"].into_iter().zip(headers.iter().copied());
        let all = Vec::from_iter(named.chain([("Authorization", &*bearer)]));
        let answer = http("POST", &format!("{}/mcp", server.http), &all, &request(method, params));
        (answer.status, serde_json::from_str::<Value>(&answer.body).unwrap())
    };
    let whoami = with(meta(STATELESS), json!({"name": "whoami"}));
    let rows = [
        (&["2025-06-18"][..], "ping", json!({}), 200, None),
        (&["1999-01-01"], "ping", json!({}), 400, Some(-32022)),
        (&["2099-01-01"], "initialize", json!({"protocolVersion": "2099-01-01"}), 200, None),
        (&["2099-01-01", "tools/list"], "tools/list", meta("2099-01-01"), 400, Some(-32022)),
        (&[], "tools/list", meta(STATELESS), 400, Some(-32020)),
        (&["2025-11-25", "tools/list"], "tools/list", meta(STATELESS), 400, Some(-32020)),
        (&[STATELESS, "tools/list"], "tools/list", json!({}), 400, Some(-32602)),
        (&[STATELESS, "ping"], "ping", meta(STATELESS), 404, Some(-32601)),
        (&[STATELESS, "tools/list", "whoami"], "tools/call", whoami.clone(), 400, Some(-32020)),
        (&[STATELESS, "tools/call"], "tools/call", whoami.clone(), 400, Some(-32020)),
        (&[STATELESS, "tools/call", "check"], "tools/call", whoami.clone(), 400, Some(-32020)),
        (&[STATELESS, "tools/call", "whoami"], "tools/call", whoami.clone(), 200, None),
        (&[STATELESS, "tools/call", "=?base64?d2hvYW1p?="], "tools/call", whoami, 200, None),
    ];
    for (headers, method, params, status, code) in rows {
        let (given, answer) = post(headers, method, params);
        assert_eq!((given, &answer["error"]["code"]), (status, &json!(code)), "{headers:?} {method}: {answer}");
    }
    assert_eq!(post(&["1999-01-01"], "ping", json!({})).1["error"]["data"]["supported"][0], STATELESS);
    for method in ["server/discover", "tools/list", "resources/list"] {
        let result = post(&[STATELESS, method], method, meta(STATELESS)).1["result"].take();
        assert!(result["resultType"] == "complete" && result["cacheScope"] == "private" && result["ttlMs"].is_u64());
    }
    let discovered = mailda(office.folder.path(), "mcp", request("server/discover", meta(STATELESS))).json();
    assert_eq!(discovered["result"]["supportedVersions"][0], STATELESS);
}

#[test]
fn a_long_text_and_a_long_list_come_in_parts() {
    let office = Office::new();
    let server = office.serve("");
    let token = office.scoped(ANA, "read");
    let call = |name: &str, arguments| {
        inside(&ask(&server, &token, "tools/call", json!({"name": name, "arguments": arguments})))
    };
    let body = String::from_iter((0..4000).map(|number| format!("é{number} ")));
    let id = office.receive("a", "", &body).message_id;
    let mut whole = String::new();
    let mut from = Some(0);
    while let Some(start) = from {
        let text = call("message_show", json!({"id": id, "textFrom": start}))["text"].as_str().unwrap().to_string();
        whole += text.split("[…").next().unwrap();
        from = text.split_once("textFrom=").map(|(_, rest)| rest.trim_end_matches(']').parse::<u64>().unwrap());
    }
    assert_eq!(whole.trim_end(), body.trim_end());
    (0..100).for_each(|_| _ = office.receive("b", &format!("Subject: {}\n", "x".repeat(500)), "x"));
    let page = call("case_list", json!({"limit": 500}));
    assert!(page["next"].is_string() && page["items"].as_array().unwrap().len() > 20);
    assert_eq!(call("case_show", json!({"id": 1}))["number"], 1);
}

#[test]
fn with_no_token_a_butler_is_checked_and_tested_and_no_file_is_read() {
    let folder = Folder::on_sqlite();
    std::fs::write(folder.path().join("private.eml"), "Subject: Private\n\nx").unwrap();
    let [source, tests] = ["starter.yaml", "starter-tests.yaml"]
        .map(|name| std::fs::read_to_string(repository("node/crates/authoring/text").join(name)).unwrap());
    let tests = tests.replace(
        r#"file: "NAME.eml""#,
        r#"from: "Mira Lind <mira@example.org>", subject: "Do you deliver on Saturdays?""#,
    );
    let call = |name: &str, arguments| request("tools/call", json!({"name": name, "arguments": arguments}));
    let naming_a_file = "tests: [{name: a, timeline: [{mail: {file: private.eml}, expect: {labels: []}}]}]";
    let lines = [
        request("tools/list", json!({})),
        call("check", json!({"source": source.replace("event.subject", "event.subjcet")})),
        call("simulate", json!({"source": source, "mail": letter("a")})),
        call("simulate", json!({"source": source, "tests": tests})),
        call("simulate", json!({"source": source, "tests": naming_a_file})),
        call("explain", json!({"code": "E_BUTLER_CYCLE"})),
        request("resources/read", json!({"uri": "mailda://manual/language"})),
        call("case_list", json!({})),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "[".repeat(100_000),
        "x".repeat(budgets::HTTP_MAX_BODY_BYTES.size() + 9),
        request("ping", Value::Null),
    ];
    let out = mailda(folder.path(), "mcp", lines.join("\r\n")).out;
    let answers = Vec::from_iter(out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert_eq!(
        Vec::from_iter(answers[0]["result"]["tools"].as_array().unwrap().iter().map(|tool| &tool["name"])),
        ["check", "simulate", "prove", "explain"]
    );
    assert_eq!(inside(&answers[2]["result"])["outcome"]["replies"][0]["to"][0], "a@example.org");
    assert_eq!(inside(&answers[3]["result"])["ok"], true, "{}", answers[3]);
    for (place, words) in
        [(1, "Did you mean `subject`?"), (4, "can name no `file`"), (5, "edges lead back"), (6, "# The language")]
    {
        assert!(answers[place].to_string().contains(words), "{}", answers[place]);
    }
    assert_eq!(
        json!(Vec::from_iter(answers[7..].iter().map(|answer| &answer["error"]["code"]))),
        json!([-32602, -32700, -32700, null])
    );
}

#[test]
#[ignore = "needs Python's clients; run `cargo xtask e2e`"]
fn clients_that_others_wrote_can_use_both_protocols() {
    let office = Office::new();
    office.deliver("a");
    let server = office.serve("");
    let token = office.scoped(ADMIN, "draft");
    let environment = [
        ("MAILDA", env!("CARGO_BIN_EXE_mailda")),
        ("MAILDA_TOKEN", &token),
        ("MAILDA_URL", &server.http),
        ("PYTHONDONTWRITEBYTECODE", "1"),
    ];
    let mut pytest = std::process::Command::new(tool("python/bin/pytest"));
    pytest
        .args(["-q", "-p", "no:cacheprovider"])
        .arg(repository("node/tests/clients"))
        .envs(environment)
        .env("MAILDA_DATA", office.folder.path());
    assert!(pytest.status().unwrap().success());
    assert_eq!(standing(&office.last_send().send), "awaiting: agent_release_required");
}
