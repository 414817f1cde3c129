//! The JSON Schema of `mailda/v1`.

use super::parts::{fields, name, node, object, text};
use crate::{
    Action, MAX_INTEGER,
    dialect::{DOCUMENT_KIND, Dialect},
    trigger::V1_EVENT,
};
use serde_json::{Value, json};

/// A JSON Schema 2020-12 that accepts a document exactly when the checker accepts its shape. The graph, the ceiling and
/// the cost are beyond a schema.
pub fn json_schema() -> Value {
    let actions: Vec<_> = Action::ALL.iter().map(|action| action.as_str()).collect();
    let capability = object([
        ("action", json!({"enum": actions}), "What it may do."),
        ("resource", json!({"type": "string", "pattern": "^mailbox:\\s*\\S"}), "`mailbox:` and an address."),
    ]);
    let metadata = object([
        ("name", text(), "The Butler's name on a Node."),
        ("owner", text(), "Who answers for it, such as `team:sales`."),
    ]);
    let trigger = object([
        ("event", json!({"const": V1_EVENT}), "What starts a run."),
        ("mailbox", text(), "The address whose mail starts a run."),
    ]);
    let node = node(Dialect::V1, |kind| fields(Dialect::V1, kind));
    let mut schema = object([
        ("apiVersion", json!({"const": Dialect::V1.api_version()}), "The version of the format."),
        ("kind", json!({"const": DOCUMENT_KIND}), "What this document is."),
        ("metadata", metadata, "Its name and owner."),
        ("capabilities", json!({"type": "array", "items": capability}), "The most that it can ever be allowed to do."),
        ("trigger", trigger, "When it runs."),
        ("entry", name(), "The id of the node where a run starts."),
        ("nodes", json!({"type": "array", "minItems": 1, "items": node}), "The program."),
    ]);
    schema["$schema"] = json!("https://json-schema.org/draft/2020-12/schema");
    schema["title"] = json!("Mailda Butler");
    let storable = json!({"$ref": "#/$defs/storable"});
    schema["$defs"] = json!({"storable": {
        "description": "JSON with no fraction and no null-valued key.",
        "type": ["null", "boolean", "integer", "string", "array", "object"],
        "minimum": -MAX_INTEGER,
        "maximum": MAX_INTEGER,
        "items": storable,
        "additionalProperties": {"allOf": [storable, {"not": {"type": "null"}}]},
    }});
    schema
}
