//! Who a command acts as, and what their grants let them reach.

use crate::Node;
use contract::{Relation, response::User};
use mailda_base::error::{Result, no_such};
use mailda_cases::{agents, events::By};
use mailda_directory::{Principal, grants, grants::Relations, mailboxes, mailboxes::Mailbox};
use mailda_rules::signature::Writer;
use mailda_store::Tx;
use runtime_ids::MailboxId;
use std::ops::Deref;

/// A command's transaction, and who it acts as.
pub(crate) struct Caller<'a> {
    pub(crate) node: &'a Node,
    pub(crate) tx: &'a Tx<'a>,
    pub(crate) user: User,
    pub(crate) token_scope: Option<contract::TokenScope>,
}

impl<'a> Deref for Caller<'a> {
    type Target = Tx<'a>;

    fn deref(&self) -> &Tx<'a> {
        self.tx
    }
}

impl Caller<'_> {
    pub(crate) fn principal(&self) -> Principal {
        Principal::from(&self.user)
    }

    pub(crate) fn is_an_agent(&self) -> bool {
        self.token_scope.is_some()
    }

    /// `user` is [`Self::principal`], which an event only borrows.
    pub(crate) fn by<'u>(&self, user: &'u Principal) -> By<'u> {
        if self.is_an_agent() { By::agent(user) } else { By::person(user) }
    }

    pub(crate) fn as_writer(&self) -> Writer<'_> {
        Writer { name: self.user.name.as_deref(), title: self.user.title.as_deref() }
    }

    /// Before any change to a case, or to one of its sends.
    pub(crate) fn sign(&self, case: runtime_ids::CaseId) -> Result {
        if self.is_an_agent() {
            agents::note_work(self, case)?;
            // Whose turn it is changes where the conversation goes on.
            agents::note_work(self, mailda_cases::current(self, case)?.id)?;
        }
        Ok(())
    }

    pub(crate) fn relations(&self, mailbox: MailboxId) -> Result<Relations> {
        Relations::of(self, self.user.id.as_str(), mailbox)
    }

    /// A mailbox on which the caller holds `relation`. Only an administrator learns of one on which they hold nothing.
    pub(crate) fn mailbox_with(&self, name: &str, relation: Relation) -> Result<Mailbox> {
        let mailbox = Mailbox::named(self, name)?;
        match self.relations(mailbox.id)? {
            held if held.is_empty() && !self.user.admin => Err(no_such("mailbox", name)),
            held if !held.allows(relation) => Err(grants::lacks(&self.user.email, relation, &mailbox.address)),
            _ => Ok(mailbox),
        }
    }

    /// The mailboxes that a list may draw on: those where the caller holds any of these, or just the one named.
    pub(crate) fn scope(&self, any_of: &[Relation], named: Option<&str>) -> Result<Vec<MailboxId>> {
        self.narrow(grants::mailboxes_of(self, self.user.id.as_str(), any_of)?, named)
    }

    /// The same for a list of what is past, which also draws on the removed mailboxes whose cases those have taken.
    pub(crate) fn past_scope(&self, any_of: &[Relation], named: Option<&str>) -> Result<Vec<MailboxId>> {
        mailboxes::with_predecessors(self, self.scope(any_of, named)?)
    }

    pub(crate) fn narrow(&self, visible: Vec<MailboxId>, named: Option<&str>) -> Result<Vec<MailboxId>> {
        let Some(name) = named else { return Ok(visible) };
        let mailbox = Mailbox::find(self, name)?.filter(|mailbox| visible.contains(&mailbox.id));
        Ok(vec![mailbox.ok_or_else(|| no_such("mailbox", name))?.id])
    }
}
