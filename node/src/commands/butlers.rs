//! Handlers for Butlers and their versions.

use super::caller::Caller;
use crate::{
    directory::mailboxes::Mailbox,
    error::{Result, no_such},
    language,
    store::Paging,
    versions::{self, DRAFT, LIVE, Source, needs, publishing},
};
use budgets::REPORT_MAX_DIFF_MILLISECONDS;
use butler_ast::Format;
use contract::{Relation, request::*, response::*};
use similar::TextDiff;

pub(super) fn draft(caller: &Caller, request: ButlerDraft) -> Result<Drafted> {
    publishing::draft(caller, &caller.user, &request.source, request.source_format.unwrap_or(Format::Yaml))
}

pub(super) fn publish(caller: &Caller, request: ButlerPublish) -> Result<Published> {
    publishing::publish(caller, &caller.user, &versions::butler(caller, &request.name)?, request.grant)
}

pub(super) fn rollback(caller: &Caller, request: ButlerRollback) -> Result<Published> {
    publishing::rollback(caller, &caller.user, &versions::butler(caller, &request.name)?, request.version)
}

pub(super) fn adopt(caller: &Caller, request: ButlerAdopt) -> Result<Published> {
    publishing::adopt(caller, &caller.user, &versions::butler(caller, &request.name)?)
}

pub(super) fn set_paused(caller: &Caller, name: &str, paused: bool) -> Result<ButlerSummary> {
    versions::set_paused(caller, Some(&caller.user.email), &versions::butler(caller, name)?, paused)?;
    versions::butler(caller, name)
}

pub(super) fn list(caller: &Caller, request: ButlerList) -> Result<Page<ButlerSummary>> {
    let scope = (!caller.user.admin).then(|| caller.scope(Relation::ALL, None)).transpose()?;
    versions::list(caller, scope.as_deref(), &Paging::new(request.limit, request.after)?)
}

/// Whoever works a mailbox may read the Butlers that act on its mail.
fn readable(caller: &Caller, name: &str) -> Result<ButlerSummary> {
    let butler = versions::butler(caller, name)?;
    let mailbox = butler.mailbox.as_deref().map(|address| Mailbox::named(caller, address)).transpose()?;
    let works_there =
        mailbox.map(|mailbox| caller.relations(mailbox.id)).transpose()?.is_some_and(|held| !held.is_empty());
    if caller.user.admin || works_there { Ok(butler) } else { Err(no_such("Butler", name)) }
}

pub(super) fn show(caller: &Caller, request: ButlerShow) -> Result<ButlerDetail> {
    let butler = readable(caller, &request.name)?;
    let source = versions::source(
        caller,
        &butler,
        request.version.as_deref().unwrap_or(if butler.live_version.is_some() { LIVE } else { DRAFT }),
    )?;
    let report = language::check(&source.text, source.format());
    let (cost, findings) = (report.butler().map(|checked| checked.bill()), report.findings().to_vec());
    let missing = report
        .butler()
        .map(|checked| needs::missing(caller, &butler, source.version.published_by.as_deref(), checked.clone()));
    let missing = missing.transpose()?.unwrap_or_default();
    Ok(parts::ButlerDetail { butler, shown: source.version, source: source.text, cost, findings, missing }.into())
}

pub(super) fn history(caller: &Caller, request: ButlerHistory) -> Result<Page<Version>> {
    Paging::new(request.limit, request.after)?.slice(versions::history(caller, readable(caller, &request.name)?.id)?)
}

pub(super) fn diff(caller: &Caller, request: ButlerDiff) -> Result<Diff> {
    let butler = readable(caller, &request.name)?;
    let to = versions::source(
        caller,
        &butler,
        request.to.as_deref().unwrap_or(if butler.has_draft { DRAFT } else { LIVE }),
    )?;
    // A first version has nothing before it, and is compared with itself.
    let before = to
        .version
        .version
        .map(|number| number.max(2) - 1)
        .or(butler.live_version)
        .map_or(DRAFT.into(), |number| number.to_string());
    let from = versions::source(caller, &butler, &request.from.unwrap_or(before))?;
    let label = |source: &Source| source.version.version.map_or(DRAFT.into(), |number| format!("version {number}"));
    let lines = TextDiff::configure().timeout(REPORT_MAX_DIFF_MILLISECONDS.duration()).diff_lines(&from.text, &to.text);
    let diff = lines.unified_diff().header(&label(&from), &label(&to)).to_string();
    let (program_changed, text_changed) =
        (from.ast_json != to.ast_json, (&from.text, from.format()) != (&to.text, to.format()));
    Ok(parts::Diff { from: from.version, to: to.version, program_changed, text_changed, diff }.into())
}
