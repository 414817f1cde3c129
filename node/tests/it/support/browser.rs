//! Chromium, driven by WebDriver. With SCREENSHOTS=FOLDER, each page that is inspected is photographed.

use super::{eventually, http};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader},
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

/// A program or a library that `cargo xtask e2e` has fetched.
pub(crate) fn tool(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("MAILDA_TEST_TOOLS").expect("run `cargo xtask e2e`")).join(path)
}

pub(crate) struct Browser {
    driver: Child,
    session: String,
    profile: tempfile::TempDir,
}

impl Browser {
    pub(crate) fn start() -> Self {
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
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync";
        let mut arguments: Vec<_> = quiet
            .split(' ')
            .map(String::from)
            .chain([format!("--user-data-dir={}", browser.profile.path().display())])
            .collect();
        // Chromium will not start as root with its sandbox.
        arguments.extend((browser.profile.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        let wanted = json!({"goog:chromeOptions": {"args": arguments}, "timeouts": {"implicit": 20000}});
        let started = browser.ask("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        browser
    }

    pub(crate) fn ask(&self, path: &str, body: Value) -> Value {
        let answer = http("POST", &format!("{}{path}", self.session), &[], &body.to_string());
        assert_eq!(answer.status, 200, "{path} {body}: {}", answer.body);
        serde_json::from_str::<Value>(&answer.body).unwrap()["value"].take()
    }

    pub(crate) fn find(&self, xpath: &str) -> String {
        let found = self.ask("/element", json!({"using": "xpath", "value": xpath}));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub(crate) fn open(&self, url: &str) {
        self.ask("/url", json!({"url": url}));
    }

    pub(crate) fn run(&self, script: &str) -> Value {
        self.ask("/execute/sync", json!({"script": script, "args": []}))
    }

    /// Waits until the page takes clicks again, and brings the element to the middle of the window.
    pub(crate) fn reach(&self, xpath: &str) -> String {
        eventually("the page settles", || {
            self.run("return !document.body.ariaBusy && !document.getAnimations().length") == true
        });
        let element = self.find(xpath);
        self.run(&format!(
            "document.evaluate({}, document).iterateNext().scrollIntoView({{block: 'center'}})",
            json!(xpath)
        ));
        element
    }

    pub(crate) fn click(&self, xpath: &str) {
        self.ask(&format!("{}/click", self.reach(xpath)), json!({}));
    }

    pub(crate) fn press(&self, words: &str) {
        self.click(&format!("//*[self::button or self::a or self::summary][normalize-space() = '{words}']"));
    }

    pub(crate) fn await_words(&self, words: &str) {
        self.find(&format!("//main[contains(., '{words}')]"));
    }

    pub(crate) fn keys(&self, keys: &str) {
        let strokes =
            keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|stroke| json!({"type": stroke, "value": key})));
        self.ask("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": Vec::from_iter(strokes)}]}));
    }

    pub(crate) fn value(&self, name: &str) -> Value {
        self.find(&format!("//*[@name='{name}']"));
        self.run(&format!("return document.querySelector('[name={name}]').value"))
    }

    pub(crate) fn fill(&self, name: &str, text: &str) {
        let field = self.reach(&format!("//*[@name='{name}']"));
        self.ask(&format!("{field}/clear"), json!({}));
        self.ask(&format!("{field}/value"), json!({"text": text}));
    }

    pub(crate) fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.ask("/goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    /// Looks at the page wide in light and narrow in dark. It must never scroll sideways, and axe must find nothing
    /// serious.
    pub(crate) fn inspect(&self, name: &str) {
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
            self.run(&std::fs::read_to_string(tool("node_modules/axe-core/axe.min.js")).unwrap());
            // A sender's own HTML is not ours to answer for.
            let found = self.run(
                "return axe.run({iframes: false}).then(it => it.violations.filter(it => \
                ['serious', 'critical'].includes(it.impact)).map(it => [it.id, it.nodes[0].html]))",
            );
            assert_eq!(found, json!([]), "{name} on a {size} screen");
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
