//! The Node, tested through its public interface and its binary. One test binary, since each would link the whole crate.
#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

mod answering;
mod api;
mod authoring;
mod authority;
mod browser;
mod command_line;
mod console;
mod cost;
mod durability;
mod expressions;
mod hosted;
mod hosted_faults;
mod hosted_sign_in;
mod imap_servers;
mod importing;
mod jobs;
mod key_file;
mod limits;
mod listeners;
mod mail;
mod mail_addresses;
mod mail_text;
mod mail_wrapped;
mod nodes;
mod notices;
mod outages;
mod policies;
mod postgres_links;
mod postgres_sharing;
mod publishing;
mod relay;
mod repository;
mod restoring;
mod sending;
mod stored_format;
mod versions;
