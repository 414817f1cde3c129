//! Where a case is kept, and whether it is snoozed.

use crate::{
    Case,
    events::{By, Event, Kind},
};
use contract::{CaseState, Folder};
use mailda_base::{
    clock::Time,
    error::{Result, conflict},
};
use mailda_directory::notices::{Audience, Notice};
use mailda_store::{Lock, Store, Tx, jobs, jobs::Job};

impl Case {
    pub fn archive(&mut self, tx: &Tx, by: By) -> Result {
        self.put(tx, Folder::Archive, None, Event::new(Kind::Archived, by, None))
    }

    /// The caller cancels its replies.
    pub fn put_in_quarantine(&mut self, tx: &Tx, by: By, reason: Option<&str>) -> Result {
        self.put(tx, Folder::Quarantine, None, Event { note: reason, ..Event::new(Kind::Quarantined, by, None) })
    }

    pub fn restore(&mut self, tx: &Tx, by: By) -> Result {
        let kind = if self.snoozed_until.is_some() { Kind::Woke } else { Kind::Restored };
        self.put(tx, Folder::Inbox, None, Event::new(kind, by, None))
    }

    pub fn snooze(&mut self, tx: &Tx, by: By, until: Time) -> Result {
        if self.state == CaseState::Closed || self.folder == Folder::Quarantine {
            let (what, why) = ("the case is closed or in quarantine", "A snoozed case comes back as work to do.");
            return Err(conflict("case_closed", what, why, "Reopen or restore it first."));
        }
        self.put(tx, Folder::Inbox, Some(until), Event::detailed(Kind::Snoozed, by, &until.to_string()))?;
        Job::new(jobs::Kind::Snooze, self.id.as_str(), Some(self.mailbox_id), until).schedule(tx)
    }

    fn put(&mut self, tx: &Tx, folder: Folder, snoozed_until: Option<Time>, event: Event) -> Result {
        if (self.folder, self.snoozed_until) == (folder, snoozed_until) {
            return Ok(());
        }
        (self.folder, self.snoozed_until) = (folder, snoozed_until);
        tx.execute(
            "UPDATE cases SET folder = $2, snoozed_until = $3 WHERE id = $1",
            &[&self.id, &folder, &snoozed_until],
        )?;
        event.record(tx, self.id)
    }

    /// Whether a person or a Butler put it there. The provider's guess gives way to a later message in the inbox.
    pub(crate) fn is_quarantined_by_choice(&self, tx: &Tx) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM events WHERE case_id = $1 AND kind = 'quarantined')";
        Ok(self.folder == Folder::Quarantine && tx.one(sql, &[&self.id])?)
    }
}

/// Does a [`jobs::Kind::Snooze`] job.
pub fn wake(store: &Store, job: &Job) -> Result {
    store.write_shared(|tx| {
        job.mailbox_id.map_or(Ok(()), |mailbox| tx.lock(Lock::Mailbox(mailbox)))?;
        let is_due = |case: &Case| case.snoozed_until.is_some_and(|until| until <= tx.now);
        if let Some(mut case) = Case::find(tx, &job.subject)?.filter(is_due) {
            case.restore(tx, By::NODE)?;
            case.touch(tx)?;
            if let Some(holder) = &case.assignee_id {
                Notice::Woke.give(tx, Audience::User(holder), case.id.as_str(), tx.now)?;
            }
        }
        job.dismiss(tx)
    })
}
