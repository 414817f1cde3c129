//! What users have yet to be told. Nothing is kept until `notify_from` is set.

use super::settings::NOTIFY_FROM;
use crate::{clock::Time, error::Result, store::Tx};
use contract::Relation;
use runtime_ids::{CaseId, MailboxId, SendId};

pub(crate) const ASSIGNED: &str = "assigned";
pub(crate) const NEEDS_A_PERSON: &str = "needs_a_person";
pub(crate) const EXPIRING: &str = "expiring";
pub(crate) const WENT_WRONG: &str = "went_wrong";

pub(crate) fn of_assignment(tx: &Tx, user: &str, case: CaseId) -> Result {
    tx.execute(
        "INSERT INTO notices (user_id, kind, about_id, due_at) SELECT u.id, ?2, ?3, ?4 FROM settings s, users u WHERE s.key = ?5 AND u.id = ?1",
        &[&user, &ASSIGNED, &case, &tx.now, &NOTIFY_FROM],
    )
}

/// Tells every user who holds `relation` on the send's mailbox, from `due`.
pub(crate) fn of_send(tx: &Tx, kind: &str, send: SendId, mailbox: MailboxId, relation: Relation, due: Time) -> Result {
    tx.execute(
        "INSERT INTO notices (user_id, kind, about_id, due_at)
         SELECT u.id, ?1, ?2, ?5 FROM settings s CROSS JOIN grants g JOIN users u ON u.id = g.principal_id
         WHERE s.key = ?6 AND g.mailbox_id = ?3 AND g.relation = ?4",
        &[&kind, &send, &mailbox, &relation, &due, &NOTIFY_FROM],
    )
}
