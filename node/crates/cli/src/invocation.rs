//! What every command is given and gives back: the global options, and an exit code.

use crate::{diagnostics, files, terminal};
use mailda_base::error::{Error, Result, invalid};
use mailda_commands::{Call, Location, Node};
use serde::Serialize;
use std::{ffi::OsString, path::PathBuf};

/// The exit codes. The last three are from `sysexits.h`, for an MTA's pipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Success = 0,
    Refused = 1,
    Usage = 2,
    TooLarge = 65,
    UnknownRecipient = 67,
    TryAgain = 75,
}

impl Exit {
    pub(crate) fn from_ok(is_ok: bool) -> Self {
        if is_ok { Self::Success } else { Self::Refused }
    }
}

/// The options that every command takes.
#[derive(clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Invocation {
    /// The Node's folder. By default, `mailda` in your data folder.
    #[arg(long, global = true, value_name = "DIR", env = "MAILDA_DATA", hide_env_values = true)]
    data: Option<PathBuf>,
    /// The `postgres://` URL of the Node's database. By default it is a SQLite file in the Node's folder.
    #[arg(long, global = true, value_name = "URL", env = "MAILDA_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// The file that holds the Node's key. By default, `vault.key` in its folder.
    #[arg(long, global = true, value_name = "FILE", env = "MAILDA_KEY_FILE", hide_env_values = true)]
    key_file: Option<OsString>,
    /// Act as this user. By default, the first administrator.
    #[arg(id = "as", long = "as", global = true, value_name = "EMAIL")]
    pub(crate) user: Option<String>,
    /// Print JSON, for a script.
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

pub(crate) fn token() -> Option<String> {
    std::env::var("MAILDA_TOKEN").ok().filter(|token| !token.is_empty())
}

impl Invocation {
    pub(crate) fn data_folder(&self) -> Result<PathBuf> {
        let unknown = || {
            invalid(
                "E_BAD_REQUEST",
                "this account has no data folder",
                "A Node lives in a folder.",
                "Name one with `--data` or MAILDA_DATA.",
            )
        };
        self.data.clone().or_else(|| Some(dirs::data_dir()?.join("mailda"))).ok_or_else(unknown)
    }

    /// An empty variable is as if it were not set.
    pub(crate) fn location(&self) -> Result<Location> {
        let mut location = Location::new(self.data_folder()?);
        if let Some(url) = self.database.as_ref().filter(|url| !url.is_empty()) {
            location = location.with_database(url);
        }
        if let Some(file) = self.key_file.as_ref().filter(|file| !file.is_empty()) {
            location = location.with_key_file(file);
        }
        Ok(location)
    }

    pub(crate) fn node(&self) -> Result<Node> {
        Node::open_at(&self.location()?)
    }

    /// A token in the environment is enforced if it has a scope or is unknown, so that an agent's shell does not get
    /// its user's full authority by accident.
    pub(crate) fn act<T>(&self, node: &Node, work: impl FnOnce(&Call) -> Result<T>) -> Result<T> {
        // A script expects to see a message once it has had its 250, even if the server was killed just then.
        node.catch_up();
        match token() {
            Some(token) if !node.is_unscoped(&token)? => work(&node.bearer(&token)?.acting(node)),
            _ => work(&node.acting_as(self.user.as_deref())),
        }
    }

    pub(crate) fn call<R: contract::Request>(&self, node: &Node, request: R) -> Result<R::Response> {
        self.act(node, |acting| acting.call(request))
    }

    /// Prints `value` for a script, or else the words for a person.
    pub(crate) fn answer(&self, value: &impl Serialize, words: impl FnOnce() -> String) -> Result<Exit> {
        terminal::print(&if self.json { serde_json::to_string(value)? + "\n" } else { words() });
        Ok(Exit::Success)
    }

    pub(crate) fn refuse(&self, error: Error) -> Exit {
        let refusal = error.into_refusal();
        if self.json {
            terminal::print(&format!("{}\n", serde_json::json!({"error": refusal})));
        } else {
            terminal::complain(&diagnostics::refusal(&refusal));
        }
        if matches!(&*refusal.code, "E_BAD_REQUEST" | files::UNREADABLE) { Exit::Usage } else { Exit::Refused }
    }
}
