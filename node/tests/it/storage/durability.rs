//! Nothing is lost or done twice when the store fails, and nothing is damaged when the key or the format is wrong.

use crate::support::*;
use mailda::{Node, contract::request::*};
use serde_json::{Value, json};
use std::{
    fs,
    os::unix::fs::PermissionsExt,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
};

/// Makes the commit that holds the `nth` row written from now on fail, by a deferred constraint.
pub(crate) fn fail_commit_of_write(office: &Office, nth: u32) {
    let burn = "UPDATE fuse SET rest = rest - 1; INSERT INTO blown SELECT 1e9 FROM fuse WHERE rest = 0;";
    let mut sql = format!(
        "CREATE TABLE fuse (rest BIGINT PRIMARY KEY); INSERT INTO fuse VALUES ({nth});
         CREATE TABLE blown (rest BIGINT REFERENCES fuse DEFERRABLE INITIALLY DEFERRED);"
    );
    let function =
        format!("CREATE FUNCTION burn() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN {burn} RETURN NULL; END';");
    let (prelude, action) =
        office.folder.either(("", format!("BEGIN {burn} END")), (&function, "EXECUTE FUNCTION burn()".into()));
    sql += prelude;
    for table in ["arrivals", "messages", "cases", "runs", "journal", "drafts", "sends"] {
        for change in ["INSERT", "UPDATE"] {
            sql += &format!("CREATE TRIGGER fuse_{table}_{change} AFTER {change} ON {table} FOR EACH ROW {action};");
        }
    }
    office.database().run(&format!("BEGIN; {sql} COMMIT;"));
}

/// The key generation of each stored message.
fn generations(office: &Office) -> Vec<String> {
    office.database().column("SELECT substr(ciphertext, 5, 1) FROM message_contents ORDER BY seq")
}

pub(crate) fn mend(office: &Office) {
    office.database().run("UPDATE fuse SET rest = -1");
}

#[test]
fn a_failure_at_any_commit_of_a_run_ends_in_the_same_state() {
    type Step = fn(&Office) -> Result<(), mailda::Error>;
    let story = |failing_write: u32| {
        let mut office = Office::running([assign(ANA), wait(60), draft("x"), propose(), lookup("case"), close()]);
        fail_commit_of_write(&office, failing_write);
        let steps: [Step; 5] = [
            |office| office.node.deliver("a@example.org", HELP, letter("a")).map(drop),
            |office| office.folder.open().with_clock(office.clock.clone()).work().map(|_| office.clock.advance(MINUTE)),
            |office| office.folder.open().with_clock(office.clock.clone()).work().map(drop),
            |office| office.decide::<SendRelease>(ANA).map(drop),
            |office| office.folder.open().with_clock(office.clock.clone()).work().map(drop),
        ];
        let mut has_failed = false;
        for step in steps {
            if step(&office).is_err() {
                has_failed = true;
                mend(&office);
                office = office.reopen();
                // Past the back-off of the job that failed.
                office.clock.advance(MINUTE);
                step(&office).unwrap();
            }
        }
        let run = office.node.call(RunShow::new(office.node.call(RunList::new()).unwrap().items[0].id)).unwrap();
        let actions: Vec<_> =
            office.node.call(AuditList::new()).unwrap().items.into_iter().map(|entry| entry.action).collect();
        let drafts = office.database().column("SELECT count(*) FROM drafts");
        let case = office.node.call(CaseShow::new(run.case_id)).unwrap().case.state;
        (
            has_failed,
            json!([
                office.node.call(GetStatus::new()).unwrap(),
                run.steps.len(),
                run.cost_spent,
                actions,
                drafts,
                case
            ]),
        )
    };
    let undisturbed = story(u32::MAX).1;
    assert_eq!(undisturbed[0]["runs"], json!({"finished": 1}));
    let disturbed: Vec<Value> =
        (1..).map(story).take_while(|(has_failed, _)| *has_failed).map(|(_, state)| state).collect();
    assert!(disturbed.len() > 20 && disturbed.iter().all(|state| *state == undisturbed), "{disturbed:#?}");
}

#[test]
fn a_journal_that_does_not_match_its_program_fails_that_run_alone() {
    for damage in [
        "UPDATE journal SET node = 'other'",
        "UPDATE journal SET ciphertext = substr(ciphertext, 1, 1)",
        "DELETE FROM journal",
    ] {
        let office = Office::running([lookup("case"), wait(60), close()]);
        let deliveries = ["a", "b"].map(|key| office.deliver(key));
        office.database().run(&format!("{damage} WHERE run_id = '{}' AND step = 1", deliveries[0].runs[0].id));
        office.after(MINUTE);
        assert_eq!(
            deliveries.map(|delivery| standing(&office.run(&delivery).run)),
            ["failed: replay_diverged", "finished"]
        );
    }
}

#[test]
fn no_body_is_stored_in_clear_and_only_the_owner_can_read_the_files() {
    let office = Office::within(Folder::on_sqlite());
    office.publish(&butler([lookup("message"), draft("Our secret: ${steps.message.text}"), propose()]));
    office.deliver("a");
    let folder = office.reopen().folder;
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(folder.path()), 0o700);
    for path in fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(mode(&path) == 0o600 && !text.contains("Hello from"), "{path:?}");
    }
}

#[test]
fn a_missing_key_a_wrong_key_and_a_newer_format_are_refused_untouched() {
    let office = Office::new();
    office.deliver("a");
    let folder = office.reopen().folder;
    let (key, location) = (folder.path().join("vault.key"), folder.location());
    let database = || fs::read(folder.path().join("mailda.db")).ok();
    let (right, stored) = (fs::read(&key).unwrap(), database());
    fs::remove_file(&key).unwrap();
    assert_eq!(
        [code(Node::open_at(&location)), code(Node::init_at(&location, ADMIN))],
        ["E_VAULT_KEY_MISSING", "E_NODE_EXISTS"]
    );
    fs::write(&key, format!("1 {}\n", "0".repeat(64))).unwrap();
    assert_eq!(code(Node::open_at(&location)), "E_VAULT_KEY_WRONG");
    fs::write(&key, right).unwrap();
    assert!(Node::open_at(&location).is_ok() && database() == stored);

    folder.set_format(99);
    let stored = database();
    assert!(code(Node::open_at(&location)) == "E_NEWER_FORMAT" && database() == stored);
}

#[test]
fn after_a_rotation_every_process_reads_both_generations() {
    let office = Office::new();
    let (old, other) = (office.deliver("old"), office.folder.open());
    assert_eq!(office.node.call(VaultRotate::new()).unwrap().generation, 2);
    for (delivery, text) in [(old, "Hello from old\n"), (office.deliver("new"), "Hello from new\n")] {
        assert_eq!(other.call(MessageShow::new(delivery.message_id)).unwrap().text, text);
    }
    assert_eq!(generations(&office), [r"\x01", r"\x02"]);
}

#[test]
fn a_process_that_was_running_takes_up_a_new_key_and_waits_for_one_that_it_lacks() {
    let office = Office::running([wait(60), close()]);
    let key = office.folder.path().join("vault.key");
    let (old_key, other) = (fs::read(&key).unwrap(), office.folder.open());
    other.call(VaultRotate::new()).unwrap();
    let delivery = other.with_clock(office.clock.clone()).deliver("a@example.org", HELP, letter("a")).unwrap();
    let new_key = fs::read(&key).unwrap();
    fs::write(&key, old_key).unwrap();
    office.clock.advance(HOUR);
    assert_eq!(code(office.node.work()), "E_VAULT_KEY_WRONG");
    fs::write(&key, new_key).unwrap();
    office.work();
    assert_eq!(standing(&office.run(&delivery).run), "finished");
    office.deliver("b");
    assert_eq!(generations(&office), [r"\x02"; 2]);
}

#[test]
fn a_process_that_was_running_writes_nothing_into_a_newer_format() {
    let office = Office::new();
    office.folder.set_format(99);
    let delivered = office.node.deliver("a@example.org", HELP, letter("a"));
    assert_eq!([code(delivered), code(office.node.call(UserAdd::new("c@example.com")))], ["E_NEWER_FORMAT"; 2]);
}

#[test]
fn the_audit_chain_shows_an_entry_changed_or_removed() {
    for damage in ["UPDATE audit SET actor = 'x' WHERE seq = 3", "DELETE FROM audit WHERE seq = 3"] {
        let office = Office::new();
        office.node.call(AuditVerify::new()).unwrap();
        office.folder.drop_trigger("audit_frozen", "audit");
        office.database().run(damage);
        assert!(office.node.call(AuditVerify::new()).unwrap_err().to_string().ends_with("entry 3"));
        assert!(
            office.problems().contains(&"E_AUDIT_CHAIN_BROKEN".into())
                && !office.call::<Doctor>(json!({"quick": true})).ok
        );
    }
}

#[test]
fn a_quick_doctor_reads_only_the_end_of_a_long_chain() {
    let office = Office::new();
    (0..1010).for_each(|number| office.org("count", json!(number)));
    office.database().run("DELETE FROM audit WHERE seq = 3");
    assert_eq!([true, false].map(|quick| office.call::<Doctor>(json!({"quick": quick})).ok), [true, false]);
}

#[test]
fn a_backup_taken_under_load_restores_whole_and_paused() {
    let (office, scratch) = (Office::replying(), tempfile::tempdir().unwrap());
    let (backup, loader) = (scratch.path().join("backup"), office.node.try_clone().unwrap());
    let queued = office.compose(json!({})).id;
    office.deliver("first");
    let (delivered, is_done) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while !is_done.load(SeqCst) {
                loader.deliver("a@example.org", HELP, letter(&delivered.load(SeqCst).to_string())).unwrap();
                delivered.fetch_add(1, SeqCst);
            }
        });
        // Two more means that one began and ended while the backup was being taken.
        let overlapped = (0..1000).any(|_| {
            _ = fs::remove_dir_all(&backup);
            let before = delivered.load(SeqCst);
            office.node.backup(&backup).is_ok() && delivered.load(SeqCst) >= before + 2
        });
        is_done.store(true, SeqCst);
        assert!(overlapped);
    });
    assert_eq!(
        [code(office.node.backup(&backup)), code(Node::restore_at(&backup, &office.folder.location()))],
        ["E_NODE_EXISTS"; 2]
    );

    let folder = Folder::new();
    Node::restore_at(&backup, &folder.location()).unwrap();
    let restored = Office::open(folder, office.clock.clone());
    assert_eq!(restored.problems(), ["E_BUTLER_PAUSED", "E_SEND_UNKNOWN"]);
    restored.node.call(ButlerResume::new("test")).unwrap();
    restored.work();
    let status = restored.node.call(GetStatus::new()).unwrap();
    assert_eq!((json!(status.runs), restored.offered().len()), (json!({"waiting": status.messages}), 0));
    assert_eq!(standing(&restored.send(queued).send), "unknown: restored_from_backup");
}
