//! Hosted mailboxes at work: connecting one, and holding its account to fetch its mail and fill its Sent folder.

mod arrivals;
mod baseline;
pub mod connecting;
mod hold;
mod holders;
mod pass;
pub mod plan;
mod queue;
mod sent_folder;

pub(crate) use holders::{Round, hold_all};
