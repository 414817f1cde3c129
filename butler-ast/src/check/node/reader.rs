//! Reads the parts of one node, and reports what is wrong with them.

use crate::{
    Case, Edge, Finding, MAX_INTEGER, Shape,
    check::{envelope::Head, ids::Ids, names::is_name},
    dialect::Dialect,
    source::{Item, Value},
    wording::{did_you_mean, list, quote},
};

/// What a document gave for one declared field.
#[derive(Clone, Copy)]
pub(super) struct Given<'t> {
    pub(super) key: &'static str,
    pub(super) shape: Shape,
    pub(super) value: Option<Value<'t>>,
}

impl<'t> Given<'t> {
    pub(super) fn is_absent(self) -> bool {
        self.value.is_none_or(Value::is_null)
    }

    pub(super) fn text(self) -> Option<&'t str> {
        self.value?.text()
    }
}

pub(super) struct NodeReader<'a> {
    pub(super) dialect: Dialect,
    pub(super) head: &'a Head<'a>,
    pub(super) ids: &'a Ids<'a>,
    pub(super) findings: &'a mut Vec<Finding>,
    pub(super) edges: &'a mut Vec<Edge>,
    /// `maxItems`, which every loop declares before its `body`.
    pub(super) bound: u64,
}

impl NodeReader<'_> {
    pub(super) fn report(&mut self, finding: Finding, at: Value) {
        self.findings.push(finding.in_node(self.head.id).at(at.span()));
    }

    pub(super) fn stray(&mut self, value: Value, owner: &str, known: &[&'static str]) {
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

    pub(super) fn malformed<T>(&mut self, given: Given, wanted: &str) -> Option<T> {
        let key = given.key;
        let node = quote(self.head.id);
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

    pub(super) fn edge(&mut self, given: Given, case: Option<usize>) -> Option<usize> {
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

    pub(super) fn optional_edge(&mut self, given: Given, case: Option<usize>) -> Option<Option<usize>> {
        if given.is_absent() { Some(None) } else { self.edge(given, case).map(Some) }
    }

    pub(super) fn case(&mut self, position: usize, value: Value) -> Option<Case> {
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

    /// The canonical form holds neither a fraction nor a null-valued key, so either would let two schemas share a
    /// digest.
    pub(super) fn is_storable_schema(&mut self, schema: Value) -> bool {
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

pub(super) const CASES: &str = "a list of at least one `{equals, next}`";
