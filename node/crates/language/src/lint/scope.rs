//! The names that are bound on every path to a node. Scopes share their structure, so handing one along an edge is
//! free, and comparing two costs only what differs between them.

use super::typed::Typed;
use imbl::{OrdMap, ordmap::DiffItem};

/// Each bound name's type, by its slot.
#[derive(Clone, Default)]
pub(super) struct Scope(OrdMap<usize, Typed>);

impl Scope {
    pub(super) fn get(&self, slot: usize) -> Option<Typed> {
        self.0.get(&slot).copied()
    }

    pub(super) fn bind(&mut self, slot: usize, typed: Typed) {
        self.0.insert(slot, typed);
    }

    /// Keeps a name only if another path has it too, and then as either type.
    fn narrow(&mut self, slot: usize, theirs: Option<Typed>) {
        match (self.get(slot), theirs) {
            (Some(ours), Some(theirs)) if ours != theirs => self.bind(slot, ours.or(theirs)),
            (Some(_), None) => _ = self.0.remove(&slot),
            _ => {}
        }
    }
}

/// The scopes of the paths that meet at one place.
#[derive(Clone, Default)]
pub(super) struct ScopeMerge(Option<MergedScopes>);

#[derive(Clone)]
struct MergedScopes {
    common: Scope,
    /// Paths that are added one after another differ little, where the last may differ much from `common`.
    last_added: Scope,
}

impl ScopeMerge {
    pub(super) fn add(&mut self, path: &Scope) {
        let Some(MergedScopes { common, last_added }) = &mut self.0 else {
            self.0 = Some(MergedScopes { common: path.clone(), last_added: path.clone() });
            return;
        };
        let fewest_differences = last_added.0.len().abs_diff(path.0.len());
        if common.0.len() <= fewest_differences {
            common.0.clone().keys().for_each(|&slot| common.narrow(slot, path.get(slot)));
        } else if path.0.len() <= fewest_differences {
            let kept = path.0.iter().filter_map(|(&slot, &theirs)| Some((slot, common.get(slot)?.or(theirs))));
            *common = Scope(kept.collect());
        } else {
            for difference in last_added.0.diff(&path.0) {
                match difference {
                    DiffItem::Add(..) => {}
                    DiffItem::Remove(&slot, _) => common.narrow(slot, None),
                    DiffItem::Update { new: (&slot, &theirs), .. } => common.narrow(slot, Some(theirs)),
                }
            }
        }
        *last_added = path.clone();
    }

    /// What every path has. `None` if there was no path.
    pub(super) fn into_scope(self) -> Option<Scope> {
        self.0.map(|met| met.common)
    }
}
