//! Reads and writes a message: its headers, its parts, its HTML and its new text. It does no I/O.

pub mod address;
pub mod archive;
pub mod automated;
pub(crate) mod body;
pub(crate) mod charsets;
pub(crate) mod file_names;
pub(crate) mod fingerprint;
pub(crate) mod flowed;
pub(crate) mod header_block;
pub mod headers;
pub mod html;
pub mod new_text;
pub mod outgoing_file;
pub mod parts;
pub mod reading;
pub mod reports;
pub(crate) mod rtf;
pub(crate) mod smime;
pub mod structure;
pub mod subjects;
pub(crate) mod tnef;
pub(crate) mod verdicts;
pub mod writing;
