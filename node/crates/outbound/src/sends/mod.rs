//! The tables `sends` and `approvals`. This file reads them.

pub mod erasure;
mod updates;

use crate::{breakers::Stream, drafts::Draft, reasons::Reason, undelivered};
use contract::{
    Relation, SendState,
    response::{SendSummary, parts},
};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{Case, events};
use mailda_directory::{Principal, grants::Relations};
use mailda_mime::writing;
use mailda_store::{Arguments, Columns, Json, Paging, Tx, stored};
use runtime_ids::{CaseId, DraftId, MailboxId, PolicyId, RunId, SendId};
pub use updates::move_to_case;

stored! {
    pub struct Sealed {
        id: SendId = "s.id",
        mailbox: String = "m.address",
        case_id: CaseId = "s.case_id",
        /// A Butler may send from another mailbox than its case's. This is the one to lock.
        case_mailbox_id: MailboxId = "c.mailbox_id",
        author: Principal = "p.id, p.name",
        author_is_paused: bool = "coalesce((SELECT paused FROM butlers WHERE id = p.id), 0)",
        sponsor_id: Option<String> = "s.sponsor_id",
        created_at: Time = "s.created_at",
        state: SendState = "s.state",
        reason: Option<Reason> = "s.reason",
        expires_at: Option<Time> = "(SELECT due_at FROM jobs WHERE kind = 'expiry' AND subject = s.id)",
        next_attempt_at: Option<Time> = "(SELECT due_at FROM jobs WHERE kind = 'dispatch' AND subject = s.id)",
        /// Its own run, or that of the send which it replaced.
        awaiting_run: Option<RunId> = "coalesce(s.awaiting_run_id, s.run_id)",
        /// The step at which that run is parked until it leaves its gate.
        awaited_step: Option<u64> = "s.awaited_step",
        unattended: bool = "s.unattended",
        released_by: Option<String> = "(SELECT email FROM users WHERE id = s.released_by)",
        /// A hold was published after a person had let it through, so it needs releasing again.
        is_held_anew: bool = "s.held_anew",
        may_have_left: bool = "s.may_have_left",
        /// A token with a scope wrote it.
        is_by_agent: bool = "s.is_by_agent",
        policies: Json<Vec<PolicyId>> = "s.policies",
        /// It does not leave before then.
        scheduled_for: Option<Time> = "s.scheduled_for",
        attempts: u32 = "s.attempts",
        first_attempt_at: Option<Time> = "s.first_attempt_at",
        /// The random part of its Message-ID. Sends from before format 3 have none.
        header_token: Option<String> = "s.header_token",
        draft: Draft = Draft::COLUMNS,
    }
}

const COLUMNS: Columns = Sealed::COLUMNS;

/// Sends that fit `filter`, which is SQL over `sends s`.
pub(crate) fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Sealed>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM sends s JOIN drafts d ON d.id = s.draft_id JOIN mailboxes m ON m.id = s.mailbox_id
             JOIN principals p ON p.id = s.author_id JOIN cases c ON c.id = s.case_id
         WHERE {filter}"
    );
    tx.rows(&sql, arguments)
}

impl Sealed {
    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(select(tx, "s.id = $1", &[&id])?.pop())
    }

    pub fn get(tx: &Tx, id: SendId) -> Result<Self> {
        Self::find(tx, id.as_str())?.ok_or_else(|| mailda_base::error::no_such("send", id))
    }

    /// A Butler's send from a third mailbox is not the case's to show. One that routing brought along is.
    pub fn is_shown_on(&self, tx: &Tx, case: &Case) -> Result<bool> {
        Ok(self.draft.mailbox_id == case.mailbox_id || events::is_carried(tx, case.id, self.id.as_str())?)
    }

    pub(crate) fn waits_for_a_person(&self) -> bool {
        self.state == SendState::Awaiting && !self.is_behind_a_breaker()
    }

    /// A person has written or released it. If it may now leave, they have looked at what any agent did. Says whether.
    pub(crate) fn clear_agent_mark(&self, tx: &Tx) -> Result<bool> {
        let may_leave = !self.waits_for_a_person() && self.state != SendState::Withheld;
        if may_leave {
            mailda_cases::agents::note_person(tx, self.case_id)?;
        }
        Ok(may_leave)
    }

    /// Whether it goes by itself when a breaker closes. Unattended mail does not, since it may be the flood.
    pub(crate) fn is_behind_a_breaker(&self) -> bool {
        self.state == SendState::Awaiting && self.reason.is_some_and(Reason::is_a_breaker) && self.is_attended()
    }

    /// Whether a person wrote it, or it leaves only once a person has let it through.
    pub(crate) fn is_attended(&self) -> bool {
        self.author.is_user() || !self.unattended || self.released_by.is_some()
    }

    pub(crate) fn stream(&self) -> Stream {
        if self.author.is_user() {
            Stream::People
        } else if self.is_attended() {
            Stream::Released(self.author.id.clone())
        } else {
            Stream::Unattended(self.author.id.clone())
        }
    }

    /// Whether it may yet leave, or is leaving.
    pub(crate) fn is_under_way(&self) -> bool {
        self.can_be_stopped() || self.state == SendState::Sending
    }

    pub fn can_be_stopped(&self) -> bool {
        matches!(self.state, SendState::Awaiting | SendState::Scheduled | SendState::Queued)
    }

    /// Whether it is a person's answer, provided that it goes to the requester.
    pub fn may_answer_the_case(&self) -> bool {
        let is_for_later =
            self.scheduled_for.is_some() && matches!(self.state, SendState::Awaiting | SendState::Scheduled);
        // An agent's counts once it has been let through.
        let is_unreviewed = self.is_by_agent && self.waits_for_a_person();
        self.author.is_user() && !is_for_later && !is_unreviewed && !self.is_acknowledgement()
    }

    /// Whether it is a reply that leaves its case unanswered.
    pub(crate) fn is_acknowledgement(&self) -> bool {
        let is_a_butlers_reply = !self.author.is_user() && !self.draft.is_a_forward();
        self.draft.options.0.rewords_acknowledgement || (is_a_butlers_reply && !self.is_a_butlers_answer())
    }

    /// The reason as a reader is told it.
    pub(crate) fn shown_reason(&self) -> Option<Reason> {
        if self.state == SendState::Queued && self.author_is_paused { Some(Reason::ButlerPaused) } else { self.reason }
    }

    pub(crate) fn waits_for_approval(&self) -> bool {
        self.state == SendState::Awaiting && self.reason == Some(Reason::Approval)
    }

    /// The relation that lets it through its gate.
    pub(crate) fn gatekeeper(&self) -> Relation {
        if self.waits_for_approval() { Relation::ApprovalDecide } else { Relation::SendPropose }
    }

    /// Until the send has left, an approval counts only while its giver holds `approval.decide`.
    pub fn approvers(&self, tx: &Tx) -> Result<Vec<String>> {
        tx.rows(
            "SELECT u.email FROM approvals a JOIN users u ON u.id = a.user_id WHERE a.send_id = $1
                 AND ($2 = 0 OR EXISTS (SELECT 1 FROM grants WHERE mailbox_id = $3 AND principal_id = u.id
                 AND relation = $4)) ORDER BY 1",
            &[&self.id, &self.is_under_way(), &self.draft.mailbox_id, &Relation::ApprovalDecide],
        )
    }

    /// Whether its author, and a Butler's publisher, may still send from its mailbox.
    pub(crate) fn has_authority(&self, tx: &Tx) -> Result<bool> {
        let mut principals = [&self.author.id].into_iter().chain(&self.sponsor_id);
        principals.try_fold(true, |all, principal| {
            Ok(all && Relations::of(tx, principal, self.draft.mailbox_id)?.allows(Relation::SendPropose))
        })
    }

    /// What comes before the `@` in its Message-ID.
    pub(crate) fn header_name(&self) -> String {
        writing::header_name(self.id.as_str(), self.header_token.as_deref())
    }

    pub fn header_id(&self) -> String {
        writing::header_id(&self.header_name(), &self.draft.from)
    }

    pub fn summary(&self, tx: &Tx) -> Result<SendSummary> {
        let first_attempt = self.next_attempt_at.filter(|_| self.attempts == 0);
        let leaves_at = first_attempt.or(self.scheduled_for).filter(|time| *time > tx.now && self.can_be_stopped());
        let to = self.draft.recipients.0.to.clone();
        let subject = self.draft.subject.clone();
        let reason = self.shown_reason().map(|reason| reason.to_string());
        let author = self.author.name.clone();
        let mailbox = self.mailbox.clone();
        let summary = parts::SendSummary {
            id: self.id,
            state: self.state,
            reason,
            caution: None,
            earlier_butler: None,
            to,
            subject,
            author,
            mailbox,
            created_at: self.created_at.to_string(),
            leaves_at: leaves_at.map(|time| time.to_string()),
            lacks_a_relay: self.state == SendState::Queued && undelivered::lacks_a_relay(tx, self.draft.mailbox_id)?,
            warnings: Vec::new(),
        };
        Ok(summary.into())
    }
}

pub fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    states: &[SendState],
    author: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Sealed>> {
    let filter = &format!(
        "s.id IN (
        SELECT id FROM sends {}
        WHERE mailbox_id IN (SELECT value FROM json_each($1)) AND state IN (SELECT value FROM json_each($2))
            AND author_id IN (SELECT id FROM principals WHERE id = coalesce($3, id)) AND id < $4 ORDER BY id DESC
            LIMIT $5
    ) ORDER BY s.id DESC",
        tx.index_hint("sends_listed")
    );
    select(tx, filter, &[&Json(mailboxes), &Json(states), &author, &paging.below(), &paging.fetch()])
}

pub fn of_case(tx: &Tx, case: CaseId, mailbox: MailboxId, below: &str, paging: &Paging) -> Result<Vec<Sealed>> {
    let sql = format!(
        "SELECT s.id FROM events e JOIN sends s ON s.id = e.about_id
         WHERE {} AND e.kind = 'send_sealed' AND (s.mailbox_id = $3 OR e.is_carried = 1) ORDER BY e.seq DESC LIMIT $4",
        events::IS_BEFORE
    );
    let ids: Vec<SendId> = tx.rows(&sql, &[&case, &below, &mailbox, &paging.fetch()])?;
    ids.into_iter().map(|id| Sealed::get(tx, id)).collect()
}

pub fn all_of_case(tx: &Tx, case: CaseId) -> Result<Vec<Sealed>> {
    select(tx, "s.case_id = $1 ORDER BY s.id", &[&case])
}

pub fn of_run(tx: &Tx, case: CaseId, run: RunId) -> Result<Vec<Sealed>> {
    select(tx, "s.case_id = $1 AND s.run_id = $2 ORDER BY s.id", &[&case, &run])
}

/// The oldest sends that wait for one reason, which the index `sends_awaiting` has in order.
pub fn awaiting(tx: &Tx, reason: Reason, most: u64) -> Result<Vec<Sealed>> {
    select(tx, "s.state = 'awaiting' AND s.reason = $1 ORDER BY s.created_at, s.id LIMIT $2", &[&reason, &most])
}

pub(crate) fn by_idempotency_key(tx: &Tx, author: &str, key: Option<&str>) -> Result<Option<Sealed>> {
    Ok(select(tx, "s.author_id = $1 AND s.idempotency_key = $2", &[&author, &key])?.pop())
}

/// Locks these sends' cases, as [`mailda_cases::lock`] does.
pub fn lock(tx: &Tx, ids: &[impl serde::Serialize]) -> Result {
    tx.lock_mailboxes(|| {
        let sql = "SELECT case_id FROM sends WHERE id IN (SELECT value FROM json_each($1))";
        let cases: Vec<String> = tx.rows(sql, &[&Json(ids)])?;
        mailda_cases::mailboxes_reached(tx, &Vec::from_iter(cases.iter().map(String::as_str)))
    })
}

/// It stops counting at `most`.
pub fn count_awaiting(tx: &Tx, mailboxes: &[MailboxId], most: u64) -> Result<u64> {
    let sql = &format!(
        "SELECT count(*) FROM (
        SELECT 1 FROM sends {}
        WHERE state = 'awaiting' AND mailbox_id IN (SELECT value FROM json_each($1)) LIMIT $2
    ) counted",
        tx.index_hint("sends_listed")
    );
    tx.one(sql, &[&Json(mailboxes), &most])
}

/// The newest send from a mailbox on a case, of those that have not been cancelled.
pub fn newest_uncancelled(tx: &Tx, case: CaseId, mailbox: MailboxId) -> Result<Option<SendId>> {
    // The `|| ''` keeps SQLite on the index of the case's sends.
    let sql = "SELECT id FROM sends WHERE case_id = $1 AND mailbox_id || '' = $2 AND state <> 'cancelled'
               ORDER BY id DESC LIMIT 1";
    tx.row(sql, &[&case, &mailbox])
}

stored! {
    pub(crate) struct ButlerReply {
        draft_id: DraftId = "s.draft_id",
        run_id: RunId = "s.run_id",
        state: SendState = "s.state",
    }
}

/// What the runs of one occasion have sealed as answers on a case, in that order.
pub(crate) fn replies_to_occasion(tx: &Tx, case: CaseId, occasion: &str) -> Result<Vec<ButlerReply>> {
    let sql = format!(
        "SELECT {} FROM events e CROSS JOIN sends s
         WHERE s.id = e.about_id AND e.case_id = $1 AND e.kind = 'send_sealed' AND e.turn = 'answers'
             AND (SELECT occasion FROM runs WHERE id = s.run_id) = $2 ORDER BY e.seq",
        ButlerReply::COLUMNS
    );
    tx.rows(&sql, &[&case, &occasion])
}

/// Those of `ids` that have been sent, each with the time of its seal.
pub fn sent_among(tx: &Tx, ids: &[&str]) -> Result<Vec<(SendId, Time)>> {
    let sql = "SELECT id, created_at FROM sends WHERE id IN (SELECT value FROM json_each($1)) AND state = 'sent'";
    tx.rows(sql, &[&Json(ids)])
}

pub fn any_is_queued(tx: &Tx, mailbox: MailboxId) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM sends WHERE mailbox_id = $1 AND state = 'queued')", &[&mailbox])
}

/// A case's sends that have not left. People's sends from before it was routed are among them.
pub fn pending_on(tx: &Tx, case: CaseId) -> Result<Vec<Sealed>> {
    let filter = "s.id IN (SELECT about_id FROM events WHERE case_id = $1 AND kind = 'send_sealed')
        AND (s.case_id = $1 OR s.run_id IS NULL) AND s.state IN ('awaiting', 'scheduled', 'queued')";
    select(tx, filter, &[&case])
}
