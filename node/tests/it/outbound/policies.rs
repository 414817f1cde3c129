//! Policies, approvals, breakers and expiry.

use crate::support::*;
use mailda::{Handover, contract::request::*};
use serde_json::json;

const AT_THE_GATE: &str = "awaiting: butler_release_required";

#[test]
fn a_policy_applies_only_when_every_condition_holds() {
    for (when, applies) in [
        (json!({}), true),
        (
            json!({"actor": "ADMIN@example.com", "mailbox": HELP, "is_reply": false, "recipient_external": true,
                "org_daily_volume_min": 1}),
            true,
        ),
        (json!({"actor": ANA}), false),
        (json!({"is_reply": true}), false),
        (json!({"recipient_external": false}), false),
        (json!({"org_daily_volume_min": 2}), false),
    ] {
        let office = Office::new();
        office.compose(json!({}));
        office.work();
        office.policy("p", when.clone(), "deny", None);
        let send = office.compose(json!({"to": [BEN], "bcc": ["x@example.org"]}));
        assert_eq!(standing(&send), if applies { "withheld: policy_denied" } else { "queued" }, "{when}");
        assert_eq!(office.send(send.id).policies.len(), usize::from(applies));
    }
}

#[test]
fn a_policy_is_read_strictly_and_frozen() {
    let office = Office::replying();
    let publish = |rest: &str| {
        office
            .node
            .call(PolicyPublish::new(format!("apiVersion: mailda/v1\nkind: Policy\nmetadata: {{name: p}}\n{rest}")))
    };
    for (rest, line) in [
        ("outcome: unattended", 4),
        ("when: {actor: ana@example.com}\noutcome: unattended", 5),
        ("when:\n  actr: test\noutcome: hold", 5),
        ("when: {actor: }\noutcome: hold", 4),
        ("outcome: hold\napprovals: 2", 5),
    ] {
        let refusal = publish(rest).unwrap_err().into_refusal();
        assert_eq!((&*refusal.code, refusal.findings[0].line), ("E_POLICY_MALFORMED", Some(line)), "{rest}");
    }
    assert_eq!(code(publish("when: {actor: tset}\noutcome: deny")), "E_NO_SUCH_BUTLER");
    assert_eq!(["outcome: hold", "outcome: deny"].map(|rest| publish(rest).unwrap().version), [1, 2]);
    for change in ["outcome = 'hold'", "state = 'published'"] {
        assert!(office.database().attempt(&format!("UPDATE policy_versions SET {change}")).is_err());
    }
    assert_eq!(office.fate("a"), "refused: policy_denied");
    office.node.call(PolicyRetire::new("p")).unwrap();
    assert_eq!(office.fate("b"), "waiting: send_awaiting");
}

#[test]
fn approvals_are_distinct_never_the_authors_and_satisfy_a_hold() {
    let office = Office::new();
    office.policy("two", json!({}), "require_approval", Some(2));
    office.policy("hold", json!({}), "hold", None);
    office.grant(ADMIN, "approval.decide", HELP);
    office.grant(ANA, "approval.decide", HELP);
    assert_eq!(standing(&office.compose(json!({}))), "withheld: too_few_approvers");
    office.grant(BEN, "approval.decide", HELP);
    office.compose(json!({}));
    assert_eq!(office.last_send().can_act, [ANA, BEN]);
    assert_eq!(
        [code(office.decide::<SendRelease>(ANA)), code(office.decide::<SendApprove>(ADMIN))],
        ["E_SEND_STATE", "E_OWN_SEND"]
    );
    assert_eq!(office.decide::<SendApprove>(ANA).unwrap(), "awaiting: approval_required");
    assert_eq!(code(office.decide::<SendApprove>(ANA)), "E_ALREADY_APPROVED");
    assert_eq!(office.decide::<SendApprove>(BEN).unwrap(), "queued");

    office.compose(json!({}));
    assert_eq!(office.decide::<SendDeny>(ANA).unwrap(), "withheld: approval_denied");
    assert_eq!(code(office.decide::<SendApprove>(BEN)), "E_SEND_STATE");
}

#[test]
fn an_approval_lapses_with_its_grant_and_is_not_asked_for_once_its_policy_ends() {
    let office = Office::new();
    office.policy("one", json!({}), "require_approval", None);
    [ANA, BEN].into_iter().for_each(|user| office.grant(user, "approval.decide", HELP));
    office.compose(json!({}));
    office.decide::<SendApprove>(ANA).unwrap();
    office.revoke(ANA, "approval.decide", HELP);
    office.work();
    assert_eq!(office.last_send().can_act, [BEN]);
    office.node.call(PolicyRetire::new("one")).unwrap();
    assert_eq!(office.decide::<SendRelease>(ANA).unwrap(), "queued");
}

#[test]
fn dispatch_asks_authority_and_policy_again() {
    type Change = fn(&Office);
    let changes: [(Change, &str); 5] = [
        (|office| office.revoke("test", "send.propose", HELP), "withheld: authority_lost"),
        (|office| office.revoke(ADMIN, "send.propose", HELP), "withheld: authority_lost"),
        (|office| office.policy("p", json!({}), "deny", None), "withheld: policy_denied"),
        (|office| office.policy("p", json!({}), "hold", None), "awaiting: policy_hold"),
        (|_| (), "sent"),
    ];
    for (change, ended) in changes {
        let office = Office::replying();
        office.deliver("a");
        office.decide::<SendRelease>(ANA).unwrap();
        change(&office);
        office.work();
        assert_eq!(
            (&*standing(&office.last_send().send), office.offered().len()),
            (ended, usize::from(ended == "sent"))
        );
    }
    let office = Office::replying().unattended();
    office.deliver("a");
    office.node.call(PolicyRetire::new("at-once")).unwrap();
    office.work();
    assert_eq!(standing(&office.last_send().send), AT_THE_GATE);
}

#[test]
fn a_send_that_nobody_releases_expires_and_stops_its_run() {
    let office = Office::replying();
    let delivery = office.deliver("a");
    office.after(DAY * 4 - MINUTE);
    assert_eq!(standing(&office.last_send().send), AT_THE_GATE);
    office.clock.advance(MINUTE);
    assert_eq!(code(office.decide::<SendRelease>(ANA)), "E_SEND_EXPIRED");
    office.work();
    assert_eq!(
        [standing(&office.last_send().send), standing(&office.run(&delivery).run)],
        ["cancelled: expired", "stopped: expired"]
    );
}

#[test]
fn a_robot_with_no_marks_is_stopped_by_the_daily_limit() {
    let office = Office::replying().unattended();
    let round = |number: usize| {
        office
            .node
            .deliver(["robot@example.org", "Robot@example.org"][number % 2], HELP, letter(&number.to_string()))
            .unwrap();
        office.work();
    };
    (0..6).for_each(round);
    assert_eq!((office.offered().len(), &*standing(&office.last_send().send)), (3, AT_THE_GATE));
    office.after(DAY);
    round(6);
    assert_eq!(office.offered().len(), 4);
}

#[test]
fn a_robot_that_changes_its_address_is_stopped_by_the_breaker_until_a_person_has_looked() {
    let office = Office::replying().unattended();
    let mut answered = usize::MAX;
    while answered != office.offered().len() {
        answered = office.offered().len();
        assert!(answered <= 500, "the breaker never opened");
        office.deliver(&format!("robot{answered}"));
        office.work();
    }
    assert_eq!((answered, &*standing(&office.last_send().send)), (500, "awaiting: volume_breaker_open"));
    assert_eq!(office.problems(), ["E_BREAKER_OPEN"]);
    office.after(HOUR + MINUTE);
    assert_eq!((office.offered().len(), office.problems()), (500, vec!["W_SENDS_HELD".to_string()]));
    office.decide::<SendRelease>(ANA).unwrap();
    office.work();
    assert_eq!(standing(&office.last_send().send), "sent");
}

#[test]
fn a_backlog_passes_the_volume_breaker_only_as_far_as_there_is_room() {
    let office = Office::new();
    office.config("breaker.volume_max_recipients", 2);
    (0..5).for_each(|_| _ = office.compose(json!({})));
    for sent in [2, 4, 5] {
        office.after(HOUR + MINUTE);
        assert_eq!(office.offered().len(), sent);
    }
}

#[test]
fn the_bounce_breaker_opens_on_a_share_of_enough_recipients() {
    let office = Office::new();
    office.post.answers.lock().extend(vec![Handover::Rejected("550".into()); 6]);
    for sealed in 0..20 {
        assert_eq!(standing(&office.compose(json!({}))), "queued", "after {sealed}");
        office.work();
    }
    assert_eq!(standing(&office.compose(json!({}))), "awaiting: bounce_breaker_open");
    office.after(DAY * 5);
    assert_eq!(standing(&office.last_send().send), "sent");
}
