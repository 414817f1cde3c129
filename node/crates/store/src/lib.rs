//! Transactions on SQLite and PostgreSQL, with the jobs, the vault and the audit chain.

pub mod audit;
mod backend;
pub mod bell;
mod cells;
pub mod cipher;
mod db;
mod format;
pub mod intake_log;
pub mod jobs;
mod paging;
mod postgres;
mod rows;
mod sqlite;
mod steady;
mod transaction;
pub mod vault;
pub mod wakes;

pub use backend::Lock;
pub use cells::{Argument, Arguments, Cells, Columns, Json, Select, Stored, Value as SqlValue};
pub use db::{Db, Metered};
pub use paging::Paging;
pub use transaction::{Store, Tx};
