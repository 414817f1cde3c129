//! A data folder whose Node has moved to PostgreSQL.

use crate::support::*;
use mailda::{Location, Node, contract::request::*};
use std::fs;

#[test]
fn the_database_that_was_left_behind_takes_no_mail_until_the_node_moves_back() {
    let office = Office::within(Folder::on_sqlite());
    let folder = office.folder.path();
    let elsewhere = Folder::new();
    let backup = elsewhere.path().join("backup");
    office.node.backup(&backup).unwrap();
    drop(office.node);
    if elsewhere.schema.is_some() {
        Node::restore_at(&backup, &Location::new(folder).with_database(elsewhere.url())).unwrap();
    } else {
        fs::write(folder.join("moved-to-postgresql"), "").unwrap();
    }
    let pipe = || mailda(folder, &format!("deliver --from {MIRA} --to {HELP}"), letter("a"));
    let stray = pipe();
    assert!(stray.exit == 75 && stray.err.contains("E_NODE_MOVED"), "{}", stray.err);

    fs::remove_file(folder.join("mailda.db")).unwrap();
    assert_eq!(code(Node::init(folder, ADMIN).map(drop)), "E_NODE_MOVED");
    let back = Node::restore(&backup, folder).unwrap();
    assert_eq!(pipe().exit, 0);
    assert_eq!(back.call(GetStatus::new()).unwrap().messages, 1);
}
