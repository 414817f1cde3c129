//! Works off the backlog that filing leaves, oldest first. Items are opened and hashed without the write lock.

use crate::{items, items::Item, terms, terms::Key};
use budgets::{INDEX_BATCH_BYTES, INDEX_BATCH_ITEMS, INDEX_BUSY_ITEMS, INDEX_BUSY_SECONDS};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::{
    Case,
    mail::messages::Message,
    search_backlog::{self, Entry},
};
use mailda_store::{Argument, Dialects, Json, Lock, Store, Tx, jobs::Job};
use runtime_ids::{CaseId, SendId};

struct Prepared {
    entry: Entry,
    /// `None` if it is only to be passed.
    words: Option<String>,
}

/// Does a job of the kind `index`, which is one batch. Says how many items that was.
pub fn index(store: &Store, job: &Job) -> Result<u64> {
    let Some(batch) = store.read(|tx| Key::find(tx)?.map(|key| prepare(tx, &key)).transpose())? else {
        return store
            .write_lazily(|tx| {
                tx.lock(Lock::Index).and_then(|()| Key::make_unless_there(tx)).and_then(|()| job.dismiss(tx))
            })
            .map(|()| 0);
    };
    store.write_lazily(|tx| {
        tx.lock(Lock::Index)?;
        add(tx, &batch)?;
        job.dismiss(tx).map(|()| batch.len() as u64)
    })
}

fn prepare(tx: &Tx, key: &Key) -> Result<Vec<Prepared>> {
    let most = if is_in_a_rush(tx)? { INDEX_BUSY_ITEMS } else { INDEX_BATCH_ITEMS };
    let entries = search_backlog::oldest(tx, most.value())?;
    Case::read_ahead(tx, entries.iter().map(|entry| entry.case_id))?;
    Message::read_ahead(tx, entries.iter().filter_map(|entry| entry.about_id.parse().ok()))?;
    let mut batch = Vec::new();
    let mut bytes = 0;
    for entry in entries {
        let Some(case) = Case::find(tx, entry.case_id.as_str())? else {
            batch.push(Prepared { entry, words: None });
            continue;
        };
        let item = Item::load(tx, &case, &entry.about_id)?;
        bytes += item.as_ref().map_or(0, |item| item.bytes);
        let words = item.map(|item| {
            let terms = item.terms().into_iter().chain([terms::fact("mailbox", case.mailbox_id.as_str())]);
            Vec::from_iter(terms.map(|term| key.hash(&term))).join(" ")
        });
        batch.push(Prepared { entry, words });
        if bytes >= INDEX_BATCH_BYTES.value() {
            break;
        }
    }
    Ok(batch)
}

/// What another worker has taken, or a merge has moved, is no longer in the backlog under that case.
fn add(tx: &Tx, batch: &[Prepared]) -> Result {
    let were_there = search_backlog::remove_each(tx, batch.iter().map(|item| &item.entry))?;
    let mut taken: Vec<(&Entry, &String)> = Vec::new();
    for (Prepared { entry, words }, _) in batch.iter().zip(were_there).filter(|(_, was_there)| *was_there) {
        // Unlike mail, a case's fields change.
        if entry.about_id == entry.case_id.as_str() {
            taken.retain(|(earlier, _)| earlier.about_id != entry.about_id);
            remove_items(tx, entry.case_id, &[&entry.about_id])?;
        }
        taken.extend(words.as_ref().map(|words| (entry, words)));
    }
    let places = give_places(tx, &Vec::from_iter(taken.iter().map(|(entry, _)| *entry)))?;
    // Together, since FTS5 writes out what it has gathered whenever another kind of statement begins a savepoint.
    let sql = tx.choose(Dialects {
        sqlite: "INSERT INTO search_words (rowid, words) VALUES ($1, $2)",
        postgres: "INSERT INTO search_words (rowid, words) VALUES ($1, $2::TSVECTOR)",
    });
    let mut placed = places.iter().zip(taken).filter_map(|(place, (_, words))| Some((place.as_ref()?, words)));
    placed.try_for_each(|(place, words)| tx.execute(sql, &[place, words]))
}

/// The next free place in each entry's second, or `None` for one that has a place already.
fn give_places(tx: &Tx, entries: &[&Entry]) -> Result<Vec<Option<i64>>> {
    let sql = "INSERT INTO search_items (place, case_id, about_id)
        SELECT coalesce((SELECT max(place) + 1 FROM search_items WHERE place >= $3 AND place < $4), $3), $1, $2
        WHERE NOT EXISTS (SELECT 1 FROM search_items WHERE case_id = $1 AND about_id = $2) RETURNING place";
    let firsts = entries.iter().map(|entry| items::first_place(entry.at));
    let seconds = Vec::from_iter(firsts.map(|first| first..items::next_second(first)));
    let arguments = entries
        .iter()
        .zip(&seconds)
        .map(|(entry, second)| [&entry.case_id as &dyn Argument, &entry.about_id, &second.start, &second.end]);
    tx.row_for_each(sql, &Vec::from_iter(arguments))
}

/// Whether mail is arriving in a rush, which indexing should give way to.
pub fn is_in_a_rush(tx: &Tx) -> Result<bool> {
    search_backlog::has_so_many_after(tx, INDEX_BUSY_ITEMS.value(), tx.now.minus(INDEX_BUSY_SECONDS.duration()))
}

/// The time of the oldest item that is not yet indexed.
pub fn oldest_waiting(tx: &Tx) -> Result<Option<Time>> {
    Ok(search_backlog::oldest(tx, 1)?.pop().map(|entry| entry.at))
}

/// For merging and splitting.
pub fn move_to_case(tx: &Tx, ids: &[&str], from: CaseId, to: CaseId) -> Result {
    let sql =
        "UPDATE search_items SET case_id = $3 WHERE case_id = $2 AND about_id IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(ids), &from, &to])?;
    search_backlog::move_to_case(tx, ids, from, to)
}

/// For mail that has left a case, and is indexed under another already.
pub fn remove(tx: &Tx, case: CaseId, ids: &[&str]) -> Result {
    remove_items(tx, case, ids)?;
    search_backlog::remove_all(tx, case, ids)
}

fn remove_items(tx: &Tx, case: CaseId, ids: &[&str]) -> Result {
    let sql = "DELETE FROM search_items WHERE case_id = $1 AND about_id IN (SELECT value FROM json_each($2))
        RETURNING place";
    let places: Vec<i64> = tx.rows(sql, &[&case, &Json(ids)])?;
    places.iter().try_for_each(|place| tx.execute("DELETE FROM search_words WHERE rowid = $1", &[place]))
}

/// Takes out all that these cases hold, and these sends wherever they are.
pub fn erase(tx: &Tx, cases: &[CaseId], sends: &[SendId]) -> Result {
    let places = "SELECT place FROM search_items WHERE case_id IN (SELECT value FROM json_each($1))
        UNION SELECT place FROM sends s CROSS JOIN search_items i
        WHERE i.case_id = s.case_id AND i.about_id = s.id AND s.id IN (SELECT value FROM json_each($2))";
    tx.execute(&format!("DELETE FROM search_words WHERE rowid IN ({places})"), &[&Json(cases), &Json(sends)])?;
    tx.execute(&format!("DELETE FROM search_items WHERE place IN ({places})"), &[&Json(cases), &Json(sends)])?;
    search_backlog::erase(tx, cases)
}
