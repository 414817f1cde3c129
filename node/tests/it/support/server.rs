//! The binary, as a command and as a server on loopback.

use super::*;
use mailda::contract::request::TokenCreate;
use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::Path,
    process::{Child, Command, Stdio},
};

pub(crate) struct Ran {
    pub(crate) exit: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Ran {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("{}{}", self.out, self.err))
    }
}

/// The binary, with `folder` as both its working folder and its Node's.
pub(crate) fn binary(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mailda"));
    command
        .current_dir(folder)
        .env_clear()
        .env("MAILDA_DATA", folder)
        .envs(database_url(folder).map(|url| ("MAILDA_DATABASE", url)))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// `arguments` are split at spaces.
pub(crate) fn mailda(folder: &Path, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
    let mut child = binary(folder).args(arguments.split_whitespace()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    Ran {
        exit: done.status.code().unwrap(),
        out: String::from_utf8_lossy(&done.stdout).into(),
        err: String::from_utf8_lossy(&done.stderr).into(),
    }
}

/// Waits for another process. The bound is there only so that a fault fails and does not hang.
pub(crate) fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("never: {what}");
}

/// A program that is asked to end when this is dropped.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = Command::new("kill").arg(self.0.id().to_string()).status();
        _ = self.0.wait();
    }
}

pub(crate) fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

pub(crate) struct Server {
    pub(crate) process: Child,
    pub(crate) lmtp: String,
    pub(crate) smtp: String,
    pub(crate) http: String,
    pub(crate) log: std::sync::mpsc::Receiver<String>,
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: ureq::http::HeaderMap,
    pub(crate) body: String,
}

pub(crate) fn http(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Answer {
    let agent =
        ureq::Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None).build().new_agent();
    let request =
        headers.iter().fold(ureq::http::Request::builder().method(method).uri(url), |request, (name, value)| {
            request.header(*name, *value)
        });
    let mut response =
        if method == "POST" { agent.run(request.body(body).unwrap()) } else { agent.run(request.body(()).unwrap()) }
            .unwrap();
    Answer {
        status: response.status().as_u16(),
        body: response.body_mut().read_to_string().unwrap(),
        headers: response.headers().clone(),
    }
}

impl Office {
    pub(crate) fn mailda(&self, arguments: &str) -> Ran {
        mailda(self.folder.path(), arguments, "")
    }

    pub(crate) fn token(&self, user: &str) -> String {
        self.node.call(TokenCreate::new(user)).unwrap().token
    }

    /// A server reads the real clock, and by that whatever has waited since [`monday`] has expired.
    pub(crate) fn catch_up_with_today(&self) {
        use mailda::Clock;
        self.clock.advance(self.clock.now().elapsed().unwrap_or_default());
    }

    pub(crate) fn serve(&self, relay: &str) -> Server {
        self.catch_up_with_today();
        let listeners = "serve --lmtp 127.0.0.1:0 --smtp 127.0.0.1:0 --http 127.0.0.1:0".split(' ');
        let mut process = binary(self.folder.path()).args(listeners).env("MAILDA_RELAY", relay).spawn().unwrap();
        let (lines, (sender, log)) =
            (BufReader::new(process.stderr.take().unwrap()).lines(), std::sync::mpsc::channel::<String>());
        std::thread::spawn(move || lines.map_while(Result::ok).for_each(|line| _ = sender.send(line)));
        let [lmtp, smtp, http] = [(); 3].map(|()| {
            serde_json::from_str::<Value>(&log.recv().unwrap()).unwrap()["address"].as_str().unwrap().to_string()
        });
        Server { process, lmtp, smtp, http: format!("http://{http}"), log }
    }
}

impl Server {
    /// Sends bytes to the HTTP listener, and leaves the connection open.
    pub(crate) fn begin_http(&self, bytes: impl AsRef<[u8]>) -> Client {
        let mut client = Client(BufReader::new(TcpStream::connect(&self.http["http://".len()..]).unwrap()));
        client.0.get_ref().set_read_timeout(Some(MINUTE)).unwrap();
        client.say(bytes, 0);
        client
    }

    pub(crate) fn api(&self, method: &str, path: &str, token: &str, body: &str) -> Answer {
        http(method, &format!("{}/api/v1/{path}", self.http), &[("Authorization", &format!("Bearer {token}"))], body)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A mail client that speaks in bytes and hears in codes.
pub(crate) struct Client(pub(crate) BufReader<TcpStream>);

impl Client {
    pub(crate) fn greeting(address: &str, hello: &str) -> Self {
        let mut client = Self(BufReader::new(TcpStream::connect(address).unwrap()));
        client.0.get_ref().set_read_timeout(Some(MINUTE)).unwrap();
        assert_eq!(client.say(format!("{hello} client.example\r\n"), 2), [220, 250]);
        client
    }

    /// The codes of the next `replies` replies, with 0 for a closed connection.
    pub(crate) fn say(&mut self, bytes: impl AsRef<[u8]>, replies: usize) -> Vec<u16> {
        _ = self.0.get_mut().write_all(bytes.as_ref());
        let last_lines = (&mut self.0).lines().map_while(Result::ok).filter(|line| line.get(3..4) != Some("-"));
        last_lines.map(|line| line[..3].parse().unwrap()).chain(std::iter::repeat(0)).take(replies).collect()
    }

    /// The status of an HTTP response.
    pub(crate) fn status(&mut self) -> u16 {
        (&mut self.0).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub(crate) fn begin(&mut self, key: &str) -> Vec<u16> {
        self.say(format!("MAIL FROM:<{key}@example.org>\r\nRCPT TO:<{HELP}>\r\nDATA\r\n"), 3)
    }

    pub(crate) fn deliver(&mut self, key: &str) -> u16 {
        self.begin(key);
        self.say(letter(key).replace('\n', "\r\n") + ".\r\n", 1)[0]
    }
}
