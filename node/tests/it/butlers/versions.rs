//! A published version is frozen, by the database itself.

use crate::support::*;
use mailda::contract::{VersionState, request::*};
use serde_json::json;

fn republish(
    office: &Office,
    source: &str,
    format: &str,
) -> Result<mailda::contract::response::Published, mailda::Error> {
    office.call::<ButlerDraft>(json!({"source": source, "sourceFormat": format}));
    office.node.call(ButlerPublish::new("test"))
}

#[test]
fn every_column_of_a_published_version_refuses_an_update() {
    let office = Office::replying();
    let mut db = office.database();
    let columns = db.column(office.folder.either(
        "SELECT name FROM pragma_table_info('butler_versions')",
        "SELECT attname FROM pg_attribute WHERE attrelid = 'butler_versions'::regclass AND attnum > 0",
    ));
    for state in ["published", "superseded"] {
        db.run(&format!("UPDATE butler_versions SET state = '{state}'"));
        for (column, value) in columns.iter().flat_map(|column| ["NULL", "'7'", "'draft'"].map(|value| (column, value)))
        {
            let error = db.attempt(&format!("UPDATE butler_versions SET {column} = {value}")).unwrap_err();
            let is_of_another_type = error.contains("cannot store") || error.contains("invalid input syntax");
            assert!(error.starts_with("a published version") || is_of_another_type, "{column} = {value}: {error}");
        }
    }
    let demotion = "UPDATE butler_versions SET state = 'published'";
    assert!(db.attempt(demotion).unwrap_err().contains("only be superseded"));
}

#[test]
fn a_change_of_text_or_notation_alone_mints_a_version_of_the_same_program() {
    let (office, document) = (Office::new(), butler([close()]));
    let first = office.publish(&document).live;
    assert_eq!(code(republish(&office, &document.to_string(), "json")), "E_BUTLER_UNCHANGED");
    for (number, (source, format)) in (2..).zip([(document.to_string(), "yaml"), (format!("{document:#}"), "yaml")]) {
        let live = republish(&office, &source, format).unwrap().live;
        assert_eq!((live.version, &live.ast_sha256), (Some(number), &first.ast_sha256));
        let diff = office.node.call(ButlerDiff::new("test")).unwrap();
        assert_eq!((diff.program_changed, diff.text_changed), (false, true));
    }
    assert_eq!(code(office.node.call(ButlerPublish::new("test"))), "E_NO_BUTLER_DRAFT");
}

#[test]
fn a_draft_changed_behind_the_nodes_back_does_not_publish() {
    let office = Office::new();
    for change in [
        "ast_json = replace(ast_json, 'Thanks', 'Pay')",
        "source_text = source_text || ' '",
        "ast_sha256 = source_sha256",
        "source_text = '['",
    ] {
        office.node.call(ButlerDraft::new(format!("{:#}", butler([draft("Thanks")])))).unwrap();
        office.database().run(&format!("UPDATE butler_versions SET {change}"));
        assert_eq!(code(office.node.call(ButlerPublish::new("test"))), "E_BUTLER_DRAFT_INCOHERENT");
    }
}

#[test]
fn a_version_changed_behind_its_back_does_not_start_or_resume() {
    let office = Office::running([wait(60), assign(ANA)]);
    let sleeping = office.deliver("a");
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    office.database().run("UPDATE butler_versions SET ast_json = replace(ast_json, 'ana@', 'ben@')");
    office.after(MINUTE);
    assert_eq!([standing(&office.run(&sleeping).run), office.fate("b")], ["refused: ast_does_not_check"; 2]);
    assert_eq!(office.case(&sleeping).case.assignee, None);
    assert_eq!(office.problems()[..2], ["E_SCHEMA_CHANGED", "E_BUTLER_DRAFT_INCOHERENT"]);
}

#[test]
fn publishers_that_race_leave_one_live_version() {
    let office = Office::replying();
    std::thread::scope(|scope| {
        for racer in 0..4 {
            let node = office.folder.open();
            scope.spawn(move || {
                for round in 0..5 {
                    node.call(ButlerDraft::new(butler([wait(1 + racer * 5 + round)]).to_string())).unwrap();
                    assert!(
                        node.call(ButlerPublish::new("test"))
                            .map_or_else(|error| error.into_refusal().code == "E_NO_BUTLER_DRAFT", |_| true)
                    );
                }
            });
        }
    });
    let history = office.node.call(ButlerHistory::new("test")).unwrap().items;
    assert_eq!(history.iter().filter(|version| version.state == VersionState::Published).count(), 1);
    assert!(history.iter().rev().zip(1..).all(|(version, number)| version.version == Some(number)));
}

#[test]
fn a_run_keeps_its_version_and_waits_out_a_pause() {
    let office = Office::running([wait(60), assign(ANA)]);
    let delivery = office.deliver("a");
    office.publish(&butler([wait(60), assign(BEN)]));
    office.node.call(ButlerPause::new("test")).unwrap();
    office.after(HOUR);
    assert!(office.deliver("b").runs.is_empty() && office.case(&delivery).case.assignee.is_none());
    office.node.call(ButlerResume::new("test")).unwrap();
    office.work();
    assert_eq!(office.case(&delivery).case.assignee.as_deref(), Some(ANA));

    let restored = office.node.call(ButlerRollback::new("test", 1_u32)).unwrap().live;
    let diff = office.call::<ButlerDiff>(json!({"name": "test", "from": "1"}));
    assert_eq!((restored.version, diff.text_changed), (Some(3), false));
}

#[test]
fn publishing_grants_nothing_and_lists_what_is_missing() {
    let office = Office::new();
    let published =
        republish(&office, &butler([assign("${org.spare ?? org.rota.on_call}")]).to_string(), "json").unwrap();
    let fixes: Vec<_> = published.missing.iter().map(|missing| missing.fix.as_str()).collect();
    assert_eq!(fixes, ["mailda grant add test send.propose help@example.com", "mailda org set rota.on_call VALUE"]);
    assert_eq!(
        code(republish(&office, &butler([wait(1)]).to_string().replace(HELP, "none@example.com"), "json")),
        "E_NO_SUCH_MAILBOX"
    );
    assert_eq!(
        code(office.node.call(ButlerDraft::new(butler([wait(1)]).to_string().replace("\"test\"", "\"a@b\"")))),
        "E_BUTLER_NAME"
    );
}

#[test]
fn a_backtest_threads_mail_as_the_node_did() {
    let office = Office::new();
    let sent = office.compose(json!({})).id;
    office.clock.advance(MINUTE);
    for parent in [office.header_id(sent), "unknown@example.org".into(), "1@example.org".into()].into_iter().enumerate()
    {
        office
            .node
            .deliver(
                "a@example.org",
                HELP,
                format!("Message-ID: <{}@example.org>\nIn-Reply-To: <{}>\n\nHi", parent.0, parent.1),
            )
            .unwrap();
    }
    office
        .node
        .call(ButlerDraft::new(
            butler([json!({"type": "guard", "when": "event.is_new_case"}), draft("x"), propose()]).to_string(),
        ))
        .unwrap();
    let summary = office.node.call(ButlerBacktest::new("test")).unwrap().summary;
    assert_eq!((summary[0].messages, &*summary[0].outcome), (2, "finished; case open; no reply"));
}

#[test]
fn a_backtest_lists_the_differences_and_changes_nothing() {
    let office = Office::running([assign(ANA)]);
    for key in ["a", "b", "c"] {
        office.deliver(key);
    }
    let changed = butler([
        assign(ANA),
        json!({"type": "guard", "when": "event.subject == 'Quote b'"}),
        wait(60),
        draft("x"),
        propose(),
    ]);
    office.node.call(ButlerDraft::new(changed.to_string())).unwrap();
    let mut db = office.database();
    let last_writes =
        "SELECT xmin::text FROM cases UNION ALL SELECT xmin::text FROM runs UNION ALL SELECT xmin::text FROM audit";
    let mut data_version = || db.column(office.folder.either("PRAGMA data_version", last_writes));
    let (before, backtest) = (data_version(), office.node.call(ButlerBacktest::new("test")).unwrap());
    assert_eq!((backtest.messages, backtest.differences.len(), &*backtest.differences[0].subject), (3, 1, "Quote b"));
    assert_eq!((data_version(), office.offered().len()), (before, 0));
}
