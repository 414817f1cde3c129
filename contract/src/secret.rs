//! A request's field that must not reach a log.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// A password or a key. JSON holds it as text, and `Debug` hides it.
///
/// ```
/// let password = contract::Secret::from("hunter2");
/// assert_eq!((password.expose(), format!("{password:?}").as_str()), ("hunter2", "Secret(…)"));
/// ```
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    /// The text.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl<T: Into<String>> From<T> for Secret {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}
