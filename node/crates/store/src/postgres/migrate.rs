//! PostgreSQL's migrations. Each makes the same stored format as SQLite's of its number, and they start at 2.

use super::{fault::Fault, link::Link};
use crate::format::FORMAT;
use budgets::POSTGRES_MIGRATION_SECONDS;

const FIRST: u32 = 2;
const MIGRATIONS: &[&str; (FORMAT + 1 - FIRST) as usize] = &[
    include_str!("../../migrations/postgres/0002_whole.sql"),
    include_str!("../../migrations/postgres/0003_third.sql"),
];

/// The lock that every write holds, alone or shared.
pub(super) const NODE_LOCK: &str = "node";

/// The name of each table, index, working trigger and function in the Node's schema, and a function's body.
pub(super) const PARTS: &str = "
    WITH ours AS (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    SELECT relname::text, '' FROM pg_class WHERE relnamespace IN (TABLE ours)
    UNION ALL SELECT proname::text, prosrc FROM pg_proc WHERE pronamespace IN (TABLE ours)
    UNION ALL SELECT tgname::text, '' FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid
        WHERE relnamespace IN (TABLE ours) AND tgenabled IN ('O', 'A')";

/// 0 if the database has no Node's tables.
pub(super) fn stored_format(link: &mut Link) -> Result<u32, Fault> {
    let has_table =
        "SELECT count(*) FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'stored_format'";
    if number(link, has_table)? == 0 { Ok(0) } else { number(link, "SELECT format FROM stored_format") }
}

fn number(link: &mut Link, sql: &str) -> Result<u32, Fault> {
    let mut found = Ok(0_i64);
    link.queue(sql, &[]);
    link.exchange(1, &mut |_, row| found = row.try_get(0))?;
    Ok(found?.try_into().unwrap_or(u32::MAX))
}

pub(super) fn apply(link: &mut Link) -> Result<(), Fault> {
    let time = POSTGRES_MIGRATION_SECONDS.duration();
    let begin = "BEGIN ISOLATION LEVEL READ COMMITTED";
    link.script(&format!("{begin}; SELECT pg_advisory_xact_lock({})", link.key(NODE_LOCK)), time)?;
    // Read under the lock, since another process may be migrating too.
    let applied = stored_format(link)?;
    for (number, sql) in (FIRST..).zip(MIGRATIONS).filter(|(number, _)| *number > applied) {
        link.script(&format!("{sql}; UPDATE stored_format SET format = {number}"), time)?;
    }
    link.script("COMMIT", time)
}

/// What the migrations make and [`PARTS`] did not find, or found with another body.
pub(super) fn missing(found: &[(String, String)]) -> Vec<String> {
    let is_ours = |body: &str| MIGRATIONS.iter().any(|sql| sql.contains(body));
    let made = MIGRATIONS.iter().flat_map(|sql| sql.lines()).filter_map(|line| {
        let (kind, rest) = line.strip_prefix("CREATE ")?.trim_start_matches("UNIQUE ").split_once(' ')?;
        rest.split([' ', '(']).next().filter(|_| matches!(kind, "TABLE" | "INDEX" | "TRIGGER" | "FUNCTION"))
    });
    made.filter(|made| !found.iter().any(|(name, body)| name == made && is_ours(body))).map(String::from).collect()
}
