//! What a day's work changes in a case's row.

use super::{Case, whole_case};
use crate::events::{By, Event, Kind};
use contract::WaitingOn;
use mailda_base::error::Result;
use mailda_mime::address;
use mailda_store::Tx;
use runtime_ids::{CaseId, MessageId};

impl Case {
    /// Stores all that a change under the rules can alter, other than labels.
    pub(crate) fn save_state(&self, tx: &Tx) -> Result {
        let before = tx.known(&whole_case(self.id.as_str())).and_then(|mut rows| rows.pop());
        let Self { id, state, assignee_id, assignee, folder, snoozed_until, routed_to, .. } = self.clone();
        tx.execute(
            "UPDATE cases SET state = $2, assignee_id = $3, folder = $4, snoozed_until = $5, routed_to_id = $6
             WHERE id = $1",
            &[&id, &state, &assignee_id, &folder, &snoozed_until, &routed_to],
        )?;
        if let Some(before) = before {
            let after = Self { state, assignee_id, assignee, folder, snoozed_until, routed_to, ..before };
            tx.remember(whole_case(id.as_str()), vec![after]);
        }
        Ok(())
    }

    /// Moves it to the top of a list by activity.
    pub fn touch(&self, tx: &Tx) -> Result {
        tx.execute("UPDATE cases SET active_at = $2 WHERE id = $1 AND active_at < $2", &[&self.id, &tx.now])
    }

    /// Counts in one more message. `question` is that message, if it makes it our turn.
    pub(crate) fn count_message(&self, tx: &Tx, question: Option<MessageId>) -> Result {
        let (waiting_on, since) = match self.waiting_on {
            WaitingOn::Them | WaitingOn::Nobody if question.is_some() => (WaitingOn::Us, Some(tx.now)),
            as_it_was => (as_it_was, self.waiting_since),
        };
        tx.execute(
            "UPDATE cases SET message_count = message_count + 1, last_message_id = coalesce($2, last_message_id),
                waiting_on = $3, waiting_since = $4, active_at = $5 WHERE id = $1",
            &[&self.id, &question, &waiting_on, &since, &self.active_at.max(tx.now)],
        )
    }

    pub fn set_requester(&mut self, tx: &Tx, by: By, given: &str) -> Result {
        let requester = address::require(given)?;
        (self.requester, self.correspondent) = (Some(requester.into()), Some(address::fold(requester)));
        let sql = "UPDATE cases SET requester = $2, correspondent = $3, customer_address = $4 WHERE id = $1";
        let customer = super::of_customers::key(self.requester.as_ref());
        tx.execute(sql, &[&self.id, &self.requester, &self.correspondent, &customer])?;
        crate::customers::meet(tx, requester, None)?;
        Event { note: Some(requester), ..Event::new(Kind::RequesterSet, by, None) }.record(tx, self.id)
    }
}

/// SQL for the events `e` by which the case that is being updated has been answered. A Butler's reply counts only by
/// the event of its leaving.
pub(crate) const ANSWERS: &str =
    "events e LEFT JOIN sends s ON s.id = e.about_id WHERE e.case_id = cases.id AND e.turn = 'answers'
    AND (s.run_id IS NULL OR e.kind = 'send_sent')
    AND coalesce(s.state, '') NOT IN ('cancelled', 'withheld', 'failed')";

/// Works out whose turn it is, after anything but a new question has changed that.
pub fn note_turn(tx: &Tx, case: CaseId) -> Result {
    let asked_at = format!(
        "(SELECT at FROM events WHERE case_id = cases.id AND turn = 'asks'
          AND seq > (SELECT coalesce(max(e.seq), 0) FROM {ANSWERS}) ORDER BY seq LIMIT 1)"
    );
    let answered_at = format!("(SELECT max(e.at) FROM {ANSWERS})");
    let sql = format!(
        "UPDATE cases SET waiting_since = coalesce({asked_at}, {answered_at}),
            waiting_on = CASE WHEN {asked_at} IS NOT NULL THEN 'us' WHEN {answered_at} IS NOT NULL THEN 'them' ELSE
            'nobody' END,
            last_message_id = (SELECT about_id FROM events WHERE case_id = cases.id AND turn = 'asks'
            ORDER BY seq DESC LIMIT 1)
         WHERE id = $1"
    );
    tx.execute(&sql, &[&case])?;
    crate::targets::keep_time(tx, case)
}
