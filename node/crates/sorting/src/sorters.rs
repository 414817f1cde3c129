//! The table `sorters`, which says how far each live Sorter is with its learning. It changes under [`Lock::Sorters`].
//!
//! [`Lock::Sorters`]: mailda_store::Lock::Sorters

use mailda_base::{clock::Time, error::Result};
use mailda_store::{Tx, stored};
use mailda_versions::frozen::{models::Model, services::Service, sorters::Sorter};
use serde_json::json;

stored! {
    #[derive(Default)]
    pub(crate) struct State {
        /// It rises whenever an example changes.
        revision: u64,
        /// Weights from before this revision may hold something that has been erased.
        erased_revision: u64,
        /// The old cases after this id are still to be read.
        read_after: Option<String>,
        /// When its checks last contradicted its bound.
        changed_at: Option<Time>,
        /// The code of what keeps it from training.
        fault: Option<String>,
    }
}

/// A Sorter's document, with all else that its weights depend on.
pub(crate) struct Live {
    pub(crate) document: Sorter,
    pub(crate) state: State,
    pub(crate) model: Option<Model>,
}

impl Live {
    pub(crate) fn find(tx: &Tx, name: &str) -> Result<Option<Self>> {
        Sorter::live(tx, name)?.map(|document| Self::of(tx, document)).transpose()
    }

    pub(crate) fn of(tx: &Tx, document: Sorter) -> Result<Self> {
        let sql = format!("SELECT {} FROM sorters WHERE name = $1", State::COLUMNS);
        let state = tx.row(&sql, &[&document.name()])?.unwrap_or_default();
        let model = document.embeddings.as_deref().map_or(Ok(None), |name| Model::live(tx, name))?;
        Ok(Self { document, state, model })
    }

    pub(crate) fn name(&self) -> &str {
        self.document.name()
    }

    /// What its embeddings come from, or `""`. Those of two models cannot be compared.
    pub(crate) fn embedder(&self) -> String {
        self.model.as_ref().map(|model| format!("{} {}", model.name(), model.model)).unwrap_or_default()
    }

    /// Weights are sure of nothing unless they were trained under the same.
    pub(crate) fn definition(&self) -> String {
        let Self { document, state, .. } = self;
        let changed_at = state.changed_at.map(|time| time.0);
        json!([document.answers(), document.mailboxes(), document.bound(), self.embedder(), changed_at]).to_string()
    }
}

/// Makes the row if there is none.
pub(crate) fn set_read_after(tx: &Tx, name: &str, case: Option<&str>) -> Result {
    let sql = "INSERT INTO sorters (name, read_after) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET read_after = $2";
    tx.execute(sql, &[&name, &case])
}

pub(crate) fn note_new_examples(tx: &Tx, name: &str) -> Result {
    tx.execute("UPDATE sorters SET revision = revision + 1 WHERE name = $1", &[&name])
}

pub(crate) fn note_erasure(tx: &Tx, name: &str) -> Result {
    tx.execute("UPDATE sorters SET revision = revision + 1, erased_revision = revision + 1 WHERE name = $1", &[&name])
}

pub(crate) fn note_contradiction(tx: &Tx, name: &str) -> Result {
    tx.execute("UPDATE sorters SET changed_at = $2 WHERE name = $1", &[&name, &tx.now])
}

pub(crate) fn forget_contradiction(tx: &Tx, name: &str) -> Result {
    tx.execute("UPDATE sorters SET changed_at = NULL WHERE name = $1", &[&name])
}

pub(crate) fn set_fault(tx: &Tx, name: &str, code: Option<&str>) -> Result {
    tx.execute("UPDATE sorters SET fault = $2 WHERE name = $1", &[&name, &code])
}
