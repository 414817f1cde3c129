//! Butlers and their versions. A draft can be replaced; a published version is frozen by the database itself.

mod assumptions;
pub mod authority;
pub mod checking;
pub mod frozen;
mod listeners;
pub mod needs;
pub mod publishing;
pub mod standings;

use butler_ast::{Format, wording::quote};
use contract::{
    RefusalKind,
    response::{ButlerSummary, Page, Version, parts},
};
pub use listeners::{Listener, LiveButlers, StoredAst, listeners, manual};
use mailda_base::{
    clock::Time,
    error::{Error, Result, no_such},
};
use mailda_directory::mailboxes::Mailbox;
use mailda_store::{Arguments, Json, Paging, Tx, audit::Audited, jobs, stored};
use runtime_ids::{ButlerId, MailboxId, VersionId};
use serde_json::json;

stored! {
    struct ButlerRow {
        id: ButlerId = "b.id",
        name: String = "b.name",
        live_version: Option<u32> = "v.version",
        mailbox: Option<String> = "m.address",
        other_mailbox_ids: Option<Json<Vec<MailboxId>>> = "v.other_mailbox_ids",
        has_draft: bool = "EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id AND state = 'draft')",
        paused: bool = "b.paused",
        retired: bool = "v.id IS NULL
            AND EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id AND state = 'superseded')",
    }
}

fn select_butlers(tx: &Tx, clauses: &str, arguments: Arguments) -> Result<Vec<ButlerSummary>> {
    let sql = format!(
        "SELECT {} FROM butlers b LEFT JOIN butler_versions v ON v.butler_id = b.id AND v.state = 'published'
         LEFT JOIN mailboxes m ON m.id = v.mailbox_id {clauses}",
        ButlerRow::COLUMNS
    );
    let summary = |ButlerRow { id, name, live_version, mailbox, other_mailbox_ids, has_draft, paused, retired }| {
        let mut mailboxes = Vec::from_iter(mailbox.clone());
        for other in other_mailbox_ids.into_iter().flat_map(|ids| ids.0) {
            mailboxes.push(Mailbox::named(tx, other.as_str())?.address);
        }
        let broken_promises = Vec::new();
        Ok(parts::ButlerSummary {
            id,
            name,
            live_version,
            mailbox,
            mailboxes,
            has_draft,
            paused,
            retired,
            broken_promises,
        }
        .into())
    };
    tx.rows(&sql, arguments)?.into_iter().map(summary).collect()
}

const VERSIONS: &str = "butler_versions v LEFT JOIN users u ON u.id = v.published_by";

stored! {
    struct VersionRow {
        id: VersionId = "v.id",
        version: Option<u32> = "v.version",
        state: contract::VersionState = "v.state",
        published_by: Option<String> = "u.email",
        published_at: Option<Time> = "v.published_at",
        source_format: Format = "v.source_format",
        ast_sha256: String = "v.ast_sha256",
        source_sha256: String = "v.source_sha256",
    }
}

impl From<VersionRow> for Version {
    fn from(row: VersionRow) -> Self {
        let VersionRow { id, version, state, published_by, published_at, source_format, ast_sha256, source_sha256 } =
            row;
        let published_at = published_at.map(|time| time.to_string());
        parts::Version { id, version, state, published_by, published_at, source_format, ast_sha256, source_sha256 }
            .into()
    }
}

/// A version with its text.
pub struct Source {
    pub version: Version,
    pub ast_json: String,
    pub text: String,
}

impl Source {
    pub fn format(&self) -> Format {
        self.version.source_format
    }
}

pub fn find_butler(tx: &Tx, name: &str) -> Result<Option<ButlerSummary>> {
    Ok(select_butlers(tx, "WHERE b.name = $1", &[&name])?.pop())
}

/// A Butler whose only draft was discarded is gone, though its name is kept for the grants and policies that use it.
pub fn butler(tx: &Tx, name: &str) -> Result<ButlerSummary> {
    let filter = "WHERE b.name = $1 AND EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id)";
    select_butlers(tx, filter, &[&name])?.pop().ok_or_else(|| no_such("Butler", name))
}

pub fn all_butlers(tx: &Tx) -> Result<Vec<ButlerSummary>> {
    select_butlers(tx, "ORDER BY b.name", &[])
}

/// `listening_to` is `None` for every Butler.
pub fn list(tx: &Tx, listening_to: Option<&[MailboxId]>, paging: &Paging) -> Result<Page<ButlerSummary>> {
    let filter = "WHERE ($1 IS NULL OR m.id IN (SELECT value FROM json_each($1)) OR EXISTS (
            SELECT 1 FROM json_each(v.other_mailbox_ids) other WHERE other.value IN (SELECT value FROM json_each($1))
        )) AND b.id < $2
        AND EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id) ORDER BY b.id DESC LIMIT $3";
    let butlers = select_butlers(tx, filter, &[&listening_to.map(Json), &paging.below(), &paging.fetch()])?;
    Ok(paging.page(butlers, |butler: &ButlerSummary| butler.id))
}

pub const LIVE: &str = "live";
pub const DRAFT: &str = "draft";

/// `which` is [`LIVE`], [`DRAFT`] or a version's number.
pub fn find_source(tx: &Tx, butler: ButlerId, which: &str) -> Result<Option<Source>> {
    let (filter, number) = match which {
        LIVE => ("v.state = 'published' AND $2 IS NULL", None),
        DRAFT => ("v.state = 'draft' AND $2 IS NULL", None),
        number => ("v.version = $2", number.trim_start_matches('v').parse::<u32>().ok()),
    };
    let columns = VersionRow::COLUMNS;
    let sql =
        format!("SELECT {columns}, v.ast_json, v.source_text FROM {VERSIONS} WHERE v.butler_id = $1 AND {filter}");
    let row: Option<(VersionRow, String, String)> = tx.row(&sql, &[&butler, &number])?;
    Ok(row.map(|(version, ast_json, text)| Source { version: version.into(), ast_json, text }))
}

pub fn source(tx: &Tx, butler: &ButlerSummary, which: &str) -> Result<Source> {
    find_source(tx, butler.id, which)?.ok_or_else(|| {
        if which == DRAFT {
            return no_draft(butler);
        }
        let what = format!("{} has no version {}", quote(&butler.name), quote(which));
        no_source("E_NO_SUCH_VERSION", what, "`mailda butler history NAME` lists its versions.")
    })
}

fn no_draft(butler: &ButlerSummary) -> Error {
    let what = format!("{} has no draft", quote(&butler.name));
    no_source("E_NO_BUTLER_DRAFT", what, "Store one with `mailda butler draft FILE`.")
}

fn no_source(code: &str, what: String, fix: &str) -> Error {
    let why = "A draft lasts until it is published or discarded, and only publishing makes a version.";
    RefusalKind::NotFound.refusal(code, what, why, fix).into()
}

pub fn history(tx: &Tx, butler: ButlerId) -> Result<Vec<Version>> {
    let columns = VersionRow::COLUMNS;
    let sql = format!("SELECT {columns} FROM {VERSIONS} WHERE v.butler_id = $1 ORDER BY v.version DESC NULLS FIRST");
    Ok(tx.rows::<VersionRow>(&sql, &[&butler])?.into_iter().map(Version::from).collect())
}

/// Its live version or, if it is retired, the last that was. It is written as [`source`] takes it.
pub fn newest_published(tx: &Tx, butler: &ButlerSummary) -> Result<String> {
    let sql = "SELECT max(version) FROM butler_versions WHERE butler_id = $1";
    Ok(tx.one::<Option<u32>>(sql, &[&butler.id])?.map_or(LIVE.into(), |number| number.to_string()))
}

pub fn published_by(tx: &Tx, user: &str) -> Result<Vec<String>> {
    tx.rows(
        "SELECT b.name FROM butler_versions v JOIN butlers b ON b.id = v.butler_id WHERE v.state = 'published'
         AND v.published_by = $1 ORDER BY 1",
        &[&user],
    )
}

pub fn set_paused(tx: &Tx, actor: Option<&str>, butler: &ButlerSummary, paused: bool) -> Result {
    if butler.paused == paused {
        return Ok(());
    }
    tx.execute("UPDATE butlers SET paused = $2 WHERE id = $1", &[&butler.id, &paused])?;
    if !paused {
        jobs::resume(tx, butler.id.as_str())?;
        for address in &butler.mailboxes {
            jobs::bring_forward(tx, jobs::Kind::Idle, Mailbox::named(tx, address)?.id)?;
        }
    }
    tx.audit(actor, if paused { Audited::ButlerPaused } else { Audited::ButlerResumed }, &butler.name, json!({}))
}

/// Visits the AST of each version that has been published and holds `text`.
pub fn each_mentioning(tx: &Tx, text: &str, mut visit: impl FnMut(VersionId, &serde_json::Value)) -> Result {
    let sql = "SELECT id, ast_json FROM butler_versions WHERE state <> 'draft' AND instr(ast_json, $1) > 0";
    tx.each(sql, &[&text], |(id, Json(ast))| {
        visit(id, &ast);
        Ok(())
    })
}

/// A Butler's history as that of any other document, which has no drafts.
pub fn published_history(tx: &Tx, name: &str) -> Result<Vec<contract::response::DocumentVersion>> {
    let sql = "SELECT v.version, v.state = 'published', u.email, v.published_at FROM butlers b
               JOIN butler_versions v ON v.butler_id = b.id JOIN users u ON u.id = v.published_by
               WHERE b.name = $1 ORDER BY 1 DESC";
    Ok(tx.rows(sql, &[&name])?.into_iter().map(frozen::to_document_version).collect())
}
