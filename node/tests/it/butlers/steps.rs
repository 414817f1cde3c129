//! `mailda/v2` as an author writes it: steps, expressions, and the nodes that work a case.

use crate::support::*;
use mailda::{
    Format,
    contract::{Folder, RunState, request::*},
};
use serde_json::{Value, json};

fn on_mail(steps: Value) -> Value {
    rule("test", json!({}), steps)
}

#[test]
fn operators_and_functions_evaluate_as_the_manual_says() {
    let office = Office::new();
    office.org(
        "v",
        json!({"list": ["Straße", "b"], "owners": {"Example.ORG": "ana"}, "none": null, "big": (1_i64 << 53) - 1}),
    );
    let rows = [
        ("1 + 2 * 3 - 4", "3"),
        ("org.v.none ?? 1 + 1", "2"),
        ("org.v.big * org.v.big", "fails"),
        ("'b' in org.v.list and 'c' not in org.v.list", "true"),
        (
            "[org.v.list[1], org.v.list[2], org.v.owners[domain(event.from)], org.v.owners[org.v.none]]",
            r#"["b", null, "ana", null]"#,
        ),
        (
            "[lower(org.v.none), upper('ß'), trim(' a '), truncate('äöü', 2), replace('a-a', 'a', 'bb')]",
            r#"[null, "SS", "a", "äö", "bb-bb"]"#,
        ),
        (
            "[length('äö'), length(split('a,,b', ',')), join(['a', 1], '+'), number(' 12 '), number('1e3'), \
             domain('x')]",
            r#"[2, 3, "a+1", 12, null, null]"#,
        ),
        ("[capture('a #12', '#([0-9]+)'), capture('a12', '[0-9]+'), capture('a', 'b')]", r#"["12", "12", null]"#),
        (
            "[any([1, 2], it > 1), all([1, 2], it > 1), length(filter([1, 2, 3], it > 1)), one_of('B', org.v.list)]",
            r#"[true, false, 2, "b"]"#,
        ),
        (
            "[event.headers['X-Team'], event.headers.x_team, event.headers['absent'], event.case.fields.absent]",
            r#"["red", "red", null, null]"#,
        ),
        (
            "[event.new_text, (event.case.number > 0), event.is_requester, event.delivered_to]",
            r#"["New.", true, true, "help@example.com"]"#,
        ),
    ];
    for (formula, wanted) in rows {
        office.publish(&on_mail(json!([{"transform": {"as": "x", "value": format!("${{{formula}}}")}}])));
        let mut run =
            office.run(&office.receive("mira", "X-Team: red\n", "New.\n\nOn Mon, 2 Mar 2026, Ana wrote:\n> Old."));
        assert_eq!(
            run.steps.remove(0).outcome.map_or("fails".into(), |outcome| outcome.replace("bound: ", "")),
            wanted,
            "{formula}"
        );
    }
}

#[test]
fn an_ordinary_pattern_over_an_ordinary_message_fits_the_work_limit() {
    let office =
        Office::ruled_by(&[on_mail(json!([{"case.note": "${capture(event.text, 'Order(.{0,200})') ?? 'none'}"}]))]);
    assert_eq!(office.notes(&office.receive("mira", "", &("Some words here.\n".repeat(6000) + "Order 7"))), ["7"]);
}

#[test]
fn a_finding_points_at_the_step_as_it_was_written() {
    let head = format!("{:#}", on_mail(json!([{"label": "x"}])));
    let head = serde_json::from_str::<Value>(&head).unwrap();
    let head: String =
        ["apiVersion", "kind", "metadata", "capabilities"].map(|key| format!("{key}: {}\n", head[key])).concat();
    let rows = [
        (
            "",
            "- label: x\n- if: event.is_spam\n  then:\n    - reply: Hello ${event.nmae}",
            "E_BUTLER_EXPR_UNRESOLVED",
            "nmae",
        ),
        ("", "- label: {add: [a, '${lowr(org.x)}']}", "E_BUTLER_EXPR_SYNTAX", "lowr"),
        ("", "- case.upsert: {fields: {a: x, b: '${event.to}'}}", "E_BUTLER_EXPR_TYPE", "event.to"),
        ("", "- label: x\n- lable: x", "E_BUTLER_MALFORMED", "lable"),
        ("", "- label: ${event.label}", "E_BUTLER_EXPR_UNRESOLVED", "label"),
        ("", "- switch: event.case.state\n  cases: {opne: [archive]}", "W_BUTLER_NEVER_EQUAL", "opne"),
        (
            "",
            "- switch: domain(event.from) ?? 'x'\n  cases: {a: [archive]}\n\
             - switch: lower(event.subject)\n  cases: {Hi: [archive]}",
            "W_BUTLER_NEVER_EQUAL",
            "Hi",
        ),
        (", when: \"'VIP' in event.case.labels\"", "- archive", "W_BUTLER_NEVER_EQUAL", "'VIP'"),
        (", when: event.is_nwe_case", "- archive", "E_BUTLER_EXPR_UNRESOLVED", "is_nwe_case"),
    ];
    for (when, steps, code, text) in rows {
        let source = format!("{head}trigger: {{event: mail.received, mailbox: {HELP}{when}}}\nsteps:\n{steps}\n");
        let report = mailda::check(&source, Format::Yaml);
        let [finding] = report.findings() else { panic!("{steps}: {:?}", report.findings()) };
        let at: String =
            source.lines().nth(finding.line.unwrap() - 1).unwrap().chars().skip(finding.column.unwrap() - 1).collect();
        assert!(finding.code == code && at.starts_with(text), "{steps}: {finding:?}");
    }
}

#[test]
fn a_butler_of_many_steps_is_checked_with_a_finding_for_each_breach() {
    let carry =
        (0..3000).map(|n| json!({"transform": {"as": format!("v{}", n + 1), "value": format!("${{steps.v{n}}}")}}));
    let first = json!({"transform": {"as": "v0", "value": "${event.subject}"}});
    let steps = [first].into_iter().chain(carry).chain(vec![json!({"label": "${steps.v3000}"}); 2000]).collect();
    let report = mailda::check(&on_mail(steps).to_string(), Format::Json);
    assert_eq!(report.findings().len(), 2000);
    assert!(report.findings().iter().all(|finding| finding.why.len() < 1000));
}

#[test]
fn each_node_does_what_the_persons_command_does() {
    let office =
        Office::new().with_profile(json!({"fields": {"order": {"type": "integer"}, "kept": {"type": "text"}}}));
    let template = document(
        "Template",
        "t",
        json!({"mailboxes": [HELP], "params": ["who"], "body": "Dear ${params.who}: ${event.new_text}"}),
    );
    let steps = json!([
        {"label": {"add": ["A", "${['b', 'c']}", "${null}"], "remove": []}},
        {"label": {"remove": "b"}},
        {"case.upsert": {"fields": {"order": "${capture(event.text, '[0-9]+')}", "kept": "x"}}},
        {"case.upsert": {"fields": {"kept": "${null}"}}},
        {"case.note": {"text": "@ben@example.com ${event.text}", "notify": ANA}},
        {"case.task": {"title": "${event.text}", "assignee": ANA, "due": "2d"}},
        {"reply": {"template": "t", "with": {"who": "friend"}}},
        "archive",
    ]);
    office.apply(&[template, on_mail(steps)]);
    let filed = office.receive("mira", "Subject: Hi\n", &format!("Order 4711 ${{org.x}}{}", " and more".repeat(9000)));
    let (run, case) = (office.run(&filed), office.case(&filed));
    assert_eq!(
        (run.run.state, case.case.folder, json!(case.case.labels)),
        (RunState::Finished, Folder::Archive, json!(["a", "c"])),
        "{run:?}"
    );
    assert_eq!(
        (json!(case.fields), case.tasks[0].assignee.as_deref()),
        (json!({"order": 4711, "kept": "x"}), Some(ANA))
    );
    assert!(run.steps[4].outcome.as_ref().unwrap().ends_with("and told `ana@example.com`"), "{:?}", run.steps[4]);
    assert!(office.last_send().body.starts_with("Dear friend: Order 4711 ${org.x}"));
}

#[test]
fn a_value_that_does_not_suit_its_field_sets_none_of_them() {
    let office = Office::new().with_profile(json!({"fields": {"a": {"type": "text"}, "b": {"type": "integer"}}}));
    office.apply(&[on_mail(json!([{"case.upsert": {"fields": {"a": "x", "b": "${event.subject}"}}}]))]);
    let filed = office.deliver("mira");
    assert_eq!(
        (standing(&office.run(&filed).run), office.case(&filed).fields.len()),
        ("refused: E_BAD_VALUE".into(), 0)
    );
}

#[test]
fn publishing_refuses_a_template_or_a_field_that_is_not_there_and_then_keeps_them_there() {
    let office = Office::new();
    let template = |params| document("Template", "t", json!({"mailboxes": [HELP], "params": params, "body": "x"}));
    let (replies, sets) =
        (on_mail(json!([{"reply": {"template": "t"}}])), on_mail(json!([{"case.upsert": {"fields": {"a": "x"}}}])));
    let words = |documents: &[Value]| format!("{:?}", office.try_to_apply(documents).unwrap_err());
    assert!(words(&[sets]).contains("`a`") && words(std::slice::from_ref(&replies)).contains("E_NO_SUCH_TEMPLATE"));
    office.apply(&[template(json!([])), replies]);
    assert!(words(&[template(json!(["who"]))]).contains("E_BUTLER_NEEDS_IT"));
}

#[test]
fn a_literal_that_does_not_suit_its_field_is_found_at_its_step() {
    let office = Office::new().with_profile(json!({"fields": {"a": {"type": "integer"}}}));
    let sets = on_mail(json!(["archive", {"case.upsert": {"fields": {"a": "many"}}}]));
    let finding = office.try_to_apply(std::slice::from_ref(&sets)).unwrap_err().into_refusal().findings.remove(0);
    assert!(
        finding.code == "E_BAD_VALUE"
            && format!("{sets:#}").lines().nth(finding.line.unwrap() - 1).unwrap().contains("many"),
        "{finding:?}"
    );
}

#[test]
fn a_waiting_run_stops_when_its_case_is_merged_or_routed() {
    let office = Office::ruled_by(&[on_mail(
        json!([{"if": "event.from != 'kept@example.org'", "then": [{"wait": "1h"}, "case.unassign", "case.close"]}]),
    )])
    .with_billing();
    let [kept, merged, routed] = ["kept", "merged", "routed"].map(|key| office.deliver(key));
    office.call::<CaseMerge>(json!({"id": merged.case_id, "into": kept.case_id}));
    office.call::<CaseRoute>(json!({"id": routed.case_id, "mailbox": BILLING}));
    office.after(HOUR);
    let ends = [merged, routed]
        .map(|filed| office.run(&filed))
        .map(|run| format!("{} in {}", standing(&run.run), run.steps.last().unwrap().kind));
    assert_eq!(
        (ends.join(", "), standing(&office.case(&kept).case)),
        ("stopped: case_merged in wait, stopped: case_routed in wait".into(), "open".into())
    );
}

#[test]
fn a_reply_holds_up_later_steps_only_if_it_says_so() {
    for (waits, labels) in [(false, 1), (true, 0)] {
        let office = Office::ruled_by(&[on_mail(json!([{"reply": {"body": "x", "wait": waits}}, {"label": "after"}]))]);
        let filed = office.deliver("mira");
        assert_eq!(office.case(&filed).case.labels.len(), labels);
        office.decide::<SendRelease>(ANA).unwrap();
        office.work();
        assert_eq!(
            (office.run(&filed).run.state, office.case(&filed).case.labels.len(), office.offered().len()),
            (RunState::Finished, 1, 1)
        );
    }
}

#[test]
fn a_run_may_take_a_case_from_the_holder_that_it_saw_and_from_no_other() {
    let office = Office::ruled_by(&[on_mail(json!([{"case.assign": ANA}, {"wait": "1h"}, "case.close"]))]);
    let [left, taken] = ["left", "taken"].map(|key| office.deliver(key));
    office.call::<CaseAssign>(json!({"id": taken.case_id, "assignee": BEN, "take": true}));
    office.after(HOUR);
    assert_eq!([left, taken].map(|filed| standing(&office.run(&filed).run)), ["finished", "refused: case_held"]);
}

#[test]
fn assignment_in_turn_ignores_how_busy_people_are() {
    let office = Office::ruled_by(&[on_mail(
        json!([{"case.assign": {"assignee": format!("${{['{ANA}', '{BEN}']}}"), "by": "turn"}}]),
    )]);
    let holders = ["a", "b", "c", "d"].map(|key| {
        let case = office.case(&office.deliver(key)).case;
        office.call::<CaseClose>(json!({"id": case.id, "take": true}));
        case.assignee.unwrap()
    });
    assert_eq!(holders, [ANA, BEN, ANA, BEN]);
}

#[test]
fn a_wait_can_count_only_working_hours() {
    let office = Office::new().with_profile(json!({"hours": {"time_zone": "UTC", "weekly": {"wed": ["08:00-09:00"]}}}));
    office.apply(&[on_mail(json!([{"wait": {"for": "90m", "working": true}}]))]);
    let run = office.run(&office.deliver("a"));
    assert_eq!(run.wakes_at.unwrap(), "2026-03-11T08:30:00Z");
}

#[test]
fn another_mailboxs_fields_are_read_only_with_its_content() {
    let office = Office::new();
    office.apply(&[document("Mailbox", BILLING, json!({"members": [ADMIN], "fields": {"iban": {"type": "text"}}}))]);
    let theirs = office.node.deliver(MIRA, BILLING, letter("theirs")).unwrap().case_id;
    office.call::<CaseSet>(json!({"id": theirs, "field": "iban", "value": "secret"}));
    for (action, seen) in [("mailbox.metadata.read", "none"), ("mailbox.content.read", "secret")] {
        let mut reader = on_mail(json!([{"lookup": {"entity": "case", "entityId": theirs, "as": "it_is"}},
                {"case.note": "${steps.it_is.fields.iban ?? 'none'}"}]));
        reader["capabilities"]
            .as_array_mut()
            .unwrap()
            .push(json!({"action": action, "resource": format!("mailbox:{BILLING}")}));
        office.apply(&[reader]);
        assert_eq!(office.notes(&office.deliver(action)), [seen]);
    }
}
