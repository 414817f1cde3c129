//! The command line: the catalogue's commands, the local ones and the offline tools.

mod arguments;
mod authoring;
mod catalogue;
mod check;
mod diagnostics;
mod files;
mod local;
mod mail_files;
mod reports;
mod simulate;
mod terminal;
mod testing;
mod views;

use crate::{
    commands::Node,
    error::{Error, Result, invalid},
};
use clap::ArgMatches;
use serde::Serialize;
use std::{path::PathBuf, process::ExitCode};

/// The exit codes. The last three are from `sysexits.h`, for an MTA's pipe.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Success = 0,
    Refused = 1,
    Usage = 2,
    TooLarge = 65,
    UnknownRecipient = 67,
    TryAgain = 75,
}

impl Exit {
    fn from_ok(is_ok: bool) -> Self {
        if is_ok { Self::Success } else { Self::Refused }
    }
}

/// One command's arguments, the global ones included.
struct Invocation<'a>(&'a ArgMatches);

impl Invocation<'_> {
    fn flag(&self, name: &str) -> bool {
        self.0.get_flag(name)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get_one::<String>(name).map(String::as_str)
    }

    fn texts(&self, name: &str) -> Vec<String> {
        self.0.get_many(name).into_iter().flatten().cloned().collect()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get_one(name).cloned()
    }

    fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.0.get_many(name).into_iter().flatten().cloned().collect()
    }

    fn data_folder(&self) -> Result<PathBuf> {
        let unknown = || {
            invalid(
                "E_BAD_REQUEST",
                "this account has no data folder",
                "A Node lives in a folder.",
                "Name one with `--data` or MAILDA_DATA.",
            )
        };
        self.path("data").or_else(|| Some(dirs::data_dir()?.join("mailda"))).ok_or_else(unknown)
    }

    fn node(&self) -> Result<Node> {
        Node::open(self.data_folder()?)
    }

    /// Prints `value` for a script, or else the words for a person.
    fn answer(&self, value: &impl Serialize, words: impl FnOnce() -> String) -> Result<Exit> {
        terminal::print(&if self.flag("json") { serde_json::to_string(value)? + "\n" } else { words() });
        Ok(Exit::Success)
    }
}

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let is_pipe = arguments::names_deliver(std::env::args_os().skip(1));
    let exit = std::panic::catch_unwind(|| match arguments::command_line().try_get_matches() {
        Ok(matches) => run(&matches),
        Err(error) => {
            _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Success }
        }
    });
    // An MTA bounces on any other code, so no fault of ours may exit with one.
    ExitCode::from(match exit {
        Ok(Exit::Refused | Exit::Usage) | Err(_) if is_pipe => Exit::TryAgain,
        Ok(Exit::Success) if !is_pipe && terminal::output_was_lost() => Exit::Refused,
        Ok(exit) => exit,
        Err(_) => Exit::Refused,
    } as u8)
}

fn run(matches: &ArgMatches) -> Exit {
    let (mut name, mut matches) = (Vec::new(), matches);
    while let Some((word, inner)) = matches.subcommand() {
        name.push(word);
        matches = inner;
    }
    let (name, invocation) = (name.join("."), &Invocation(matches));
    let outcome = match name.as_str() {
        "check" => check::check(invocation),
        "cost" => check::cost(invocation),
        "canonical" => check::canonical(invocation),
        "graph" => check::graph(invocation),
        "simulate" => simulate::simulate(invocation),
        "test" => testing::test(invocation),
        "new" => authoring::new(invocation),
        "schema" => authoring::schema(invocation),
        "explain" => authoring::explain(invocation),
        "completions" => authoring::completions(invocation),
        "init" => local::init(invocation),
        "deliver" => local::deliver(invocation),
        "work" => local::work(invocation),
        "serve" => local::serve(invocation),
        "backup" => local::backup(invocation),
        "restore" => local::restore(invocation),
        _ => catalogue::call(&name, invocation),
    };
    outcome.unwrap_or_else(|error| refuse(invocation, error))
}

fn refuse(invocation: &Invocation, error: Error) -> Exit {
    let refusal = error.into_refusal();
    if invocation.flag("json") {
        terminal::print(&format!("{}\n", serde_json::json!({"error": refusal})));
    } else {
        terminal::complain(&diagnostics::refusal(&refusal));
    }
    if matches!(&*refusal.code, "E_BAD_REQUEST" | files::UNREADABLE) { Exit::Usage } else { Exit::Refused }
}
