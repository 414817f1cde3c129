//! Chores of the workspace, run as `cargo xtask CHORE`. Depends on no other crate here, so that it builds while
//! `budgets` is stale.

mod budgets_file;
mod receipt;

use std::{
    error::Error,
    path::{Path, PathBuf},
    process::ExitCode,
};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: cargo xtask CHORE
  receipts         write budgets/src/generated.rs from docs/receipts
  receipts:check   fail if that file is stale or a receipt is malformed";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn main() -> ExitCode {
    let outcome = match std::env::args().nth(1).as_deref() {
        Some("receipts") => budgets_file::write(&root()),
        Some("receipts:check") => budgets_file::check(&root()),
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
