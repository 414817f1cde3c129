//! Moves all that is encrypted to the newest key, a batch at a time, and then drops the older keys.

use crate::scrub_job;
use budgets::{ERASURE_BATCH_BYTES, REENCRYPTION_BATCH_KEYS};
use mailda_base::error::Result;
use mailda_store::{
    Store, Tx,
    audit::Audited,
    vault::{HEADER_LEN, NONCE_LEN},
};
use serde_json::json;

/// A column of ciphertexts, in SQL.
struct Column {
    table: &'static str,
    name: &'static str,
    /// The table and the text column whose values lead to its rows.
    keys: (&'static str, &'static str),
    /// Which rows the key `$1` leads to.
    rows: &'static str,
    /// What a row's ciphertext is bound to.
    binding: &'static str,
}

macro_rules! column {
    ($table:literal . $name:literal by $key:literal, $binding:literal) => {
        Column { table: $table, name: $name, keys: ($table, $key), rows: concat!($key, " = $1"), binding: $binding }
    };
}

const COLUMNS: &[Column] = &[
    // These come before messages, so that one which is filed meanwhile is not missed.
    Column {
        table: "message_contents",
        name: "ciphertext",
        keys: ("arrivals", "message_id"),
        rows: "seq = (SELECT content_seq FROM arrivals WHERE message_id = $1)",
        binding: "$1",
    },
    Column {
        table: "message_contents",
        name: "ciphertext",
        keys: ("messages", "id"),
        rows: "seq = (SELECT content_seq FROM messages WHERE id = $1)",
        binding: "$1",
    },
    Column {
        table: "search_keys",
        name: "ciphertext",
        keys: ("search_keys", "'search_keys' || ''"),
        rows: "$1 <> ''",
        binding: "$1",
    },
    column!("events"."note_ciphertext" by "case_id", "case_id || '/note'"),
    column!("case_fields"."value_ciphertext" by "case_id", "case_id || '/field/' || name"),
    column!("tasks"."title_ciphertext" by "id", "id"),
    column!("customers"."record_ciphertext" by "address", "'customer/' || address"),
    column!("report_sheets"."ciphertext" by "mailbox_id", "'sheet/' || mailbox_id || '/' || block"),
    column!("journal"."ciphertext" by "run_id", "run_id || '/' || step"),
    column!("approval_requests"."ciphertext" by "id", "id"),
    column!("hook_calls"."ciphertext" by "key_sha256", "key_sha256"),
    column!("drafts"."body_ciphertext" by "id", "id"),
    column!("draft_files"."description_ciphertext" by "draft_id",
        "draft_id || '/' || position || '/description'"),
    column!("draft_files"."content_ciphertext" by "draft_id", "draft_id || '/' || position || '/content'"),
    column!("sorter_examples"."text_ciphertext" by "id", "id || '/text'"),
    column!("sorter_examples"."embedding_ciphertext" by "id", "id || '/embedding'"),
    column!("sorter_examples"."cells_ciphertext" by "id", "id || '/cells'"),
    column!("sorter_weights"."ciphertext" by "sorter", "'sorter/' || sorter"),
    column!("saved_drafts"."ciphertext" by "id", "id"),
    column!("saved_draft_files"."description_ciphertext" by "draft_id", "draft_id||'/'||position||'/description'"),
    column!("saved_draft_files"."content_ciphertext" by "draft_id", "draft_id || '/' || position || '/content'"),
    column!("holds"."reason_ciphertext" by "id", "id"),
    column!("users"."factor_ciphertext" by "id", "id || '/factor'"),
    column!("views"."query_ciphertext" by "id", "id"),
    column!("secrets"."ciphertext" by "name", "'secret/' || name"),
    column!("accounts"."credentials_ciphertext" by "mailbox_id", "mailbox_id || '/credentials'"),
];

/// Every write since `generation` was added has used it or a newer one. Says how many values were moved.
pub fn reencrypt(store: &Store, actor: &str, generation: u32) -> Result<u64> {
    let mut moved = 0;
    for column in COLUMNS {
        let mut after = Some(String::new());
        while let Some(key) = after {
            after = store.write(|tx| column.move_batch(tx, &key, &mut moved))?;
        }
    }
    store.write(|tx| {
        mailda_store::vault::forget_keys_before(tx, generation)?;
        scrub_job::scrub_by(tx, tx.now)?;
        tx.audit(Some(actor), Audited::KeysDropped, &generation.to_string(), json!({"reencrypted": moved}))
    })?;
    // Only once the database has committed to needing them no more.
    store.write(|tx| tx.vault.drop_old_keys(tx)).map(|()| moved)
}

impl Column {
    /// Gives the last key that it took, unless there was none.
    fn move_batch(&self, tx: &Tx, after: &str, moved: &mut u64) -> Result<Option<String>> {
        let (table, key) = self.keys;
        let sql = format!("SELECT DISTINCT {key} FROM {table} WHERE {key} > $1 ORDER BY 1 LIMIT $2");
        let mut last = None;
        let mut bytes = 0;
        for key in tx.rows::<String>(&sql, &[&after, &REENCRYPTION_BATCH_KEYS.value()])? {
            bytes += self.move_rows(tx, &key, moved)?;
            last = Some(key);
            if bytes >= ERASURE_BATCH_BYTES.size() {
                break;
            }
        }
        Ok(last)
    }

    /// Gives their bytes. A row is known by its nonce, and one that does not open is lost already.
    fn move_rows(&self, tx: &Tx, key: &str, moved: &mut u64) -> Result<usize> {
        let (Self { table, name, rows, binding, .. }, known_by) = (self, HEADER_LEN + NONCE_LEN);
        let select =
            format!("SELECT {binding}, {name} FROM {table} WHERE {rows} AND substr({name}, 1, {HEADER_LEN}) < $2");
        let update = format!("UPDATE {table} SET {name} = $3 WHERE {rows} AND substr({name}, 1, {known_by}) = $2");
        let mut bytes = 0;
        for (binding, old) in tx.rows::<(String, Option<Vec<u8>>)>(&select, &[&key, &tx.vault.newest_header()])? {
            let old = old.unwrap_or_default();
            if let Ok(content) = tx.vault.decrypt(&binding, &old) {
                tx.execute(&update, &[&key, &old[..known_by].to_vec(), &tx.vault.encrypt(&binding, &content)?])?;
                (bytes, *moved) = (bytes + old.len(), *moved + 1);
            }
        }
        Ok(bytes)
    }
}
