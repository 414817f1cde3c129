//! The console's sessions. One ends with its time, its token, its user's password or its user.

use crate::{
    settings::Settings,
    tokens::{digest, new_secret},
};
use budgets::CONSOLE_SESSION_SECONDS;
use contract::response::User;
use mailda_base::{clock::Time, error::Result};
use mailda_store::Tx;
use runtime_ids::TokenId;

/// Gives its secret.
pub fn open(tx: &Tx, user: &User, token: Option<TokenId>) -> Result<String> {
    let secret = new_secret();
    tx.execute("DELETE FROM sessions WHERE expires_at <= $1", &[&tx.now])?;
    tx.execute(
        "INSERT INTO sessions (sha256, token_id, expires_at, user_id) VALUES ($1, $2, $3, $4)",
        &[&digest(&secret), &token, &tx.now.plus(CONSOLE_SESSION_SECONDS.duration()), &user.id],
    )?;
    Ok(secret)
}

pub struct Session {
    pub user: User,
    /// Until its user has given a code, or set a second factor up, it opens nothing else.
    pub needs_second_factor: bool,
}

pub fn find(tx: &Tx, secret: &str) -> Result<Option<Session>> {
    // A token opens the API by itself, so asking for a code as well would guard nothing.
    let found: Option<(String, bool)> = tx.row(
        "SELECT u.email, s.has_second_factor = 1 OR s.token_id IS NOT NULL
         FROM sessions s JOIN users u ON u.id = s.user_id LEFT JOIN tokens t ON t.id = s.token_id
         WHERE s.sha256 = $1 AND s.expires_at > $2 AND t.revoked_at IS NULL
         AND (t.expires_at IS NULL OR t.expires_at > $2)",
        &[&digest(secret), &tx.now],
    )?;
    let Some((email, is_proved)) = found else { return Ok(None) };
    let user = crate::users::enabled(tx, &email)?;
    let needs_second_factor = !is_proved && (user.second_factor || Settings::load(tx)?.requires_second_factor());
    Ok(Some(Session { user, needs_second_factor }))
}

/// Carries a sign-in across a change that ends all its user's sessions, and gives its new secret. It expires when it
/// would have, and still ends with the token that opened it.
pub fn renew(tx: &Tx, secret: &str, change: impl FnOnce() -> Result) -> Result<String> {
    let sql = "SELECT user_id, token_id, expires_at, has_second_factor FROM sessions WHERE sha256 = $1";
    let (user, token, expires_at, has_second_factor): (String, Option<TokenId>, Time, bool) =
        tx.one(sql, &[&digest(secret)])?;
    change()?;
    let secret = new_secret();
    tx.execute(
        "INSERT INTO sessions (sha256, user_id, token_id, expires_at, has_second_factor) VALUES ($1, $2, $3, $4, $5)",
        &[&digest(&secret), &user, &token, &expires_at, &has_second_factor],
    )?;
    Ok(secret)
}

pub fn note_second_factor(tx: &Tx, secret: &str) -> Result {
    tx.execute("UPDATE sessions SET has_second_factor = 1 WHERE sha256 = $1", &[&digest(secret)])
}

pub fn close(tx: &Tx, secret: &str) -> Result {
    tx.execute("DELETE FROM sessions WHERE sha256 = $1", &[&digest(secret)])
}

pub(crate) fn close_all(tx: &Tx, user: &User) -> Result {
    tx.execute("DELETE FROM sessions WHERE user_id = $1", &[&user.id])
}

/// A restored Node cannot know which sessions were ended, or which invitations were used, after its backup.
pub fn forget_all_sign_ins(tx: &Tx) -> Result {
    tx.execute("DELETE FROM sessions", &[])?;
    tx.execute("DELETE FROM invitations", &[])
}
