//! Mail that arrives: reading it, threading it and filing it in its case.

pub mod arrivals;
pub mod filing;
pub mod messages;
pub mod provenance;
mod sender;
pub mod threads;
