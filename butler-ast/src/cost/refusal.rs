//! Says why a Butler cannot afford itself, with arithmetic that an author can follow and a bound that would fit.

use super::{
    bill::{Bill, LoopCost, PAID, outermost_loops},
    labels::{Labels, add},
};
use crate::wording::counted;
use crate::{Butler, Finding, MAX_INTEGER, Node, wording::quote};
use budgets::Budget;

const FREE: Budget = budgets::WORKFLOW_FREE_SUBREQUEST_BUDGET_PER_INSTANCE;

/// The finding and the node that it blames, if a run could pass its cost limit.
pub(crate) fn refusal(butler: &Butler) -> Option<(Finding, Option<usize>)> {
    if butler.cost <= PAID.value() {
        return None;
    }
    let labels = Labels::new(butler, None);
    let bill = butler.bill();
    let mut loops = outermost_loops(butler, &labels);
    loops.retain(|(_, cost)| cost.total > 0);
    let costliest_loop = loops.iter().rev().max_by_key(|(_, cost)| cost.total);

    let outside = (0..butler.nodes.len()).filter(|&node| labels.of(node).times_outside > 0).count();
    let mut parts = vec![format!("{} outside a loop costing {}", counted(outside, "node"), amount(bill.outside))];
    let (blamed, fix) = match costliest_loop {
        Some((index, cost)) => {
            parts.push(loop_part(cost));
            let others = loops.iter().filter(|other| other.0 != *index).map(|other| other.1.total);
            if loops.len() > 1 {
                parts.push(format!(
                    "{} costing {}",
                    counted(loops.len() - 1, "other loop"),
                    amount(others.fold(0, add))
                ));
            }
            (Some(*index), loop_fix(butler, &bill, *index))
        }
        None => {
            let costliest = costliest_of(&bill, 0..butler.nodes.len())?;
            let fix = format!(
                "Remove nodes, or split the work among Butlers. The costliest is {}.",
                priced(&butler.nodes[costliest])
            );
            (Some(costliest).filter(|&node| bill.nodes[node].total > butler.cost / 10), fix)
        }
    };
    let finding = Finding::new(
        "E_BUTLER_UNAFFORDABLE",
        format!("a run can spend {} cost units, which is over {PAID}: {}", amount(butler.cost), parts.join("; ")),
        format!(
            "A run that reached the limit would stop with half its work done. The limit is that of Cloudflare's Paid \
             plan, which the format was made for. Its Free plan has {FREE} ({}).",
            PAID.receipt()
        ),
        fix,
    );
    Some((if let Some(node) = blamed { finding.in_node(&butler.nodes[node].id) } else { finding }, blamed))
}

fn loop_part(cost: &LoopCost) -> String {
    let node = quote(&cost.node);
    let bound = cost.max_items;
    format!("the loop {node} with maxItems={bound} × {} per item = {}", amount(cost.per_item), amount(cost.total))
}

fn loop_fix(butler: &Butler, bill: &Bill, index: usize) -> String {
    // The total is linear in one loop's bound, so two trials give the whole line.
    let [without, with_one] = [0, 1].map(|bound| Labels::new(butler, Some((index, bound))).total(butler));
    let affordable = |limit: Budget| limit.value().saturating_sub(without).checked_div(with_one - without).unwrap_or(0);
    let node = quote(&butler.nodes[index].id);
    let advice = match (affordable(PAID), affordable(FREE)) {
        (0, _) => {
            format!("No maxItems on {node} alone fits. Lower other bounds too, or remove nodes.")
        }
        (paid, 0) => format!("Lower maxItems of {node} to {paid}. No value fits Cloudflare's Free plan."),
        (paid, free) => format!("Lower maxItems of {node} to {paid}, or to {free} for Cloudflare's Free plan."),
    };
    match costliest_of(bill, body_of(butler, index)) {
        Some(costliest) => format!("{advice} The costliest node in the loop is {}.", priced(&butler.nodes[costliest])),
        None => advice,
    }
}

fn body_of(butler: &Butler, index: usize) -> impl Iterator<Item = usize> {
    let mut inside = vec![false; butler.nodes.len()];
    for &node in &butler.order {
        for edge in butler.edges(node) {
            inside[edge.to] |= inside[node] || (node == index && edge.repeats.is_some());
        }
    }
    (0..inside.len()).filter(move |&node| inside[node])
}

fn costliest_of(bill: &Bill, nodes: impl Iterator<Item = usize>) -> Option<usize> {
    nodes.min_by_key(|&node| std::cmp::Reverse((bill.nodes[node].total, bill.nodes[node].price)))
}

fn priced(node: &Node) -> String {
    let price = node.kind.price.map(|price| format!(", at {price} ({})", price.receipt()));
    format!("{}, a `{}`{}", quote(&node.id), node.kind.name, price.unwrap_or_default())
}

fn amount(cost: u64) -> String {
    if cost == MAX_INTEGER.unsigned_abs() { format!("at least {cost}") } else { cost.to_string() }
}
