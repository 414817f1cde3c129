//! What every layer above works with: the database, its jobs, the vault and the time.

pub(crate) mod audit;
mod backend;
pub(crate) mod bell;
mod cells;
pub(crate) mod cipher;
mod db;
mod format;
pub(crate) mod intake_log;
pub(crate) mod jobs;
mod paging;
mod postgres;
mod rows;
mod sqlite;
mod steady;
mod transaction;
pub(crate) mod vault;
pub(crate) mod wakes;

pub(crate) use backend::Lock;
pub(crate) use cells::{
    Argument, Arguments, Cells, Columns, Json, Select, Stored, Value as SqlValue, stored, stored_words,
};
pub(crate) use db::{Db, Metered};
pub(crate) use paging::Paging;
pub(crate) use transaction::{Store, Tx};
