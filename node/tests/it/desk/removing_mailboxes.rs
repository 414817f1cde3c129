//! Removing a mailbox, and what its heir then gets.

use crate::{
    outbound::strangers::bounce,
    storage::erasing::{assert_sound, erase},
    support::*,
};
use mailda::contract::{Folder, request::*};
use serde_json::{Value, json};

const CLERK: &str = "clerk@example.com";
const LEGAL: &str = "legal@example.com";

fn remove(office: &Office, mailbox: &str, heir: &str) {
    office.call::<MailboxRemove>(json!({"mailbox": mailbox, "moveTo": heir}));
}

/// With a third mailbox, which only the administrator works.
fn three_mailboxes() -> Office {
    let office = Office::new().with_billing();
    office.call::<MailboxAdd>(json!({"address": LEGAL, "members": [ADMIN]}));
    office
}

/// Each group's key, with one of its figures.
fn groups(office: &Office, user: &str, by: &str, figure: &str) -> Value {
    let groups = office.attempt::<GetReport>(user, json!({"by": by})).unwrap().groups;
    groups.iter().map(|group| json!([group.key, json!(group.figures)[figure]])).collect()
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

#[test]
fn an_heirs_reports_name_nothing_of_a_case_that_went_elsewhere() {
    let office = three_mailboxes();
    office.call::<MailboxAdd>(json!({"address": "all@example.com", "members": [ADMIN, CLERK]}));
    let [_, early, _] = ["kept", "early", "late"].map(|label| {
        let case = office.deliver(label).case_id;
        office.call::<CaseLabel>(json!({"id": case, "add": [label]}));
        case
    });
    office.node.call(CaseRoute::new(early, LEGAL)).unwrap();
    remove(&office, HELP, BILLING);
    assert_eq!(groups(&office, CLERK, "label", "received"), json!([[null, 1], ["kept", 1], ["late", 1]]));

    // A worker fills the sheets of all blocks but the newest, and a filled sheet must not outlast the next removal.
    office.database().run("INSERT INTO report_sheets (block, mailbox_id) SELECT 1, min(id) FROM mailboxes");
    let late = office.attempt::<CaseList>(CLERK, json!({"number": 3})).unwrap().items[0].id;
    office.node.call(CaseRoute::new(late, LEGAL)).unwrap();
    office.work();
    remove(&office, BILLING, "all@example.com");
    assert_eq!(groups(&office, CLERK, "label", "received"), json!([[null, 2], ["kept", 1]]));
    office.work();
    let early = office.case(&office.follow_up("early")).case.id;
    office.node.call(CaseRoute::new(early, "all@example.com")).unwrap();
    assert_eq!(groups(&office, CLERK, "label", "received"), json!([[null, 1], ["early", 1], ["kept", 1]]));
}

#[test]
fn a_moved_case_keeps_its_holder_and_its_closings_in_reports() {
    let office = Office::new().with_billing();
    let [held, closed] = ["a", "b"].map(|key| office.deliver(key).case_id);
    office.node.call(CaseAssign::new(held)).unwrap();
    office.node.call(CaseClose::new(closed)).unwrap();
    remove(&office, HELP, BILLING);
    office.clock.advance(HOUR);
    office.node.call(CaseClose::new(office.follow_up("b").case_id)).unwrap();
    assert_eq!(groups(&office, CLERK, "assignee", "opened"), json!([[null, 1], [ADMIN, 1]]));
    assert_eq!(office.call::<GetReport>(json!({})).figures.closed, 1);
}

#[test]
fn mail_to_a_removed_mailbox_is_filed_as_it_would_have_been() {
    let office = three_mailboxes();
    let [routed, spam, answered] = ["routed", "spam", "mira"].map(|key| office.deliver(key).case_id);
    let routed = office.node.call(CaseRoute::new(routed, LEGAL)).unwrap().id;
    office.node.call(CaseQuarantine::new(spam)).unwrap();
    let send = office.compose(json!({"caseId": answered})).id;
    office.work();
    let header_id = office.header_id(send);
    office.deliver("erased");
    erase(&office, "erased");
    remove(&office, HELP, BILLING);

    assert_eq!(office.follow_up("routed").case_id, routed);
    assert_eq!(office.case(&office.follow_up("spam")).case.folder, Folder::Quarantine);
    assert_eq!(bounce(&office, send, &header_id, MIRA), "failed: bounced");
    let refusal = office.attempt::<SendResend>(ADMIN, json!({"id": send})).unwrap_err().into_refusal();
    assert_eq!(refusal.fix, "Write a new reply on the case.");
    std::fs::write(office.folder.path().join("old.eml"), letter("erased")).unwrap();
    assert_eq!(office.mailda(&format!("import {BILLING} old.eml")).exit, 0);
    assert!(!office.stored_text().contains("erased@example.org"));
    assert_sound(&office);
}

#[test]
fn a_mailbox_stays_while_its_heir_could_not_hold_its_fields() {
    let fields = json!({"order": {"type": "text"}});
    let office = Office::new().with_billing().with_profile(json!({"fields": fields}));
    office.call::<CaseSet>(json!({"id": office.deliver("a").case_id, "field": "order", "value": "A-1"}));
    let refused = office.attempt::<MailboxRemove>(ADMIN, json!({"mailbox": HELP, "moveTo": BILLING}));
    assert!(refused.unwrap_err().into_refusal().what.contains("has values of `order`"));
    office.apply(&[document("Mailbox", BILLING, json!({"fields": fields}))]);
    remove(&office, HELP, BILLING);
    assert_eq!(groups(&office, ADMIN, "field:order", "opened"), json!([["A-1", 1]]));
}

#[test]
fn a_conversation_is_found_once_though_a_mailbox_on_its_way_has_gone() {
    let office = three_mailboxes();
    office.node.call(CaseRoute::new(office.deliver("mira").case_id, BILLING)).unwrap();
    remove(&office, BILLING, LEGAL);
    office.work();
    assert_eq!(office.node.call(Search::new("quote")).unwrap().items.len(), 1);
    assert_eq!(office.node.call(CustomerShow::new(MIRA)).unwrap().cases.len(), 1);
}

#[test]
fn a_mailed_report_counts_a_removed_mailboxs_mail() {
    let office = Office::new().with_billing();
    office.config("notify_from", "mailda@example.com");
    office.deliver("mira");
    office.attempt::<SubscriptionAdd>(CLERK, json!({"frequency": "daily"})).unwrap();
    remove(&office, HELP, BILLING);
    office.pass_days(1);
    let mailed = String::from_iter(office.post.offered.lock().iter().map(|it| String::from_utf8_lossy(&it.message)));
    assert!(mailed.contains("Messages received: 1"), "{mailed}");
}
