//! Whether each `map` binds its `collectAs` on every path through its body.

use super::{
    scope::{Scope, ScopeMerge},
    typed::Typed,
};
use crate::{
    program::{Instruction, Program},
    remark::{Place, Remark},
};
use butler_ast::{Finding, wording::quote};

pub(super) fn check(program: &Program, reachable: &[bool], remarks: &mut Vec<Remark>) {
    let collected: foldhash::HashSet<usize> = program
        .operations
        .iter()
        .filter_map(|operation| match &operation.instruction {
            Instruction::Loop(repeat) => repeat.collect,
            _ => None,
        })
        .collect();
    if collected.is_empty() {
        return;
    }
    // What is sure to be bound between entering a node and the end of its walk. `None` if every walk stops the run.
    let mut ahead: Vec<Option<Scope>> = vec![None; program.operations.len()];
    for &node in program.butler.order().iter().rev() {
        let operation = &program.operations[node];
        let mut exits = vec![operation.next];
        match &operation.instruction {
            Instruction::Stop { .. } => continue,
            Instruction::Effect(effect) if effect.ends_the_run => continue,
            Instruction::Guard { then, .. } => exits.push(*then),
            Instruction::Switch { cases, .. } => exits.extend(cases.iter().map(|case| case.next)),
            Instruction::Loop(repeat) => {
                let lacks = |slot: &usize| {
                    *slot != repeat.item && ahead[repeat.body].as_ref().is_some_and(|bound| bound.get(*slot).is_none())
                };
                if let Some(slot) = repeat.collect.filter(|slot| reachable[node] && lacks(slot)) {
                    remarks.push(Remark {
                        finding: collects_nothing(&program.slots.names[slot]),
                        node,
                        place: Place::Value("collectAs"),
                    });
                }
            }
            _ => {}
        }
        let beyond =
            exits.into_iter().filter_map(|exit| exit.map_or(Some(Scope::default()), |next| ahead[next].clone()));
        let mut merge = ScopeMerge::default();
        beyond.for_each(|path| merge.add(&path));
        ahead[node] = merge.into_scope();
        if let (Some(bound), Some(slot)) = (&mut ahead[node], operation.binds.filter(|slot| collected.contains(slot))) {
            bound.bind(slot, Typed::ANY);
        }
    }
}

fn collects_nothing(name: &str) -> Finding {
    Finding::new(
        "E_BUTLER_MAP_COLLECTS_NOTHING",
        format!("a round of this `map` can end without binding {}", quote(name)),
        "The list has one value for each item, so the run would fail on that round.",
        format!("Bind {} on every path through the body, or use `foreach`.", quote(name)),
    )
}
