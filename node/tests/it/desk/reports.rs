//! Reports.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};

/// Three cases on a Monday from 10:00, answered after 1, 2 and 24 hours, and a fourth on the Tuesday.
fn a_week(profile: Value) -> Office {
    let office =
        Office::replying().with_billing().with_profile(with(json!({"fields": {"order": {"type": "text"}}}), profile));
    let [a, b, c] = ["a", "b", "c"].map(|key| office.deliver(key));
    office.clock.advance(HOUR);
    office.attempt::<SendEdit>(ANA, json!({"id": office.case(&a).sends[0].id, "body": "Mine"})).unwrap();
    office.node.call(SendRelease::new([office.case(&c).sends[0].id])).unwrap();
    office.node.call(CaseClose::new(a.case_id)).unwrap();
    office.call::<CaseLabel>(json!({"id": a.case_id, "add": ["=cmd|'/c calc'!a1", "a,\"b\""]}));
    office.call::<CaseSet>(json!({"id": b.case_id, "field": "order", "value": "+1"}));
    office.clock.advance(HOUR);
    office.compose(json!({"caseId": b.case_id, "to": ["b@example.org"]}));
    office.compose(json!({"caseId": c.case_id, "to": ["supplier@example.org"]}));
    office.clock.advance(22 * HOUR);
    office.compose(json!({"caseId": c.case_id, "to": ["c@example.org"]}));
    office.deliver("d");
    office
}

fn csv(office: &Office, request: Value) -> Vec<String> {
    office
        .call::<GetReport>(with(request, json!({"csv": true})))
        .csv
        .unwrap()
        .lines()
        .skip(1)
        // These desks have no targets and no ratings.
        .map(|line| line.trim_end_matches(",0,0,,0,,").into())
        .collect()
}

#[test]
fn a_report_counts_what_happened_in_its_period() {
    let office = a_week(json!({}));
    assert_eq!(csv(&office, json!({})), ["4,4,1,3,7200,86400,3600,3600"]);
    assert_eq!(
        csv(&office, json!({"by": "day"})),
        ["2026-03-02,3,3,1,2,7200,86400,3600,3600", "2026-03-03,1,1,0,1,,,,"]
    );
    assert_eq!(csv(&office, json!({"since": "2026-03-03"})), ["1,1,0,3,,,,"]);
    assert_eq!(csv(&office, json!({"until": "2026-03-02"})), ["3,3,1,3,7200,86400,3600,3600"]);
    assert_eq!(csv(&office, json!({"by": "butler"})), ["test,4,4,1,3,7200,86400,3600,3600,4,0,1,1,1"]);
    assert!(csv(&office, json!({"by": "assignee"}))[2].starts_with("ana@example.com,1,1,1,0,3600"));
}

#[test]
fn times_are_in_working_hours_where_a_mailbox_has_them() {
    let office = a_week(
        json!({"hours": {"time_zone": "Europe/Berlin", "weekly": {"mon": ["09:00-12:30"], "tue": ["10:00-17:00"]}}}),
    );
    assert_eq!(csv(&office, json!({})), ["4,4,1,3,5400,9000,3600,3600"]);
}

#[test]
fn no_cell_is_a_formula_and_nothing_is_counted_without_a_grant() {
    let office = a_week(json!({}));
    let labels = csv(&office, json!({"by": "label"}));
    assert!(labels[1].starts_with("'=cmd|") && labels[2].starts_with("\"a,\"\"b\"\"\",1,"), "{labels:?}");
    assert!(csv(&office, json!({"by": "field:Order"}))[1].starts_with("'+1,1,"));
    assert_eq!(code(office.attempt::<GetReport>(ANA, json!({"by": "field:colour"}))), "E_NO_SUCH_FIELD");

    office.revoke(BEN, "mailbox.content.read", HELP);
    assert!(office.attempt::<GetReport>(BEN, json!({"by": "field:order"})).unwrap().groups.is_empty());
    let outsider = office.attempt::<GetReport>("clerk@example.com", json!({"by": "label"})).unwrap();
    assert_eq!((outsider.figures.received, outsider.groups.len(), outsider.butlers.len()), (0, 0, 0));
}

#[test]
fn a_routed_or_merged_case_counts_once() {
    let office = Office::new().with_billing();
    let [a, b, c] = ["a", "b", "c"].map(|key| office.deliver(key).case_id);
    office.node.call(CaseMerge::new(a, b)).unwrap();
    office.node.call(CaseRoute::new(c, BILLING)).unwrap();
    assert_eq!(
        [json!({}), json!({"mailbox": BILLING})].map(|scope| csv(&office, scope).concat()),
        ["3,2,0,2,,,,", "0,1,0,1,,,,"]
    );
}

#[test]
fn a_report_is_by_tier_and_company_or_by_two_things_in_the_node_s_days() {
    let office = a_week(json!({"targets": {"default": {"first_answer": "90m"}}}));
    office.call::<CompanySet>(json!({"name": "=Org", "domains": ["example.org"]}));
    office.call::<CustomerSet>(json!({"address": "a@example.org", "tier": "gold"}));
    office.config("time_zone", "Pacific/Kiritimati");
    let lines = office.mailda("report --by company --by tier --csv --until 2026-03-03").out;
    let lines = Vec::from_iter(lines.lines());
    assert!(lines[0].starts_with("company,tier,received,") && lines[0].contains(",targets_met,targets_missed,"));
    assert_eq!(
        lines[1..],
        ["'=Org,,2,2,0,3,7200,86400,,,0,2,0,0,,", "'=Org,gold,1,1,1,0,3600,3600,3600,3600,1,0,100,0,,"]
    );
    let report = office.call::<GetReport>(json!({"by": "day", "thenBy": "tier"}));
    let keys = Vec::from_iter(report.groups.iter().map(|it| json!([it.key, it.then_key])));
    assert_eq!(json!(keys), json!([["2026-03-03", null], ["2026-03-03", "gold"], ["2026-03-04", null]]));
    assert_eq!((&*report.time_zone, report.figures.targets.percent), ("Pacific/Kiritimati", Some(33.3)));
    office.revoke(BEN, "mailbox.content.read", HELP);
    assert!(office.attempt::<GetReport>(BEN, json!({"by": "day", "thenBy": "tier"})).unwrap().groups.is_empty());
}

#[test]
fn a_stored_sheet_is_used_until_anything_changes_that_it_counts() {
    let office = a_week(json!({"targets": {"default": {"first_answer": "90m"}}}));
    let [a, b, d] = [1, 2, 4].map(|number| office.call::<CaseList>(json!({"number": number})).items[0].id);
    // The newest block's sheet is never stored.
    office.database().run(&format!("UPDATE cases SET number = 9000 WHERE id = '{}'", office.deliver("z").case_id));
    let all = |office: &Office| {
        ["day", "assignee", "label", "butler", "tier", "company", "field:order"]
            .map(|by| json!(office.call::<GetReport>(json!({"by": by}))))
    };
    let stored = || office.database().column("SELECT count(*) FROM report_sheets WHERE ciphertext IS NOT NULL");
    let hours = json!({"time_zone": "UTC", "weekly": {"mon": ["10:00-10:30"]}});
    let hours = json!({"fields": {"order": {"type": "text"}}, "hours": hours});
    let changes: [(&str, &dyn Fn()); 9] = [
        ("mail", &|| _ = office.follow_up("b")),
        ("a label", &|| _ = office.call::<CaseLabel>(json!({"id": b, "add": ["new"]}))),
        ("a field", &|| _ = office.call::<CaseSet>(json!({"id": a, "field": "order", "value": "7"}))),
        ("a holder", &|| _ = office.call::<CaseAssign>(json!({"id": d, "assignee": BEN}))),
        ("a send", &|| _ = office.call::<SendCancel>(json!({"ids": [office.last_send().send.id]}))),
        ("a tier", &|| _ = office.call::<CustomerSet>(json!({"address": "a@example.org", "tier": "gold"}))),
        ("a company", &|| _ = office.call::<CompanySet>(json!({"name": "Org", "domains": ["example.org"]}))),
        ("hours", &|| _ = office.apply(&[document("Mailbox", HELP, hours.clone())])),
        ("erasure", &|| _ = office.call::<CaseErase>(json!({"id": a, "yes": true}))),
    ];
    for (what, change) in changes {
        office.work();
        assert_eq!(stored(), ["1"], "before {what}");
        change();
        let at_once = all(&office);
        office.database().run("UPDATE report_sheets SET ciphertext = NULL");
        assert_eq!(at_once, all(&office), "after {what}");
    }
    office.work();
    let from_the_sheet = all(&office);
    office.call::<VaultRotate>(json!({"reencrypt": true}));
    office.database().run("DELETE FROM events WHERE kind = 'closed'");
    assert_eq!(all(&office), from_the_sheet);
}
