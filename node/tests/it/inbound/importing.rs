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
    let ways: [&[(&str, &str)]; 5] = [
        &[("old", &plain)],
        &[("old", &windows)],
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
