//! Finds the documents that name an address or a label, for whoever is about to take that away.

use contract::response::DocumentSummary;
use mailda_base::error::Result;
use mailda_store::Tx;
use serde_json::Value;

/// The live documents that have one of `names` as a value, or in quotes in an expression. Prose does not count.
pub fn mentioning(tx: &Tx, names: &[String]) -> Result<Vec<DocumentSummary>> {
    let mut found = Vec::new();
    for (kind, name) in crate::names(tx, None)? {
        let shown = crate::show(tx, kind, &name, None)?;
        let value = butler_ast::read_value(&shown.source, shown.source_format)?;
        if texts(&value).iter().any(|text| names.iter().any(|name| mentions(text, name))) {
            found.push(shown.document);
        }
    }
    Ok(found)
}

fn mentions(text: &str, name: &str) -> bool {
    let name = name.to_lowercase();
    text.to_lowercase().split(['\'', '"']).any(|piece| piece == name)
}

pub(crate) fn texts(document: &Value) -> Vec<&str> {
    let mut texts = Vec::new();
    let mut to_visit = vec![document];
    while let Some(value) = to_visit.pop() {
        match value {
            Value::String(text) => texts.push(text.as_str()),
            Value::Array(items) => to_visit.extend(items),
            Value::Object(fields) => to_visit.extend(fields.values()),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
    texts
}
