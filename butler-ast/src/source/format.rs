//! The notations that a document can be written in.

use crate::Finding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The notation that a document is written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// JSON.
    Json,
    /// YAML 1.2, without tags.
    Yaml,
}

impl Format {
    /// The format called `json`, `yaml` or `yml`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            _ => None,
        }
    }

    /// The format that a file's extension names.
    pub fn of_path(path: &Path) -> Option<Self> {
        Self::named(path.extension()?.to_str()?)
    }

    /// `json` or `yaml`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }

    pub(super) fn unreadable(self, what: impl Into<String>, fix: impl Into<String>) -> Box<Finding> {
        let code = match self {
            Self::Json => "E_BUTLER_SOURCE_NOT_JSON",
            Self::Yaml => "E_BUTLER_SOURCE_NOT_YAML",
        };
        Box::new(Finding::new(code, what, "Nothing can be checked until the text has exactly one meaning.", fix))
    }
}
