//! A checked Butler. Its fields are private, so the only way to hold one is to have passed the checker.

use crate::{
    Bill, Kind, Needs, Step, cost,
    v2::{Dialect, Service, Trigger},
};
use std::ops::Range;

/// What a Butler may be allowed to do on a mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Action {
    /// `mailbox.metadata.read`: see cases and conversations.
    MetadataRead,
    /// `mailbox.content.read`: read mail, and all that the first allows.
    ContentRead,
    /// `send.propose`: assign and close cases, draft and propose replies.
    SendPropose,
}

impl Action {
    /// Every action.
    pub const ALL: &[Self] = &[Self::MetadataRead, Self::ContentRead, Self::SendPropose];

    /// Its name in a document.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::MetadataRead => "mailbox.metadata.read",
            Self::ContentRead => "mailbox.content.read",
            Self::SendPropose => "send.propose",
        }
    }
}

/// What a `lookup` reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entity {
    /// A message, with its text.
    Message,
    /// A thread.
    Conversation,
    /// The work on a thread.
    Case,
    /// A mailbox.
    Mailbox,
    /// A draft that the same run wrote.
    Draft,
}

impl Entity {
    /// Every entity.
    pub const ALL: &[Self] = &[Self::Message, Self::Conversation, Self::Case, Self::Mailbox, Self::Draft];

    /// Its name in a document.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Message => "message",
            Self::Conversation => "conversation",
            Self::Case => "case",
            Self::Mailbox => "mailbox",
            Self::Draft => "draft",
        }
    }

    /// The actions of which any one allows reading it, the least first. Empty if none is needed.
    pub const fn needs(self) -> &'static [Action] {
        match self {
            Self::Message => &[Action::ContentRead],
            Self::Conversation | Self::Case | Self::Mailbox => &[Action::MetadataRead, Action::ContentRead],
            Self::Draft => &[],
        }
    }
}

/// One line of a Butler's ceiling: the most that it can ever be allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capability {
    /// What it may do.
    pub action: Action,
    /// The mailbox's address, trimmed and in lower case.
    pub mailbox: String,
}

/// One case of a `switch`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The text to compare with.
    pub equals: String,
    /// The node to enter on a match.
    pub next: Option<usize>,
}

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
    /// The most subrequests that entering it once can spend.
    pub fn price(&self) -> u64 {
        self.kind.price.map_or(0, |price| price.value())
    }

    /// The contacts, the connector or the model that it names, each after the field that does. The ceiling has exactly these.
    #[doc(hidden)]
    pub fn services(&self) -> Vec<(&'static str, Service, &str)> {
        match &self.step {
            Step::Draft { cc, .. } => cc.iter().map(|name| ("cc", Service::Contact, name.as_str())).collect(),
            Step::Forward { contact, .. } => vec![("contact", Service::Contact, contact)],
            Step::ConnectorCall { connector, .. } => vec![("connector", Service::Connector, connector)],
            Step::Classify { model, .. }
            | Step::Extract { model, .. }
            | Step::Summarize { model, .. }
            | Step::Compose { model, .. }
            | Step::Judge { model, .. } => vec![("model", Service::Model, model)],
            _ => Vec::new(),
        }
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
    pub(crate) capabilities: Vec<Capability>,
    pub(crate) dialect: Dialect,
    pub(crate) trigger: Trigger,
    pub(crate) trigger_mailbox: String,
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

    /// The address whose mail starts a run, trimmed and in lower case.
    pub fn trigger_mailbox(&self) -> &str {
        &self.trigger_mailbox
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

    /// The most subrequests that a run can spend.
    pub fn cost(&self) -> u64 {
        self.cost
    }

    /// The cost, by node and by loop.
    pub fn bill(&self) -> Bill {
        cost::bill(self)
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
