//! A value that a `#` cuts short is refused, unless it is in a version that was published before.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;
use sha2::{Digest, Sha256};

fn thanks(after: &str) -> String {
    format!(
        "apiVersion: mailda/v2\nkind: Butler\nmetadata: {{name: test, owner: support}}\n\
         capabilities: [{{action: send.propose, resource: 'mailbox:{HELP}'}}, \
         {{action: mailbox.content.read, resource: 'mailbox:{HELP}'}}]\n\
         trigger: {{event: mail.received, mailbox: {HELP}}}\nsteps:\n  - reply: Your case is {after}\n"
    )
}

#[test]
fn every_kind_of_file_is_refused() {
    let office = Office::new();
    let files = [
        thanks("#${event.case.number}"),
        format!("apiVersion: mailda/v2\nkind: Mailbox\nmetadata: {{name: {HELP}}}\nsignature: We are #1\n"),
        "apiVersion: mailda/v1\nkind: Policy\nmetadata:\n  name: rule #1\nwhen: {}\noutcome: unattended\n".into(),
        "tests:\n  - name: order #12\n".into(),
    ];
    for text in files {
        std::fs::write(office.folder.path().join("file.yaml"), &text).unwrap();
        let checked = office.mailda("check file.yaml");
        assert!(checked.exit == 1 && (checked.out + &checked.err).contains("E_VALUE_CUT_SHORT"), "{text}");
    }
    assert_eq!(code(office.node.call(ButlerDraft::new(thanks("#1")))), "E_VALUE_CUT_SHORT");
}

#[test]
fn a_version_that_was_published_with_one_still_runs_and_can_be_compared() {
    let office = Office::new();
    office.node.call(ButlerDraft::new(thanks("# a comment"))).unwrap();
    office.call::<ButlerPublish>(json!({"name": "test", "grant": true}));
    let cut = thanks("#1");
    let digest = hex::encode(Sha256::digest(&cut));
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    let cut = cut.replace('\'', "''");
    office.database().run(&format!("UPDATE butler_versions SET source_text = '{cut}', source_sha256 = '{digest}'"));
    assert_eq!(standing(&office.run(&office.deliver("a")).run), "finished");
    assert!(standing(&office.last_send().send).starts_with("awaiting"));
    assert_eq!(office.problems(), ["E_SCHEMA_CHANGED"]);
    office.node.call(ButlerDraft::new(thanks("open"))).unwrap();
    assert_eq!(office.node.call(ButlerBacktest::new("test")).unwrap().messages, 1);
}
