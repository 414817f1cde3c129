//! The Values document. Each owns its top-level keys of `org`, whole.

use crate::{
    frozen, kind,
    kind::{API_VERSION, Checked, CurrentDocument, Kind, Metadata, Source, read_as, written},
};
use butler_ast::wording::quote;
use contract::{DocumentKind, response::User};
use mailda_base::error::{Result, conflict};
use mailda_directory::org;
use mailda_language::parser::is_word_character;
use mailda_store::Tx;
use serde_json::{Map, Value};

/// Stands for the keys that no document owns.
const SET_BY_COMMANDS: &str = "set-by-commands";

written! {
    /// Values that Butlers read under `org`.
    Written {
        /// Each by its key. Numbers are whole.
        values: Map<String, Value>,
    }
}

pub(crate) struct ValueSets;

impl Kind for ValueSets {
    fn word(&self) -> DocumentKind {
        DocumentKind::Values
    }

    fn schema(&self) -> Value {
        kind::schema_of::<Written>(self.word())
    }

    fn read(&self, source: &Source) -> Result<Box<dyn Checked>> {
        let written: Written = read_as(source, self.word())?;
        for (key, value) in &written.values {
            let fault = match key {
                _ if key.is_empty() || !key.chars().all(is_word_character) => {
                    "is not letters, digits and `_`, which a Butler could read; nest it in place of a dot"
                }
                _ if org::has_fraction(value) => {
                    "holds a fraction or too large a number; use a smaller unit, or quotes"
                }
                _ => continue,
            };
            return Err(source.document().fault(&["values", key], format!("the key {} {fault}", quote(key))));
        }
        Ok(Box::new(written))
    }

    fn names(&self, tx: &Tx) -> Result<Vec<String>> {
        let mut names = frozen::names(tx, self.word())?;
        if !unowned(tx)?.is_empty() && !names.iter().any(|name| name == SET_BY_COMMANDS) {
            names.push(SET_BY_COMMANDS.into());
        }
        Ok(names)
    }

    fn standing(&self, tx: &Tx, name: &str) -> Result<Option<CurrentDocument>> {
        let live = frozen::live(tx, self.word(), name)?;
        let org = org::current(tx)?;
        let published =
            live.as_ref().map(|(_, source)| source.parse::<Written>()).transpose()?.map(|written| written.values);
        let mut actual = if name == SET_BY_COMMANDS { unowned(tx)? } else { Map::new() };
        actual
            .extend(published.iter().flat_map(Map::keys).filter_map(|key| Some((key.clone(), org.get(key)?.clone()))));
        match live {
            Some((version, source)) if published.as_ref() == Some(&actual) => {
                Ok(Some(CurrentDocument { version: Some(version), source }))
            }
            None if actual.is_empty() => Ok(None),
            _ => {
                let api_version = API_VERSION.into();
                let kind = kind::title(self.word());
                let metadata = Metadata { name: name.into() };
                CurrentDocument::written_by_the_node(&Written { api_version, kind, metadata, values: actual }).map(Some)
            }
        }
    }

    fn as_the_node_writes_it(&self, tx: &Tx, name: &str) -> Result<String> {
        let written = self.standing(tx, name)?.map(|standing| standing.source.parse::<Written>()).transpose()?;
        Ok(CurrentDocument::written_by_the_node(&written)?.source.text)
    }

    fn retire(&self, tx: &Tx, actor: &User, name: &str) -> Result {
        if let Some(CurrentDocument { source, .. }) = self.standing(tx, name)? {
            let gone = source.parse::<Written>()?.values;
            change(tx, |org| org.retain(|key, _| !gone.contains_key(key)))?;
        }
        frozen::retire(tx, actor, self.word(), name)
    }
}

fn unowned(tx: &Tx) -> Result<Map<String, Value>> {
    let (mut values, documents) = (
        org::current(tx)?.as_object().cloned().unwrap_or_default(),
        frozen::all_live::<Written>(tx, DocumentKind::Values)?,
    );
    values.retain(|key, _| !documents.iter().any(|document| document.values.contains_key(key)));
    Ok(values)
}

fn change(tx: &Tx, edit: impl FnOnce(&mut Map<String, Value>)) -> Result {
    let before = org::current(tx)?;
    let mut after = before.clone();
    after.as_object_mut().map(edit);
    if after == before { Ok(()) } else { org::replace(tx, &after).map(drop) }
}

impl Checked for Written {
    fn name(&self) -> String {
        self.metadata.name.clone()
    }

    fn withdraw(&self, tx: &Tx, _: &User, before: &Source) -> Result {
        let had = before.parse::<Self>()?.values;
        change(tx, |org| org.retain(|key, _| self.values.contains_key(key) || !had.contains_key(key)))?;
        frozen::supersede(tx, DocumentKind::Values, &self.metadata.name)
    }

    fn publish(&self, tx: &Tx, actor: &User, source: &Source) -> Result {
        for other in frozen::all_live::<Self>(tx, DocumentKind::Values)? {
            if let Some(key) = self.values.keys().find(|key| other.values.contains_key(*key)) {
                let what = format!("the Values document `{}` sets {} too", other.metadata.name, quote(key));
                let refusal = conflict(
                    "E_KEY_IN_USE",
                    what,
                    "Which of them held would depend on their order.",
                    "Keep it in one, or retire the other.",
                );
                return source.at(&["values", key], Err(refusal));
            }
        }
        source.at(&["values"], change(tx, |org| org.extend(self.values.clone())))?;
        frozen::publish(tx, actor, DocumentKind::Values, &self.metadata.name, source)
    }
}
