//! Publishing Butlers and running them.

mod answers;
mod approvals;
mod authority;
mod calls;
mod cost;
mod documents;
mod doubts;
mod forwards;
mod hooks;
mod languages;
mod marks;
pub(crate) mod models;
mod once;
mod overruling;
mod publishing;
mod requests;
mod several_mailboxes;
mod snoozing;
mod steps;
mod teams;
mod thanks;
mod triggers;
mod turns;
mod versions;
