//! Cases as they are stored, with their events, labels, notes, fields, tasks and mail.

pub mod agents;
pub mod events;
pub mod fields;
pub mod folders;
pub mod holding;
pub mod labels;
pub mod listing;
pub mod mail;
pub mod notes;
pub mod occasions;
pub mod replies;
pub mod tasks;
pub mod timeline;

use contract::{CaseState, Folder, WaitingOn};
use mailda_base::{
    clock::Time,
    error::{Result, conflict},
};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{Dialects, Json, Select, Tx, stored};
use runtime_ids::{CaseId, ConversationId, MailboxId, MessageId};

stored! {
    pub struct Case {
        id: CaseId = "c.id",
        conversation_id: ConversationId = "c.conversation_id",
        mailbox_id: MailboxId = "c.mailbox_id",
        mailbox: String = "b.address",
        state: CaseState = "c.state",
        assignee_id: Option<String> = "c.assignee_id",
        assignee: Option<String> = "p.name",
        last_message_id: Option<MessageId> = "c.last_message_id",
        message_count: i64 = "c.message_count",
        created_at: Time = "c.created_at",
        correspondent: Option<String> = "c.correspondent",
        subject: String = "c.subject",
        folder: Folder = "c.folder",
        /// `None` until the store has given it one, and it has been read back.
        number: Option<u64> = "c.number",
        requester: Option<String> = "c.requester",
        waiting_on: WaitingOn = "c.waiting_on",
        waiting_since: Option<Time> = "c.waiting_since",
        active_at: Time = "c.active_at",
        snoozed_until: Option<Time> = "c.snoozed_until",
        routed_to: Option<CaseId> = "c.routed_to_id",
        labels: Json<Vec<String>> = "(SELECT json_group_array(name) FROM case_labels WHERE case_id = c.id)",
    }
}

const SELECT: Select =
    Case::COLUMNS.of("cases c JOIN mailboxes b ON b.id = c.mailbox_id LEFT JOIN principals p ON p.id = c.assignee_id");

/// A merged case's id and conversation lead to the case that it became part of.
fn select_by(column: &str) -> String {
    format!(
        "{SELECT} WHERE c.id = (SELECT coalesce(merged_into_id, id) FROM cases WHERE {column} = $1) AND c.folder <> 'erased'"
    )
}

impl Case {
    /// An open case in the inbox, which is not yet stored.
    pub fn new(tx: &Tx, mailbox: &Mailbox, correspondent: Option<&str>, subject: &str) -> Self {
        Self {
            id: CaseId::mint(),
            conversation_id: ConversationId::mint(),
            mailbox_id: mailbox.id,
            mailbox: mailbox.address.clone(),
            state: CaseState::Open,
            assignee_id: None,
            assignee: None,
            last_message_id: None,
            message_count: 0,
            created_at: tx.now,
            correspondent: correspondent.map(String::from),
            subject: subject.into(),
            folder: Folder::Inbox,
            number: None,
            requester: correspondent.map(String::from),
            waiting_on: WaitingOn::Nobody,
            waiting_since: None,
            active_at: tx.now,
            snoozed_until: None,
            routed_to: None,
            labels: Json(Vec::new()),
        }
    }

    pub fn insert(self, tx: &Tx) -> Result<Self> {
        let next_number = tx.choose(Dialects {
            sqlite: "(SELECT coalesce(max(number), 0) + 1 FROM cases)",
            // Mailboxes open cases side by side there.
            postgres: "nextval('case_numbers')",
        });
        tx.execute(
            &format!("INSERT INTO cases (id, conversation_id, mailbox_id, state, message_count, created_at, correspondent, subject,
                folder, requester, active_at, last_message_id, waiting_on, waiting_since, number)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
                coalesce($15, {next_number}))"),
            &[
                &self.id, &self.conversation_id, &self.mailbox_id, &self.state, &self.message_count, &self.created_at,
                &self.correspondent, &self.subject, &self.folder, &self.requester, &self.active_at, &self.last_message_id,
                &self.waiting_on, &self.waiting_since, &self.number,
            ],
        )?;
        Ok(self)
    }

    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.row(&select_by("id"), &[&id])
    }

    pub fn of_conversation(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.row(&select_by("conversation_id"), &[&id])
    }

    pub fn get(tx: &Tx, id: CaseId) -> Result<Self> {
        tx.one(&select_by("id"), &[&id])
    }

    pub fn get_even_if_merged(tx: &Tx, id: CaseId) -> Result<Self> {
        tx.one(&format!("{SELECT} WHERE c.id = $1"), &[&id])
    }

    /// Each case that has had this number, and then each that it was routed to, in that order.
    pub fn numbered(tx: &Tx, number: u64) -> Result<Vec<Self>> {
        let sql = "SELECT id FROM cases c WHERE number = $1 AND folder <> 'erased' AND NOT EXISTS (SELECT 1 FROM cases WHERE number = $1 AND routed_to_id = c.id)";
        tx.row(sql, &[&number])?.map_or(Ok(Vec::new()), |first| Self::get(tx, first)?.and_successors(tx))
    }

    /// It, and each case that it has been routed to since.
    pub fn and_successors(self, tx: &Tx) -> Result<Vec<Self>> {
        let mut chain = vec![self];
        while let Some(next) = chain.last().and_then(|case| case.routed_to) {
            chain.push(Self::get(tx, next)?);
        }
        Ok(chain)
    }

    pub fn require_not_routed(&self) -> Result {
        let Some(next) = self.routed_to else { return Ok(()) };
        let why = "Its conversation goes on in another mailbox, where later mail is filed.";
        Err(conflict(ROUTED, "the case has been routed", why, format!("Work on {next}.")))
    }

    /// Moves it to the top of a list by activity.
    pub fn touch(&self, tx: &Tx) -> Result {
        tx.execute("UPDATE cases SET active_at = $2 WHERE id = $1 AND active_at < $2", &[&self.id, &tx.now])
    }
}

/// Locks the mailboxes that these cases are in, and those that their conversations have been routed to.
pub fn lock(tx: &Tx, ids: &[&str]) -> Result {
    tx.lock_mailboxes(|| mailboxes_reached(tx, ids))
}

/// The mailboxes that [`lock`] would lock.
pub fn mailboxes_reached(tx: &Tx, ids: &[&str]) -> Result<Vec<MailboxId>> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let sql = "WITH RECURSIVE chain (mailbox_id, next_id) AS (
            SELECT mailbox_id, coalesce(merged_into_id, routed_to_id) FROM cases
            WHERE id IN (SELECT value FROM json_each($1))
            UNION SELECT c.mailbox_id, coalesce(c.merged_into_id, c.routed_to_id)
            FROM chain JOIN cases c ON c.id = chain.next_id
        ) SELECT mailbox_id FROM chain";
    tx.rows(sql, &[&Json(ids)])
}

pub(crate) fn mailbox_of(tx: &Tx, id: CaseId) -> Result<MailboxId> {
    tx.one("SELECT mailbox_id FROM cases WHERE id = $1", &[&id])
}

pub const MERGED: &str = "case_merged";
pub const ROUTED: &str = "case_routed";

/// Which of those has become of a case, if either has.
pub fn fate(tx: &Tx, id: CaseId) -> Result<Option<String>> {
    let sql = "SELECT CASE WHEN merged_into_id IS NOT NULL THEN $2 WHEN routed_to_id IS NOT NULL THEN $3 END FROM cases WHERE id = $1";
    tx.one(sql, &[&id, &MERGED, &ROUTED])
}

/// Where a case's conversation goes on now. A caller that writes has called [`lock`].
pub fn current(tx: &Tx, id: CaseId) -> Result<Case> {
    let mut case = Case::get(tx, id)?;
    while let Some(next) = case.routed_to {
        case = Case::get(tx, next)?;
        tx.assert_locked(case.mailbox_id);
    }
    Ok(case)
}

pub fn exists_any(tx: &Tx) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM cases)", &[])
}
