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
        "web_client",
        "store",
        "directory",
        "cases",
        "mail",
        "accounts",
        "frozen",
        "services",
        "versions",
        "outbound",
        "desk",
        "search",
        "reports",
        "documents",
        "engine",
        "retention",
        "runtime",
        "simulation",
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
        let impure = ["fs", "time", "thread", "net", "env", "process", "io", "rand"].into_iter().find(|name| {
            source.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).any(|path| reaches(path, name))
        });
        assert!(module != "language" || impure.is_none(), "{path} uses {impure:?}");
        let sql =
            ["SELECT ", "INSERT ", "UPDATE ", "DELETE ", "host.store"].into_iter().find(|word| source.contains(word));
        assert!(module != "channels" || sql.is_none(), "{path} holds {sql:?}");
    }
}

/// Whether a path goes through a module, however that was imported.
fn reaches(path: &str, module: &str) -> bool {
    path.contains("::") && path.split("::").any(|part| part == module)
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
fn nothing_reaches_a_database_or_the_transport_around_the_meter() {
    assert!(files_with("tokio_postgres").iter().all(|path| path.starts_with("node/src/store/postgres/")));
    assert!(files_with("rusqlite").iter().all(|path| path.starts_with("node/src/store/")));
    assert!(files_with("lettre::").iter().all(|path| path.starts_with("node/src/outbound/relay/")));
    // The Node keeps its transport where only the meter can take it out.
    assert_eq!(files_with("Arc<dyn Transport>"), ["node/src/commands/mod.rs"]);
    assert_eq!(files_with(".connect(sender)"), ["node/src/outbound/courier.rs"]);
    let courier = fs::read_to_string(repository("node/src/outbound/courier.rs")).unwrap();
    assert_eq!(
        files_with("dyn Link"),
        ["node/src/outbound/courier.rs", "node/src/outbound/relay/mod.rs", "node/src/outbound/transport.rs"]
    );
    assert_eq!(courier.matches("relay.call(").count(), courier.matches("|transport|").count());
}

/// A file's place in its module's tree, such as `engine::effects::cases`.
fn module_path(file: &str) -> String {
    file.trim_start_matches("node/src/").trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::")
}

/// Every path that a `use` at the top of a file names, from the crate's root.
fn paths_imported(module: &str, source: &str) -> Vec<String> {
    let mut paths = Vec::new();
    for tree in source.split("\nuse ").skip(1).filter_map(|rest| rest.split(';').next()) {
        let mut open = vec![String::new()];
        for piece in tree.replace(char::is_whitespace, "").split_inclusive(['{', ',', '}']) {
            let path = open.last().unwrap().clone() + piece.trim_end_matches(['{', ',', '}']);
            if piece.ends_with('{') {
                open.push(path)
            } else {
                paths.push(path)
            }
            open.truncate(open.len() - usize::from(piece.ends_with('}')));
        }
    }
    let parent = module.rsplit_once("::").map_or("", |(parent, _)| parent);
    let from_root = |path: &String| match path.strip_prefix("super::") {
        Some(rest) => Some(format!("{parent}::{rest}::")),
        None => path.strip_prefix("crate::").map(|rest| format!("{rest}::")),
    };
    paths.iter().filter_map(from_root).collect()
}

#[test]
fn no_files_import_one_another_in_a_circle() {
    let files: Vec<_> = sources(&["node/src"]).into_iter().filter(|(path, _)| !path.ends_with("mod.rs")).collect();
    let mut left: Vec<_> =
        files.iter().map(|(path, source)| (module_path(path), paths_imported(&module_path(path), source))).collect();
    assert!(left.iter().any(|(_, paths)| paths.contains(&"engine::replay::Reached::".into())));
    loop {
        let names: Vec<_> = left.iter().map(|(module, _)| format!("{module}::")).collect();
        left.retain(|(_, paths)| paths.iter().any(|path| names.iter().any(|name| path.starts_with(name))));
        if left.len() == names.len() {
            break assert_eq!(names, [""; 0], "each of these is in a circle, or imports one that is");
        }
    }
}

#[test]
fn every_insert_names_its_columns() {
    for (path, source) in sources(&["node/src"]) {
        for rest in source.split("INSERT INTO ").skip(1) {
            assert!(rest.split_whitespace().nth(1).unwrap().starts_with('('), "{path}: {rest:.40}");
        }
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

const DELETION: &str = "node/src/retention/deletion.rs";

#[test]
fn one_function_deletes_mail_and_it_asks_about_holds_first() {
    let source = fs::read_to_string(repository(DELETION)).unwrap();
    let offered = Vec::from_iter(source.split("pub(super) fn ").skip(1).map(|rest| rest.split('(').next().unwrap()));
    assert_eq!((offered, source.contains("pub(crate)")), (vec!["erase_unless_held", "erase_runs"], false));
    assert!(
        source.contains("-> Result<bool> {\n    if !holds::on(tx, family)?.is_empty() {\n        return Ok(false);")
    );
}

#[test]
fn every_other_delete_is_one_of_these() {
    let deletes = |(_, source): (String, String)| {
        source
            .split("DELETE FROM ")
            .skip(1)
            .map(|rest| rest.split(['"', '\n']).next().unwrap().to_string())
            .collect::<Vec<_>>()
    };
    let found: BTreeSet<_> = sources(&["node/src", "node/migrations"])
        .into_iter()
        .filter(|(path, _)| path != DELETION)
        .flat_map(deletes)
        .collect();
    let classified = [
        ("a draft, never a published version", "butler_versions WHERE butler_id = ?1 AND state = 'draft'"),
        ("authority, audited", "grants WHERE principal_id = ?1"),
        ("authority, audited", "grants WHERE mailbox_id = ?1 AND principal_id = ?2 AND relation = ?3"),
        ("configuration, audited", "addresses WHERE address = ?1"),
        ("configuration, audited", "settings WHERE key = ?1"),
        ("configuration, audited", "accounts WHERE mailbox_id = ?1"),
        ("a place in another inbox, audited", "account_folders WHERE mailbox_id = ?1 AND role = ?2"),
        (
            "fetched, gone or to be listed again",
            "account_misses WHERE mailbox_id = ?1 AND role = ?2 AND uid BETWEEN ?3 AND ?4",
        ),
        ("a label, with its event", "case_labels WHERE case_id = ?1 AND name = ?2"),
        ("a value that was cleared, with its event", "case_fields WHERE case_id = ?1 AND name = ?2"),
        ("moved by a merge", "participants WHERE case_id = ?1"),
        ("ended, and in the journal", "calls WHERE run_id = ?1"),
        ("configuration, audited", "secrets WHERE name = ?1"),
        ("indexed", "search_backlog WHERE at = ?1 AND about_id = ?2 AND case_id = ?3 RETURNING ("),
        ("spent", "sessions WHERE expires_at <= ?1"),
        ("spent", "sessions WHERE sha256 = ?1"),
        ("ended with a password or a user, audited", "sessions WHERE user_id = ?1"),
        ("used or replaced, audited", "invitations WHERE user_id = ?1"),
        ("spent", "guesses WHERE last_at < ?1"),
        ("spent", "guesses WHERE sha256 = ?1"),
        ("ended, audited", "holds WHERE id = ?1"),
        ("nothing is under them, audited", "vault_keys WHERE generation < ?1"),
        ("done", "jobs WHERE kind = ?1 AND subject = ?2"),
        ("for an account that is gone", "jobs WHERE kind = ?1 AND subject > ?2 || '/' AND subject < ?2 || '0'"),
        ("done", "jobs WHERE kind = ?1 AND subject = ?2 AND leased_until = ?3"),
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
    office.decide::<SendRetry>(ANA).unwrap();
    office.post.answers.lock().push_back(Handover::Unknown("secret".into()));
    office.work();
    let send = office.last_send().send.id;
    let report = format!(
        "References: <{send}@x>\nContent-Type: multipart/report; boundary=b\n\n--b\nContent-Type: message/delivery-status\n\nFinal-Recipient: a; b\nAction: failed\n--b--"
    );
    office.node.deliver("", HELP, report).unwrap();
    office.call::<SendResend>(json!({"id": send, "reason": "secret"}));
    office.decide::<SendCancel>(ANA).unwrap();
    office.compose(json!({"subject": "secret"}));
    office.decide::<SendDeny>(BEN).unwrap();
    office.node.call(ButlerDraft::new(butler([wait(1)]).to_string())).unwrap();
    office.node.call(ButlerDiscard::new("test")).unwrap();
    office.node.call(PolicyRetire::new("p")).unwrap();
    office.node.call(UserDisable::new(BEN)).unwrap();
    let office = office.with_billing();
    office.node.call(CaseRoute::new(office.deliver("routed").case_id, BILLING)).unwrap();
    office.apply(&[document("Values", "v", json!({"values": {"b": "secret"}}))]);
    office.node.call(DocumentRetire::new(mailda::contract::DocumentKind::Values, "v")).unwrap();
    office.node.call(SecretSet::new("key", "secret")).and_then(|_| office.node.call(SecretRemove::new("key"))).unwrap();
    let site = TestSite::answering(&[(200, "{}")]);
    office
        .apply(&[shop(&site.url), rule("asker", json!({"event": "manual"}), json!([{"approval.request": "secret"}]))]);
    office.call::<ConnectorTry>(
        json!({"name": "shop", "operation": "refund", "params": ["number=1", "why.text=secret"]}),
    );
    office.grant(ANA, "approval.decide", HELP);
    let case = office.deliver("asked").case_id;
    (0..2).for_each(|_| _ = office.node.call(ButlerRun::new("asker", case)).unwrap());
    let asked = office.node.call(ApprovalList::new()).unwrap().items;
    office.node.call_as(ANA, ApprovalApprove::new(asked[0].id)).unwrap();
    office.attempt::<ApprovalDeny>(ANA, json!({"id": asked[1].id, "reason": "secret"})).unwrap();
    office.call::<MailboxConnect>(Provider::start().request());
    office.node.call(MailboxDisconnect::new(HELP)).unwrap();
    let hold = office.call::<HoldAdd>(json!({"address": "secret@example.org", "reason": "secret"}));
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    office.node.call(PersonExport::new("secret@example.org")).unwrap();
    office.call::<PersonErase>(json!({"address": "secret@example.org", "yes": true}));
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    let office = office.with_profile(json!({"retention": {"closed_days": 1}}));
    office.call::<CaseClose>(json!({"id": case, "take": true}));
    office.after(2 * DAY);

    let (server, link) = (office.serve(""), office.node.call(UserInvite::new(ANA)).unwrap().url);
    http("POST", &link.replace("http://127.0.0.1:8425", &server.http), &[], "password=secret+secret");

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
    assert!(!json!(entries).to_string().replace("secret.", "").contains("secret"));
}
