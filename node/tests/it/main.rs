//! The Node, tested through its public interface and its binary. They share one test binary.
//! Several would each have to link every crate.
#![cfg(feature = "cli")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod support;

mod accounts;
mod butlers;
mod channels;
mod desk;
mod inbound;
mod language;
mod outbound;
mod proofs;
mod sorters;
mod storage;
