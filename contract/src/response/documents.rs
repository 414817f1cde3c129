//! Documents of any kind, saved replies and secrets.

use super::Missing;
use crate::{Change, DocumentKind};
use butler_ast::{Finding, Format};

crate::declare::responses! {
    /// A live document.
    DocumentSummary {
        /// Its kind.
        kind: DocumentKind,
        /// Its name.
        name: String,
        /// Its version, unless commands have made it what it is.
        version: Option<u32>,
    }
    /// A document with its text.
    DocumentDetail {
        /// The document.
        #[serde(flatten)]
        document: DocumentSummary,
        /// Its notation.
        source_format: Format,
        /// Its text as it was written or, with no version, as the Node writes it.
        source: String,
    }
    /// One frozen version of a document.
    DocumentVersion {
        /// Its number.
        version: u32,
        /// Whether it is the live one.
        live: bool,
        /// Who published it.
        published_by: String,
        /// When.
        published_at: String,
    }
    /// What applying did to one document.
    AppliedDocument {
        /// Its kind.
        kind: DocumentKind,
        /// Its name.
        name: String,
        /// What was done.
        change: Change,
        /// Whether it had been changed on the Node since it was last applied.
        changed_on_node: bool,
        /// From what the Node had to what was given, as a unified diff.
        diff: String,
        /// What a Butler still lacks.
        missing: Vec<Missing>,
    }
    /// What applying did, or would do.
    Applied {
        /// Each document that was given, by kind and name.
        items: Vec<AppliedDocument>,
        /// Live documents that were applied before and not given now. They stay until they are retired.
        left_out: Vec<DocumentSummary>,
        /// If the whole desk was given, those of `left_out` that can be retired, which is all but mailboxes.
        deleted: Vec<DocumentSummary>,
        /// Whether those that were deleted are retired.
        pruned: bool,
        /// What a new `retention` erases at once.
        erases: Vec<Expiring>,
        /// Warnings about the documents.
        findings: Vec<Finding>,
        /// In a dry run: what would change for all mail, and what would be found in the desk.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        proof: Option<super::Proof>,
        /// Whether nothing was kept.
        dry_run: bool,
    }
    /// The mail of one mailbox that a change makes expire at once.
    Expiring {
        /// The mailbox's address.
        mailbox: String,
        /// How many cases.
        cases: u64,
        /// How many messages they have.
        messages: u64,
    }
    /// A saved reply.
    Template {
        /// Its name.
        name: String,
        /// Those of your mailboxes that may use it.
        mailboxes: Vec<String>,
        /// What must be given to fill it in.
        params: Vec<String>,
    }
    /// A saved reply, filled in.
    Rendered {
        /// Its subject.
        subject: String,
        /// Its text.
        body: String,
        /// The same text with its formatting, if it has any.
        markdown: Option<String>,
        /// Whether the template gives a subject of its own, and does not just repeat the message's.
        has_own_subject: bool,
    }
    /// A secret, without its value.
    SecretSummary {
        /// Its name.
        name: String,
        /// When it was last set.
        set_at: String,
    }
}
