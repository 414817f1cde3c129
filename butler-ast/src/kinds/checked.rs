//! The type that a field of each [`Shape`](crate::Shape) has once it is checked. A node is named by its place in
//! [`Butler::nodes`](crate::Butler::nodes).

pub(crate) type Formula = String;
pub(crate) type Template = String;
pub(crate) type OptionalTemplate = Option<String>;
pub(crate) type Name = String;
pub(crate) type Text = String;
pub(crate) type Edge = Option<usize>;
pub(crate) type Body = usize;
pub(crate) type Bound = u64;
pub(crate) type Seconds = u64;
pub(crate) type Cases = Vec<Case>;
pub(crate) type Entity = crate::Entity;
pub(crate) type Schema = serde_json::Value;
pub(crate) type Flag = bool;
pub(crate) type FlagOn = bool;
pub(crate) type Templates = Vec<String>;
pub(crate) type NamedTemplates = Vec<(String, String)>;
pub(crate) type Reference = String;
pub(crate) type References = Vec<String>;
pub(crate) type Descriptions = Vec<(String, String)>;
pub(crate) type Span = Option<u64>;

/// One case of a `switch`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// The text to compare with.
    pub equals: String,
    /// The node to enter on a match.
    pub next: Option<usize>,
}

/// How a reply's body is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextFormat {
    /// As it is to be read.
    Text,
    /// As Markdown, in which each `${…}` stays text.
    Markdown,
}

/// How `case.assign` picks from a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rota {
    /// Whoever holds the fewest cases.
    Load,
    /// Each in turn.
    Turn,
}
