//! What has become of a send for each of its recipients.

use crate::sends::Sealed;
use contract::{
    RecipientState,
    response::{Recipient, parts},
};
use mailda_base::error::Result;
use mailda_store::{Json, Tx};
use runtime_ids::SendId;

impl Sealed {
    pub fn recipients(&self, tx: &Tx) -> Result<Vec<Recipient>> {
        let known: Vec<(String, RecipientState, Option<String>)> =
            tx.rows("SELECT address, state, detail FROM send_outcomes WHERE send_id = $1", &[&self.id])?;
        let with_outcome = |address: &String| {
            let (state, detail) = known
                .iter()
                .find(|row| row.0 == *address)
                .map_or((RecipientState::Pending, None), |row| (row.1, row.2.clone()));
            parts::Recipient { address: address.clone(), state, detail }.into()
        };
        Ok(self.draft.recipients.0.envelope().into_iter().map(with_outcome).collect())
    }

    pub(crate) fn set_outcome(&self, tx: &Tx, address: &str, state: RecipientState, detail: Option<&str>) -> Result {
        let detail = detail.map(mailda_mime::headers::one_line);
        tx.execute(
            "INSERT INTO send_outcomes (send_id, address, state, detail) VALUES ($1, $2, $3, $4)
             ON CONFLICT (send_id, address) DO UPDATE SET state = $3, detail = $4",
            &[&self.id, &address, &state, &detail],
        )
    }

    pub(crate) fn pending_recipients(&self, tx: &Tx) -> Result<Vec<String>> {
        let pending = self.recipients(tx)?.into_iter().filter(|recipient| recipient.state == RecipientState::Pending);
        Ok(pending.map(|recipient| recipient.address).collect())
    }

    pub(crate) fn has_reached_anyone(&self, tx: &Tx) -> Result<bool> {
        Ok(self.attempts > 0
            && self.recipients(tx)?.iter().any(|recipient| recipient.state == RecipientState::Accepted))
    }
}

pub(crate) fn erase(tx: &Tx, sends: &[SendId]) -> Result {
    tx.execute("DELETE FROM send_outcomes WHERE send_id IN (SELECT value FROM json_each($1))", &[&Json(sends)])
}
