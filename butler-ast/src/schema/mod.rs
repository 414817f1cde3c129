//! The JSON Schema of a Butler, for editors, built from the declaration of the kinds.

mod steps;

use crate::{API_VERSION, Action, DOCUMENT_KIND, Entity, KINDS, Kind, MAX_INTEGER, Shape, TRIGGER_EVENT};
use serde_json::{Map, Value, json};
pub use steps::{of_either, of_v2};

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
        ("event", json!({"const": TRIGGER_EVENT}), "What starts a run."),
        ("mailbox", text(), "The address whose mail starts a run."),
    ]);
    let mut schema = object([
        ("apiVersion", json!({"const": API_VERSION}), "The version of the format."),
        ("kind", json!({"const": DOCUMENT_KIND}), "What this document is."),
        ("metadata", metadata, "Its name and owner."),
        ("capabilities", json!({"type": "array", "items": capability}), "The most that it can ever be allowed to do."),
        ("trigger", trigger, "When it runs."),
        ("entry", name(), "The id of the node where a run starts."),
        ("nodes", json!({"type": "array", "minItems": 1, "items": node(KINDS, fields)}), "The program."),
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

fn node(kinds: &[Kind], fields: fn(&Kind) -> Value) -> Value {
    let names: Vec<_> = kinds.iter().map(|kind| kind.name).collect();
    let of_kind = |kind: &Kind| json!({"if": {"properties": {"type": {"const": kind.name}}, "required": ["type"]}, "then": fields(kind)});
    json!({
        "type": "object",
        "required": ["id", "type"],
        "properties": {
            "id": described(name(), "The name that edges use for this node."),
            "type": {"enum": names, "description": "What the node does."},
        },
        "allOf": kinds.iter().map(of_kind).collect::<Vec<_>>(),
    })
}

fn fields(kind: &Kind) -> Value {
    let common = [("id", json!({}), "The node's id."), ("type", json!({}), kind.about)];
    let mut schema =
        object(common.into_iter().chain(kind.fields.iter().map(|field| (field.name, shape(field.shape), field.about))));
    schema["required"] = kind.fields.iter().filter(|field| field.shape.is_required()).map(|field| field.name).collect();
    schema
}

fn shape(shape: Shape) -> Value {
    let or_null = |mut schema: Value| {
        schema["type"] = json!(["string", "null"]);
        schema
    };
    match shape {
        Shape::Formula | Shape::Template | Shape::Text => text(),
        Shape::OptionalTemplate => or_null(text()),
        Shape::Name | Shape::Body => name(),
        Shape::Edge => or_null(name()),
        Shape::Bound | Shape::Seconds => json!({"type": "integer", "minimum": 1, "maximum": MAX_INTEGER}),
        Shape::Entity => json!({"enum": Entity::ALL.iter().map(|entity| entity.as_str()).collect::<Vec<_>>()}),
        Shape::Schema => json!({"type": "object", "$ref": "#/$defs/storable"}),
        Shape::Flag | Shape::FlagOn => json!({"type": "boolean"}),
        Shape::Rota => json!({"enum": ["load", "turn"]}),
        Shape::Templates => {
            json!({"type": ["string", "integer", "array"], "minLength": 1, "items": {"type": ["string", "integer"], "minLength": 1}})
        }
        Shape::NamedTemplates => {
            json!({"type": "object", "additionalProperties": {"type": ["string", "integer"], "minLength": 1}})
        }
        Shape::Reference => json!({"type": "string", "minLength": 1, "not": {"pattern": "\\$\\{"}}),
        Shape::References => {
            json!({"anyOf": [self::shape(Shape::Reference), {"type": "array", "items": self::shape(Shape::Reference)}]})
        }
        Shape::Descriptions => json!({"type": "object", "minProperties": 2, "additionalProperties": text()}),
        Shape::Span => json!({"type": "string", "pattern": "^(\\s*[0-9]+\\s*[smhdwSMHDW])+\\s*$"}),
        Shape::Cases => {
            let mut case = object([
                ("equals", json!({"type": "string"}), "The text to compare with."),
                ("next", or_null(name()), "The node to enter on a match."),
            ]);
            case["required"] = json!(["equals"]);
            json!({"type": "array", "minItems": 1, "items": case})
        }
    }
}

fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value, &'a str)>) -> Value {
    let properties: Map<_, _> =
        members.into_iter().map(|(key, schema, about)| (key.into(), described(schema, about))).collect();
    json!({"type": "object", "additionalProperties": false, "required": properties.keys().collect::<Vec<_>>(), "properties": properties})
}

fn described(mut schema: Value, about: &str) -> Value {
    schema["description"] = about.into();
    schema
}

fn text() -> Value {
    json!({"type": "string", "minLength": 1})
}

fn name() -> Value {
    json!({"type": "string", "pattern": "^[a-z][a-z0-9_]*$"})
}
