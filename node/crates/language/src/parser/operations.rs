//! What `mailda/v2` adds to the grammar: arithmetic, indexes, `in` and calls.

use super::{Parsed, Parser, SyntaxError, leading_word};
use crate::{
    expression::{Expr, Form, Operator, Path, Root, Sign},
    functions::{Function, Takes},
    vocabulary::Vocabulary,
};
use butler_ast::wording::{did_you_mean, quote};
use std::ops::Range;

/// These come before v1's advice, which they outdate.
const SYNTAX_HINTS: [(&str, &str); 7] = [
    ("?", "Write `??` for a fallback, or use `if` to choose."),
    ("/", "Put a value on each side of it."),
    ("%", "There is no remainder. Write `a - a / b * b`."),
    ("(", "A function comes before its value, as in `lower(event.subject)`."),
    ("+", "Put a value on each side of it."),
    ("-", "Put a value on each side of it, as in `0 - x`."),
    ("[", "An index comes straight after its list or object, with no space."),
];

/// Objects whose keys differ from message to message, so that one which is absent is null and no mistake.
const OPEN_OBJECTS: [&str; 2] = ["headers", "fields"];

impl Parser<'_> {
    pub(super) fn v2_syntax_hints(&self) -> &'static [(&'static str, &'static str)] {
        if self.vocabulary == Vocabulary::V1 { &[] } else { &SYNTAX_HINTS }
    }

    pub(super) fn is_at_in(&mut self) -> bool {
        let before = self.at;
        self.take("not");
        let found = self.take("in");
        self.at = before;
        found
    }

    pub(super) fn membership(&mut self, left: Expr, start: usize) -> Parsed {
        let is_negated = self.take("not");
        self.expect("in")?;
        let test = Expr { form: Form::Compare(Operator::In, Box::new([left, self.value()?])), span: start..self.at };
        Ok(if is_negated { Expr { form: Form::Not(Box::new(test)), span: start..self.at } } else { test })
    }

    pub(super) fn sum(&mut self) -> Parsed {
        self.terms(&[("+", Sign::Plus), ("-", Sign::Minus)], |parser| {
            parser.terms(&[("*", Sign::Times), ("/", Sign::Divide)], Self::indexed)
        })
    }

    fn terms(&mut self, signs: &[(&str, Sign)], term: fn(&mut Self) -> Parsed) -> Parsed {
        let start = self.start();
        let first = term(self)?;
        let mut rest = Vec::new();
        let mut between = Vec::new();
        while let Some((_, sign)) = signs.iter().find(|(symbol, _)| self.take(symbol)) {
            between.push(*sign);
            rest.push(term(self)?);
        }
        if rest.is_empty() {
            return Ok(first);
        }
        Ok(Expr { form: Form::Arithmetic([first].into_iter().chain(rest).collect(), between), span: start..self.at })
    }

    fn indexed(&mut self) -> Parsed {
        let start = self.start();
        let mut base = self.atom()?;
        let (is_of_headers, mut keys) = self.open_keys(&mut base);
        loop {
            let rest = &self.text[self.at..];
            if rest.starts_with('[') {
                self.at += 1;
                keys.push(self.nested(Self::formula)?);
                self.expect("]")?;
            } else if let Some(name) =
                rest.strip_prefix('.').map(leading_word).filter(|name| name.starts_with(char::is_alphabetic))
            {
                keys.push(self.name_as_key(self.at + 1..self.at + 1 + name.len()));
                self.at += 1 + name.len();
            } else {
                break;
            }
        }
        let mut keys = keys.into_iter();
        let Some(mut first) = keys.next() else { return Ok(base) };
        if is_of_headers {
            first = Expr { span: first.span.clone(), form: Form::HeaderName(Box::new(first)) };
        }
        Ok(Expr { form: Form::Index([base, first].into_iter().chain(keys).collect()), span: start..self.at })
    }

    /// Cuts a path short at an open object. Says whether that is `headers`, and gives the names that followed.
    fn open_keys(&self, base: &mut Expr) -> (bool, Vec<Expr>) {
        let Form::Path(Path { root: Root::Event | Root::Step { .. }, fields }) = &mut base.form else {
            return (false, Vec::new());
        };
        let Some(place) = fields.iter().position(|name| OPEN_OBJECTS.contains(&&self.text[name.clone()])) else {
            return (false, Vec::new());
        };
        base.span.end = fields[place].end;
        let keys = fields.split_off(place + 1).into_iter().map(|name| self.name_as_key(name)).collect();
        (self.text[fields[place].clone()] == *"headers", keys)
    }

    fn name_as_key(&self, span: Range<usize>) -> Expr {
        Expr { form: Form::Literal(self.text[span.clone()].into()), span }
    }

    pub(super) fn is_at_a_call(&mut self) -> bool {
        self.rest()[self.word().len()..].starts_with('(')
    }

    pub(super) fn call(&mut self) -> Parsed<Form> {
        let start = self.start();
        let name = self.word();
        let Some(function) = Function::ALL.iter().copied().find(|function| function.signature().name == name) else {
            let names = Vec::from_iter(Function::ALL.iter().map(|function| function.signature().name));
            let fix = format!("{}The functions are: {}.", did_you_mean(name, names.iter().copied()), names.join(", "));
            return Err(SyntaxError {
                what: format!("there is no function {}", quote(name)),
                fix,
                span: start..start + name.len(),
            });
        };
        self.at += name.len() + 1;
        let arguments = self.arguments()?;
        let signature = function.signature();
        if arguments.len() != signature.parameters.len() {
            let what = format!("`{name}` takes {}, and is given {}", signature.parameters.len(), arguments.len());
            let fix = format!("Write `{}`. {}", signature.usage(), signature.about);
            return Err(SyntaxError { what, fix, span: start..self.at });
        }
        let pattern = signature.parameters.iter().zip(&arguments).find(|((_, takes), _)| *takes == Takes::Pattern);
        let pattern = pattern.map(|(_, written)| self.compile(written, name).map(Box::new)).transpose()?;
        Ok(Form::Call(function, arguments, pattern))
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.take(")") {
            arguments.push(self.formula()?);
            if !self.take(",") {
                return self.expect(")").map(|()| arguments);
            }
        }
        Ok(arguments)
    }
}
