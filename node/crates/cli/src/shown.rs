//! Any response as records and lists in their declared order, for a channel with no view of its own for it.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;

pub(crate) type Record = IndexMap<String, Shown>;

#[derive(Deserialize)]
#[serde(untagged)]
pub(crate) enum Shown {
    List(Vec<Shown>),
    Record(Record),
    Scalar(Value),
}

impl Shown {
    /// Its rows, if it is a list of records.
    pub(crate) fn rows(&self) -> Option<Vec<&Record>> {
        let Self::List(items) = self else { return None };
        let rows = items.iter().map(|item| if let Self::Record(record) = item { Some(record) } else { None });
        rows.collect::<Option<Vec<_>>>().filter(|rows| !rows.is_empty())
    }

    pub(crate) fn text(&self) -> String {
        match self {
            Self::Scalar(Value::Null) => String::new(),
            Self::Scalar(Value::Bool(yes)) => if *yes { "yes" } else { "no" }.into(),
            Self::Scalar(Value::String(text)) => text.clone(),
            Self::Scalar(other) => other.to_string(),
            Self::List(items) => items.iter().map(Self::text).collect::<Vec<_>>().join(", "),
            Self::Record(fields) => {
                let given = fields.iter().map(|(key, value)| (key, value.text())).filter(|(_, text)| !text.is_empty());
                given.map(|(key, text)| format!("{key}: {text}")).collect::<Vec<_>>().join(", ")
            }
        }
    }
}

pub(crate) fn label(key: &str) -> String {
    key.replace('_', " ")
}
