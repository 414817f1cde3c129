//! The names that a Butler binds, numbered so that the machine finds one without a search.

use foldhash::HashMap;

/// The number of each name under `steps`.
#[derive(Default)]
pub(crate) struct Slots {
    numbers: HashMap<String, usize>,
    pub(crate) names: Vec<String>,
}

impl Slots {
    pub(crate) fn of(&mut self, name: &str) -> usize {
        if let Some(&slot) = self.numbers.get(name) {
            return slot;
        }
        self.numbers.insert(name.into(), self.names.len());
        self.names.push(name.into());
        self.names.len() - 1
    }
}
