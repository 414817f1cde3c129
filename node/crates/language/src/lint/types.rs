//! Types one expression, and reports what would fail or surprise at run time.

use super::{scope::Scope, typed::Typed};
use crate::{
    expression::{Expr, Form, Operator, Path, Root},
    parser::is_word_character,
    program::Field,
    records,
    records::{Readable, Type},
    remark::Remark,
    slots::Slots,
    value::Value,
    vocabulary::Vocabulary,
};
use butler_ast::{
    Finding,
    wording::{did_you_mean, excerpt, list, quote},
};
use foldhash::HashSet;
use std::ops::Range;

/// What a field must give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    Anything,
    Condition,
    Text,
    List,
    Assignee,
    Draft,
    Names,
    TextOrNull,
}

pub(super) struct Typing<'a, 'p> {
    pub(super) slots: &'p Slots,
    pub(super) vocabulary: Vocabulary,
    /// `None` in a Template, which any Butler may fill in.
    pub(super) triggers: &'p [butler_ast::v2::Event],
    /// The type of `it`, where there is one.
    pub(super) it: Option<Typed>,
    pub(super) node: usize,
    pub(super) scope: &'a Scope,
    /// Paths that an earlier condition looked at, whose author has evidently thought about null.
    pub(super) tested: &'a mut HashSet<&'p str>,
    pub(super) remarks: &'a mut Vec<Remark>,
}

impl<'p> Typing<'_, 'p> {
    pub(super) fn field(&mut self, field: &'p Field, wanted: Wanted) -> Typed {
        if let Some(span) = forgotten_hole(field, self.vocabulary.roots()) {
            let path = field.text[span.clone()].trim();
            let what = format!("{} is literal text here", quote(path));
            let fix = format!("Write `${{{}}}`.", excerpt(path));
            self.report(
                field,
                &span,
                Finding::new("W_BUTLER_LITERAL_PATH", what, "A template evaluates only what is inside `${…}`.", fix),
            );
        }
        match wanted {
            Wanted::Condition => self.condition(field, &field.expr),
            _ => self.require(field, &field.expr, wanted),
        }
    }

    pub(super) fn report(&mut self, field: &Field, span: &Range<usize>, finding: Finding) {
        self.remarks.push(Remark { finding, node: self.node, place: field.place(span) });
    }

    pub(super) fn mistyped(&mut self, field: &Field, expr: &Expr, fault: &str, fix: &str) {
        let what = format!("{} {fault}", quote(written(field, expr)));
        self.report(
            field,
            &expr.span,
            Finding::new("E_BUTLER_EXPR_TYPE", what, "Nothing is coerced, so this could never work as written.", fix),
        );
    }

    pub(super) fn require(&mut self, field: &'p Field, expr: &Expr, wanted: Wanted) -> Typed {
        let typed = self.expr(field, expr, false);
        let is_scalar = !matches!(typed.holds, Type::List(_) | Type::Map | Type::Record(_));
        let (fits, needed, fix) = match wanted {
            Wanted::Anything | Wanted::Condition => return typed,
            Wanted::Text | Wanted::TextOrNull => (is_scalar, "text", "Loop over a list, or name a field of an object."),
            Wanted::List => (
                matches!(typed.holds, Type::List(_) | Type::Any),
                "a list",
                "Give exactly one hole that holds a list, such as `${event.to}`.",
            ),
            Wanted::Assignee => {
                (!matches!(typed.holds, Type::Map | Type::Record(_)), "an address or a list", "Name a field of it.")
            }
            Wanted::Names => (
                !matches!(typed.holds, Type::Map | Type::Record(_) | Type::List(Type::Record(_))),
                "a name or a list of names",
                "Name a field of it.",
            ),
            Wanted::Draft => (
                is_scalar || typed.holds == records::Draft::TYPE,
                "a draft or its id",
                "Give what a `draft` node bound.",
            ),
        };
        if !fits {
            self.mistyped(field, expr, &format!("is {}, where {needed} is needed", typed.holds.name()), fix);
        } else if !matches!(wanted, Wanted::Names | Wanted::TextOrNull) {
            self.warn_of_null(field, expr, typed);
        }
        typed
    }

    pub(super) fn warn_of_null(&mut self, field: &Field, expr: &Expr, typed: Typed) {
        let text = written(field, expr);
        if typed.nullable && !self.tested.contains(text) {
            let fix = format!("Give it a fallback, as in `{} ?? …`, or test it in a `guard` first.", excerpt(text));
            self.report(
                field,
                &expr.span,
                Finding::new(
                    "W_BUTLER_MAYBE_NULL",
                    format!("{} can be null", quote(text)),
                    "When it is, the run fails here.",
                    fix,
                ),
            );
        }
    }

    pub(super) fn condition(&mut self, field: &'p Field, expr: &Expr) -> Typed {
        if let Form::Path(_) | Form::Index(_) | Form::Call(..) = expr.form {
            self.tested.insert(written(field, expr));
        }
        let typed = self.expr(field, expr, false);
        self.note_fallbacks(field, expr);
        typed
    }

    /// A test of `steps.order.status ?? false` allows for a null `steps.order`, as a test of that itself would.
    pub(super) fn note_fallbacks(&mut self, field: &'p Field, test: &Expr) {
        let Form::FirstPresent(choices) = &test.form else { return };
        for choice in choices.iter().rev().skip(1) {
            let base = if let Form::Index(parts) = &choice.form { &parts[0] } else { choice };
            if let Form::Path(Path { root: Root::Step { name, .. }, .. }) = &base.form {
                self.tested.insert(&field.text[base.span.start..name.end]);
            }
        }
    }

    /// `forgiven` is true on the left of a `??`.
    pub(super) fn expr(&mut self, field: &'p Field, expr: &Expr, forgiven: bool) -> Typed {
        if let Form::Compare(operator, sides) = &expr.form {
            self.warn_of_capitals(field, *operator, sides);
        }
        match &expr.form {
            Form::Broken => Typed::ANY,
            Form::Literal(Value::Bool(_)) => Type::Bool.into(),
            Form::Literal(Value::Integer(_)) => Type::Integer.into(),
            Form::Literal(Value::Text(_)) => Type::Text.into(),
            Form::Literal(_) => Typed { holds: Type::Any, nullable: true },
            Form::Path(path) => self.path(field, expr, path, forgiven).unwrap_or(Typed::ANY),
            Form::List(members) => match members
                .iter()
                .map(|member| self.expr(field, member, false))
                .reduce(Typed::or)
                .map(|typed| typed.holds)
            {
                Some(Type::Text) => Type::List(&Type::Text).into(),
                Some(Type::Integer) => Type::List(&Type::Integer).into(),
                _ => Type::List(&Type::Any).into(),
            },
            Form::Not(_) | Form::All(_) | Form::Any(_) => {
                expr.children().iter().for_each(|part| _ = self.condition(field, part));
                Type::Bool.into()
            }
            Form::FirstPresent(choices) => {
                let each = choices
                    .iter()
                    .enumerate()
                    .map(|(n, choice)| self.expr(field, choice, forgiven || n + 1 < choices.len()));
                each.reduce(|a, b| Typed { nullable: b.nullable, ..a.or(b) }).unwrap_or(Typed::ANY)
            }
            Form::Compare(Operator::In, sides) => self.membership(field, expr, sides),
            Form::Compare(operator, sides) => {
                self.comparison(field, expr, *operator, sides);
                Type::Bool.into()
            }
            Form::Matches(subject, _) => {
                let holds = self.condition(field, subject).holds;
                if !are_compatible(holds, Type::Text) {
                    self.mistyped(
                        field,
                        subject,
                        &format!("is {}, and `matches` searches text", holds.name()),
                        "Loop over a list, or use `contains`.",
                    );
                }
                Type::Bool.into()
            }
            Form::Arithmetic(terms, _) => self.arithmetic(field, terms),
            Form::Index(parts) => self.index(field, parts, forgiven),
            Form::HeaderName(name) => self.expr(field, name, false),
            Form::Call(function, arguments, _) => self.call(field, *function, arguments),
            Form::Concatenate(parts) => {
                parts.iter().for_each(|part| _ = self.require(field, part, Wanted::Text));
                Type::Text.into()
            }
        }
    }

    fn comparison(&mut self, field: &'p Field, expr: &Expr, operator: Operator, sides: &[Expr; 2]) {
        let searches = matches!(operator, Operator::Contains | Operator::ContainsIgnoringCase);
        let orders = !searches && !matches!(operator, Operator::Equal | Operator::NotEqual);
        let [left, right] = sides
            .each_ref()
            .map(|side| if orders { self.expr(field, side, false) } else { self.condition(field, side) });
        sides.iter().for_each(|side| self.note_fallbacks(field, side));
        let is_ordered = |holds| are_compatible(holds, Type::Text) || holds == Type::Integer;
        let fits = match left.holds {
            Type::List(member) if searches => are_compatible(*member, right.holds),
            Type::Any if searches => true,
            _ if searches => are_compatible(left.holds, Type::Text) && are_compatible(right.holds, Type::Text),
            _ => {
                are_compatible(left.holds, right.holds)
                    && (!orders || (is_ordered(left.holds) && is_ordered(right.holds)))
            }
        };
        if !fits && !sides.iter().any(|side| matches!(side.form, Form::Literal(Value::Null))) {
            let fault = format!("compares {} with {}", left.holds.name(), right.holds.name());
            return self.mistyped(
                field,
                expr,
                &fault,
                "Compare like with like: quotes make text, and `contains` searches text or a list.",
            );
        }
        for (side, typed, other) in [(&sides[0], left, &sides[1]), (&sides[1], right, &sides[0])] {
            match typed.holds {
                _ if orders => self.warn_of_null(field, side, typed),
                Type::Word(words) if !searches => self.warn_of_stray_word(field, other, words),
                Type::Word(words) if operator == Operator::Contains => {
                    other.children().iter().for_each(|member| self.warn_of_stray_word(field, member, words))
                }
                _ => {}
            }
        }
    }

    pub(super) fn warn_of_stray_word(&mut self, field: &Field, expr: &Expr, words: &[&'static str]) {
        if let Form::Literal(Value::Text(word)) = &expr.form
            && !words.contains(&&**word)
        {
            let fix =
                format!("{}It is one of {}.", did_you_mean(word, words.iter().copied()), list(words.iter().copied()));
            let finding = Finding::new(
                "W_BUTLER_NEVER_EQUAL",
                format!("this value is never {}", quote(word)),
                "The comparison always comes out the same way.",
                fix,
            );
            self.report(field, &expr.span, finding);
        }
    }
}

pub(super) fn written<'p>(field: &'p Field, expr: &Expr) -> &'p str {
    &field.text[expr.span.clone()]
}

pub(super) fn are_compatible(a: Type, b: Type) -> bool {
    a == Type::Any || b == Type::Any || a.name() == b.name()
}

/// The first path that was meant as a hole: the whole of a template, or in the braces of another template language.
fn forgotten_hole(field: &Field, roots: &[&str]) -> Option<Range<usize>> {
    let is_path = |text: &str| {
        text.split_once('.').is_some_and(|(root, rest)| {
            roots.contains(&root) && !rest.is_empty() && rest.chars().all(|c| is_word_character(c) || c == '.')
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
