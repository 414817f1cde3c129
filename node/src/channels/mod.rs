//! The ways into a Node. Each translates a request, calls `commands` and renders the answer: no rules, no SQL.

mod archive;
pub(crate) mod cli;
mod console;
mod examination;
mod graph;
mod http;
mod listener;
mod lsp;
mod manual;
mod mcp;
mod metrics;
mod pool;
mod rpc;
mod serve;
mod shown;
mod smtp;
mod uploads;
mod web;
