//! The main journeys, in each browser.

use super::PASSWORD;
use crate::support::*;
use mail_parser::MimeHeaders;
use mailda::contract::request::*;
use serde_json::json;

const BROWSERS: [fn() -> Browser; 2] = [Browser::chromium, Browser::firefox];

/// Drops a picture of one pixel on the reply's text.
const DROP_A_PICTURE: &str =
    "const bytes = Uint8Array.from(atob('R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7'),
        it => it.charCodeAt(0));
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([bytes], 'image.gif', {type: 'image/gif'}));
    document.querySelector('#reply-editor').dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true}))";

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_formatted_reply_is_undone_mended_and_sent_through_postfix_behind_https() {
    for start in BROWSERS {
        let office = Office::new().with_profile(json!({"signature": "${writer.name}, The Shop"}));
        let production = Production::start(&office);
        office.config("console_url", &*production.https);
        for key in ["a", "b"] {
            assert_eq!(Client::greeting(&production.smtp, "EHLO").deliver(key), 250);
            eventually("it is filed", || {
                !office.node.call(Search::new(format!("from:{key}@example.org"))).unwrap().items.is_empty()
            });
        }
        let browser = start();
        browser.open(&office.node.call(UserInvite::new(ANA)).unwrap().url);
        browser.fill("password", &format!("{PASSWORD}{ENTER}"));
        browser.await_words("Quote a");
        browser.open(&format!("{}/account", production.https));
        browser.fill("undo", &budgets::SEND_MAX_UNDO_SECONDS.value().to_string());
        browser.fill("name", &format!("Ana Berg{ENTER}"));
        browser.await_words("Saved");

        browser.open(&format!("{}/cases/1", production.https));
        browser.keys(&format!("rSee **this** and 2*3 {ENTER}- one{ENTER}two{ENTER}{ENTER}"));
        browser.with_control("k");
        browser.keys(&format!("example.com/guide{ENTER}"));
        browser.run(DROP_A_PICTURE);
        browser.await_that("document.querySelector('#reply-editor img')?.naturalWidth", 1);
        browser.press("Send and close");
        browser.find("//h1[contains(., 'Quote b')]");
        browser.press("Undo");
        browser.find("//div[@id='reply-editor'][@contenteditable and .//li and .//img]");
        assert_eq!(office.numbers(json!({"state": "closed"})), [0; 0]);
        browser.open(&format!("{}/cases/2?sent={}&closed=on", production.https, office.last_send().send.id));
        browser.await_that("document.querySelector('#notices').innerText.includes('closed')", false);
        browser.open(&format!("{}/cases/1", production.https));

        office.attempt::<UserSet>(ANA, json!({"email": ANA, "undoSeconds": 0})).unwrap();
        browser.keys("r Bye");
        browser.with_control(ENTER);
        browser.await_words(" to a@example.org.");
        eventually("the customer has it", || !production.outside.messages.lock().is_empty());
        let wire = production.outside.messages.lock().concat();
        let message = mail_parser::MessageParser::new().parse(&wire).unwrap();
        let html = message.body_html(0).unwrap();
        for part in [
            "<strong>this</strong> and 2*3",
            "<li>two",
            "href=\"https://example.com/guide\"",
            "Bye",
            "Ana Berg, The Shop",
        ] {
            assert!(html.contains(part), "no {part} in {html}");
        }
        assert!(message.attachments().any(|file| file.content_id().is_some_and(|id| html.contains(id))));
        assert!(
            production.outside.messages.lock().len() == 1 && production.postfix_log().contains("sasl_username=desk")
        );
    }
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn two_colleagues_see_each_other_and_one_is_mentioned() {
    for start in BROWSERS {
        let office = Office::new();
        let server = office.serve("");
        office.deliver("a");
        let ana = start().signed_in(&office, &server, ANA, "/cases/1");
        let ben = Browser::chromium().signed_in(&office, &server, BEN, "/");
        ana.keys(&format!("n@b{ENTER}look"));
        ana.await_field("note", "body", "@ben look");
        eventually("Ben sees it in the list", || {
            ben.reload();
            ben.run("return document.body.innerText.includes('ana is writing')") == true
        });
        ana.with_control(ENTER);
        ana.await_words("Told: ben@example.com");
        ben.open(&format!("{}/mentions", server.http));
        ben.click("//main//a[contains(., 'Quote a')]");
        ana.await_words("ben is looking");
        ben.press("Take it");
        ana.await_words("ben@example.com took the case");
    }
}

#[test]
#[ignore = "needs browsers; run `cargo xtask e2e`"]
fn a_reply_survives_other_buttons_a_reload_new_mail_and_an_ended_session() {
    for start in BROWSERS {
        let office = Office::new();
        let server = office.serve("");
        office.deliver("a");
        let browser = start().signed_in(&office, &server, ADMIN, "/cases/1");
        browser.keys("rYes, refund");
        browser.fill("cc", &format!("Ben <ben@example.org>; c@example.org{ENTER}"));
        browser.reload();
        browser.await_field("reply", "cc", "ben@example.org, c@example.org");
        let file = repository("LICENSE-MIT").canonicalize().unwrap();
        browser.ask(&format!("{}/value", browser.find("//*[@name='files']")), json!({"text": file}));
        browser.fill("label", &format!("refund{ENTER}"));
        browser.await_words("Labelled");
        browser.await_that("document.activeElement.name", "label");
        office.follow_up("a");
        browser.press("Send");
        browser.find("//details[contains(@class, 'new') and @open and contains(., 'One more thing')]");

        let expire_at = |time: &str| office.database().run(&format!("UPDATE sessions SET expires_at = {time}"));
        expire_at("-expires_at");
        browser.press("Send");
        browser.await_words("Your sign-in has ended");
        assert!(office.node.call(SendList::new()).unwrap().items.is_empty());
        expire_at("-expires_at");
        browser.press("Send");
        browser.await_words("It cannot leave until");
        let sent = office.last_send();
        assert_eq!(
            (&*sent.body, sent.cc.join(" "), sent.attachments[0].bytes),
            ("Yes, refund", "ben@example.org c@example.org".into(), file.metadata().unwrap().len())
        );
        browser.open(&server.http);
        browser.ask("/back", json!({}));
        browser.await_field("reply", "body", "");
    }
}
