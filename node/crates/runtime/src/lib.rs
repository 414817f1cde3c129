//! What keeps a Node moving: taking in mail, and working its jobs in one pass or in pools.

pub mod accounts;
pub mod arrival;
mod calls;
pub(crate) mod delivery;
pub mod history;
mod host;
pub mod intake;
pub mod pools;
pub(crate) mod worker;

pub use host::Host;
