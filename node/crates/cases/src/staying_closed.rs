//! Takes back a message's call for attention, as for a bare thank-you.

use crate::{Case, events::By, occasions, replies, table::ANSWERS};
use mailda_base::error::Result;
use mailda_rules::case::Change;
use mailda_store::{Tx, stored};
use runtime_ids::MessageId;

stored! {
    /// What came before and after the event `m`, in which the case's newest question arrived.
    struct Around {
        has_reopened_it: bool =
            "EXISTS (SELECT 1 FROM events WHERE case_id = cases.id AND kind = 'reopened' AND cause_id = m.about_id)",
        has_a_person_acted_since: bool = "EXISTS (
            SELECT 1 FROM events e JOIN users u ON u.id = e.actor_id WHERE e.case_id = cases.id AND e.seq > m.seq)",
        asked_before: u64 =
            "(SELECT coalesce(max(seq), 0) FROM events WHERE case_id = cases.id AND turn = 'asks' AND seq < m.seq)",
        asked: u64 = "m.seq",
    }
}

impl Case {
    /// Puts it back as it was before `message`, if it was closed or answered then and nothing has come since. Says
    /// whether it did.
    pub fn stay_closed(&mut self, tx: &Tx, by: By, message: MessageId) -> Result<bool> {
        let sql = format!(
            "SELECT {}, (SELECT coalesce(max(e.seq), 0) FROM {ANSWERS}) FROM cases JOIN events m ON m.case_id = cases.id
             WHERE cases.id = $1 AND cases.last_message_id = $2 AND m.about_id = $2 AND m.turn = 'asks'",
            Around::COLUMNS
        );
        let Some((around, answered)) = tx.row::<(Around, u64)>(&sql, &[&self.id, &message])? else { return Ok(false) };
        let was_settled = around.has_reopened_it || answered > around.asked_before;
        if !was_settled || around.has_a_person_acted_since || answered > around.asked {
            return Ok(false);
        }
        if around.has_reopened_it {
            // To other Butlers it has been neither reopened nor closed again.
            self.apply(tx, by.as_history(true), &Change::Close)?;
            occasions::withdraw_caused_by(tx, self.id, message.as_str())?;
        }
        tx.execute("UPDATE events SET turn = NULL WHERE case_id = $1 AND seq = $2", &[&self.id, &around.asked])?;
        replies::note_turn(tx, self.id)?;
        occasions::watch_silence(tx, self.id).map(|()| true)
    }
}
