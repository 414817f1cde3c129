//! Holds, erasure and expiry: the only place that deletes content.

mod deletion;
pub(crate) mod erasure;
pub(crate) mod expiry;
pub(crate) mod family;
pub(crate) mod holds;
pub(crate) mod person;
pub(crate) mod reencryption;
pub(crate) mod scrub;
mod scrub_job;
