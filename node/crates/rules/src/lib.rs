//! What a desk does, as pure functions: whose turn comes next, what a change does to a case, when a run is in doubt,
//! where a send waits, and what a mailbox's hours and fields mean.
//!
//! The crates above load rows, call these, and store the result. People and Butlers are held to the same functions.
//! A user is named here by their address and a Butler by its name, and no two of those are the same.

pub mod case;
pub mod customers;
pub mod doubts;
pub mod gates;
pub mod hours;
pub mod labels;
pub mod profile;
pub mod signature;
pub mod targets;
pub mod turns;
