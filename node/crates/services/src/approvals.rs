//! A run's request that a person vouch for some values, or let a call go.

use budgets::{APPROVAL_MAX_BYTES, APPROVAL_MAX_COMPARED, APPROVAL_SEND_EXPIRY_SECONDS};
use contract::{
    ApprovalState, Refusal, Relation,
    response::{Approval, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, conflict, forbidden},
};
use mailda_cases::{
    events::{By, Event, Kind},
    notes,
};
use mailda_directory::{
    Principal,
    grants::Relations,
    notices::{Audience, Notice},
};
use mailda_store::{
    Arguments, Columns, Json, Lock, Paging, Store, Tx,
    audit::Audited,
    jobs,
    jobs::Job,
    stored, wakes,
    wakes::{Answer, Parking},
};
use mailda_versions::frozen::teams;
use runtime_ids::{ApprovalId, CaseId, MailboxId, MessageId, RunId};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub title: String,
    pub values: BTreeMap<String, Value>,
}

stored! {
    pub struct Request {
        id: ApprovalId = "a.id",
        run_id: RunId = "a.run_id",
        step: u64 = "a.step",
        mailbox_id: MailboxId = "a.mailbox_id",
        case_id: CaseId = "r.case_id",
        message_id: Option<MessageId> = "r.message_id",
        butler: String = "b.name",
        is_optional: bool = "a.is_optional",
        is_for_a_call: bool = "a.is_for_a_call",
        team: Option<String> = "a.team",
        state: ApprovalState = "a.state",
        created_at: Time = "a.created_at",
        expires_at: Time = "a.expires_at",
        decided_by: Option<String> = "(SELECT email FROM users WHERE id = a.decided_by)",
        ciphertext: Vec<u8> = "a.ciphertext",
    }
}

const COLUMNS: Columns = Request::COLUMNS;

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Request>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM approval_requests a JOIN runs r ON r.id = a.run_id
         JOIN butlers b ON b.id = r.butler_id WHERE {filter}"
    );
    tx.rows(&sql, arguments)
}

/// Who may decide a request.
#[derive(Clone, Copy, PartialEq)]
pub enum Deciders<'a> {
    /// Holders of `approval.decide`.
    Approvers,
    /// Those of them who are in this team.
    Team(&'a str),
    /// Any member of the mailbox too, for a call that is in doubt.
    Members,
}

pub fn ask(
    tx: &Tx,
    by: By,
    case: CaseId,
    at: Parking,
    question: &Question,
    is_optional: bool,
    deciders: Deciders,
) -> Result<ApprovalId> {
    let json = serde_json::to_vec(question)?;
    if json.len() > APPROVAL_MAX_BYTES.size() {
        return Err(Refusal::over_budget(
            APPROVAL_MAX_BYTES,
            format!("the title and the values are {} bytes", json.len()),
            "Cut them with `truncate`.",
        )
        .into());
    }
    insert(tx, by, case, at, &json, is_optional, deciders)
}

/// Asks whether a call that is in doubt may go. The limit on a call's request bounds its size.
pub fn ask_about_call(
    tx: &Tx,
    by: By,
    case: CaseId,
    at: Parking,
    question: &Question,
    is_optional: bool,
) -> Result<ApprovalId> {
    insert(tx, by, case, at, &serde_json::to_vec(question)?, is_optional, Deciders::Members)
}

fn insert(
    tx: &Tx,
    by: By,
    case: CaseId,
    at: Parking,
    json: &[u8],
    is_optional: bool,
    deciders: Deciders,
) -> Result<ApprovalId> {
    let is_for_a_call = deciders == Deciders::Members;
    let team = if let Deciders::Team(team) = deciders { Some(team) } else { None };
    let members = team.map(|team| teams::members(tx, team)).transpose()?;
    let id = ApprovalId::mint();
    let expiry = tx.now.plus(APPROVAL_SEND_EXPIRY_SECONDS.duration());
    tx.execute(
        "INSERT INTO approval_requests (id, run_id, step, mailbox_id, is_optional, state, created_at, expires_at,
         ciphertext, is_for_a_call, team)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
        &[
            &id,
            &at.run,
            &at.step,
            &at.mailbox,
            &is_optional,
            &ApprovalState::Pending,
            &tx.now,
            &expiry,
            &tx.vault.encrypt(id.as_str(), json)?,
            &is_for_a_call,
            &team,
        ],
    )?;
    Job::new(jobs::Kind::Lapse, id.as_str(), Some(at.mailbox), expiry).schedule(tx)?;
    let deciders = if is_for_a_call { Relation::SendPropose } else { Relation::ApprovalDecide };
    let audience = members
        .as_ref()
        .map_or(Audience::Holders(at.mailbox, deciders), |it| Audience::Among(at.mailbox, deciders, it));
    Notice::Approval.give(tx, audience, id.as_str(), tx.now)?;
    Event::new(Kind::ApprovalAsked, by, Some(id.as_str())).record(tx, case).map(|()| id)
}

pub fn newest(
    tx: &Tx,
    mailboxes: &[MailboxId],
    states: &[ApprovalState],
    butler: Option<&str>,
    paging: &Paging,
) -> Result<Vec<Request>> {
    let filter = "a.mailbox_id IN (SELECT value FROM json_each($1)) AND a.state IN (SELECT value FROM json_each($2))
        AND b.name = coalesce($3, b.name) AND a.id < $4 ORDER BY a.id DESC LIMIT $5";
    select(tx, filter, &[&Json(mailboxes), &Json(states), &butler, &paging.below(), &paging.fetch()])
}

/// Oldest first.
pub fn of_case(tx: &Tx, case: CaseId) -> Result<Vec<Request>> {
    select(tx, "a.id IN (SELECT about_id FROM events WHERE case_id = $1) ORDER BY a.id", &[&case])
}

/// Oldest first. It reads the whole table, as only a sandbox may.
pub fn all(tx: &Tx, run: Option<RunId>, state: Option<ApprovalState>) -> Result<Vec<Request>> {
    select(tx, "a.run_id = coalesce($1, a.run_id) AND a.state = coalesce($2, a.state) ORDER BY a.id", &[&run, &state])
}

impl Request {
    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(select(tx, "a.id = $1", &[&id])?.pop())
    }

    /// Those who may release a run's sends may also let its calls go, if they may read what the calls hold.
    pub fn may_be_decided_with(&self, held: &Relations) -> bool {
        let is_a_member = held.allows(Relation::SendPropose) && held.allows(Relation::ContentRead);
        held.allows(Relation::ApprovalDecide) || (self.is_for_a_call && is_a_member)
    }

    pub fn require_in_its_team(&self, tx: &Tx, user: &str) -> Result {
        match &self.team {
            Some(team) if !teams::find(tx, team)?.unwrap_or_default().iter().any(|member| member == user) => {
                let what = format!("{user} is not in the team `{team}`");
                Err(forbidden("E_NOT_IN_TEAM", what, "The request is for that team.", "Ask one of its members."))
            }
            _ => Ok(()),
        }
    }

    pub fn question(&self, tx: &Tx) -> Result<Question> {
        Ok(serde_json::from_slice(&tx.vault.decrypt(self.id.as_str(), &self.ciphertext)?)?)
    }

    /// The pending and approved requests that ask the same, on its own case or among its Butler's newest.
    pub fn duplicates(&self, tx: &Tx) -> Result<Vec<Self>> {
        let own = self.question(tx)?;
        let states = [ApprovalState::Pending, ApprovalState::Approved];
        let paging = Paging::new(Some(APPROVAL_MAX_COMPARED.value() as u32), None)?;
        let mut others = of_case(tx, self.case_id)?;
        // With no values, only its case says what a request is about.
        if !own.values.is_empty() {
            let recent = newest(tx, &[self.mailbox_id], &states, Some(&self.butler), &paging)?;
            others.extend(recent.into_iter().filter(|other| other.case_id != self.case_id));
        }
        let mut duplicates = Vec::new();
        for other in others.into_iter().filter(|other| other.id != self.id && states.contains(&other.state)) {
            if other.question(tx)? == own {
                duplicates.push(other);
            }
        }
        Ok(duplicates)
    }

    pub fn shown(self, tx: &Tx) -> Result<Approval> {
        let Question { title, values } = self.question(tx)?;
        let Self { id, state, butler, run_id, case_id, decided_by, is_for_a_call, team, .. } = self;
        let created_at = self.created_at.to_string();
        let expires_at = self.expires_at.to_string();
        Ok(parts::Approval {
            id,
            state,
            title,
            values,
            is_for_a_call,
            team,
            butler,
            run_id,
            case_id,
            created_at,
            expires_at,
            decided_by,
        }
        .into())
    }

    /// The caller has checked that `user` may decide, and holds the lock.
    pub fn decide(&mut self, tx: &Tx, user: &Principal, approves: bool, reason: Option<&str>) -> Result {
        reason.map_or(Ok(()), notes::require_short)?;
        let obstacle = match self.state {
            ApprovalState::Pending if self.expires_at <= tx.now => Some("has expired".into()),
            ApprovalState::Pending => mailda_cases::fate(tx, self.case_id)?
                .filter(|_| approves)
                .map(|_| "is of a case that has been merged or routed".into()),
            state => Some(format!("is {state} already")),
        };
        if let Some(obstacle) = obstacle {
            return Err(conflict(
                "E_APPROVAL_STATE",
                format!("{} {obstacle}", self.id),
                "Its run goes no further by it.",
                "Nothing was changed.",
            ));
        }
        let (state, audited) = if approves {
            (ApprovalState::Approved, Audited::ApprovalGiven)
        } else {
            (ApprovalState::Denied, Audited::ApprovalDenied)
        };
        tx.audit(Some(&user.name), audited, self.id.as_str(), json!({"run": self.run_id}))?;
        self.end(tx, state, By::person(user), reason)
    }

    fn end(&mut self, tx: &Tx, state: ApprovalState, by: By, note: Option<&str>) -> Result {
        (self.state, self.decided_by) = (state, by.name().map(String::from));
        tx.execute(
            "UPDATE approval_requests SET state = $2, decided_by = $3 WHERE id = $1",
            &[&self.id, &state, &by.actor.map(|user| &user.id)],
        )?;
        jobs::remove(tx, jobs::Kind::Lapse, self.id.as_str())?;
        let reason = format!("approval_{state}");
        let declined = if self.is_optional { Answer::Declined { reason } } else { Answer::Stopped { reason } };
        let (kind, answer) = match state {
            ApprovalState::Approved => (Kind::ApprovalGiven, Answer::Approved { request: self.id.to_string() }),
            ApprovalState::Denied => (Kind::ApprovalDenied, declined),
            _ => (Kind::ApprovalLapsed, declined),
        };
        Event { note, ..Event::new(kind, by, Some(self.id.as_str())) }
            .record(tx, mailda_cases::Case::get(tx, self.case_id)?.id)?;
        wakes::resolve(tx, Parking { run: self.run_id, mailbox: self.mailbox_id, step: self.step }, answer, tx.now)
    }
}

/// Does a [`jobs::Kind::Lapse`] job.
pub fn lapse(store: &Store, job: &Job) -> Result {
    store.write_shared(|tx| {
        job.mailbox_id.map_or(Ok(()), |mailbox| tx.lock(Lock::Mailbox(mailbox)))?;
        match Request::find(tx, &job.subject)?.filter(|request| request.state == ApprovalState::Pending) {
            Some(mut request) => request.end(tx, ApprovalState::Expired, By::NODE, None),
            None => job.dismiss(tx),
        }
    })
}

pub fn erase(tx: &Tx, runs: &[RunId]) -> Result {
    let sql = "DELETE FROM approval_requests WHERE run_id IN (SELECT value FROM json_each($1)) RETURNING id";
    let requests: Vec<ApprovalId> = tx.rows(sql, &[&Json(runs)])?;
    mailda_store::jobs::remove_all(tx, &[mailda_store::jobs::Kind::Lapse], &requests)
}
