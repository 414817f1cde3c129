//! Finds the conditions in a formula. A part is taken for a condition only if writing that gives the same part back.

use super::{Condition, Conditions, Operand, Row, SUBJECTS, catalogue::FORMULA};
use crate::values;
use budgets::CONSOLE_MAX_FORM_ROWS;
use mailda_language::{
    expression::{Expr, Form},
    parser::{self, is_word_character},
};

const FIELDS: &str = "event.case.fields.";

impl Conditions {
    /// What no other condition can say becomes one that is a formula. `None` if it does not parse, or is too long.
    pub(crate) fn of_formula(text: Option<&str>) -> Option<Self> {
        text.map_or(Some(Self::default()), |text| Self::of_expr(text, &parser::formula(text)?, false))
    }

    fn of_expr(text: &str, expr: &Expr, is_a_group: bool) -> Option<Self> {
        let parts = if is_a_chain(expr) { expr.children() } else { std::slice::from_ref(expr) };
        let row = |part: &Expr| match Condition::of_expr(text, part) {
            Some(condition) => Some(Row::One(condition)),
            None if is_a_chain(part) && !is_a_group => Self::of_expr(text, part, true).map(Row::Group),
            None => Some(Row::One(Condition::of_any_formula(text, part)?)),
        };
        if parts.len() > CONSOLE_MAX_FORM_ROWS.size() {
            return None;
        }
        Some(Self { is_any: matches!(expr.form, Form::Any(_)), rows: parts.iter().map(row).collect::<Option<_>>()? })
    }
}

fn is_a_chain(expr: &Expr) -> bool {
    matches!(expr.form, Form::All(_) | Form::Any(_))
}

/// What is inside a `not`, and whether there was one. `a not in b` is one test, with no part of its own inside.
fn without_not(expr: &Expr) -> (&Expr, bool) {
    match &expr.form {
        Form::Not(inner) if inner.span != expr.span => (inner, true),
        _ => (expr, false),
    }
}

/// The last literal, or list of literals, that is written in it. Each pattern has its value there.
fn last_literal(expr: &Expr) -> Option<Vec<String>> {
    values::of_literal(expr).or_else(|| expr.children().iter().rev().find_map(last_literal))
}

/// With the white space and the sort of quote left out of account, except inside its texts.
fn spelling(formula: &str) -> String {
    let mut spelt = String::new();
    let mut open_quote = None;
    for character in formula.chars() {
        match (open_quote, character) {
            (Some(quote), _) if quote != character => spelt.push(character),
            (_, '"' | '\'') => {
                open_quote = open_quote.xor(Some(character));
                spelt.push('\0');
            }
            _ => spelt.extend((!character.is_whitespace()).then_some(character)),
        }
    }
    spelt
}

impl Condition {
    /// `None` unless it is one that the catalogue has words for.
    pub(crate) fn of_expr(text: &str, expr: &Expr) -> Option<Self> {
        let (bare, has_not) = without_not(expr);
        let written = text.get(bare.span.clone())?;
        let wanted = spelling(written);
        let items = last_literal(bare).unwrap_or_default();
        let after_fields = written.split_once(FIELDS).map_or("", |(_, rest)| rest);
        let field = after_fields.split(|character| !is_word_character(character)).next().unwrap_or_default();
        let tests = SUBJECTS.iter().flat_map(|subject| subject.tests.iter().map(move |test| (subject, test)));
        let mut candidates = tests.filter(|(subject, _)| subject.key != FORMULA).map(|(subject, test)| {
            let value = match test.operand {
                Operand::Nothing => String::new(),
                Operand::Words(_) | Operand::Addresses | Operand::Domains => values::typed(&items),
                _ => items.concat(),
            };
            Self { subject, test, is_opposite: has_not != test.is_inverted, field: field.into(), value }
        });
        candidates.find(|condition| condition.bare_formula().is_ok_and(|formula| spelling(&formula) == wanted))
    }

    fn of_any_formula(text: &str, expr: &Expr) -> Option<Self> {
        let (bare, is_opposite) = without_not(expr);
        Some(Self { is_opposite, ..Self::new(FORMULA, "", text.get(bare.span.clone())?)? })
    }
}
