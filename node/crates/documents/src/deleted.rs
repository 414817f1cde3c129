//! Documents that were applied before, are still live, and are not in the desk now.

use crate::{
    applying::{Desk, Options, forget_applied, last_applied},
    of,
};
use contract::{
    DocumentKind,
    response::{DocumentSummary, User},
};
use mailda_base::error::{Result, invalid};
use mailda_store::Tx;

pub(crate) fn left_out(tx: &Tx, desk: &Desk) -> Result<Vec<DocumentSummary>> {
    let mut left_out = Vec::new();
    for (kind, name) in crate::names(tx, None)?.into_iter().filter(|identity| !desk.documents.contains_key(identity)) {
        if last_applied(tx, kind, &name)?.is_some() {
            left_out.push(crate::show(tx, kind, &name, None)?.document);
        }
    }
    Ok(left_out)
}

/// Only the whole desk shows that a document was deleted. A mailbox stays whatever becomes of its file.
pub(crate) fn find(tx: &Tx, desk: &Desk, options: Options) -> Result<Vec<DocumentSummary>> {
    if options.prune && !options.whole {
        return Err(invalid(
            "E_BAD_REQUEST",
            "`--prune` needs the whole desk",
            "Given only some files, it would retire all the others.",
            "Name the desk's folder, or add `--whole` if these files are all of it.",
        ));
    }
    let mut deleted = if options.whole { left_out(tx, desk)? } else { Vec::new() };
    deleted.retain(|document| document.kind != DocumentKind::Mailbox);
    Ok(deleted)
}

/// It is forgotten too, so that a document that is later made on the Node under its name does not count as deleted.
pub(crate) fn retire(tx: &Tx, actor: &User, DocumentSummary { kind, name, .. }: &DocumentSummary) -> Result {
    of(*kind).retire(tx, actor, name)?;
    forget_applied(tx, *kind, name)
}
