//! A second factor: an authenticator's codes, and recovery codes for when that is lost.

use crate::{passwords, tokens::digest};
use budgets::SIGN_IN_RECOVERY_CODES;
use contract::{RefusalKind, response::User};
use mailda_base::error::{Error, Result, conflict};
use mailda_store::{Lock, Tx, audit::Audited};
use serde_json::json;
use totp_rs::{Builder, Secret};

/// A key for an authenticator, in base 32. It is not stored until a code shows that an authenticator has it.
pub fn new_key() -> String {
    Secret::new_stack(rand::random()).to_base32()
}

pub fn wrong_code() -> Error {
    let fix = "Type the code that your authenticator shows now, or a recovery code.";
    RefusalKind::Unauthenticated.refusal("E_WRONG_CODE", "the code is wrong", "Each code works only once.", fix).into()
}

/// As it is stored, however it was typed.
fn bare(code: &str) -> String {
    code.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// The time step that the code is for, if it is a right one now.
fn step_of(tx: &Tx, key: &str, code: &str) -> Option<u64> {
    let authenticator = Builder::new().with_secret(Secret::try_from_base32(key).ok()?).build().ok()?;
    authenticator.check(&bare(code), tx.now.seconds().try_into().ok()?)
}

fn binding(user: &User) -> String {
    format!("{}/factor", user.id)
}

/// Gives the user's recovery codes, which are kept only as digests.
pub fn set_up(tx: &Tx, user: &User, key: &str, code: &str) -> Result<Vec<String>> {
    if user.second_factor {
        let why = "Replacing it must not be a way around it.";
        return Err(conflict("E_HAS_SECOND_FACTOR", "you have a second factor already", why, "Turn it off first."));
    }
    let step = step_of(tx, key, code).ok_or_else(wrong_code)?;
    let ciphertext = tx.vault.encrypt(&binding(user), key.as_bytes())?;
    tx.execute(
        "UPDATE users SET factor_ciphertext = $2, factor_step = $3 WHERE id = $1",
        &[&user.id, &ciphertext, &step],
    )?;
    let new_code = |_| rand::random::<[[u8; 2]; 5]>().map(hex::encode).join("-");
    let codes = Vec::from_iter((0..SIGN_IN_RECOVERY_CODES.value()).map(new_code));
    for code in &codes {
        tx.insert("recovery_codes", &[("user_id", &user.id), ("sha256", &digest(&bare(code)))])?;
    }
    tx.audit(Some(&user.email), Audited::FactorSet, &user.email, json!({})).map(|()| codes)
}

/// Uses a code up, and says whether it was right. The caller must commit even if not, so that the guess is counted.
pub fn use_code(tx: &Tx, user: &User, code: &str) -> Result<bool> {
    tx.lock(Lock::User(user.id.to_string()))?;
    // Apart from their password's, which whoever guesses here has and could give again.
    let guesser = binding(user);
    passwords::count_guess(tx, &guesser, "to reset your second factor")?;
    let is_right = use_step(tx, user, code)? || use_recovery_code(tx, user, code)?;
    if is_right {
        passwords::forget_guesses(tx, &guesser)?;
    }
    Ok(is_right)
}

fn use_step(tx: &Tx, user: &User, code: &str) -> Result<bool> {
    let sql = "SELECT factor_ciphertext, factor_step FROM users WHERE id = $1";
    let (Some(ciphertext), last_step): (Option<Vec<u8>>, u64) = tx.one(sql, &[&user.id])? else { return Ok(false) };
    let key = tx.vault.decrypt(&binding(user), &ciphertext)?;
    let Some(step) = step_of(tx, &String::from_utf8_lossy(&key), code).filter(|step| *step > last_step) else {
        return Ok(false);
    };
    tx.execute("UPDATE users SET factor_step = $2 WHERE id = $1", &[&user.id, &step]).map(|()| true)
}

fn use_recovery_code(tx: &Tx, user: &User, code: &str) -> Result<bool> {
    let sql = "DELETE FROM recovery_codes WHERE user_id = $1 AND sha256 = $2 RETURNING sha256";
    let was_there = tx.row::<String>(sql, &[&user.id, &digest(&bare(code))])?.is_some();
    if was_there {
        tx.audit(Some(&user.email), Audited::RecoveryCodeUsed, &user.email, json!({}))?;
    }
    Ok(was_there)
}

pub fn remove(tx: &Tx, actor: &str, user: &User) -> Result {
    if !user.second_factor {
        return Ok(());
    }
    tx.execute("UPDATE users SET factor_ciphertext = NULL, factor_step = 0 WHERE id = $1", &[&user.id])?;
    tx.execute("DELETE FROM recovery_codes WHERE user_id = $1", &[&user.id])?;
    tx.execute("UPDATE sessions SET has_second_factor = 0 WHERE user_id = $1", &[&user.id])?;
    passwords::forget_guesses(tx, &binding(user))?;
    tx.audit(Some(actor), Audited::FactorRemoved, &user.email, json!({}))
}

/// Whoever has the lost device may have a session too.
pub fn reset(tx: &Tx, actor: &str, user: &User) -> Result {
    remove(tx, actor, user)?;
    crate::sessions::close_all(tx, user)
}
