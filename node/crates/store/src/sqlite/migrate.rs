//! Numbered migrations. The number applied is SQLite's `user_version`, and is the Node's stored format.

use crate::format::FORMAT;
use rusqlite::{Connection, Result, Transaction, TransactionBehavior};

pub(super) const MIGRATIONS: &[&str; FORMAT as usize] = &[
    include_str!("../../migrations/0001_first.sql"),
    include_str!("../../migrations/0002_desk.sql"),
    include_str!("../../migrations/0003_third.sql"),
];

pub(super) fn stored_format(connection: &Connection) -> Result<u32> {
    connection.prepare_cached("PRAGMA user_version")?.query_row([], |row| row.get(0))
}

pub(super) fn apply(connection: &Connection, migrations: &[&str]) -> Result<()> {
    let transaction = Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
    // Read under the write lock, since another process may be migrating too.
    let applied = stored_format(connection)?;
    for (number, sql) in (1_u32..).zip(migrations).skip(applied as usize) {
        transaction.execute_batch(sql)?;
        transaction.pragma_update(None, "user_version", number)?;
    }
    transaction.commit()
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
    fn a_migration_applies_whole_and_once() {
        let connection = Connection::open_in_memory().unwrap();
        apply(&connection, &[TRICKY]).unwrap();
        apply(&connection, &[TRICKY]).unwrap();
        let notes: String =
            connection.query_row("SELECT group_concat(text, ' ') FROM notes", [], |row| row.get(0)).unwrap();
        assert_eq!(notes, "a;b END;");
    }

    #[test]
    fn a_migration_that_fails_leaves_nothing() {
        let connection = Connection::open_in_memory().unwrap();
        apply(&connection, &[TRICKY]).unwrap();
        assert!(apply(&connection, &[TRICKY, "CREATE TABLE half (a); nonsense;"]).is_err());
        assert_eq!(stored_format(&connection).unwrap(), 1);
        assert!(connection.prepare("SELECT a FROM half").is_err());
    }
}
