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
pub use mailda_sorter::Question;
use mailda_store::Tx;
use runtime_ids::MessageId;
pub use weights::Models;

/// Forgets these messages. Weights that were trained on them go at once, and a job trains new ones.
pub fn erase(tx: &Tx, messages: &[MessageId]) -> Result {
    choices::erase(tx, messages)?;
    examples::erase(tx, messages)?.iter().try_for_each(|sorter| training::start_afresh(tx, sorter))
}
