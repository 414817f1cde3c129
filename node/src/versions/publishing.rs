//! Drafting and publishing. Each checks the source again, and trusts nothing that was stored beside it.

use super::{DRAFT, LIVE, Source, needs};
use crate::{
    directory::{
        Principal, grants,
        mailboxes::{self, Mailbox},
    },
    error::{Error, Result, conflict, invalid},
    language,
    store::{Tx, audit::Audited},
};
use butler_ast::{Butler, Format, wording::quote};
use contract::response::{ButlerSummary, Drafted, Published, User, parts};
use runtime_ids::{ButlerId, VersionId};
use serde_json::json;

pub(crate) fn draft(tx: &Tx, actor: &User, source: &str, format: Format) -> Result<Drafted> {
    let source = source.strip_prefix('\u{feff}').unwrap_or(source);
    let (checked, findings) = language::check(source, format).into_result()?;
    let name = checked.name();
    if name.contains('@') {
        let why = "Grants and policies name users by address and Butlers by name, and the `@` tells them apart.";
        return Err(invalid(
            "E_BUTLER_NAME",
            format!("the name {} has an `@`", quote(name)),
            why,
            "Change `metadata.name`.",
        ));
    }
    let known = super::find_butler(tx, name)?;
    let (id, replaced_draft) =
        known.as_ref().map_or_else(|| (ButlerId::mint(), false), |butler| (butler.id, butler.has_draft));
    if known.is_none() {
        Principal::register(tx, id.as_str(), name)?;
        tx.execute("INSERT INTO butlers (id, name) VALUES (?1, ?2)", &[&id, &name])?;
    }
    discard_draft(tx, id)?;
    tx.execute(
        "INSERT INTO butler_versions (id, butler_id, state, source_format, ast_sha256, source_sha256, ast_json, source_text)
         VALUES (?1, ?2, 'draft', ?3, ?4, ?5, ?6, ?7)",
        &[&VersionId::mint(), &id, &format, &checked.ast_sha256(), &checked.source_sha256(), &checked.canonical(), &source],
    )?;
    tx.audit(
        Some(&actor.email),
        Audited::ButlerDrafted,
        name,
        json!({"astSha256": checked.ast_sha256(), "replacedDraft": replaced_draft}),
    )?;
    let draft = super::source(tx, &super::butler(tx, name)?, DRAFT)?.version;
    Ok(parts::Drafted { name: name.into(), draft, replaced_draft, cost: checked.cost(), findings }.into())
}

fn discard_draft(tx: &Tx, butler: ButlerId) -> Result {
    tx.execute("DELETE FROM butler_versions WHERE butler_id = ?1 AND state = 'draft'", &[&butler])
}

pub(crate) fn publish(tx: &Tx, actor: &User, butler: &ButlerSummary, grant: bool) -> Result<Published> {
    let draft = super::source(tx, butler, DRAFT)?;
    let checked = recheck(butler, &draft)?;
    require_change(tx, butler, &draft)?;
    discard_draft(tx, butler.id)?;
    if grant {
        let subject = Principal { id: butler.id.to_string(), name: butler.name.clone() };
        for capability in checked.capabilities() {
            if let Some(mailbox) = Mailbox::find(tx, &capability.mailbox)? {
                grants::set(tx, &actor.email, &subject, capability.action.into(), &mailbox, true)?;
            }
        }
    }
    freeze(tx, actor, butler, &draft, checked, draft.version.id)
}

pub(crate) fn rollback(tx: &Tx, actor: &User, butler: &ButlerSummary, version: u32) -> Result<Published> {
    let old = super::source(tx, butler, &version.to_string())?;
    require_change(tx, butler, &old)?;
    freeze(tx, actor, butler, &old, recheck(butler, &old)?, VersionId::mint())
}

pub(crate) fn adopt(tx: &Tx, actor: &User, butler: &ButlerSummary) -> Result<Published> {
    let live = super::source(tx, butler, LIVE)?;
    if live.version.published_by.as_ref() == Some(&actor.email) {
        return Err(unchanged(
            format!("{} already is the publisher of {}", actor.email, quote(&butler.name)),
            "Adopt it as another administrator.",
        ));
    }
    freeze(tx, actor, butler, &live, recheck(butler, &live)?, VersionId::mint())
}

/// The Butler that a stored source really is, if every column beside the source agrees.
pub(crate) fn recheck(butler: &ButlerSummary, stored: &Source) -> Result<Butler> {
    let report = language::check(&stored.text, stored.format());
    let as_stored = (&*butler.name, &*stored.ast_json, &*stored.version.ast_sha256, &*stored.version.source_sha256);
    if report.butler().is_none_or(|checked| {
        (checked.name(), checked.canonical(), checked.ast_sha256(), checked.source_sha256()) != as_stored
    }) {
        return Err(conflict(
            "E_BUTLER_DRAFT_INCOHERENT",
            format!("what is stored for {} does not agree with its source", quote(&butler.name)),
            "It was changed behind the Node's back, so the text that a reviewer reads is not the program that would run.",
            "Draft it again from a source that you trust, and find out who can write to the data folder.",
        ));
    }
    Ok(report.into_result()?.0)
}

fn require_change(tx: &Tx, butler: &ButlerSummary, candidate: &Source) -> Result {
    let identity =
        |source: &Source| (source.version.ast_sha256.clone(), source.version.source_sha256.clone(), source.format());
    match super::find_source(tx, butler.id, LIVE)? {
        Some(live) if identity(&live) == identity(candidate) => Err(unchanged(
            format!("this is already the live version of {}", quote(&butler.name)),
            "Nothing needs doing. `mailda butler show NAME` lists any grant that it lacks.",
        )),
        _ => Ok(()),
    }
}

fn unchanged(what: String, fix: &str) -> Error {
    conflict("E_BUTLER_UNCHANGED", what, "A version that changed nothing would only clutter the history.", fix)
}

fn freeze(
    tx: &Tx,
    actor: &User,
    butler: &ButlerSummary,
    source: &Source,
    checked: Butler,
    id: VersionId,
) -> Result<Published> {
    let trigger = checked.trigger_mailbox();
    let mailbox = Mailbox::find(tx, trigger)?
        .ok_or_else(|| mailboxes::not_added(trigger, "It is the Butler's trigger, so the Butler would never run."))?;
    let number = butler.live_version.unwrap_or(0) + 1;
    tx.execute(
        "UPDATE butler_versions SET state = 'superseded' WHERE butler_id = ?1 AND state = 'published'",
        &[&butler.id],
    )?;
    tx.execute(
        "INSERT INTO butler_versions (id, butler_id, state, version, mailbox_id, published_by, published_at, source_format,
             ast_sha256, source_sha256, ast_json, source_text)
         VALUES (?1, ?2, 'published', ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)",
        &[
            &id,
            &butler.id,
            &number,
            &mailbox.id,
            &actor.id,
            &tx.now,
            &source.format(),
            &checked.ast_sha256(),
            &checked.source_sha256(),
            &checked.canonical(),
            &source.text,
        ],
    )?;
    let ast_sha256 = checked.ast_sha256().to_string();
    let missing = needs::missing(tx, butler, Some(&actor.email), checked)?;
    let runnable = missing.is_empty();
    tx.audit(
        Some(&actor.email),
        Audited::ButlerPublished,
        &butler.name,
        json!({"version": number, "astSha256": ast_sha256, "runnable": runnable}),
    )?;
    let live = super::source(tx, butler, LIVE)?.version;
    Ok(parts::Published { name: butler.name.clone(), live, runnable, missing, paused: butler.paused }.into())
}
