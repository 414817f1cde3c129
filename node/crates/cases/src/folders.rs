//! Why a case is in quarantine, and the end of a snooze.

use crate::{
    Case,
    events::{By, Kind},
};
use contract::Folder;
use mailda_base::error::Result;
use mailda_directory::notices::{Audience, Notice};
use mailda_rules::case::Change;
use mailda_store::{Lock, Store, Tx, jobs::Job};

impl Case {
    /// Whether a person or a Butler put it there. The provider's guess gives way to a later message in the inbox.
    pub(crate) fn is_quarantined_by_choice(&self, tx: &Tx) -> Result<bool> {
        Ok(self.folder == Folder::Quarantine && crate::events::has_any(tx, self.id, Kind::Quarantined)?)
    }
}

/// Does a [`jobs::Kind::Snooze`] job.
pub fn wake(store: &Store, job: &Job) -> Result {
    store.write_shared(|tx| {
        job.mailbox_id.map_or(Ok(()), |mailbox| tx.lock(Lock::Mailbox(mailbox)))?;
        let is_due = |case: &Case| case.snoozed_until.is_some_and(|until| until <= tx.now);
        if let Some(mut case) = Case::find(tx, &job.subject)?.filter(is_due) {
            case.apply(tx, By::NODE, &Change::Restore)?;
            case.touch(tx)?;
            if let Some(holder) = &case.assignee_id {
                Notice::Woke.give(tx, Audience::User(holder), case.id.as_str(), tx.now)?;
            }
        }
        job.dismiss(tx)
    })
}
