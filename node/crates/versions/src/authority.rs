//! A Butler's authority: its frozen ceiling, within its live grants, within its publisher's live grants.

use butler_ast::{Capability, wording::quote};
use contract::{Relation, names::shell_word};
use mailda_base::error::{Result, forbidden};
use mailda_directory::{
    Principal, grants,
    grants::{Grants, Relations},
    mailboxes::Mailbox,
};
use mailda_store::Tx;

pub struct Authority<'a> {
    pub ceiling: &'a [Capability],
    pub butler: &'a Principal,
    pub publisher: &'a Principal,
}

impl Authority<'_> {
    /// The mailbox, if all three terms allow `wanted` on it. It costs one query, and a refusal names the missing term.
    pub fn require(&self, tx: &Tx, mailbox: &str, wanted: Relation) -> Result<Mailbox> {
        let terms = self.load(tx, mailbox)?;
        self.judge(&terms, wanted).map(|()| terms.0)
    }

    /// Requires that it may see the mailbox's cases, and says whether it may read their content too.
    pub fn require_sight(&self, tx: &Tx, mailbox: &str) -> Result<bool> {
        let terms = self.load(tx, mailbox)?;
        self.judge(&terms, Relation::MetadataRead).map(|()| self.judge(&terms, Relation::ContentRead).is_ok())
    }

    fn judge(&self, (mailbox, own, sponsor): &(Mailbox, Relations, Relations), wanted: Relation) -> Result {
        let name = || quote(&self.butler.name);
        let address = &mailbox.address;
        let is_declared =
            |line: &Capability| grants::implies(line.action.into(), wanted) && mailbox.has_address(&line.mailbox);
        if !self.ceiling.iter().any(is_declared) {
            let what = format!("this version of {} does not declare `{wanted}` on {address}", name());
            return Err(forbidden(
                "capability_not_declared",
                what,
                "No grant can widen a published ceiling.",
                "Add it to `capabilities`, and publish again.",
            ));
        }
        if !own.allows(wanted) {
            let what = format!("{} has not been granted `{wanted}` on {address}", name());
            let fix = grants::command(&self.butler.name, wanted, address);
            return Err(forbidden("butler_not_granted", what, "Declaring a capability does not grant it.", fix));
        }
        if !sponsor.allows(wanted) {
            let what =
                format!("{}, who published {}, does not hold `{wanted}` on {address}", self.publisher.name, name());
            let fix = format!(
                "Have an administrator who holds it run `mailda butler adopt {}`. Or, \
                 unless the publisher is disabled, run `{}`.",
                shell_word(&self.butler.name),
                grants::command(&self.publisher.name, wanted, address)
            );
            return Err(forbidden("sponsor_lacks_it", what, "A Butler can never do more than its publisher can.", fix));
        }
        Ok(())
    }

    /// Whether both live terms allow it, whatever the ceiling says.
    pub fn is_granted(&self, tx: &Tx, mailbox: &str, wanted: Relation) -> Result<bool> {
        let (_, own, sponsor) = self.load(tx, mailbox)?;
        Ok(own.allows(wanted) && sponsor.allows(wanted))
    }

    fn load(&self, tx: &Tx, mailbox: &str) -> Result<(Mailbox, Relations, Relations)> {
        let mailbox = Mailbox::named(tx, mailbox)?;
        let grants = tx.off_the_meter(|| tx.snapshot::<Grants>())?;
        let own = grants.of(&self.butler.id, mailbox.id);
        let sponsor = grants.of(&self.publisher.id, mailbox.id);
        Ok((mailbox, own, sponsor))
    }
}
