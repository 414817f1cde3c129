//! The peer: Dovecot 2.3 taking LMTP, running one Sieve rule and syncing each message. It needs root.

use super::load;
use crate::{Result, cluster::free_address};
use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    process::{Child, Command},
};

pub(super) fn rate(store: &str, messages: usize, connections: usize) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let address = free_address()?;
    let home = folder.path().join("home");
    let config = folder.path().join("dovecot.conf");
    fs::create_dir(&home)?;
    // Dovecot delivers as `nobody`.
    fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o755))?;
    fs::set_permissions(&home, fs::Permissions::from_mode(0o777))?;
    fs::write(
        home.join("sort.sieve"),
        "require [\"fileinto\", \"mailbox\"];\nif not exists \"list-id\" { fileinto :create \"people\"; }\n",
    )?;
    let root = folder.path().display();
    let home = home.display();
    let port = address.port();
    let lines = [
        format!(
            "base_dir = {root}/base\nstate_dir = {root}/state\nlog_path = {root}/errors\ninfo_log_path = /dev/null"
        ),
        format!(
            "protocols = lmtp\nlisten = 127.0.0.1\nssl = no\nfirst_valid_uid = 1\nmail_fsync = optimized\n\
             mail_location = {store}:{home}/mail"
        ),
        format!(
            "passdb {{\ndriver = static\nargs = nopassword=y\n}}\n\
             userdb {{\ndriver = static\nargs = uid=nobody gid=nogroup home={home}\n}}"
        ),
        format!("service lmtp {{\ninet_listener lmtp {{\naddress = 127.0.0.1\nport = {port}\n}}\n}}"),
        format!(
            "protocol lmtp {{\nmail_plugins = sieve\npostmaster_address = root@example.com\n}}\n\
             plugin {{\nsieve = file:{home}/sort.sieve\n}}\n"
        ),
    ];
    fs::write(&config, lines.join("\n"))?;
    let _peer = Peer::start(&config)?;
    load::await_greeting(address).and_then(|()| load::deliver(address, messages, connections))
}

/// A Dovecot that ends when it is dropped.
pub(super) struct Peer(Child);

impl Peer {
    pub(super) fn start(config: &Path) -> Result<Self> {
        let started = Command::new("dovecot").arg("-F").arg("-c").arg(config).spawn();
        let advice = "Install dovecot-imapd, dovecot-lmtpd and dovecot-sieve, and run as root.";
        Ok(Self(started.map_err(|error| format!("dovecot: {error}. {advice}"))?))
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        _ = self.0.wait();
    }
}
