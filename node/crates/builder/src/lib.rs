//! Rules and promises as forms, and any Butler in plain sentences. It does no I/O.
//!
//! A form holds what was typed, mistakes included, so that a page can show it again. It is written as an ordinary
//! document, and a document opens in a form only if writing that form gives the same program back.

pub mod conditions;
mod form;
pub mod gallery;
pub mod placeholders;
pub mod promise;
pub mod rule;
pub mod sentences;
pub mod spans;
pub mod steps;
#[cfg(test)]
mod tests;
pub mod triggers;
mod values;

pub use form::{Fault, Form, Source};
pub use values::{items, typed};
