//! Lint: walks the graph once, taking every branch as possible, and types each expression against what is bound there.

pub(crate) mod assignees;
mod collect;
mod scope;
mod types;

use super::{
    expression::{Expr, Form, Root},
    parser::is_word_character,
    program::{Action, Field, Operation, Place, Program, Remark},
    records::{self, Readable, Type},
    value::Value,
};
use butler_ast::{Finding, wording::quote};
use foldhash::HashSet;
use scope::{Height, Scope};
use std::{collections::BTreeSet, ops::Range};
use types::{Typed, Typing, Wanted};

pub(super) fn lint(program: &Program, remarks: &mut Vec<Remark>) {
    let (reachable, in_loop) = reach(program);
    remarks.retain(|remark| reachable[remark.node] || remark.finding.code == "E_BUTLER_EXPR_SYNTAX");
    warn_of_unreachable(program, &reachable, remarks);
    collect::check(program, &reachable, remarks);

    let (height, shifting) = (Height::for_slots(program.slots.names.len()), shifting_slots(program, &in_loop));
    let mut scopes: Vec<Option<Scope>> = vec![None; program.operations.len()];
    scopes[program.butler.entry()] = Some(Scope::default());
    let mut tested = HashSet::default();
    for &node in program.butler.order() {
        let Some(mut scope) = scopes[node].take() else { continue };
        let operation = &program.operations[node];
        let result = Typing { program, node, scope: &scope, height, tested: &mut tested, remarks }.operation(operation);
        let bind = |scope: &mut Scope, slot: usize, typed| {
            scope.bind(slot, height, if shifting[slot] { Typed::ANY } else { typed })
        };
        let mut body_scope = None;
        if let Action::Loop(repeat) = &operation.action {
            bind(body_scope.insert(scope.clone()), repeat.item, result);
        }
        if let Some(slot) = operation.binds {
            bind(&mut scope, slot, if body_scope.is_some() { Type::List(&Type::Any).into() } else { result });
        }
        for edge in program.butler.edges(node) {
            let handed = body_scope.as_ref().filter(|_| edge.repeats.is_some()).unwrap_or(&scope);
            scopes[edge.to] = Some(scopes[edge.to].as_ref().map_or_else(|| handed.clone(), |known| known.meet(handed)));
        }
    }
}

impl<'p> Typing<'_, 'p> {
    /// The type of what the node binds or, for a loop, of its items.
    fn operation(&mut self, operation: &'p Operation) -> Typed {
        let mut result = Typed::ANY;
        for (field, wanted) in fields(operation) {
            result = self.field(field, wanted);
        }
        match (&operation.action, result.holds) {
            (Action::Loop(_), Type::List(item)) => (*item).into(),
            (Action::Loop(_), _) => Typed::ANY,
            (Action::Lookup(entity, _), _) => Type::of_entity(*entity).into(),
            (Action::Draft(..), _) => records::Draft::TYPE.into(),
            _ => result,
        }
    }
}

/// Which nodes a run can enter, and which it can enter inside a loop.
fn reach(program: &Program) -> (Vec<bool>, Vec<bool>) {
    let (mut reachable, mut in_loop) = (vec![false; program.operations.len()], vec![false; program.operations.len()]);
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
fn shifting_slots(program: &Program, in_loop: &[bool]) -> Vec<bool> {
    let (mut binders, mut bound_in_loop) = (vec![0; program.slots.names.len()], vec![false; program.slots.names.len()]);
    for (operation, in_loop) in program.operations.iter().zip(in_loop) {
        let slot = if let Action::Loop(repeat) = &operation.action { Some(repeat.item) } else { operation.binds };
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

/// The `org` keys that the program reads with no fallback, and so fails without.
pub(crate) fn required_org_keys(program: &Program) -> BTreeSet<&str> {
    fn gather<'p>(text: &'p str, expr: &Expr, keys: &mut BTreeSet<&'p str>) {
        match &expr.form {
            Form::Path(path) if matches!(path.root, Root::Org) => {
                keys.extend(path.fields.first().map(|first| &text[first.start..expr.span.end]));
            }
            Form::FirstPresent(choices) => choices.last().into_iter().for_each(|last| gather(text, last, keys)),
            _ => expr.children().iter().for_each(|child| gather(text, child, keys)),
        }
    }
    let (mut keys, (reachable, _)) = (Default::default(), reach(program));
    for (operation, _) in program.operations.iter().zip(reachable).filter(|(_, reachable)| *reachable) {
        for (field, _) in fields(operation) {
            gather(&field.text, &field.expr, &mut keys);
        }
    }
    keys
}

/// A node's expressions, each with what it must give.
fn fields(operation: &Operation) -> Vec<(&Field, Wanted)> {
    match &operation.action {
        Action::Join | Action::Wait(_) | Action::Stop(_) => Vec::new(),
        Action::Guard { when, .. } => vec![(when, Wanted::Condition)],
        Action::Switch { on, .. } => vec![(on, Wanted::Text)],
        Action::Loop(repeat) => vec![(&repeat.over, Wanted::List)],
        Action::Transform(value) | Action::Validate(value, _) => vec![(value, Wanted::Anything)],
        Action::Lookup(_, id) | Action::Close(id) => vec![(id, Wanted::Text)],
        Action::Assign(fields) => vec![(&fields[0], Wanted::Text), (&fields[1], Wanted::Assignee)],
        Action::Draft(fields, parent) => fields.iter().chain(parent).map(|field| (field, Wanted::Text)).collect(),
        Action::Propose(draft) => vec![(draft, Wanted::Draft)],
    }
}

/// The first path that was meant as a hole: the whole of a template, or in the braces of another template language.
fn forgotten_hole(field: &Field) -> Option<Range<usize>> {
    let is_path = |text: &str| {
        text.split_once('.').is_some_and(|(root, rest)| {
            types::ROOTS.contains(&root) && !rest.is_empty() && rest.chars().all(|c| is_word_character(c) || c == '.')
        })
    };
    let text = &field.text;
    if matches!(&field.expr.form, Form::Literal(Value::Text(whole)) if **whole == **text && is_path(whole.trim())) {
        return Some(0..text.len());
    }
    text.match_indices('{').filter(|(brace, _)| !text[..*brace].ends_with('$')).find_map(|(brace, _)| {
        let end = brace + 1 + text[brace + 1..].find(['{', '}'])?;
        (text[end..].starts_with('}') && is_path(text[brace + 1..end].trim())).then_some(brace + 1..end)
    })
}
