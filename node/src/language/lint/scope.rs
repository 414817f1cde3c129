//! The names that are bound on every path to a node. Scopes share their structure, so handing one along an edge is
//! free, and meeting two costs only what differs between them.

use super::types::Typed;
use std::rc::Rc;

/// A binary tree over slot numbers, highest bit first.
#[derive(Clone, Default)]
pub(super) struct Scope(Option<Rc<Branch>>);

#[derive(Clone)]
enum Branch {
    Leaf(Typed),
    Fork([Scope; 2]),
}

/// The height of every scope of one program.
#[derive(Clone, Copy)]
pub(super) struct Height(u32);

impl Height {
    pub(super) fn for_slots(slots: usize) -> Self {
        Self(slots.next_power_of_two().ilog2())
    }
}

impl Scope {
    pub(super) fn get(&self, slot: usize, Height(height): Height) -> Option<Typed> {
        match self.0.as_deref()? {
            Branch::Leaf(typed) => Some(*typed),
            Branch::Fork(sides) => sides[slot >> (height - 1) & 1].get(slot, Height(height - 1)),
        }
    }

    pub(super) fn bind(&mut self, slot: usize, Height(height): Height, typed: Typed) {
        if height == 0 {
            self.0 = Some(Rc::new(Branch::Leaf(typed)));
        } else if let Branch::Fork(sides) =
            Rc::make_mut(self.0.get_or_insert_with(|| Rc::new(Branch::Fork(Default::default()))))
        {
            sides[slot >> (height - 1) & 1].bind(slot, Height(height - 1), typed);
        }
    }

    /// What both have.
    pub(super) fn meet(&self, other: &Self) -> Self {
        let met = match (self.0.as_deref(), other.0.as_deref()) {
            _ if self.is(other) => return self.clone(),
            (Some(Branch::Leaf(ours)), Some(Branch::Leaf(theirs))) if ours == theirs => return other.clone(),
            (Some(Branch::Leaf(ours)), Some(Branch::Leaf(theirs))) => Branch::Leaf(ours.or(*theirs)),
            (Some(Branch::Fork(ours)), Some(Branch::Fork(theirs))) => {
                let sides = [ours[0].meet(&theirs[0]), ours[1].meet(&theirs[1])];
                let same = |as_these: &[Self; 2]| sides[0].is(&as_these[0]) && sides[1].is(&as_these[1]);
                if same(theirs) || same(ours) {
                    return if same(theirs) { other.clone() } else { self.clone() };
                }
                Branch::Fork(sides)
            }
            _ => return Self::default(),
        };
        Self(Some(Rc::new(met)))
    }

    fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }
}
