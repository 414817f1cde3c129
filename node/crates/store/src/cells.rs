//! How Rust values become a statement's arguments, and a row's cells become Rust values.

use butler_ast::Format;
use contract::{
    ApprovalState, CaseState, DocumentKind, Folder, PolicyOutcome, RecipientState, Relation, RunState, SendState,
    TokenScope, Topic, VersionState, WaitingOn,
};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_rules::gates::Caution;
use runtime_ids::{ApprovalId, HoldId, *};
use serde::{Serialize, de::DeserializeOwned};
use std::{borrow::Cow, fmt};

/// An argument or a cell. A null keeps its type, which PostgreSQL wants to know.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value<'a> {
    Integer(Option<i64>),
    Text(Option<Cow<'a, str>>),
    Bytes(Option<Cow<'a, [u8]>>),
}

impl<'a> Value<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Integer(None) | Self::Text(None) | Self::Bytes(None))
    }

    pub(crate) fn borrowed(&self) -> Value<'_> {
        match self {
            Self::Integer(number) => Value::Integer(*number),
            Self::Text(text) => Value::Text(text.as_deref().map(Cow::Borrowed)),
            Self::Bytes(bytes) => Value::Bytes(bytes.as_deref().map(Cow::Borrowed)),
        }
    }

    pub(crate) fn into_owned(self) -> Value<'static> {
        match self {
            Self::Integer(number) => Value::Integer(number),
            Self::Text(text) => Value::Text(text.map(|text| text.into_owned().into())),
            Self::Bytes(bytes) => Value::Bytes(bytes.map(|bytes| bytes.into_owned().into())),
        }
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Integer(_) => size_of::<i64>(),
            Self::Text(text) => text.as_deref().map_or(0, str::len),
            Self::Bytes(bytes) => bytes.as_deref().map_or(0, <[u8]>::len),
        }
    }
}

impl Argument for Value<'_> {
    fn to_sql(&self) -> Value<'_> {
        self.borrowed()
    }
}

pub trait Argument {
    fn to_sql(&self) -> Value<'_>;

    /// What stands for a missing one.
    fn null() -> Value<'static>
    where
        Self: Sized,
    {
        Value::Text(None)
    }
}

pub type Arguments<'a> = &'a [&'a dyn Argument];

pub trait Row {
    /// `None` past the last cell, or for one of no type of ours.
    fn cell(&self, index: usize) -> Option<Value<'_>>;
}

/// A value that reads itself from the next cells of a row.
pub trait Stored: Sized {
    fn read(cells: &mut Cells) -> Result<Self>;
}

pub struct Cells<'a> {
    row: &'a dyn Row,
    index: usize,
}

impl<'a> Cells<'a> {
    pub fn new(row: &'a dyn Row) -> Self {
        Self { row, index: 0 }
    }

    pub fn take<T: Stored>(&mut self) -> Result<T> {
        T::read(self)
    }

    fn next<T>(&mut self, convert: impl FnOnce(Value) -> Option<T>) -> Result<T> {
        self.index += 1;
        let converted = self.row.cell(self.index - 1).and_then(convert);
        converted
            .ok_or_else(|| Error::damaged("the database", format!("a cell is not a {}", std::any::type_name::<T>())))
    }

    fn integer<T: TryFrom<i64>>(&mut self) -> Result<T> {
        self.next(|cell| if let Value::Integer(number) = cell { number?.try_into().ok() } else { None })
    }

    pub fn parsed<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.next(|cell| if let Value::Text(text) = cell { parse(&text?) } else { None })
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        self.next(|cell| if let Value::Bytes(bytes) = cell { bytes.map(Cow::into_owned) } else { None })
    }
}

/// A value kept as JSON text. As an argument, a list is read back with `json_each`.
#[derive(Clone, PartialEq)]
pub struct Json<T>(pub T);

impl<T: Serialize> Argument for Json<T> {
    fn to_sql(&self) -> Value<'_> {
        Value::Text(serde_json::to_string(&self.0).ok().map(Cow::Owned))
    }
}

impl<T: DeserializeOwned> Stored for Json<T> {
    fn read(cells: &mut Cells) -> Result<Self> {
        cells.parsed(|text| serde_json::from_str(text).ok()).map(Json)
    }
}

impl<T: Argument> Argument for Option<T> {
    fn to_sql(&self) -> Value<'_> {
        self.as_ref().map_or(T::null(), T::to_sql)
    }
}

/// `None` when its one cell is null.
impl<T: Stored> Stored for Option<T> {
    fn read(cells: &mut Cells) -> Result<Self> {
        if cells.row.cell(cells.index).is_some_and(|cell| cell.is_null()) {
            cells.index += 1;
            return Ok(None);
        }
        T::read(cells).map(Some)
    }
}

impl<T: Argument> Argument for &T {
    fn to_sql(&self) -> Value<'_> {
        (**self).to_sql()
    }

    fn null() -> Value<'static> {
        T::null()
    }
}

impl Argument for &str {
    fn to_sql(&self) -> Value<'_> {
        Value::text(self)
    }
}

macro_rules! cell {
    ($($type:ty),*: $variant:ident, |$value:ident| $to:expr, |$cells:ident| $from:expr) => {$(
        impl Argument for $type {
            fn to_sql(&self) -> Value<'_> {
                let $value = self;
                Value::$variant(Some($to.into()))
            }

            fn null() -> Value<'static> {
                Value::$variant(None)
            }
        }

        impl Stored for $type {
            fn read($cells: &mut Cells) -> Result<Self> {
                $from
            }
        }
    )*};
}

cell!(i64, u32: Integer, |value| *value, |cells| cells.integer());
cell!(bool: Integer, |value| *value, |cells| Ok(cells.integer::<i64>()? != 0));
cell!(u64: Integer, |value| i64::try_from(*value).unwrap_or(i64::MAX),
    |cells| Ok(cells.integer::<i64>()?.max(0).unsigned_abs()));
cell!(Time: Integer, |value| value.0, |cells| cells.integer().map(Time));
cell!(String: Text, |value| value.as_str(), |cells| cells.parsed(|text| Some(text.into())));
cell!(Vec<u8>: Bytes, |value| value.as_slice(), |cells| cells.bytes());
cell!(
    ApprovalId, ButlerId, CaseId, ConversationId, DraftId, HoldId, MailboxId, MessageId, NoteId, PolicyId, RunId,
    SendId, TaskId, TokenId, UserId, ViewId, VersionId:
    Text, |value| value.as_str(), |cells| cells.parsed(|text| text.parse().ok())
);
cell!(
    ApprovalState, CaseState, DocumentKind, TokenScope, Topic, WaitingOn, Folder, Format, PolicyOutcome,
    RecipientState, Relation, RunState, SendState, VersionState:
    Text, |value| value.as_str(), |cells| cells.parsed(Self::named)
);
cell!(contract::EventKind, contract::Target, contract::SendReason: Text,
    |value| value.as_str(), |cells| cells.parsed(Self::named));

cell!(Caution: Text, |value| value.as_str(), |cells| cells.parsed(Self::named));

macro_rules! tuples {
    ($(($($member:ident),*))*) => {$(
        impl<$($member: Stored),*> Stored for ($($member,)*) {
            fn read(cells: &mut Cells) -> Result<Self> {
                Ok(($(cells.take::<$member>()?,)*))
            }
        }
    )*};
}

tuples!((A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

/// The columns that a [`stored`] struct reads. It displays as they are written after `SELECT` or `RETURNING`.
#[derive(Clone, Copy)]
pub struct Columns(pub &'static [&'static dyn fmt::Display]);

impl Columns {
    /// `source` is what follows `FROM`.
    pub const fn of(self, source: &'static str) -> Select {
        Select { columns: self, source }
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (place, column) in self.0.iter().enumerate() {
            let separator = if place == 0 { "" } else { ", " };
            write!(f, "{separator}{column}")?;
        }
        Ok(())
    }
}

/// The start of a query. It displays as `SELECT columns FROM source`.
pub struct Select {
    columns: Columns,
    source: &'static str,
}

impl fmt::Display for Select {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SELECT {} FROM {}", self.columns, self.source)
    }
}

/// Declares a struct together with the columns that it is read from, so that the two cannot get out of step.
///
/// A field reads the column of its own name, or else the SQL after its `=`. Queries select the struct's `COLUMNS`.
#[macro_export]
macro_rules! stored {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty $(= $column:expr)?,)* }
    ) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$note])* $visibility $field: $type,)*
        }

        impl $name {
            $visibility const COLUMNS: $crate::Columns =
                $crate::Columns(&[$(&$crate::stored!(@column $field $($column)?),)*]);
        }

        impl $crate::Stored for $name {
            fn read(cells: &mut $crate::Cells) -> ::mailda_base::error::Result<Self> {
                Ok(Self { $($field: cells.take()?,)* })
            }
        }
    };
    (@column $field:ident) => { stringify!($field) };
    (@column $field:ident $column:expr) => { $column };
}

/// Declares an enum that is stored as one of a few words.
#[macro_export]
macro_rules! stored_words {
    (
        $(#[$attribute:meta])*
        $visibility:vis enum $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $visibility enum $name {
            $($(#[$note])* $variant,)*
        }

        impl $name {
            $visibility fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            $visibility fn named(word: &str) -> Option<Self> {
                match word { $($word => Some(Self::$variant),)* _ => None }
            }
        }

        impl $crate::Argument for $name {
            fn to_sql(&self) -> $crate::SqlValue<'_> {
                $crate::SqlValue::text(self.as_str())
            }
        }

        impl $crate::Stored for $name {
            fn read(cells: &mut $crate::Cells) -> ::mailda_base::error::Result<Self> {
                cells.parsed(Self::named)
            }
        }
    };
}
