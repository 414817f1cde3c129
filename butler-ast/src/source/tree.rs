//! A parsed document as one flat list in source order, borrowing its text where it can.

use crate::MAX_INTEGER;
use foldhash::{HashSet, HashSetExt};
use std::{borrow::Cow, cell::OnceCell, ops::Range};

/// A container is followed by its contents and holds their count. A map's contents alternate key and value.
#[derive(Clone, Debug)]
pub(crate) enum Item<'s> {
    Null,
    Bool(bool),
    Integer(i64),
    /// Any number that is not an integer of the format: a fraction, or one too large.
    Inexact(f64),
    Text(Cow<'s, str>),
    List(usize),
    Map(usize),
}

impl Item<'_> {
    pub(super) fn number(number: f64) -> Self {
        if number.fract() == 0.0 && number.abs() <= MAX_INTEGER as f64 {
            Self::Integer(number as i64)
        } else {
            Self::Inexact(number)
        }
    }
}

pub(crate) struct Tree<'s> {
    pub(super) source: &'s str,
    pub(super) items: Vec<Item<'s>>,
    /// One for each item. YAML's parser gives them; JSON's are found only when a finding needs one.
    pub(super) spans: OnceCell<Vec<Range<usize>>>,
}

impl Tree<'_> {
    pub(crate) fn root(&self) -> Value<'_> {
        self.at(0)
    }

    pub(crate) fn at(&self, index: usize) -> Value<'_> {
        Value { tree: self, index }
    }

    pub(super) fn repeated_keys(&self) -> Vec<Value<'_>> {
        const MAX_KEYS_WITHOUT_HASHING: usize = 32;
        let mut repeated = Vec::new();
        let mut few = Vec::new();
        for (index, item) in self.items.iter().enumerate() {
            let Item::Map(contents) = *item else { continue };
            let entries = self.at(index).entries();
            if contents < MAX_KEYS_WITHOUT_HASHING {
                few.clear();
                for (key, value) in entries {
                    if few.contains(&key) {
                        repeated.push(value.key());
                    }
                    few.push(key);
                }
            } else {
                let mut seen = HashSet::new();
                repeated.extend(entries.filter(|(key, _)| !seen.insert(*key)).map(|(_, value)| value.key()));
            }
        }
        repeated
    }
}

/// A place in a tree.
#[derive(Clone, Copy)]
pub(crate) struct Value<'t> {
    tree: &'t Tree<'t>,
    pub(crate) index: usize,
}

impl<'t> Value<'t> {
    pub(crate) fn item(self) -> &'t Item<'t> {
        &self.tree.items[self.index]
    }

    pub(crate) fn text(self) -> Option<&'t str> {
        match self.item() {
            Item::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self.item(), Item::Null)
    }

    pub(crate) fn is_map(self) -> bool {
        matches!(self.item(), Item::Map(_))
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self.item(), Item::List(_))
    }

    /// The key of a value in a map.
    pub(crate) fn key(self) -> Self {
        self.tree.at(self.index - 1)
    }

    fn end(self) -> usize {
        match self.item() {
            Item::List(contents) | Item::Map(contents) => self.index + 1 + contents,
            _ => self.index + 1,
        }
    }

    /// Everything inside, at any depth.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.end()).map(move |index| self.tree.at(index))
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let mut next = self.index + 1;
        let end = self.end();
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.tree.at(next))?;
            next = child.end();
            Some(child)
        })
    }

    /// A map's keys and values, and nothing for anything else.
    pub(crate) fn entries(self) -> impl Iterator<Item = (&'t str, Self)> {
        let mut next = self.index + 1;
        let end = if self.is_map() { self.end() } else { 0 };
        std::iter::from_fn(move || {
            let value = (next < end).then(|| self.tree.at(next + 1))?;
            next = value.end();
            Some((value.key().text()?, value))
        })
    }

    pub(crate) fn get(self, key: &str) -> Option<Self> {
        self.entries().find(|entry| entry.0 == key).map(|entry| entry.1)
    }

    /// A scalar's whole text, or the first character of a container.
    pub(crate) fn span(self) -> Range<usize> {
        let spans = self.tree.spans.get_or_init(|| super::json_spans::spans(self.tree.source));
        spans.get(self.index).cloned().unwrap_or_default()
    }

    /// The value in a few words, for a message.
    pub(crate) fn describe(self) -> String {
        match self.item() {
            Item::Null => "null".into(),
            Item::Bool(value) => format!("`{value}`"),
            Item::Integer(number) => format!("the number {number}"),
            Item::Inexact(number) => format!("the number {number:?}"),
            Item::Text(text) if text.is_empty() => "empty".into(),
            Item::Text(text) => format!("the text {}", crate::wording::quote(text)),
            Item::List(0) => "an empty list".into(),
            Item::List(_) => "a list".into(),
            Item::Map(_) => "an object".into(),
        }
    }

    pub(crate) fn to_json(self) -> serde_json::Value {
        match self.item() {
            Item::Null => serde_json::Value::Null,
            Item::Bool(value) => (*value).into(),
            Item::Integer(number) => (*number).into(),
            // JSON has no infinity, and the null that it would become must not pass for an absent value.
            Item::Inexact(number) => if number.is_finite() { *number } else { f64::MAX }.into(),
            Item::Text(text) => text.as_ref().into(),
            Item::List(_) => self.children().map(Self::to_json).collect(),
            Item::Map(_) => self.entries().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }
}
