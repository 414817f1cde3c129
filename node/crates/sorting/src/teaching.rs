//! Examples from files. The caller then trains the Sorter, with [`training::finish`].
//!
//! A file's rows are stored a batch at a time, so that mail has its turn in between. They are stored as withdrawn, and
//! one last write makes them all count, so a teaching that is cut short teaches nothing.

use crate::{examples, files::Given, sorters, sorters::Live, training};
use budgets::SORTER_EXAMPLES_PER_BATCH;
use mailda_base::error::{Result, no_such};
use mailda_store::{Lock, Store, Tx};
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::collections::HashSet;

/// What some files change of a Sorter's examples, stored and not yet in use.
pub struct Staged {
    sorter: String,
    /// The ids of the examples from files that it was compared with.
    compared_with: HashSet<String>,
    /// The ids of those whose text has another answer now.
    outdated: Vec<String>,
    new: Vec<String>,
}

/// It may be retired while it is being taught.
fn live(tx: &Tx, name: &str) -> Result<Live> {
    Live::find(tx, name)?.ok_or_else(|| no_such("sorter", name))
}

impl Staged {
    /// A text that was taught before takes its new answer, and is not added twice.
    pub fn new(store: &Store, sorter: &Sorter, given: &[Given]) -> Result<Self> {
        let name = sorter.name();
        let earlier = store.read(|tx| examples::taught(tx, name))?;
        let texts = HashSet::<_>::from_iter(given.iter().map(|it| &it.question));
        let mut unknown = HashSet::<_>::from_iter(given.iter().map(|it| (&it.question, &it.answer)));
        let mut staged =
            Self { sorter: name.into(), compared_with: HashSet::new(), outdated: Vec::new(), new: Vec::new() };
        for taught in earlier.iter().filter(|taught| !taught.is_withdrawn) {
            if texts.contains(&taught.question) && !unknown.remove(&(&taught.question, &taught.answer)) {
                staged.outdated.push(taught.id.clone());
            }
            staged.compared_with.insert(taught.id.clone());
        }
        // No other teaching gets the same revision.
        let (revision, began) = store.write_shared(|tx| {
            tx.lock(Lock::Sorters)?;
            sorters::note_new_examples(tx, name)?;
            Ok((live(tx, name)?.state.revision, tx.now))
        })?;
        let new = Vec::from_iter(given.iter().filter(|it| unknown.remove(&(&it.question, &it.answer))));
        for batch in new.chunks(SORTER_EXAMPLES_PER_BATCH.size()) {
            store.write_lazily(|tx| {
                tx.lock(Lock::Sorters)?;
                live(tx, name)?;
                for example in batch {
                    let place = (revision, staged.new.len());
                    staged.new.push(examples::stage(&tx.at(began), name, place, example)?);
                }
                Ok(())
            })?;
        }
        Ok(staged)
    }

    /// Says how many examples are new. It gives `None`, and teaches nothing, if another command has changed the
    /// examples from files meanwhile. The caller then stages them again.
    pub fn put_to_use(&self, tx: &Tx) -> Result<Option<usize>> {
        tx.lock(Lock::Sorters)?;
        let is_current = HashSet::from_iter(examples::ids_taught(tx, &self.sorter)?) == self.compared_with;
        if !is_current || examples::put_to_use(tx, &self.new)? < self.new.len() {
            return examples::remove(tx, &self.new).map(|()| None);
        }
        examples::remove(tx, &self.outdated)?;
        sorters::note_new_examples(tx, &self.sorter)?;
        training::claim(tx, &self.sorter, 1).map(|()| Some(self.new.len()))
    }
}

/// Drops every example that came from a file, and says how many there were.
pub fn forget(tx: &Tx, sorter: &Sorter) -> Result<usize> {
    tx.lock(Lock::Sorters)?;
    let count = examples::ids_taught(tx, sorter.name())?.len();
    examples::remove_taught(tx, sorter.name())?;
    training::start_afresh(tx, sorter.name())?;
    training::claim(tx, sorter.name(), 1).map(|()| count)
}

/// The ids of every Sorter's examples from files whose text is wanted.
pub fn ids_of(tx: &Tx, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    examples::ids_by_cells(tx, is_wanted)
}

/// Forgets some of those. Weights that were trained on them go at once, and a job trains new ones.
pub fn erase(tx: &Tx, ids: &[String]) -> Result {
    examples::erase_taught(tx, ids)?.iter().try_for_each(|sorter| training::start_afresh(tx, sorter))
}
