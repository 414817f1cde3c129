//! The table `cases`. All of its SQL is in this module, including what merging, routing and erasing do to it.

pub mod agents;
pub(crate) mod due;
pub mod erasure;
pub mod listing;
pub mod of_customers;
pub mod regrouping;
mod updates;

use contract::{CaseState, Folder, Target, WaitingOn};
use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_directory::{mailboxes::Mailbox, names_a_user};
use mailda_store::{Json, Lookup, Select, Tx, stored};
use runtime_ids::{CaseId, ConversationId, MailboxId, MessageId};
use std::sync::LazyLock;
pub(crate) use updates::ANSWERS;
pub use updates::note_turn;

stored! {
    #[derive(Clone, PartialEq)]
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
        /// `None` until it has been stored.
        number: Option<u64> = "c.number",
        requester: Option<String> = "c.requester",
        waiting_on: WaitingOn = "c.waiting_on",
        waiting_since: Option<Time> = "c.waiting_since",
        active_at: Time = "c.active_at",
        snoozed_until: Option<Time> = "c.snoozed_until",
        routed_to: Option<CaseId> = "c.routed_to_id",
        due_at: Option<Time> = "c.due_at",
        due_for: Option<Target> = "c.due_for",
        rating_secret: String = "c.rating_secret",
        labels: Json<Vec<String>> = "(SELECT json_group_array(name) FROM case_labels WHERE case_id = c.id)",
    }
}

const SELECT: Select =
    Case::COLUMNS.of("cases c JOIN mailboxes b ON b.id = c.mailbox_id LEFT JOIN principals p ON p.id = c.assignee_id");

/// A merged case's id and conversation lead to the case that it became part of.
fn select_by(column: &str) -> String {
    format!(
        "{SELECT} WHERE c.id = (SELECT coalesce(merged_into_id, id) FROM cases WHERE {column} = $1)
         AND c.folder <> 'erased'"
    )
}

/// A case that has been neither merged nor erased.
fn whole_case(id: &str) -> Lookup<Case> {
    static SQL: LazyLock<String> =
        LazyLock::new(|| format!("{SELECT} WHERE c.id = $1 AND c.merged_into_id IS NULL AND c.folder <> 'erased'"));
    Lookup::new(&*SQL, &[&id])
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
            due_at: None,
            due_for: None,
            rating_secret: hex::encode(rand::random::<[u8; 16]>()),
            labels: Json(Vec::new()),
        }
    }

    pub fn insert(self, tx: &Tx) -> Result<Self> {
        let number = self.number.map_or_else(|| tx.next_case_number(), Ok)?;
        tx.insert(
            "cases",
            &[
                ("id", &self.id),
                ("conversation_id", &self.conversation_id),
                ("mailbox_id", &self.mailbox_id),
                ("number", &number),
                ("state", &self.state),
                ("folder", &self.folder),
                ("subject", &self.subject),
                ("correspondent", &self.correspondent),
                ("requester", &self.requester),
                ("customer_address", &of_customers::key(self.requester.as_ref())),
                ("message_count", &self.message_count),
                ("last_message_id", &self.last_message_id),
                ("waiting_on", &self.waiting_on),
                ("waiting_since", &self.waiting_since),
                ("created_at", &self.created_at),
                ("active_at", &self.active_at),
                ("rating_secret", &self.rating_secret),
            ],
        )?;
        let case = Self { number: Some(number), ..self };
        let as_stored = Self {
            assignee_id: None,
            assignee: None,
            snoozed_until: None,
            routed_to: None,
            due_at: None,
            due_for: None,
            labels: Json(Vec::new()),
            ..case.clone()
        };
        tx.remember(whole_case(case.id.as_str()), vec![as_stored]);
        Ok(case)
    }

    /// Its holder's address, unless that is a Butler or nobody.
    pub fn person_holding(&self) -> Option<&str> {
        self.assignee.as_deref().filter(|name| names_a_user(name))
    }

    /// What a principal holds, in one mailbox or in all.
    pub(crate) fn held_by(tx: &Tx, holder: &str, mailbox: Option<MailboxId>) -> Result<Vec<Self>> {
        let sql = format!("{SELECT} WHERE c.assignee_id = $1 AND c.mailbox_id = coalesce($2, c.mailbox_id)");
        tx.rows(&sql, &[&holder, &mailbox])
    }

    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        match tx.look_up(whole_case(id))?.pop() {
            None => tx.off_the_meter(|| tx.row(&select_by("id"), &[&id])),
            found => Ok(found),
        }
    }

    /// Reads in one round trip what [`Self::find`] will want.
    pub fn read_ahead(tx: &Tx, ids: impl Iterator<Item = CaseId>) -> Result {
        tx.read_ahead(ids.map(|id| whole_case(id.as_str())))
    }

    pub fn of_conversation(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.row(&select_by("conversation_id"), &[&id])
    }

    pub fn get(tx: &Tx, id: CaseId) -> Result<Self> {
        Self::find(tx, id.as_str())?.ok_or_else(|| Error::damaged("the database", format!("{id} is missing")))
    }

    pub fn get_even_if_merged(tx: &Tx, id: CaseId) -> Result<Self> {
        tx.one(&format!("{SELECT} WHERE c.id = $1"), &[&id])
    }

    /// Each case that has had this number, and then each that it was routed to, in that order.
    pub fn numbered(tx: &Tx, number: u64) -> Result<Vec<Self>> {
        let sql = "SELECT id FROM cases c WHERE number = $1 AND folder <> 'erased'
            AND NOT EXISTS (SELECT 1 FROM cases WHERE number = $1 AND routed_to_id = c.id)";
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
    match tx.look_up(whole_case(id.as_str()))?.pop() {
        Some(case) => Ok(case.mailbox_id),
        None => tx.off_the_meter(|| tx.one("SELECT mailbox_id FROM cases WHERE id = $1", &[&id])),
    }
}

pub const MERGED: &str = "case_merged";
pub const ROUTED: &str = "case_routed";
pub const SPLIT: &str = "message_split";

/// Which of those has become of a case, if either has.
pub fn fate(tx: &Tx, id: CaseId) -> Result<Option<String>> {
    if let Some(case) = tx.look_up(whole_case(id.as_str()))?.pop() {
        return Ok(case.routed_to.map(|_| ROUTED.into()));
    }
    let sql = "SELECT CASE WHEN merged_into_id IS NOT NULL THEN $2 WHEN routed_to_id IS NOT NULL THEN $3 END
        FROM cases WHERE id = $1";
    tx.off_the_meter(|| tx.one(sql, &[&id, &MERGED, &ROUTED]))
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

/// SQL for whether the case `c` has been routed, directly or through others, to one of a list of mailboxes.
pub fn goes_on_in(mailboxes: &str) -> String {
    format!(
        "(c.routed_to_id IS NOT NULL AND EXISTS (
            WITH RECURSIVE later (mailbox_id, next_id) AS (
                SELECT mailbox_id, coalesce(merged_into_id, routed_to_id) FROM cases WHERE id = c.routed_to_id
                UNION ALL SELECT n.mailbox_id, coalesce(n.merged_into_id, n.routed_to_id)
                FROM later JOIN cases n ON n.id = later.next_id
            ) SELECT 1 FROM later WHERE mailbox_id IN (SELECT value FROM json_each({mailboxes}))
        ))"
    )
}

/// The cases whose conversations go on in a mailbox.
pub fn kept_in(tx: &Tx, mailbox: MailboxId) -> Result<Vec<CaseId>> {
    let sql = "SELECT id FROM cases WHERE mailbox_id = $1 AND folder <> 'erased' AND routed_to_id IS NULL
        AND merged_into_id IS NULL ORDER BY number";
    tx.rows(sql, &[&mailbox])
}

pub fn exists_any(tx: &Tx) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM cases)", &[])
}
