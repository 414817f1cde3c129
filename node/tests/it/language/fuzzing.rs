//! Damaged input to each parser of ours gets an answer or a refusal.

use crate::support::*;
use mailda::{Format, contract::request::*};
use proptest::prelude::*;
use serde_json::json;
use std::fs;

fn cookbook(is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let folders =
        ["docs/examples", "docs/examples-with-services"].map(|folder| fs::read_dir(repository(folder)).unwrap());
    let mut texts =
        Vec::from_iter(folders.into_iter().flatten().map(|file| fs::read_to_string(file.unwrap().path()).unwrap()));
    texts.retain(|text| is_wanted(text));
    texts.sort();
    texts
}

#[test]
fn findings_lie_within_their_butler() {
    proptest!(fuzzed(600), |(text in damaged(cookbook(|text| text.contains("kind: Butler"))))| {
        for finding in mailda::check(&text, Format::Yaml).findings() {
            let span = json!(finding)["span"].take();
            let [start, end] = ["start", "end"].map(|key| span[key].as_u64().unwrap_or(0) as usize);
            prop_assert!(text.get(start..end).is_some(), "{finding}");
        }
    });
}

#[test]
fn any_other_document_is_applied_or_refused() {
    let office = Office::new();
    let others = cookbook(|text| text.contains("\nkind: ") && !text.contains("kind: Butler"));
    proptest!(fuzzed(300), |(text in damaged(others))| {
        let request = json!({"documents": [{"name": "a.yaml", "text": text}], "dryRun": true});
        prop_assert!(is_answered(office.attempt::<Apply>(ADMIN, request)));
    });
}

#[test]
fn any_query_or_time_is_answered_or_refused() {
    let office = Office::new();
    let id = office.deliver("a").case_id;
    office.work();
    let queries = [
        "\"oak desk\" -pine from:a@example.org is:open",
        "label:x after:2026-01-02 before:2027-01-01 has:attachment #1",
    ];
    let times = ["3d", "1h30m", "2026-03-04T09:30", "2027-01-01T00:00:00+09:00"];
    let queries = damaged(queries.map(String::from).into());
    let times = damaged(times.map(String::from).into());
    proptest!(fuzzed(300), |(query in queries, time in times)| {
        prop_assert!(is_answered(office.node.call(Search::new(query))));
        let snooze = json!({"id": id, "until": time});
        let report = json!({"since": time});
        prop_assert!(is_answered(office.attempt::<CaseSnooze>(ADMIN, snooze)));
        prop_assert!(is_answered(office.attempt::<GetReport>(ADMIN, report)));
    });
}

#[test]
fn damaged_html_is_shown_with_nothing_that_runs() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    let html = concat!(
        r#"<p style="color:red;background:url(//a.example)">A &amp; <a href="javascript:x" onclick=x>b</a>"#,
        "<svg><style><img src=x onerror=y></style></svg><!-- c -->",
        "<table><td><script>x</script><blockquote>d<textarea></textarea><iframe src=x>"
    );
    proptest!(fuzzed(100), |(html in damaged(vec![html.into()]))| {
        let message = format!("Content-Type: text/html; charset=utf-8\n\n{html}");
        let filed = office.node.deliver(MIRA, HELP, message).unwrap();
        let url = format!("{}/messages/{}/formatted", server.http, filed.message_id);
        let page = http("GET", &url, &[("Cookie", &session.cookie)], "");
        prop_assert_eq!(page.status, 200);
        prop_assert!(!can_run(&page.body), "{}", page.body);
    });
}

#[test]
fn a_damaged_test_file_or_mbox_is_read_or_refused() {
    let office = Office::new();
    let tests = cookbook(|text| text.contains("timeline:"));
    fs::copy(repository("node/crates/authoring/text/starter.yaml"), office.folder.path().join("a.yaml")).unwrap();
    let mbox = format!(
        "From a Mon Jan  5 10:00:00 2026\nX-Gmail-Labels: Inbox,\"a,b\",=?utf-8?q?=C3=A9?=\n\
         {}\n>From b\n\nFrom b Tue Jan  6 10:00:00 2026\n{}",
        letter("a"),
        letter("b")
    );
    proptest!(fuzzed(15), |(tests in damaged(tests), mbox in damaged(vec![mbox]))| {
        let files = [("a.test.yaml", tests, "test a.yaml".into()), ("old", mbox, format!("import {HELP} old"))];
        for (name, text, command) in files {
            fs::write(office.folder.path().join(name), text).unwrap();
            let ended = office.mailda(&command);
            prop_assert!(ended.exit != 101 && !ended.err.contains("panicked"), "{}", ended.err);
        }
    });
}
