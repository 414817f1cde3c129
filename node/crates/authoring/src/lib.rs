//! What the tools for a Butler's author share: checking a file of any kind, drawing a Butler, and the manual.

pub mod examination;
pub mod graph;
pub mod manual;
pub mod sorters;
