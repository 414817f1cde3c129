//! What commands answer with. Every time is RFC 3339, in UTC.

mod butlers;
mod cases;
mod customers;
mod directory;
mod documents;
mod drafts;
mod inbox;
mod mail;
mod operations;
mod proofs;
mod reports;
mod retention;
mod runs;
mod sends;
mod sorters;
mod teamwork;

pub use butlers::*;
pub use cases::*;
pub use customers::*;
pub use directory::*;
pub use documents::*;
pub use drafts::*;
pub use inbox::*;
pub use mail::*;
pub use operations::*;
pub use proofs::*;
pub use reports::*;
pub use retention::*;
pub use runs::*;
pub use sends::*;
pub use sorters::*;
pub use teamwork::*;

/// The fields of each response, for the Node that builds it. Not a stable interface.
#[doc(hidden)]
pub mod parts {
    pub use super::{
        butlers::parts::*, cases::parts::*, customers::parts::*, directory::parts::*, documents::parts::*,
        drafts::parts::*, inbox::parts::*, mail::parts::*, operations::parts::*, proofs::parts::*, reports::parts::*,
        retention::parts::*, runs::parts::*, sends::parts::*, sorters::parts::*, teamwork::parts::*,
    };
}

/// Part of a list, newest first.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[schemars(rename = "{T}Page")]
#[non_exhaustive]
pub struct Page<T> {
    /// This part.
    pub items: Vec<T>,
    /// What to give as `after` for the next part, if there is one.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// A page of these items.
    pub fn new(items: Vec<T>, next: Option<String>) -> Self {
        Self { items, next }
    }
}
