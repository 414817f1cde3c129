//! Finds a node by its id.

use super::envelope::{Envelope, Head};
use crate::{
    Finding,
    wording::{did_you_mean, quote},
};
use budgets::REPORT_MAX_FINDINGS_SHOWN;
use foldhash::{HashMap, HashMapExt};

/// Each id's node. An id given twice has none, so that edges to it raise no second finding.
pub(super) struct Ids<'t>(pub(super) HashMap<&'t str, Option<usize>>);

impl<'t> Ids<'t> {
    pub(super) fn index(heads: &[Head<'t>], findings: &mut Vec<Finding>) -> Self {
        let mut ids = HashMap::with_capacity(heads.len());
        for (index, head) in heads.iter().enumerate() {
            if ids.insert(head.id, Some(index)).is_some() {
                ids.insert(head.id, None);
                let finding = Finding::new(
                    "E_BUTLER_DUPLICATE_NODE_ID",
                    format!("two nodes are called {}", quote(head.id)),
                    "An edge names a node by its id, and could mean either.",
                    "Rename one of them, and the edges meant for it.",
                );
                findings.push(finding.in_node(head.id).at(head.id_value.span()));
            }
        }
        Self(ids)
    }

    pub(super) fn entry(&self, envelope: &Envelope, findings: &mut Vec<Finding>) -> Option<usize> {
        let name = envelope.entry.text()?;
        self.0.get(name).copied().unwrap_or_else(|| {
            let finding = Finding::new(
                "E_BUTLER_NO_ENTRY",
                format!("`entry` is {}, and no node has that id", quote(name)),
                "A run has to start somewhere.",
                format!("{}Name the node that comes first.", self.suggest(name, findings)),
            );
            findings.push(finding.at(envelope.entry.span()));
            None
        })
    }

    /// A search reads every id, so only the findings that a reader will see get one.
    pub(super) fn suggest(&self, name: &str, findings: &[Finding]) -> String {
        let is_shown = findings.len() < REPORT_MAX_FINDINGS_SHOWN.size();
        if is_shown { did_you_mean(name, self.0.keys().copied()) } else { String::new() }
    }
}
