//! What users have yet to be told, as jobs. Nothing is kept until `notify_from` is set.

use super::settings::NOTIFY_FROM;
use crate::{
    clock::Time,
    error::Result,
    store::{Tx, stored_words},
};
use contract::Relation;
use runtime_ids::{CaseId, MailboxId, SendId};

stored_words! {
    pub(crate) enum Notice {
        Assigned = "assigned",
        NeedsAPerson = "needs_a_person",
        Expiring = "expiring",
        WentWrong = "went_wrong",
        AccountBroken = "account_broken",
    }
}

/// Takes the notice, what it is about, when it is due and the setting's key. `users` narrows `users u`.
fn insert(users: &str) -> String {
    format!(
        "INSERT INTO jobs (kind, subject, due_at) SELECT 'notice', u.id || '/' || ?1 || '/' || ?2, ?3 FROM users u
         WHERE EXISTS (SELECT 1 FROM settings WHERE key = ?4) AND {users}
         ON CONFLICT (kind, subject) DO UPDATE SET due_at = ?3, leased_until = NULL"
    )
}

pub(crate) fn of_assignment(tx: &Tx, user: &str, case: CaseId) -> Result {
    tx.execute(&insert("u.id = ?5"), &[&Notice::Assigned, &case, &tx.now, &NOTIFY_FROM, &user])
}

/// Tells every user who holds `relation` on the send's mailbox, from `due`.
pub(crate) fn of_send(
    tx: &Tx,
    notice: Notice,
    send: SendId,
    mailbox: MailboxId,
    relation: Relation,
    due: Time,
) -> Result {
    let holders = "u.id IN (SELECT principal_id FROM grants WHERE mailbox_id = ?5 AND relation = ?6)";
    tx.execute(&insert(holders), &[&notice, &send, &due, &NOTIFY_FROM, &mailbox, &relation])
}

pub(crate) fn of_broken_account(tx: &Tx, mailbox: MailboxId, due: Time) -> Result {
    tx.execute(&insert("u.is_admin = 1 AND u.is_disabled = 0"), &[&Notice::AccountBroken, &mailbox, &due, &NOTIFY_FROM])
}

/// The user, the notice and the id that a job's subject is made of.
pub(crate) fn parts(subject: &str) -> (&str, Option<Notice>, &str) {
    let mut parts = subject.splitn(3, '/');
    (parts.next().unwrap_or_default(), parts.next().and_then(Notice::named), parts.next().unwrap_or_default())
}
