//! Numbered migrations. The number applied is SQLite's `user_version`, and is the Node's stored format.

use super::sqlite::{Db, failure};
use crate::error::{Result, conflict};
use rusqlite::{Batch, Connection, fallible_iterator::FallibleIterator};

pub(super) const MIGRATIONS: &[&str] = &[include_str!("../../migrations/0001_first.sql")];
pub(crate) const FORMAT: usize = MIGRATIONS.len();

/// Refuses a database from a newer release, before anything has touched it.
pub(super) fn stored_format(connection: &Connection) -> Result<usize> {
    let format = user_version(connection)?;
    if format > FORMAT {
        return Err(conflict(
            "E_NEWER_FORMAT",
            format!("the Node is in stored format {format}, and this release knows only up to {FORMAT}"),
            "An older release could damage what it does not understand, so it has changed nothing.",
            "Use the newer Mailda, or restore a backup made before the upgrade.",
        ));
    }
    Ok(format)
}

fn user_version(connection: &Connection) -> Result<usize> {
    connection
        .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
        .map(|format| format as usize)
        .map_err(failure)
}

pub(super) fn apply(db: &Db, migrations: &[&str]) -> Result {
    for (number, sql) in (1_u32..).zip(migrations) {
        db.write(|| {
            // Read under the write lock, since another process may be migrating too.
            if user_version(&db.connection)? >= number as usize {
                return Ok(());
            }
            // SQLite's own parser finds where each statement ends, which a split on `;` would not inside a trigger.
            let mut statements = Batch::new(&db.connection, sql);
            while let Some(mut statement) = statements.next().map_err(failure)? {
                statement.execute([]).map_err(failure)?;
            }
            db.connection.pragma_update(None, "user_version", number).map_err(failure)
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRICKY: &str = "
        CREATE TABLE notes (text TEXT); -- a comment; with a semicolon
        /* and; another */
        CREATE TRIGGER echo AFTER INSERT ON notes WHEN NEW.text = 'a;b' BEGIN
            INSERT INTO notes SELECT CASE WHEN 1 THEN 'END;' ELSE 'no' END;
        END;
        INSERT INTO notes VALUES ('a;b');";

    #[test]
    fn a_migration_applies_statement_by_statement_and_once() {
        let db = Db::private().unwrap();
        let migrations = [MIGRATIONS, &[TRICKY]].concat();
        apply(&db, &migrations).unwrap();
        apply(&db, &migrations).unwrap();
        assert_eq!(db.rows::<String>("SELECT text FROM notes", &[]).unwrap(), ["a;b", "END;"]);
    }

    #[test]
    fn a_migration_that_fails_leaves_nothing() {
        let db = Db::private().unwrap();
        assert!(apply(&db, &[MIGRATIONS, &["CREATE TABLE half (a); nonsense;"]].concat()).is_err());
        assert_eq!(user_version(&db.connection).unwrap(), FORMAT);
        assert!(db.rows::<i64>("SELECT a FROM half", &[]).is_err());
    }
}
