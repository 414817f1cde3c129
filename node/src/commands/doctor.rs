//! `status` and `doctor`: what a Node holds, and what is wrong with it. Opening it has proved its format and its key.

use super::caller::Caller;
use crate::{
    directory::{
        mailboxes,
        settings::{Settings, TIME_ZONE},
        shell_word,
    },
    engine::runs,
    error::{Error, Result},
    outbound::{breakers::Breakers, sends},
    store::{Paging, Stored, audit},
    versions::{self, LIVE, checking, needs::Needs},
};
use budgets::{DOCTOR_QUICK_AUDIT_ENTRIES, DOCTOR_RECENT_SECONDS, SEND_RETRY_MAX_SECONDS};
use butler_ast::Severity;
use contract::{
    RunState, SendState,
    response::{Diagnosis, Problem, Status, parts},
};
use std::collections::BTreeMap;

const NO_RELAY: &str = "Give `mailda serve` or `mailda work` a relay, with `--relay smtp://HOST:PORT` or MAILDA_RELAY.";
const NO_WORKER: &str = "Start `mailda serve`, or run `mailda work` from cron.";

fn tally<K: Stored + Ord>(caller: &Caller, counted: &str) -> Result<BTreeMap<K, u64>> {
    Ok(caller
        .rows::<(K, u64)>("SELECT name, count FROM tallies WHERE counted = ?1 AND count > 0", &[&counted])?
        .into_iter()
        .collect())
}

fn has_relay(caller: &Caller) -> Result<bool> {
    Ok(caller.node.can_send() || Settings::load(caller)?.has_relay())
}

pub(super) fn status(caller: &Caller) -> Result<Status> {
    let (messages, sends) = (tally::<String>(caller, "messages")?.values().sum(), tally(caller, "sends")?);
    let mut notes = Vec::new();
    if sends.contains_key(&SendState::Queued) && !has_relay(caller)? {
        notes.push(format!("Sends stay queued because there is no relay. {NO_RELAY}"));
    }
    notes.extend(
        Breakers::read(caller)?.holding(1).map(|breaker| format!("Sends wait until the window slides on: {breaker}.")),
    );
    Ok(parts::Status { messages, runs: tally(caller, "runs")?, sends, notes }.into())
}

#[derive(Default)]
struct Problems(Vec<Problem>);

impl Problems {
    /// As with findings, a code that starts with `W_` is a warning.
    fn add(&mut self, code: &str, what: impl Into<String>, fix: impl Into<String>) {
        let severity = if code.starts_with("W_") { Severity::Warning } else { Severity::Error };
        self.0.push(parts::Problem { code: code.into(), severity, what: what.into(), fix: fix.into() }.into());
    }

    fn unless_refused<T>(&mut self, checked: Result<T>) -> Result<Option<T>> {
        match checked {
            Err(Error::Refused(refusal)) => self.add(&refusal.code, refusal.what, refusal.fix),
            other => return other.map(Some),
        }
        Ok(None)
    }
}

pub(super) fn diagnose(caller: &Caller, is_quick: bool) -> Result<Diagnosis> {
    let mut problems = Problems::default();
    check_store(caller, &mut problems)?;
    problems
        .unless_refused(audit::verify(caller, if is_quick { DOCTOR_QUICK_AUDIT_ENTRIES.value() } else { u64::MAX }))?;
    check_butlers(caller, &mut problems)?;
    check_runs(caller, &mut problems)?;
    check_sends(caller, &mut problems)?;
    let ok = problems.0.iter().all(|problem| problem.severity != Severity::Error);
    Ok(parts::Diagnosis { ok, findings: problems.0 }.into())
}

fn check_store(caller: &Caller, problems: &mut Problems) -> Result {
    for name in caller.missing_from_schema()? {
        problems.add(
            "E_SCHEMA_CHANGED",
            format!("`{name}` in the database is missing or altered"),
            "Restore a backup, and find out who can write to the data folder.",
        );
    }
    problems.unless_refused(caller.vault.verify_file(caller))?;

    if let Some(zone) = Settings::load(caller)?.text(TIME_ZONE).filter(|zone| jiff::tz::TimeZone::get(zone).is_err()) {
        problems.add(
            "E_TIME_ZONE_UNKNOWN",
            format!("this machine does not know {zone}, so Butlers see UTC"),
            "Install the `tzdata` package.",
        );
    }
    Ok(())
}

fn check_butlers(caller: &Caller, problems: &mut Problems) -> Result {
    for butler in versions::all_butlers(caller)?.iter().filter(|butler| butler.live_version.is_some()) {
        let (name, live) = (&butler.name, versions::source(caller, butler, LIVE)?);
        if butler.paused {
            problems.add(
                "E_BUTLER_PAUSED",
                format!("{name} is paused"),
                format!("mailda butler resume {}", shell_word(name)),
            );
        }
        if let Some(checked) = problems.unless_refused(checking::recheck(butler, &live))? {
            for missing in Needs::of(checked).missing(caller, butler, live.version.published_by.as_deref())? {
                problems.add("E_BUTLER_NOT_RUNNABLE", format!("{name}: {}", missing.what), missing.fix);
            }
        }
    }
    Ok(())
}

fn check_runs(caller: &Caller, problems: &mut Problems) -> Result {
    let (since, paging) = (caller.now.minus(DOCTOR_RECENT_SECONDS.duration()), Paging::new(None, None)?);
    let mut newest = BTreeMap::new();
    for run in
        runs::newest(caller, &mailboxes::all_ids(caller)?, &[RunState::Refused, RunState::Failed], None, &paging)?
    {
        if run.created_at >= since {
            newest.entry((run.butler.name, run.state, run.reason.unwrap_or_default())).or_insert(run.id);
        }
    }
    for ((butler, state, reason), id) in newest {
        // A refusal is often a guard doing its job, as when automated mail gets no reply.
        let code = if state == RunState::Failed { "E_RUN_FAILED" } else { "W_RUN_REFUSED" };
        problems.add(
            code,
            format!("a recent run of {butler} ended {state}: {reason}"),
            format!("mailda run show {id}"),
        );
    }
    if let Some((id, due)) = runs::due(caller, caller.now.minus(SEND_RETRY_MAX_SECONDS.duration()))?.first() {
        problems.add("E_RUN_STUCK", format!("{id} has been due since {due}"), NO_WORKER);
    }
    Ok(())
}

fn check_sends(caller: &Caller, problems: &mut Problems) -> Result {
    let (counts, long_ago) =
        (tally::<SendState>(caller, "sends")?, caller.now.minus(SEND_RETRY_MAX_SECONDS.duration()));
    if let Some(count) = counts.get(&SendState::Unknown) {
        let fix = "List them with `mailda send list --state unknown` and look in the relay's log. Resend those that did not leave, and cancel the rest.";
        problems.add("E_SEND_UNKNOWN", format!("sends that may or may not have left: {count}"), fix);
    }
    if let Some(breaker) = Breakers::read(caller)?.holding(1) {
        problems.add(
            "E_BREAKER_OPEN",
            format!("no mail is leaving: {breaker}"),
            "Look for a loop or a bad list. If the traffic is real, raise the limit with `mailda config set`.",
        );
    }
    if !has_relay(caller)? {
        problems.add(
            if counts.contains_key(&SendState::Queued) { "E_NO_RELAY" } else { "W_NO_RELAY" },
            "there is no relay, so nothing can be sent",
            NO_RELAY,
        );
        return Ok(());
    }
    for state in [SendState::Queued, SendState::Sending] {
        let Some(send) = sends::longest_due(caller, state, caller.now.plus(SEND_RETRY_MAX_SECONDS.duration()))? else {
            continue;
        };
        if send.due_at.is_some_and(|due| due <= long_ago) {
            problems.add(
                "E_SEND_STUCK",
                format!("{} is {state}, and nothing is taking it further", send.id),
                NO_WORKER,
            );
        } else if send.first_attempt_at.is_some_and(|first| first <= long_ago) {
            problems.add(
                "E_SEND_STUCK",
                format!("the relay keeps deferring {}", send.id),
                format!("mailda send show {}", send.id),
            );
        }
    }
    Ok(())
}
