//! What a release stored opens, whole, in every later one. A released fixture is never written again.

use crate::{sending::crash_while_sending, support::*};
use mailda::{
    Handover, Node,
    contract::{RunState, SendState, request::*},
};
use serde_json::json;
use std::fs;

#[test]
fn format_1_opens_and_its_runs_go_on() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["mailda.db", "vault.key"] {
        fs::copy(repository("node/tests/format-1").join(name), folder.path().join(name)).unwrap();
    }
    let office = Office::open(folder, monday());
    assert_eq!(office.problems(), ["E_SEND_UNKNOWN"]);
    assert!(office.node.call(AuditVerify::new()).unwrap().entries > 30);
    let history = office.node.call(ButlerHistory::new("test")).unwrap().items;
    assert_eq!(history.iter().map(standing).collect::<Vec<_>>(), ["draft", "published", "superseded"]);
    for message in office.node.call(MessageList::new()).unwrap().items {
        assert!(office.node.call(MessageShow::new(message.id)).unwrap().text.starts_with("Hello from"));
    }
    let sends = office.node.call(SendList::new()).unwrap().items;
    assert!(SendState::ALL.iter().all(|state| sends.iter().any(|send| send.state == *state)));
    assert!(sends.iter().all(|send| office.send(send.id).body.starts_with("Text")));
    assert!(office.deliver("asleep").duplicate);

    let waiting = office.call::<RunList>(json!({"state": "waiting"})).items;
    assert_eq!(waiting.iter().map(standing).collect::<Vec<_>>(), ["waiting: sleeping", "waiting: send_awaiting"]);
    office.after(HOUR);
    let awaiting: Vec<_> =
        office.call::<SendList>(json!({"state": "awaiting"})).items.iter().map(|send| send.id).collect();
    office.node.call(SendRelease::new(awaiting)).unwrap();
    office.work();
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
    office.org("on_call", json!(ANA));
    office.token(ANA);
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
    let fixture = repository("node/tests/format-1");
    office.node.backup(&fixture).unwrap();
    drop(Node::open(fixture).unwrap());
}
