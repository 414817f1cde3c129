//! Notices tell a person what needs them, and cannot start a loop.

use crate::support::*;
use mailda::{Handover, contract::request::*};
use serde_json::json;

fn notifying(office: Office) -> Office {
    office.config("notify_from", "mailda@example.com");
    office.config("console_url", "https://mailda.example.com/");
    office
}

/// The text of each digest that `user` has been sent.
fn digests(office: &Office, user: &str) -> Vec<String> {
    let offered = office.post.offered.lock();
    let text = |mail: &mailda::Outgoing| {
        mail_parser::MessageParser::new().parse(&mail.message).unwrap().body_text(0).unwrap().into_owned()
    };
    offered.iter().filter(|mail| mail.recipients == [user]).map(text).collect()
}

#[test]
fn one_digest_at_a_time_links_to_what_waits_and_quotes_no_mail() {
    let office = Office::running([assign(ANA), draft("x"), propose()]);
    office.deliver("before");
    office.work();
    assert!(office.offered().is_empty());

    let office = notifying(office);
    let delivery = office.deliver("secret");
    office.work();
    let first = digests(&office, ANA).remove(0);
    assert!(
        first.contains(&format!("https://mailda.example.com/cases/{}", delivery.case_id))
            && first.contains("waits to be released")
    );
    let wire = String::from_utf8(office.post.offered.lock()[0].message.clone()).unwrap();
    assert!(wire.contains("Auto-Submitted: auto-generated") && !wire.contains("secret"));

    office.deliver("second");
    office.deliver("third");
    office.decide::<SendCancel>(BEN).unwrap();
    office.after(MINUTE);
    assert_eq!(digests(&office, BEN).len(), 1);
    office.after(MINUTE * 5);
    assert_eq!(digests(&office, BEN)[1].matches("waits to be released").count(), 1);
    office.after(DAY * 3);
    assert_eq!(digests(&office, BEN)[2].matches("about to expire").count(), 2);
}

#[test]
fn a_failed_send_is_told_even_if_the_first_digest_is_deferred() {
    let office = notifying(Office::new());
    office.post.answers.lock().extend([Handover::Rejected("550".into())].into_iter().chain(vec![
        Handover::Deferred(
            "451".into()
        );
        3
    ]));
    office.compose(json!({}));
    office.work();
    office.after(HOUR);
    office.after(HOUR);
    assert!(digests(&office, ANA).len() == 2 && digests(&office, ANA)[1].contains("failed"));
}

#[test]
fn a_notice_that_comes_back_causes_no_other() {
    let office = notifying(Office::running([assign(ANA)]));
    office.deliver("a");
    office.work();
    let notice = office.post.offered.lock()[0].message.clone();
    office.node.deliver("mailda@example.com", HELP, notice).unwrap();
    office.node.deliver(ANA, HELP, format!("From: {ANA}\n\nI am away.")).unwrap();
    office.node.deliver("", HELP, "Subject: Undeliverable\n\nSorry.").unwrap();
    office.after(HOUR);
    assert_eq!(office.offered(), [ANA]);
}

#[test]
fn a_digest_that_the_relay_refuses_is_reported_and_offered_again() {
    let office = notifying(Office::running([assign(ANA)]));
    office.post.answers.lock().push_back(Handover::Rejected("550 unknown".into()));
    office.deliver("a");
    assert_eq!((office.node.work().unwrap().digests, office.problems()), (0, vec!["W_DIGEST_REFUSED".into()]));
    office.clock.advance(DAY);
    assert_eq!((office.node.work().unwrap().digests, office.problems()), (1, vec![]));
    assert!(digests(&office, ANA)[1].contains("was assigned to you"));
}
