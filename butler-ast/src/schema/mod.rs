//! The JSON Schema of a Butler, for editors, built from the declaration of the kinds.

mod parts;
mod v1;
mod v2;

pub use v1::json_schema;
pub use v2::{of_either, of_v2};
