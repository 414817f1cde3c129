//! Chromium or Firefox, driven by WebDriver. With SCREENSHOTS=FOLDER, each page that is inspected is photographed.

use super::{Office, Server, eventually, free_port, http};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use std::{
    net::TcpStream,
    os::unix::fs::MetadataExt,
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::Duration,
};

/// A program or a library that `cargo xtask e2e` has fetched.
pub(crate) fn tool(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("MAILDA_TEST_TOOLS").expect("run `cargo xtask e2e`")).join(path)
}

pub(crate) const ENTER: &str = "\u{e007}";
pub(crate) const ESCAPE: &str = "\u{e00c}";
const CONTROL: &str = "\u{e009}";

pub(crate) struct Browser {
    driver: Child,
    session: String,
    profile: tempfile::TempDir,
}

impl Browser {
    pub(crate) fn chromium() -> Self {
        let browser = Self::driven_by(&mut Command::new("chromedriver"));
        let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
            --disable-component-update --disable-sync --window-size=1280,900";
        let mut arguments = Vec::from_iter(quiet.split_whitespace().map(String::from));
        arguments.push(format!("--user-data-dir={}", browser.profile.path().display()));
        // Chromium will not start as root with its sandbox.
        arguments.extend((browser.profile.path().metadata().unwrap().uid() == 0).then(|| "--no-sandbox".into()));
        browser.with_session(json!({"goog:chromeOptions": {"args": arguments}}))
    }

    pub(crate) fn firefox() -> Self {
        let browser = Self::driven_by(Command::new(tool("bin/geckodriver")).arg("--websocket-port=0"));
        let arguments = json!(["-headless", "--width=1280", "--height=900", "-profile", browser.profile.path()]);
        // Whatever it would fetch for itself goes to a closed port. Loopback is never sent through a proxy.
        let offline = json!({"proxyType": "manual", "httpProxy": "127.0.0.1:9", "sslProxy": "127.0.0.1:9"});
        browser.with_session(json!({"moz:firefoxOptions": {"args": arguments}, "proxy": offline}))
    }

    fn driven_by(command: &mut Command) -> Self {
        let port = free_port();
        let driver = command.arg(format!("--port={port}")).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let driver = driver.expect("run `cargo xtask e2e`");
        eventually("the driver listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { driver, session: format!("http://127.0.0.1:{port}/session"), profile: tempfile::tempdir().unwrap() }
    }

    fn with_session(mut self, options: Value) -> Self {
        // A test's proxy signs its own certificate.
        let wanted = super::with(options, json!({"timeouts": {"implicit": 20000}, "acceptInsecureCerts": true}));
        let started = self.ask("", json!({"capabilities": {"alwaysMatch": wanted}}));
        self.session += &format!("/{}", started["sessionId"].as_str().unwrap());
        self
    }

    pub(crate) fn signed_in(self, office: &Office, server: &Server, user: &str, path: &str) -> Self {
        self.open(&format!("{}{path}", server.http));
        self.press("Use a token");
        self.fill("token", &office.token(user));
        self.press("Sign in with the token");
        self.find("//html[@class='scripted']");
        self
    }

    #[track_caller]
    pub(crate) fn ask(&self, path: &str, body: Value) -> Value {
        let post = |path: &str, body: &Value| {
            http("POST", &format!("{}{path}", self.session), &[("Content-Type", "application/json")], &body.to_string())
        };
        let answer = post(path, &body);
        let page = || post("/execute/sync", &json!({"script": "return document.body.innerText", "args": []})).body;
        assert_eq!(answer.status, 200, "{path} {body}: {:.200} on the page {}", answer.body, page());
        serde_json::from_str::<Value>(&answer.body).unwrap()["value"].take()
    }

    #[track_caller]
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
    #[track_caller]
    pub(crate) fn reach(&self, xpath: &str) -> String {
        eventually("the page settles", || {
            self.run("return !document.documentElement.ariaBusy && !document.getAnimations().length") == true
        });
        let element = self.find(xpath);
        self.run(&format!(
            "document.evaluate({}, document).iterateNext().scrollIntoView({{block: 'center'}})",
            json!(xpath)
        ));
        element
    }

    #[track_caller]
    pub(crate) fn click(&self, xpath: &str) {
        self.ask(&format!("{}/click", self.reach(xpath)), json!({}));
    }

    #[track_caller]
    pub(crate) fn press(&self, words: &str) {
        let named = format!("//*[self::button or self::a or self::summary][normalize-space() = '{words}']");
        self.find(&named);
        self.click(&format!("({named})[{}]", self.first_shown(&named)));
    }

    /// Each tab of the composer has a form with the same names, and only one of them is shown.
    fn first_shown(&self, xpath: &str) -> Value {
        self.run(&format!(
            "const all = document.evaluate({}, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
            const found = Array.from({{length: all.snapshotLength}}, (_, place) => all.snapshotItem(place));
            return Math.max(0, found.findIndex(it => it.checkVisibility())) + 1",
            json!(xpath)
        ))
    }

    pub(crate) fn double_click(&self, xpath: &str) {
        let origin = json!({"element-6066-11e4-a52e-4f735466cecf": self.reach(xpath).rsplit('/').next()});
        let [down, up] = ["pointerDown", "pointerUp"].map(|half| json!({"type": half, "button": 0}));
        let pause = json!({"type": "pause", "duration": 150});
        let actions = json!([{"type": "pointerMove", "origin": origin, "x": 0, "y": 0}, down, up, pause, down, up]);
        self.ask("/actions", json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]}));
    }

    /// Waits until a script's expression has this value.
    #[track_caller]
    pub(crate) fn await_that(&self, expression: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        let now = || self.run(&format!("return {expression}"));
        // Only the last look can fail, and it shows what was there.
        _ = (0..400).find(|_| {
            now() == expected || {
                std::thread::sleep(Duration::from_millis(50));
                false
            }
        });
        assert_eq!(now(), expected, "{expression}");
    }

    /// Waits until a field of the form with this id has a value.
    #[track_caller]
    pub(crate) fn await_field(&self, form: &str, name: &str, value: &str) {
        self.await_that(&format!("document.querySelector('#{form} [name={name}]')?.value"), value);
    }

    pub(crate) fn reload(&self) {
        self.ask("/refresh", json!({}));
    }

    pub(crate) fn with_control(&self, key: &str) {
        let strokes = [("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)];
        let strokes = strokes.map(|(stroke, key)| json!({"type": stroke, "value": key}));
        self.ask("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}));
    }

    #[track_caller]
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

    #[track_caller]
    pub(crate) fn fill(&self, name: &str, text: &str) {
        let named = format!("//*[@name='{name}']");
        self.find(&named);
        let field = self.reach(&format!("({named})[{}]", self.first_shown(&named)));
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
