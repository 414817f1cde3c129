//! The most that a run can spend: every node, both arms of each branch, times the bounds of the loops around it.

mod bill;
mod labels;
mod refusal;

pub(crate) use bill::total;
pub use bill::{Bill, LoopCost, NodeCost};
pub(crate) use refusal::refusal;
