//! An account as it is shown, which is without its secrets.

use crate::{health, misses, positions::Position, record::Account};
use contract::{
    AccountState,
    response::{self, parts},
};
use mailda_base::error::Result;
use mailda_store::Tx;

impl Account {
    pub fn summary(&self, tx: &Tx) -> Result<response::Account> {
        let setup = &self.setup.0;
        let positions = Position::all(tx, self.mailbox_id)?;
        let outage = health::outages(tx, self.mailbox_id)?.into_iter().next();
        let state = match &outage {
            Some(outage) if outage.is_refused => AccountState::Refused,
            Some(_) => AccountState::Failing,
            None => AccountState::Working,
        };
        let summary = parts::Account {
            state,
            imap: setup.imap.url(),
            smtp: setup.smtp.url(),
            user: setup.imap.user.clone(),
            oauth: setup.oauth,
            has_history_left: positions.iter().any(|(_, position)| !position.history.is_empty()),
            folders: positions.into_iter().map(|(_, position)| position.name).collect(),
            connected_at: self.connected_at.to_string(),
            checked_at: self.checked_at.map(|time| time.to_string()),
            skipped: misses::count(tx, self.mailbox_id)?,
            retry_at: outage.as_ref().map(|outage| outage.retry_at.to_string()),
            fault: outage.map(|outage| outage.words),
        };
        Ok(summary.into())
    }
}
