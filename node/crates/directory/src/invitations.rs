//! Links that let a person set their password, once.

use crate::{
    notices::{Audience, Notice},
    settings::{NOTIFY_FROM, Settings},
    tokens::{digest, new_secret},
};
use budgets::SIGN_IN_INVITATION_SECONDS;
use contract::{
    names::INVITATION_PATH,
    response::{Invitation, User, parts},
};
use mailda_base::{clock::Time, error::Result};
use mailda_store::{Json, Tx, audit::Audited};
use serde_json::json;

/// Any earlier one stops working.
pub fn invite(tx: &Tx, actor: &str, user: &User) -> Result<Invitation> {
    let expires_at = tx.now.plus(SIGN_IN_INVITATION_SECONDS.duration());
    withdraw(tx, user)?;
    let url = new_link(tx, user.id.as_str(), expires_at, None)?;
    Notice::Invited.give(tx, Audience::User(user.id.as_str()), user.id.as_str(), tx.now)?;
    tx.audit(Some(actor), Audited::UserInvited, &user.email, json!({}))?;
    let mailed = Settings::load(tx)?.text(NOTIFY_FROM).is_some();
    Ok(parts::Invitation { email: user.email.clone(), url, expires_at: expires_at.to_string(), mailed }.into())
}

/// Another link for an invitation that is still open. A job holds no secret, so the one that is mailed is made late.
pub fn link_to_mail(tx: &Tx, user: &str, notice_token: &str) -> Result<Option<String>> {
    let sql = "SELECT max(expires_at) FROM invitations WHERE user_id = $1 AND expires_at > $2";
    let expires_at: Option<Time> = tx.one(sql, &[&user, &tx.now])?;
    expires_at.map(|expires_at| new_link(tx, user, expires_at, Some(notice_token))).transpose()
}

/// For notices that have come back to a mailbox, as a bounce or in a reply, where its members could read the link.
pub fn withdraw_mailed(tx: &Tx, notice_tokens: &[&str]) -> Result {
    if notice_tokens.is_empty() {
        return Ok(());
    }
    let sql = "DELETE FROM invitations WHERE notice_token IN (SELECT value FROM json_each($1))";
    tx.execute(sql, &[&Json(notice_tokens)])
}

fn new_link(tx: &Tx, user: &str, expires_at: Time, notice_token: Option<&str>) -> Result<String> {
    let secret = new_secret();
    let sql = "INSERT INTO invitations (sha256, user_id, expires_at, notice_token) VALUES ($1, $2, $3, $4)";
    tx.execute(sql, &[&digest(&secret), &user, &expires_at, &notice_token])?;
    Ok(format!("{}{INVITATION_PATH}{secret}", Settings::load(tx)?.console_url()))
}

/// The address of the user whom it invites.
pub fn find(tx: &Tx, secret: &str) -> Result<Option<String>> {
    let sql =
        "SELECT u.email FROM invitations i JOIN users u ON u.id = i.user_id WHERE i.sha256 = $1 AND i.expires_at > $2";
    tx.row(sql, &[&digest(secret), &tx.now])
}

pub(crate) fn withdraw(tx: &Tx, user: &User) -> Result {
    tx.execute("DELETE FROM invitations WHERE user_id = $1", &[&user.id])
}
