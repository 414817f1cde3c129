//! Who holds which relation on which mailbox.

use crate::{Principal, mailboxes::Mailbox};
use contract::{
    Relation,
    names::shell_word,
    response::{Grant, parts},
};
use mailda_base::error::{Error, Result, forbidden};
use mailda_mime::address;
use mailda_store::{Json, Snapshot, Tx, audit::Audited};
use runtime_ids::MailboxId;
use serde_json::json;
use std::collections::{HashMap, HashSet};

/// One principal's relations on one mailbox.
#[derive(Clone, Default)]
pub struct Relations(Vec<Relation>);

impl Relations {
    pub fn of(tx: &Tx, principal: &str, mailbox: MailboxId) -> Result<Self> {
        tx.rows("SELECT relation FROM grants WHERE mailbox_id = $1 AND principal_id = $2", &[&mailbox, &principal])
            .map(Self)
    }

    pub fn allows(&self, wanted: Relation) -> bool {
        self.0.iter().any(|held| implies(*held, wanted))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Every grant, for runs, which ask at each step.
pub struct Grants(HashMap<(MailboxId, String), Relations>);

impl Snapshot for Grants {
    fn load(tx: &Tx) -> Result<Self> {
        let mut grants: HashMap<_, Relations> = HashMap::new();
        tx.each("SELECT mailbox_id, principal_id, relation FROM grants", &[], |(mailbox, principal, relation)| {
            grants.entry((mailbox, principal)).or_default().0.push(relation);
            Ok(())
        })?;
        Ok(Self(grants))
    }
}

impl Grants {
    pub fn of(&self, principal: &str, mailbox: MailboxId) -> Relations {
        self.0.get(&(mailbox, principal.into())).cloned().unwrap_or_default()
    }
}

/// Each user's address with each mailbox on which they hold anything. An address never changes, and a user who is
/// disabled loses every grant, so this changes only with the grants.
pub struct Members(HashSet<(MailboxId, String)>);

impl Snapshot for Members {
    fn load(tx: &Tx) -> Result<Self> {
        let sql = "SELECT g.mailbox_id, u.email FROM grants g JOIN users u ON u.id = g.principal_id";
        Ok(Self(tx.rows(sql, &[])?.into_iter().collect()))
    }
}

impl Members {
    pub fn has(&self, mailbox: MailboxId, email: &str) -> bool {
        address::spellings(email).into_iter().any(|spelling| self.0.contains(&(mailbox, spelling)))
    }
}

pub fn implies(held: Relation, wanted: Relation) -> bool {
    held == wanted || (held, wanted) == (Relation::ContentRead, Relation::MetadataRead)
}

/// The command that would supply a grant.
pub fn command(subject: &str, relation: Relation, mailbox: &str) -> String {
    format!("mailda grant add {} {relation} {}", shell_word(subject), shell_word(mailbox))
}

pub fn lacks(user: &str, relation: Relation, mailbox: &str) -> Error {
    forbidden(
        "E_NOT_GRANTED",
        format!("{user} does not hold `{relation}` on {mailbox}"),
        "Each mailbox has its own grants, and `org.admin` implies none of them.",
        format!("An administrator can run `{}`.", command(user, relation, mailbox)),
    )
}

/// Whether that changed anything.
pub fn set(
    tx: &Tx,
    actor: &str,
    subject: &Principal,
    relation: Relation,
    mailbox: &Mailbox,
    granted: bool,
) -> Result<bool> {
    mailbox.require_in_use()?;
    let (sql, action) = match granted {
        true => (
            "INSERT INTO grants (mailbox_id, principal_id, relation) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            Audited::GrantAdded,
        ),
        false => {
            ("DELETE FROM grants WHERE mailbox_id = $1 AND principal_id = $2 AND relation = $3", Audited::GrantRemoved)
        }
    };
    if Relations::of(tx, &subject.id, mailbox.id)?.0.contains(&relation) == granted {
        return Ok(false);
    }
    tx.execute(sql, &[&mailbox.id, &subject.id, &relation])?;
    tx.audit(Some(actor), action, &subject.name, json!({"relation": relation, "mailbox": mailbox.address}))?;
    Ok(true)
}

/// The mailboxes on which a principal holds any of these relations.
pub fn mailboxes_of(tx: &Tx, principal: &str, any_of: &[Relation]) -> Result<Vec<MailboxId>> {
    tx.rows(
        "SELECT DISTINCT mailbox_id FROM grants WHERE principal_id = $1
         AND relation IN (SELECT value FROM json_each($2))",
        &[&principal, &Json(any_of)],
    )
}

/// The users, and no Butlers, who hold a relation.
pub fn holders(tx: &Tx, mailbox: MailboxId, relation: Relation) -> Result<Vec<Principal>> {
    tx.rows(
        "SELECT u.id, u.email FROM grants g JOIN users u ON u.id = g.principal_id
         WHERE g.mailbox_id = $1 AND g.relation = $2 ORDER BY u.email",
        &[&mailbox, &relation],
    )
}

pub fn list(tx: &Tx, subject: Option<&str>, mailbox: Option<MailboxId>) -> Result<Vec<Grant>> {
    let rows: Vec<(String, Relation, Option<String>)> = tx.rows(
        "SELECT p.name, g.relation, m.address
         FROM grants g JOIN principals p ON p.id = g.principal_id JOIN mailboxes m ON m.id = g.mailbox_id
         WHERE p.id = coalesce($1, p.id) AND m.id = coalesce($2, m.id) ORDER BY m.address, p.name, g.relation",
        &[&subject, &mailbox],
    )?;
    Ok(rows
        .into_iter()
        .map(|(subject, relation, mailbox)| {
            parts::Grant { subject, relation, mailbox, broken_promises: Vec::new() }.into()
        })
        .collect())
}

pub(crate) fn remove_all_on(tx: &Tx, mailbox: MailboxId) -> Result {
    tx.execute("DELETE FROM grants WHERE mailbox_id = $1", &[&mailbox])
}

pub(crate) fn remove_all(tx: &Tx, principal: &str) -> Result {
    tx.execute("DELETE FROM grants WHERE principal_id = $1", &[&principal])
}
