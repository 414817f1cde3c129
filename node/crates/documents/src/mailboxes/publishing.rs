//! Makes a mailbox as its document says: its addresses, its people and its profile.

use super::Written;
use crate::kind::{Checked, Source};
use contract::{DocumentKind, Relation, response::User};
use mailda_base::error::Result;
use mailda_cases::{assignment, events::By};
use mailda_directory::{Principal, grants, mailboxes, mailboxes::Mailbox, users};
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::{frozen, frozen::teams};

impl Written {
    fn publish_members(&self, tx: &Tx, user: &User, source: &Source, mailbox: &Mailbox) -> Result {
        let Some(members) = &self.members else { return Ok(()) };
        let actor = &user.email;
        let members = as_users(tx, actor, source, "members", members)?;
        let send_only = as_users(tx, actor, source, "send_only", &self.send_only)?;
        let leavers = enrol(tx, actor, mailbox, Relation::SendPropose, &[&members[..], &send_only[..]].concat())?;
        for member in &members {
            grants::set(tx, actor, &member.into(), Relation::ContentRead, mailbox, true)?;
        }
        for person in send_only.iter().map(Principal::from).chain(leavers) {
            grants::set(tx, actor, &person, Relation::ContentRead, mailbox, false)?;
        }
        Ok(())
    }

    fn publish_addresses(&self, tx: &Tx, actor: &str, source: &Source, mailbox: &Mailbox) -> Result {
        for (place, alias) in self.aliases.iter().flatten().enumerate() {
            if !Mailbox::named(tx, &mailbox.address)?.has_address(alias) {
                source.at(&["aliases", &place.to_string()], mailboxes::alias(tx, actor, mailbox, alias))?;
            }
        }
        let mailbox = Mailbox::named(tx, &mailbox.address)?;
        let wanted = self.sender.as_ref().unwrap_or(&mailbox.address);
        if mailbox.sender().is_ok_and(|sender| address::is_same(sender, wanted)) {
            return Ok(());
        }
        source.at(&["sender"], mailboxes::set_sender(tx, actor, &mailbox, wanted))
    }
}

/// Makes a change, and then frees the cases of those who have lost a mailbox by it. Someone who moves from one team to
/// another loses it only for a moment.
pub(crate) fn freeing_leavers_cases(tx: &Tx, actor: &User, change: impl FnOnce() -> Result) -> Result {
    let writers = |mailbox| grants::holders(tx, mailbox, Relation::SendPropose);
    let before = mailboxes::all_ids(tx)?.into_iter().map(|id| Ok((id, writers(id)?))).collect::<Result<Vec<_>>>()?;
    change()?;
    for (mailbox, before) in before {
        let after = writers(mailbox)?;
        for leaver in before.iter().filter(|writer| !after.contains(writer)) {
            assignment::free_all(tx, By::person(&actor.into()), &leaver.id, Some(mailbox))?;
        }
    }
    Ok(())
}

/// Gives `relation` to exactly these people. Gives those who lost it.
fn enrol(tx: &Tx, actor: &str, mailbox: &Mailbox, relation: Relation, people: &[User]) -> Result<Vec<Principal>> {
    let people = Vec::from_iter(people.iter().map(Principal::from));
    let mut leavers = grants::holders(tx, mailbox.id, relation)?;
    leavers.retain(|holder| !people.contains(holder));
    people.iter().try_for_each(|person| grants::set(tx, actor, person, relation, mailbox, true).map(drop))?;
    leavers.iter().try_for_each(|person| grants::set(tx, actor, person, relation, mailbox, false).map(drop))?;
    Ok(leavers)
}

/// One who has been disabled is refused, so that a forgotten line does not let them back in.
pub(crate) fn as_users(tx: &Tx, actor: &str, source: &Source, key: &str, emails: &[String]) -> Result<Vec<User>> {
    let user = |email: &String| match users::find(tx, email)? {
        Some(_) => users::enabled(tx, email),
        None => users::add(tx, Some(actor), email, false),
    };
    let mut all = Vec::new();
    for (place, given) in emails.iter().enumerate() {
        let named = teams::named_by(given).map_or_else(|| Ok(vec![given.clone()]), |team| teams::members(tx, &team));
        let users = named.and_then(|named| named.iter().map(user).collect::<Result<Vec<_>>>());
        all.extend(source.at(&[key, &place.to_string()], users)?);
    }
    Ok(all)
}

impl Checked for Written {
    fn name(&self) -> String {
        address::fold(&self.metadata.name)
    }

    fn withdraw(&self, tx: &Tx, actor: &User, _: &Source) -> Result {
        let (Some(aliases), mailbox) = (&self.aliases, Mailbox::named(tx, &self.name())?) else { return Ok(()) };
        let is_dropped =
            |own: &&String| **own != mailbox.address && !aliases.iter().any(|alias| address::is_same(alias, own));
        mailbox
            .addresses
            .0
            .iter()
            .filter(is_dropped)
            .try_for_each(|alias| mailboxes::unalias(tx, &actor.email, &mailbox, alias))
    }

    fn publish(&self, tx: &Tx, user: &User, source: &Source) -> Result {
        let actor = &user.email;
        let name = self.name();
        let known = Mailbox::find(tx, &name)?.filter(|mailbox| address::is_same(&mailbox.address, &name));
        let mailbox = known.map_or_else(|| source.at(&["metadata", "name"], mailboxes::add(tx, actor, &name)), Ok)?;
        self.publish_addresses(tx, actor, source, &mailbox)?;
        self.publish_members(tx, user, source, &mailbox)?;
        if let Some(approvers) = &self.approvers {
            enrol(
                tx,
                actor,
                &mailbox,
                Relation::ApprovalDecide,
                &as_users(tx, actor, source, "approvers", approvers)?,
            )?;
        }
        let (old, new) = (&mailbox.profile.0, self.profile(mailbox.profile.0.trusted_senders.clone()));
        mailboxes::set_profile(tx, &mailbox, &new)?;
        mailda_cases::targets::follow_profile(tx, mailbox.id, old, &new)?;
        frozen::publish(tx, user, DocumentKind::Mailbox, &mailbox.address, source)
    }
}
