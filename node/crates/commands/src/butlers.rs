//! Handlers for Butlers and their versions.

use crate::caller::Caller;
use budgets::{BACKTEST_DEFAULT_MESSAGES, BACKTEST_MAX_MESSAGES, REPORT_MAX_DIFF_MILLISECONDS};
use butler_ast::{Format, wording::quote};
use contract::{Refusal, RefusalKind, Relation, names::shell_word, request::*, response::*};
use mailda_base::error::{Result, conflict, no_such};
use mailda_directory::{grants, mailboxes::Mailbox};
use mailda_simulation::backtest::ComparedVersions;
use mailda_store::Paging;
use mailda_versions::{
    DRAFT, LIVE, Source, checking,
    checking::{Candidate, Checked},
    needs::Needs,
    publishing,
};
use similar::TextDiff;

pub(crate) fn check_source(_: &Caller, request: &ButlerDraft) -> Result<Checked> {
    Checked::new(&request.source, request.source_format.unwrap_or(Format::Yaml))
}

pub(crate) fn draft(caller: &Caller, _: &ButlerDraft, checked: &Checked) -> Result<Option<Drafted>> {
    publishing::draft(caller, &caller.user, checked, caller.is_an_agent()).map(Some)
}

pub(crate) fn discard(caller: &Caller, request: ButlerDiscard) -> Result<ButlerSummary> {
    let mut butler = mailda_versions::butler(caller, &request.name)?;
    publishing::discard(caller, &caller.user, &butler, request.digest.as_deref())?;
    butler.has_draft = false;
    Ok(butler)
}

/// With no draft, `--grant` is about the live version.
pub(crate) fn check_draft(caller: &Caller, request: &ButlerPublish) -> Result<Candidate> {
    let only_grants = request.grant && !mailda_versions::butler(caller, &request.name)?.has_draft;
    Candidate::read(caller, &request.name, if only_grants { LIVE } else { DRAFT })
}

pub(crate) fn publish(caller: &Caller, request: &ButlerPublish, draft: &Candidate) -> Result<Option<Published>> {
    let publish = || publishing::publish(caller, &caller.user, draft, request.grant, request.digest.as_deref());
    draft.is_current(caller)?.then(|| with_rating_page(caller, &request.name, publish()?)).transpose()
}

fn with_rating_page(caller: &Caller, name: &str, published: Published) -> Result<Published> {
    let name = mailda_versions::butler(caller, name)?.name;
    mailda_documents::require_rating_page(caller, [(contract::DocumentKind::Butler, name)]).map(|()| published)
}

pub(crate) fn check_old(caller: &Caller, request: &ButlerRollback) -> Result<Candidate> {
    Candidate::read(caller, &request.name, &request.version.to_string())
}

pub(crate) fn rollback(caller: &Caller, request: &ButlerRollback, old: &Candidate) -> Result<Option<Published>> {
    let roll_back = || with_rating_page(caller, &request.name, publishing::rollback(caller, &caller.user, old)?);
    old.is_current(caller)?.then(roll_back).transpose()
}

pub(crate) fn check_live(caller: &Caller, request: &ButlerAdopt) -> Result<Candidate> {
    Candidate::read(caller, &request.name, LIVE)
}

pub(crate) fn adopt(caller: &Caller, _: &ButlerAdopt, live: &Candidate) -> Result<Option<Published>> {
    live.is_current(caller)?.then(|| publishing::adopt(caller, &caller.user, live)).transpose()
}

pub(crate) fn set_paused(caller: &Caller, name: &str, paused: bool) -> Result<ButlerSummary> {
    let butler = mailda_versions::butler(caller, name)?;
    // One that is paused as well has runs to finish.
    if butler.retired && !butler.paused && !paused {
        let last = mailda_versions::newest_published(caller, &butler)?;
        return Err(conflict(
            "E_BUTLER_RETIRED",
            format!("{} is retired, and not paused", quote(name)),
            "It has no live version, so resuming it would start nothing.",
            format!("`mailda butler rollback {} {last}` makes its last version live again.", shell_word(name)),
        ));
    }
    mailda_engine::set_paused(caller, Some(&caller.user.email), &butler, paused)?;
    mailda_versions::butler(caller, name)
}

pub(crate) fn list(caller: &Caller, request: ButlerList) -> Result<Page<ButlerSummary>> {
    let scope = (!caller.user.admin).then(|| caller.scope(Relation::ALL, None)).transpose()?;
    mailda_versions::list(caller, scope.as_deref(), &Paging::new(request.limit, request.after)?)
}

/// Whoever works a mailbox may read the Butlers that act on its mail.
fn readable(caller: &Caller, name: &str) -> Result<ButlerSummary> {
    let butler = mailda_versions::butler(caller, name)?;
    let mut works_there = false;
    for address in &butler.mailboxes {
        works_there |= !caller.relations(Mailbox::named(caller, address)?.id)?.is_empty();
    }
    if caller.user.admin || works_there { Ok(butler) } else { Err(no_such("Butler", name)) }
}

pub(crate) fn show(caller: &Caller, request: ButlerShow) -> Result<ButlerDetail> {
    let butler = readable(caller, &request.name)?;
    let is_only_a_draft = butler.has_draft && butler.live_version.is_none();
    let usual = if is_only_a_draft { DRAFT.into() } else { mailda_versions::newest_published(caller, &butler)? };
    let source = mailda_versions::source(caller, &butler, &request.version.unwrap_or(usual))?;
    let report = mailda_language::check(&source.text, source.format()).in_a_desk();
    let cost = report.butler().map(|checked| checked.bill());
    let findings = report.findings().to_vec();
    let missing = report
        .butler()
        .map(|checked| Needs::of(checked.clone()).missing(caller, &butler, source.version.published_by.as_deref()));
    let missing = missing.transpose()?.unwrap_or_default();
    Ok(parts::ButlerDetail { butler, shown: source.version, source: source.text, cost, findings, missing }.into())
}

pub(crate) fn history(caller: &Caller, request: ButlerHistory) -> Result<Page<Version>> {
    Paging::new(request.limit, request.after)?
        .slice(mailda_versions::history(caller, readable(caller, &request.name)?.id)?)
}

pub(crate) fn diff(caller: &Caller, request: ButlerDiff) -> Result<Diff> {
    let butler = readable(caller, &request.name)?;
    let usual = if butler.has_draft { DRAFT.into() } else { mailda_versions::newest_published(caller, &butler)? };
    let to = mailda_versions::source(caller, &butler, &request.to.unwrap_or(usual))?;
    // A first version has nothing before it, and is compared with itself.
    let before = to
        .version
        .version
        .map(|number| number.max(2) - 1)
        .or(butler.live_version)
        .map_or(DRAFT.into(), |number| number.to_string());
    let from = mailda_versions::source(caller, &butler, &request.from.unwrap_or(before))?;
    let label = |source: &Source| source.version.version.map_or(DRAFT.into(), |number| format!("version {number}"));
    let lines = TextDiff::configure().timeout(REPORT_MAX_DIFF_MILLISECONDS.duration()).diff_lines(&from.text, &to.text);
    let diff = lines.unified_diff().header(&label(&from), &label(&to)).to_string();
    let program_changed = from.ast_json != to.ast_json;
    let text_changed = (&from.text, from.format()) != (&to.text, to.format());
    Ok(parts::Diff { from: from.version, to: to.version, program_changed, text_changed, diff }.into())
}

pub(crate) fn backtest(caller: &Caller, request: ButlerBacktest) -> Result<Backtest> {
    let butler = mailda_versions::butler(caller, &request.name)?;
    let draft = mailda_versions::source(caller, &butler, DRAFT)?;
    checking::recheck(&butler, &draft)?;
    run_backtest(caller, &ComparedVersions::of_butler(caller, &butler, &draft)?, None, request.limit, request.live)
}

pub(crate) fn backtest_desk(caller: &Caller, request: DeskBacktest) -> Result<Backtest> {
    run_backtest(
        caller,
        &ComparedVersions::of_desk(caller, &request.documents)?,
        request.mailbox.as_deref(),
        request.limit,
        request.live,
    )
}

fn run_backtest(
    caller: &Caller,
    rivals: &ComparedVersions,
    mailbox: Option<&str>,
    limit: Option<u32>,
    is_live: bool,
) -> Result<Backtest> {
    if let Some(scope) = caller.token_scope.filter(|_| is_live) {
        return Err(mailda_directory::tokens::out_of_scope(scope, "send stored mail to a service, as `live` does"));
    }
    let mailboxes = mailboxes_to_try(caller, rivals, mailbox)?;
    let limit = limit.unwrap_or(BACKTEST_DEFAULT_MESSAGES.value() as u32);
    if u64::from(limit) > BACKTEST_MAX_MESSAGES.value() {
        let fix = "Ask for fewer, or export the mail and give it to `mailda simulate`.";
        let mut refusal = Refusal::over_budget(BACKTEST_MAX_MESSAGES, format!("`limit` is {limit}"), fix);
        // The request itself is small.
        refusal.kind = RefusalKind::Invalid;
        return Err(refusal.into());
    }
    mailda_simulation::backtest::backtest(caller, rivals, &mailboxes, limit, is_live)
}

/// The one that is named, or else each that a Butler listens to and that the caller may read.
fn mailboxes_to_try(caller: &Caller, rivals: &ComparedVersions, named: Option<&str>) -> Result<Vec<Mailbox>> {
    let may_read = |mailbox: &Mailbox| caller.relations(mailbox.id).map(|held| held.allows(Relation::ContentRead));
    let first = Mailbox::named(caller, named.map_or_else(|| rivals.draft.home(), Ok)?)?;
    if !may_read(&first)? {
        return Err(grants::lacks(&caller.user.email, Relation::ContentRead, &first.address));
    }
    let heard = rivals.mailboxes();
    let mut mailboxes = vec![first];
    for other in mailda_directory::mailboxes::all(caller)?.into_iter().filter(|_| named.is_none()) {
        if other.id != mailboxes[0].id && heard.iter().any(|name| other.has_address(name)) && may_read(&other)? {
            mailboxes.push(other);
        }
    }
    Ok(mailboxes)
}
