//! Renaming and removing labels and users.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

const CLERK: &str = "clerk@example.com";

#[test]
fn a_label_is_renamed_everywhere_with_no_run_and_the_rules_that_use_it_are_named() {
    let office = Office::ruled_by(&[
        rule("on-vip", json!({"event": "case.labeled", "when": "event.label == 'vip'"}), json!([{"case.note": "x"}])),
        rule("prose", json!({"event": "case.labeled"}), json!([{"case.note": "Is it a vip?"}])),
    ]);
    let [one, both] = ["a", "b"].map(|key| office.deliver(key));
    office.call::<CaseLabel>(json!({"id": one.case_id, "add": ["vip"]}));
    office.call::<CaseLabel>(json!({"id": both.case_id, "add": ["vip", "gold"]}));
    office.work();
    let runs = || office.node.call(RunList::new()).unwrap().items.len();
    let before = runs();
    assert_eq!(code(office.node.call_as(ANA, LabelRename::new("vip", "gold"))), "E_NOT_AN_ADMINISTRATOR");
    assert!(office.node.call(LabelRename::new("vip", "VIP")).is_err());
    let renamed = office.node.call(LabelRename::new("VIP", "Gold")).unwrap();
    assert_eq!((renamed.cases, Vec::from_iter(renamed.mentioned_in.iter().map(|it| &*it.name))), (2, vec!["on-vip"]));
    office.work();
    assert_eq!(
        (json!([&one, &both].map(|it| office.case(it).case.labels)), runs()),
        (json!([["gold"], ["gold"]]), before)
    );
    office.node.call(LabelRemove::new("gold")).unwrap();
    assert!(office.case(&one).case.labels.is_empty() && office.node.call(LabelRemove::new("gold")).is_err());
}

#[test]
fn saved_views_follow_a_renamed_label_and_a_moved_mailbox() {
    let office = Office::new().with_billing();
    office.call::<CaseLabel>(json!({"id": office.deliver("a").case_id, "add": ["key account", "vip"]}));
    let query = "Label:VIP \"label:vip  x\" label:vips";
    office.call::<ViewAdd>(json!({"name": "Odd", "query": query}));
    office.call::<ViewAdd>(json!({"name": "Big", "query": "label:“Key Account” label:vip", "mailbox": HELP}));
    office.call::<ViewAdd>(json!({"name": "big", "query": "invoice", "mailbox": BILLING}));
    office.node.call(LabelRename::new("vip", "very big")).unwrap();
    office.node.call(LabelRename::new("key account", "key")).unwrap();
    office.call::<MailboxRemove>(json!({"mailbox": HELP, "moveTo": BILLING}));
    office.work();
    let views = office.node.call(ViewList::new()).unwrap().items;
    assert_eq!(
        Vec::from_iter(views.iter().map(|view| format!("{}: {}", view.name, view.query))),
        [
            "big: invoice",
            "Big (help@example.com): label:key label:\"very big\"",
            "Odd: label:\"very big\" \"label:vip  x\" label:vips"
        ]
    );
    assert_eq!(office.node.call_as(CLERK, ViewShow::new(&views[1].name)).unwrap().items.len(), 1);
}

#[test]
fn a_leavers_work_goes_to_a_colleague_where_they_work_and_is_freed_elsewhere() {
    let office = Office::ruled_by(&[rule("to-ana", json!({}), json!([{"case.assign": ANA}]))]).with_billing();
    office.grant(ANA, "send.propose", BILLING);
    let here = office.deliver("a").case_id;
    let there = office.node.deliver(MIRA, BILLING, letter("b")).unwrap().case_id;
    office.call::<CaseAssign>(json!({"id": there, "assignee": ANA}));
    for case in [here, there] {
        office.call::<TaskAdd>(json!({"caseId": case, "title": "Call", "assignee": ANA}));
    }
    assert!(office.attempt::<UserDisable>(ADMIN, json!({"email": ANA, "handTo": ANA})).is_err());
    office.call::<CompanySet>(json!({"name": "Acme", "owner": ANA}));
    let done = office.call::<UserDisable>(json!({"email": ANA, "handTo": BEN}));
    assert_eq!(office.node.call(CompanyShow::new("Acme")).unwrap().owner.as_deref(), Some(BEN));
    assert_eq!((done.cases_handed, done.cases_freed, done.tasks_handed), (1, 1, 1));
    assert_eq!(Vec::from_iter(done.mentioned_in.iter().map(|it| &*it.name)), ["to-ana"]);
    let whose = |case| {
        let case = office.node.call(CaseShow::new(case)).unwrap();
        json!([case.case.assignee, case.tasks[0].assignee])
    };
    assert_eq!([here, there].map(whose), [json!([BEN, BEN]), json!([null, null])]);
}

#[test]
fn a_leavers_scheduled_reply_is_listed_as_undelivered_however_long_it_has_waited() {
    let office = Office::new();
    let reply = json!({"mailboxId": HELP, "to": [MIRA], "subject": "x", "body": "x", "at": "10d"});
    let send = office.attempt::<SendCompose>(ANA, reply).unwrap().id;
    office.call::<UserDisable>(json!({"email": ANA}));
    office.pass_days(11);
    let listed = office.node.call(SendUndelivered::new()).unwrap().items;
    assert_eq!(
        Vec::from_iter(listed.iter().map(|it| (it.id, standing(it)))),
        [(send, "withheld: authority_lost".into())]
    );
}
