//! The values of a case's fields, which are content.

use crate::{
    Case,
    events::{By, Event, Kind},
};
use mailda_base::{clock::Time, error::Result};
use mailda_rules::profile::Profile;
use mailda_store::{Json, Lookup, Tx, stored_words};
use runtime_ids::CaseId;
use serde_json::Value;
use std::collections::BTreeMap;

stored_words! {
    /// What a Butler's text may hold that keeps a send from going unattended.
    pub enum Mark {
        ModelText = "model_text",
        AimedAnswer = "aimed_answer",
    }
}

/// Marks the value that a field has just been given.
pub fn mark(tx: &Tx, case: CaseId, name: &str, mark: Mark) -> Result {
    let sql = "INSERT INTO field_marks (case_id, name, mark) VALUES ($1, $2, $3)
        ON CONFLICT (case_id, name, mark) DO UPDATE SET replaced_at = NULL";
    tx.execute(sql, &[&case, &name, &mark])
}

/// Each field that has held a marked value at any time from `time` on, with the mark.
pub fn marks_since(tx: &Tx, case: CaseId, time: Time) -> Result<Vec<(String, Mark)>> {
    let sql = "SELECT name, mark FROM field_marks WHERE case_id = $1 AND (replaced_at IS NULL OR replaced_at >= $2)";
    tx.rows(sql, &[&case, &time])
}

fn binding(case: CaseId, name: &str) -> String {
    format!("{case}/field/{name}")
}

/// Each field's name and ciphertext.
pub fn sealed(tx: &Tx, case: CaseId) -> Result<Vec<(String, Vec<u8>)>> {
    tx.look_up(of_case(case))
}

fn of_case(case: CaseId) -> Lookup<(String, Vec<u8>)> {
    Lookup::new("SELECT name, value_ciphertext FROM case_fields WHERE case_id = $1", &[&case])
}

/// For a case that has just been opened.
pub(crate) fn remember_none(tx: &Tx, case: CaseId) {
    tx.remember(of_case(case), Vec::new());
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
        let unmark = "UPDATE field_marks SET replaced_at = $3 WHERE case_id = $1 AND name = $2 AND replaced_at IS NULL";
        tx.off_the_meter(|| tx.execute(unmark, &[&self.id, &name, &tx.now]))?;
        tx.off_the_meter(|| crate::search_backlog::add(tx, self.id, self.id.as_str(), tx.now))?;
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
        let marks = tx.off_the_meter(|| marks_since(tx, other.id, tx.now))?;
        for (name, value) in other.fields(tx)? {
            let its_marks = Vec::from_iter(marks.iter().filter(|(marked, _)| *marked == name));
            let text = as_text(&value);
            if let Ok((name, field)) = profile.field(&name)
                && let (Ok(value), false) = (field.read(&text), own.contains_key(name))
            {
                self.store_field(tx, name, &value)?;
                tx.off_the_meter(|| its_marks.iter().try_for_each(|(_, found)| mark(tx, self.id, name, *found)))?;
            }
        }
        Ok(())
    }
}

/// A value as a person would type it.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

pub fn erase(tx: &Tx, cases: &[CaseId]) -> Result {
    tx.execute("DELETE FROM field_marks WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])?;
    tx.execute("DELETE FROM case_fields WHERE case_id IN (SELECT value FROM json_each($1))", &[&Json(cases)])
}
