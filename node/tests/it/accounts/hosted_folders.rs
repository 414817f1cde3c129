//! Which folders and messages of an account are read, and how old mail finds its thread.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

/// An answer from the mailbox to the letter of `key`.
fn answer_to(key: &str) -> String {
    format!(
        "From: {HELP}\nTo: {key}@example.org\nSubject: Re {key}\nMessage-ID: <re-{key}@example.com>\n\
         In-Reply-To: <{key}@example.org>\n\nFriday.\n"
    )
}

fn reply(from: &str, id: &str, parent: &str) -> String {
    format!(
        "Return-Path: <{from}@example.org>\nFrom: {from}@example.org\nTo: {HELP}\nSubject: {id}\n\
         Message-ID: <{id}@example.org>\nIn-Reply-To: <{parent}@example.org>\n\nMore.\n"
    )
}

fn connect(office: &Office, provider: &Provider, more: Value) {
    office.call::<MailboxConnect>(with(provider.request(), more));
    office.work();
}

/// Each case's state, and its messages' subjects from the oldest on.
fn cases(office: &Office) -> Vec<String> {
    let describe = |case: mailda::contract::response::CaseSummary| {
        let messages = office.node.call(CaseShow::new(case.id)).unwrap().messages;
        format!("{}: {}", case.state, Vec::from_iter(messages.iter().rev().map(|it| &*it.subject)).join(", "))
    };
    let mut all = Vec::from_iter(office.node.call(CaseList::new()).unwrap().items.into_iter().map(describe));
    all.sort();
    all
}

#[test]
fn deleted_mail_gets_no_case_unless_the_flag_is_taken_off() {
    let office = Office::replying().unattended();
    let provider = Provider::beside(&office);
    provider.store().put("INBOX", &hosted_letter("old")).flags = "\\Deleted";
    connect(&office, &provider, json!({"since": "2000-01-01"}));
    for key in ["gone", "back"] {
        provider.store().put("INBOX", &hosted_letter(key)).flags = "\\Seen \\DELETED";
    }
    provider.receive("kept", Quirk::None);
    office.work();
    assert_eq!((office.filed(), &office.account()["skipped"]), (vec!["kept".into()], &json!(0)));
    assert_eq!(office.problems(), [""; 0]);
    provider.store().folders.get_mut("INBOX").unwrap()[2].flags = "";
    office.after(HOUR);
    assert_eq!((office.filed().join(" "), provider.smtp.messages.lock().len()), ("back kept".into(), 2));
}

#[test]
fn a_sent_folder_is_known_by_a_local_name_or_by_the_one_that_is_given() {
    let rows = [
        ("Wys&AUI-ane", None, "Wysłane"),
        ("INBOX/&BB4EQgQ,BEAEMAQyBDsENQQ9BD0ESwQ1-", None, "INBOX/Отправленные"),
        ("Team/Gr&APwA3w-e", Some("team/Grüße"), "Team/Grüße"),
    ];
    for (spelling, given, shown) in rows {
        let office = Office::replying();
        let provider = Provider::beside(&office);
        provider.store().folders.retain(|name, _| name != "Sent Items" || given.is_some());
        provider.store().folders.insert(spelling.into(), Vec::new());
        connect(&office, &provider, json!({"sentFolder": given}));
        provider.receive("a", Quirk::None);
        office.work();
        provider.store().put(spelling, &answer_to("a"));
        office.work();
        assert_eq!(
            (&office.account()["sent_folder"], office.last_send().send.state.as_str()),
            (&json!(shown), "cancelled")
        );
        assert!(
            office.mailda(&format!("mailbox connect {HELP}")).out.contains(&format!("Its Sent folder is {shown}."))
        );
    }
}

#[test]
fn a_folder_that_is_named_must_be_there() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    for named in [json!({"sentFolder": "Snet"}), json!({"junkFolder": "INBOX"}), json!({"archiveFolder": "Old"})] {
        let refusal = office.attempt::<MailboxConnect>(ADMIN, with(provider.request(), named)).unwrap_err();
        assert!(refusal.to_string().contains("It has `INBOX`, `Sent Items`, `Spam`"), "{refusal}");
    }
}

#[test]
fn a_sent_folder_that_is_found_late_brings_no_old_answers() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    provider.store().folders.remove("Sent Items");
    connect(&office, &provider, json!({}));
    provider.store().put("Unknown", &answer_to("old"));
    office.after(DAY);
    let folder = provider.store().folders.remove("Unknown").unwrap();
    provider.store().folders.insert("Sent".into(), folder);
    provider.store().put("Sent", &answer_to("new"));
    office.work();
    assert_eq!(office.filed(), ["Re new"]);
}

#[test]
fn the_archive_is_closed_history_and_never_new_mail() {
    let office = Office::replying();
    let provider = Provider::beside(&office);
    provider.store().put("Archiv", &hosted_letter("done")).arrived_at -= 3 * DAY;
    provider.store().put("Archiv", &answer_to("done")).arrived_at -= 2 * DAY;
    provider.store().put("INBOX", &hosted_letter("open")).arrived_at -= DAY;
    connect(&office, &provider, json!({}));
    assert_eq!((office.filed().len(), &office.account()["archive_folder"]), (0, &Value::Null));
    connect(&office, &provider, json!({"since": "2000-01-01", "open": true}));
    provider.store().put("Archiv", &hosted_letter("later"));
    office.after(MINUTE);
    assert_eq!(cases(&office), ["closed: Quote done, Re done", "open: Quote open"]);
    assert!(
        office.account()["archive_folder"] == "Archiv" && office.node.call(RunList::new()).unwrap().items.is_empty()
    );
}

#[test]
fn gmails_all_mail_gives_what_was_archived_and_neither_drafts_nor_new_mail() {
    const ALL: &str = "[Gmail]/All Mail";
    let office = Office::replying();
    let provider = Provider::beside(&office);
    provider.store().is_gmail = true;
    for text in [hosted_letter("archived"), answer_to("archived"), answer_to("draft")] {
        provider.store().put(ALL, &text).arrived_at -= DAY;
    }
    provider.store().put("Sent Items", &answer_to("archived")).arrived_at -= HOUR;
    connect(&office, &provider, json!({}));
    office.clock.advance(HOUR);
    [ALL, "INBOX"].into_iter().for_each(|folder| _ = provider.store().put(folder, &hosted_letter("new")));
    connect(&office, &provider, json!({"since": "2000-01-01"}));
    assert_eq!(cases(&office), ["closed: Quote archived, Re archived", "open: Quote new"]);
    assert_eq!(office.node.call(RunList::new()).unwrap().items.len(), 1);
}

#[test]
fn replies_that_were_filed_before_their_parent_join_it_and_a_strangers_does_not() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    provider.store().put("Sent Items", &answer_to("mira")).arrived_at -= 2 * DAY;
    provider.store().put("INBOX", &reply("mira", "again", "mira")).arrived_at -= DAY;
    provider.store().put("INBOX", &reply("eve", "cites", "mira")).arrived_at -= DAY;
    connect(&office, &provider, json!({"since": "2000-01-01"}));
    assert_eq!(cases(&office).len(), 3);
    provider.store().put("Archive", &hosted_letter("mira")).arrived_at -= 3 * DAY;
    connect(&office, &provider, json!({"since": "2000-01-01"}));
    assert_eq!(cases(&office), ["closed: Quote mira, Re mira, again", "closed: cites"]);
    let listed = office.node.call(CaseList::new()).unwrap().items;
    let joined = listed.iter().find(|case| case.requester.as_deref() == Some(MIRA)).unwrap();
    assert!(
        joined.subject.as_deref() == Some("Quote mira") && joined.active_at.starts_with("2026-03-01"),
        "{joined:?}"
    );
}

#[test]
fn a_case_that_is_being_worked_takes_in_its_late_parent_and_stays_as_it_is() {
    let (office, provider) = Office::new().connected();
    for id in ["one", "two"] {
        provider.store().put("INBOX", &reply("mira", id, "mira"));
    }
    office.work();
    let first = office.node.call(CaseList::new()).unwrap().items.pop().unwrap();
    office.call::<CaseAssign>(json!({"id": first.id, "assignee": ANA}));
    provider.receive("mira", Quirk::None);
    office.after(MINUTE);
    assert_eq!(cases(&office), ["claimed: one, Quote mira", "open: two"]);
    assert_eq!(office.node.call(CaseShow::new(first.id)).unwrap().case.number, first.number);
}

#[test]
fn a_web_forms_mail_still_waits_for_an_answer_when_sent_has_it_too() {
    let office = Office::new().with_profile(json!({"reply_to": "author", "trusted_senders": [HELP]}));
    let provider = Provider::beside(&office);
    connect(&office, &provider, json!({}));
    let sender = format!("Return-Path: <{HELP}>\nFrom: {HELP}");
    let form = format!("{sender}\nReply-To: a@example.org\nTo: help+web@example.com\nMessage-ID: <f@x>\n\nHelp!\n");
    for folder in ["INBOX", "Sent Items"] {
        provider.store().put(folder, &form);
        office.after(HOUR);
    }
    let cases = office.node.call(CaseList::new()).unwrap().items;
    assert_eq!(Vec::from_iter(cases.iter().map(|case| case.waiting_on.as_str())), ["us"]);
}
