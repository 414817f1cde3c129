//! Publishing Butlers and running them.

mod answers;
mod approvals;
mod authority;
mod calls;
mod cost;
mod documents;
mod doubts;
mod forwards;
mod marks;
pub(crate) mod models;
mod overruling;
mod publishing;
mod several_mailboxes;
mod steps;
mod triggers;
mod turns;
mod versions;
