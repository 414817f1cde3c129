//! Erased means gone, and everything else stays.

use crate::support::*;
use mailda::contract::{request::*, response::*};
use serde_json::json;
use std::collections::BTreeSet;

/// Each table, with its columns that can hold something of a correspondent. All its others are after the bar.
const COLUMNS: &str = include_str!("../../columns.txt");

fn classified() -> impl Iterator<Item = (&'static str, Vec<&'static str>, Vec<&'static str>)> {
    COLUMNS.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let (table, columns) = line.split_once(':').unwrap();
        let (content, others) = columns.split_once('|').unwrap();
        (table, content.split_whitespace().collect(), others.split_whitespace().collect())
    })
}

#[test]
fn every_column_is_classified() {
    let office = Office::within(Folder::on_sqlite());
    let found = office.database().column(
        "SELECT t.name || '.' || c.name FROM pragma_table_list t, pragma_table_info(t.name) c
         WHERE t.schema = 'main' AND t.type <> 'shadow' AND t.name NOT LIKE 'sqlite%'",
    );
    let known = classified().flat_map(|(table, content, others)| {
        [content, others].concat().into_iter().map(move |it| format!("{table}.{it}"))
    });
    let (found, known) = (BTreeSet::from_iter(found), BTreeSet::from_iter(known));
    let differences = Vec::from_iter(found.symmetric_difference(&known));
    assert!(differences.is_empty(), "Does erasure reach these? Then list them in columns.txt: {differences:?}");
}

/// The content columns that hold anything.
fn filled(office: &Office) -> Vec<String> {
    let mut database = office.database();
    let columns = classified().flat_map(|(table, content, _)| content.into_iter().map(move |it| (table, it)));
    let is_filled = |(table, column): &(&str, &str)| {
        let holds = if *table == "search_words" { "TRUE".into() } else { format!("length({column}) > 0") };
        database.column(&format!("SELECT count(*) FROM {table} WHERE {holds}")) != ["0"]
    };
    columns.filter(is_filled).map(|(table, column)| format!("{table}.{column}")).collect()
}

/// Zebulon's case, with something in every column of content.
pub(crate) fn full_desk() -> (Office, Delivery) {
    let profile =
        json!({"fields": {"order": {"type": "text"}}, "reply_to": "author", "aliases": ["alias@example.com"]});
    let office = Office::new().with_billing().with_profile(with(profile, json!({"sender": HELP})));
    office.apply(&[
        rule("test", json!({}), json!([{"reply": "About ${event.subject}"}])),
        rule("asker", json!({}), json!([{"approval.request": "${event.subject}"}])),
        rule("never", json!({"when": "false"}), json!([{"label": "x"}])),
    ]);
    office.grant(ANA, "approval.decide", HELP);
    office.policy("at-once", json!({"actor": "test"}), "unattended", None);
    let text = "From: zebulon@example.org\nReply-To: zebulon@example.org\nCc: carol@example.org\nSubject: Xylophone\n\
        Message-ID: <zebulon@example.org>\nReferences: <zebulon0@example.org>\n\nMy quokka\n";
    office.node.deliver("zebulon@example.org", HELP, text).unwrap();
    let filed = office
        .node
        .deliver(
            "zebulon+b@example.org",
            "alias@example.com",
            text.replace("<zebulon@", "<zebulon1@").replace("zebulon0", "zebulon"),
        )
        .unwrap();
    let id = filed.case_id;
    office.call::<CaseNote>(json!({"id": id, "text": "Prefers the telephone"}));
    office.call::<CaseLabel>(json!({"id": id, "add": ["zebulon-label"]}));
    office.call::<CaseSet>(json!({"id": id, "field": "order", "value": "A-1"}));
    let hooks = json!({"shipped": {"secret": "hook", "find": {"field": "order", "by": "number"}}});
    office.apply(&[document("Connector", "shop", json!({"mailboxes": [HELP], "hooks": hooks}))]);
    office.node.call(ConnectorHook::new("shop", "shipped", r#"{"number": "A-1", "to": "Zebulon"}"#)).unwrap();
    office.call::<CustomerSet>(
        json!({"address": "zebulon@example.org", "company": "Big Ltd", "note": "Hard of hearing"}),
    );
    office.node.call(CustomerBlock::new("zebulon@example.org")).unwrap();
    office.call::<TaskAdd>(json!({"caseId": id, "title": "Call back"}));
    office.work();
    let file = json!({"filename": "a.txt", "contentBase64": "QQ=="});
    office.post.answers.lock().push_back(mailda::Handover::Rejected("no zebulon here".into()));
    office.compose(json!({"caseId": id, "to": ["zebulon@example.org"], "attach": [file], "idempotencyKey": "zebulon"}));
    office.call::<DraftSave>(json!({"caseId": id, "to": ["zebulon@example.org"], "body": "Dear Z", "attach": [file]}));
    office.call::<CaseNote>(json!({"id": id, "text": "@ana, call him"}));
    office.work();
    (office, filed)
}

/// Has a Sorter learn from the case, and fills each of its columns of content.
pub(crate) fn learn_from(office: &Office, filed: &Delivery) {
    let model = TestSite::answering(&[(200, r#"{"data": [{"embedding": [1]}]}"#)]);
    let sorter = json!({"mailboxes": [HELP], "labels": ["vip"], "embeddings": "small"});
    office.apply(&[small_model(&model.url), document("Sorter", "faq", sorter)]);
    office.teach("text,category\nThis is zebulon@example.org,vip").unwrap();
    office.call::<CaseLabel>(json!({"id": filed.case_id, "add": ["vip"]}));
    office.work();
    office.database().run(
        "INSERT INTO sorter_choices (message_id, sorter, answer, at, is_spot_check, replied_to)
         SELECT message_id, sorter, 'vip', 0, 0, 'zebulon@example.org' FROM sorter_examples
         WHERE message_id IS NOT NULL",
    );
}

pub(crate) fn erase(office: &Office, key: &str) -> Erasure {
    office.call::<PersonErase>(json!({"address": format!("{key}@example.org"), "yes": true}))
}

pub(crate) fn assert_sound(office: &Office) {
    office.work();
    assert!(office.node.call(Doctor::new()).unwrap().ok, "{:?}", office.problems());
    let runs = office.node.call(RunList::new()).unwrap().items;
    runs.iter().for_each(|run| _ = office.node.call(RunShow::new(run.id)).unwrap());
    office.node.call(SendList::new()).unwrap().items.iter().for_each(|send| _ = office.send(send.id));
    office
        .node
        .call(CaseList::new())
        .unwrap()
        .items
        .iter()
        .for_each(|case| _ = office.node.call(CaseShow::new(case.id)).unwrap());
    let status = office.node.call(GetStatus::new()).unwrap();
    let counts =
        ["messages", "sends"].map(|table| office.database().column(&format!("SELECT count(*) FROM {table}")).remove(0));
    assert_eq!(counts, [status.messages, status.sends.values().sum()].map(|count| count.to_string()));
    if office.folder.schema.is_none() {
        assert_eq!(office.database().column("PRAGMA foreign_key_check"), [""; 0]);
    }
}

pub(crate) fn on_disk(office: &Office) -> String {
    let files = std::fs::read_dir(office.folder.path()).unwrap().map(|entry| entry.unwrap().path());
    // Closing another handle on the database would drop this process's locks, so `cat` reads it.
    String::from_utf8_lossy(&std::process::Command::new("cat").args(files).output().unwrap().stdout).to_lowercase()
}

#[test]
fn every_column_of_content_is_emptied_and_the_files_keep_no_trace() {
    let (office, filed) = full_desk();
    learn_from(&office, &filed);
    let all = Vec::from_iter(
        classified().flat_map(|(table, content, _)| content.into_iter().map(move |it| format!("{table}.{it}"))),
    );
    office.database().run(&format!(
        "INSERT INTO message_contents (seq, ciphertext) VALUES (1000, {});
         INSERT INTO arrivals (message_id, mailbox_id, content_seq, bytes, sender, recipient, accepted_at, fault)
         SELECT '{}', min(id), 1000, 1, 'zebulon@example.org', '{HELP}', 0, 'It is damaged' FROM mailboxes",
        office.folder.bytes("00"),
        mailda::runtime_ids::MessageId::mint()
    ));
    assert_eq!(filled(&office), all);
    let figures = || office.node.call(GetReport::new()).unwrap().figures;
    let before = figures();
    let erased = erase(&office, "Zebulon");
    assert_eq!((erased.cases, erased.messages, erased.notes, &erased.items[0].subject), (1, 3, vec![], &None));
    assert_eq!(filled(&office), [""; 0]);
    let stored = on_disk(&office) + &office.stored_text().to_lowercase();
    assert!(["zebulon", "xylophone", "carol"].iter().all(|word| !stored.contains(word)));
    if office.folder.schema.is_none() {
        // FTS5 keeps its totals and its structure under the lowest ids, and the words above them.
        assert_eq!(
            office.database().column("SELECT count(*) FROM search_words_data WHERE id > 10 AND length(block) > 8"),
            ["0"]
        );
    }
    assert_eq!(json!(figures())["received"], json!(before)["received"]);
    assert_eq!(code(office.node.call(CaseShow::new(filed.case_id))), "E_NO_SUCH_CASE");
    assert_eq!(office.run(&filed).error.unwrap().code, "erased");
    assert_eq!(erase(&office, "zebulon").cases, 0);
    office.after(30 * DAY);
    assert_sound(&office);
    assert_eq!(office.case(&office.follow_up("zebulon")).case.number, 2);
}

#[test]
#[ignore = "needs MAILDA_TEST_POSTGRES"]
fn on_postgres_a_database_too_large_to_rewrite_keeps_no_nonce_of_what_was_erased() {
    let (office, _) = full_desk();
    let kept = office.deliver("kept");
    let mut database = office.database();
    let megabytes = budgets::ERASURE_REWRITE_MAX_BYTES.value() >> 20;
    database.run(&format!(
        "CREATE UNLOGGED TABLE filler (text TEXT); ALTER TABLE filler ALTER text SET STORAGE EXTERNAL;
         INSERT INTO filler SELECT repeat('x', 1 << 20) FROM generate_series(0, {megabytes})"
    ));
    let nonces = database.column(&format!(
        "SELECT substr(ciphertext, 6, 24) FROM message_contents JOIN messages ON content_seq = seq WHERE id <> '{}'
         UNION SELECT substr(content_ciphertext, 6, 24) FROM draft_files
         UNION SELECT substr(description_ciphertext, 6, 24) FROM draft_files",
        kept.message_id
    ));
    let in_files = |database: &mut Database| {
        database.run("CHECKPOINT");
        let count = format!(
            "WITH ours AS (SELECT oid, reltoastrelid FROM pg_class
                 WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname <> 'filler')
             SELECT count(DISTINCT nonce) FROM unnest(ARRAY['{}']::bytea[]) nonce, ours,
                 unnest(ARRAY[oid, reltoastrelid]) relation
             WHERE position(nonce IN pg_read_binary_file(pg_relation_filepath(relation))) > 0",
            nonces.join("', '")
        );
        database.column(&count).remove(0)
    };
    let bulk_file = "SELECT pg_relation_filepath('message_bodies')";
    let before = database.column(bulk_file);
    assert_eq!(in_files(&mut database), "4");
    // As a backup does, this can see the mail for a while after it is erased.
    let mut reader = office.database();
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
    let mut watcher = office.database();
    std::thread::spawn(move || {
        eventually("it is deleted", || watcher.column("SELECT count(*) FROM draft_files") == ["0"]);
        std::thread::sleep(std::time::Duration::from_secs(3));
        drop(reader);
    });
    assert_eq!(erase(&office, "zebulon").notes, [""; 0]);
    assert_eq!(in_files(&mut database), "0");
    assert_eq!(database.column(bulk_file), before, "the large table is not rewritten");
    assert_eq!(office.node.call(MessageShow::new(kept.message_id)).unwrap().text.trim(), "Hello from kept");
}

#[test]
fn a_plan_changes_nothing_and_shows_no_mail_to_one_who_may_not_read_it() {
    let (office, filed) = full_desk();
    office.call::<UserAdd>(json!({"email": "root@example.com", "admin": true}));
    let plan = |user| office.attempt::<CaseErase>(user, json!({"id": filed.case_id}));
    assert_eq!(plan(ADMIN).unwrap().items[0].subject.as_deref(), Some("Xylophone"));
    assert_eq!(plan("root@example.com").unwrap().items[0].subject, None);
    assert_eq!(code(plan(ANA)), "E_NOT_AN_ADMINISTRATOR");
    assert!(
        office.mailda("case erase 1 --as root@example.com").out.contains("This would erase 1 case, with 2 messages")
    );
    let export = office.attempt::<PersonExport>("root@example.com", json!({"address": "zebulon@example.org"}));
    assert_eq!(export.unwrap_err().into_refusal().kind.status(), 403);
    let copied = office.node.call(PersonErase::new("carol@example.org")).unwrap();
    assert_eq!((copied.cases, copied.copied_on[0].id), (0, filed.case_id));
    assert_eq!((erase(&office, "carol").cases, office.case(&filed).messages.len()), (0, 2));
}

#[test]
fn someone_whom_only_reply_to_names_is_found_and_held() {
    let office = Office::new();
    let case = office.receive("form", "Reply-To: Zoe@example.org\n", "Hello").case_id;
    assert_eq!(office.node.call(PersonErase::new("zoe@example.org")).unwrap().copied_on[0].id, case);
    assert_eq!(office.node.call(PersonExport::new("zoe@example.org")).unwrap().other_messages.len(), 1);
    office.call::<HoldAdd>(json!({"address": "zoe@example.org", "reason": "Dispute"}));
    assert_eq!(erase(&office, "form").cases, 0);
}

#[test]
fn an_export_is_theirs_alone_and_can_be_imported() {
    let (office, _) = full_desk();
    office.receive("other", "Subject: Wombat\n", "Hello");
    office.receive("third", "Cc: zebulon@example.org\n", "From here on, a copy");
    let folder = office.folder.path().join("export");
    assert_eq!(office.mailda(&format!("person export zebulon@example.org {}", folder.display())).exit, 0);
    let [mbox, record] = ["mail.mbox", "person.json"].map(|name| std::fs::read_to_string(folder.join(name)).unwrap());
    assert!(["quokka", ">From here on"].iter().all(|word| mbox.contains(word)), "{mbox}");
    assert!(["telephone", "A-1", "Call back", "zebulon-label"].iter().all(|word| record.contains(word)));
    assert!(!(mbox.clone() + &record).contains("Wombat"));
    let elsewhere = Office::new();
    elsewhere.mailda(&format!("import {HELP} {}", folder.join("mail.mbox").display()));
    assert_eq!(
        elsewhere.node.call(GetStatus::new()).unwrap().messages,
        mbox.matches("From MAILER-DAEMON").count() as u64
    );
    // What was erased does not come back with the next import.
    erase(&office, "zebulon");
    office.mailda(&format!("import {HELP} {}", folder.join("mail.mbox").display()));
    assert_eq!(office.node.call(GetStatus::new()).unwrap().messages, 2);
}

#[test]
fn a_routed_or_merged_conversation_goes_whole_and_a_split_one_by_itself() {
    let office = Office::replying().with_billing();
    let (first, second) = (office.deliver("zebulon"), office.receive("zebulon", "Subject: Again\n", "x"));
    let stranger =
        office.receive("kept", "Subject: Kept\nMessage-ID: <kept@example.org>\nCc: zebulon@example.org\n", "x");
    let joined = office.receive("zebulon", "Subject: Xylophone\nIn-Reply-To: <kept@example.org>\n", "x");
    office.compose(json!({"forward": joined.message_id, "subject": "Look"}));
    office.node.call(CaseSplit::new(joined.message_id)).unwrap();
    office.node.call(CaseMerge::new(second.case_id, first.case_id)).unwrap();
    office.node.call(CaseRoute::new(first.case_id, BILLING)).unwrap();
    office.work();
    let erased = erase(&office, "zebulon");
    assert_eq!((erased.cases, erased.messages), (2, 3));
    assert_eq!(office.run(&joined).run.reason.as_deref(), Some("erased"));
    assert_eq!(standing(&office.run(&stranger).run), "waiting: send_awaiting");
    assert!(!office.stored_text().contains("Xylophone"));
    assert_eq!(office.numbers(json!({})), [3]);
    assert_sound(&office);
}

#[test]
fn a_run_of_another_case_that_read_the_message_loses_its_values() {
    let office = Office::new();
    let [gone, kept] = ["zebulon", "kept"].map(|key| office.deliver(key));
    let reads = json!({"type": "lookup", "entity": "message", "entityId": "${event.subject}", "as": "other"});
    office.publish(&butler([reads, wait(60)]));
    let [reader, other] =
        [gone, kept].map(|it| office.receive("reader", &format!("Subject: {}\n", it.message_id), "x"));
    let hold = office.call::<HoldAdd>(json!({"caseId": reader.case_id, "reason": "Dispute"}));
    erase(&office, "zebulon");
    assert_eq!(standing(&office.run(&reader).run), "waiting: sleeping");
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    office.work();
    assert_eq!([&reader, &other].map(|it| standing(&office.run(it).run)), ["stopped: erased", "waiting: sleeping"]);
    assert_sound(&office);
}

#[test]
fn an_interrupted_erasure_is_finished_by_a_worker_and_by_repeating_it() {
    let office = Office::new();
    let count = budgets::ERASURE_BATCH_CASES.value() + 1;
    let last = (0..count).map(|_| office.receive("zebulon", "Subject: Xylophone\n", "x")).last().unwrap();
    office.refuse("DELETE", "messages", &format!("OLD.id = '{}'", last.message_id));
    let request = json!({"address": "zebulon@example.org", "yes": true});
    assert_eq!(code(office.attempt::<PersonErase>(ADMIN, request)), "E_HOST_FAILURE");
    office.relent("messages");
    assert_eq!(office.database().column("SELECT count(*) FROM jobs WHERE kind = 'scrub'"), ["1"]);
    assert_sound(&office);
    assert_eq!((office.numbers(json!({})), erase(&office, "zebulon").cases), (vec![count], 1));
    assert!(!on_disk(&office).contains("xylophone"));
}

#[test]
fn a_send_that_is_erased_on_its_way_leaves_nothing_behind() {
    struct Erasing(parking_lot::Mutex<mailda::Node>);
    impl mailda::Transport for Erasing {
        fn send(&self, _: &mailda::Outgoing) -> Vec<mailda::Handover> {
            let mut request = PersonErase::new(MIRA);
            request.yes = true;
            self.0.lock().call(request).unwrap();
            vec![mailda::Handover::Accepted]
        }
    }
    let office = Office::new();
    office.compose(json!({}));
    let transport = std::sync::Arc::new(Erasing(office.folder.open().into()));
    assert_eq!(office.folder.open().with_transport(transport).work().unwrap().sends_attempted, 1);
    assert_eq!(filled(&office), [""; 0]);
}

#[test]
fn mail_that_was_merged_and_split_again_leaves_nothing_where_it_has_been() {
    let office = Office::new();
    office.apply(&[
        accounts(),
        rule("pass", json!({"when": "event.case.number == 1"}), json!([{"mail.forward": {"contact": "accounts"}}])),
    ]);
    let [gone, one, other] = [("zebulon", "Xylophone"), ("one", "One"), ("other", "Other")]
        .map(|(key, subject)| office.receive(key, &format!("Subject: {subject}\n"), "x"));
    office.work();
    office.node.call(CaseMerge::new(one.case_id, gone.case_id)).unwrap();
    let split = office.node.call(CaseSplit::new(gone.message_id)).unwrap();
    let left = office.node.call(CaseShow::new(gone.case_id)).unwrap().case;
    assert_eq!([left.subject, left.requester], ["One", "one@example.org"].map(|it| Some(it.into())));
    office.node.call(CaseMerge::new(gone.case_id, other.case_id)).unwrap();
    let hold = office.call::<HoldAdd>(json!({"caseId": split.id, "reason": "Dispute"}));
    assert_eq!(erase(&office, "other").held, 1);
    office.node.call(HoldRemove::new(hold.id)).unwrap();
    assert_eq!(office.node.call(SendList::new()).unwrap().items.len(), 1);
    erase(&office, "zebulon");
    assert!(!office.stored_text().contains("Xylophone"));
    assert_sound(&office);
}

#[test]
fn pressing_enter_in_the_erasure_box_only_ever_plans() {
    let office = Office::new();
    office.deliver("zebulon");
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let plan = session.open("/admin/privacy").typing("whom", "zebulon@example.org").press("plan");
    // Enter presses the first button of the box's form, which may stand outside that form and name it.
    let (above, form) = plan.html.split_once(r#"id="erasure""#).unwrap();
    assert!(!above.contains(r#"form="erasure""#));
    assert!(form.split("<button").nth(1).unwrap().contains(r#"value="plan""#));
    plan.press("erase").says("Erased 1 case");
}
