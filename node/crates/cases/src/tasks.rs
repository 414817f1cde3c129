//! Things to be done for a case.

use crate::{
    Case,
    events::{By, Event, Kind},
};
use budgets::{CASE_MAX_TASKS, TASK_MAX_TITLE_CHARS};
use contract::{
    Refusal, Relation,
    response::{self, Page, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_directory::{
    grants::{self, Relations},
    notices::{Audience, Notice},
    users,
};
use mailda_mime::address;
use mailda_store::{
    Arguments, Columns, Json, Paging, Store, Tx,
    jobs::{self, Job},
    stored,
};
use runtime_ids::{CaseId, MailboxId, TaskId};

stored! {
    pub struct Task {
        id: TaskId = "t.id",
        case_id: CaseId = "t.case_id",
        case_number: u64 = "c.number",
        mailbox_id: MailboxId = "t.mailbox_id",
        assignee: Option<String> = "u.email",
        due_at: Option<Time> = "t.due_at",
        is_done: bool = "t.is_done",
        title_ciphertext: Vec<u8> = "t.title_ciphertext",
    }
}

const COLUMNS: Columns = Task::COLUMNS;

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Task>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM tasks t JOIN cases c ON c.id = t.case_id LEFT JOIN users u ON u.id = t.assignee_id
         WHERE {filter}"
    );
    tx.rows(&sql, arguments)
}

impl Case {
    pub fn add_task(&self, tx: &Tx, by: By, title: &str, assignee: Option<&str>, due: Option<Time>) -> Result<TaskId> {
        let title = Vec::from_iter(title.split_whitespace()).join(" ");
        if title.is_empty() || title.chars().nth(TASK_MAX_TITLE_CHARS.size()).is_some() {
            let fix = format!("Give it a line within {TASK_MAX_TITLE_CHARS}, and say the rest in a note.");
            return Err(invalid("E_BAD_TITLE", "the task's title is empty or too long", "It is shown in a list.", fix));
        }
        let (count, member): (u64, Option<String>) = tx.one(
            "SELECT count(*), (
                SELECT u.id FROM users u JOIN grants g ON g.principal_id = u.id WHERE u.email = $2
                AND g.mailbox_id = $3 AND g.relation = $4
             ) FROM tasks WHERE case_id = $1",
            &[&self.id, &assignee.map(address::fold), &self.mailbox_id, &Relation::SendPropose],
        )?;
        if count >= CASE_MAX_TASKS.value() {
            return Err(
                Refusal::over_budget(CASE_MAX_TASKS, "the case would have more tasks", "Use another case.").into()
            );
        }
        if let (Some(named), None) = (assignee, &member) {
            return Err(grants::lacks(&butler_ast::wording::excerpt(named), Relation::SendPropose, &self.mailbox));
        }
        let id = TaskId::mint();
        tx.execute(
            "INSERT INTO tasks (id, case_id, mailbox_id, assignee_id, due_at, is_done, title_ciphertext)
             VALUES ($1, $2, $3, $4, $5, 0, $6)",
            &[&id, &self.id, &self.mailbox_id, &member, &due, &tx.vault.encrypt(id.as_str(), title.as_bytes())?],
        )?;
        due.map_or(Ok(()), |due| Job::new(jobs::Kind::Task, id.as_str(), None, due).schedule(tx))?;
        Event::new(Kind::TaskAdded, by, Some(id.as_str())).record(tx, self.id).map(|()| id)
    }

    /// Takes over another case's tasks. An assignee who does not work this mailbox loses theirs.
    pub fn inherit_tasks(&self, tx: &Tx, other: &Self) -> Result {
        tx.execute(
            "UPDATE tasks SET case_id = $1, mailbox_id = $2,
                assignee_id = (SELECT principal_id FROM grants WHERE mailbox_id = $2 AND principal_id = assignee_id
                AND relation = $4)
             WHERE case_id = $3",
            &[&self.id, &self.mailbox_id, &other.id, &Relation::SendPropose],
        )
    }
}

impl Task {
    pub fn find(tx: &Tx, id: &str) -> Result<Option<Self>> {
        Ok(select(tx, "t.id = $1", &[&id])?.pop())
    }

    /// The address of its assignee, or else of its case's holder. If they are away or have left, it is everyone's.
    pub fn owner(&self, tx: &Tx) -> Result<Option<String>> {
        let case = Case::get(tx, self.case_id)?;
        let named = self.assignee.as_deref().or(case.person_holding());
        let Some(user) = named.map_or(Ok(None), |name| users::find(tx, name))? else { return Ok(None) };
        let is_a_member = Relations::of(tx, user.id.as_str(), self.mailbox_id)?.allows(Relation::SendPropose);
        Ok((is_a_member && !user.away).then_some(user.email))
    }

    pub fn set_done(&mut self, tx: &Tx, by: By, is_done: bool) -> Result {
        if std::mem::replace(&mut self.is_done, is_done) == is_done {
            return Ok(());
        }
        tx.execute("UPDATE tasks SET is_done = $2 WHERE id = $1", &[&self.id, &is_done])?;
        Event::new(if is_done { Kind::TaskDone } else { Kind::TaskUndone }, by, Some(self.id.as_str()))
            .record(tx, self.case_id)
    }

    pub fn shown(self, tx: &Tx, may_read: bool) -> Result<response::Task> {
        let Self { id, case_id, case_number, assignee, due_at, is_done, title_ciphertext, .. } = self;
        let title = may_read.then(|| tx.vault.decrypt(id.as_str(), &title_ciphertext)).transpose()?;
        let title = title.map(|title| String::from_utf8_lossy(&title).into());
        let due_at = due_at.map(|due| due.to_string());
        Ok(parts::Task { id, case_id, case_number, title, assignee, due_at, done: is_done }.into())
    }
}

/// Does a [`jobs::Kind::Task`] job. Whose task it is may still change, so each member's digest asks that.
pub fn remind(store: &Store, job: &Job) -> Result {
    store.write_shared(|tx| {
        if let Some(task) = Task::find(tx, &job.subject)?.filter(|task| !task.is_done) {
            let members = Audience::Holders(task.mailbox_id, Relation::SendPropose);
            Notice::TaskDue.give(tx, members, task.id.as_str(), tx.now)?;
        }
        jobs::remove(tx, job.kind, &job.subject)
    })
}

pub fn of_case(tx: &Tx, case: CaseId) -> Result<Vec<Task>> {
    select(tx, "t.case_id = $1 ORDER BY t.id", &[&case])
}

pub struct Filter<'a> {
    pub mailboxes: &'a [MailboxId],
    pub case: Option<CaseId>,
    pub assignee: Option<&'a str>,
    pub with_done: bool,
}

impl Filter<'_> {
    /// `rest` picks one page in `order`, with the arguments from `$5` on.
    fn select(&self, tx: &Tx, rest: &str, order: &str, arguments: Arguments) -> Result<Vec<Task>> {
        let filter = format!(
            "t.id IN (
                SELECT id FROM tasks t {} WHERE mailbox_id IN (SELECT value FROM json_each($1)) AND is_done IN (0, $2)
                AND ($3 IS NULL OR assignee_id = $3) AND ($4 IS NULL OR case_id = $4) {rest}
            ) ORDER BY {order}",
            tx.index_hint("tasks_listed")
        );
        let own: Arguments = &[&Json(self.mailboxes), &self.with_done, &self.assignee, &self.case];
        select(tx, &filter, &[own, arguments].concat())
    }

    pub fn newest(&self, tx: &Tx, paging: &Paging) -> Result<Page<Task>> {
        let rest = "AND id < $5 ORDER BY id DESC LIMIT $6";
        Ok(paging.page(self.select(tx, rest, "t.id DESC", &[&paging.below(), &paging.fetch()])?, |task| task.id))
    }

    pub fn by_due(&self, tx: &Tx, paging: &Paging) -> Result<Page<Task>> {
        let order = "t.due_at IS NULL, t.due_at, t.id";
        let skipped = paging.number()?.unwrap_or(0);
        let tasks =
            self.select(tx, &format!("ORDER BY {order} LIMIT $5 OFFSET $6"), order, &[&paging.fetch(), &skipped])?;
        Ok(paging.page(tasks, |_| skipped.saturating_add(u64::from(paging.fetch()) - 1)))
    }
}

/// It stops counting at `most`.
pub fn count_open(tx: &Tx, mailboxes: &[MailboxId], most: u64) -> Result<u64> {
    let sql = "SELECT count(*) FROM (
        SELECT 1 FROM tasks WHERE is_done = 0 AND mailbox_id IN (SELECT value FROM json_each($1)) LIMIT $2
    ) counted";
    tx.one(sql, &[&Json(mailboxes), &most])
}

/// Gives `heir` the open tasks of `user` where they may work, and the rest to nobody. Says how many they got.
pub fn hand_over(tx: &Tx, user: &str, heir: Option<&str>) -> Result<u64> {
    let sql = "UPDATE tasks SET assignee_id = (SELECT principal_id FROM grants g
            WHERE g.mailbox_id = tasks.mailbox_id AND principal_id = $2 AND relation = $3)
        WHERE assignee_id = $1 AND is_done = 0 RETURNING assignee_id";
    let assignees: Vec<Option<String>> = tx.rows(sql, &[&user, &heir, &Relation::SendPropose])?;
    Ok(assignees.into_iter().flatten().count() as u64)
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM tasks WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
