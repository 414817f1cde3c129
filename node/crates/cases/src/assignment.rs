//! Who is given a case.

use crate::{Case, events::By};
use contract::Relation;
use mailda_base::{clock::Time, error::Result};
use mailda_directory::{Principal, grants, mailboxes};
use mailda_rules::case::{Candidate, Change};
use mailda_store::{Json, Lookup, Tx, stored};
use mailda_versions::frozen::teams;
use runtime_ids::MailboxId;
use std::collections::HashMap;

/// The order in which several candidates are tried.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    LeastBusy,
    /// Whoever the actor has given none for longest.
    InTurn,
}

pub enum Assignment {
    To(Principal),
    /// One of the candidates holds it already.
    Kept,
    AllAreAway,
}

stored! {
    #[derive(Clone, PartialEq)]
    struct Named {
        principal: Principal = "p.id, p.name",
        may_work_it: bool =
            "EXISTS (SELECT 1 FROM grants WHERE mailbox_id = $2 AND principal_id = p.id AND relation = $4)",
        away_until: Time = "coalesce((SELECT away_until FROM users WHERE id = p.id), 0)",
    }
}

const PLACES_IN_TURN: &str =
    "SELECT principal_id, place FROM rotas WHERE butler_id = $2 AND principal_id IN (SELECT value FROM json_each($1))";
const CASES_HELD: &str = "SELECT name, CAST(sum(count) AS BIGINT) FROM tallies
    WHERE counted = 'cases_held' AND name IN (SELECT value FROM json_each($1)) GROUP BY name";

impl Case {
    /// `asked_for` are users' addresses or ids, teams, or the actor's own id.
    pub fn assign(&mut self, tx: &Tx, by: By, asked_for: &[String], choice: Choice) -> Result<Assignment> {
        let named = self.look_up(tx, by, &teams::expand(tx, asked_for)?, choice)?;
        let candidates = Vec::from_iter(named.iter().map(|named| Candidate {
            name: named.principal.name.clone(),
            may_work_it: named.may_work_it,
            is_away: named.away_until > tx.now,
        }));
        let holder_before = self.assignee_id.clone();
        self.apply(tx, by, &Change::Assign { candidates: &candidates, asked_for })?;
        let mut principals = named.into_iter().map(|named| named.principal);
        match principals.find(|principal| Some(&principal.id) == self.assignee_id.as_ref()) {
            None => Ok(Assignment::AllAreAway),
            Some(_) if self.assignee_id == holder_before => Ok(Assignment::Kept),
            Some(chosen) => {
                if let Some(actor) = by.actor.filter(|_| choice == Choice::InTurn) {
                    move_to_the_back(tx, actor, &chosen)?;
                }
                Ok(Assignment::To(chosen))
            }
        }
    }

    /// Those that exist, the first choice first.
    fn look_up(&self, tx: &Tx, by: By, names: &[String], choice: Choice) -> Result<Vec<Named>> {
        let sql = format!(
            "SELECT {} FROM json_each($1) named CROSS JOIN principals p WHERE p.id = coalesce(
                (SELECT id FROM users WHERE email = named.value OR id = named.value),
                CASE WHEN named.value = $3 THEN $3 END
             ) ORDER BY named.key",
            Named::COLUMNS
        );
        let keys = Json(Vec::from_iter(names.iter().map(|name| mailboxes::key(name))));
        let actor = by.actor.map(|actor| &actor.id);
        let lookup = Lookup::<Named>::new(sql, &[&keys, &self.mailbox_id, &actor, &Relation::SendPropose]);
        let mut named = tx.look_up(lookup)?;
        if named.len() > 1 {
            let ids = Json(Vec::from_iter(named.iter().map(|named| &named.principal.id)));
            let ranks = tx.off_the_meter(|| match choice {
                Choice::InTurn => tx.rows(PLACES_IN_TURN, &[&ids, &actor]),
                Choice::LeastBusy => tx.rows(CASES_HELD, &[&ids]),
            })?;
            let ranks: HashMap<String, i64> = ranks.into_iter().collect();
            named.sort_by_key(|named| ranks.get(&named.principal.id).copied().unwrap_or(0));
        }
        Ok(named)
    }
}

/// The candidates have been paid for already.
pub(crate) fn id_of(tx: &Tx, name: &str) -> Result<String> {
    tx.off_the_meter(|| Principal::named(tx, name)).map(|holder| holder.id)
}

/// Makes `chosen` the last whose turn it is with this Butler.
pub fn move_to_the_back(tx: &Tx, butler: &Principal, chosen: &Principal) -> Result {
    tx.execute(
        "INSERT INTO rotas (butler_id, principal_id, place)
         VALUES ($1, $2, (SELECT coalesce(max(place), 0) + 1 FROM rotas WHERE butler_id = $1))
         ON CONFLICT (butler_id, principal_id) DO UPDATE SET place = excluded.place",
        &[&butler.id, &chosen.id],
    )
}

/// Opens every case that a principal holds, in one mailbox or in all, and says how many.
pub fn free_all(tx: &Tx, by: By, holder: &str, mailbox: Option<MailboxId>) -> Result<u64> {
    let mut held = Case::held_by(tx, holder, mailbox)?;
    held.iter_mut().try_for_each(|case| case.apply(tx, by.overriding_holder(true), &Change::Unassign))?;
    Ok(held.len() as u64)
}

/// Gives `heir` each case of `holder`'s that they may work, and says how many.
pub fn hand_over(tx: &Tx, by: By, holder: &str, heir: &Principal) -> Result<u64> {
    let mut handed = 0;
    for mut case in Case::held_by(tx, holder, None)? {
        if grants::holders(tx, case.mailbox_id, Relation::SendPropose)?.contains(heir) {
            case.assign(tx, by.overriding_holder(true), std::slice::from_ref(&heir.name), Choice::LeastBusy)?;
            handed += 1;
        }
    }
    Ok(handed)
}
