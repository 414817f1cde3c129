//! A run that is in doubt sends nothing and changes nothing outside the Node until a person lets it.

use crate::support::*;
use mailda::{
    Node,
    contract::{request::*, response::Approval},
};
use serde_json::{Value, json};

const WAITS: &str = "awaiting: butler_release_required";

/// The Butler `test` may reply unattended.
fn desk(site: &TestSite, rules: &[Value]) -> Office {
    let office = Office::ruled_by(&[&[shop(&site.url)], rules].concat());
    office.policy("test", json!({"actor": "test"}), "unattended", None);
    office
}

fn site() -> TestSite {
    TestSite::answering(&[(200, "{}")])
}

fn answering_and_paying() -> Value {
    rule("test", json!({}), json!([{"reply": "Thanks"}, refund("7"), {"label": "paid"}]))
}

fn guard(steps: Value) -> Value {
    rule("guard", json!({"priority": 1, "when": "event.text contains 'lawyer'"}), steps)
}

fn pending(office: &Office) -> Vec<Approval> {
    office.node.call(ApprovalList::new()).unwrap().items
}

fn assert_all_waits(office: &Office, site: &TestSite, calls: usize, why: &str) {
    let send = office.last_send();
    assert_eq!((standing(&send.send), site.count()), (WAITS.into(), calls));
    assert!(send.warning.unwrap().contains(why) && pending(office)[0].title.contains(why));
}

#[test]
fn whatever_keeps_a_guard_from_acting_makes_later_butlers_wait() {
    let stop = json!({"stop": {"reason": "legal", "handled": true}});
    type Mishap = fn(&Office);
    let rows: [(Value, Mishap); 4] = [
        (json!([{"case.assign": ANA}, stop]), |office| office.revoke(ANA, "send.propose", HELP)),
        (json!([{"case.note": "${event.headers.absent}"}, stop]), |_| ()),
        (json!([stop]), |office| drop(office.node.call(ButlerPause::new("guard")).unwrap())),
        (json!([stop]), |office| office.revoke("guard", "mailbox.content.read", HELP)),
    ];
    for (steps, mishap) in rows {
        let site = site();
        let office = desk(&site, &[guard(steps), answering_and_paying()]);
        mishap(&office);
        office.receive("mira", "", "My lawyer will write");
        office.work();
        assert_all_waits(&office, &site, 0, "An earlier Butler, `guard`,");
    }
}

#[test]
fn lists_and_the_case_say_which_butler_a_reply_waits_on() {
    let office =
        desk(&site(), &[guard(json!([{"label": "legal"}])), rule("test", json!({}), json!([{"reply": "Hi"}]))]);
    office.node.call(ButlerPause::new("guard")).unwrap();
    office.receive("mira", "", "My lawyer will write");
    office.work();
    let listed = office.mailda("send list").out;
    assert!(listed.contains("earlier_butler") && listed.contains("guard"), "{listed}");
    let shown = office.mailda("case show 1").out;
    let (sends, not_started) = shown.split_once("Butlers that did not start").unwrap();
    assert!(sends.contains("earlier_butler: guard") && not_started.contains("paused"), "{shown}");
}

#[test]
fn a_paused_guard_casts_no_doubt_on_mail_that_is_not_its_business_and_nor_does_a_later_butler() {
    let site = site();
    let last = rule("last", json!({"priority": 200}), json!([{"case.note": "${event.headers.absent}"}]));
    let slow = rule("test", json!({}), json!([{"wait": "1h"}, {"reply": "Thanks"}, refund("7")]));
    let office = desk(&site, &[guard(json!([{"label": "legal"}])), slow, last]);
    office.node.call(ButlerPause::new("guard")).unwrap();
    office.deliver("mira");
    office.after(HOUR);
    assert_eq!((office.offered().len(), site.count()), (1, 1));
}

#[test]
fn doubt_reaches_a_run_that_has_started_already_and_the_runs_that_it_leads_to() {
    let site = site();
    let office = desk(
        &site,
        &[
            guard(json!([{"wait": "1h"}, {"case.note": "${event.headers.absent}"}])),
            rule("sort", json!({}), json!([{"wait": "2h"}, {"label": "refund"}])),
            rule("test", json!({"event": "case.labeled"}), json!([{"reply": "Thanks"}, refund("7")])),
        ],
    );
    office.receive("mira", "", "My lawyer will write");
    office.after(HOUR);
    office.after(HOUR);
    assert_all_waits(&office, &site, 0, "An earlier Butler, `guard`,");
}

#[test]
fn a_paused_idle_guard_makes_the_nudge_behind_it_wait() {
    let idle = |priority| json!({"event": "case.idle", "for": "1h", "waitingOn": "us", "priority": priority});
    let site = site();
    let nudge = rule("test", idle(2), json!([{"reply": "Soon"}, refund("7")]));
    let office = desk(&site, &[rule("guard", idle(1), json!([{"label": "x"}])), nudge]);
    office.node.call(ButlerPause::new("guard")).unwrap();
    office.deliver("mira");
    office.after(HOUR);
    assert_all_waits(&office, &site, 0, "An earlier Butler, `guard`,");
}

#[test]
fn mail_that_was_read_only_in_part_waits() {
    let long = format!("From: {MIRA}\n\n{}", "Hello again.\n".repeat(budgets::EMAIL_MAX_LOOKUP_TEXT_BYTES.size() / 12));
    let parts = "--b\n\nHello\n".repeat(budgets::EMAIL_MAX_MIME_PARTS.size() + 1);
    let many_parts = format!("From: {MIRA}\nContent-Type: multipart/mixed; boundary=b\n\n{parts}--b--\n");
    let subject = "a".repeat(budgets::EMAIL_MAX_SUBJECT_CHARS.size());
    let copies = "kim@example.net,\n ".repeat(budgets::EMAIL_MAX_ADDRESSES_READ.size());
    let with_header = |header| format!("From: {MIRA}\n{header}\n\nHello\n");
    let long_headers = [format!("Subject: {subject} lawyer"), format!("Cc: {copies}lawyer@example.net")];
    for raw in [long, many_parts].into_iter().chain(long_headers.map(with_header)) {
        let site = site();
        let office = desk(&site, &[answering_and_paying()]);
        office.node.deliver(MIRA, HELP, raw).unwrap();
        office.work();
        assert_all_waits(&office, &site, 0, "only a part");
    }
}

#[test]
fn mail_to_several_addresses_waits_if_a_butler_tells_them_apart() {
    let legal = "help+legal@example.com";
    let stop = json!([{"stop": {"reason": "legal", "handled": true}}]);
    let screen = rule("guard", json!({"priority": 1, "when": format!("event.delivered_to == '{legal}'")}), stop);
    let deliver = |office: &Office, key: &str, copy: &str| {
        let raw = format!("From: {MIRA}\nTo: {HELP}\nCc: {copy}\nMessage-ID: <{key}@example.org>\n\nHello\n");
        office.node.deliver(MIRA, HELP, raw).unwrap();
        office.work();
    };
    let site = site();
    let office = desk(&site, &[answering_and_paying()]);
    deliver(&office, "unscreened", legal);
    assert_eq!(site.count(), 1);
    office.apply(&[screen]);
    deliver(&office, "one", &format!("{}, kim@example.net", HELP.to_uppercase()));
    assert_eq!(site.count(), 2);
    deliver(&office, "several", legal);
    assert_all_waits(&office, &site, 2, "several of the mailbox's addresses");
}

#[test]
fn a_member_lets_the_call_that_an_agent_set_off_go_or_stops_it() {
    let site = site();
    let steps = json!([look_up(), refund("7"), {"case.note": "paid"}]);
    let office = desk(&site, &[rule("test", json!({"event": "case.labeled"}), steps)]).with_billing();
    office.grant("clerk@example.com", "mailbox.content.read", HELP);
    let token = office.scoped(ANA, "triage");
    let set_off = |key| {
        let filed = office.receive(key, "Subject: Broken\n", "7");
        let label: CaseLabel = serde_json::from_value(json!({"id": filed.case_id, "add": ["refund"]})).unwrap();
        office.node.call_with_token(&token, label).unwrap();
        office.work();
        (filed, pending(&office).remove(0))
    };
    let run = |asked: &Approval| office.node.call(RunShow::new(asked.run_id)).unwrap();

    // The GET has gone, and the POST has not.
    let (filed, asked) = set_off("a");
    assert_eq!((site.count(), json!(asked.values)), (1, json!({"number": "7", "why.text": "Broken"})));
    assert!(asked.title.contains("`shop.refund`") && asked.title.contains("An agent"));
    assert!(run(&asked).steps.last().unwrap().outcome.as_ref().unwrap().contains(asked.id.as_str()));
    assert_eq!(code(office.node.call_with_token(&token, ApprovalApprove::new(asked.id))), "E_OUT_OF_SCOPE");
    assert!(office.node.call_as("clerk@example.com", ApprovalApprove::new(asked.id)).is_err());
    office.node.call_as(ANA, ApprovalApprove::new(asked.id)).unwrap();
    office.work();
    assert_eq!((site.count(), office.notes(&filed)), (2, vec!["paid".into()]));
    assert!(run(&asked).cost_spent <= run(&asked).cost_predicted);

    let (_, denied) = set_off("b");
    office.node.call_as(ANA, ApprovalDeny::new(denied.id)).unwrap();
    let (_, lapsed) = set_off("c");
    office.pass_days(5);
    let ends = [denied, lapsed].map(|asked| standing(&run(&asked).run));
    assert_eq!((ends, site.count()), (["stopped: approval_denied", "stopped: approval_expired"].map(String::from), 4));
}

#[test]
fn a_guard_that_a_merge_stops_makes_later_butlers_wait() {
    let site = TestSite::answering(&[(503, ""), (200, "{}")]);
    let steps = json!([look_up(), {"case.assign": ANA}, {"stop": {"reason": "legal", "handled": true}}]);
    let office = desk(&site, &[guard(steps), rule("test", json!({}), json!([{"reply": "Thanks"}]))]);
    let other = office.receive("other", "Auto-Submitted: auto-generated\n", "Hello");
    let threat = office.receive("mira", "", "My lawyer will write");
    office.work();
    office.node.call(CaseMerge::new(threat.case_id, other.case_id)).unwrap();
    (0..3).for_each(|_| office.after(MINUTE));
    assert_eq!((standing(&office.last_send().send), office.offered().len()), (WAITS.into(), 0));
}

#[test]
fn what_was_unfinished_in_a_backup_is_not_done_again_without_a_person() {
    let acts = json!([{"reply": "Thanks"}, refund("7")]);
    let rows = [
        (json!({}), json!([{"wait": "1h"}, acts[0], acts[1]])),
        (json!({"event": "case.labeled"}), acts.clone()),
        (json!({"event": "case.idle", "for": "1h", "waitingOn": "us"}), acts),
    ];
    for (trigger, steps) in rows {
        let site = site();
        let office = desk(&site, &[rule("test", trigger, steps)]);
        let filed = office.deliver("mira");
        office.call::<CaseLabel>(json!({"id": filed.case_id, "add": ["refund"]}));
        let backup = tempfile::tempdir().unwrap();
        office.node.backup(&backup).unwrap();
        office.after(HOUR);
        assert_eq!((office.offered().len(), site.count()), (1, 1));

        let folder = Folder::new();
        drop(Node::restore_at(&backup, &folder.location()).unwrap());
        // A restore reads the system's clock, so the copy's must be later than that.
        office.clock.advance(std::time::UNIX_EPOCH.elapsed().unwrap());
        let copy = Office::open(folder, office.clock.clone());
        copy.node.call(ButlerResume::new("test")).unwrap();
        copy.work();
        assert_all_waits(&copy, &site, 1, "from a backup");
    }
}

#[test]
fn a_persons_waiting_send_has_a_warning_after_a_restore() {
    let office = Office::new();
    office.policy("held", json!({"actor": ADMIN}), "hold", None);
    let send = office.compose(json!({})).id;
    let copy = office.restored();
    assert_eq!(office.send(send).warning, None);
    assert!(copy.send(send).warning.unwrap().contains("may have left already"));
    assert_eq!(code(copy.attempt::<SendEdit>(ADMIN, json!({"id": send, "body": "Again"}))), "E_SEND_STATE");
}

#[test]
fn an_agents_draft_is_published_only_by_its_digest() {
    let office = Office::new();
    let draft = |word: &str| ButlerDraft::new(rule("tidy", json!({}), json!([{"label": word}])).to_string());
    let token = office.scoped(ADMIN, "draft");
    office.node.call(draft("mine")).unwrap();
    let swapped = office.node.call_with_token(&token, draft("theirs")).unwrap();
    assert_eq!(code(office.node.call(ButlerPublish::new("tidy"))), "E_BUTLER_DRAFT_UNSEEN");
    office.call::<ButlerPublish>(json!({"name": "tidy", "digest": swapped.draft.ast_sha256}));
    office.node.call_with_token(&token, draft("again")).unwrap();
    office.node.call(draft("mine")).unwrap();
    assert_eq!(office.node.call(ButlerPublish::new("tidy")).unwrap().live.version, Some(2));
}

#[test]
fn a_robot_that_writes_from_many_tags_is_one_recipient() {
    let office = Office::replying().unattended();
    let share = budgets::SEND_UNATTENDED_MAX_PER_RECIPIENT_PER_DAY.size();
    (0..share + 2).for_each(|number| drop(office.deliver(&format!("ticket+{number}"))));
    office.deliver("other+1");
    office.work();
    assert_eq!(office.offered().len(), share + 1);
}

#[test]
fn a_reply_waits_if_it_would_go_to_whoever_borrowed_the_requesters_from() {
    let office = desk(&site(), &[rule("test", json!({"event": "manual"}), json!([{"reply": "Your order"}]))]);
    let case = office.receive("mira", "Message-ID: <1@example.org>\n", "Hello").case_id;
    let answer_to = |envelope: &str| {
        office.node.deliver(envelope, HELP, format!("From: {MIRA}\nIn-Reply-To: <1@example.org>\n\nMore")).unwrap();
        office.node.call(ButlerRun::new("test", case)).unwrap();
        office.work();
        office.last_send().send
    };
    assert_eq!([MIRA, "prvs=1a=mira@example.org"].map(|envelope| standing(&answer_to(envelope))), ["sent"; 2]);
    let held = answer_to("eve@example.net");
    assert_eq!((standing(&held), held.caution.as_deref()), (WAITS.into(), Some("borrowed_from")));
}
