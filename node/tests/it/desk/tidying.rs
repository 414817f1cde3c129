//! Renaming and removing labels, mailboxes and users.

use crate::{storage::erasing::assert_sound, support::*};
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
fn a_removed_mailboxs_cases_stand_in_the_other_as_they_stood_and_its_mail_follows() {
    let office = Office::new().with_billing();
    let on_routing = rule("greeter", json!({"event": "case.routed", "mailbox": BILLING}), json!([{"label": "x"}]));
    office.apply(&[serde_json::from_str(&on_routing.to_string().replace(HELP, BILLING)).unwrap()]);
    let [held, lost, closed, spam, snoozed] = ["a", "b", "c", "d", "e"].map(|key| office.deliver(key).case_id);
    office.node.call(CaseAssign::new(held)).unwrap();
    office.node.call_as(ANA, CaseAssign::new(lost)).unwrap();
    office.compose(json!({"caseId": closed, "to": ["c@example.org"]}));
    office.node.call(CaseClose::new(closed)).unwrap();
    office.node.call(CaseQuarantine::new(spam)).unwrap();
    office.call::<CaseSnooze>(json!({"id": snoozed, "until": "1d"}));
    let remove = || office.attempt::<MailboxRemove>(ADMIN, json!({"mailbox": HELP, "moveTo": BILLING}));
    assert!(remove().unwrap_err().into_refusal().what.contains("has a send that has not left"));
    office.work();
    assert!(office.node.call(MailboxRemove::new(HELP)).unwrap_err().into_refusal().what.contains("has 5 cases"));
    assert_eq!(remove().unwrap().cases, 5);
    office.work();

    let moved = |number| {
        let found = office.attempt::<CaseList>(CLERK, json!({"number": number})).unwrap().items;
        office.node.call_as(CLERK, CaseShow::new(found[0].id)).unwrap()
    };
    let stands = |number| {
        let case = moved(number).case;
        format!("{} {} {} {}", case.mailbox, case.state, case.folder, case.snoozed_until.is_some())
    };
    let expected =
        ["claimed inbox false", "open inbox false", "closed inbox false", "open quarantine false", "open inbox true"];
    assert_eq!([1, 2, 3, 4, 5].map(stands), expected.map(|rest| format!("{BILLING} {rest}")));
    assert!(office.node.call(RunList::new()).unwrap().items.is_empty() && moved(3).sends.len() == 1);
    office.node.call_as(CLERK, MessageShow::new(moved(1).messages[0].id)).unwrap();
    let record = office.node.call(PersonExport::new("c@example.org")).unwrap();
    assert!(record.cases.iter().any(|case| case.sends.len() == 1));
    assert_eq!(office.follow_up("a").case_id, moved(1).case.id);
    office.pass_days(2);
    assert_eq!(stands(5), format!("{BILLING} open inbox false"));
    assert_eq!(office.node.call(MailboxList::new()).unwrap().items.len(), 1);
    assert_sound(&office);
}

#[test]
fn a_mailbox_stays_while_a_rule_or_a_hold_needs_it_and_its_address_can_be_used_afresh() {
    let office = Office::ruled_by(&[rule("sorter", json!({}), json!([{"label": "x"}]))]).with_billing();
    let [kept, _] = ["a", "b"].map(|key| office.deliver(key).case_id);
    let routed = office.deliver("secret");
    office.node.call(CaseRoute::new(routed.case_id, BILLING)).unwrap();
    let erase = || office.attempt::<MailboxRemove>(ADMIN, json!({"mailbox": HELP, "eraseCases": true}));
    assert!(erase().unwrap_err().into_refusal().what.contains("is named by `butler sorter`"));
    office.call::<DocumentRetire>(json!({"kind": "butler", "name": "sorter"}));
    let hold = office.call::<HoldAdd>(json!({"caseId": kept, "reason": "Court"})).id;
    assert!(erase().unwrap_err().into_refusal().what.contains("still has 1 case"));
    office.node.call(HoldRemove::new(hold)).unwrap();
    erase().unwrap();
    assert!(office.node.deliver(MIRA, HELP, letter("c")).is_err() && !office.stored_text().contains("a@example.org"));
    office.node.call_as(CLERK, MessageShow::new(routed.message_id)).unwrap();

    office.call::<MailboxAdd>(json!({"address": HELP, "members": [ANA]}));
    assert!(office.node.call_as(ANA, MessageShow::new(routed.message_id)).is_err());
    assert_sound(&office);
}

#[test]
fn a_removed_mailboxs_figures_and_failed_sends_go_with_its_cases_however_often_they_move() {
    let office = Office::new().with_billing().with_profile(json!({"targets": {"default": {"first_answer": "1h"}}}));
    let [failed, closed, gone] = ["a", "b", "c"].map(|key| office.deliver(key).case_id);
    let fail = |case, to| {
        office.post.answers.lock().push_back(mailda::Handover::Rejected("550 full".into()));
        let send = office.compose(json!({"caseId": case, "to": [to]}));
        office.after(MINUTE);
        send.id
    };
    let missed = fail(failed, "a@example.org");
    fail(gone, "c@example.org");
    office.compose(json!({"caseId": closed, "to": ["b@example.org"]}));
    office.work();
    office.node.call(CaseClose::new(closed)).unwrap();
    for (address, members) in [("legal@example.com", json!([ADMIN])), ("all@example.com", json!([ADMIN, CLERK]))] {
        office.call::<MailboxAdd>(json!({"address": address, "members": members}));
    }
    office.node.call(CaseRoute::new(gone, "legal@example.com")).unwrap();
    let figures = |user| json!(office.attempt::<GetReport>(user, json!({})).unwrap().figures);
    let undelivered = || {
        let listed = office.node.call_as(CLERK, SendUndelivered::new()).unwrap().items;
        Vec::from_iter(listed.iter().map(|send| send.id))
    };
    let before = figures(ANA);
    assert_eq!(json!([before["received"], before["closed"], figures(CLERK)["received"]]), json!([3, 1, 0]));
    for (from, to) in [(HELP, BILLING), (BILLING, "all@example.com")] {
        office.call::<MailboxRemove>(json!({"mailbox": from, "moveTo": to}));
        assert_eq!((figures(CLERK), undelivered()), (before.clone(), vec![missed]));
        assert_eq!(figures(ANA)["received"], 0);
    }
    let case = office.attempt::<CaseList>(CLERK, json!({"number": 1})).unwrap().items[0].id;
    office.compose(json!({"mailboxId": "all@example.com", "caseId": case, "to": ["a@example.org"]}));
    assert_eq!(undelivered(), []);
}
