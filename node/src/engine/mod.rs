//! Hosts the machine: starts runs, journals their effects, and finds and wakes those that are due.

pub(crate) mod calls;
pub(crate) mod drive;
mod effects;
pub(crate) mod explain;
pub(crate) mod journal;
mod programs;
mod replay;
pub(crate) mod runs;
pub(crate) mod templates;
pub(crate) mod trigger;
pub(crate) mod turns;
pub(crate) mod values;
pub(crate) mod waking;

pub(crate) use programs::Programs;
