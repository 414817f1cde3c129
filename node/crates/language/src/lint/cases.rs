//! The cases of a `switch` that can never match, and comparisons with text that is always in lower case.

use super::types::Typing;
use crate::{
    expression::{Expr, Form, Operator, Root},
    functions::Function,
    program::Field,
    records::Type,
    remark::{Place, Remark},
    value::Value,
    vocabulary::Vocabulary,
};
use butler_ast::{
    Case, Finding,
    wording::{did_you_mean, list, quote},
};

/// How the paths end that give an address or a label, or a list of them.
const IN_LOWER_CASE: [&str; 6] = ["event.label", ".labels", "event.from", "event.to", "event.cc", "event.delivered_to"];

fn is_in_lower_case(field: &Field, expr: &Expr) -> bool {
    match &expr.form {
        Form::Call(function, ..) => matches!(function, Function::Lower | Function::Domain),
        Form::Path(path) => {
            !matches!(path.root, Root::Org)
                && IN_LOWER_CASE.iter().any(|ending| field.text[expr.span.clone()].ends_with(ending))
        }
        _ => false,
    }
}

impl Typing<'_, '_> {
    pub(super) fn warn_of_capitals(&mut self, field: &Field, operator: Operator, [left, right]: &[Expr; 2]) {
        let is_exact = matches!(operator, Operator::Equal | Operator::NotEqual | Operator::Contains | Operator::In);
        if !is_exact || self.vocabulary == Vocabulary::V1 {
            return;
        }
        for (_, other) in [(left, right), (right, left)].into_iter().filter(|(side, _)| is_in_lower_case(field, side)) {
            for member in if let Form::List(members) = &other.form { members } else { std::slice::from_ref(other) } {
                if let Form::Literal(Value::Text(text)) = &member.form
                    && text.to_lowercase() != **text
                {
                    let what = format!("this value is never {}", quote(text));
                    self.report(
                        field,
                        &member.span,
                        Finding::new(
                            "W_BUTLER_NEVER_EQUAL",
                            what,
                            "It is always in lower case.",
                            "Write it in lower case.",
                        ),
                    );
                }
            }
        }
    }

    pub(super) fn warn_of_dead_cases(&mut self, on: &Field, holds: Type, cases: &[Case]) {
        for (place, case) in cases.iter().enumerate() {
            let Some(fix) = why_never(on, holds, &case.equals) else { continue };
            let what = format!("this value is never {}", quote(&case.equals));
            let finding = Finding::new("W_BUTLER_NEVER_EQUAL", what, "The case is never taken.", fix);
            let place = Place::Key(vec!["cases".into(), place.to_string(), "equals".into()]);
            self.remarks.push(Remark { finding, node: self.node, place });
        }
    }
}

fn why_never(on: &Field, holds: Type, text: &str) -> Option<String> {
    let among = |words: &[&'static str]| {
        let words = || words.iter().copied();
        words()
            .all(|word| word != text)
            .then(|| format!("{}It is one of {}.", did_you_mean(text, words()), list(words())))
    };
    // A fallback may be spelt any way.
    let function = if let Form::Call(function, ..) = on.expr.form { Some(function) } else { None };
    match (holds, function) {
        (Type::Word(words), _) => among(words),
        (Type::Bool, _) => among(&["true", "false"]),
        (Type::Integer, _) if text.parse::<i64>().ok().is_none_or(|number| number.to_string() != text) => {
            Some("It is an integer, in plain digits.".into())
        }
        _ if is_in_lower_case(on, &on.expr) && text.to_lowercase() != text => Some("It is in lower case.".into()),
        (_, Some(Function::Upper)) if text.to_uppercase() != text => Some("It is in upper case.".into()),
        _ => None,
    }
}
