//! `mailda serve`: the HTTP API and the mail listeners, beside the workers of the Node.

pub(crate) mod http;
pub(crate) mod listener;
pub(crate) mod metrics;
pub mod serve;
pub(crate) mod smtp;
