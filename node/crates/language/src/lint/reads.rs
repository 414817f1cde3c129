//! What a program reads that other documents must supply: `org` values, and the fields of its case.

use super::{reach, spot::Spot};
use crate::{
    expression::{Expr, Form, Operator, Root},
    program::{Field, Instruction, Program},
    value::Value,
};
use butler_ast::Step;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

/// Each expression that a run can reach, after its node.
fn expressions(program: &Program) -> impl Iterator<Item = (usize, &Field)> {
    let (reachable, _) = reach(program);
    let operations = program.operations.iter().enumerate().filter(move |(node, _)| reachable[*node]);
    let in_nodes = operations.flat_map(|(node, operation)| operation.fields().into_iter().map(move |it| (node, it)));
    program.when.iter().map(|when| (program.butler.entry(), when)).chain(in_nodes)
}

/// The `org` keys that the program reads with no fallback, and so fails without. Each has its first use.
pub fn required_org_keys(program: &Program) -> BTreeMap<String, Spot> {
    fn gather(node: usize, field: &Field, expr: &Expr, keys: &mut BTreeMap<String, Spot>) {
        match &expr.form {
            Form::Path(path) if matches!(path.root, Root::Org) => {
                if let Some(key) = org_key(&field.text, expr) {
                    keys.entry(key).or_insert_with(|| Spot::within(node, field, &expr.span));
                }
            }
            Form::FirstPresent(choices) => choices.last().into_iter().for_each(|last| gather(node, field, last, keys)),
            _ => expr.children().iter().for_each(|child| gather(node, field, child, keys)),
        }
    }
    let mut keys = BTreeMap::new();
    expressions(program).for_each(|(node, field)| gather(node, field, &field.expr, &mut keys));
    keys
}

/// The `org` keys that the program compares with null, which shows that its author expects them to be empty at times.
pub fn org_keys_tested_for_null(program: &Program) -> BTreeSet<String> {
    fn gather(field: &Field, expr: &Expr, keys: &mut BTreeSet<String>) {
        if let Form::Compare(Operator::Equal | Operator::NotEqual, sides) = &expr.form
            && sides.iter().any(|side| matches!(side.form, Form::Literal(Value::Null)))
        {
            keys.extend(sides.iter().filter_map(|side| org_key(&field.text, side)));
        }
        expr.children().iter().for_each(|child| gather(field, child, keys));
    }
    let mut keys = BTreeSet::new();
    expressions(program).for_each(|(_, field)| gather(field, &field.expr, &mut keys));
    keys
}

/// The dotted key, if `expr` is a path under `org`.
pub(super) fn org_key(text: &str, expr: &Expr) -> Option<String> {
    let Form::Path(path) = &expr.form else { return None };
    let first = path.fields.first().filter(|_| matches!(path.root, Root::Org))?;
    Some(text[first.start..expr.span.end].into())
}

/// A field of the run's own case that is read, or a text that the field is compared with.
pub struct FieldRead {
    pub name: String,
    pub compared_with: Option<String>,
    pub spot: Spot,
}

pub fn case_fields(program: &Program) -> Vec<FieldRead> {
    let mut finder = FieldFinder { own_case: slots_of_own_case(program), found: Vec::new() };
    for (node, field) in expressions(program) {
        finder.visit(&|bytes| Spot::within(node, field, bytes), field, &field.expr);
        if let Instruction::Switch { on, cases } = &program.operations[node].instruction
            && std::ptr::eq(on, field)
        {
            for (place, case) in cases.iter().enumerate() {
                let spot = Spot::in_node(node, ["cases", &place.to_string(), "equals"]);
                finder.add(on, &on.expr, Some(&case.equals), spot);
            }
        }
    }
    finder.found
}

/// Likewise for the texts of a Template, which are in no node.
pub(crate) fn case_fields_of_template(texts: &[&Field]) -> Vec<FieldRead> {
    let mut finder = FieldFinder { own_case: BTreeMap::new(), found: Vec::new() };
    texts.iter().for_each(|text| finder.visit(&|bytes| Spot::in_template(text, bytes), text, &text.expr));
    finder.found
}

/// Whether each name is bound only by looking up the run's own case. Another case may have another mailbox's fields.
fn slots_of_own_case(program: &Program) -> BTreeMap<usize, bool> {
    let names_own_case = |field: &&Field| field.text.get(field.expr.span.clone()) == Some("event.case_id");
    program.slots_bound_only_by(|operation, step| {
        matches!(step, Step::Lookup { .. }) && operation.fields().iter().any(names_own_case)
    })
}

struct FieldFinder {
    own_case: BTreeMap<usize, bool>,
    found: Vec<FieldRead>,
}

impl FieldFinder {
    fn visit(&mut self, spot_of: &dyn Fn(&Range<usize>) -> Spot, field: &Field, expr: &Expr) {
        if self.field_named(field, expr).is_some() {
            self.add(field, expr, None, spot_of(&expr.span));
        }
        if let Form::Compare(Operator::Equal | Operator::NotEqual | Operator::In, sides) = &expr.form {
            let [left, right] = &**sides;
            for (side, other) in [(left, right), (right, left)] {
                for member in if let Form::List(members) = &other.form { members } else { std::slice::from_ref(other) }
                {
                    if let Form::Literal(Value::Text(text)) = &member.form {
                        self.add(field, side, Some(text), spot_of(&member.span));
                    }
                }
            }
        }
        expr.children().iter().for_each(|child| self.visit(spot_of, field, child));
    }

    /// Adds nothing unless `expr` reads a field, perhaps with a fallback that is not the text compared.
    fn add(&mut self, field: &Field, mut expr: &Expr, compared_with: Option<&str>, spot: Spot) {
        if let Form::FirstPresent(choices) = &expr.form
            && let [first, Expr { form: Form::Literal(Value::Text(fallback)), .. }] = &choices[..]
            && compared_with != Some(&**fallback)
        {
            expr = first;
        }
        if let Some(name) = self.field_named(field, expr) {
            self.found.push(FieldRead { name, compared_with: compared_with.map(String::from), spot });
        }
    }

    /// The name of the field that `expr` reads. The parser makes an index of `fields.name` too.
    fn field_named(&self, field: &Field, expr: &Expr) -> Option<String> {
        let Form::Index(parts) = &expr.form else { return None };
        let [fields, Expr { form: Form::Literal(Value::Text(name)), .. }] = &parts[..] else { return None };
        (self.below_own_case(field, fields)? == ["fields"]).then(|| name.to_string())
    }

    /// The rest of a path that leads through the run's own case.
    fn below_own_case<'f>(&self, field: &'f Field, expr: &Expr) -> Option<Vec<&'f str>> {
        let Form::Path(path) = &expr.form else { return None };
        let mut names = path.fields.iter().map(|name| &field.text[name.clone()]);
        let is_own_case = match path.root {
            Root::Event => names.next() == Some("case"),
            Root::Step { slot, .. } => self.own_case.get(&slot) == Some(&true),
            _ => false,
        };
        is_own_case.then(|| names.collect())
    }
}
