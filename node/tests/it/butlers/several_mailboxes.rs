//! One Butler for several mailboxes.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

fn for_both(steps: Value) -> Value {
    let lines = [HELP, BILLING].into_iter().flat_map(|mailbox| {
        ["mailbox.content.read", "send.propose"]
            .map(|it| json!({"action": it, "resource": format!("mailbox:{mailbox}")}))
    });
    with(rule("test", json!({"mailbox": [HELP, BILLING]}), steps), json!({"capabilities": Vec::from_iter(lines)}))
}

#[test]
fn it_runs_in_each_and_answers_from_there() {
    let office = Office::new().with_billing();
    office.apply(&[for_both(json!([{"reply": "From ${event.mailbox_address}."}]))]);
    for mailbox in [HELP, BILLING] {
        office.node.deliver(MIRA, mailbox, letter("mira")).unwrap();
        let sent = office.last_send();
        assert_eq!((&*sent.send.mailbox, sent.body), (mailbox, format!("From {mailbox}.")));
    }
    let listed = office.attempt::<ButlerList>("clerk@example.com", json!({})).unwrap().items;
    assert_eq!(listed[0].mailboxes, [HELP, BILLING]);
    office.attempt::<ButlerShow>("clerk@example.com", json!({"name": "test"})).unwrap();
}

#[test]
fn it_needs_its_capabilities_and_its_documents_in_each() {
    let at_home = rule("test", json!({"mailbox": [HELP, BILLING]}), json!([{"reply": "Hello."}]));
    assert_eq!(drawn(&at_home), "CAPABILITY_NOT_DECLARED CAPABILITY_NOT_DECLARED");

    let office = Office::new().with_billing();
    let template = document("Template", "hello", json!({"mailboxes": [HELP], "body": "Hello."}));
    let refusal = office.try_to_apply(&[template, for_both(json!([{"reply": {"template": "hello"}}]))]).unwrap_err();
    assert!(format!("{refusal:?}").contains("billing@example.com has no template"), "{refusal:?}");
}

#[test]
fn a_list_of_one_is_that_mailbox_and_other_lists_are_checked() {
    let with_mailbox = |mailbox| rule("test", json!({"mailbox": mailbox}), json!(["archive"]));
    let digest = |mailbox| {
        let report = mailda::check(&with_mailbox(mailbox).to_string(), mailda::Format::Json);
        report.butler().unwrap().ast_sha256().to_string()
    };
    assert_eq!(digest(json!([HELP])), digest(json!(HELP)));
    for unfit in [json!([]), json!([HELP, 7]), json!([HELP, "Help@example.com"]), json!([[HELP]])] {
        assert_eq!(drawn(&with_mailbox(unfit)), "MALFORMED");
    }
}
