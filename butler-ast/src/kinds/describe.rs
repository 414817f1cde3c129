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
    /// True or false, and false if it is left out.
    Flag,
    /// The same, but true if it is left out.
    FlagOn,
    /// How an assignee is picked from a list.
    Rota,
    /// A template or a list of them, which may be left out.
    Templates,
    /// An object of templates, which may be left out.
    NamedTemplates,
    /// The name of something that an administrator declared. It holds no `${…}`.
    Reference,
    /// A span such as `4h`, which may be left out.
    Span,
    /// A list of such names as [`Self::Reference`] takes, which may be left out.
    References,
    /// An object of texts that are not evaluated.
    Descriptions,
}

impl Shape {
    /// Whether a node must give a field of this shape.
    pub const fn is_required(self) -> bool {
        !matches!(
            self,
            Self::Edge
                | Self::OptionalTemplate
                | Self::Flag
                | Self::FlagOn
                | Self::Rota
                | Self::Templates
                | Self::NamedTemplates
                | Self::Span
                | Self::References
        )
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
    /// Whether only `mailda/v2` has it.
    pub(crate) is_new: bool,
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
    /// Whether only `mailda/v2` has it.
    pub(crate) is_new: bool,
}

pub(crate) const fn field(name: &'static str, shape: Shape, about: &'static str, is_new: bool) -> Field {
    assert!(!matches!(name.as_bytes(), b"id" | b"type"), "`id` and `type` belong to every node, and cannot be fields");
    Field { name, shape, about: about.trim_ascii(), is_new }
}

/// Puts what only `mailda/v2` has last, so that v1's fields are the first few.
pub(crate) const fn older_first<const N: usize>(mut fields: [Field; N]) -> [Field; N] {
    let mut place = 1;
    while place < N {
        if place > 0 && fields[place - 1].is_new && !fields[place].is_new {
            fields.swap(place - 1, place);
            place -= 1;
        } else {
            place += 1;
        }
    }
    fields
}

pub(crate) const fn count_older(kinds: &[Kind]) -> usize {
    let mut count = 0;
    while count < kinds.len() && !kinds[count].is_new {
        count += 1;
    }
    count
}

/// The first `N` kinds, as `mailda/v1` has them.
pub(crate) const fn as_in_v1<const N: usize>(all: &[Kind]) -> [Kind; N] {
    let (mut kinds, mut place) = ([all[0]; N], 0);
    while place < N {
        kinds[place] = all[place];
        while let [older @ .., Field { is_new: true, .. }] = kinds[place].fields {
            kinds[place].fields = older;
        }
        place += 1;
    }
    kinds
}

macro_rules! describe_kinds {
    ($(
        #[doc = $about:literal] $(#[$dialect:ident])?
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {
            $(#[doc = $field_about:literal] $(#[$field_dialect:ident])? $field:ident = $key:literal: $shape:ident,)*
        }
    )*) => {
        /// Every kind of node of `mailda/v2`.
        pub(crate) const ALL_KINDS: &[Kind] = &[$(Kind {
            name: $name,
            about: $about.trim_ascii(),
            fields: &older_first([$(field($key, Shape::$shape, $field_about, !stringify!($($field_dialect)?).is_empty())),*]),
            price: $price,
            needs: Needs::$needs,
            is_new: !stringify!($($dialect)?).is_empty(),
        }),*];
    };
}
pub(crate) use describe_kinds;
