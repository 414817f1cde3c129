//! Publishing Butlers and running them.

mod approvals;
mod authority;
mod calls;
mod cost;
mod documents;
mod forwards;
pub(crate) mod models;
mod publishing;
mod steps;
mod triggers;
mod turns;
mod versions;
