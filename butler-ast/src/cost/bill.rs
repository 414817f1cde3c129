//! A Butler's cost, by node and by loop.

use super::labels::{Labels, Origin, add, multiply};
use crate::Butler;
use budgets::Budget;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const PAID: Budget = budgets::WORKFLOW_PAID_SUBREQUEST_BUDGET_PER_INSTANCE;

/// What a Butler costs, in cost units. The nodes add up to the total, and so do `outside` and the loops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Bill {
    /// The most that a run can spend.
    pub total: u64,
    /// The most that a run is allowed.
    pub pot: u64,
    /// What is spent outside every loop.
    pub outside: u64,
    /// Every node, in the order written.
    pub nodes: Vec<NodeCost>,
    /// Every loop that is entered outside all others, in the order written. Inner loops are part of its `per_item`.
    pub loops: Vec<LoopCost>,
}

/// One node's part of a bill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct NodeCost {
    /// Its id.
    pub node: String,
    /// Its type.
    #[serde(rename = "type")]
    pub kind: String,
    /// What entering it once can spend.
    pub price: u64,
    /// How often it can be entered.
    pub times: u64,
    /// The two multiplied.
    pub total: u64,
}

/// One outermost loop's part of a bill.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LoopCost {
    /// Its id.
    pub node: String,
    /// Its bound.
    pub max_items: u64,
    /// What one round can spend.
    pub per_item: u64,
    /// The two multiplied, for each way into the loop.
    pub total: u64,
}

pub(crate) fn total(butler: &Butler) -> u64 {
    Labels::new(butler, None).total(butler)
}

impl Butler {
    /// The cost, by node and by loop.
    pub fn bill(&self) -> Bill {
        bill(self)
    }
}

fn bill(butler: &Butler) -> Bill {
    let labels = Labels::new(butler, None);
    let mut nodes = Vec::with_capacity(butler.nodes.len());
    let mut outside = 0;
    for (index, node) in butler.nodes.iter().enumerate() {
        let label = labels.of(index);
        let price = node.price();
        outside = add(outside, multiply(price, label.times_outside));
        let total = multiply(price, label.times);
        nodes.push(NodeCost { node: node.id.clone(), kind: node.kind.name.into(), price, times: label.times, total });
    }
    let loops = outermost_loops(butler, &labels).into_iter().map(|(_, cost)| cost).collect();
    Bill { total: butler.cost, pot: PAID.value(), outside, nodes, loops }
}

pub(super) fn outermost_loops(butler: &Butler, labels: &Labels) -> Vec<(usize, LoopCost)> {
    let mut loops = Vec::new();
    for (label, per_item) in labels.labels.iter().zip(labels.unit_costs(butler)) {
        if let Origin::Body { of, max_items } = label.origin
            && let ways_in @ 1.. = labels.of(of).times_outside
        {
            let total = multiply(ways_in, multiply(max_items, per_item));
            loops.push((of, LoopCost { node: butler.nodes[of].id.clone(), max_items, per_item, total }));
        }
    }
    loops.sort_by_key(|(index, _)| *index);
    loops
}
