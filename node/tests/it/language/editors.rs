//! The language server. In a text here, `‸` is the cursor.

use crate::support::*;
use serde_json::{Value, json};

const HEAD: &str = "apiVersion: mailda/v2\nkind: Butler\nmetadata: {name: a, owner: b}\ncapabilities:\n- {action: mailbox.content.read, resource: 'mailbox:a@b'}\ntrigger: {event: mail.received, mailbox: a@b}\n";

/// Opens each text in turn and asks at its cursor. Gives the diagnostics and the answer for each.
fn ask_all(name: &str, method: &str, texts: impl IntoIterator<Item = String>) -> Vec<(Value, Value)> {
    let (file, mut input) = (json!({"uri": format!("file:///desk/{name}")}), String::new());
    for text in texts {
        let before = text.split('‸').next().unwrap();
        let position = json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()});
        let open = json!({"method": "textDocument/didChange", "params": {"textDocument": file, "contentChanges": [{"text": text.replace('‸', "")}]}});
        let params = json!({"textDocument": file, "position": position, "range": {"start": position, "end": position}});
        for message in [open, json!({"id": 1, "method": format!("textDocument/{method}"), "params": params})]
            .map(|it| it.to_string())
        {
            input += &format!("Content-Length: {}\r\n\r\n{message}", message.len());
        }
    }
    let folder = Folder::on_sqlite();
    std::fs::write(folder.path().join("input"), input).unwrap();
    let ran = binary(folder.path())
        .arg("lsp")
        .stdin(std::fs::File::open(folder.path().join("input")).unwrap())
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&ran.stderr), "");
    let out = String::from_utf8(ran.stdout).unwrap();
    let messages = Vec::from_iter(
        out.split("Content-Length: ")
            .skip(1)
            .map(|frame| serde_json::from_str::<Value>(frame.split_once("\r\n\r\n").unwrap().1).unwrap()),
    );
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
fn hover_gives_a_value_s_type_and_trust() {
    let steps = "steps:\n  - transform: {as: theirs, value: '${lower(event.subject)}'}\n  - transform: {as: ours, value: '${event.case.number}'}\n";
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
fn a_finding_stands_in_utf_16_however_the_file_was_saved_and_its_nearest_name_mends_it() {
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
