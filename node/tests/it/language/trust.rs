//! A stranger's text chooses nothing.

use crate::support::*;
use mailda::Format;
use proptest::{prelude::*, test_runner::TestRunner};
use serde_json::{Value, json};
use std::cell::Cell;

fn bound(name: &str, formula: &str) -> Value {
    json!({"transform": {"as": name, "value": format!("${{{formula}}}")}})
}

fn each(list: &str, steps: Value) -> Value {
    json!({"foreach": format!("${{{list}}}"), "as": "item", "maxItems": 9, "do": steps})
}

#[test]
fn counts_records_and_loops_are_followed() {
    let label = |formula: &str| json!({"label": format!("${{{formula}}}")});
    let counting = |list| json!([bound("n", "0"), each(list, json!([bound("n", "steps.n + 1")])), label("steps.n")]);
    let mapping = |list: &str| {
        let body = [bound("all", "'x'")];
        let map = json!({"map": format!("${{{list}}}"), "as": "item", "maxItems": 9, "collectAs": "all", "do": body});
        json!([map, label("length(steps.all)")])
    };
    let rows = [
        (json!([label("event.attachment_count")]), false),
        (json!([label("event.subject == 'x'")]), false),
        (json!([label("filter(org.list, it == event.subject)")]), false),
        (counting("event.to"), false),
        (counting("org.list"), true),
        (mapping("event.to"), false),
        (mapping("org.list"), true),
        (json!([each("event.to", json!([bound("pick", "org.owners[steps.item]"), label("steps.pick")]))]), true),
        (json!([bound("a", "'x'"), each("org.list", json!([label("steps.a"), bound("a", "event.subject")]))]), false),
        (json!([bound("c", "event.case"), label("steps.c.state")]), true),
        (json!([bound("c", "event.case"), label("steps.c.fields.order")]), false),
        (json!([bound("e", "event"), bound("c", "steps.e.case"), label("steps.c['fields']['order']")]), false),
        (
            json!([bound("c", "event.case"), bound("c", "event"), bound("d", "steps.c"), label("steps.d.subject")]),
            false,
        ),
        (json!([bound("c", "[event.case][0]"), label("steps.c.fields.order ?? 'x'")]), false),
        (
            json!([{"draft": {"body": "${event.text}", "as": "d"}}, {"mail.send.propose": {"draft": "${steps.d}"}}]),
            true,
        ),
        (json!([{"draft": {"body": "x", "as": "d"}}, {"mail.send.propose": {"draft": "${steps.d.subject}"}}]), false),
        (json!([{"case.note": {"text": "x", "notify": ["a@example.com", "${event.cc}"]}}]), false),
    ];
    for (steps, is_safe) in rows {
        assert_eq!(
            drawn(&rule("test", json!({}), steps.clone())),
            if is_safe { "" } else { "UNTRUSTED_SINK" },
            "{steps}"
        );
    }
}

#[test]
fn none_of_the_eleven_can_be_given_untrusted_text() {
    let theirs = "${event.subject}";
    let call = |fields| json!({"connector.call": with(json!({"connector": "shop", "operation": "x"}), fields)});
    let rows = [
        (json!({"reply": {"body": "x", "policy": theirs}}), "MALFORMED"),
        (json!({"draft": {"body": "x", "mailboxId": theirs, "as": "x"}}), "UNTRUSTED_SINK"),
        (json!({"draft": {"body": "x", "to": theirs, "as": "x"}}), "NODE_UNKNOWN_PARAMETER"),
        (json!({"reply": {"body": "x", "cc": [theirs]}}), "NODE_MALFORMED"),
        (json!({"mail.forward": theirs}), "NODE_MALFORMED"),
        (json!({"draft": {"body": "x", "attachments": theirs, "as": "x"}}), "NODE_UNKNOWN_PARAMETER"),
        (call(json!({"url": theirs})), "NODE_UNKNOWN_PARAMETER"),
        (call(json!({"operation": theirs})), "NODE_MALFORMED"),
        (call(json!({"target": {"iban": theirs}})), "UNTRUSTED_SINK"),
        (call(json!({"secret": theirs})), "NODE_UNKNOWN_PARAMETER"),
        (json!({"llm.summarize": {"model": theirs, "input": "x", "as": "x"}}), "NODE_MALFORMED"),
        (
            json!({"llm.summarize": {"model": "small", "input": "x", "instructions": theirs, "as": "x"}}),
            "UNTRUSTED_SINK",
        ),
        (json!({"case.assign": theirs}), "UNTRUSTED_SINK"),
        (json!({"mail.forward": "undeclared"}), "CAPABILITY_NOT_DECLARED"),
    ];
    for (step, code) in rows {
        assert_eq!(drawn(&rule("test", json!({}), json!([step]))), code, "{step}");
    }
}

#[test]
fn a_breach_names_each_line_on_the_way_and_the_way_back() {
    let steps = json!([
        bound("a", "lower(event.subject)"),
        {"case.note": "x"},
        bound("b", "trim(steps.a)"),
        {"case.assign": "${steps.b}"},
    ]);
    let source = format!("{:#}", rule("test", json!({}), steps));
    let line = |text: &str| 1 + source.lines().position(|line| line.contains(text)).unwrap();
    let report = mailda::check(&source, Format::Json);
    let finding = &report.findings()[0];
    let way = format!(
        "through `event.subject` on line {}, `trim(steps.a)` on line {}.",
        line("event.subject"),
        line("steps.a")
    );
    assert!(finding.why.ends_with(&way) && finding.fix.contains("org.owners[event.subject]"), "{finding:?}");
    assert_eq!(finding.line, Some(line("steps.b")));
}

#[test]
fn a_stored_version_that_breaches_it_does_not_run() {
    let office = Office::ruled_by(&[rule("test", json!({}), json!([{"label": "x"}]))]);
    let forged = rule("test", json!({}), json!([{"label": "${event.subject}"}])).to_string();
    let forged = mailda::butler_ast::v2::check(&forged, Format::Json).unwrap();
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    let json = literal(forged.canonical());
    let digest = literal(forged.ast_sha256());
    office.database().run(&format!("UPDATE butler_versions SET ast_json = {json}, ast_sha256 = {digest}"));
    assert_eq!(standing(&office.deliver("a").runs[0]), "refused: ast_does_not_check");
}

#[test]
fn the_command_says_which_parts_of_the_mail_flow_where() {
    let steps = json!([
        bound("a", "event.new_text"),
        {"case.task": "x"},
        {"reply": "${steps.a} ${event.from ?? ''} ${event.case.number}"},
    ]);
    let reach = mailda(&repository(""), "trust - --json", rule("test", json!({}), steps).to_string()).json();
    let flows = reach["mailboxes"][0]["flows"]
        .as_array()
        .unwrap()
        .iter()
        .map(|flow| json!([flow["field"], flow["from_the_mail"]]));
    assert_eq!(
        Value::from_iter(flows),
        json!([["title", []], ["subject", ["subject"]], ["body", ["from", "new_text"]]])
    );
}

/// All that the stranger writes is made of this letter, and nothing of the author's has it.
const MARK: char = 'q';

fn one_of(texts: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::sample::select(texts).prop_map(String::from)
}

/// A formula that gives text.
fn formula() -> impl Strategy<Value = String> {
    let leaf = prop_oneof![
        4 => one_of(&["'a'", "org.word", "event.case.state", "event.mailbox_address", "event.case.folder"]),
        5 => one_of(&[
            "steps.a", "steps.b", "(steps.item ?? 'a')", "(steps.list[0] ?? 'a')",
            "(steps.it_is.subject ?? 'a')", "(steps.it_is.fields.order ?? 'a')",
        ]),
        2 => one_of(&[
            "event.subject", "event.text", "event.new_text", "event.return_path", "(event.from_name ?? 'a')",
            "(event.cc[0] ?? 'a')", "(event.reply_to ?? 'a')", "(event.headers['x-team'] ?? 'a')",
            "(event.case.fields.order ?? 'a')", "(event['subject'] ?? 'a')", "(event.delivered_to ?? 'a')",
            "(event.language ?? 'a')",
        ]),
    ];
    let forms: &[&str] = &[
        "upper(X)",
        "trim(X)",
        "replace(X, 'a', Y)",
        "join([X, Y], '')",
        "join(['a', 'a'], X)",
        "(split(X, Y)[0] ?? 'a')",
        "(capture(X, '(.+)') ?? Y)",
        "(domain(X) ?? Y)",
        "(one_of(X, ['a', 'b']) ?? 'b')",
        "(one_of(X, [Y]) ?? 'b')",
        "(org.table[X] ?? 'b')",
        "([X, Y][length(Y) * 0] ?? 'a')",
        "(filter([X], it != Y)[0] ?? 'a')",
        "(org.absent ?? X)",
        "(add_days(X, length(Y) / 2) ?? Y)",
        "(['a', X][(cents(Y) ?? days_between(X, Y) ?? 2) / 2] ?? 'a')",
        "(filter([X], not has_word(it, [Y]))[0] ?? 'a')",
    ];
    leaf.prop_recursive(2, 6, 2, move |inner| {
        (prop::sample::select(forms), inner.clone(), inner)
            .prop_map(|(form, x, y)| form.replace('X', &x).replace('Y', &y))
    })
}

fn steps() -> impl Strategy<Value = Vec<Value>> {
    let name = || one_of(&["a", "b"]);
    let step = prop_oneof![
        4 => (name(), formula()).prop_map(|(name, formula)| bound(&name, &formula)),
        2 => formula().prop_map(|formula| json!({"label": format!("${{truncate({formula}, 9)}}")})),
        1 => one_of(&["event", "event.case", "org.table", "[event][0]"]).prop_map(|record| bound("it_is", &record)),
        1 => one_of(&["message", "case"]).prop_map(|entity| json!({"lookup": {"entity": entity, "as": "it_is"}})),
    ];
    let step = step.prop_recursive(2, 8, 3, move |inner| {
        let body = || prop::collection::vec(inner.clone(), 1..3);
        prop_oneof![
            (formula(), body(), body())
                .prop_map(|(test, yes, no)| { json!({"if": format!("length({test}) > 1"), "then": yes, "else": no}) }),
            (formula(), body()).prop_map(|(item, body)| each(&format!("['a', {item}]"), json!(body))),
            (formula(), formula()).prop_map(|(item, value)| {
                let body = [bound("list", &value)];
                json!({"map": format!("${{[{item}]}}"), "as": "item", "maxItems": 1, "collectAs": "list", "do": body})
            }),
        ]
    });
    prop::collection::vec(step, 1..5)
}

/// The oracle is only a search for the mark in what was chosen.
#[test]
fn no_untrusted_mark_reaches_a_choice_of_an_accepted_butler() {
    let office = Office::new().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    office.org("word", json!("b"));
    office.org("table", json!({"qq": "a", "subject": "b"}));
    office.apply(&[rule(
        "first",
        json!({"priority": 1}),
        json!([{"case.upsert": {"fields": {"order": "${event.subject}"}}}]),
    )]);
    let mail = "From: qq <qq@qq.qq>\nReply-To: qq@qq.qq\nCc: qq@qq.qq\nSubject: qq\nX-Team: qq\n\nqq\n";
    let refused = Cell::new(0);
    let chosen = Cell::new(0);
    let verdict = TestRunner::new(seeded(400)).run(&(steps(), formula()), |(steps, last)| {
        let sink = json!({"label": format!("${{truncate({last}, 9)}}")});
        let mut candidate = rule(
            "test",
            json!({}),
            [bound("a", "'a'"), bound("b", "'b'")].into_iter().chain(steps).chain([sink]).collect(),
        );
        // So that one which comes up twice is still a new version.
        candidate["metadata"]["owner"] = mailda::runtime_ids::RunId::mint().as_str().into();
        let codes = drawn(&candidate);
        refused.set(refused.get() + u32::from(codes.contains("UNTRUSTED_SINK")));
        if codes.split(' ').all(|code| code.is_empty() || code.starts_with("W_")) {
            office.publish(&candidate);
            let labels =
                office.case(&office.node.deliver("qq@qq.qq", "help+qq@example.com", mail).unwrap()).case.labels;
            chosen.set(chosen.get() + u32::from(!labels.is_empty()));
            prop_assert!(!labels.concat().contains(MARK), "{labels:?} by {}", candidate["steps"]);
        }
        Ok(())
    });
    verdict.unwrap();
    assert!(refused.get() > 80 && chosen.get() > 80, "{refused:?} refused, and {chosen:?} chose");
}
