//! A run that has waited does not undo what people did meanwhile.

use crate::support::*;
use mailda::contract::{request::*, response::Delivery};
use serde_json::{Value, json};

/// How a run ends that takes these steps after a wait, during which `meanwhile` happens.
fn ending(site: &TestSite, steps: &[Value], meanwhile: impl Fn(&Office, &Delivery)) -> String {
    let office = Office::new().with_billing();
    office.apply(&[shop(&site.url), rule("test", json!({}), json!([&[json!({"wait": "2h"})], steps].concat()))]);
    let filed = office.deliver("mira");
    office.after(HOUR);
    meanwhile(&office, &filed);
    office.after(HOUR);
    standing(&office.run(&filed).run)
}

fn quarantine(office: &Office, filed: &Delivery) {
    office.node.call(CaseQuarantine::new(filed.case_id)).unwrap();
}

#[test]
fn a_quarantine_stands_and_nothing_is_paid_on_it() {
    let site = TestSite::answering(&[(200, "{}")]);
    for step in [json!("archive"), json!({"route": BILLING}), refund("7"), optional(refund("7"))] {
        assert_eq!((ending(&site, &[step], quarantine), site.count()), ("refused: case_quarantined".into(), 0));
    }
    let own_doing = ending(&site, &[json!({"quarantine": "spam"}), refund("7")], |_, _| ());
    assert_eq!((own_doing, site.count()), ("finished".into(), 1));
}

#[test]
fn a_case_that_a_person_took_or_brought_back_stays_where_it_is() {
    let site = TestSite::answering(&[(200, "{}")]);
    let take = |office: &Office, filed: &Delivery| {
        office.call::<CaseAssign>(json!({"id": filed.case_id, "assignee": ANA}));
    };
    let bring_back = |office: &Office, filed: &Delivery| {
        quarantine(office, filed);
        office.node.call(CaseRestore::new(filed.case_id)).unwrap();
    };
    for step in [json!("archive"), json!("case.close"), json!({"route": BILLING}), json!({"quarantine": "spam"})] {
        let steps = [json!({"lookup": {"entity": "case", "as": "case"}}), step];
        assert_eq!(ending(&site, &steps[1..], take), "refused: case_held");
        assert_eq!(ending(&site, &steps[1..], bring_back), "refused: case_kept");
        assert_eq!(ending(&site, &steps, bring_back), "finished");
    }
}

#[test]
fn a_butlers_quarantine_cancels_no_reply_of_a_person() {
    let answer = |office: &Office, filed: &Delivery| {
        office.policy("all", json!({}), "hold", None);
        office.call::<SendCompose>(json!({"mailboxId": HELP, "caseId": filed.case_id, "reply": true, "body": "Hi"}));
    };
    let steps = [json!({"lookup": {"entity": "case", "as": "case"}}), json!({"quarantine": "spam"})];
    assert_eq!(ending(&TestSite::answering(&[(200, "{}")]), &steps, answer), "refused: case_being_answered");
}

#[test]
fn a_run_whose_publisher_may_no_longer_read_the_mail_puts_it_nowhere() {
    let site = TestSite::answering(&[(200, "{}")]);
    for step in [json!({"route": BILLING}), json!({"reply": "${event.text}"})] {
        let revoke = |office: &Office, _: &Delivery| office.revoke(ADMIN, "mailbox.content.read", HELP);
        assert_eq!(ending(&site, &[step], revoke), "refused: sponsor_lacks_it");
    }
}

#[test]
fn a_run_never_goes_on_in_the_case_that_its_own_was_merged_into() {
    let steps = json!([{"case.note": "${event.headers.absent}"}, "case.close"]);
    let office = Office::ruled_by(&[rule("test", json!({}), steps)]);
    let [first, second] = ["a", "b"].map(|key| office.deliver(key));
    office.node.call(CaseMerge::new(first.case_id, second.case_id)).unwrap();
    assert_eq!(code(office.node.call(RunRetry::new(first.runs[0].id))), "E_RUN_STATE");

    // This run is retried while its Butler is paused, and so is still to go on when the merge comes.
    office.apply(&[rule("test", json!({}), json!([{"case.assign": ANA}]))]);
    office.revoke(ANA, "send.propose", HELP);
    let third = office.deliver("c");
    office.grant(ANA, "send.propose", HELP);
    office.node.call(ButlerPause::new("test")).unwrap();
    office.node.call(RunRetry::new(third.runs[0].id)).unwrap();
    office.node.call(CaseMerge::new(third.case_id, second.case_id)).unwrap();
    office.node.call(ButlerResume::new("test")).unwrap();
    office.work();
    assert_eq!(standing(&office.run(&third).run), "stopped: case_merged");
    assert_eq!(office.case(&second).case.assignee, None);
}
