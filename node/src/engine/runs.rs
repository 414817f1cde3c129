//! Runs, read back, and the changes of their state.

use super::journal::{self, Entry};
use crate::{
    clock::Time,
    directory::Principal,
    error::{Result, conflict},
    outbound::sends,
    store::{Arguments, Json, Paging, Store, Tx, audit::Audited, stored},
};
use budgets::WORK_BATCH_ITEMS;
use contract::{
    RunState,
    response::{RunSummary, parts},
};
use runtime_ids::{CaseId, MailboxId, MessageId, RunId, VersionId};
use serde_json::json;

stored! {
    pub(crate) struct Run {
        id: RunId,
        message_id: MessageId,
        case_id: CaseId,
        mailbox_id: MailboxId,
        org_seq: u64,
        state: RunState,
        reason: Option<String>,
        due_at: Option<Time>,
        created_at: Time,
        butler: Principal,
        paused: bool,
        version_id: VersionId,
        version: u32,
        publisher: Principal,
    }
}

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Run>> {
    let sql = format!(
        "SELECT r.id, r.message_id, r.case_id, r.mailbox_id, r.org_seq, r.state, r.reason, r.due_at, r.created_at,
             b.id, b.name, b.paused, v.id, v.version, u.id, u.email
         FROM runs r CROSS JOIN butlers b ON b.id = r.butler_id CROSS JOIN butler_versions v ON v.id = r.version_id
             CROSS JOIN users u ON u.id = v.published_by
         WHERE {filter}"
    );
    tx.rows(&sql, arguments)
}

impl Run {
    pub(crate) fn get(tx: &Tx, id: RunId) -> Result<Self> {
        select(tx, "r.id = ?1", &[&id])?.pop().ok_or_else(|| crate::error::no_such("run", id))
    }

    pub(crate) fn into_summary(self) -> RunSummary {
        let Self { id, state, reason, version, message_id, .. } = self;
        parts::RunSummary {
            id,
            state,
            reason,
            butler: self.butler.name,
            version,
            message_id,
            created_at: self.created_at.to_string(),
        }
        .into()
    }

    pub(crate) fn retry(&self, tx: &Tx, actor: &str) -> Result {
        if self.state != RunState::Refused {
            let why = "Only a refusal can come out differently: a run keeps its version and its values for life.";
            return Err(conflict(
                "E_RUN_STATE",
                format!("{} is {}", self.id, self.state),
                why,
                "Retry only a refused run.",
            ));
        }
        change(tx, self.id, RunState::Refused, RunState::Running, None, Some(tx.now))?;
        tx.audit(Some(actor), Audited::RunRetried, self.id.as_str(), json!({"reason": self.reason}))
    }
}

/// Does nothing if another process has already moved the run on from `from`.
pub(super) fn change(
    tx: &Tx,
    id: RunId,
    from: RunState,
    to: RunState,
    reason: Option<&str>,
    due_at: Option<Time>,
) -> Result {
    tx.execute(
        "UPDATE runs SET state = ?3, reason = ?4, due_at = ?5 WHERE id = ?1 AND state = ?2",
        &[&id, &from, &to, &reason, &due_at],
    )
}

pub(crate) fn of_message(tx: &Tx, message: MessageId) -> Result<Vec<RunSummary>> {
    Ok(select(tx, "r.message_id = ?1 ORDER BY r.id", &[&message])?.into_iter().map(Run::into_summary).collect())
}

pub(crate) fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    states: &[RunState],
    butler: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Run>> {
    let filter = "r.id IN (
        SELECT id FROM runs INDEXED BY runs_listed
        WHERE mailbox_id IN (SELECT value FROM json_each(?1)) AND state IN (SELECT value FROM json_each(?2))
            AND butler_id IN (SELECT id FROM butlers WHERE id = coalesce(?3, id)) AND id < ?4 ORDER BY id DESC LIMIT ?5
    ) ORDER BY r.id DESC";
    select(tx, filter, &[&Json(mailboxes), &Json(states), &butler, &paging.below(), &paging.fetch()])
}

/// A batch of the runs that have work by `time`, each with when it had. A paused Butler's have none.
pub(crate) fn due(tx: &Tx, time: Time) -> Result<Vec<(RunId, Time)>> {
    tx.rows(
        "SELECT id, due_at FROM runs INDEXED BY runs_due
         WHERE butler_id IN (SELECT id FROM butlers WHERE NOT paused) AND due_at <= ?1 ORDER BY due_at, id LIMIT ?2",
        &[&time, &WORK_BATCH_ITEMS.value()],
    )
}

/// Tells a batch of runs what became of the sends that they wait for, which makes them due.
pub(crate) fn open_gates(store: &Store) -> Result<usize> {
    if store.read(sends::past_their_gate)?.is_empty() {
        return Ok(0);
    }
    store.write(|tx| {
        let gates = sends::past_their_gate(tx)?;
        for gate in &gates {
            let entry = match gate.passed {
                true => Entry::done(format!("{} was let through", gate.send)),
                false => Entry::Stopped { reason: gate.reason.clone().unwrap_or_default() },
            };
            journal::append_to_last_node(tx, gate.run, &entry)?;
            tx.execute("UPDATE runs SET due_at = ?2 WHERE id = ?1 AND state = 'waiting'", &[&gate.run, &tx.now])?;
            sends::forget_gate(tx, gate.send)?;
        }
        Ok(gates.len())
    })
}
