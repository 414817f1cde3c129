//! Benchmarks of the built binary, on Linux. Every figure is a ratio within one run, since machines are noisy.

mod checking;
mod delivery;
mod dovecot;
mod load;
mod node;
mod scale;

use crate::{Result, cargo};
use std::fs;

pub(crate) fn run(only: Option<&str>) -> Result {
    cargo(&["build", "--release", "--package", "mailda"])?;
    let parts = [("check", checking::run as fn() -> Result), ("delivery", delivery::run), ("scale", scale::run)];
    let chosen: Vec<_> = parts.into_iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    if chosen.is_empty() {
        return Err("the benchmarks are `check`, `delivery` and `scale`".into());
    }
    chosen.into_iter().try_for_each(|(_, part)| part())
}

/// Measures two things in turn, and gives the round whose ratio is the median.
fn side_by_side(
    rounds: usize,
    mut first: impl FnMut() -> Result<f64>,
    mut second: impl FnMut() -> Result<f64>,
) -> Result<(f64, f64)> {
    let mut pairs = (0..rounds).map(|_| Ok((first()?, second()?))).collect::<Result<Vec<_>>>()?;
    pairs.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    Ok(pairs[rounds / 2])
}

fn peak_mebibytes(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the process has no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
