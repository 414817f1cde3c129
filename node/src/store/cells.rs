//! How Rust values become a statement's arguments, and a row's cells become Rust values.

use crate::{
    clock::Time,
    error::{Error, Result},
};
use butler_ast::Format;
use contract::{CaseState, PolicyOutcome, RecipientState, Relation, RunState, SendState, VersionState};
use runtime_ids::*;
use rusqlite::types::{Assign, FromSql, ToSql, ValueRef};
use serde::{Serialize, de::DeserializeOwned};

pub(crate) trait Argument {
    fn to_sql(&self) -> Bound<'_>;
}

/// An argument as SQLite takes it.
pub(crate) enum Bound<'a> {
    Borrowed(ValueRef<'a>),
    Built(String),
}

impl ToSql for Bound<'_> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        match self {
            Self::Borrowed(value) => value.to_sql(assign),
            Self::Built(text) => ToSql::to_sql(text, assign),
        }
    }
}

/// A value that reads itself from the next cells of a row.
pub(crate) trait Stored: Sized {
    fn read(cells: &mut Cells) -> Result<Self>;
}

pub(crate) struct Cells<'a> {
    row: &'a rusqlite::Row<'a>,
    index: usize,
}

impl<'a> Cells<'a> {
    pub(super) fn new(row: &'a rusqlite::Row<'a>) -> Self {
        Self { row, index: 0 }
    }

    pub(crate) fn take<T: Stored>(&mut self) -> Result<T> {
        T::read(self)
    }

    /// A time, as a response spells it.
    pub(crate) fn time(&mut self) -> Result<String> {
        Ok(self.take::<Time>()?.to_string())
    }

    fn raw<T: FromSql>(&mut self) -> Result<T> {
        self.index += 1;
        self.row.get(self.index - 1).map_err(|error| Error::damaged("the database", error))
    }

    fn parsed<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Result<T> {
        self.index += 1;
        let parsed = self.row.get_ref(self.index - 1).ok().and_then(|cell| parse(cell.as_str().ok()?));
        parsed.ok_or_else(|| Error::damaged("the database", format!("a cell is not a {}", std::any::type_name::<T>())))
    }
}

/// A value kept as JSON text. As an argument, a list is read back with `json_each`.
pub(crate) struct Json<T>(pub(crate) T);

impl<T: Serialize> Argument for Json<T> {
    fn to_sql(&self) -> Bound<'_> {
        serde_json::to_string(&self.0).map_or(Bound::Borrowed(ValueRef::Null), Bound::Built)
    }
}

impl<T: DeserializeOwned> Stored for Json<T> {
    fn read(cells: &mut Cells) -> Result<Self> {
        cells.parsed(|text| serde_json::from_str(text).ok()).map(Json)
    }
}

impl<T: Argument> Argument for Option<T> {
    fn to_sql(&self) -> Bound<'_> {
        self.as_ref().map_or(Bound::Borrowed(ValueRef::Null), T::to_sql)
    }
}

/// `None` when its one cell is null.
impl<T: Stored> Stored for Option<T> {
    fn read(cells: &mut Cells) -> Result<Self> {
        if matches!(cells.row.get_ref(cells.index), Ok(ValueRef::Null)) {
            cells.index += 1;
            return Ok(None);
        }
        T::read(cells).map(Some)
    }
}

impl<T: Argument + ?Sized> Argument for &T {
    fn to_sql(&self) -> Bound<'_> {
        (**self).to_sql()
    }
}

impl Argument for str {
    fn to_sql(&self) -> Bound<'_> {
        Bound::Borrowed(self.into())
    }
}

macro_rules! cell {
    ($($type:ty),*: |$value:ident| $to:expr, |$cells:ident| $from:expr) => {$(
        impl Argument for $type {
            fn to_sql(&self) -> Bound<'_> {
                let $value = self;
                Bound::Borrowed($to.into())
            }
        }

        impl Stored for $type {
            fn read($cells: &mut Cells) -> Result<Self> {
                $from
            }
        }
    )*};
}

cell!(i64: |value| ValueRef::Integer(*value), |cells| cells.raw());
cell!(u32, bool: |value| ValueRef::Integer(i64::from(*value)), |cells| cells.raw());
cell!(u64: |value| ValueRef::Integer(i64::try_from(*value).unwrap_or(i64::MAX)), |cells| Ok(cells.raw::<i64>()?.max(0).unsigned_abs()));
cell!(Time: |value| ValueRef::Integer(value.0), |cells| cells.raw().map(Time));
cell!(String: |value| value.as_str(), |cells| cells.raw());
cell!(Vec<u8>: |value| value.as_slice(), |cells| cells.raw());
cell!(
    ButlerId, CaseId, ConversationId, DraftId, MailboxId, MessageId, PolicyId, RunId, SendId, TokenId, UserId, VersionId:
    |value| value.as_str(), |cells| cells.parsed(|text| text.parse().ok())
);
cell!(
    CaseState, Format, PolicyOutcome, RecipientState, Relation, RunState, SendState, VersionState:
    |value| value.as_str(), |cells| cells.parsed(Self::named)
);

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

/// Declares a struct that reads its fields from a row, in order.
macro_rules! stored {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$attribute])*
        $visibility struct $name {
            $($(#[$note])* $visibility $field: $type,)*
        }

        impl $crate::store::Stored for $name {
            fn read(cells: &mut $crate::store::Cells) -> $crate::error::Result<Self> {
                Ok(Self { $($field: cells.take()?,)* })
            }
        }
    };
}
pub(crate) use stored;
