//! A JSON Schema in the form that servers' strict mode takes.

use serde_json::{Map, Value};

/// These only narrow a value or describe it. The whole schema is still in the prompt, and the answer is held to it.
const LEFT_OUT: &str = "$schema $comment default examples minimum maximum exclusiveMinimum exclusiveMaximum multipleOf \
    minLength maxLength pattern minItems maxItems uniqueItems minProperties maxProperties";

/// `None` if that would rule out an answer that the schema allows for, as by making an optional property required.
pub(crate) fn form_of(schema: &Value) -> Option<Value> {
    let mut strict = Map::new();
    for (keyword, value) in schema.as_object()? {
        let kept = match keyword.as_str() {
            "type" | "enum" | "const" | "required" | "title" | "description" => value.clone(),
            "items" => form_of(value)?,
            "anyOf" => value.as_array()?.iter().map(form_of).collect::<Option<_>>()?,
            "properties" => {
                value.as_object()?.iter().map(|(name, it)| Some((name.clone(), form_of(it)?))).collect::<Option<_>>()?
            }
            "additionalProperties" if *value == false => continue,
            _ if LEFT_OUT.split(' ').any(|known| known == keyword) => continue,
            _ => return None,
        };
        strict.insert(keyword.clone(), kept);
    }
    let is_among =
        |list: &Value, name: &str| list == name || list.as_array().is_some_and(|it| it.contains(&name.into()));
    if is_among(&schema["type"], "object") {
        let properties = schema["properties"].as_object()?;
        let are_all_required = properties.keys().all(|name| is_among(&schema["required"], name));
        (are_all_required && schema["required"].as_array()?.len() == properties.len()).then_some(())?;
        strict.insert("additionalProperties".into(), false.into());
    }
    if !strict.contains_key("type") && !strict.contains_key("anyOf") {
        schema["enum"].as_array()?.iter().all(Value::is_string).then_some(())?;
        strict.insert("type".into(), "string".into());
    }
    (!is_among(&schema["type"], "array") || strict.contains_key("items")).then(|| strict.into())
}
