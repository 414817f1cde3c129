//! What a declaration of node kinds may say. A declaration that breaks a rule here does not compile.

use budgets::Budget;

/// What a field holds. There is no shape for a recipient, a sender or a URL, so no node can take one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// An expression that is read as a formula.
    Formula,
    /// An expression that is read as text with `${…}` holes.
    Template,
    /// A template that may be left out.
    OptionalTemplate,
    /// The name that a value is bound to.
    Name,
    /// Text that is not evaluated.
    Text,
    /// The id of the node that follows, or nothing.
    Edge,
    /// The id of the first node of a loop's body.
    Body,
    /// The most items that a loop takes.
    Bound,
    /// A number of seconds.
    Seconds,
    /// The cases of a `switch`.
    Cases,
    /// What a `lookup` reads.
    Entity,
    /// A JSON Schema.
    Schema,
}

impl Shape {
    /// Whether a node must give a field of this shape.
    pub const fn is_required(self) -> bool {
        !matches!(self, Self::Edge | Self::OptionalTemplate)
    }
}

/// The authority that a kind of node uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Needs {
    /// None.
    Nothing,
    /// `send.propose`.
    Propose,
    /// Whatever reading its entity takes.
    Read,
}

/// One field of a kind of node, besides `id` and `type`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Field {
    /// Its key in a document.
    pub name: &'static str,
    /// What it holds.
    pub shape: Shape,
    /// What it means, in a sentence.
    pub about: &'static str,
}

/// A kind of node that runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Kind {
    /// Its `type` in a document.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub about: &'static str,
    /// Its fields.
    pub fields: &'static [Field],
    /// The most that it spends, or nothing if it is free.
    pub price: Option<Budget>,
    /// The authority that it uses.
    pub needs: Needs,
}

pub(crate) const fn field(name: &'static str, shape: Shape, about: &'static str) -> Field {
    assert!(!matches!(name.as_bytes(), b"id" | b"type"), "`id` and `type` belong to every node, and cannot be fields");
    Field { name, shape, about: about.trim_ascii() }
}

macro_rules! describe_kinds {
    ($(
        #[doc = $about:literal]
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        /// Every kind of node that runs.
        pub const KINDS: &[Kind] = &[$(Kind {
            name: $name,
            about: $about.trim_ascii(),
            fields: &[$(field($key, Shape::$shape, $field_about)),*],
            price: $price,
            needs: Needs::$needs,
        }),*];
    };
}
pub(crate) use describe_kinds;
