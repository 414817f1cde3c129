//! Why the Butlers whose turn came made no run. An occasion has one row for all of them.

use super::queue::Round;
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use contract::response::{PassedOver, parts};
use mailda_base::{clock::Time, error::Result};
use mailda_rules::turns::Obstacle;
use mailda_store::{Json, Lookup, Select, Tx, stored};
use mailda_versions::{Listener, StoredAst};
use runtime_ids::CaseId;
use serde::{Deserialize, Serialize};
use std::{cmp::Reverse, collections::HashMap, sync::Arc};

/// A Butler that is being passed over.
pub(super) struct Passed {
    pub(super) listener: Arc<Listener>,
    pub(super) obstacle: Obstacle,
    /// Whether the event may have been its business.
    pub(super) is_a_miss: bool,
}

/// Why some Butlers made no run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Reason {
    why: String,
    is_a_miss: bool,
    butlers: Vec<String>,
}

stored! {
    #[derive(Clone, PartialEq)]
    struct Row {
        occasion: String,
        trigger: String = "trigger_event",
        at: Time,
        /// The id and the version of each Butler whose `when` was false. That is most of them, so the formula is not
        /// stored again.
        unmatched: Json<Vec<(String, u32)>>,
        reasons: Json<Vec<Reason>>,
    }
}

const SELECT: Select = Row::COLUMNS.of("passed_over");

fn rows_under(prefix: &str) -> Lookup<Row> {
    Lookup::new(format!("{SELECT} WHERE occasion >= $1 AND occasion < $1 || '~'"), &[&prefix])
}

fn row_of(tx: &Tx, occasion: &str) -> Result<Option<Row>> {
    Ok(tx.look_up(rows_under(occasion))?.into_iter().find(|row| row.occasion == occasion))
}

/// For an occasion that has just arisen.
pub(super) fn remember_none(tx: &Tx, occasion: &str) {
    tx.remember(rows_under(occasion), Vec::new());
}

/// The caller holds the mailbox's lock.
pub(super) fn record(tx: &Tx, round: &Round, passed: &[Passed]) -> Result {
    if passed.is_empty() {
        return Ok(());
    }
    let (mut unmatched, mut reasons) =
        row_of(tx, &round.id)?.map(|row| (row.unmatched.0, row.reasons.0)).unwrap_or_default();
    for Passed { listener, obstacle, is_a_miss } in passed {
        let butler = listener.butler.id.clone();
        if let Obstacle::WhenIsFalse(_) = obstacle {
            unmatched.push((butler, listener.version));
            continue;
        }
        let why = obstacle.to_string();
        match reasons.last_mut().filter(|last| last.why == why && last.is_a_miss == *is_a_miss) {
            Some(same) => same.butlers.push(butler),
            None => reasons.push(Reason { why, is_a_miss: *is_a_miss, butlers: vec![butler] }),
        }
    }
    tx.execute(
        "INSERT INTO passed_over (occasion, case_id, trigger_event, at, unmatched, reasons)
         VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (occasion) DO UPDATE SET unmatched = $5, reasons = $6",
        &[&round.id, &round.occasion.case, &round.occasion.trigger, &tx.now, &Json(unmatched), &Json(reasons)],
    )
}

/// The ids of the Butlers that were passed over on an occasion whose id starts with `prefix`.
pub(super) fn butlers(tx: &Tx, prefix: &str) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for row in tx.look_up(rows_under(prefix))? {
        ids.extend(row.unmatched.0.into_iter().map(|(id, _)| id));
        ids.extend(row.reasons.0.into_iter().flat_map(|reason| reason.butlers));
    }
    Ok(ids)
}

/// The names of the Butlers that were kept from the occasion, although it may have been their business.
pub(super) fn missed(tx: &Tx, occasion: &str) -> Result<Vec<String>> {
    let reasons = row_of(tx, occasion)?.into_iter().flat_map(|row| row.reasons.0);
    let ids = Vec::from_iter(reasons.filter(|reason| reason.is_a_miss).flat_map(|reason| reason.butlers));
    if ids.is_empty() {
        return Ok(ids);
    }
    tx.rows("SELECT name FROM butlers WHERE id IN (SELECT value FROM json_each($1))", &[&Json(ids)])
}

/// The Butlers that an occasion passed over because they were paused.
pub(super) struct Pauses {
    /// When it first passed over any Butler.
    pub(super) at: Time,
    /// Their ids.
    pub(super) butlers: Vec<String>,
}

pub(super) fn pauses(tx: &Tx, occasion: &str) -> Result<Option<Pauses>> {
    let why = Obstacle::Paused.to_string();
    Ok(row_of(tx, occasion)?.map(|row| {
        let paused = row.reasons.0.into_iter().filter(|reason| reason.why == why);
        Pauses { at: row.at, butlers: paused.flat_map(|reason| reason.butlers).collect() }
    }))
}

/// One Butler on one occasion.
struct Entry<'a> {
    row: &'a Row,
    id: &'a str,
    name: &'a str,
    why: Why<'a>,
}

enum Why<'a> {
    Unmatched { version: u32 },
    Other(&'a Reason),
}

/// The first so many Butlers of these rows, in the order of `key` and then of their names.
fn shown<K: Ord>(tx: &Tx, rows: &[Row], most: usize, key: impl Fn(&Entry) -> K) -> Result<Vec<PassedOver>> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let names: HashMap<String, String> = tx.rows("SELECT id, name FROM butlers", &[])?.into_iter().collect();
    let mut entries = Vec::new();
    for row in rows {
        let unmatched = row.unmatched.0.iter().map(|(id, version)| (id, Why::Unmatched { version: *version }));
        let others = row.reasons.0.iter().flat_map(|it| it.butlers.iter().map(move |id| (id, Why::Other(it))));
        entries
            .extend(unmatched.chain(others).filter_map(|(id, why)| Some(Entry { row, id, name: names.get(id)?, why })));
    }
    entries.sort_by_key(|entry| (key(entry), entry.name));
    let show = |Entry { row, id, name, why }| {
        let why = match why {
            Why::Unmatched { version } => Obstacle::WhenIsFalse(StoredAst::when_of(tx, id, version)?).to_string(),
            Why::Other(reason) => reason.why.clone(),
        };
        Ok(parts::PassedOver { butler: name.into(), trigger: row.trigger.clone(), at: row.at.to_string(), why }.into())
    };
    entries.into_iter().take(most).map(show).collect()
}

pub fn on_occasion(tx: &Tx, id: &str) -> Result<Vec<PassedOver>> {
    shown(tx, row_of(tx, id)?.as_slice(), usize::MAX, |_| ())
}

/// Those that should have started come first, and then the newest.
pub fn on_case(tx: &Tx, case: CaseId) -> Result<Vec<PassedOver>> {
    let rows = tx.rows(&format!("{SELECT} WHERE case_id = $1"), &[&case])?;
    let is_a_miss = |entry: &Entry| matches!(entry.why, Why::Other(reason) if reason.is_a_miss);
    shown(tx, &rows, REPORT_MAX_FINDINGS_SHOWN.size(), |entry| Reverse((is_a_miss(entry), entry.row.at)))
}

/// Newest first, and without what arriving mail did not start.
pub fn on_events_of_case(tx: &Tx, case: CaseId) -> Result<Vec<PassedOver>> {
    let rows = tx.rows(&format!("{SELECT} WHERE case_id = $1 AND trigger_event <> 'mail.received'"), &[&case])?;
    shown(tx, &rows, REPORT_MAX_FINDINGS_SHOWN.size(), |entry| Reverse(entry.row.at))
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM passed_over WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
