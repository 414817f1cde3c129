//! Reads formulas and templates. Written by hand, since most of it is saying what an author probably meant.

mod operations;

use crate::{
    expression::{Expr, Form, Operator, Path, Root},
    pattern::{Pattern, PatternBudget},
    slots::Slots,
    value::Value,
    vocabulary::Vocabulary,
};
use budgets::SOURCE_MAX_DEPTH;
use butler_ast::{
    MAX_INTEGER,
    wording::{did_you_mean, quote},
};
use std::ops::Range;

#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub(crate) what: String,
    pub(crate) fix: String,
    pub(crate) span: Range<usize>,
}

type Parsed<T = Expr> = Result<T, SyntaxError>;

const KEYWORDS: [&str; 6] = ["and", "or", "not", "contains", "icontains", "matches"];

/// What other languages write, and what to write here.
const SYNTAX_HINTS: [(&str, &str); 14] = [
    ("&&", "Write `and`."),
    ("||", "Write `or`, or `??` for a fallback."),
    ("=~", "Write `matches`."),
    ("=", "Write `==` to compare, and `!=` for its opposite."),
    ("!", "Write `not`."),
    ("+", "There is no arithmetic. To join text, put holes side by side: `${a}${b}`."),
    ("?", "Write `??` for a fallback, or use a `guard` to choose."),
    ("[", "A list has no index. Loop over it, or use `contains`."),
    ("(", "There are no functions. Use `contains`, `icontains` or `matches`."),
    (".", "Numbers are whole, and a path has no spaces."),
    ("-", "There is no arithmetic, and a `-` in a header's name is written `_`."),
    ("“", "Use straight quotes."),
    ("‘", "Use straight quotes."),
    ("{", "A hole starts with `${`."),
];

pub(crate) struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    vocabulary: Vocabulary,
    slots: &'a mut Slots,
    patterns: &'a mut PatternBudget,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(
        text: &'a str,
        vocabulary: Vocabulary,
        slots: &'a mut Slots,
        patterns: &'a mut PatternBudget,
    ) -> Self {
        Self { text, at: 0, depth: 0, vocabulary, slots, patterns }
    }

    pub(crate) fn whole_formula(mut self) -> Parsed {
        let formula = self.formula()?;
        if self.rest().is_empty() { Ok(formula) } else { Err(self.unexpected("the end of the formula")) }
    }

    pub(crate) fn template(mut self) -> Parsed {
        let mut parts = Vec::new();
        let mut literal = String::new();
        let flush = |literal: &mut String, parts: &mut Vec<Expr>| {
            if !literal.is_empty() {
                parts.push(Expr { form: Form::Literal(std::mem::take(literal).as_str().into()), span: 0..0 });
            }
        };
        while let Some((before, _)) = self.text[self.at..].split_once("${") {
            self.at += before.len() + 2;
            literal.push_str(before);
            if before.ends_with('$') {
                literal.push('{');
                continue;
            }
            flush(&mut literal, &mut parts);
            parts.push(self.formula()?);
            self.expect("}")?;
        }
        literal.push_str(&self.text[self.at..]);
        flush(&mut literal, &mut parts);
        Ok(match <[Expr; 1]>::try_from(parts) {
            Ok([only]) if only.span.is_empty() => Expr { span: 0..self.text.len(), ..only },
            Ok([hole]) => hole,
            Err(parts) => Expr { form: Form::Concatenate(parts), span: 0..self.text.len() },
        })
    }

    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn word(&mut self) -> &'a str {
        leading_word(self.rest())
    }

    /// Leaves the position alone on a miss, so that a span never ends in white space.
    fn take(&mut self, token: &str) -> bool {
        let before = self.at;
        let is_word = token.starts_with(char::is_alphabetic);
        let found = if is_word { self.word() == token } else { self.rest().starts_with(token) };
        self.at = if found { self.at + token.len() } else { before };
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected(&quote(token))) }
    }

    fn unexpected(&mut self, wanted: &str) -> SyntaxError {
        let rest = self.rest();
        let word = self.word();
        let hints = self.v2_syntax_hints().iter().chain(&SYNTAX_HINTS);
        let habit = hints.into_iter().find(|(written, _)| rest.starts_with(written));
        let found = match habit {
            Some((written, _)) => written,
            None if word.is_empty() => &rest[..rest.ceil_char_boundary(1)],
            None => word,
        };
        let fix = match (habit, word) {
            (Some((_, fix)), _) => fix.to_string(),
            (_, "in") if self.vocabulary == Vocabulary::V1 => "Write the list first: `[…] contains x`.".into(),
            (_, "not") => "Put `not` before the whole comparison: `not (a contains b)`.".into(),
            _ if rest.is_empty() => "Finish the expression. For a literal `${`, write `$${`.".into(),
            _ if KEYWORDS.contains(&word) || rest.starts_with(['<', '>']) => {
                "Compare two values at a time, and join comparisons with `and`.".into()
            }
            _ => did_you_mean(word, KEYWORDS) + "Text needs quotes, and comparisons are joined with `and` or `or`.",
        };
        let what =
            format!("expected {wanted}, found {}", if rest.is_empty() { "the end".into() } else { quote(found) });
        SyntaxError { what, fix, span: self.at..self.at + found.len() }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.depth += 1;
        if self.depth > SOURCE_MAX_DEPTH.size() {
            let what = format!("the expression nests past {SOURCE_MAX_DEPTH} ({})", SOURCE_MAX_DEPTH.receipt());
            return Err(SyntaxError {
                what,
                fix: "Split it, binding parts with `transform`.".into(),
                span: self.at - 1..self.at,
            });
        }
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn start(&mut self) -> usize {
        self.rest();
        self.at
    }

    fn chain(&mut self, separator: &str, join: fn(Vec<Expr>) -> Form, part: fn(&mut Self) -> Parsed) -> Parsed {
        let start = self.start();
        let first = part(self)?;
        if !self.take(separator) {
            return Ok(first);
        }
        let mut parts = vec![first, part(self)?];
        while self.take(separator) {
            parts.push(part(self)?);
        }
        Ok(Expr { form: join(parts), span: start..self.at })
    }

    fn formula(&mut self) -> Parsed {
        self.chain("or", Form::Any, |parser| parser.chain("and", Form::All, Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        let start = self.start();
        if !self.take("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(Expr { form: Form::Not(Box::new(inner)), span: start..self.at })
    }

    fn comparison(&mut self) -> Parsed {
        let start = self.start();
        let left = self.value()?;
        let form = if self.take("matches") {
            Form::Matches(Box::new(left), Box::new(self.pattern()?))
        } else if self.vocabulary != Vocabulary::V1 && self.is_at_in() {
            return self.membership(left, start);
        } else if let Some(operator) = Operator::ALL.into_iter().find(|operator| self.take(operator.symbol())) {
            Form::Compare(operator, Box::new([left, self.value()?]))
        } else {
            return Ok(left);
        };
        Ok(Expr { form, span: start..self.at })
    }

    fn pattern(&mut self) -> Parsed<Pattern> {
        let written = self.value()?;
        self.compile(&written, "matches")
    }

    fn compile(&mut self, written: &Expr, taker: &str) -> Parsed<Pattern> {
        let span = written.span.clone();
        let Form::Literal(Value::Text(source)) = &written.form else {
            let fix = "Write the pattern in quotes. To look for a value, use `contains`.".into();
            return Err(SyntaxError { what: format!("`{taker}` takes a literal pattern"), fix, span });
        };
        let fix = "Patterns are those of Rust's `regex`, which has no look-around and no back-references.".into();
        self.patterns.compile(source).map_err(|what| SyntaxError { what, fix, span })
    }

    fn value(&mut self) -> Parsed {
        self.chain("??", Form::FirstPresent, if self.vocabulary == Vocabulary::V1 { Self::atom } else { Self::sum })
    }

    fn atom(&mut self) -> Parsed {
        let start = self.start();
        let rest = self.rest();
        for (open, close) in [("(", ")"), ("${", "}")] {
            if self.take(open) {
                let inner = self.nested(Self::formula)?;
                return self.expect(close).map(|()| inner);
            }
        }
        let form = match rest.as_bytes() {
            [b'[', ..] => Form::List(self.nested(Self::list)?),
            [mark @ (b'"' | b'\''), ..] => self.quoted(char::from(*mark))?,
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => self.integer()?,
            _ if self.take("true") => Form::Literal(Value::Bool(true)),
            _ if self.take("false") => Form::Literal(Value::Bool(false)),
            _ if self.take("null") => Form::Literal(Value::Null),
            _ if self.word().is_empty() || KEYWORDS.contains(&self.word()) => return Err(self.unexpected("a value")),
            _ if self.vocabulary != Vocabulary::V1 && self.is_at_a_call() => self.nested(Self::call)?,
            _ => Form::Path(self.path()?),
        };
        Ok(Expr { form, span: start..self.at })
    }

    fn list(&mut self) -> Parsed<Vec<Expr>> {
        self.expect("[")?;
        let mut members = Vec::new();
        while !self.take("]") {
            members.push(self.value()?);
            if !self.take(",") {
                return self.expect("]").map(|()| members);
            }
        }
        Ok(members)
    }

    fn quoted(&mut self, mark: char) -> Parsed<Form> {
        let Some((text, _)) = self.text[self.at + 1..].split_once(mark) else {
            let fix = "Close it. Strings have no escapes: to hold one kind of quote, use the other around it.".into();
            return Err(SyntaxError { what: "this quote is never closed".into(), fix, span: self.at..self.at + 1 });
        };
        self.at += text.len() + 2;
        Ok(Form::Literal(text.into()))
    }

    fn integer(&mut self) -> Parsed<Form> {
        let start = self.at;
        self.at += 1 + leading_word(&self.text[start + 1..]).len();
        match self.text[start..self.at].parse::<i64>() {
            Ok(number) if (-MAX_INTEGER..=MAX_INTEGER).contains(&number) => Ok(Form::Literal(Value::Integer(number))),
            _ => Err(SyntaxError {
                what: format!("{} is not an integer", quote(&self.text[start..self.at])),
                fix: format!("Write digits, within ±{MAX_INTEGER}. If it is text, put it in quotes."),
                span: start..self.at,
            }),
        }
    }

    fn path(&mut self) -> Parsed<Path> {
        let mut names = Vec::new();
        loop {
            let length = leading_word(&self.text[self.at..]).len();
            if length == 0 {
                return Err(self.unexpected("a name after the dot"));
            }
            names.push(self.at..self.at + length);
            self.at += length;
            if !self.text[self.at..].starts_with('.') {
                break;
            }
            self.at += 1;
        }
        let first = names.remove(0);
        let root = match &self.text[first.clone()] {
            "event" => Root::Event,
            "it" if self.vocabulary != Vocabulary::V1 => Root::It,
            root if !self.vocabulary.roots().contains(&root) => Root::Unknown(first),
            "org" => Root::Org,
            "butler" => Root::Butler,
            _ if !names.is_empty() => {
                let name = names.remove(0);
                Root::Step { slot: self.slots.of(&self.text[name.clone()]), name }
            }
            _ => Root::Unknown(first),
        };
        Ok(Path { root, fields: names })
    }
}

/// The tree of a formula by itself, for a reader that does not run it. `None` if it does not parse.
pub fn formula(text: &str) -> Option<Expr> {
    Parser::new(text, Vocabulary::V2, &mut Slots::default(), &mut PatternBudget::new()).whole_formula().ok()
}

/// Likewise for a text with `${…}` holes.
pub fn template(text: &str) -> Option<Expr> {
    Parser::new(text, Vocabulary::V2, &mut Slots::default(), &mut PatternBudget::new()).template().ok()
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn leading_word(text: &str) -> &str {
    &text[..text.find(|character| !is_word_character(character)).unwrap_or(text.len())]
}
