//! The unattended mail that Butlers' breakers have held for a person.

use crate::{reasons::Reason, sends::Sealed};
use contract::{
    SendState,
    response::{HeldSends, parts},
};
use mailda_base::error::Result;
use mailda_cases::events::By;
use mailda_directory::Principal;
use mailda_store::{Json, Tx, audit::Audited};
use runtime_ids::{MailboxId, SendId};

/// SQL for whether a send from one of the mailboxes in `$1` is held.
const IS_HELD: &str = "s.state = 'awaiting' AND s.reason IN ('volume_breaker_open', 'bounce_breaker_open')
    AND s.run_id IS NOT NULL AND s.unattended = 1 AND s.released_by IS NULL
    AND s.mailbox_id IN (SELECT value FROM json_each($1))";

pub fn by_butler(tx: &Tx, mailboxes: &[MailboxId]) -> Result<Vec<HeldSends>> {
    let sql = format!(
        "SELECT p.name, count(*), max(s.id) FROM sends s JOIN principals p ON p.id = s.author_id WHERE {IS_HELD}
         GROUP BY p.name ORDER BY p.name"
    );
    let rows: Vec<(String, u64, SendId)> = tx.rows(&sql, &[&Json(mailboxes)])?;
    Ok(rows.into_iter().map(|(butler, count, newest)| parts::HeldSends { butler, count, newest }.into()).collect())
}

/// What is held of a Butler's, up to the send `through`, oldest first.
pub fn ids(tx: &Tx, mailboxes: &[MailboxId], butler: &str, through: Option<SendId>) -> Result<Vec<SendId>> {
    let sql = format!(
        "SELECT s.id FROM sends s WHERE {IS_HELD} AND s.author_id = $2 AND s.id <= coalesce($3, s.id) ORDER BY s.id"
    );
    tx.rows(&sql, &[&Json(mailboxes), &butler, &through])
}

/// Cancels those of `ids` that are still held, and says how many that was. The caller has checked the user's grants,
/// and excludes every other writer.
pub fn cancel(tx: &Tx, user: &Principal, mailboxes: &[MailboxId], ids: &[SendId], why: Option<&str>) -> Result<u64> {
    let sql = format!("SELECT s.id FROM json_each($2) given CROSS JOIN sends s WHERE s.id = given.value AND {IS_HELD}");
    let held: Vec<SendId> = tx.rows(&sql, &[&Json(mailboxes), &Json(ids)])?;
    for id in &held {
        let mut send = Sealed::get(tx, *id)?;
        send.move_to(tx, SendState::Cancelled, Some(Reason::Dropped))?;
        send.record(tx, By::person(user), Audited::SendCancelled, why)?;
    }
    Ok(held.len() as u64)
}
