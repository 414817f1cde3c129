//! The labels of `llm.classify`, where an expression gives them.

use serde_json::Value;
use std::collections::BTreeMap;

/// Each name with when it applies, in order of name. `None` unless it is two or more names, in an object or a list.
pub fn described_in(value: &Value) -> Option<Vec<(String, String)>> {
    let labels: BTreeMap<&str, &str> = match value {
        Value::Array(names) => names.iter().map(|name| Some((name.as_str()?, ""))).collect::<Option<_>>()?,
        Value::Object(named) => named.iter().map(|(name, it)| Some((&**name, it.as_str()?))).collect::<Option<_>>()?,
        _ => return None,
    };
    let is_a_choice = labels.len() > 1 && labels.keys().all(|name| !name.trim().is_empty());
    is_a_choice.then(|| labels.into_iter().map(|(name, about)| (name.into(), about.into())).collect())
}
