//! The one function that deletes filed mail. Each table's own module says what erasing does to it, and this gives the
//! order. It runs under [`mailda_store::Db::erasing`], in a write that excludes all others.

use crate::{family::Family, holds};
use mailda_base::error::Result;
use mailda_cases::{
    customers, events, fields, labels,
    mail::{messages, threads},
    tasks,
};
use mailda_engine::{runs, turns::passed_over};
use mailda_outbound::{drafts, saved_drafts, sends, unattended};
use mailda_store::{
    Tx,
    audit::Audited,
    jobs::{self, Kind},
};
use runtime_ids::{CaseId, DraftId, MessageId, RunId, SendId};
use serde_json::json;

/// Says whether it did. `actor` is `None` for a mailbox's retention.
pub(crate) fn erase_unless_held(tx: &Tx, family: &Family, actor: Option<&str>) -> Result<bool> {
    if !holds::on(tx, family)?.is_empty() {
        return Ok(false);
    }
    let found = Contents::of(tx, &family.members)?;
    let writers = messages::reply_addresses(tx, &found.messages)?;
    let requesters = mailda_cases::erasure::addresses(tx, found.cases)?;
    unattended::erase(tx, &writers)?;
    threads::erase(tx, found.cases)?;
    drop_jobs(tx, &found)?;
    runs::erase(tx, &found.runs)?;
    delete_mail(tx, &found)?;
    empty_cases(tx, found.cases)?;
    customers::erase_those_made_by_mail(tx, &[writers, requesters].concat())?;
    let action = if actor.is_some() { Audited::CaseErased } else { Audited::CaseExpired };
    let detail = json!({"cases": found.cases, "messages": found.messages.len(), "sends": found.sends.len()});
    tx.audit(actor, action, family.head.as_str(), detail)?;
    Ok(true)
}

/// The ids of all that goes with a family.
struct Contents<'a> {
    cases: &'a [CaseId],
    messages: Vec<MessageId>,
    runs: Vec<RunId>,
    sends: Vec<SendId>,
    drafts: Vec<DraftId>,
}

impl<'a> Contents<'a> {
    /// A message that was split off has left its runs on the old case, where they may have gone on to answer it.
    fn of(tx: &Tx, cases: &'a [CaseId]) -> Result<Self> {
        let messages = messages::ids_in_cases(tx, cases)?;
        let answering = runs::ids_answering(tx, &messages)?;
        let mut sends = sends::erasure::ids_in_cases(tx, cases)?;
        sends.extend(sends::erasure::ids_around_runs(tx, &answering)?);
        sends.sort();
        sends.dedup();
        let runs = [runs::ids_in_cases(tx, cases)?, answering].concat();
        let drafts = [sends::erasure::draft_ids(tx, &sends)?, drafts::ids_left_by_runs(tx, &runs)?].concat();
        Ok(Self { cases, messages, runs, sends, drafts })
    }
}

/// Notices and copies for a Sent folder hold only ids, and end by themselves when those name nothing.
fn drop_jobs(tx: &Tx, found: &Contents) -> Result {
    jobs::remove_all(tx, &[Kind::Idle, Kind::Snooze], found.cases)?;
    jobs::remove_all(tx, &[Kind::Turns], &found.messages)?;
    jobs::remove_all(tx, &[Kind::Expiry, Kind::Scheduled, Kind::Dispatch, Kind::Watchdog], &found.sends)?;
    found.cases.iter().try_for_each(|case| jobs::remove_mentioning(tx, Kind::Turns, case.as_str()))
}

fn delete_mail(tx: &Tx, found: &Contents) -> Result {
    mailda_search::indexing::erase(tx, found.cases, &found.sends)?;
    events::erase_for_sends(tx, &found.sends, found.cases)?;
    sends::erasure::erase(tx, &found.sends)?;
    drafts::erase(tx, &found.drafts)?;
    mailda_sorting::erase(tx, &found.messages)?;
    messages::erase(tx, &found.messages)
}

fn empty_cases(tx: &Tx, cases: &[CaseId]) -> Result {
    labels::erase(tx, cases)?;
    fields::erase(tx, cases)?;
    tasks::erase(tx, cases)?;
    mailda_cases::mentions::erase(tx, cases)?;
    saved_drafts::erase(tx, cases)?;
    mailda_cases::targets::erase(tx, cases)?;
    mailda_services::hooks::erase(tx, cases)?;
    passed_over::erase(tx, cases)?;
    events::erase(tx, cases)?;
    mailda_cases::erasure::erase(tx, cases)
}
