//! One node's fields, read strictly against its kind's declaration.

mod fields;

use super::{Head, Ids, is_name};
use crate::{
    Case, Edge, Finding, KINDS, Kind, MAX_INTEGER, Node, RESERVED, Shape, Step,
    butler::Graph,
    kinds::read_step,
    source::{Item, Value},
    v2::{self, Dialect},
    wording::{did_you_mean, list, quote},
};
use fields::{FromField, Given};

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

pub(crate) struct NodeReader<'a> {
    dialect: Dialect,
    head: &'a Head<'a>,
    ids: &'a Ids<'a>,
    findings: &'a mut Vec<Finding>,
    edges: &'a mut Vec<Edge>,
    /// `maxItems`, which every loop declares before its `body`.
    bound: u64,
}

impl NodeReader<'_> {
    fn node(&mut self) -> Option<Node> {
        let kind = self.kind()?;
        for (key, value) in self.head.value.entries() {
            if !matches!(key, "id" | "type") && !kind.fields.iter().any(|field| field.name == key) {
                let fields: Vec<_> = kind.fields.iter().map(|field| field.name).collect();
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
        Some(Node { id: self.head.id.into(), kind, step })
    }

    fn kind(&mut self) -> Option<&'static Kind> {
        let name = self.head.type_value.text()?;
        let kinds = if self.dialect == Dialect::V1 { KINDS } else { v2::KINDS };
        if let Some(kind) = kinds.iter().find(|kind| kind.name == name) {
            return Some(kind);
        }
        let shipped = || kinds.iter().map(|kind| kind.name);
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

    fn report(&mut self, finding: Finding, at: Value) {
        self.findings.push(finding.in_node(self.head.id).at(at.span()));
    }

    fn stray(&mut self, value: Value, owner: &str, known: &[&'static str]) {
        let key = value.key().text().unwrap_or_default();
        let names_a_recipient = matches!(key.to_lowercase().as_str(), "to" | "cc" | "bcc" | "recipient" | "recipients");
        let hint = match key {
            _ if names_a_recipient => "A Butler names no recipient: its reply goes to the envelope sender. ".into(),
            "<<" => "YAML 1.2 has no merge key; alias each value by itself. ".into(),
            _ => did_you_mean(key, known.iter().copied()),
        };

        let finding = Finding::new(
            "E_BUTLER_NODE_UNKNOWN_PARAMETER",
            format!("{owner} takes no {}", quote(key)),
            "A key that was ignored would let the Butler seem to do what it does not.",
            format!("{hint}It takes {}.", list(known.iter().copied())),
        );
        self.report(finding, value.key());
    }

    pub(crate) fn field<T: FromField>(&mut self, key: &'static str, shape: Shape) -> Option<T> {
        // To v1, a key of one of these is a stray, and has been reported as that.
        let is_unknown = self.dialect == Dialect::V1
            && matches!(shape, Shape::Flag | Shape::FlagOn | Shape::Rota | Shape::References);
        T::read(self, Given { key, shape, value: self.head.value.get(key).filter(|_| !is_unknown) })
    }

    fn malformed<T>(&mut self, given: Given, wanted: &str) -> Option<T> {
        let (key, node) = (given.key, quote(self.head.id));
        let what = match given.value {
            Some(value) => format!("`{key}` of {node} is {}", value.describe()),
            None => format!("{node} lacks `{key}`"),
        };
        let needs_quotes =
            wanted.contains("text") && given.value.is_some_and(|value| !value.is_null() && value.text().is_none());
        let hint = if needs_quotes { " Quotes around it may be all that is missing." } else { "" };
        let fix = format!("Make `{key}` {wanted}.{hint}");
        let finding = match given.shape {
            Shape::Bound => Finding::new(
                "E_BUTLER_LOOP_UNBOUNDED",
                what,
                "Without a bound, a loop's cost cannot be known before it runs.",
                fix,
            ),
            _ => {
                Finding::new("E_BUTLER_NODE_MALFORMED", what, "The node cannot run without a value of that shape.", fix)
            }
        };

        self.report(finding, given.value.unwrap_or(self.head.id_value));
        None
    }

    fn edge(&mut self, given: Given, case: Option<usize>) -> Option<usize> {
        let Some((value, name)) =
            given.value.and_then(|value| Some((value, value.text().filter(|text| is_name(text))?)))
        else {
            return self.malformed(given, "the id of a node");
        };
        let Some(&target) = self.ids.0.get(name) else {
            let finding = Finding::new(
                "E_BUTLER_EDGE_DANGLING",
                format!("`{}` of {} leads to {}, and no node has that id", given.key, quote(self.head.id), quote(name)),
                "A run that came this way would have nowhere to go.",
                format!(
                    "{}Name a node that exists, or leave the edge out to end here.",
                    self.ids.suggest(name, self.findings)
                ),
            );
            self.report(finding, value);
            return None;
        };
        let field = if case.is_some() { "cases" } else { given.key };
        self.edges.push(Edge { to: target?, field, case, repeats: (given.shape == Shape::Body).then_some(self.bound) });
        target
    }

    fn optional_edge(&mut self, given: Given, case: Option<usize>) -> Option<Option<usize>> {
        if given.is_absent() { Some(None) } else { self.edge(given, case).map(Some) }
    }

    fn case(&mut self, position: usize, value: Value) -> Option<Case> {
        if !value.is_map() {
            return self.malformed(Given { key: "cases", shape: Shape::Cases, value: Some(value) }, CASES);
        }
        for (_, stray) in value.entries().filter(|(key, _)| !matches!(*key, "equals" | "next")) {
            self.stray(stray, "a case", &["equals", "next"]);
        }
        let given = |key, shape| Given { key, shape, value: value.get(key) };
        let equals = given("equals", Shape::Text);
        let equals = equals.text().or_else(|| self.malformed(equals, "text"));
        let next = self.optional_edge(given("next", Shape::Edge), Some(position));
        Some(Case { equals: equals?.into(), next: next? })
    }

    /// The canonical form holds neither a fraction nor a null-valued key, so either would let two schemas share a digest.
    fn schema_survives(&mut self, schema: Value) -> bool {
        let before = self.findings.len();
        let why = "The canonical form cannot hold it, so the stored Butler would differ from the one written.";
        for value in [schema].into_iter().chain(schema.descendants()) {
            if let Item::Inexact(_) = value.item() {
                let what = format!("the schema holds {}, which is not an integer", value.describe());
                let fix = format!("Use whole numbers within ±{MAX_INTEGER}.");
                self.report(Finding::new("E_BUTLER_NODE_MALFORMED", what, why, fix), value);
            }
            for (key, null) in value.entries().filter(|(_, member)| member.is_null()) {
                let fix =
                    "Remove the key. For `const: null` write `enum: [null]`, and for a type write \"null\" in quotes.";
                self.report(
                    Finding::new("E_BUTLER_NODE_MALFORMED", format!("{} in the schema is null", quote(key)), why, fix),
                    null.key(),
                );
            }
        }
        self.findings.len() == before
    }
}

const CASES: &str = "a list of at least one `{equals, next}`";
