//! What a Butler can read. Each record is declared once: the engine must fill every field to build one, and lint and
//! the reference page read the same list.

pub mod outcome;
mod v1;
pub mod v2;

use crate::value::Value;
use butler_ast::host::{Binds, Entity};
use std::collections::BTreeMap;
pub use v1::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// Known only at run time.
    Any,
    Bool,
    Integer,
    Text,
    /// Text that is one of these.
    Word(&'static [&'static str]),
    List(&'static Type),
    /// An object whose keys are known only at run time.
    Map,
    Record(&'static Record),
}

#[derive(Debug, PartialEq)]
pub struct Record {
    pub name: &'static str,
    pub fields: &'static [RecordField],
}

#[derive(Debug, PartialEq)]
pub struct RecordField {
    pub name: &'static str,
    pub holds: Type,
    pub nullable: bool,
    /// Whether the Node or the organization made it, and no stranger. A record's own fields say for themselves.
    pub is_trusted: bool,
    pub about: &'static str,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "anything",
            Self::Bool => "true or false",
            Self::Integer => "an integer",
            Self::Text | Self::Word(_) => "text",
            Self::List(_) => "a list",
            Self::Map | Self::Record(_) => "an object",
        }
    }

    pub(crate) fn of_result(result: Binds, is_v1: bool) -> Self {
        match result {
            Binds::Entity(Entity::Message) => Message::TYPE,
            Binds::Entity(Entity::Conversation) => Conversation::TYPE,
            Binds::Entity(Entity::Case) if is_v1 => Case::TYPE,
            Binds::Entity(Entity::Case) => v2::Case::TYPE,
            Binds::Rendered => v2::Rendered::TYPE,
            Binds::Answer => Self::Any,
            Binds::Approved | Binds::Extracted => Self::Map,
            Binds::Classified => v2::Classified::TYPE,
            Binds::Sorted => v2::Sorted::TYPE,
            Binds::Written => v2::Written::TYPE,
            Binds::Judged => v2::Judged::TYPE,
            Binds::Entity(Entity::Mailbox) => Mailbox::TYPE,
            Binds::Entity(Entity::Draft) | Binds::Draft => Draft::TYPE,
        }
    }
}

/// A Rust type that a Butler can read.
pub trait Readable {
    const TYPE: Type;
    const NULLABLE: bool = false;
    fn into_value(self) -> Value;
}

macro_rules! readable {
    ($($rust:ty: $type:expr, $convert:expr;)*) => {$(
        impl Readable for $rust {
            const TYPE: Type = $type;
            fn into_value(self) -> Value {
                $convert(self)
            }
        }
    )*};
}

readable! {
    bool: Type::Bool, Value::Bool;
    i64: Type::Integer, Value::Integer;
    String: Type::Text, |text: String| Value::Text(text.into());
    BTreeMap<String, Value>: Type::Map, Value::object;
}

impl<T: Readable> Readable for Option<T> {
    const TYPE: Type = T::TYPE;
    const NULLABLE: bool = true;
    fn into_value(self) -> Value {
        self.map_or(Value::Null, T::into_value)
    }
}

impl<T: Readable> Readable for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);
    fn into_value(self) -> Value {
        Value::list(self.into_iter().map(T::into_value).collect())
    }
}

macro_rules! records {
    (@is trusted) => { true };
    (@is) => { false };
    (@type $type:ty) => { <$type>::TYPE };
    (@type $type:ty, $words:expr) => { Type::Word($words) };
    ($($name:ident = $title:literal {
        $(#[doc = $about:literal] $(#[$mark:ident])? $field:ident: $type:ty $(= $words:expr)?,)*
    })*) => {
        /// These records, for the reference page.
        #[cfg(test)]
        pub(crate) const RECORDS: &[Type] = &[$($name::TYPE),*];
        $(
            #[allow(non_snake_case)]
            pub struct $name {
                $(#[doc = $about] pub $field: $type,)*
            }

            impl Readable for $name {
                const TYPE: Type = Type::Record(&Record {
                    name: $title,
                    fields: &[$(RecordField {
                        name: stringify!($field),
                        holds: records!(@type $type $(, $words)?),
                        nullable: <$type>::NULLABLE,
                        is_trusted: records!(@is $($mark)?),
                        about: $about.trim_ascii(),
                    }),*],
                });

                fn into_value(self) -> Value {
                    Value::object([$((stringify!($field).into(), self.$field.into_value())),*].into())
                }
            }
        )*
    };
}

use records;

impl Record {
    pub fn field(&'static self, name: &str) -> Option<&'static RecordField> {
        self.fields.iter().find(|field| field.name == name)
    }
}

/// Every record, for the reference page.
#[cfg(test)]
pub(crate) const ALL: [&[Type]; 3] = [v1::RECORDS, v2::RECORDS, outcome::RECORDS];
