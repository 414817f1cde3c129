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
    /// Whether a text is plain or Markdown.
    TextFormat,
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
        match self {
            Self::Formula
            | Self::Template
            | Self::Name
            | Self::Text
            | Self::Body
            | Self::Bound
            | Self::Seconds
            | Self::Cases
            | Self::Entity
            | Self::Schema
            | Self::Reference
            | Self::Descriptions => true,
            Self::Edge
            | Self::OptionalTemplate
            | Self::Flag
            | Self::FlagOn
            | Self::Rota
            | Self::TextFormat
            | Self::Templates
            | Self::NamedTemplates
            | Self::Span
            | Self::References => false,
        }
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
    /// Whether `mailda/v1` has it, if that has its kind.
    pub is_in_v1: bool,
    /// What `mailda/v2` puts in its place when it is left out.
    #[doc(hidden)]
    pub default: Option<FieldDefault>,
    /// Whether a step's value is for this field, when that value is not an object.
    is_short: bool,
}

/// What stands for a field that is left out.
#[derive(Clone, Copy, Debug)]
pub enum FieldDefault {
    /// This text.
    Text(&'static str),
    /// The id of the event's own entity, of the sort that the node reads.
    EntityOfEvent,
}

/// A kind of node that runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Kind {
    /// Its `type` in a document.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub about: &'static str,
    /// Its fields in `mailda/v2`.
    pub fields: &'static [Field],
    /// The most that it spends, or nothing if it is free.
    pub price: Option<Budget>,
    /// The authority that it uses.
    pub needs: Needs,
    /// Whether `mailda/v1` has it.
    pub is_in_v1: bool,
}

/// The key under which `mailda/v2` takes a span such as `4h`, in place of a field of [`Shape::Seconds`].
pub(crate) const SPAN_KEY: &str = "for";

/// The key for a template that stands in for a field of [`Shape::Descriptions`].
pub(crate) const DESCRIPTIONS_FROM_KEY: &str = "labelsFrom";

/// Each method after `new` is a mark that a declaration can put on a field.
impl Field {
    pub(crate) const fn new(name: &'static str, shape: Shape, about: &'static str) -> Self {
        let is_common = matches!(name.as_bytes(), b"id" | b"type");
        assert!(!is_common, "`id` and `type` belong to every node, and cannot be fields");
        Self { name, shape, about: about.trim_ascii(), is_in_v1: true, default: None, is_short: false }
    }

    /// Only `mailda/v2` has the field.
    pub(crate) const fn v2(self) -> Self {
        Self { is_in_v1: false, ..self }
    }

    /// A step may give the field's value alone, as in `- label: vip`.
    pub(crate) const fn short(self) -> Self {
        Self { is_short: true, ..self }
    }

    /// The field is `text` when it is left out.
    pub(crate) const fn default(self, text: &'static str) -> Self {
        Self { default: Some(FieldDefault::Text(text)), ..self }
    }

    /// The field is the id of the event's own entity when it is left out.
    pub(crate) const fn default_by_entity(self) -> Self {
        Self { default: Some(FieldDefault::EntityOfEvent), ..self }
    }
}

impl Kind {
    /// The mark of a kind that only `mailda/v2` has.
    pub(crate) const fn v2(self) -> Self {
        Self { is_in_v1: false, ..self }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// The field that [`SPAN_KEY`] stands for, if the kind has one.
    pub(crate) fn seconds_field(&self) -> Option<&'static Field> {
        self.fields.iter().find(|field| field.shape == Shape::Seconds)
    }

    /// The key that a step's value is for, when that value is not an object.
    pub(crate) fn short_key(&self) -> Option<&'static str> {
        let field = self.fields.iter().find(|field| field.is_short)?;
        Some(if field.shape == Shape::Seconds { SPAN_KEY } else { field.name })
    }
}

macro_rules! describe_kinds {
    ($(
        #[doc = $about:literal] $(#[$mark:ident])*
        $variant:ident = $name:literal, price $price:expr, needs $needs:ident {$(
            #[doc = $field_about:literal] $(#[$field_mark:ident $(($value:expr))?])*
            $field:ident = $key:literal: $shape:ident,
        )*}
    )*) => {
        /// Every kind of node. [`Kind::is_in_v1`] says which of them `mailda/v1` has too.
        pub const KINDS: &[Kind] = &[$(Kind {
            name: $name,
            about: $about.trim_ascii(),
            fields: &[$(Field::new($key, Shape::$shape, $field_about)$(.$field_mark($($value)?))*),*],
            price: $price,
            needs: Needs::$needs,
            is_in_v1: true,
        }$(.$mark())*),*];
    };
}
pub(crate) use describe_kinds;
