//! What the console says of Butlers and their runs, and what its buttons do to them.

use crate::support::*;
use mailda::contract::{DocumentKind, request::*};
use serde_json::{Value, json};

fn labelling(name: &str, label: &str) -> Value {
    rule(name, json!({}), json!([{"label": label}]))
}

fn catch_up(office: &Office, name: &str) -> u64 {
    office.node.call(ButlerCatchUp::new(name)).unwrap().runs
}

#[test]
fn the_case_and_runs_say_why_a_butler_did_not_start() {
    let picky = rule("invoices", json!({"when": "event.subject icontains 'invoice'"}), json!([{"label": "x"}]));
    let office = Office::ruled_by(&[picky, labelling("tag", "seen")]);
    office.node.call(ButlerPause::new("tag")).unwrap();
    office.deliver("a");
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    for path in ["/cases/1", "/runs"] {
        let page = session
            .open(path)
            .says("invoices did not start at the time, because it starts only if the subject contains");
        page.says("tag did not start at the time, because it was paused").lacks("event.subject");
    }
}

#[test]
fn resuming_offers_to_catch_up_on_what_nobody_has_dealt_with() {
    let office = Office::ruled_by(&[rule("tag", json!({"when": "event.is_new_case"}), json!([{"label": "seen"}]))]);
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let before = office.deliver("before");
    session.open("/butler?name=tag").says("It skips the mail that arrives meanwhile").press("pause");
    office.clock.advance(HOUR);
    let [waiting, closed, taken] = ["waiting", "closed", "taken"].map(|key| office.deliver(key));
    office.follow_up("before");
    office.node.call(CaseClose::new(closed.case_id)).unwrap();
    office.call::<CaseAssign>(json!({"id": taken.case_id, "assignee": ANA}));
    assert_eq!(code(office.node.call(ButlerCatchUp::new("tag"))), "E_BUTLER_PAUSED");
    assert_eq!(code(office.attempt::<ButlerCatchUp>(ANA, json!({"name": "tag"}))), "E_NOT_AN_ADMINISTRATOR");
    session.open("/butler?name=tag").says("it has missed 1 message that").press("catch-up").says("on 1 message");
    let labels = [&before, &waiting, &closed, &taken].map(|filed| office.case(filed).case.labels.len());
    assert_eq!(labels, [1, 1, 0, 0]);
    assert_eq!((catch_up(&office, "tag"), office.node.call(RunList::new()).unwrap().items.len()), (0, 2));
}

#[test]
fn catching_up_closes_no_case_over_newer_mail() {
    let when = json!({"when": "event.is_new_case"});
    let closing = rule("closer", json!({"event": "case.labeled"}), json!(["case.close"]));
    for desk in [
        vec![rule("tag", when.clone(), json!([{"label": "done"}, "case.close"]))],
        vec![rule("tag", when, json!([{"label": "done"}])), closing],
    ] {
        let office = Office::ruled_by(&desk);
        office.node.call(ButlerPause::new("tag")).unwrap();
        let filed = ["alone", "followed"].map(|key| office.deliver(key));
        office.follow_up("followed");
        office.node.call(ButlerResume::new("tag")).unwrap();
        assert_eq!(catch_up(&office, "tag"), 2);
        office.work();
        let cases = filed.map(|filed| office.case(&filed).case);
        assert_eq!(cases.map(|case| (case.state.as_str(), case.labels.len())), [("closed", 1), ("open", 1)]);
    }
}

#[test]
fn a_run_on_a_silence_does_not_start_over_once_the_silence_is_broken() {
    let closer = |steps| rule("closer", json!({"event": "case.idle", "waitingOn": "us", "for": "1h"}), steps);
    let office = Office::new();
    office.publish(&closer(json!([{"case.assign": "nobody@example.com"}, "case.close"])));
    let filed = office.deliver("a");
    office.after(HOUR);
    let run = office.node.call(RunList::new()).unwrap().items[0].id;
    office.apply(&[closer(json!(["case.close"]))]);
    office.follow_up("a");
    assert_eq!(code(office.node.call(RunRestart::new(run))), "E_RUN_STATE");
    assert_eq!(office.case(&filed).case.state.as_str(), "open");
}

#[test]
fn catching_up_gives_way_to_an_earlier_butler_that_missed_the_same_mail() {
    let first = json!({"priority": 1, "when": "event.from == 'lawyer@example.org'"});
    let legal = rule("legal", first, json!([{"label": "legal"}, {"stop": {"handled": true}}]));
    let office = Office::ruled_by(&[legal, labelling("tag", "seen")]);
    for name in ["legal", "tag"] {
        office.node.call(ButlerPause::new(name)).unwrap();
    }
    let filed = ["lawyer", "other"].map(|key| office.deliver(key));
    for name in ["legal", "tag"] {
        office.node.call(ButlerResume::new(name)).unwrap();
    }
    assert_eq!(["tag", "legal", "tag"].map(|name| catch_up(&office, name)), [1, 1, 0]);
    assert_eq!(filed.map(|filed| office.case(&filed).case.labels), [["legal"], ["seen"]]);
}

#[test]
fn a_reply_that_is_made_late_waits_for_a_person_and_an_earlier_pause_stays_skipped() {
    let office = Office::replying().unattended();
    for key in ["skipped", "missed"] {
        office.clock.advance(HOUR);
        office.node.call(ButlerPause::new("test")).unwrap();
        office.deliver(key);
        office.node.call(ButlerResume::new("test")).unwrap();
    }
    assert_eq!(catch_up(&office, "test"), 1);
    office.after(HOUR);
    let send = office.last_send().send;
    assert_eq!((send.to.concat().as_str(), send.state.as_str()), ("missed@example.org", "awaiting"));
    assert!(office.offered().is_empty());
}

#[test]
fn a_retired_butler_opens_edits_and_comes_back_and_only_the_live_version_is_live() {
    let office = Office::ruled_by(&[labelling("tag", "first")]);
    office.apply(&[labelling("tag", "second")]);
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    session.open("/butler?name=tag&version=1").says("Old version This is version 1").lacks("Live");
    office.node.call(DocumentRetire::new(DocumentKind::Butler, "tag")).unwrap();
    assert!(session.open("/admin/edit?kind=butler&name=tag").says("It is retired").value("source").contains("second"));
    assert_eq!(session.open("/admin/edit?kind=butler&name=nobody").status, 404);
    let page = session.open("/butler?name=tag").says("Retired This is version 2").lacks("Live");
    page.press("rollback:1").says("is live");
    assert_eq!(office.case(&office.deliver("a")).case.labels, ["first"]);
}

#[test]
fn a_butler_that_starts_is_not_said_to_be_unable_to_and_rights_that_mend_nothing_are_not_praised() {
    let steps = json!([{"label": "seen"}, {"case.assign": "nobody@example.com"}]);
    let office = Office::new();
    office.publish(&rule("route", json!({}), steps));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = session.open("/butler?name=route").says("May stop half-way").lacks("Cannot run");
    assert!(page.verbs("adopt").is_empty());
    assert_eq!(office.case(&office.deliver("a")).case.labels, ["seen"]);
    office.revoke("route", "mailbox.content.read", HELP);
    let page = session.open("/butler?name=route").says("Cannot run").press("adopt");
    page.says("still lacks something else").lacks("It has been given its rights");
}

#[test]
fn a_corrected_butler_starts_over_once_and_a_retry_names_its_version() {
    let assigning = |name: &str| rule("route", json!({}), json!([{"case.assign": name}]));
    let office = Office::new();
    office.publish(&assigning("nobody@example.com"));
    let filed = office.deliver("a");
    let run = filed.runs[0].id;
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = || session.open(&format!("/runs/{run}"));
    let words = page().says("Try it again").says("Give the case to nobody@example.com It got no further").text;
    assert!(!words.split_once("for the rule’s author").unwrap().0.contains("s1"), "{words}");
    assert_eq!(code(office.node.call(RunRestart::new(run))), "E_RUN_STATE");
    office.apply(&[assigning(BEN)]);
    let choice = page().lacks("Try it again").says("Try again with version 1").says("Start over with version 2");
    choice.press("restart").says("Version 2 started");
    assert_eq!(office.case(&filed).case.assignee.as_deref(), Some(BEN));
    choice.press("restart").says("has started on this already");
}

#[test]
fn a_draft_is_discarded_only_after_a_question_and_never_passes_for_the_live_text() {
    let office = Office::ruled_by(&[labelling("tag", "live")]);
    office.call::<ButlerDraft>(json!({"source": labelling("tag", "abandoned").to_string(), "sourceFormat": "json"}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    for path in ["/admin/edit?kind=butler&name=tag", "/admin/rule?name=tag"] {
        session.open(path).says("This is a draft that was saved earlier, and not version 1");
    }
    let page = session.open("/butler?name=tag&version=draft");
    page.says("Discard the draft It cannot be brought back. Yes, discard it").press("discard");
    assert!(session.open("/admin/edit?kind=butler&name=tag").lacks("a draft that").value("source").contains("live"));
}

#[test]
fn checking_a_text_finds_who_is_meant_and_the_editor_completes() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let path = "/admin/edit?kind=butler";
    let check = |step: Value| {
        let source = rule("route", json!({}), json!([step])).to_string();
        session.open(path).says("The manual").typing("source", &source).press("check")
    };
    check(json!({"case.assign": "Ben"})).lacks("It has no mistakes").says(&format!("Did you mean {BEN}"));
    check(json!({"assign": BEN})).says("Did you mean case.assign ?").lacks("case.snooze");
    check(json!({"reply": "Hello"})).lacks("It has no mistakes").says("can fail");
    check(json!({"label": "seen"})).says("It has no mistakes");
    let before = "apiVersion: mailda/v2\nkind: Butler\ntrigger:\n  event: mail.received\n  when: é == event.is_sp";
    let form = encoded([("do", "complete"), ("before", before), ("after", "\n")]);
    let answer: Value =
        serde_json::from_str(&session.post(path, ("Sec-Fetch-Site", "same-origin"), &form).body).unwrap();
    assert_eq!(answer["typed"], "is_sp");
    assert!(answer["items"].as_array().unwrap().iter().any(|item| item["label"] == "is_spam"), "{answer}");
    session.open("/admin/manual?page=language").says("case.assign");
}

#[test]
fn a_held_reply_a_stop_and_a_trial_are_told_without_jargon() {
    let replying = rule("thank", json!({}), json!([{"reply": "Thanks"}, {"stop": {"handled": true}}]));
    let office = Office::ruled_by(&[labelling("tag", "seen"), replying]);
    office.policy("at-once", json!({"actor": "thank"}), "unattended", None);
    office.node.call(ButlerPause::new("tag")).unwrap();
    office.catch_up_with_today();
    office.deliver("a");
    office.node.call(ButlerDraft::new(labelling("other", "new").to_string())).unwrap();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let case = session.open("/cases/1").says("was paused or went wrong on this message").says("thank Finished");
    case.lacks("Butler").lacks("unattended");
    let trial = session.open("/butler?name=other").press("backtest");
    trial.says("It does its steps. The case is open. The case is labelled new. No reply.");
}
