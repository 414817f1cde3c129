//! Makes one statement of many that differ only in their arguments. A small statement costs PostgreSQL, the network and
//! this process several times as much as one more row of a large one.

use super::{
    queue::Waiting,
    values::{self, Parameter},
};
use tokio_postgres::types::Type;

/// Tables that filing adds many rows to, and that no foreign key leads to and no trigger uses. So a new row of one is
/// missed by nothing until a statement names its table.
const LEAVES: [&str; 6] = ["audit", "customers", "journal", "message_ids", "participants", "search_backlog"];

/// A statement as it leaves, and the types of its arguments.
pub(super) type Shape = (String, Vec<Type>);
pub(super) type Outgoing = (Shape, Vec<Parameter>);

pub(super) fn alone(Waiting { sql, arguments }: Waiting) -> Outgoing {
    let (types, parameters) = arguments.into_iter().map(values::parameter).unzip();
    ((sql, types), parameters)
}

/// Statements whose answers nobody wants, with the new rows of each leaf gathered as far as nothing could tell.
pub(super) fn writes(all: Vec<Waiting>) -> Vec<Outgoing> {
    let mut outgoing = Vec::new();
    let mut held: Vec<(&str, Vec<Waiting>)> = Vec::new();
    for statement in all {
        if let Some((_, rows)) = held.iter_mut().find(|(_, rows)| rows[0].is_like(&statement)) {
            rows.push(statement);
            continue;
        }
        // Anything else may be a lock, a savepoint or a commit.
        let is_a_write = ["INSERT ", "UPDATE ", "DELETE "].iter().any(|verb| statement.sql.starts_with(verb));
        let needed = held.extract_if(.., |(table, _)| !is_a_write || statement.sql.contains(*table));
        outgoing.extend(needed.map(|(_, rows)| insert_all(rows)));
        match leaf_of(&statement.sql) {
            Some(table) => held.push((table, vec![statement])),
            None => outgoing.push(alone(statement)),
        }
    }
    outgoing.extend(held.into_iter().map(|(_, rows)| insert_all(rows)));
    outgoing
}

/// The table, if the statement only adds one row of its arguments to a leaf.
fn leaf_of(sql: &str) -> Option<&'static str> {
    let table = sql.strip_prefix("INSERT INTO ")?.split(' ').next()?;
    let leaf = LEAVES.into_iter().find(|leaf| *leaf == table)?;
    let [_, cells, ending] = parts_of_insert(sql)?;
    let is_an_argument = |cell: &str| cell.trim().strip_prefix('$').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_plain =
        ending.is_empty() || (ending.trim_start().starts_with("ON CONFLICT") && ending.ends_with("DO NOTHING"));
    (cells.split(',').all(is_an_argument) && is_plain).then_some(leaf)
}

/// What stands before `VALUES`, between its brackets, and after them.
fn parts_of_insert(sql: &str) -> Option<[&str; 3]> {
    let (start, rest) = sql.split_once("VALUES (")?;
    rest.split_once(')').map(|(cells, ending)| [start, cells, ending])
}

fn insert_all(rows: Vec<Waiting>) -> Outgoing {
    let [start, cells, ending] = parts_of_insert(&rows[0].sql).unwrap_or_default();
    let count = rows[0].arguments.len();
    let sql = format!("{start}SELECT {} FROM {}{ending}", from_the_table(cells, count), table_of_arguments(count));
    with_columns(sql, rows)
}

/// Whether [`query`] can ask them all.
pub(super) fn are_one_query(all: &[Waiting]) -> bool {
    let [first, others @ ..] = all else { return false };
    let are_alike = !others.is_empty() && others.iter().all(|other| other.is_like(first));
    are_alike && first.only_reads() && !first.arguments.is_empty()
}

/// Each row that it gives ends with the place of its query among these, counted from 1.
pub(super) fn query(all: Vec<Waiting>) -> Outgoing {
    let count = all[0].arguments.len();
    let (given, each) = (table_of_arguments(count), from_the_table(&all[0].sql, count));
    // `OFFSET 0` keeps the planner from making a join of it, so it has the plan that it would have had alone.
    let sql = format!("SELECT found.*, given.place FROM {given}, LATERAL (SELECT * FROM ({each}) one OFFSET 0) found");
    with_columns(sql, all)
}

/// SQL for a table with a row for each statement, when each argument is a list with a value for each.
fn table_of_arguments(count: usize) -> String {
    let [lists, columns] =
        ["$", "argument"].map(|start| Vec::from_iter((1..=count).map(|number| format!("{start}{number}"))).join(", "));
    format!("unnest({lists}) WITH ORDINALITY given ({columns}, place)")
}

/// The same SQL, with that table's columns for its placeholders.
fn from_the_table(sql: &str, count: usize) -> String {
    // Downwards, since `$1` is also how `$10` begins.
    (1..=count)
        .rev()
        .fold(sql.into(), |sql, number| sql.replace(&format!("${number}"), &format!("given.argument{number}")))
}

fn with_columns(sql: String, all: Vec<Waiting>) -> Outgoing {
    let mut columns = vec![Vec::new(); all[0].arguments.len()];
    for statement in all {
        columns.iter_mut().zip(statement.arguments).for_each(|(column, value)| column.push(value));
    }
    let (types, parameters) = columns.into_iter().map(values::list).unzip();
    ((sql, types), parameters)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Db, cells::Value, transaction::Store};

    const ROW: &str = "INSERT INTO journal (step) VALUES ($1)";

    /// The start of each statement that leaves.
    fn gathered(all: &[&str]) -> Vec<String> {
        let waiting = |sql: &&str| Waiting { sql: (*sql).into(), arguments: vec![Value::Integer(Some(1))] };
        let start = |((sql, _), _): Outgoing| Vec::from_iter(sql.split(' ').take(3)).join(" ");
        writes(all.iter().map(waiting).collect()).into_iter().map(start).collect()
    }

    #[test]
    fn rows_wait_only_for_writes_that_cannot_miss_them() {
        let rows = "INSERT INTO journal";
        assert_eq!(gathered(&[ROW, "UPDATE runs SET", ROW, "COMMIT"]), ["UPDATE runs SET", rows, "COMMIT"]);
        for between in ["DELETE FROM journal", "SAVEPOINT nested", "SELECT pg_advisory_xact_lock($1)"] {
            assert_eq!(gathered(&[ROW, between, ROW]), [rows, between, rows]);
        }
        for kept_apart in [
            ROW.replace("$1", "lastval()"),
            format!("{ROW} ON CONFLICT DO UPDATE"),
            format!("{ROW}, ($1) ON CONFLICT DO NOTHING"),
        ] {
            assert_eq!(gathered(&[&kept_apart, &kept_apart]), [rows; 2]);
        }
    }

    /// The two stores have the same keys and triggers.
    #[test]
    fn nothing_in_the_schema_depends_on_a_leaf() {
        let sql = "SELECT name FROM sqlite_schema WHERE instr(sql, 'REFERENCES ' || $1)
            OR (type = 'trigger' AND instr(sql, $1) AND name <> 'audit_frozen')";
        let store = Store::new(Db::private().unwrap(), None);
        let dependants = |table: &str| store.read(|tx| tx.rows::<String>(sql, &[&table])).unwrap();
        assert_eq!(LEAVES.map(dependants).concat(), [""; 0]);
        assert!(!dependants("cases").is_empty());
    }
}
