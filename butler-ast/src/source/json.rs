//! JSON into the tree, through `serde_json`'s parser.

use super::{
    faults::{fix_for_pasting, too_deep},
    format::Format,
    tree::{Item, Tree},
};
use crate::Finding;
use budgets::SOURCE_MAX_DEPTH;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use std::{borrow::Cow, cell::OnceCell, fmt};

pub(super) fn parse(source: &str) -> Result<Tree<'_>, Box<Finding>> {
    let mut builder = Builder { items: Vec::with_capacity(source.len() / 8), depth: 0 };
    let mut reader = serde_json::Deserializer::from_str(source);
    match (&mut builder).deserialize(&mut reader).and_then(|()| reader.end()) {
        Ok(()) => Ok(Tree { source, items: builder.items, spans: OnceCell::new() }),
        Err(error) => {
            let line_start: usize =
                source.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset = source.floor_char_boundary(line_start + error.column().saturating_sub(1));
            Err(if builder.depth > SOURCE_MAX_DEPTH.size() {
                too_deep(offset)
            } else {
                explain(source, offset, &error)
            })
        }
    }
}

fn explain(source: &str, offset: usize, error: &serde_json::Error) -> Box<Finding> {
    let message = error.to_string();
    let problem = message.split(" at line ").next().unwrap_or_default();
    let rest = &source[offset..];
    let fix = if source.trim().is_empty() {
        "The file is empty. `mailda new NAME` writes a Butler to start from."
    } else if let Some(fix) = fix_for_pasting(source, offset) {
        fix
    } else if rest.starts_with(['/', '#']) {
        "JSON has no comments. Remove it, or write the Butler in YAML."
    } else if !source.trim_start().starts_with(['{', '[']) {
        "If this is YAML, name the file `.yaml` or give its format as `yaml`."
    } else if problem.contains("trailing comma") {
        "Remove the comma before the closing bracket."
    } else if rest.starts_with(['\'', '“', '”']) {
        "JSON takes only straight double quotes."
    } else if error.is_eof() {
        "The text stops early. Close each open quote and bracket."
    } else {
        "Look here for a missing comma, quote or bracket."
    };
    Box::new(Format::Json.unreadable(format!("this is not JSON: {problem}"), fix).at(offset..offset + 1))
}

struct Builder<'s> {
    items: Vec<Item<'s>>,
    depth: usize,
}

impl<'s> Builder<'s> {
    fn scalar<E>(&mut self, item: Item<'s>) -> Result<(), E> {
        self.items.push(item);
        Ok(())
    }

    fn container<E: de::Error>(
        &mut self,
        make: fn(usize) -> Item<'s>,
        fill: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.depth += 1;
        if self.depth > SOURCE_MAX_DEPTH.size() {
            return Err(E::custom("nested too deep"));
        }
        let index = self.items.len();
        self.items.push(Item::Null);
        fill(self)?;
        self.items[index] = make(self.items.len() - index - 1);
        self.depth -= 1;
        Ok(())
    }
}

impl<'s> DeserializeSeed<'s> for &mut Builder<'s> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'s>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'s> Visitor<'s> for &mut Builder<'s> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.scalar(Item::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.scalar(Item::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<(), E> {
        self.scalar(Item::number(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<(), E> {
        self.scalar(Item::number(number as f64))
    }

    fn visit_f64<E>(self, number: f64) -> Result<(), E> {
        self.scalar(Item::number(number))
    }

    fn visit_borrowed_str<E>(self, text: &'s str) -> Result<(), E> {
        self.scalar(Item::Text(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.scalar(Item::Text(Cow::Owned(text.into())))
    }

    fn visit_seq<A: SeqAccess<'s>>(self, mut list: A) -> Result<(), A::Error> {
        self.container(Item::List, |builder| {
            while list.next_element_seed(&mut *builder)?.is_some() {}
            Ok(())
        })
    }

    fn visit_map<A: MapAccess<'s>>(self, mut map: A) -> Result<(), A::Error> {
        self.container(Item::Map, |builder| {
            while map.next_key_seed(&mut *builder)?.is_some() {
                map.next_value_seed(&mut *builder)?;
            }
            Ok(())
        })
    }
}
