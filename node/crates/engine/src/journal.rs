//! What the world has answered a run, in order. Rows are only added, and (run, step) is unique, so an effect happens
//! once whichever process takes it.

use contract::{Refusal, response::Attempt};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_language::value::Value;
use mailda_services::Ask;
use mailda_store::{Json, Lookup, Tx};
use runtime_ids::{ApprovalId, RunId, SendId};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Always step 0.
    Started {
        event: Value,
    },
    Done {
        value: Value,
        bytes_read: u64,
        said: String,
    },
    Slept {
        until: Time,
    },
    /// Followed by `Done` or `Stopped`, once the send has left its gate.
    #[serde(rename = "held")]
    Parked {
        send: SendId,
        reason: String,
    },
    Stopped {
        reason: String,
    },
    /// Followed by each attempt, and then by `Done`, `Refused` or `Stopped`.
    Called(Call),
    Attempted(Attempt),
    /// Comes between a call and its first attempt, if a person had to let the call go.
    Doubted {
        approval: ApprovalId,
        why: String,
    },
    /// Followed by `Done` or `Stopped`.
    Asked {
        approval: ApprovalId,
    },
    /// Passed over when the run is retried.
    Refused(Refusal),
    /// A person started the run again, and it has these `org` values from here on.
    Retried {
        org_seq: u64,
    },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Call {
    pub(crate) ask: Ask,
    /// Its Idempotency-Key, which a person's retry keeps.
    pub(crate) key: String,
    /// If it is done once for a value, which its key then stands for: the run and the step that claim that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) once_by: Option<String>,
    pub(crate) is_optional: bool,
}

pub(crate) struct Row {
    pub(crate) node: String,
    pub(crate) spent: u64,
    pub(crate) entry: Entry,
}

fn binding(run: RunId, step: u64) -> String {
    format!("{run}/{step}")
}

pub(crate) fn append(tx: &Tx, run: RunId, step: u64, node: &str, spent: u64, entry: &Entry) -> Result {
    let ciphertext = tx.vault.encrypt(&binding(run, step), &serde_json::to_vec(entry)?)?;
    tx.execute(
        "INSERT INTO journal (run_id, step, format, node, spent, ciphertext) VALUES ($1, $2, $3, $4, $5, $6)",
        &[&run, &step, &FORMAT, &node, &spent, &ciphertext],
    )?;
    tx.remember(step_of(run, step + 1), Vec::new());
    Ok(())
}

/// The newest step, and its node.
pub(crate) fn last(tx: &Tx, run: RunId) -> Result<(u64, String)> {
    let sql = "SELECT step, node FROM journal WHERE run_id = $1 ORDER BY step DESC LIMIT 1";
    Ok(tx.row(sql, &[&run])?.unwrap_or_default())
}

/// Writes a row after the last, at the same node.
pub(crate) fn follow(tx: &Tx, run: RunId, spent: u64, entry: &Entry) -> Result {
    let (step, node) = last(tx, run)?;
    append(tx, run, step + 1, &node, spent, entry)
}

pub(crate) fn entry(tx: &Tx, run: RunId, step: u64) -> Result<Entry> {
    let ciphertext: Vec<u8> =
        tx.one("SELECT ciphertext FROM journal WHERE run_id = $1 AND step = $2", &[&run, &step])?;
    Ok(serde_json::from_slice(&tx.vault.decrypt(&binding(run, step), &ciphertext)?)?)
}

pub(crate) fn has_step(tx: &Tx, run: RunId, step: u64) -> Result<bool> {
    Ok(!tx.look_up(step_of(run, step))?.is_empty())
}

fn step_of(run: RunId, step: u64) -> Lookup<u64> {
    Lookup::new("SELECT step FROM journal WHERE run_id = $1 AND step = $2", &[&run, &step])
}

/// Each row is opened as the step that its place says, so one that is missing or moved does not open.
pub(crate) fn load(tx: &Tx, run: RunId) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    tx.each(
        "SELECT format, node, spent, ciphertext FROM journal WHERE run_id = $1 ORDER BY step",
        &[&run],
        |(format, node, spent, ciphertext): (u32, _, _, Vec<u8>)| {
            if format != FORMAT {
                return Err(Error::damaged(run, format!("its journal is in format {format}")));
            }
            rows.push(Row {
                node,
                spent,
                entry: serde_json::from_slice(&tx.vault.decrypt(&binding(run, rows.len() as u64), &ciphertext)?)?,
            });
            Ok(())
        },
    )?;
    Ok(rows)
}

/// The `id` of each record that a step was answered with. A journal that does not open has none.
pub fn ids_read(tx: &Tx, run: RunId) -> Result<Vec<String>> {
    let rows = load(tx, run).or_else(|error| if error.is_damage() { Ok(Vec::new()) } else { Err(error) })?;
    let id = |row: &Row| match &row.entry {
        Entry::Done { value, .. } => value.get("id").and_then(Value::text).map(String::from),
        _ => None,
    };
    Ok(rows.iter().filter_map(id).collect())
}

/// Leaves each run a journal of one empty row. That takes the next step, so a worker that is about to write the step
/// finds itself overtaken, and its effect is undone.
pub(crate) fn erase(tx: &Tx, runs: &[RunId]) -> Result {
    let close = "INSERT INTO journal (run_id, step, format, node, spent, ciphertext)
        SELECT run_id, max(step) + 1, 0, '', 0, $2 FROM journal WHERE run_id IN (SELECT value FROM json_each($1))
        GROUP BY run_id HAVING min(format) > 0";
    tx.execute(close, &[&Json(runs), &Vec::<u8>::new()])?;
    tx.execute("DELETE FROM journal WHERE run_id IN (SELECT value FROM json_each($1)) AND format > 0", &[&Json(runs)])
}

/// A number that grows with each row that is written. Only SQLite has it, and a sandbox is always there.
pub fn mark(tx: &Tx) -> Result<u64> {
    tx.one("SELECT coalesce(max(rowid), 0) FROM journal", &[])
}

/// The runs that began between two marks, in that order.
pub fn runs_begun_between(tx: &Tx, after: u64, until: u64) -> Result<Vec<RunId>> {
    tx.rows(
        "SELECT run_id FROM journal WHERE rowid > $1 AND rowid <= $2 AND step = 0 ORDER BY rowid",
        &[&after, &until],
    )
}
