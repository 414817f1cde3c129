//! The keys and the words that a kind's JSON Schema allows at a path.

use super::cursor::ITEM;
use contract::DocumentKind;
use serde_json::Value;
use std::{collections::BTreeMap, sync::LazyLock};

static SCHEMAS: LazyLock<BTreeMap<Option<DocumentKind>, Value>> = LazyLock::new(|| {
    let kinds = DocumentKind::ALL.iter().copied().map(Some).chain([None]);
    kinds.map(|kind| (kind, mailda_documents::schema(kind))).collect()
});

/// Every schema that a place may have to fit.
pub(crate) struct Shapes<'t> {
    root: &'static Value,
    node_type: Option<&'t str>,
    all: Vec<&'static Value>,
}

impl<'t> Shapes<'t> {
    pub(crate) fn at(kind: Option<DocumentKind>, is_v1: bool, path: &[&str], node_type: Option<&'t str>) -> Self {
        let root = &SCHEMAS[&kind];
        let top = match kind {
            Some(DocumentKind::Butler) => &root[if is_v1 { "then" } else { "else" }],
            _ => root,
        };
        let mut shapes = Self { root, node_type: node_type.filter(|_| path.last() != Some(&"type")), all: Vec::new() };
        shapes.gather(vec![top]);
        for key in path {
            let inside = |schema: &&'static Value| match schema["properties"].get(key) {
                _ if *key == ITEM => &schema["items"],
                own => own.unwrap_or(&schema["additionalProperties"]),
            };
            shapes.gather(shapes.all.iter().map(inside).collect());
        }
        shapes
    }

    /// Each of these with its alternatives, but those for another type of node.
    fn gather(&mut self, mut left: Vec<&'static Value>) {
        self.all.clear();
        while let Some(schema) = left.pop() {
            let for_type = [schema, &schema["if"]].iter().find_map(|it| it["properties"]["type"]["const"].as_str());
            if schema.is_object() && for_type.zip(self.node_type).is_none_or(|(theirs, ours)| theirs == ours) {
                self.all.push(schema);
                left.extend(["allOf", "anyOf", "oneOf"].iter().filter_map(|key| schema[key].as_array()).flatten());
                left.extend([&schema["then"], &schema["else"]]);
                left.extend(schema["$ref"].as_str().and_then(|place| self.root.pointer(place.strip_prefix('#')?)));
            }
        }
    }

    /// The keys that may be written there, each with its description.
    pub(crate) fn keys(&self) -> BTreeMap<&'static str, &'static str> {
        let mut keys = BTreeMap::<_, &str>::new();
        for (key, schema) in self.all.iter().filter_map(|schema| schema["properties"].as_object()).flatten() {
            let about = keys.entry(key.as_str()).or_default();
            *about = schema["description"].as_str().unwrap_or(about);
        }
        keys
    }

    /// The values that may be written there, each with its description.
    pub(crate) fn words(&self) -> BTreeMap<&'static str, &'static str> {
        let own = |schema: &&'static Value| {
            let listed = schema["enum"].as_array().into_iter().flatten();
            let about = schema["description"].as_str().unwrap_or_default();
            let flags = ["true", "false"].into_iter().filter(|_| schema["type"] == "boolean");
            Vec::from_iter(
                listed.chain([&schema["const"]]).filter_map(Value::as_str).chain(flags).map(|word| (word, about)),
            )
        };
        self.all.iter().flat_map(own).collect()
    }
}
