//! Restoring a backup that is write-protected, unfinished or damaged.

use crate::support::*;
use mailda::Node;
use std::{
    fs::{self, Permissions},
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    path::Path,
    process::Command,
};

const NOBODY: u32 = 65534;

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_write_protected_backup_is_restored_by_a_user_who_is_not_root() {
    let (office, folder) = (Office::new(), tempfile::tempdir().unwrap());
    let path = |name: &str| folder.path().join(name);
    office.deliver("a");
    office.node.backup(path("backup")).unwrap();
    for (name, mode) in [("backup/mailda.db", 0o444), ("backup/vault.key", 0o444), ("backup", 0o555), ("", 0o777)] {
        set_mode(&path(name), mode);
    }
    // Another user may not reach the build's folder. A copy made by this process could be still open in a fork of it.
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_mailda")).arg(path("mailda")).status().unwrap().success());
    set_mode(&path("mailda"), 0o755);
    let mut restore = Command::new(path("mailda"));
    if folder.path().metadata().unwrap().uid() == 0 {
        restore.uid(NOBODY).gid(NOBODY);
    }
    let ran = restore.args(["restore", "backup", "--data", "node"]).current_dir(folder.path()).output().unwrap();
    set_mode(&path("backup"), 0o755);
    assert!(ran.status.success(), "{ran:?}");
    let modes = ["node/mailda.db", "node/vault.key"].map(|name| path(name).metadata().unwrap().mode() & 0o777);
    assert_eq!(modes, [0o600; 2]);
    assert_eq!(mailda(&path("node"), "status --json", "").json()["messages"], 1);
}

#[test]
fn a_faulty_backup_is_refused_by_the_name_of_its_faulty_file() {
    let (office, other) = (Office::new(), Office::new());
    let read = |office: &Office, name| fs::read(office.folder.path().join(name)).unwrap();
    for (name, content, wanted) in [
        ("vault.key", None, "E_VAULT_KEY_MISSING"),
        ("vault.key", Some(read(&other, "vault.key")), "E_VAULT_KEY_WRONG"),
        ("mailda.db", None, "E_NO_NODE"),
        ("mailda.db", Some(Vec::new()), "E_NO_NODE"),
        ("mailda.db", Some(read(&office, "vault.key")), "E_HOST_FAILURE"),
    ] {
        let (backup, into) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        office.node.backup(&backup).unwrap();
        let file = backup.path().join(name);
        content.map_or_else(|| fs::remove_file(&file), |content| fs::write(&file, content)).unwrap();
        let refusal = Node::restore(&backup, &into).err().unwrap().into_refusal();
        assert_eq!(refusal.code, wanted);
        assert!(refusal.what.contains(file.to_str().unwrap()) && !refusal.fix.contains("init"), "{refusal:?}");
        assert_eq!(fs::read_dir(&into).unwrap().count(), 0);
    }
}

#[test]
fn a_folder_copied_with_its_log_restores_what_the_log_holds() {
    let (office, into) = (Office::within(Folder::on_sqlite()), tempfile::tempdir().unwrap());
    office.deliver("a");
    assert!(office.folder.path().join("mailda.db-wal").metadata().unwrap().len() > 0);
    drop(Node::restore(office.folder.path(), &into).unwrap());
    assert_eq!(mailda(into.path(), "status --json", "").json()["messages"], 1);
}

#[test]
fn a_key_without_its_database_is_never_written_over() {
    let (office, into) = (Office::new(), tempfile::tempdir().unwrap());
    fs::write(into.path().join("vault.key"), "kept").unwrap();
    let refusal = office.node.backup(&into).unwrap_err().into_refusal();
    assert!(refusal.code == "E_NODE_EXISTS" && refusal.what.contains("`vault.key`"), "{refusal:?}");
    assert_eq!(fs::read_to_string(into.path().join("vault.key")).unwrap(), "kept");
}
