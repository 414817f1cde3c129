//! What `doctor` says of access to a Node's mail.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;
use std::{fs, os::unix::fs::PermissionsExt};

#[test]
fn a_key_file_that_others_can_read_is_named() {
    let office = Office::new();
    for (mode, wanted) in [(0o644, &["W_KEY_FILE_EXPOSED"][..]), (0o640, &["W_KEY_FILE_EXPOSED"]), (0o400, &[])] {
        fs::set_permissions(office.folder.path().join("vault.key"), fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(office.problems(), wanted);
    }
}

#[test]
fn a_mailbox_that_nobody_can_read_is_named() {
    let office = Office::new();
    for user in [ADMIN, BEN] {
        office.revoke(user, "mailbox.content.read", HELP);
    }
    assert_eq!(office.problems(), [""; 0]);
    office.call::<UserDisable>(json!({"email": ANA}));
    assert_eq!(office.problems(), ["W_MAILBOX_UNREAD"]);
}
