//! Sealed sends, read back, and the one way that their state changes.

use super::drafts::{self, Draft};
use crate::{
    clock::Time,
    directory::{Principal, grants::Relations, notices},
    error::Result,
    store::{Arguments, Json, Paging, Tx, stored},
};
use contract::{
    RecipientState, Relation, SendState,
    response::{Recipient, SendSummary, parts},
};
use runtime_ids::{CaseId, MailboxId, PolicyId, RunId, SendId};

/// Why a send is in its state.
pub(crate) mod reason {
    pub(crate) const BUTLER_RELEASE: &str = "butler_release_required";
    pub(crate) const HOLD: &str = "policy_hold";
    pub(crate) const APPROVAL: &str = "approval_required";
    pub(crate) const VOLUME_BREAKER: &str = "volume_breaker_open";
    pub(crate) const BOUNCE_BREAKER: &str = "bounce_breaker_open";
    pub(crate) const POLICY_DENIED: &str = "policy_denied";
    pub(crate) const TOO_FEW_APPROVERS: &str = "too_few_approvers";
    pub(crate) const APPROVAL_DENIED: &str = "approval_denied";
    pub(crate) const AUTHORITY_LOST: &str = "authority_lost";
    pub(crate) const UNREADABLE: &str = "content_unreadable";
    pub(crate) const CANCELLED: &str = "cancelled_by_person";
    pub(crate) const ANSWERED: &str = "answered_by_person";
    pub(crate) const EXPIRED: &str = "expired";
    pub(crate) const DEFERRED: &str = "relay_deferred";
    pub(crate) const REJECTED: &str = "relay_rejected";
    pub(crate) const GAVE_UP: &str = "retries_exhausted";
    pub(crate) const BOUNCED: &str = "bounced";
    pub(crate) const REPLY_LOST: &str = "reply_lost";
    pub(crate) const LEASE_EXPIRED: &str = "lease_expired";
    pub(crate) const RESTORED: &str = "restored_from_backup";
}

/// The `due_at` of a send behind a breaker, which has no deadline.
pub(super) const BEHIND_A_BREAKER: Time = Time(0);

stored! {
    pub(crate) struct Sealed {
        id: SendId,
        mailbox: String,
        case_id: CaseId,
        author: Principal,
        sponsor_id: Option<String>,
        created_at: Time,
        state: SendState,
        reason: Option<String>,
        due_at: Option<Time>,
        unattended: bool,
        released_by: Option<String>,
        policies: Json<Vec<PolicyId>>,
        attempts: u32,
        first_attempt_at: Option<Time>,
        draft: Draft,
    }
}

/// Sends that fit `filter`, which is SQL over `sends s`.
pub(super) fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Sealed>> {
    let sql = format!(
        "SELECT s.id, m.address, s.case_id, p.id, p.name, s.sponsor_id, s.created_at, s.state, s.reason, s.due_at, s.unattended,
             (SELECT email FROM users WHERE id = s.released_by), s.policies, s.attempts, s.first_attempt_at, {}
         FROM sends s CROSS JOIN drafts d ON d.id = s.draft_id CROSS JOIN mailboxes m ON m.id = s.mailbox_id
             CROSS JOIN principals p ON p.id = s.author_id
         WHERE {filter}",
        drafts::CELLS
    );
    tx.rows(&sql, arguments)
}

impl Sealed {
    pub(crate) fn find(tx: &Tx, id: SendId) -> Result<Option<Self>> {
        Ok(select(tx, "s.id = ?1", &[&id])?.pop())
    }

    pub(crate) fn get(tx: &Tx, id: SendId) -> Result<Self> {
        Self::find(tx, id)?.ok_or_else(|| crate::error::no_such("send", id))
    }

    pub(crate) fn waits_for_a_person(&self) -> bool {
        self.state == SendState::Awaiting && self.due_at != Some(BEHIND_A_BREAKER)
    }

    pub(crate) fn waits_for_approval(&self) -> bool {
        self.reason.as_deref() == Some(reason::APPROVAL)
    }

    /// The relation that lets it through its gate.
    pub(super) fn gatekeeper(&self) -> Relation {
        if self.waits_for_approval() { Relation::ApprovalDecide } else { Relation::SendPropose }
    }

    /// The first move out of `awaiting` also decides the gate that its run waits at.
    pub(super) fn move_to(&mut self, tx: &Tx, state: SendState, reason: Option<&str>, due_at: Option<Time>) -> Result {
        (self.state, self.reason, self.due_at) = (state, reason.map(String::from), due_at);
        if matches!(state, SendState::Failed | SendState::Unknown) {
            notices::of_send(tx, notices::WENT_WRONG, self.id, self.draft.mailbox_id, Relation::SendPropose, tx.now)?;
        }
        tx.execute(
            "UPDATE sends SET state = ?2, reason = ?3, due_at = ?4, policies = ?5, attempts = ?6, first_attempt_at = ?7,
                 gate = iif(gate = 'closed' AND ?2 <> 'awaiting', iif(?2 = 'queued', 'passed', 'stopped'), gate)
             WHERE id = ?1",
            &[&self.id, &state, &reason, &due_at, &self.policies, &self.attempts, &self.first_attempt_at],
        )
    }

    pub(crate) fn recipients(&self, tx: &Tx) -> Result<Vec<Recipient>> {
        let known: Vec<(String, RecipientState, Option<String>)> =
            tx.rows("SELECT address, state, detail FROM send_outcomes WHERE send_id = ?1", &[&self.id])?;
        let with_outcome = |address: &String| {
            let (state, detail) = known
                .iter()
                .find(|row| row.0 == *address)
                .map_or((RecipientState::Pending, None), |row| (row.1, row.2.clone()));
            parts::Recipient { address: address.clone(), state, detail }.into()
        };
        Ok(self.draft.recipients.0.envelope().into_iter().map(with_outcome).collect())
    }

    pub(super) fn set_outcome(&self, tx: &Tx, address: &str, state: RecipientState, detail: Option<&str>) -> Result {
        let detail = detail.map(crate::mail::headers::one_line);
        tx.execute(
            "INSERT INTO send_outcomes VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET state = ?3, detail = ?4",
            &[&self.id, &address, &state, &detail],
        )
    }

    /// Until the send has left, an approval counts only while its giver holds `approval.decide`.
    pub(crate) fn approvers(&self, tx: &Tx) -> Result<Vec<String>> {
        tx.rows(
            "SELECT u.email FROM approvals a JOIN users u ON u.id = a.user_id WHERE a.send_id = ?1
                 AND (?2 OR EXISTS (SELECT 1 FROM grants WHERE mailbox_id = ?3 AND principal_id = u.id AND relation = ?4)) ORDER BY 1",
            &[&self.id, &self.due_at.is_none(), &self.draft.mailbox_id, &Relation::ApprovalDecide],
        )
    }

    /// Whether its author, and a Butler's publisher, may still send from its mailbox.
    pub(super) fn has_authority(&self, tx: &Tx) -> Result<bool> {
        let mut principals = [&self.author.id].into_iter().chain(&self.sponsor_id);
        principals.try_fold(true, |all, principal| {
            Ok(all && Relations::of(tx, principal, self.draft.mailbox_id)?.allows(Relation::SendPropose))
        })
    }

    pub(crate) fn summary(&self) -> SendSummary {
        let (to, subject) = (self.draft.recipients.0.to.clone(), self.draft.subject.clone());
        let (reason, author, mailbox) = (self.reason.clone(), self.author.name.clone(), self.mailbox.clone());
        parts::SendSummary {
            id: self.id,
            state: self.state,
            reason,
            to,
            subject,
            author,
            mailbox,
            created_at: self.created_at.to_string(),
        }
        .into()
    }
}

pub(crate) fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    states: &[SendState],
    author: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Sealed>> {
    let filter = "s.id IN (
        SELECT id FROM sends INDEXED BY sends_listed
        WHERE mailbox_id IN (SELECT value FROM json_each(?1)) AND state IN (SELECT value FROM json_each(?2))
            AND author_id IN (SELECT id FROM principals WHERE id = coalesce(?3, id)) AND id < ?4 ORDER BY id DESC LIMIT ?5
    ) ORDER BY s.id DESC";
    select(tx, filter, &[&Json(mailboxes), &Json(states), &author, &paging.below(), &paging.fetch()])
}

pub(crate) fn of_case(tx: &Tx, case: CaseId, mailbox: MailboxId, below: &str, paging: &Paging) -> Result<Vec<Sealed>> {
    select(
        tx,
        "s.case_id = ?1 AND +s.mailbox_id = ?2 AND s.id < ?3 ORDER BY s.id DESC LIMIT ?4",
        &[&case, &mailbox, &below, &paging.fetch()],
    )
}

pub(crate) fn of_run(tx: &Tx, case: CaseId, run: RunId) -> Result<Vec<Sealed>> {
    select(tx, "s.case_id = ?1 AND s.run_id = ?2 ORDER BY s.id", &[&case, &run])
}

/// The one that has been due longest in a state.
pub(crate) fn longest_due(tx: &Tx, state: SendState, by: Time) -> Result<Option<Sealed>> {
    Ok(select(tx, "s.state = ?1 AND s.due_at <= ?2 ORDER BY s.due_at, s.id LIMIT 1", &[&state, &by])?.pop())
}

stored! {
    /// Who has replied on a case since its newest inbound message. A send that was stopped or failed is no reply.
    pub(crate) struct Replies {
        last_by_a_person: Option<Time>,
        by_a_butler: bool,
        /// When the oldest message that no person has answered arrived.
        unanswered_since: Option<Time>,
    }
}

impl Replies {
    /// Takes the case's id.
    pub(crate) const SELECT: &str = "
        WITH reply (at, by_a_butler, answers_id) AS (
            SELECT created_at, run_id IS NOT NULL, answers_id FROM sends
            WHERE case_id = ?1 AND +state NOT IN ('cancelled', 'withheld', 'failed')
            UNION ALL
            SELECT received_at, 0, answers_id FROM messages WHERE case_id = ?1 AND is_sent_copy AND automated_reason IS NULL
        )
        SELECT max(at) FILTER (WHERE NOT by_a_butler), coalesce(max(by_a_butler), 0), (
            SELECT received_at FROM messages WHERE case_id = ?1 AND NOT is_sent_copy AND automated_reason IS NULL
                AND id > (SELECT coalesce(max(answers_id), '') FROM reply WHERE NOT by_a_butler) ORDER BY id LIMIT 1
        )
        FROM reply WHERE answers_id IS (SELECT last_message_id FROM cases WHERE id = ?1)";
}

stored! {
    /// A send that has left the gate that its run waits at.
    pub(crate) struct PastGate {
        send: SendId,
        run: RunId,
        passed: bool,
        reason: Option<String>,
    }
}

pub(crate) fn past_their_gate(tx: &Tx) -> Result<Vec<PastGate>> {
    tx.rows(
        "SELECT id, run_id, gate = 'passed', reason FROM sends INDEXED BY sends_past_gate WHERE gate <> 'closed' LIMIT ?1",
        &[&budgets::WORK_BATCH_ITEMS.value()],
    )
}

pub(crate) fn forget_gate(tx: &Tx, send: SendId) -> Result {
    tx.execute("UPDATE sends SET gate = NULL WHERE id = ?1", &[&send])
}
