//! Numbers, labels, notes, fields, tasks, folders, absence, lists and notices.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

fn with_fields() -> Office {
    let fields = json!({"priority": {"type": "choice", "of": ["low", "Urgent"]}, "order": {"type": "text"},
        "sum": {"type": "integer"}, "due": {"type": "date"}});
    Office::new().with_profile(json!({"fields": fields}))
}

#[test]
fn a_number_names_a_case_for_those_who_may_see_it() {
    let office = Office::new().with_billing();
    let cases = ["a", "b"].map(|key| office.deliver(key).case_id.to_string());
    assert_eq!(
        [office.mailda("case show 1 --json"), office.mailda("case show #2 --json")].map(|ran| ran.json()["id"].clone()),
        cases
    );
    let [hidden, absent] =
        ["case show 1 --as clerk@example.com", "case show 9"].map(|command| office.mailda(command).err);
    assert_eq!(hidden.replace('1', "9"), absent);
    assert_eq!(office.numbers(json!({"number": 2})), [2]);
}

#[test]
fn labels_ignore_case_and_are_counted_within_grants() {
    let (office, label) =
        (Office::new().with_billing(), |add: &[&str], remove: &[&str]| json!({"add": add, "remove": remove}));
    let id = json!({"id": office.deliver("a").case_id});
    assert_eq!(
        office.call::<CaseLabel>(with(id.clone(), label(&["VIP", " vip", "Größe  XL", "x"], &[]))).labels,
        ["größe xl", "vip", "x"]
    );
    assert_eq!(office.call::<CaseLabel>(with(id.clone(), label(&[], &["X", "never"]))).labels.len(), 2);
    for bad in ["", "a\u{1b}[2J", &"x".repeat(61)] {
        assert_eq!(
            code(office.attempt::<CaseLabel>(ADMIN, with(id.clone(), label(&["fine", bad], &[])))),
            "E_BAD_LABEL"
        );
    }
    let many = Vec::from_iter((0..49).map(|number| number.to_string()));
    assert_eq!(code(office.attempt::<CaseLabel>(ADMIN, with(id, json!({"add": many})))), "E_BUDGET_EXCEEDED");
    assert_eq!(office.node.call(LabelList::new()).unwrap().items.len(), 2);
    assert!(office.node.call_as("clerk@example.com", LabelList::new()).unwrap().items.is_empty());
}

#[test]
fn a_field_takes_only_what_its_mailbox_declares() {
    let office = with_fields();
    let filed = office.deliver("a");
    let set = |field: &str, value| {
        office.attempt::<CaseSet>(ANA, json!({"id": filed.case_id, "field": field, "value": value}))
    };
    for (field, value) in [
        ("priority", "whenever"),
        ("sum", "1.5"),
        ("sum", "99999999999999999"),
        ("due", "2026-02-30"),
        ("due", "20260203"),
    ] {
        assert_eq!(code(set(field, json!(value))), "E_BAD_VALUE", "{value}");
    }
    assert!(set("priorty", json!("low")).unwrap_err().into_refusal().fix.starts_with("Did you mean `priority`?"));
    for (field, value) in [
        ("PRIORITY", json!("urgent")),
        ("order", json!(7)),
        ("sum", json!(" -3")),
        ("due", json!("2026-02-03")),
        ("due", json!(null)),
    ] {
        set(field, value).unwrap();
    }
    assert_eq!(json!(office.case(&filed).fields), json!({"priority": "Urgent", "order": "7", "sum": -3}));
}

#[test]
fn notes_titles_fields_and_reasons_are_content() {
    let office = with_fields();
    office.publish(&butler([draft("Thanks."), propose()]));
    let id = office.deliver("a").case_id;
    office.call::<CaseNote>(json!({"id": id, "text": "marzipan 1"}));
    office.call::<TaskAdd>(json!({"caseId": id, "title": "marzipan 2"}));
    office.call::<CaseSet>(json!({"id": id, "field": "order", "value": "marzipan 3"}));
    office.call::<SendCancel>(json!({"ids": [office.last_send().send.id], "reason": "marzipan 4"}));
    office.call::<CaseQuarantine>(json!({"id": id, "reason": "marzipan 5"}));
    office.work();
    office.revoke(BEN, "mailbox.content.read", HELP);
    let seen_by = |user| {
        json!([
            office.node.call_as(user, CaseShow::new(id)).unwrap(),
            office.node.call_as(user, TaskList::new()).unwrap()
        ])
        .to_string()
    };
    assert!((1..=5).all(|number| seen_by(ANA).contains(&format!("marzipan {number}"))));
    assert!(
        seen_by(BEN).contains("task_added")
            && !seen_by(BEN).contains("marzipan")
            && !office.stored_text().contains("marzipan")
    );
}

#[test]
fn a_persons_message_brings_a_case_back_unless_it_is_in_quarantine() {
    let office = Office::replying();
    let [archived, snoozed, spam] = ["a", "b", "c"].map(|key| office.deliver(key));
    office.node.call(CaseArchive::new(archived.case_id)).unwrap();
    office.call::<CaseSnooze>(json!({"id": snoozed.case_id, "until": "3d"}));
    office.node.call(CaseQuarantine::new(spam.case_id)).unwrap();
    assert_eq!(standing(&office.last_send().send), "cancelled: case_quarantined");
    office.receive("a", "In-Reply-To: <a@example.org>\nAuto-Submitted: auto-replied\n", "Away");
    let lists = || {
        [json!({}), json!({"folder": "archive"}), json!({"snoozed": true}), json!({"folder": "quarantine"})]
            .map(|filter| office.numbers(filter))
    };
    assert_eq!(lists(), [vec![], vec![1], vec![2], vec![3]]);

    assert_eq!(["a", "b", "c"].map(|key| office.follow_up(key).runs.len()), [1, 1, 0]);
    assert_eq!(lists(), [vec![2, 1], vec![], vec![], vec![3]]);
    office.node.call(CaseRestore::new(spam.case_id)).unwrap();
    assert_eq!(office.timeline(&spam), "received send_sealed quarantined send_cancelled received restored");
}

#[test]
fn a_run_that_wakes_on_a_case_in_quarantine_sends_nothing() {
    let office = Office::running([wait(60), draft("Still there?"), propose()]);
    let filed = office.deliver("a");
    office.node.call(CaseQuarantine::new(filed.case_id)).unwrap();
    office.after(HOUR);
    assert_eq!(standing(&office.run(&filed).run), "refused: case_quarantined");
}

#[test]
fn a_snooze_ends_at_its_latest_time_in_the_nodes_zone() {
    let office = Office::new();
    office.config("time_zone", "Europe/Berlin");
    let id = office.deliver("a").case_id;
    let snooze = |until: &str| office.attempt::<CaseSnooze>(ANA, json!({"id": id, "until": until}));
    assert_eq!(["soon", "2026-03-01"].map(|until| code(snooze(until))), ["E_BAD_TIME"; 2]);
    let ends = ["1h", "2026-03-02 14:00", "2026-03-02T14:00:00Z", "2026-03-03"]
        .map(|until| snooze(until).unwrap().snoozed_until.unwrap());
    assert_eq!(ends, ["2026-03-02T11:00:00Z", "2026-03-02T13:00:00Z", "2026-03-02T14:00:00Z", "2026-03-02T23:00:00Z"]);
    office.after(12 * HOUR);
    assert!(office.numbers(json!({})).is_empty());
    office.after(HOUR);
    assert_eq!(office.numbers(json!({})), [1]);
}

#[test]
fn only_a_persons_message_to_the_requester_changes_whose_turn_it_is() {
    let office = Office::replying().unattended();
    let filed = office.deliver("mira");
    let turn = || office.case(&filed).case.waiting_on.to_string();
    office.work();
    office.compose(json!({"caseId": filed.case_id, "to": ["supplier@example.net"]}));
    assert_eq!(turn(), "us");
    office.compose(json!({"caseId": filed.case_id}));
    assert_eq!(turn(), "them");
    office.decide::<SendCancel>(ANA).unwrap();
    assert_eq!(turn(), "us");
    office.node.call(CaseRequester::new(filed.case_id, "supplier@example.net")).unwrap();
    assert!(turn() == "them" && office.case(&filed).answered);
}

#[test]
fn lists_filter_and_sort_across_pages() {
    let office = Office::new();
    let cases = ["a", "b", "c", "d", "e"].map(|key| {
        office.clock.advance(MINUTE);
        office.deliver(key).case_id
    });
    office.clock.advance(MINUTE);
    office.compose(json!({"caseId": cases[1], "to": ["b@example.org"]}));
    office.clock.advance(MINUTE);
    office.follow_up("a");
    office.call::<CaseAssign>(json!({"id": cases[2], "assignee": ANA}));
    for id in [cases[0], cases[2], cases[3]] {
        office.call::<CaseLabel>(json!({"id": id, "add": ["vip"]}));
    }
    let expected: [(_, &[u64]); 7] = [
        (json!({"order": "activity"}), &[1, 2, 5, 4, 3]),
        (json!({"label": "VIP"}), &[4, 3, 1]),
        (json!({"label": "vip", "order": "activity", "unassigned": true}), &[1, 4]),
        (json!({"waitingOn": "them"}), &[2]),
        (json!({"waitingOn": "us", "order": "activity"}), &[1, 5, 4, 3]),
        (json!({"assignee": ANA, "order": "activity"}), &[3]),
        (json!({"assignee": ANA, "unassigned": true}), &[]),
    ];
    expected.into_iter().for_each(|(filter, numbers)| assert_eq!(office.numbers(filter.clone()), numbers, "{filter}"));
}

#[test]
fn whoever_is_away_is_skipped_and_freed_of_a_case_that_needs_them() {
    let office = Office::running([assign("${org.team}")]);
    office.org("team", json!([ANA, BEN]));
    let holder = |filed| office.case(&filed).case.assignee;
    assert_eq!(holder(office.deliver("a")).unwrap(), ANA);
    assert_eq!(code(office.node.call_as(BEN, UserAway::new(ANA))), "E_NOT_AN_ADMINISTRATOR");
    assert!(office.attempt::<UserAway>(ANA, json!({"email": ANA, "until": "2d"})).unwrap().away);
    assert_eq!(
        [office.deliver("b"), office.deliver("c"), office.follow_up("a")].map(|filed| holder(filed).unwrap()),
        [BEN; 3]
    );
    office.node.call(UserAway::new(BEN)).unwrap();
    let unheld = office.deliver("d");
    assert_eq!((standing(&unheld.runs[0]), holder(unheld)), ("finished".into(), None));
    office.clock.advance(3 * DAY);
    assert_eq!(holder(office.deliver("e")).unwrap(), ANA);
}

#[test]
fn each_user_hears_of_what_they_chose_and_nothing_of_the_mail() {
    let office = Office::running([bind("x", "${org.unset}")]);
    office.config("notify_from", "mailda@example.com");
    office.attempt::<UserNotices>(BEN, json!({"on": ["unassigned", "failed_run"], "off": ["mention"]})).unwrap();
    let digests = || {
        office.after(HOUR);
        let lines = |mail: mailda::Outgoing| {
            let text = String::from_utf8(mail.message).unwrap().replace("=\r\n", "");
            assert!(!text.contains("marzipan") && !text.contains("Quote"));
            Vec::from_iter(
                text.lines()
                    .filter(|line| line.ends_with(':'))
                    .map(|line| format!("{} {line}", &mail.recipients[0][..3])),
            )
        };
        let mut all = Vec::from_iter(office.post.offered.lock().drain(..).flat_map(lines));
        all.sort();
        all
    };
    let id = office.deliver("a").case_id;
    assert_eq!(
        digests(),
        ["ben A run of `test` ended failed:", "ben Case 1 in help@example.com has new mail, and nobody holds it:"]
    );

    office.node.call(ButlerPause::new("test")).unwrap();
    office.node.call_as(ANA, CaseAssign::new(id)).unwrap();
    office.follow_up("a");
    let noted = office.call::<CaseNote>(
        json!({"id": id, "text": "marzipan (@Ana@example.com, @ben@example.com.) @x@example.com admin@example.com"}),
    );
    assert_eq!(noted.mentioned, [ANA, BEN]);
    let tasks =
        ["2h", "2h"].map(|due| office.call::<TaskAdd>(json!({"caseId": id, "title": "marzipan", "due": due})).id);
    assert_eq!(
        digests(),
        [
            "ana Case 1 in help@example.com has a new message for you:",
            "ana Case 1 in help@example.com has a note that names you:"
        ]
    );
    office.node.call(TaskDone::new(tasks[0])).unwrap();
    assert_eq!(digests(), ["ana A task of case 1 in help@example.com is due:"]);
    assert_eq!(office.node.call(TaskList::new()).unwrap().items.len(), 1);

    office.call::<TaskAdd>(json!({"caseId": id, "title": "marzipan", "due": "1h", "assignee": ANA}));
    office.attempt::<UserAway>(ANA, json!({"email": ANA, "until": "2d"})).unwrap();
    let to_ben = "ben A task of case 1 in help@example.com is due:".to_string();
    assert!(digests().contains(&to_ben));
    office.node.call(UserBack::new(ANA)).unwrap();
    office.call::<TaskAdd>(json!({"caseId": id, "title": "marzipan", "due": "1h", "assignee": ANA}));
    office.revoke(ANA, "send.propose", HELP);
    assert!(digests().contains(&to_ben));
}

#[test]
fn a_terminal_gets_no_escape_from_a_note_a_title_or_a_subject() {
    let office = with_fields();
    let (id, text) = (
        office.receive("a", "Subject: =?utf-8?Q?=1B[2Jwalnut?=\n", "walnut \u{1b}[2J").case_id,
        "walnut \u{1b}]0;x\u{7}\u{202e}",
    );
    office.call::<CaseNote>(json!({"id": id, "text": text}));
    office.call::<TaskAdd>(json!({"caseId": id, "title": text}));
    office.call::<CaseSet>(json!({"id": id, "field": "order", "value": text}));
    office.work();
    for command in ["case show 1", "case list", "task list", "search walnut", "report --by field:order"] {
        let out = office.mailda(command).out;
        assert!(out.contains("walnut") && !out.contains(['\u{1b}', '\u{7}', '\u{202e}']), "{command}: {out}");
    }
}
