//! Holds, a mailbox's retention, and re-encryption.

use crate::{storage::erasing::*, support::*};
use mailda::contract::request::*;
use serde_json::{Value, json};

fn hold(office: &Office, on: Value) -> mailda::runtime_ids::HoldId {
    office.call::<HoldAdd>(with(on, json!({"reason": "Dispute"}))).id
}

#[test]
fn each_sort_of_hold_keeps_its_mail_wherever_that_goes() {
    let office = Office::new().with_billing();
    let (first, second) = (office.deliver("zebulon"), office.follow_up("zebulon"));
    let of_case = hold(&office, json!({"caseId": first.case_id}));
    let split = office.node.call(CaseSplit::new(second.message_id)).unwrap();
    office.node.call(CaseRoute::new(split.id, BILLING)).unwrap();
    let kept = |id| {
        let erasure = erase(&office, "zebulon");
        assert_eq!((erasure.cases, erasure.held, &erasure.items[1].holds), (0, 2, &vec![id]));
        office.node.call(HoldRemove::new(id)).unwrap();
    };
    kept(of_case);
    kept(hold(&office, json!({"mailbox": HELP})));
    kept(hold(&office, json!({"address": "ZEBULON@example.org"})));
    hold(&office, json!({"address": MIRA}));
    assert_eq!(erase(&office, "zebulon").cases, 2);
    assert!(!office.stored_text().contains("zebulon"));
    for request in
        [json!({"reason": "x"}), json!({"mailbox": HELP}), json!({"mailbox": HELP, "address": MIRA, "reason": "x"})]
    {
        assert_eq!(code(office.attempt::<HoldAdd>(ADMIN, request)), "E_BAD_REQUEST");
    }
}

#[test]
fn only_what_is_closed_or_in_quarantine_and_old_and_not_held_expires() {
    let office =
        Office::new().with_billing().with_profile(json!({"retention": {"closed_days": 30, "quarantine_days": 7}}));
    for _ in 0..=budgets::ERASURE_BATCH_CASES.value() {
        office.node.call(CaseClose::new(office.receive("held", "", "x").case_id)).unwrap();
    }
    let held = hold(&office, json!({"address": "held@example.org"}));
    let [open, closed, spam, routed] = ["open", "closed", "spam", "routed"].map(|key| office.deliver(key));
    office.node.call(CaseClose::new(closed.case_id)).unwrap();
    office.node.call(CaseRoute::new(routed.case_id, BILLING)).unwrap();
    let left = || [&open, &closed, &spam, &routed].map(|it| office.node.call(MessageShow::new(it.message_id)).is_ok());
    office.pass_days(20);
    office.node.call(CaseQuarantine::new(spam.case_id)).unwrap();
    office.pass_days(6);
    assert_eq!(left(), [true; 4]);
    office.pass_days(2);
    assert_eq!(left(), [true, true, false, true]);
    office.pass_days(3);
    assert_eq!(left(), [true, false, false, true]);
    assert_eq!(code(office.node.call(HoldRemove::new(held))), "E_WOULD_ERASE");
    office.call::<HoldRemove>(json!({"id": held, "erase": budgets::ERASURE_BATCH_CASES.value() + 1}));
    office.clock.advance(HOUR);
    assert_eq!(office.node.work().unwrap().expired, budgets::ERASURE_BATCH_CASES.value() + 1);
    office.after(DAY);
    assert!(!office.stored_text().contains("held@"));
    assert_sound(&office);
}

#[test]
fn reencryption_leaves_nothing_under_an_old_key() {
    let (office, filed) = full_desk();
    crate::storage::erasing::learn_from(&office, &filed);
    let provider = Provider::start();
    office.call::<MailboxConnect>(provider.request());
    office.node.call(SecretSet::new("key", "secret")).unwrap();
    office.node.call(ViewAdd::new("Mine", "quokka")).unwrap();
    crate::channels::second_factor::set_up(&office, &office.serve(""), BEN);
    hold(&office, json!({"mailbox": HELP}));
    // A report sheet is stored once there is a newer one.
    office.database().run(&format!("UPDATE cases SET number = 9000 WHERE id = '{}'", office.deliver("z").case_id));
    office.work();
    let record = || office.node.call(PersonExport::new("zebulon@example.org")).unwrap();
    let (before, bystander) = (record(), office.folder.open());
    assert_eq!(office.call::<VaultRotate>(json!({"reencrypt": true})).notes, [""; 0]);
    let mut database = office.database();
    for line in include_str!("../../columns.txt").lines().filter(|line| !line.starts_with('#')) {
        let (table, columns) = line.split_once(':').unwrap();
        for column in columns.split_whitespace().filter(|column| column.ends_with("ciphertext")) {
            let keys = database
                .column(&format!("SELECT DISTINCT substr({column}, 1, 5) FROM {table} WHERE {column} IS NOT NULL"));
            assert_eq!(keys, [r"\x0100000002"], "{table}.{column}");
        }
    }
    assert_eq!(record(), before);
    bystander.call(VaultRotate::new()).unwrap();
    let keys = std::fs::read_to_string(office.folder.path().join("vault.key")).unwrap();
    assert_eq!(Vec::from_iter(keys.lines().map(|line| &line[..1])), ["2", "3"]);
    let office = office.reopen();
    assert_eq!(office.node.call(Search::new("quokka")).unwrap().items[0].case_id, filed.case_id);
}

#[test]
fn an_erased_message_is_not_fetched_again() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    let connect = || office.call::<MailboxConnect>(with(provider.request(), json!({"since": "2000-01-01"})));
    connect();
    provider.receive("zebulon", Quirk::None);
    office.work();
    assert_eq!(erase(&office, "zebulon").messages, 1);
    office.node.call(MailboxDisconnect::new(HELP)).unwrap();
    provider.receive("other", Quirk::None);
    connect();
    office.work();
    assert_eq!(office.filed(), ["other"]);
}

#[test]
fn fetched_history_ages_from_when_its_server_received_it() {
    let office = Office::new().with_profile(json!({"retention": {"closed_days": 30}}));
    let provider = Provider::beside(&office);
    for (key, days) in [("recent", 10), ("old", 40)] {
        let text = format!("Date: Mon, 1 Jan 2001 09:00:00 +0000\n{}", hosted_letter(key));
        provider.store().put("INBOX", &text).arrived_at -= days * DAY;
    }
    let request = with(provider.request(), json!({"since": "2000-01-01"}));
    let refusal = office.attempt::<MailboxConnect>(ADMIN, request.clone()).unwrap_err().into_refusal();
    assert_eq!((&*refusal.code, &json!(refusal)["erase"], office.account()), ("E_WOULD_ERASE", &json!(1), Value::Null));
    office.call::<MailboxConnect>(with(request, json!({"erase": 1})));
    assert_eq!(office.node.work().unwrap().fetched, 2);
    office.after(HOUR);
    assert_eq!(office.filed(), ["recent"]);
    office.pass_days(21);
    assert_eq!(office.filed(), [""; 0]);
}

#[test]
fn history_asks_only_about_what_retention_would_erase() {
    let office = Office::new().with_profile(json!({"retention": {"closed_days": 30, "quarantine_days": 7}}));
    let provider = Provider::beside(&office);
    for (folder, key, days) in [("INBOX", "old", 40), ("INBOX", "recent", 10), ("Spam", "spam", 10)] {
        provider.store().put(folder, &hosted_letter(key)).arrived_at -= days * DAY;
    }
    let asked = |more| {
        let request = with(with(provider.request(), json!({"since": "2000-01-01"})), more);
        office.attempt::<MailboxConnect>(ADMIN, request).map_or_else(|it| it.into_refusal().erase.unwrap().get(), |_| 0)
    };
    let rows =
        [json!({"junk": true}), json!({"junk": true, "open": true}), json!({"open": true}), json!({"since": "20d"})];
    assert_eq!(rows.map(asked), [2, 1, 0, 0]);
}

#[test]
fn history_that_a_later_retention_would_erase_stays_at_the_provider() {
    let office = Office::new();
    let provider = Provider::beside(&office);
    provider.store().put("INBOX", &hosted_letter("old")).arrived_at -= 100 * DAY;
    let request = with(provider.request(), json!({"since": "2000-01-01"}));
    office.call::<MailboxConnect>(request.clone());
    let office = office.with_profile(json!({"retention": {"closed_days": 73}}));
    office.pass_days(1);
    let office = office.with_profile(json!({"retention": {"closed_days": 730}}));
    office.call::<MailboxConnect>(request);
    office.work();
    assert_eq!(office.filed(), ["old"]);
}

#[test]
fn imported_mail_ages_from_when_it_was_received() {
    use mailda::Clock;
    let office = Office::new().with_profile(json!({"retention": {"closed_days": 30}}));
    let dated = |key| format!("Date: Mon, 1 Jan 2001 09:00:00 +0000\n{}", letter(key));
    let old = office.folder.path().join("old");
    std::fs::create_dir_all(old.join("cur")).unwrap();
    let entry = |(key, day)| format!("From x@example.org {day} 10:00:00 2026\n{}\n", dated(key));
    let entries = [("mbox-recent", "Fri Feb 20"), ("mbox-old", "Tue Jan 20")].map(entry);
    std::fs::write(old.join("all.mbox"), entries.concat()).unwrap();
    for (key, days) in [("maildir-recent", 10), ("maildir-old", 40)] {
        let path = old.join("cur").join(key);
        std::fs::write(&path, dated(key)).unwrap();
        std::fs::File::open(path).unwrap().set_modified(office.clock.now() - days * DAY).unwrap();
    }
    std::fs::write(old.join("copy.mbox"), entries.concat()).unwrap();
    // The command line goes by the system's clock, by which all four are overdue.
    let unasked = office.mailda(&format!("import {HELP} old --json"));
    assert!(unasked.exit == 1 && unasked.out.contains("--erase 4") && office.filed().is_empty(), "{}", unasked.out);
    let agreed = office.mailda(&format!("import {HELP} old --erase 4")).out;
    assert!(agreed.contains("Imported 4") && agreed.contains("erased within 60 minutes"), "{agreed}");
    assert_eq!(office.mailda(&format!("import {HELP} old --json")).json()["duplicates"], 6, "nothing new is at stake");
    office.work();
    assert_eq!(office.filed(), ["maildir-recent", "mbox-recent"]);
    office.pass_days(21);
    assert_eq!(office.filed(), [""; 0]);
}
