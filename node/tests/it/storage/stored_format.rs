//! What a release stored opens, whole, in every later one. A released fixture is never written again.

use crate::{butlers::models::completion, outbound::sending::crash_while_sending, support::*};
use mailda::{
    Handover, Node,
    contract::{RunState, SendState, request::*, response::RunSummary},
};
use serde_json::{Value, json};
use std::fs;

#[test]
fn format_1_opens_and_its_runs_go_on() {
    opens_and_its_runs_go_on(&opened("node/tests/format-1"));
}

#[test]
fn format_2_opens_and_its_runs_go_on() {
    let (office, site) =
        (opened("node/tests/format-2"), TestSite::start(|_| (200, completion(r#"{"text": "Short."}"#).to_string())));
    office.apply(&[shop(&site.url), small_model(&site.url)].map(in_billing));
    assert_eq!(standings_in_billing(&office), WAITS.map(|(.., standing)| format!("waiting: {standing}")));
    let case = office.call::<CaseList>(json!({"mailbox": BILLING, "label": "kept"})).items[0].id;
    let detail = office.node.call(CaseShow::new(case)).unwrap();
    assert_eq!((json!(detail.fields), detail.tasks[0].title.as_deref()), (json!({"order": "A-1"}), Some("Call back")));
    assert_eq!(office.node.call(HoldList::new()).unwrap().items[0].reason, "Dispute");

    opens_and_its_runs_go_on(&office);
    let request = office.node.call(ApprovalList::new()).unwrap().items[0].id;
    office.node.call_as("clerk@example.com", ApprovalApprove::new(request)).unwrap();
    office.after(DAY * 2);
    // Each message has now had its later Butler's turn, and its silence noticed.
    assert_eq!(standings_in_billing(&office), ["finished"; 3 * WAITS.len()]);
    assert_eq!(office.call::<Search>(json!({"query": "telephone"})).items.len(), 1);
}

#[test]
fn an_upgraded_node_still_says_why_a_butler_did_not_start() {
    let office = opened("node/tests/format-2");
    let message: mailda::runtime_ids::MessageId = "msg_01MB07465VTHYMNFHPZG7WQJBG".parse().unwrap();
    let notes = office.node.call(MessageShow::new(message)).unwrap().notes;
    assert_eq!(notes.iter().filter(|note| note.contains("started no run")).count(), 4, "{notes:?}");
    assert!(notes.iter().any(|note| note.ends_with("was false: `event.from == 'sums@example.org'`.")), "{notes:?}");
}

#[test]
fn an_upgraded_node_has_its_customers() {
    for fixture in ["node/tests/format-1", "node/tests/format-2"] {
        let office = opened(fixture);
        let asleep = || office.node.call(CustomerShow::new("asleep@example.org")).unwrap();
        assert_eq!((asleep().cases.len(), asleep().customer.name), (1, None));
        let before = office.node.call(CustomerList::new()).unwrap().items.len();
        office.work();
        assert_eq!(office.node.call(CustomerList::new()).unwrap().items.len(), before);
        let unread = office.database().column("SELECT count(*) FROM customers WHERE record_ciphertext IS NULL");
        assert_eq!(unread, ["0"]);
    }
}

/// A Butler's name, the step at which it waits, and the reason that its run gives.
const WAITS: [(&str, &str, &str); 5] = [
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

fn in_billing(document: Value) -> Value {
    serde_json::from_str(&document.to_string().replace(HELP, BILLING)).unwrap()
}

fn standings_in_billing(office: &Office) -> Vec<String> {
    let mut runs = office.call::<RunList>(json!({"mailbox": BILLING})).items;
    runs.retain(|run| run.butler != "later" || office.call::<RunList>(json!({"butler": "idle"})).items.len() > 1);
    runs.sort_by(|one, other| one.butler.cmp(&other.butler));
    runs.iter().map(standing).collect()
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

#[test]
fn format_1_is_restored_into_either_store_and_its_runs_go_on() {
    let folder = Folder::new();
    Node::restore_at(repository("node/tests/format-1"), &folder.location()).unwrap();
    let office = Office::open(folder, monday());
    office.node.call(ButlerResume::new("test")).unwrap();
    let waiting = office.call::<RunList>(json!({"state": "waiting"})).items;
    office.after(HOUR);
    let states =
        Vec::from_iter(waiting.iter().map(|run| standing(&office.node.call(RunShow::new(run.id)).unwrap().run)));
    assert_eq!(states, ["waiting: send_awaiting"; 2]);
    assert!(office.node.call(AuditVerify::new()).unwrap().entries > 30);
}

#[test]
fn format_1_can_be_erased_from_and_reencrypted() {
    let office = opened("node/tests/format-1");
    assert!(crate::storage::erasing::on_disk(&office).contains("asleep@"));
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    assert_eq!(crate::storage::erasing::erase(&office, "asleep").cases, 1);
    assert!(!crate::storage::erasing::on_disk(&office).contains("asleep"));
    let messages = office.node.call(MessageList::new()).unwrap().items;
    assert!(
        messages.iter().all(|it| office.node.call(MessageShow::new(it.id)).unwrap().text.starts_with("Hello from"))
    );
}

fn opened(fixture: &str) -> Office {
    let folder = Folder::on_sqlite();
    for name in ["mailda.db", "vault.key"] {
        fs::copy(repository(fixture).join(name), folder.path().join(name)).unwrap();
        // Git keeps no mode but the one for programs.
        fs::set_permissions(folder.path().join(name), std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    }
    Office::open(folder, monday())
}

fn opens_and_its_runs_go_on(office: &Office) {
    assert_eq!(office.problems(), ["W_RUN_REFUSED", "E_RUN_FAILED", "E_SEND_UNKNOWN"]);
    assert!(office.node.call(AuditVerify::new()).unwrap().entries > 30);
    let history = office.node.call(ButlerHistory::new("test")).unwrap().items;
    assert_eq!(history.iter().map(standing).collect::<Vec<_>>(), ["draft", "published", "superseded"]);
    for message in office.node.call(MessageList::new()).unwrap().items {
        assert!(office.node.call(MessageShow::new(message.id)).unwrap().text.starts_with("Hello from"));
    }
    let sends = office.node.call(SendList::new()).unwrap().items;
    let mut of_older_formats = SendState::ALL.iter().filter(|state| **state != SendState::Scheduled);
    assert!(of_older_formats.all(|state| sends.iter().any(|send| send.state == *state)));
    assert!(sends.iter().all(|send| office.send(send.id).body.starts_with("Text")));
    assert!(office.deliver("asleep").duplicate);
    let numbers = office.numbers(json!({"mailbox": HELP}));
    assert!(numbers.len() > 5 && numbers.iter().copied().eq((1..=numbers.len() as u64).rev()), "{numbers:?}");

    let explained = |run: &RunSummary| {
        let detail = office.node.call(RunShow::new(run.id)).unwrap();
        format!("{} in {}", standing(run), detail.steps.last().unwrap().kind)
    };
    assert_eq!(
        office.call::<RunList>(json!({"butler": "test"})).items.iter().map(explained).collect::<Vec<_>>(),
        [
            "waiting: sleeping in wait",
            "waiting: send_awaiting in mail.send.propose",
            "finished in mail.send.propose",
            "stopped: cancelled_by_person in mail.send.propose",
            "refused: butler_not_granted in case.assign",
            "failed: expression_failed in case.assign",
        ]
    );

    let waiting = office.call::<RunList>(json!({"state": "waiting", "butler": "test"})).items;
    office.after(HOUR);
    let awaiting: Vec<_> =
        office.call::<SendList>(json!({"state": "awaiting"})).items.iter().map(|send| send.id).collect();
    office.node.call(SendRelease::new(awaiting)).unwrap();
    office.work();
    assert_eq!(office.call::<Search>(json!({"query": "hell aslee"})).items.len(), 1);
    for run in waiting {
        assert_eq!(office.node.call(RunShow::new(run.id)).unwrap().run.state, RunState::Finished);
    }
    assert!(
        office.offered().contains(&"gated@example.org".into())
            && office.offered().contains(&"asleep@example.org".into())
    );
}

#[test]
#[ignore = "writes the fixture of a format that has none yet"]
fn write_the_fixture() {
    let office =
        Office::running([assign("${org.on_call}"), lookup("message"), draft("Text: ${steps.message.text}"), propose()]);
    sign_in(&office.serve(""), &office.token(ANA));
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
    let fixture = repository("node/tests/format-2");
    office.node.backup(&fixture).unwrap();
    drop(Node::open(fixture).unwrap());
}
