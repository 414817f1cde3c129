//! Runs, read back, and the changes of their state.

use crate::{
    clock::Time,
    directory::{
        Principal,
        notices::{Audience, Notice},
    },
    error::Result,
    store::{
        Arguments, Json, Paging, Tx,
        jobs::{self, Kind},
        stored,
    },
};
use contract::{
    RunState,
    response::{RunSummary, parts},
};
use runtime_ids::{CaseId, MailboxId, MessageId, RunId, VersionId};

stored! {
    pub(crate) struct Run {
        id: RunId,
        message_id: MessageId,
        case_id: CaseId,
        mailbox_id: MailboxId,
        org_seq: u64,
        state: RunState,
        reason: Option<String>,
        created_at: Time,
        butler: Principal,
        paused: bool,
        version_id: VersionId,
        version: u32,
        publisher: Principal,
        /// Where a reply to its message goes.
        reply_address: String,
    }
}

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Run>> {
    let sql = format!(
        "SELECT r.id, r.message_id, r.case_id, r.mailbox_id, r.org_seq, r.state, r.reason, r.created_at,
             b.id, b.name, b.paused, v.id, v.version, u.id, u.email,
            (SELECT coalesce(reply_address, return_path) FROM messages WHERE id = r.message_id)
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
}

/// Takes a running run to a wait or to its end, which finishes its job.
pub(super) fn rest(tx: &Tx, id: RunId, state: RunState, reason: Option<&str>) -> Result {
    if matches!(state, RunState::Failed | RunState::Refused) {
        tracing::warn!(run = %id, %state, reason, "run ended");
        Notice::RunFailed.give(tx, Audience::OfRun(id), id.as_str(), tx.now)?;
    }
    tx.execute("UPDATE runs SET state = ?2, reason = ?3 WHERE id = ?1 AND state = 'running'", &[&id, &state, &reason])?;
    jobs::remove(tx, Kind::Run, id.as_str())
}

pub(super) fn set_running(tx: &Tx, id: RunId) -> Result {
    tx.execute("UPDATE runs SET state = 'running', reason = NULL WHERE id = ?1", &[&id])
}

/// In the order that they go, which is that of their Butlers' names.
pub(crate) fn of_message(tx: &Tx, message: &str) -> Result<Vec<Run>> {
    select(tx, "r.message_id = ?1 ORDER BY b.name", &[&message])
}

pub(crate) fn summaries(tx: &Tx, message: MessageId) -> Result<Vec<RunSummary>> {
    Ok(of_message(tx, message.as_str())?.into_iter().map(Run::into_summary).collect())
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
