//! What an effect's handler can take a field as.

/// What a template must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gives {
    /// Text.
    Text,
    /// An address or an id, or a list of them.
    People,
    /// A draft or its id.
    Draft,
}

/// One template of an effect.
pub struct Template<'a> {
    /// Its key in a document.
    pub key: &'static str,
    /// As written.
    pub source: &'a str,
    /// What it must give.
    pub gives: Gives,
}

/// Evaluates the template under a key. There is a method for each of [`Gives`].
pub trait Evaluate {
    /// Why it could not.
    type Fault;
    /// As text.
    fn text(&mut self, key: &'static str) -> Result<String, Self::Fault>;
    /// As addresses or ids.
    fn people(&mut self, key: &'static str) -> Result<Vec<String>, Self::Fault>;
    /// As a draft's id.
    fn draft(&mut self, key: &'static str) -> Result<String, Self::Fault>;
}

/// How a field gets from a document to a handler.
pub trait Operand {
    /// The field, checked.
    type Written;
    /// What the handler gets.
    type Evaluated;
    /// Its template, if it has one.
    fn template<'a>(key: &'static str, written: &'a Self::Written) -> Option<Template<'a>>;
    /// Its value.
    fn evaluate<E: Evaluate>(
        key: &'static str,
        written: &Self::Written,
        evaluator: &mut E,
    ) -> Result<Self::Evaluated, E::Fault>;
}

macro_rules! templates {
    ($($(#[$about:meta])* $name:ident: $method:ident -> $evaluated:ty;)*) => {$(
        $(#[$about])*
        pub struct $name;

        impl Operand for $name {
            type Written = String;
            type Evaluated = $evaluated;

            fn template<'a>(key: &'static str, source: &'a String) -> Option<Template<'a>> {
                Some(Template { key, source, gives: Gives::$name })
            }

            fn evaluate<E: Evaluate>(key: &'static str, _: &String, evaluator: &mut E) -> Result<$evaluated, E::Fault> {
                evaluator.$method(key)
            }
        }
    )*};
}

templates! {
    /// Text.
    Text: text -> String;
    /// Addresses or ids.
    People: people -> Vec<String>;
    /// A draft's id.
    Draft: draft -> String;
}

/// Text that may be left out.
pub struct OptionalText;

impl Operand for OptionalText {
    type Written = Option<String>;
    type Evaluated = Option<String>;

    fn template<'a>(key: &'static str, written: &'a Option<String>) -> Option<Template<'a>> {
        Text::template(key, written.as_ref()?)
    }

    fn evaluate<E: Evaluate>(
        key: &'static str,
        written: &Option<String>,
        evaluator: &mut E,
    ) -> Result<Option<String>, E::Fault> {
        written.as_ref().map(|_| evaluator.text(key)).transpose()
    }
}

/// What a `lookup` reads, which is a literal.
pub struct Entity;

impl Operand for Entity {
    type Written = crate::Entity;
    type Evaluated = super::exhaustive::Entity;

    fn template<'a>(_: &'static str, _: &'a crate::Entity) -> Option<Template<'a>> {
        None
    }

    fn evaluate<E: Evaluate>(_: &'static str, written: &crate::Entity, _: &mut E) -> Result<Self::Evaluated, E::Fault> {
        Ok((*written).into())
    }
}
