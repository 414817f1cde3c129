//! Keeps a mailbox's grants in step with the teams that its document names.

use super::{Written, folded};
use contract::{DocumentKind, Relation, names::shell_word, response::User};
use mailda_base::error::{Result, conflict};
use mailda_directory::{Principal, grants, mailboxes::Mailbox};
use mailda_mime::address;
use mailda_store::Tx;
use mailda_versions::{frozen, frozen::teams};
use std::collections::BTreeSet;

impl Written {
    /// With each team's members in its place. One who is in `send_only` too may not read.
    pub(super) fn with_teams_spelt_out(mut self, tx: &Tx) -> Result<Self> {
        self.send_only = teams::expand(tx, &self.send_only)?;
        for list in [&mut self.members, &mut self.approvers].into_iter().flatten() {
            *list = teams::expand(tx, list)?;
        }
        let send_only = folded(&self.send_only);
        self.members = self.members.map(|members| Vec::from_iter(&folded(&members) - &send_only));
        Ok(self)
    }

    /// For one that the Node has written from the grants. Each team of the live document stands for its members again,
    /// if they are all still there. Otherwise whoever then left the team would keep the mailbox.
    pub(super) fn with_the_live_teams(mut self, tx: &Tx) -> Result<Self> {
        let Some((_, source)) = frozen::live(tx, DocumentKind::Mailbox, &self.metadata.name)? else { return Ok(self) };
        let live: Self = source.parse()?;
        let send_only = folded(&self.send_only);
        let lists = [
            (self.members.as_mut(), live.members.as_ref(), &send_only),
            (Some(&mut self.send_only), Some(&live.send_only), &BTreeSet::new()),
            (self.approvers.as_mut(), live.approvers.as_ref(), &BTreeSet::new()),
        ];
        for (list, written, listed_apart) in lists {
            let Some((list, written)) = list.zip(written) else { continue };
            let (present, by_name) = (&folded(list) | listed_apart, folded(written));
            for team in written.iter().filter(|entry| teams::named_by(entry).is_some()) {
                let members = teams::expand(tx, std::slice::from_ref(team))?;
                if members.iter().all(|member| present.contains(member)) {
                    list.retain(|person| by_name.contains(&address::fold(person)) || !members.contains(person));
                    list.push(team.clone());
                }
            }
        }
        Ok(self)
    }

    fn holders(&self) -> [(Relation, BTreeSet<String>); 3] {
        let [members, approvers] = [&self.members, &self.approvers].map(|it| folded(it.as_deref().unwrap_or_default()));
        let writers = &members | &folded(&self.send_only);
        [(Relation::SendPropose, writers), (Relation::ContentRead, members), (Relation::ApprovalDecide, approvers)]
    }
}

/// In words, the first mailbox whose document names a team.
pub(crate) fn first_naming(tx: &Tx, team: &str) -> Result<Option<String>> {
    let names_it = |written: &Written| {
        let mut people = written.members.iter().chain(&written.approvers).flatten().chain(&written.send_only);
        people.any(|person| teams::named_by(person).as_deref() == Some(team))
    };
    let mailboxes = frozen::all_live::<Written>(tx, DocumentKind::Mailbox)?;
    Ok(mailboxes.into_iter().find(names_it).map(|written| format!("the mailbox {}", written.metadata.name)))
}

/// Makes a change to teams. Whoever joins or leaves one gains or loses what the mailboxes' documents give to it, and
/// what commands have granted to others stays.
pub(crate) fn following_teams(tx: &Tx, actor: &User, change: impl FnOnce() -> Result) -> Result {
    let spelt_out = || -> Result<Vec<Written>> {
        let live = frozen::all_live::<Written>(tx, DocumentKind::Mailbox)?;
        live.into_iter().map(|written| written.with_teams_spelt_out(tx)).collect()
    };
    let before = spelt_out()?;
    change()?;
    for (before, after) in before.iter().zip(spelt_out()?) {
        let mailbox = Mailbox::named(tx, &after.metadata.name)?;
        for ((relation, before), (_, after)) in before.holders().into_iter().zip(after.holders()) {
            for address in before.symmetric_difference(&after) {
                let (person, holds) = (Principal::named(tx, address)?, after.contains(address));
                grants::set(tx, &actor.email, &person, relation, &mailbox, holds)?;
            }
        }
    }
    Ok(())
}

/// Refuses to take from one person what a mailbox's document gives to their team. The document could no longer name the
/// team, and whoever left it later would keep the mailbox.
pub fn require_not_through_a_team(tx: &Tx, person: &str, relation: Relation, mailbox: &Mailbox) -> Result {
    let Some((_, source)) = frozen::live(tx, DocumentKind::Mailbox, &mailbox.address)? else { return Ok(()) };
    let live: Written = source.parse()?;
    let person = address::fold(person);
    let [members, approvers] = [&live.members, &live.approvers].map(|list| list.as_deref().unwrap_or_default());
    let entries = match relation {
        Relation::SendPropose => [members, &live.send_only].concat(),
        Relation::ContentRead if !folded(&teams::expand(tx, &live.send_only)?).contains(&person) => members.to_vec(),
        Relation::ApprovalDecide => approvers.to_vec(),
        _ => Vec::new(),
    };
    for team in entries.iter().filter_map(|entry| teams::named_by(entry)) {
        if teams::find(tx, &team)?.is_some_and(|members| members.contains(&person)) {
            return Err(conflict(
                "E_GRANTED_BY_TEAM",
                format!("{person} holds `{relation}` on {} as a member of the team `{team}`", mailbox.address),
                "A mailbox gives the same to everyone in a team that it lists. Nothing was removed.",
                format!(
                    "Take them out of the team, or list its other members in the mailbox by name. To end all their \
                     access at once, run `mailda user disable {}`.",
                    shell_word(&person)
                ),
            ));
        }
    }
    Ok(())
}
