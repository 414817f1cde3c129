//! A Node's Sorters: their examples, their weights and their choices, and the jobs by which they learn.
//!
//! What a person does to a case leaves a job, which reads a verdict from the case and keeps it as an example
//! (`lessons`). A changed example leaves a job that trains (`training`). All slow work is done between transactions.

pub mod choices;
mod examples;
pub mod files;
pub mod lessons;
mod sorters;
pub mod sorting;
pub mod standing;
pub mod teaching;
pub mod training;
mod verdicts;
mod weights;

use mailda_base::error::Result;
pub use mailda_sorter::{Question, has_full_name};
use mailda_store::Tx;
use mailda_versions::frozen::{self, services::Service, sorters::Sorter};
use runtime_ids::MessageId;
pub use weights::Models;

/// Forgets these messages. Weights that were trained on them go at once, and a job trains new ones.
pub fn erase(tx: &Tx, messages: &[MessageId]) -> Result {
    choices::erase(tx, messages)?;
    examples::erase(tx, messages)?.iter().try_for_each(|sorter| training::start_afresh(tx, sorter))
}

/// What Sorters have learned of a label counts for its new name, once their documents list that.
pub fn rename_label(tx: &Tx, old: &str, new: &str) -> Result {
    let all: Vec<Sorter> = frozen::all_live(tx, Sorter::KIND)?;
    for sorter in all.iter().filter(|sorter| sorter.templates.is_empty()) {
        examples::rename_answer(tx, sorter.name(), old, new)?;
        choices::rename_answer(tx, sorter.name(), old, new)?;
        // If its document was changed first, it has since taken those cases for "none of these".
        if sorter.answers().iter().any(|answer| answer == new) {
            training::note_published(tx, sorter)?;
        }
    }
    Ok(())
}
