//! Notes, which are events with words. No send can reach one.

use crate::{
    Case, events,
    events::{By, Event, Kind},
    mentions,
};
use budgets::{LIST_MAX_ITEMS, NOTE_MAX_BYTES, NOTE_MAX_MENTIONS};
use contract::{
    Refusal, Relation,
    response::{Note, Noted, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid},
};
use mailda_directory::{
    Principal,
    notices::{Audience, Notice},
};
use mailda_mime::address;
use mailda_store::{Arguments, Json, Tx};
use mailda_versions::frozen::teams;
use runtime_ids::{CaseId, NoteId};
use std::collections::BTreeSet;

/// For a note, or a reason that someone gives.
pub fn require_short(text: &str) -> Result {
    if text.len() <= NOTE_MAX_BYTES.size() {
        return Ok(());
    }
    Err(Refusal::over_budget(NOTE_MAX_BYTES, format!("the text is {} bytes", text.len()), "Write less.").into())
}

impl Case {
    /// Of `to_tell`, those who may read it are told.
    pub fn note(&self, tx: &Tx, by: By, text: &str, to_tell: &[String]) -> Result<Noted> {
        require_short(text)?;
        if text.trim().is_empty() {
            return Err(invalid(
                "E_EMPTY_NOTE",
                "the note is empty",
                "That is almost always a slip.",
                "Give its text.",
            ));
        }
        let named = BTreeSet::from_iter(to_tell.iter().map(|email| address::fold(email)));
        if named.len() > NOTE_MAX_MENTIONS.size() {
            return Err(Refusal::over_budget(
                NOTE_MAX_MENTIONS,
                format!("it names {} people", named.len()),
                "Name fewer.",
            )
            .into());
        }
        let named = teams::expand(tx, &Vec::from_iter(named))?;
        let readers: Vec<Principal> = tx.rows(
            "SELECT u.id, u.email FROM users u JOIN grants g ON g.principal_id = u.id
             WHERE u.email IN (SELECT value FROM json_each($1)) AND g.mailbox_id = $2 AND g.relation = $3
             ORDER BY u.email",
            &[&Json(named), &self.mailbox_id, &Relation::ContentRead],
        )?;
        let id = NoteId::mint();
        Event { note: Some(text), ..Event::new(Kind::Noted, by, Some(id.as_str())) }.record(tx, self.id)?;
        self.touch(tx)?;
        for reader in readers.iter().filter(|reader| by.actor != Some(reader)) {
            mentions::add(tx, &reader.id, id, self.id)?;
            Notice::Mentioned.give(tx, Audience::User(&reader.id), self.id.as_str(), tx.now)?;
        }
        let note =
            parts::Note { id, author: by.name().unwrap_or_default().into(), at: tx.now.to_string(), text: text.into() };
        let mentioned = readers.into_iter().map(|reader| reader.name).collect();
        Ok(parts::Noted { note: note.into(), mentioned, not_told: Vec::new() }.into())
    }
}

fn select(tx: &Tx, case: CaseId, filter: &str, arguments: Arguments) -> Result<Vec<Note>> {
    let sql = format!(
        "SELECT e.about_id, p.name, e.at, e.note_ciphertext FROM events e JOIN principals p ON p.id = e.actor_id
         WHERE e.case_id = $1 AND e.kind = 'noted' {filter}"
    );
    let open = |(id, author, at, ciphertext): (_, _, Time, Option<Vec<u8>>)| {
        let text = events::open_note(tx, case, ciphertext.as_deref())?.unwrap_or_default();
        Ok(parts::Note { id, author, at: at.to_string(), text }.into())
    };
    tx.rows(&sql, arguments)?.into_iter().rev().map(open).collect()
}

/// Oldest first.
pub fn newest(tx: &Tx, case: CaseId) -> Result<Vec<Note>> {
    select(tx, case, "ORDER BY e.seq DESC LIMIT $2", &[&case, &LIST_MAX_ITEMS.value()])
}

pub fn find(tx: &Tx, case: CaseId, id: NoteId) -> Result<Option<Note>> {
    Ok(select(tx, case, "AND e.about_id = $2", &[&case, &id])?.pop())
}
