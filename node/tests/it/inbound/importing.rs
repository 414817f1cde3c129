//! `import`, from files as mail programs write them.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};
use std::fs;

const QUESTION: &str = "From: mira@example.org\nTo: help@example.com\nSubject: Quote mira\nMessage-ID: <q@example.org>
Date: Mon, 3 Mar 2025 09:00:00 +0100\n\nHello.\nFrom here on, a line that no program escaped.\n";
const ANSWER: &str = "From: help@example.com\nTo: mira@example.org\nSubject: Re: it\nIn-Reply-To: <q@example.org>
Date: Tue, 4 Mar 2025 09:00:00 +0100\n\nIt has no Message-ID.\n";

fn mbox(messages: &[&str]) -> String {
    messages.iter().map(|message| format!("From x@example.org Tue Mar  4 10:00:00 2025\n{message}\n")).collect()
}

fn import(office: &Office, files: &[(&str, &str)], arguments: &str) -> Value {
    for (name, text) in files {
        let path = office.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    office.mailda(&format!("import {HELP} {arguments} --json")).json()
}

#[test]
fn each_way_of_saving_a_conversation_gives_one_closed_case_at_its_own_date() {
    let plain = mbox(&[ANSWER, QUESTION]);
    let (windows, padded) = (format!("\u{feff}{}", plain.replace('\n', "\r\n")), format!("\n\n{plain}\n\n"));
    let ways: [&[(&str, &str)]; 6] = [
        &[("old", &plain)],
        &[("old", &windows)],
        &[("old", &plain.replace('\n', "\r"))],
        &[("old/Inbox.MBOX", &padded), ("old/notes.txt", "no mail")],
        &[("old/a.EML", ANSWER), ("old/b.eml", QUESTION)],
        &[
            ("old/cur/1:2,S", QUESTION),
            ("old/.Sent/cur/2:2,S", ANSWER),
            ("old/.Trash/cur/3", &letter("x")),
            ("old/tmp/4", &letter("y")),
        ],
    ];
    for files in ways {
        let office = Office::replying().unattended();
        assert_eq!(import(&office, files, "old")["imported"], 2, "{files:?}");
        let again = import(&office, &[], "old");
        assert_eq!((&again["imported"], &again["duplicates"]), (&json!(0), &json!(2)));
        office.after(DAY);
        let cases = office.node.call(CaseList::new()).unwrap().items;
        assert_eq!(
            (cases.len(), standing(&cases[0]), &cases[0].created_at[..16]),
            (1, "closed".into(), "2025-03-03T08:00")
        );
        assert!(office.node.call(RunList::new()).unwrap().items.is_empty() && office.offered().is_empty());
    }
}

#[test]
fn a_reply_to_imported_mail_reopens_its_case() {
    let office = Office::new();
    import(&office, &[("old", &mbox(&[QUESTION]))], "old");
    let reply = office
        .node
        .deliver("mira@example.org", HELP, "From: mira@example.org\nIn-Reply-To: <q@example.org>\n\nAgain")
        .unwrap();
    assert_eq!(
        (standing(&office.case(&reply).case), office.node.call(CaseList::new()).unwrap().items.len()),
        ("open".into(), 1)
    );
}

#[test]
fn open_leaves_the_cases_open_and_what_is_no_mail_is_named() {
    let office = Office::new();
    let report = import(&office, &[("old/a.eml", QUESTION), ("old/b.eml", "PK\u{3}\u{4}")], "old --open");
    assert!(report["imported"] == 1 && report["notes"][0].as_str().unwrap().contains("b.eml"), "{report}");
    assert_eq!(standing(&office.node.call(CaseList::new()).unwrap().items[0]), "open");
    assert_ne!(office.mailda(&format!("import {HELP} old/b.eml")).exit, 0);
    assert_ne!(office.mailda("import nobody@example.com old").exit, 0);
}

#[test]
fn what_is_marked_as_deleted_spam_or_unsent_is_left_out_and_a_sent_folder_is_staffs() {
    let (office, marked) = (Office::new(), |header: &str| format!("{header}\n{}", letter("x")));
    let marks = ["X-Gmail-Labels: Trash,Opened", "X-Gmail-Labels: Spam", "X-Mozilla-Status: 0009"].map(marked);
    let (takeout, sent) =
        (mbox(&[QUESTION, &marks[0], &marks[1], &marks[2]]), mbox(&[&ANSWER.replace("help@", "ana@")]));
    let files = [
        ("old/all.mbox", &*takeout),
        ("old/Sent", &sent),
        ("old/cur/1:2,ST", &letter("y")),
        ("old/Unsent Messages", &sent),
        ("old/a.msg", "x"),
    ];
    let report = import(&office, &files, "old");
    assert_eq!((&report["imported"], &report["skipped"]), (&json!(2), &json!(6)));
    let cases = office.node.call(CaseList::new()).unwrap().items;
    assert!(cases.len() == 1 && office.node.call(CaseShow::new(cases[0].id)).unwrap().answered);
}

#[test]
fn separators_of_several_kinds_part_one_mbox_and_a_line_of_a_letter_does_not() {
    let marks = ["From - Tue Mar 05 10:00:00 2024", "From ", "From x@example.org 5 March", "From -"];
    for turn in 0..marks.len() {
        let office = Office::new();
        let entry = |n: usize| format!("{}\n{}\nFrom Mira\nTel: 1\n\n", marks[(n + turn) % 4], letter(&n.to_string()));
        assert_eq!(import(&office, &[("Inbox", &String::from_iter((0..4).map(entry)))], "Inbox")["imported"], 4);
        for message in office.node.call(MessageList::new()).unwrap().items {
            assert!(office.node.call(MessageShow::new(message.id)).unwrap().text.ends_with("From Mira\nTel: 1\n"));
        }
    }
}

fn takeout(labels: &[&str]) -> String {
    let labelled = |(n, labels): (usize, _)| format!("X-Gmail-Labels: {labels}\n{}", letter(&n.to_string()));
    String::from_iter(labels.iter().enumerate().map(|it| mbox(&[&labelled(it)])))
}

#[test]
fn a_google_export_is_read_in_its_language_or_else_the_import_asks() {
    let polish = ["Odebrane", "Kosz,Otwarte", "Wersje robocze"];
    let japanese = ["受信トレイ", "=?UTF-8?B?44K044Of566x?=", "下書き"];
    for labels in [polish, japanese] {
        let report = import(&Office::new(), &[("all.mbox", &takeout(&labels))], "all.mbox");
        assert_eq!((&report["imported"], &report["skipped"]), (&json!(1), &json!(2)), "{labels:?}");
    }
    let office = Office::new();
    let refusal = import(&office, &[("all.mbox", &takeout(&["Pósthólf", "Rusl", "Spam"]))], "all.mbox").to_string();
    assert!(["E_UNKNOWN_LABELS", "Rusl", "--leave-out"].iter().all(|words| refusal.contains(words)), "{refusal}");
    assert!(import(&office, &[], "all.mbox --leave-out Rusk").to_string().contains("no message has the label"));
    assert!(office.node.call(MessageList::new()).unwrap().items.is_empty());
    assert_eq!(import(&office, &[], "all.mbox --leave-out rusl")["imported"], 1);
    assert_eq!(import(&office, &[], "all.mbox --all-labels")["imported"], 1);
}

#[test]
fn a_date_that_cannot_be_believed_gives_way_to_the_servers() {
    let rows = [
        ("", "2024-03-05"),
        ("Date: yesterday\n", "2024-03-05"),
        ("Date: Thu, 1 Jan 1970 00:00:00 +0000\n", "2024-03-05"),
        ("Date: Sat, 1 Jan 2000 00:00:00 +0000\n", "2024-03-05"),
        ("Date: Fri, 1 Jan 2038 00:00:00 +0000\n", "2024-03-05"),
        ("Date: 2024-03-03 10:00:00\n", "2024-03-03"),
        ("Date: Sat, 2 Mar 2024 10:00:00 +0000\n", "2024-03-02"),
    ];
    let trace = "Received: by a\nReceived: from b (c; d) by e;\n Tue, 5 Mar 2024 10:00:07 +0000 (UTC)\n";
    let office = Office::new();
    for (number, (date, day)) in rows.into_iter().enumerate() {
        import(&office, &[("a.eml", &format!("{trace}{date}{}", letter(&number.to_string())))], "a.eml");
        let messages = office.node.call(MessageList::new()).unwrap().items;
        let message = messages.iter().find(|it| it.subject == format!("Quote {number}")).unwrap();
        assert_eq!(&message.received_at[..10], day, "{date}");
    }
}

#[test]
fn a_web_forms_mail_is_its_authors_question_though_sent_has_an_earlier_copy() {
    let office = Office::new().with_profile(json!({"reply_to": "author", "trusted_senders": [HELP]}));
    let date = "Date: Mon, 3 Mar 2025 09:00:00 +0100";
    let form = format!("From: {HELP}\nReply-To: {MIRA}\nTo: {HELP}\nMessage-ID: <f@x>\n{date}\n\nHelp!\n");
    let received = format!("Return-Path: <{HELP}>\n{form}");
    import(&office, &[("old/.Sent/cur/1:2,S", &form), ("old/cur/2:2,S", &received)], "old --open");
    let cases = office.node.call(CaseList::new()).unwrap().items;
    assert_eq!(Vec::from_iter(cases.iter().map(|case| case.waiting_on.as_str())), ["us"]);
}
