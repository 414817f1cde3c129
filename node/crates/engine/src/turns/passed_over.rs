//! Why a Butler whose turn came made no run.

use budgets::REPORT_MAX_FINDINGS_SHOWN;
use contract::response::{PassedOver, parts};
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Arguments, Tx};
use runtime_ids::CaseId;

pub(super) fn record(tx: &Tx, turn: &super::Turn, why: &str) -> Result {
    tx.execute(
        "INSERT INTO passed_over (occasion, butler_id, case_id, trigger_event, at, why) VALUES ($1, $2, $3, $4, $5, $6)",
        &[&turn.id, &turn.listener.butler.id, &turn.occasion.case, &turn.occasion.trigger, &tx.now, &why],
    )
}

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<PassedOver>> {
    let sql = format!(
        "SELECT b.name, o.trigger_event, o.at, o.why FROM passed_over o JOIN butlers b ON b.id = o.butler_id WHERE {filter}"
    );
    let told = |(butler, trigger, at, why): (_, _, Time, _)| {
        parts::PassedOver { butler, trigger, at: at.to_string(), why }.into()
    };
    Ok(tx.rows(&sql, arguments)?.into_iter().map(told).collect())
}

pub fn on_occasion(tx: &Tx, id: &str) -> Result<Vec<PassedOver>> {
    select(tx, "o.occasion = $1 ORDER BY b.name", &[&id])
}

/// Newest first. What arriving mail did not start is told with its message.
pub fn on_case(tx: &Tx, case: CaseId) -> Result<Vec<PassedOver>> {
    let filter = "o.case_id = $1 AND o.trigger_event <> 'mail.received' ORDER BY o.at DESC, b.name LIMIT $2";
    select(tx, filter, &[&case, &REPORT_MAX_FINDINGS_SHOWN.value()])
}
