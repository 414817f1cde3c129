//! Transactions on SQLite and PostgreSQL, with the jobs, the vault and the audit chain.

pub mod audit;
mod backend;
mod case_numbers;
mod cells;
pub mod clock;
mod db;
mod format;
pub mod jobs;
mod locks;
mod lookups;
pub mod notifier;
mod paging;
mod postgres;
mod rows;
mod snapshot;
mod sqlite;
pub mod tallies;
mod transaction;
pub mod vault;
pub mod wakes;

pub use backend::Dialects;
pub use cells::{Argument, Arguments, Cells, Columns, Json, Select, Stored, Value as SqlValue};
pub use db::{Db, Metered};
pub use locks::Lock;
pub use lookups::Lookup;
pub use paging::Paging;
pub use snapshot::Snapshot;
pub use transaction::{Store, Tx};
