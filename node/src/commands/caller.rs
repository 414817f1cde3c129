//! Who a command acts as, and what their grants let them reach.

use super::Node;
use crate::{
    cases::{self, agents},
    directory::{
        Principal,
        grants::{self, Relations},
        mailboxes::Mailbox,
    },
    error::{Result, no_such},
    store::Tx,
};
use contract::{Relation, response::User};
use runtime_ids::MailboxId;
use std::ops::Deref;

/// A command's transaction, and who it acts as.
pub(super) struct Caller<'a> {
    pub(super) node: &'a Node,
    pub(super) tx: &'a Tx<'a>,
    pub(super) user: User,
    pub(super) token_scope: Option<contract::TokenScope>,
}

impl<'a> Deref for Caller<'a> {
    type Target = Tx<'a>;

    fn deref(&self) -> &Tx<'a> {
        self.tx
    }
}

impl Caller<'_> {
    pub(super) fn principal(&self) -> Principal {
        Principal::from(&self.user)
    }

    pub(super) fn is_an_agent(&self) -> bool {
        self.token_scope.is_some()
    }

    /// Before any change to a case, or to one of its sends.
    pub(super) fn sign(&self, case: runtime_ids::CaseId) -> Result {
        if self.is_an_agent() {
            agents::note_work(self, case)?;
            // Whose turn it is changes where the conversation goes on.
            agents::note_work(self, cases::current(self, case)?.id)?;
        }
        Ok(())
    }

    pub(super) fn relations(&self, mailbox: MailboxId) -> Result<Relations> {
        Relations::of(self, self.user.id.as_str(), mailbox)
    }

    /// A mailbox on which the caller holds `relation`. Only an administrator learns of one on which they hold nothing.
    pub(super) fn mailbox_with(&self, name: &str, relation: Relation) -> Result<Mailbox> {
        let mailbox = Mailbox::named(self, name)?;
        match self.relations(mailbox.id)? {
            held if held.is_empty() && !self.user.admin => Err(no_such("mailbox", name)),
            held if !held.allows(relation) => Err(grants::lacks(&self.user.email, relation, &mailbox.address)),
            _ => Ok(mailbox),
        }
    }

    /// The mailboxes that a list may draw on: those where the caller holds any of these, or just the one named.
    pub(super) fn scope(&self, any_of: &[Relation], named: Option<&str>) -> Result<Vec<MailboxId>> {
        self.narrow(grants::mailboxes_of(self, self.user.id.as_str(), any_of)?, named)
    }

    pub(super) fn narrow(&self, visible: Vec<MailboxId>, named: Option<&str>) -> Result<Vec<MailboxId>> {
        let Some(name) = named else { return Ok(visible) };
        let mailbox = Mailbox::find(self, name)?.filter(|mailbox| visible.contains(&mailbox.id));
        Ok(vec![mailbox.ok_or_else(|| no_such("mailbox", name))?.id])
    }
}
