//! Labels. They are kept in lower case, and exist for as long as a case has them.

use crate::{
    Case,
    events::{self, By, Event, Kind},
};
use contract::response::{Label, Page, parts};
use mailda_base::error::Result;
pub use mailda_rules::labels::{fold, require};
use mailda_store::{Json, Paging, Tx};
use runtime_ids::{CaseId, MailboxId};
use std::collections::BTreeSet;

/// Stores the difference between a case's labels before and after a change.
pub(crate) fn store(tx: &Tx, by: By, case: &Case, before: &BTreeSet<String>, after: &BTreeSet<String>) -> Result {
    for name in before.difference(after) {
        tx.execute("DELETE FROM case_labels WHERE case_id = $1 AND name = $2", &[&case.id, name])?;
        Event::detailed(Kind::Unlabeled, by, name).record(tx, case.id)?;
    }
    for name in after.difference(before) {
        tx.insert("case_labels", &[("case_id", &case.id), ("name", name), ("mailbox_id", &case.mailbox_id)])?;
        Event::detailed(Kind::Labeled, by, name).record(tx, case.id)?;
    }
    Ok(())
}

impl Case {
    /// Gives it another case's too. Nobody has labelled it, so that is no event.
    pub fn inherit_labels(&self, tx: &Tx, other: &Self) -> Result {
        tx.execute(
            "INSERT INTO case_labels (case_id, name, mailbox_id) SELECT $1, name, $2 FROM case_labels WHERE case_id = $3
             ON CONFLICT DO NOTHING",
            &[&self.id, &self.mailbox_id, &other.id],
        )
    }
}

pub fn list(tx: &Tx, mailboxes: &[MailboxId], paging: &Paging) -> Result<Page<Label>> {
    let sql = "SELECT name, CAST(sum(cases) AS BIGINT) FROM (
        SELECT name, count(*) AS cases FROM case_labels WHERE mailbox_id IN (SELECT value FROM json_each($1))
        GROUP BY mailbox_id, name
    ) counted GROUP BY name ORDER BY name";
    paging.slice(
        tx.rows(sql, &[&Json(mailboxes)])?
            .into_iter()
            .map(|(name, cases)| parts::Label { name, cases }.into())
            .collect(),
    )
}

/// The first so many names, each found by one probe.
pub fn names(tx: &Tx, mailboxes: &[MailboxId], most: usize) -> Result<Vec<String>> {
    let sql =
        "SELECT min((SELECT min(name) FROM case_labels WHERE mailbox_id = m.value AND name > $2)) FROM json_each($1) m";
    let mut names: Vec<String> = Vec::new();
    while names.len() < most
        && let Some(name) = tx.one(sql, &[&Json(mailboxes), &names.last().map_or("", String::as_str)])?
    {
        names.push(name);
    }
    Ok(names)
}

/// Of the newest `most` cases with a label in each mailbox, how many are work to do, and whether there may be more.
pub fn count_open(tx: &Tx, mailboxes: &[MailboxId], name: &str, most: u64) -> Result<(u64, bool)> {
    let sql = "SELECT count(*) FILTER (WHERE c.state <> 'closed' AND c.folder = 'inbox'
        AND c.snoozed_until IS NULL), count(*)
        FROM (SELECT case_id FROM case_labels WHERE mailbox_id = $1 AND name = $2 ORDER BY case_id DESC LIMIT $3) l
        JOIN cases c ON c.id = l.case_id";
    mailboxes.iter().try_fold((0, false), |(so_far, is_cut), mailbox| {
        let (open, seen): (u64, u64) = tx.one(sql, &[mailbox, &name, &most])?;
        Ok((so_far + open, is_cut || seen == most))
    })
}

/// Takes a label off every case, and gives those cases `successor` instead. Says how many they were. Nobody has
/// labelled them, so that is no event.
pub fn replace(tx: &Tx, name: &str, successor: Option<&str>) -> Result<u64> {
    let count = tx.one("SELECT count(*) FROM case_labels WHERE name = $1", &[&name])?;
    if let Some(successor) = successor {
        let sql = "INSERT INTO case_labels (case_id, name, mailbox_id)
            SELECT case_id, $2, mailbox_id FROM case_labels WHERE name = $1 ON CONFLICT DO NOTHING";
        tx.execute(sql, &[&name, &successor])?;
        events::rename_label(tx, name, successor)?;
    }
    tx.execute("DELETE FROM case_labels WHERE name = $1", &[&name]).map(|()| count)
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM case_labels WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
