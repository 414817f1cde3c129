//! What people and Butlers do on one case, when they get in each other's way.

use crate::support::*;
use mailda::{
    Handover,
    contract::{request::*, response::*},
};
use serde_json::json;

fn write_on(office: &Office, delivery: &Delivery, to: &str) -> SendSummary {
    office.compose(json!({"caseId": delivery.case_id, "to": [to]}))
}

fn state_of(office: &Office, send: &SendSummary) -> String {
    standing(&office.send(send.id).send)
}

#[test]
fn a_pause_holds_the_replies_that_have_not_left() {
    let office = Office::replying();
    office.deliver("released");
    office.decide::<SendRelease>(ANA).unwrap();
    let office = office.unattended();
    office.deliver("unattended");
    office.node.call(ButlerPause::new("test")).unwrap();
    office.after(DAY);
    assert_eq!((standing(&office.last_send().send), office.offered().len()), ("queued: butler_paused".into(), 0));
    office.node.call(ButlerResume::new("test")).unwrap();
    office.work();
    assert_eq!(office.offered(), ["released@example.org", "unattended@example.org"]);
}

#[test]
fn an_answer_cancels_an_unattended_reply_but_not_one_that_a_person_let_through() {
    let office = Office::replying();
    let released = (office.deliver("released"), office.last_send().send);
    office.decide::<SendRelease>(ANA).unwrap();
    let office = office.unattended();
    let unattended = (office.deliver("unattended"), office.last_send().send);
    write_on(&office, &released.0, "released@example.org");
    write_on(&office, &unattended.0, "Unattended@Example.org");
    assert_eq!(
        [&released.1, &unattended.1].map(|it| state_of(&office, it)),
        ["queued", "cancelled: answered_by_person"]
    );
}

#[test]
fn mail_to_someone_else_does_not_answer_the_requester() {
    let office = Office::replying();
    let (delivery, reply) = (office.deliver("a"), office.last_send().send);
    let is_answered = || office.case(&delivery).answered;
    write_on(&office, &delivery, "warehouse@example.net");
    let copy = format!("From: {HELP}\nTo: warehouse@example.net\nIn-Reply-To: <a@example.org>\n\nAny left?");
    assert_eq!(office.node.deliver_sent(HELP, HELP, copy).unwrap().case_id, delivery.case_id);
    assert_eq!((state_of(&office, &reply), is_answered()), ("awaiting: butler_release_required".into(), false));
    office.compose(json!({"caseId": delivery.case_id, "to": ["warehouse@example.net"], "cc": ["a@example.org"]}));
    assert_eq!((state_of(&office, &reply), is_answered()), ("cancelled: answered_by_person".into(), true));
}

#[test]
fn a_second_message_from_staff_cites_their_first() {
    let office = Office::new();
    let first = office.compose(json!({})).id;
    let case = office.send(first).case_id;
    let second = office.compose(json!({"caseId": case})).id;
    office.compose(json!({"caseId": case}));
    office.work();
    let offered = office.post.offered.lock();
    let header = |index: usize, name| {
        let message = mail_parser::MessageParser::new().parse(&offered[index].message).unwrap();
        message.header_raw(name).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let [first, second] = [first, second].map(|id| format!("<{}>", office.header_id(id)));
    assert_eq!([0, 1, 2].map(|index| header(index, "In-Reply-To")), ["", &first, &second]);
    assert_eq!(header(2, "References"), format!("{first} {second}"));
}

#[test]
fn whoever_writes_or_releases_is_warned_of_what_has_changed() {
    let office = Office::replying();
    let release = || {
        let id = office.call::<SendList>(json!({"state": "awaiting"})).items.last().unwrap().id;
        office.node.call(SendRelease::new(vec![id])).unwrap().items.remove(0).warnings
    };
    office.deliver("plain");
    assert_eq!(release(), [""; 0]);

    office.node.call(CaseClose::new(office.deliver("closed").case_id)).unwrap();
    assert_eq!(release(), ["The case was closed after this was written."]);

    let held = office.deliver("again");
    let more = "From: again@example.org\nIn-Reply-To: <again@example.org>\n\nNever mind.";
    office.node.deliver("again@example.org", HELP, more).unwrap();
    assert_eq!(release(), ["More mail has arrived on the case since this was written."]);

    office.call::<CaseAssign>(json!({"id": held.case_id, "assignee": BEN}));
    let warning = format!("{BEN} holds this case, and may be answering it too.");
    assert_eq!(write_on(&office, &held, "again@example.org").warnings, [warning.as_str()]);
    let typed = format!("send compose {HELP} --case {} --to again@example.org --body Hi", held.case_id);
    let ran = office.mailda(&typed);
    assert!(ran.out.contains(&warning), "{}{}", ran.out, ran.err);
    assert!(!office.mailda(&format!("{typed} --as {BEN}")).out.contains("warning"));
}

#[test]
fn a_reply_over_the_daily_cap_says_so() {
    let office = Office::replying().unattended();
    let explanation = |number: u64| {
        office.node.deliver("a@example.org", HELP, letter(&number.to_string())).unwrap();
        office.last_send().explanation.contains("send.unattended_max_per_recipient_per_day")
    };
    assert_eq!([1, 2, 3, 4].map(explanation), [false, false, false, true]);
}

#[test]
fn a_cancellation_says_who_and_when_and_that_the_send_may_have_left() {
    let office = Office::new();
    office.post.answers.lock().push_back(Handover::Unknown("lost".into()));
    office.compose(json!({}));
    office.after(HOUR);
    office.decide::<SendCancel>(BEN).unwrap();
    let send = office.last_send();
    assert!(send.explanation.starts_with(&format!("{BEN} cancelled it at ")), "{}", send.explanation);
    assert!(send.explanation.contains("11:00") && send.explanation.contains("may have left"), "{}", send.explanation);
    let history: Vec<_> = send.history.iter().map(|event| (event.what.as_str(), event.by.as_deref())).collect();
    assert_eq!(history, [("sealed", Some(ADMIN)), ("lost", None), ("cancelled", Some(BEN))]);
}

#[test]
fn the_reason_for_a_resend_stays_with_the_send_and_out_of_the_audit_trail() {
    let office = Office::new();
    office.post.answers.lock().push_back(Handover::Rejected("550".into()));
    let id = office.compose(json!({})).id;
    office.work();
    office.call::<SendResend>(json!({"id": id, "reason": "her diagnosis"}));
    assert_eq!(office.send(id).history.last().unwrap().note.as_deref(), Some("her diagnosis"));
    assert!(!json!(office.node.call(AuditList::new()).unwrap()).to_string().contains("diagnosis"));
}

#[test]
fn an_oversized_subject_is_refused_and_not_cut() {
    let office = Office::new();
    let most = budgets::EMAIL_MAX_SUBJECT_CHARS.size();
    assert_eq!(office.compose(json!({"subject": "é".repeat(most)})).subject.chars().count(), most);
    let request = json!({"mailboxId": HELP, "to": ["a@example.org"], "subject": "é".repeat(most + 1), "body": "x"});
    assert_eq!(code(office.attempt::<SendCompose>(ADMIN, request)), "E_BUDGET_EXCEEDED");
}
