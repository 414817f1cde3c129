//! Mail automation for shared mailboxes that can be trusted before it runs.
//!
//! With no features this crate is [`check`] alone, which needs no SQLite. The feature `store` adds `Node`, and the
//! default feature `cli` adds the `mailda` binary's channels.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod language;

pub use butler_ast::{self, Finding, Format, Severity};
pub use language::{Report, check};

#[cfg(feature = "store")]
mod accounts;
#[cfg(feature = "store")]
mod cases;
#[cfg(feature = "store")]
mod clock;
#[cfg(feature = "store")]
mod commands;
#[cfg(feature = "store")]
mod desk;
#[cfg(feature = "store")]
mod directory;
#[cfg(feature = "store")]
mod document;
#[cfg(feature = "store")]
mod documents;
#[cfg(feature = "store")]
mod engine;
#[cfg(feature = "store")]
mod error;
#[cfg(feature = "store")]
mod frozen;
#[cfg(feature = "store")]
mod mail;
#[cfg(feature = "store")]
mod outbound;
#[cfg(feature = "store")]
mod reports;
#[cfg(feature = "store")]
mod retention;
#[cfg(feature = "store")]
mod runtime;
#[cfg(feature = "store")]
mod search;
#[cfg(feature = "store")]
mod services;
#[cfg(feature = "store")]
mod simulation;
#[cfg(feature = "store")]
mod store;
#[cfg(feature = "store")]
mod tls;
#[cfg(feature = "store")]
mod versions;
#[cfg(feature = "store")]
mod web_client;

#[cfg(feature = "store")]
pub use {
    clock::{Clock, ManualClock},
    commands::{Location, Node},
    contract,
    error::{Error, Failure},
    outbound::{
        relay::Relay,
        transport::{Handover, Outgoing, Transport},
    },
    runtime_ids,
};

#[cfg(feature = "cli")]
mod channels;

/// The `mailda` binary. Its interface is the command line, and not this function.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use channels::cli::main as run_command_line;
