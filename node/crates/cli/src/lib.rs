//! The command line: the catalogue's commands, the local ones and the offline tools.

mod arguments;
mod authoring;
mod butler_views;
mod case_views;
mod catalogue;
mod check;
mod connect;
mod demo;
mod desk;
mod diagnostics;
mod erasure;
mod files;
mod gmail_labels;
mod import;
mod import_records;
mod invocation;
mod local;
mod mail_files;
mod mbox;
mod old_mail;
mod proof_views;
mod prove;
mod reports;
mod run_views;
mod saved_examples;
mod service_views;
pub(crate) mod shown;
mod simulate;
mod sorter_views;
mod staging;
mod terminal;
mod testing;
mod trust;
mod views;

use arguments::{Command, CommandLine, LocalCommand, OfflineTool};
use clap::Parser;
use invocation::{Exit, Invocation};
use mailda_base::error::Result;
use std::process::ExitCode;

/// Runs the command in the process's arguments.
pub fn main() -> ExitCode {
    let is_pipe = arguments::names_deliver(std::env::args_os().skip(1));
    let exit = std::panic::catch_unwind(|| match CommandLine::try_parse() {
        Ok(command_line) => run(command_line),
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

fn run(CommandLine { invocation, command }: CommandLine) -> Exit {
    let outcome = match command {
        Command::Offline(tool) => run_offline(&invocation, tool),
        Command::Local(command) => run_locally(&invocation, command),
        Command::Catalogue(call) => call.run(&invocation),
    };
    outcome.unwrap_or_else(|error| invocation.refuse(error))
}

fn run_offline(invocation: &Invocation, tool: OfflineTool) -> Result<Exit> {
    match tool {
        OfflineTool::New { name } => authoring::new(invocation, &name),
        OfflineTool::Check(arguments) => check::check(invocation, &arguments),
        OfflineTool::Prove(arguments) => prove::prove(invocation, &arguments),
        OfflineTool::Simulate(arguments) => simulate::simulate(invocation, &arguments),
        OfflineTool::Test { paths } => testing::test(invocation, &paths),
        OfflineTool::Cost(butler) => check::cost(invocation, &butler),
        OfflineTool::Graph { butler, format } => check::graph(invocation, &butler, format),
        OfflineTool::Trust(butler) => trust::trust(invocation, &butler),
        OfflineTool::Canonical(butler) => check::canonical(invocation, &butler),
        OfflineTool::Schema { kind } => authoring::schema(invocation, kind.as_deref()),
        OfflineTool::Explain { code } => authoring::explain(invocation, &code),
        OfflineTool::Lsp { .. } => mailda_lsp::serve().map(Exit::from_ok),
        OfflineTool::Mcp => local::mcp(invocation),
        OfflineTool::Completions { shell } => authoring::completions(invocation, shell),
    }
}

fn run_locally(invocation: &Invocation, command: LocalCommand) -> Result<Exit> {
    match command {
        LocalCommand::Demo { http } => demo::run(invocation, http),
        LocalCommand::Init { admin } => local::init(invocation, &admin),
        LocalCommand::Deliver(arguments) => local::deliver(invocation, &arguments),
        LocalCommand::Import(arguments) => match import_records::zendesk_files(&arguments.paths)? {
            Some(files) => import_records::import_from_zendesk(invocation, &arguments, &files),
            None => import::import(invocation, &arguments),
        },
        LocalCommand::Export { dir } => desk::export(invocation, &dir),
        LocalCommand::Work(sending) => local::work(invocation, &sending),
        LocalCommand::Serve(arguments) => local::serve(invocation, arguments),
        LocalCommand::Backup { dir } => local::backup(invocation, &dir),
        LocalCommand::Restore { dir } => local::restore(invocation, &dir),
    }
}
