//! What a database must do for a Node. Queries are written once, above this, and only what differs is below it.

use crate::{
    cells::{Arguments, Row},
    locks::Lock,
    notifier::{Lane, Notifier},
};
use budgets::STORE_FAILURE_MEMORY_SECONDS;
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use parking_lot::Mutex;
use std::{path::Path, time::Instant};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Every query sees the same state.
    Read,
    Write(Sharing, Durability),
}

/// Which other writes may go on meanwhile, where the database has more than one writer.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sharing {
    /// None may.
    Exclusive,
    /// Those that hold other [`Lock`]s may.
    Shared,
    /// The same, for a write that is many pieces of work and so cannot take all its locks in order.
    Batch,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    /// On disk when the commit returns, with all commits before it.
    Synced,
    /// A power cut may undo it, whole. For work that a job would then do again.
    Lazy,
}

/// Something that the two databases spell differently, written side by side.
pub struct Dialects<T> {
    pub sqlite: T,
    pub postgres: T,
}

/// What a transaction learns as it begins.
pub(crate) struct Header {
    pub(crate) key_generation: u32,
    /// Changes with anything that a [`crate::Snapshot`] holds.
    pub(crate) snapshot_generation: i64,
    pub(crate) now: Time,
}

pub(crate) trait Backend: Send {
    /// Commits if `work` succeeds, and otherwise undoes it, on a panic too. Refuses a newer stored format.
    fn transaction(&self, purpose: Purpose, work: &mut dyn FnMut(Header) -> Result) -> Result;
    /// Undoes `work` alone if it fails. After a fault of the database's own, the whole transaction may be lost.
    fn savepoint(&self, work: &mut dyn FnMut() -> Result) -> Result;
    /// A fault may show only at the next query, or at the commit.
    fn execute(&self, sql: &str, arguments: Arguments) -> Result;
    /// `visit` must not use this connection.
    fn query(&self, sql: &str, arguments: Arguments, visit: &mut dyn FnMut(&dyn Row) -> Result) -> Result;
    /// Several queries in one round trip. Each row comes with its query's place in the list.
    fn query_each(&self, queries: &[(&str, Arguments)], visit: &mut dyn FnMut(usize, &dyn Row) -> Result) -> Result {
        let mut queries = queries.iter().enumerate();
        queries.try_for_each(|(place, (sql, arguments))| self.query(sql, arguments, &mut |row| visit(place, row)))
    }
    /// PostgreSQL's writes go on side by side, at the far end of a network. SQLite has no use for the next five.
    fn is_postgres(&self) -> bool;
    /// Held from the next statement until the transaction ends, or a savepoint around it is undone.
    fn lock(&self, _: &Lock) -> Result {
        Ok(())
    }
    /// The same without waiting. Says whether the lock was free.
    fn try_lock(&self, _: &Lock) -> Result<bool> {
        Ok(true)
    }
    fn is_locked_by_another(&self, _: &Lock) -> Result<bool> {
        Ok(false)
    }
    /// Tells other processes, once this transaction has committed, that a lane has work.
    fn announce(&self, _: Lane) {}
    /// Passes on what other processes announce, until the connection is lost.
    fn listen(&self, _: &Notifier) -> Result {
        Ok(())
    }
    fn another_connection(&self) -> Result<Box<dyn Backend>>;
    /// The tables, indexes and triggers that are not as the migrations make them.
    fn missing_from_schema(&self) -> Result<Vec<String>>;
    /// Copies one consistent state into an empty SQLite file, while others go on writing.
    fn copy_to(&self, path: &Path) -> Result;
    /// Fills a database that has no Node from another. Each is in a transaction.
    fn load(&self, source: &dyn Backend) -> Result;
    /// Outside a transaction. While it is on, whoever deletes a row may have to answer for what refers to it.
    fn set_erasing(&self, _: bool) {}

    /// In a write: drops some of what the search index still has of deleted items. Says whether there may be more.
    fn purge_index(&self, _is_first: bool) -> Result<bool> {
        Ok(false)
    }

    /// In a transaction: the bytes on disk.
    fn size(&self) -> Result<u64>;

    /// Outside a transaction: takes deleted rows out of the files. A rewrite of all of them keeps writers waiting.
    fn scrub(&self, rewrites: bool) -> Result;

    /// Fails if mail could not be stored for want of space, or of a standby.
    fn check_writable(&self) -> Result;
}

/// When the disk last refused a write.
#[derive(Default)]
pub(crate) struct DiskFailure(Mutex<Option<Instant>>);

impl DiskFailure {
    pub(crate) fn note(&self) {
        *self.0.lock() = Some(Instant::now());
    }

    pub(crate) fn check(&self, doing: &str) -> Result {
        let is_recent = self.0.lock().is_some_and(|at| at.elapsed() < STORE_FAILURE_MEMORY_SECONDS.duration());
        if is_recent { Err(Error::failed(doing, "the disk has just refused a write")) } else { Ok(()) }
    }
}
