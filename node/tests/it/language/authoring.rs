//! The offline tools, as an author uses them.

use crate::support::*;
use mailda::{Format, butler_ast};
use serde_json::{Value, json};
use std::fs;

fn folder_with_a_new_butler() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(mailda(folder.path(), "new desk", "").exit, 0);
    folder
}

#[test]
fn the_simulation_in_the_readme_prints_what_the_readme_shows() {
    let readme = fs::read_to_string(repository("README.md")).unwrap();
    let command =
        readme.lines().find_map(|line| line.strip_prefix("cargo run -- ").filter(|it| *it != "demo")).unwrap();
    let ran = mailda(&repository(""), command, "");
    assert!(ran.exit == 0 && ran.out.contains("Hello Mira Lind"), "{}", ran.err);
    for line in ran.out.lines().filter(|line| !line.contains("snd_")) {
        assert!(readme.contains(line), "{line}");
    }
    let butler = fs::read_to_string(repository("docs/examples/acknowledge.yaml")).unwrap();
    assert!(readme.contains(butler.split_once('\n').unwrap().1), "the README shows another Butler than it runs");
}

#[test]
fn the_cookbook_passes_its_tests_and_draws_no_finding() {
    let ran = mailda(&repository("docs/examples"), "test", "");
    assert_eq!(ran.exit, 0, "{}{}", ran.out, ran.err);
    let tested: Vec<_> = ran.out.lines().filter_map(|line| line.strip_suffix(".test.yaml")).collect();
    assert_eq!(tested.len(), 15);
    for folder in ["docs/v1", "docs/examples-with-services", "docs/examples-shop"] {
        let [tested, checked] = ["test", "check ."].map(|command| mailda(&repository(folder), command, ""));
        assert!(tested.exit == 0 && !checked.out.contains("warning"), "{}{}{}", tested.out, tested.err, checked.out);
    }
    for name in tested.into_iter().filter(|name| *name != "./desk") {
        assert_eq!(
            mailda(&repository("docs/examples"), &format!("check --json {name}.yaml"), "").json()["findings"],
            json!([])
        );
    }
}

#[test]
fn the_worked_example_has_its_cost_and_digest() {
    let report = mailda::check(include_str!("../../sales-enquiries.yaml"), Format::Yaml);
    let butler = report.butler().unwrap();
    assert_eq!(
        (butler.cost(), butler.ast_sha256()),
        (38, "c9a04cd1f2d16a3a09a85ea24a340d8bf79294a0080d3a326003ae3d98cba9b8")
    );
}

#[test]
fn check_reads_a_policy_and_a_test_file_by_their_own_rules() {
    let folder = folder_with_a_new_butler();
    let tests = fs::read_to_string(folder.path().join("desk.test.yaml")).unwrap();
    let policy = "apiVersion: mailda/v1\nkind: Policy\nmetadata: {name: p}\nwhen: {actor: desk}\noutcome: unattended\n";
    for (file, text, wanted) in [
        ("p.yaml", policy, Ok("a policy")),
        ("p.yaml", &policy.replace("actor", "actr"), Err(("E_POLICY_MALFORMED", 4))),
        ("p.yaml", &policy.replace("desk", ANA), Err(("E_POLICY_MALFORMED", 5))),
        ("p.test.yaml", &tests, Ok("a test file")),
        ("p.yaml", &tests, Ok("a test file")),
        ("p.test.yaml", "org: {}\ntsets: []", Err(("E_TEST_MALFORMED", 2))),
        ("p.yaml", "tests:\n- {name: a, timeline: [mail: {}]}", Err(("E_TEST_MALFORMED", 2))),
        ("p.yaml", "[]", Err(("E_BUTLER_MALFORMED", 1))),
    ] {
        fs::write(folder.path().join(file), text).unwrap();
        let [words, json] = ["", "--json"].map(|flag| mailda(folder.path(), &format!("check {file} {flag}"), ""));
        assert_eq!((words.exit, &json.json()["ok"]), (wanted.is_err().into(), &json!(wanted.is_ok())), "{text}");
        let finding = &json.json()["findings"][0];
        match wanted {
            Ok(kind) => assert!(words.out.starts_with(&format!("ok {file}: {kind}")), "{}", words.out),
            Err((code, line)) => assert_eq!((&finding["code"], &finding["line"]), (&json!(code), &json!(line))),
        }
        let as_butler = mailda(folder.path(), &format!("check {file} --ast-only --json"), "").json();
        assert_eq!(as_butler["findings"][0]["code"], "E_BUTLER_MALFORMED", "{text}");
    }
}

#[test]
fn simulate_does_not_read_a_butler_as_mail() {
    let folder = folder_with_a_new_butler();
    for files in ["desk.yaml desk.yaml desk.eml", "desk.eml desk.yaml", "desk.yaml butler.schema.json"] {
        let ran = mailda(folder.path(), &format!("simulate {files}"), "");
        assert!(ran.exit == 2 && ran.out.is_empty() && ran.err.contains("--against"), "{files}: {}", ran.err);
    }
}

#[test]
fn a_new_butler_is_for_the_mailbox_that_its_folder_describes() {
    let folder = tempfile::tempdir().unwrap();
    let mailbox = document("Mailbox", "desk@example.net", json!({"members": [ANA]}));
    fs::write(folder.path().join("mailbox.json"), mailbox.to_string()).unwrap();
    assert_eq!(["new desk", "test", "prove . --strict"].map(|command| mailda(folder.path(), command, "").exit), [0; 3]);
}

#[test]
fn a_new_butler_passes_its_tests_until_its_rule_changes() {
    let folder = folder_with_a_new_butler();
    let run = |arguments| mailda(folder.path(), arguments, "");
    assert_eq!(
        [run("test").exit, run("test desk.yaml").exit, run("new desk").exit, run("new ../x").exit],
        [0, 0, 1, 2]
    );
    let edit = |file: &str, from, to| {
        fs::write(folder.path().join(file), fs::read_to_string(folder.path().join(file)).unwrap().replace(from, to))
            .unwrap()
    };
    let checked = run("check desk.test.yaml desk.yaml");
    assert!(checked.exit == 0 && checked.err.contains("skipped desk.test.yaml"), "{}", checked.err);
    edit("desk.yaml", "Thank you", "Thanks");
    assert!(run("test").out.contains("+Thanks for writing"));
    edit("desk.yaml", "Thanks", "${event.body}");
    assert!(run("check desk.yaml").out.contains("`event` has no field `body`"));
    edit("desk.yaml", "${event.body}", "${org.thanks}");
    let unset = run("test").out;
    assert!(unset.contains("s1 → s2_draft: ") && unset.contains("`org.thanks` does not resolve"), "{unset}");
    edit("desk.yaml", "${org.thanks}", "Thank you");
    edit("desk.yaml", "event.is_new_case and not event.is_automated", "not event.is_automated");
    let failed = run("test");
    assert!(
        failed.exit == 1 && failed.out.contains("number of replies:\n           expected 0\n              found 1"),
        "{}",
        failed.out
    );
    edit("desk.yaml", "when: not event.is_automated", "when: event.is_new_case");
    assert!(run("test").out.contains("refused: automated_sender"));
    edit("desk.test.yaml", "body: |", "bdy: |");
    let misspelt = run("test").err;
    assert!(misspelt.contains("E_TEST_MALFORMED") && misspelt.contains("desk.test.yaml:21:15"), "{misspelt}");
    edit("desk.test.yaml", "bdy: |", "body: |");
    edit("desk.test.yaml", "after: 1h", "after: soon");
    let unreadable = run("test").err;
    assert!(unreadable.contains("`soon` is not a length of time") && unreadable.contains(".yaml:29:9"), "{unreadable}");
}

#[test]
fn simulate_takes_an_mbox_a_maildir_and_a_folder_and_compares_two_butlers() {
    let folder = folder_with_a_new_butler();
    let put = |path: &str, text: String| {
        fs::create_dir_all(folder.path().join(path).parent().unwrap()).unwrap();
        fs::write(folder.path().join(path), text).unwrap();
    };
    put(
        "mail/box.MBOX",
        ["a", "b", "a"].map(|key| format!("From x Mon Mar  2 10:00:00 2026\n{}\n", letter(key))).concat(),
    );
    put("mail/dir/cur/1:2,S", letter("c"));
    put("mail/dir/new/2", format!("Return-Path: <>\n{}", letter("d")));
    put("mail/dir/tmp/3", letter("e"));
    put(
        "other.json",
        butler([json!({"type": "guard", "when": "event.from == 'c@example.org'"}), wait(9999), close()]).to_string(),
    );
    let simulated = mailda(folder.path(), "simulate desk.yaml mail --against other.json --json", "").json();
    let counts: Vec<_> =
        simulated["summary"].as_array().unwrap().iter().map(|tally| tally["messages"].clone()).collect();
    let against: Vec<_> =
        simulated["messages"].as_array().unwrap().iter().map(|tried| tried["against"]["case_state"].clone()).collect();
    assert_eq!((json!(counts), json!(against)), (json!([3, 1, 1]), json!(["open", "open", null, "closed", null])));
    assert!(!folder.path().join("mailda.db").exists());
}

#[test]
fn every_report_carries_the_same_findings() {
    let report = |flags: &str| mailda(&repository("node/tests"), &format!("check mistakes.yaml {flags}"), "");
    let findings = report("--json").json();
    let sarif = report("--format sarif").json();
    let github = report("--format github").out;
    let text = report("");
    expect_test::expect_file!["../../mistakes.txt"].assert_eq(&text.out);
    assert_eq!((text.exit, github.lines().count(), report("--ast-only").exit), (1, 6, 0));
    for ((finding, result), annotation) in findings["findings"]
        .as_array()
        .unwrap()
        .iter()
        .zip(sarif["runs"][0]["results"].as_array().unwrap())
        .zip(github.lines())
    {
        let code = finding["code"].as_str().unwrap();
        let line = &finding["line"];
        assert!(result["ruleId"] == code && result["locations"][0]["physicalLocation"]["region"]["startLine"] == *line);
        assert!(annotation.starts_with(&format!("::error file=mistakes.yaml,title={code},line={line},")));
    }
}

#[test]
fn thousands_of_findings_on_one_line_print_as_a_few_screenfuls() {
    let ran = mailda(
        &repository(""),
        "check - --source-format JSON",
        butler(vec![json!({"type": "jion"}); 5000]).to_string(),
    );
    assert!(ran.out.len() < 20_000 && ran.out.contains("5000 errors and 0 warnings. 4980 are not shown"));
}

#[test]
fn each_code_has_a_page_whose_example_draws_exactly_that_code() {
    let page = fs::read_to_string(repository("node/crates/authoring/text/findings.md")).unwrap();
    expect_test::expect_file![repository("docs/findings.md")].assert_eq(&page);
    for (code, section) in page.split("\n## ").skip(1).map(|section| section.split_once('\n').unwrap()) {
        assert!(mailda(&repository(""), &format!("explain {}", code.to_lowercase()), "").out.contains(section.trim()));
        let Some((format, example)) = section.split("```").nth(1).and_then(|fenced| fenced.split_once('\n')) else {
            let is_the_prover_s = code.contains("_DESK_") || code.contains("_PROMISE_");
            assert!(is_the_prover_s || ["E_BUTLER_SCHEMA_DIVERGED", "E_VALUE_CUT_SHORT"].contains(&code), "{code}");
            continue;
        };
        let format = Format::named(format).unwrap();
        let whole = butler_ast::read_value(example, format)
            .map_or(example.into(), |keys| with(butler([json!({"id": "start", "type": "join"})]), keys).to_string());
        let drawn: std::collections::BTreeSet<_> =
            mailda::check(&whole, format).findings().iter().map(|finding| finding.code.clone()).collect();
        assert_eq!(Vec::from_iter(drawn), [code]);
    }
    let folders = ["butler-ast/src", "node/crates/language/src"].map(repository);
    for file in folders.iter().flat_map(walkdir::WalkDir::new).flatten().filter(|entry| entry.file_type().is_file()) {
        let path = file.path().display();
        let source = fs::read_to_string(file.path()).unwrap();
        for code in source.split('"').filter(|text| text.starts_with("E_BUTLER_") || text.starts_with("W_BUTLER_")) {
            assert!(page.contains(&format!("## {code}\n")), "{code} of {path} has no page");
        }
    }
}

#[test]
fn a_label_stays_text_in_every_kind_of_graph() {
    let cases = json!([{"equals": "\"]; <x-evil> %% \\\n", "next": "body"}]);
    let source = butler([json!({"type": "switch", "on": "1", "cases": cases}), with(close(), json!({"id": "body"}))])
        .to_string();
    for (format, label) in [
        ("mermaid", "#34;#93;#59; #60;x#45;evil#62; #37;#37; #92; "),
        ("dot", r#"label="\"]; <x-evil> %% \\ ""#),
        ("svg", "&quot;]; &lt;x-evil&gt;"),
    ] {
        let picture = mailda(&repository(""), &format!("graph - --format {format}"), &source).out;
        assert!(picture.contains(label) && picture.contains("case.close · 3"), "{picture}");
    }
}

/// Guards in a row, each leading on to the next, and otherwise to the node that `otherwise` numbers.
fn guards(count: usize, otherwise: impl Fn(usize) -> usize) -> String {
    let id = |index: usize| format!("g{}", index.min(count));
    let guard = |index| {
        let otherwise = id(otherwise(index));
        json!({"id": id(index), "type": "guard", "when": "true", "then": id(index + 1), "otherwise": otherwise})
    };
    let mut document = butler([with(close(), json!({"id": id(count)}))]);
    document["nodes"].as_array_mut().unwrap().extend((0..count).rev().map(guard));
    with(document, json!({"entry": id(0)})).to_string()
}

#[test]
fn a_picture_is_drawn_however_many_paths_it_has_and_refused_when_its_edges_are_too_long() {
    let draw = |source: String| mailda(&repository(""), "graph - --format svg", &source);
    assert_eq!(draw(guards(90, |index| index + 2)).out.matches("<g class=\"node\"").count(), 91);
    let long = draw(guards(90, |_| 90));
    assert!(long.exit != 0 && long.err.contains("report.max_graph_edge_rows"), "{}", long.err);
}

#[test]
fn the_published_schemas_are_fresh() {
    let pretty = |document: Value| format!("{document:#}\n");
    expect_test::expect_file![repository("docs/schemas/butler.schema.json")]
        .assert_eq(&pretty(butler_ast::json_schema()));
    expect_test::expect_file![repository("docs/schemas/openapi.json")].assert_eq(&pretty(mailda::contract::openapi()));
}
