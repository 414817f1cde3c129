//! The OpenAPI 3.1 document, derived from the catalogue.

use crate::{Access, Authority, CATALOGUE, Command, Input, Refusal};
use schemars::{SchemaGenerator, generate::SchemaSettings};
use serde_json::{Map, Value, json};

/// What every command's path starts with.
pub const API_PREFIX: &str = "/api/v1/";

const REFUSALS: [(&str, &str); 7] = [
    ("401", "The token is missing, wrong or revoked."),
    ("403", "The caller lacks the authority."),
    ("404", "It does not exist, or the caller may not see it."),
    ("409", "It is not in a state that allows this."),
    ("413", "The request is over a budget."),
    ("422", "The request does not fit the command."),
    ("503", "The Node could not read or write its store. Try again."),
];

/// The OpenAPI 3.1 document of a Node's HTTP API.
pub fn openapi() -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut requests = settings.clone().with(|settings| settings.inline_subschemas = true).into_generator();
    let mut responses = settings.for_serialize().into_generator();
    let paths: Map<_, _> = CATALOGUE
        .iter()
        .map(|command| (format!("{API_PREFIX}{}", command.name), path(command, &mut requests, &mut responses)))
        .collect();
    let error =
        json!({"type": "object", "required": ["error"], "properties": {"error": responses.subschema_for::<Refusal>()}});
    let refusals: Map<_, _> =
        REFUSALS.iter().map(|(status, about)| (format!("Status{status}"), answer(about, &error))).collect();
    json!({
        "openapi": "3.1.0",
        "info": {"title": "Mailda", "version": "1"},
        "security": [{"token": []}],
        "paths": paths,
        "components": {
            "schemas": responses.take_definitions(true),
            "responses": refusals,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    })
}

fn path(command: &Command, requests: &mut SchemaGenerator, responses: &mut SchemaGenerator) -> Value {
    let mut request = (command.request_schema)(requests).to_value();
    for parameter in command.parameters {
        let schema = &mut request["properties"][parameter.key()];
        match parameter.input {
            _ if parameter.names_a_case => {
                let number = json!({"type": ["integer", "string"], "minimum": 1, "pattern": "^#?[0-9]+$"});
                *schema = json!({"description": parameter.about, "anyOf": [schema.take(), number]});
            }
            Input::List if parameter.required => schema["minItems"] = 1.into(),
            Input::Integer if schema.get("maximum").is_none() => schema["maximum"] = u32::MAX.into(),
            _ => {}
        }
    }
    let needs_a_body = command.parameters.iter().any(|parameter| parameter.required);
    let mut answers = json!({"200": answer("Done.", &(command.response_schema)(responses).to_value())});
    for (status, _) in REFUSALS {
        answers[status] = json!({"$ref": format!("#/components/responses/Status{status}")});
    }
    let who = match command.authority {
        Authority::Admin => "Needs `org.admin`.".into(),
        Authority::Holder(relation) => format!("Needs `{relation}` on the mailbox."),
        Authority::Scoped => "Reaches only what the caller's grants cover.".to_string(),
    };
    let operation =
        |id: String| json!({"operationId": id, "summary": command.about, "description": who, "responses": answers});
    let mut path = json!({"post": operation(command.name.into())});
    path["post"]["requestBody"] =
        json!({"required": needs_a_body, "content": {"application/json": {"schema": request}}});
    if command.access == Access::Read {
        path["get"] = operation(format!("{}.get", command.name));
        let in_query = |parameter: &crate::Parameter| {
            let schema = without_null(request["properties"][parameter.key()].clone());
            json!({"name": parameter.key(), "in": "query", "required": parameter.required, "schema": schema})
        };
        path["get"]["parameters"] = command.parameters.iter().map(in_query).collect();
    }
    path
}

/// A query has no way to say null: it leaves the parameter out.
fn without_null(mut schema: Value) -> Value {
    if let Some(fields) = schema.as_object_mut() {
        fields.remove("default");
        for key in ["type", "anyOf"] {
            if let Some(Value::Array(choices)) = fields.get_mut(key) {
                choices.retain(|choice| choice != "null" && choice["type"] != "null");
            }
        }
    }
    schema
}

fn answer(about: &str, schema: &Value) -> Value {
    json!({"description": about, "content": {"application/json": {"schema": schema}}})
}
