//! Sends that wait for a time.

use crate::support::*;
use mailda::contract::{WaitingOn, request::*, response::Delivery};
use serde_json::json;

fn with_reply_for_tomorrow() -> (Office, Delivery) {
    let office = Office::new().with_billing();
    let filed = office.deliver("a");
    let send = office.compose(json!({"caseId": filed.case_id, "to": ["a@example.org"], "at": "1d"}));
    assert_eq!(standing(&send), "scheduled");
    (office, filed)
}

#[test]
fn it_leaves_at_its_time_and_answers_its_case_only_then() {
    let (office, filed) = with_reply_for_tomorrow();
    office.after(HOUR * 23);
    assert_eq!((office.offered().len(), office.case(&filed).case.waiting_on), (0, WaitingOn::Us));
    let office = office.reopen();
    office.after(HOUR);
    assert_eq!((office.offered().len(), office.case(&filed).case.waiting_on), (1, WaitingOn::Them));
    let report = office.call::<GetReport>(json!({"since": "2026-03-01", "until": "2026-03-04"}));
    assert_eq!(json!(report)["first_response"]["median_seconds"], DAY.as_secs());
}

#[test]
fn only_a_release_that_says_now_sends_it_early() {
    let (office, _) = with_reply_for_tomorrow();
    assert!(office.decide::<SendRelease>(ANA).is_err());
    let hastened = office.call::<SendRelease>(json!({"ids": [office.last_send().send.id], "now": true}));
    assert_eq!(standing(&hastened.items[0]), "queued");
}

#[test]
fn more_mail_or_a_move_makes_it_wait_for_a_person() {
    let changes: [fn(&Office, &Delivery); 2] = [
        |office, _| _ = office.follow_up("a"),
        |office, filed| _ = office.node.call(CaseRoute::new(filed.case_id, BILLING)).unwrap(),
    ];
    for change in changes {
        let (office, filed) = with_reply_for_tomorrow();
        change(&office, &filed);
        office.after(HOUR * 25);
        assert_eq!((&*standing(&office.last_send().send), office.offered().len()), ("awaiting: overtaken", 0));
    }
}

#[test]
fn a_lost_right_or_a_new_policy_still_stops_it_and_a_past_time_is_refused() {
    let changes: [fn(&Office); 2] =
        [|office| office.revoke(ADMIN, "send.propose", HELP), |office| office.policy("never", json!({}), "deny", None)];
    for change in changes {
        let (office, _) = with_reply_for_tomorrow();
        change(&office);
        office.after(HOUR * 25);
        assert!(standing(&office.last_send().send).starts_with("withheld") && office.offered().is_empty());
    }
    let past = json!({"mailboxId": HELP, "to": [MIRA], "subject": "x", "body": "x", "at": "2020-01-01"});
    assert!(Office::new().attempt::<SendCompose>(ADMIN, past).is_err());
}

#[test]
fn a_reply_from_before_a_move_warns_cannot_be_edited_and_ends_with_a_quarantine() {
    let (office, filed) = with_reply_for_tomorrow();
    let routed = office.node.call(CaseRoute::new(filed.case_id, BILLING)).unwrap().id;
    let waiting = office.last_send();
    assert!(waiting.warning.unwrap().contains("routed to another mailbox"));
    assert_eq!(code(office.attempt::<SendEdit>(ADMIN, json!({"id": waiting.send.id, "body": "No"}))), "case_routed");
    office.node.call(CaseQuarantine::new(routed)).unwrap();
    assert_eq!(standing(&office.last_send().send), "cancelled: case_quarantined");
}

#[test]
fn an_agents_reply_that_is_released_after_a_move_answers_the_new_case() {
    let office = Office::new().with_billing();
    let case = office.deliver("a").case_id;
    let reply = json!({"mailboxId": HELP, "caseId": case, "reply": true, "body": "Yes"});
    let reply: SendCompose = serde_json::from_value(reply).unwrap();
    office.node.call_with_token(&office.scoped(ADMIN, "draft"), reply).unwrap();
    let routed = office.node.call(CaseRoute::new(case, BILLING)).unwrap().id;
    let turn = || office.node.call(CaseShow::new(routed)).unwrap().case.waiting_on;
    assert_eq!(turn(), WaitingOn::Us);
    office.decide::<SendRelease>(ADMIN).unwrap();
    assert_eq!(turn(), WaitingOn::Them);
}

#[test]
fn one_that_a_restore_made_unknown_answers_its_case_when_it_is_resent_or_confirmed() {
    for is_resent in [true, false] {
        let (original, filed) = with_reply_for_tomorrow();
        let office = original.restored();
        office.pass_days(2);
        assert_eq!(office.case(&filed).case.waiting_on, WaitingOn::Us);
        if is_resent {
            office.call::<SendResend>(json!({"id": office.last_send().send.id, "reason": "moved"}));
        } else {
            office.decide::<SendConfirm>(ANA).unwrap();
        }
        assert_eq!(office.case(&filed).case.waiting_on, WaitingOn::Them);
    }
}

#[test]
fn a_butlers_quarantine_spares_a_persons_reply_from_before_a_move() {
    let (office, filed) = with_reply_for_tomorrow();
    let on_routing = rule("spam", json!({"event": "case.routed"}), json!([{"quarantine": "spam"}]));
    office.apply(&[serde_json::from_str(&on_routing.to_string().replace(HELP, BILLING)).unwrap()]);
    office.node.call(CaseRoute::new(filed.case_id, BILLING)).unwrap();
    office.work();
    assert_eq!(standing(&office.node.call(RunList::new()).unwrap().items[0]), "refused: case_being_answered");
    assert!(standing(&office.last_send().send).starts_with("awaiting"));
}
