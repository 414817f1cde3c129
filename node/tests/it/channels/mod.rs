//! The command line, the API, the console and MCP.

mod advice;
mod agents;
mod api;
mod browser;
mod command_line;
mod console;
mod console_admin;
mod console_customers;
mod console_rules;
mod console_setup;
mod console_work;
mod inbox;
mod mcp;
mod metrics;
pub(crate) mod second_factor;
pub(crate) mod signing_in;
