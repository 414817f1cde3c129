//! The checker: the envelope, each node, the graph, the ceiling and last the cost.

mod ceiling;
mod cycles;
mod envelope;
mod node;
mod reader;
mod trigger;

use crate::{
    Butler, Finding, Format, canonical, cost, finding, lower, source,
    source::Value,
    v2::Dialect,
    wording::{did_you_mean, quote},
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use envelope::{Envelope, Head};
use foldhash::{HashMap, HashMapExt};
pub(crate) use node::NodeReader;

/// Checks a Butler of `mailda/v1`, and gives either it or every fault found, in source order.
pub fn check(source: &str, format: Format) -> Result<Butler, Vec<Finding>> {
    check_as(Some(Dialect::V1), source, format)
}

/// Checks a Butler in the dialect that it names.
pub fn check_either(source: &str, format: Format) -> Result<Butler, Vec<Finding>> {
    check_as(None, source, format)
}

pub(crate) fn check_as(dialect: Option<Dialect>, source: &str, format: Format) -> Result<Butler, Vec<Finding>> {
    let source = source::without_bom(source);
    let (mut tree, mut findings) = (source::parse(source, format)?, Vec::new());
    let dialect = dialect.unwrap_or(if lower::is_v2(&tree) { Dialect::V2 } else { Dialect::V1 });
    if dialect == Dialect::V2 {
        tree = lower::lower(&tree, &mut findings);
    }
    match findings.is_empty().then(|| check_document(dialect, source, tree.root(), &mut findings)).flatten() {
        Some(butler) if findings.is_empty() => Ok(butler),
        _ => {
            if findings.is_empty() {
                findings.push(diverged());
            }
            finding::place(source, &mut findings);
            Err(findings)
        }
    }
}

fn check_document(dialect: Dialect, source: &str, document: Value, findings: &mut Vec<Finding>) -> Option<Butler> {
    let envelope = envelope::read(dialect, document, findings)?;
    let ids = Ids::index(&envelope.nodes, findings);
    let entry = ids.entry(&envelope, findings);
    let (nodes, graph) = node::read_all(dialect, &envelope.nodes, &ids, findings);
    let order = cycles::order(&envelope.nodes, &graph, findings);
    let capabilities = ceiling::check(&envelope, &nodes, findings);
    if !findings.is_empty() {
        return None;
    }
    let canonical = canonical::canonical(document, source.len())?;
    let mut butler = Butler {
        name: envelope.name.into(),
        owner: envelope.owner.into(),
        capabilities,
        dialect,
        trigger: envelope.trigger.clone(),
        trigger_mailbox: envelope.mailbox.trim().to_lowercase(),
        entry: entry?,
        nodes: nodes.into_iter().collect::<Option<_>>()?,
        graph,
        order,
        cost: 0,
        ast_sha256: canonical::sha256(&canonical),
        source_sha256: canonical::sha256(source),
        canonical,
    };
    butler.cost = cost::total(&butler);
    if let Some((finding, blamed)) = cost::refusal(&butler) {
        let place = match blamed.map(|index| &envelope.nodes[index]) {
            Some(head) => head.value.get("maxItems").unwrap_or(head.id_value),
            None => document.get("nodes")?.key(),
        };
        findings.push(finding.at(place.span()));
    }
    Some(butler)
}

fn diverged() -> Finding {
    Finding::new(
        "E_BUTLER_SCHEMA_DIVERGED",
        "the checker found no fault, yet could not build the Butler",
        "Its rules and its types disagree. That is a fault in Mailda, and not in this document.",
        "Report it, with the document.",
    )
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && text.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

const NAME_RULE: &str = "a name: a lower-case letter, then lower-case letters, digits and `_`";

/// Each id's node. An id given twice has none, so that edges to it raise no second finding.
struct Ids<'t>(HashMap<&'t str, Option<usize>>);

impl<'t> Ids<'t> {
    fn index(heads: &[Head<'t>], findings: &mut Vec<Finding>) -> Self {
        let mut ids = HashMap::with_capacity(heads.len());
        for (index, head) in heads.iter().enumerate() {
            if ids.insert(head.id, Some(index)).is_some() {
                ids.insert(head.id, None);
                let finding = Finding::new(
                    "E_BUTLER_DUPLICATE_NODE_ID",
                    format!("two nodes are called {}", quote(head.id)),
                    "An edge names a node by its id, and could mean either.",
                    "Rename one of them, and the edges meant for it.",
                );
                findings.push(finding.in_node(head.id).at(head.id_value.span()));
            }
        }
        Self(ids)
    }

    fn entry(&self, envelope: &Envelope, findings: &mut Vec<Finding>) -> Option<usize> {
        let name = envelope.entry.text()?;
        self.0.get(name).copied().unwrap_or_else(|| {
            let finding = Finding::new(
                "E_BUTLER_NO_ENTRY",
                format!("`entry` is {}, and no node has that id", quote(name)),
                "A run has to start somewhere.",
                format!("{}Name the node that comes first.", self.suggest(name, findings)),
            );
            findings.push(finding.at(envelope.entry.span()));
            None
        })
    }

    /// A search reads every id, so only the findings that a reader will see get one.
    fn suggest(&self, name: &str, findings: &[Finding]) -> String {
        let is_shown = findings.len() < REPORT_MAX_FINDINGS_SHOWN.size();
        if is_shown { did_you_mean(name, self.0.keys().copied()) } else { String::new() }
    }
}
