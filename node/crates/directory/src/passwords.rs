//! Passwords, and the slowing of guesses. An address that is nobody's is treated exactly as a user's is.

use crate::{invitations, sessions, tokens::digest};
use argon2::{Argon2, Params, PasswordHasher, PasswordVerifier};
use budgets::{
    PASSWORD_MAX_BYTES, PASSWORD_MEMORY_KIBIBYTES, PASSWORD_MIN_CHARS, PASSWORD_PASSES, SIGN_IN_FIRST_WAIT_SECONDS,
    SIGN_IN_FREE_GUESSES, SIGN_IN_MAX_WAIT_SECONDS, SIGN_IN_MEMORY_SECONDS,
};
use contract::response::User;
use mailda_base::{
    clock::Time,
    error::{Error, Result, forbidden, invalid},
};
use mailda_mime::address;
use mailda_store::{Lock, Tx, audit::Audited, jobs::doubled};
use serde_json::json;
use unicode_normalization::UnicodeNormalization;

/// The same however a keyboard composes its accents.
fn bytes(password: &str) -> Vec<u8> {
    String::from_iter(password.nfkc()).into_bytes()
}

/// It is slow, so no transaction may be open.
pub fn hash(password: &str) -> Result<String> {
    let failed = |error: String| Error::failed("hashing a password", error);
    let cost = Params::new(PASSWORD_MEMORY_KIBIBYTES.value() as u32, PASSWORD_PASSES.value() as u32, 1, None);
    let hasher = Argon2::from(cost.map_err(|error| failed(error.to_string()))?);
    let hash = hasher.hash_password_with_salt(&bytes(password), &rand::random::<[u8; 16]>());
    Ok(hash.map_err(|error| failed(error.to_string()))?.to_string())
}

pub fn require_usable(password: &str) -> Result {
    if password.chars().count() >= PASSWORD_MIN_CHARS.size() && password.len() <= PASSWORD_MAX_BYTES.size() {
        return Ok(());
    }
    let fix = format!(
        "Use at least {} characters, and at most {} bytes.",
        PASSWORD_MIN_CHARS.value(),
        PASSWORD_MAX_BYTES.value()
    );
    Err(invalid("E_BAD_PASSWORD", "the password is too short or too long", "A short one can be guessed.", fix))
}

/// It takes as long when there is no hash.
pub fn fits(password: &str, stored: Option<&str>) -> bool {
    match stored {
        Some(stored) => Argon2::default().verify_password(&bytes(password), stored).is_ok(),
        None => hash(password).is_ok_and(|hash| std::hint::black_box(hash).is_empty()),
    }
}

/// Sets or removes it, and ends each way in that was open but the user's tokens.
pub fn set(tx: &Tx, user: &User, hash: Option<&str>) -> Result {
    crate::users::set_password_hash(tx, user.id, hash)?;
    sessions::close_all(tx, user)?;
    invitations::withdraw(tx, user)?;
    forget_guesses(tx, &user.email)?;
    hash.map_or(Ok(()), |_| tx.audit(Some(&user.email), Audited::PasswordSet, &user.email, json!({})))
}

/// Counts a guess as wrong before it is tried, so that many at once gain nothing.
pub fn take_a_guess(tx: &Tx, email: &str) -> Result {
    count_guess(tx, email, "for a new invitation")
}

/// `help` is what to ask an administrator for, in place of waiting.
pub(crate) fn count_guess(tx: &Tx, guesser: &str, help: &str) -> Result {
    tx.lock(Lock::Guesses)?;
    let key = digest(&address::fold(guesser));
    tx.execute("DELETE FROM guesses WHERE last_at < $1", &[&tx.now.minus(SIGN_IN_MEMORY_SECONDS.duration())])?;
    let earlier: Option<(u32, Time)> = tx.row("SELECT count, last_at FROM guesses WHERE sha256 = $1", &[&key])?;
    if let Some((count, last_at)) = earlier.filter(|(count, _)| u64::from(*count) >= SIGN_IN_FREE_GUESSES.value()) {
        let wait = doubled(SIGN_IN_FIRST_WAIT_SECONDS.duration(), count + 1 - SIGN_IN_FREE_GUESSES.value() as u32);
        let left = last_at.plus(wait.min(SIGN_IN_MAX_WAIT_SECONDS.duration())).since(tx.now);
        if !left.is_zero() {
            let fix = format!("Try again in {} seconds, or ask an administrator {help}.", left.as_secs() + 1);
            return Err(forbidden(
                "E_TOO_MANY_GUESSES",
                "there have been too many wrong guesses",
                "Guessing is slowed.",
                fix,
            ));
        }
    }
    tx.execute(
        "INSERT INTO guesses (sha256, count, last_at) VALUES ($1, 1, $2)
         ON CONFLICT (sha256) DO UPDATE SET count = guesses.count + 1, last_at = $2",
        &[&key, &tx.now],
    )
}

pub fn forget_guesses(tx: &Tx, email: &str) -> Result {
    tx.lock(Lock::Guesses)?;
    tx.execute("DELETE FROM guesses WHERE sha256 = $1", &[&digest(&address::fold(email))])
}
