//! Labels. They are kept in lower case, and exist for as long as a case has them.

use crate::{
    Case,
    events::{By, Event, Kind},
};
use budgets::{CASE_MAX_LABELS, LABEL_MAX_CHARS};
use butler_ast::wording::quote;
use contract::{
    Refusal,
    response::{Label, Page, parts},
};
use mailda_base::error::{Result, invalid};
use mailda_store::{Json, Paging, Tx};
use runtime_ids::MailboxId;
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

/// The spelling under which a label is stored and compared.
pub fn fold(name: &str) -> String {
    Vec::from_iter(name.split_whitespace()).join(" ").to_lowercase().nfc().collect()
}

fn require(name: &str) -> Result<String> {
    let folded = fold(name);
    if !folded.is_empty() && folded.chars().nth(LABEL_MAX_CHARS.size()).is_none() && !folded.contains(char::is_control)
    {
        return Ok(folded);
    }
    let fix = format!("Give it one line of text, within {LABEL_MAX_CHARS}.");
    Err(invalid("E_BAD_LABEL", format!("{} cannot be a label", quote(name)), "A label is shown in every list.", fix))
}

impl Case {
    /// One that is named on both sides is added.
    pub fn label(&mut self, tx: &Tx, by: By, add: &[String], remove: &[String]) -> Result {
        let (before, mut after) =
            (BTreeSet::from_iter(self.labels.0.clone()), BTreeSet::from_iter(self.labels.0.clone()));
        remove.iter().for_each(|name| _ = after.remove(&fold(name)));
        for name in add {
            after.insert(require(name)?);
            if after.len() > CASE_MAX_LABELS.size().max(before.len()) {
                return Err(Refusal::over_budget(
                    CASE_MAX_LABELS,
                    "the case would have more labels",
                    "Remove some first.",
                )
                .into());
            }
        }
        for name in before.difference(&after) {
            tx.execute("DELETE FROM case_labels WHERE case_id = $1 AND name = $2", &[&self.id, name])?;
            Event::detailed(Kind::Unlabeled, by, name).record(tx, self.id)?;
        }
        for name in after.difference(&before) {
            let sql = "INSERT INTO case_labels (case_id, name, mailbox_id) VALUES ($1, $2, $3)";
            tx.execute(sql, &[&self.id, name, &self.mailbox_id])?;
            Event::detailed(Kind::Labeled, by, name).record(tx, self.id)?;
        }
        self.labels.0 = after.into_iter().collect();
        Ok(())
    }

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
        SELECT name, count(*) AS cases FROM case_labels WHERE mailbox_id IN (SELECT value FROM json_each($1)) GROUP BY mailbox_id, name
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
    let sql = "SELECT count(*) FILTER (WHERE c.state <> 'closed' AND c.folder = 'inbox' AND c.snoozed_until IS NULL), count(*)
        FROM (SELECT case_id FROM case_labels WHERE mailbox_id = $1 AND name = $2 ORDER BY case_id DESC LIMIT $3) l
        JOIN cases c ON c.id = l.case_id";
    mailboxes.iter().try_fold((0, false), |(so_far, is_cut), mailbox| {
        let (open, seen): (u64, u64) = tx.one(sql, &[mailbox, &name, &most])?;
        Ok((so_far + open, is_cut || seen == most))
    })
}
