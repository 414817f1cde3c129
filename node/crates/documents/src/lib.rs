//! A desk as documents: each kind, and `apply`.
//!
//! A new kind takes a word in the contract, a file here that implements [`Kind`], and a line in
//! [`of`].

mod applied;
pub mod applying;
mod butlers;
mod cross_checking;
mod deleted;
mod dependents;
mod kind;
mod mailboxes;
mod mentions;
mod policies;
mod promises;
mod rating_links;
mod services;
mod sorters;
mod teams;
mod templates;
mod values;

use butler_ast::{
    Finding,
    wording::{did_you_mean, list},
};
use contract::{
    DocumentKind,
    response::{DocumentDetail, DocumentSummary, DocumentVersion, User, parts},
};
use dependents::Dependents;
pub use kind::Source;
use kind::{Checked, CurrentDocument, Kind, title};
pub use mailboxes::require_not_through_a_team;
use mailda_base::{
    document::Document,
    error::{Result, no_such},
};
use mailda_store::Tx;
use mailda_versions::{
    frozen,
    frozen::{connectors::Connector, models::Model, services::Contact},
};
pub use mentions::mentioning;
pub use rating_links::require_rating_page;
use serde_json::{Value, json};
use services::Services;
use std::marker::PhantomData;

const KINDS: [&dyn Kind; DocumentKind::ALL.len()] = [
    &teams::Teams,
    &mailboxes::Mailboxes,
    &values::ValueSets,
    &templates::Templates,
    &Services::<Contact>(PhantomData),
    &Services::<Connector>(PhantomData),
    &Services::<Model>(PhantomData),
    &sorters::Sorters,
    &butlers::Butlers,
    &policies::Policies,
    &promises::Promises,
];

fn of(kind: DocumentKind) -> &'static dyn Kind {
    KINDS[DocumentKind::ALL.iter().position(|known| *known == kind).unwrap_or_default()]
}

/// The kind that a document says that it is, in any letter case.
pub fn kind_of(value: &Value) -> Option<DocumentKind> {
    DocumentKind::named(&value["kind"].as_str()?.to_lowercase())
}

/// All that can be known without a Node.
fn read(source: &Source) -> Result<(DocumentKind, Box<dyn Checked>)> {
    let value = butler_ast::read_value(&source.text, source.format)?;
    let Some(kind) = kind_of(&value) else {
        let titles = Vec::from_iter(DocumentKind::ALL.iter().map(|kind| title(*kind)));
        let titles = || titles.iter().map(String::as_str);
        let hint = did_you_mean(value["kind"].as_str().unwrap_or_default(), titles());
        let malformed = |what| {
            Finding::new(
                "E_DOCUMENT_MALFORMED",
                what,
                "Its kind says how a document is read.",
                "Correct `kind`, or take the file out of the desk's folder.",
            )
        };
        let what = format!("{hint}`kind` must be one of {}", list(titles()));
        return Err(Document { source: &source.text, format: source.format, malformed }.fault(&["kind"], what));
    };
    of(kind).read(source).map(|checked| (kind, checked))
}

/// Its warnings, if it has no error.
pub fn check(source: &Source) -> Result<Vec<Finding>> {
    read(source).map(|(_, checked)| checked.warnings())
}

/// Its kind, its name and its warnings, if it has no error.
pub fn identify(source: &Source) -> Result<(DocumentKind, String, Vec<Finding>)> {
    read(source).map(|(kind, checked)| (kind, checked.name(), checked.warnings()))
}

/// With no kind, one that takes a document of any.
pub fn schema(kind: Option<DocumentKind>) -> Value {
    if let Some(kind) = kind {
        return of(kind).schema();
    }
    let branch = |kind: &DocumentKind| {
        // An id of its own keeps each one's references inside it.
        let mut schema = of(*kind).schema();
        schema["$id"] = format!("urn:mailda:{kind}").into();
        json!({"if": {"properties": {"kind": {"const": title(*kind)}}}, "then": schema})
    };
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Mailda document", "type": "object",
        "required": ["kind"],
        "properties": {"kind": {"enum": Vec::from_iter(DocumentKind::ALL.iter().map(|kind| title(*kind)))}},
        "allOf": Vec::from_iter(DocumentKind::ALL.iter().map(branch)),
    })
}

/// The live documents' kinds and names, in the order that they could be applied.
pub fn names(tx: &Tx, only: Option<DocumentKind>) -> Result<Vec<(DocumentKind, String)>> {
    let mut all = Vec::new();
    for &kind in DocumentKind::ALL.iter().filter(|kind| only.is_none_or(|only| only == **kind)) {
        all.extend(of(kind).names(tx)?.into_iter().map(|name| (kind, name)));
    }
    Ok(all)
}

fn not_there(kind: DocumentKind, name: &str) -> mailda_base::error::Error {
    no_such("document", format!("{} {name}", title(kind)))
}

/// With no version, as it stands.
pub fn show(tx: &Tx, kind: DocumentKind, name: &str, version: Option<u32>) -> Result<DocumentDetail> {
    let name = of(kind).spelling(name);
    let found = match version {
        Some(number) => of(kind).version(tx, &name, number)?.map(|source| CurrentDocument { version, source }),
        None => of(kind).standing(tx, &name)?,
    };
    let CurrentDocument { version, source } = found.ok_or_else(|| not_there(kind, &name))?;
    let document = parts::DocumentSummary { kind, name, version }.into();
    Ok(parts::DocumentDetail { document, source_format: source.format, source: source.text }.into())
}

pub fn history(tx: &Tx, kind: DocumentKind, name: &str) -> Result<Vec<DocumentVersion>> {
    let versions = of(kind).history(tx, &of(kind).spelling(name))?;
    if versions.is_empty() { show(tx, kind, name, None).map(|_| versions) } else { Ok(versions) }
}

pub fn retire(tx: &Tx, actor: &User, kind: DocumentKind, name: &str) -> Result<DocumentSummary> {
    let document = show(tx, kind, name, None)?.document;
    let dependents = Dependents::now(tx)?;
    of(kind).retire(tx, actor, &document.name)?;
    dependents.require_unharmed(tx).map(|()| document)
}

/// For a mailbox that is being removed.
pub fn forget_mailbox(tx: &Tx, address: &str) -> Result {
    frozen::supersede(tx, DocumentKind::Mailbox, address)?;
    applied::forget(tx, DocumentKind::Mailbox, address)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_kinds_are_in_the_contracts_order() {
        assert_eq!(super::KINDS.map(|kind| kind.word()), *contract::DocumentKind::ALL);
    }
}
