//! Lists of cases. Each starts from the narrowest index that it has.

use super::{Case, SELECT};
use budgets::LIST_FEW_CASES;
use contract::{CaseOrder, CaseState, Folder, WaitingOn, response::Page};
use mailda_base::error::{Result, invalid};
use mailda_store::{Json, Paging, Stored, Tx, tallies};
use runtime_ids::MailboxId;

/// In a cursor, the due time of a case that has none.
const NEVER: i64 = i64::MAX;

/// An order in which an index gives cases. A list by due time is `Due` and then `NotDue`.
#[derive(Clone, Copy)]
enum Walk {
    Created,
    Activity,
    Due,
    NotDue,
}

impl Walk {
    /// SQL for the cases after the cursor, which is the time `$8` and the id `$7`.
    fn condition(self) -> &'static str {
        match self {
            Self::Created => "c.id < $7 AND $8 = 0",
            Self::Activity => "(c.active_at, c.id) < ($8, $7)",
            Self::Due => "c.due_at IS NOT NULL AND (c.due_at, c.id) > ($8, $7)",
            Self::NotDue => "c.due_at IS NULL AND c.id < $7 AND $8 = 0",
        }
    }

    fn sorted(self) -> &'static str {
        match self {
            Self::Created | Self::NotDue => "ORDER BY c.id DESC",
            Self::Activity => "ORDER BY c.active_at DESC, c.id DESC",
            Self::Due => "ORDER BY c.due_at, c.id",
        }
    }
}

#[derive(Clone)]
pub struct Filter {
    pub mailboxes: Vec<MailboxId>,
    pub folder: Folder,
    pub states: Vec<CaseState>,
    pub waiting_on: Option<WaitingOn>,
    pub assignee_id: Option<String>,
    pub label: Option<String>,
    pub is_snoozed: bool,
}

impl Filter {
    /// SQL that gives `cases c`, and starts its conditions.
    fn source(&self, tx: &Tx, order: Walk) -> Result<String> {
        let cases = |index, filter| format!("cases c {} WHERE {filter}", tx.index_hint(index));
        let held = || cases("cases_held", "c.snoozed_until IS NULL AND c.assignee_id = $5");
        Ok(match order {
            _ if self.is_snoozed => cases("cases_snoozed", "c.snoozed_until IS NOT NULL"),
            _ if self.has_few_labelled(tx)? => "case_labels l CROSS JOIN cases c
                WHERE c.id = l.case_id AND c.snoozed_until IS NULL
                AND l.mailbox_id IN (SELECT value FROM json_each($1)) AND l.name = $6"
                .into(),
            Walk::Created | Walk::NotDue if self.assignee_id.is_some() => held(),
            Walk::Created | Walk::NotDue => cases("cases_listed", "c.snoozed_until IS NULL"),
            _ if self.has_few_held(tx)? => held(),
            Walk::Due => cases("cases_due", "c.snoozed_until IS NULL"),
            _ => cases("cases_active", "c.snoozed_until IS NULL"),
        })
    }

    fn has_few_labelled(&self, tx: &Tx) -> Result<bool> {
        let sql = "SELECT count(*) < $3 FROM (
            SELECT 1 FROM case_labels WHERE mailbox_id IN (SELECT value FROM json_each($1)) AND name = $2 LIMIT $3
        ) labelled";
        Ok(self.label.is_some() && tx.one(sql, &[&Json(&self.mailboxes), &self.label, &LIST_FEW_CASES.value()])?)
    }

    fn has_few_held(&self, tx: &Tx) -> Result<bool> {
        let Some(holder) = &self.assignee_id else { return Ok(false) };
        Ok(tallies::total(tx, "cases_held", holder)? < LIST_FEW_CASES.value())
    }

    /// Runs `around`, in which `{}` stands for SQL that gives the first so many ids after a cursor.
    fn select<T: Stored>(
        mut self,
        tx: &Tx,
        order: Walk,
        around: &str,
        sorted: &str,
        (time, id): (i64, &str),
        most: u32,
    ) -> Result<Vec<T>> {
        self.states.retain(|state| match state {
            _ if self.assignee_id.is_some() => *state == CaseState::Claimed,
            CaseState::Closed => self.waiting_on.is_none(),
            _ => true,
        });
        let sides = self.waiting_on.as_ref().map_or(WaitingOn::ALL, std::slice::from_ref);
        let before = order.condition();
        let ids = format!(
            "SELECT c.id FROM {} AND c.mailbox_id IN (SELECT value FROM json_each($1)) AND c.folder = $2
                AND c.state IN (SELECT value FROM json_each($3)) AND c.waiting_on IN (SELECT value FROM json_each($4))
                AND ($5 IS NULL OR c.assignee_id = $5) AND c.merged_into_id IS NULL AND {before}
                AND ($6 IS NULL OR EXISTS (SELECT 1 FROM case_labels WHERE case_id = c.id AND name = $6))
             {sorted} LIMIT $9",
            self.source(tx, order)?
        );
        let Self { mailboxes, folder, states, assignee_id, label, .. } = &self;
        tx.rows(
            &around.replace("{}", &ids),
            &[&Json(mailboxes), folder, &Json(states), &Json(sides), assignee_id, label, &id, &time, &most],
        )
    }

    pub fn page(self, tx: &Tx, order: CaseOrder, paging: &Paging) -> Result<Page<Case>> {
        let walk = |walk: Walk, cursor| {
            let around = format!("{SELECT} WHERE c.id IN ({{}}) {}", walk.sorted());
            self.clone().select::<Case>(tx, walk, &around, walk.sorted(), cursor, paging.fetch())
        };
        let cases = match order {
            CaseOrder::Created => walk(Walk::Created, (0, paging.below()))?,
            CaseOrder::Due => match time_cursor(paging)?.unwrap_or((0, "")) {
                (NEVER, id) => walk(Walk::NotDue, (0, id))?,
                cursor => {
                    let mut due = walk(Walk::Due, cursor)?;
                    if due.len() < paging.fetch() as usize {
                        due.extend(walk(Walk::NotDue, (0, "~"))?);
                    }
                    due
                }
            },
            _ => walk(Walk::Activity, time_cursor(paging)?.unwrap_or((i64::MAX, "")))?,
        };
        Ok(paging.page(cases, |case: &Case| match order {
            CaseOrder::Created => case.id.to_string(),
            CaseOrder::Due => format!("{}.{}", case.due_at.map_or(NEVER, |due| due.0), case.id),
            _ => format!("{}.{}", case.active_at.0, case.id),
        }))
    }

    /// It stops at `most`.
    pub fn count(self, tx: &Tx, most: u32) -> Result<u64> {
        Ok(self
            .select::<u64>(tx, Walk::Activity, "SELECT count(*) FROM ({}) counted", "", (i64::MAX, ""), most)?
            .iter()
            .sum())
    }
}

/// The time and the id of the last case of the page before.
pub(crate) fn time_cursor(paging: &Paging) -> Result<Option<(i64, &str)>> {
    if paging.is_first() {
        return Ok(None);
    }
    paging.below().split_once('.').and_then(|(time, id)| Some((time.parse().ok()?, id))).map(Some).ok_or_else(|| {
        invalid(
            "E_BAD_REQUEST",
            "`after` is not a cursor of this list",
            "Each order has its own.",
            "Give the `next` of the page before.",
        )
    })
}

/// The id after which the newest `count` cases of these mailboxes come, or `""` if there are no more than that.
pub fn id_before_newest(tx: &Tx, mailboxes: &[MailboxId], count: u64) -> Result<String> {
    let sql = "SELECT id FROM cases WHERE mailbox_id || '' IN (SELECT value FROM json_each($1))
        ORDER BY id DESC LIMIT 1 OFFSET $2";
    Ok(tx.row(sql, &[&Json(mailboxes), &count])?.unwrap_or_default())
}

/// Oldest first.
pub fn ids_after(tx: &Tx, mailboxes: &[MailboxId], after: &str, most: u64) -> Result<Vec<runtime_ids::CaseId>> {
    // The `|| ''` keeps SQLite on the order of the ids.
    let sql = "SELECT id FROM cases WHERE mailbox_id || '' IN (SELECT value FROM json_each($1)) AND id > $2
        ORDER BY id LIMIT $3";
    tx.rows(sql, &[&Json(mailboxes), &after, &most])
}
