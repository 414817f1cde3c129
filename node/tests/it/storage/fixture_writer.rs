//! Writes a Node that has one of everything, as the fixture of a stored format.

use crate::{outbound::sending::crash_while_sending, support::*};
use mailda::{Handover, Node, contract::request::*};
use serde_json::{Value, json};

pub(super) const SHOP: &str = "shop@example.com";

/// A Butler's name, the step at which it waits, and the reason that its run gives.
pub(super) const WAITS: [(&str, &str, &str); 5] = [
    ("asks", r#"{"approval.request": "May we?"}"#, "approval_awaiting"),
    (
        "calls",
        r#"{"connector.call": {"connector": "shop", "operation": "order", "input": {"number": "7", "q": "x"}}}"#,
        "calling",
    ),
    ("replies", r#"{"reply": {"body": "Text", "wait": true}}"#, "send_awaiting"),
    ("sleeps", r#"{"wait": "2h"}"#, "sleeping"),
    ("sums", r#"{"llm.summarize": {"model": "small", "input": "${event.text}", "as": "said"}}"#, "calling"),
];

pub(super) fn in_billing(document: Value) -> Value {
    serde_json::from_str(&document.to_string().replace(HELP, BILLING)).unwrap()
}

#[test]
#[ignore = "writes the fixture of a format that has none yet"]
fn write_the_fixture() {
    let office =
        Office::running([assign("${org.on_call}"), lookup("message"), draft("Text: ${steps.message.text}"), propose()]);
    sign_in_and_leave_mail_waiting(&office);
    let office = Office::open(office.folder, monday());
    office.deliver("failed");
    office.org("on_call", json!(ANA));
    office.revoke("test", "send.propose", HELP);
    office.deliver("refused");
    office.grant("test", "send.propose", HELP);
    office.deliver("stopped");
    office.decide::<SendCancel>(ANA).unwrap();
    office.node.deliver_sent(HELP, HELP, letter("staff")).unwrap();
    let office = office.unattended();
    office.deliver("finished");
    office.work();
    office.node.call(PolicyRetire::new("at-once")).unwrap();
    office.deliver("gated");
    office.node.call(VaultRotate::new()).unwrap();
    office.publish(&butler([lookup("case"), wait(3600), draft("Text in ${steps.case.state}"), propose()]));
    office.deliver("asleep");
    office.node.call(ButlerDraft::new(butler([close()]).to_string())).unwrap();

    office.post.answers.lock().extend([
        Handover::Accepted,
        Handover::Rejected("550".into()),
        Handover::Unknown("lost".into()),
    ]);
    (0..3).for_each(|key| _ = office.compose(json!({"idempotencyKey": key.to_string()})));
    office.work();
    office.compose(json!({}));
    crash_while_sending(&office);
    office.config("notify_from", "mailda@example.com");
    office.grant(BEN, "approval.decide", HELP);
    office.policy("approval", json!({"actor": ADMIN}), "require_approval", None);
    let decisions = [Office::decide::<SendDeny>, Office::decide::<SendCancel>, Office::decide::<SendApprove>];
    for decide in decisions {
        office.compose(json!({}));
        decide(&office, BEN).unwrap();
    }
    office.node.call(PolicyRetire::new("approval")).unwrap();
    fill_billing(&office, &TestSite::answering(&[(503, "")]));
    fill_shop(&office);
    office.database().run("UPDATE arrivals SET retry_at = 0, accepted_at = (SELECT max(received_at) FROM messages)");
    let fixture = repository("node/tests/format-3");
    office.node.backup(&fixture).unwrap();
    drop(Node::open(fixture).unwrap());
}

/// The message is not due, so that no later work files it.
fn sign_in_and_leave_mail_waiting(office: &Office) {
    office.refuse("INSERT", "messages", "TRUE");
    let server = office.serve("");
    sign_in(&server, &office.token(ANA));
    assert_eq!(Client::greeting(&server.lmtp, "LHLO").deliver("arrived"), 250);
    drop(server);
    office.relent("messages");
    // The server went by today's clock, and all that follows goes by the test's.
    office.database().run("DELETE FROM clock");
    office.database().run("UPDATE arrivals SET failures = 0, fault = NULL, retry_at = accepted_at * 2");
}

/// Parks a run of `mailda/v2` at each kind of wait, on cases that have all that a team adds.
fn fill_billing(office: &Office, site: &TestSite) {
    let profile = json!({"members": [ADMIN, "clerk@example.com"], "approvers": ["clerk@example.com"],
        "fields": {"order": {"type": "text"}}});
    let mut documents = vec![document("Mailbox", BILLING, profile), shop(&site.url), small_model(&site.url)];
    documents.extend(WAITS.map(|(name, step, _)| {
        let steps = json!([serde_json::from_str::<Value>(step).unwrap(), {"label": name}]);
        rule(name, json!({"when": format!("event.from == '{name}@example.org'"), "priority": 1}), steps)
    }));
    documents.push(rule("later", json!({}), json!([{"label": "later"}])));
    documents.push(rule(
        "idle",
        json!({"event": "case.idle", "waitingOn": "us", "for": "1d"}),
        json!([{"label": "idle"}]),
    ));
    office.apply(&Vec::from_iter(documents.into_iter().map(in_billing)));
    let [id, snoozed, ..] = WAITS
        .map(|(name, ..)| office.node.deliver(&format!("{name}@example.org"), BILLING, letter(name)).unwrap().case_id);
    office.call::<CaseNote>(json!({"id": id, "text": "Prefers the telephone"}));
    office.call::<CaseLabel>(json!({"id": id, "add": ["kept"]}));
    office.call::<CaseSet>(json!({"id": id, "field": "order", "value": "A-1"}));
    office.call::<TaskAdd>(json!({"caseId": id, "title": "Call back"}));
    office.call::<HoldAdd>(json!({"caseId": id, "reason": "Dispute"}));
    office.call::<CaseSnooze>(json!({"id": snoozed, "until": "3h"}));
    office.call::<SecretSet>(json!({"name": "shop", "value": "s3cret"}));
}

/// What format 3 added: customers, targets, ratings, saved drafts, scheduled sends, views, a Sorter and a promise.
fn fill_shop(office: &Office) {
    let targets = json!({"default": {"first_answer": "8h"}, "gold": {"first_answer": "2h"}});
    office.apply(&[
        document("Mailbox", SHOP, json!({"members": [ADMIN, ANA], "targets": targets})),
        document("Team", "night", json!({"members": [ANA]})),
        document("Sorter", "faq", json!({"mailboxes": [SHOP], "labels": ["returns", "hours"]})),
        document("Promise", "quiet", json!({"mailbox": SHOP, "never": "any(outcome.replies, it.unattended)"})),
    ]);
    let examples = (1..=8).map(|it| format!("Return shelf {it},returns\nWhen do you open on day {it},hours\n"));
    office.teach(format!("text,category\n{}", String::from_iter(examples))).unwrap();
    office.call::<CompanySet>(json!({"name": "Org", "domains": ["example.org"], "tier": "gold"}));
    let case = office.node.deliver(MIRA, SHOP, letter("mira")).unwrap().case_id;
    office.call::<CustomerSet>(json!({"address": MIRA, "name": "Mira", "note": "Likes oak"}));
    office.call::<CustomerBlock>(json!({"sender": "pest@example.net"}));
    office.call::<CaseNote>(json!({"id": case, "text": format!("@{ANA} please look")}));
    office.node.rate_case(case, 4, "Quick").unwrap();
    office.call::<DraftSave>(json!({"caseId": case, "body": "Half written"}));
    office.compose(json!({"mailboxId": SHOP, "caseId": case, "to": [MIRA], "at": "1d"}));
    office.call::<ViewAdd>(json!({"name": "Mira's", "query": "from:mira"}));
}
