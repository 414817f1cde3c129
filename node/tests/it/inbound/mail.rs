//! Reading and threading mail as it really arrives.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::contract::{CaseState, request::*, response::*};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub(crate) fn corpus(name: &str) -> Vec<u8> {
    std::fs::read(repository("node/tests/mail").join(name)).unwrap()
}

pub(crate) fn read(office: &Office, message: impl Into<Vec<u8>>) -> MessageDetail {
    office.node.call(MessageShow::new(office.node.deliver("a@example.org", HELP, message).unwrap().message_id)).unwrap()
}

/// The expectations in each `cases.json` are model-labelled.
fn rows() -> Vec<Value> {
    let of_folder = |folder: &str| {
        let mut rows: Vec<Value> = serde_json::from_slice(&corpus(&format!("{folder}cases.json"))).unwrap();
        rows.iter_mut().for_each(|row| row["file"] = format!("{folder}{}", row["file"].as_str().unwrap()).into());
        rows
    };
    [of_folder(""), of_folder("more/")].concat()
}

#[test]
fn each_message_is_read_threaded_and_answered_as_expected() {
    let office = Office::replying();
    office.node.call(MailboxAlias::new(HELP, "enquiries@example.com")).unwrap();
    office.node.call(MailboxSender::new(HELP)).unwrap();
    let mut cases = BTreeMap::new();
    for row in rows() {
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
        for name in row["attachment_names"].as_array().into_iter().flatten() {
            assert!(shown.attachments.iter().any(|file| file.filename.as_deref() == name.as_str()), "{name}");
        }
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
        ("X-Precedence: Auto_Reply", Some("auto_reply")),
        ("X-Autorespond: Away", Some("auto_reply")),
        ("X-Autoreply:", Some("auto_reply")),
        ("X-Autoreply: no", None),
        ("X-Failed-Recipients: a@example.org", Some("bounce")),
        (&format!("X-Spam-Level: {}", "*".repeat(200)), None),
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
    let message = "Content-Type: multipart/mixed; boundary=b\n\npreamble\n--b\n\
        Content-Type: multipart/alternative; boundary=b2\n\n\
        --b2\n\nPlain\n--b2\nContent-Type: text/html\n\n<p>Rich</p>\n--b2--\n--b \n\
        Content-Type: TEXT/plain; charset=latin1; name=a.csv\n\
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
        [STANDARD.encode(format!("Return-Path: <a@example.org>\n{message}")), "6Qo=".into()]
    );
    assert_eq!([code(export(Some(0))), code(export(Some(2)))], ["E_NO_SUCH_ATTACHMENT"; 2]);
}

#[test]
fn an_export_states_its_envelope_sender_once_and_is_still_the_same_message() {
    let office = Office::new();
    for (sender, message, added) in [
        ("", "Message-ID: <1@x>\r\n\r\nHi", "Return-Path: <>\r\n"),
        ("a@example.org", "Return-Path: <a@example.org>\nMessage-ID: <2@x>\n\nHi", ""),
        ("a@example.org", "Return-Path: <b@example.org>\nMessage-ID: <3@x>\n\nHi", "Return-Path: <a@example.org>\n"),
        ("a@example.org", "Message-ID: <4@x>\r\rHi", "Return-Path: <a@example.org>\r"),
    ] {
        let id = office.node.deliver(sender, HELP, message).unwrap().message_id;
        let exported = STANDARD.decode(office.node.call(MessageExport::new(id)).unwrap().content_base64).unwrap();
        assert_eq!(String::from_utf8_lossy(&exported), format!("{added}{message}"));
        assert!(office.node.deliver(sender, HELP, exported).unwrap().duplicate);
    }
}

#[test]
fn an_empty_message_is_refused() {
    let office = Office::new();
    for message in ["", " \r\n", "\u{feff}", "From a@example.org Mon Mar  2 09:00:00 2026\n"] {
        assert_eq!(code(office.node.deliver("a@example.org", HELP, message)), "E_EMPTY_MESSAGE");
    }
}

#[test]
fn lines_may_end_in_carriage_returns_alone() {
    let (office, message) = (Office::new(), corpus("more/12-file-name-in-pieces.eml"));
    let old_mac: Vec<u8> =
        message.iter().filter(|byte| **byte != b'\r').map(|&b| if b == b'\n' { b'\r' } else { b }).collect();
    let shown = read(&office, [b"From a@example.org\r", &*old_mac, b"\r\n"].concat());
    assert_eq!(
        (&*shown.message.subject, &*shown.text, shown.attachments.len()),
        ("Invoice enclosed", "The invoice is enclosed.", 1)
    );
    assert!(office.node.deliver("a@example.org", HELP, message).unwrap().duplicate);
}

#[test]
fn too_many_headers_hide_neither_a_duplicate_nor_the_body_and_get_no_reply() {
    let office = Office::replying();
    let (long, many) =
        (format!("To: {}z@example.org\n", "someone@example.org,\n ".repeat(16_000)), "X: y\n".repeat(60_000));
    for (key, first, reason) in [
        ("a", format!("{long}Auto-Submitted: auto-replied\n"), "auto_reply"),
        ("b", long, "unread_headers"),
        ("c", format!("{many}Auto-Submitted: auto-replied\n"), "unread_headers"),
    ] {
        let message = format!("{first}From: a@example.org\nMessage-ID: <{key}@x>\nSubject: S\n\nHi");
        let shown = read(&office, &*message);
        assert_eq!(
            (&*shown.message.subject, &*shown.text, shown.automated_reason.as_deref()),
            ("S", "Hi", Some(reason))
        );
        assert!(shown.parse_error.is_some() && standing(&shown.runs[0]).ends_with("automated_sender"));
        assert!(office.node.deliver("a@example.org", HELP, format!("Received: by mx\n{message}")).unwrap().duplicate);
    }
}

/// Each digest is what the first release stored for that message.
#[test]
fn a_fingerprint_of_the_first_release_still_tells_a_duplicate() {
    let office = Office::new();
    let long =
        format!("Subject: a\nTo: {}z@example.org\nFrom: a@example.org\n\nHi", "someone@example.org,\n ".repeat(16_000));
    let starred = format!("X-Stars: {}\nFrom: a@example.org\n\nHi", "*".repeat(200));
    for (number, (rest, digest)) in [
        (
            &b"From: J\xfcrgen <j\xfc@example.org>\nSubject: R\xfcckgabe =?cp932?B?jKmQzw==?=\n\nHi"[..],
            "E331E8EF430B137629279AA52D274041",
        ),
        (long.as_bytes(), "242E78DD64AD7DEAC120E6C38F9A7DC4"),
        (starred.as_bytes(), "C1AB6BF999C695124C53068F5DC3A803"),
    ]
    .into_iter()
    .enumerate()
    {
        let message = [format!("Message-ID: <{number}@example.org>\n").as_bytes(), rest].concat();
        let id = read(&office, &*message).message.id;
        let digest = office.folder.bytes(digest);
        let as_stored = format!("UPDATE message_ids SET fingerprint = {digest} WHERE message_id = '{id}' RETURNING 1");
        assert_eq!(office.database().column(&as_stored).len(), 1);
        assert!(office.node.deliver("a@example.org", HELP, message).unwrap().duplicate, "{number}");
    }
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
        ("No headers".into(), true),
        (forwarded, false),
        (hidden, false),
    ] {
        let shown = read(&office, message.clone());
        assert_eq!(
            (shown.parse_error.is_some(), &*standing(&shown.runs[0])),
            (is_cut_short, "finished"),
            "{message:.50}"
        );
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
    let files: Vec<_> = rows().iter().map(|row| corpus(row["file"].as_str().unwrap())).collect();
    let noise = prop_oneof![
        prop::collection::vec(any::<u8>(), 0..6),
        r#"[\n\r<>=?;:"( -]{1,4}|=\?utf-8\?[bq]\?|\?="#.prop_map(String::into_bytes)
    ];
    proptest!(seeded(400), |(mut message in prop::sample::select(files),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize, noise), 1..6))| {
        for (at, cut, noise) in edits {
            let start = at.index(message.len());
            message.splice(start..(start + cut).min(message.len()), noise);
        }
        let shown = read(&office, message);
        prop_assert!(!shown.message.subject.contains(char::is_control));
        prop_assert!(shown.runs.iter().all(|run| !standing(run).starts_with("failed")));
    });
}

#[test]
fn a_body_is_decoded_in_spite_of_a_footer_or_a_comment_and_what_stays_unread_is_a_fault() {
    let office = Office::new();
    let with = |headers: &str, body: &str| read(&office, format!("From: {MIRA}\n{headers}\n\n{body}\n"));
    for (encoding, body, text) in [
        ("base64", "bGF3eWVy\n\nCONFIDENTIAL\nIt was scanned.", "lawyer\n\nCONFIDENTIAL\nIt was scanned."),
        ("base64", "bGF3eWVycw==\nNOTE\nIt was scanned.", "lawyers\nNOTE\nIt was scanned."),
        ("Base64 (of a letter)", "bGF3eWVy", "lawyer"),
        ("base64", "Hello\nIt is plain, after all.", "Hello\nIt is plain, after all."),
    ] {
        let shown = with(&format!("Content-Transfer-Encoding: {encoding}"), body);
        assert_eq!((shown.text.trim_end(), shown.parse_error), (text, None));
    }
    assert_eq!(with("Subject: Hello\nSubject: Hello", "Hello").parse_error, None);
    assert_eq!(read(&office, "From: mira@example.org\r\r\n\r\r\nHello\r\r\n").parse_error, None);
    for (headers, fault) in [
        ("Content-Transfer-Encoding: x-uuencode", "uuencoded"),
        ("Subject: Hello\nSubject: My lawyer", "several Subject headers"),
        ("Subject: Hello\nI will call my lawyer", "is no header"),
    ] {
        assert!(with(headers, "Hello").parse_error.is_some_and(|error| error.contains(fault)), "{headers}");
    }
    let shown = read(&office, "From: mira@example.org, lind@law.example\n\nHello\n");
    assert!(shown.parse_error.unwrap().contains("several authors"));
}
