//! A mailbox's account at a provider: what is stored of it, signing in, and how far each folder has been read.

pub mod clock;
pub mod credentials;
pub mod health;
pub mod misses;
pub mod oauth;
pub mod positions;
pub mod providers;
pub mod record;
pub mod roles;
pub mod sign_in;
mod summary;
