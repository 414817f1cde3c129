//! A case's events, as people read them and as they pass from one case to another.

use crate::{
    events,
    events::{Kind, Turn},
};
use contract::response::{Happening, Page, parts};
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Columns, Paging, Tx, stored};
use runtime_ids::CaseId;

stored! {
    pub struct Entry {
        case_id: CaseId,
        seq: u64,
        kind: Kind,
        at: Time,
        actor_id: Option<String>,
        cause_id: Option<String>,
        about_id: Option<String>,
        turn: Option<Turn>,
        note_ciphertext: Option<Vec<u8>>,
        detail: Option<String>,
    }
}

const COLUMNS: Columns = Entry::COLUMNS;

/// Oldest first.
pub fn all(tx: &Tx, case: CaseId) -> Result<Vec<Entry>> {
    tx.rows(&format!("SELECT {COLUMNS} FROM events WHERE case_id = $1 ORDER BY seq"), &[&case])
}

pub fn page(tx: &Tx, case: CaseId, may_read: bool, paging: &Paging) -> Result<Page<Happening>> {
    let sql = format!(
        "SELECT {COLUMNS}, (SELECT name FROM principals WHERE id = actor_id), (SELECT name FROM principals
         WHERE id = about_id)
         FROM events WHERE case_id = $1 AND seq < $2 ORDER BY seq DESC LIMIT $3"
    );
    let rows: Vec<(Entry, _, Option<String>)> =
        tx.rows(&sql, &[&case, &paging.number()?.unwrap_or(u64::MAX), &paging.fetch()])?;
    let Page { items, next, .. } = paging.page(rows, |(entry, ..)| entry.seq);
    let tell = |(entry, by, assignee): (Entry, _, Option<String>)| {
        let happening = parts::Happening {
            seq: entry.seq,
            at: entry.at.to_string(),
            what: entry.kind,
            by,
            by_kind: entry.actor_id.as_deref().map(contract::ActorKind::of_id),
            text: events::open_note(tx, case, entry.note_ciphertext.as_deref().filter(|_| may_read))?,
            about_id: entry.about_id.filter(|_| assignee.is_none()),
            detail: assignee.or(entry.detail),
            run_id: entry.cause_id.and_then(|cause| cause.parse().ok()),
        };
        Ok(happening.into())
    };
    Ok(Page::new(items.into_iter().map(tell).collect::<Result<_>>()?, next))
}

impl Entry {
    /// Whether it is part of the conversation, and not of how one case was handled.
    pub fn is_conversation(&self) -> bool {
        matches!(self.kind, Kind::Received | Kind::CopyFiled | Kind::Noted | Kind::Rated)
            || self.kind.as_str().starts_with("send_")
    }

    fn note_for(&self, tx: &Tx, case: CaseId) -> Result<Option<Vec<u8>>> {
        let note = events::open_note(tx, self.case_id, self.note_ciphertext.as_deref())?;
        note.map(|note| tx.vault.encrypt(&events::binding(case), note.as_bytes())).transpose()
    }

    /// Gives another case a copy.
    pub fn carry_to(&self, tx: &Tx, case: CaseId, seq: u64) -> Result {
        let Self { kind, at, actor_id, cause_id, about_id, turn, detail, .. } = self;
        tx.execute(
            &format!("INSERT INTO events ({COLUMNS}, is_carried) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, 1)"),
            &[&case, &seq, kind, at, actor_id, cause_id, about_id, turn, &self.note_for(tx, case)?, detail],
        )
    }

    pub fn move_to(&self, tx: &Tx, case: CaseId, seq: u64) -> Result {
        tx.execute(
            "UPDATE events SET case_id = $3, seq = $4, note_ciphertext = $5 WHERE case_id = $1 AND seq = $2",
            &[&self.case_id, &self.seq, &case, &seq, &self.note_for(tx, case)?],
        )
    }
}
