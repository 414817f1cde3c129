//! Benchmarks of the built binary, on Linux. Every figure is a ratio within one run, since machines are noisy.

mod checking;
mod console;
mod crowds;
mod delivery;
mod desk;
mod dovecot;
mod editor;
mod history;
mod large_mail;
mod limits;
mod load;
mod node;
mod postgres;
mod proving;
mod rules;
mod scale;
pub(crate) mod sorter_accuracy;
mod sorting;

use crate::{Result, cargo};
use serde_json::{Value, json};
use std::{fs, time::Instant};

pub(crate) fn run(only: Option<&str>) -> Result {
    build()?;
    let parts = [
        ("check", checking::run as fn() -> Result),
        ("prove", proving::run),
        ("editor", editor::run),
        ("limits", limits::run),
        ("delivery", delivery::run),
        ("scale", scale::run),
        ("history", history::run),
        ("desk", desk::run),
        ("sorting", sorting::run),
        ("large-mail", large_mail::run),
        ("crowds", crowds::run),
        ("postgres", postgres::run),
    ];
    let chosen: Vec<_> = parts.into_iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).collect();
    if chosen.is_empty() {
        return Err(format!("the benchmarks are {}", parts.map(|(name, _)| name).join(", ")).into());
    }
    chosen.into_iter().try_for_each(|(_, part)| part())
}

/// `MAILDA_BIN` may name a binary to measure in place of this checkout's.
fn build() -> Result {
    if std::env::var_os("MAILDA_BIN").is_some() {
        Ok(())
    } else {
        cargo(&["build", "--release", "--package", "mailda"])
    }
}

/// A Butler with no effects, which starts at `n0`.
fn butler(nodes: Vec<Value>) -> Value {
    json!({
        "apiVersion": "mailda/v1", "kind": "Butler", "metadata": {"name": "bench", "owner": "bench"},
        "capabilities": [],
        "trigger": {"event": "mail.received", "mailbox": load::MAILBOX}, "entry": "n0", "nodes": nodes,
    })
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

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn report(name: &str, times: Vec<f64>) {
    let slowest = times.iter().copied().fold(0.0, f64::max);
    let count = times.len();
    println!("{name}: median {:.1} ms, slowest {:.1} ms, of {count}", median(times) * 1e3, slowest * 1e3);
}

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work().map(|_kept_until_timed| started.elapsed().as_secs_f64())
}

fn peak_mebibytes(process: u32) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the process has no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? / 1024.0)
}
