//! One node's fields, read strictly against its kind's declaration.

mod fields;
mod reader;

use super::{envelope::Head, ids::Ids};
use crate::{
    Finding, Kind, Node, RESERVED, Shape, Step,
    butler::Graph,
    dialect::Dialect,
    duration::{SPAN_RULE, positive_seconds_in},
    kinds::{SPAN_KEY, fields_in, kinds_in, read_step},
    wording::{did_you_mean, quote},
};
use reader::{Given, NodeReader};

/// Every node, with `None` for one that was refused, and every edge that leads somewhere.
pub(super) fn read_all(
    dialect: Dialect,
    heads: &[Head],
    ids: &Ids,
    findings: &mut Vec<Finding>,
) -> (Vec<Option<Node>>, Graph) {
    let mut graph = Graph { edges: Vec::with_capacity(heads.len()), leaving: Vec::with_capacity(heads.len()) };
    let read = |head| {
        let first_edge = graph.edges.len();
        let mut reader = NodeReader { dialect, head, ids, findings, edges: &mut graph.edges, bound: 1 };
        let node = reader.node();
        graph.leaving.push(first_edge..graph.edges.len());
        node
    };
    (heads.iter().map(read).collect(), graph)
}

impl NodeReader<'_> {
    fn node(&mut self) -> Option<Node> {
        let kind = self.kind()?;
        for (key, value) in self.head.value.entries() {
            if !matches!(key, "id" | "type") && !fields_in(self.dialect, kind).any(|field| field.name == key) {
                let fields: Vec<_> = fields_in(self.dialect, kind).map(|field| field.name).collect();
                self.stray(value, &format!("`{}`", kind.name), &fields);
            }
        }
        let step = read_step(kind, self)?;
        if matches!(&step, Step::Label { add, remove, .. } if add.is_empty() && remove.is_empty()) {
            return self.malformed(
                Given { key: "add", shape: Shape::Templates, value: None },
                "a list of labels, or give `remove`",
            );
        }
        if matches!(&step, Step::CaseUpsert { fields, .. } if fields.is_empty()) {
            return self.malformed(
                Given { key: "fields", shape: Shape::NamedTemplates, value: None },
                "an object with a value for each field",
            );
        }
        if let Step::Snooze { span, until, .. } | Step::WaitUntil { span, until, .. } = &step {
            self.require_one_time(span.as_deref(), until.is_some())?;
        }
        Some(Node { id: self.head.id.into(), kind, step })
    }

    fn require_one_time(&mut self, span: Option<&str>, has_until: bool) -> Option<()> {
        let given = Given { key: SPAN_KEY, shape: Shape::OptionalTemplate, value: self.head.value.get(SPAN_KEY) };
        match span {
            _ if span.is_some() == has_until => self.malformed(given, "a span, or else give `until` in its place"),
            Some(span) if !span.contains("${") && positive_seconds_in(span).is_none() => {
                self.malformed(given, SPAN_RULE)
            }
            _ => Some(()),
        }
    }

    fn kind(&mut self) -> Option<&'static Kind> {
        let name = self.head.type_value.text()?;
        if let Some(kind) = kinds_in(self.dialect).find(|kind| kind.name == name) {
            return Some(kind);
        }
        let shipped = || kinds_in(self.dialect).map(|kind| kind.name);
        let choices = format!("Use one of: {}.", shipped().collect::<Vec<_>>().join(", "));
        let finding = match RESERVED.iter().find(|reserved| reserved.name == name) {
            Some(reserved) => Finding::new(
                "E_BUTLER_NODE_RESERVED",
                format!("`{name}` is reserved, and cannot run yet"),
                format!("It needs {}, which `mailda/v1` does not have.", reserved.missing),
                format!("Write `apiVersion: mailda/v2`, which has it. Or remove the node. {choices}"),
            ),
            None => Finding::new(
                "E_BUTLER_NODE_UNKNOWN",
                format!("there is no node type {}", quote(name)),
                "The set of types is closed, so that every node has a known price and authority.",
                did_you_mean(name, shipped()) + &choices,
            ),
        };
        self.report(finding, self.head.type_value);
        None
    }
}
