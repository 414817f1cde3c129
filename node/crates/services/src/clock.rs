//! Corrects the times in this crate's tables after the clock has been wrong. It runs in an exclusive write.

use mailda_base::error::Result;
use mailda_store::Tx;

/// A request for approval moves by as much as the job that makes it lapse.
pub fn recover(tx: &Tx) -> Result {
    tx.execute(
        "UPDATE approval_requests SET expires_at = expires_at - created_at + $1, created_at = $1 WHERE created_at > $1",
        &[&tx.now],
    )?;
    tx.execute("UPDATE service_health SET tried_at = $1 WHERE tried_at > $1", &[&tx.now])
}
