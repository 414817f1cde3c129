//! The graph that lowering writes, a node at a time.

use super::defaults::{default_of, goes_without_saying};
use crate::{
    Finding,
    duration::{SPAN_RULE, positive_seconds_in},
    source::{Builder, Item, Tree, Value},
    v2::KINDS,
};

pub(super) struct Graph<'t, 's> {
    pub(super) out: Builder<'t, 's>,
    findings: &'t mut Vec<Finding>,
}

/// One field of a node.
pub(super) enum Part<'v> {
    /// Under this key, which may not be the one that it was written under.
    Written(&'v str, Value<'v>),
    Made(&'static str, String),
    Flag(&'static str, bool),
    /// Each text with its edge.
    Cases(Vec<(Value<'v>, Option<String>)>),
}

impl<'v> Part<'v> {
    pub(super) fn edge(key: &'static str, to: Option<&str>) -> Option<Self> {
        to.map(|to| Self::Made(key, to.into()))
    }

    pub(super) fn all_of(object: Value<'v>) -> Vec<Self> {
        object.entries().map(|(key, value)| Self::Written(key, value)).collect()
    }
}

impl<'t, 's> Graph<'t, 's> {
    pub(super) fn new(tree: &'t Tree<'s>, findings: &'t mut Vec<Finding>) -> Self {
        Self { out: Builder::new(tree), findings }
    }

    pub(super) fn fault(&mut self, at: Value, what: String, fix: String) {
        let why = "A Butler has one exact shape, so that nothing an author wrote is silently ignored.";
        self.findings.push(Finding::new("E_BUTLER_MALFORMED", what, why, fix).at(at.span()));
    }

    pub(super) fn trigger(&mut self, trigger: Value) {
        self.out.copy(trigger.key());
        let object = self.out.open(Item::Map(0), trigger);
        trigger.entries().for_each(|(key, value)| self.written("trigger", key, value));
        self.out.close(object);
    }

    pub(super) fn nodes(&mut self, nodes: Value) {
        self.out.copy(nodes.key());
        let list = self.out.open(Item::List(0), nodes);
        for node in nodes.children() {
            match node.get("type").and_then(Value::text) {
                Some(kind) => self.node(kind, Part::all_of(node), node),
                None => self.out.copy(node),
            }
        }
        self.out.close(list);
    }

    /// `parts` has its `id` and its `type`. Whatever is made for it is blamed on `at`.
    pub(super) fn node(&mut self, kind: &str, parts: Vec<Part>, at: Value) {
        let written = |wanted: &str| {
            parts.iter().find_map(|part| {
                if let Part::Written(key, value) = part { Some(*value).filter(|_| *key == wanted) } else { None }
            })
        };
        if let (Some(span), Some(_)) = (written("for").filter(|_| kind == "wait"), written("seconds")) {
            self.fault(span.key(), "a `wait` takes `for` or `seconds`, and not both".into(), "Keep one.".into());
        }
        let object = self.out.open(Item::Map(0), at);
        let declared = KINDS.iter().filter(|known| known.name == kind).flat_map(|known| known.fields);
        let is_made = |wanted: &str| parts.iter().any(|part| matches!(part, Part::Made(key, _) if *key == wanted));
        for field in declared.filter(|field| written(field.name).is_none() && !is_made(field.name)) {
            if let Some(default) = default_of(kind, field.name, written("entity").and_then(Value::text)) {
                self.out.entry(field.name, default, at);
            }
        }
        for part in parts {
            match part {
                Part::Written(key, value) => self.written(kind, key, value),
                Part::Made(key, text) => self.out.entry(key, text, at),
                Part::Flag(key, flag) => {
                    self.out.text(key, at);
                    self.out.push(Item::Bool(flag), at);
                }
                Part::Cases(cases) => self.cases(cases, at),
            }
        }
        self.out.close(object);
    }

    /// Every spelling of a span, and of a list of one, is written one way.
    fn written(&mut self, kind: &str, key: &str, value: Value) {
        if goes_without_saying(kind, key, value.item()) && (kind == "trigger" || takes(kind, key)) {
            return;
        }
        let seconds = value.text().and_then(positive_seconds_in);
        self.out.text(if (kind, key) == ("wait", "for") { "seconds".into() } else { key.to_string() }, value.key());
        match (kind, key, seconds) {
            ("wait", "for", Some(seconds)) => self.out.push(Item::Integer(seconds.cast_signed()), value),
            ("wait", "for", None) => {
                self.fault(value, format!("`for` is {}", value.describe()), format!("Make it {SPAN_RULE}."))
            }
            ("trigger", "for", Some(seconds)) | ("case.task", "due", Some(seconds)) => {
                self.out.text(format!("{seconds}s"), value)
            }
            ("label", "add" | "remove", _) | ("case.note", "notify", _) | ("draft", "cc", _)
                if value.text().is_some() =>
            {
                let list = self.out.open(Item::List(0), value);
                self.out.copy(value);
                self.out.close(list);
            }
            _ => self.out.copy(value),
        }
    }

    fn cases(&mut self, cases: Vec<(Value, Option<String>)>, at: Value) {
        self.out.text("cases", at);
        let list = self.out.open(Item::List(0), at);
        for (equals, next) in cases {
            let case = self.out.open(Item::Map(0), equals);
            self.out.text("equals", equals);
            self.out.copy(equals);
            next.into_iter().for_each(|next| self.out.entry("next", next, equals));
            self.out.close(case);
        }
        self.out.close(list);
    }
}

fn takes(kind: &str, key: &str) -> bool {
    KINDS.iter().any(|known| known.name == kind && known.fields.iter().any(|field| field.name == key))
}
