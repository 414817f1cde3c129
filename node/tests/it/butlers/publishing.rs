//! Publishing acts on the draft that was seen, says all that is missing, and checks without the write lock.

use crate::support::*;
use mailda::contract::{
    request::*,
    response::{Drafted, Published},
};
use serde_json::{Value, json};

fn store_draft(office: &Office, nodes: impl IntoIterator<Item = Value>) -> Drafted {
    office.call::<ButlerDraft>(json!({"source": butler(nodes).to_string(), "sourceFormat": "json"}))
}

fn publish(office: &Office, options: Value) -> Result<Published, mailda::Error> {
    office.attempt::<ButlerPublish>(ADMIN, with(json!({"name": "test"}), options))
}

/// The live version's number, and whether there is a draft.
fn versions(office: &Office) -> (Option<u32>, bool) {
    let butler = office.node.call(ButlerShow::new("test")).unwrap().butler;
    (butler.live_version, butler.has_draft)
}

fn fixes(published: Published) -> Vec<String> {
    assert_eq!(published.runnable, published.missing.is_empty());
    published.missing.into_iter().map(|missing| missing.fix).collect()
}

#[test]
fn a_source_is_checked_while_another_holds_the_write_lock() {
    let office = Office::running([wait(1)]);
    store_draft(&office, [wait(2)]);
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    office.database().run("UPDATE butler_versions SET source_text = '['");
    let _held = office.folder.hold("node");
    let misspelt = ButlerDraft::new(butler([bind("x", "${event.subjcet}")]).to_string());
    assert_eq!(code(office.node.call_as(ANA, misspelt.clone())), "E_NOT_AN_ADMINISTRATOR");
    assert_eq!(code(office.node.call(misspelt)), "E_BUTLER_EXPR_UNRESOLVED");
    let rechecked = [
        office.node.call(ButlerPublish::new("test")),
        office.node.call(ButlerRollback::new("test", 1_u32)),
        office.node.call(ButlerAdopt::new("test")),
    ];
    assert_eq!(rechecked.map(code), ["E_BUTLER_DRAFT_INCOHERENT"; 3]);
}

#[test]
fn a_digest_keeps_a_replaced_draft_from_being_published_or_discarded() {
    let office = Office::new();
    let seen = store_draft(&office, [wait(1)]).draft;
    let stored = store_draft(&office, [close()]).draft;
    for digest in [&*seen.ast_sha256, &seen.source_sha256, "", &stored.ast_sha256[..12]] {
        assert_eq!(code(publish(&office, json!({"digest": digest, "grant": true}))), "E_BUTLER_DRAFT_CHANGED");
        let discard = office.attempt::<ButlerDiscard>(ADMIN, json!({"name": "test", "digest": digest}));
        assert_eq!(code(discard), "E_BUTLER_DRAFT_CHANGED");
    }
    assert_eq!(versions(&office), (None, true));
    assert!(office.call::<GrantList>(json!({"subject": "test"})).items.is_empty());

    assert_eq!(publish(&office, json!({"digest": stored.ast_sha256.to_uppercase()})).unwrap().live.id, stored.id);
    let next = store_draft(&office, [wait(1)]).draft;
    assert_eq!(publish(&office, json!({"digest": next.source_sha256})).unwrap().live.id, next.id);
}

#[test]
fn the_drafts_page_publishes_only_the_draft_that_it_showed() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = || session.open("/butler?name=test&version=draft");
    store_draft(&office, [wait(1)]);
    let stale = page();
    store_draft(&office, [close()]);
    assert_eq!((stale.press("publish").status, versions(&office)), (409, (None, true)));
    assert_eq!((page().press("publish").status, versions(&office)), (200, (Some(1), false)));
}

#[test]
fn grant_on_an_unchanged_butler_grants_and_makes_no_version() {
    for drafts_again in [true, false] {
        let office = Office::new();
        store_draft(&office, [close()]);
        assert!(!publish(&office, json!({})).unwrap().runnable);
        if drafts_again {
            store_draft(&office, [close()]);
        }
        assert!(publish(&office, json!({"grant": true})).unwrap().runnable);
        assert_eq!((versions(&office), &*office.fate("a")), ((Some(1), false), "finished"));

        assert_eq!(code(publish(&office, json!({"grant": true}))), "E_NO_BUTLER_DRAFT");
        store_draft(&office, [close()]);
        let refusal = publish(&office, json!({"grant": true})).unwrap_err().into_refusal();
        assert!(refusal.code == "E_BUTLER_UNCHANGED" && refusal.fix.contains("mailda butler discard test"));
    }
}

#[test]
fn discarding_a_draft_leaves_the_live_version_or_else_nothing() {
    let office = Office::new();
    let discard = || office.node.call(ButlerDiscard::new("test"));
    store_draft(&office, [wait(1)]);
    assert!(!discard().unwrap().has_draft);
    assert!(office.node.call(ButlerList::new()).unwrap().items.is_empty());
    assert_eq!(code(office.node.call(ButlerShow::new("test"))), "E_NO_SUCH_BUTLER");

    office.publish(&butler([close()]));
    store_draft(&office, [wait(1)]);
    assert_eq!(code(office.node.call_as(ANA, ButlerDiscard::new("test"))), "E_NOT_AN_ADMINISTRATOR");
    discard().unwrap();
    assert_eq!((versions(&office), &*code(discard())), ((Some(1), false), "E_NO_BUTLER_DRAFT"));
    assert_eq!(office.fate("a"), "finished");
}

#[test]
fn removing_a_grant_that_is_not_held_is_refused() {
    let office = Office::new();
    let remove = |relation: &str, mailbox: Option<&str>| {
        office.attempt::<GrantRemove>(ADMIN, json!({"subject": ANA, "relation": relation, "mailbox": mailbox}))
    };
    remove("send.propose", Some(HELP)).unwrap();
    // Ana may read metadata, but by another grant, which would stay.
    let removals =
        [remove("send.propose", Some(HELP)), remove("mailbox.metadata.read", Some(HELP)), remove("org.admin", None)];
    assert_eq!(removals.map(code), ["E_NO_SUCH_GRANT"; 3]);
}

#[test]
fn the_cure_for_a_disabled_publisher_is_to_adopt() {
    let office = Office::replying();
    office.call::<GrantAdd>(json!({"subject": ANA, "relation": "org.admin"}));
    office.node.call_as(ANA, UserDisable::new(ADMIN)).unwrap();
    let advice = || office.node.call(Doctor::new()).unwrap().findings.into_iter().map(|problem| problem.fix);
    assert_eq!(Vec::from_iter(advice()), ["mailda butler adopt test"]);
    office.node.call(ButlerAdopt::new("test")).unwrap();
    assert_eq!(advice().count(), 0);
}

#[test]
fn an_assignee_who_is_no_member_is_missing_exactly_when_the_run_is_refused() {
    let office = Office::new();
    office.node.call(UserAdd::new("cy@example.com")).unwrap();
    office.org("rota", json!({"away": "cy@example.com", "team": ["cy@example.com", BEN]}));
    let grant = "mailda grant add cy@example.com send.propose help@example.com";
    let add = "mailda user add di@example.com && mailda grant add di@example.com send.propose help@example.com";
    let meant = "Did you mean `ana@example.com`? Name a member by their address. \
        `mailda grant list --mailbox help@example.com` shows them.";
    let rows = [
        ("Ana@Example.com", None),
        ("${['cy@example.com', 'ana@example.com']}", None),
        ("${org.rota.team}", None),
        ("${butler.id}", None),
        ("cy@example.com", Some(grant)),
        ("${org.rota.away}", Some(grant)),
        ("${['di@example.com', org.rota.away]}", Some(add)),
        ("ana", Some(meant)),
    ];
    for (number, (assignee, fix)) in rows.into_iter().enumerate() {
        assert_eq!(fixes(office.publish(&butler([assign(assignee)]))), Vec::from_iter(fix), "{assignee}");
        let fate = if fix.is_some() { "refused: assignee_may_not_work_it" } else { "finished" };
        assert_eq!(office.fate(&number.to_string()), fate, "{assignee}");
    }
    let unreachable = butler([close(), with(assign("cy@example.com"), json!({"id": "spare"}))]);
    assert!(office.publish(&unreachable).runnable);
}

#[test]
fn a_version_frozen_when_a_separator_ended_a_line_keeps_its_program() {
    use sha2::{Digest, Sha256};
    let office = Office::new();
    office.node.call(ButlerDraft::new(butler([bind("x", "a b")]).to_string())).unwrap();
    publish(&office, json!({"grant": true})).unwrap();
    // YAML 1.1 folds this into one space.
    let source = butler([bind("x", "a\u{85}b")]).to_string();
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    let (text, digest) = (literal(&source), hex::encode(Sha256::digest(&source)));
    office.database().run(&format!("UPDATE butler_versions SET source_text = {text}, source_sha256 = '{digest}'"));
    assert_eq!(office.problems(), ["E_SCHEMA_CHANGED"], "only the dropped trigger is amiss");

    office.publish(&butler([wait(1)]));
    office.node.call(ButlerRollback::new("test", 1_u32)).unwrap();
    assert_eq!(office.run(&office.deliver("a")).steps[0].outcome.as_deref(), Some(r#"bound: "a b""#));
}
