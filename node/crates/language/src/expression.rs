//! The tree of a formula or a template. Spans are bytes of the field's text.

use crate::{functions::Function, pattern::Pattern, value::Value};
use std::ops::Range;

#[derive(Debug)]
pub struct Expr {
    pub form: Form,
    pub span: Range<usize>,
}

/// Chains are flat lists, so that only brackets and `not` make the tree deep.
#[derive(Debug)]
pub enum Form {
    Literal(Value),
    Path(Path),
    List(Vec<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    FirstPresent(Vec<Expr>),
    Compare(Operator, Box<[Expr; 2]>),
    Matches(Box<Expr>, Box<Pattern>),
    /// There is a sign between each term and the next.
    Arithmetic(Vec<Expr>, Vec<Sign>),
    /// A list or an object, and then each key into it.
    Index(Vec<Expr>),
    /// A header's name, as `headers` spells it.
    HeaderName(Box<Expr>),
    /// `capture` has its pattern compiled.
    Call(Function, Vec<Expr>, Option<Box<Pattern>>),
    /// A template's literal text and holes, in order.
    Concatenate(Vec<Expr>),
    /// It did not parse, and a finding says so.
    Broken,
}

#[derive(Debug)]
pub struct Path {
    pub root: Root,
    /// The names after the root, or after the bound name under `steps`.
    pub fields: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub enum Root {
    Event,
    Org,
    Butler,
    /// The item, inside `any`, `all` or `filter`.
    It,
    Step {
        slot: usize,
        name: Range<usize>,
    },
    /// Anything else, a bare `steps` included.
    Unknown(Range<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Contains,
    ContainsIgnoringCase,
    In,
}

#[derive(Clone, Copy, Debug)]
pub enum Sign {
    Plus,
    Minus,
    Times,
    /// It rounds down.
    Divide,
}

impl Operator {
    /// Those of v1, each before any that it starts with.
    pub const ALL: [Self; 8] = [
        Self::Equal,
        Self::NotEqual,
        Self::LessOrEqual,
        Self::Less,
        Self::GreaterOrEqual,
        Self::Greater,
        Self::Contains,
        Self::ContainsIgnoringCase,
    ];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::Contains => "contains",
            Self::ContainsIgnoringCase => "icontains",
            Self::In => "in",
        }
    }
}

impl Expr {
    pub fn children(&self) -> &[Self] {
        match &self.form {
            Form::List(parts)
            | Form::All(parts)
            | Form::Any(parts)
            | Form::FirstPresent(parts)
            | Form::Arithmetic(parts, _)
            | Form::Index(parts)
            | Form::Call(_, parts, _)
            | Form::Concatenate(parts) => parts,
            Form::Compare(_, sides) => &**sides,
            Form::Not(inner) | Form::HeaderName(inner) | Form::Matches(inner, _) => std::slice::from_ref(inner),
            Form::Literal(_) | Form::Path(_) | Form::Broken => &[],
        }
    }
}
