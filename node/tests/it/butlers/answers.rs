//! A Butler's reply that counts as an answer.

use crate::support::*;
use mailda::{
    Handover,
    contract::{request::*, response::Delivery},
};
use serde_json::{Value, json};

fn answering() -> Value {
    rule("test", json!({}), json!([{"reply": {"body": "It is on its way.", "answers": true}}]))
}

fn turn(office: &Office, filed: &Delivery) -> (String, bool) {
    let case = office.case(filed);
    (case.case.waiting_on.to_string(), case.answered)
}

#[test]
fn the_case_waits_on_the_customer_from_when_it_leaves() {
    let silence = json!({"event": "case.idle", "waitingOn": "them", "for": "1d"});
    let office = Office::ruled_by(&[answering(), rule("closer", silence, json!(["case.close"]))]);
    let filed = office.deliver("mira");
    office.after(HOUR * 12);
    assert_eq!(turn(&office, &filed), ("us".into(), false));

    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!(turn(&office, &filed), ("them".into(), true));
    office.after(HOUR * 23);
    assert_eq!(office.case(&filed).case.state.as_str(), "open");
    office.after(HOUR);
    assert_eq!(office.case(&filed).case.state.as_str(), "closed");
}

#[test]
fn a_plain_reply_settles_nothing() {
    let office = Office::ruled_by(&[rule("test", json!({}), json!([{"reply": "We have it."}]))]).unattended();
    let filed = office.deliver("mira");
    office.work();
    assert_eq!((office.offered().len(), turn(&office, &filed)), (1, ("us".into(), false)));
}

#[test]
fn it_is_a_persons_turn_if_they_write_again() {
    let office = Office::ruled_by(&[answering()]).unattended();
    let filed = office.deliver("mira");
    office.work();
    office.follow_up("mira");
    office.work();
    assert_eq!((office.offered().len(), turn(&office, &filed)), (2, ("us".into(), false)));

    office.compose(json!({"caseId": filed.case_id}));
    office.work();
    office.follow_up("mira");
    office.work();
    assert_eq!(turn(&office, &filed), ("them".into(), true));
}

#[test]
fn a_message_that_came_before_it_left_is_still_to_be_answered() {
    let first_only = with(
        answering(),
        json!({"trigger": {"event": "mail.received", "mailbox": HELP,
        "when": "event.is_new_case"}}),
    );
    let office = Office::ruled_by(&[first_only]);
    let filed = office.deliver("mira");
    office.follow_up("mira");
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!((office.offered().len(), turn(&office, &filed)), (1, ("us".into(), false)));
}

#[test]
fn one_that_is_rejected_or_bounces_is_no_answer() {
    let office = Office::ruled_by(&[answering()]).unattended();
    office.post.answers.lock().push_back(Handover::Rejected("550 no".into()));
    let rejected = office.deliver("noah");
    office.work();
    assert_eq!(turn(&office, &rejected), ("us".into(), false));

    let filed = office.deliver("mira");
    office.work();
    let id = office.header_id(office.last_send().send.id);
    let report = format!(
        "From: MAILER-DAEMON@example.org\nIn-Reply-To: <{id}>\n\
         Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n\
         --b\nContent-Type: message/delivery-status\n\nReporting-MTA: dns; example.org\n\n\
         Final-Recipient: rfc822; {MIRA}\nAction: failed\nStatus: 5.1.1\n\n--b--\n"
    );
    office.node.deliver("", HELP, report).unwrap();
    assert_eq!(turn(&office, &filed), ("us".into(), false));
}
