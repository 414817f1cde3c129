//! The parts of connectors' answers that a program takes for trusted. Only a Connector can say that they are.

use super::flows::{Answers, Flows};
use crate::{lint::spot::Spot, program::Program};
use butler_ast::{
    Finding, Step,
    host::{FieldUse, Picks},
    wording::{excerpt, quote},
};
use std::collections::{BTreeMap, BTreeSet};

/// A part of an answer that reaches a call's `target` or `once`.
#[derive(Clone)]
pub struct Reliance {
    pub connector: String,
    pub operation: String,
    /// With dots between its keys, as in `customer.id`.
    pub path: String,
    /// Where it is first read.
    pub spot: Spot,
}

impl Reliance {
    /// For when the operation does not list it.
    pub fn unmet(&self) -> Finding {
        let Self { connector, operation, path, .. } = self;
        let what = format!(
            "a `target` or a `once` rests on {} in the answer of `{connector}.{operation}`, which a stranger may \
             have written or chosen",
            quote(path)
        );
        let fix = format!(
            "If it is the service's own, list it in that operation as `trusted: [{}]`, and keep the Connector in the \
             Butler's folder. Or have a person vouch for it with `approval.request`.",
            excerpt(path)
        );
        Finding::new(super::UNTRUSTED_SINK, what, super::WHY, fix)
    }
}

impl std::fmt::Debug for Reliance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of {}.{}", self.path, self.connector, self.operation)
    }
}

pub fn reliances(program: &Program) -> Vec<Reliance> {
    let mut binders = BTreeMap::<usize, BTreeSet<_>>::new();
    for (compiled, node) in program.operations.iter().zip(program.butler.nodes()) {
        if let (Some(slot), Step::ConnectorCall { connector, operation, .. }) = (compiled.binds, &node.step) {
            binders.entry(slot).or_default().insert((connector, operation));
        }
    }
    if binders.is_empty() {
        return Vec::new();
    }
    let flows = Flows::with(program, Answers::Claimed);
    let is_relied_on = flows.leading_to(|site| site.field_use == Some(FieldUse::Choice(Picks::Target)));
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for source in flows.sources.iter().filter(|source| is_relied_on[flows.vertex_of(source.site)]) {
        let (Some(path), Some(slot), site) = (&source.claim, source.slot, &flows.sites[source.site]) else { continue };
        for (connector, operation) in binders.get(&slot).into_iter().flatten().filter(|it| seen.insert((*it, path))) {
            found.push(Reliance {
                connector: connector.to_string(),
                operation: operation.to_string(),
                path: path.clone(),
                spot: Spot::within(site.node, site.field, &source.span),
            });
        }
    }
    found
}
