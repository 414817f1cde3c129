//! Holds, erasure and expiry: the only place that deletes content.

mod deletion;
pub mod erasure;
pub mod expiry;
pub mod family;
pub mod holds;
pub mod person;
pub mod reencryption;
pub mod scrub;
mod scrub_job;
