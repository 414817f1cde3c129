//! Finishes an erasure: the runs of other cases that read its mail, the search index, and the files themselves.

use crate::{family::Family, holds};
use budgets::{ERASURE_BATCH_CASES, ERASURE_LONG_SCRUB_LEASE_SECONDS, ERASURE_REWRITE_MAX_BYTES, LIST_MAX_ITEMS};
use mailda_base::error::Result;
use mailda_cases::{erasure, mail::messages::Message};
use mailda_engine::{journal, runs};
use mailda_store::{
    Store, Tx, jobs,
    jobs::{Job, Kind},
};
use runtime_ids::{CaseId, ConversationId, MessageId, RunId, VersionId};
use serde_json::Value;

/// A lookup by one of these reads nothing but the run's own case.
const OWN_IDS: [&str; 5] =
    ["${event.case_id}", "${event.case.id}", "${event.conversation_id}", "${event.message_id}", "${event.mailbox_id}"];

/// Does a [`Kind::Scrub`] job. Only a small database is rewritten whole, since mail waits for that.
pub fn scrub(store: &Store, job: &Job) -> Result {
    if store.read(|tx| tx.size())? <= ERASURE_REWRITE_MAX_BYTES.value() {
        finish(store, true)?;
        return store.write_lazily(|tx| job.dismiss(tx));
    }
    // Under an ordinary lease, two workers would take it from each other for ever.
    let until = store.write_lazily(|tx| {
        let until = tx.now.plus(ERASURE_LONG_SCRUB_LEASE_SECONDS.duration());
        job.give_back(tx, until).map(|()| until)
    })?;
    let job = Job { leased_until: Some(until), ..job.clone() };
    let finished = finish(store, false);
    store.write_lazily(|tx| match finished {
        Ok(()) => job.dismiss(tx),
        Err(_) => job.give_back(tx, tx.now.plus(job.back_off())),
    })?;
    finished
}

/// Does the job that an erasure has just left, and says what remains to be done.
pub fn at_once(store: &Store) -> Vec<String> {
    let job = store.write(|tx| jobs::take_one(tx, Kind::Scrub, ""));
    let note = match job.and_then(|job| job.map(|job| scrub(store, &job)).transpose()) {
        Ok(Some(())) => return Vec::new(),
        Ok(None) if !store.read(|tx| Job::find(tx, Kind::Scrub, "")).is_ok_and(|job| job.is_some()) => {
            return Vec::new();
        }
        Ok(None) => "A worker is taking it out of the files.".into(),
        Err(error) => format!("It is not yet out of the files ({error}). `mailda serve` or `mailda work` tries again."),
    };
    vec![note]
}

pub fn finish(store: &Store, rewrites: bool) -> Result {
    erase_runs_that_read_it(store)?;
    let mut is_first = true;
    while store.write_lazily(|tx| tx.purge_index(std::mem::take(&mut is_first)))? {}

    store.db.scrub(rewrites)
}

fn erase_runs_that_read_it(store: &Store) -> Result {
    let versions = store.read(versions_reading_other_cases)?;
    let mut after = String::new();
    while !versions.is_empty() {
        let (runs, readers) = store.read(|tx| {
            let runs = runs::ids_of_versions(tx, &versions, &after, LIST_MAX_ITEMS.value())?;
            let reader = |run: &RunId| has_read_erased_mail(tx, *run).map(|has| has.then_some(*run)).transpose();
            runs.iter().filter_map(reader).collect::<Result<Vec<_>>>().map(|readers| (runs, readers))
        })?;
        for batch in readers.chunks(ERASURE_BATCH_CASES.size()) {
            store.write(|tx| batch.iter().try_for_each(|run| erase_run_unless_held(tx, *run)))?;
        }
        let Some(last) = runs.last() else { break };
        after = last.to_string();
    }
    Ok(())
}

fn erase_run_unless_held(tx: &Tx, run: RunId) -> Result {
    match Family::of(tx, runs::Run::get(tx, run)?.case_id)? {
        Some(family) if !holds::on(tx, &family)?.is_empty() => Ok(()),
        _ => runs::erase(tx, &[run]),
    }
}

/// Those with a lookup that could name another case.
fn versions_reading_other_cases(tx: &Tx) -> Result<Vec<VersionId>> {
    let mut found = Vec::new();
    mailda_versions::each_mentioning(tx, "lookup", |id, ast| {
        let roams = |node: &Value| {
            node["entity"] != "draft" && node["entityId"].as_str().is_some_and(|id| !OWN_IDS.contains(&id))
        };
        found.extend(ast["nodes"].as_array().is_none_or(|nodes| nodes.iter().any(roams)).then_some(id));
    })?;
    Ok(found)
}

fn has_read_erased_mail(tx: &Tx, run: RunId) -> Result<bool> {
    for id in journal::ids_read(tx, run)? {
        let is_erased = if id.parse::<MessageId>().is_ok() {
            Message::find(tx, &id)?.is_none()
        } else if let Ok(case) = id.parse::<CaseId>() {
            erasure::is_erased(tx, case)?
        } else {
            id.parse::<ConversationId>().is_ok() && erasure::is_conversation_erased(tx, &id)?
        };
        if is_erased {
            return Ok(true);
        }
    }
    Ok(false)
}
