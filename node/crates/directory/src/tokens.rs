//! Tokens. Like sessions and invitations, they are long random secrets that are kept only as digests.

use contract::{
    RefusalKind, TokenScope,
    response::{NewToken, Page, Token, User, parts},
};
use mailda_base::{
    clock::Time,
    error::{Error, Result, forbidden, no_such},
};
use mailda_store::{Arguments, Paging, Tx, audit::Audited, stored};
use runtime_ids::TokenId;
use serde_json::json;
use sha2::{Digest, Sha256};

stored! {
    struct Row {
        id: TokenId = "t.id",
        user: String = "u.email",
        created_at: Time = "t.created_at",
        revoked_at: Option<Time> = "t.revoked_at",
        scope: Option<TokenScope> = "t.scope",
        expires_at: Option<Time> = "t.expires_at",
    }
}

fn select(tx: &Tx, filter: &str, arguments: Arguments) -> Result<Vec<Token>> {
    let sql = format!("SELECT {} FROM tokens t JOIN users u ON u.id = t.user_id WHERE {filter}", Row::COLUMNS);
    let token = |row: Row| {
        Token::from(parts::Token {
            id: row.id,
            user: row.user,
            created_at: row.created_at.to_string(),
            revoked_at: row.revoked_at.map(|time| time.to_string()),
            scope: row.scope,
            expires_at: row.expires_at.map(|time| time.to_string()),
        })
    };
    Ok(tx.rows(&sql, arguments)?.into_iter().map(token).collect())
}

pub(crate) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

pub(crate) fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret.trim()))
}

pub fn create(tx: &Tx, actor: &str, user: &User, scope: Option<TokenScope>, expiry: Option<Time>) -> Result<NewToken> {
    let id = TokenId::mint();
    let token = format!("mailda_{}", new_secret());
    tx.execute(
        "INSERT INTO tokens (id, user_id, sha256, created_at, scope, expires_at) VALUES ($1, $2, $3, $4, $5, $6)",
        &[&id, &user.id, &digest(&token), &tx.now, &scope, &expiry],
    )?;
    tx.audit(Some(actor), Audited::TokenCreated, id.as_str(), json!({"user": user.email, "scope": scope}))?;
    Ok(parts::NewToken { id, user: user.email.clone(), token, scope, expires_at: expiry.map(|time| time.to_string()) }
        .into())
}

pub fn revoke(tx: &Tx, actor: &str, id: TokenId) -> Result<Token> {
    tx.execute("UPDATE tokens SET revoked_at = coalesce(revoked_at, $2) WHERE id = $1", &[&id, &tx.now])?;
    let token = select(tx, "t.id = $1", &[&id])?.pop().ok_or_else(|| no_such("token", id))?;
    tx.audit(Some(actor), Audited::TokenRevoked, id.as_str(), json!({"user": token.user}))?;
    Ok(token)
}

pub fn list(tx: &Tx, paging: &Paging) -> Result<Page<Token>> {
    let tokens = select(tx, "t.id < $1 ORDER BY t.id DESC LIMIT $2", &[&paging.below(), &paging.fetch()])?;
    Ok(paging.page(tokens, |token: &Token| token.id))
}

pub fn authenticate(tx: &Tx, secret: &str) -> Result<Token> {
    let filter = "t.sha256 = $1 AND t.revoked_at IS NULL AND (t.expires_at IS NULL OR t.expires_at > $2)";
    select(tx, filter, &[&digest(secret), &tx.now])?.pop().ok_or_else(|| {
        let what = "the token is missing, wrong, revoked or expired";
        let why = "Every command acts as a user, and the token says which.";
        RefusalKind::Unauthenticated
            .refusal("E_UNAUTHENTICATED", what, why, "An administrator makes one with `mailda token create EMAIL`.")
            .into()
    })
}

/// Whether it is known and has no scope, even if it has ended.
pub fn is_unscoped(tx: &Tx, secret: &str) -> Result<bool> {
    tx.one("SELECT EXISTS (SELECT 1 FROM tokens WHERE sha256 = $1 AND scope IS NULL)", &[&digest(secret)])
}

pub fn out_of_scope(scope: TokenScope, wanted: &str) -> Error {
    let why = "A token with a scope leaves to a person whatever could make mail leave or change who may do what.";
    forbidden("E_OUT_OF_SCOPE", format!("a `{scope}` token cannot {wanted}"), why, "Ask a person to do it.")
}

pub(crate) fn revoke_all(tx: &Tx, user: runtime_ids::UserId) -> Result {
    tx.execute("UPDATE tokens SET revoked_at = $2 WHERE user_id = $1 AND revoked_at IS NULL", &[&user, &tx.now])
}
