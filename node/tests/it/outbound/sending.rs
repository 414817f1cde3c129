//! A send leaves once, intact, and its outcome is kept.

use crate::support::*;
use mail_parser::MessageParser;
use mailda::{
    Handover, Outgoing, Transport,
    contract::{RecipientState, request::*},
};
use serde_json::json;
use std::sync::Arc;

fn last_offered(office: &Office) -> String {
    String::from_utf8(office.post.offered.lock().last().unwrap().message.clone()).unwrap()
}

#[test]
fn a_persons_recipients_are_kept_as_given_and_bcc_is_in_no_header() {
    let office = Office::new();
    let fields = json!({"to": ["Mira@Example.org"], "cc": ["olaf@example.org", "mira@example.org"],
        "bcc": ["hidden@example.org"], "idempotencyKey": "k"});
    assert_eq!(office.compose(fields.clone()).id, office.compose(fields.clone()).id);
    office.work();
    assert_eq!(office.offered(), ["Mira@Example.org olaf@example.org hidden@example.org"]);
    assert!(!last_offered(&office).contains("hidden") && !last_offered(&office).contains("Auto-Submitted"));
    for (change, refused) in [
        (json!({"body": "Other"}), "E_IDEMPOTENCY_KEY_REUSED"),
        (json!({"caseId": office.deliver("a").case_id}), "E_IDEMPOTENCY_KEY_REUSED"),
        (json!({"to": ["a@b\r\nDATA"]}), "E_BAD_ADDRESS"),
        (json!({"to": vec![ANA; 51]}), "E_BUDGET_EXCEEDED"),
    ] {
        assert_eq!(
            code(office.attempt::<SendCompose>(
                ADMIN,
                with(with(fields.clone(), json!({"mailboxId": HELP, "body": "Text."})), change)
            )),
            refused
        );
    }
}

#[test]
fn text_arrives_as_it_was_written_and_adds_no_header() {
    let office = Office::new();
    let body = format!(".\n..dots\n{}\nGrüße =41 \n", "long ".repeat(900));
    for subject in
        ["Grüße 本棚", "=?utf-8?q?x=0D=0ABcc:_x@example.net?= ü", &"x".repeat(1500), "a\r\nBcc: x@example.net"]
    {
        office.compose(json!({"subject": subject, "body": body}));
        office.work();
        let wire = last_offered(&office);
        let read = MessageParser::new().parse(&wire).unwrap();
        assert_eq!((read.subject().unwrap(), read.bcc()), (&*subject.replace("\r\n", " "), None));
        assert_eq!(read.body_text(0).unwrap().replace("\r\n", "\n"), body);
        assert!(wire.is_ascii() && wire.split("\r\n").all(|line| line.len() <= 998 && !line.contains(['\r', '\n'])));
    }
}

#[test]
fn a_butlers_reply_is_marked_and_threaded_and_anyones_answer_to_it_joins_the_case() {
    let office = Office::replying().unattended();
    let delivery =
        office.node.deliver("a@example.org", HELP, format!("References: <root@example.org>\n{}", letter("a"))).unwrap();
    office.work();
    let (wire, id) = (last_offered(&office), format!("<{}>", office.header_id(office.last_send().send.id)));
    for header in [
        "Auto-Submitted: auto-replied",
        "In-Reply-To: <a@example.org>",
        "References: <root@example.org> <a@example.org>",
        &format!("Message-ID: {id}"),
    ] {
        assert!(wire.contains(header), "{header} in {wire}");
    }
    assert_eq!(
        office.node.deliver("b@example.org", HELP, format!("In-Reply-To: {id}\n\nHi")).unwrap().case_id,
        delivery.case_id
    );
}

#[test]
fn outcomes_are_kept_for_each_recipient_and_a_retry_skips_the_accepted() {
    let office = Office::new();
    office.post.answers.lock().extend([
        Handover::Accepted,
        Handover::Deferred("451".into()),
        Handover::Rejected("550".into()),
    ]);
    office.compose(json!({"to": ["a@example.org", "b@example.org", "c@example.org"]}));
    office.work();
    office.after(MINUTE / 2);
    assert_eq!((&*standing(&office.last_send().send), office.offered().len()), ("queued: relay_deferred", 1));
    office.after(MINUTE);
    assert_eq!(
        (&*standing(&office.last_send().send), &*office.offered()[1]),
        ("sent: relay_rejected", "b@example.org")
    );
}

#[test]
fn a_deferred_send_backs_off_and_is_given_up_after_four_days() {
    let office = Office::new();
    office.post.answers.lock().extend(vec![Handover::Deferred("451".into()); 200]);
    office.compose(json!({}));
    (0..10).for_each(|_| office.after(MINUTE));
    assert_eq!(office.offered().len(), 4);
    office.after(DAY * 2);
    assert_eq!(office.problems(), ["E_SEND_STUCK"]);
    office.after(DAY * 2);
    assert_eq!(standing(&office.last_send().send), "failed: retries_exhausted");
}

#[test]
fn an_unknown_outcome_waits_for_a_person_and_a_reason() {
    let office = Office::new();
    office.post.answers.lock().push_back(Handover::Unknown("lost".into()));
    let id = office.compose(json!({})).id;
    office.work();
    office.after(DAY * 9);
    assert_eq!((office.offered().len(), office.problems()), (1, vec!["E_SEND_UNKNOWN".to_string()]));
    assert_eq!(code(office.node.call(SendResend::new(id))), "E_BAD_REQUEST");
    office.call::<SendResend>(json!({"id": id, "reason": "not in the relay's log"}));
    office.work();
    assert_eq!((office.offered().len(), &*standing(&office.send(id).send)), (2, "sent"));
    assert_eq!(code(office.attempt::<SendResend>(ANA, json!({"id": id, "reason": "again"}))), "E_SEND_STATE");
}

#[test]
fn an_unknown_send_that_is_confirmed_is_sent_and_not_offered_again() {
    let office = Office::new();
    office.post.answers.lock().push_back(Handover::Unknown("lost".into()));
    office.compose(json!({}));
    assert_eq!(code(office.decide::<SendConfirm>(ANA)), "E_SEND_STATE");
    office.work();
    office.decide::<SendConfirm>(ANA).unwrap();
    office.after(DAY);
    assert_eq!((office.offered().len(), &*standing(&office.last_send().send)), (1, "sent"));
    assert_eq!(office.problems(), [""; 0]);
}

pub(crate) struct Crash;

impl Transport for Crash {
    fn send(&self, _: &Outgoing) -> Vec<Handover> {
        std::panic::resume_unwind(Box::new(()))
    }
}

pub(crate) fn crash_while_sending(office: &Office) {
    let doomed = office.node.try_clone().unwrap().with_transport(Arc::new(Crash));
    assert!(std::thread::spawn(move || doomed.work()).join().is_err());
}

#[test]
fn a_dispatcher_that_dies_leaves_the_send_unknown_once_its_lease_ends() {
    let office = Office::new();
    office.compose(json!({}));
    crash_while_sending(&office);
    office.after(MINUTE);
    assert_eq!(standing(&office.last_send().send), "sending");
    assert_eq!(office.problems(), ["W_SEND_UNFINISHED"]);
    office.after(HOUR);
    assert_eq!((&*standing(&office.last_send().send), office.offered().len()), ("unknown: lease_expired", 0));
}

#[test]
fn two_workers_on_one_folder_run_each_effect_and_send_each_message_once() {
    let office = Office::running([wait(1), draft("x"), propose(), close()]).unattended();
    (0..60).for_each(|number| _ = office.deliver(&number.to_string()));
    office.clock.advance(MINUTE);
    std::thread::scope(|scope| {
        for _ in 0..2 {
            let node = office.folder.open().with_clock(office.clock.clone()).with_transport(office.post.clone());
            scope.spawn(move || node.work().unwrap());
        }
    });
    let status = json!(office.node.call(GetStatus::new()).unwrap());
    assert_eq!(
        (office.offered().len(), &status["runs"], &status["sends"]),
        (60, &json!({"finished": 60}), &json!({"sent": 60}))
    );
}

#[test]
fn a_delivery_report_marks_its_recipient_and_joins_the_case() {
    let office = Office::new();
    let send = office.compose(json!({"to": ["a@example.org", "b@example.org"]}));
    office.work();
    let report = |action: &str, recipient: &str| {
        let report = format!(
            "Content-Type: multipart/report; report-type=delivery-status; boundary=b\n\n--b\n\nSorry.\n--b\n\
             Content-Type: message/delivery-status\n\n\
             Reporting-MTA: dns; mx\n\nFinal-Recipient: rfc822; {recipient}\nAction: {action}\nStatus: 5.1.1\n\n--b\n\
             Content-Type: text/rfc822-headers\n\nMessage-ID: <{}>\n\n--b--\n",
            office.header_id(send.id)
        );
        assert_eq!(office.node.deliver("", HELP, report).unwrap().case_id, office.send(send.id).case_id);
        (standing(&office.send(send.id).send), office.send(send.id).recipients[0].state)
    };
    assert_eq!(report("delayed", "a@example.org"), ("sent".into(), RecipientState::Accepted));
    assert_eq!(report("failed", "A@example.org"), ("sent: bounced".into(), RecipientState::Bounced));
    assert_eq!(report("failed", "b@example.org").0, "failed: bounced");
}

#[test]
fn a_persons_answer_by_either_road_cancels_the_waiting_reply() {
    let office = Office::replying();
    let (composed, copied) = (office.deliver("a"), office.deliver("b"));
    let answer = office.compose(json!({"caseId": composed.case_id, "to": ["a@example.org"], "subject": null}));
    assert_eq!((&*answer.subject, office.send(answer.id).parent_id), ("Re: Quote a", Some(composed.message_id)));
    let copy = office
        .node
        .deliver_sent(HELP, "b@example.org", format!("From: {HELP}\nIn-Reply-To: <b@example.org>\n\nHere it is."))
        .unwrap();
    assert!(copy.runs.is_empty());
    office.work();
    for delivery in [composed, copied] {
        assert_eq!(
            (office.case(&delivery).answered, &*standing(&office.run(&delivery).run)),
            (true, "stopped: answered_by_person")
        );
    }
}

#[test]
fn an_answer_counts_even_if_its_copy_to_the_mailbox_came_first() {
    let office = Office::running([json!({"type": "guard", "when": "event.is_new_case"}), draft("x"), propose()]);
    let delivery = office.deliver("a");
    let answer = format!("From: {HELP}\nMessage-ID: <answer@example.com>\nIn-Reply-To: <a@example.org>\n\nHere it is.");
    office.node.deliver(ANA, HELP, answer.clone()).unwrap();
    office.node.deliver_sent(ANA, HELP, answer).unwrap();
    let case = office.case(&delivery);
    assert_eq!(
        (case.answered, case.last_message_id, &*standing(&case.sends[0])),
        (true, Some(delivery.message_id), "cancelled: answered_by_person")
    );
}

#[test]
fn a_report_about_a_later_message_of_the_thread_bounces_nothing() {
    let office = Office::new();
    let id = office.compose(json!({})).id;
    office.work();
    let status = "Content-Type: multipart/report; boundary=b\n\n--b\nContent-Type: message/delivery-status\n\n\
        Final-Recipient: rfc822; x@example.net\nAction: failed\n--b--";
    let cited = office.header_id(id);
    office.node.deliver("", HELP, format!("References: <{cited}> <staff@example.com>\n{status}")).unwrap();
    assert_eq!(standing(&office.send(id).send), "sent");
}

#[test]
fn a_send_that_was_stopped_halfway_has_failed_once_its_one_recipient_bounces() {
    let office = Office::new();
    office.post.answers.lock().extend([Handover::Accepted, Handover::Deferred("451".into())]);
    let id = office.compose(json!({"to": ["a@example.org", "b@example.org"]})).id;
    office.work();
    office.decide::<SendCancel>(ANA).unwrap();
    let status = "Content-Type: multipart/report; boundary=b\n\n--b\nContent-Type: message/delivery-status\n\n\
        Final-Recipient: rfc822; a@example.org\nAction: failed\n--b--";
    office.node.deliver("", HELP, format!("References: <{}>\n{status}", office.header_id(id))).unwrap();
    assert_eq!(standing(&office.send(id).send), "failed: bounced");
}

#[test]
fn a_resend_that_would_be_withheld_is_refused_and_keeps_the_outcome() {
    let office = Office::new();
    office.post.answers.lock().push_back(Handover::Rejected("550".into()));
    let id = office.compose(json!({})).id;
    office.work();
    office.revoke(ADMIN, "send.propose", HELP);
    assert_eq!(code(office.attempt::<SendResend>(ANA, json!({"id": id, "reason": "mended"}))), "E_SEND_STATE");
    assert_eq!(standing(&office.send(id).send), "failed: relay_rejected");
}

#[test]
fn the_mtas_copy_of_a_butlers_reply_is_nobodys_answer() {
    let office = Office::replying().unattended();
    let delivery = office.deliver("a");
    office.work();
    assert_eq!(
        office.node.deliver_sent(HELP, "a@example.org", last_offered(&office)).unwrap().case_id,
        delivery.case_id
    );
    assert!(!office.case(&delivery).answered);
}

#[test]
fn two_nodes_that_acknowledge_everything_exchange_one_reply_and_fall_silent() {
    const THEIRS: &str = "desk@example.net";
    let (ours, theirs) = (Office::replying().unattended(), Office::new());
    theirs.call::<MailboxAdd>(json!({"address": THEIRS, "members": [ADMIN]}));
    theirs.publish(&serde_json::from_str(&butler([draft("x"), propose()]).to_string().replace(HELP, THEIRS)).unwrap());
    let theirs = theirs.unattended();
    ours.compose(json!({"to": [THEIRS]}));
    let mut carried = 0;
    for (from, to) in [(&ours, &theirs), (&theirs, &ours)].repeat(4) {
        from.work();
        for mail in from.post.offered.lock().drain(..) {
            to.node.deliver(&mail.sender, &mail.recipients[0], mail.message).unwrap();
            carried += 1;
        }
    }
    assert_eq!(carried, 2);
}
