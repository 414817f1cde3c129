//! A connected mailbox on a server that behaves.

use crate::support::*;
use mailda::{Clock, contract::request::*};
use serde_json::json;

fn runs(office: &Office) -> usize {
    office.node.call(RunList::new()).unwrap().items.len()
}

#[test]
fn new_mail_is_answered_through_the_account_and_old_mail_is_left_as_it_is() {
    let office = Office::replying().unattended();
    let provider = Provider::beside(&office);
    provider.receive("old", Quirk::None);
    office.call::<MailboxConnect>(provider.request());
    provider.receive("new", Quirk::None);
    (0..3).for_each(|_| office.after(MINUTE));

    assert_eq!((office.filed(), runs(&office)), (vec!["new".into()], 1));
    assert!(provider.smtp.commands.lock().contains(&"tls RCPT TO:<new@example.org>".into()));
    assert_eq!((provider.smtp.messages.lock().len(), office.offered().len()), (1, 0));
    let store = provider.store();
    assert_eq!(store.folders["Sent Items"].len(), 1);
    let changes = ["SELECT", "STORE", "EXPUNGE", "MOVE", "COPY", "BODY[]"];
    assert!(store.commands.iter().all(|command| changes.iter().all(|change| !command.contains(change))));
}

#[test]
fn history_is_filed_closed_from_its_day_and_starts_nothing() {
    let office = Office::replying().unattended();
    let provider = Provider::beside(&office);
    for (key, days) in [("ancient", 90), ("recent", 3)] {
        provider.store().put("INBOX", &hosted_letter(key)).arrived_at -= DAY * days;
    }
    office.call::<MailboxConnect>(with(provider.request(), json!({"since": "2026-02-01"})));
    assert_eq!(office.account()["has_history_left"], true);
    office.work();

    let cases = office.node.call(CaseList::new()).unwrap().items;
    assert_eq!((office.filed(), runs(&office), standing(&cases[0])), (vec!["recent".into()], 0, "closed".into()));
    assert!(cases[0].created_at.starts_with("2026-02-27"));
    assert_eq!(office.account()["has_history_left"], false);
}

#[test]
fn nothing_is_filed_twice_or_lost_when_the_uids_change() {
    // A validity of 0 stays 0.
    for (before, after) in [(7, 8), (0, 0)] {
        let office = Office::replying();
        let provider = Provider::beside(&office);
        provider.store().uid_validity = before;
        provider.receive("old", Quirk::None);
        office.call::<MailboxConnect>(provider.request());
        provider.receive("a", Quirk::None);
        provider.store().put("INBOX", "From: b@example.org\nSubject: b\n\nIt has no Message-ID.\n");
        office.after(MINUTE);

        provider.store().folders.get_mut("INBOX").unwrap().remove(1);
        provider.receive("c", Quirk::None);
        provider.store().renumber(after, 1);
        office.after(MINUTE);
        office.call::<MailboxConnect>(provider.request());
        office.after(MINUTE);
        assert_eq!((office.filed().join(" "), runs(&office)), ("a b c".into(), 3), "{before}");
    }
}

#[test]
fn mail_that_a_restored_node_fetches_again_is_not_answered_again() {
    let (office, provider) = Office::replying().unattended().connected();
    let backup = tempfile::tempdir().unwrap();
    office.node.backup(&backup).unwrap();
    provider.receive("before", Quirk::None);
    (0..2).for_each(|_| office.after(MINUTE));
    assert_eq!(provider.smtp.messages.lock().len(), 1);

    let folder = Folder::new();
    drop(mailda::Node::restore_at(&backup, &folder.location()).unwrap());
    // A restore reads the system's clock, so the copy's must be later than that.
    office.clock.advance(std::time::SystemTime::now().duration_since(office.clock.now()).unwrap() + MINUTE);
    let copy = Office::open(folder, office.clock.clone());
    copy.node.call(ButlerResume::new("test")).unwrap();
    provider.store().folders.get_mut("Sent Items").unwrap().clear();
    provider.receive("after", Quirk::None);
    (0..2).for_each(|_| copy.after(MINUTE));

    let answers_to = |key: &str| provider.smtp.commands.lock().iter().filter(|it| it.contains(key)).count();
    assert_eq!((runs(&copy), answers_to("<before@"), answers_to("<after@")), (2, 1, 1));
}

#[test]
fn an_answer_from_a_mail_client_withdraws_the_butlers() {
    let (office, provider) = Office::replying().connected();
    provider.receive("mira", Quirk::None);
    office.after(MINUTE);
    assert!(standing(&office.last_send().send).starts_with("awaiting"));
    let answer = format!("From: {HELP}\nTo: mira@example.org\nSubject: Re\nIn-Reply-To: <mira@example.org>\n\nDone.\n");
    provider.store().put("Sent Items", &answer);
    office.after(MINUTE);
    assert!(standing(&office.last_send().send).starts_with("cancelled"));
    assert_eq!(office.node.call(CaseList::new()).unwrap().items.len(), 1);
}

#[test]
fn mail_that_was_answered_before_it_was_fetched_gets_no_reply() {
    let (office, provider) = Office::replying().unattended().connected();
    provider.receive("mira", Quirk::None);
    office.clock.advance(MINUTE);
    provider
        .store()
        .put("Sent Items", &format!("From: {HELP}\nTo: mira@example.org\nIn-Reply-To: <mira@example.org>\n\nDone.\n"));
    (0..2).for_each(|_| office.after(MINUTE));
    assert_eq!((runs(&office), provider.smtp.messages.lock().len()), (1, 0));
}

#[test]
fn a_provider_may_file_the_sent_copy_itself_under_another_message_id() {
    let office = Office::replying().unattended();
    let provider = Provider::beside(&office);
    office.call::<MailboxConnect>(with(provider.request(), json!({"noSentCopy": true})));
    provider.receive("mira", Quirk::None);
    (0..2).for_each(|_| office.after(MINUTE));
    let sent = provider.smtp.messages.lock()[0].clone();
    let ours = sent.lines().find(|line| line.starts_with("Message-ID:")).unwrap();
    provider
        .store()
        .put("Sent Items", &sent.replacen(&format!("\n{ours}"), "\nMessage-ID: <theirs@provider.example>", 1));
    office.after(MINUTE);
    provider
        .store()
        .put("INBOX", "From: mira@example.org\nSubject: thanks\nIn-Reply-To: <theirs@provider.example>\n\nThanks\n");
    office.after(MINUTE);

    assert_eq!((office.filed().join(" "), provider.store().count("APPEND")), ("mira thanks".into(), 0));
    assert_eq!(office.node.call(CaseList::new()).unwrap().items.len(), 1);
}

#[test]
fn a_sent_folder_is_made_if_there_is_none() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    provider.store().folders.remove("Sent Items");
    office.call::<MailboxConnect>(provider.request());
    office.compose(json!({}));
    (0..3).for_each(|_| office.after(MINUTE));
    assert_eq!((provider.store().folders["Sent"].len(), office.filed().len()), (1, 0));
}

#[test]
fn a_reply_to_mail_with_no_return_path_is_never_unattended() {
    let (office, provider) = Office::replying().unattended().connected();
    provider.store().put("INBOX", &letter("mira"));
    office.after(HOUR);
    assert!(standing(&office.last_send().send).starts_with("awaiting"));
    office.decide::<SendRelease>(ANA).unwrap();
    office.after(MINUTE);
    assert!(provider.smtp.commands.lock().contains(&"tls RCPT TO:<mira@example.org>".into()));
}

#[test]
fn junk_waits_in_quarantine_until_someone_moves_it_to_the_inbox() {
    let office = Office::replying();
    let provider = Provider::beside(&office);
    office.call::<MailboxConnect>(with(provider.request(), json!({"junk": true})));
    let counts =
        || ["inbox", "quarantine"].map(|folder| office.call::<CaseList>(json!({"folder": folder})).items.len());
    provider.store().put("Spam", &hosted_letter("mira"));
    office.after(MINUTE);
    assert_eq!((counts(), runs(&office)), ([0, 1], 0));
    provider.receive("mira", Quirk::None);
    office.after(MINUTE);
    assert_eq!(counts(), [1, 0]);
}

#[test]
fn old_mail_that_is_moved_into_the_inbox_is_not_answered() {
    let (office, provider) = Office::replying().connected();
    provider.store().put("INBOX", &hosted_letter("archived")).arrived_at = office.clock.now() - DAY * 40;
    office.after(MINUTE);
    assert_eq!((office.filed().len(), runs(&office)), (1, 0));
}

#[test]
fn a_disconnected_mailbox_fetches_nothing_and_sends_through_the_relay() {
    let (office, provider) = Office::new().connected();
    assert_eq!(code(office.attempt::<MailboxDisconnect>(ANA, json!({"mailbox": HELP}))), "E_NOT_AN_ADMINISTRATOR");
    office.node.call(MailboxDisconnect::new(HELP)).unwrap();
    provider.receive("late", Quirk::None);
    office.compose(json!({}));
    office.after(MINUTE);
    assert_eq!((office.filed().len(), office.offered().len(), office.account()), (0, 1, json!(null)));
    assert_eq!(code(office.node.call(MailboxDisconnect::new(HELP))), "E_NOT_CONNECTED");
}

#[test]
fn killed_servers_lose_and_double_nothing() {
    let office = Office::replying();
    let provider = Provider::start();
    drop(office.serve(""));
    office.call::<MailboxConnect>(provider.request());
    (0..120).for_each(|number| provider.receive(&format!("m{number}"), Quirk::None));
    for _ in 0..3 {
        let before = office.filed().len();
        let server = office.serve("");
        eventually("more is filed", || office.filed().len() > before.min(119));
        drop(server);
        office.database().run("UPDATE jobs SET leased_until = NULL, due_at = 0 WHERE kind = 'account'");
    }
    office.after(HOUR);
    let runs = office.call::<RunList>(json!({"limit": 500})).items.len();
    assert_eq!((office.filed().len(), runs), (120, 120));
}

#[test]
fn serve_hears_of_new_mail_while_it_idles() {
    let office = Office::new();
    let provider = Provider::start();
    let _server = office.serve("");
    office.call::<MailboxConnect>(provider.request());
    eventually("it idles", || provider.store().count("IDLE") > 0);
    provider.receive("mira", Quirk::None);
    eventually("it is filed", || office.filed() == ["mira"]);
    assert_eq!(provider.store().count("AUTHENTICATE"), 2);
}
