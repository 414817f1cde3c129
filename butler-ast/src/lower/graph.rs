//! The graph that lowering writes, a node at a time.

use crate::{
    Entity, Field, Finding, Kind, Shape,
    duration::{SPAN_RULE, positive_seconds_in},
    kinds::{DESCRIPTIONS_FROM_KEY, FieldDefault, SPAN_KEY, kind_named},
    source::{Builder, Item, Tree, Value},
    trigger::DEFAULT_PRIORITY,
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
        self.findings.push(Finding::malformed(what, fix).at(at.span()));
    }

    pub(super) fn trigger(&mut self, trigger: Value) {
        self.out.copy(trigger.key());
        let object = self.out.open(Item::Map(0), trigger);
        for (key, value) in trigger.entries() {
            match (key, value.item()) {
                ("priority", Item::Integer(priority)) if u64::try_from(*priority) == Ok(DEFAULT_PRIORITY) => {}
                ("event" | "mailbox", Item::List(1)) => {
                    self.out.copy(value.key());
                    value.children().for_each(|only| self.out.copy(only));
                }
                ("working", _) => self.normalized(key, Shape::Flag, value),
                (SPAN_KEY, _) => self.normalized(key, Shape::Span, value),
                _ => self.verbatim(key, value),
            }
        }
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
        let kind = kind_named(kind);
        let declared = kind.map_or(&[][..], |kind| kind.fields);
        if let Some(kind) = kind
            && let Some(seconds) = kind.seconds_field()
            && let (Some(span), Some(_)) = (written(SPAN_KEY), written(seconds.name))
        {
            let what = format!("a `{}` takes `{SPAN_KEY}` or `{}`, and not both", kind.name, seconds.name);
            self.fault(span.key(), what, "Keep one.".into());
        }
        if let Some((_, from)) = written("labels").zip(written(DESCRIPTIONS_FROM_KEY)) {
            self.fault(from.key(), "the labels are given twice".into(), "Keep one.".into());
        }
        let object = self.out.open(Item::Map(0), at);
        let is_made = |wanted: &str| parts.iter().any(|part| matches!(part, Part::Made(key, _) if *key == wanted));
        let entity = || {
            let field = declared.iter().find(|field| field.shape == Shape::Entity)?;
            Entity::named(written(field.name)?.text()?)
        };
        for field in declared.iter().filter(|field| written(field.name).is_none() && !is_made(field.name)) {
            let default = field.default.and_then(|default| match default {
                FieldDefault::Text(text) => Some(text),
                FieldDefault::EntityOfEvent => entity()?.id_in_event(),
            });
            if let Some(default) = default {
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

    /// A key that the kind does not declare is kept as it is, for the checker to report.
    fn written(&mut self, kind: Option<&Kind>, key: &str, value: Value) {
        if let Some(field) = kind.and_then(|kind| kind.field(key)) {
            let is_computed = field.shape == Shape::Descriptions && value.text().is_some_and(|it| it.contains("${"));
            self.normalized(if is_computed { DESCRIPTIONS_FROM_KEY } else { key }, field.shape, value);
        } else if let Some(field) = kind.and_then(Kind::seconds_field).filter(|_| key == SPAN_KEY) {
            self.span_as_seconds(field, value);
        } else {
            self.verbatim(key, value);
        }
    }

    fn verbatim(&mut self, key: &str, value: Value) {
        self.out.text(key.to_string(), value.key());
        self.out.copy(value);
    }

    fn span_as_seconds(&mut self, field: &Field, value: Value) {
        self.out.text(field.name, value.key());
        match value.text().and_then(positive_seconds_in) {
            Some(seconds) => self.out.push(Item::Integer(seconds.cast_signed()), value),
            None => self.fault(value, format!("`{SPAN_KEY}` is {}", value.describe()), format!("Make it {SPAN_RULE}.")),
        }
    }

    /// Writes every spelling of a value in one way, and leaves out a value that means the same as no value. The result
    /// is digested, so these rules can never change.
    fn normalized(&mut self, key: &str, shape: Shape, value: Value) {
        match shape {
            Shape::Flag if matches!(value.item(), Item::Bool(false)) => {}
            Shape::FlagOn if matches!(value.item(), Item::Bool(true)) => {}
            Shape::Rota if value.text() == Some("load") => {}
            Shape::TextFormat if value.text() == Some("text") => {}
            Shape::Span => match value.text().and_then(positive_seconds_in) {
                Some(seconds) => {
                    self.out.text(key.to_string(), value.key());
                    self.out.text(format!("{seconds}s"), value);
                }
                None => self.verbatim(key, value),
            },
            Shape::Templates | Shape::References if value.text().is_some() => {
                self.out.text(key.to_string(), value.key());
                let list = self.out.open(Item::List(0), value);
                self.out.copy(value);
                self.out.close(list);
            }
            Shape::Flag
            | Shape::FlagOn
            | Shape::Rota
            | Shape::TextFormat
            | Shape::Templates
            | Shape::References
            | Shape::Formula
            | Shape::Template
            | Shape::OptionalTemplate
            | Shape::NamedTemplates
            | Shape::Name
            | Shape::Text
            | Shape::Edge
            | Shape::Body
            | Shape::Bound
            | Shape::Seconds
            | Shape::Cases
            | Shape::Entity
            | Shape::Schema
            | Shape::Reference
            | Shape::Descriptions => self.verbatim(key, value),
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
