//! The values of a case's fields, which are content.

use crate::{
    Case,
    events::{By, Event, Kind},
};
use mailda_base::error::Result;
use mailda_directory::profile::Profile;
use mailda_store::{Json, Tx};
use runtime_ids::CaseId;
use serde_json::Value;
use std::collections::BTreeMap;

fn binding(case: CaseId, name: &str) -> String {
    format!("{case}/field/{name}")
}

/// Each field's name and ciphertext.
pub fn sealed(tx: &Tx, case: CaseId) -> Result<Vec<(String, Vec<u8>)>> {
    tx.rows("SELECT name, value_ciphertext FROM case_fields WHERE case_id = $1", &[&case])
}

pub fn open(tx: &Tx, case: CaseId, name: &str, ciphertext: &[u8]) -> Result<Value> {
    Ok(serde_json::from_slice(&tx.vault.decrypt(&binding(case, name), ciphertext)?)?)
}

impl Case {
    pub fn fields(&self, tx: &Tx) -> Result<BTreeMap<String, Value>> {
        sealed(tx, self.id)?
            .into_iter()
            .map(|(name, ciphertext)| open(tx, self.id, &name, &ciphertext).map(|value| (name, value)))
            .collect()
    }

    /// Empty text clears it. Gives its name as declared, and its value as stored.
    pub fn set_field(&self, tx: &Tx, by: By, profile: &Profile, name: &str, given: &str) -> Result<(String, Value)> {
        let value = if given.trim().is_empty() {
            // A field that is no longer declared can still be cleared.
            (
                profile
                    .field(name)
                    .map(|(declared, _)| declared.clone())
                    .or_else(|unknown| self.fields(tx)?.remove_entry(name).map(|had| had.0).ok_or(unknown))?,
                Value::Null,
            )
        } else {
            profile.read_field(name, given)?
        };
        self.store_field(tx, &value.0, &value.1)?;
        Event::detailed(Kind::FieldSet, by, &value.0).record(tx, self.id).map(|()| value)
    }

    fn store_field(&self, tx: &Tx, name: &str, value: &Value) -> Result {
        if value.is_null() {
            return tx.execute("DELETE FROM case_fields WHERE case_id = $1 AND name = $2", &[&self.id, &name]);
        }
        tx.execute(
            "INSERT INTO case_fields (case_id, name, value_ciphertext) VALUES ($1, $2, $3)
             ON CONFLICT (case_id, name) DO UPDATE SET value_ciphertext = $3",
            &[&self.id, &name, &tx.vault.encrypt(&binding(self.id, name), &serde_json::to_vec(value)?)?],
        )
    }

    /// Takes those of another case's values that it lacks, and that suit its own mailbox.
    pub fn inherit_fields(&self, tx: &Tx, profile: &Profile, other: &Self) -> Result {
        let own = self.fields(tx)?;
        for (name, value) in other.fields(tx)? {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            if let Ok((name, field)) = profile.field(&name)
                && let (Ok(value), false) = (field.read(&text), own.contains_key(name))
            {
                self.store_field(tx, name, &value)?;
            }
        }
        Ok(())
    }
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM case_fields WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
