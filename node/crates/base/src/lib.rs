//! What every other crate of the Node needs: its errors, its time, and reading a document into a type.

pub mod clock;
pub mod document;
pub mod error;
pub mod input;
pub mod pages;
pub mod spreadsheet;
