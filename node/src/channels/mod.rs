//! The ways into a Node. Each translates a request, calls `commands` and renders the answer: no rules, no SQL.

mod archive;
pub(crate) mod cli;
mod console;
mod graph;
mod http;
mod listener;
mod metrics;
mod pool;
mod serve;
mod shown;
mod smtp;
mod uploads;
mod web;
