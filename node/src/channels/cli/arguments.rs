//! The arguments of the commands that are not in the catalogue.

use super::catalogue;
use clap::{
    Arg, ArgAction, Command,
    builder::{OsStringValueParser, TypedValueParser},
    value_parser,
};
use std::{ffi::OsString, net::SocketAddr, path::PathBuf};

fn operand(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).value_name(name.to_uppercase()).help(help).required(true)
}

fn path(name: &'static str, help: &'static str) -> Arg {
    operand(name, help).value_parser(value_parser!(PathBuf))
}

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

fn reads_a_butler(name: &'static str, about: &'static str) -> Command {
    let format = option("source-format", "FORMAT", "The notation, if the extension does not say")
        .value_parser(["yaml", "json"])
        .ignore_case(true);
    Command::new(name).about(about).args([path("file", "A Butler, or - for standard input"), format])
}

fn offline_tools() -> [Command; 10] {
    [
        Command::new("new")
            .about("Writes a Butler to start from, with a message and a test")
            .arg(operand("name", "Its name, and that of its files")),
        reads_a_butler("check", "Checks and lints Butlers").mut_arg("file", |file| file.num_args(1..)).args([
            flag("ast-only", "Leave out lint"),
            option("format", "FORMAT", "Report for a code scanner or a GitHub workflow")
                .value_parser(["sarif", "github"]),
        ]),
        reads_a_butler("simulate", "Runs a Butler on mail, in a Node that is in memory and cannot send").args([
            path("mail", "An .eml file, an mbox, a Maildir or a folder").num_args(1..),
            option("member", "EMAIL", "A user who works the mailbox").action(ArgAction::Append),
            option("set", "KEY=VALUE", "An `org` value").action(ArgAction::Append),
            option("from", "ADDRESS", "The envelope sender. By default Return-Path, else From"),
            option("at", "TIME", "When the mail arrives, such as 2026-03-02T09:30. By default its Date"),
            option("time-zone", "ZONE", "The Node's time zone. By default UTC"),
            option("against", "FILE", "List the messages on which this other Butler acts differently")
                .value_parser(value_parser!(PathBuf)),
        ]),
        Command::new("test")
            .about("Runs the NAME.test.yaml beside each Butler")
            .arg(path("path", "A Butler, its test file or a folder").num_args(1..).required(false).default_value(".")),
        reads_a_butler("cost", "Shows a Butler's bill, by node and by loop"),
        reads_a_butler("graph", "Draws a Butler, with its costs").arg(
            option("format", "FORMAT", "The kind of picture")
                .value_parser(["mermaid", "dot", "svg"])
                .default_value("mermaid"),
        ),
        reads_a_butler("canonical", "Prints the bytes that `ast_sha256` is over"),
        Command::new("schema").about("Prints the JSON Schema of a Butler, for an editor"),
        Command::new("explain").about("Explains a finding's code").arg(operand("code", "Such as E_BUTLER_CYCLE")),
        Command::new("completions")
            .about("Prints a shell's completion script")
            .arg(operand("shell", "The shell").value_parser(value_parser!(clap_complete::Shell))),
    ]
}

fn local_commands() -> [Command; 6] {
    let relay = option("relay", "URL", "smtp://HOST:PORT, the same with ?tls=required, or smtps://HOST:PORT")
        .env("MAILDA_RELAY")
        .hide_env_values(true);
    // An MTA passes on whatever bytes it was given.
    let envelope = |name, help| {
        let lossy = OsStringValueParser::new().map(|address| address.to_string_lossy().into_owned());
        option(name, "ADDRESS", help).required(true).allow_hyphen_values(true).value_parser(lossy)
    };
    let listener = |name, help| option(name, "IP:PORT", help).value_parser(value_parser!(SocketAddr));
    [
        Command::new("init")
            .about("Makes a Node")
            .arg(option("admin", "EMAIL", "Its first administrator").required(true)),
        Command::new("deliver").about("Files one message and runs its Butlers. For an MTA's pipe").args([
            envelope("from", "The envelope sender, or empty for the null sender"),
            envelope("to", "The envelope recipient"),
            flag("sent", "It is the copy of a person's answer from their own mail client"),
            path("file", "The message. By default, standard input")
                .required(false)
                .default_value("-")
                .hide_default_value(true),
        ]),
        Command::new("work").about("Does all that is due, once. For cron").arg(relay.clone()),
        Command::new("serve").about("Runs the Node: listeners, console, timers and dispatch").args([
            listener("lmtp", "Take mail by LMTP. With no listener named, 127.0.0.1:2424"),
            listener("smtp", "Take mail by SMTP"),
            listener("http", "Serve the console and the API. With no listener named, 127.0.0.1:8425"),
            relay,
        ]),
        Command::new("backup").about("Copies the Node, key included, while it runs").arg(path("dir", "A new folder")),
        Command::new("restore")
            .about("Makes the Node from a backup, with every Butler paused")
            .arg(path("dir", "The backup")),
    ]
}

pub(super) fn command_line() -> Command {
    let global = [
        option("data", "DIR", "The Node's folder. By default, `mailda` in your data folder")
            .env("MAILDA_DATA")
            .hide_env_values(true)
            .value_parser(value_parser!(PathBuf)),
        option("as", "EMAIL", "Act as this user. By default, the first administrator"),
        flag("json", "Print JSON, for a script"),
    ];
    Command::new("mailda")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Mail automation for shared mailboxes that can be trusted before it runs")
        .after_help("Start with `mailda new NAME`. The first ten commands need no Node.")
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(global.map(|argument| argument.global(true).help_heading("Global options")))
        .subcommands(offline_tools())
        .subcommands(local_commands())
        .subcommands(catalogue::commands())
}

/// Whether arguments that may not parse were meant for `deliver`, which is so if no other command comes before it.
pub(super) fn names_deliver(mut arguments: impl Iterator<Item = OsString>) -> bool {
    while let Some(argument) = arguments.next() {
        if argument == "deliver" {
            return true;
        } else if argument == "--data" || argument == "--as" {
            arguments.next();
        } else if argument.to_str().is_some_and(|word| !word.starts_with('-'))
            && command_line().find_subcommand(argument).is_some()
        {
            return false;
        }
    }
    false
}
