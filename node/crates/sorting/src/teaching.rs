//! Examples from files. The caller then trains the Sorter, with [`training::finish`].

use crate::{examples, sorters, sorters::Live, training};
use mailda_base::error::Result;
use mailda_sorter::Question;
use mailda_store::{Lock, Tx};
use mailda_versions::frozen::{services::Service, sorters::Sorter};
use std::collections::HashSet;

/// A text that was taught before takes its new answer, and is not added twice. Says how many examples are new.
pub fn teach(tx: &Tx, sorter: Sorter, given: &[(Question, Option<String>)]) -> Result<usize> {
    tx.lock(Lock::Sorters)?;
    let live = Live::of(tx, sorter)?;
    let texts = HashSet::<_>::from_iter(given.iter().map(|(question, _)| question));
    let mut new = HashSet::<_>::from_iter(given.iter().cloned());
    let mut outdated = Vec::new();
    for (id, question, answer) in examples::taught(tx, live.name())? {
        if texts.contains(&question) && !new.remove(&(question, answer)) {
            outdated.push(id);
        }
    }
    examples::remove(tx, &outdated)?;
    let count = new.len();
    for (place, (question, answer)) in given.iter().filter(|example| new.remove(*example)).enumerate() {
        examples::teach(tx, live.name(), (live.state.revision, place), question, answer.as_deref())?;
    }
    sorters::note_new_examples(tx, live.name())?;
    training::claim(tx, live.name(), 1).map(|()| count)
}

/// Drops every example that came from a file, and says how many there were.
pub fn forget(tx: &Tx, sorter: &Sorter) -> Result<usize> {
    tx.lock(Lock::Sorters)?;
    let count = examples::remove_taught(tx, sorter.name())?;
    training::start_afresh(tx, sorter.name())?;
    training::claim(tx, sorter.name(), 1).map(|()| count)
}
