//! The language server. In a text here, `‸` is the cursor.

use crate::support::*;
use serde_json::{Value, json};

const HEAD: &str = "apiVersion: mailda/v2\nkind: Butler\nmetadata: {name: a, owner: b}\n\
    capabilities:\n- {action: mailbox.content.read, resource: 'mailbox:a@b'}\n\
    trigger: {event: mail.received, mailbox: a@b}\n";

fn framed(message: impl ToString) -> String {
    let message = message.to_string();
    format!("Content-Length: {}\r\n\r\n{message}", message.len())
}

/// Gives the server's exit code and its messages.
fn run_server(input: impl AsRef<[u8]>) -> (Option<i32>, Vec<Value>) {
    let folder = Folder::on_sqlite();
    let file = folder.path().join("input");
    std::fs::write(&file, input).unwrap();
    let ran = binary(folder.path()).arg("lsp").stdin(std::fs::File::open(file).unwrap()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stderr), "");
    let out = String::from_utf8(ran.stdout).unwrap();
    let bodies = out.split("Content-Length: ").skip(1).map(|frame| frame.split_once("\r\n\r\n").unwrap().1);
    (ran.status.code(), bodies.map(|body| serde_json::from_str(body).unwrap()).collect())
}

/// Opens each text in turn and asks at its cursor. Gives the diagnostics and the answer for each.
fn ask_all(name: &str, method: &str, texts: impl IntoIterator<Item = String>) -> Vec<(Value, Value)> {
    let file = json!({"uri": format!("file:///desk/{name}"), "version": 1});
    let mut input = String::new();
    for text in texts {
        let before = text.split('‸').next().unwrap();
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({"line": before.matches('\n').count(), "character": character});
        let change = json!({"textDocument": file, "contentChanges": [{"text": text.replace('‸', "")}]});
        let params = json!({
            "textDocument": file,
            "position": position,
            "range": {"start": position, "end": position},
            "context": {"diagnostics": [], "triggerKind": 1},
        });
        input += &framed(json!({"method": "textDocument/didChange", "params": change}));
        input += &framed(json!({"id": 1, "method": format!("textDocument/{method}"), "params": params}));
    }
    let (_, messages) = run_server(input);
    assert_eq!(messages.iter().find_map(|message| message.get("error")), None);
    messages.chunks(2).map(|pair| (pair[0]["params"]["diagnostics"].clone(), pair[1]["result"].clone())).collect()
}

fn ask(name: &str, method: &str, text: &str) -> (Value, Value) {
    ask_all(name, method, [text.to_string()]).remove(0)
}

#[test]
fn what_is_offered_depends_on_where_the_cursor_is() {
    let butler = |steps: &str| format!("{HEAD}{steps}");
    let lookup = "steps:\n  - lookup: {entity: message, entityId: '${event.message_id}', as: mail}\n";
    for (name, text, wanted, unwanted) in [
        ("a.yaml", "‸".into(), "kind", "reply"),
        ("a.yaml", "kind: ‸".into(), "Connector", "kind"),
        ("a.yaml", "kind: Mailbox\nretention:\n  ‸".into(), "closed_days", "members"),
        ("a.yaml", "kind: Template\nparams: [who]\nbody: |\n  Hi ${params.‸".into(), "who", "event"),
        (
            "a.json",
            r#"{"kind": "Butler", "metadata": {"name": "a\"}"},\n "trigger": {"event": "‸"#.replace("\\n", "\n"),
            "case.idle",
            "mailbox",
        ),
        ("a.yaml", butler("steps:\n  - if: x\n    then:\n    - ca‸"), "case.assign", "trigger"),
        ("a.yaml", butler("steps:\n- case.assign: {assignee: a, ‸"), "by", "reply"),
        ("a.yaml", butler("steps:\r\n  - case.assign:\r\n      # A note\r\n\r\n      by: ‸"), "turn", "assignee"),
        ("a.yaml", butler("nodes:\n  - id: a\n    type: wait\n    ‸"), "seconds", "assignee"),
        ("a.yaml", butler("nodes:\n  - {id: a, type: ‸"), "guard", "id"),
        ("a.yaml", butler("steps:\n  - if: not event.case.‸"), "labels", "subject"),
        ("a.yaml", butler("steps:\n  - reply: |\n      a: b\n      😀 ${‸"), "truncate", "reply"),
        ("a.yaml", butler("steps:\n  - reply: ${event.‸"), "new_text", "routed_from"),
        ("a.yaml", butler(&format!("{lookup}  - reply: \"${{steps.‸")), "mail", "subject"),
        ("a.yaml", butler(&format!("{lookup}  - reply: ${{steps.mail.te‸xt}}")), "text", "mail"),
        ("a.yaml", "apiVersion: mailda/v1\nkind: Butler\nnodes:\n- when: event.‸".into(), "subject", "text"),
    ] {
        let offered = ask(name, "completion", &text).1;
        let labels = Vec::from_iter(offered.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap()));
        assert!(labels.contains(&wanted) && !labels.contains(&unwanted), "{text}\n{labels:?}");
    }
}

#[test]
fn hover_gives_a_values_type_and_trust() {
    let steps = "steps:\n  - transform: {as: theirs, value: '${lower(event.subject)}'}\n  \
        - transform: {as: ours, value: '${event.case.number}'}\n";
    for (last, words) in [
        ("if: event.fr‸om", ["text, or null", "A stranger can write it"]),
        ("if: steps.the‸irs", ["text", "A stranger can write it"]),
        ("if: steps.ou‸rs", ["an integer", "Trusted"]),
        ("if: one‸_of(1)", ["one_of(", "list"]),
        ("i‸f: a", ["A formula", "."]),
    ] {
        let hover = ask("a.yaml", "hover", &format!("{HEAD}{steps}  - {last}\n    then: [{{stop: x}}]\n")).1;
        assert!(
            words.iter().all(|word| hover["contents"]["value"].as_str().unwrap_or_default().contains(word)),
            "{last}: {hover}"
        );
    }
}

#[test]
fn a_finding_stands_in_utf_16_however_the_file_was_saved_and_its_nearest_name_fixes_it() {
    let text = format!("{HEAD}steps:\n  - if: ('😀é' == event.sub‸jct)\n    then: [{{stop: x}}]\n");
    for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let (diagnostics, fixes) = ask("a.yaml", "codeAction", &saved);
        let range = json!({"start": {"line": 7, "character": 24}, "end": {"line": 7, "character": 30}});
        assert_eq!(
            (&diagnostics[0]["range"], &fixes[0]["edit"]["changes"]["file:///desk/a.yaml"]),
            (&range, &json!([{"range": range, "newText": "subject"}]))
        );
    }
    let (_, fixes) = ask(
        "a.json",
        "codeAction",
        r#"{"apiVersion": "mailda/v2", "kind": "Mailbox", "metadata": {"name": "a@b.c"}, "sig‸natur": "x"}"#,
    );
    assert_eq!(fixes[0]["edit"]["changes"]["file:///desk/a.json"][0]["newText"], "\"signature\"");
    assert_eq!(ask("ci.yaml", "hover", "jobs: [").0, json!([]));
}

#[test]
fn it_survives_every_stage_of_typing_a_document() {
    let text = format!(
        "{HEAD}steps:\n  - {{if: \"a\\\"\", then: [}}]], ,\n  - reply: |\n      é ${{event.case.id}} 😀\r  -\n-é: [#\n"
    );
    let stages = || {
        text.char_indices()
            .flat_map(|(at, _)| [format!("{}‸", &text[..at]), format!("{}‸{}", &text[..at], &text[at..])])
    };
    for method in ["completion", "hover", "codeAction"] {
        assert_eq!(ask_all("a.yaml", method, stages()).len(), stages().count());
    }
}

#[test]
fn a_bad_message_is_answered_and_the_next_is_still_read() {
    let input = [
        b"Not a header: \xff\r\n".to_vec(),
        framed("{").into(),
        framed("[".repeat(100_000)).into(),
        framed(format!("{}{{}}", " ".repeat(budgets::HTTP_MAX_BODY_BYTES.size()))).into(),
        framed(r#"[1, "shutdown"]"#).into(),
        framed(json!({"id": 1, "method": "textDocument/hover", "params": {"position": -1}})).into(),
        framed(json!({"id": 2, "method": "other"})).into(),
        framed(json!({"method": "textDocument/didOpen", "params": 1})).into(),
        framed(json!({"id": "last", "method": "shutdown"})).into(),
        format!("Content-Length: {}\r\n\r\n", u64::MAX).into(),
    ];
    let (exit, answers) = run_server(input.concat());
    let codes = Vec::from_iter(answers.iter().map(|answer| &answer["error"]["code"]));
    assert_eq!(json!(codes), json!([-32700, -32700, -32700, -32600, -32602, -32601, null, -32700]));
    assert_eq!((exit, &answers[6]), (Some(0), &json!({"jsonrpc": "2.0", "id": "last", "result": null})));
}

#[test]
fn a_file_is_served_though_the_editor_did_not_encode_its_name() {
    let (diagnostics, offered) = ask("[é] a.yaml", "completion", &format!("{HEAD}ste‸"));
    assert!(diagnostics[0].is_object() && offered.to_string().contains("steps"), "{diagnostics} {offered}");
}
