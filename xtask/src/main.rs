//! Chores of the workspace, run as `cargo xtask CHORE`. Depends on no other crate here, so that it builds while
//! `budgets` is stale.

mod bench;
mod budgets_file;
mod cluster;
mod dist;
mod e2e;
mod lines;
mod links;
mod receipt;
mod try_model;

use std::{
    error::Error,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
    time::{SystemTime, UNIX_EPOCH},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo xtask CHORE
  receipts         write budgets/src/generated.rs from docs/receipts
  receipts:check   fail if that file is stale or a receipt is malformed
  lines:check      fail if a line of source code is over 120 columns
  links:check      fail if a link in the manual leads nowhere
  dist [--binary PATH]
                   build a tarball and a Debian package in target/dist, from a release build or from that program
  e2e              try the console in Chromium, and MCP and LSP with others' clients
                   (needs chromedriver, npm and python3)
  test:imap        fetch from Dovecot, which needs root, and wait out a scripted server's silences
  test:postgres    run the Node's tests on a private PostgreSQL, and then those that need one
  soundness MINUTES [FIRST-SEED]
                   search for a false proof with random desks
  try:model MODEL [ARGS]
                   run mailda against a model: a GGUF file for llama.cpp to serve, or the URL of a running server
  try:sorter TRAIN.csv TEST.csv DRAWS [EMBEDDINGS]
                   measure a Sorter on labelled questions; EMBEDDINGS is `minilm` or a server's URL
  bench [PART]     measure one part, or all; an unknown name lists them";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn cargo(arguments: &[&str]) -> Result {
    cargo_with(&[], arguments)
}

fn cargo_with(environment: &[(&str, &str)], arguments: &[&str]) -> Result {
    let mut command = Command::new(env!("CARGO"));
    // Cargo set these for this crate. A build script that watches them would run again, and all that depends on it.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    let status = command.args(arguments).envs(environment.iter().copied()).current_dir(root()).status()?;
    if status.success() { Ok(()) } else { Err(format!("cargo {} failed", arguments.join(" ")).into()) }
}

fn test_on_postgres() -> Result {
    let cluster = cluster::Cluster::start()?;
    let environment = [("MAILDA_TEST_POSTGRES", &*cluster.new_database()?)];
    let tests = ["test", "--workspace", "--test", "it"];
    cargo_with(&environment, &tests)?;
    cargo_with(&environment, &[&tests[..], &["--", "--ignored", "postgres_"]].concat())
}

fn search_for_a_false_proof() -> Result {
    let minutes = std::env::args().nth(2).ok_or(USAGE)?;
    let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    let first_seed = std::env::args().nth(3).unwrap_or(now.to_string());
    let environment = [("SOUNDNESS_MINUTES", &*minutes), ("SOUNDNESS_FIRST_SEED", &*first_seed)];
    cargo_with(&environment, &["test", "--package", "mailda-proofs", "--lib", "--", "--ignored", "--nocapture"])
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("receipts") => budgets_file::write(&root()),
        Some("receipts:check") => budgets_file::check(&root()),
        Some("lines:check") => lines::check(&root()),
        Some("links:check") => links::check(&root()),
        Some("dist") => dist::run(&std::env::args().skip(2).collect::<Vec<_>>()),
        Some("e2e") => e2e::test(),
        Some("test:imap") => cargo(&["test", "--workspace", "--test", "it", "--", "--ignored", "imap_servers::"]),
        Some("test:postgres") => test_on_postgres(),
        Some("soundness") => search_for_a_false_proof(),
        Some("try:model") => try_model::run(&std::env::args().skip(2).collect::<Vec<_>>()),
        Some("try:sorter") => bench::sorter_accuracy::run(&std::env::args().skip(2).collect::<Vec<_>>()),
        Some("bench") => bench::run(std::env::args().nth(2).as_deref()),
        _ => Err(USAGE.into()),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
