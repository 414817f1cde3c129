//! The console in a real browser. `cargo xtask e2e` runs this.

mod journeys;
mod setting_up;
mod slips;

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

const PASSWORD: &str = "correct horse battery";

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn every_page_of_the_demo_fits_a_phone_and_passes_axe() {
    let folder = Folder::on_sqlite();
    let mut demo = Running(binary(folder.path()).args(["demo", "--json"]).spawn().unwrap());
    let link: Value =
        serde_json::from_str(&BufReader::new(demo.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()).unwrap();
    let browser = Browser::chromium();
    let url = link["url"].as_str().unwrap();
    browser.open(url);
    let cases = [
        "/cases/6",
        "/cases/7",
        "/cases/9",
        "/cases/12",
        "/cases/13",
        "/cases/14",
        "/search?q=shelf",
        "/?view=archive",
        "/butler?name=sort",
        "/admin/sorter?name=faq",
    ];
    for (number, path) in crate::channels::console::LISTS.iter().chain(&cases).enumerate() {
        browser.open(&format!("{}{path}", url.split("/demo/").next().unwrap()));
        browser.inspect(&format!("{number:02}{}", path.replace(|c: char| !c.is_alphanumeric(), "-")));
    }
    browser.open(&format!("{}/runs", url.split("/demo/").next().unwrap()));
    browser.click("//td/a");
    browser.inspect("run");
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn an_empty_node_is_set_up_and_answers_its_first_mail_with_no_command_line() {
    let folder = Folder::new();
    let provider = Provider::start();
    let browser = Browser::chromium();
    let link = mailda(folder.path(), &format!("init --admin {ADMIN} --json"), "").json();
    let office = Office::open(folder, monday());
    let server = office.serve("");
    browser.open(&link["url"].as_str().unwrap().replace("http://127.0.0.1:8425", &server.http));
    browser.inspect("welcome");
    browser.fill("password", PASSWORD);
    browser.double_click("//button[.='Save and sign in']");
    browser.await_words("Set up your desk");
    browser.inspect("first-steps");
    browser.press("Add your shared mailbox");
    browser.fill("address", &format!("{HELP}{ENTER}"));
    browser.click("//*[@id='servers']/summary");
    ["password", "imap", "smtp", "caPem"]
        .iter()
        .for_each(|name| browser.fill(name, provider.request()[name].as_str().unwrap()));
    browser.press("Connect");
    browser.await_words("New mail is fetched from now on");
    browser.press("People");
    browser.fill("emails", &format!("Ana <{ANA}>{ENTER}"));
    browser.find("//input[contains(@value, '/welcome/')]");
    browser.open(&server.http);
    browser.press("Make a first rule");
    browser.press("Write it as text");
    let source = browser.value("source").as_str().unwrap().to_string();
    browser.fill("source", &source.replace("is_automated", "is_automatic"));
    browser.press("Save as the draft");
    browser.find("//div[contains(., 'Line 17') and contains(., 'Did you mean is_automated?')]//mark[.='is_automatic']");
    browser.inspect("finding");
    browser.fill("source", &source);
    browser.reload();
    browser.press("Save as the draft");
    browser.press("Publish");
    browser.await_words("Version 1 is live");
    office.clock.advance(HOUR);
    office.receive("mira", &format!("Subject: {}\n", "ارتفاع".repeat(60)), &"x".repeat(500));
    eventually("the Butler has replied", || !office.node.call(SendList::new()).unwrap().items.is_empty());
    browser.open(&server.http);
    browser.inspect("long-inbox");
    browser.keys(&format!("j{ENTER}"));
    browser.await_words("Waits for release");
    browser.inspect("long-case");
    browser.press("Release");
    eventually("the reply leaves", || provider.smtp.messages.lock().len() == 1);
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn hostile_html_runs_nothing_and_loads_nothing_until_asked() {
    let office = Office::new();
    let site = TestSite::answering(&[(200, "")]);
    let server = office.serve("");
    let html = crate::channels::console::HOSTILE.replace("SITE", &site.url);
    let filed = office.node.deliver(MIRA, HELP, format!("Content-Type: text/html\n\n{html}")).unwrap();
    let browser = Browser::chromium().signed_in(&office, &server, ADMIN, "/cases/1");
    let inside = "document.querySelector('iframe').contentDocument";
    eventually("the frame loads", || {
        browser.run(&format!("return {inside}.readyState == 'complete' && {inside}.body.innerText.includes('Sign in')"))
            == true
    });
    assert_eq!(
        browser.run(&format!(
            "return [window.ran, {inside}.querySelectorAll('form, input, script, link, svg, base').length]"
        )),
        json!([null, 0])
    );
    // What it fixes to the window stays inside its frame, and it cannot be opened outside one.
    browser.press("Take it");
    browser.await_words("Assigned");
    assert_eq!(site.count(), 0);
    browser.press("Show pictures from the web");
    eventually("its picture is asked for", || site.asked.lock().iter().any(|asked| asked.target == "/picture"));
    assert!(
        site.asked
            .lock()
            .iter()
            .all(|asked| asked.headers.get("referer").is_none_or(|page| !page.contains("messages")))
    );
    browser.open(&format!("{}/messages/{}/formatted", server.http, filed.message_id));
    browser.await_words("This page cannot be shown");
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn a_user_signs_in_through_an_openid_provider_that_is_not_ours() {
    let port = free_port().to_string();
    let users = [("ana", "Ana@example.com", true), ("unverified", BEN, false), ("stranger", MIRA, true)];
    let users = users.map(|(sub, email, is_verified)| {
        format!("--user-claims={}", json!({"sub": sub, "email": email, "email_verified": is_verified}))
    });
    let arguments = ["--port", &port, "--require-nonce", "true"];
    let _provider = Running(
        Command::new(tool("python/bin/oidc-provider-mock"))
            .args(arguments)
            .args(users)
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually("the provider listens", || std::net::TcpStream::connect(format!("127.0.0.1:{port}")).is_ok());
    let office = Office::new();
    let browser = Browser::chromium();
    let server = office.serve("");
    office.config("console_url", &*server.http);
    office.config("oidc_issuer", format!("http://127.0.0.1:{port}"));
    office.config("oidc_client_id", "mailda");
    office.node.call(SecretSet::new("oidc", "its secret")).unwrap();
    // The provider's own page names a style sheet on the web.
    browser.devtools("Network.enable", json!({}));
    browser.devtools("Network.setBlockedURLs", json!({"urls": ["https://*"]}));
    for (user, words) in [
        ("unverified", "has not verified your address"),
        ("stranger", "is no user here"),
        ("ana", "Nothing is to be done"),
    ] {
        browser.open(&format!("{}/tasks", server.http));
        browser.press("Use single sign-on");
        browser.click(&format!("//button[@value='{user}']"));
        browser.await_words(words);
    }
}
