//! Proves that a run ends: the graph has no cycle. The walk keeps its own stack, so depth costs nothing.

use super::envelope::Head;
use crate::{
    Edge, Finding,
    butler::Graph,
    wording::{excerpt, quote},
};
use budgets::REPORT_MAX_NAMES_LISTED;

#[derive(Clone, Copy)]
enum Visit {
    Unseen,
    /// On the current path, at this depth.
    Open(usize),
    Done,
}

/// Every node before all that it leads to, with a finding for each edge that makes that impossible.
pub(super) fn order(heads: &[Head], graph: &Graph, findings: &mut Vec<Finding>) -> Vec<usize> {
    let mut visits = vec![Visit::Unseen; heads.len()];
    let mut order = Vec::with_capacity(heads.len());
    let mut path: Vec<(usize, usize)> = Vec::new();
    for root in 0..heads.len() {
        if let Visit::Unseen = visits[root] {
            visits[root] = Visit::Open(0);
            path.push((root, 0));
        }
        let mut reported = None;
        while let Some((node, taken)) = path.last_mut() {
            let node = *node;
            let Some(edge) = graph.edges(node).get(*taken) else {
                visits[node] = Visit::Done;
                order.push(node);
                path.pop();
                continue;
            };
            *taken += 1;
            match visits[edge.to] {
                Visit::Unseen => {
                    visits[edge.to] = Visit::Open(path.len());
                    path.push((edge.to, 0));
                }
                Visit::Open(depth) if reported.replace(node) != Some(node) => {
                    findings.push(cycle(heads, &path[depth..], &heads[node], edge));
                }
                Visit::Open(_) | Visit::Done => {}
            }
        }
    }
    order.reverse();
    order
}

fn cycle(heads: &[Head], path: &[(usize, usize)], last: &Head, edge: &Edge) -> Finding {
    let shown = path.iter().take(REPORT_MAX_NAMES_LISTED.size());
    let mut names: Vec<_> = shown.map(|&(node, _)| excerpt(heads[node].id)).collect();
    if names.len() < path.len() {
        names.push(format!("… {} more", path.len() - names.len()).into());
    }
    let finding = Finding::new(
        "E_BUTLER_CYCLE",
        format!("these nodes form a cycle: {} → {}", names.join(" → "), excerpt(heads[edge.to].id)),
        "A run must end. Only `foreach` and `map` repeat, and they have a bound.",
        format!("Remove this edge of {}. A loop's body goes round by itself where its edges end.", quote(last.id)),
    );
    let place = if edge.case.is_some() { None } else { last.value.get(edge.field) };
    finding.in_node(last.id).at(place.unwrap_or(last.id_value).span())
}
