//! A checked Butler. Its fields are private, so the only way to hold one is to have passed the checker.

use crate::{
    Action, Capability, Kind, Needs, Step, authority::Service, dialect::Dialect, kinds::operand::Literal,
    trigger::Trigger,
};
use std::ops::Range;

/// A way from one node to another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Edge {
    /// The node that it leads to.
    pub to: usize,
    /// The field that holds it, such as `next` or `cases`.
    pub field: &'static str,
    /// Which case, if the field is `cases`.
    pub case: Option<usize>,
    /// The loop's `maxItems`, if it leads into a body.
    pub repeats: Option<u64>,
}

/// One node of a checked Butler.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The id that its author gave it.
    pub id: String,
    /// Its declaration.
    pub kind: &'static Kind,
    /// What it does.
    pub step: Step,
}

impl Node {
    /// The most cost units that entering the node once can spend.
    pub fn price(&self) -> u64 {
        self.kind.price.map_or(0, |price| price.value())
    }

    /// The contacts, connectors and models that it names, each after the key of the field that names it. The
    /// capabilities must declare exactly these.
    #[doc(hidden)]
    pub fn services(&self) -> Vec<(&'static str, Service, &str)> {
        let service = |(key, literal)| match literal {
            Literal::Service(service, name) => Some((key, service, name)),
            Literal::Mailbox(_) | Literal::Template(_) | Literal::Schema(_) | Literal::Optional(_) => None,
        };
        self.step.literals().into_iter().filter_map(service).collect()
    }

    /// The actions of which any one allows it, the least first. Empty if none is needed.
    pub fn needs(&self) -> &'static [Action] {
        match (self.kind.needs, &self.step) {
            (Needs::Nothing, _) => &[],
            (Needs::Propose, _) => &[Action::SendPropose],
            (Needs::Read, Step::Lookup { entity, .. }) => entity.needs(),
            (Needs::Read, _) => &[Action::ContentRead],
        }
    }
}

/// Every node's edges, in one list.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    pub(crate) edges: Vec<Edge>,
    pub(crate) leaving: Vec<Range<usize>>,
}

impl Graph {
    pub(crate) fn edges(&self, node: usize) -> &[Edge] {
        self.leaving.get(node).map_or(&[], |range| &self.edges[range.clone()])
    }
}

/// A Butler that ends, declares exactly the authority it uses, names no recipient and can afford itself.
#[derive(Clone, Debug)]
pub struct Butler {
    pub(crate) name: String,
    pub(crate) owner: String,
    pub(crate) accepted: Vec<String>,
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) dialect: Dialect,
    pub(crate) trigger: Trigger,
    pub(crate) trigger_mailboxes: Vec<String>,
    pub(crate) entry: usize,
    pub(crate) nodes: Vec<Node>,
    pub(crate) graph: Graph,
    pub(crate) order: Vec<usize>,
    pub(crate) cost: u64,
    pub(crate) canonical: String,
    pub(crate) ast_sha256: String,
    pub(crate) source_sha256: String,
}

impl Butler {
    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `metadata.owner`.
    pub fn owner(&self) -> &str {
        &self.owner
    }

    /// `metadata.accept`: the findings of `mailda prove` that its author has read and accepts.
    pub fn accepted(&self) -> &[String] {
        &self.accepted
    }

    /// The ceiling on mailboxes, as declared. [`Node::services`] has the rest of it.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// Its `apiVersion`.
    pub fn dialect(&self) -> Dialect {
        self.dialect
    }

    /// When it runs.
    pub fn trigger(&self) -> &Trigger {
        &self.trigger
    }

    /// The addresses whose events start a run, trimmed and in lower case.
    pub fn trigger_mailboxes(&self) -> &[String] {
        &self.trigger_mailboxes
    }

    /// The node where a run starts.
    pub fn entry(&self) -> usize {
        self.entry
    }

    /// The nodes, in the order written.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The edges that leave a node.
    pub fn edges(&self, node: usize) -> &[Edge] {
        self.graph.edges(node)
    }

    /// Every node, each before all that it leads to.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// The most cost units that a run can spend. A unit is one query, one batch of writes or one call of a relay.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The canonical form, which is JSON.
    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The SHA-256 of the canonical form, in lower-case hex. It names the program, however that was spelt.
    pub fn ast_sha256(&self) -> &str {
        &self.ast_sha256
    }

    /// The SHA-256 of the source without a leading BOM, in lower-case hex.
    pub fn source_sha256(&self) -> &str {
        &self.source_sha256
    }
}
