//! Mail that arrives: reading it, threading it and filing it in its case.

mod automated;
mod body;
mod charsets;
mod file_names;
pub(crate) mod filing;
mod fingerprint;
mod flowed;
mod header_block;
pub(crate) mod headers;
pub(crate) mod html;
pub(crate) mod messages;
pub(crate) mod mime;
pub(crate) mod new_text;
pub(crate) mod parts;
pub(crate) mod provenance;
pub(crate) mod reading;
pub(crate) mod reports;
mod rtf;
mod sender;
mod smime;
pub(crate) mod threads;
mod tnef;
mod verdicts;
