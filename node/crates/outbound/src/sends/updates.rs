//! What is written to a send's row.

use super::Sealed;
use mailda_base::error::Result;
use mailda_directory::Principal;
use mailda_store::{Json, Tx};
use runtime_ids::CaseId;

impl Sealed {
    pub(crate) fn insert(&self, tx: &Tx, idempotency_key: Option<&str>) -> Result {
        tx.insert(
            "sends",
            &[
                ("id", &self.id),
                ("draft_id", &self.draft.id),
                ("mailbox_id", &self.draft.mailbox_id),
                ("case_id", &self.case_id),
                ("author_id", &self.author.id),
                ("run_id", &self.draft.run_id),
                ("sponsor_id", &self.sponsor_id),
                ("idempotency_key", &idempotency_key),
                ("created_at", &self.created_at),
                ("state", &self.state),
                ("reason", &self.reason),
                ("awaited_step", &self.awaited_step),
                ("unattended", &self.unattended),
                ("policies", &self.policies),
                ("awaiting_run_id", &self.awaiting_run.filter(|_| self.draft.run_id.is_none())),
                ("is_by_agent", &self.is_by_agent),
                ("scheduled_for", &self.scheduled_for),
                ("header_token", &self.header_token),
            ],
        )
    }

    pub(crate) fn save(&self, tx: &Tx) -> Result {
        tx.execute(
            "UPDATE sends SET state = $2, reason = $3, awaited_step = $4, held_anew = $5, may_have_left = $6,
                 policies = $7, scheduled_for = $11,
                 attempts = $8, first_attempt_at = $9, released_by = (SELECT id FROM users WHERE email = $10)
             WHERE id = $1",
            &[
                &self.id,
                &self.state,
                &self.reason,
                &self.awaited_step,
                &self.is_held_anew,
                &self.may_have_left,
                &self.policies,
                &self.attempts,
                &self.first_attempt_at,
                &self.released_by,
                &self.scheduled_for,
            ],
        )
    }

    pub(crate) fn add_approval(&self, tx: &Tx, user: &Principal) -> Result {
        tx.insert("approvals", &[("send_id", &self.id), ("user_id", &user.id)])
    }
}

/// For merging and splitting: moves those of `ids` that are on `from`. Routing leaves sends where they are.
pub fn move_to_case(tx: &Tx, ids: &[&str], from: CaseId, to: CaseId) -> Result {
    let sql = "UPDATE sends SET case_id = $3 WHERE case_id = $2 AND id IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(ids), &from, &to])
}
