//! The Node, tested through its public interface and its binary. One test binary, since each would link the whole crate.
#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

mod answering;
mod api;
mod approvals;
mod authoring;
mod authority;
mod browser;
mod calls;
mod casework;
mod command_line;
mod composing;
mod console;
mod cost;
mod documents;
mod durability;
mod expressions;
mod forwards;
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
mod models;
mod nodes;
mod notices;
mod outages;
mod policies;
mod postgres_links;
mod postgres_sharing;
mod publishing;
mod regrouping;
mod relay;
mod reply_addresses;
mod reports;
mod repository;
mod restoring;
mod searching;
mod sending;
mod steps;
mod stored_format;
mod triggers;
mod trust;
mod turns;
mod versions;
