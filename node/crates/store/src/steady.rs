//! What every message asks again, and neither filing nor a run can change: the directory, versions and policies.

use crate::{
    backend::Backend,
    cells::{Arguments, Cells, Row, Stored, Value},
};
use budgets::STORE_STEADY_BYTES;
use foldhash::HashMap;
use mailda_base::error::Result;

/// One connection's answers, which hold until another connection commits.
#[derive(Default)]
pub(crate) struct Steady {
    answers: HashMap<Vec<u8>, Vec<KeptRow>>,
    bytes: usize,
    /// What [`Backend::version_by_others`] said.
    version: Option<i64>,
}

#[derive(Debug, PartialEq)]
struct KeptRow(Vec<Value<'static>>);

impl Row for KeptRow {
    fn cell(&self, index: usize) -> Option<Value<'_>> {
        self.0.get(index).map(Value::borrowed)
    }
}

impl Steady {
    /// As a transaction begins.
    pub(crate) fn keep_if_unchanged(&mut self, version: Option<i64>) {
        if version.is_none() || version != self.version || self.bytes > STORE_STEADY_BYTES.size() {
            *self = Self { version, ..Self::default() };
        }
    }

    pub(crate) fn rows<T: Stored>(&mut self, backend: &dyn Backend, sql: &str, arguments: Arguments) -> Result<Vec<T>> {
        let read = |rows: &[KeptRow]| rows.iter().map(|row| T::read(&mut Cells::new(row))).collect();
        let question = question(sql, arguments);
        if let Some(rows) = self.answers.get(&question) {
            debug_assert_eq!(*rows, ask(backend, sql, arguments)?, "this connection changed the answer to {sql}");
            return read(rows);
        }
        let rows = ask(backend, sql, arguments)?;
        self.bytes += question.len() + rows.iter().flat_map(|row| &row.0).map(Value::size).sum::<usize>();
        read(self.answers.entry(question).or_insert(rows))
    }
}

fn ask(backend: &dyn Backend, sql: &str, arguments: Arguments) -> Result<Vec<KeptRow>> {
    let mut rows = Vec::new();
    backend.query(sql, arguments, &mut |row| {
        rows.push(KeptRow((0..).map_while(|index| row.cell(index)).map(Value::into_owned).collect()));
        Ok(())
    })?;
    Ok(rows)
}

/// Each part has its sort and length before it, so no two questions are spelt alike.
fn question(sql: &str, arguments: Arguments) -> Vec<u8> {
    let mut question = Vec::with_capacity(2 * sql.len());
    let mut add = |sort: u8, part: &[u8]| {
        question.push(sort);
        question.extend_from_slice(&part.len().to_le_bytes());
        question.extend_from_slice(part);
    };
    add(b'q', sql.as_bytes());
    for argument in arguments {
        match argument.to_sql() {
            Value::Integer(Some(number)) => add(b'i', &number.to_le_bytes()),
            Value::Text(Some(text)) => add(b't', text.as_bytes()),
            Value::Bytes(Some(bytes)) => add(b'b', &bytes),
            Value::Integer(None) | Value::Text(None) | Value::Bytes(None) => add(b'n', &[]),
        }
    }
    question
}
