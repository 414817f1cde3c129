//! Tokens. Like sessions and invitations, they are long random secrets that are kept only as digests.

use crate::{
    clock::Time,
    error::{Result, no_such},
    store::{Cells, Paging, Stored, Tx, audit::Audited},
};
use contract::{
    RefusalKind,
    response::{NewToken, Page, Token, User, parts},
};
use runtime_ids::TokenId;
use serde_json::json;
use sha2::{Digest, Sha256};

const SELECT: &str = "SELECT t.id, u.email, t.created_at, t.revoked_at FROM tokens t JOIN users u ON u.id = t.user_id";

impl Stored for Token {
    fn read(cells: &mut Cells) -> Result<Self> {
        let (id, user, created_at) = (cells.take()?, cells.take()?, cells.time()?);
        Ok(parts::Token {
            id,
            user,
            created_at,
            revoked_at: cells.take::<Option<Time>>()?.map(|time| time.to_string()),
        }
        .into())
    }
}

pub(super) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

pub(super) fn digest(secret: &str) -> String {
    hex::encode(Sha256::digest(secret.trim()))
}

pub(crate) fn create(tx: &Tx, actor: &str, user: &User) -> Result<NewToken> {
    let (id, token) = (TokenId::mint(), format!("mailda_{}", new_secret()));
    tx.execute(
        "INSERT INTO tokens (id, user_id, sha256, created_at, revoked_at) VALUES (?1, ?2, ?3, ?4, NULL)",
        &[&id, &user.id, &digest(&token), &tx.now],
    )?;
    tx.audit(Some(actor), Audited::TokenCreated, id.as_str(), json!({"user": user.email}))?;
    Ok(parts::NewToken { id, user: user.email.clone(), token }.into())
}

pub(crate) fn revoke(tx: &Tx, actor: &str, id: TokenId) -> Result<Token> {
    tx.execute("UPDATE tokens SET revoked_at = coalesce(revoked_at, ?2) WHERE id = ?1", &[&id, &tx.now])?;
    let token: Token = tx.row(&format!("{SELECT} WHERE t.id = ?1"), &[&id])?.ok_or_else(|| no_such("token", id))?;
    tx.audit(Some(actor), Audited::TokenRevoked, id.as_str(), json!({"user": token.user}))?;
    Ok(token)
}

pub(crate) fn list(tx: &Tx, paging: &Paging) -> Result<Page<Token>> {
    let tokens =
        tx.rows(&format!("{SELECT} WHERE t.id < ?1 ORDER BY t.id DESC LIMIT ?2"), &[&paging.below(), &paging.fetch()])?;
    Ok(paging.page(tokens, |token: &Token| token.id))
}

pub(crate) fn authenticate(tx: &Tx, secret: &str) -> Result<Token> {
    tx.row(&format!("{SELECT} WHERE t.sha256 = ?1 AND t.revoked_at IS NULL"), &[&digest(secret)])?.ok_or_else(|| {
        let (what, why) =
            ("the token is missing, wrong or revoked", "Every command acts as a user, and the token says which.");
        RefusalKind::Unauthenticated
            .refusal("E_UNAUTHENTICATED", what, why, "An administrator makes one with `mailda token create EMAIL`.")
            .into()
    })
}
