//! Statements that wait to leave. The server hears of a savepoint only if a write or a lock inside it leaves before
//! it ends.

use crate::{
    cells::{Arguments, Value},
    lookups::{Effect, effect_of},
};
use std::mem::discriminant;

pub(super) struct Waiting {
    pub(super) sql: String,
    pub(super) arguments: Vec<Value<'static>>,
}

impl Waiting {
    /// Whether they differ only in the values of their arguments.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.sql == other.sql && self.arguments.iter().map(discriminant).eq(other.arguments.iter().map(discriminant))
    }

    /// When in doubt this says no, which costs some speed and nothing else.
    pub(super) fn only_reads(&self) -> bool {
        effect_of(&self.sql) == Effect::Reads && !self.sql.contains("advisory_xact_lock")
    }
}

#[derive(Default)]
pub(super) struct Queue {
    waiting: Vec<Waiting>,
    /// Of what waits, and of what has left and is not yet answered.
    pub(super) bytes: usize,
    /// For each open savepoint, its place among what waits, or `None` once the server has it.
    savepoints: Vec<Option<usize>>,
}

impl Queue {
    pub(super) fn push(&mut self, sql: &str, arguments: Arguments) {
        let arguments = Vec::from_iter(arguments.iter().map(|argument| argument.to_sql().into_owned()));
        self.bytes += sql.len() + arguments.iter().map(Value::size).sum::<usize>();
        self.waiting.push(Waiting { sql: sql.into(), arguments });
    }

    pub(super) fn take(&mut self) -> Vec<Waiting> {
        let mut burst = std::mem::take(&mut self.waiting);
        let last_write = burst.iter().rposition(|statement| !statement.only_reads());
        for savepoint in self.savepoints.iter_mut().rev() {
            let Some(place) = *savepoint else { break };
            *savepoint = if last_write >= Some(place) {
                burst.insert(place, Waiting { sql: "SAVEPOINT nested".into(), arguments: Vec::new() });
                None
            } else {
                Some(0)
            };
        }
        burst
    }

    /// None while a savepoint is open, since sending them then would cost two more statements.
    pub(super) fn count_outside_savepoints(&self) -> usize {
        if self.savepoints.is_empty() { self.waiting.len() } else { 0 }
    }

    pub(super) fn begin_savepoint(&mut self) {
        self.savepoints.push(Some(self.waiting.len()));
    }

    pub(super) fn end_savepoint(&mut self, is_kept: bool) {
        match self.savepoints.pop().flatten() {
            Some(_) if is_kept => {}
            Some(place) => self.waiting.truncate(place),
            None if is_kept => self.push("RELEASE nested", &[]),
            None => ["ROLLBACK TO nested", "RELEASE nested"].into_iter().for_each(|sql| self.push(sql, &[])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the server hears. `(` begins a savepoint, `)` keeps it, `!` undoes it, and `;` sends what waits.
    fn heard(script: &str) -> String {
        let mut queue = Queue::default();
        let mut heard = Vec::new();
        for word in script.split(' ') {
            match word {
                "(" => queue.begin_savepoint(),
                ")" | "!" => queue.end_savepoint(word == ")"),
                ";" => heard.extend(queue.take().into_iter().map(|it| it.sql.replace(" nested", ""))),
                sql => queue.push(sql, &[]),
            }
        }
        heard.join(" ")
    }

    #[test]
    fn a_savepoint_is_sent_only_ahead_of_a_write_that_it_may_have_to_undo() {
        assert_eq!(heard("A ( SELECT ; B ) ;"), "A SELECT B");
        assert_eq!(heard("A ( SELECT ; B ! C ;"), "A SELECT C");
        assert_eq!(heard("A ( B SELECT ; ! ;"), "A SAVEPOINT B SELECT ROLLBACK TO RELEASE");
        assert_eq!(heard("( A ( SELECT ; B ! ) ;"), "SAVEPOINT A SELECT RELEASE");
        assert_eq!(heard("( SELECT ; A ( B ; ) ) ;"), "SELECT SAVEPOINT A SAVEPOINT B RELEASE RELEASE");
    }
}
