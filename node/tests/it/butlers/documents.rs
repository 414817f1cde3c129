//! A desk as documents: `apply`, `export`, `document` and secrets.

use crate::support::*;
use mailda::contract::{DocumentKind, request::*, response::Applied};
use serde_json::{Value, json};
use std::fs;

fn desk() -> Vec<Value> {
    let hours = json!({"time_zone": "Europe/Berlin", "weekly": {"mon": ["9:00-17:00"]}, "holidays": ["2026-12-25"]});
    vec![
        document("Policy", "at-once", json!({"when": {"actor": "test"}, "outcome": "unattended"})),
        butler([assign("${org.team}"), draft("Thanks."), propose()]),
        document("Template", "thanks", json!({"mailboxes": [HELP], "body": "Thank you."})),
        document("Values", "team", json!({"values": {"team": ["new@example.com"], "owners": {"big.example": "no"}}})),
        document(
            "Mailbox",
            HELP,
            json!({"members": [ADMIN, "New@example.com"], "aliases": ["support@example.com"], "hours": hours,
                "signature": "yes\n"}),
        ),
    ]
}

fn changes(applied: &Applied) -> String {
    Vec::from_iter(
        applied.items.iter().map(|item| format!("{}{}", item.change, if item.changed_on_node { "!" } else { "" })),
    )
    .join(" ")
}

fn audited(office: &Office) -> u64 {
    office.node.call(AuditVerify::new()).unwrap().entries
}

#[test]
fn a_desk_is_applied_in_any_order_and_again_without_change() {
    let office = Office::new();
    let before = audited(&office);
    let rehearsed = office.call::<Apply>(json!({"documents": as_files(&desk()), "dryRun": true}));
    assert_eq!((changes(&rehearsed), audited(&office)), ("changed created created created created".into(), before));
    assert!(!rehearsed.items[3].missing.is_empty());

    assert!(office.apply(&desk()).items.iter().all(|item| item.missing.is_empty()));
    let (after, filed) = (audited(&office), office.deliver("mira"));
    assert_eq!(
        (office.case(&filed).case.assignee.unwrap(), standing(&office.last_send().send)),
        ("new@example.com".into(), "queued".into())
    );
    assert_eq!(code(office.node.call_as(ANA, CaseShow::new(filed.case_id))), "E_NO_SUCH_CASE");
    assert_eq!((changes(&office.apply(&desk())), audited(&office)), (["unchanged"; 5].join(" "), after + 1));
    assert_eq!(office.apply(&desk()[..3]).left_out.len(), 2);
}

#[test]
fn a_mistake_is_found_at_its_line_and_nothing_is_applied() {
    let office = Office::new();
    office.node.call(UserDisable::new(BEN)).unwrap();
    let before = audited(&office);
    let mailbox = |keys| document("Mailbox", BILLING, keys);
    let template = |keys| document("Template", "t", with(json!({"mailboxes": [HELP], "body": "x"}), keys));
    let hours = |zone, shift| mailbox(json!({"hours": {"time_zone": zone, "weekly": {"mon": [shift]}}}));
    let mistakes = [
        (mailbox(json!({"member": []})), "\"member\"", "Did you mean `members`?"),
        (mailbox(json!({"members": null})), "\"members\"", "has no value"),
        (mailbox(json!({"retention": {"closed_days": null}})), "closed_days", "has no value"),
        (template(json!({"body": "${event.case.fields.teir ?? ''}"})), "teir", "declares no field"),
        (mailbox(json!({"members": ["Ana <a@example.com>"]})), "Ana <", "not a mail address"),
        (mailbox(json!({"approvers": [BEN]})), BEN, "disabled"),
        (mailbox(json!({"aliases": [HELP]})), HELP, "already belongs"),
        (mailbox(json!({"display_name": "a\r\nBcc: x@example.net"})), "display_name", "one line"),
        (mailbox(json!({"trusted_senders": [ANA]})), "trusted_senders", "reply_to: author"),
        (mailbox(json!({"fields": {"size": {"type": "choice"}}})), "size", "`of`"),
        (hours("Berlin", "09:00-17:00"), "time_zone", "IANA"),
        (hours("UTC", "9-5"), "9-5", "09:00-17:00"),
        (template(json!({"body": "${event.subjcet}"})), "subjcet", "Did you mean `subject`?"),
        (template(json!({"body": "${params.who}"})), "params.who", "no parameter"),
        (template(json!({"body": "${org.team}"})), "org.team", "nothing is called"),
        (template(json!({"mailboxes": ["x@example.com"]})), "x@example.com", "no mailbox"),
        (document("Values", "v", json!({"values": {"price": 1.5}})), "price", "fraction"),
        (document("Values", "v", json!({"values": {"team": 1}})), "\"team\"", "sets `team` too"),
        (document("Values", "../v", json!({"values": {}})), "../v", "is not letters"),
        (document("Values", "team", json!({"values": {}})), "\"team\"", "3.json is the Values"),
        (document("Policy", "p", json!({"when": {"actor": "nobody"}, "outcome": "deny"})), "when", "no Butler"),
        (document("Mailbx", "m", json!({})), "Mailbx", "Did you mean `Mailbox`?"),
    ];
    for (mistake, on_its_line, words) in mistakes {
        let finding = office
            .try_to_apply(&[desk(), vec![mistake.clone()]].concat())
            .unwrap_err()
            .into_refusal()
            .findings
            .remove(0);
        let line = format!("{mistake:#}").lines().nth(finding.line.unwrap() - 1).unwrap().to_string();
        assert!(
            line.contains(on_its_line) && format!("{} {}", finding.what, finding.fix).contains(words),
            "{line}: {finding:?}"
        );
        assert_eq!((finding.file.as_deref(), audited(&office)), (Some("5.json"), before));
    }
}

#[test]
fn what_commands_changed_since_is_marked_and_put_back() {
    let office = Office::new();
    office.apply(&desk());
    office.grant(ANA, "send.propose", HELP);
    office.org("team", json!([ANA]));
    office.node.call(ButlerDraft::new(butler([close()]).to_string())).unwrap();
    assert_eq!(office.case(&office.deliver("a")).case.assignee.unwrap(), ANA);
    let applied = office.apply(&desk());
    assert_eq!(changes(&applied), "changed! changed! unchanged unchanged unchanged");
    assert!(applied.items[1].diff.contains("-  - ana@example.com\n+  - new@example.com"), "{}", applied.items[1].diff);
    assert_eq!(office.numbers(json!({"unassigned": true})), [1]);
    assert!(office.node.call(ButlerShow::new("test")).unwrap().butler.has_draft);
    assert_eq!(
        office.node.call(DocumentHistory::new(DocumentKind::Mailbox, "HELP@example.com")).unwrap().items.len(),
        2
    );
}

#[test]
fn an_alias_and_a_key_can_move_between_documents_in_one_apply() {
    let office = Office::new();
    let both = |to_the_first: bool| {
        let [first, second] = [to_the_first, !to_the_first]
            .map(|has| if has { (json!(["x@example.com"]), json!({"x": 1})) } else { (json!([]), json!({})) });
        [
            document("Mailbox", BILLING, json!({"aliases": first.0})),
            document("Mailbox", HELP, json!({"aliases": second.0})),
            document("Values", "a", json!({"values": first.1})),
            document("Values", "b", json!({"values": second.1})),
        ]
    };
    office.apply(&both(false));
    assert_eq!(changes(&office.apply(&both(true))), ["changed"; 4].join(" "));
    assert_eq!(office.node.call(OrgList::new()).unwrap().items.len(), 1);
}

#[test]
fn what_a_live_butler_needs_stays_until_the_butler_goes() {
    let office = Office::new();
    office.apply(&desk());
    let retire = |kind, name: &str| office.node.call(DocumentRetire::new(kind, name));
    let refusals = [
        retire(DocumentKind::Values, "team").map(drop),
        office.try_to_apply(&[document("Values", "team", json!({"values": {}}))]).map(drop),
        office.try_to_apply(&[document("Mailbox", HELP, json!({"members": ["new@example.com"]}))]).map(drop),
    ];
    refusals.into_iter().for_each(|refused| assert!(refused.unwrap_err().to_string().contains("live Butler `test`")));
    assert_eq!(code(retire(DocumentKind::Mailbox, HELP)), "E_MAILBOX_STAYS");

    retire(DocumentKind::Butler, "test").unwrap();
    retire(DocumentKind::Values, "team").unwrap();
    assert!(office.deliver("a").runs.is_empty() && office.node.call(OrgList::new()).unwrap().items.is_empty());
    office.apply(&desk());
    assert_eq!(office.deliver("b").runs[0].version, 2);
}

#[test]
fn a_retired_butler_is_told_from_a_draft() {
    let office = Office::replying();
    office.node.call(ButlerDraft::new(rule("new", json!({}), json!([{"label": "x"}])).to_string())).unwrap();
    office.node.call(ButlerPause::new("test")).unwrap();
    office.node.call(DocumentRetire::new(DocumentKind::Butler, "test")).unwrap();
    let listed = office.node.call(ButlerList::new()).unwrap().items;
    assert_eq!(Vec::from_iter(listed.iter().map(|it| (&*it.name, it.retired))), [("new", false), ("test", true)]);
    let shown = office.mailda("butler show test").out;
    assert!(shown.contains("version 1") && shown.contains("It is retired"), "{shown}");
    assert!(office.node.call(ButlerResume::new("test")).unwrap().retired);
    let refusal = office.node.call(ButlerResume::new("test")).unwrap_err().into_refusal();
    assert_eq!(office.mailda(refusal.fix.split('`').nth(1).unwrap().trim_start_matches("mailda ")).exit, 0);
    assert_eq!(office.deliver("a").runs.len(), 1);
}

#[test]
fn an_export_changes_nothing_here_and_builds_the_same_desk_elsewhere() {
    let office = Office::new().with_billing();
    office.apply(&desk());
    office.org("by_hand", json!({"a": "1.0", "b": ["null", "~", "0o7", "2026-01-01", "x: y\n"]}));
    office.grant(BEN, "approval.decide", HELP);
    office.node.call(MailboxAlias::new(HELP, "info@example.com")).unwrap();
    office.publish(&with(butler([close()]), json!({"metadata": {"name": "../a.test", "owner": "x"}})));
    assert_eq!((office.mailda("export desk").exit, office.mailda("export desk").exit), (0, 1));
    assert_eq!(office.mailda("apply desk --check").exit, 0);

    let other = Office::new();
    let path = office.folder.path().join("desk");
    assert_eq!(
        [" --check", " --grant", " --check"].map(|flag| other.mailda(&format!("apply {}{flag}", path.display())).exit),
        [1, 0, 0]
    );
    let state = |office: &Office| {
        json!([office.node.call(OrgList::new()).unwrap(), office.node.call(GrantList::new()).unwrap()])
    };
    assert_eq!(state(&other), state(&office));
}

/// Makes the folder `desk` hold exactly these documents.
fn save(office: &Office, documents: &[Value]) {
    let folder = office.folder.path().join("desk");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    for (place, document) in documents.iter().enumerate() {
        fs::write(folder.join(format!("{place}.json")), format!("{document:#}")).unwrap();
    }
}

#[test]
fn a_retention_that_would_erase_at_once_shows_the_count_and_needs_agreement_to_it() {
    let office = Office::new();
    let [old, older, held, _] = ["old", "older", "held", "open"].map(|key| office.deliver(key));
    for filed in [&old, &older, &held] {
        office.node.call(CaseClose::new(filed.case_id)).unwrap();
    }
    office.call::<HoldAdd>(json!({"caseId": held.case_id, "reason": "Dispute"}));
    office.clock.advance(100 * DAY);
    let keeping = |days: u32| document("Mailbox", HELP, json!({"retention": {"closed_days": days}}));
    let apply =
        |days, more| office.attempt::<Apply>(ADMIN, with(json!({"documents": as_files(&[keeping(days)])}), more));
    let is_kept = || {
        office.work();
        office.node.call(MessageShow::new(old.message_id)).is_ok()
    };
    assert!(apply(730, json!({})).unwrap().erases.is_empty());
    let erases = apply(73, json!({"dryRun": true})).unwrap().erases;
    assert_eq!(json!(erases), json!([{"mailbox": HELP, "cases": 2, "messages": 2}]));
    assert_eq!([json!({}), json!({"erase": 1})].map(|more| code(apply(73, more))), ["E_WOULD_ERASE"; 2]);
    assert_eq!(code(office.node.call(DocumentEdit::new(keeping(73).to_string()))), "E_WOULD_ERASE");
    assert!(is_kept());
    apply(73, json!({"erase": 2})).unwrap();
    assert!(apply(73, json!({})).unwrap().erases.is_empty(), "what was agreed to is not asked again");
    assert!(!is_kept());
}

#[test]
fn check_and_apply_find_where_a_butler_disagrees_with_the_other_documents() {
    let office = Office::new();
    let fields = json!({"tier": {"type": "choice", "of": ["gold", "plain"]}});
    let values = json!({"team": [ANA], "owners": {"a.example": ANA}, "old": {"a.example": "gone@example.com"},
        "blank": null, "nobody": []});
    let setting = [
        document("Mailbox", HELP, json!({"members": [ADMIN, ANA], "fields": fields})),
        document("Values", "v", json!({"values": values})),
    ];
    let when = |formula: &str| rule("r", json!({"when": formula}), json!([{"label": {"add": ["x"]}}]));
    let step = |step: Value| rule("r", json!({}), json!([step]));
    let give = |assignee: &str| step(json!({"case.assign": {"assignee": assignee}}));
    let saying = |body: &str| document("Template", "t", json!({"mailboxes": [HELP], "body": body}));
    let look_up = json!({"lookup": {"entity": "case", "entityId": "${event.case_id}", "as": "now"}});
    let note = json!({"case.note": {"text": "${steps.now.fields.teir ?? ''}"}});
    let rows = [
        (when("event.case.fields.teir == 'gold'"), "E_NO_SUCH_FIELD", "teir"),
        (when("event.case.fields['teir'] == 'gold'"), "E_NO_SUCH_FIELD", "teir"),
        (rule("r", json!({}), json!([look_up, note])), "E_NO_SUCH_FIELD", "teir"),
        (when("event.case.fields.tier != 'Gold'"), "E_BAD_VALUE", "Gold"),
        (when("(event.case.fields.tier ?? 'none') in ['none', 'glod']"), "E_BAD_VALUE", "glod"),
        (step(json!({"case.upsert": {"fields": {"tier": "glod"}}})), "E_BAD_VALUE", "glod"),
        (give("${org.laed}"), "E_NO_SUCH_KEY", "laed"),
        (give("${org.blank}"), "E_NO_SUCH_KEY", "blank"),
        (when("event.from == org.blank"), "E_NO_SUCH_KEY", "blank"),
        (give("${org.nobody}"), "E_NOT_A_MEMBER", "nobody"),
        (saying("${event.case.fields.teir ?? ''}"), "E_NO_SUCH_FIELD", "teir"),
        (saying("${event.case.fields.tier == 'glod'}"), "E_BAD_VALUE", "glod"),
        (give(BEN), "E_NOT_A_MEMBER", BEN),
        (give("${org.old[domain(event.from)] ?? org.team}"), "E_NOT_A_MEMBER", "org.old"),
        (give("${org.owners[domain(event.from)] ?? 'gone@example.com'}"), "E_NOT_A_MEMBER", "gone@"),
    ];
    for (butler, wanted, on_its_line) in rows {
        let desk = [vec![butler.clone()], setting.to_vec()].concat();
        let findings = office.try_to_apply(&desk).unwrap_err().into_refusal().findings;
        let [finding] = &findings[..] else { panic!("{findings:?}") };
        let line = format!("{butler:#}").lines().nth(finding.line.unwrap() - 1).unwrap().to_string();
        assert!(finding.code == wanted && line.contains(on_its_line), "{line}: {finding:?}");
        save(&office, &desk);
        let checked = office.mailda("check desk");
        assert!(checked.exit == 1 && checked.out.contains(wanted), "{line}: {}", checked.out);
        assert_eq!(checked.out.contains("Values document"), wanted == "E_NO_SUCH_KEY", "{}", checked.out);
    }
    assert_eq!(office.mailda("check desk/0.json").exit, 0, "a file by itself is no desk");
    for sound in [
        when("event.case.fields['Tier'] == 'gold'"),
        when("org.blank != null and event.from == org.blank"),
        give("${org.owners[domain(event.from)] ?? org.team}"),
        saying("${event.case.fields.tier ?? ''}"),
    ] {
        save(&office, &[vec![sound], setting.to_vec()].concat());
        assert_eq!(["check desk", "apply desk --grant"].map(|command| office.mailda(command).exit), [0, 0]);
    }
    assert_eq!(code(office.try_to_apply(&[document("Mailbox", HELP, json!({}))])), "E_TEMPLATE_NEEDS_IT");
    save(&office, &[give(BEN)]);
    assert_eq!(office.mailda("check desk").exit, 0, "only the Node knows these members");
    assert_eq!(mailda(&repository("docs"), "check examples", "").exit, 0);
    assert_eq!(mailda(&repository("docs"), "check examples-with-services", "").exit, 0);
}

#[test]
fn a_live_butler_that_disagrees_with_its_desk_is_let_be() {
    let office = Office::new();
    let misspelt = rule("r", json!({"when": "event.case.fields.teir == null"}), json!([{"label": {"add": ["x"]}}]));
    office.node.call(ButlerDraft::new(format!("{misspelt:#}"))).unwrap();
    office.call::<ButlerPublish>(json!({"name": "r", "grant": true}));
    assert_eq!(office.apply(&[misspelt]).items[0].missing.len(), 1);
    assert_eq!(office.case(&office.deliver("a")).case.labels, ["x"]);
}

#[test]
fn what_is_deleted_from_the_folder_fails_the_check_until_it_is_pruned() {
    let office = Office::new();
    let live = || Vec::from_iter(office.node.call(DocumentList::new()).unwrap().items.into_iter().map(|it| it.name));
    let exits = |commands: [&str; 2]| commands.map(|command| office.mailda(&format!("apply {command}")).exit);
    office.policy("made-here", json!({"mailbox": HELP}), "hold", None);
    save(&office, &desk());
    assert_eq!(exits(["desk --grant", "desk --check"]), [0, 0]);
    let all = live();
    assert_eq!(exits(["desk/2.json --check", "desk/2.json --prune"]), [0, 2]);
    assert_eq!(
        code(office.attempt::<Apply>(ADMIN, json!({"documents": as_files(&desk()[2..3]), "prune": true}))),
        "E_BAD_REQUEST"
    );

    // The live Butler needs its Values, which may be renamed and not dropped.
    save(&office, &desk()[..3]);
    assert!(office.mailda("apply desk --prune --json").out.contains("E_BUTLER_NEEDS_IT"));
    let renamed = with(desk()[3].clone(), json!({"metadata": {"name": "crew"}}));
    save(&office, &desk()[2..3]);
    assert_eq!(exits(["desk --check", "desk --prune --dry-run"]), [1, 0]);
    assert!(office.mailda("apply desk").out.contains("policy at-once: it is still live"));
    let checked = office.mailda("apply desk --check").out;
    assert!(checked.contains("It would leave 3 deleted documents live"), "{checked}");
    assert_eq!(live(), all);

    save(&office, &[desk()[2].clone(), renamed]);
    assert_eq!(exits(["desk --prune", "desk --check"]), [0, 0]);
    assert_eq!(live(), [HELP, "crew", "thanks", "made-here"]);
    assert!(office.deliver("a").runs.is_empty());
}

#[test]
fn a_part_of_a_desk_prunes_nothing_of_the_rest() {
    let hold = |name: &str| document("Policy", name, json!({"when": {"mailbox": HELP}, "outcome": "hold"}));
    // The desk is first applied whole, or in its parts.
    for first in [&["desk"][..], &["desk/a", "desk/b"]] {
        let office = Office::new();
        let write = |path: &str| {
            let path = office.folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, hold(path.file_stem().unwrap().to_str().unwrap()).to_string()).unwrap();
        };
        let apply = |words: &str| office.mailda(&format!("apply {words} --json"));
        let live = || office.node.call(PolicyList::new()).unwrap().items.len();
        ["desk/a/one.json", "desk/b/two.json", "desk/b/three.json"].into_iter().for_each(write);
        first.iter().for_each(|folder| assert_eq!(apply(folder).exit, 0));
        write("desk/c/four.json");
        for part in ["desk/a", "desk/c"] {
            assert!(apply(&format!("{part} --prune")).out.contains("E_PART_OF_A_DESK"), "{first:?} {part}");
            assert_eq!((apply(part).exit, apply(&format!("{part} --prune")).exit), (0, 1), "{first:?} {part}");
        }
        assert_eq!((apply("desk").exit, live()), (0, 4));

        // Another checkout is the same desk.
        ["other/a/one.json", "other/b/two.json"].into_iter().for_each(write);
        assert_eq!((apply("other").exit, apply("other --prune").exit, live()), (0, 0, 2));
        assert_eq!((apply("other/a --prune --whole").exit, live()), (0, 1));
    }
}

#[test]
fn a_butlers_leave_to_send_unattended_goes_with_it() {
    let office = Office::new();
    save(&office, &desk());
    office.mailda("apply desk --grant");
    office.policy("made-here", json!({"actor": "test", "is_reply": true}), "unattended", None);
    office.policy("careful", json!({"actor": "test"}), "hold", None);
    let live = || Vec::from_iter(office.node.call(PolicyList::new()).unwrap().items.into_iter().map(|it| it.name));
    save(&office, &[&desk()[..1], &desk()[2..]].concat());
    assert!(office.mailda("apply desk --prune --json").out.contains("E_BUTLER_RETIRED"));
    save(&office, &desk()[2..]);
    assert_eq!(office.mailda("apply desk --prune --json").json()["deleted"][2]["name"], "made-here");
    assert_eq!(live(), ["careful"]);
    assert_eq!(code(office.try_to_apply(&desk()[..1])), "E_BUTLER_RETIRED");

    office.apply(&desk());
    office.node.call(DocumentRetire::new(DocumentKind::Butler, "test")).unwrap();
    assert_eq!(live(), ["careful"]);
}

#[test]
fn a_folder_is_read_as_people_save_it() {
    let office = Office::new();
    let text =
        "# Ours\napiVersion: mailda/v2\nkind: Values\n\nmetadata: {name: team}\nvalues:\n  motto: |\n    Grüße\n";
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    let folder = office.folder.path().join("desk");
    fs::create_dir_all(folder.join(".github")).unwrap();
    for other in [".github/ci.yml", "a.test.yaml", "butler.schema.json", "README.md"] {
        fs::write(folder.join(other), "[").unwrap();
    }
    let saved = [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16].map(|bytes| {
        fs::write(folder.join("Team.YML"), bytes).unwrap();
        office.mailda("apply desk desk/Team.YML --json").json()["items"][0]["change"].clone()
    });
    assert_eq!(saved, ["created", "unchanged", "unchanged"]);
    assert_eq!((office.mailda("check desk").exit, &*office.mailda("document show Values team").out), (0, text));
}

#[test]
fn each_kind_has_a_schema_that_takes_its_documents() {
    let office = Office::new();
    let any = office.mailda("schema any").json();
    expect_test::expect_file!["../../../../docs/schemas/document.schema.json"].assert_eq(&format!("{any:#}\n"));
    for document in desk() {
        let own = office.mailda(&format!("schema {}", document["kind"].as_str().unwrap())).json();
        for schema in [&any, &own] {
            assert!(jsonschema::is_valid(schema, &document), "{document}");
            assert!(!jsonschema::is_valid(schema, &with(document.clone(), json!({"stray": 1}))), "{document}");
        }
    }
}

#[test]
fn a_secret_comes_from_standard_input_and_is_never_shown() {
    let office = Office::new();
    let set = mailda(office.folder.path(), "secret set shop-token", "marzipan\r\n");
    let shown = [set.out, office.mailda("secret list").out, office.mailda("audit list").out, office.stored_text()];
    assert!(shown.iter().all(|text| text.contains("shop-token") && !text.contains("marzipan")));
    assert_eq!(mailda(office.folder.path(), "secret set empty", "").exit, 1);
    assert_eq!([(); 2].map(|()| office.mailda("secret remove shop-token").exit), [0, 1]);
}

#[test]
fn a_sender_that_is_left_out_returns_to_the_mailboxs_name() {
    let office = Office::new().with_profile(json!({"aliases": ["desk@example.com"], "sender": "desk@example.com"}));
    let office = office.with_profile(json!({"aliases": ["desk@example.com"]}));
    assert_eq!(office.send(office.compose(json!({})).id).from, HELP);
}
