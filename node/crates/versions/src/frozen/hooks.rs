//! A Connector's hook: how its service tells the Node that something has happened.

use mailda_directory::secrets;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `secret` and `find`")]
pub struct Hook {
    /// The name of the secret with which the service signs its calls, or which it gives as a bearer token.
    pub secret: String,
    /// Which case a call is about.
    pub find: Find,
    /// The dotted path, in the payload, of the address of the person whom it is about.
    pub correspondent: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object such as `{field: order, by: order.number}`")]
pub struct Find {
    /// A field of the mailboxes' cases.
    pub field: String,
    /// The dotted path, in the payload, of the value that the field must have.
    pub by: String,
}

pub(super) fn is_a_path(text: &str) -> bool {
    !text.split('.').any(str::is_empty)
}

impl Hook {
    /// The key that is at fault, and what is wrong with it.
    pub(super) fn fault(&self, name: &str) -> Option<(&'static str, &'static str)> {
        let is_a_segment = secrets::is_plain_name(name) && !name.contains('.');
        let faults = [
            (!is_a_segment, "find", "a hook's name goes into a URL, so it is letters, digits, `-` and `_`"),
            (
                !secrets::is_plain_name(&self.secret),
                "secret",
                "a secret is given by its name: store it with `mailda secret set NAME`",
            ),
            (!is_a_path(&self.find.by), "find", "`by` is a path such as `order.number`"),
            (
                !self.correspondent.as_deref().is_none_or(is_a_path),
                "correspondent",
                "`correspondent` is a path such as `order.email`",
            ),
        ];
        faults.into_iter().find_map(|(holds, key, what)| holds.then_some((key, what)))
    }
}
