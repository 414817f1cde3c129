//! A team lead sets the desk up with the mouse, and an author gets completions.

use super::PASSWORD;
use crate::support::*;
use mailda::contract::request::*;
use serde_json::json;

impl Browser {
    fn tick(&self, name: &str, value: &str) {
        self.click(&format!("//input[@name='{name}' and @value='{value}']"));
    }

    fn choose(&self, name: &str, words: &str) {
        self.click(&format!("//select[@name='{name}']/option[.='{words}']"));
    }

    fn start_from(&self, title: &str) {
        self.click(&format!("//a[strong='{title}']"));
        self.find("//form[@class='builder']");
    }

    fn new_rule(&self, title: &str) {
        self.press("Rules");
        self.press("New rule");
        self.start_from(title);
    }

    fn add(&self, menu: &str, entry: &str) {
        self.press(menu);
        self.click(&format!("//details[@open]//button[.='{entry}']"));
    }

    fn publish(&self, version: u32) {
        self.press("Review before publishing");
        self.press("Publish");
        self.await_words(&format!("Version {version} is live"));
    }
}

fn set_up_the_mailbox(browser: &Browser, home: &str) {
    browser.press("Add your shared mailbox");
    browser.fill("address", &format!("{HELP}{ENTER}"));
    browser.press("People");
    browser.fill("emails", &format!("{ANA}, {BEN}{ENTER}"));
    browser.await_words("this link");
    browser.open(home);
    browser.press("Set your working hours");
    browser.choose("zone", "Europe/Berlin");
    browser.tick("open", "fri");
    browser.press("Add a holiday");
    browser.fill("holiday", "03032099");
    browser.inspect("setup-hours");
    browser.press("Save");
    browser.await_words("Saved");
    browser.open(home);
    browser.press("Write a saved reply");
    browser.fill("name", "Refund policy");
    browser.fill("body", "We refund within 30 days. Your case is number ");
    browser.press("{case number}");
    browser.inspect("setup-reply");
    browser.press("Save");
    browser.find("//td/a[.='Refund policy']");
}

/// The rule for refunds would answer a lawyer too.
fn make_five_rules(browser: &Browser) {
    browser.press("Rules");
    browser.press("New rule");
    browser.await_words("Start from nothing");
    browser.inspect("setup-gallery");
    browser.start_from("Send a topic to one person");
    browser.fill("name", "Invoices go to Ben");
    browser.press("Review before publishing");
    browser.await_words("Tick at least one");
    browser.inspect("setup-unfinished");
    browser.tick("then.1.people", BEN);
    browser.press("Review before publishing");
    browser.await_words("What would change");
    browser.inspect("setup-review");
    browser.press("Publish");
    browser.await_words("Version 1 is live");

    browser.new_rule("Start from nothing");
    browser.fill("name", "Refunds");
    browser.add("Add a condition", "Subject or text");
    browser.fill("if.0.value", "refund, money back");
    browser.add("Add a step", "Reply with a saved reply");
    browser.choose("then.0.template", "Refund policy");
    browser.press("Add a condition");
    browser.inspect("setup-builder");
    browser.keys(ESCAPE);
    browser.press("Review before publishing");
    browser.press("Let this rule’s replies leave by themselves");
    browser.await_words("its replies leave by themselves");
    browser.inspect("setup-sending");
    browser.press("Publish");
    browser.await_words("Version 1 is live");

    browser.new_rule("Share out new cases");
    browser.tick("then.0.people", ANA);
    browser.publish(1);
    for title in ["Reply out of hours", "Close newsletters"] {
        browser.new_rule(title);
        browser.publish(1);
    }
    browser.press("Rules");
    browser.await_words("in this order");
    browser.inspect("setup-rules");
}

fn promise_and_mend(browser: &Browser) {
    let promise = || {
        browser.press("Promises");
        browser.start_from("Never answer by itself when…");
        browser.fill("name", "A lawyer gets a person");
        browser.fill("if.0.value", "lawyer");
        browser.press("Prove and publish");
    };
    promise();
    browser.find("//section[contains(., 'Your rules break this promise') and contains(., '“Refunds”')]");
    browser.inspect("setup-broken-promise");
    browser.press("Rules");
    browser.press("Refunds");
    browser.press("Edit");
    browser.add("Add a condition", "Subject or text");
    browser.choose("if.1.test", "does not contain");
    browser.fill("if.1.value", "lawyer");
    browser.publish(2);
    browser.inspect("setup-rule");
    promise();
    browser.find("//td[contains(., 'Holds')]");
    browser.inspect("setup-promises");
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn a_lead_goes_from_an_empty_node_to_mail_that_obeys_five_rules_and_a_promise() {
    let folder = Folder::new();
    let link = mailda(folder.path(), &format!("init --admin {ADMIN} --json"), "").json();
    let office = Office::open(folder, monday());
    let server = office.serve("");
    let browser = Browser::chromium();
    browser.open(&link["url"].as_str().unwrap().replace("http://127.0.0.1:8425", &server.http));
    browser.fill("password", &format!("{PASSWORD}{ENTER}"));
    set_up_the_mailbox(&browser, &server.http);
    make_five_rules(&browser);
    promise_and_mend(&browser);

    office.go_on_to_a_monday();
    let fate = |key: &str, headers: &str| {
        let filed = office.receive(key, &format!("{headers}\n"), "Hello");
        let detail = office.case(&filed);
        let replies = Vec::from_iter(detail.sends.iter().map(|send| send.state.as_str() == "awaiting"));
        (detail.case.assignee.unwrap_or(detail.case.state.to_string()), replies)
    };
    assert_eq!(fate("a", "Subject: Your invoice"), (BEN.into(), vec![]));
    assert_eq!(fate("b", "Subject: A refund, please"), (ANA.into(), vec![false]));
    assert_eq!(office.last_send().body, "We refund within 30 days. Your case is number 2");
    assert_eq!(fate("c", "Subject: A refund, or I call my lawyer"), (ANA.into(), vec![]));
    assert_eq!(fate("d", "Subject: Offers\nList-Id: <offers.example.org>"), ("closed".into(), vec![]));
    office.clock.advance(DAY);
    assert_eq!(fate("e", "Subject: On the holiday"), (ANA.into(), vec![true]));

    browser.open(&format!("{}/cases/3", server.http));
    browser.press("What did not start, and why");
    browser.await_words("does not contain “lawyer”");
    browser.inspect("setup-not-started");
    let run = office.node.call(RunList::new()).unwrap().items[0].id;
    browser.open(&format!("{}/runs/{run}", server.http));
    browser.await_words("Give the case to");
    browser.inspect("setup-run");
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn the_editor_completes_says_what_was_not_saved_and_its_picture_goes_dark() {
    let office = Office::new();
    let server = office.serve("");
    let browser = Browser::chromium().signed_in(&office, &server, ADMIN, "/admin/edit?kind=butler");
    let stored = browser.value("source");
    browser
        .fill("source", "apiVersion: mailda/v2\nkind: Butler\ntrigger:\n  event: mail.received\n  when: event.is_sp");
    browser.find("//*[@role='option'][contains(., 'is_spam')]");
    browser.inspect("completion");
    browser.keys("\u{e004}");
    browser.await_that("document.querySelector('#source').value.endsWith('when: event.is_spam')", true);
    browser.reload();
    browser.press("Go back to the stored text");
    browser.await_that("document.querySelector('#source').value", stored);
    browser.press("Check");
    browser.press("Its picture");
    browser.inspect("checked");
    browser.devtools(
        "Emulation.setEmulatedMedia",
        json!({"features": [{"name": "prefers-color-scheme", "value": "dark"}]}),
    );
    let colour = |part: &str, key: &str| {
        browser.run(&format!("return getComputedStyle(document.querySelector('{part}')).{key}"))
    };
    assert_eq!(colour(".graph .paper", "fill"), colour(".card", "backgroundColor"));
    assert_ne!(colour(".graph .paper", "fill"), "rgb(255, 255, 255)");
}
