//! Queries whose answers a transaction remembers, so that a batch of mail asks the database little.
//!
//! An answer is used again only until the transaction writes to a table that the query names, undoes a savepoint or
//! takes a mailbox's lock. A debug build on SQLite asks the database all the same, and asserts that both agree.

use crate::{
    cells::{Argument, Arguments, Cells, Stored, Value},
    db::Db,
    rows,
};
use budgets::STORE_REMEMBERED_LOOKUPS;
use foldhash::HashMap;
use mailda_base::error::Result;
use std::{any::Any, marker::PhantomData};

/// A query for rows of `T`. It may read only what a mailbox's lock or the Node's guards, and no table that a trigger
/// writes.
pub struct Lookup<T> {
    query: Query,
    keys: Vec<String>,
    row: PhantomData<T>,
}

#[derive(PartialEq, Eq, Hash)]
struct Query {
    sql: String,
    arguments: Vec<Value<'static>>,
}

/// A row that a lookup can give.
pub trait Remembered: Stored + Clone + PartialEq + Send + 'static {}

impl<T: Stored + Clone + PartialEq + Send + 'static> Remembered for T {}

impl<T> Lookup<T> {
    pub fn new(sql: impl Into<String>, arguments: Arguments) -> Self {
        let arguments = arguments.iter().map(|argument| argument.to_sql().into_owned()).collect();
        Self { query: Query { sql: sql.into(), arguments }, keys: Vec::new(), row: PhantomData }
    }

    /// Says that it reads only the rows with these keys, so its answer outlasts [`Db::execute_on`] for another key.
    pub fn of_keys(self, keys: impl IntoIterator<Item = String>) -> Self {
        Self { keys: keys.into_iter().collect(), ..self }
    }

    fn arguments(&self) -> Vec<&dyn Argument> {
        self.query.arguments.iter().map(|value| value as &dyn Argument).collect()
    }
}

/// Each number here counts the writes that the transaction had made by then.
#[derive(Default)]
pub(crate) struct Memory {
    answers: HashMap<Query, (u64, Box<dyn Any + Send>)>,
    tables: HashMap<String, TableWrites>,
    writes: u64,
}

#[derive(Default)]
struct TableWrites {
    last: u64,
    last_without_a_key: u64,
    last_by_key: HashMap<String, u64>,
}

impl Memory {
    pub(crate) fn forget(&mut self) {
        self.answers.clear();
        self.tables.clear();
    }

    /// For every statement that the transaction makes.
    pub(crate) fn note(&mut self, sql: &str, key: Option<&str>) {
        if self.answers.is_empty() {
            return;
        }
        let table = match effect_of(sql) {
            Effect::Reads => return,
            Effect::Unknown => return self.forget(),
            Effect::Writes(table) => table,
        };
        self.writes += 1;
        let writes = self.tables.entry(table.into()).or_default();
        writes.last = self.writes;
        match key {
            Some(key) => _ = writes.last_by_key.insert(key.into(), self.writes),
            None => writes.last_without_a_key = self.writes,
        }
    }

    fn recall<T: Remembered>(&self, lookup: &Lookup<T>) -> Option<Vec<T>> {
        let (read_at, rows) = self.answers.get(&lookup.query)?;
        let outdates_it = |(table, writes): (&String, &TableWrites)| {
            let has_changed = |key| writes.last_by_key.get(key).is_some_and(|last| last > read_at);
            writes.last > *read_at
                && lookup.query.sql.contains(table.as_str())
                && (lookup.keys.is_empty()
                    || writes.last_without_a_key > *read_at
                    || lookup.keys.iter().any(has_changed))
        };
        if self.tables.iter().any(outdates_it) { None } else { rows.downcast_ref().cloned() }
    }

    fn keep<T: Remembered>(&mut self, lookup: Lookup<T>, rows: Vec<T>) {
        if self.answers.len() >= STORE_REMEMBERED_LOOKUPS.size() {
            self.forget();
        }
        self.answers.insert(lookup.query, (self.writes, Box::new(rows)));
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Effect<'a> {
    Reads,
    Writes(&'a str),
    Unknown,
}

pub(crate) fn effect_of(sql: &str) -> Effect<'_> {
    let mut words = sql.split_ascii_whitespace();
    let table = match (words.next(), words.next(), words.next()) {
        (Some("SELECT"), ..) => return Effect::Reads,
        (Some("WITH"), ..) if !["INSERT", "UPDATE", "DELETE"].iter().any(|verb| sql.contains(verb)) => {
            return Effect::Reads;
        }
        (Some("INSERT"), Some("INTO"), table) | (Some("DELETE"), Some("FROM"), table) | (Some("UPDATE"), table, _) => {
            table
        }
        _ => None,
    };
    let is_a_name = |word: &&str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    table.filter(is_a_name).map_or(Effect::Unknown, Effect::Writes)
}

impl Db {
    /// It counts as one query, whether or not the database is asked.
    pub fn look_up<T: Remembered>(&self, lookup: Lookup<T>) -> Result<Vec<T>> {
        self.count_call();
        let ask = || rows::all(&*self.backend, &lookup.query.sql, &lookup.arguments());
        if let Some(known) = self.known(&lookup) {
            // On PostgreSQL a difference could be somebody's own SQL.
            debug_assert!(self.is_postgres() || ask().is_ok_and(|rows| rows == known), "stale: {}", lookup.query.sql);
            return Ok(known);
        }
        let rows = ask()?;
        self.remember(lookup, rows.clone());
        Ok(rows)
    }

    /// The answer, if the database need not be asked.
    pub fn known<T: Remembered>(&self, lookup: &Lookup<T>) -> Option<Vec<T>> {
        self.memory.borrow().recall(lookup)
    }

    /// For the answer that follows from what the caller has just written.
    pub fn remember<T: Remembered>(&self, lookup: Lookup<T>, rows: Vec<T>) {
        if !self.is_idle() {
            self.memory.borrow_mut().keep(lookup, rows);
        }
    }

    /// Makes lookups that will soon be wanted, in one round trip. It is off the meter.
    pub fn read_ahead<T: Remembered>(&self, lookups: impl IntoIterator<Item = Lookup<T>>) -> Result {
        let lookups = Vec::from_iter(lookups);
        let arguments = Vec::from_iter(lookups.iter().map(Lookup::arguments));
        let queries = Vec::from_iter(lookups.iter().zip(&arguments).map(|(it, args)| (&*it.query.sql, &args[..])));
        let mut answers = vec![Vec::new(); lookups.len()];
        self.backend.query_each(&queries, &mut |place, row| {
            T::read(&mut Cells::new(row)).map(|row| answers[place].push(row))
        })?;
        lookups.into_iter().zip(answers).for_each(|(lookup, rows)| self.remember(lookup, rows));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Lock, Store, Tx};
    use runtime_ids::MailboxId;

    const BLOCK: &str = "INSERT INTO blocks (sender, blocked_at) VALUES ($1, 0)";

    fn block_of(sender: &str) -> Lookup<String> {
        Lookup::new("SELECT sender FROM blocks WHERE sender = $1", &[&sender]).of_keys([sender.into()])
    }

    /// Whether the answer about `a` is still known after `work`.
    fn outlasts(work: impl FnOnce(&Tx) -> Result) -> bool {
        let is_known_after = |tx: &Tx| {
            tx.read_ahead([block_of("a"), block_of("b")])?;
            work(tx)?;
            Ok(tx.known(&block_of("a")).is_some())
        };
        Store::new(Db::private().unwrap(), None).write_shared(is_known_after).unwrap()
    }

    #[test]
    fn an_answer_outlasts_only_what_cannot_change_it() {
        assert!(outlasts(|tx| tx.execute("DELETE FROM jobs", &[])));
        assert!(outlasts(|tx| tx.execute_on("b", BLOCK, &[&"b"])));
        assert!(!outlasts(|tx| tx.execute_on("a", BLOCK, &[&"a"])));
        assert!(!outlasts(|tx| tx.execute(BLOCK, &[&"b"])));
        assert!(!outlasts(|tx| tx.rows::<String>("DELETE FROM blocks RETURNING sender", &[]).map(drop)));
        assert!(!outlasts(|tx| tx.lock(Lock::Mailbox(MailboxId::mint()))));
        assert!(!outlasts(|tx| tx.rehearse(|| Ok(()))));
    }

    #[test]
    fn nothing_is_remembered_into_the_next_transaction() {
        let store = Store::new(Db::private().unwrap(), None);
        store.read(|tx| tx.look_up(block_of("a"))).unwrap();
        assert_eq!(store.read(|tx| Ok(tx.known(&block_of("a")))).unwrap(), None);
    }

    #[test]
    #[should_panic = "stale: SELECT sender"]
    fn a_wrong_answer_is_caught() {
        outlasts(|tx| tx.execute_on("b", BLOCK, &[&"a"]).and_then(|()| tx.look_up(block_of("a")).map(drop)));
    }

    #[test]
    fn a_statement_that_is_not_understood_may_write_anything() {
        assert_eq!(effect_of("\n UPDATE cases SET state = 1"), Effect::Writes("cases"));
        assert_eq!(effect_of("WITH a AS (SELECT 1) SELECT * FROM a"), Effect::Reads);
        for sql in ["WITH a AS (SELECT 1) DELETE FROM cases", "UPDATE OR IGNORE cases", "INSERT INTO cases(id)", ""] {
            assert_eq!(effect_of(sql), Effect::Unknown, "{sql}");
        }
    }
}
