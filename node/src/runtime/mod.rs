//! What keeps a Node moving: taking in mail, and working its jobs in one pass or in pools.

pub(crate) mod accounts;
pub(crate) mod arrival;
mod calls;
pub(crate) mod delivery;
pub(crate) mod history;
mod host;
pub(crate) mod intake;
pub(crate) mod pools;
pub(crate) mod worker;

pub(crate) use host::Host;
