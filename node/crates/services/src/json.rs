//! A service's JSON as a Butler's value.

use budgets::SOURCE_MAX_DEPTH;
use mailda_language::value::Value;
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// A number that is no integer is kept as it was written, so that `49.90` stays a price. A fault goes on from
/// the text's name.
pub(crate) fn read(text: &str) -> Result<Value, String> {
    fn parse<'t, T: serde::Deserialize<'t>>(text: &'t str) -> Result<T, String> {
        serde_json::from_str(text).map_err(|error| format!("is not JSON: {error}"))
    }
    fn convert(raw: &RawValue, depth: usize) -> Result<Value, String> {
        let text = raw.get();
        Ok(match text.as_bytes().first() {
            Some(b'{' | b'[') if depth >= SOURCE_MAX_DEPTH.size() => {
                return Err(format!("nests deeper than {SOURCE_MAX_DEPTH}"));
            }
            Some(b'{') => {
                let members = parse::<BTreeMap<String, &RawValue>>(text)?
                    .into_iter()
                    .map(|(key, raw)| Ok((key, convert(raw, depth + 1)?)));
                Value::object(members.collect::<Result<_, String>>()?)
            }
            Some(b'[') => Value::list(
                parse::<Vec<&RawValue>>(text)?
                    .into_iter()
                    .map(|raw| convert(raw, depth + 1))
                    .collect::<Result<_, _>>()?,
            ),
            Some(b'-' | b'0'..=b'9') => text.parse().map_or_else(|_| text.into(), Value::Integer),
            _ => parse(text)?,
        })
    }
    convert(parse(text)?, 0)
}
