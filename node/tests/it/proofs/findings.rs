use super::*;

fn found(desk: &[Value]) -> Vec<String> {
    prove(desk).findings.iter().map(|it| format!("{}: {}", it.finding.code, it.finding.what)).collect()
}

#[test]
fn a_rule_that_never_starts_is_named_with_what_shadows_it() {
    let late = rule("gdpr", json!({"when": "event.text contains 'my lawyer'"}), json!([{"label": "gdpr"}]));
    let never = rule("off", json!({"when": "event.attachment_count < 0"}), json!([{"label": "off"}]));
    assert_eq!(
        found(&[screened_by(LEGAL), vec![late, never]].concat()),
        [
            "W_DESK_NEVER_STARTS: `gdpr` never starts: whenever its `when` holds, `legal` has handled the event",
            "W_DESK_NEVER_STARTS: `off` never starts: no event meets its `when`",
        ]
    );
}

#[test]
fn a_branch_that_the_trigger_rules_out_is_dead() {
    let steps = json!([{"if": "event.attachment_count == 0", "then": [{"label": "bare"}]}]);
    let desk = [rule("files", json!({"when": "any(event.attachments, it.bytes > 9)"}), steps)];
    assert_eq!(found(&desk), ["W_DESK_DEAD_BRANCH: no run of `files` finds this true"]);
}

#[test]
fn each_way_to_fail_has_an_example_and_can_be_accepted() {
    let loops = json!({"foreach": "${event.attachments}", "as": "file", "maxItems": 2, "do": [{"label": "file"}]});
    let steps =
        [json!({"reply": "Hello"}), json!({"case.assign": ANA}), json!({"case.note": "${event.from_name}"}), loops];
    for step in steps {
        let mut desk = [rule("risky", json!({}), json!([step]))];
        let findings = prove(&desk).findings;
        assert!(
            matches!(&findings[..], [it] if it.finding.code == "W_DESK_CAN_FAIL" && it.example.is_some()),
            "{step}"
        );
        desk[0]["metadata"]["accept"] = json!(["W_DESK_CAN_FAIL at elsewhere"]);
        assert!(!mailda::check(&desk[0].to_string(), mailda::Format::Json).is_ok() || found(&desk).len() == 1);
        desk[0]["metadata"]["accept"] = json!([findings[0].finding.fix.rsplit('`').nth(3)]);
        assert_eq!(found(&desk), [""; 0], "{step}");
    }
}

#[test]
fn two_replies_are_found_unless_the_second_looks_first() {
    let again = |when: &str| rule("again", json!({"when": when}), json!([{"reply": "Once more."}]));
    let wanted = "W_DESK_TWO_REPLIES: one event can get two replies: `again` replies after `thanks` has";
    assert_eq!(found(&[thanks(1), again(NEW)]), [wanted]);
    let careful = again("not event.is_automated and not event.case.butler_replied");
    assert_eq!(found(&[thanks(1), careful]), [""; 0]);
}

#[test]
fn only_strict_fails_on_a_finding_and_each_format_has_its_line() {
    let folder = saved(&[promise("event.attachment_count < 0", "true")]);
    let run = |flags: &str| mailda(folder.path(), &format!("prove . {flags}"), "");
    assert_eq!((run("").exit, run("--strict").exit), (0, 1));
    assert!(run("--format github").out.contains("4.json,title=W_PROMISE_NEVER_APPLIES,line="));
    assert_eq!(run("--format sarif").json()["runs"][0]["results"][0]["ruleId"], "W_PROMISE_NEVER_APPLIES");
}

#[test]
fn a_butler_on_a_mailbox_that_the_folder_does_not_describe_is_reported() {
    let stray = thanks(100).to_string().replace(HELP, "hlep@example.com");
    assert_eq!(
        found(&[serde_json::from_str(&stray).unwrap()]),
        ["W_DESK_OTHER_MAILBOX: `thanks` listens to `hlep@example.com`, which the folder does not describe"]
    );
}

#[test]
fn a_promise_is_not_proved_without_its_desk() {
    let folder = saved(&[promise(LEGAL, UNATTENDED), thanks(100), unattended("thanks")]);
    let ran = mailda(folder.path(), "prove 4.json", "");
    assert!(ran.exit != 0 && ran.err.contains("Name the desk's folder."), "{}{}", ran.out, ran.err);
}
