//! A day's work in the console, with no script.

use crate::support::*;
use mailda::{Handover, contract::request::*};
use serde_json::json;

fn states(office: &Office) -> Vec<String> {
    office.node.call(SendList::new()).unwrap().items.iter().rev().map(standing).collect()
}

#[test]
fn no_button_acts_on_a_case_that_has_changed_and_none_loses_the_text() {
    let office = Office::replying();
    let server = office.serve("");
    let case = office.deliver("a").case_id;
    let session = sign_in(&server, &office.token(ANA));
    let changes: [(&str, &dyn Fn()); 3] = [
        ("A message arrived", &|| _ = office.follow_up("a")),
        ("ben@example.com took the case", &|| _ = office.node.call_as(BEN, CaseAssign::new(case)).unwrap()),
        ("ben@example.com wrote a note", &|| _ = office.node.call_as(BEN, CaseNote::new(case, "No refund")).unwrap()),
    ];
    for (words, change) in changes {
        let page = session.open("/cases/1").typing("body", "Yes, refund");
        change();
        let before = office.node.call(CaseShow::new(case)).unwrap();
        let reply = session.open("/cases/1").form("reply").typing("body", "Yes, refund");
        let reply = reply.typing("seen", page.value("seen")).press("send").says(words);
        let reply = reply.form("reply");
        assert_eq!((reply.status, reply.value("body")), (409, "Yes, refund"));
        for verb in ["close", "take", "archive", "quarantine", "snooze", "release", "cancel"] {
            let stopped = page.press(verb).says(words).form("reply");
            assert_eq!((stopped.status, stopped.value("body")), (409, "Yes, refund"), "{verb}");
        }
        assert_eq!(office.node.call(CaseShow::new(case)).unwrap(), before);
    }
    let page =
        ["take", "release", "close", "reopen"].iter().fold(session.open("/cases/1"), |page, verb| page.press(verb));
    let page = page.form("reply");
    assert_eq!(page.press("send").says("It cannot leave until").form("reply").value("body"), "");
    page.press("send").says("You had sent it already");
    assert_eq!((office.last_send().body, states(&office).len()), ("Yes, refund".into(), 3));
}

#[test]
fn a_reply_keeps_everyone_on_it_and_a_note_is_never_mailed() {
    let office = Office::new();
    office.apply(&[document("Template", "thanks", json!({"mailboxes": [HELP], "body": "Case ${event.case.number}."}))]);
    let server = office.serve("");
    office.deliver("a");
    office.receive(
        "a",
        "Subject: Another matter\nIn-Reply-To: <a@example.org>\nCc: c@example.org, help@example.com\n",
        "More\n\n> Old",
    );
    let session = sign_in(&server, &office.token(ANA));
    let page = session.open("/cases/1").says("Cc c@example.org").says("Another matter More Quoted text");
    let inserted = page.form("reply").typing("body", "Thanks").typing("cc", "nonsense").press("insert");
    let refused = inserted.form("reply").press("send").says("is not a mail address");
    refused.form("reply").typing("cc", "Lind, Mira <m@example.org>;").press("send");
    let sent = office.last_send();
    assert_eq!(
        (&*sent.send.subject, &*sent.body, sent.cc.join(" ")),
        ("Re: Another matter", "Thanks\n\nCase 1.", "m@example.org".into())
    );

    let note = session.open("/cases/1").form("note").typing("body", "Rude").press("save").form("note");
    note.typing("kind", "message").press("send").says("A note must never become mail");
    session.open("/cases/1").form("note").press("send").says("Note added").says("Rude");
    session.open("/cases/1").form("forward").typing("to", MIRA).press("send");
    assert_eq!((&*office.last_send().send.subject, states(&office).len()), ("Fwd: Another matter", 2));
    let new = session.open("/compose").typing("to", MIRA).typing("subject", "Hello").typing("body", "Text");
    for page in [new.press("send"), new.press("send")] {
        assert!(page.path.starts_with(&format!("/cases/{}?", office.last_send().case_id)));
    }
    assert_eq!(states(&office).len(), 3);
}

#[test]
fn a_draft_that_another_tab_has_changed_or_discarded_does_not_leave_unseen() {
    let office = Office::new();
    let server = office.serve("");
    office.deliver("a");
    let session = sign_in(&server, &office.token(ANA));
    let page = session.open("/cases/1").form("reply").typing("body", "Yes").press("save").form("reply");
    let draft = json!(office.node.call_as(ANA, DraftList::new()).unwrap().items[0]);
    let with_a_file = json!({"id": draft["id"], "revision": 1, "to": draft["to"], "subject": draft["subject"],
        "body": "Yes", "markdown": true, "attach": [{"filename": "a.txt", "contentBase64": "QQ=="}]});
    office.attempt::<DraftSave>(ANA, with_a_file).unwrap();
    page.press("send").says("files have been changed somewhere else");
    office.attempt::<DraftDiscard>(ANA, json!({"id": draft["id"]})).unwrap();
    assert_eq!(page.press("send").says("You have discarded this").form("reply").value("body"), "Yes");
    assert!(states(&office).is_empty());
}

#[test]
fn a_waiting_reply_is_reworded_or_rejected_and_its_true_fate_is_told() {
    let office = Office::replying();
    let server = office.serve("");
    ["a", "b", "c"].iter().for_each(|key| _ = office.deliver(key));
    let session = sign_in(&server, &office.token(ANA));
    let sends = office.node.call(SendList::new()).unwrap().items;
    let rewording = format!("rewording-{}", sends[2].id);
    let reworded = session.open("/cases/1").form(&rewording).typing("body", "Mine").press("save");
    reworded.press("release").says("You have reworded this reply").form(&rewording).press("send");
    assert_eq!(office.last_send().body, "Mine");
    session
        .open("/cases/2")
        .typing(&format!("reason:{}", sends[1].id), "Wrong tone")
        .press("cancel")
        .says("Wrong tone");
    office.policy("never", json!({}), "deny", None);
    session.open("/cases/3").press("release").says("It has not been sent: withheld");
    let withheld = session.open("/cases/3").form("reply").typing("body", "Text").press("send-close");
    let withheld = withheld.says("It has not been sent: withheld").form("reply");
    assert_eq!((withheld.value("body"), office.numbers(json!({"state": "closed"}))), ("Text", vec![]));
}

#[test]
fn one_stale_item_leaves_the_rest_of_a_batch_done() {
    let office = Office::replying();
    let server = office.serve("");
    let [stale, _] = ["a", "b"].map(|key| office.deliver(key));
    let session = sign_in(&server, &office.token(ANA));
    let waiting = session.open("/waiting").ticking("item", "");
    office.node.call(CaseNote::new(stale.case_id, "Wait")).unwrap();
    let left = waiting.press("yes").says("Cannot leave: 1. Left as they were: admin@example.com wrote a note");
    assert!(!left.html.contains(" checked"), "what was held back must not leave with the next release");
    assert_eq!(states(&office), ["awaiting: butler_release_required", "queued"]);
    let inbox = session.open("/").ticking("case", "");
    office.follow_up("a");
    let left = inbox.press("close").says("Closed: 1 case. Undo Left as they were: #1 : A message arrived");
    left.ticking("case", "").press("close").says("Everyone has been answered");
    session.open("/waiting?after=0").says("Nothing older");
}

#[test]
fn a_case_that_is_written_to_comes_first_and_a_long_thread_stays_in_order() {
    let office = Office::new();
    let case = office.deliver("a").case_id;
    office.deliver("b");
    for number in 0..15 {
        office.clock.advance(MINUTE);
        office.receive("a", "In-Reply-To: <a@example.org>\n", &format!("turn-{:02}", 2 * number));
        office.compose(json!({"caseId": case, "to": ["a@example.org"], "body": format!("turn-{:02}", 2 * number + 1)}));
    }
    office.post.answers.lock().push_back(Handover::Rejected("550 full".into()));
    office.work();
    office.post.answers.lock().push_back(Handover::Deferred("451 later".into()));
    office.compose(json!({"caseId": case, "to": ["a@example.org"], "body": "turn-30"}));
    office.work();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ANA));
    session.open("/?view=open").says("a@example.org Quote a turn-28 Cannot leave");
    session.open("/undelivered").says("Cannot leave");
    let newest = session.open("/cases/1").says("451 later");
    let earlier = session.open(
        &newest.html.split("\">Earlier messages").next().unwrap().rsplit('"').next().unwrap().replace("&amp;", "&"),
    );
    let text = earlier.says("550 full").text + &newest.text;
    let mut turns = Vec::from_iter(text.split("turn-").skip(1).map(|rest| rest[..2].parse::<u32>().unwrap()));
    turns.dedup();
    assert_eq!(turns, Vec::from_iter(0..=30));
}

#[test]
fn all_that_stands_beside_a_thread_works() {
    let office = Office::new().with_billing().with_profile(json!({"fields": {"order": {"type": "text"}}}));
    office.grant(ADMIN, "approval.decide", HELP);
    office.apply(&[rule("ask", json!({"event": "manual"}), json!([{"approval.request": "May we?"}]))]);
    let [first, _] = ["a", "b"].map(|key| office.deliver(key));
    office.receive("a", "Subject: Before\n", "x");
    office.work();
    let server = office.serve("");
    let session = sign_in(&server, &office.token(ADMIN));
    let page = session.open("/search?q=%231").says("#3 Before").typing("field:order", "7");
    office.call::<CaseSet>(json!({"id": first.case_id, "field": "order", "value": "8"}));
    let page = page.press("fields").says("Somebody changed order to “8”");
    let page = page.press("fields").typing("task", "Call").press("task");
    let page = page
        .press("finish")
        .press("run")
        .says("May we?")
        .press("grant")
        .says("You set off the request yourself")
        .press("refuse")
        .says("Denied.")
        .press("snooze")
        .says("Snoozed until")
        .press("restore");
    let detail = office.case(&first);
    assert_eq!((&detail.fields["order"], detail.tasks[0].done), (&json!("7"), true));
    let merged = page
        .typing("into", "2")
        .press("merge")
        .says("Merge this case into #2 Quote b")
        .press("merge")
        .says("merged #1 into this case");
    merged
        .press("split")
        .says("a case of its own")
        .typing("mailbox", BILLING)
        .press("route")
        .says("in billing@example.com");
    assert!(session.get("/reports.csv?since=2020-01-01&by=field:order").body.starts_with("order,"));
}

#[test]
fn a_merge_or_a_move_neither_misdirects_a_button_nor_drops_the_text() {
    let office = Office::new().with_billing();
    let server = office.serve("");
    let [first, second] = ["a", "b"].map(|key| office.deliver(key).case_id);
    office.call::<CaseLabel>(json!({"id": second, "add": ["one", "two", "three", "four"]}));
    office.grant(ANA, "send.propose", BILLING);
    let session = sign_in(&server, &office.token(ANA));
    let page = session.open("/cases/2").form("reply").typing("body", "For billing").press("save");
    office.node.call(CaseMerge::new(second, first)).unwrap();
    assert_eq!(page.press("close").status, 409);
    office.grant(ANA, "mailbox.content.read", BILLING);
    let moved =
        session.open("/cases/1").typing("mailbox", BILLING).press("route").says("in billing@example.com").form("reply");
    assert_eq!((moved.value("body"), moved.value("to")), ("For billing", "b@example.org"));
}

#[test]
fn send_and_close_closes_a_colleagues_case_only_by_the_button_that_names_them() {
    let office = Office::new();
    let relay = TestRelay::start(Tls::None, &[]);
    let server = office.serve(&relay.url());
    let filed = office.deliver("a");
    let session = sign_in(&server, &office.token(ANA));
    let older = session.open("/cases/1").form("reply").typing("body", "Done");
    office.node.call_as(BEN, CaseAssign::new(filed.case_id)).unwrap();
    let seen = session.open("/cases/1").value("seen").to_string();
    let page = older.typing("seen", &seen).press("send-close").says("nothing was done");
    assert_eq!((office.case(&filed).case.assignee.as_deref(), states(&office).len()), (Some(BEN), 0));
    page.says("ben@example.com holds this case.").form("reply").press("send-close").says("#1 is closed");
    assert_eq!(office.last_send().body, "Done");
}

#[test]
fn waiting_shows_the_reply_that_follows_an_approval_and_the_users_own_wording() {
    let steps = json!([{"approval.request": {"title": "Refund?"}}, {"reply": "It is refunded."}]);
    let office = Office::ruled_by(&[rule("test", json!({}), steps)]);
    office.grant(ANA, "approval.decide", HELP);
    let server = office.serve("");
    office.deliver("a");
    let session = sign_in(&server, &office.token(ANA));
    let page = session.open("/waiting").ticking("item", "").press("yes").says("Approved: 1.");
    assert!(page.text.contains("It is refunded.") != page.text.contains("still at work"), "{}", page.text);
    eventually("the reply waits", || !states(&office).is_empty());
    let rewording = format!("rewording-{}", office.last_send().send.id);
    session.open("/cases/1").form(&rewording).typing("body", "Your money is on its way.").press("save");
    session.open("/waiting").says("You have reworded this").says("Your money is on its way.");
    let of_a_colleague = sign_in(&server, &office.token(BEN)).open("/waiting").says("It is refunded.").text;
    assert!(!of_a_colleague.contains("Your money"));
}
