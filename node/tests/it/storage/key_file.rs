//! A key that lives apart from its Node, or that an operator made.

use crate::support::*;
use mailda::{Handover, Node, Outgoing, Transport, contract::request::*};
use serde_json::json;
use std::{fs, path::PathBuf, sync::Arc, thread, time::Duration};

#[test]
fn a_key_file_elsewhere_is_made_there_and_asked_for() {
    let folder = Folder::new();
    assert_eq!(mailda(folder.path(), &format!("init --admin {ADMIN} --key-file keys/desk.key"), "").exit, 0);
    assert!(folder.path().join("keys/desk.key").exists() && !folder.path().join("vault.key").exists());
    assert_eq!(mailda(folder.path(), "status --json", "").json()["error"]["code"], "E_VAULT_KEY_MISSING");
    let status = binary(folder.path()).arg("status").env("MAILDA_KEY_FILE", "keys/desk.key").output().unwrap();
    assert!(status.status.success(), "{status:?}");
}

#[test]
fn keys_that_an_operator_wrote_are_used_and_their_file_is_left_alone() {
    let folder = Folder::new();
    let file = folder.path().join("vault.key");
    let written = format!("\u{feff}# Ours\r\n\r\n1 {}\r\n2 {}\r\n", "A1".repeat(32), "b2".repeat(32));
    fs::write(&file, &written).unwrap();
    let office = Office::within(folder);
    office.node.call(VaultRotate::new()).unwrap();
    let delivery = office.deliver("a");
    assert_eq!(fs::read_to_string(file).unwrap(), written);
    assert!(office.reopen().node.call(MessageShow::new(delivery.message_id)).unwrap().text.starts_with("Hello"));
}

#[test]
fn a_mistyped_next_key_is_not_replaced_by_another() {
    let office = Office::new();
    let file = office.folder.path().join("vault.key");
    let first = fs::read_to_string(&file).unwrap();
    for line in ["2 abcd".into(), format!("9 {}", "b2".repeat(32))] {
        fs::write(&file, first.clone() + &line).unwrap();
        assert_eq!(code(office.node.call(VaultRotate::new())), "E_NOT_A_KEY_FILE");
        assert_eq!(fs::read_to_string(&file).unwrap(), first.clone() + &line);
    }
}

#[test]
fn a_key_with_no_database_beside_it_points_to_postgres() {
    let folder = Folder::on_sqlite();
    let fix = || mailda(folder.path(), "status --json", "").json()["error"]["fix"].to_string();
    assert!(!fix().contains("There is a key"));
    fs::write(folder.path().join("vault.key"), "").unwrap();
    assert!(fix().contains("There is a key"));
}

#[test]
fn a_file_that_holds_something_else_is_not_written_over() {
    let folder = Folder::new();
    let file = folder.path().join("notes");
    fs::write(&file, "kept").unwrap();
    assert_eq!(code(Node::init_at(&folder.location().with_key_file(&file), ADMIN).map(drop)), "E_NOT_A_KEY_FILE");
    assert_eq!(fs::read_to_string(file).unwrap(), "kept");
    Node::init_at(&folder.location(), ADMIN).unwrap();
}

#[test]
fn a_restore_takes_a_key_file_that_is_there_only_if_it_opens_the_backup() {
    let (office, other, backup, into) = (Office::new(), Office::new(), tempfile::tempdir().unwrap(), Folder::new());
    office.node.backup(&backup).unwrap();
    let restore =
        |keys: &Office| Node::restore_at(&backup, &into.location().with_key_file(keys.folder.path().join("vault.key")));
    assert_eq!(code(restore(&other).map(drop)), "E_NODE_EXISTS");
    restore(&office).unwrap().call(AuditVerify::new()).unwrap();
}

/// Rotates as another machine would, in its own copy of the key file, which it gives.
fn rotate_elsewhere(folder: &Folder) -> PathBuf {
    let theirs = folder.path().join("theirs.key");
    fs::copy(folder.path().join("vault.key"), &theirs).unwrap();
    Node::open_at(&folder.location().with_key_file(&theirs)).unwrap().call(VaultRotate::new()).unwrap();
    theirs
}

#[test]
fn a_machine_that_lacks_the_newest_key_makes_no_backup() {
    let (office, backup) = (Office::new(), tempfile::tempdir().unwrap());
    rotate_elsewhere(&office.folder);
    assert_eq!(code(office.node.backup(&backup)), "E_VAULT_KEY_WRONG");
}

#[test]
fn the_relays_answer_waits_for_a_key_that_another_machine_has_added() {
    struct Rotating(Arc<Folder>);
    impl Transport for Rotating {
        fn send(&self, _: &Outgoing) -> Vec<Handover> {
            let (theirs, ours) = (rotate_elsewhere(&self.0), self.0.path().join("vault.key"));
            thread::spawn(|| {
                thread::sleep(Duration::from_millis(500));
                fs::rename(theirs, ours)
            });
            vec![Handover::Accepted]
        }
    }
    let office = Office::new();
    let (send, folder) = (office.compose(json!({})).id, Arc::new(office.folder));
    let node = office.node.with_transport(Arc::new(Rotating(folder.clone())));
    node.work().unwrap();
    assert_eq!(standing(&node.call(SendShow::new(send)).unwrap().send), "sent");
}
