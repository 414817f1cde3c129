//! What users have yet to be told, as jobs. Nothing is kept until `notify_from` is set.

use crate::settings::{NOTIFY_FROM, Settings};
use contract::{Relation, Topic};
use mailda_base::{clock::Time, error::Result};
use mailda_store::{
    Arguments, Json, Lookup, Tx,
    jobs::{Job, Kind},
    stored_words,
};
use runtime_ids::MailboxId;

stored_words! {
    pub enum Notice {
        Assigned = "assigned",
        Replied = "replied",
        Woke = "woke",
        Mentioned = "mentioned",
        Unassigned = "unassigned",
        TaskDue = "task_due",
        NeedsAPerson = "needs_a_person",
        Expiring = "expiring",
        Approval = "approval",
        WentWrong = "went_wrong",
        RunFailed = "run_failed",
        AccountBroken = "account_broken",
        Invited = "invited",
        /// Its job's detail is its whole text.
        Figures = "figures",
    }
}

/// Who is to be told.
#[derive(Clone, Copy)]
pub enum Audience<'a> {
    User(&'a str),
    /// Each user who holds this relation, and is not away.
    Holders(MailboxId, Relation),
    /// Those of them who have one of these addresses.
    Among(MailboxId, Relation, &'a [String]),
    /// Each user with a grant on this mailbox.
    Members(MailboxId),
    Administrators,
}

impl Notice {
    /// `None` for what nobody can turn off.
    fn topic(self) -> Option<Topic> {
        match self {
            Self::Assigned => Some(Topic::Assigned),
            Self::Replied | Self::Woke => Some(Topic::Reply),
            Self::Mentioned => Some(Topic::Mention),
            Self::Unassigned => Some(Topic::Unassigned),
            Self::TaskDue => Some(Topic::Task),
            Self::NeedsAPerson | Self::Expiring | Self::Approval => Some(Topic::WaitingReply),
            Self::RunFailed => Some(Topic::FailedRun),
            Self::WentWrong | Self::AccountBroken | Self::Invited | Self::Figures => None,
        }
    }

    /// Tells of the thing with this id, from `due`.
    pub fn give(self, tx: &Tx, audience: Audience, id: &str, due: Time) -> Result {
        if tx.off_the_meter(|| Settings::load(tx))?.text(NOTIFY_FROM).is_none() {
            return Ok(());
        }
        let (filter, arguments): (_, Arguments) = match &audience {
            Audience::User(user) => ("u.id = $3", &[user]),
            Audience::Holders(mailbox, relation) => (
                "u.id IN (SELECT principal_id FROM grants WHERE mailbox_id = $3 AND relation = $4)",
                &[mailbox, relation],
            ),
            Audience::Among(mailbox, relation, addresses) => (
                "u.email IN (SELECT value FROM json_each($5))
                 AND u.id IN (SELECT principal_id FROM grants WHERE mailbox_id = $3 AND relation = $4)",
                &[mailbox, relation, &Json(addresses)],
            ),
            Audience::Members(mailbox) => {
                ("u.id IN (SELECT principal_id FROM grants WHERE mailbox_id = $3)", &[mailbox])
            }
            Audience::Administrators => ("u.is_admin = 1 AND u.is_disabled = 0", &[]),
        };
        let sql = format!(
            "SELECT u.id, u.away_until FROM users u WHERE {filter}
             AND coalesce((SELECT is_on FROM notice_choices WHERE user_id = u.id AND topic = $1), $2) = 1"
        );
        let choice: Arguments = &[&self.topic(), &self.topic().is_none_or(is_usual)];
        let spares_those_away = matches!(audience, Audience::Holders(..) | Audience::Among(..));
        // A step's price counts a notice as one write, however many it tells.
        let users: Vec<(String, Time)> =
            tx.off_the_meter(|| tx.look_up(Lookup::new(sql, &[choice, arguments].concat())))?;
        for (user, _) in users.iter().filter(|(_, away_until)| !spares_those_away || *away_until <= due) {
            Job::new(Kind::Notice, &format!("{user}/{}/{id}", self.as_str()), None, due).schedule(tx)?;
        }
        Ok(())
    }
}

/// Tells a user of figures that have been worked out already, in place of any of `id` that they have yet to get.
pub fn give_figures(tx: &Tx, user: &str, id: &str, text: String) -> Result {
    let subject = format!("{user}/{}/{id}", Notice::Figures.as_str());
    Job { detail: Some(text), ..Job::new(Kind::Notice, &subject, None, tx.now) }.schedule(tx)
}

/// Whether a user who has not chosen gets it.
fn is_usual(topic: Topic) -> bool {
    !matches!(topic, Topic::Unassigned | Topic::FailedRun)
}

pub fn choose(tx: &Tx, user: &str, topic: Topic, is_on: bool) -> Result {
    tx.execute(
        "INSERT INTO notice_choices (user_id, topic, is_on) VALUES ($1, $2, $3)
         ON CONFLICT (user_id, topic) DO UPDATE SET is_on = $3",
        &[&user, &topic, &is_on],
    )
}

/// The topics that are on, and those that are off.
pub fn chosen(tx: &Tx, user: &str) -> Result<(Vec<Topic>, Vec<Topic>)> {
    let choices: Vec<(Topic, bool)> =
        tx.rows("SELECT topic, is_on FROM notice_choices WHERE user_id = $1", &[&user])?;
    let is_on =
        |topic: &Topic| choices.iter().find(|choice| choice.0 == *topic).map_or(is_usual(*topic), |choice| choice.1);
    Ok(Topic::ALL.iter().copied().partition(is_on))
}

/// The user, the notice and the id that a job's subject is made of.
pub fn parts(subject: &str) -> (&str, Option<Notice>, &str) {
    let mut parts = subject.splitn(3, '/');
    (parts.next().unwrap_or_default(), parts.next().and_then(Notice::named), parts.next().unwrap_or_default())
}
