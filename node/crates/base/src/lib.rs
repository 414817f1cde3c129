//! What every other crate of the Node needs: its errors, its time, and reading a document into a type.

pub mod clock;
pub mod document;
pub mod error;

/// A name as one word of a command that a reader will paste into a shell.
pub fn shell_word(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "@._+-".contains(c));
    if is_plain { name.into() } else { format!("'{}'", name.replace('\'', "'\\''")) }
}
