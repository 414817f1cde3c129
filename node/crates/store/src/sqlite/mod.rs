//! The only owner of a SQLite connection. It has one writer at a time, so it needs none of the finer locks.

mod migrate;
mod scrub;
mod session;
mod turn;

use crate::{
    backend::{Backend, DiskFailure, Header, Purpose},
    cells::{Arguments, Row, Value},
    db::Restore,
    format, rows,
    rows::Table,
};
use budgets::STORE_ROOM_PROBE_BYTES;
use mailda_base::error::{Error, Result};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};
use rusqlite::{
    Connection, ErrorCode, Statement, params_from_iter,
    types::{Assign, ToSql, ValueRef},
};
use session::Session;
use std::{
    cell::Cell,
    io::Write,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::SystemTime,
};
use turn::WriterQueue;

pub(crate) struct Sqlite {
    own: ReentrantMutex<Session>,
    file: Arc<DatabaseFile>,
    /// Whether the open transaction is on the file's writer.
    uses_writer: Cell<bool>,
    is_erasing: Cell<bool>,
}

/// What a process's connections to one database share.
struct DatabaseFile {
    /// `None` for a private database.
    path: Option<PathBuf>,
    turns: WriterQueue,
    /// A connection forgets the pages that it has cached whenever another one writes. So once a process has several,
    /// they make their writes on this one, in their turn.
    writer: OnceLock<ReentrantMutex<Session>>,
    disk_failure: DiskFailure,
}

fn failure(error: rusqlite::Error) -> Error {
    Error::failed("using the database", error)
}

impl Sqlite {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::first_connection(Some(path))
    }

    pub(crate) fn private() -> Result<Self> {
        Self::first_connection(None)
    }

    fn first_connection(path: Option<&Path>) -> Result<Self> {
        let turns = WriterQueue::new(path.and_then(Path::parent));
        Self::connect(Arc::new(DatabaseFile {
            path: path.map(Into::into),
            turns,
            writer: OnceLock::new(),
            disk_failure: DiskFailure::default(),
        }))
    }

    fn connect(file: Arc<DatabaseFile>) -> Result<Self> {
        let own = ReentrantMutex::new(Session::open(file.path.as_deref())?);
        Ok(Self { own, file, uses_writer: Cell::default(), is_erasing: Cell::default() })
    }

    fn session(&self) -> ReentrantMutexGuard<'_, Session> {
        self.file.writer.get().filter(|_| self.uses_writer.get()).unwrap_or(&self.own).lock()
    }

    fn header(&self) -> Result<Header> {
        format::require_known(migrate::stored_format(&self.session()).map_err(failure)?)?;
        let sql = "SELECT (SELECT coalesce(max(generation), 0) FROM vault_keys), number FROM snapshot_generation";
        let (key_generation, snapshot_generation) =
            rows::all(self, sql, &[])?.pop().ok_or_else(|| Error::damaged("the database", "it has no generation"))?;
        Ok(Header { key_generation, snapshot_generation, now: SystemTime::now().into() })
    }

    /// Ends what has been begun: with `commit` if `work` succeeds, and otherwise with `undo`.
    fn finish(&self, commit: &str, undo: &str, work: impl FnOnce() -> Result) -> Result {
        let mut open = Unfinished { sqlite: self, undo: Some(undo) };
        work()?;
        self.execute(commit, &[])?;
        open.undo = None;
        Ok(())
    }

    /// On a full disk SQLite may end a transaction by itself, and what followed would then commit alone.
    fn require_transaction(&self) -> Result {
        match self.session().is_autocommit() {
            true => Err(Error::failed("writing", "the transaction was rolled back")),
            false => Ok(()),
        }
    }

    fn control(&self, sql: &str) -> Result {
        self.session().prepare_cached(sql).and_then(|mut statement| statement.execute([])).map(drop).map_err(failure)
    }

    /// In the order that they were made, so that each comes after those that it refers to.
    pub(crate) fn tables(&self) -> Result<Vec<Table>> {
        let null_of = |declared: &str| match declared {
            "INTEGER" => Value::Integer(None),
            "BLOB" => Value::Bytes(None),
            _ => Value::Text(None),
        };
        let table = |name: String| {
            let columns: Vec<(String, String)> =
                rows::all(self, "SELECT name, type FROM pragma_table_info($1)", &[&name])?;
            Ok(Table { name, columns: columns.into_iter().map(|(name, kind)| (name, null_of(&kind))).collect() })
        };
        // A table that was rebuilt is newer than those that refer to it, so each goes by its longest chain of
        // references.
        let in_order = "WITH RECURSIVE chain (name, length) AS (
                SELECT name, 0 FROM sqlite_schema WHERE type = 'table'
                UNION SELECT t.name, length + 1 FROM chain, sqlite_schema t, pragma_foreign_key_list(t.name) f
                WHERE t.type = 'table' AND f.\"table\" = chain.name AND t.name <> chain.name
            ) SELECT name FROM chain GROUP BY name ORDER BY max(length), name";
        rows::all(self, in_order, &[])?.into_iter().map(table).collect()
    }

    fn schema(&self) -> rusqlite::Result<Vec<(String, Option<String>)>> {
        let session = self.session();
        let mut statement = session.prepare("SELECT name, sql FROM sqlite_schema")?;
        statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
    }
}

impl Backend for Sqlite {
    fn transaction(&self, purpose: Purpose, work: &mut dyn FnMut(Header) -> Result) -> Result {
        turn::start_waiting();
        let Purpose::Write(_, durability) = purpose else {
            self.control("BEGIN")?;
            return self.finish("COMMIT", "ROLLBACK", || work(self.header()?));
        };
        let _restore = Restore(&self.uses_writer, false);
        let _turn = self.file.turns.take(|| {
            self.uses_writer.set(self.file.writer.get().is_some());
            // Checking references would scan each table that may refer to an erased row, for want of indexes that
            // would slow all intake.
            self.session().prepare_to_write(durability, !self.is_erasing.get())?;
            self.control("BEGIN IMMEDIATE")
        })?;
        self.finish("COMMIT", "ROLLBACK", || work(self.header()?))
    }

    fn savepoint(&self, work: &mut dyn FnMut() -> Result) -> Result {
        self.execute("SAVEPOINT nested", &[])?;
        self.finish("RELEASE nested", "ROLLBACK TO nested; RELEASE nested", work)
    }

    fn execute(&self, sql: &str, arguments: Arguments) -> Result {
        self.require_transaction()?;
        let session = self.session();
        let mut statement = session.prepare_cached(sql).map_err(failure)?;
        let values = values_for(&statement, arguments)?;
        let executed = statement.execute(params_from_iter(values));
        executed.map(drop).map_err(|error| {
            if matches!(error.sqlite_error_code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure)) {
                self.file.disk_failure.note();
            }
            failure(error)
        })
    }

    fn query(&self, sql: &str, arguments: Arguments, visit: &mut dyn FnMut(&dyn Row) -> Result) -> Result {
        let session = self.session();
        let mut statement = session.prepare_cached(sql).map_err(failure)?;
        let values = values_for(&statement, arguments)?;
        let mut rows = statement.query(params_from_iter(values)).map_err(failure)?;
        while let Some(row) = rows.next().map_err(failure)? {
            visit(row)?;
        }
        Ok(())
    }

    fn is_postgres(&self) -> bool {
        false
    }

    fn another_connection(&self) -> Result<Box<dyn Backend>> {
        let Some(path) = &self.file.path else {
            return Err(Error::failed("opening a second connection", "this Node is in memory"));
        };
        if self.file.writer.get().is_none() {
            _ = self.file.writer.set(ReentrantMutex::new(Session::open_for_writing(path)?));
        }
        Ok(Box::new(Self::connect(self.file.clone())?))
    }

    fn missing_from_schema(&self) -> Result<Vec<String>> {
        let found = self.schema().map_err(failure)?;
        let wanted = Self::private()?.schema().map_err(failure)?;
        Ok(wanted.into_iter().filter(|wanted| !found.contains(wanted)).map(|(name, _)| name).collect())
    }

    fn copy_to(&self, path: &Path) -> Result {
        turn::start_waiting();
        let mut copy = Connection::open(path).map_err(failure)?;
        let step = rusqlite::backup::Backup::new(&self.session(), &mut copy).and_then(|backup| backup.step(-1));
        match step.map_err(failure)? {
            rusqlite::backup::StepResult::Done => Ok(()),
            _ => Err(Error::failed("copying", "the database is busy")),
        }
    }

    fn load(&self, source: &dyn Backend) -> Result {
        rows::copy(&self.tables()?, source, self)?;
        // Triggers have counted the rest, but a case is otherwise never born held.
        self.execute(
            "INSERT INTO tallies (counted, name, count)
             SELECT 'cases_held', assignee_id, count(*) FROM cases WHERE assignee_id IS NOT NULL GROUP BY assignee_id",
            &[],
        )
    }

    fn set_erasing(&self, is_on: bool) {
        self.is_erasing.set(is_on);
    }

    fn purge_index(&self, is_first: bool) -> Result<bool> {
        scrub::purge_index(&self.session(), is_first).map_err(failure)
    }

    fn size(&self) -> Result<u64> {
        Ok(rows::all::<u64>(self, "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", &[])?
            .iter()
            .sum())
    }

    fn scrub(&self, rewrites: bool) -> Result {
        turn::start_waiting();
        let _turn = self.file.turns.take(|| Ok(()))?;
        if rewrites {
            scrub::rewrite(&self.session()).map_err(failure)?;
        }
        let is_empty = scrub::empty_log(&self.session()).map_err(failure)?;
        if is_empty { Ok(()) } else { Err(Error::failed("emptying the database's log", "a long read is under way")) }
    }

    fn check_writable(&self) -> Result {
        let Some(folder) = self.file.path.as_deref().and_then(Path::parent) else { return Ok(()) };
        let doing = format!("writing in {}", folder.display());
        self.file.disk_failure.check(&doing)?;
        (tempfile::tempfile_in(folder).and_then(|mut probe| probe.write_all(&vec![1; STORE_ROOM_PROBE_BYTES.size()])))
            .map_err(|error| Error::failed(doing, error))
    }
}

/// SQLite takes `$2` for a name, and numbers the names in the order that they first appear.
fn values_for<'a>(statement: &Statement, arguments: Arguments<'a>) -> Result<Vec<Value<'a>>> {
    let value = |index| {
        let number: usize = statement.parameter_name(index)?.strip_prefix('$')?.parse().ok()?;
        Some(arguments.get(number.checked_sub(1)?)?.to_sql())
    };
    let mut values = Vec::with_capacity(statement.parameter_count());
    for index in 1..=statement.parameter_count() {
        values.push(value(index).ok_or_else(|| Error::failed("using the database", "a placeholder has no argument"))?);
    }
    Ok(values)
}

/// Undoes a transaction or a savepoint unless it was committed, on a panic too.
struct Unfinished<'a> {
    sqlite: &'a Sqlite,
    undo: Option<&'a str>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        // It fails only when SQLite has already rolled back.
        _ = self.undo.map(|undo| self.sqlite.session().execute_batch(undo));
    }
}

impl ToSql for Value<'_> {
    fn to_sql(&self, assign: Assign) -> rusqlite::Result<()> {
        let value = match self {
            Self::Integer(Some(number)) => ValueRef::Integer(*number),
            Self::Text(Some(text)) => ValueRef::Text(text.as_bytes()),
            Self::Bytes(Some(bytes)) => ValueRef::Blob(bytes),
            Self::Integer(None) | Self::Text(None) | Self::Bytes(None) => ValueRef::Null,
        };
        value.to_sql(assign)
    }
}

impl Row for rusqlite::Row<'_> {
    fn cell(&self, index: usize) -> Option<Value<'_>> {
        match self.get_ref(index).ok()? {
            ValueRef::Null => Some(Value::Text(None)),
            ValueRef::Integer(number) => Some(Value::Integer(Some(number))),
            ValueRef::Text(text) => str::from_utf8(text).ok().map(Value::text),
            ValueRef::Blob(bytes) => Some(Value::Bytes(Some(bytes.into()))),
            ValueRef::Real(_) => None,
        }
    }
}
