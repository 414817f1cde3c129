//! Saved searches, which belong to one user or to a mailbox's members.

use crate::{finding, query, query::Query};
use budgets::{VIEW_MAX_COUNTED_HITS, VIEW_MAX_NAME_CHARS, VIEW_MAX_PER_OWNER};
use contract::{
    Refusal, Relation,
    response::{self, Count, Found, parts},
};
use mailda_base::error::{Result, invalid};
use mailda_directory::{grants, mailboxes::Mailbox};
use mailda_mime::headers::one_line;
use mailda_store::{Json, Paging, Tx, stored};
use runtime_ids::{MailboxId, ViewId};
use std::collections::HashSet;

stored! {
    pub struct View {
        id: ViewId,
        /// A user's id or a mailbox's.
        owner_id: String,
        name: String,
        query_ciphertext: Vec<u8>,
    }
}

fn readable_by(tx: &Tx, user: &str) -> Result<Vec<MailboxId>> {
    grants::mailboxes_of(tx, user, &[Relation::ContentRead])
}

/// The user's own and those of the mailboxes that they may read, by name.
pub fn of_user(tx: &Tx, user: &str) -> Result<Vec<View>> {
    let mailboxes = readable_by(tx, user)?;
    let owners = Vec::from_iter(mailboxes.iter().map(MailboxId::as_str).chain([user]));
    let sql = format!(
        "SELECT {} FROM views WHERE owner_id IN (SELECT value FROM json_each($1)) ORDER BY lower(name), id",
        View::COLUMNS
    );
    tx.rows(&sql, &[&Json(owners)])
}

/// One of the same name, in any letter case, is replaced and keeps its id.
pub fn save(tx: &Tx, owner: &str, name: &str, query: &str) -> Result<View> {
    let name = one_line(name).trim().to_string();
    if name.is_empty() || name.chars().nth(VIEW_MAX_NAME_CHARS.size()).is_some() {
        let fix = format!("Give it one within {VIEW_MAX_NAME_CHARS}.");
        return Err(invalid("E_BAD_REQUEST", "the view's name is empty or too long", "It is shown in the menu.", fix));
    }
    Query::read(tx, query)?;
    let others: Vec<(ViewId, String)> = tx.rows("SELECT id, name FROM views WHERE owner_id = $1", &[&owner])?;
    let id = match others.iter().find(|(_, other)| other.to_lowercase() == name.to_lowercase()) {
        Some((id, _)) => *id,
        None if others.len() < VIEW_MAX_PER_OWNER.size() => ViewId::mint(),
        None => return Err(Refusal::over_budget(VIEW_MAX_PER_OWNER, "there would be more views", "Remove one.").into()),
    };
    let query_ciphertext = tx.vault.encrypt(id.as_str(), query.trim().as_bytes())?;
    tx.execute(
        "INSERT INTO views (id, owner_id, name, query_ciphertext) VALUES ($1, $2, $3, $4)
         ON CONFLICT (id) DO UPDATE SET name = $3, query_ciphertext = $4",
        &[&id, &owner, &name, &query_ciphertext],
    )?;
    Ok(View { id, owner_id: owner.into(), name, query_ciphertext })
}

/// Makes every view that asks for a label ask for its new name.
pub fn rename_label(tx: &Tx, old: &str, new: &str) -> Result {
    for view in tx.rows::<View>(&format!("SELECT {} FROM views", View::COLUMNS), &[])? {
        if let Some(query) = query::with_label_renamed(&view.query(tx)?, old, new) {
            let ciphertext = tx.vault.encrypt(view.id.as_str(), query.as_bytes())?;
            tx.execute("UPDATE views SET query_ciphertext = $2 WHERE id = $1", &[&view.id, &ciphertext])?;
        }
    }
    Ok(())
}

/// Gives a mailbox's views to the one that takes its cases. A name that is taken there gets the old address after it.
pub fn hand_over(tx: &Tx, from: &Mailbox, to: &Mailbox) -> Result {
    let of =
        |owner: MailboxId| tx.rows::<(ViewId, String)>("SELECT id, name FROM views WHERE owner_id = $1", &[&owner]);
    let mut taken = HashSet::<String>::from_iter(of(to.id)?.iter().map(|(_, name)| name.to_lowercase()));
    for (id, mut name) in of(from.id)? {
        while !taken.insert(name.to_lowercase()) {
            name = format!("{name} ({})", from.address);
        }
        tx.execute("UPDATE views SET owner_id = $2, name = $3 WHERE id = $1", &[&id, &to.id, &name])?;
    }
    Ok(())
}

pub fn remove_all(tx: &Tx, owner: &str) -> Result {
    tx.execute("DELETE FROM views WHERE owner_id = $1", &[&owner])
}

impl View {
    pub fn mailbox_id(&self) -> Option<MailboxId> {
        self.owner_id.parse().ok()
    }

    pub fn query(&self, tx: &Tx) -> Result<String> {
        Ok(String::from_utf8_lossy(&tx.vault.decrypt(self.id.as_str(), &self.query_ciphertext)?).into())
    }

    /// Each user finds only what they may read, and `is:mine` means them.
    pub fn run(&self, tx: &Tx, user: &str, paging: &Paging) -> Result<Found> {
        let mut readable = readable_by(tx, user)?;
        readable.retain(|mailbox| self.mailbox_id().is_none_or(|own| own == *mailbox));
        finding::find(tx, &self.query(tx)?, readable, user, paging)
    }

    /// `None` if its search is refused, as when it names a mailbox that the user has lost.
    pub fn count(&self, tx: &Tx, user: &str) -> Result<Option<Count>> {
        let found = match self.run(tx, user, &Paging::new(Some(VIEW_MAX_COUNTED_HITS.value() as u32), None)?) {
            Err(mailda_base::error::Error::Refused(_)) => return Ok(None),
            found => found?,
        };
        let at_least = found.items.iter().map(|hit| hit.case_id).collect::<HashSet<_>>().len() as u64;
        Ok(Some(parts::Count { at_least, may_be_more: found.next.is_some() }.into()))
    }

    pub fn remove(&self, tx: &Tx) -> Result {
        tx.execute("DELETE FROM views WHERE id = $1", &[&self.id])
    }

    pub fn shown(&self, tx: &Tx) -> Result<response::View> {
        let mailbox = self.mailbox_id().map(|id| Mailbox::named(tx, id.as_str())).transpose()?.map(|it| it.address);
        Ok(parts::View { id: self.id, name: self.name.clone(), query: self.query(tx)?, mailbox, cases: None }.into())
    }
}
