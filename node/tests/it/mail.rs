//! Reading and threading mail as it really arrives.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::contract::{CaseState, request::*, response::*};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn corpus(name: &str) -> Vec<u8> {
    std::fs::read(repository("node/tests/mail").join(name)).unwrap()
}

fn read(office: &Office, message: impl Into<Vec<u8>>) -> MessageDetail {
    office.node.call(MessageShow::new(office.node.deliver("a@example.org", HELP, message).unwrap().message_id)).unwrap()
}

/// The expectations in `cases.json` are model-labelled.
#[test]
fn each_message_is_read_threaded_and_answered_as_expected() {
    let office = Office::replying();
    office.node.call(MailboxAlias::new(HELP, "enquiries@example.com")).unwrap();
    office.node.call(MailboxSender::new(HELP)).unwrap();
    let mut cases = BTreeMap::new();
    for row in serde_json::from_slice::<Vec<Value>>(&corpus("cases.json")).unwrap() {
        let text = |key: &str| row[key].as_str().unwrap_or_default().to_string();
        let filed = office.node.deliver(&text("mail_from"), &text("rcpt_to"), corpus(&text("file"))).unwrap();
        let shown = office.node.call(MessageShow::new(filed.message_id)).unwrap();
        let joined = cases.values().any(|case| *case == filed.case_id).then_some(&filed.case_id);
        let is_answered = filed.runs.iter().any(|run| standing(run) == "waiting: send_awaiting");
        let (automated, duplicate) = (row["automated"] == true, row["duplicate_of"].is_string());
        assert_eq!(
            (
                shown.message.subject,
                json!(shown.message.from),
                shown.message.is_automated,
                filed.duplicate,
                joined,
                is_answered
            ),
            (
                text("subject"),
                row["from"].clone(),
                automated,
                duplicate,
                cases.get(&text("same_conversation_as")),
                !automated && !duplicate
            ),
            "{}",
            row["file"]
        );
        assert!(shown.text.contains(&text("text_contains")) && shown.parse_error.is_none(), "{}", row["file"]);
        cases.insert(text("file"), filed.case_id);
    }
}

#[test]
fn headers_are_read_through_their_quirks() {
    let office = Office::new();
    for (header, subject, from) in [
        ("Subject: =?UTF-8?Q?K=C3?=\n =?utf-8?b?vGNoZQ==?= x", "Küche x", None),
        ("Subject: =?shift_jis?B?gg==?= =?shift_jis?B?oA==?=", "あ", None),
        ("SUBJECT:  a\t\x01b =? ", "a b =?", None),
        ("From: Mira <Mira@Example.org", "", Some("mira@example.org")),
        ("From: \"a b\"@example.org", "", Some("\"a b\"@example.org")),
        ("From: \"ab\"@example.org", "", Some("ab@example.org")),
        ("From: Lind, Mira <mira@example.org>", "", Some("mira@example.org")),
        ("\u{feff}From: \"Lind, Mira\" <mira@example.org>, b@example.org", "", Some("mira@example.org")),
    ] {
        let shown = read(&office, format!("{header}\n\nHi")).message;
        assert_eq!((&*shown.subject, shown.from.as_deref()), (subject, from));
    }
}

#[test]
fn each_mark_of_automated_mail_gives_its_reason() {
    let office = Office::new();
    for (header, reason) in [
        ("Auto-Submitted: No (a person; auto-replied)", None),
        ("Auto-Submitted: (comment) auto-generated; x=y", Some("auto_reply")),
        ("From: Do_Not.Reply@example.org", Some("no_reply")),
        ("From: orders-noreply2@example.org", Some("no_reply")),
        ("From: bruno.reply@example.org", None),
        ("From: timber-request@example.org", Some("list")),
        ("list-unsubscribe: <mailto:x@example.org>", Some("list")),
        ("Precedence: first-class", None),
        ("Content-Type: multipart/report; report-type=delivery-status", Some("bounce")),
    ] {
        assert_eq!(read(&office, format!("{header}\n\nHi")).automated_reason.as_deref(), reason, "{header}");
    }
}

#[test]
fn a_duplicate_is_one_whatever_its_line_ends_and_only_a_person_reopens_a_case() {
    let office = Office::new();
    let first = office.deliver("a");
    assert!(office.node.deliver("a@example.org", HELP, letter("a").replace('\n', "\r\n")).unwrap().duplicate);
    assert!(!office.node.deliver("a@example.org", HELP, letter("a") + "P.S.").unwrap().duplicate);
    office.node.call(CaseClose::new(first.case_id)).unwrap();
    office.deliver("b");
    let closed = office.deliver("c");
    office.node.call(CaseClose::new(closed.case_id)).unwrap();
    for (extra, state) in [("Auto-Submitted: auto-replied\n", CaseState::Closed), ("", CaseState::Open)] {
        office
            .node
            .deliver("c@example.org", HELP, format!("From: c@example.org\n{extra}References: <c@example.org>\n\nHi"))
            .unwrap();
        assert_eq!(office.case(&closed).case.state, state);
    }
}

#[test]
fn the_text_is_the_plain_alternative_and_an_attachment_exports_byte_for_byte() {
    let office = Office::new();
    let message = "Content-Type: multipart/mixed; boundary=b\n\npreamble\n--b\nContent-Type: multipart/alternative; boundary=b2\n\n\
        --b2\n\nPlain\n--b2\nContent-Type: text/html\n\n<p>Rich</p>\n--b2--\n--b \nContent-Type: TEXT/plain; charset=latin1; name=a.csv\n\
        Content-Transfer-Encoding: base64\n\n6Qo=\n--b--\nepilogue";
    let shown = read(&office, message);
    assert_eq!(
        (&*shown.text, json!(shown.attachments)),
        ("Plain", json!([{"filename": "a.csv", "content_type": "text/plain", "bytes": 2}]))
    );
    let export = |attachment: Option<u32>| {
        office.attempt::<MessageExport>(ANA, json!({"id": shown.message.id, "attachment": attachment}))
    };
    assert_eq!(
        [None, Some(1)].map(|which| export(which).unwrap().content_base64),
        [STANDARD.encode(message), "6Qo=".into()]
    );
    assert_eq!([code(export(Some(0))), code(export(Some(2)))], ["E_NO_SUCH_ATTACHMENT"; 2]);
}

#[test]
fn html_keeps_its_words_apart_and_its_links() {
    let html = "Please cancel<div>order <b>12</b></div><table><tr><td>a</td><td>b</td></tr></table><a HREF='https://example.org/?a&amp;b'>here</a>";
    assert_eq!(
        read(&Office::new(), format!("Content-Type: text/html\n\n{html}")).text,
        "Please cancel\norder 12\na b\nhere (https://example.org/?a&b)\n"
    );
}

#[test]
fn huge_wide_and_deep_messages_are_stored() {
    let office = Office::running([lookup("message")]);
    let wide = "Content-Type: multipart/mixed; boundary=b\n\n".to_string() + &"--b\n\nx\n".repeat(10_000);
    let deep: String =
        (0..1000).map(|level| format!("Content-Type: multipart/mixed; boundary=b{level}\n\n--b{level}\n")).collect();
    let forwarded = "Content-Type: message/rfc822\n\n".repeat(50_000);
    let hidden =
        format!("Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{}", STANDARD.encode(&forwarded));
    for (message, is_cut_short) in [
        (wide, true),
        (deep, true),
        ("a: b\n".repeat(100_000), true),
        (format!("Content-Type: text/plain{}\n\nx", ";\n a*1=b".repeat(200)), true),
        (String::new(), true),
        (forwarded, false),
        (hidden, false),
    ] {
        let shown = read(&office, message);
        assert_eq!((shown.parse_error.is_some(), &*standing(&shown.runs[0])), (is_cut_short, "finished"));
    }
    let mut largest = b"Content-Type: application/pdf\n\n".to_vec();
    largest.resize(budgets::EMAIL_INBOUND_MAX_BYTES.size(), b'x');
    assert_eq!(standing(&office.node.deliver("a@example.org", HELP, largest.clone()).unwrap().runs[0]), "finished");
    largest.push(b'x');
    assert_eq!(code(office.node.deliver("a@example.org", HELP, largest)), "E_BUDGET_EXCEEDED");
}

#[test]
fn lists_are_paged_newest_first_across_mailboxes_and_states() {
    let office = Office::new();
    office.call::<MailboxAdd>(json!({"address": "other@example.com", "members": [ADMIN]}));
    let deliver = |number: usize| {
        office
            .node
            .deliver("a@example.org", [HELP, "other@example.com"][number % 2], letter(&number.to_string()))
            .unwrap()
            .case_id
    };
    let mut cases: Vec<_> = (0..7).map(deliver).collect();
    office.node.call(CaseClose::new(cases[3])).unwrap();
    let mut after = None;
    while !cases.is_empty() {
        let page = office.call::<CaseList>(json!({"limit": 2, "after": after}));
        page.items.iter().for_each(|case| assert_eq!(Some(case.id), cases.pop()));
        assert_eq!(page.next.is_none(), cases.is_empty());
        after = page.next;
    }
    assert_eq!(office.call::<CaseList>(json!({"state": "open", "mailbox": "Other@example.com"})).items.len(), 2);
}

#[test]
fn any_mutated_message_is_stored_and_read() {
    let office = Office::running([lookup("message"), draft("${steps.message.text}"), propose()]).unattended();
    let files: Vec<_> = serde_json::from_slice::<Vec<Value>>(&corpus("cases.json"))
        .unwrap()
        .iter()
        .map(|row| corpus(row["file"].as_str().unwrap()))
        .collect();
    let noise = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..6),
        r#"[\n\r<>=?;:"( -]{1,4}|=\?utf-8\?[bq]\?|\?="#.prop_map(String::into_bytes)
    ];
    proptest!(seeded(400), |(mut message in prop::sample::select(files), edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize, noise), 1..6))| {
        for (at, cut, noise) in edits {
            let start = at.index(message.len());
            message.splice(start..(start + cut).min(message.len()), noise);
        }
        let shown = read(&office, message);
        prop_assert!(!shown.message.subject.contains(char::is_control) && shown.runs.iter().all(|run| !standing(run).starts_with("failed")));
    });
}
