//! What lets a Node into an account. It is stored only encrypted.

use crate::oauth::{Application, Tokens};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use contract::Secret;
use mailda_net::login_secret::LoginSecret;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credentials {
    Password(Secret),
    Oauth { application: Application, tokens: Tokens },
}

impl Credentials {
    /// The address of the person who signed in, where the access token tells, as Microsoft's do. It is only a name to
    /// try at a server, which judges the token itself, so the signature is not checked.
    pub fn signed_in_as(&self) -> Option<String> {
        let Self::Oauth { tokens, .. } = self else { return None };
        let claims = URL_SAFE_NO_PAD.decode(tokens.access.expose().split('.').nth(1)?).ok()?;
        let claims: serde_json::Value = serde_json::from_slice(&claims).ok()?;
        let name = ["upn", "unique_name", "preferred_username"].iter().find_map(|claim| claims[claim].as_str())?;
        Some(name.into()).filter(|_| name.contains('@') && !name.contains(char::is_control))
    }

    pub fn login_secret(&self) -> LoginSecret {
        match self {
            Self::Password(password) => LoginSecret::Password(password.clone()),
            Self::Oauth { tokens, .. } => LoginSecret::Token(tokens.access.clone()),
        }
    }
}
