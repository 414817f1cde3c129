//! Slips of the hand, and pages that could mislead. None may send, lose or misreport anything.

use crate::support::*;
use mailda::{Handover, contract::request::*};
use serde_json::json;
use std::time::Duration;

/// The server must outlive the browser's use of it.
fn at(office: &Office, path: &str) -> (Browser, Server) {
    let server = office.serve("");
    (Browser::chromium().signed_in(office, &server, ADMIN, path), server)
}

fn states(office: &Office) -> Vec<String> {
    office.node.call(SendList::new()).unwrap().items.iter().rev().map(standing).collect()
}

fn await_saved(browser: &Browser, form: &str) {
    browser.await_that(&format!("document.querySelector('#{form} [data-status]').textContent"), "Saved");
}

/// Long enough for a key or a second click to have done its harm.
fn let_it_settle(browser: &Browser) {
    std::thread::sleep(Duration::from_millis(budgets::CONSOLE_WORD_MILLISECONDS.value() * 2));
    browser.reach("//main");
}

const WAITS: &str = "awaiting: butler_release_required";

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_postscript_to_a_note_is_a_note_and_a_wrong_name_in_it_is_told() {
    let office = Office::new();
    let filed = office.deliver("a");
    let (browser, _server) = at(&office, "/cases/1");
    for keys in ["nShe is rude", "PS: ask @anna."] {
        browser.keys(keys);
        browser.with_control(ENTER);
    }
    browser.await_words("Nobody was told for @anna");
    browser.inspect("note");
    assert_eq!((office.notes(&filed), states(&office)), (vec!["She is rude".into(), "PS: ask @anna.".into()], vec![]));
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn recipients_follow_a_split_and_a_reload_changes_none() {
    let office = Office::new().with_billing();
    office.receive("al", "Subject: Of Al\nMessage-ID: <al@example.org>\nCc: bo@example.org\n", "Hello");
    let of_bo = office.receive("bo", "Subject: Of Bo\nIn-Reply-To: <al@example.org>\n", "Me too");
    let (browser, server) = at(&office, "/cases/1");
    browser.click(&format!("//button[@value='split:{}']", of_bo.message_id));
    browser.click("//*[@id='notices']//a[contains(., 'Of Bo')]");
    browser.await_field("reply", "to", "bo@example.org");
    browser.await_field("reply", "subject", "Re: Of Bo");

    browser.open(&format!("{}/cases/1", server.http));
    browser.await_field("reply", "cc", "bo@example.org");
    browser.fill("to", ACCOUNTS);
    browser.click("//*[@name='cc']");
    browser.with_control("a");
    browser.keys("\u{e003}");
    await_saved(&browser, "reply");
    browser.reload();
    browser.await_field("reply", "to", ACCOUNTS);
    browser.await_field("reply", "cc", "");

    browser.open(&format!("{}/compose", server.http));
    let other = if browser.value("from") == HELP { BILLING } else { HELP };
    browser.click(&format!("//option[.='{other}']"));
    let file = repository("LICENSE-MIT").canonicalize().unwrap();
    browser.ask(&format!("{}/value", browser.find("//*[@name='files']")), json!({"text": file}));
    await_saved(&browser, "message");
    browser.reload();
    browser.await_field("message", "from", other);
    browser.await_words("LICENSE-MIT");
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn enter_releases_nothing_and_a_stale_reply_is_ticked_no_longer() {
    let office = Office::replying();
    office.catch_up_with_today();
    let [stale, _] = ["a", "b"].map(|key| office.deliver(key));
    let (browser, _server) = at(&office, "/waiting");
    browser.press("Select all");
    browser.run("document.querySelector('[name=item]').focus()");
    browser.keys(ENTER);
    browser.fill("reason", &format!("Wrong tone{ENTER}"));
    browser.press("Release or approve");
    browser.await_words("You have typed why not");
    assert_eq!(states(&office), [WAITS; 2]);

    browser.fill("reason", "");
    browser.await_words("2 selected");
    office.node.call_as(ANA, CaseNote::new(stale.case_id, "Wait")).unwrap();
    browser.run("document.querySelector('[value=yes]').focus()");
    browser.keys(ENTER);
    browser.await_words("Left as they were");
    browser.keys(ENTER);
    let_it_settle(&browser);
    browser.press("Release or approve");
    browser.await_words("Nothing is selected");
    assert_eq!(states(&office), [WAITS, "queued"]);
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_request_for_a_refund_shows_all_that_speaks_against_it() {
    let ask = json!({"approval.request": {"title": "Refund?", "values": {"order": "7"}}});
    let office = Office::ruled_by(&[rule("refund", json!({"event": "manual"}), json!([ask]))]);
    office.grant(ADMIN, "approval.decide", HELP);
    let case = office.deliver("a").case_id;
    let (browser, server) = at(&office, "/cases/1");
    browser.press("Run refund");
    browser.await_words("who cannot approve it");
    browser.press("Run refund");
    browser.await_words("The same request is waiting a second time");
    browser.press("Approve");
    browser.await_words("You set off the request yourself");
    office.receive("a", "In-Reply-To: <a@example.org>\n", "do NOT refund");
    office.node.call_as(ANA, CaseNote::new(case, "A known fraud")).unwrap();
    office.node.call(CaseQuarantine::new(case)).unwrap();
    browser.open(&format!("{}/waiting", server.http));
    ["do NOT refund", "A known fraud", "marked as spam"].iter().for_each(|words| browser.await_words(words));
    browser.inspect("request");
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_send_whose_answer_is_lost_goes_once() {
    let office = Office::new();
    office.deliver("a");
    let (browser, _server) = at(&office, "/cases/1");
    browser.run(
        "const real = fetch;
        fetch = async (url, options) => {
            const answer = await real(url, options);
            if (options?.body?.get('do') !== 'send') return answer;
            fetch = real;
            throw new TypeError('the line broke');
        }",
    );
    browser.keys("rYes");
    browser.press("Send");
    browser.await_words("this may not have been done");
    browser.press("Send");
    browser.await_words("You had sent it already");
    assert_eq!(states(&office), ["queued"]);
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_word_typed_astray_does_nothing_and_close_has_an_undo() {
    let office = Office::replying();
    office.catch_up_with_today();
    let filed = office.deliver("a");
    office.node.call_as(ANA, CaseAssign::new(filed.case_id)).unwrap();
    let (browser, _server) = at(&office, "/cases/1");
    let before = office.timeline(&filed);
    for word in ["everything", "expired", "a case"] {
        browser.keys(word);
        let_it_settle(&browser);
    }
    assert_eq!(office.timeline(&filed), before);
    browser.keys("e");
    browser.await_words("Closed.");
    browser.press("Undo");
    browser.await_words("Undone");
    assert_eq!(office.case(&filed).case.assignee.as_deref(), Some(ANA));
    browser.press("Reject");
    browser.await_that("document.activeElement.name?.startsWith('reason')", true);
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn try_now_and_a_double_click_say_what_is_so() {
    let office = Office::replying();
    office.catch_up_with_today();
    let [first, _] = ["a", "b"].map(|key| office.deliver(key));
    let (browser, server) = at(&office, "/cases/2");
    office.decide::<SendRelease>(ANA).unwrap();
    browser.double_click("//button[.='Release']");
    let_it_settle(&browser);
    browser.find("//*[@id='notices'][contains(., 'ana@example.com released')]");
    browser.await_words("Cannot leave");
    browser.await_that("document.querySelectorAll('.drawer[open]').length", 0);
    drop((browser, server));

    office.work();
    office.post.answers.lock().push_back(Handover::Deferred("451 later".into()));
    office.compose(json!({"caseId": first.case_id}));
    office.work();
    let relay = TestRelay::start(Tls::None, &[]);
    office.database().run("UPDATE jobs SET due_at = due_at + 600000 WHERE kind = 'dispatch'");
    let server = office.serve(&relay.url());
    let browser = Browser::chromium().signed_in(&office, &server, ADMIN, "/cases/1");
    browser.press("Try now");
    browser.await_words("It is being tried now");
    browser.find("//*[contains(@class, 'badge')][.='Sent']");
    browser.await_that("document.body.innerText.includes('has not been sent')", false);
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn what_did_not_arrive_or_may_have_been_paid_stands_out() {
    let site = TestSite::answering(&[(500, "")]);
    let office = Office::ruled_by(&[shop(&site.url), rule("pay", json!({}), json!([refund("7")]))]);
    let filed = office.deliver("a");
    office.post.answers.lock().push_back(Handover::Rejected("550 full".into()));
    office.compose(json!({"caseId": filed.case_id, "to": ["a@example.org"], "cc": ["c@example.org"]}));
    office.after(HOUR);
    office.compose(json!({"caseId": filed.case_id, "to": [ACCOUNTS], "forward": filed.message_id}));
    office.after(HOUR);
    office.database().run("UPDATE sends SET created_at = 4000000000000");
    let (browser, _server) = at(&office, "/undelivered");
    browser.await_words("Did not reach everyone");
    browser.click("//main//a[contains(@href, '/sends/') or contains(@href, '/cases/')]");
    browser.find("//p[contains(@class, 'notice bad')][contains(., 'may have been done')]");
    browser.inspect("undelivered-case");
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_corrected_acknowledgement_leaves_its_case_unanswered_and_expiry_is_in_local_time() {
    let office = Office::new();
    office.publish(&butler([draft("Dear sir"), propose()]));
    let server = office.serve("");
    office.deliver("a");
    let browser = Browser::chromium();
    browser.devtools("Emulation.setTimezoneOverride", json!({"timezoneId": "Asia/Tokyo"}));
    let browser = browser.signed_in(&office, &server, ADMIN, "/cases/1");
    browser.await_that(r"/UTC|\d\dT\d\d/.exec(document.querySelector('main').innerText)", json!(null));
    browser.press("Edit");
    browser.await_that("document.activeElement.name", "body");
    browser.keys(" or madam");
    browser.with_control(ENTER);
    browser.await_words("Cannot leave");
    browser.await_words("Unanswered");
    assert_eq!(office.last_send().body, "Dear sir or madam");
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_draft_outlives_paging_a_colleagues_changes_and_a_lost_right() {
    let office = Office::replying().with_billing();
    office.catch_up_with_today();
    let [case, other] = ["a", "b"].map(|key| office.deliver(key).case_id);
    (0..budgets::CONSOLE_EVENTS_PER_PAGE.value()).for_each(|_| _ = office.node.call(CaseNote::new(case, "Old")));
    let (browser, server) = at(&office, "/cases/1");
    browser.keys("rMy long answer");
    browser.press("Earlier messages");
    browser.await_words("Hello from a");
    browser.open(&format!("{}/cases/1", server.http));
    browser.await_field("reply", "body", "My long answer");

    browser.click(&format!("//*[@id='holder']//option[.='{BEN}']"));
    browser.click("//*[@id='tab-note']");
    browser.fill("body", "A note");
    browser.press("Add the note");
    browser.await_words("Note added");
    browser.await_field("holder", "assignee", BEN);

    browser.press("Snooze");
    browser.click("//*[@name='until']");
    browser.keys(&format!("12{ESCAPE}"));
    office.node.call_as(ANA, CaseMerge::new(case, other)).unwrap();
    office.node.call(CaseRoute::new(other, BILLING)).unwrap();
    office.revoke(ADMIN, "send.propose", BILLING);
    browser.click("//*[@id='tab-reply']");
    browser.press("Send");
    browser.find("//*[@id='notices']/*[@role='alert']");
    browser.open(&format!("{}/drafts", server.http));
    browser.await_words("My long answer");
    browser.inspect("drafts");
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn every_request_can_be_reached_and_back_keeps_the_ticks() {
    let office = Office::ruled_by(&[rule("ask", json!({}), json!([{"approval.request": "May we?"}]))]);
    office.catch_up_with_today();
    office.grant(ADMIN, "approval.decide", HELP);
    (0..=budgets::CONSOLE_CARDS_PER_PAGE.value()).for_each(|number| _ = office.deliver(&format!("c{number}")));
    let (browser, server) = at(&office, "/waiting?only=requests&butler=ask");
    browser.press("Older →");
    browser.await_words("Hello from c0");
    browser.keys("*");
    browser.press("Open #1 to edit or answer");
    browser.find("//h1[contains(., 'Quote c0')]");
    browser.ask("/back", json!({}));
    browser.await_words("1 selected");
    browser.keys("d");
    browser.await_that("document.activeElement.name", "reason");
    browser.keys("No receipt");
    browser.press("Reject");
    browser.await_words("Denied: 1");
    eventually("it is indexed", || !office.node.call(Search::new("receipt")).unwrap().items.is_empty());
    browser.open(&format!("{}/cases/1", server.http));
    browser.await_that("document.querySelector('#thread').innerText.includes('No receipt')", true);
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_saved_reply_brings_its_subject_and_the_caret_and_late_tasks_are_marked() {
    let template =
        json!({"mailboxes": [HELP], "subject": "Your refund", "params": ["sum"], "body": "We pay ${params.sum}."});
    let office = Office::ruled_by(&[document("Template", "refund", template)]);
    let case = office.deliver("a").case_id;
    office.call::<TaskAdd>(json!({"caseId": case, "title": "Late", "due": "1h"}));
    office.call::<TaskAdd>(json!({"caseId": case, "title": "Far off", "due": "2099-01-01"}));
    let (browser, server) = at(&office, "/cases/1");
    browser.press("Saved replies");
    browser.press("refund");
    browser.await_words("needs its “sum”");
    browser.run("document.querySelector('.saved-reply').closest('details').open = true");
    browser.fill("param:refund:sum", &format!("*5*{ENTER}"));
    browser.await_field("reply", "subject", "Your refund");
    browser.keys(" Sorry.");
    browser.await_that("document.querySelector('#reply-editor').innerText.trim()", "We pay *5*. Sorry.");
    browser.inspect("saved-reply");
    browser.open(&format!("{}/tasks", server.http));
    browser.await_that("/Late[^]*Overdue[^]*Far off/i.test(document.querySelector('main').innerText)", true);
}
