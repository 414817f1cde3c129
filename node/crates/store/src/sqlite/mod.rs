//! The only owner of a SQLite connection. It has one writer at a time, so it needs none of the finer locks.

mod migrate;
mod scrub;
mod turn;

use crate::{
    backend::{Backend, DiskFailure, Durability, Header, Purpose},
    cells::{Arguments, Row, Value},
    format, rows,
    rows::Table,
};
use budgets::{STORE_CACHED_STATEMENTS, STORE_CHECKPOINT_PAGES, STORE_ROOM_PROBE_BYTES};
use mailda_base::error::{Error, Result};
use rusqlite::{
    Connection, ErrorCode, OpenFlags, Statement, params_from_iter,
    types::{Assign, ToSql, ValueRef},
};
use std::{
    cell::Cell,
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};
use turn::WriterQueue;

pub(crate) struct Sqlite {
    connection: Connection,
    file: Arc<DatabaseFile>,
    durability: Cell<Durability>,
}

/// What a process's connections to one database share.
struct DatabaseFile {
    /// `None` for a private database.
    path: Option<PathBuf>,
    turns: WriterQueue,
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
            disk_failure: DiskFailure::default(),
        }))
    }

    fn connect(file: Arc<DatabaseFile>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection =
            Connection::open_with_flags(file.path.as_deref().unwrap_or(Path::new("")), flags).map_err(failure)?;
        turn::start_waiting();
        connection.busy_handler(Some(turn::while_busy)).map_err(failure)?;
        connection.set_prepared_statement_cache_capacity(STORE_CACHED_STATEMENTS.size());
        let stored_format = migrate::stored_format(&connection).map_err(failure)?;
        format::require_known(stored_format)?;
        let on_disk = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY; PRAGMA \
             secure_delete = ON;
             PRAGMA wal_autocheckpoint = {};",
            STORE_CHECKPOINT_PAGES.value()
        );
        let settings = if file.path.is_some() { &on_disk } else { "PRAGMA journal_mode = MEMORY" };
        connection.execute_batch(settings).map_err(failure)?;
        connection.execute_batch("PRAGMA foreign_keys = ON").map_err(failure)?;
        // Format 1 was written without `secure_delete`, so its unused space has copies that no erasure would reach.
        if stored_format == 1 {
            scrub::rewrite(&connection).map_err(|error| Error::failed("migrating", error))?;
        }
        if stored_format < format::FORMAT {
            migrate::apply(&connection, migrate::MIGRATIONS).map_err(|error| Error::failed("migrating", error))?;
        }
        Ok(Self { connection, file, durability: Durability::Synced.into() })
    }

    fn header(&self) -> Result<Header> {
        format::require_known(migrate::stored_format(&self.connection).map_err(failure)?)?;
        let sql = "SELECT (SELECT coalesce(max(generation), 0) FROM vault_keys), number FROM snapshot_generation";
        let (key_generation, snapshot_generation) =
            rows::all(self, sql, &[])?.pop().ok_or_else(|| Error::damaged("the database", "it has no generation"))?;
        Ok(Header { key_generation, snapshot_generation, now: SystemTime::now().into() })
    }

    fn set_durability(&self, durability: Durability) -> Result {
        if self.durability.get() != durability {
            let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
            self.connection.pragma_update(None, "synchronous", level).map_err(failure)?;
            self.durability.set(durability);
        }
        Ok(())
    }

    /// Ends what has been begun: with `commit` if `work` succeeds, and otherwise with `undo`.
    fn finish(&self, commit: &str, undo: &str, work: impl FnOnce() -> Result) -> Result {
        let mut open = Unfinished { connection: &self.connection, undo: Some(undo) };
        work()?;
        self.execute(commit, &[])?;
        open.undo = None;
        Ok(())
    }

    /// On a full disk SQLite may end a transaction by itself, and what followed would then commit alone.
    fn require_transaction(&self) -> Result {
        match self.connection.is_autocommit() {
            true => Err(Error::failed("writing", "the transaction was rolled back")),
            false => Ok(()),
        }
    }

    fn control(&self, sql: &str) -> Result {
        self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute([])).map(drop).map_err(failure)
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
        let mut statement = self.connection.prepare("SELECT name, sql FROM sqlite_schema")?;
        statement.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect()
    }
}

impl Backend for Sqlite {
    fn transaction(&self, purpose: Purpose, work: &mut dyn FnMut(Header) -> Result) -> Result {
        turn::start_waiting();

        let _turn = match purpose {
            Purpose::Read => self.control("BEGIN").map(|()| None)?,
            Purpose::Write(_, durability) => {
                self.set_durability(durability)?;
                Some(self.file.turns.take(|| self.control("BEGIN IMMEDIATE"))?)
            }
        };
        self.finish("COMMIT", "ROLLBACK", || work(self.header()?))
    }

    fn savepoint(&self, work: &mut dyn FnMut() -> Result) -> Result {
        self.execute("SAVEPOINT nested", &[])?;
        self.finish("RELEASE nested", "ROLLBACK TO nested; RELEASE nested", work)
    }

    fn execute(&self, sql: &str, arguments: Arguments) -> Result {
        self.require_transaction()?;
        let mut statement = self.connection.prepare_cached(sql).map_err(failure)?;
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
        let mut statement = self.connection.prepare_cached(sql).map_err(failure)?;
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
        if self.file.path.is_none() {
            return Err(Error::failed("opening a second connection", "this Node is in memory"));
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
        let step = rusqlite::backup::Backup::new(&self.connection, &mut copy).and_then(|backup| backup.step(-1));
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

    fn set_erasing(&self, is_on: bool) -> Result {
        scrub::set_erasing(&self.connection, is_on).map_err(failure)
    }

    fn purge_index(&self, is_first: bool) -> Result<bool> {
        scrub::purge_index(&self.connection, is_first).map_err(failure)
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
            scrub::rewrite(&self.connection).map_err(failure)?;
        }
        let is_empty = scrub::empty_log(&self.connection).map_err(failure)?;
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
    let values: Option<Vec<Value>> = (1..=statement.parameter_count()).map(value).collect();
    values.ok_or_else(|| Error::failed("using the database", "a placeholder has no argument"))
}

/// Undoes a transaction or a savepoint unless it was committed, on a panic too.
struct Unfinished<'a> {
    connection: &'a Connection,
    undo: Option<&'a str>,
}

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        // It fails only when SQLite has already rolled back.
        _ = self.undo.map(|undo| self.connection.execute_batch(undo));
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
