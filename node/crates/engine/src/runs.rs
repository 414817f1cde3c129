//! Runs, read back, and the changes of their state.

use crate::{calls::CALLING, journal, journal::Entry};
use butler_ast::v2::Event;
use contract::{
    RunState,
    response::{RunSummary, parts},
};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::mail::messages::Message;
use mailda_directory::{
    Principal,
    notices::{Audience, Notice},
};
use mailda_rules::gates::Caution;
use mailda_store::{
    Arguments, Json, Lookup, Paging, Select, Tx, jobs,
    jobs::{Job, Kind},
    stored,
};
use mailda_versions::Listener;
use runtime_ids::{CaseId, MailboxId, MessageId, RunId, VersionId};
use std::sync::LazyLock;

/// The reason of a run whose journal is gone.
pub(crate) const ERASED: &str = "erased";

/// The reason of a run that waits for a person to decide a request.
pub(crate) const APPROVAL_AWAITING: &str = "approval_awaiting";

stored! {
    #[derive(Clone, PartialEq)]
    pub struct Run {
        id: RunId = "r.id",
        message_id: Option<MessageId> = "r.message_id",
        case_id: CaseId = "r.case_id",
        mailbox_id: MailboxId = "r.mailbox_id",
        org_seq: u64 = "r.org_seq",
        state: RunState = "r.state",
        reason: Option<String> = "r.reason",
        created_at: Time = "r.created_at",
        butler: Principal = "b.id, b.name",
        paused: bool = "b.paused",
        version_id: VersionId = "v.id",
        version: u32 = "v.version",
        publisher: Principal = "u.id, u.email",
        /// Where a reply to its message goes.
        reply_address: Option<String> = "(SELECT coalesce(reply_address, return_path) FROM messages
            WHERE id = r.message_id)",
        /// `None` for `mailda/v1`.
        trigger: Option<String> = "CASE WHEN v.trigger_event IS NOT NULL
            THEN coalesce(r.trigger_event, v.trigger_event) END",
        has_handled: bool = "r.has_handled",
        /// What has been recorded of why its sends and its calls wait for a person.
        doubt: Option<Caution> = "r.doubt",
        /// The name of the first Butler that fell short before it, or before a run that led to it.
        earlier_butler: Option<String> = "r.earlier_butler",
    }
}

const SELECT: Select = Run::COLUMNS
    .of("runs r JOIN butlers b ON b.id = r.butler_id JOIN butler_versions v ON v.id = r.version_id
     JOIN users u ON u.id = v.published_by");

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Run>> {
    tx.rows(&format!("{SELECT} WHERE {filter}"), arguments)
}

impl Run {
    /// Why it can go no further, if its case has been merged or routed, or its message has been split off.
    pub(crate) fn fate(&self, tx: &Tx) -> Result<Option<String>> {
        if let Some(fate) = mailda_cases::fate(tx, self.case_id)? {
            return Ok(Some(fate));
        }
        let is_here = |id| Message::get(tx, id)?.is_in(tx, self.case_id);
        let has_its_message = tx.off_the_meter(|| self.message_id.map_or(Ok(true), is_here))?;
        Ok((!has_its_message).then(|| mailda_cases::SPLIT.into()))
    }

    pub fn get(tx: &Tx, id: RunId) -> Result<Self> {
        select(tx, "r.id = $1", &[&id])?.pop().ok_or_else(|| mailda_base::error::no_such("run", id))
    }

    pub fn trigger(&self) -> &str {
        self.trigger.as_deref().unwrap_or(Event::MailReceived.as_str())
    }

    pub fn into_summary(self) -> RunSummary {
        let trigger = self.trigger().into();
        let Self { id, state, reason, version, message_id, .. } = self;
        parts::RunSummary {
            id,
            state,
            reason,
            butler: self.butler.name,
            version,
            message_id,
            trigger,
            created_at: self.created_at.to_string(),
        }
        .into()
    }
}

/// The occasion and the message of the first run among those that led to this one, which may be itself.
pub(crate) fn start_of_chain(tx: &Tx, id: RunId) -> Result<(String, Option<MessageId>)> {
    let first = "SELECT coalesce(root_id, id) FROM runs WHERE id = $1";
    tx.one(&format!("SELECT occasion, message_id FROM runs WHERE id = ({first})"), &[&id])
}

/// Takes a running run to a wait or to its end, which finishes its job.
pub(crate) fn stop_running(tx: &Tx, id: RunId, state: RunState, reason: Option<&str>) -> Result {
    if state.went_wrong() {
        tracing::warn!(run = %id, %state, reason, "run ended");
        Notice::RunFailed.give(tx, Audience::Members(mailbox_of(tx, id)?), id.as_str(), tx.now)?;
        tx.off_the_meter(|| crate::doubts::note_end(tx, id, state))?;
    }
    tx.execute("UPDATE runs SET state = $2, reason = $3 WHERE id = $1 AND state = 'running'", &[&id, &state, &reason])?;
    jobs::remove(tx, Kind::Run, id.as_str())
}

/// Gives a waiting run something else to wait for.
pub(crate) fn wait_for(tx: &Tx, id: RunId, reason: &str) -> Result {
    tx.execute("UPDATE runs SET reason = $2 WHERE id = $1", &[&id, &reason])?;
    jobs::remove(tx, Kind::Run, id.as_str())
}

pub(crate) fn set_running(tx: &Tx, id: RunId) -> Result {
    tx.execute("UPDATE runs SET state = 'running', reason = NULL WHERE id = $1", &[&id])
}

/// Those that a message's arrival or another occasion started, in the order that they go.
pub fn of_occasion(tx: &Tx, occasion: &str) -> Result<Vec<Run>> {
    tx.look_up(started_by(occasion))
}

fn started_by(occasion: &str) -> Lookup<Run> {
    static SQL: LazyLock<String> =
        LazyLock::new(|| format!("{SELECT} WHERE r.occasion = $1 ORDER BY v.priority, b.name"));
    Lookup::new(&*SQL, &[&occasion])
}

/// For an occasion that has just arisen.
pub(crate) fn remember_none(tx: &Tx, occasion: &str) {
    tx.remember(started_by(occasion), Vec::new());
    tx.remember(butlers_with_runs(occasion), Vec::new());
}

pub fn occasion_of(tx: &Tx, id: RunId) -> Result<String> {
    tx.one("SELECT occasion FROM runs WHERE id = $1", &[&id])
}

/// A run of the case that is running or waits for a service, and whose Butler is not paused.
pub(crate) fn first_at_work(tx: &Tx, case: CaseId) -> Result<Option<Run>> {
    let filter = "r.id IN (SELECT id FROM runs WHERE case_id = $1) AND b.paused = 0
        AND (r.state = 'running' OR (r.state = 'waiting' AND r.reason = $2)) ORDER BY r.id LIMIT 1";
    Ok(select(tx, filter, &[&case, &crate::calls::CALLING])?.pop())
}

/// The runs of the Butlers that come after this run's on its occasion.
pub(crate) fn after_on_its_occasion(tx: &Tx, id: RunId) -> Result<Vec<Run>> {
    let filter = "r.occasion = (SELECT occasion FROM runs WHERE id = $1) ORDER BY v.priority, b.name";
    Ok(select(tx, filter, &[&id])?.into_iter().skip_while(|run| run.id != id).skip(1).collect())
}

pub(crate) fn set_doubt(tx: &Tx, id: RunId, doubt: Option<Caution>) -> Result {
    tx.execute("UPDATE runs SET doubt = $2 WHERE id = $1", &[&id, &doubt])
}

pub(crate) fn note_earlier_butler(tx: &Tx, id: RunId, name: &str) -> Result {
    tx.execute("UPDATE runs SET earlier_butler = coalesce(earlier_butler, $2) WHERE id = $1", &[&id, &name])
}

/// A run that seems to begin in the future would not see what people have done since it began.
pub fn recover_from_clock(tx: &Tx) -> Result {
    tx.execute("UPDATE runs SET created_at = $1 WHERE created_at > $1", &[&tx.now])
}

/// Of each run that can still go on, or that has a send at a gate.
pub(crate) fn set_doubt_of_unsettled(tx: &Tx, doubt: Option<Caution>) -> Result {
    let sql = "UPDATE runs SET doubt = $1 WHERE state NOT IN ('finished', 'stopped')
        OR id IN (SELECT run_id FROM sends WHERE state = 'awaiting')";
    tx.execute(sql, &[&doubt])
}

pub fn newest_of_case(tx: &Tx, case: CaseId, paging: &Paging) -> Result<Vec<Run>> {
    select(tx, "r.case_id = $1 ORDER BY r.id DESC LIMIT $2", &[&case, &paging.fetch()])
}

/// Oldest first.
pub fn of_case(tx: &Tx, case: CaseId) -> Result<Vec<Run>> {
    select(tx, "r.case_id = $1 ORDER BY r.id", &[&case])
}

/// The user whose act started it, or started the first of the runs that led to it.
pub fn starter(tx: &Tx, id: RunId) -> Result<Option<String>> {
    let root: RunId = tx.one("SELECT coalesce(root_id, id) FROM runs WHERE id = $1", &[&id])?;
    if !journal::has_step(tx, root, 0)? {
        return Ok(None);
    }
    let Entry::Started { event } = journal::entry(tx, root, 0)? else { return Ok(None) };
    let event = serde_json::to_value(event)?;
    Ok(event["actor"].as_str().filter(|actor| mailda_directory::names_a_user(actor)).map(String::from))
}

/// Keeps later Butlers from starting on its occasion.
pub(crate) fn set_handled(tx: &Tx, id: RunId) -> Result {
    tx.execute("UPDATE runs SET has_handled = 1 WHERE id = $1", &[&id])
}

/// The runs that led to an occasion.
#[derive(Default)]
pub(crate) struct Causes {
    pub(crate) butlers: Vec<String>,
    root: Option<RunId>,
    /// How many runs the first has led to.
    pub(crate) count: u64,
    /// What is recorded of the last.
    pub(crate) doubt: Option<Caution>,
    pub(crate) earlier_butler: Option<String>,
}

impl Causes {
    /// `run` may be the id of something else, which has none.
    pub(crate) fn of(tx: &Tx, run: Option<&str>) -> Result<Self> {
        let sql = "SELECT chain, butler_id, coalesce(root_id, id), (SELECT count(*) FROM runs
            WHERE root_id = coalesce(r.root_id, r.id)), doubt, earlier_butler
            FROM runs r WHERE id = $1";
        let found: Option<(Option<Json<Vec<String>>>, _, _, _, (_, _))> =
            run.map_or(Ok(None), |run| tx.row(sql, &[&run]))?;
        Ok(found.map_or_else(Self::default, |(chain, butler, root, count, (doubt, earlier_butler))| Self {
            butlers: chain.into_iter().flat_map(|chain| chain.0).chain([butler]).collect(),
            root: Some(root),
            count,
            doubt,
            earlier_butler,
        }))
    }
}

/// What the runs of one occasion have in common.
pub(crate) struct NewRun<'a> {
    pub(crate) occasion: &'a str,
    pub(crate) trigger: &'a str,
    pub(crate) mailbox: MailboxId,
    pub(crate) case: CaseId,
    pub(crate) message: Option<&'a Message>,
    pub(crate) causes: &'a Causes,
    pub(crate) doubt: Option<Caution>,
    pub(crate) earlier_butler: Option<&'a str>,
    /// The first row of the journal.
    pub(crate) started: &'a Entry,
}

impl NewRun<'_> {
    pub(crate) fn start(&self, tx: &Tx, listener: &Listener) -> Result<Run> {
        let run = Run {
            id: RunId::mint(),
            message_id: self.message.map(|message| message.id),
            case_id: self.case,
            mailbox_id: self.mailbox,
            org_seq: mailda_directory::org::newest_seq(tx)?,
            state: RunState::Running,
            reason: None,
            created_at: tx.now,
            butler: listener.butler.clone(),
            paused: listener.paused,
            version_id: listener.version_id,
            version: listener.version,
            publisher: listener.publisher.clone(),
            reply_address: self.message.map(|message| message.reply_address.clone()),
            trigger: listener.trigger.as_ref().map(|_| self.trigger.into()),
            has_handled: false,
            doubt: self.doubt,
            earlier_butler: self.earlier_butler.map(String::from),
        };
        tx.insert(
            "runs",
            &[
                ("id", &run.id),
                ("message_id", &run.message_id),
                ("version_id", &run.version_id),
                ("butler_id", &run.butler.id),
                ("mailbox_id", &run.mailbox_id),
                ("case_id", &run.case_id),
                ("org_seq", &run.org_seq),
                ("state", &run.state),
                ("created_at", &run.created_at),
                ("occasion", &self.occasion),
                ("trigger_event", &self.trigger),
                ("chain", &self.causes.root.map(|_| Json(&self.causes.butlers))),
                ("root_id", &self.causes.root),
                ("doubt", &run.doubt),
                ("earlier_butler", &run.earlier_butler),
            ],
        )?;
        journal::append(tx, run.id, 0, "", 0, self.started).map(|()| run)
    }
}

pub fn summaries(tx: &Tx, message: MessageId) -> Result<Vec<RunSummary>> {
    Ok(of_occasion(tx, message.as_str())?.into_iter().map(Run::into_summary).collect())
}

pub fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    states: &[RunState],
    butler: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Run>> {
    let filter = &format!(
        "r.id IN (
        SELECT id FROM runs {}
        WHERE mailbox_id IN (SELECT value FROM json_each($1)) AND state IN (SELECT value FROM json_each($2))
            AND butler_id IN (SELECT id FROM butlers WHERE id = coalesce($3, id)) AND id < $4 ORDER BY id DESC LIMIT $5
    ) ORDER BY r.id DESC",
        tx.index_hint("runs_listed")
    );
    select(tx, filter, &[&Json(mailboxes), &Json(states), &butler, &paging.below(), &paging.fetch()])
}

pub fn any_awaits_approval(tx: &Tx, case: CaseId) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM runs WHERE case_id = $1 AND reason = 'approval_awaiting')", &[&case])
}

fn mailbox_of(tx: &Tx, id: RunId) -> Result<MailboxId> {
    tx.off_the_meter(|| tx.one("SELECT mailbox_id FROM runs WHERE id = $1", &[&id]))
}

/// Locks the run's mailbox.
pub(crate) fn lock(tx: &Tx, id: RunId) -> Result {
    tx.lock(mailda_store::Lock::Mailbox(mailbox_of(tx, id)?))
}

/// The Butlers that have a run on an occasion whose id starts with `prefix`.
pub(crate) fn butlers_of_occasions(tx: &Tx, prefix: &str) -> Result<Vec<String>> {
    tx.look_up(butlers_with_runs(prefix))
}

fn butlers_with_runs(prefix: &str) -> Lookup<String> {
    Lookup::new("SELECT butler_id FROM runs WHERE occasion >= $1 AND occasion < $1 || '~'", &[&prefix])
}

pub fn ids_in_cases(tx: &Tx, cases: &[CaseId]) -> Result<Vec<RunId>> {
    tx.rows("SELECT id FROM runs WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}

/// The runs that these messages started, or that read one of them as their own.
pub fn ids_answering(tx: &Tx, messages: &[MessageId]) -> Result<Vec<RunId>> {
    let sql = "SELECT id FROM runs WHERE occasion IN (SELECT value FROM json_each($1))
        UNION SELECT id FROM runs WHERE message_id <> occasion AND message_id IN (SELECT value FROM json_each($1))";
    tx.rows(sql, &[&Json(messages)])
}

/// A page of the runs of these versions, in the order of their ids.
pub fn ids_of_versions(tx: &Tx, versions: &[VersionId], after: &str, most: u64) -> Result<Vec<RunId>> {
    let sql = "SELECT id FROM runs WHERE id > $2 AND version_id IN (SELECT value FROM json_each($1))
        ORDER BY id LIMIT $3";
    tx.rows(sql, &[&Json(versions), &after, &most])
}

/// Splitting and merging leave a run on its case. These are the cases that the messages of such runs are in now.
pub fn cases_of_moved_messages(tx: &Tx, cases: &[CaseId]) -> Result<Vec<CaseId>> {
    let sql = "SELECT DISTINCT m.case_id FROM runs r JOIN messages m ON m.id = r.message_id
        WHERE r.case_id IN (SELECT value FROM json_each($1)) AND m.case_id <> r.case_id";
    tx.rows(sql, &[&Json(cases)])
}

/// Ends runs and erases all that they hold. Each keeps its row, which reports count.
pub fn erase(tx: &Tx, runs: &[RunId]) -> Result {
    journal::erase(tx, runs)?;
    crate::calls::erase(tx, runs)?;
    mailda_services::approvals::erase(tx, runs)?;
    jobs::remove_all(tx, &[Kind::Run, Kind::Call, Kind::Sort], runs)?;
    jobs::resume_all(tx, runs)?;
    let sql = "UPDATE runs SET state = CASE state WHEN 'finished' THEN state ELSE 'stopped' END, reason = $2,
        message_id = NULL WHERE id IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(runs), &ERASED])
}

/// Whether it is running, is making a call, or has been woken. If not, it has ended or waits for a person or a time.
pub fn is_at_work(tx: &Tx, id: RunId) -> Result<bool> {
    let run = Run::get(tx, id)?;
    let is_woken = Job::find(tx, Kind::Run, id.as_str())?.is_some_and(|job| job.due_at <= tx.now);
    Ok(!run.paused && (is_woken || run.state == RunState::Running || run.reason.as_deref() == Some(CALLING)))
}
