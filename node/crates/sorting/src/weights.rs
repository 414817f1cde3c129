//! The table `sorter_weights`. Every server of a Node sorts with the same stored weights.

use mailda_base::{
    clock::Time,
    error::{Error, Result},
};
use mailda_sorter::{Measured, Model};
use mailda_store::{Json, Tx, stored, vault::Vault};
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc};

stored! {
    /// What is known of some weights without opening them.
    pub(crate) struct Summary {
        /// That of the examples which they were trained on.
        revision: u64,
        definition: String,
        /// The names of the answers that they rank, in order.
        answers: Json<Vec<String>>,
        measured: Json<Measured>,
        trained_at: Time,
    }
}

fn binding(sorter: &str) -> String {
    format!("sorter/{sorter}")
}

/// They are megabytes, so this is done before the write that stores them.
pub(crate) fn seal(vault: &Vault, sorter: &str, model: &Model) -> Result<Vec<u8>> {
    let bytes = model.to_bytes().map_err(|error| Error::failed("storing a Sorter's weights", error.to_string()))?;
    vault.encrypt(&binding(sorter), &bytes)
}

impl Summary {
    pub(crate) fn find(tx: &Tx, sorter: &str) -> Result<Option<Self>> {
        tx.row(&format!("SELECT {} FROM sorter_weights WHERE sorter = $1", Self::COLUMNS), &[&sorter])
    }

    pub(crate) fn store(&self, tx: &Tx, sorter: &str, ciphertext: Vec<u8>) -> Result {
        remove(tx, sorter)?;
        tx.insert(
            "sorter_weights",
            &[
                ("sorter", &sorter),
                ("serial", &rand::random::<i64>()),
                ("revision", &self.revision),
                ("definition", &self.definition),
                ("answers", &self.answers),
                ("measured", &self.measured),
                ("trained_at", &self.trained_at),
                ("ciphertext", &ciphertext),
            ],
        )
    }
}

pub(crate) fn remove(tx: &Tx, sorter: &str) -> Result {
    tx.execute("DELETE FROM sorter_weights WHERE sorter = $1", &[&sorter])
}

/// The weights that a process has opened. They are used only while the stored ones have the same serial number.
#[derive(Default)]
pub struct Models(Mutex<HashMap<String, (i64, Arc<Model>)>>);

impl Models {
    pub(crate) fn get(&self, tx: &Tx, sorter: &str) -> Result<Option<Arc<Model>>> {
        let Some(serial) = tx.row::<i64>("SELECT serial FROM sorter_weights WHERE sorter = $1", &[&sorter])? else {
            self.0.lock().remove(sorter);
            return Ok(None);
        };
        if let Some((_, model)) = self.0.lock().get(sorter).filter(|(opened, _)| *opened == serial) {
            return Ok(Some(model.clone()));
        }
        let ciphertext: Vec<u8> = tx.one("SELECT ciphertext FROM sorter_weights WHERE sorter = $1", &[&sorter])?;
        let bytes = tx.vault.decrypt(&binding(sorter), &ciphertext)?;
        let model = Arc::new(Model::from_bytes(&bytes).map_err(|error| Error::damaged(sorter, error.to_string()))?);
        self.0.lock().insert(sorter.into(), (serial, model.clone()));
        Ok(Some(model))
    }
}
