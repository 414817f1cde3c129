//! Running a Node from the console, with no script.

use crate::support::*;
use mailda::contract::{DocumentKind, request::*};
use serde_json::json;

#[test]
fn an_edit_replaces_no_other_butler_or_newer_draft_and_makes_no_duplicate() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let new = session.open("/admin/edit?kind=butler");
    let source = new.value("source").to_string();
    new.press("save").press("publish").says("Version 1 is live");
    new.press("save").says("There is a butler called acknowledge already");
    let edit = || session.open("/admin/edit?kind=butler&name=acknowledge");
    edit().typing("source", &source.replace("acknowledge", "other")).press("save").says("That would make a second one");
    let mine = source.replace("Hello", "Mine");
    let theirs = source.replace("Hello", "Theirs");
    let page = edit().typing("source", &mine);
    office.node.call(ButlerDraft::new(&theirs)).unwrap();
    let stopped = page.press("save").says("Somebody has changed it since you began");
    assert_eq!((stopped.status, stopped.value("source"), edit().value("source")), (409, &*mine, &*theirs));
    office.clock.advance(HOUR);
    office.deliver("a");
    stopped.press("save").press("backtest").says("Live Draft Quote a").says("Mine there");
    office.revoke("acknowledge", "send.propose", HELP);
    session.open("/butlers").says("May stop half-way");
    let run = office.deliver("b").runs[0].id;
    session.open("/runs").says("#2 Quote b");
    session.open(&format!("/runs/{run}")).press("retry").says("It went wrong again: refused");
    session.open("/butler?name=acknowledge").press("adopt").says("Live This is version 1");
}

#[test]
fn each_kind_starts_from_a_text_that_publishes_and_the_next_apply_points_an_edit_out() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    session.open("/admin/edit?kind=butler").press("save").press("publish");
    for kind in DocumentKind::ALL.iter().filter(|kind| !matches!(kind, DocumentKind::Butler | DocumentKind::Mailbox)) {
        let page = session.open(&format!("/admin/edit?kind={kind}")).press("check").says("Nothing has been saved");
        assert_eq!(page.press("save").path, "/admin/documents", "{kind}");
    }
    let mailbox = [document("Mailbox", HELP, json!({"signature": "Ours"}))];
    office.apply(&mailbox);
    let page = session
        .open(&format!("/admin/mailbox?address={HELP}"))
        .typing("signature", "A: b\n# c")
        .typing("closed_days", "30");
    assert_eq!(page.press("profile").says("Saved").value("signature"), "A: b\n# c");
    page.press("profile").says("Somebody has changed it");
    assert!(office.apply(&mailbox).items[0].changed_on_node);
}

/// Its one case has been closed for 100 days.
fn office_with_old_mail() -> Office {
    let office = Office::new();
    office.node.call(CaseClose::new(office.deliver("old").case_id)).unwrap();
    office.clock.advance(100 * DAY);
    office
}

#[test]
fn connecting_asks_before_it_fetches_history_that_would_expire() {
    let office = Office::new().with_profile(json!({"retention": {"closed_days": 30}}));
    let provider = Provider::start();
    provider.store().put("INBOX", &hosted_letter("old")).arrived_at -= 40 * DAY;
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let mut page = session.open(&format!("/admin/mailbox?address={HELP}")).typing("since", "2000-01-01");
    for name in ["imap", "smtp", "password", "caPem"] {
        page = page.typing(name, provider.request()[name].as_str().unwrap());
    }
    let asked = page.press("connect").says("Up to 1 of these messages");
    assert_eq!(office.account(), json!(null));
    asked.press("connect").says("Connected.");
}

#[test]
fn what_would_expire_at_once_is_counted_and_asked_in_a_form_that_enter_cannot_send() {
    let source = document("Mailbox", HELP, json!({"retention": {"closed_days": 73}})).to_string();
    let forms = [
        (format!("/admin/mailbox?address={HELP}"), "closed_days", "73", "profile"),
        (format!("/admin/edit?kind=mailbox&name={HELP}"), "source", &*source, "save"),
    ];
    for (path, name, typed, verb) in forms {
        let office = office_with_old_mail();
        let server = office.serve("");
        let session = sign_in(&server, &office.token(ADMIN));
        let is_saved = || office.mailda(&format!("document show Mailbox {HELP}")).out.contains("73");
        let asked = session.open(&path).typing(name, typed).press(verb).says("erase 1 case with 1 message");
        let notices = asked.html.split_once("id=\"notices\"").unwrap().1;
        let question = notices.split_once("<form").unwrap().1.split_once("</form>").unwrap().0;
        assert!(question.contains("Yes, save and erase") && !question.contains(" form="), "{question}");
        assert_eq!(question.matches("<input").count(), question.matches("<input type=\"hidden\"").count());
        assert_eq!((asked.html.matches("name=\"erase\"").count(), is_saved()), (1, false));
        asked.press(verb);
        assert!(is_saved());
    }
}

#[test]
fn ending_a_hold_on_overdue_mail_is_asked_first() {
    let office = office_with_old_mail();
    office.call::<HoldAdd>(json!({"mailbox": HELP, "reason": "Dispute"}));
    let office = office.with_profile(json!({"retention": {"closed_days": 73}}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let asked = session.open("/admin/privacy").press("end").says("erase 1 case with 1 message");
    assert_eq!(office.node.call(HoldList::new()).unwrap().items.len(), 1);
    asked.press("end").says("The hold has ended");
}

#[test]
fn saving_a_signature_takes_no_grant_and_losing_a_grant_frees_the_cases() {
    let office = Office::new();
    let filed = office.deliver("a");
    assert_eq!(office.mailda(&format!("case assign 1 {ANA}")).exit, 0);
    office.revoke(ANA, "mailbox.content.read", HELP);
    let state = || (office.node.call(GrantList::new()).unwrap().items, office.case(&filed).case.assignee);
    let before = state();
    assert_eq!(before.1.as_deref(), Some(ANA));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    session.open(&format!("/admin/mailbox?address={HELP}")).typing("signature", "Ours").press("profile").says("Saved");
    assert_eq!(state(), before);
    session.open(&format!("/admin/person?email={ANA}")).ticking("right", "send.propose").press("rights");
    assert_eq!(state().1, None);
}

#[test]
fn rights_and_settings_change_only_where_they_were_changed() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = session.open(&format!("/admin/person?email={ANA}")).ticking("right", "send.propose");
    office.grant(ANA, "approval.decide", HELP);
    page.press("rights");
    let held = office.call::<GrantList>(json!({"subject": ANA})).items;
    assert_eq!(Vec::from_iter(held.iter().map(|it| it.relation.as_str())), ["approval.decide", "mailbox.content.read"]);
    let page = session.open("/admin/settings").typing("set:time_zone", "Asia/Tokyo");
    office.config("notify_from", HELP);
    assert_eq!(page.press("save").says("Saved").value("set:notify_from"), HELP);
    page.press("save").says("Somebody changed a setting");
}

#[test]
fn an_erasure_is_of_exactly_what_its_plan_showed() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    office.deliver("a");
    let page = session.open("/admin/privacy").typing("whom", "a@example.org").typing("reason", "Dispute");
    assert!(page.press("mail").html.contains("Hello from a"));
    let held = page.press("hold");
    page.press("plan").says("is kept by a hold");
    held.press("end");
    let plan = page.press("plan").says("This would erase 1 case, with 1 message");
    office.follow_up("a");
    plan.press("erase")
        .says("What would be erased has changed")
        .press("plan")
        .press("erase")
        .says("Erased 1 case, with 2 messages");
}

#[test]
fn an_erasure_that_a_hold_stops_and_an_export_of_nobody_are_not_successes() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let held = office.deliver("a");
    office.receive("a", "Subject: Another\n", "Hello");
    office.call::<HoldAdd>(json!({"caseId": held.case_id, "reason": "Dispute"}));
    let page = |whom| session.open("/admin/privacy").typing("whom", whom);
    for verb in ["mail", "record"] {
        assert_eq!(page("a@exmaple.org").press(verb).says("No mail from or to a@exmaple.org").status, 404);
    }
    let done = page("a@example.org").press("plan").press("erase").says("Erased 1 case").says("hold keeps 1 case");
    assert!(done.html.contains("notice warn") && !done.html.contains("notice good"));
    let trail =
        session.open("/admin/audit?action=case.erased").says("Erased a case for good").lacks("legal hold Reason");
    assert!(!trail.html.contains("href=\"/cases/"));
}

#[test]
fn an_invitation_is_said_to_be_mailed_only_if_it_can_be_and_a_refusal_keeps_the_boxes() {
    let office = Office::new();
    office.config("notify_from", HELP);
    let relay = TestRelay::start(Tls::None, &[]);
    for (relay, words) in [("".into(), "Give kim@example.com this link"), (relay.url(), "is being mailed")] {
        let server = office.serve(&relay);
        let session = sign_in(&server, &office.token(ADMIN));
        let page = session.open("/admin/people").ticking("mailbox", HELP).typing("emails", "kim").press("invite");
        assert_eq!(page.status, 422);
        page.typing("emails", "kim@example.com").press("invite").says(words);
        assert!(office.call::<GrantList>(json!({"subject": "kim@example.com"})).items.is_empty());
    }
}

#[test]
fn health_and_the_trail_are_in_words_and_the_trail_is_filtered() {
    let office = Office::new();
    office.publish(&rule("route", json!({}), json!([{"case.assign": "nobody@example.com"}])));
    office.deliver("a");
    office.compose(json!({}));
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    for path in ["/admin/health", "/admin/audit", "/runs"] {
        let text = session.open(path).text;
        let code = text.split(' ').find(|word| word.contains(['_', '{', '`']));
        assert_eq!(code, None, "{path}: {text}");
    }
    let trail = |query: &str| session.open(&format!("/admin/audit?{query}"));
    trail("action=butler").says("Published the rule route").lacks("Added the mailbox");
    trail(&format!("subject={ANA}")).says(&format!("Gave {ANA} a right")).lacks(&format!("Gave {BEN}"));
    trail(&format!("actor={ANA}")).says("No such entry");
    let actions = |action: &str| office.call::<AuditList>(json!({"action": action})).items.len();
    assert_eq!([actions("butler.published"), actions("butler.pub"), actions("%")], [1, 0, 0]);
}

#[test]
fn names_that_are_pasted_with_addresses_are_kept_for_new_colleagues() {
    let office = Office::new();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let pasted = format!("\"Lee, Kim\" <kim@example.com>; Cy Ortiz <cy@example.com>, di@example.com, Other <{ANA}>");
    session.open("/admin/people").typing("emails", &pasted).press("invite");
    let mut names =
        Vec::from_iter(office.node.call(UserList::new()).unwrap().items.into_iter().filter_map(|it| it.name));
    names.sort();
    assert_eq!(names, ["Cy Ortiz", "Lee, Kim"]);
}
