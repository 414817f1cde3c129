//! Each shape of field, from what a document gave to its checked type.

use super::reader::{CASES, Given, NodeReader};
use crate::{
    Case, Entity, Field, MAX_INTEGER, Shape,
    check::names::{NAME_RULE, is_name},
    dialect::Dialect,
    duration::{SPAN_RULE, positive_seconds_in},
    kinds::{
        DESCRIPTIONS_FROM_KEY, ReadField,
        checked::{Rota, TextFormat},
    },
    source::{Item, Value},
    wording::list,
};

impl<T: FromField> ReadField<T> for NodeReader<'_> {
    fn read_field(&mut self, field: &Field) -> Option<T> {
        // In `mailda/v1`, a key that only v2 has was reported as unknown, so its value is not read.
        let is_known = field.is_in_v1 || self.dialect != Dialect::V1;
        let value = self.head.value.get(field.name).filter(|_| is_known);
        T::read(self, Given { key: field.name, shape: field.shape, value })
    }
}

/// A type that a field is checked into. `None` means that a finding has been made.
trait FromField: Sized {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self>;
}

impl FromField for String {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        match (given.shape, given.text()) {
            (Shape::Name, Some(name)) if is_name(name) => Some(name.into()),
            (Shape::Name, _) => reader.malformed(given, NAME_RULE),
            (Shape::Reference | Shape::References, Some(text)) if text.contains("${") => reader.malformed(
                given,
                "a plain name: what it reaches is fixed when it is published. Branch to choose among several",
            ),
            (_, Some(text)) if !text.is_empty() => Some(text.into()),
            _ => reader.malformed(given, "text, and not empty"),
        }
    }
}

impl FromField for Option<String> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        if given.is_absent() { Some(None) } else { String::read(reader, given).map(Some) }
    }
}

impl FromField for usize {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        reader.edge(given, None)
    }
}

impl FromField for Option<usize> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        reader.optional_edge(given, None)
    }
}

impl FromField for u64 {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        let Some(&Item::Integer(number @ 1..)) = given.value.map(Value::item) else {
            return reader.malformed(given, &format!("a whole number from 1 to {MAX_INTEGER}, without quotes"));
        };
        reader.bound = number.unsigned_abs();
        Some(reader.bound)
    }
}

impl FromField for Entity {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        given.text().and_then(Self::named).or_else(|| {
            reader.malformed(given, &format!("one of {}", list(Self::ALL.iter().map(|entity| entity.as_str()))))
        })
    }
}

impl FromField for Vec<Case> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        let Some(cases) = given.value.filter(|value| matches!(value.item(), Item::List(1..))) else {
            return reader.malformed(given, CASES);
        };
        let read: Vec<_> = cases.children().enumerate().map(|(position, case)| reader.case(position, case)).collect();
        read.into_iter().collect()
    }
}

impl FromField for serde_json::Value {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        match given.value.filter(|value| value.is_map()) {
            Some(schema) => reader.is_storable_schema(schema).then(|| schema.to_json()),
            None => reader.malformed(given, "an object: a JSON Schema"),
        }
    }
}

impl FromField for bool {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        match given.value.map(Value::item) {
            None | Some(Item::Null) => Some(given.shape == Shape::FlagOn),
            Some(Item::Bool(flag)) => Some(*flag),
            _ => reader.malformed(given, "`true` or `false`"),
        }
    }
}

impl FromField for Rota {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        match given.text() {
            _ if given.is_absent() => Some(Self::Load),
            Some("load") => Some(Self::Load),
            Some("turn") => Some(Self::Turn),
            _ => reader.malformed(given, "`load` or `turn`"),
        }
    }
}

impl FromField for TextFormat {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        match given.text() {
            _ if given.is_absent() => Some(Self::Text),
            Some("text") => Some(Self::Text),
            Some("markdown") => Some(Self::Markdown),
            _ => reader.malformed(given, "`text` or `markdown`"),
        }
    }
}

impl FromField for Option<u64> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        if given.is_absent() {
            return Some(None);
        }
        given.text().and_then(positive_seconds_in).map(Some).or_else(|| reader.malformed(given, SPAN_RULE))
    }
}

/// In a list or an object of templates, a whole number stands for itself.
fn member(reader: &mut NodeReader, given: Given, value: Value) -> Option<String> {
    match value.item() {
        Item::Integer(number) if matches!(given.shape, Shape::Templates | Shape::NamedTemplates) => {
            Some(format!("${{{number}}}"))
        }
        _ => String::read(reader, Given { value: Some(value), ..given }),
    }
}

impl FromField for Vec<String> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        let members = match given.value.filter(|_| !given.is_absent()) {
            Some(list) if list.is_list() => list.children().collect(),
            one => Vec::from_iter(one),
        };
        Vec::from_iter(members.into_iter().map(|value| member(reader, given, value))).into_iter().collect()
    }
}

/// By name, as the canonical form has them, so that a stored Butler evaluates them in the same order.
impl FromField for Vec<(String, String)> {
    fn read(reader: &mut NodeReader, given: Given) -> Option<Self> {
        let is_named = |(name, _): (&str, Value)| !name.trim().is_empty();
        if given.shape == Shape::Descriptions {
            let are_written = given.value.is_some_and(|it| it.entries().count() > 1 && it.entries().all(is_named));
            let is_computed = reader.head.value.get(DESCRIPTIONS_FROM_KEY).is_some_and(|from| !from.is_null());
            if !(if is_computed { given.is_absent() } else { are_written }) {
                let wanted = "either an object of two or more names, each with its description, or `${org.NAME}`";
                return reader.malformed(given, wanted);
            }
        }
        let Some(object) = given.value.filter(|_| !given.is_absent()) else { return Some(Vec::new()) };
        if !object.is_map() {
            return reader.malformed(given, "an object, such as `{order: \"${event.subject}\"}`");
        }
        let read = Vec::from_iter(
            object.entries().map(|(name, value)| Some((name.to_string(), member(reader, given, value)?))),
        );
        let mut named = read.into_iter().collect::<Option<Self>>()?;
        named.sort();
        Some(named)
    }
}
