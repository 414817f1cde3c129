//! The rules of the repository, as tests over its source.

use crate::support::*;
use mailda::{
    Handover,
    contract::request::*,
    runtime_ids::{ALPHABET, PREFIXES},
};
use serde_json::json;
use std::{collections::BTreeSet, fs};

/// Each Rust and SQL file under these folders, without its unit tests.
pub(crate) fn sources(folders: &[&str]) -> Vec<(String, String)> {
    let root = repository("");
    let files = folders
        .iter()
        .flat_map(|folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name())
        .map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let source = fs::read_to_string(&path).unwrap();
        (
            path.strip_prefix(&root).unwrap().display().to_string(),
            source.split("#[cfg(test)]\nmod tests").next().unwrap().to_string(),
        )
    };
    files
        .filter(|path| path.extension().is_some_and(|extension| extension == "rs" || extension == "sql"))
        .map(read)
        .collect()
}

fn files_with(needle: &str) -> Vec<String> {
    sources(&["node/src", "node/migrations"])
        .into_iter()
        .filter(|(_, source)| source.contains(needle))
        .map(|(path, _)| path)
        .collect()
}

/// The first name of each path that starts at `crate::`, in a group or alone.
fn modules_used(source: &str) -> BTreeSet<String> {
    let mut used = BTreeSet::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut starts) = (0, vec![rest]);
        for (offset, character) in rest.char_indices().take_while(|_| rest.starts_with('{')) {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (0, _) => break,
                (1, '{' | ',') => starts.push(rest[offset + 1..].trim_start()),
                _ => {}
            }
        }
        used.extend(
            starts.iter().filter_map(|start| start.split(|c: char| !c.is_alphanumeric()).next()).map(String::from),
        );
    }
    used
}

#[test]
fn a_module_uses_only_those_below_it() {
    let layers = [
        "language",
        "error",
        "document",
        "clock",
        "tls",
        "store",
        "directory",
        "cases",
        "mail",
        "versions",
        "outbound",
        "engine",
        "commands",
        "channels",
    ];
    for (path, source) in
        sources(&["node/src"]).into_iter().filter(|(path, _)| !path.ends_with("lib.rs") && !path.ends_with("main.rs"))
    {
        let module = path.split(['/', '.']).nth(2).unwrap();
        let own = layers.iter().position(|layer| *layer == module).unwrap_or_else(|| panic!("{module} has no layer"));
        let upward: Vec<_> =
            modules_used(&source).into_iter().filter(|used| layers[own + 1..].contains(&used.as_str())).collect();
        assert!(upward.is_empty(), "{path} uses {upward:?}");
        let impure = ["std::fs", "std::time", "std::thread", "std::net", "rand::"]
            .iter()
            .find(|needle| source.contains(*needle));
        assert!(module != "language" || impure.is_none(), "{path} uses {impure:?}");
        assert!(module != "channels" || !source.contains("SELECT "), "{path} holds SQL");
    }
}

#[test]
fn a_crate_uses_only_those_below_it() {
    let crates = ["budgets", "runtime-ids", "butler-ast", "contract", "node"];
    for (position, folder) in (0..).zip(crates).chain([(0, "xtask")]) {
        let manifest = fs::read_to_string(repository(folder).join("Cargo.toml")).unwrap();
        assert!(crates[position..].iter().all(|above| !manifest.contains(&format!("\n{above}"))), "{folder}");
        assert!(folder != "budgets" || !manifest.contains("dependencies"));
    }
}

#[test]
fn nothing_reaches_sqlite_or_the_transport_around_the_meter() {
    assert!(files_with("rusqlite").iter().all(|path| path.starts_with("node/src/store/")));
    assert!(files_with("lettre::").iter().all(|path| path.starts_with("node/src/outbound/relay/")));
    for (path, source) in sources(&["node/src"]) {
        let unmetered = source.matches("dyn Transport").count() - source.matches("Metered<dyn Transport>").count();
        assert_eq!(
            unmetered,
            usize::from(path == "node/src/commands/mod.rs"),
            "only `with_transport` may hold one bare, and {path} does"
        );
    }
}

#[test]
fn no_id_is_spelt_outside_its_crate() {
    for (path, source) in
        sources(&["budgets/src", "butler-ast/src", "contract/src", "node/src", "node/migrations", "xtask/src"])
    {
        let prefixes = PREFIXES
            .iter()
            .flat_map(|prefix| ["\"{}_\"", "\"{}_{", "'{}_", "^{}_"].map(|form| form.replace("{}", prefix)));
        for needle in prefixes.chain([ALPHABET[8..20].into(), "HJKMNP".into(), "{26}".into(), "ulid::".into()]) {
            assert!(!source.contains(&needle), "{path} has {needle}");
        }
    }
}

#[test]
fn every_delete_is_one_of_these() {
    let deletes = |(_, source): (String, String)| {
        source.split("DELETE FROM ").skip(1).map(|rest| rest.split('"').next().unwrap().to_string()).collect::<Vec<_>>()
    };
    let found: BTreeSet<_> = sources(&["node/src", "node/migrations"]).into_iter().flat_map(deletes).collect();
    let classified = [
        ("a draft, never a published version", "butler_versions WHERE butler_id = ?1 AND state = 'draft'"),
        ("authority, audited", "grants WHERE principal_id = ?1"),
        ("authority, audited", "grants WHERE mailbox_id = ?1 AND principal_id = ?2 AND relation = ?3"),
        ("configuration, audited", "addresses WHERE address = ?1"),
        ("configuration, audited", "settings WHERE key = ?1"),
        ("spent", "sessions WHERE expires_at <= ?1"),
        ("spent", "sessions WHERE sha256 = ?1"),
        ("spent", "notices WHERE seq IN (SELECT value FROM json_each(?1))"),
    ];
    assert_eq!(
        found,
        classified.map(|(_, sql)| sql.to_string()).into(),
        "Could this delete lose mail, history or a frozen version?"
    );
    assert!(files_with("OR REPLACE").is_empty() && files_with("REPLACE INTO").is_empty());
}

#[test]
fn every_declared_audit_action_is_emitted_and_none_holds_mail() {
    let office = Office::replying();
    office.node.call(TokenRevoke::new(office.node.call(TokenCreate::new(ANA)).unwrap().id)).unwrap();
    office.node.call(MailboxSender::new(HELP)).unwrap();
    office.node.call(VaultRotate::new()).unwrap();
    office.org("a", json!(1));
    office.config("time_zone", "UTC");
    office.revoke("test", "send.propose", HELP);
    let run = office.deliver("secret").runs[0].id;
    office.grant("test", "send.propose", HELP);
    office.node.call(RunRetry::new(run)).unwrap();
    office.decide::<SendRelease>(ANA).unwrap();
    office.grant(BEN, "approval.decide", HELP);
    office.policy("p", json!({}), "require_approval", None);
    office.work();
    office.decide::<SendApprove>(BEN).unwrap();
    office.post.answers.lock().push_back(Handover::Unknown("secret".into()));
    office.work();
    let send = office.last_send().send.id;
    let report = format!(
        "References: <{send}@x>\nContent-Type: multipart/report; boundary=b\n\n--b\nContent-Type: message/delivery-status\n\nFinal-Recipient: a; b\nAction: failed\n--b--"
    );
    office.node.deliver("", HELP, report).unwrap();
    office.call::<SendResend>(json!({"id": send, "reason": "asked to"}));
    office.decide::<SendCancel>(ANA).unwrap();
    office.compose(json!({"subject": "secret"}));
    office.decide::<SendDeny>(BEN).unwrap();
    office.node.call(ButlerDraft::new(butler([wait(1)]).to_string())).unwrap();
    office.node.call(ButlerDiscard::new("test")).unwrap();
    office.node.call(PolicyRetire::new("p")).unwrap();
    office.node.call(UserDisable::new(BEN)).unwrap();
    let (backup, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    office.node.backup(backup.path()).unwrap();
    let restored = mailda::Node::restore(backup.path(), folder.path()).unwrap();
    restored.call(ButlerResume::new("test")).unwrap();

    let entries = restored.call(serde_json::from_value::<AuditList>(json!({"limit": 500})).unwrap()).unwrap().items;
    let declaration = fs::read_to_string(repository("node/src/store/audit.rs")).unwrap();
    let declared: BTreeSet<_> = declaration
        .split("\nactions! {")
        .nth(1)
        .unwrap()
        .split('}')
        .next()
        .unwrap()
        .split('"')
        .skip(1)
        .step_by(2)
        .collect();
    assert_eq!(entries.iter().map(|entry| entry.action.as_str()).collect::<BTreeSet<_>>(), declared);
    assert!(!json!(entries).to_string().contains("secret"));
}
