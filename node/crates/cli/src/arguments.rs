//! The command line's grammar. Each doc comment on a command or an argument is its `--help`.

use crate::{
    catalogue,
    files::{Document, read_document},
    invocation::Invocation,
};
use butler_ast::Format;
use clap::{
    Args, CommandFactory, Parser, Subcommand, ValueEnum,
    builder::{OsStringValueParser, PossibleValuesParser, TypedValueParser},
};
use mailda_base::error::Result;
use serde::Serialize;
use std::{ffi::OsString, net::SocketAddr, path::PathBuf};

/// Mail automation for shared mailboxes that can be trusted before it runs.
#[derive(Parser)]
#[command(
    name = "mailda",
    version,
    after_help = "Start with `mailda demo`, or `mailda new NAME`. The commands before `init` need no Node."
)]
pub(crate) struct CommandLine {
    #[command(flatten)]
    pub(crate) invocation: Invocation,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Offline(OfflineTool),
    #[command(flatten)]
    Local(LocalCommand),
    #[command(flatten)]
    Catalogue(catalogue::Call),
}

/// The commands that need no Node.
#[derive(Subcommand)]
pub(crate) enum OfflineTool {
    /// Writes a first Butler (a rule for mail), with a sample message and tests.
    New {
        /// The name of the Butler and of its files.
        name: String,
    },
    /// Checks and lints Butlers and every other kind of document.
    Check(Check),
    /// Proves what a desk does for all mail: its promises, what never happens and what can fail.
    Prove(Prove),
    /// Runs a Butler on mail, in a Node that is in memory and cannot send.
    Simulate(Simulate),
    /// Runs the NAME.test.yaml beside each Butler.
    Test {
        /// A Butler, its test file or a folder.
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<PathBuf>,
    },
    /// Shows the most that one run of a Butler can cost, by node and by loop.
    Cost(ButlerFile),
    /// Draws a Butler, with its costs.
    Graph {
        #[command(flatten)]
        butler: ButlerFile,
        /// The kind of picture.
        #[arg(long, value_enum, default_value_t = Picture::Mermaid)]
        format: Picture,
    },
    /// Lists what a Butler can reach, and which parts of the mail can flow there.
    Trust(ButlerFile),
    /// Prints the canonical JSON of a Butler, whose hash is its `ast_sha256`.
    Canonical(ButlerFile),
    /// Prints the JSON Schema of a kind of document, for an editor.
    Schema {
        /// A kind, or `any` for one schema that takes them all. By default, a Butler of mailda/v1.
        #[arg(ignore_case = true, value_parser = schema_kinds())]
        kind: Option<String>,
    },
    /// Explains a code that `check` or `prove` has reported.
    Explain {
        /// Such as E_BUTLER_CYCLE.
        code: String,
    },
    /// Serves the Language Server Protocol on standard input and output, for an editor.
    Lsp {
        /// Some editors add this, and it changes nothing.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Serves the Model Context Protocol on standard input and output. With MAILDA_TOKEN it reaches the Node.
    Mcp,
    /// Prints a shell's completion script.
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
}

/// The commands that exist only where the data folder is.
#[derive(Subcommand)]
pub(crate) enum LocalCommand {
    /// Opens the console on a desk of sample mail, which sends nothing and is thrown away.
    Demo {
        /// Where to listen. By default, a free port of 127.0.0.1.
        #[arg(long, value_name = "IP:PORT")]
        http: Option<SocketAddr>,
    },
    /// Creates a Node: the database and key of a new installation.
    Init {
        /// Its first administrator.
        #[arg(long, value_name = "EMAIL")]
        admin: String,
    },
    /// Files one message and runs its Butlers. A mail server can pipe mail to this.
    Deliver(Deliver),
    /// Files old mail as history, which no Butler acts on. It is safe to stop and to repeat.
    Import(Import),
    /// Writes the live documents as files, which `apply` takes.
    Export {
        /// A new folder.
        dir: PathBuf,
    },
    /// Fetches mail and does all the work that is due, then exits. It suits cron.
    Work(Sending),
    /// Runs the Node: receives and sends mail, runs Butlers and serves the console.
    Serve(Serve),
    /// Copies the Node, key included, while it runs.
    Backup {
        /// A new folder.
        dir: PathBuf,
    },
    /// Creates the Node from a backup, with every Butler paused.
    Restore {
        /// The backup.
        dir: PathBuf,
    },
}

#[derive(Args)]
pub(crate) struct Notation {
    /// The notation, if the extension does not say.
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = format_by_name())]
    pub(crate) source_format: Option<Format>,
}

fn schema_kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(contract::DocumentKind::ALL.iter().map(|kind| kind.as_str()).chain(["any"]))
}

fn format_by_name() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["yaml", "json"]).try_map(|name| Format::named(&name).ok_or("it names no notation"))
}

#[derive(Args)]
pub(crate) struct ButlerFile {
    /// A Butler, or - for standard input. `simulate` also takes a folder.
    pub(crate) file: PathBuf,
    #[command(flatten)]
    pub(crate) notation: Notation,
}

impl ButlerFile {
    pub(crate) fn read(&self) -> Result<Document> {
        read_document(&self.file, self.notation.source_format)
    }
}

#[derive(Args)]
pub(crate) struct Check {
    /// A document, a test file or a folder, or - for standard input.
    #[arg(value_name = "FILE", required = true)]
    pub(crate) files: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) notation: Notation,
    /// Leave out lint, and read every file as a Butler.
    #[arg(long)]
    pub(crate) ast_only: bool,
    /// Write the capabilities that each Butler needs into its file, and change nothing else there.
    #[arg(long)]
    pub(crate) fix: bool,
    /// Report for a code scanner or a GitHub workflow.
    #[arg(long)]
    pub(crate) format: Option<ReportFormat>,
}

#[derive(Args)]
pub(crate) struct Prove {
    /// A folder of documents, or one Butler, which has the mailboxes, values and services beside it.
    #[arg(value_name = "DESK", default_value = ".")]
    pub(crate) desk: PathBuf,
    /// Say how it differs from this older desk or Butler.
    #[arg(long, value_name = "OLD")]
    pub(crate) against: Option<PathBuf>,
    /// Exit 1 on a finding too.
    #[arg(long)]
    pub(crate) strict: bool,
    /// Add each example to the folder's desk.test.yaml.
    #[arg(long)]
    pub(crate) save: bool,
    /// The Node's time zone. By default UTC.
    #[arg(long, value_name = "ZONE")]
    pub(crate) time_zone: Option<String>,
    /// Report for a code scanner or a GitHub workflow.
    #[arg(long)]
    pub(crate) format: Option<ReportFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum ReportFormat {
    Sarif,
    Github,
}

#[derive(Clone, Copy, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Picture {
    Mermaid,
    Dot,
    Svg,
}

#[derive(Args)]
pub(crate) struct Simulate {
    #[command(flatten)]
    pub(crate) butler: ButlerFile,
    /// An .eml file, an mbox, a Maildir or a folder.
    #[arg(required = true)]
    pub(crate) mail: Vec<PathBuf>,
    /// A user who works the mailbox.
    #[arg(long = "member", value_name = "EMAIL")]
    pub(crate) members: Vec<String>,
    /// An `org` value.
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub(crate) org_values: Vec<String>,
    /// The envelope sender. By default Return-Path, else From.
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) from: Option<String>,
    /// When the mail arrives, such as 2026-03-02T09:30. By default its Date.
    #[arg(long, value_name = "TIME")]
    pub(crate) at: Option<String>,
    /// The Node's time zone. By default UTC.
    #[arg(long, value_name = "ZONE")]
    pub(crate) time_zone: Option<String>,
    /// Really ask models and call GET operations. A secret comes from MAILDA_SECRET_NAME, in capitals.
    #[arg(long)]
    pub(crate) live: bool,
    /// List the messages on which this other Butler acts differently.
    #[arg(long, value_name = "FILE")]
    pub(crate) against: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Deliver {
    /// The envelope sender, or empty for the null sender.
    #[arg(long, value_name = "ADDRESS", allow_hyphen_values = true, value_parser = any_bytes())]
    pub(crate) from: String,
    /// The envelope recipient.
    #[arg(long, value_name = "ADDRESS", allow_hyphen_values = true, value_parser = any_bytes())]
    pub(crate) to: String,
    /// It is the copy of a person's answer from their own mail client.
    #[arg(long)]
    pub(crate) sent: bool,
    /// The message. By default, standard input.
    #[arg(default_value = "-", hide_default_value = true)]
    pub(crate) file: PathBuf,
}

#[derive(Args)]
pub(crate) struct Import {
    /// The mailbox.
    pub(crate) mailbox: String,
    /// An mbox, a Maildir, an .eml file, a .json file of Zendesk's export, or a folder of them.
    #[arg(value_name = "PATH", required = true)]
    pub(crate) paths: Vec<PathBuf>,
    /// Leave the cases open.
    #[arg(long)]
    pub(crate) open: bool,
    /// How many of the messages you agree to have erased, if they are past the mailbox's `retention`.
    #[arg(long, value_name = "N")]
    pub(crate) erase: Option<usize>,
    /// Leave out the messages of a Google export that have this label. It may be repeated.
    #[arg(long, value_name = "LABEL")]
    pub(crate) leave_out: Vec<String>,
    /// Import a Google export although none of its labels is recognized.
    #[arg(long)]
    pub(crate) all_labels: bool,
}

/// An MTA passes on whatever bytes it was given.
fn any_bytes() -> impl TypedValueParser<Value = String> {
    OsStringValueParser::new().map(|address| address.to_string_lossy().into_owned())
}

#[derive(Args)]
pub(crate) struct Sending {
    /// smtp://HOST:PORT, the same with ?tls=required, or smtps://HOST:PORT.
    #[arg(long, value_name = "URL", env = "MAILDA_RELAY", hide_env_values = true)]
    pub(crate) relay: Option<String>,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// Take mail by LMTP. With no listener named, 127.0.0.1:2424.
    #[arg(long, value_name = "IP:PORT")]
    pub(crate) lmtp: Option<SocketAddr>,
    /// Take mail by SMTP.
    #[arg(long, value_name = "IP:PORT")]
    pub(crate) smtp: Option<SocketAddr>,
    /// Serve the console and the API. With no listener named, 127.0.0.1:8425.
    #[arg(long, value_name = "IP:PORT")]
    pub(crate) http: Option<SocketAddr>,
    #[command(flatten)]
    pub(crate) sending: Sending,
}

/// Whether arguments that may not parse were meant for `deliver`, which is so if no other command comes before it.
pub(crate) fn names_deliver(mut arguments: impl Iterator<Item = OsString>) -> bool {
    while let Some(argument) = arguments.next() {
        if argument == "deliver" {
            return true;
        } else if ["--data", "--database", "--key-file", "--as"].iter().any(|option| argument == *option) {
            arguments.next();
        } else if argument.to_str().is_some_and(|word| !word.starts_with('-'))
            && CommandLine::command().find_subcommand(argument).is_some()
        {
            return false;
        }
    }
    false
}
