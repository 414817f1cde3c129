//! Tests against programs that others wrote. What package managers supply of them is kept under `target`.

use crate::{Result, cargo_with, root};
use std::{path::Path, process::Command};

const FROM_NPM: [&str; 4] = ["axe-core@4.14.1", "oxlint@1.100.0", "prettier@3.10.3", "typescript@7.1.2"];
/// The provider does not work with later releases of Authlib.
const FROM_PYPI: [&str; 6] =
    ["oidc-provider-mock==0.3.4", "authlib==1.6.*", "mcp==2.4.1", "pytest-lsp==1.0.1", "ruff==0.17.5", "mypy==2.5.0"];
const SCRIPT: &str = "node/crates/console/src/assets/script";
/// Debian has Firefox, but not its driver.
const GECKODRIVER: &str = "geckodriver@0.37.1";
const PYTHON_TESTS: &str = "node/tests/clients";
const PYTHON_CHORES: &str = "xtask/sorting";

pub(crate) fn run(program: impl AsRef<Path>, arguments: &[&str]) -> Result {
    let name = program.as_ref().display();
    let status = Command::new(program.as_ref())
        .args(arguments)
        .current_dir(root())
        .status()
        .map_err(|error| format!("{name}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{name} failed").into()) }
}

pub(crate) fn test() -> Result {
    let tools = root().canonicalize()?.join("target/e2e");
    let folder = tools.to_string_lossy();
    run("npm", &[&["install", "--silent", "--no-audit", "--prefix", &folder][..], &FROM_NPM].concat())?;
    run("python3", &["-m", "venv", &format!("{folder}/python")])?;
    run(
        tools.join("python/bin/pip"),
        &[&["install", "--quiet", "--disable-pip-version-check"][..], &FROM_PYPI].concat(),
    )?;
    run(tools.join("node_modules/.bin/tsc"), &["--project", SCRIPT])?;
    run(tools.join("node_modules/.bin/oxlint"), &["--deny-warnings", SCRIPT])?;
    run(tools.join("node_modules/.bin/prettier"), &["--print-width", "120", "--check", SCRIPT])?;
    run("cargo", &["install", "--quiet", "--locked", "--debug", "--root", &folder, GECKODRIVER])?;
    run(tools.join("python/bin/ruff"), &["check", "--no-cache", PYTHON_TESTS, PYTHON_CHORES])?;
    run(tools.join("python/bin/ruff"), &["format", "--no-cache", "--check", PYTHON_TESTS, PYTHON_CHORES])?;
    let cache = format!("--cache-dir={folder}/mypy");
    run(tools.join("python/bin/mypy"), &["--strict", "--ignore-missing-imports", &cache, PYTHON_CHORES])?;
    cargo_with(
        &[("MAILDA_TEST_TOOLS", &folder)],
        &["test", "--workspace", "--test", "it", "--", "--ignored", "browser::", "mcp::"],
    )
}
