//! What the tools for a Butler's author share: checking and completing a file, drawing a Butler, and the manual.

pub mod advice;
pub mod examination;
pub mod graph;
pub mod manual;
pub mod sorters;
