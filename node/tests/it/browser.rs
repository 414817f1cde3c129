//! The console in a real browser. `cargo xtask e2e` runs this; with SCREENSHOTS=FOLDER it also photographs every page.

use crate::{console::pages, support::*};
use base64::{Engine, engine::general_purpose::STANDARD};
use mailda::contract::request::*;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    process::{Child, Command, Stdio},
};

struct Browser {
    driver: Child,
    session: String,
    profile: tempfile::TempDir,
}

impl Browser {
    fn start() -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("chromedriver is not on PATH");
        let mut lines = BufReader::new(driver.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines
            .find_map(|line| Some(line.split_once("successfully on port ")?.1.trim_end_matches('.').to_string()))
            .unwrap();
        std::thread::spawn(move || lines.count());
        let mut browser =
            Self { driver, session: format!("http://127.0.0.1:{port}/session"), profile: tempfile::tempdir().unwrap() };
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";
        let mut arguments: Vec<_> = quiet
            .split(' ')
            .map(String::from)
            .chain([format!("--user-data-dir={}", browser.profile.path().display())])
            .collect();
        // Chromium will not start as root with its sandbox.
        arguments.extend((browser.profile.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let started = browser.ask("", json!({"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": arguments}, "timeouts": {"implicit": 20000}}}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    fn ask(&self, path: &str, body: Value) -> Value {
        let answer = http("POST", &format!("{}{path}", self.session), &[], &body.to_string());
        assert_eq!(answer.status, 200, "{path} {body}: {}", answer.body);
        serde_json::from_str::<Value>(&answer.body).unwrap()["value"].take()
    }

    fn find(&self, xpath: &str) -> String {
        let found = self.ask("/element", json!({"using": "xpath", "value": xpath}));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    fn click(&self, xpath: &str) {
        self.ask(&format!("{}/click", self.find(xpath)), json!({}));
    }

    fn fill(&self, name: &str, text: &str) {
        let field = self.find(&format!("//*[@name='{name}']"));
        self.ask(&format!("{field}/clear"), json!({}));
        self.ask(&format!("{field}/value"), json!({"text": text}));
    }

    fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.ask("/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    /// Looks at the page wide in light and narrow in dark. It must never scroll sideways.
    fn inspect(&self, name: &str) {
        for (size, width, scheme) in [("narrow", 390, "dark"), ("wide", 1280, "light")] {
            self.devtools(
                "Emulation.setDeviceMetricsOverride",
                json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
            );
            self.devtools(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            let drawn =
                self.ask("/execute/sync", json!({"script": "return document.documentElement.scrollWidth", "args": []}));
            assert!(drawn.as_u64().unwrap() <= width, "{name} is {drawn} wide on a {size} screen");
            if let Ok(folder) = std::env::var("SCREENSHOTS") {
                let picture = self.devtools("Page.captureScreenshot", json!({"captureBeyondViewport": true}));
                std::fs::write(
                    format!("{folder}/{name}-{size}.png"),
                    STANDARD.decode(picture["data"].as_str().unwrap()).unwrap(),
                )
                .unwrap();
            }
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        http("DELETE", &self.session, &[], "");
        _ = self.driver.kill();
        _ = self.driver.wait();
    }
}

#[test]
#[ignore = "needs Chromium; run `cargo xtask e2e`"]
fn a_person_releases_a_reply_and_mends_and_publishes_a_butler() {
    let (office, relay) = (Office::new(), TestRelay::start(Tls::None, &[]));
    let (server, browser) = (office.serve(&relay.url()), Browser::start());
    let source = std::fs::read_to_string(repository("docs/examples/acknowledge.yaml")).unwrap();
    office.org("team", json!([ANA, BEN]));
    office.org("owners", json!({}));
    office.node.call(ButlerDraft::new(&source)).unwrap();
    office.call::<ButlerPublish>(json!({"name": "acknowledge", "grant": true}));
    for (sender, file) in [
        ("mira@example.org", "node/tests/mail/01-plain.eml"),
        ("www-data@web1.shop.example", "node/tests/mail/32-three-different-senders.eml"),
        ("mira@example.org", "docs/examples/enquiry.eml"),
    ] {
        office.node.deliver(sender, HELP, std::fs::read(repository(file)).unwrap()).unwrap();
    }
    let open = |path: &str| browser.ask("/url", json!({"url": format!("{}{path}", server.http)}));

    open("/");
    browser.inspect("sign-in");
    browser.fill("token", &office.token(ADMIN));
    browser.click("//button[.='Sign in']");
    browser.click("//article[contains(., 'Oak shelf')]//button[.='Release']");
    browser.find("//p[.='Released.']");
    eventually("the reply reaches the relay", || {
        relay.messages.lock().iter().any(|message| message.contains("Re: Oak shelf"))
    });

    open("/butlers/show?name=acknowledge");
    browser.click("//a[.='Edit']");
    browser.fill("source", &source.replace("not event.is_automated", "not event.is_automatic"));
    browser.click("//button[.='Save and publish']");
    browser.find("//div[contains(., 'Line 13') and contains(., 'Did you mean is_automated?')]//mark[.='is_automatic']");
    browser.inspect("finding");
    let mended = source.replace("Thank you", "Thanks");
    browser.fill("source", &mended);
    browser.click("//button[.='Save and publish']");
    browser.find("//p[.='Published.']");
    let live = office.node.call(ButlerShow::new("acknowledge")).unwrap();
    assert_eq!((live.shown.version, live.source), (Some(2), mended));

    for (number, path) in pages(&office, "acknowledge").iter().enumerate() {
        open(path);
        browser.inspect(&format!("{number:02}"));
    }
    open("/");
    browser.click("(//input[@name='ids' and @type='checkbox'])[1]");
    browser.click("(//input[@name='ids' and @type='checkbox'])[2]");
    browser.click("//form[@id='many']/button[.='Cancel']");
    browser.find("//h2[.='Nothing is waiting']");
    browser.inspect("empty");
}
