//! A scratch Node with its rules, and its server.

use super::{
    load::{self, MAILBOX},
    rules,
};
use crate::{Result, cluster::free_address, root};
use serde_json::Value;
use std::{
    net::SocketAddr,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

pub(super) fn binary() -> Command {
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), Into::into);
    let mut command = Command::new(std::env::var_os("MAILDA_BIN").map_or(target.join("release/mailda"), Into::into));
    command.env_clear().current_dir(root());
    command
}

const PATIENCE: Duration = Duration::from_secs(60);

pub(super) struct Node {
    folder: tempfile::TempDir,
    pub(super) database: Option<String>,
}

pub(super) struct Server {
    pub(super) process: Child,
    pub(super) lmtp: SocketAddr,
    pub(super) http: SocketAddr,
}

impl Node {
    /// With the usual desk.
    pub(super) fn new() -> Result<Self> {
        Self::with_rules(None, rules::USUAL_COUNT)
    }

    pub(super) fn on_postgres(database: String) -> Result<Self> {
        Self::with_rules(Some(database), rules::USUAL_COUNT)
    }

    pub(super) fn with_rules(database: Option<String>, count: usize) -> Result<Self> {
        let (node, folder) = (Self::empty(database)?, tempfile::tempdir()?);
        rules::write(folder.path(), count)?;
        node.call(&format!("apply {} --grant", folder.path().display())).map(|_| node)
    }

    /// With only the Butler in this file.
    pub(super) fn running(butler: &str) -> Result<Self> {
        let node = Self::empty(None)?;
        let draft = node.call(&format!("butler draft {butler}"))?;
        node.call(&format!("butler publish {} --grant", draft["name"].as_str().unwrap_or_default())).map(|_| node)
    }

    fn empty(database: Option<String>) -> Result<Self> {
        let node = Self { folder: tempfile::tempdir()?, database };
        node.call("init --admin admin@example.com")?;
        node.call(&format!("mailbox add {MAILBOX} --member admin@example.com"))?;
        node.call("org set rota.on_call admin@example.com").map(|_| node)
    }

    pub(super) fn binary(&self) -> Command {
        let mut command = binary();
        command.env("MAILDA_DATA", self.folder.path()).envs(self.database.iter().map(|url| ("MAILDA_DATABASE", url)));
        command
    }

    pub(super) fn call(&self, command: &str) -> Result<Value> {
        let done = self.binary().args(command.split(' ')).arg("--json").output()?;
        if !done.status.success() {
            return Err(format!("mailda {command}: {}", String::from_utf8_lossy(&done.stdout)).into());
        }
        Ok(serde_json::from_slice(&done.stdout)?)
    }

    pub(super) fn bytes(&self) -> Result<u64> {
        std::fs::read_dir(self.folder.path())?.map(|file| Ok(file?.metadata()?.len())).sum()
    }

    pub(super) fn serve(&self) -> Result<Server> {
        let lmtp = free_address()?;
        let http = free_address()?;
        let listeners = ["--lmtp".into(), lmtp.to_string(), "--http".into(), http.to_string()];
        let server =
            Server { process: self.binary().arg("serve").args(listeners).stderr(Stdio::null()).spawn()?, lmtp, http };
        load::await_greeting(lmtp).map(|()| server)
    }

    /// The seconds until the last message's run is at rest, and the Node's status then.
    pub(super) fn deliver(&self, server: &Server, messages: usize, connections: usize) -> Result<(f64, Value)> {
        let started = Instant::now();
        load::deliver(server.lmtp, messages, connections)?;
        let mut status = self.call("status")?;
        while status["arriving"] != 0 || status["runs"].get("running").is_some() {
            status = self.call("status")?;
        }
        Ok((started.elapsed().as_secs_f64(), status))
    }

    /// Messages a second, until the last one's run is at its gate.
    pub(super) fn rate(&self, server: &Server, messages: usize, connections: usize) -> Result<f64> {
        let (seconds, mut status) = self.deliver(server, messages, connections)?;
        let delivered = Instant::now();
        // A turn that is still to be taken has no run yet.
        while status["arriving"] != 0 || status["sends"]["awaiting"] != status["messages"] {
            if delivered.elapsed() > PATIENCE {
                return Err(format!("runs are unfinished: {status}").into());
            }
            status = self.call("status")?;
        }
        Ok(messages as f64 / (seconds + delivered.elapsed().as_secs_f64()))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
