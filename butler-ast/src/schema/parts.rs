//! The pieces that the schemas of both dialects are made of.

use crate::{
    Entity, Kind, MAX_INTEGER, Shape,
    dialect::Dialect,
    kinds::{fields_in, kinds_in},
};
use serde_json::{Map, Value, json};

pub(super) fn node(dialect: Dialect, fields: fn(&Kind) -> Value) -> Value {
    let names: Vec<_> = kinds_in(dialect).map(|kind| kind.name).collect();
    let of_kind = |kind: &Kind| {
        let is_this_kind = json!({"properties": {"type": {"const": kind.name}}, "required": ["type"]});
        json!({"if": is_this_kind, "then": fields(kind)})
    };
    json!({
        "type": "object",
        "required": ["id", "type"],
        "properties": {
            "id": described(name(), "The name that edges use for this node."),
            "type": {"enum": names, "description": "What the node does."},
        },
        "allOf": kinds_in(dialect).map(of_kind).collect::<Vec<_>>(),
    })
}

pub(super) fn fields(dialect: Dialect, kind: &Kind) -> Value {
    let common = [("id", json!({}), "The node's id."), ("type", json!({}), kind.about)];
    let mut schema = object(
        common.into_iter().chain(fields_in(dialect, kind).map(|field| (field.name, shape(field.shape), field.about))),
    );
    schema["required"] =
        fields_in(dialect, kind).filter(|field| field.shape.is_required()).map(|field| field.name).collect();
    schema
}

pub(super) fn shape(shape: Shape) -> Value {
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
        Shape::TextFormat => json!({"enum": ["text", "markdown"]}),
        Shape::Rota => json!({"enum": ["load", "turn"]}),
        Shape::Templates => {
            let item = json!({"type": ["string", "integer"], "minLength": 1});
            json!({"type": ["string", "integer", "array"], "minLength": 1, "items": item})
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

pub(super) fn object<'a>(members: impl IntoIterator<Item = (&'a str, Value, &'a str)>) -> Value {
    let properties: Map<_, _> =
        members.into_iter().map(|(key, schema, about)| (key.into(), described(schema, about))).collect();
    let required = Vec::from_iter(properties.keys());
    json!({"type": "object", "additionalProperties": false, "required": required, "properties": properties})
}

pub(super) fn described(mut schema: Value, about: &str) -> Value {
    schema["description"] = about.into();
    schema
}

pub(super) fn text() -> Value {
    json!({"type": "string", "minLength": 1})
}

pub(super) fn name() -> Value {
    json!({"type": "string", "pattern": "^[a-z][a-z0-9_]*$"})
}
