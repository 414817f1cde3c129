//! Holds, erasure, expiry and re-encryption. Nothing else decides to delete content.

mod deletion;
pub mod erasure;
pub mod expiry;
pub mod family;
pub mod holds;
pub mod person;
pub mod reencryption;
pub mod scrub;
mod scrub_job;

pub use scrub_job::scrub_by;
