//! The versions of the language, and what they have in common.

/// The largest integer in a document, 2^53 − 1: past it, JSON readers disagree. Costs saturate here.
pub const MAX_INTEGER: i64 = (1 << 53) - 1;

pub(crate) const DOCUMENT_KIND: &str = "Butler";

/// A Butler's `apiVersion`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// `mailda/v1`.
    V1,
    /// `mailda/v2`.
    V2,
}

impl Dialect {
    pub(crate) const fn api_version(self) -> &'static str {
        match self {
            Self::V1 => "mailda/v1",
            Self::V2 => "mailda/v2",
        }
    }
}
