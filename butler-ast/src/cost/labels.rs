//! Counts how often each node can be entered, in one pass.
//!
//! Nodes that share a label are entered at most once for each time that the label is, since one walk cannot pass a node
//! twice. A loop's body has a label of its own. A node that several labels reach is paid for once for each.

use crate::{Butler, MAX_INTEGER};
use foldhash::HashMap;

const TOP: usize = 0;
const NONE: usize = usize::MAX;

pub(super) fn add(a: u64, b: u64) -> u64 {
    a.saturating_add(b).min(MAX_INTEGER.unsigned_abs())
}

pub(super) fn multiply(a: u64, b: u64) -> u64 {
    a.saturating_mul(b).min(MAX_INTEGER.unsigned_abs())
}

pub(super) enum Origin {
    Top,
    Body { of: usize, max_items: u64 },
    Merge(Vec<usize>),
}

pub(super) struct Label {
    pub(super) origin: Origin,
    pub(super) times: u64,
    /// The part of `times` that passes through no loop's body.
    pub(super) times_outside: u64,
}

pub(super) struct Labels {
    /// Each after those that it comes from.
    pub(super) labels: Vec<Label>,
    pub(super) of_node: Vec<usize>,
}

impl Labels {
    /// `trial_bound` tries another `maxItems` on one loop.
    pub(super) fn new(butler: &Butler, trial_bound: Option<(usize, u64)>) -> Self {
        let mut labels = vec![Label { origin: Origin::Top, times: 1, times_outside: 1 }];
        let mut of_node = vec![NONE; butler.nodes.len()];
        let mut also_arriving: HashMap<usize, Vec<usize>> = HashMap::default();
        of_node[butler.entry] = TOP;
        for &node in &butler.order {
            if of_node[node] == NONE {
                of_node[node] = TOP;
            } else if let Some(mut arriving) = also_arriving.remove(&node) {
                arriving.push(of_node[node]);
                arriving.sort_unstable();
                arriving.dedup();
                let sum = |part: fn(&Label) -> u64| arriving.iter().map(|&label| part(&labels[label])).fold(0, add);
                let times = sum(|label| label.times);
                let times_outside = sum(|label| label.times_outside);
                of_node[node] = labels.len();
                labels.push(Label { origin: Origin::Merge(arriving), times, times_outside });
            }
            for edge in butler.edges(node) {
                let mut handed = of_node[node];
                if let Some(declared) = edge.repeats {
                    let max_items = trial_bound.filter(|tried| tried.0 == node).map_or(declared, |tried| tried.1);
                    let times = multiply(labels[handed].times, max_items);
                    handed = labels.len();
                    labels.push(Label { origin: Origin::Body { of: node, max_items }, times, times_outside: 0 });
                }
                if of_node[edge.to] == NONE {
                    of_node[edge.to] = handed;
                } else if of_node[edge.to] != handed {
                    also_arriving.entry(edge.to).or_default().push(handed);
                }
            }
        }
        Self { labels, of_node }
    }

    pub(super) fn of(&self, node: usize) -> &Label {
        &self.labels[self.of_node[node]]
    }

    pub(super) fn total(&self, butler: &Butler) -> u64 {
        butler.nodes.iter().enumerate().map(|(index, node)| multiply(node.price(), self.of(index).times)).fold(0, add)
    }

    /// What entering each label once costs, with all that follows from it.
    pub(super) fn unit_costs(&self, butler: &Butler) -> Vec<u64> {
        let mut units = vec![0; self.labels.len()];
        for (node, &label) in butler.nodes.iter().zip(&self.of_node) {
            units[label] = add(units[label], node.price());
        }
        for (index, label) in self.labels.iter().enumerate().rev() {
            let unit = units[index];
            let mut charge = |source: usize, cost| units[source] = add(units[source], cost);
            match &label.origin {
                Origin::Top => {}
                Origin::Body { of, max_items } => charge(self.of_node[*of], multiply(unit, *max_items)),
                Origin::Merge(sources) => sources.iter().for_each(|&source| charge(source, unit)),
            }
        }
        units
    }
}
