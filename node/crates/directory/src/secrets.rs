//! Secrets, which documents hold only the names of.

use budgets::{DOCUMENT_MAX_NAME_CHARS, SECRET_MAX_BYTES};
use butler_ast::wording::quote;
use contract::{
    Refusal, Secret,
    response::{SecretSummary, parts},
};
use mailda_base::{
    clock::Time,
    error::{Result, invalid, no_such},
};
use mailda_store::{Tx, audit::Audited};
use serde_json::json;

/// Whether it can name a secret or a document, and so a file.
pub fn is_plain_name(name: &str) -> bool {
    let is_short = name.chars().nth(DOCUMENT_MAX_NAME_CHARS.size()).is_none();
    is_short
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
}

fn binding(name: &str) -> String {
    format!("secret/{name}")
}

fn summary((name, set_at): (String, Time)) -> SecretSummary {
    parts::SecretSummary { name, set_at: set_at.to_string() }.into()
}

pub fn set(tx: &Tx, actor: &str, name: &str, value: &Secret) -> Result<SecretSummary> {
    let value = value.expose();
    if !is_plain_name(name) {
        let fix = format!("Use letters, digits, `-`, `_` and `.`, within {DOCUMENT_MAX_NAME_CHARS}.");
        return Err(invalid(
            "E_BAD_NAME",
            format!("{} cannot name a secret", quote(name)),
            "Documents refer to it by name.",
            fix,
        ));
    }
    if value.len() > SECRET_MAX_BYTES.size() {
        return Err(Refusal::over_budget(
            SECRET_MAX_BYTES,
            format!("the secret is {} bytes", value.len()),
            "Check what was given.",
        )
        .into());
    }
    if value.is_empty() || value.contains(char::is_control) {
        let what = "the secret is empty, or holds a control character";
        return Err(invalid("E_BAD_VALUE", what, "It will go into a header or a URL.", "Give it as one line."));
    }
    tx.execute(
        "INSERT INTO secrets (name, set_at, ciphertext) VALUES ($1, $2, $3)
         ON CONFLICT (name) DO UPDATE SET set_at = $2, ciphertext = $3",
        &[&name, &tx.now, &tx.vault.encrypt(&binding(name), value.as_bytes())?],
    )?;
    tx.audit(Some(actor), Audited::SecretSet, name, json!({}))?;
    Ok(summary((name.into(), tx.now)))
}

pub fn find(tx: &Tx, name: &str) -> Result<Option<String>> {
    let ciphertext: Option<Vec<u8>> = tx.row("SELECT ciphertext FROM secrets WHERE name = $1", &[&name])?;
    ciphertext
        .map(|ciphertext| Ok(String::from_utf8_lossy(&tx.vault.decrypt(&binding(name), &ciphertext)?).into_owned()))
        .transpose()
}

pub fn list(tx: &Tx) -> Result<Vec<SecretSummary>> {
    Ok(tx.rows("SELECT name, set_at FROM secrets ORDER BY name", &[])?.into_iter().map(summary).collect())
}

pub fn remove(tx: &Tx, actor: &str, name: &str) -> Result<SecretSummary> {
    let found =
        tx.row("SELECT name, set_at FROM secrets WHERE name = $1", &[&name])?.ok_or_else(|| no_such("secret", name))?;
    tx.execute("DELETE FROM secrets WHERE name = $1", &[&name])?;
    tx.audit(Some(actor), Audited::SecretRemoved, name, json!({}))?;
    Ok(summary(found))
}
