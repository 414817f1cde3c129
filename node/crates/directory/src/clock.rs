//! Corrects the times in this crate's tables after the clock has been wrong. It runs in an exclusive write.

use budgets::{CONSOLE_SESSION_SECONDS, SIGN_IN_INVITATION_SECONDS};
use mailda_base::error::Result;
use mailda_store::Tx;

/// Otherwise a user would get no digest, or could not sign in, until the time that was stored.
pub fn recover(tx: &Tx) -> Result {
    tx.execute("UPDATE users SET notified_at = $1 WHERE notified_at > $1", &[&tx.now])?;
    tx.execute("UPDATE guesses SET last_at = $1 WHERE last_at > $1", &[&tx.now])?;
    // What lets someone in lasts as long as it was meant to, and no longer.
    for (table, lifetime) in [("sessions", CONSOLE_SESSION_SECONDS), ("invitations", SIGN_IN_INVITATION_SECONDS)] {
        let sql = format!("UPDATE {table} SET expires_at = $1 WHERE expires_at > $1");
        tx.execute(&sql, &[&tx.now.plus(lifetime.duration())])?;
    }
    let sql = "UPDATE tokens SET expires_at = expires_at - created_at + $1, created_at = $1 WHERE created_at > $1";
    tx.execute(sql, &[&tx.now])
}
