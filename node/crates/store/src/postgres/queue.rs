//! Statements that wait to leave. The server hears of a savepoint only if a write or a lock inside it leaves before
//! it ends.

use super::{values, values::Parameter};
use crate::cells::Arguments;
use tokio_postgres::types::Type;

/// A statement as it was written, and the types of its arguments.
pub(super) type Shape = (String, Vec<Type>);
type Waiting = (Shape, Vec<Parameter>);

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
        let cells: Vec<_> = arguments.iter().map(|argument| argument.to_sql()).collect();
        self.bytes += sql.len() + cells.iter().map(|value| value.size()).sum::<usize>();
        let (types, parameters) = cells.into_iter().map(values::parameter).unzip();
        self.waiting.push(((sql.into(), types), parameters));
    }

    pub(super) fn take(&mut self) -> Vec<Waiting> {
        let mut burst = std::mem::take(&mut self.waiting);
        let last_write = burst.iter().rposition(|((sql, _), _)| !only_reads(sql));
        for savepoint in self.savepoints.iter_mut().rev() {
            let Some(place) = *savepoint else { break };
            *savepoint = if last_write >= Some(place) {
                burst.insert(place, (("SAVEPOINT nested".into(), Vec::new()), Vec::new()));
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

/// When in doubt this says no, which costs a savepoint and nothing else.
fn only_reads(sql: &str) -> bool {
    sql.trim_start().starts_with("SELECT") && !sql.contains("advisory_xact_lock")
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
                ";" => heard.extend(queue.take().into_iter().map(|((sql, _), _)| sql.replace(" nested", ""))),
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
