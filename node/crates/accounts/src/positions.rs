//! How far each folder has been read, and which of its messages are new. Nothing here rests on a flag.

use crate::roles::Role;
use budgets::ACCOUNT_CLOCK_SKEW_SECONDS;
use mailda_base::{clock::Time, error::Result};
use mailda_net::imap::session::Listed;
use mailda_store::{Json, Tx, stored_words};
use runtime_ids::MailboxId;
use serde::{Deserialize, Serialize};
use std::time::Duration;

stored_words! {
    /// What a message's place in its folder says of it.
    pub enum Age {
        New = "new",
        /// It was there at connection.
        Old = "old",
        /// It is from before the connection, and someone has put it in the folder since.
        Moved = "moved",
        /// The folder has been numbered anew, so only its content can tell.
        Unsure = "unsure",
    }
}

/// UIDs after `passed`, up to and with `last`.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct UidRange {
    pub passed: u32,
    pub last: u32,
}

impl UidRange {
    pub fn is_empty(self) -> bool {
        self.passed >= self.last
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// The folder's name, as the server spells it.
    pub name: String,
    /// 0 from a server that promises nothing of its UIDs.
    pub uid_validity: u32,
    /// The newest message that has been dealt with.
    pub passed: Option<Listed>,
    /// What is left to read of the mail that was there at connection.
    pub history: UidRange,
    pub old: OldMail,
    pub(crate) renumbering: Option<Renumbering>,
}

/// How to know the mail that was there at connection, once its UIDs are gone.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct OldMail {
    /// Whatever arrived earlier is old, by the server's clock.
    pub before: Time,
    /// The identities of the old messages that did not.
    pub marks: Vec<String>,
}

impl OldMail {
    pub fn by_time_alone(connected_at: Time) -> Self {
        Self { before: surely_before(connected_at), marks: Vec::new() }
    }
}

/// Earlier than `time` on any server's clock.
pub fn surely_before(time: Time) -> Time {
    time.minus(ACCOUNT_CLOCK_SKEW_SECONDS.duration())
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Renumbering {
    /// The highest UID when it was noticed.
    last_uid: u32,
    /// Whatever arrived earlier needs no second look.
    seen_before: Time,
}

impl Position {
    pub fn all(tx: &Tx, mailbox: MailboxId) -> Result<Vec<(Role, Self)>> {
        let sql = "SELECT role, position FROM account_folders WHERE mailbox_id = $1 ORDER BY role";
        Ok(tx.rows::<(Role, Json<Self>)>(sql, &[&mailbox])?.into_iter().map(|(role, json)| (role, json.0)).collect())
    }

    pub fn save(&self, tx: &Tx, mailbox: MailboxId, role: Role) -> Result {
        tx.execute(
            "INSERT INTO account_folders (mailbox_id, role, position) VALUES ($1, $2, $3)
             ON CONFLICT (mailbox_id, role) DO UPDATE SET position = $3",
            &[&mailbox, &role, &Json(self)],
        )
    }

    pub fn forget(tx: &Tx, mailbox: MailboxId, role: Role) -> Result {
        tx.execute("DELETE FROM account_folders WHERE mailbox_id = $1 AND role = $2", &[&mailbox, &role])
    }

    /// After the message `passed`.
    pub fn new(name: &str, uid_validity: u32, passed: Option<Listed>, old: OldMail) -> Self {
        Self { name: name.into(), uid_validity, passed, history: UidRange::default(), old, renumbering: None }
    }

    pub fn passed_uid(&self) -> u32 {
        self.passed.map_or(0, |passed| passed.uid)
    }

    /// No message that was there at connection has a higher UID.
    pub fn last_of_history(&self) -> u32 {
        self.passed_uid().max(self.renumbering.map_or(0, |renumbering| renumbering.last_uid))
    }

    /// Starts again, in a folder whose UIDs now end at `last_uid`.
    pub fn renumber(&mut self, last_uid: u32, seen_before: Time) {
        let unfinished = self.renumbering.filter(|earlier| self.passed_uid() < earlier.last_uid);
        let seen_before = unfinished.map_or(seen_before, |earlier| earlier.seen_before.min(seen_before));
        self.renumbering = Some(Renumbering { last_uid, seen_before });
        self.passed = None;
        self.history = UidRange { passed: 0, last: if self.history.is_empty() { 0 } else { last_uid } };
    }

    /// Of a message past this position. `None` if it needs no look.
    pub fn age_of_next(&self, listed: Listed, connected_at: Time) -> Option<Age> {
        let arrived_before = |time| listed.arrived_at.is_some_and(|at| at < time);
        match self.renumbering.filter(|renumbering| listed.uid <= renumbering.last_uid) {
            Some(renumbering) if arrived_before(renumbering.seen_before.max(self.old.before)) => None,
            Some(_) => Some(Age::Unsure),
            None if arrived_before(surely_before(connected_at)) => Some(Age::Moved),
            None => Some(Age::New),
        }
    }

    /// Of a message in [`Self::history`]. Among new UIDs, what may not be old is left to the search for new mail.
    pub fn age_of_past(&self, listed: Listed, since: Time) -> Option<Age> {
        let is_old = self.renumbering.is_none() || listed.arrived_at.is_some_and(|at| at < self.old.before);
        (is_old && listed.arrived_at.is_none_or(|at| at >= since)).then_some(Age::Old)
    }
}

/// A server dates a message to the second.
pub const DATE_RESOLUTION: Duration = Duration::from_secs(1);
