//! What an effect's handler can take a field as.

use super::checked;
use crate::authority::Service;

/// What a field does with its value, and so whose value it may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldUse {
    /// It is as its author wrote it.
    AsWritten,
    /// It picks a person, a record or a label, so in `mailda/v2` it takes no stranger's value.
    Choice(Picks),
    /// It is only words.
    Content,
}

/// What a [`FieldUse::Choice`] picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Picks {
    /// A member of the mailbox.
    Person,
    /// A case's label.
    Label,
    /// The case to act on.
    Case,
    /// A draft to send.
    Draft,
    /// Any other record of the Node.
    Record,
    /// A record or an account behind a Connector.
    Target,
    /// What a model is told to do.
    Instructions,
    /// How long a case or a run sleeps. It is content where the step states a limit.
    Time,
}

/// What a literal field stands for, where the checker or lint must know.
#[derive(Clone, Copy, Debug)]
pub enum Literal<'a> {
    /// A Contact, a Connector, a Model or a Sorter, which the capabilities must declare.
    Service(Service, &'a str),
    /// Another mailbox, on which the capabilities must declare `send.propose`.
    Mailbox(&'a str),
    /// A Template, which can read any part of the event.
    Template(&'a str),
    /// A JSON Schema, which must compile.
    Schema(&'a serde_json::Value),
    /// Whether the effect binds null and goes on when it fails.
    Optional(bool),
}

/// What a template must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// Text.
    Text,
    /// An address or an id, or a list of them.
    People,
    /// A draft or its id.
    Draft,
    /// A name, a list of names, or null for none.
    Names,
    /// Text, or null.
    TextOrNull,
    /// Any value.
    Anything,
}

/// One template of an effect.
pub struct Template<'a> {
    /// Its key in a document.
    pub key: &'static str,
    /// Its place or its name, where that key holds several.
    pub member: Option<String>,
    /// As written.
    pub source: &'a str,
    /// What it must give.
    pub gives: Gives,
    /// What is done with that.
    pub field_use: FieldUse,
}

/// Evaluates an effect's next template. There is a method for each of [`Gives`].
pub trait Evaluate {
    /// Why it could not.
    type Fault;
    /// As text.
    fn text(&mut self) -> Result<String, Self::Fault>;
    /// As addresses or ids.
    fn people(&mut self) -> Result<Vec<String>, Self::Fault>;
    /// As a draft's id.
    fn draft(&mut self) -> Result<String, Self::Fault>;
    /// As names.
    fn names(&mut self) -> Result<Vec<String>, Self::Fault>;
    /// As text, unless it is null.
    fn text_or_null(&mut self) -> Result<Option<String>, Self::Fault>;
    /// As it is.
    fn anything(&mut self) -> Result<serde_json::Value, Self::Fault>;
}

/// How a field gets from a document to a handler.
pub trait Operand {
    /// The field, checked.
    type Written;
    /// What the handler gets.
    type Evaluated;
    /// In the order that [`Self::evaluate`] asks for them.
    fn templates<'a>(key: &'static str, field_use: FieldUse, written: &'a Self::Written) -> Vec<Template<'a>>;
    /// What it stands for, if it is a literal.
    fn literals<'a>(key: &'static str, written: &'a Self::Written) -> Vec<(&'static str, Literal<'a>)>;
    /// Its value.
    fn evaluate<E: Evaluate>(written: &Self::Written, evaluator: &mut E) -> Result<Self::Evaluated, E::Fault>;
}

/// Each says what its templates give, lists them as members and sources, and evaluates them.
macro_rules! operands {
    ($(
        #[doc = $about:literal] $name:ident($written:ident: $from:ty) -> $to:ty,
        $gives:ident, $members:expr, |$evaluator:pat_param| $value:expr;
    )*) => {$(
        #[doc = $about]
        pub struct $name;

        impl Operand for $name {
            type Written = $from;
            type Evaluated = $to;

            fn templates<'a>(key: &'static str, field_use: FieldUse, $written: &'a $from) -> Vec<Template<'a>> {
                let gives = Gives::$gives;
                let template = |(member, source): (_, &'a String)| Template { key, member, source, gives, field_use };
                $members.into_iter().map(template).collect()
            }

            fn literals<'a>(_: &'static str, _: &'a $from) -> Vec<(&'static str, Literal<'a>)> {
                Vec::new()
            }

            #[allow(unused_variables, reason = "one template needs no look at what was written")]
            fn evaluate<E: Evaluate>($written: &$from, $evaluator: &mut E) -> Result<$to, E::Fault> {
                $value
            }
        }
    )*};
}

fn by_name(written: &[(String, String)]) -> impl Iterator<Item = (Option<String>, &String)> {
    written.iter().map(|(name, source)| (Some(name.clone()), source))
}

operands! {
    /// Text.
    Text(written: String) -> String, Text, [(None, written)], |evaluator| evaluator.text();
    /// Addresses or ids.
    People(written: String) -> Vec<String>, People, [(None, written)], |evaluator| evaluator.people();
    /// A draft's id.
    Draft(written: String) -> String, Draft, [(None, written)], |evaluator| evaluator.draft();
    /// Text that may be left out.
    OptionalText(written: Option<String>) -> Option<String>,
        Text, written.iter().map(|source| (None, source)),
        |evaluator| written.as_ref().map(|_| evaluator.text()).transpose();
    /// A value that may be left out.
    OptionalValue(written: Option<String>) -> Option<serde_json::Value>,
        Anything, written.iter().map(|source| (None, source)),
        |evaluator| written.as_ref().map(|_| evaluator.anything()).transpose();
    /// The names that several templates give.
    Names(written: Vec<String>) -> Vec<String>,
        Names, (0..).zip(written).map(|(place, source): (usize, _)| (Some(place.to_string()), source)),
        |evaluator| Ok(written.iter().map(|_| evaluator.names()).collect::<Result<Vec<_>, _>>()?.concat());
    /// Texts by name, any of which may be null.
    NamedTexts(written: Vec<(String, String)>) -> Vec<(String, Option<String>)>,
        TextOrNull, by_name(written),
        |evaluator| written.iter().map(|(name, _)| Ok((name.clone(), evaluator.text_or_null()?))).collect();
    /// Values by name.
    NamedValues(written: Vec<(String, String)>) -> Vec<(String, serde_json::Value)>,
        Anything, by_name(written),
        |evaluator| written.iter().map(|(name, _)| Ok((name.clone(), evaluator.anything()?))).collect();
}

/// Each says what it stands for. No operand is just a name, so a field cannot name something without saying what.
macro_rules! literals {
    ($(#[doc = $about:literal] $name:ident: $from:ty => $to:ty, |$written:pat_param| $literals:expr;)*) => {$(
        #[doc = $about]
        pub struct $name;

        impl Operand for $name {
            type Written = $from;
            type Evaluated = $to;

            fn templates<'a>(_: &'static str, _: FieldUse, _: &'a $from) -> Vec<Template<'a>> {
                Vec::new()
            }

            fn literals<'a>(key: &'static str, $written: &'a $from) -> Vec<(&'static str, Literal<'a>)> {
                $literals.into_iter().map(|literal| (key, literal)).collect()
            }

            fn evaluate<E: Evaluate>(written: &$from, _: &mut E) -> Result<$to, E::Fault> {
                Ok(Clone::clone(written).into())
            }
        }
    )*};
}

literals! {
    /// What a `lookup` reads.
    Entity: crate::Entity => super::exhaustive::Entity, |_| [];
    /// True or false.
    Flag: bool => bool, |_| [];
    /// Whether the effect binds null and goes on when it fails.
    Optional: bool => bool, |is_optional| [Literal::Optional(*is_optional)];
    /// How an assignee is picked.
    Rota: checked::Rota => checked::Rota, |_| [];
    /// How a body is written.
    TextFormat: checked::TextFormat => checked::TextFormat, |_| [];
    /// A Contact's name.
    Contact: String => String, |name| [Literal::Service(Service::Contact, name)];
    /// The names of Contacts.
    Contacts: Vec<String> => Vec<String>, |names| names.iter().map(|name| Literal::Service(Service::Contact, name));
    /// A Connector's name.
    Connector: String => String, |name| [Literal::Service(Service::Connector, name)];
    /// One operation of the Connector that the same node names.
    Operation: String => String, |_| [];
    /// A Model's name.
    Model: String => String, |name| [Literal::Service(Service::Model, name)];
    /// A Sorter's name.
    Sorter: String => String, |name| [Literal::Service(Service::Sorter, name)];
    /// Another mailbox's address.
    Mailbox: String => String, |address| [Literal::Mailbox(address)];
    /// A Template's name, perhaps with its version.
    TemplateName: String => String, |name| [Literal::Template(name)];
    /// Texts by name.
    Descriptions: Vec<(String, String)> => Vec<(String, String)>, |_| [];
    /// A JSON Schema.
    Schema: serde_json::Value => serde_json::Value, |schema| [Literal::Schema(schema)];
    /// Seconds.
    Span: Option<u64> => Option<u64>, |_| [];
}
