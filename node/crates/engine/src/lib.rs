//! Hosts the machine: starts runs, journals their effects, and finds and wakes those that are due.

pub mod calls;
mod customers;
pub mod doubts;
pub mod drive;
mod effects;
pub mod explain;
pub mod journal;
mod programs;
mod replay;
pub mod runs;
pub mod sortings;
pub mod templates;
pub mod turns;
pub mod values;
pub mod waking;

pub use programs::Programs;
pub use waking::set_paused;
