//! How arguments and cells travel to and from PostgreSQL.

use crate::cells::{Row, Value};
use std::{borrow::Cow, error::Error};
use tokio_postgres::types::{FromSql, ToSql, Type};

/// Text here can hold no NUL, so that is stored as this noncharacter and `0`, and this itself with a `1`.
const ESCAPE: char = '\u{fdd0}';
const ESCAPED_NUL: &str = "\u{fdd0}0";
const ESCAPED_ESCAPE: &str = "\u{fdd0}1";

pub(super) type Parameter = Box<dyn ToSql + Send + Sync>;

pub(super) fn parameter(value: Value) -> (Type, Parameter) {
    match value {
        Value::Integer(number) => (Type::INT8, Box::new(number)),
        Value::Text(text) => (Type::TEXT, Box::new(text.as_deref().map(escape))),
        Value::Bytes(bytes) => (Type::BYTEA, Box::new(bytes.map(Cow::into_owned))),
    }
}

/// One argument that lists values of one type.
pub(super) fn list(values: Vec<Value>) -> (Type, Parameter) {
    let (mut numbers, mut texts, mut blobs) = (Vec::new(), Vec::new(), Vec::new());
    for value in values {
        match value {
            Value::Integer(number) => numbers.push(number),
            Value::Text(text) => texts.push(text.as_deref().map(escape)),
            Value::Bytes(bytes) => blobs.push(bytes.map(Cow::into_owned)),
        }
    }
    match (numbers.is_empty(), texts.is_empty()) {
        (false, _) => (Type::INT8_ARRAY, Box::new(numbers)),
        (_, false) => (Type::TEXT_ARRAY, Box::new(texts)),
        _ => (Type::BYTEA_ARRAY, Box::new(blobs)),
    }
}

fn escape(text: &str) -> String {
    text.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', ESCAPED_NUL)
}

fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains(ESCAPE) {
        return text.into();
    }
    text.replace(ESCAPED_NUL, "\0").replace(ESCAPED_ESCAPE, &ESCAPE.to_string()).into()
}

impl<'a> FromSql<'a> for Value<'a> {
    fn from_sql(kind: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        Ok(match *kind {
            Type::BOOL => Self::Integer(Some(bool::from_sql(kind, raw)?.into())),
            Type::INT4 => Self::Integer(Some(i32::from_sql(kind, raw)?.into())),
            Type::INT8 => Self::Integer(Some(i64::from_sql(kind, raw)?)),
            Type::BYTEA => Self::Bytes(Some(raw.into())),
            _ => Self::Text(Some(unescape(str::from_utf8(raw)?))),
        })
    }

    fn from_sql_null(_: &Type) -> Result<Self, Box<dyn Error + Send + Sync>> {
        Ok(Self::Text(None))
    }

    fn accepts(kind: &Type) -> bool {
        matches!(*kind, Type::BOOL | Type::INT4 | Type::INT8 | Type::BYTEA | Type::TEXT)
    }
}

impl Row for tokio_postgres::Row {
    fn cell(&self, index: usize) -> Option<Value<'_>> {
        self.try_get(index).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_as_it_was_and_is_stored_with_no_nul() {
        let pieces = ["", "\0", "\u{fdd0}", "0", "1"];
        for text in pieces.iter().flat_map(|a| pieces.iter().flat_map(move |b| pieces.map(|c| format!("{a}{b}{c}")))) {
            assert!(!escape(&text).contains('\0'));
            assert_eq!(unescape(&escape(&text)), text);
        }
    }
}
