//! Documents that were applied before, are still live, and are not in the desk now.
//!
//! A folder may be only a part of a desk. So whatever it lacks is reported, but is retired only if it came from there.

use crate::{
    applied,
    applying::{Desk, Options},
    kind::title,
    of,
};
use butler_ast::wording::quote;
use contract::{
    DocumentKind,
    response::{DocumentSummary, User},
};
use mailda_base::error::{Result, conflict, invalid};
use mailda_outbound::policies;
use mailda_store::Tx;
use std::collections::BTreeSet;

pub(crate) fn left_out(tx: &Tx, desk: &Desk) -> Result<Vec<DocumentSummary>> {
    let mut left_out = Vec::new();
    for (kind, name) in crate::names(tx, None)?.into_iter().filter(|identity| !desk.documents.contains_key(identity)) {
        if applied::find(tx, kind, &name)?.is_some() {
            left_out.push(crate::show(tx, kind, &name, None)?.document);
        }
    }
    Ok(left_out)
}

#[derive(Default)]
pub(crate) struct Deleted {
    pub(crate) documents: Vec<DocumentSummary>,
    /// One of them that was not last applied from this folder, which may therefore be only a part of the desk.
    from_elsewhere: Option<DocumentSummary>,
}

impl Deleted {
    /// A mailbox stays whatever becomes of its file.
    pub(crate) fn find(tx: &Tx, desk: &Desk, options: Options) -> Result<Self> {
        let mut deleted = Self::default();
        if options.whole || desk.documents.values().any(|given| given.depth.is_some()) {
            deleted.documents = left_out(tx, desk)?;
            deleted.documents.retain(|document| document.kind != DocumentKind::Mailbox);
        } else if options.prune {
            return Err(invalid(
                "E_BAD_REQUEST",
                "`--prune` needs the whole desk",
                "Given only some files, it would retire all the others.",
                "Name the desk's folder, or add `--whole` if these files are all of it.",
            ));
        }
        let own_ids = earlier_folder_ids(tx, desk)?;
        for document in deleted.documents.iter().filter(|_| !options.whole) {
            let folder_id = applied::find(tx, document.kind, &document.name)?.and_then(|record| record.folder_id);
            if folder_id.is_none_or(|id| !own_ids.contains(&id)) {
                deleted.from_elsewhere.get_or_insert_with(|| document.clone());
            }
        }
        if options.prune {
            deleted.require_own()?;
            deleted.add_unattended_policies(tx, desk)?;
        }
        Ok(deleted)
    }

    fn require_own(&self) -> Result {
        let Some(DocumentSummary { kind, name, .. }) = &self.from_elsewhere else { return Ok(()) };
        Err(conflict(
            "E_PART_OF_A_DESK",
            format!("`--prune` would retire the {} {}, which did not come from this folder", title(*kind), quote(name)),
            "The folder may be only a part of the desk. Nothing was changed.",
            "Name the folder that holds the whole desk. If this is it, add `--whole`.",
        ))
    }

    /// Those that were made on the Node go with their Butler, and are listed so that nobody is surprised.
    fn add_unattended_policies(&mut self, tx: &Tx, desk: &Desk) -> Result {
        let butlers = self.documents.iter().filter(|document| document.kind == DocumentKind::Butler);
        let butlers: Vec<String> = butlers.map(|butler| butler.name.clone()).collect();
        for butler in &butlers {
            let policies = policies::unattended_for(tx, butler)?.into_iter();
            let unneeded = policies.filter(|policy| policy.when.0.actors().iter().all(|it| butlers.contains(it)));
            for name in unneeded.map(|policy| policy.name) {
                let policy = crate::show(tx, DocumentKind::Policy, &name, None)?.document;
                if !desk.documents.contains_key(&(policy.kind, name)) && !self.documents.contains(&policy) {
                    self.documents.push(policy);
                }
            }
        }
        Ok(())
    }

    /// Marks the folder's documents as belonging together. A part of a desk marks only those that are new to it.
    pub(crate) fn note_folder(&self, tx: &Tx, desk: &Desk) -> Result {
        let folder_id = format!("{:x}", rand::random::<u64>());
        let is_whole = self.from_elsewhere.is_none();
        for ((kind, name), given) in desk.documents.iter().filter(|(_, given)| given.depth.is_some()) {
            if is_whole || applied::find(tx, *kind, name)?.is_some_and(|record| record.folder_id.is_none()) {
                applied::note_folder(tx, *kind, name, &folder_id, given.depth)?;
            }
        }
        let mut still_to_prune = self.documents.iter().filter(|_| is_whole);
        still_to_prune.try_for_each(|it| applied::note_folder(tx, it.kind, &it.name, &folder_id, None))
    }
}

/// The ids under which this folder was applied before. It is known by a document that is as deep in it as it was then.
/// A document that is now nearer the top shows that this is a folder within that one.
fn earlier_folder_ids(tx: &Tx, desk: &Desk) -> Result<BTreeSet<String>> {
    let mut same = BTreeSet::new();
    let mut outer = BTreeSet::new();
    for ((kind, name), given) in desk.documents.iter().filter(|(_, given)| given.depth.is_some()) {
        match applied::find(tx, *kind, name)? {
            Some(record) if record.depth == given.depth => same.extend(record.folder_id),
            Some(record) if record.depth > given.depth => outer.extend(record.folder_id),
            _ => {}
        }
    }
    Ok(&same - &outer)
}

/// It is forgotten too, so that a document that is later made on the Node under its name does not count as deleted.
pub(crate) fn retire(tx: &Tx, actor: &User, DocumentSummary { kind, name, .. }: &DocumentSummary) -> Result {
    of(*kind).retire(tx, actor, name)?;
    applied::forget(tx, *kind, name)
}
