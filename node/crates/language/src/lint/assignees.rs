//! The people that a program gives its cases to, where that is known before any mail arrives.

use super::reach;
use crate::{
    expression::{Expr, Form, Root},
    program::{Instruction, Operation, Program},
    value::Value,
};
use butler_ast::host::{FieldUse, Gives, Picks};
use std::collections::BTreeSet;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Assignee {
    Named(String),
    /// Whoever the `org` value with this dotted key names.
    OrgKey(String),
}

/// Those among whom one node chooses.
pub type Assignment = Vec<Assignee>;

/// The assignments of a run's own case that name only literals and `org` values.
pub fn known_in_advance(program: &Program) -> BTreeSet<Assignment> {
    let (reachable, _) = reach(program);
    let operations = program.operations.iter().zip(reachable).filter(|(_, reachable)| *reachable);
    let assignment = |operation: &Operation| {
        let Instruction::Effect(effect) = &operation.instruction else { return None };
        let (people, ..) = effect.fields.iter().find(|(_, gives, _)| *gives == Gives::People)?;
        let (case, ..) = effect.fields.iter().find(|(.., field_use)| *field_use == FieldUse::Choice(Picks::Case))?;
        // Any other case may be in another mailbox, which has other members.
        let is_own_case = case.text.get(case.expr.span.clone()) == Some("event.case_id");
        assignees(&people.text, &people.expr).filter(|_| is_own_case)
    };
    operations.filter_map(|(operation, _)| assignment(operation)).collect()
}

fn assignees(text: &str, expr: &Expr) -> Option<Assignment> {
    let members = if let Form::List(members) = &expr.form { &members[..] } else { std::slice::from_ref(expr) };
    members.iter().map(|member| assignee(text, member)).collect()
}

fn assignee(text: &str, expr: &Expr) -> Option<Assignee> {
    if let Form::Literal(Value::Text(name)) = &expr.form {
        Some(Assignee::Named(name.to_string()))
    } else if let Form::Path(path) = &expr.form
        && matches!(path.root, Root::Org)
    {
        Some(Assignee::OrgKey(text[path.fields.first()?.start..expr.span.end].into()))
    } else {
        None
    }
}
