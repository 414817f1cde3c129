//! Rows read straight from a back end, and copied from one to another.

use crate::{
    backend::Backend,
    cells::{Argument, Arguments, Cells, Stored, Value},
};
use mailda_base::error::{Error, Result};

pub(crate) struct Table {
    pub(crate) name: String,
    /// Each with a null of its type.
    pub(crate) columns: Vec<(String, Value<'static>)>,
}

pub(crate) fn all<T: Stored>(backend: &dyn Backend, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
    let mut all = Vec::new();
    backend.query(sql, arguments, &mut |row| T::read(&mut Cells::new(row)).map(|row| all.push(row)))?;
    Ok(all)
}

/// Copies a Node into a database that holds only what migrations put there.
pub(crate) fn copy(tables: &[Table], from: &dyn Backend, to: &dyn Backend) -> Result {
    for Table { name, columns } in tables.iter().filter(|table| !is_derived(&table.name)) {
        let names = Vec::from_iter(columns.iter().map(|(name, _)| name.as_str())).join(", ");
        let places = Vec::from_iter((1..=columns.len()).map(|place| format!("${place}"))).join(", ");
        let unless_migrated = if name == "org_snapshots" { "WHERE seq > 1" } else { "" };
        let insert = format!("INSERT INTO {name} ({names}) VALUES ({places})");
        from.query(&format!("SELECT {names} FROM {name} {unless_migrated}"), &[], &mut |row| {
            let cell = |(index, (_, null)): (usize, &(String, Value<'static>))| {
                let cell = row.cell(index).ok_or_else(|| Error::damaged(name, "a cell is of no known type"))?;
                Ok(if cell.is_null() { null.clone() } else { cell })
            };
            let cells: Vec<Value> = columns.iter().enumerate().map(cell).collect::<Result<_>>()?;
            to.execute(&insert, &Vec::from_iter(cells.iter().map(|cell| cell as &dyn Argument)))
        })?;
    }
    to.execute(
        "INSERT INTO search_backlog (at, about_id, case_id)
         SELECT at, about_id, case_id FROM events WHERE kind IN ('received', 'copy_filed', 'noted')
         UNION SELECT at, about_id, case_id FROM events
         WHERE kind IN ('send_cancelled', 'send_denied', 'approval_denied') AND note_ciphertext IS NOT NULL
         UNION SELECT s.created_at, s.id, e.case_id FROM events e JOIN sends s ON s.id = e.about_id
         WHERE e.kind = 'send_sealed' AND s.state = 'sent'
         UNION SELECT max(at), case_id, case_id FROM events WHERE case_id IN (SELECT case_id FROM case_fields)
         GROUP BY case_id",
        &[],
    )
}

/// Each back end keeps its own tallies, generation number, report sheets and search index.
fn is_derived(table: &str) -> bool {
    matches!(table, "tallies" | "snapshot_generation" | "report_sheets") || table.starts_with("search_")
}
