//! A mailbox's account at a provider: what is stored of it, signing in, and speaking IMAP.

pub(crate) mod credentials;
pub(crate) mod fault;
pub(crate) mod health;
pub(crate) mod imap;
pub(crate) mod misses;
pub(crate) mod oauth;
pub(crate) mod positions;
pub(crate) mod proof;
pub(crate) mod providers;
pub(crate) mod record;
pub(crate) mod roles;
pub(crate) mod server;
pub(crate) mod sign_in;
mod summary;
