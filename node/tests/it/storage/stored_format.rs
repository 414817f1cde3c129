//! What a release stored opens, whole, in every later one. A released fixture is never written again.

use super::fixture_writer::{SHOP, WAITS, in_billing};
use crate::{butlers::models::completion, support::*};
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::{
    Node,
    contract::{RunState, SendState, request::*, response::RunSummary},
};
use serde_json::json;
use std::fs;

#[test]
fn format_1_opens_and_its_runs_go_on() {
    opens_and_its_runs_go_on(&opened("node/tests/format-1"));
}

#[test]
fn format_2_opens_and_its_runs_go_on() {
    every_kind_of_wait_ends(opened("node/tests/format-2"));
}

#[test]
fn format_3_opens_and_its_runs_go_on() {
    every_kind_of_wait_ends(opened("node/tests/format-3"));
}

#[test]
fn format_3_has_what_its_staff_and_its_sorter_knew_and_files_what_had_arrived() {
    let office = opened("node/tests/format-3");
    let mira = office.node.call(CustomerShow::new(MIRA)).unwrap();
    let record = json!(mira.customer);
    assert_eq!(["name", "company", "tier", "note"].map(|key| &record[key]), ["Mira", "Org", "gold", "Likes oak"]);
    let rating = office.node.call(CaseShow::new(mira.cases[0].id)).unwrap().rating.unwrap();
    assert_eq!((rating.score, rating.comment.as_deref()), (4, Some("Quick")));
    assert_eq!(office.node.call(DraftList::new()).unwrap().items[0].body, "Half written");
    assert_eq!(office.node.call(CustomerBlocks::new()).unwrap().items[0].sender, "pest@example.net");
    assert_eq!(office.node.call(ViewList::new()).unwrap().items[0].query, "from:mira");
    assert_eq!(office.node.call_as(ANA, MentionList::new()).unwrap().items.len(), 1);
    assert!(office.node.call(PromiseList::new()).unwrap().items[0].holds);
    let question = json!({"filename": "a.csv", "contentBase64": STANDARD.encode("text\nWhen do you open")});
    let sorted = json!(office.call::<SorterTry>(json!({"name": "faq", "files": [question]})));
    assert_eq!(sorted["items"][0]["guess"], "hours", "{sorted}");

    assert_eq!(office.node.call(GetStatus::new()).unwrap().arriving, 1);
    office.after(DAY);
    assert!(office.deliver("arrived").duplicate && office.offered().contains(&MIRA.into()));
    let report = json!(office.call::<GetReport>(json!({"mailbox": SHOP})));
    assert_eq!(report["targets"]["missed"], 1, "{report}");
}

fn every_kind_of_wait_ends(office: Office) {
    let site = TestSite::start(|_| (200, completion(r#"{"text": "Short."}"#).to_string()));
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

fn standings_in_billing(office: &Office) -> Vec<String> {
    let mut runs = office.call::<RunList>(json!({"mailbox": BILLING})).items;
    runs.retain(|run| run.butler != "later" || office.call::<RunList>(json!({"butler": "idle"})).items.len() > 1);
    runs.sort_by(|one, other| one.butler.cmp(&other.butler));
    runs.iter().map(standing).collect()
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

#[test]
fn an_upgrade_keeps_the_reminder_of_a_task() {
    let folder = copied("node/tests/format-2");
    folder.database().run(
        "UPDATE tasks SET due_at = 5;
         INSERT INTO jobs (kind, subject, due_at) SELECT 'notice', u.id || '/task_due/' || t.id, 5
         FROM tasks t, users u",
    );
    let office = Office::open(folder, monday());
    let reminders = office.database().column("SELECT kind || ' ' || due_at FROM jobs WHERE subject LIKE '%tsk_%'");
    assert_eq!(reminders, ["task 5"]);
}

fn opened(fixture: &str) -> Office {
    Office::open(copied(fixture), monday())
}

fn copied(fixture: &str) -> Folder {
    let folder = Folder::on_sqlite();
    for name in ["mailda.db", "vault.key"] {
        fs::copy(repository(fixture).join(name), folder.path().join(name)).unwrap();
        // Git keeps no mode but the one for programs.
        fs::set_permissions(folder.path().join(name), std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
    }
    folder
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
    assert!(office.deliver("asleep").duplicate);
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
