//! Everything that happens later or takes long: one row for each, written in the transaction that makes it needed.
//! A lease only keeps workers apart. Whoever does a job first checks, under its lock, that it still wants doing.

use crate::{
    Columns, Db, Dialects, Json,
    notifier::Lane,
    stored, stored_words,
    transaction::{Store, Tx},
};
use budgets::{JOB_LEASE_SECONDS, JOB_RETRY_FIRST_SECONDS, JOB_RETRY_MAX_SECONDS};
use mailda_base::{clock::Time, error::Result};
use runtime_ids::{CaseId, MailboxId, RunId};
use std::time::Duration;

stored_words! {
    /// Each says what its subject is.
    pub enum Kind {
        /// An occasion on which Butlers start one after another.
        Turns = "turns",
        /// A case whose silence, or whose target, a Butler may be waiting for.
        Idle = "idle",
        /// A run that sleeps, was answered or is under way.
        Run = "run",
        /// A send that waits for a person.
        Expiry = "expiry",
        /// A send that waits for its time.
        Scheduled = "scheduled",
        /// A send whose attempt should have been recorded by now.
        Watchdog = "watchdog",
        /// None. There is one such job for as long as sends wait behind a breaker.
        Breakers = "breakers",
        /// A queued send.
        Dispatch = "dispatch",
        /// A user, a kind of notice and what it is about.
        Notice = "notice",
        /// A user and what is mailed to them, for as long as it is. Its detail says how often.
        Subscription = "subscription",
        /// A connected mailbox, for as long as it is one. Whoever has the lease holds its account.
        Account = "account",
        /// A connected mailbox and a send that belongs in its Sent folder. The account's holder does it.
        SentCopy = "sent_copy",
        /// A run that waits for a connector or a model. Its detail says which.
        Call = "call",
        /// A run that waits for a Sorter.
        Sort = "sort",
        /// A case that a person has worked on, from which its mailbox's Sorters may learn.
        Lesson = "lesson",
        /// A Sorter whose weights are behind its examples or its document.
        Train = "train",
        /// A request for approval.
        Lapse = "lapse",
        /// A snoozed case.
        Snooze = "snooze",
        /// A task with a due time.
        Task = "task",
        /// None. There is one such job while the search index has a backlog.
        Index = "index",
        /// A mailbox whose cases expire. Its detail counts those that are due and held.
        Retention = "retention",
        /// None. There is one such job from an erasure until its traces have left the files.
        Scrub = "scrub",
        /// None. There is one such job after an upgrade, until each customer's name has been read from their mail.
        Customers = "customers",
        /// None. There is one such job while a report sheet is to be filled.
        Sheets = "sheets",
    }
}

impl Kind {
    /// Those that a worker takes and finishes, in the order that one pass takes them.
    pub const SHORT: &[Self] = &[
        Self::Snooze,
        Self::Task,
        Self::Lapse,
        Self::Expiry,
        Self::Scheduled,
        Self::Watchdog,
        Self::Breakers,
        Self::Turns,
        Self::Run,
        Self::Sort,
        Self::Idle,
        Self::Dispatch,
        Self::Subscription,
        Self::Notice,
        Self::Lesson,
        Self::Train,
        Self::Retention,
        Self::Scrub,
        Self::Customers,
        Self::Sheets,
        Self::Index,
    ];

    pub fn lane(self) -> Lane {
        match self {
            Self::Turns | Self::Idle | Self::Run => Lane::Runs,
            Self::Expiry | Self::Watchdog | Self::Breakers | Self::Snooze | Self::Lapse => Lane::Timers,
            Self::Scheduled | Self::Task => Lane::Timers,
            Self::Call => Lane::Calls,
            Self::Sort | Self::Lesson => Lane::Sorting,
            Self::Train => Lane::Training,
            Self::Index | Self::Retention | Self::Scrub | Self::Customers | Self::Sheets => Lane::Index,
            Self::Dispatch => Lane::Dispatch,
            Self::Notice | Self::Subscription => Lane::Notices,
            Self::Account | Self::SentCopy => Lane::Accounts,
        }
    }
}

stored! {
    #[derive(Clone, Debug)]
    pub struct Job {
        kind: Kind,
        subject: String,
        /// The mailbox to lock while doing it.
        mailbox_id: Option<MailboxId>,
        due_at: Time,
        /// No other worker takes it before then. After a failure this is its back-off.
        leased_until: Option<Time>,
        attempts: u32,
        detail: Option<String>,
        /// For an occasion: its case, whose occasions are taken in the order of their subjects.
        case_id: Option<CaseId>,
    }
}

const COLUMNS: Columns = Job::COLUMNS;
/// As the index `jobs_ready` has it.
const READY: &str = "kind = $1 AND paused_by IS NULL AND coalesce(leased_until, due_at) <= $2";

impl Job {
    pub fn new(kind: Kind, subject: &str, mailbox_id: Option<MailboxId>, due_at: Time) -> Self {
        Self {
            kind,
            subject: subject.into(),
            mailbox_id,
            due_at,
            leased_until: None,
            attempts: 0,
            detail: None,
            case_id: None,
        }
    }

    /// The same job, for the caller to do itself. If the caller dies, it passes to a worker.
    pub fn leased(self) -> Self {
        Self { leased_until: Some(self.due_at.plus(JOB_LEASE_SECONDS.duration())), attempts: 1, ..self }
    }

    pub fn find(tx: &Tx, kind: Kind, subject: &str) -> Result<Option<Self>> {
        tx.row(&format!("SELECT {COLUMNS} FROM jobs WHERE kind = $1 AND subject = $2"), &[&kind, &subject])
    }

    /// The occasion of a case that is to be taken first.
    pub fn first_of_case(tx: &Tx, case: CaseId) -> Result<Option<Self>> {
        tx.row(&format!("SELECT {COLUMNS} FROM jobs WHERE case_id = $1 ORDER BY subject LIMIT 1"), &[&case])
    }

    /// The occasions of a case that are still to be taken.
    pub fn all_of_case(tx: &Tx, case: CaseId) -> Result<Vec<Self>> {
        tx.rows(&format!("SELECT {COLUMNS} FROM jobs WHERE case_id = $1"), &[&case])
    }

    /// Replaces any job of its kind and subject.
    pub fn schedule(&self, tx: &Tx) -> Result {
        if self.leased_until.unwrap_or(self.due_at) <= tx.now {
            tx.notify(self.kind.lane());
        }
        let Self { kind, subject, mailbox_id, due_at, leased_until, attempts, detail, case_id } = self;
        tx.execute(
            "INSERT INTO jobs (kind, subject, mailbox_id, due_at, leased_until, attempts, detail, scheduled_at, case_id)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (kind, subject) DO UPDATE
             SET due_at = $4, leased_until = $5, attempts = $6, detail = $7, scheduled_at = $8, paused_by = NULL",
            &[kind, subject, mailbox_id, due_at, leased_until, attempts, detail, &tx.now, case_id],
        )
    }

    /// Leaves any job of its kind and subject as it is.
    pub fn schedule_if_absent(&self, tx: &Tx) -> Result {
        tx.execute(
            "INSERT INTO jobs (kind, subject, mailbox_id, due_at, scheduled_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
            &[&self.kind, &self.subject, &self.mailbox_id, &self.due_at, &tx.now],
        )
    }

    /// Drops a job that turned out to need nothing, unless it has been scheduled anew since it was taken.
    pub fn dismiss(&self, tx: &Tx) -> Result {
        let sql = "DELETE FROM jobs WHERE kind = $1 AND subject = $2 AND leased_until = $3";
        tx.execute(sql, &[&self.kind, &self.subject, &self.leased_until])
    }

    /// Lets the next worker have it from `time`.
    pub fn give_back(&self, tx: &Tx, time: Time) -> Result {
        if time <= tx.now {
            tx.notify(self.kind.lane());
        }
        let sql = "UPDATE jobs SET leased_until = $4 WHERE kind = $1 AND subject = $2 AND leased_until = $3";
        tx.execute(sql, &[&self.kind, &self.subject, &self.leased_until, &time])
    }

    /// The same job with a fresh lease, unless it has passed to another or been scheduled anew.
    pub fn renewed(&self, tx: &Tx) -> Result<Option<Self>> {
        let sql = format!(
            "UPDATE jobs SET leased_until = $4 WHERE kind = $1 AND subject = $2 AND leased_until = $3
             RETURNING {COLUMNS}"
        );
        tx.row(&sql, &[&self.kind, &self.subject, &self.leased_until, &tx.now.plus(JOB_LEASE_SECONDS.duration())])
    }

    /// How long to leave it after it has failed.
    pub fn back_off(&self) -> Duration {
        back_off(self.attempts)
    }
}

/// How long to leave work that has failed so many times.
pub fn back_off(attempts: u32) -> Duration {
    doubled(JOB_RETRY_FIRST_SECONDS.duration(), attempts).min(JOB_RETRY_MAX_SECONDS.duration())
}

/// `first` after one attempt, and twice as long after each further one.
pub fn doubled(first: Duration, attempts: u32) -> Duration {
    first.saturating_mul(2_u32.saturating_pow(attempts.saturating_sub(1)))
}

/// Makes all of a mailbox's jobs of a kind due, so that they are worked out again.
pub fn bring_forward(tx: &Tx, kind: Kind, mailbox: MailboxId) -> Result {
    let sql = "UPDATE jobs SET due_at = $3, scheduled_at = $3 WHERE kind = $1 AND mailbox_id = $2";
    tx.execute(sql, &[&kind, &mailbox, &tx.now])
}

pub fn remove(tx: &Tx, kind: Kind, subject: &str) -> Result {
    tx.execute("DELETE FROM jobs WHERE kind = $1 AND subject = $2", &[&kind, &subject])
}

pub fn remove_all(tx: &Tx, kinds: &[Kind], subjects: &[impl serde::Serialize]) -> Result {
    let sql = "DELETE FROM jobs WHERE kind = $2 AND subject IN (SELECT value FROM json_each($1))";
    kinds.iter().try_for_each(|kind| tx.execute(sql, &[&Json(subjects), kind]))
}

/// Removes the jobs of a kind whose detail holds an id.
pub fn remove_mentioning(tx: &Tx, kind: Kind, id: &str) -> Result {
    tx.execute("DELETE FROM jobs WHERE kind = $1 AND instr(detail, $2) > 0", &[&kind, &id])
}

/// For a job that failed before it was leased.
pub fn put_off(tx: &Tx, job: &Job, until: Time) -> Result {
    tx.execute(
        "UPDATE jobs SET leased_until = $3, attempts = attempts + 1 WHERE kind = $1 AND subject = $2",
        &[&job.kind, &job.subject, &until],
    )
}

pub fn set_detail(tx: &Tx, kind: Kind, subject: &str, detail: &str) -> Result {
    tx.execute("UPDATE jobs SET detail = $3 WHERE kind = $1 AND subject = $2", &[&kind, &subject, &detail])
}

/// Sets a job aside until [`resume`] is called for that Butler, or for the run whose call it waits for.
pub fn pause(tx: &Tx, kind: Kind, subject: &str, butler: &str) -> Result {
    let sql = "UPDATE jobs SET paused_by = $3, leased_until = NULL, attempts = 0 WHERE kind = $1 AND subject = $2";
    tx.execute(sql, &[&kind, &subject, &butler])
}

pub fn resume(tx: &Tx, butler: &str) -> Result {
    [Lane::Runs, Lane::Dispatch].into_iter().for_each(|lane| tx.notify(lane));
    tx.execute("UPDATE jobs SET paused_by = NULL WHERE paused_by = $1", &[&butler])
}

/// Takes up the jobs that were set aside for any of these runs.
pub fn resume_all(tx: &Tx, paused_by: &[RunId]) -> Result {
    tx.notify(Lane::Runs);
    let sql = "UPDATE jobs SET paused_by = NULL WHERE paused_by IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(paused_by)])
}

/// For a copy of a Node, in which nobody holds what was leased.
pub fn end_all_leases(tx: &Tx) -> Result {
    tx.execute("UPDATE jobs SET leased_until = NULL", &[])
}

/// Whether a job was scheduled by a clock that read later than `time`.
pub(crate) fn any_scheduled_after(tx: &Tx, time: Time) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM jobs WHERE scheduled_at > $1)", &[&time])
}

/// When the first job of a kind is due, whether or not it is leased.
pub fn first_due(tx: &Tx, kind: Kind) -> Result<Option<Time>> {
    tx.one("SELECT min(due_at) FROM jobs WHERE kind = $1", &[&kind])
}

/// For a clock that has gone back. A job that was scheduled later than now waits as long as it was meant to, from now.
pub fn recover_from_clock(tx: &Tx) -> Result {
    let sql = "UPDATE jobs SET due_at = due_at - scheduled_at + $1, scheduled_at = $1 WHERE scheduled_at > $1";
    tx.execute(sql, &[&tx.now])?;
    // These work their own time out again, from times that may have been corrected.
    tx.execute("UPDATE jobs SET due_at = $2 WHERE kind = $1", &[&Kind::Idle, &tx.now])?;
    let longest_back_off = tx.now.plus(JOB_RETRY_MAX_SECONDS.duration());
    let one_lease = tx.now.plus(JOB_LEASE_SECONDS.duration());
    // A job is ready when its lease ends, so that must not be before it is due.
    let sql = "UPDATE jobs SET leased_until = CASE WHEN due_at > $2 THEN due_at ELSE $2 END WHERE leased_until > $1";
    tx.execute(sql, &[&longest_back_off, &one_lease])
}

/// The jobs of a kind that a worker could take by `time`, longest ready first.
pub fn ready(tx: &Tx, kind: Kind, time: Time, most: u64) -> Result<Vec<Job>> {
    let sql =
        format!("SELECT {COLUMNS} FROM jobs WHERE {READY} ORDER BY coalesce(leased_until, due_at), subject LIMIT $3");
    tx.rows(&sql, &[&kind, &time, &most])
}

/// The kinds of which a worker could take a job now.
pub fn ready_kinds(tx: &Tx) -> Result<Vec<Kind>> {
    let sql = "SELECT value FROM json_each($1) WHERE $2 >= (
        SELECT coalesce(leased_until, due_at) FROM jobs WHERE kind = value AND paused_by IS NULL ORDER BY 1 LIMIT 1
    )";
    let kinds = Kind::SHORT.iter().chain(&[Kind::Account, Kind::Call]).map(|kind| kind.as_str());
    tx.rows(sql, &[&Json(Vec::from_iter(kinds)), &tx.now])
}

/// Every job of a kind, leased or not.
pub fn all(tx: &Tx, kind: Kind) -> Result<Vec<Job>> {
    tx.rows(&format!("SELECT {COLUMNS} FROM jobs WHERE kind = $1 ORDER BY subject"), &[&kind])
}

/// Leases until `until` the due jobs whose subjects lie under `folder/`, whoever has their leases now.
pub fn take_all_under(tx: &Tx, kind: Kind, folder: &str, until: Time, most: u64) -> Result<Vec<Job>> {
    // `0` is the character after `/`.
    let sql = format!(
        "UPDATE jobs SET leased_until = $4 WHERE kind = $1 AND subject IN (
             SELECT subject FROM jobs WHERE kind = $1 AND subject > $2 || '/' AND subject < $2 || '0' AND due_at <= $3
             ORDER BY coalesce(leased_until, due_at) LIMIT $5 {}
         ) RETURNING {COLUMNS}",
        skip_locked(tx)
    );
    let mut taken: Vec<Job> = tx.rows(&sql, &[&kind, &folder, &tx.now, &until, &most])?;
    taken.sort_by_key(|job| job.due_at);
    Ok(taken)
}

/// The jobs under `folder/` that are ready, oldest first.
pub fn ready_under(tx: &Tx, kind: Kind, folder: &str, most: u64) -> Result<Vec<Job>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM jobs WHERE {READY} AND subject > $3 || '/' AND subject < $3 || '0' ORDER BY subject
         LIMIT $4"
    );
    tx.rows(&sql, &[&kind, &tx.now, &folder, &most])
}

pub fn first_detail_under(tx: &Tx, kind: Kind, folder: &str) -> Result<Option<String>> {
    let sql = "SELECT min(detail) FROM jobs WHERE kind = $1 AND subject > $2 || '/' AND subject < $2 || '0'";
    tx.one(sql, &[&kind, &folder])
}

pub fn remove_all_under(tx: &Tx, kind: Kind, folder: &str) -> Result {
    tx.execute("DELETE FROM jobs WHERE kind = $1 AND subject > $2 || '/' AND subject < $2 || '0'", &[&kind, &folder])
}

/// Ends a query for jobs to lease, so that it passes over those that another worker is leasing.
fn skip_locked(db: &Db) -> &'static str {
    db.choose(Dialects { sqlite: "", postgres: "FOR UPDATE SKIP LOCKED" })
}

/// Leases the job of a kind that has been ready longest.
pub fn take(store: &Store, kind: Kind) -> Result<Option<Job>> {
    take_if(store, kind, "TRUE")
}

/// The job that has been ready longest, among those with none of these details.
pub fn ready_except(tx: &Tx, kind: Kind, details: &[&String]) -> Result<Option<Job>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM jobs WHERE {READY} AND NOT (detail IN (SELECT value FROM json_each($3)))
         ORDER BY coalesce(leased_until, due_at), subject LIMIT 1"
    );
    tx.row(&sql, &[&kind, &tx.now, &Json(details)])
}

/// As [`take`], among those for which some SQL holds. An idle Node takes no write lock to learn that it has none.
pub fn take_if(store: &Store, kind: Kind, condition: &str) -> Result<Option<Job>> {
    let first = format!(
        "SELECT subject FROM jobs WHERE {READY} AND {condition} ORDER BY coalesce(leased_until, due_at), subject
         LIMIT 1"
    );
    if store.read(|tx| tx.row::<String>(&first, &[&kind, &tx.now]))?.is_none() {
        return Ok(None);
    }
    let sql = format!(
        "UPDATE jobs SET leased_until = $3, attempts = attempts + 1
         WHERE kind = $1 AND subject = ({first} {}) RETURNING {COLUMNS}",
        skip_locked(&store.db)
    );
    store.write_lazily(|tx| tx.row(&sql, &[&kind, &tx.now, &tx.now.plus(JOB_LEASE_SECONDS.duration())]))
}

/// Leases one job, if it is ready.
pub fn take_one(tx: &Tx, kind: Kind, subject: &str) -> Result<Option<Job>> {
    let sql = format!("UPDATE jobs SET leased_until = $4 WHERE {READY} AND subject = $3 RETURNING {COLUMNS}");
    tx.row(&sql, &[&kind, &tx.now, &subject, &tx.now.plus(JOB_LEASE_SECONDS.duration())])
}

/// A job that has failed more than once and is still not done.
pub fn failing(tx: &Tx, kind: Kind) -> Result<Option<Job>> {
    tx.row(&format!("SELECT {COLUMNS} FROM jobs WHERE kind = $1 AND attempts > 2 ORDER BY subject LIMIT 1"), &[&kind])
}
