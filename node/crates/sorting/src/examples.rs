//! The table `sorter_examples`. An example comes from a message, and is erased with it, or was taught from a file.

use crate::{files::Given, sorters::Live};
use budgets::{SORTER_MAX_EXAMPLES, SORTER_TRAINING_LEASE_SECONDS};
use mailda_base::{clock::Time, error::Result};
use mailda_cases::mail::messages::Message;
use mailda_sorter::{Example, Question};
use mailda_store::{Json, Tx, stored};
use runtime_ids::{MailboxId, MessageId};
use std::collections::BTreeSet;

stored! {
    struct Row {
        id: String,
        answer: Option<String>,
        at: Time,
        text_ciphertext: Vec<u8>,
        message_id: Option<MessageId>,
        is_withdrawn: bool,
        embedder: String,
        embedding_ciphertext: Option<Vec<u8>>,
    }
}

fn id_of(sorter: &str, message: MessageId) -> String {
    format!("{sorter}/{message}")
}

fn seal(tx: &Tx, id: &str, question: &Question) -> Result<Vec<u8>> {
    tx.vault.encrypt(&format!("{id}/text"), question.as_str().as_bytes())
}

fn open(tx: &Tx, id: &str, ciphertext: &[u8]) -> Result<Question> {
    Ok(Question::from_stored(&String::from_utf8_lossy(&tx.vault.decrypt(&format!("{id}/text"), ciphertext)?)))
}

/// The outer `None` is for a message that is no example.
pub(crate) fn answer_to(tx: &Tx, sorter: &str, message: MessageId) -> Result<Option<Option<String>>> {
    tx.row("SELECT answer FROM sorter_examples WHERE id = $1 AND is_withdrawn = 0", &[&id_of(sorter, message)])
}

pub(crate) fn learn(tx: &Tx, sorter: &str, example: (&Message, MailboxId, &Question), answer: Option<&str>) -> Result {
    let (message, mailbox, question) = example;
    let id = id_of(sorter, message.id);
    tx.execute(
        "INSERT INTO sorter_examples (id, sorter, message_id, mailbox_id, answer, at, text_ciphertext)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (id) DO UPDATE SET mailbox_id = $4, answer = $5, is_withdrawn = 0",
        &[&id, &sorter, &message.id, &mailbox, &answer, &message.received_at, &seal(tx, &id, question)?],
    )
}

/// The row stays, so that erasing the message still finds the weights that were trained on it.
pub(crate) fn withdraw(tx: &Tx, sorter: &str, message: MessageId) -> Result {
    tx.execute("UPDATE sorter_examples SET is_withdrawn = 1 WHERE id = $1", &[&id_of(sorter, message)])
}

/// Stores an example from a file as withdrawn, and gives its id. `place` is unique to the Sorter, and gives the order
/// of examples that were taught at one time.
pub(crate) fn stage(tx: &Tx, sorter: &str, place: (u64, usize), given: &Given) -> Result<String> {
    let id = format!("{sorter}/{:010}-{:06}", place.0, place.1);
    let cells = tx.vault.encrypt(&format!("{id}/cells"), given.cells.as_bytes())?;
    tx.execute(
        "INSERT INTO sorter_examples (id, sorter, answer, at, text_ciphertext, cells_ciphertext, is_withdrawn)
         VALUES ($1, $2, $3, $4, $5, $6, 1)",
        &[&id, &sorter, &given.answer, &tx.now, &seal(tx, &id, &given.question)?, &cells],
    )?;
    Ok(id)
}

/// For examples that have been staged. Says how many of them were still there.
pub(crate) fn put_to_use(tx: &Tx, ids: &[String]) -> Result<usize> {
    let sql = "UPDATE sorter_examples SET is_withdrawn = 0 WHERE id IN (SELECT value FROM json_each($1)) RETURNING id";
    Ok(tx.rows::<String>(sql, &[&Json(ids)])?.len())
}

/// An example from a file.
pub(crate) struct Taught {
    pub(crate) id: String,
    pub(crate) question: Question,
    pub(crate) answer: Option<String>,
    pub(crate) is_withdrawn: bool,
}

pub(crate) fn taught(tx: &Tx, sorter: &str) -> Result<Vec<Taught>> {
    let sql = "SELECT id, text_ciphertext, answer, is_withdrawn FROM sorter_examples
        WHERE sorter = $1 AND message_id IS NULL";
    let mut all = Vec::new();
    tx.each(sql, &[&sorter], |(id, text, answer, is_withdrawn): (String, Vec<u8>, _, _)| {
        all.push(Taught { question: open(tx, &id, &text)?, id, answer, is_withdrawn });
        Ok(())
    })?;
    Ok(all)
}

/// The ids of every Sorter's examples from files whose row is wanted.
pub(crate) fn ids_by_cells(tx: &Tx, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let sql = "SELECT id, cells_ciphertext FROM sorter_examples WHERE message_id IS NULL";
    let mut ids = Vec::new();
    tx.each(sql, &[], |(id, cells): (String, Vec<u8>)| {
        let cells = tx.vault.decrypt(&format!("{id}/cells"), &cells)?;
        ids.extend(is_wanted(&String::from_utf8_lossy(&cells)).then_some(id));
        Ok(())
    })?;
    Ok(ids)
}

/// Of the examples from files that are in use.
pub(crate) fn ids_taught(tx: &Tx, sorter: &str) -> Result<Vec<String>> {
    tx.rows("SELECT id FROM sorter_examples WHERE sorter = $1 AND message_id IS NULL AND is_withdrawn = 0", &[&sorter])
}

pub(crate) fn rename_answer(tx: &Tx, sorter: &str, old: &str, new: &str) -> Result {
    tx.execute("UPDATE sorter_examples SET answer = $3 WHERE sorter = $1 AND answer = $2", &[&sorter, &old, &new])
}

pub(crate) fn remove(tx: &Tx, ids: &[String]) -> Result {
    tx.execute("DELETE FROM sorter_examples WHERE id IN (SELECT value FROM json_each($1))", &[&Json(ids)])
}

pub(crate) fn remove_taught(tx: &Tx, sorter: &str) -> Result {
    tx.execute("DELETE FROM sorter_examples WHERE sorter = $1 AND message_id IS NULL", &[&sorter])
}

/// Says whether there were any.
pub(crate) fn remove_unless_from(tx: &Tx, sorter: &str, mailboxes: &[MailboxId]) -> Result<bool> {
    let sql = "DELETE FROM sorter_examples WHERE sorter = $1 AND mailbox_id IS NOT NULL
        AND NOT (mailbox_id IN (SELECT value FROM json_each($2))) RETURNING id";
    Ok(!tx.rows::<String>(sql, &[&sorter, &Json(mailboxes)])?.is_empty())
}

pub(crate) fn remove_all(tx: &Tx, sorter: &str) -> Result {
    tx.execute("DELETE FROM sorter_examples WHERE sorter = $1", &[&sorter])
}

/// Gives the Sorters that had any of them.
pub(crate) fn erase(tx: &Tx, messages: &[MessageId]) -> Result<BTreeSet<String>> {
    let sql = "DELETE FROM sorter_examples WHERE message_id IN (SELECT value FROM json_each($1)) RETURNING sorter";
    Ok(tx.rows(sql, &[&Json(messages)])?.into_iter().collect())
}

/// Likewise, by their own ids.
pub(crate) fn erase_taught(tx: &Tx, ids: &[String]) -> Result<BTreeSet<String>> {
    let sql = "DELETE FROM sorter_examples WHERE id IN (SELECT value FROM json_each($1)) RETURNING sorter";
    Ok(tx.rows(sql, &[&Json(ids)])?.into_iter().collect())
}

/// Whether staff had used one of the Sorter's answers for mail of that time or earlier.
pub(crate) fn was_in_use_by(tx: &Tx, sorter: &str, time: Time) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM sorter_examples
        WHERE sorter = $1 AND at <= $2 AND message_id IS NOT NULL AND answer IS NOT NULL)";
    tx.one(sql, &[&sorter, &time])
}

/// It stops counting at `most`.
pub(crate) fn count_up_to(tx: &Tx, sorter: &str, most: u64) -> Result<u64> {
    tx.one("SELECT count(*) FROM (SELECT 1 FROM sorter_examples WHERE sorter = $1 LIMIT $2) counted", &[&sorter, &most])
}

/// For each answer: how many examples it has, and how many of those came from staff's work.
pub(crate) fn counts(tx: &Tx, sorter: &str) -> Result<Vec<(Option<String>, u64, u64)>> {
    let sql = "SELECT answer, count(*), count(message_id) FROM sorter_examples WHERE sorter = $1 AND is_withdrawn = 0
        GROUP BY answer";
    tx.rows(sql, &[&sorter])
}

/// Some of those whose embedding is missing, or is another model's. Each comes after its id.
pub(crate) fn to_embed(tx: &Tx, sorter: &str, embedder: &str, most: u64) -> Result<Vec<(String, Question)>> {
    // As two ranges of the index, which pass over all that are done.
    let sql = "SELECT id, text_ciphertext FROM sorter_examples WHERE sorter = $1 AND embedder < $2 UNION ALL
        SELECT id, text_ciphertext FROM sorter_examples WHERE sorter = $1 AND embedder > $2 LIMIT $3";
    let opened = |(id, text): (String, Vec<u8>)| open(tx, &id, &text).map(|question| (id, question));
    tx.rows(sql, &[&sorter, &embedder, &most])?.into_iter().map(opened).collect()
}

/// It is empty for a text that the model would not take.
pub(crate) fn set_embedding(tx: &Tx, id: &str, embedder: &str, embedding: &[f32]) -> Result {
    let bytes = Vec::from_iter(embedding.iter().flat_map(|value| value.to_le_bytes()));
    let sql = "UPDATE sorter_examples SET embedder = $2, embedding_ciphertext = $3 WHERE id = $1";
    tx.execute(sql, &[&id, &embedder, &tx.vault.encrypt(&format!("{id}/embedding"), &bytes)?])
}

/// The newest examples, oldest first, and the ids of the rows that are left out. An answer that the Sorter no longer
/// lists has become "none of these".
pub(crate) fn for_training(tx: &Tx, live: &Live) -> Result<(Vec<Example>, Vec<String>)> {
    let answers = live.document.answers();
    let embedder = live.embedder();
    let sql = format!("SELECT {} FROM sorter_examples WHERE sorter = $1 ORDER BY at DESC, id DESC", Row::COLUMNS);
    let mut examples = Vec::new();
    let mut unused = Vec::new();
    tx.each(&sql, &[&live.name()], |row: Row| {
        let may_be_staged = row.message_id.is_none() && row.at.plus(SORTER_TRAINING_LEASE_SECONDS.duration()) > tx.now;
        if row.is_withdrawn && may_be_staged {
            return Ok(());
        }
        if row.is_withdrawn || examples.len() == SORTER_MAX_EXAMPLES.size() {
            unused.push(row.id);
            return Ok(());
        }
        let embedding = row.embedding_ciphertext.filter(|_| row.embedder == embedder);
        let embedding = embedding.map(|it| tx.vault.decrypt(&format!("{}/embedding", row.id), &it)).transpose()?;
        examples.push(Example {
            question: open(tx, &row.id, &row.text_ciphertext)?,
            embedding: embedding.unwrap_or_default().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect(),
            answer: answers.iter().position(|answer| Some(answer) == row.answer.as_ref()),
            is_current: live.state.changed_at.is_none_or(|changed_at| row.at > changed_at),
        });
        Ok(())
    })?;
    examples.reverse();
    Ok((examples, unused))
}
