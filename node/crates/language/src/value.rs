//! What an expression yields. Values share their parts, and know their size so that limits cost nothing to check.

use butler_ast::wording::excerpt;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};
use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    Text(Arc<str>),
    List(Arc<Nested<Vec<Value>>>),
    Object(Arc<Nested<BTreeMap<String, Value>>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Nested<T> {
    size: u64,
    depth: usize,
    pub members: T,
}

const OWN_SIZE: u64 = budgets::ENGINE_BYTES_PER_VALUE.value();

impl Value {
    pub fn list(members: Vec<Self>) -> Self {
        let size = members.iter().map(Self::size).fold(OWN_SIZE, u64::saturating_add);
        let depth = 1 + members.iter().map(Self::depth).max().unwrap_or(0);
        Self::List(Arc::new(Nested { size, depth, members }))
    }

    pub fn object(members: BTreeMap<String, Self>) -> Self {
        let size =
            members.iter().map(|(key, value)| key.len() as u64 + value.size()).fold(OWN_SIZE, u64::saturating_add);
        let depth = 1 + members.values().map(Self::depth).max().unwrap_or(0);
        Self::Object(Arc::new(Nested { size, depth, members }))
    }

    /// About the bytes that it would take with nothing shared.
    pub fn size(&self) -> u64 {
        match self {
            Self::Text(text) => OWN_SIZE + text.len() as u64,
            Self::List(list) => list.size,
            Self::Object(object) => object.size,
            _ => OWN_SIZE,
        }
    }

    pub fn depth(&self) -> usize {
        match self {
            Self::List(list) => list.depth,
            Self::Object(object) => object.depth,
            _ => 0,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bool(value) => *value,
            Self::Integer(number) => *number != 0,
            Self::Text(text) => !text.is_empty(),
            Self::List(list) => !list.members.is_empty(),
            Self::Object(_) => true,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Object(object) => object.members.get(key),
            _ => None,
        }
    }

    /// What it reads as inside text. Null, a list and an object read as nothing.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Integer(number) => Some(number.to_string().into()),
            Self::Bool(value) => Some(value.to_string().into()),
            _ => None,
        }
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "true or false",
            Self::Integer(_) => "an integer",
            Self::Text(_) => "text",
            Self::List(_) => "a list",
            Self::Object(_) => "an object",
        }
    }

    /// The start of its JSON, at a cost that does not grow with its size.
    pub fn preview(&self) -> String {
        let shown = budgets::REPORT_MAX_NAMES_LISTED.size();
        let flat = |value: &Self| match value {
            Self::List(_) => "[…]".into(),
            Self::Object(_) => "{…}".into(),
            _ => value.preview(),
        };
        let joined = |parts: Vec<String>, of: usize| {
            excerpt(&(parts.join(", ") + if of > shown { ", …" } else { "" })).into_owned()
        };
        match self {
            Self::Text(text) => serde_json::Value::from(excerpt(text)).to_string(),
            Self::List(list) => {
                format!("[{}]", joined(list.members.iter().take(shown).map(flat).collect(), list.members.len()))
            }
            Self::Object(object) => {
                let parts =
                    object.members.iter().take(shown).map(|(key, value)| format!("{}: {}", excerpt(key), flat(value)));
                format!("{{{}}}", joined(parts.collect(), object.members.len()))
            }
            _ => self.text().unwrap_or("null".into()).into_owned(),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl TryFrom<serde_json::Value> for Value {
    type Error = serde_json::Error;

    fn try_from(json: serde_json::Value) -> Result<Self, Self::Error> {
        use serde_json::Value as Json;
        Ok(match json {
            Json::Null => Self::Null,
            Json::Bool(value) => Self::Bool(value),
            Json::Number(number) => {
                Self::Integer(number.as_i64().ok_or_else(|| Error::custom("it holds a number that is no integer"))?)
            }
            Json::String(text) => Self::Text(text.into()),
            Json::Array(members) => Self::list(members.into_iter().map(Self::try_from).collect::<Result<_, _>>()?),
            Json::Object(members) => {
                let member = |(key, value)| Self::try_from(value).map(|value| (key, value));
                Self::object(members.into_iter().map(member).collect::<Result<_, _>>()?)
            }
        })
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => value.serialize(serializer),
            Self::Integer(number) => number.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(list) => list.members.serialize(serializer),
            Self::Object(object) => object.members.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::try_from(serde_json::Value::deserialize(deserializer)?).map_err(Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_that_is_no_integer_is_an_error_at_any_depth() {
        for json in ["1.5", "[1, 0.5]", r#"{"a": {"b": 18446744073709551615}}"#] {
            assert!(serde_json::from_str::<Value>(json).is_err(), "{json}");
        }
    }

    /// Work is charged by size, so another figure could fail the replay of a stored run.
    #[test]
    fn sizes_are_those_of_the_first_release() {
        let size = |json| serde_json::from_str::<Value>(json).unwrap().size();
        assert_eq!(["null", "7", r#""é""#, "[true, []]", r#"{"key": "a"}"#].map(size), [24, 24, 26, 72, 52]);
    }
}
