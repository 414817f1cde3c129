//! Butlers and their versions. A draft can be replaced; a published version is frozen by the database itself.

pub(crate) mod authority;
pub(crate) mod checking;
pub(crate) mod needs;
pub(crate) mod publishing;

use crate::{
    clock::Time,
    directory::{Principal, mailboxes::Mailbox},
    error::{Error, Result, no_such},
    store::{Cells, Json, Paging, Stored, Tx, audit::Audited, jobs, stored},
};
use butler_ast::{Format, v2::Event, wording::quote};
use contract::{
    RefusalKind,
    response::{ButlerSummary, Page, Version, parts},
};
use runtime_ids::{ButlerId, MailboxId, VersionId};
use serde_json::json;

const SELECT_BUTLER: &str = "
    SELECT b.id, b.name, v.version, m.address,
        EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id AND state = 'draft'), b.paused
    FROM butlers b LEFT JOIN butler_versions v ON v.butler_id = b.id AND v.state = 'published'
        LEFT JOIN mailboxes m ON m.id = v.mailbox_id";

impl Stored for ButlerSummary {
    fn read(cells: &mut Cells) -> Result<Self> {
        let (id, name, live_version, mailbox) = cells.take()?;
        Ok(parts::ButlerSummary { id, name, live_version, mailbox, has_draft: cells.take()?, paused: cells.take()? }
            .into())
    }
}

const VERSION_CELLS: &str =
    "v.id, v.version, v.state, u.email, v.published_at, v.source_format, v.ast_sha256, v.source_sha256";
const VERSIONS: &str = "butler_versions v LEFT JOIN users u ON u.id = v.published_by";

impl Stored for Version {
    fn read(cells: &mut Cells) -> Result<Self> {
        let (id, version, state, published_by) = cells.take()?;
        let published_at = cells.take::<Option<Time>>()?.map(|time| time.to_string());
        let (source_format, ast_sha256, source_sha256) = cells.take()?;
        Ok(parts::Version { id, version, state, published_by, published_at, source_format, ast_sha256, source_sha256 }
            .into())
    }
}

stored! {
    /// A version with its text.
    pub(crate) struct Source {
        version: Version,
        ast_json: String,
        text: String,
    }
}

impl Source {
    pub(crate) fn format(&self) -> Format {
        self.version.source_format
    }
}

pub(crate) fn find_butler(tx: &Tx, name: &str) -> Result<Option<ButlerSummary>> {
    tx.row(&format!("{SELECT_BUTLER} WHERE b.name = ?1"), &[&name])
}

/// A Butler whose only draft was discarded is gone, though its name is kept for the grants and policies that use it.
pub(crate) fn butler(tx: &Tx, name: &str) -> Result<ButlerSummary> {
    let sql =
        format!("{SELECT_BUTLER} WHERE b.name = ?1 AND EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id)");
    tx.row(&sql, &[&name])?.ok_or_else(|| no_such("Butler", name))
}

pub(crate) fn all_butlers(tx: &Tx) -> Result<Vec<ButlerSummary>> {
    tx.rows(&format!("{SELECT_BUTLER} ORDER BY b.name"), &[])
}

/// `listening_to` is `None` for every Butler.
pub(crate) fn list(tx: &Tx, listening_to: Option<&[MailboxId]>, paging: &Paging) -> Result<Page<ButlerSummary>> {
    let filter = "WHERE (?1 IS NULL OR m.id IN (SELECT value FROM json_each(?1))) AND b.id < ?2
        AND EXISTS (SELECT 1 FROM butler_versions WHERE butler_id = b.id) ORDER BY b.id DESC LIMIT ?3";
    let butlers =
        tx.rows(&format!("{SELECT_BUTLER} {filter}"), &[&listening_to.map(Json), &paging.below(), &paging.fetch()])?;
    Ok(paging.page(butlers, |butler: &ButlerSummary| butler.id))
}

pub(crate) const LIVE: &str = "live";
pub(crate) const DRAFT: &str = "draft";

/// `which` is [`LIVE`], [`DRAFT`] or a version's number.
pub(crate) fn find_source(tx: &Tx, butler: ButlerId, which: &str) -> Result<Option<Source>> {
    let (filter, number) = match which {
        LIVE => ("v.state = 'published' AND ?2 IS NULL", None),
        DRAFT => ("v.state = 'draft' AND ?2 IS NULL", None),
        number => ("v.version = ?2", number.trim_start_matches('v').parse::<u32>().ok()),
    };
    tx.row(
        &format!(
            "SELECT {VERSION_CELLS}, v.ast_json, v.source_text FROM {VERSIONS} WHERE v.butler_id = ?1 AND {filter}"
        ),
        &[&butler, &number],
    )
}

pub(crate) fn source(tx: &Tx, butler: &ButlerSummary, which: &str) -> Result<Source> {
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

pub(crate) fn history(tx: &Tx, butler: ButlerId) -> Result<Vec<Version>> {
    tx.rows(
        &format!("SELECT {VERSION_CELLS} FROM {VERSIONS} WHERE v.butler_id = ?1 ORDER BY v.version DESC NULLS FIRST"),
        &[&butler],
    )
}

stored! {
    pub(crate) struct Listener {
        butler: Principal,
        paused: bool,
        version_id: VersionId,
        /// `None` for `mailda/v1`.
        trigger: Option<String>,
    }
}

impl Listener {
    pub(crate) fn starts_on(&self, trigger: &str) -> bool {
        self.trigger.as_deref().unwrap_or(Event::MailReceived.as_str()) == trigger
    }

    pub(crate) fn first_published_at(&self, tx: &Tx) -> Result<Time> {
        tx.steady_one("SELECT min(published_at) FROM butler_versions WHERE butler_id = ?1", &[&self.butler.id])
    }

    pub(crate) fn publisher(&self, tx: &Tx) -> Result<Principal> {
        tx.steady_one(
            "SELECT u.id, u.email FROM butler_versions v CROSS JOIN users u ON u.id = v.published_by WHERE v.id = ?1",
            &[&self.version_id],
        )
    }
}

/// The live Butlers of a mailbox, in the order that they run.
pub(crate) fn listeners(tx: &Tx, mailbox: MailboxId) -> Result<Vec<Listener>> {
    tx.steady_rows(
        "SELECT b.id, b.name, b.paused, v.id, v.trigger_event FROM butler_versions v CROSS JOIN butlers b ON b.id = v.butler_id
         WHERE v.mailbox_id = ?1 AND v.state = 'published' ORDER BY v.priority, b.name",
        &[&mailbox],
    )
}

/// Those that a member runs by hand.
pub(crate) fn manual(tx: &Tx, mailbox: MailboxId) -> Result<Vec<Listener>> {
    Ok(listeners(tx, mailbox)?.into_iter().filter(|listener| listener.starts_on(Event::Manual.as_str())).collect())
}

pub(crate) fn published_by(tx: &Tx, user: &str) -> Result<Vec<String>> {
    tx.rows(
        "SELECT b.name FROM butler_versions v JOIN butlers b ON b.id = v.butler_id WHERE v.state = 'published' AND v.published_by = ?1 ORDER BY 1",
        &[&user],
    )
}

pub(crate) fn set_paused(tx: &Tx, actor: Option<&str>, butler: &ButlerSummary, paused: bool) -> Result {
    if butler.paused == paused {
        return Ok(());
    }
    tx.execute("UPDATE butlers SET paused = ?2 WHERE id = ?1", &[&butler.id, &paused])?;
    if paused {
        jobs::resume_behind_calls_of(tx, butler.id.as_str())?;
    } else {
        jobs::resume(tx, butler.id.as_str())?;
        if let Some(address) = &butler.mailbox {
            jobs::bring_forward(tx, jobs::Kind::Idle, Mailbox::named(tx, address)?.id)?;
        }
    }
    tx.audit(actor, if paused { Audited::ButlerPaused } else { Audited::ButlerResumed }, &butler.name, json!({}))
}
