//! The versions of every kind of document but Butlers and policies, which have their own.

pub mod connectors;
pub mod hooks;
pub mod models;
pub mod promises;
pub mod services;
pub mod sorters;
pub mod teams;
pub mod templates;
pub mod written;

use butler_ast::{Finding, Format, wording::quote};
use contract::{
    DocumentKind,
    response::{DocumentVersion, User, parts},
};
use mailda_base::{
    clock::Time,
    document::Document,
    error::{Result, conflict},
};
use mailda_store::{Tx, audit::Audited, stored};
use serde_json::json;
use sha2::{Digest, Sha256};

stored! {
    #[derive(Clone)]
    pub struct Source {
        format: Format = "source_format",
        text: String = "source_text",
    }
}

impl Source {
    /// The same whichever editor saved it.
    pub fn normalized(&self) -> Self {
        Self { format: self.format, text: self.text.trim_start_matches('\u{feff}').replace("\r\n", "\n") }
    }

    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.text))
    }

    /// What was checked when it was published.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_value(butler_ast::read_value(&self.text, self.format)?)?)
    }
}

/// Whether it can name a document that people pick from a list, as in `Refund policy`. It must also suit a file.
pub fn is_title(name: &str) -> bool {
    let plain = name.replace([' ', ',', '\'', '’', '&', '(', ')'], "-");
    mailda_directory::secrets::is_plain_name(&plain) && !name.ends_with(' ') && !name.contains("  ")
}

/// Refuses a new name that differs from one in use only in letter case.
pub fn require_distinct<'a>(kind: DocumentKind, name: &str, in_use: impl IntoIterator<Item = &'a String>) -> Result {
    let folded = name.to_lowercase();
    let Some(alike) = in_use.into_iter().find(|other| *other != name && other.to_lowercase() == folded) else {
        return Ok(());
    };
    Err(conflict(
        "E_NAME_IN_USE",
        format!("there is a {kind} called {} already", quote(alike)),
        "People would take one for the other, and so would a file system that ignores letter case.",
        "Give it another name, or change that one.",
    ))
}

pub fn names(tx: &Tx, kind: DocumentKind) -> Result<Vec<String>> {
    tx.rows("SELECT name FROM documents WHERE kind = $1 AND is_live = 1 ORDER BY name", &[&kind])
}

pub fn live(tx: &Tx, kind: DocumentKind, name: &str) -> Result<Option<(u32, Source)>> {
    tx.row(
        &format!("SELECT version, {} FROM documents WHERE kind = $1 AND name = $2 AND is_live = 1", Source::COLUMNS),
        &[&kind, &name],
    )
}

pub fn all_live<T: serde::de::DeserializeOwned>(tx: &Tx, kind: DocumentKind) -> Result<Vec<T>> {
    let sql = &format!("SELECT {} FROM documents WHERE kind = $1 AND is_live = 1 ORDER BY name", Source::COLUMNS);
    tx.rows(sql, &[&kind])?.iter().map(Source::parse).collect()
}

pub fn version(tx: &Tx, kind: DocumentKind, name: &str, number: u32) -> Result<Option<Source>> {
    tx.row(
        &format!("SELECT {} FROM documents WHERE kind = $1 AND name = $2 AND version = $3", Source::COLUMNS),
        &[&kind, &name, &number],
    )
}

pub fn to_document_version((version, live, published_by, at): (u32, bool, String, Time)) -> DocumentVersion {
    parts::DocumentVersion { version, live, published_by, published_at: at.to_string() }.into()
}

pub fn history(tx: &Tx, kind: DocumentKind, name: &str) -> Result<Vec<DocumentVersion>> {
    let sql = "SELECT version, is_live, (SELECT email FROM users WHERE id = published_by), published_at FROM documents
               WHERE kind = $1 AND name = $2 ORDER BY version DESC";
    Ok(tx.rows(sql, &[&kind, &name])?.into_iter().map(to_document_version).collect())
}

pub fn supersede(tx: &Tx, kind: DocumentKind, name: &str) -> Result {
    tx.execute("UPDATE documents SET is_live = 0 WHERE kind = $1 AND name = $2 AND is_live = 1", &[&kind, &name])
}

pub fn publish(tx: &Tx, actor: &User, kind: DocumentKind, name: &str, source: &Source) -> Result {
    let number: u32 =
        tx.one("SELECT coalesce(max(version), 0) + 1 FROM documents WHERE kind = $1 AND name = $2", &[&kind, &name])?;
    supersede(tx, kind, name)?;
    tx.execute(
        "INSERT INTO documents (kind, name, version, is_live, published_by, published_at, source_format, source_text)
         VALUES ($1, $2, $3, 1, $4, $5, $6, $7)",
        &[&kind, &name, &number, &actor.id, &tx.now, &source.format, &source.text],
    )?;
    let detail = json!({"kind": kind, "version": number, "sourceSha256": source.sha256()});
    tx.audit(Some(&actor.email), Audited::DocumentPublished, name, detail)
}

pub fn retire(tx: &Tx, actor: &User, kind: DocumentKind, name: &str) -> Result {
    supersede(tx, kind, name)?;
    tx.audit(Some(&actor.email), Audited::DocumentRetired, name, json!({"kind": kind}))
}

impl Source {
    pub fn document(&self) -> Document<'_> {
        let malformed = |what| {
            let why = "A document is read strictly, so that nothing in it is silently ignored.";
            Finding::new("E_DOCUMENT_MALFORMED", what, why, "`mailda schema KIND` says what it takes.")
        };
        Document { source: &self.text, format: self.format, malformed }
    }

    /// Gives a refusal the place of the key that `path` ends with.
    pub fn at<T>(&self, path: &[&str], outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| self.document().place(path, error))
    }
}
