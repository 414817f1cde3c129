//! Mailda's identifiers: a registered prefix, `_`, and a ULID. Each is a type of its own, and nothing outside this
//! crate spells a prefix, the alphabet or a pattern.
//!
//! ```
//! use runtime_ids::{CaseId, MailboxId};
//!
//! let case = CaseId::mint();
//! assert_eq!(case.as_str().parse(), Ok(case));
//! assert!(case.as_str().parse::<MailboxId>().is_err());
//! ```
#![warn(missing_docs)]

mod registry;
mod text;

pub use registry::*;
pub use text::{ALPHABET, IdError};
