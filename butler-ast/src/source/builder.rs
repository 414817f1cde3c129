//! Builds a tree out of another's parts, each of which keeps its place in the source.

use super::tree::{Item, Tree, Value};
use std::{borrow::Cow, ops::Range};

pub(crate) struct Builder<'t, 's> {
    from: &'t Tree<'s>,
    items: Vec<Item<'s>>,
    spans: Vec<Range<usize>>,
}

impl<'t, 's> Builder<'t, 's> {
    pub(crate) fn new(from: &'t Tree<'s>) -> Self {
        Self { from, items: Vec::with_capacity(from.items.len()), spans: Vec::with_capacity(from.items.len()) }
    }

    /// Something that was not written, and is blamed on `at`.
    pub(crate) fn push(&mut self, item: Item<'s>, at: Value) {
        self.items.push(item);
        self.spans.push(at.span());
    }

    pub(crate) fn text(&mut self, text: impl Into<Cow<'s, str>>, at: Value) {
        self.push(Item::Text(text.into()), at);
    }

    pub(crate) fn entry(&mut self, key: &'static str, text: impl Into<Cow<'s, str>>, at: Value) {
        self.text(key, at);
        self.text(text, at);
    }

    pub(crate) fn copy(&mut self, value: Value) {
        for part in [value].into_iter().chain(value.descendants()) {
            self.push(self.from.items[part.index].clone(), part);
        }
    }

    /// Begins a map or a list, which [`Self::close`] ends.
    pub(crate) fn open(&mut self, empty: Item<'s>, at: Value) -> usize {
        self.push(empty, at);
        self.items.len() - 1
    }

    pub(crate) fn close(&mut self, opened: usize) {
        let count = self.items.len() - opened - 1;
        if let Item::Map(contents) | Item::List(contents) = &mut self.items[opened] {
            *contents = count;
        }
    }

    pub(crate) fn finish(self) -> Tree<'s> {
        Tree { source: self.from.source, items: self.items, spans: self.spans.into() }
    }
}
