//! Finding messages, sent replies and notes. The index holds keyed hashes of each one's words, in no order, and only
//! narrows the field: every hit is opened and checked.

mod candidates;
pub mod finding;
pub mod indexing;
mod items;
mod query;
mod terms;
pub mod views;
mod words;
