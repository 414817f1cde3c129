//! Many processes on one Node, and the two stores beside each other.

use crate::support::*;
use mailda::{Node, contract::request::*};
use serde_json::{Value, json};
use std::{collections::BTreeSet, thread};

const SALES: &str = "sales@example.com";

/// Each table's columns, with their kind and whether they may be null, and each index and trigger by name.
fn schema(folder: &Folder) -> BTreeSet<String> {
    let query = folder.either(
        r#"SELECT t.name || '.' || c.name || ' ' || lower(c.type) || iif(c."notnull" OR c.pk, '', ' or null')
            FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'
        UNION SELECT type || ' ' || name FROM sqlite_schema WHERE type IN ('index', 'trigger') AND sql IS NOT NULL"#,
        "SELECT table_name || '.' || column_name || ' '
                || replace(replace(data_type, 'bigint', 'integer'), 'bytea', 'blob')
                || CASE is_nullable WHEN 'YES' THEN ' or null' ELSE '' END
            FROM information_schema.columns WHERE table_schema = current_schema()
        UNION SELECT 'index ' || indexname FROM pg_indexes WHERE schemaname = current_schema()
        AND indexname !~ '_(p?key|excl)$'
        UNION SELECT 'trigger ' || trigger_name FROM information_schema.triggers
        WHERE trigger_schema = current_schema()",
    );
    // Each store has its own kind of index of words, and PostgreSQL keeps the parts of a ciphertext behind a view.
    let is_own = |line: &String| ["search_words", "_nonces.", "_bodies.", "_split"].iter().any(|it| line.contains(it));
    // A view's columns are never marked as required.
    let is_of_a_view = |line: &str| line.starts_with("message_contents.") || line.starts_with("draft_files.");
    let lines = folder.database().column(query).into_iter().filter(|line| !is_own(line));
    lines.map(|line| if is_of_a_view(&line) { line.replace(" or null", "") } else { line }).collect()
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn the_schemas_agree() {
    let [sqlite, postgres] = [Folder::on_sqlite(), Folder::new()].map(|folder| schema(&Office::within(folder).folder));
    assert_eq!(Vec::from_iter(sqlite.difference(&postgres)), [""; 0]);
    // Two indexes serve the checks of foreign keys when rows are erased.
    let only_postgres = [
        "index drafts_by_parent",
        "index participants_once",
        "index sends_by_draft",
        "stored_format.format integer",
        "tallies.mailbox_id text",
    ];
    assert_eq!(Vec::from_iter(postgres.difference(&sqlite)), only_postgres);
}

fn migration(name: &str) -> std::io::Result<String> {
    std::fs::read_to_string(repository("node/crates/store/migrations/postgres").join(name))
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn the_migration_to_format_3_gathers_the_butlers_that_an_occasion_passed_over() {
    let folder = Folder::new();
    let mut database = folder.database();
    database.run(&migration("0002_whole.sql").unwrap());
    database.run("INSERT INTO passed_over VALUES ('o', 'a', 'c', 't', 1, 'paused'), ('o', 'b', 'c', 't', 2, 'routed')");
    database.run(&migration("0003_third.sql").unwrap());
    let rows = database.column("SELECT reasons FROM passed_over");
    let reason = |why, butler| json!({"why": why, "is_a_miss": false, "butlers": [butler]});
    let reasons = Vec::from_iter(rows.iter().map(|row| serde_json::from_str::<Value>(row).unwrap()));
    assert_eq!(reasons, [json!([reason("paused", "a"), reason("routed", "b")])]);
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn the_migration_to_format_3_parts_each_nonce_from_its_ciphertext() {
    let folder = Folder::new();
    let mut database = folder.database();
    database.run(&migration("0002_whole.sql").unwrap());
    let ciphertext = format!("\\x{}{}", "01".repeat(29), "02".repeat(9000));
    database.run(&format!(
        "ALTER TABLE draft_files DROP CONSTRAINT draft_files_draft_id_fkey;
         INSERT INTO message_contents (ciphertext) VALUES ('{ciphertext}');
         INSERT INTO draft_files VALUES ('draft', 0, 'described', '{ciphertext}')"
    ));
    database.run(&migration("0003_third.sql").unwrap());
    database.run(&format!("INSERT INTO message_contents (ciphertext) VALUES ('{ciphertext}')"));
    let whole = "SELECT ciphertext FROM message_contents UNION ALL SELECT content_ciphertext FROM draft_files";
    assert_eq!(database.column(whole), [&*ciphertext; 3]);
    let bulk = "SELECT length(body) FROM message_bodies UNION ALL SELECT length(body) FROM draft_file_bodies";
    assert_eq!(database.column(bulk), ["9000"; 3]);
}

/// All that an administrator can list, and each message's text.
fn contents(office: &Office) -> Value {
    let lists = ["message", "case", "run", "send", "butler", "user", "mailbox", "grant", "policy"];
    let mut all = Vec::from_iter(lists.map(|list| office.mailda(&format!("{list} list --json")).json()));
    let status = json!(office.node.call(GetStatus::new()).unwrap());
    all.extend(["messages", "runs", "sends"].map(|part| status[part].clone()));
    let messages = office.node.call(MessageList::new()).unwrap().items;
    all.extend(messages.iter().map(|message| json!(office.node.call(MessageShow::new(message.id)).unwrap())));
    json!(all)
}

fn moved(office: &Office, into: Folder) -> Office {
    let backup = tempfile::tempdir().unwrap();
    office.node.backup(&backup).unwrap();
    Node::restore_at(&backup, &into.location()).unwrap();
    Office::open(into, office.clock.clone())
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn a_node_moves_to_postgres_and_back_whole() {
    let first = Office::within(Folder::on_sqlite());
    first.publish(&butler([assign(ANA), wait(3600), draft("Later."), propose()]));
    first.deliver("a");
    first.node.call(VaultRotate::new()).unwrap();
    first
        .node
        .deliver("b@example.org", HELP, "Subject: =?utf-8?q?a=00b?= \u{fdd0}0\nMessage-ID: <\0@b>\n\nText")
        .unwrap();
    first.node.call(ButlerPause::new("test")).unwrap();

    let second = moved(&first, Folder::new());
    assert_eq!(contents(&second), contents(&first));
    assert!(second.deliver("a").duplicate && !second.deliver("c").duplicate);
    let third = moved(&second, Folder::on_sqlite());
    assert_eq!(contents(&third), contents(&second));

    for office in [second, third] {
        office.node.call(ButlerResume::new("test")).unwrap();
        office.after(HOUR);
        assert_eq!(office.node.call(SendList::new()).unwrap().items.len(), 2);
        office.node.call(AuditVerify::new()).unwrap();
        let backup = tempfile::tempdir().unwrap();
        first.node.backup(&backup).unwrap();
        assert_eq!(code(Node::restore_at(&backup, &office.folder.location()).map(drop)), "E_NODE_EXISTS");
    }
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn work_on_one_mailbox_does_not_wait_for_another() {
    let office = Office::replying();
    let sales = office.call::<MailboxAdd>(json!({"address": SALES, "members": [ADMIN]}));
    let held = office.folder.hold(json!(sales)["id"].as_str().unwrap());
    let other = office.node.try_clone().unwrap();
    let blocked = thread::spawn(move || other.deliver("b@example.org", SALES, letter("b")));
    let waiting = format!(
        "SELECT pid FROM pg_stat_activity WHERE wait_event = 'advisory' AND application_name = {}",
        literal(office.folder.schema.as_ref().unwrap())
    );
    eventually("it waits for its mailbox", || !office.database().column(&waiting).is_empty());
    assert_eq!(office.fate("a"), "waiting: send_awaiting");
    assert_eq!(office.decide::<SendRelease>(ANA).unwrap(), "queued");
    assert!(!blocked.is_finished());
    drop(held);
    blocked.join().unwrap().unwrap();
}

#[test]
fn many_hands_file_each_message_once_and_send_each_reply_once() {
    const MESSAGES: usize = 12;
    let office = Office::running([assign(ANA), draft("Thank you."), propose()]).unattended();
    office.call::<MailboxAdd>(json!({"address": SALES, "members": [ADMIN]}));
    thread::scope(|scope| {
        for hand in 0..4 {
            let node = office.node.try_clone().unwrap();
            scope.spawn(move || {
                for key in (0..MESSAGES).map(|number| format!("m{}", (number + hand / 2) % MESSAGES)) {
                    for mailbox in [HELP, SALES] {
                        node.deliver(&format!("{key}@example.org"), mailbox, letter(&key)).unwrap();
                    }
                    node.call(OrgSet::new("last", json!(key))).and_then(|_| node.work()).unwrap();
                }
            });
        }
    });
    office.after(MINUTE);
    assert_eq!((office.offered().len(), BTreeSet::from_iter(office.offered()).len()), (MESSAGES, MESSAGES));
    let status = json!(office.node.call(GetStatus::new()).unwrap());
    assert_eq!(
        [&status["messages"], &status["runs"], &status["sends"]],
        [&json!(2 * MESSAGES), &json!({"finished": MESSAGES}), &json!({"sent": MESSAGES})]
    );
    office.node.call(AuditVerify::new()).unwrap();
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn a_process_announces_new_work_to_the_others() {
    use postgres::fallible_iterator::FallibleIterator;
    let office = Office::new();
    let _server = office.serve("");
    let listening = format!(
        "SELECT query FROM pg_stat_activity WHERE query LIKE 'LISTEN %' AND application_name = {}",
        literal(office.folder.schema.as_ref().unwrap())
    );
    eventually("the server listens", || !office.database().column(&listening).is_empty());
    let mut listener = postgres::Client::connect(&office.folder.url(), postgres::NoTls).unwrap();
    listener.batch_execute(&office.database().column(&listening)[0]).unwrap();
    office.compose(json!({}));
    assert!(listener.notifications().timeout_iter(MINUTE).next().unwrap().is_some());
}

#[test]
fn text_too_long_for_an_index_is_stored_or_refused_by_a_stated_limit() {
    let office = Office::replying().unattended();
    let long = String::from_iter((0..600).map(|_| format!("{:x}", rand::random::<u64>())));
    let headers = ["Message-ID: <{}@b>", "References: <{}@b>", "From: {}@b.example", "Cc: {}@b.example", "Subject: {}"];
    for filling in [&long, &long[..880], &"\0".repeat(880)] {
        for header in headers.map(|header| header.replace("{}", filling)) {
            office.node.deliver("a@example.org", HELP, format!("{header}\n\nText")).unwrap();
        }
    }
    let address = format!("{long}@example.com");
    let policy =
        json!({"apiVersion": "mailda/v1", "kind": "Policy", "metadata": {"name": long}, "when": {}, "outcome": "hold"});
    let named = with(butler([close()]), json!({"metadata": {"name": long, "owner": "tests"}}));
    let compose = |fields| with(json!({"mailboxId": HELP, "to": [ANA], "subject": "A", "body": "B"}), fields);
    let outcomes = [
        office.node.deliver(&address, HELP, letter("long")).map(drop),
        office.node.call(UserAdd::new(&address)).map(drop),
        office.node.call(MailboxAdd::new(&address)).map(drop),
        office.node.call(OrgSet::new(&long, json!(1))).map(drop),
        office.node.call(PolicyPublish::new(policy.to_string())).map(drop),
        office.node.call(ButlerDraft::new(named.to_string())).map(drop),
        office.attempt::<SendCompose>(ADMIN, compose(json!({"to": [address]}))).map(drop),
        office.attempt::<SendCompose>(ADMIN, compose(json!({"idempotencyKey": long}))).map(drop),
        office.node.work().map(drop),
    ];
    for (place, outcome) in outcomes.into_iter().enumerate() {
        assert!(!matches!(outcome, Err(mailda::Error::Failed(_))), "{place}: {outcome:?}");
    }
}
