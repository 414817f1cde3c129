//! Evaluates an expression for all mail at once. It is the twin of the evaluator in `mailda-language`, and names every
//! form, operator and function, so that a new one does not compile until it has a meaning here.

mod calendar;
mod functions;
pub(crate) mod schemas;

use crate::{
    values::{Shape, Symbolic},
    world::World,
};
use butler_ast::{MAX_INTEGER, wording::quote};
use mailda_language::{
    expression::{Expr, Form, Path, Root, Sign},
    pattern::Pattern,
    program::Field,
    records::v2::PAYLOAD,
};
use mailda_logic::{Bit, Rarity, Stage, Sum, Test, Text};

/// What the roots of a path stand for.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'s> {
    pub(crate) event: Symbolic,
    pub(crate) org: Symbolic,
    pub(crate) butler: Symbolic,
    /// By slot.
    pub(crate) steps: &'s [Symbolic],
    /// The name of the document, for a verdict of `unknown`.
    pub(crate) document: &'s str,
}

#[derive(Clone, Copy)]
struct Evaluator<'a> {
    world: &'a World,
    scope: Scope<'a>,
    text: &'a str,
    /// The item of the innermost `any`, `all` or `filter`.
    it: Option<Symbolic>,
}

impl World {
    pub(crate) fn evaluate(&self, field: &Field, scope: Scope) -> Symbolic {
        let value = Evaluator { world: self, scope, text: &field.text, it: None }.value(&field.expr);
        self.set_origin(format!("In `{}`, {}", scope.document, quote(&field.text)));
        value
    }

    /// Whether it could be any JSON at all, as only a service's answer can.
    fn is_an_answer(&self, value: Symbolic) -> bool {
        let alternatives = self.alternatives(value);
        let has = |fits: fn(&Shape) -> bool| alternatives.iter().any(|(_, shape)| fits(shape));
        has(|shape| matches!(shape, Shape::Bool(_))) && has(|shape| matches!(shape, Shape::Object(_)))
    }
}

impl Evaluator<'_> {
    fn value(self, expr: &Expr) -> Symbolic {
        let world = self.world;
        let value = self.present(expr);
        world.fail_if(world.is(value, |shape| *shape == Shape::Absent));
        world.only(value, |shape| *shape != Shape::Absent)
    }

    fn test(self, expr: &Expr) -> Bit {
        self.world.is_true(self.value(expr))
    }

    /// What is made from now on is put down to this expression.
    fn name(self, expr: &Expr) {
        self.world.set_origin(format!("In `{}`, {}", self.scope.document, quote(&self.text[expr.span.clone()])));
    }

    /// It may be absent, which only `??` forgives.
    fn present(self, expr: &Expr) -> Symbolic {
        let world = self.world;
        if !world.spend(1) {
            return world.null();
        }
        match &expr.form {
            Form::Literal(value) => world.constant(value),
            Form::Path(path) => self.follow(path),
            Form::List(members) => world.list(Vec::from_iter(members.iter().map(|it| (Bit::TRUE, self.value(it))))),
            Form::Not(inner) => world.bool(!self.test(inner)),
            Form::All(parts) => world.bool(!self.any_is(parts, false)),
            Form::Any(parts) => world.bool(self.any_is(parts, true)),
            Form::FirstPresent(choices) => self.first_present(choices),
            Form::Compare(operator, sides) => {
                let (left, right) = (self.value(&sides[0]), self.value(&sides[1]));
                self.name(expr);
                world.bool(world.compare(*operator, left, right))
            }
            Form::Matches(subject, pattern) => {
                let subject = self.value(subject);
                self.name(expr);
                world.fail_if(world.is(subject, |shape| !matches!(shape, Shape::Null | Shape::Text(_))));
                world.bool(world.is_text_that(subject, |text| self.matches(text, pattern)))
            }
            Form::Arithmetic(terms, signs) => self.arithmetic(expr, terms, signs),
            Form::Index(parts) => self.index(expr, parts),
            Form::HeaderName(name) => world.each(self.value(name), |name| match name {
                Shape::Text(name) => world.built(world.derive(Stage::HeaderName, *name)),
                _ => world.null(),
            }),
            Form::Call(function, arguments, pattern) => self.call(expr, *function, arguments, pattern.as_deref()),
            Form::Concatenate(parts) => {
                let parts = Vec::from_iter(parts.iter().map(|part| self.value(part)));
                self.name(expr);
                parts.into_iter().fold(world.word(""), |so_far, part| world.concatenate(so_far, part))
            }
            Form::Broken => world.fail(),
        }
    }

    fn matches(self, text: Text, pattern: &Pattern) -> Bit {
        match self.world.compiled_pattern(&pattern.source, &pattern.regex) {
            Some(pattern) => self.world.test(text, Test::Matches(pattern)),
            None => self.world.matches(text, &pattern.source),
        }
    }

    fn follow(self, path: &Path) -> Symbolic {
        let world = self.world;
        let root = match path.root {
            Root::Event => Some(self.scope.event),
            Root::Org => Some(self.scope.org),
            Root::Butler => Some(self.scope.butler),
            Root::Step { slot, .. } => self.scope.steps.get(slot).copied(),
            Root::It => self.it,
            Root::Unknown(_) => None,
        };
        let Some(root) = root else { return world.absent() };
        let is_in_the_payload =
            matches!(path.root, Root::Event) && path.fields.first().is_some_and(|it| self.text[it.clone()] == *PAYLOAD);
        world.trouble.borrow_mut().reads_an_answer |= is_in_the_payload;
        if world.is_an_answer(root) {
            let is_null = if path.fields.is_empty() { Bit::FALSE } else { world.is_null(root) };
            let mut trouble = world.trouble.borrow_mut();
            trouble.reads_an_answer = true;
            trouble.reads_no_answer = world.or_here(trouble.reads_no_answer, is_null);
        }
        path.fields.iter().fold(root, |owner, name| world.field_of(owner, &self.text[name.clone()]))
    }

    fn any_is(self, parts: &[Expr], wanted: bool) -> Bit {
        let world = self.world;
        parts.iter().fold(Bit::FALSE, |is_found, part| match is_found {
            Bit::TRUE => Bit::TRUE,
            _ => world.or(is_found, world.under(!is_found, || self.test(part)).is(wanted)),
        })
    }

    fn first_present(self, choices: &[Expr]) -> Symbolic {
        let world = self.world;
        let is_nothing = |shape: &Shape| matches!(shape, Shape::Absent | Shape::Null);
        choices.iter().fold(world.absent(), |chosen, choice| match world.is(chosen, is_nothing) {
            Bit::FALSE => chosen,
            goes_on => {
                let next = world.under(goes_on, || self.present(choice));
                world.pick(goes_on, next, world.only(chosen, |shape| !is_nothing(shape)))
            }
        })
    }

    fn index(self, whole: &Expr, parts: &[Expr]) -> Symbolic {
        let world = self.world;
        let base = self.present(&parts[0]);
        let is_absent = world.is(base, |shape| *shape == Shape::Absent);
        let by_key = |container, key: &Expr| {
            let key = self.value(key);
            self.name(whole);
            world.each(container, |container| world.each(key, |key| world.member(container, key)))
        };
        let container = world.only(base, |shape| *shape != Shape::Absent);
        world.pick(is_absent, world.absent(), world.under(!is_absent, || parts[1..].iter().fold(container, by_key)))
    }

    fn arithmetic(self, whole: &Expr, terms: &[Expr], signs: &[Sign]) -> Symbolic {
        let world = self.world;
        let mut total = world.integer(0.into());
        for (term, sign) in terms.iter().zip([Sign::Plus].iter().chain(signs)) {
            let term = self.value(term);
            self.name(whole);
            total = world.each(term, |term| {
                world.each(total, |total| match (total, term) {
                    (Shape::Integer(total), Shape::Integer(term)) => self.combine(total, *sign, term),
                    _ => world.fail(),
                })
            });
        }
        total
    }

    /// A quotient is never further from 0 than `total`, which is in range already.
    fn divide(self, total: &Sum, divisor: &Sum) -> Symbolic {
        let (world, name) = (self.world, format!("{total:?} / {divisor:?}"));
        world.fail_if(world.equal_sums(divisor, &0.into()));
        let known =
            divisor.as_constant().and_then(|it| i64::try_from(it).ok()).filter(|it| *it > 0 && total.is_modest());
        let Some(divisor) = known else {
            let why = "divides by a number that is not known. Multiply the other side instead.";
            return world.integer(world.opaque_integer(&name, -MAX_INTEGER, why));
        };
        if let Some(total) = total.as_constant().and_then(|it| i64::try_from(it).ok()) {
            return world.integer(total.div_euclid(divisor).into());
        }
        let quotient = world.integer_variable(&name, Rarity::Common, 0, -MAX_INTEGER..=MAX_INTEGER);
        let remainder = total.minus(&quotient.times(divisor.into()));
        let fits = world.and(world.at_least(&remainder, &0.into()), !world.at_least(&remainder, &divisor.into()));
        world.assume(world.implies(world.can_hold(total), fits));
        world.integer(quotient)
    }

    fn combine(self, total: &Sum, sign: Sign, term: &Sum) -> Symbolic {
        let world = self.world;
        let exact = match (sign, total.as_constant(), term.as_constant()) {
            (Sign::Divide, ..) => return self.divide(total, term),
            _ if !total.is_modest() || !term.is_modest() => None,
            (Sign::Plus, ..) => Some(total.plus(term)),
            (Sign::Minus, ..) => Some(total.minus(term)),
            (Sign::Times, Some(factor), _) => Some(term.times(factor)),
            (Sign::Times, _, Some(factor)) => Some(total.times(factor)),
            (Sign::Times, None, None) => None,
        };
        let Some(sum) = exact else {
            let name = format!("{total:?} {sign:?} {term:?}");
            let why = "multiplies two numbers that are not known. Test each of them instead.";
            world.fail_far_fetched_if(world.opaque_flag(&name, why));
            return world.integer(world.opaque_integer(&name, -MAX_INTEGER, why));
        };
        world.fail_far_fetched_if(!world.can_hold(&sum));
        world.integer(sum)
    }
}
