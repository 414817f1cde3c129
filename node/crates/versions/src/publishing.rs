//! Drafting, discarding and publishing: the writes that follow once a source has been checked.

use crate::{
    DRAFT, LIVE, Source,
    checking::{Candidate, Checked},
    needs::Needs,
};
use butler_ast::{v2::Event, wording::quote};
use contract::{
    DocumentKind, VersionState,
    names::shell_word,
    response::{ButlerSummary, Drafted, Published, User, Version, parts},
};
use mailda_base::error::{Error, Result, conflict};
use mailda_directory::{Principal, grants, mailboxes, mailboxes::Mailbox};
use mailda_store::{Json, Tx, audit::Audited, jobs};
use runtime_ids::{ButlerId, VersionId};
use serde_json::json;

pub fn draft(tx: &Tx, actor: &User, checked: &Checked, is_by_agent: bool) -> Result<Drafted> {
    let Checked { butler, text, format, warnings } = checked;
    let name = butler.name();
    let in_use = crate::all_butlers(tx)?.into_iter().filter(|it| it.has_draft || it.live_version.is_some());
    let in_use = Vec::from_iter(in_use.map(|it| it.name));
    if !in_use.iter().any(|known| known == name) {
        crate::frozen::require_distinct(DocumentKind::Butler, name, &in_use)?;
    }
    let ButlerSummary { id, has_draft: replaced_draft, .. } = register(tx, name)?;
    delete_draft(tx, id)?;
    tx.execute(
        "INSERT INTO butler_versions (id, butler_id, state, source_format, ast_sha256, source_sha256, ast_json,
         source_text)
         VALUES ($1, $2, 'draft', $3, $4, $5, $6, $7)",
        &[&VersionId::mint(), &id, format, &butler.ast_sha256(), &butler.source_sha256(), &butler.canonical(), text],
    )?;
    tx.execute("UPDATE butlers SET is_drafted_by_agent = $2 WHERE id = $1", &[&id, &is_by_agent])?;
    tx.audit(
        Some(&actor.email),
        Audited::ButlerDrafted,
        name,
        json!({"astSha256": butler.ast_sha256(), "replacedDraft": replaced_draft}),
    )?;
    let draft = crate::source(tx, &crate::butler(tx, name)?, DRAFT)?.version;
    Ok(parts::Drafted { name: name.into(), draft, replaced_draft, cost: butler.cost(), findings: warnings.clone() }
        .into())
}

fn register(tx: &Tx, name: &str) -> Result<ButlerSummary> {
    if let Some(known) = crate::find_butler(tx, name)? {
        return Ok(known);
    }
    let id = ButlerId::mint();
    Principal::register(tx, id.as_str(), name)?;
    tx.execute("INSERT INTO butlers (id, name) VALUES ($1, $2)", &[&id, &name])?;
    Ok(parts::ButlerSummary {
        broken_promises: Vec::new(),
        id,
        name: name.into(),
        live_version: None,
        mailbox: None,
        mailboxes: Vec::new(),
        has_draft: false,
        paused: false,
        retired: false,
    }
    .into())
}

/// Makes a source the live version, with no draft between.
pub fn publish_at_once(tx: &Tx, actor: &User, Checked { butler, text, format, .. }: &Checked, needs: &Needs) -> Result {
    let version = parts::Version {
        id: VersionId::mint(),
        version: None,
        state: VersionState::Draft,
        published_by: None,
        published_at: None,
        source_format: *format,
        ast_sha256: butler.ast_sha256().into(),
        source_sha256: butler.source_sha256().into(),
    };
    let source = Source { version: version.into(), ast_json: butler.canonical().into(), text: text.clone() };
    freeze(tx, actor, (&register(tx, butler.name())?, &source, needs), source.version.id).map(drop)
}

/// It starts no more runs. Those that it has go on, since a run keeps its version.
pub fn retire(tx: &Tx, actor: &User, butler: &ButlerSummary) -> Result {
    supersede(tx, butler.id)?;
    tx.audit(
        Some(&actor.email),
        Audited::DocumentRetired,
        &butler.name,
        json!({"kind": "butler", "version": butler.live_version}),
    )
}

fn supersede(tx: &Tx, butler: ButlerId) -> Result {
    tx.execute(
        "UPDATE butler_versions SET state = 'superseded' WHERE butler_id = $1 AND state = 'published'",
        &[&butler],
    )
}

/// `seen` is a digest of the draft that the caller means.
pub fn discard(tx: &Tx, actor: &User, butler: &ButlerSummary, seen: Option<&str>) -> Result {
    let draft = crate::source(tx, butler, DRAFT)?.version;
    require_seen(butler, &draft, seen)?;
    delete_draft(tx, butler.id)?;
    tx.audit(Some(&actor.email), Audited::ButlerDiscarded, &butler.name, json!({"astSha256": draft.ast_sha256}))
}

fn delete_draft(tx: &Tx, butler: ButlerId) -> Result {
    tx.execute("DELETE FROM butler_versions WHERE butler_id = $1 AND state = 'draft'", &[&butler])
}

/// If the candidate is live already, it makes no version, and is refused unless `grant` finds something to grant.
pub fn publish(tx: &Tx, actor: &User, candidate: &Candidate, grant: bool, seen: Option<&str>) -> Result<Published> {
    let Candidate { butler, source, .. } = candidate;
    require_seen(butler, &source.version, seen)?;
    if seen.is_none() && source.version.state == VersionState::Draft {
        require_not_by_agent(tx, butler)?;
    }
    let has_granted = grant && grant_ceiling(tx, actor, butler, &candidate.needs)?;
    delete_draft(tx, butler.id)?;
    if !is_live(tx, candidate)? {
        freeze(tx, actor, candidate.parts(), source.version.id)
    } else if has_granted {
        standing(tx, butler, &candidate.needs)
    } else if source.version.state == VersionState::Draft {
        let fix = format!(
            "`mailda butler discard {}` removes the draft. `--grant` gives the live version any grant that it lacks.",
            shell_word(&butler.name)
        );
        Err(already_live(butler, fix))
    } else {
        Err(crate::no_draft(butler))
    }
}

pub fn rollback(tx: &Tx, actor: &User, old: &Candidate) -> Result<Published> {
    if is_live(tx, old)? {
        return Err(already_live(&old.butler, "Nothing needs doing.".into()));
    }
    freeze(tx, actor, old.parts(), VersionId::mint())
}

pub fn adopt(tx: &Tx, actor: &User, live: &Candidate) -> Result<Published> {
    if live.source.version.published_by.as_ref() == Some(&actor.email) {
        return Err(unchanged(
            format!("{} already is the publisher of {}", actor.email, quote(&live.butler.name)),
            "Adopt it as another administrator.".into(),
        ));
    }
    freeze(tx, actor, live.parts(), VersionId::mint())
}

fn require_seen(butler: &ButlerSummary, stored: &Version, seen: Option<&str>) -> Result {
    let digests = [&stored.ast_sha256, &stored.source_sha256];
    if seen.is_none_or(|seen| digests.iter().any(|digest| digest.eq_ignore_ascii_case(seen.trim()))) {
        return Ok(());
    }
    Err(conflict(
        "E_BUTLER_DRAFT_CHANGED",
        format!("the draft of {} is not the one that you saw", quote(&butler.name)),
        "No stored draft has that digest, so someone may have replaced it since. Nothing was changed.",
        format!("Read it again, on its page or with `mailda butler show {} draft`.", shell_word(&butler.name)),
    ))
}

/// The refusal does not give the digest, which is to be had only beside the text.
fn require_not_by_agent(tx: &Tx, butler: &ButlerSummary) -> Result {
    let is_by_agent: bool = tx.one("SELECT is_drafted_by_agent FROM butlers WHERE id = $1", &[&butler.id])?;
    if !is_by_agent {
        return Ok(());
    }
    Err(conflict(
        "E_BUTLER_DRAFT_UNSEEN",
        format!("an agent may have written the draft of {}", quote(&butler.name)),
        "An agent may do what a stranger's mail says, so its draft is published only by someone who has read it.",
        format!(
            "Read it with `mailda butler show {} draft`, and give its digest with `--digest`. \
             Or publish it on its page.",
            shell_word(&butler.name)
        ),
    ))
}

/// Grants the Butler what it declares, and says whether it lacked any of it.
pub fn grant_ceiling(tx: &Tx, actor: &User, butler: &ButlerSummary, needs: &Needs) -> Result<bool> {
    let subject = Principal { id: butler.id.to_string(), name: butler.name.clone() };
    let mut has_granted = false;
    for (address, relation) in &needs.ceiling {
        if let Some(mailbox) = Mailbox::find(tx, address)? {
            has_granted |= grants::set(tx, &actor.email, &subject, *relation, &mailbox, true)?;
        }
    }
    Ok(has_granted)
}

fn is_live(tx: &Tx, candidate: &Candidate) -> Result<bool> {
    let identity =
        |source: &Source| (source.version.ast_sha256.clone(), source.version.source_sha256.clone(), source.format());
    let live = crate::find_source(tx, candidate.butler.id, LIVE)?;
    Ok(live.is_some_and(|live| identity(&live) == identity(&candidate.source)))
}

fn already_live(butler: &ButlerSummary, fix: String) -> Error {
    unchanged(format!("this is already the live version of {}", quote(&butler.name)), fix)
}

fn unchanged(what: String, fix: String) -> Error {
    conflict("E_BUTLER_UNCHANGED", what, "A version that changed nothing would only clutter the history.", fix)
}

fn freeze(
    tx: &Tx,
    actor: &User,
    (butler, source, needs): (&ButlerSummary, &Source, &Needs),
    id: VersionId,
) -> Result<Published> {
    let mut mailbox_ids = Vec::new();
    for address in &needs.mailboxes {
        let mailbox = Mailbox::find(tx, address)?.ok_or_else(|| {
            mailboxes::not_added(address, "It is in the Butler's trigger, so the Butler would never run there.")
        })?;
        if let Some(unmet) = needs.unmet_by_documents(tx, &mailbox)?.into_iter().next() {
            return Err(unmet.refusal.into());
        }
        if matches!(needs.events.as_deref(), Some([Event::CaseDue])) {
            let sql =
                "INSERT INTO jobs (kind, subject, mailbox_id, due_at) SELECT CAST($2 AS TEXT), id, mailbox_id, due_at
            FROM cases WHERE mailbox_id = $1 AND due_at IS NOT NULL ON CONFLICT DO NOTHING";
            tx.execute(sql, &[&mailbox.id, &jobs::Kind::Idle])?;
        }
        if matches!(needs.events.as_deref(), Some([Event::CaseIdle | Event::CaseDue])) {
            jobs::bring_forward(tx, jobs::Kind::Idle, mailbox.id)?;
        }
        // Two addresses may be one mailbox's.
        if !mailbox_ids.contains(&mailbox.id) {
            mailbox_ids.push(mailbox.id);
        }
    }
    let number: u32 =
        tx.one("SELECT coalesce(max(version), 0) + 1 FROM butler_versions WHERE butler_id = $1", &[&butler.id])?;
    supersede(tx, butler.id)?;
    tx.execute(
        "INSERT INTO butler_versions (id, butler_id, state, version, mailbox_id, published_by, published_at,
         source_format,
             ast_sha256, source_sha256, ast_json, source_text, trigger_event, priority, other_mailbox_ids)
         VALUES ($1, $2, 'published', $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)",
        &[
            &id,
            &butler.id,
            &number,
            &mailbox_ids.first().copied(),
            &actor.id,
            &tx.now,
            &source.format(),
            &source.version.ast_sha256,
            &source.version.source_sha256,
            &source.ast_json,
            &source.text,
            &needs.events.as_ref().map(|events| Vec::from_iter(events.iter().map(|it| it.as_str())).join(" ")),
            &needs.priority,
            &Json(mailbox_ids.get(1..).unwrap_or_default()),
        ],
    )?;
    let published = standing(tx, butler, needs)?;
    tx.audit(
        Some(&actor.email),
        Audited::ButlerPublished,
        &butler.name,
        json!({"version": number, "astSha256": source.version.ast_sha256, "runnable": published.runnable}),
    )?;
    Ok(published)
}

/// The live version, which has the candidate's program, and what it still lacks.
fn standing(tx: &Tx, butler: &ButlerSummary, needs: &Needs) -> Result<Published> {
    let live = crate::source(tx, butler, LIVE)?.version;
    let missing = needs.missing(tx, butler, live.published_by.as_deref())?;
    let runnable = missing.is_empty();
    Ok(parts::Published { name: butler.name.clone(), live, runnable, missing, paused: butler.paused }.into())
}
