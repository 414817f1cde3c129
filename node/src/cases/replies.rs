//! Whether a case's requester has been answered.

use super::Case;
use crate::{
    clock::Time,
    directory::address,
    error::Result,
    store::{Tx, stored},
};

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
        WITH reply AS (
            SELECT e.seq, e.at, s.run_id FROM events e LEFT JOIN sends s ON s.id = e.about_id
            WHERE e.case_id = ?1 AND e.turn = 'answers' AND coalesce(s.state, '') NOT IN ('cancelled', 'withheld', 'failed')
        )
        SELECT max(at) FILTER (WHERE run_id IS NULL) AS by_a_person, count(run_id) AS by_a_butler, (
            SELECT at FROM events WHERE case_id = ?1 AND turn = 'asks'
                AND seq > (SELECT coalesce(max(seq), 0) FROM reply WHERE run_id IS NULL) ORDER BY seq LIMIT 1
        ) AS unanswered_since
        FROM reply WHERE seq > (SELECT coalesce(max(seq), 0) FROM events WHERE case_id = ?1 AND turn = 'asks')";
}

/// Whether mail to `recipients` reaches the person whose case it is, under any address that their first message gave.
/// Where the requester or the recipients are not known, it is taken to.
pub(crate) fn reaches_requester<'a>(
    tx: &Tx,
    case: &Case,
    recipients: impl Iterator<Item = &'a String>,
) -> Result<bool> {
    let recipients: Vec<_> = recipients.collect();
    let is_among = |theirs: &String| recipients.iter().any(|recipient| address::is_same(recipient, theirs));
    if recipients.is_empty() || case.correspondent.as_ref().is_none_or(is_among) {
        return Ok(true);
    }
    let first: Option<(String, Option<String>)> = tx.row(
        "SELECT m.return_path, m.reply_to FROM events e CROSS JOIN messages m ON m.id = e.about_id
         WHERE e.case_id = ?1 AND e.seq = 1 AND e.kind = 'received'",
        &[&case.id],
    )?;
    Ok(first.is_some_and(|(return_path, reply_to)| is_among(&return_path) || reply_to.as_ref().is_some_and(is_among)))
}
