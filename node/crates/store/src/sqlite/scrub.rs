//! Takes what was deleted out of SQLite's files.

use super::turn;
use budgets::{ERASURE_CHECKPOINT_MILLISECONDS, ERASURE_INDEX_MERGE_PAGES};
use rusqlite::{Connection, Result};

/// FTS5 only marks an item as deleted, until its segment is merged. A negative count starts a merge of all of them.
pub(super) fn purge_index(connection: &Connection, is_first: bool) -> Result<bool> {
    let before = connection.total_changes();
    let pages = ERASURE_INDEX_MERGE_PAGES.value() as i64;
    let sql = "INSERT INTO search_words (search_words, rank) VALUES ('merge', $1)";
    connection.execute(sql, [if is_first { -pages } else { pages }])?;
    // This is how FTS5's manual tells a merge that did something.
    Ok(connection.total_changes() - before >= 2)
}

/// Gives freed space back. Erasure does not depend on it, since `secure_delete` zeroes whatever a row leaves.
pub(super) fn rewrite(connection: &Connection) -> Result<()> {
    // The copy is as large as the database.
    connection.pragma_update(None, "temp_store", "FILE")?;
    let rewritten = connection.execute_batch("VACUUM");
    connection.pragma_update(None, "temp_store", "MEMORY").and(rewritten)
}

/// Says whether it could. Writers wait while it waits for readers, so it soon gives up.
pub(super) fn empty_log(connection: &Connection) -> Result<bool> {
    let is_busy =
        |mode| connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get::<_, bool>(0));
    is_busy("PASSIVE")?;
    turn::wait_at_most(ERASURE_CHECKPOINT_MILLISECONDS.duration());
    Ok(!is_busy("TRUNCATE")?)
}

#[cfg(test)]
mod tests {
    use crate::{backend::Backend, sqlite::Sqlite};

    /// Older releases of SQLite fail this, since they leave copies of rows in a page that they rearrange.
    #[test]
    fn deleted_rows_leave_no_copy_even_without_a_rewrite() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mailda.db");
        std::fs::write(&path, "").unwrap();
        let sqlite = Sqlite::open(&path).unwrap();
        let traces_after = |sql| {
            sqlite.session().execute_batch(sql).unwrap();
            sqlite.scrub(false).unwrap();
            std::fs::read(&path).unwrap().windows(7).filter(|bytes| bytes == b"zebulon").count()
        };
        // Keys in a scattered order make SQLite rearrange pages.
        let fill = "CREATE TABLE notes (key INTEGER, text TEXT); CREATE INDEX by_key ON notes (key, text);
            WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
            INSERT INTO notes
            SELECT i * 7919 % 20011, iif(i % 2, 'kept', 'zebulon') || printf('%.*c', i % 90, 'x') FROM n";
        assert!(traces_after(fill) >= 20000);
        assert_eq!(traces_after("DELETE FROM notes WHERE text LIKE 'zebulon%'"), 0);
    }
}
