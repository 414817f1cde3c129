//! The checker: the envelope, each node, the graph, the ceiling and last the cost.

mod ceiling;
mod cycles;
mod envelope;
mod ids;
mod names;
mod needs;
mod node;
mod reader;
mod trigger;

use crate::{Butler, Finding, Format, canonical, cost, dialect::Dialect, finding, lower, source, source::Value};
use ids::Ids;
pub(crate) use needs::needed_capabilities;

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
    let mut tree = source::parse(source, format)?;
    let mut findings = Vec::new();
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
        accepted: envelope.accepted.iter().map(|code| code.to_string()).collect(),
        capabilities,
        dialect,
        trigger: envelope.trigger.clone(),
        trigger_mailboxes: envelope.mailboxes.iter().map(|(address, _)| address.trim().to_lowercase()).collect(),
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
