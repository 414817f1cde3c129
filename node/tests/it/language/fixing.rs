//! `check --fix`, and what `test` says that no test reached.

use crate::support::*;
use serde_json::json;
use std::fs;

const HEAD: &str = "# Ours.\napiVersion: mailda/v2\nkind:   Butler\nmetadata: {name: test, owner: x}   # Keep.\n";
const REST: &str = "\n# When.\ntrigger: {event: mail.received, mailbox: help@example.com}\nsteps:\n  - label: 'x'\n";
const LINES: &str = "capabilities:
  - {action: mailbox.content.read, resource: \"mailbox:help@example.com\"}
  - {action: send.propose, resource: \"mailbox:help@example.com\"}\n";

fn fixed(name: &str, text: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let ran = mailda(folder.path(), &format!("check --fix {name}"), "");
    (ran.exit, fs::read_to_string(folder.path().join(name)).unwrap())
}

#[test]
fn it_writes_the_capabilities_and_no_other_byte() {
    let olds = [
        "capabilities: []\n",
        "capabilities:\n",
        "capabilities: [\n  {action: model.use, resource: 'model:x'}, # ]\n]\n",
        "capabilities:\n- action: send.propose\n  resource: mailbox:other@example.com\n",
        LINES,
    ];
    let savings: [fn(String) -> String; 2] = [|text| text, |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    for (old, saved) in olds.iter().flat_map(|old| savings.map(|saved| (old, saved))) {
        let wanted = saved(format!("{HEAD}{LINES}{REST}"));
        assert_eq!(fixed("a.yaml", &saved(format!("{HEAD}{old}{REST}"))), (0, wanted), "{old}");
    }
    let (exit, text) = fixed("a.yaml", &format!("{HEAD}{REST}"));
    assert_eq!((exit, text.replace(LINES, "")), (0, format!("{HEAD}{REST}")));
}

#[test]
fn it_finds_every_need_in_json_and_leaves_a_butler_with_another_fault() {
    let steps = json!([look_up(), {"mail.forward": "accounts"}, {"route": BILLING}]);
    let bare = with(rule("test", json!({}), steps), json!({"capabilities": []}));
    for text in [bare.to_string(), format!("{bare:#}")] {
        let (exit, text) = fixed("a.json", &text);
        let read: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!((exit, read["capabilities"].as_array().unwrap().len()), (0, 5), "{text}");
    }
    let faulty = format!("{HEAD}capabilities: []\n{REST}  - lable: y\n");
    assert_eq!(fixed("a.yaml", &faulty), (1, faulty));
    let (exit, text) = fixed("a.yaml", &format!("{HEAD}{REST}  - case.assign: {{assignee: [a, b]}}\n"));
    assert_eq!((exit, text.matches("capabilities: []").count()), (1, 1));
}

#[test]
fn test_names_the_butlers_and_branches_that_no_test_reached() {
    let folder = tempfile::tempdir().unwrap();
    let branching = "  - if: event.subject == 'a'\n    then:\n      - label: a\n    else:\n      - label: b\n";
    let butler = format!("{HEAD}{LINES}{REST}{branching}");
    let idle = rule("idle", json!({"event": "case.closed"}), json!(["archive"]));
    let tests = "tests:\n  - name: a\n    timeline: [{mail: {subject: a}, expect: {labels: [a, x]}}]\n";
    for (name, text) in [("a.yaml", &*butler), ("idle.json", &idle.to_string()), ("a.test.yaml", tests)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    std::os::unix::fs::symlink("ana@laptop.1234", folder.path().join(".#a.yaml")).unwrap();
    let (ran, line) = (mailda(folder.path(), "test .", ""), butler.lines().count());
    let wanted = format!("No test reached:\n  idle: all of it\n  test: the branch at line {line}\n");
    assert!(ran.exit == 0 && ran.out.contains(&wanted), "{}{}", ran.out, ran.err);
}
