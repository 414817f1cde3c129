//! What expressions mean when they run, and what lint says of them before.

use crate::support::*;
use mailda::{Format, check};
use proptest::prelude::*;
use serde_json::{Value, json};

fn codes(nodes: impl IntoIterator<Item = Value>) -> String {
    let report = check(&butler(nodes).to_string(), Format::Json);
    report
        .findings()
        .iter()
        .map(|finding| finding.code.replace("E_BUTLER_", "").replace("_BUTLER", ""))
        .collect::<Vec<_>>()
        .join(" ")
}

fn guard(when: &str) -> Value {
    json!({"type": "guard", "when": when})
}

#[test]
fn templates_and_formulas_evaluate_as_the_manual_says() {
    let office = Office::new();
    office.org("v", json!({"one": 1, "text": "1", "none": null, "list": ["Straße", 2], "empty": [], "object": {}}));
    let rows = [
        ("${org.v.one}", "1"),
        (" ${org.v.one}", r#"" 1""#),
        ("$${a} $ ${true}${-2}", r#""${a} $ true-2""#),
        ("${'}' == \"}\"}", "true"),
        ("${org.v.one == org.v.text}", "false"),
        ("${org.v.list == ['Straße', 2]}", "true"),
        ("${'09:00' < '17:30' and 9 < 10 and not 2 >= 3}", "true"),
        ("${true or false and false}", "true"),
        ("${true or org.absent}", "true"),
        ("${false and org.absent}", "false"),
        ("${org.absent.deeper ?? org.v.none ?? 0 ?? 5}", "0"),
        ("${org.v.list contains 2 and not (org.v.list contains '2')}", "true"),
        ("${org.v.list icontains 'STRASSE' and 'ΟΔΟΣ' icontains 'οδος'}", "true"),
        ("${org.v.none contains 'a' or org.v.none icontains 'a' or org.v.none matches '.*'}", "false"),
        (r"${'order 42' matches '\d+$'}", "true"),
        ("${[not org.v.none, not '', not 0, not org.v.empty, not org.v.object]}", "syntax"),
        (
            "${[(not org.v.none), (not ''), (not 0), (not org.v.empty), ${not org.v.object}]}",
            "[true, true, true, true, false]",
        ),
        ("${butler.name} ${event.received_weekday} ${event.received_date}", r#""test mon 2026-03-02""#),
        ("${org.absent}", "fails"),
        ("${org.absent == null}", "fails"),
        ("${org.v.none ?? org.absent}", "fails"),
        ("a${org.v.none}", "fails"),
        ("a${org.v.list}", "fails"),
        ("${org.v.one < org.v.text}", "fails"),
        ("${org.v.one contains 1}", "fails"),
    ];
    for (number, (template, wanted)) in rows.into_iter().enumerate() {
        if wanted == "syntax" {
            assert_eq!(codes([bind("x", template)]), "EXPR_SYNTAX");
            continue;
        }
        office.publish(&butler([bind("x", template)]));
        let mut run = office.run(&office.deliver(&number.to_string()));
        let found = run.steps.remove(0).outcome.map_or("fails".into(), |outcome| outcome.replace("bound: ", ""));
        assert_eq!((&*found, run.error.is_some()), (wanted, wanted == "fails"), "{template}");
    }
}

#[test]
fn an_explanation_shows_each_not_after_what_it_negates() {
    let office = Office::running([guard("not event.is_automated and not (1 > 2 or not 'a' contains 'b') ")]);
    let step = office.run(&office.deliver("a")).steps.remove(0);
    let shown = Vec::from_iter(step.comparisons.iter().map(|compared| (&*compared.expression, compared.holds)));
    let wanted = [
        ("event.is_automated", false),
        ("not event.is_automated", true),
        ("1 > 2", false),
        ("'a' contains 'b'", false),
        ("not 'a' contains 'b'", true),
        ("not (1 > 2 or not 'a' contains 'b')", false),
    ];
    assert_eq!(shown, wanted);
}

#[test]
fn an_explanation_shows_not_in_as_one_test() {
    let when = "'c' not in ['a'] and not ('a' not in ['a']) and not ('c' in ['a'])";
    let office = Office::new();
    office.apply(&[rule("test", json!({"when": when}), json!([{"label": "x"}]))]);
    let run = office.run(&office.deliver("a"));
    let compared = Vec::from_iter(run.steps.iter().flat_map(|step| &step.comparisons));
    assert_eq!(Vec::from_iter(compared.iter().map(|it| it.holds)), [true, false, true, false, true]);
    assert!(compared[0].values.as_ref().unwrap().starts_with(r#""c" not in "#));
}

/// As it would be if an upgrade made its patterns larger than they were when it was published.
#[test]
fn a_published_version_runs_though_its_patterns_are_now_over_the_limit() {
    let pattern = format!("Quote|{}", "[xy]".repeat(2100));
    let validate = json!({"type": "validate", "value": "${event.subject}", "schema": {"pattern": pattern}});
    let grown = butler([guard(&format!("event.subject matches '{pattern}'")), validate, close()]);
    let report = check(&grown.to_string(), Format::Json);
    assert!(report.findings()[0].what.contains("source.max_pattern_bytes"));

    let office = Office::running([close()]);
    let grown = report.butler().unwrap();
    office.folder.drop_trigger("btv_frozen", "butler_versions");
    let [json, digest] = [grown.canonical(), grown.ast_sha256()].map(literal);
    office.database().run(&format!("UPDATE butler_versions SET ast_json = {json}, ast_sha256 = {digest}"));
    let run = office.run(&office.deliver("a"));
    assert!(run.error.is_none() && run.steps.len() == 3, "{run:?}");
}

#[test]
fn lint_finds_each_planted_mistake_on_its_line() {
    let source = include_str!("../../mistakes.yaml");
    let planted: Vec<_> = (1..)
        .zip(source.lines())
        .filter_map(|(line, text)| Some((Some(line), text.split_once("# expect ")?.1)))
        .collect();
    let report = check(source, Format::Yaml);
    assert_eq!(
        report.findings().iter().map(|finding| (finding.line, finding.code.as_str())).collect::<Vec<_>>(),
        planted
    );
}

#[test]
fn lint_types_formulas() {
    for (when, wanted) in [
        ("event.from == null or event.attachment_count != null", ""),
        ("org.anything.at.all > 3 and org.x contains event.to", ""),
        ("event.from_name != null and event.from_name > 'a'", ""),
        ("event.from_name > 'a'", "W_MAYBE_NULL"),
        ("event.to contains 1", "EXPR_TYPE"),
        ("event.to == 'a@example.com'", "EXPR_TYPE"),
        ("event.is_automated < true", "EXPR_TYPE"),
        ("event.to matches 'a'", "EXPR_TYPE"),
        ("event.subject.length > 3", "EXPR_UNRESOLVED"),
        ("event.subjcet ?? 'x'", "EXPR_UNRESOLVED"),
        ("steps.never ?? false", ""),
        ("steps", "EXPR_UNRESOLVED"),
        ("['Sat', 'sun'] contains event.received_weekday", "W_NEVER_EQUAL"),
        ("event.subject matches '('", "EXPR_SYNTAX"),
        (r"event.subject matches '(\w{900}){900}'", "EXPR_SYNTAX"),
        ("event.subject matches org.pattern", "EXPR_SYNTAX"),
        ("1 < 2 < 3", "EXPR_SYNTAX"),
        ("9007199254740992", "EXPR_SYNTAX"),
        (&("not ".repeat(65) + "true"), "EXPR_SYNTAX"),
        (&("true and ".repeat(5000) + "true"), ""),
    ] {
        assert_eq!(codes([guard(when)]), wanted, "{when}");
    }
}

#[test]
fn lint_follows_bindings_along_every_path() {
    let body = |node| with(node, json!({"id": "body"}));
    let map = || with(foreach("${event.to}", 2, "body"), json!({"type": "map", "collectAs": "all"}));
    for (nodes, wanted) in [
        (
            vec![foreach("${event.to}", 2, "body"), bind("y", "${steps.x}"), body(bind("x", "${steps.item}"))],
            "EXPR_UNRESOLVED",
        ),
        (vec![foreach("${event.to}", 2, "body"), bind("y", "${steps.item}"), body(bind("x", "1"))], "EXPR_UNRESOLVED"),
        (vec![foreach("${event.to}", 2, "body"), body(guard("steps.item > 3"))], "EXPR_TYPE"),
        (vec![map(), bind("y", "${steps.all}!"), body(bind("all", "1"))], "EXPR_TYPE"),
        (vec![bind("all", "stale"), map(), body(bind("other", "1"))], "MAP_COLLECTS_NOTHING"),
        (vec![map(), body(json!({"type": "stop", "reason": "x"}))], ""),
        (
            vec![
                bind("x", "${false}"),
                foreach("${event.to}", 2, "body"),
                guard("steps.x == 'a'"),
                body(bind("x", "${steps.item}")),
            ],
            "",
        ),
        (vec![bind("x", "${event.to}"), bind("x", "text"), bind("y", "${steps.x}!")], ""),
        (vec![lookup("case"), guard("steps.case.now.hour > 9")], "EXPR_UNRESOLVED"),
        (vec![lookup("case"), with(propose(), json!({"draft": "${steps.case}"}))], "EXPR_TYPE"),
        (vec![bind("x", "Hi {{ event.from_name }}, ${event.subject}")], "W_LITERAL_PATH"),
        (vec![bind("x", "Hi {org.name}")], "W_LITERAL_PATH"),
        (vec![bind("x", "$${event.from} {example.com} {event.from {}")], ""),
        (vec![wait(1), body(bind("x", "${nowhere}"))], "W_UNREACHABLE"),
        (vec![wait(1), body(bind("x", "${"))], "W_UNREACHABLE EXPR_SYNTAX"),
    ] {
        assert_eq!(codes(nodes.clone()), wanted, "{nodes:?}");
    }
}

#[test]
fn lint_refuses_schema_keywords_but_not_properties_of_the_same_name() {
    let validate = |schema| codes([json!({"type": "validate", "value": "x", "schema": schema})]);
    assert_eq!(validate(json!({"properties": {"format": {"const": {"$ref": 1}}}})), "");
    for schema in [
        json!({"$ref": "#"}),
        json!({"allOf": [{"$dynamicRef": "#"}]}),
        json!({"items": {"minLenght": 1}}),
        json!({"type": "text"}),
        json!({"$schema": "urn:other"}),
    ] {
        assert_eq!(validate(schema), "SCHEMA_KEYWORD_UNSUPPORTED");
    }
}

fn token_soup() -> impl Strategy<Value = String> {
    let token = concat!(
        r"event\.(to|from|subject)|steps\.x|org\.a|not|and|or|contains|matches|",
        r#"\?\?|==|<|[()\[\],'"{}$.-]|\$\{|1|null|é|.|"#
    );
    prop::collection::vec(token, 1..12).prop_map(|tokens| tokens.join(" ") + "\n")
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_expression_is_accepted_or_placed(text in token_soup()) {
        let source = butler([guard(&text), bind("x", &format!("${{{text}}}")), bind("y", &text)]).to_string();
        let report = check(&source, Format::Json);
        prop_assert!(report.butler().is_some() && report.findings().iter().all(|finding| finding.line.is_some()));
    }
}

#[test]
fn amounts_days_and_words_are_read_as_the_manual_says() {
    let office = Office::new();
    let rows = [
        ("[cents('1.249,90'), cents(49), cents('1.249') ?? 0]", "[124990, 4900, 0]"),
        ("[7 / 2, -7 / 2, 7 / -2, 1 + 6 / 2 * 3]", "[3, -4, -4, 10]"),
        ("1 / (event.attachment_count * 1)", "fails"),
        ("[days_between('2028-02-28', '2028-03-01T09:00'), days_between('2026-01-02', '2026-01-01')]", "[2, -1]"),
        ("[days_between('2026-02-30', '2026-03-01') ?? 9, days_between('1.2.2026', '2026-03-01') ?? 9]", "[9, 9]"),
        ("add_days(event.received_date, 30)", r#""2026-04-01""#),
        ("add_days('2026-01-01', 99999999) ?? 'none'", r#""none""#),
        ("[has_word('My LAWYER!', ['x', 'lawyer']), has_word('Straße  7', ['STRASSE 7'])]", "[true, true]"),
        ("[has_word('issue', ['sue']), has_word('ab', ['a.', '']), has_word('süß', ['s'])]", "[false, false, false]"),
        ("has_word('issue, sue', ['sue'])", "true"),
    ];
    for (formula, wanted) in rows {
        office.apply(&[rule(
            "test",
            json!({}),
            json!([{"transform": {"as": "x", "value": format!("${{{formula}}}")}}]),
        )]);
        let outcome = office.run(&office.receive("mira", "", formula)).steps.remove(0).outcome;
        assert_eq!(outcome.map_or("fails".into(), |outcome| outcome.replace("bound: ", "")), wanted, "{formula}");
    }
}
