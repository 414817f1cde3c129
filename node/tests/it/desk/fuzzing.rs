//! A damaged document, file or text is used or refused, and what is used keeps the desk working.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::contract::request::*;
use proptest::prelude::*;
use serde_json::{Value, json};
use std::cell::Cell;

fn texts(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| text.to_string()).collect()
}

fn mailbox() -> Value {
    let hours = json!({"time_zone": "Europe/Berlin", "weekly": {"mon": ["09:00-17:30"]}, "holidays": ["2026-12-25"]});
    let targets =
        json!({"default": {"first_answer": "8h", "next_answer": "1h30m", "close": "72h"}, "gold": {"close": "1h"}});
    document(
        "Mailbox",
        HELP,
        json!({"hours": hours, "targets": targets, "signature": "${writer.name}, ${writer.title}"}),
    )
}

fn labeller() -> Value {
    let fields = json!({"mailboxes": [HELP], "labels": ["parcel", "hours"], "wrong_at_most_percent": 2.5});
    document("Sorter", "faq", fields)
}

#[test]
fn an_altered_document_is_refused_or_works() {
    let hook = json!({"secret": "hook", "find": {"field": "order", "by": "order.0.number"}, "correspondent": "email"});
    let translated =
        json!({"mailboxes": [HELP], "body": "Case ${event.case.number}", "translations": {"de": {"body": "Nr."}}});
    let documents = vec![
        mailbox(),
        labeller(),
        document("Team", "leads", json!({"members": [ANA, BEN]})),
        document("Template", "received", translated),
        document("Connector", "shop", json!({"mailboxes": [HELP], "hooks": {"shipped": hook}})),
    ];
    let applied = Cell::new(0);
    let office = Office::new().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    proptest!(fuzzed(150), |(mut document in altered(documents))| {
        if document["kind"] == "Mailbox" {
            document["fields"] = json!({"order": {"type": "text"}});
        }
        let outcome = office.try_to_apply(&[document]);
        if outcome.is_ok() {
            applied.set(applied.get() + 1);
            let case = office.deliver(&format!("writer{}", applied.get())).case_id;
            office.compose(json!({"caseId": case}));
            office.node.call(CaseClose::new(case)).unwrap();
            office.after(HOUR);
            prop_assert!(is_answered(office.node.call(TemplateRender::new("received", case))));
            office.node.call(GetReport::new()).unwrap();
        }
        prop_assert!(is_answered(outcome));
    });
    assert!(applied.get() > 5, "{}", applied.get());
}

#[test]
fn a_damaged_promise_is_judged_or_refused() {
    let never = "any(outcome.replies, it.unattended) or length(outcome.labels) > 1 + 0 or outcome.fields.a == 'x'";
    let when = "event.text matches '(?i)law(yer|suit){1,3}' and (cents(event.subject) ?? 0) < 4990";
    let promise =
        document("Promise", "p", json!({"mailbox": [HELP], "event": "mail.received", "when": when, "never": never}));
    let in_a_formula = (damaged(texts(&[when])), damaged(texts(&[never])), any::<bool>()).prop_map({
        let promise = promise.clone();
        move |(when, never, is_when)| {
            with(promise.clone(), if is_when { json!({"when": when}) } else { json!({"never": never}) })
        }
    });
    let butler = rule("test", json!({"when": "event.is_new_case"}), json!([{"label": "new"}, {"reply": "Thanks."}]));
    let mailbox = document("Mailbox", HELP, json!({"fields": {"a": {"type": "text"}}}));
    let prove = |promise: Value| {
        let files: Vec<_> = serde_json::from_value(as_files(&[mailbox.clone(), butler.clone(), promise])).unwrap();
        mailda::prove(&files, &Default::default())
    };
    prove(promise.clone()).unwrap();
    proptest!(fuzzed(60), |(promise in prop_oneof![altered(vec![promise]), in_a_formula])| {
        prop_assert!(is_answered(prove(promise)));
    });
}

#[test]
fn a_damaged_spreadsheet_is_read_or_changes_nothing() {
    let office = Office::ruled_by(&[labeller()]);
    let files = texts(&[
        "text,category,subject\n\"Where, \"\"oh\"\"\nwhere?\",parcel,Re: x\nÖffnungszeiten,Hours,\nA quote,,\n",
        "sep=;\r\nTitle;;\r\n;;\r\nCategory;Text\r\nparcel;Hello,\r\nhours;When? Thanks\r\n",
        "email,name,company,tier,language,note\nJo <jo@big.example>,Jörg M,Big Ltd,gold,de,\"Two\nlines\"\n",
        "First name\tLast name\tE-Mail\nKim\tLee\tkim@bücher.example\n",
    ]);
    let state =
        || json!([office.node.call(SorterList::new()).unwrap(), office.node.call(CustomerList::new()).unwrap()]);
    proptest!(fuzzed(100), |(file in damaged_file(files))| {
        let file = json!([{"filename": "a.csv", "contentBase64": STANDARD.encode(file)}]);
        let before = state();
        let taught = office.attempt::<SorterTeach>(ADMIN, json!({"name": "faq", "files": file}));
        let imported = office.attempt::<CustomerImport>(ADMIN, json!({"file": file, "yes": true}));
        let tried = office.attempt::<SorterTry>(ADMIN, json!({"name": "faq", "files": file}));
        prop_assert!(taught.is_ok() || imported.is_ok() || state() == before);
        prop_assert!(is_answered(taught) && is_answered(imported) && is_answered(tried));
    });
}

#[test]
fn damaged_markdown_leaves_with_nothing_that_runs() {
    let office = Office::new();
    office.config("breaker.volume_max_recipients", 1_000_000);
    let source = "# A *b* **c**\n\n\
        1. [x](https://a.example/\"q 'y') <https://b.example>\n   - ![p](a.gif) `c` &amp;\n\n\
        > [r][1] <img src=x onerror=y>\n\n```\n<script>\n```\n[1]: javascript:alert(1)\n\n\
        |a|b|\n|-|-|\n\\* --- ~~s~~";
    proptest!(fuzzed(100), |(body in damaged(texts(&[source])))| {
        let picture = json!({"filename": "a.gif", "contentBase64": "R0lGODlhAQABAAAAACw="});
        let request = json!({"mailboxId": HELP, "to": [MIRA], "subject": "x", "body": body, "markdown": true,
            "attach": [picture]});
        let composed = office.attempt::<SendCompose>(ADMIN, request);
        if composed.is_ok() {
            office.work();
            let wire = office.post.offered.lock().pop().unwrap().message;
            let message = mail_parser::MessageParser::new().parse(&wire).unwrap();
            prop_assert!(!can_run(&message.body_html(0).unwrap()));
        }
        prop_assert!(is_answered(composed));
    });
}

#[test]
fn a_damaged_reply_or_forward_is_filed_and_read() {
    let reading = "${event.new_text} ${event.language ?? ''} ${cents(event.subject) ?? ''}";
    let office = Office::ruled_by(&[rule("test", json!({}), json!([{"transform": {"as": "it", "value": reading}}]))]);
    let files = walkdir::WalkDir::new(repository("node/tests/mail/threads")).sort_by_file_name().into_iter();
    let paths =
        files.map(|file| file.unwrap().into_path()).filter(|path| path.extension().is_some_and(|it| it == "eml"));
    let messages =
        Vec::from_iter(paths.map(|path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()));
    proptest!(fuzzed(100), |(message in damaged(messages), sender in prop::sample::select(vec![ANA, MIRA]))| {
        let filed = office.node.deliver(sender, HELP, message).unwrap();
        prop_assert!(filed.runs.iter().all(|run| !standing(run).starts_with("failed")));
        office.node.call(CaseShow::new(filed.case_id)).unwrap();
    });
}
