//! People. A user is never deleted, since versions and the audit trail name them.

use crate::{Principal, openid::Identity};
use budgets::{SEND_MAX_UNDO_SECONDS, SEND_UNDO_SECONDS, USER_MAX_NAME_CHARS};
use contract::{
    Refusal,
    request::UserSet,
    response::{Page, User, parts},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result, conflict, forbidden, no_such},
};
use mailda_mime::{address, headers::one_line};
use mailda_store::{Arguments, Paging, Tx, audit::Audited, stored};
use runtime_ids::UserId;
use serde_json::json;

/// The end of an absence that has none.
const UNTIL_BACK: Time = Time(i64::MAX);

stored! {
    struct Row {
        id: UserId,
        email: String,
        is_admin: bool,
        is_disabled: bool,
        away_until: Time,
        name: Option<String>,
        title: Option<String>,
        undo_seconds: Option<u32>,
        has_second_factor: bool = "factor_ciphertext IS NOT NULL",
    }
}

/// `clauses` follow `FROM users`.
fn select(tx: &Tx, clauses: &str, arguments: Arguments) -> Result<Vec<User>> {
    let rows = tx.rows(&format!("SELECT {} FROM users {clauses}", Row::COLUMNS), arguments)?;
    let user = |row: Row| {
        let away = row.away_until > tx.now;
        User::from(parts::User {
            id: row.id,
            email: row.email,
            admin: row.is_admin,
            disabled: row.is_disabled,
            away,
            away_until: (away && row.away_until != UNTIL_BACK).then(|| row.away_until.to_string()),
            name: row.name,
            title: row.title,
            undo_seconds: row.undo_seconds.unwrap_or(SEND_UNDO_SECONDS.value() as u32),
            second_factor: row.has_second_factor,
        })
    };
    Ok(rows.into_iter().map(user).collect())
}

impl From<&User> for Principal {
    fn from(user: &User) -> Self {
        Self { id: user.id.to_string(), name: user.email.clone() }
    }
}

pub fn find(tx: &Tx, email: &str) -> Result<Option<User>> {
    Ok(select(tx, "WHERE email = $1", &[&address::fold(email)])?.pop())
}

pub fn enabled(tx: &Tx, email: &str) -> Result<User> {
    match find(tx, email)?.ok_or_else(|| no_such("user", email))? {
        user if user.disabled => {
            let fix =
                format!("`mailda user add {}` enables them, with no grants.", contract::names::shell_word(&user.email));
            Err(forbidden(
                "E_USER_DISABLED",
                format!("{} is disabled", user.email),
                "A disabled user can hold and do nothing.",
                fix,
            ))
        }
        user => Ok(user),
    }
}

pub fn first_admin(tx: &Tx) -> Result<User> {
    let first = select(tx, "WHERE is_admin = 1 ORDER BY id LIMIT 1", &[])?.pop();
    first.ok_or_else(|| Error::damaged("the directory", "it has no administrator"))
}

pub fn require_admin(user: &User) -> Result {
    if user.admin {
        return Ok(());
    }
    Err(forbidden(
        "E_NOT_AN_ADMINISTRATOR",
        format!("{} is not an administrator", user.email),
        "Only a holder of `org.admin` manages users, grants, Butlers, policies and settings.",
        format!(
            "Ask an administrator to do it, or to run `mailda grant add {} org.admin`.",
            contract::names::shell_word(&user.email)
        ),
    ))
}

pub fn add(tx: &Tx, actor: Option<&str>, email: &str, admin: bool) -> Result<User> {
    let email = address::fold(address::require(email)?);
    match find(tx, &email)? {
        None => {
            let id = UserId::mint();
            Principal::register(tx, id.as_str(), &email)?;
            tx.execute("INSERT INTO users (id, email, is_admin) VALUES ($1, $2, $3)", &[&id, &email, &admin])?;
        }
        Some(user) if user.disabled => {
            tx.execute("UPDATE users SET is_disabled = 0, is_admin = $2 WHERE id = $1", &[&user.id, &admin])?
        }
        Some(_) => {
            let what = format!("{email} is already a user");
            return Err(conflict(
                "E_USER_EXISTS",
                what,
                "An address names one user.",
                "To change what they may do, use `mailda grant add`.",
            ));
        }
    }
    tx.audit(actor, Audited::UserAdded, &email, json!({"admin": admin}))?;
    enabled(tx, &email)
}

pub fn set_admin(tx: &Tx, user: &User, admin: bool) -> Result {
    if !admin && !tx.one::<bool>("SELECT EXISTS (SELECT 1 FROM users WHERE is_admin = 1 AND id <> $1)", &[&user.id])? {
        let what = format!("{} is the last administrator", user.email);
        return Err(conflict(
            "E_LAST_ADMINISTRATOR",
            what,
            "Nobody could manage the Node.",
            "Make another first: `mailda user add EMAIL --admin`.",
        ));
    }
    tx.execute("UPDATE users SET is_admin = $2 WHERE id = $1", &[&user.id, &admin])
}

pub fn disable(tx: &Tx, actor: &str, user: &User) -> Result {
    set_admin(tx, user, false)?;
    tx.execute("UPDATE users SET is_disabled = 1 WHERE id = $1", &[&user.id])?;
    crate::grants::remove_all(tx, user.id.as_str())?;
    crate::tokens::revoke_all(tx, user.id)?;
    crate::passwords::set(tx, user, None)?;
    crate::second_factor::remove(tx, actor, user)?;
    forget_link(tx, user)?;
    tx.audit(Some(actor), Audited::UserDisabled, &user.email, json!({}))
}

/// Binds the user to the account with which they first sign in at a provider. Says whether `identity` is that account.
pub fn link(tx: &Tx, user: &User, Identity { provider, subject, .. }: &Identity) -> Result<bool> {
    let sql = "UPDATE users SET sso_provider = $2, sso_subject = $3 WHERE id = $1 AND coalesce(sso_provider, '') <> $2
        RETURNING id";
    if tx.row::<UserId>(sql, &[&user.id, provider, subject])?.is_some() {
        tx.audit(Some(&user.email), Audited::UserLinked, &user.email, json!({"provider": provider}))?;
    }
    Ok(tx.one::<String>("SELECT sso_subject FROM users WHERE id = $1", &[&user.id])? == *subject)
}

/// Whoever had the old account is signed out.
pub fn unlink(tx: &Tx, actor: &str, user: &User) -> Result {
    forget_link(tx, user)?;
    crate::sessions::close_all(tx, user)?;
    tx.audit(Some(actor), Audited::UserUnlinked, &user.email, json!({}))
}

fn forget_link(tx: &Tx, user: &User) -> Result {
    tx.execute("UPDATE users SET sso_provider = NULL, sso_subject = NULL WHERE id = $1", &[&user.id])
}

pub fn list(tx: &Tx, paging: &Paging) -> Result<Page<User>> {
    let users = select(tx, "WHERE id < $1 ORDER BY id DESC LIMIT $2", &[&paging.below(), &paging.fetch()])?;
    Ok(paging.page(users, |user: &User| user.id))
}

/// Changes only what the request gives.
pub fn set(tx: &Tx, user: &User, request: &UserSet) -> Result<User> {
    for (column, given) in [("name", &request.name), ("title", &request.title)] {
        let Some(given) = given else { continue };
        if given.chars().nth(USER_MAX_NAME_CHARS.size()).is_some() {
            let what = format!("the {column} is too long");
            return Err(Refusal::over_budget(USER_MAX_NAME_CHARS, what, "Shorten it.").into());
        }
        let stored = Some(one_line(given).trim().to_string()).filter(|text| !text.is_empty());
        tx.execute(&format!("UPDATE users SET {column} = $2 WHERE id = $1"), &[&user.id, &stored])?;
    }
    if let Some(seconds) = request.undo_seconds {
        if u64::from(seconds) > SEND_MAX_UNDO_SECONDS.value() {
            let what = format!("a send would wait {seconds} seconds");
            return Err(Refusal::over_budget(SEND_MAX_UNDO_SECONDS, what, "Give fewer.").into());
        }
        tx.execute("UPDATE users SET undo_seconds = $2 WHERE id = $1", &[&user.id, &seconds])?;
    }
    enabled(tx, &user.email)
}

/// With no time, until they are set back.
pub fn set_away(tx: &Tx, user: &User, until: Option<Time>) -> Result<User> {
    tx.execute("UPDATE users SET away_until = $2 WHERE id = $1", &[&user.id, &until.unwrap_or(UNTIL_BACK)])?;
    enabled(tx, &user.email)
}

/// Each enabled user whose last digest the relay refused, with its words.
pub fn with_refused_digests(tx: &Tx) -> Result<Vec<(String, String)>> {
    tx.rows("SELECT email, digest_fault FROM users WHERE digest_fault IS NOT NULL AND is_disabled = 0 ORDER BY 1", &[])
}

pub fn set_digest_fault(tx: &Tx, user: &str, fault: Option<&str>) -> Result {
    tx.execute("UPDATE users SET digest_fault = $2 WHERE id = $1", &[&user, &fault])
}

/// A user, and when they were last sent a digest.
pub fn last_notified(tx: &Tx, user: &str) -> Result<(Principal, Time)> {
    tx.one("SELECT id, email, notified_at FROM users WHERE id = $1", &[&user])
}

pub fn mark_as_notified(tx: &Tx, user: &str) -> Result {
    tx.execute("UPDATE users SET notified_at = $2 WHERE id = $1", &[&user, &tx.now])
}

pub(crate) fn set_password_hash(tx: &Tx, user: UserId, hash: Option<&str>) -> Result {
    tx.execute("UPDATE users SET password_hash = $2 WHERE id = $1", &[&user, &hash])
}

/// For a story in a test file: these are away until further notice, and nobody else is.
pub fn set_all_who_are_away(tx: &Tx, emails: &[String]) -> Result {
    tx.execute("UPDATE users SET away_until = 0", &[])?;
    for email in emails {
        tx.execute("UPDATE users SET away_until = $2 WHERE id = $1", &[&enabled(tx, email)?.id, &UNTIL_BACK])?;
    }
    Ok(())
}

pub fn password_hash(tx: &Tx, email: &str) -> Result<Option<String>> {
    Ok(tx.row("SELECT password_hash FROM users WHERE email = $1", &[&address::fold(email)])?.flatten())
}
