//! The values for which an operation has been done, or may have been. A claim is committed before its attempt leaves.

use crate::fate::refusal;
use mailda_base::error::Result;
use mailda_store::{Lock, Tx};
use sha2::{Digest, Sha256};

/// The code of a call that is not made, since its value has been claimed.
pub const ALREADY_DONE: &str = "already_done";

/// It holds nothing of the value, and so is kept when a case is erased.
pub fn key(connector: &str, operation: &str, value: &str) -> String {
    hex::encode(Sha256::digest(serde_json::json!([connector, operation, value]).to_string()))
}

/// The run and the step that have claimed a value.
pub fn holder(tx: &Tx, key: &str) -> Result<Option<String>> {
    tx.row("SELECT owner FROM once_calls WHERE key_sha256 = $1", &[&key])
}

/// Refuses if another step than `owner` has it. That one may try again, as it does after a person's retry.
pub fn claim(tx: &Tx, key: &str, owner: &str) -> Result {
    tx.lock(Lock::Allowance(key.into()))?;
    if let Some(holder) = holder(tx, key)?.filter(|holder| holder != owner) {
        let run = holder.rsplit_once('-').map_or(&*holder, |(run, _)| run);
        let what = format!("{run} has done it for this value of `once`, or may have");
        return Err(refusal(ALREADY_DONE, what, "Make the step `optional`, and branch on its null.").into());
    }
    let sql = "INSERT INTO once_calls (key_sha256, owner, attempts) VALUES ($1, $2, 1)
        ON CONFLICT (key_sha256) DO UPDATE SET attempts = once_calls.attempts + 1";
    tx.execute(sql, &[&key, &owner])
}

/// For an attempt that surely did nothing. The value is free again unless another attempt may have.
pub fn release(tx: &Tx, key: &str) -> Result {
    tx.lock(Lock::Allowance(key.into()))?;
    tx.execute("UPDATE once_calls SET attempts = attempts - 1 WHERE key_sha256 = $1", &[&key])?;
    tx.execute("DELETE FROM once_calls WHERE key_sha256 = $1 AND attempts = 0", &[&key])
}
