//! Who holds a case, and whether it is closed.

use crate::{
    Case, SELECT,
    events::{By, Event, Kind},
};
use butler_ast::wording::list;
use contract::{CaseState, Relation};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict},
};
use mailda_directory::{Principal, grants, mailboxes};
use mailda_store::{Arguments, Json, Tx};

/// How one of several candidates is chosen.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    /// A person has named them, so it is no matter that they are away.
    Named,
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

impl Case {
    /// `candidates` are users' addresses or ids, or the actor's own id.
    pub fn assign(
        &self,
        tx: &Tx,
        by: By,
        candidates: &[String],
        choice: Choice,
        may_override: bool,
    ) -> Result<Assignment> {
        if self.state == CaseState::Closed {
            let why = "Closed work is given to nobody until a person writes again or takes it.";
            return Err(conflict(
                "case_closed",
                "the case is closed",
                why,
                "A person can reopen it with `mailda case assign ID --take`.",
            ));
        }
        let mut known = self.candidates(tx, by, candidates, choice)?;
        if known.iter().any(|(candidate, ..)| Some(&candidate.id) == self.assignee_id.as_ref()) {
            return Ok(Assignment::Kept);
        }
        self.require_free(by, may_override)?;
        known.retain(|(_, may_work_it, _)| *may_work_it);
        if known.is_empty() {
            return Err(self.nobody_may_work_it(candidates));
        }
        match known.into_iter().find(|(.., away_until)| choice == Choice::Named || *away_until <= tx.now) {
            Some((chosen, ..)) => {
                if let Some(actor) = by.actor.filter(|_| choice == Choice::InTurn) {
                    move_to_the_back(tx, actor, &chosen)?;
                }
                self.give_to(tx, by, &chosen).map(|()| Assignment::To(chosen))
            }
            None => Ok(Assignment::AllAreAway),
        }
    }

    /// Those that exist, the first choice first, each with whether they may work the case and until when they are away.
    fn candidates(&self, tx: &Tx, by: By, names: &[String], choice: Choice) -> Result<Vec<(Principal, bool, Time)>> {
        let known = "SELECT p.id, p.name, EXISTS (SELECT 1 FROM grants WHERE mailbox_id = $2 AND principal_id = p.id AND relation = $4),
                coalesce((SELECT away_until FROM users WHERE id = p.id), 0)
             FROM json_each($1) named CROSS JOIN principals p
             WHERE p.id = coalesce((SELECT id FROM users WHERE email = named.value OR id = named.value), CASE WHEN named.value = $3 THEN $3 END)";
        let keys = Json(Vec::from_iter(names.iter().map(|name| mailboxes::key(name))));
        let arguments: Arguments = &[&keys, &self.mailbox_id, &by.actor.map(|actor| &actor.id), &Relation::SendPropose];
        let order = match choice {
            _ if names.len() == 1 => return tx.rows(known, arguments),
            Choice::InTurn => "SELECT place FROM rotas WHERE butler_id = $3 AND principal_id = p.id",
            Choice::Named | Choice::LeastBusy => {
                "SELECT sum(count) FROM tallies WHERE counted = 'cases_held' AND name = p.id"
            }
        };
        tx.rows(&format!("{known} ORDER BY coalesce(({order}), 0), named.key"), arguments)
    }

    /// Asks nothing: the caller knows that `holder` may have it.
    pub fn give_to(&self, tx: &Tx, by: By, holder: &Principal) -> Result {
        self.change(tx, CaseState::Claimed, Event::new(Kind::Assigned, by, Some(&holder.id)))
    }

    /// Leaves the case open and with nobody. A closed case stays as it is.
    pub fn unassign(&self, tx: &Tx, by: By, may_override: bool) -> Result {
        self.require_free(by, may_override)?;
        match self.state {
            CaseState::Claimed => self.change(tx, CaseState::Open, Event::new(Kind::Unassigned, by, None)),
            _ => Ok(()),
        }
    }

    pub fn close(&self, tx: &Tx, by: By, may_override: bool) -> Result {
        self.require_free(by, may_override)?;
        match self.state {
            CaseState::Closed => Ok(()),
            _ => self.change(tx, CaseState::Closed, Event::new(Kind::Closed, by, None)),
        }
    }

    pub fn reopen(&mut self, tx: &Tx, by: By) -> Result {
        if self.state != CaseState::Closed {
            return Ok(());
        }
        self.require_not_routed()?;
        self.state = CaseState::Open;
        self.change(tx, CaseState::Open, Event::new(Kind::Reopened, by, None))
    }

    /// Whoever the event is about holds the case afterwards.
    pub fn change(&self, tx: &Tx, state: CaseState, event: Event) -> Result {
        tx.execute("UPDATE cases SET state = $2, assignee_id = $3, snoozed_until = CASE WHEN $2 <> 'closed' THEN snoozed_until END
             WHERE id = $1", &[&self.id, &state, &event.about])?;
        if matches!(event.kind, Kind::Closed | Kind::Reopened) {
            self.touch(tx)?;
        }
        event.record(tx, self.id)
    }

    pub fn require_free(&self, by: By, may_override: bool) -> Result {
        match &self.assignee {
            Some(holder) if by.name() != Some(holder) && !may_override => Err(conflict(
                "case_held",
                format!("{holder} holds the case"),
                "Work is not taken from someone by accident.",
                if by.actor.is_some_and(Principal::is_user) {
                    "Add `--take` to do it anyway."
                } else {
                    "To override a holder, `lookup` the case first."
                },
            )),
            _ => Ok(()),
        }
    }

    fn nobody_may_work_it(&self, candidates: &[String]) -> Error {
        let fix = match candidates.first() {
            Some(first) => format!(
                "Make them a user and run `{}`. In a simulation, name them as a member.",
                grants::command(&butler_ast::wording::excerpt(first), Relation::SendPropose, &self.mailbox)
            ),
            None => "Give the list at least one address.".into(),
        };
        let what = format!(
            "nobody in [{}] is a user with `send.propose` on {}",
            list(candidates.iter().map(String::as_str)),
            self.mailbox
        );
        conflict(
            "assignee_may_not_work_it",
            what,
            "A case with someone who cannot answer it would look handled and not be.",
            fix,
        )
    }
}

fn move_to_the_back(tx: &Tx, butler: &Principal, chosen: &Principal) -> Result {
    tx.execute(
        "INSERT INTO rotas (butler_id, principal_id, place) VALUES ($1, $2, (SELECT coalesce(max(place), 0) + 1 FROM rotas WHERE butler_id = $1))
         ON CONFLICT (butler_id, principal_id) DO UPDATE SET place = excluded.place",
        &[&butler.id, &chosen.id],
    )
}

/// Opens every case that a principal holds, in one mailbox or in all, and says how many.
pub fn free_all(tx: &Tx, by: By, holder: &str, mailbox: Option<runtime_ids::MailboxId>) -> Result<u64> {
    let held: Vec<Case> = tx.rows(
        &format!("{SELECT} WHERE c.assignee_id = $1 AND c.mailbox_id = coalesce($2, c.mailbox_id)"),
        &[&holder, &mailbox],
    )?;
    held.iter().try_for_each(|case| case.unassign(tx, by, true))?;
    Ok(held.len() as u64)
}
