//! Loads what the rules need in order to say whether a run is in doubt, and records what they say.

use crate::{calls::CALLING, runs, runs::Run};
use contract::RunState;
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{MERGED, SPLIT, agents};
use mailda_rules::{
    doubts::{self as rules, EarlierTurn},
    gates::Caution,
};
use mailda_store::{
    Lookup, Tx, clock,
    jobs::{Job, Kind},
};
use runtime_ids::{MailboxId, RunId};

/// Why the run's calls that change anything must wait for a person now.
pub(crate) fn of_run(tx: &Tx, run: &Run) -> Result<Option<Caution>> {
    let is_changed_by_agent = agents::has_changed(tx, run.case_id)?;
    let is_promise_broken = mailda_versions::standings::is_any_broken(tx, run.mailbox_id)?;
    Ok(rules::doubt(&rules::Run { recorded: run.doubt, is_changed_by_agent, is_promise_broken, ..Default::default() }))
}

pub(crate) fn as_earlier_turn(run: &Run) -> EarlierTurn {
    let is_at_work = run.state == RunState::Running || run.reason.as_deref() == Some(CALLING);
    let is_regrouped = run.state == RunState::Stopped && matches!(run.reason.as_deref(), Some(MERGED | SPLIT));
    EarlierTurn::Ran { state: run.state, is_interrupted: (run.paused && is_at_work) || is_regrouped }
}

/// For a run whose wait was to end at `due_at`.
pub(crate) fn note_end_of_wait(tx: &Tx, run: &Run, due_at: Time) -> Result {
    let is_due_by_a_jump = clock::jumped_past(tx, due_at)?.is_some();
    let doubt = rules::doubt(&rules::Run { recorded: run.doubt, is_due_by_a_jump, ..Default::default() });
    if doubt == run.doubt { Ok(()) } else { runs::set_doubt(tx, run.id, doubt) }
}

/// A run that goes wrong after a wait does so when later Butlers have started already.
pub(crate) fn note_end(tx: &Tx, id: RunId, state: RunState) -> Result {
    let earlier_turns = &[EarlierTurn::Ran { state, is_interrupted: false }];
    for later in runs::after_on_its_occasion(tx, id)? {
        let doubt = rules::doubt(&rules::Run { recorded: later.doubt, earlier_turns, ..Default::default() });
        runs::set_doubt(tx, later.id, doubt)?;
        runs::note_earlier_butler(tx, later.id, &Run::get(tx, id)?.butler.name)?;
    }
    Ok(())
}

/// For a copy of a Node, whose original may have gone on with each run and taken each turn that is still to come.
pub fn note_restore(tx: &Tx) -> Result {
    runs::set_doubt_of_unsettled(tx, rules::doubt(&rules::Run { is_restored: true, ..Default::default() }))?;
    tx.execute("DELETE FROM restored_turns", &[])?;
    let sql = "INSERT INTO restored_turns (subject, at)
        SELECT subject, CAST($1 AS BIGINT) FROM jobs WHERE kind IN ($2, $3)
        UNION SELECT id, CAST($1 AS BIGINT) FROM mailboxes";
    tx.execute(sql, &[&tx.now, &Kind::Turns, &Kind::Idle])
}

/// A copy fetches again whatever its original fetched after the backup. So the turns on a message that had reached
/// the provider by the time of the restore count as restored too.
pub fn note_fetch(tx: &Tx, mailbox: MailboxId, turns: &Job, arrived_at: Time) -> Result {
    let sql = "INSERT INTO restored_turns (subject, at)
        SELECT CAST($1 AS TEXT), at FROM restored_turns WHERE subject = $2 AND at >= $3";
    tx.execute(sql, &[&turns.subject, &mailbox, &arrived_at])
}

/// When the job that has this subject was restored from a backup, if it was.
pub(crate) fn restored_at(tx: &Tx, subject: &str) -> Result<Option<Time>> {
    Ok(tx.look_up(restore_of(subject))?.pop())
}

/// For a job that has just been made.
pub(crate) fn remember_no_restore(tx: &Tx, subject: &str) {
    tx.remember(restore_of(subject), Vec::new());
}

fn restore_of(subject: &str) -> Lookup<Time> {
    Lookup::new("SELECT at FROM restored_turns WHERE subject = $1", &[&subject])
}
