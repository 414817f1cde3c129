//! Corrects the times in this crate's tables after the clock has been wrong. It runs in an exclusive write.

use budgets::JOB_RETRY_MAX_SECONDS;
use mailda_base::error::Result;
use mailda_store::Tx;

/// A server or a message that was put off for long is tried now, which at worst is one try too many.
pub fn recover(tx: &Tx) -> Result {
    let soon = tx.now.plus(JOB_RETRY_MAX_SECONDS.duration());
    tx.execute("UPDATE account_services SET retry_at = $2 WHERE retry_at > $1", &[&soon, &tx.now])?;
    tx.execute("UPDATE account_services SET turn_until = $1 WHERE turn_until > $1", &[&soon])?;
    tx.execute("UPDATE account_misses SET retry_at = $2 WHERE retry_at > $1", &[&soon, &tx.now])?;
    tx.execute("UPDATE accounts SET checked_at = $1 WHERE checked_at > $1", &[&tx.now])
}
