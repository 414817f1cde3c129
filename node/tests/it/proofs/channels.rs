use super::*;
use mailda::contract::request::ButlerDraft;

#[test]
fn a_draft_s_page_shows_what_it_would_change_and_break_and_the_console_refuses_it() {
    let office = Office::ruled_by(&[screened_by(LEGAL), vec![promise(LEGAL, UNATTENDED)]].concat());
    office.node.call(ButlerDraft::new(thanks(1).to_string())).unwrap();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let draft = session
        .open("/butler?name=thanks&version=draft")
        .says("“ promised ” would not hold")
        .says("There is one reply more");
    draft.press("publish").says("would break the promise");
    session.open("/butler?name=thanks").says("This is version 1");
    office.apply(&[promise(NEW, "length(outcome.runs) == 0")]);
    session.open("/butler?name=thanks").press("pause").says("The promise promised does not hold");
    session.open("/butlers").says("The promise promised does not hold");
}

#[test]
fn an_agent_can_prove_a_desk_with_no_node() {
    let texts =
        Vec::from_iter(whole(&[thanks(1), promise(LEGAL, "length(outcome.replies) > 0")]).iter().map(Value::to_string));
    let params = json!({"name": "prove", "arguments": {"documents": texts}});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let answer = mailda(Folder::on_sqlite().path(), "mcp", format!("{request}\n")).json();
    let proof: Value = serde_json::from_str(answer["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    assert_eq!(proof["promises"][0]["verdict"], "broken");
}

#[test]
fn saving_a_file_shows_the_findings_of_its_folder_until_it_is_changed() {
    let late = rule("gdpr", json!({"when": "event.text contains 'lawyer'"}), json!([{"label": "gdpr"}]));
    let folder = saved(&[vec![late.clone()], screened_by(LEGAL)].concat());
    let file = json!({"uri": format!("file://{}/4.json", folder.path().display()), "version": 1});
    let change = json!({"textDocument": file, "contentChanges": [{"text": format!("{late:#}")}]});
    let input = [("didChange", &change), ("didSave", &json!({"textDocument": file})), ("didChange", &change)].map(
        |(method, params)| {
            let message = json!({"method": format!("textDocument/{method}"), "params": params}).to_string();
            format!("Content-Length: {}\r\n\r\n{message}", message.len())
        },
    );
    let out = mailda(folder.path(), "lsp", input.concat()).out;
    let shown = out.split("Content-Length: ").skip(1).map(|frame| frame.contains("W_DESK_NEVER_STARTS"));
    assert_eq!(Vec::from_iter(shown), [false, true, false]);
}

#[test]
fn a_desk_that_cannot_be_staged_is_told_why_and_where() {
    let folder = tempfile::tempdir().unwrap();
    let refund = json!([look_up(), refund("${steps.answer.id}")]);
    for (name, document) in [("shop", shop("https://shop.example")), ("pay", rule("pay", json!({}), refund))] {
        std::fs::write(folder.path().join(format!("{name}.json")), format!("{document:#}")).unwrap();
    }
    let ran = mailda(folder.path(), "prove .", "");
    assert!(ran.exit == 1 && ran.err.contains("error[E_") && ran.err.contains("pay.json"), "{}", ran.err);
}
