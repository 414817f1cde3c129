//! Counts that triggers keep, so that nobody has to count a large table.

use crate::{Db, Stored};
use mailda_base::error::Result;
use std::collections::BTreeMap;

/// One count, such as that of the `cases_held` by one principal.
pub fn total(db: &Db, counted: &str, name: &str) -> Result<u64> {
    let sql = "SELECT CAST(coalesce(sum(count), 0) AS BIGINT) FROM tallies WHERE counted = $1 AND name = $2";
    db.one(sql, &[&counted, &name])
}

/// Each count of one kind that is above zero, such as those of `runs` by their states.
pub fn by_name<T: Stored + Ord>(db: &Db, counted: &str) -> Result<BTreeMap<T, u64>> {
    let sql = "SELECT name, CAST(sum(count) AS BIGINT) FROM tallies WHERE counted = $1
               GROUP BY name HAVING sum(count) > 0";
    Ok(db.rows(sql, &[&counted])?.into_iter().collect())
}
