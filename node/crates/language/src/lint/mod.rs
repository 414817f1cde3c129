//! Lint: walks the graph once, taking every branch as possible, and types each expression against what is bound there.

pub mod assignees;
mod cases;
mod collect;
mod operations;
mod paths;
pub mod reads;
mod scope;
pub mod spot;
mod typed;
mod types;

use crate::{
    program::{Field, Instruction, Operation, Program},
    promise::{Formulas, outcome_fields},
    records::Type,
    remark::{Place, Remark},
    slots::Slots,
    vocabulary::Vocabulary,
};
use budgets::ENGINE_MAX_WAITS_PER_RUN;
use butler_ast::{Finding, Step, host::Gives, v2::Event, wording::quote};
use foldhash::HashSet;
use scope::{Scope, ScopeMerge};
use typed::Typed;
use types::{Typing, Wanted};

/// Gives what each name holds, and whether it may be null, wherever it is bound.
pub(crate) fn lint(program: &Program, remarks: &mut Vec<Remark>) -> Vec<Option<(Type, bool)>> {
    let mut bound: Vec<Option<Typed>> = vec![None; program.slots.names.len()];
    let (reachable, in_loop) = reach(program);
    remarks.retain(|remark| reachable[remark.node] || remark.finding.code == "E_BUTLER_EXPR_SYNTAX");
    warn_of_unreachable(program, &reachable, remarks);
    warn_of_many_waits(program, &in_loop, remarks);
    collect::check(program, &reachable, remarks);

    let is_rebound = slots_rebound_in_loops(program, &in_loop);
    let mut scopes: Vec<ScopeMerge> = vec![ScopeMerge::default(); program.operations.len()];
    scopes[program.butler.entry()].add(&Scope::default());
    let mut tested = HashSet::default();
    let slots = &program.slots;
    let vocabulary = program.vocabulary;
    let triggers = &program.butler.trigger().events[..];
    if let Some(when) = &program.when {
        let node = program.butler.entry();
        let scope = &Scope::default();
        Typing { slots, vocabulary, triggers, node, scope, it: None, tested: &mut tested, remarks }
            .field(when, Wanted::Condition);
    }
    for &node in program.butler.order() {
        let Some(mut scope) = std::mem::take(&mut scopes[node]).into_scope() else { continue };
        let operation = &program.operations[node];
        let result =
            Typing { slots, vocabulary, triggers, node, scope: &scope, it: None, tested: &mut tested, remarks }
                .operation(operation);
        let mut bind = |scope: &mut Scope, slot: usize, typed| {
            let typed = if is_rebound[slot] { Typed::ANY } else { typed };
            bound[slot] = Some(bound[slot].map_or(typed, |earlier| earlier.or(typed)));
            scope.bind(slot, typed);
        };
        let mut body_scope = None;
        if let Instruction::Loop(repeat) = &operation.instruction {
            bind(body_scope.insert(scope.clone()), repeat.item, result);
        }
        if let Some(slot) = operation.binds {
            bind(&mut scope, slot, if body_scope.is_some() { Type::List(&Type::Any).into() } else { result });
        }
        for edge in program.butler.edges(node) {
            let handed = body_scope.as_ref().filter(|_| edge.repeats.is_some()).unwrap_or(&scope);
            scopes[edge.to].add(handed);
        }
    }
    bound.into_iter().map(|typed| typed.map(|typed| (typed.holds, typed.nullable))).collect()
}

/// Lints the texts of a Template, in which the first `params` slots are bound.
pub(crate) fn lint_template(texts: &[&Field], slots: &Slots, params: usize, remarks: &mut Vec<Remark>) {
    let mut scope = Scope::default();
    let tested = &mut HashSet::default();
    (0..params).for_each(|slot| scope.bind(slot, Typed::ANY));
    let mut typing = Typing {
        slots,
        vocabulary: Vocabulary::Template,
        triggers: &[],
        node: 0,
        scope: &scope,
        it: None,
        tested,
        remarks,
    };
    texts.iter().for_each(|text| _ = typing.field(text, Wanted::Text));
}

/// Lints a Promise, whose first slots are the fields of `outcome`. Only its claim may read those.
pub(crate) fn lint_promise(formulas: &Formulas, trigger: Event, slots: &Slots, remarks: &mut Vec<Remark>) {
    let mut with_outcome = Scope::default();
    for (slot, field) in outcome_fields().iter().enumerate() {
        with_outcome.bind(slot, Typed { holds: field.holds, nullable: field.nullable });
    }
    let tested = &mut HashSet::default();
    let (vocabulary, triggers) = (Vocabulary::Promise, &[trigger][..]);
    for (formula, scope) in [(&formulas.when, &Scope::default()), (&formulas.claim, &with_outcome)] {
        Typing { slots, vocabulary, triggers, node: 0, scope, it: None, tested, remarks }
            .field(formula, Wanted::Condition);
    }
}

impl<'p> Typing<'_, 'p> {
    /// The type of what the node binds or, for a loop, of its items.
    fn operation(&mut self, operation: &'p Operation) -> Typed {
        let mut result = Typed::ANY;
        for (field, wanted) in fields(operation) {
            result = self.field(field, wanted);
        }
        let is_v1 = self.vocabulary == Vocabulary::V1;
        if let (Instruction::Switch { on, cases }, false) = (&operation.instruction, is_v1) {
            self.warn_of_dead_cases(on, result.holds, cases);
            self.note_fallbacks(on, &on.expr);
        }
        match (&operation.instruction, result.holds) {
            (Instruction::Loop(_), Type::List(item)) => (*item).into(),
            (Instruction::Loop(_), _) => Typed::ANY,
            (Instruction::Effect(effect), _) => effect.result.map_or(Typed::ANY, |bound| Typed {
                holds: Type::of_result(bound, is_v1),
                nullable: effect.is_optional,
            }),
            _ => result,
        }
    }
}

/// Which nodes a run can enter, and which it can enter inside a loop.
pub(crate) fn reach(program: &Program) -> (Vec<bool>, Vec<bool>) {
    let mut reachable = vec![false; program.operations.len()];
    let mut in_loop = vec![false; program.operations.len()];
    reachable[program.butler.entry()] = true;
    for &node in program.butler.order() {
        for edge in program.butler.edges(node) {
            reachable[edge.to] |= reachable[node];
            in_loop[edge.to] |= reachable[node] && (in_loop[node] || edge.repeats.is_some());
        }
    }
    (reachable, in_loop)
}

/// Names that a loop rebinds. One pass cannot know their type, and a wrong guess would refuse a good Butler.
fn slots_rebound_in_loops(program: &Program, in_loop: &[bool]) -> Vec<bool> {
    let mut binders = vec![0; program.slots.names.len()];
    let mut bound_in_loop = vec![false; program.slots.names.len()];
    for (operation, in_loop) in program.operations.iter().zip(in_loop) {
        let slot =
            if let Instruction::Loop(repeat) = &operation.instruction { Some(repeat.item) } else { operation.binds };
        if let Some(slot) = slot {
            binders[slot] += 1;
            bound_in_loop[slot] |= in_loop;
        }
    }
    binders.into_iter().zip(bound_in_loop).map(|(binders, in_loop)| binders > 1 && in_loop).collect()
}

fn warn_of_unreachable(program: &Program, reachable: &[bool], remarks: &mut Vec<Remark>) {
    for (node, _) in reachable.iter().enumerate().filter(|(_, reachable)| !**reachable) {
        let finding = Finding::new(
            "W_BUTLER_UNREACHABLE",
            format!("no path leads to {}", quote(&program.butler.nodes()[node].id)),
            "It never runs, and is still paid for. Nodes follow edges, not the order they are written in.",
            "Name it in another node's `next`, or remove it.",
        );
        remarks.push(Remark { finding, node, place: Place::Value("id") });
    }
}

/// A wait has no price, so the cost limit does not bound how many a loop can make.
fn warn_of_many_waits(program: &Program, in_loop: &[bool], remarks: &mut Vec<Remark>) {
    let is_wait =
        |node: &usize| matches!(program.butler.nodes()[*node].step, Step::Wait { .. } | Step::WaitUntil { .. });
    let waits: Vec<_> = (0..program.operations.len()).filter(is_wait).collect();
    if !waits.iter().any(|&node| in_loop[node]) {
        return;
    }
    let bill = program.butler.bill();
    let times = |node: &usize| bill.nodes[*node].times;
    let most = waits.iter().map(times).fold(0, u64::saturating_add);
    if let Some(node) = waits.into_iter().max_by_key(times).filter(|_| most > ENGINE_MAX_WAITS_PER_RUN.value()) {
        let finding = Finding::new(
            "W_BUTLER_MANY_WAITS",
            format!("a run could wait {most} times, over {ENGINE_MAX_WAITS_PER_RUN}"),
            "Each wait is kept in the run's journal, so a run is refused once it has made that many.",
            "Wait longer and less often, or lower `maxItems`.",
        );
        remarks.push(Remark { finding, node, place: Place::Value("id") });
    }
}

/// A node's expressions, each with what it must give.
fn fields(operation: &Operation) -> Vec<(&Field, Wanted)> {
    match &operation.instruction {
        Instruction::Join | Instruction::Wait { .. } | Instruction::Stop { .. } => Vec::new(),
        Instruction::Guard { when, .. } => vec![(when, Wanted::Condition)],
        Instruction::Switch { on, .. } => vec![(on, Wanted::Text)],
        Instruction::Loop(repeat) => vec![(&repeat.over, Wanted::List)],
        Instruction::Transform(value) | Instruction::Validate(value, _) => vec![(value, Wanted::Anything)],
        Instruction::Effect(effect) => effect.fields.iter().map(|(field, gives, _)| (field, wanted(*gives))).collect(),
    }
}

fn wanted(gives: Gives) -> Wanted {
    match gives {
        Gives::Text => Wanted::Text,
        Gives::People => Wanted::Assignee,
        Gives::Draft => Wanted::Draft,
        Gives::Names => Wanted::Names,
        Gives::TextOrNull => Wanted::TextOrNull,
        Gives::Anything => Wanted::Anything,
    }
}
