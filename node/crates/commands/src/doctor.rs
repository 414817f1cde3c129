//! `doctor`: what is wrong with a Node. Opening it has proved its format and its key.

use crate::{
    breakers,
    caller::Caller,
    status::{NO_RELAY, has_relay, needs_a_relay},
};
use budgets::{
    ACCOUNT_OUTAGE_NOTICE_SECONDS, DOCTOR_INDEX_LAG_SECONDS, DOCTOR_QUICK_AUDIT_ENTRIES, DOCTOR_RECENT_SECONDS,
    DOCTOR_SENDING_SECONDS, JOB_RETRY_MAX_SECONDS, REPORT_MAX_FINDINGS_SHOWN, SEND_LEASE_SECONDS,
    SEND_RETRY_MAX_SECONDS,
};
use butler_ast::Severity;
use contract::{
    Relation, RunState, SendState,
    names::shell_word,
    response::{Diagnosis, Problem, parts},
};
use mailda_accounts::{health, misses, misses::Miss, record::Account};
use mailda_base::error::{Error, Result};
use mailda_cases::mail::arrivals;
use mailda_directory::{
    grants, mailboxes,
    settings::{Settings, TIME_ZONE},
    users,
};
use mailda_engine::runs;
use mailda_outbound::sends::Sealed;
use mailda_search::indexing;
use mailda_services::health::Health;
use mailda_store::{Paging, audit, clock::Reading, jobs, jobs::Kind, tallies};
use mailda_versions::{LIVE, checking, needs::Needs};
use std::collections::BTreeMap;

const NO_WORKER: &str = "Start `mailda serve`, or run `mailda work` from cron.";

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

pub(crate) fn diagnose(caller: &Caller, is_quick: bool) -> Result<Diagnosis> {
    let mut problems = Problems::default();
    check_store(caller, &mut problems)?;
    problems
        .unless_refused(audit::verify(caller, if is_quick { DOCTOR_QUICK_AUDIT_ENTRIES.value() } else { u64::MAX }))?;
    check_clock(caller, &mut problems)?;
    check_readers(caller, &mut problems)?;
    check_arrivals(caller, &mut problems)?;
    check_butlers(caller, &mut problems)?;
    check_promises(caller, &mut problems)?;
    check_runs(caller, &mut problems)?;
    check_sends(caller, &mut problems)?;
    Account::all(caller)?.iter().try_for_each(|account| check_account(caller, account, &mut problems))?;
    check_handovers(caller, &mut problems)?;
    check_services(caller, &mut problems)?;
    check_sorters(caller, &mut problems)?;
    check_index(caller, &mut problems)?;
    check_jobs(caller, &mut problems)?;
    let ok = problems.0.iter().all(|problem| problem.severity != Severity::Error);
    Ok(parts::Diagnosis { ok, findings: problems.0 }.into())
}

fn check_store(caller: &Caller, problems: &mut Problems) -> Result {
    for name in caller.missing_from_schema()? {
        problems.add(
            "E_SCHEMA_CHANGED",
            format!("`{name}` in the database is missing or altered"),
            "Restore a backup, and find out who else can write to it.",
        );
    }
    problems.unless_refused(caller.vault.verify_file(caller))?;
    if let Some(file) = caller.vault.file_open_to_others() {
        let file = file.display().to_string();
        let what = format!("other users of this machine have access to {file}, which is the key to all mail");
        let fix = format!(
            "`chmod 600 {}`. If anyone may have read it, `mailda vault rotate --reencrypt`.",
            shell_word(&file)
        );
        problems.add("W_KEY_FILE_EXPOSED", what, fix);
    }
    if let Err(error) = caller.check_writable() {
        problems.add("E_STORE_UNWRITABLE", format!("mail is being deferred: {error}"), error.into_refusal().fix);
    }

    if let Some(zone) = Settings::load(caller)?.text(TIME_ZONE).filter(|zone| jiff::tz::TimeZone::get(zone).is_err()) {
        problems.add(
            "E_TIME_ZONE_UNKNOWN",
            format!("this machine does not know {zone}, so Butlers see UTC"),
            "Install the `tzdata` package.",
        );
    }
    Ok(())
}

fn check_clock(caller: &Caller, problems: &mut Problems) -> Result {
    let reading = Reading::current(caller)?;
    let hours = reading.doubt().as_secs() / 3600;
    let fix = format!("Set the clock if it is wrong. If it is right, it is believed from {}.", reading.settles_at());
    if reading.is_behind() {
        let what = format!("the clock has gone back by {hours} hours, so work that was planned before that waits");
        problems.add("E_CLOCK_BEHIND", what, fix);
    } else if reading.needs_recovery(caller, Reading::stored(caller)?)? {
        let what = "the clock was wrong, and the times that were stored meanwhile are not yet corrected";
        problems.add("E_CLOCK_WAS_WRONG", what, NO_WORKER);
    } else if reading.is_ahead() && jobs::first_due(caller, Kind::Retention)?.is_some() {
        let what = format!(
            "the clock has jumped {hours} hours ahead, or no worker ran for that long, so retention does not count them"
        );
        problems.add("W_CLOCK_JUMPED", what, fix);
    }
    if let Some(at) = reading.recovered_at.filter(|at| at.plus(DOCTOR_RECENT_SECONDS.duration()) > caller.now) {
        let what = format!("the clock was wrong until {at}, and the times that were stored meanwhile are corrected");
        let fix = "Find out what set it. If it was ahead, waits may have ended and approvals lapsed early.";
        problems.add("W_CLOCK_CORRECTED", what, fix);
    }
    Ok(())
}

fn check_readers(caller: &Caller, problems: &mut Problems) -> Result {
    for mailbox in mailboxes::all(caller)? {
        let mut has_a_reader = false;
        for holder in grants::holders(caller, mailbox.id, Relation::ContentRead)? {
            has_a_reader = has_a_reader || users::find(caller, &holder.name)?.is_some_and(|user| !user.disabled);
        }
        if !has_a_reader {
            let what = format!("{} takes mail, and no user can read it", mailbox.address);
            problems.add("W_MAILBOX_UNREAD", what, grants::command("USER", Relation::ContentRead, &mailbox.address));
        }
    }
    Ok(())
}

/// A send's watchdog is due one lease after its attempt began. [`check_jobs`] reports one that is long overdue.
fn check_handovers(caller: &Caller, problems: &mut Problems) -> Result {
    let began_by = caller.now.minus(DOCTOR_SENDING_SECONDS.duration());
    let due_by = began_by.plus(SEND_LEASE_SECONDS.duration());
    for job in jobs::ready(caller, Kind::Watchdog, due_by, REPORT_MAX_FINDINGS_SHOWN.value())? {
        let what =
            format!("{} has been `sending` since {}", job.subject, job.due_at.minus(SEND_LEASE_SECONDS.duration()));
        let fix = format!(
            "The relay is slow, or the process that was sending it has died. Look in the relay's log. From {} a \
             worker marks it `unknown`, and you can then resend or cancel it.",
            job.due_at
        );
        problems.add("W_SEND_UNFINISHED", what, fix);
    }
    Ok(())
}

fn check_arrivals(caller: &Caller, problems: &mut Problems) -> Result {
    let (failed, waiting): (Vec<_>, Vec<_>) = arrivals::all(caller)?.into_iter().partition(|it| it.fault.is_some());
    for arrival in failed.into_iter().take(REPORT_MAX_FINDINGS_SHOWN.size()) {
        let mailbox = mailboxes::Mailbox::named(caller, arrival.mailbox_id.as_str())?.address;
        let what = format!(
            "{}, accepted for {mailbox} at {}, cannot be filed: {}",
            arrival.message_id,
            arrival.accepted_at,
            arrival.fault.unwrap_or_default()
        );
        let fix = "It is kept, and `mailda serve` or `mailda work` tries it again. Mend the cause, or report it.";
        problems.add("E_MAIL_NOT_FILED", what, fix);
    }
    let long_ago = caller.now.minus(JOB_RETRY_MAX_SECONDS.duration());
    if let Some(oldest) = waiting.first().filter(|oldest| oldest.accepted_at <= long_ago) {
        let what = format!("messages that have waited to be filed since {}: {}", oldest.accepted_at, waiting.len());
        problems.add("E_MAIL_WAITING", what, NO_WORKER);
    }
    Ok(())
}

fn check_butlers(caller: &Caller, problems: &mut Problems) -> Result {
    for butler in mailda_versions::all_butlers(caller)?.iter().filter(|butler| butler.live_version.is_some()) {
        let name = &butler.name;
        let live = mailda_versions::source(caller, butler, LIVE)?;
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

fn check_promises(caller: &Caller, problems: &mut Problems) -> Result {
    for name in mailda_proofs::keeping::broken(caller)? {
        let what = format!("the promise {name} does not hold, so its mailboxes' Butlers do nothing unattended");
        problems.add("E_PROMISE_BROKEN", what, "mailda promise list");
    }
    Ok(())
}

fn check_runs(caller: &Caller, problems: &mut Problems) -> Result {
    let since = caller.now.minus(DOCTOR_RECENT_SECONDS.duration());
    let paging = Paging::new(None, None)?;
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
    Ok(())
}

fn check_sends(caller: &Caller, problems: &mut Problems) -> Result {
    let counts = tallies::by_name::<SendState>(caller, "sends")?;
    if let Some(count) = counts.get(&SendState::Unknown) {
        let fix = "List them with `mailda send list --state unknown` and look in the relay's log. \
            Run `mailda send confirm` for those that left, and resend or cancel the rest.";
        problems.add("E_SEND_UNKNOWN", format!("sends that may or may not have left: {count}"), fix);
    }
    breakers::troubles(caller)?.into_iter().for_each(|it| problems.add(it.code, it.what, it.fix));
    let has_relay = has_relay(caller)?;
    let has_accounts = Account::any_can_send(caller)?;
    if !has_relay && (!has_accounts || needs_a_relay(caller, false)?) {
        problems.add(
            if needs_a_relay(caller, true)? { "E_NO_RELAY" } else { "W_NO_RELAY" },
            format!(
                "there is no relay, so nothing can be sent{}",
                if has_accounts { " from a mailbox that has no SMTP account" } else { "" }
            ),
            NO_RELAY,
        );
        return Ok(());
    }
    if let Some(fault) = Settings::load(caller)?.relay_fault().filter(|_| has_relay) {
        let fix =
            "Check the relay's URL and that it is running. Then `mailda send retry ID` tries a queued send at once.";
        problems.add(
            "E_RELAY_UNREACHABLE",
            format!("when it was last tried, the relay could not be used: {fault}"),
            fix,
        );
    }
    for (user, fault) in mailda_directory::users::with_refused_digests(caller)? {
        let what = format!("the relay refused the last digest for {user}: {fault}");
        problems.add("W_DIGEST_REFUSED", what, "Make the relay take mail from `notify_from` to that address.");
    }
    let long_ago = caller.now.minus(SEND_RETRY_MAX_SECONDS.duration());
    for job in jobs::ready(caller, Kind::Dispatch, caller.now.plus(SEND_RETRY_MAX_SECONDS.duration()), 1)? {
        if Sealed::find(caller, &job.subject)?.and_then(|send| send.first_attempt_at).is_some_and(|at| at <= long_ago) {
            let id = job.subject;
            problems.add("E_SEND_STUCK", format!("the relay keeps deferring {id}"), format!("mailda send show {id}"));
        }
    }
    Ok(())
}

fn check_account(caller: &Caller, account: &Account, problems: &mut Problems) -> Result {
    let Account { mailbox_id, address, setup, .. } = account;
    let outages = health::outages(caller, *mailbox_id)?;
    let checked_at = account.checked_at.unwrap_or(account.connected_at);
    if outages.is_empty() && checked_at.plus(ACCOUNT_OUTAGE_NOTICE_SECONDS.duration()) <= caller.now {
        problems.add(
            "E_ACCOUNT_NOT_FETCHED",
            format!("nothing has fetched the mail of {address} since {checked_at}"),
            NO_WORKER,
        );
    }
    for outage in outages {
        let retry_at = outage.retry_at;
        let fault = outage.into_fault();
        let advice = health::advice(&setup.0.imap.host, setup.0.oauth, &fault);
        let again = format!("mailda mailbox connect {}", shell_word(address));
        let anew = setup.0.oauth.map_or("`--password-stdin`".into(), |flow| format!("`--oauth {flow}`"));
        problems.add(
            if fault.is_refusal { "E_SIGN_IN_REFUSED" } else { "E_SERVER_UNUSABLE" },
            format!("for {address}, {fault}"),
            format!(
                "{advice} It is tried again from {retry_at}. `{again}` tries at once, and with {anew} signs in anew."
            ),
        );
    }
    if let Some(miss) = misses::newest_since(caller, *mailbox_id, caller.now.minus(DOCTOR_RECENT_SECONDS.duration()))? {
        let (count, Miss { role, arrived_at, reason, .. }) = (misses::count(caller, *mailbox_id)?, miss);
        let newest =
            format!("The newest came to the {} folder at {arrived_at}, and {}", role.as_str(), reason.in_words());
        problems.add(
            "W_MESSAGE_SKIPPED",
            format!("messages of {address} that are not filed: {count}. {newest}"),
            "Read it in a mail client.",
        );
    }
    if let Some(words) = jobs::first_detail_under(caller, Kind::SentCopy, mailbox_id.as_str())? {
        let what = format!("mail from {address} has left, and could not be put in its Sent folder: {words}");
        problems.add("W_SENT_COPY_REFUSED", what, "Check the account's quota, and that it has a Sent folder.");
    }
    Ok(())
}

fn check_services(caller: &Caller, problems: &mut Problems) -> Result {
    let since = caller.now.minus(DOCTOR_RECENT_SECONDS.duration());
    for Health { service, fault, tried_at, .. } in mailda_services::health::all(caller)? {
        let (kind, name) = service.split_once(':').unwrap_or_default();
        if let Some(code) = fault.filter(|_| tried_at >= since) {
            let fix = format!(
                "`mailda {kind} try {}` shows what it answers, and ends this warning if it works.",
                shell_word(name)
            );
            problems.add(
                "W_SERVICE_FAILING",
                format!("the last call to the {kind} {name}, at {tried_at}, failed: {code}"),
                fix,
            );
        }
    }
    Ok(())
}

fn check_index(caller: &Caller, problems: &mut Problems) -> Result {
    let oldest = indexing::oldest_waiting(caller)?;
    if let Some(at) = oldest.filter(|at| at.plus(DOCTOR_INDEX_LAG_SECONDS.duration()) < caller.now) {
        let fix = format!("It catches up by itself after an import or an upgrade. Otherwise: {NO_WORKER}");
        problems.add("W_INDEX_BEHIND", format!("search does not yet find all mail since {at}"), fix);
    }
    Ok(())
}

fn check_sorters(caller: &Caller, problems: &mut Problems) -> Result {
    for name in mailda_sorting::standing::contradicted(caller)? {
        let what = format!("the Sorter `{name}` only guesses, since people found it wrong more often than its bound");
        problems.add("W_SORTER_CONTRADICTED", what, format!("`mailda sorter show {name}` says what it needs."));
    }
    Ok(())
}

fn named(job: &jobs::Job) -> String {
    if job.subject.is_empty() { format!("the {} job", job.kind.as_str()) } else { job.subject.clone() }
}

fn check_jobs(caller: &Caller, problems: &mut Problems) -> Result {
    let long_ago = caller.now.minus(SEND_RETRY_MAX_SECONDS.duration());
    for kind in Kind::SHORT.iter().copied().chain([Kind::Call]) {
        let (code, needs_a_relay) = match kind {
            Kind::Call | Kind::Sort | Kind::Turns | Kind::Idle | Kind::Run => ("E_RUN_STUCK", false),
            Kind::Lesson | Kind::Train => ("W_SORTER_STUCK", false),
            Kind::Index => ("W_INDEX_STUCK", false),
            Kind::Retention | Kind::Scrub => ("E_ERASURE_STUCK", false),
            Kind::Dispatch | Kind::Watchdog | Kind::Scheduled => ("E_SEND_STUCK", true),
            // These follow from the same causes, and harm nobody by being late.
            Kind::Expiry | Kind::Breakers | Kind::Notice | Kind::Snooze | Kind::Task | Kind::Lapse => continue,
            Kind::Account | Kind::SentCopy | Kind::Customers | Kind::Sheets | Kind::Subscription => continue,
        };
        if let Some(job) = jobs::failing(caller, kind)? {
            let what = format!("work on {} has failed {} times", named(&job), job.attempts);
            problems.add(code, what, "The log of `mailda serve` or `mailda work` says why.");
        } else if let Some(job) = jobs::ready(caller, kind, long_ago, 1)?.pop()
            && (!needs_a_relay || has_relay(caller)?)
        {
            problems.add(code, format!("{} has been due since {}", named(&job), job.due_at), NO_WORKER);
        }
    }
    Ok(())
}
