//! Changes a stored case: asks the rules, stores what they say, and records it as events.

use crate::{
    Case, assignment,
    events::{By, Event, Kind},
    labels,
};
use contract::{CaseState, Relation};
use mailda_base::{clock::Time, error::Result};
use mailda_directory::grants;
use mailda_rules::case::{self as rules, Change};
use mailda_store::{
    Json, Tx,
    jobs::{self, Job},
};
use runtime_ids::RunId;

impl Case {
    /// What the rules need to know of it.
    pub fn facts(&self) -> rules::Case {
        rules::Case {
            mailbox: self.mailbox.clone(),
            is_closed: self.state == CaseState::Closed,
            holder: self.assignee.clone(),
            folder: self.folder,
            snoozed_until: self.snoozed_until,
            labels: self.labels.0.iter().cloned().collect(),
            routed_to: self.routed_to,
        }
    }

    /// Refuses what [`Self::apply`] would refuse, and changes nothing.
    pub fn check(&self, by: By, change: &Change) -> Result {
        rules::apply(&self.facts(), by.as_actor(), change).map(drop)
    }

    pub fn apply(&mut self, tx: &Tx, by: By, change: &Change) -> Result {
        let old = self.facts();
        let new = rules::apply(&old, by.as_actor(), change)?;
        if new.labels != old.labels {
            labels::store(tx, by, self, &old.labels, &new.labels)?;
            self.labels.0 = new.labels.iter().cloned().collect();
        }
        if new == (rules::Case { labels: new.labels.clone(), ..old.clone() }) {
            return Ok(());
        }
        if new.holder != old.holder {
            self.assignee_id = new.holder.as_deref().map(|name| assignment::id_of(tx, name)).transpose()?;
        }
        self.state = new.state();
        self.assignee = new.holder;
        self.folder = new.folder;
        self.snoozed_until = new.snoozed_until;
        self.routed_to = new.routed_to;
        self.save_state(tx)?;
        self.record(tx, by, change, &old)?;
        crate::targets::keep_time(tx, self.id)
    }

    /// Puts it where `other` stood, and with the same holder if they work here. Nobody did that, so it is no event.
    pub fn inherit_state(&mut self, tx: &Tx, other: &rules::Case) -> Result {
        let members = grants::holders(tx, self.mailbox_id, Relation::SendPropose)?;
        let holder = members.into_iter().find(|member| Some(&member.name) == other.holder.as_ref());
        self.state = rules::Case { holder: holder.as_ref().map(|it| it.name.clone()), ..other.clone() }.state();
        (self.assignee_id, self.assignee) = holder.map(|holder| (holder.id, holder.name)).unzip();
        (self.folder, self.snoozed_until) = (other.folder, other.snoozed_until);
        if let Some(until) = self.snoozed_until {
            Job::new(jobs::Kind::Snooze, self.id.as_str(), Some(self.mailbox_id), until).schedule(tx)?;
        }
        self.save_state(tx)
    }

    /// Whether a person has reopened, restored or snoozed it after `time`.
    pub fn was_kept_after(&self, tx: &Tx, time: Time) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM events e JOIN users u ON u.id = e.actor_id
            WHERE e.case_id = $1 AND e.at > $2 AND e.kind IN (SELECT value FROM json_each($3)))";
        let kinds = [Kind::Reopened, Kind::Restored, Kind::Snoozed, Kind::Woke].map(Kind::as_str);
        tx.one(sql, &[&self.id, &time, &Json(kinds)])
    }

    /// When it was last put in quarantine, unless that was this run's doing.
    pub fn quarantined_by_another(&self, tx: &Tx, run: RunId) -> Result<Option<Time>> {
        let sql = "SELECT at, cause_id FROM events WHERE case_id = $1 AND kind = $2 ORDER BY seq DESC LIMIT 1";
        let last: Option<(Time, Option<String>)> = tx.row(sql, &[&self.id, &Kind::Quarantined])?;
        Ok(last.filter(|(_, cause)| cause.as_deref() != Some(run.as_str())).map(|(at, _)| at))
    }

    fn record(&self, tx: &Tx, by: By, change: &Change, old: &rules::Case) -> Result {
        let plain = |kind| Event::new(kind, by, None).record(tx, self.id);
        match change {
            Change::Assign { .. } => Event::new(Kind::Assigned, by, self.assignee_id.as_deref()).record(tx, self.id),
            Change::Unassign => plain(Kind::Unassigned),
            Change::Close => self.touch(tx).and_then(|()| plain(Kind::Closed)),
            Change::Reopen => self.touch(tx).and_then(|()| plain(Kind::Reopened)),
            Change::Archive => plain(Kind::Archived),
            Change::Quarantine { reason } => {
                Event { note: *reason, ..Event::new(Kind::Quarantined, by, None) }.record(tx, self.id)
            }
            Change::Restore if old.snoozed_until.is_some() => plain(Kind::Woke),
            Change::Restore => plain(Kind::Restored),
            Change::Snooze { until } => {
                Event::detailed(Kind::Snoozed, by, &until.to_string()).record(tx, self.id)?;
                Job::new(jobs::Kind::Snooze, self.id.as_str(), Some(self.mailbox_id), *until).schedule(tx)
            }
            Change::Route { mailbox, .. } => Event::detailed(Kind::RoutedAway, by, mailbox).record(tx, self.id),
            // The case that it joins gets the event.
            Change::MergeInto(_) => Ok(()),
            Change::Label { .. } | Change::Annotate | Change::Send | Change::Call => Ok(()),
        }
    }
}
