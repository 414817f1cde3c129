//! What every kind of document begins with.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Its name.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `name`")]
pub struct Metadata {
    /// What it is called on a Node.
    pub name: String,
}

/// Declares a kind's document: the three keys that each has, and then its own.
#[macro_export]
macro_rules! written {
    ($(#[$about:meta])* $name:ident { $($(#[$attribute:meta])* $visibility:vis $field:ident: $type:ty,)* }) => {
        $(#[$about])*
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "an object")]
        pub struct $name {
            /// The version of the format.
            #[serde(rename = "apiVersion")]
            api_version: String,
            /// What this document is.
            kind: String,
            pub metadata: $crate::frozen::written::Metadata,
            $($(#[$attribute])* $visibility $field: $type,)*
        }
    };
}
