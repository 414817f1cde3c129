//! Chores of the workspace, run as `cargo xtask CHORE`. Depends on no other crate here, so that it builds while
//! `budgets` is stale.

mod bench;
mod budgets_file;
mod receipt;

use std::{
    error::Error,
    path::{Path, PathBuf},
    process::{Command, ExitCode},
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo xtask CHORE
  receipts         write budgets/src/generated.rs from docs/receipts
  receipts:check   fail if that file is stale or a receipt is malformed
  e2e              drive the console in Chromium, through the chromedriver on PATH
  bench [PART]     measure `check`, `limits`, `delivery`, `scale` or `large-mail`, or all five";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn cargo(arguments: &[&str]) -> Result {
    let status = Command::new(env!("CARGO")).args(arguments).current_dir(root()).status()?;
    if status.success() { Ok(()) } else { Err(format!("cargo {} failed", arguments.join(" ")).into()) }
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("receipts") => budgets_file::write(&root()),
        Some("receipts:check") => budgets_file::check(&root()),
        Some("e2e") => cargo(&["test", "--workspace", "--test", "it", "--", "--ignored", "browser::"]),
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
