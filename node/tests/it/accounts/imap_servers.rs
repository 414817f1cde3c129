//! What needs Dovecot, or half a minute of real time. `cargo xtask test:imap` runs these.

use crate::support::*;
use mailda::contract::request::*;
use serde_json::{Value, json};
use std::{
    fs,
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::{Child, Command},
};

/// It takes the password `secret`, and the token `good`, which it asks a token server about.
struct Dovecot {
    folder: tempfile::TempDir,
    process: Child,
    /// With TLS from the start, and with STARTTLS.
    ports: [u16; 2],
    smtp: TestRelay,
    tokens: TestSite,
}

const CONFIG: &str = include_str!("../../dovecot.conf");

impl Dovecot {
    fn start() -> Self {
        let tokens = TestSite::start(|asked| match asked.form().get("token").map(String::as_str) {
            None => (200, json!({"access_token": "good", "expires_in": 3600}).to_string()),
            Some(token) => (200, json!({"active": (token == "good").to_string(), "email": HELP}).to_string()),
        });
        let folder = tempfile::tempdir().unwrap();
        let key = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let ports =
            [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|free| free.local_addr().unwrap().port());
        let config = CONFIG.replace("ROOT", folder.path().to_str().unwrap());
        let config = config.replace("IMAPS_PORT", &ports[0].to_string()).replace("IMAP_PORT", &ports[1].to_string());
        let oauth = format!(
            "introspection_mode = post\nintrospection_url = {}\nusername_attribute = email\n\
             active_attribute = active\nactive_value = true\n",
            tokens.url
        );
        for (name, text) in [
            ("dovecot.conf", config),
            ("oauth.conf", oauth),
            ("cert.pem", key.cert.pem()),
            ("key.pem", key.signing_key.serialize_pem()),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        for open in ["", "mail", "mail/new", "mail/cur", "mail/tmp"].map(|name| folder.path().join(name)) {
            fs::create_dir_all(&open)
                .and_then(|()| fs::set_permissions(&open, fs::Permissions::from_mode(0o777)))
                .unwrap();
        }
        let started = Command::new("dovecot").arg("-F").arg("-c").arg(folder.path().join("dovecot.conf")).spawn();
        let process = started.expect("install dovecot-imapd, and run as root");
        eventually("Dovecot listens", || TcpStream::connect(("127.0.0.1", ports[0])).is_ok());
        Self { folder, process, ports, smtp: TestRelay::start(Tls::Upgraded, &[]), tokens }
    }

    fn request(&self) -> Value {
        let certificates = [&self.folder.path().join("cert.pem"), self.smtp.certificate.path()]
            .map(|file| fs::read_to_string(file).unwrap());
        let imap = format!("imaps://127.0.0.1:{}", self.ports[0]);
        json!({"address": HELP, "imap": imap, "smtp": self.smtp.url(), "caPem": certificates.concat()})
    }

    fn receive(&self, key: &str) {
        let path = |part: &str| self.folder.path().join("mail").join(part).join(key);
        fs::write(path("tmp"), hosted_letter(key)).and_then(|()| fs::rename(path("tmp"), path("new"))).unwrap();
    }

    fn files(&self, maildir: &str) -> Vec<PathBuf> {
        let parts = ["new", "cur"].map(|part| fs::read_dir(self.folder.path().join(maildir).join(part)));
        parts.into_iter().flatten().flatten().map(|entry| entry.unwrap().path()).collect()
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.process.id())]).status();
        _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs Dovecot"]
fn dovecot_is_read_and_written_under_each_way_of_signing_in() {
    let ways: [fn(&Dovecot) -> Value; 3] = [
        |_| json!({"password": "secret"}),
        |dovecot| json!({"password": "secret", "imap": format!("imap://127.0.0.1:{}?tls=required", dovecot.ports[1])}),
        |dovecot| json!({"oauth": "client", "clientId": "app", "clientSecret": "hush", "tokenUrl": dovecot.tokens.url}),
    ];
    for way in ways {
        let office = Office::replying().unattended();
        let dovecot = Dovecot::start();
        let _server = office.serve("");
        dovecot.receive("old");
        office.call::<MailboxConnect>(with(dovecot.request(), way(&dovecot)));
        for (key, count) in [("a", 1), ("b", 2)] {
            dovecot.receive(key);
            eventually("the reply is in the Sent folder", || dovecot.files("mail/.Ausgang").len() == count);
        }
        assert_eq!((office.filed().join(" "), dovecot.smtp.messages.lock().len()), ("a b".into(), 2));
        assert!(dovecot.files("mail").iter().all(|file| !file.to_str().unwrap().ends_with(",S")));
        assert_eq!(
            dovecot.tokens.asked.lock().iter().any(|asked| asked.body.contains("token=good")),
            way(&dovecot)["oauth"].is_string()
        );
    }
}

#[test]
#[ignore = "needs Dovecot"]
fn dovecots_refusal_and_its_new_uid_validity_are_understood() {
    let office = Office::replying();
    let dovecot = Dovecot::start();
    drop(office.serve(""));
    dovecot.receive("old");
    office.call::<MailboxConnect>(with(dovecot.request(), json!({"password": "secret"})));
    dovecot.receive("a");
    office.work();
    let position = || office.database().column("SELECT position FROM account_folders WHERE role = 'inbox'").concat();
    let validity = || serde_json::from_str::<Value>(&position()).unwrap()["uid_validity"].clone();
    let before = validity();
    for file in
        ["dovecot-uidlist", "dovecot.index.log", "dovecot.index.cache", "dovecot.index", "dovecot.list.index.log"]
    {
        _ = fs::remove_file(dovecot.folder.path().join("mail").join(file));
    }
    dovecot.receive("b");
    office.work();
    assert_ne!(validity(), before);
    assert_eq!(office.filed(), ["a", "b"]);
    assert_eq!(
        code(office.attempt::<MailboxConnect>(ADMIN, json!({"address": HELP, "password": "wrong"}))),
        "E_SIGN_IN_REFUSED"
    );
}

fn is_filed_in_the_end(provider: &Provider, has_begun_to_wait: impl Fn(&Mailstore) -> bool) {
    let office = Office::new();
    let _server = office.serve("");
    office.call::<MailboxConnect>(provider.request());
    eventually("it waits", || office.account()["checked_at"].is_string() && has_begun_to_wait(&provider.store()));
    provider.receive("mira", Quirk::None);
    eventually("it is filed", || office.filed() == ["mira"]);
    assert_eq!(office.account()["state"], "working");
}

#[test]
#[ignore = "waits for a poll"]
fn a_connection_that_goes_silent_during_idle_is_replaced() {
    let provider = Provider::start();
    provider.store().drops_next_idle = true;
    is_filed_in_the_end(&provider, |store| !store.drops_next_idle);
    assert_eq!(provider.store().count("AUTHENTICATE"), 3);
}

#[test]
#[ignore = "waits for a poll"]
fn a_server_with_no_idle_is_polled() {
    let provider = Provider::start();
    provider.store().offers_idle = false;
    is_filed_in_the_end(&provider, |store| store.count("EXAMINE \"INBOX\"") >= 3);
    assert_eq!(provider.store().count("IDLE"), 0);
}
