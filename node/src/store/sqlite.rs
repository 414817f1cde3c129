//! The only owner of a SQLite connection. Everything that reaches the database or the transport passes its meter.

use super::{
    cells::{Argument, Cells, Stored},
    migrate::{self, FORMAT},
};
use crate::error::{Error, Result};
use budgets::{STORE_BUSY_SECONDS, STORE_CACHED_STATEMENTS, STORE_CHECKPOINT_PAGES};
use parking_lot::FairMutex;
use rusqlite::{Connection, OpenFlags, params_from_iter};
use std::{
    cell::Cell,
    path::{Path, PathBuf},
    sync::Arc,
};

pub(crate) type Arguments<'a> = &'a [&'a dyn Argument];

pub(crate) struct Db {
    pub(super) connection: Connection,
    path: Option<PathBuf>,
    /// Writers of one process queue here, since SQLite's own wait is a poll that a busy writer would always win.
    turn: Arc<FairMutex<()>>,
    mode: Cell<Mode>,
    subrequests: Cell<u64>,
    batch_is_open: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Idle,
    Reading,
    Writing,
}

pub(super) fn failure(error: rusqlite::Error) -> Error {
    Error::failed("using the database", error)
}

impl Db {
    /// Opens a file that exists, and brings it to this release's format.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::connect(Some(path), Arc::default())
    }

    /// A database that no one else can open and that vanishes when dropped. It stays in memory until it grows large.
    pub(crate) fn private() -> Result<Self> {
        Self::connect(None, Arc::default())
    }

    pub(crate) fn another_connection(&self) -> Result<Self> {
        let path = self
            .path
            .as_deref()
            .ok_or_else(|| Error::failed("opening a second connection", "this Node is in memory"))?;
        Self::connect(Some(path), self.turn.clone())
    }

    fn connect(path: Option<&Path>, turn: Arc<FairMutex<()>>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path.unwrap_or(Path::new("")), flags).map_err(failure)?;
        connection.busy_timeout(STORE_BUSY_SECONDS.duration()).map_err(failure)?;
        connection.set_prepared_statement_cache_capacity(STORE_CACHED_STATEMENTS.size());
        let stored_format = migrate::stored_format(&connection)?;
        let durability = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = {};",
            STORE_CHECKPOINT_PAGES.value()
        );
        connection
            .execute_batch(if path.is_some() { &durability } else { "PRAGMA journal_mode = MEMORY" })
            .map_err(failure)?;
        connection.execute_batch("PRAGMA foreign_keys = ON").map_err(failure)?;
        let path = path.map(Path::to_path_buf);
        let db = Self {
            connection,
            path,
            turn,
            mode: Mode::Idle.into(),
            subrequests: 0.into(),
            batch_is_open: false.into(),
        };
        if stored_format < FORMAT {
            migrate::apply(&db, migrate::MIGRATIONS)?;
        }
        Ok(db)
    }

    /// Subrequests so far: one for each query, each unbroken batch of writes and each transport call.
    pub(crate) fn spent(&self) -> u64 {
        self.subrequests.get()
    }

    /// What [`Self::spent`] will be after one more write.
    pub(crate) fn spent_with_a_write(&self) -> u64 {
        self.spent() + u64::from(!self.batch_is_open.get())
    }

    fn count_call(&self) {
        self.subrequests.set(self.spent() + 1);
        self.batch_is_open.set(false);
    }

    /// Adds a write to the open batch. It returns nothing, since a batch cannot read back.
    pub(crate) fn execute(&self, sql: &str, arguments: Arguments) -> Result {
        if self.mode.get() != Mode::Writing {
            return Err(Error::failed("writing", "the command was declared to only read"));
        }
        self.subrequests.set(self.spent_with_a_write());
        self.batch_is_open.set(true);
        let mut statement = self.connection.prepare_cached(sql).map_err(failure)?;
        statement
            .execute(params_from_iter(arguments.iter().map(|argument| argument.to_sql())))
            .map(drop)
            .map_err(failure)
    }

    /// Visits each row without holding them all.
    pub(crate) fn each<T: Stored>(
        &self,
        sql: &str,
        arguments: Arguments,
        mut visit: impl FnMut(T) -> Result,
    ) -> Result {
        self.count_call();
        let mut statement = self.connection.prepare_cached(sql).map_err(failure)?;
        let mut rows =
            statement.query(params_from_iter(arguments.iter().map(|argument| argument.to_sql()))).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            visit(T::read(&mut Cells::new(row))?)?;
        }
        Ok(())
    }

    pub(crate) fn rows<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        let mut all = Vec::new();
        self.each(sql, arguments, |row| {
            all.push(row);
            Ok(())
        })?;
        Ok(all)
    }

    pub(crate) fn row<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<Option<T>> {
        Ok(self.rows(sql, arguments)?.into_iter().next())
    }

    /// A row that must exist.
    pub(crate) fn one<T: Stored>(&self, sql: &str, arguments: Arguments) -> Result<T> {
        self.row(sql, arguments)?.ok_or_else(|| Error::damaged("the database", "a row that others refer to is missing"))
    }

    /// All of `work` or none of it. Inside another write it is a savepoint, and is durable only once that commits.
    pub(crate) fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        match self.mode.get() {
            Mode::Idle => {
                let _turn = self
                    .turn
                    .try_lock_for(STORE_BUSY_SECONDS.duration())
                    .ok_or_else(|| Error::failed("writing", "the database is busy"))?;
                self.transaction(Mode::Writing, "BEGIN IMMEDIATE", "COMMIT", "ROLLBACK", work)
            }
            // On a full disk SQLite may end the outer transaction, and a savepoint would then begin one of its own.
            Mode::Writing if self.connection.is_autocommit() => {
                Err(Error::failed("writing", "the transaction was rolled back"))
            }
            Mode::Writing => self.transaction(
                Mode::Writing,
                "SAVEPOINT nested",
                "RELEASE nested",
                "ROLLBACK TO nested; RELEASE nested",
                work,
            ),
            Mode::Reading => Err(Error::failed("writing", "the command was declared to only read")),
        }
    }

    /// Every query of `work` sees the same state.
    pub(crate) fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.mode.get() == Mode::Idle {
            self.transaction(Mode::Reading, "BEGIN", "COMMIT", "ROLLBACK", work)
        } else {
            work()
        }
    }

    fn transaction<T>(
        &self,
        mode: Mode,
        begin: &str,
        commit: &str,
        undo: &str,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let control =
            |sql| self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute([])).map_err(failure);
        control(begin)?;
        let mut open = OpenTransaction { db: self, outer_mode: self.mode.replace(mode), undo: Some(undo) };
        self.batch_is_open.set(false);
        let result = work()?;
        control(commit)?;
        open.undo = None;
        Ok(result)
    }

    /// The tables, indexes and triggers that are not as the migrations make them.
    pub(crate) fn missing_from_schema(&self) -> Result<Vec<String>> {
        let schema = |db: &Self| db.rows::<(String, Option<String>)>("SELECT name, sql FROM sqlite_schema", &[]);
        let found = schema(self)?;
        Ok(schema(&Self::private()?)?
            .into_iter()
            .filter(|wanted| !found.contains(wanted))
            .map(|(name, _)| name)
            .collect())
    }

    /// Copies one consistent state into an empty file, while others go on writing.
    pub(crate) fn copy_to(&self, path: &Path) -> Result {
        self.count_call();
        let mut copy = Connection::open(path).map_err(failure)?;
        let step = rusqlite::backup::Backup::new(&self.connection, &mut copy)
            .and_then(|backup| backup.step(-1))
            .map_err(failure)?;
        if step == rusqlite::backup::StepResult::Done {
            Ok(())
        } else {
            Err(Error::failed("copying", "the database is busy"))
        }
    }
}

/// Undoes its transaction unless committed, on a panic too.
struct OpenTransaction<'a> {
    db: &'a Db,
    outer_mode: Mode,
    undo: Option<&'a str>,
}

impl Drop for OpenTransaction<'_> {
    fn drop(&mut self) {
        self.db.mode.set(self.outer_mode);
        self.db.batch_is_open.set(false);
        if let Some(undo) = self.undo {
            // It fails only when SQLite has already rolled back.
            _ = self.db.connection.execute_batch(undo);
        }
    }
}

/// Something outside the Node, which can be reached only through the meter.
pub(crate) struct Metered<T: ?Sized>(Arc<T>);

impl<T: ?Sized> Metered<T> {
    pub(crate) fn new(inner: Arc<T>) -> Self {
        Self(inner)
    }

    pub(crate) fn call<R>(&self, db: &Db, call: impl FnOnce(&T) -> R) -> R {
        db.count_call();
        call(&self.0)
    }
}

impl<T: ?Sized> Clone for Metered<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const INSERT: &str = "INSERT INTO traffic (minute, sent, bounced) VALUES (?1, 0, 0)";

    #[test]
    fn the_meter_counts_queries_batches_and_transport_calls() {
        let db = Db::private().unwrap();
        let before = db.spent();
        db.write(|| {
            db.execute(INSERT, &[&1_i64])?;
            db.execute(INSERT, &[&2_i64])?;
            db.one::<i64>("SELECT 1", &[])?;
            db.execute(INSERT, &[&3_i64])
        })
        .unwrap();
        Metered::new(Arc::new(())).call(&db, |()| ());
        assert_eq!(db.spent() - before, 4);
    }

    #[test]
    fn a_failed_inner_write_is_undone_alone_and_a_read_cannot_write() {
        let db = Db::private().unwrap();
        db.write(|| {
            db.execute(INSERT, &[&1_i64])?;
            assert!(db.write(|| db.execute(INSERT, &[&2_i64]).and(db.execute(INSERT, &[&1_i64]))).is_err());
            Ok(())
        })
        .unwrap();
        assert!(db.read(|| db.execute(INSERT, &[&3_i64])).is_err());
        assert_eq!(db.rows::<i64>("SELECT minute FROM traffic", &[]).unwrap(), [1]);
    }
}
