//! One connection to SQLite, and the settings that it has at the moment.

use super::{failure, migrate, scrub, turn};
use crate::{backend::Durability, format};
use budgets::{STORE_CACHED_STATEMENTS, STORE_CHECKPOINT_PAGES, STORE_WRITER_CACHE_BYTES};
use mailda_base::error::{Error, Result};
use rusqlite::{Connection, OpenFlags};
use std::{cell::Cell, ops::Deref, path::Path};

pub(super) struct Session {
    connection: Connection,
    durability: Cell<Durability>,
    checks_references: Cell<bool>,
}

impl Session {
    /// Brings the database to this release's format. With no path, it is a private one.
    pub(super) fn open(path: Option<&Path>) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path.unwrap_or(Path::new("")), flags).map_err(failure)?;
        turn::start_waiting();
        connection.busy_handler(Some(turn::while_busy)).map_err(failure)?;
        connection.set_prepared_statement_cache_capacity(STORE_CACHED_STATEMENTS.size());
        let stored_format = migrate::stored_format(&connection).map_err(failure)?;
        format::require_known(stored_format)?;
        let on_disk = format!(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
             PRAGMA secure_delete = ON; PRAGMA wal_autocheckpoint = {};",
            STORE_CHECKPOINT_PAGES.value()
        );
        let settings = if path.is_some() { &on_disk } else { "PRAGMA journal_mode = MEMORY" };
        connection.execute_batch(settings).map_err(failure)?;
        connection.execute_batch("PRAGMA foreign_keys = ON").map_err(failure)?;
        // Format 1 was written without `secure_delete`, so its unused space has copies that no erasure would reach.
        if stored_format == 1 {
            scrub::rewrite(&connection).map_err(|error| Error::failed("migrating", error))?;
        }
        if stored_format < format::FORMAT {
            migrate::apply(&connection, migrate::MIGRATIONS).map_err(|error| Error::failed("migrating", error))?;
        }
        Ok(Self { connection, durability: Durability::Synced.into(), checks_references: true.into() })
    }

    /// The same, with a cache that holds the pages that a batch of mail changes.
    pub(super) fn open_for_writing(path: &Path) -> Result<Self> {
        let session = Self::open(Some(path))?;
        // A negative size is in kibibytes.
        let size = -(STORE_WRITER_CACHE_BYTES.value() as i64 / 1024);
        session.pragma_update(None, "cache_size", size).map_err(failure)?;
        Ok(session)
    }

    /// Neither setting can be changed inside a transaction.
    pub(super) fn prepare_to_write(&self, durability: Durability, checks_references: bool) -> Result {
        if self.durability.get() != durability {
            let level = if durability == Durability::Synced { "FULL" } else { "NORMAL" };
            self.pragma_update(None, "synchronous", level).map_err(failure)?;
            self.durability.set(durability);
        }
        if self.checks_references.get() != checks_references {
            self.pragma_update(None, "foreign_keys", checks_references).map_err(failure)?;
            self.checks_references.set(checks_references);
        }
        Ok(())
    }
}

impl Deref for Session {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}
