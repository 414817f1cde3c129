//! Cases as they are stored, with their events, labels, notes, fields, tasks and mail.

pub mod assignment;
mod changes;
pub mod clock;
pub mod customers;
pub mod events;
pub mod fields;
pub mod folders;
pub mod labels;
pub mod mail;
pub mod mentions;
pub mod notes;
pub mod occasions;
pub mod presence;
pub mod ratings;
pub mod replies;
pub mod report_sheets;
pub mod search_backlog;
mod staying_closed;
mod table;
pub mod targets;
pub mod tasks;
pub mod timeline;

pub use table::{
    Case, MERGED, ROUTED, SPLIT, agents, current, erasure, exists_any, fate, goes_on_in, kept_in, listing, lock,
    mailboxes_reached, regrouping,
};
