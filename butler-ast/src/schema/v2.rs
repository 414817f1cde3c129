//! The JSON Schema of `mailda/v2`, which is v1's with steps, defaults and more triggers.

use super::{
    parts::{described, fields, name, node, object, shape, text},
    v1::json_schema,
};
use crate::{
    Action, Field, Kind, Shape,
    authority::Service,
    dialect::Dialect,
    kinds::{DESCRIPTIONS_FROM_KEY, SPAN_KEY, kind_named},
    lower::steps::{COMPUTED_WAIT, REPLY_SHORT_KEY, WAIT, simple_kinds},
    trigger::Event,
};
use serde_json::{Value, json};

/// A JSON Schema 2020-12 of a Butler's shape in `mailda/v2`. The graph, the ceiling and the cost are beyond a schema.
pub fn of_v2() -> Value {
    let mut schema = json_schema();
    schema["title"] = "Mailda Butler, v2".into();
    schema["required"] = json!(["apiVersion", "kind", "metadata", "capabilities", "trigger"]);
    schema["oneOf"] = json!([{"required": ["steps"]}, {"required": ["entry", "nodes"]}]);
    schema["$defs"]["steps"] = json!({"type": "array", "items": step()});
    let properties = &mut schema["properties"];
    properties["apiVersion"]["const"] = Dialect::V2.api_version().into();
    properties["metadata"]["properties"]["accept"] = described(
        json!({"type": "array", "items": {"type": "string"}}),
        "Findings of `mailda prove` to accept. Each is a code, or a code followed by `at` and a step's id.",
    );
    let capability = &mut properties["capabilities"]["items"]["properties"];
    capability["action"]["enum"] = Action::ALL
        .iter()
        .map(|action| action.as_str())
        .chain(Service::ALL.iter().map(|service| service.action()))
        .collect();
    capability["resource"] = described(
        json!({"type": "string", "pattern": "^(mailbox|contact|connector|model|sorter):\\s*\\S"}),
        "Its kind, `:`, and its address or name.",
    );
    properties["trigger"] = described(trigger(), "When it runs.");
    properties["nodes"]["items"] = node(Dialect::V2, with_defaults);
    properties["steps"] = json!({"$ref": "#/$defs/steps", "minItems": 1, "description": "The program, in order."});
    schema
}

/// One that takes a Butler of either dialect.
pub fn of_either() -> Value {
    let v1 = json_schema();
    let mut v2 = of_v2();
    let without_header = |mut schema: Value| {
        schema.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !key.starts_with('$')));
        schema
    };
    json!({
        "$schema": v1["$schema"], "title": "Mailda Butler", "$defs": v2["$defs"].take(),
        "if": {"properties": {"apiVersion": {"const": Dialect::V1.api_version()}}, "required": ["apiVersion"]},
        "then": without_header(v1.clone()), "else": without_header(v2),
    })
}

fn with_required(required: &[&str], mut schema: Value) -> Value {
    schema["required"] = required.into();
    schema
}

fn trigger() -> Value {
    let several = json!({"type": "array", "minItems": 1, "uniqueItems": true, "items": text()});
    let event = json!({"enum": Vec::from_iter(Event::ALL.iter().map(|event| event.as_str()))});
    let events = json!({"type": "array", "minItems": 1, "uniqueItems": true, "items": event});
    let members = [
        ("event", json!({"anyOf": [event, events]}), "What starts a run, or a list."),
        ("mailbox", json!({"anyOf": [text(), several]}), "The address of the mailbox where it happens, or a list."),
        ("when", text(), "A formula. If it is false, no run is made."),
        ("priority", json!({"type": "integer", "minimum": 0}), "The lowest starts first. By default, 100."),
        ("before", shape(Shape::Span), "How much working time before a target is due, for `case.due`."),
        ("for", shape(Shape::Span), "How long a silence is, for `case.idle`."),
        ("waitingOn", json!({"enum": ["us", "them"]}), "Whose silence it is."),
        ("working", shape(Shape::Flag), "Count only working hours."),
        ("connector", shape(Shape::Reference), "The Connector that calls, for `hook`."),
        ("hook", shape(Shape::Reference), "The name of one of its `hooks`."),
    ];
    with_required(&["event", "mailbox"], object(members))
}

fn with_defaults(kind: &Kind) -> Value {
    let mut schema = fields(Dialect::V2, kind);
    let has_a_stand_in = |field: &Field| matches!(field.shape, Shape::Seconds | Shape::Descriptions);
    let is_needed = |field: &&Field| field.shape.is_required() && field.default.is_none() && !has_a_stand_in(field);
    schema["required"] = kind.fields.iter().filter(is_needed).map(|field| field.name).collect();
    if let Some(seconds) = kind.seconds_field() {
        schema["properties"][SPAN_KEY] = described(shape(Shape::Span), "How long, such as `4h`.");
        schema["oneOf"] = json!([{"required": [SPAN_KEY]}, {"required": [seconds.name]}]);
    } else if kind.field(SPAN_KEY).is_some() {
        schema["oneOf"] = json!([{"required": [SPAN_KEY]}, {"required": ["until"]}]);
    }
    if let Some(labels) = kind.fields.iter().find(|field| field.shape == Shape::Descriptions) {
        let either = json!({"anyOf": [shape(labels.shape), {"type": "string", "pattern": "\\$\\{"}]});
        schema["properties"][labels.name] = described(either, labels.about);
        schema["oneOf"] = json!([{"required": [labels.name]}, {"required": [DESCRIPTIONS_FROM_KEY]}]);
    }
    schema
}

/// An object of fields, or else what may stand for it.
fn or_short(short_key: Option<&str>, mut fields: Value) -> Value {
    if let Some(keys) = fields["properties"].as_object_mut() {
        keys.retain(|key, _| !matches!(key.as_str(), "id" | "type" | "next"));
    }
    let short = short_key.map(|key| fields["properties"][key].clone());
    let nothing = (fields["required"] == json!([])).then(|| json!({"type": "null"}));
    json!({"anyOf": Vec::from_iter([fields].into_iter().chain(short).chain(nothing))})
}

fn step() -> Value {
    let steps = || json!({"$ref": "#/$defs/steps"});
    let arm = object([("when", text(), "A formula."), ("then", steps(), "The steps for when it holds.")]);
    let reply = [
        ("body", text(), "The text."),
        ("format", shape(Shape::TextFormat), "With `markdown`, the body is sent formatted."),
        ("subject", text(), "By default, `Re:` and the message's."),
        ("cc", shape(Shape::References), "The names of Contacts to copy."),
        ("template", shape(Shape::Reference), "A Template, in place of a body."),
        ("with", shape(Shape::NamedTemplates), "Its parameters."),
        ("answers", shape(Shape::Flag), "Whether the case waits on the customer once it has left."),
        ("wait", shape(Shape::Flag), "Whether later steps wait until it is let through."),
    ];
    let answer = [
        ("sorter", shape(Shape::Reference), "The Sorter's name."),
        ("as", name(), "A name under `steps` for its `guess` and its `choice`."),
    ];
    let compound = [
        ("id", name(), "A name for this step in findings and explanations."),
        ("if", text(), "A formula."),
        ("then", steps(), "The steps for when it holds."),
        ("else", steps(), "The steps for when nothing does."),
        ("choose", json!({"type": "array", "minItems": 1, "items": arm}), "Takes the first whose formula holds."),
        ("switch", text(), "A formula, whose text picks a case."),
        ("cases", json!({"type": "object", "additionalProperties": steps()}), "The steps for each text."),
        ("foreach", text(), "A list, such as `${event.to}`."),
        ("map", text(), "A list, for each item of which the steps bind `collectAs`."),
        ("as", name(), "The item's name, under `steps`."),
        ("maxItems", shape(Shape::Bound), "The most items allowed."),
        ("collectAs", name(), "What each round binds, and afterwards the list of those."),
        ("do", steps(), "The steps for each item."),
        (
            "answer",
            or_short(Some("sorter"), with_required(&["sorter"], object(answer))),
            "Has a Sorter read the message, and replies with its Template if it is sure.",
        ),
        (
            "reply",
            or_short(Some(REPLY_SHORT_KEY), with_required(&[], object(reply))),
            "Writes a reply, and proposes it.",
        ),
    ];
    let as_a_step = |kind: &Kind| or_short(kind.short_key(), with_defaults(kind));
    let simple = simple_kinds().map(|kind| match kind_named(COMPUTED_WAIT).filter(|_| kind.name == WAIT) {
        Some(computed) => (kind.name, json!({"anyOf": [as_a_step(kind), as_a_step(computed)]}), kind.about),
        None => (kind.name, as_a_step(kind), kind.about),
    });
    let alone = simple_kinds().filter(|kind| with_defaults(kind)["required"] == json!([])).map(|kind| kind.name);
    let with_a_value = with_required(&[], object(compound.into_iter().chain(simple)));
    json!({"if": {"type": "string"}, "then": {"enum": Vec::from_iter(alone)}, "else": with_a_value})
}
