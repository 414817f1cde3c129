//! Cases, and the rules for taking and closing one, which are the same for a person and a Butler.

pub(crate) mod events;
pub(crate) mod replies;

use crate::{
    clock::Time,
    directory::{Principal, grants, mailboxes::Mailbox},
    error::{Error, Result, conflict},
    store::{Json, Paging, Tx, stored},
};
use butler_ast::wording::list;
use contract::{CaseState, Folder, Relation};
use events::{By, Event, Kind};
use runtime_ids::{CaseId, ConversationId, MailboxId, MessageId};

stored! {
    pub(crate) struct Case {
        id: CaseId,
        conversation_id: ConversationId,
        mailbox_id: MailboxId,
        mailbox: String,
        state: CaseState,
        assignee_id: Option<String>,
        assignee: Option<String>,
        last_message_id: Option<MessageId>,
        message_count: i64,
        created_at: Time,
        correspondent: Option<String>,
        subject: String,
        folder: Folder,
    }
}

const SELECT: &str = "
    SELECT c.id, c.conversation_id, c.mailbox_id, b.address, c.state, c.assignee_id, p.name, c.last_message_id,
        c.message_count, c.created_at, c.correspondent, c.subject, c.folder
    FROM cases c CROSS JOIN mailboxes b ON b.id = c.mailbox_id LEFT JOIN principals p ON p.id = c.assignee_id";

impl Case {
    /// An open case in the inbox, which is not yet stored.
    pub(crate) fn new(tx: &Tx, mailbox: &Mailbox, correspondent: Option<&str>, subject: &str) -> Self {
        Self {
            id: CaseId::mint(),
            conversation_id: ConversationId::mint(),
            mailbox_id: mailbox.id,
            mailbox: mailbox.address.clone(),
            state: CaseState::Open,
            assignee_id: None,
            assignee: None,
            last_message_id: None,
            message_count: 0,
            created_at: tx.now,
            correspondent: correspondent.map(String::from),
            subject: subject.into(),
            folder: Folder::Inbox,
        }
    }

    pub(crate) fn insert(self, tx: &Tx) -> Result<Self> {
        let Self { id, conversation_id, mailbox_id, state, created_at, correspondent, subject, folder, .. } = &self;
        tx.execute(
            "INSERT INTO cases (id, conversation_id, mailbox_id, state, message_count, created_at, correspondent, subject, folder)
             VALUES (?1, ?2, ?3, ?4, 0, ?5, ?6, ?7, ?8)",
            &[id, conversation_id, mailbox_id, state, created_at, correspondent, subject, folder],
        )?;
        Ok(self)
    }

    pub(crate) fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.row(&format!("{SELECT} WHERE c.id = ?1"), &[&id])
    }

    pub(crate) fn of_conversation(tx: &Tx, id: &str) -> Result<Option<Self>> {
        tx.row(&format!("{SELECT} WHERE c.conversation_id = ?1"), &[&id])
    }

    pub(crate) fn get(tx: &Tx, id: CaseId) -> Result<Self> {
        tx.one(&format!("{SELECT} WHERE c.id = ?1"), &[&id])
    }

    /// Gives the case to the least busy of `candidates`, who are users' addresses or ids or the actor's own id.
    /// `None` if one of them holds it already.
    pub(crate) fn assign(
        &self,
        tx: &Tx,
        by: By,
        candidates: &[String],
        may_override: bool,
    ) -> Result<Option<Principal>> {
        if self.state == CaseState::Closed {
            let why = "Closed work is given to nobody until a person writes again or takes it.";
            return Err(conflict(
                "case_closed",
                "the case is closed",
                why,
                "A person can reopen it with `mailda case assign ID --take`.",
            ));
        }
        let keys: Vec<_> = candidates.iter().map(|name| crate::directory::mailboxes::key(name)).collect();
        let known: Vec<(Principal, bool)> = tx.rows(
            "SELECT p.id, p.name, EXISTS (SELECT 1 FROM grants WHERE mailbox_id = ?2 AND principal_id = p.id AND relation = ?4)
             FROM json_each(?1) named CROSS JOIN principals p
                 ON p.id = coalesce((SELECT id FROM users WHERE email = named.value OR id = named.value), CASE WHEN named.value = ?3 THEN ?3 END)
             ORDER BY coalesce((SELECT sum(count) FROM tallies WHERE counted = 'cases_held' AND name = p.id), 0), named.key",
            &[&Json(&keys), &self.mailbox_id, &by.actor.map(|actor| &actor.id), &Relation::SendPropose],
        )?;
        if known.iter().any(|(candidate, _)| Some(&candidate.id) == self.assignee_id.as_ref()) {
            return Ok(None);
        }
        self.require_free(by, may_override)?;
        let (chosen, _) = known
            .into_iter()
            .find(|(_, may_work_it)| *may_work_it)
            .ok_or_else(|| self.nobody_may_work_it(candidates))?;
        self.give_to(tx, by, &chosen)?;
        Ok(Some(chosen))
    }

    /// Asks nothing: the caller knows that `holder` may have it.
    pub(crate) fn give_to(&self, tx: &Tx, by: By, holder: &Principal) -> Result {
        self.change(tx, CaseState::Claimed, Event::new(Kind::Assigned, by, Some(&holder.id)))
    }

    /// Leaves the case open and with nobody. A closed case stays as it is.
    pub(crate) fn unassign(&self, tx: &Tx, by: By, may_override: bool) -> Result {
        self.require_free(by, may_override)?;
        match self.state {
            CaseState::Claimed => self.change(tx, CaseState::Open, Event::new(Kind::Unassigned, by, None)),
            _ => Ok(()),
        }
    }

    pub(crate) fn close(&self, tx: &Tx, by: By, may_override: bool) -> Result {
        self.require_free(by, may_override)?;
        match self.state {
            CaseState::Closed => Ok(()),
            _ => self.change(tx, CaseState::Closed, Event::new(Kind::Closed, by, None)),
        }
    }

    pub(crate) fn reopen(&mut self, tx: &Tx, by: By) -> Result {
        if self.state != CaseState::Closed {
            return Ok(());
        }
        self.state = CaseState::Open;
        self.change(tx, CaseState::Open, Event::new(Kind::Reopened, by, None))
    }

    pub(crate) fn restore(&mut self, tx: &Tx, by: By) -> Result {
        if std::mem::replace(&mut self.folder, Folder::Inbox) == Folder::Inbox {
            return Ok(());
        }
        tx.execute("UPDATE cases SET folder = ?2 WHERE id = ?1", &[&self.id, &self.folder])?;
        Event::new(Kind::Restored, by, None).record(tx, self.id)
    }

    /// Whoever the event is about holds the case afterwards.
    fn change(&self, tx: &Tx, state: CaseState, event: Event) -> Result {
        tx.execute("UPDATE cases SET state = ?2, assignee_id = ?3 WHERE id = ?1", &[&self.id, &state, &event.about])?;
        event.record(tx, self.id)
    }

    fn require_free(&self, by: By, may_override: bool) -> Result {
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

/// Opens every case that a principal holds, and says how many.
pub(crate) fn free_all(tx: &Tx, by: By, holder: &str) -> Result<u64> {
    let held: Vec<Case> = tx.rows(&format!("{SELECT} WHERE c.assignee_id = ?1"), &[&holder])?;
    held.iter().try_for_each(|case| case.unassign(tx, by, true))?;
    Ok(held.len() as u64)
}

pub(crate) fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    folder: Folder,
    states: &[CaseState],
    assignee: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Case>> {
    let source = if assignee.is_some() { "cases_held WHERE assignee_id = ?5" } else { "cases_listed WHERE ?5 IS NULL" };
    let newest = format!(
        "SELECT id FROM cases INDEXED BY {source} AND mailbox_id IN (SELECT value FROM json_each(?1))
         AND folder = ?6 AND state IN (SELECT value FROM json_each(?2)) AND id < ?3 ORDER BY id DESC LIMIT ?4"
    );
    if assignee.is_some() && !states.contains(&CaseState::Claimed) {
        return Ok(Vec::new());
    }
    tx.rows(
        &format!("{SELECT} WHERE c.id IN ({newest}) ORDER BY c.id DESC"),
        &[&Json(mailboxes), &Json(states), &paging.below(), &paging.fetch(), &assignee, &folder],
    )
}

/// Locks the mailboxes that these cases are in.
pub(crate) fn lock(tx: &Tx, ids: &[&str]) -> Result {
    tx.lock_mailboxes("SELECT mailbox_id FROM cases WHERE id IN (SELECT value FROM json_each(?1))", &[&Json(ids)])
}
