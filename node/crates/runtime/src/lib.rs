//! What keeps a Node moving: taking in mail, and working its jobs in one pass or in pools.

pub use old_intake_log::old_intake_log_beside;
pub mod accounts;

mod calls;
mod clock;
pub(crate) mod delivery;
mod filer;
mod filing;
pub mod history;
mod host;
pub mod intake;
mod late_parents;
mod lookout;
mod old_intake_log;
pub mod pools;
pub mod subscriptions;
pub(crate) mod worker;

pub use host::Host;
